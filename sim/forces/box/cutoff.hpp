#pragma once

// How gravity in a box is split. The mesh has the pull of each mass spread over a ball of density
// (1 − r²)³, and the tree has the rest, which is a polynomial short of the spline's and ends at the
// ball's edge. Lengths are in that radius, the cutoff.

#include <cmath>
#include <numbers>

#include "sim/model/box.hpp"
#include "sim/physics/spline.hpp"

namespace orrery::box {

/// The ball's Fourier transform, 945 j₄(k) / k⁴. For long waves its closed form would cancel.
template <class Real>
ORRERY_HOST_DEVICE Real far_share_of_wave(Real k2) {
  if (k2 < 16) {
    Real series = 1;
    ORRERY_UNROLL
    for (int m = 8; m > 0; --m)
      series = std::fma(k2 * (-1 / Real(2 * m * (9 + 2 * m))), series, Real(1));
    return series;
  }
  const Real k = std::sqrt(k2), k4 = k2 * k2;
  return 945 * ((k4 - 45 * k2 + 105) * std::sin(k) + (10 * k2 - 105) * k * std::cos(k)) /
         (k4 * k4 * k);
}

/// The ball's potential at its centre, and the integral over space of the rest.
inline constexpr double far_depth = 315.0 / 128, near_volume = 4 * std::numbers::pi / 22;

/// The tree's share at one distance. `Number` may be a vector of targets.
template <class Number>
struct NearLaw {
  /// The potential, the pull over the distance, and that one's two derivatives by r².
  Number depth, pull, slope, bend;

  /// What is not used costs nothing. `softened` may be false only beyond the spline's radius h.
  template <bool softened>
  static ORRERY_HOST_DEVICE NearLaw at(const Number& r2, const Number& inverse_r3,
                                       const Number& inverse_h) {
    using std::fma;
    const Number inverse_r = inverse_r3 * r2, inverse_r2 = inverse_r * inverse_r;
    NearLaw law{inverse_r, inverse_r3, inverse_r3, inverse_r3};
    if constexpr (softened) {
      const Spline<Number> spline(r2 * inverse_r * inverse_h);
      const Number inverse_h3 = inverse_h * inverse_h * inverse_h;
      law = NearLaw{spline.inverse_distance(inverse_r, inverse_h),
                    spline.inverse_cube(inverse_r3, inverse_h3),
                    spline.tidal_cube(inverse_r3, inverse_h3),
                    spline.quadrupole_cube(inverse_r3, inverse_h3)};
    }
    const auto cubic = [&](double c0, double c1, double c2, double c3) {
      return fma(fma(fma(Number(c3), r2, Number(c2)), r2, Number(c1)), r2, Number(c0));
    };
    const auto within = [&](const Number& value) {
      return where_at_most(r2, Number(1), value, Number(0));
    };
    return {within(law.depth - Number(far_depth) +
                   r2 * cubic(420.0 / 128, -378.0 / 128, 180.0 / 128, -35.0 / 128)),
            within(law.pull - cubic(105.0 / 16, -189.0 / 16, 135.0 / 16, -35.0 / 16)),
            within(Number(-1.5) * law.slope * inverse_r2 -
                   cubic(-189.0 / 16, 270.0 / 16, -105.0 / 16, 0)),
            within(Number(3.75) * law.bend * inverse_r2 * inverse_r2 -
                   fma(Number(-210.0 / 16), r2, Number(270.0 / 16)))};
  }
};

}  // namespace orrery::box
