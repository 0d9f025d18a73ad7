#pragma once

// The drift-kick-drift leapfrog (Verlet 1967): of second order, symplectic and reversible. It needs
// one evaluation a step, and carries nothing over to the next.

#include "sim/integrators/integrator.hpp"

namespace orrery {

/// Of box/box_leapfrog.hpp, without levels and with them.
inline constexpr IntegratorRow box_leapfrog_row{
    .name = "leapfrog", .order = 2, .evaluations = 1, .memory_numbers = 1};
inline constexpr IntegratorRow box_blocks_row{
    .name = "leapfrog", .order = 2, .evaluations = 3, .block_steps = true, .memory_numbers = 2};

/// Of block_leapfrog.hpp. It remembers each body's last pulls and steps.
inline constexpr IntegratorRow block_leapfrog_row{.name = "leapfrog",
                                                  .order = 2,  // 4, but for close passes in a crowd
                                                  .evaluations = 3,
                                                  .lacks = {Feature::sweep_threads},
                                                  .block_steps = true,
                                                  .largest_turn = 0.3,
                                                  .memory_arrays = 4,
                                                  .work_arrays = 1,
                                                  .in_box = &box_blocks_row};

inline constexpr IntegratorRow leapfrog_row{.name = "leapfrog",
                                            .summary = "order 2, symplectic",
                                            .order = 2,
                                            .evaluations = 1,
                                            .symplectic = true,
                                            .largest_turn = 0.3,
                                            .with_levels = &block_leapfrog_row,
                                            .in_box = &box_leapfrog_row};

ORRERY_EITHER_SIDE
template <class Real, class M>
ORRERY_HOST_DEVICE void drift(M& motion, double dt) {
  const Real h = static_cast<Real>(dt);
  const Rounding mode = motion.rounding;
  Real* x = motion.x;
  const Real* v = motion.v;
  motion.device.for_each(
      motion.size, [=] ORRERY_KERNEL(std::size_t k) { x[k] = multiply_add(mode, h, v[k], x[k]); });
}

/// Forces that depend on velocity act at the mean of a kick's two velocities, which keeps it
/// reversible (the implicit midpoint rule). Each round of finding that mean gains one order.
inline constexpr int implicit_rounds = 3;

/// Sets `mean` to the velocities halfway through a kick by `a`.
ORRERY_EITHER_SIDE
template <class Real, class M>
ORRERY_HOST_DEVICE void find_mean_velocities(M& motion, double kick_dt, Accelerations<Real> a,
                                             Real* mean) {
  const Real half = static_cast<Real>(kick_dt / 2);
  const Rounding mode = motion.rounding;
  const Real* v = motion.v;
  motion.device.for_each(motion.size, [=] ORRERY_KERNEL(std::size_t k) {
    mean[k] = multiply_add(mode, half, a[k], v[k]);
  });
}

ORRERY_EITHER_SIDE
template <class Real, class M>
ORRERY_HOST_DEVICE Accelerations<Real> kick_accelerations(M& motion, double elapsed,
                                                          double kick_dt) {
  Accelerations<Real> a = motion.accelerations(elapsed, motion.x, motion.v);
  for (int round = 0; motion.velocity_forces && round < implicit_rounds; ++round) {
    Real* mean = motion.work;
    find_mean_velocities(motion, kick_dt, a, mean);
    // Only a run's gravity is costly enough to be kept.
    if constexpr (requires { motion.forces.with_velocities(mean); }) {
      a = motion.forces.with_velocities(mean);
    } else {
      a = motion.accelerations(elapsed, motion.x, mean);
    }
  }
  return a;
}

/// The drifts so far have taken the bodies `elapsed` into the step.
ORRERY_EITHER_SIDE
template <class Real, class M>
ORRERY_HOST_DEVICE void kick_and_drift(M& motion, double elapsed, double kick_dt, double drift_dt,
                                       bool last) {
  const Real kick = static_cast<Real>(kick_dt);
  const Real h = static_cast<Real>(drift_dt);
  const Rounding mode = motion.rounding;
  Real* x = motion.x;
  Real* v = motion.v;
  const Accelerations<Real> a = kick_accelerations<Real>(motion, elapsed, kick_dt);
  const auto kernel = [=] ORRERY_KERNEL(std::size_t k) {
    const Real acceleration = a[k];
    const Real velocity = v[k] = multiply_add(mode, kick, acceleration, v[k]);
    x[k] = multiply_add(mode, h, velocity, x[k]);
    return Kicked<Real>{acceleration, velocity};
  };
  last ? motion.finish_step(kernel) : motion.device.for_each(motion.size, kernel);
}

template <class Real>
struct Leapfrog {
  ORRERY_EITHER_SIDE
  template <class M>
  ORRERY_HOST_DEVICE double advance(M& motion, double dt, StepSizes& /*sizes*/) const {
    drift<Real>(motion, dt / 2);
    kick_and_drift<Real>(motion, dt / 2, dt, dt / 2, true);
    return dt;
  }
};

}  // namespace orrery
