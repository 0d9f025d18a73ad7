#pragma once

#include "sim/integrators/leapfrog.hpp"

namespace orrery {

/// Fourth order and symplectic (Yoshida 1990): three leapfrog steps, the middle one backward, whose
/// third-order errors cancel.
template <Device D, class Real>
class Yoshida4 final : public Integrator<D, Real> {
 public:
  double step(Motion<D, Real>& motion, double dt, StepSizes& /*sizes*/) override {
    constexpr double cube_root_of_two = 1.2599210498948731648;
    const double outer = dt / (2 - cube_root_of_two);
    const double middle = dt - 2 * outer;
    drift(motion, outer / 2);
    kick_and_drift(motion, outer, (outer + middle) / 2);
    kick_and_drift(motion, middle, (outer + middle) / 2);
    kick_and_drift(motion, outer, outer / 2);
    return dt;
  }
};

}  // namespace orrery
