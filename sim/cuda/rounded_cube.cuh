#pragma once

#include "sim/physics/gravity.hpp"

namespace orrery::gpu {

/// Coordinates up to this keep r³ and its inverse normal numbers in `float`.
inline constexpr float largest_tame_coordinate = 0x1p39F;

template <class Real>
__device__ bool is_tame(const PointMass<Real>& body) {
  return fmax(fmax(fabs(body.x), fabs(body.y)), fabs(body.z)) <= largest_tame_coordinate;
}

// The bits of 1 / (r2 * sqrt(r2)) with IEEE rounding, from Newton steps on the hardware's estimates
// (Markstein 1990). The compiler's own square root and division test their range and branch for
// every operand, which costs as much again. These have no branch: between tame bodies the result is
// either right or not finite, and the caller repeats the rare sum that is not finite.

__device__ inline float rounded_inverse_cube(float r2) {
  const float y = estimate_inverse_sqrt(r2);
  const float near_r = r2 * y;
  const float r3 = r2 * fmaf(fmaf(-near_r, near_r, r2), y / 2, near_r);
  float z;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(z) : "f"(r3));
  return fmaf(z, fmaf(-r3, z, 1), z);
}

__device__ inline double rounded_inverse_cube(double r2) {
  const double y = inverse_distance(r2);
  const double half_y = __hiloint2double(__double2hiint(y) - (1 << 20), __double2loint(y));
  const double near_r = r2 * y;
  const double r3 = r2 * fma(fma(-near_r, near_r, r2), half_y, near_r);
  double z;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(z) : "d"(r3));
  // A significand of all ones is the one case that the last step may round wrongly: make it NaN.
  z = __hiloint2double(__double2loint(r3) == -1 ? -1 : __double2hiint(z), 0);
  const double e = fma(-r3, z, 1);
  z = fma(z, fma(e, e, e), z);
  return fma(z, fma(-r3, z, 1), z);
}

}  // namespace orrery::gpu
