#pragma once

// Follows the near gravity through one whole step of a box, by kicks, drifts and kicks. Each body
// halves the step as often as it needs (Springel 2005). A step that suited only the pull at its
// start would be too long on the way into a halo and too short on the way out, and so heat it. Each
// therefore also suits the pull foreseen at its end, which makes the choice about the same in both
// directions of time (Hut, Makino and McMillan 1995).
//
// Unlike block_leapfrog.hpp this keeps no pulls of past steps, which would double a box's memory.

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

/// What the near steps know of each body.
template <class Real>
struct NearColumns {
  float* pulls;         ///< Those of all bodies, before a whole step and after it.
  float* pulls_before;  ///< At the start of a body's own step. They need not outlast a whole one.
  /// Of its present step, or between whole steps of its next. Null for a run without levels.
  Real* levels;
};

/// The kicks at one moment.
template <class Real>
struct NearKicks {
  using Vector = Vector3<Real>;

  Bodies<Real> bodies;
  Real* v;
  NearColumns<Real> columns;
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

  /// The first from `level` on whose step is at most √(ηε / a) at both ends.
  ORRERY_HOST_DEVICE int level_for(int body, const Vector& a, const Vector& jerk, int level) const {
    const Real limit = eta * std::sqrt(bodies.softening2_of_pair(body, body));
    for (; level < deepest; ++level) {
      const Real h = step_at(level);
      if (h * h * std::max(norm(a), norm(a + jerk * h)) <= limit) break;
    }
    return level;
  }

  /// Ends the body's step if it `closes`, and begins the next if it `opens`. That is of level
  /// `least` or deeper, and its level is returned.
  ORRERY_HOST_DEVICE int operator()(std::size_t i, bool closes, bool opens, int least) const {
    const Vector3<float> pull = load_vector(columns.pulls, bodies.count, i);
    const Vector a = vector_cast<Real>(pull) * unit;
    int before = 0, level = 0;
    if (columns.levels != nullptr) {
      // A stored run may have had more levels.
      const Real kept = columns.levels[i];
      before = kept > 0 ? static_cast<int>(std::min(kept, static_cast<Real>(deepest))) : 0;
      Vector jerk{};
      if (closes) {
        jerk = vector_cast<Real>(pull - load_vector(columns.pulls_before, bodies.count, i)) *
               (unit / step_at(before));
      }
      level = level_for(static_cast<int>(i), a, jerk, closes ? least : before);
      columns.levels[i] = static_cast<Real>(level);
      if (opens) store_vector(columns.pulls_before, bodies.count, i, pull);
    }
    const Real span =
        (opens ? kick_span(step_at(level)) : 0) - (closes ? kick_span(-step_at(before)) : 0);
    store_vector(v, bodies.count, i, load_vector(v, bodies.count, i) + a * span);
    return level;
  }
};

/// Its functions are public for their kernel lambdas.
template <Device D, class Real>
class NearSteps {
 public:
  explicit NearSteps(D& device) : select_(device) {}

  /// It leaves the bodies within the box.
  void advance(Motion<D, Real>& motion, SplitGravity<D, Real>& gravity, const NearSpan& span,
               NearColumns<Real> columns) {
    const std::size_t count = motion.body_count();
    const auto deepest = static_cast<int>(motion.settings.levels);
    const int ticks = 1 << deepest;
    const auto kicks_at = [&](int now) {
      const double tau = span.length * now / ticks;
      return NearKicks<Real>{motion.bodies(),
                             motion.v,
                             columns,
                             static_cast<Real>(gravity.near_unit() * span.strength_at(tau)),
                             static_cast<Real>(span.length),
                             static_cast<Real>(effective_eta(motion.settings)),
                             static_cast<Real>(span.growth_rate_at(tau)),
                             deepest};
    };
    int in_use = kick(motion, kicks_at(0), {}, false, true, 0);
    for (int now = 0; now < ticks;) {
      const int before = now;
      now += ticks >> in_use;
      const bool last = now == ticks;
      drift(motion, span.length * before / ticks, span.length * now / ticks, last);
      // The steps of this level and all deeper ones end now.
      const int level = deepest - std::countr_zero(static_cast<unsigned>(now));
      Targets targets;
      if (!last) {
        // Only pictures listen, and for them t goes evenly enough with τ.
        motion.within_step(span.dt * now / ticks);
        targets = targets_from(columns.levels, count, level, before > 0);
      }
      gravity.near_pulls(motion.bodies(), targets, columns.pulls);
      motion.forces.count_evaluation_of(targets.targets_among(count));
      in_use = kick(motion, kicks_at(now), targets, true, !last, level);
    }
  }

  Targets targets_from(const Real* levels, std::size_t count, int level, bool follows_closely) {
    const auto least = static_cast<Real>(level);
    const ActiveBodies active =
        select_(count, [=] ORRERY_HOST_DEVICE(std::size_t i) { return levels[i] >= least; });
    return {active.data(), static_cast<int>(active.size()), follows_closely};
  }

  /// A short drift may be less than a position's last digit. As the difference of two rounded ones
  /// from the start of the whole step, each makes up for what the one before has lost.
  void drift(Motion<D, Real>& motion, double from, double to, bool wraps) {
    Real* x = motion.x;
    const Real* v = motion.v;
    const Real start = static_cast<Real>(from), end = static_cast<Real>(to),
               period = motion.bodies().period;
    motion.device.for_each(motion.size, [=] ORRERY_KERNEL(std::size_t k) {
      const Real moved = x[k] + ((x[k] + v[k] * end) - (x[k] + v[k] * start));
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
};

}  // namespace orrery::box
