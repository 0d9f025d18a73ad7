#pragma once

// Follows the near gravity through one whole step of a box, by kicks, drifts and kicks. Each body
// halves the step as often as it needs (Springel 2005). A body's step depends only on its present
// pull, so unlike block_leapfrog.hpp this keeps no past, which would double a box's memory.

#include <algorithm>
#include <array>
#include <bit>

#include "sim/devices/selection.hpp"
#include "sim/forces/box/split_gravity.hpp"
#include "sim/integrators/integrator.hpp"
#include "sim/model/tolerance.hpp"

namespace orrery::box {

/// A whole step, in the time τ of box_leapfrog.hpp.
struct NearSpan {
  double dt, length;               ///< In t, and in τ.
  std::array<double, 4> strength;  ///< The scale factor as a cubic in τ, from its constant term up.

  double strength_at(double tau) const {
    return strength[0] + tau * (strength[1] + tau * (strength[2] + tau * strength[3]));
  }
  /// The comoving pulls grow about as the scale factor does, and are multiplied by it.
  double growth_rate_at(double tau) const {
    return 2 * (strength[1] + tau * (2 * strength[2] + tau * 3 * strength[3])) / strength_at(tau);
  }
};

/// The kicks at one moment.
template <class Real>
struct NearKicks {
  Bodies<Real> bodies;
  Real* v;
  const float* pulls;
  std::uint8_t* levels;
  Real unit, whole_step, eta;
  Real growth_rate;  ///< Of a usual pull.
  int deepest;

  ORRERY_HOST_DEVICE Real step_at(int level) const {
    return whole_step / static_cast<Real>(1 << level);
  }

  /// Of the kick at one end of a step that lasts so long from there. It follows a growing pull.
  ORRERY_HOST_DEVICE Real kick_span(Real step) const {
    return step / 2 * (1 + growth_rate * step / 3);
  }

  /// Ends the body's step if it `closes`, and begins the next at level `least` or deeper if it
  /// `opens`. A step is at most √(ηε / a). Returns its level.
  ORRERY_HOST_DEVICE int operator()(std::size_t i, bool closes, bool opens, int least) const {
    const Vector3<Real> a = vector_cast<Real>(load_vector(pulls, bodies.count, i)) * unit;
    Real span = closes ? -kick_span(-step_at(levels[i])) : 0;
    int level = least;
    if (opens) {
      const auto body = static_cast<int>(i);
      const Real rate2 = std::sqrt(dot(a, a) / bodies.softening2_of_pair(body, body)) / eta;
      while (level < deepest && step_at(level) * step_at(level) * rate2 > 1) ++level;
      levels[i] = static_cast<std::uint8_t>(level);
      span += kick_span(step_at(level));
    }
    store_vector(v, bodies.count, i, load_vector(v, bodies.count, i) + a * span);
    return level;
  }
};

/// Its functions are public for their kernel lambdas.
template <Device D, class Real>
class NearSteps {
 public:
  explicit NearSteps(D& device) : select_(device) {}

  /// The `pulls` are those of all bodies, before and after. It leaves the bodies within the box.
  void advance(Motion<D, Real>& motion, SplitGravity<D, Real>& gravity, const NearSpan& span,
               float* pulls) {
    const std::size_t count = motion.body_count();
    reserve(levels_, count);
    const auto deepest = static_cast<int>(motion.settings.levels);
    const int ticks = 1 << deepest;
    const auto kicks_at = [&](int now) {
      const double tau = span.length * now / ticks;
      return NearKicks<Real>{motion.bodies(),
                             motion.v,
                             pulls,
                             levels_.data(),
                             static_cast<Real>(gravity.near_unit() * span.strength_at(tau)),
                             static_cast<Real>(span.length),
                             static_cast<Real>(effective_eta(motion.settings)),
                             static_cast<Real>(span.growth_rate_at(tau)),
                             deepest};
    };
    int in_use = kick(motion, kicks_at(0), {}, false, true, 0);
    for (int now = 0; now < ticks;) {
      const bool first = now == 0;
      now += ticks >> in_use;
      const bool last = now == ticks;
      drift(motion, span.length / (1 << in_use), last);
      // The steps of this level and all deeper ones end now.
      const int level = deepest - std::countr_zero(static_cast<unsigned>(now));
      Targets targets;
      if (!last) {
        // Only pictures listen, and for them t goes evenly enough with τ.
        motion.within_step(span.dt * now / ticks);
        targets = targets_from(count, level, !first);
      }
      gravity.near_pulls(motion.bodies(), targets, pulls);
      motion.forces.count_evaluation_of(targets.targets_among(count));
      in_use = kick(motion, kicks_at(now), targets, true, !last, level);
    }
  }

  Targets targets_from(std::size_t count, int level, bool follows_closely) {
    const std::uint8_t* levels = levels_.data();
    const ActiveBodies active =
        select_(count, [=] ORRERY_HOST_DEVICE(std::size_t i) { return levels[i] >= level; });
    return {active.data(), static_cast<int>(active.size()), follows_closely};
  }

  void drift(Motion<D, Real>& motion, double span, bool wraps) {
    Real* x = motion.x;
    const Real* v = motion.v;
    const Real h = static_cast<Real>(span), period = motion.bodies().period;
    motion.device.for_each(motion.size, [=] ORRERY_KERNEL(std::size_t k) {
      const Real moved = x[k] + v[k] * h;
      x[k] = wraps ? within_period(moved, period) : moved;
    });
  }

  /// Returns the deepest level in use.
  int kick(Motion<D, Real>& motion, NearKicks<Real> kicks, Targets targets, bool closes, bool opens,
           int least) {
    return motion.forces.greatest(motion.device.reduce(
        targets.targets_among(motion.body_count()), least,
        [=] ORRERY_KERNEL(std::size_t k) { return kicks(targets.target(k), closes, opens, least); },
        Greatest{}));
  }

 private:
  Selection<D> select_;
  Buffer<D, std::uint8_t> levels_;
};

}  // namespace orrery::box
