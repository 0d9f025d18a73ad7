#pragma once

// Walks the tree for the pull within the cutoff, through each image of the box that is so near,
// with a group of targets in the lanes of a CPU's vector.

#include "sim/forces/box/near_sum.hpp"
#include "sim/forces/tree/grid.hpp"
#include "sim/forces/tree/periodic.hpp"

namespace orrery::box {

template <class Number, class Kernel, tree::Field field>
class NearWalk {
  using Vector = Vector3<Number>;
  static constexpr int lanes = lanes_in<Number>;

 public:
  NearWalk(const tree::Walk<float>& walk, tree::Range targets) : walk_(walk), targets_(targets) {
    float x[lanes], y[lanes], z[lanes], inverse_h[lanes];
    for (int lane = 0; lane < lanes; ++lane) {
      const int index = targets.first + (lane < targets.count ? lane : 0);
      const PointMass<float> body = walk.bodies[index];
      own_.include({{body.x, body.y, body.z}, {body.x, body.y, body.z}});
      widest2_ = greater(widest2_, spline_radius2(walk.softening2_of_body(index)));
      x[lane] = body.x, y[lane] = body.y, z[lane] = body.z;
      inverse_h[lane] = inverse_spline_radius(walk.softening2_of_body(index));
    }
    places_ = Vector{Kernel::load(x), Kernel::load(y), Kernel::load(z)};
    near_.inverse_h = Kernel::load(inverse_h);
  }

  void run() {
    for (int image = 0; image < tree::images; ++image)
      through(tree::image_shift(image, walk_.period));
    for (int lane = 0; lane < targets_.count; ++lane) {
      walk_.template write<field, PointMass<float>>(targets_.first + lane,
                                                    lane_of(near_.sum, lane));
    }
  }

 private:
  void through(const Vector3<float>& shift) {
    const tree::Box<float> own{own_.low + shift, own_.high + shift};
    if (!(tree::gap2(own, walk_.boxes[0]) < 1)) return;
    const Vector from{places_.x + Number(shift.x), places_.y + Number(shift.y),
                      places_.z + Number(shift.z)};
    // The cells still to be looked at, in each generation.
    tree::Range waiting[2 * tree::levels + 2];
    waiting[0] = tree::Range{0, 1};
    for (int depth = 0; depth >= 0;) {
      if (waiting[depth].count-- == 0) {
        --depth;
        continue;
      }
      const int index = waiting[depth].first++;
      const float apart2 = tree::gap2(own, walk_.boxes[index]);
      if (!(apart2 < 1)) continue;
      const tree::Cell cell = walk_.cells[index];
      const bool whole = tree::is_taken_whole(walk_, index, cell.bodies.count, own);
      if (!whole && cell.children.any()) {
        waiting[++depth] = tree::Range{cell.children.first(), cell.children.count()};
      } else if (apart2 < greater(widest2_, spline_radius2(walk_.softening_of_cell(index).most))) {
        whole ? add_cell<true>(index, from) : add_bodies<true>(cell.bodies, from);
      } else {
        whole ? add_cell<false>(index, from) : add_bodies<false>(cell.bodies, from);
      }
    }
  }

  template <class Point>
  static Vector toward(const Point& at, const Vector& from) {
    return {Number(at.x) - from.x, Number(at.y) - from.y, Number(at.z) - from.z};
  }

  template <bool softened>
  void add_bodies(tree::Range bodies, const Vector& from) {
    for (int j = bodies.first; j < bodies.first + bodies.count; ++j) {
      const PointMass<float> body = walk_.bodies[j];
      near_.template add_body<softened>(toward(body, from), body.gm,
                                        inverse_spline_radius(walk_.softening2_of_body(j)));
    }
  }

  template <bool softened>
  void add_cell(int index, const Vector& from) {
    near_.template add_cell<softened>(toward(walk_.reaches[index], from), walk_.moments[index],
                                      inverse_spline_radius(walk_.softening_of_cell(index).mean));
  }

  const tree::Walk<float>& walk_;
  tree::Range targets_;
  tree::Box<float> own_;
  float widest2_ = 0;  ///< Of the targets' splines.
  Vector places_;
  NearSum<Number, Kernel, field> near_{Number(0)};
};

}  // namespace orrery::box
