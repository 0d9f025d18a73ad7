#pragma once

// What each back end's walk for the pull within the cutoff is made of: the choice of cells, and the
// sum over them and over bodies.

#include "sim/forces/box/cutoff.hpp"
#include "sim/forces/tree/cells.hpp"

namespace orrery::box {

inline constexpr int images = 27;

/// What takes the targets into one of the box's images, itself included.
ORRERY_HOST_DEVICE inline Vector3<float> image_shift(int image, float period) {
  return vector_cast<float>(Vector3<int>{image % 3 - 1, image / 3 % 3 - 1, image / 9 - 1}) * period;
}

/// The square of the least distance between two boxes.
ORRERY_HOST_DEVICE inline float gap2(const tree::Box<float>& a, const tree::Box<float>& b) {
  const Vector3<float> below = a.low - b.high, above = b.low - a.high;
  const Vector3<float> gap{greater(greater(below.x, above.x), 0.0F),
                           greater(greater(below.y, above.y), 0.0F),
                           greater(greater(below.z, above.z), 0.0F)};
  return dot(gap, gap);
}

/// On an early lattice the pulls nearly cancel and the cells' errors do not, so only cells that are
/// far smaller than its spacing are taken whole. A cell from another rank may list no bodies.
ORRERY_HOST_DEVICE inline bool is_compact(const tree::Walk<float>& walk, int index, int bodies) {
  return (bodies > 2 || bodies == 0) && walk.boxes[index].longest_side() < walk.theta / 5;
}

ORRERY_HOST_DEVICE inline bool is_taken_whole(const tree::Walk<float>& walk, int index, int bodies,
                                              const tree::Box<float>& targets) {
  return is_compact(walk, index, bodies) && !walk.reaches[index].touches(targets);
}

/// The least `gap2` over the images, less a margin for the walk's own rounding of them.
ORRERY_HOST_DEVICE inline float periodic_gap2(const tree::Box<float>& a, const tree::Box<float>& b,
                                              float period) {
  const auto along = [&](float below, float above) {
    const float wrapped =
        std::fmin(greater(below + period, above - period), greater(below - period, above + period));
    return greater(std::fmin(greater(below, above), wrapped) - 0x1p-20F * period, 0.0F);
  };
  const Vector3<float> below = a.low - b.high, above = b.low - a.high;
  const Vector3<float> gap{along(below.x, above.x), along(below.y, above.y),
                           along(below.z, above.z)};
  return dot(gap, gap);
}

/// Whether any group within a region could open a cell, so that its rank needs what the cell holds.
ORRERY_HOST_DEVICE inline bool could_open(const tree::Walk<float>& walk, int index,
                                          const tree::Box<float>& region) {
  if (!(periodic_gap2(region, walk.boxes[index], walk.period) < 1)) return false;
  const tree::Reach<float> reach = walk.reaches[index];
  const Vector3<float> centre{reach.x, reach.y, reach.z};
  return !is_compact(walk, index, walk.cells[index].bodies.count) ||
         periodic_gap2(region, {centre, centre}, walk.period) <= reach.radius2;
}

/// The field at one target or a vector of them; a potential is in sum.x. `Kernel::inverse_cube`
/// gives 1/r³ from r². Each `d` leads from the targets to the source, and `softened` may be false
/// only beyond the spline's radius.
template <class Number, class Kernel, tree::Field field>
struct NearSum {
  using Vector = Vector3<Number>;

  Number inverse_h;  ///< Of the targets' splines.
  Vector sum{Number(0), Number(0), Number(0)};

  static ORRERY_HOST_DEVICE Number distance2(const Vector& d) {
    using std::fma;
    return fma(d.x, d.x, fma(d.y, d.y, fma(d.z, d.z, Number(1e-20))));
  }

  /// A body meets itself too, which adds nothing to its pull.
  template <bool softened>
  ORRERY_HOST_DEVICE void add_body(const Vector& d, float gm, float its_inverse_h) {
    const NearLaw<Number> law = law_at<softened>(d, its_inverse_h);
    if constexpr (field == tree::Field::potential) {
      sum.x = sum.x + Number(gm) * law.depth;
    } else {
      add(d, Number(gm) * law.pull);
    }
  }

  template <bool softened>
  ORRERY_HOST_DEVICE void add_cell(const Vector& d, const tree::Moments<float>& q,
                                   float its_inverse_h) {
    using std::fma;
    const NearLaw<Number> law = law_at<softened>(d, its_inverse_h);
    const auto row = [&](float x, float y, float z) {
      return fma(Number(x), d.x, fma(Number(y), d.y, Number(z) * d.z));
    };
    const Vector qd{row(q.xx, q.xy, q.xz), row(q.xy, q.yy, q.yz), row(q.xz, q.yz, q.zz)};
    const Number dqd = fma(qd.x, d.x, fma(qd.y, d.y, qd.z * d.z));
    const Number third(1.0 / 3), two_thirds(2.0 / 3), half_trace(q.half_trace);
    if constexpr (field == tree::Field::potential) {
      sum.x = sum.x + Number(q.gm) * law.depth - third * fma(half_trace, law.pull, dqd * law.slope);
    } else {
      add(d, fma(Number(q.gm), law.pull, two_thirds * fma(half_trace, law.slope, dqd * law.bend)));
      add(qd, two_thirds * law.slope);
    }
  }

  template <bool softened>
  ORRERY_HOST_DEVICE NearLaw<Number> law_at(const Vector& d, float its_inverse_h) const {
    const Number r2 = distance2(d);
    return NearLaw<Number>::template at<softened>(r2, Kernel::inverse_cube(r2),
                                                  least_of(inverse_h, Number(its_inverse_h)));
  }

  ORRERY_HOST_DEVICE void add(const Vector& d, const Number& weight) {
    using std::fma;
    sum = Vector{fma(d.x, weight, sum.x), fma(d.y, weight, sum.y), fma(d.z, weight, sum.z)};
  }
};

ORRERY_HOST_DEVICE inline float inverse_spline_radius(float softening2) {
  return 1 / std::sqrt(spline_radius2(softening2));
}

}  // namespace orrery::box
