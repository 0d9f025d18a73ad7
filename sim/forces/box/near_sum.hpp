#pragma once

// The pull within the cutoff, as each back end's walk adds it up over cells and bodies.

#include "sim/forces/box/cutoff.hpp"
#include "sim/forces/tree/cells.hpp"

namespace orrery::box {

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
