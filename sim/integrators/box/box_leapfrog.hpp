#pragma once

// The leapfrog in an expanding box. In the time τ = ∫ dt / a², comoving places obey x″ = a g
// without any drag (Martel and Shapiro 1998). So the far gravity kicks at both ends of a whole
// step, and between them shorter steps follow the near gravity, which grows as a.
//
// The far kicks are those of a pull that grows as the linear mode does, so that large scales are
// right at any step (Feng et al. 2016).

#include "sim/integrators/box/near_steps.hpp"
#include "sim/model/box.hpp"

namespace orrery {

/// Motion::memory holds each body's ∫ ½v² da, which the expansion has taken, and then any level.
/// The pulls at the end of one step serve the next, but they follow from the positions, and so are
/// neither saved nor stored.
template <Device D, class Real>
class BoxLeapfrog final : public Integrator<D, Real> {
  static constexpr Column<float> far_pulls{"far pulls", Lifetime::kept, 3};
  static constexpr Column<float> near_pulls{"near pulls", Lifetime::kept, 3};

 public:
  explicit BoxLeapfrog(D& device) : near_steps_(device) {}

  void declare_columns(Particles<D>& particles, const Settings& settings) override {
    particles.declare(far_pulls);
    if (settings.solver == SolverKind::tree) particles.declare(near_pulls);
  }

  void steps_undone() override { has_pulls_ = false; }

  double advance(Motion<D, Real>& motion, double dt, StepSizes& sizes) override {
    const Settings& settings = motion.settings;
    const double unit = motion.state.scale().time;
    const auto epoch_at = [&](double share) {
      return epoch_of(settings, (motion.time + share * dt) * unit);
    };
    const Epoch from = epoch_at(0), half = epoch_at(0.5), to = epoch_at(1);
    const double span =
        dt / 6 * (1 / (from.a * from.a) + 4 / (half.a * half.a) + 1 / (to.a * to.a));
    // From a rate in t to a change over the whole span of τ.
    const auto over_span = [&](const Epoch& at, double rate) {
      return rate * unit * at.a * at.a * span;
    };
    const double rise = to.a - from.a;
    const double first = over_span(from, from.a * from.hubble),
                 last = over_span(to, to.a * to.hubble);
    const double middle = ((from.a + to.a) / 2 + (first - last) / 8) *
                          ((from.growth + to.growth) / 2 +
                           (over_span(from, from.growth_rate) - over_span(to, to.growth_rate)) / 8);

    auto& gravity = static_cast<SplitGravity<D, Real>&>(motion.forces.gravity());
    // In a step that hardly moves the clock, the higher terms would be only rounding errors.
    const double bends = std::abs(rise) > 1e-6 * from.a ? 1 : 0;
    const box::NearSpan near_span{
        dt,
        span,
        {from.a, first / span, bends * (3 * rise - 2 * first - last) / (span * span),
         bends * (first + last - 2 * rise) / (span * span * span)}};
    float *far = motion.state.particles()[far_pulls], *near = motion.state.particles()[near_pulls];
    if (!has_pulls_) {
      wrap(motion);
      if (near != nullptr) gravity.near_pulls(motion.bodies(), {}, near);
      gravity.far_pulls(motion.bodies(), far);
      has_pulls_ = true;
    }
    open(motion, weight_of_end(from.a, to.a) * rise, from.a,
         span / 6 * (from.a + 2 * middle / from.growth), near != nullptr ? 0 : span);
    if (near != nullptr) {
      Real* levels = has_levels(settings) ? motion.memory + motion.body_count() : nullptr;
      // The far pulls have been spent, so their column is free until they are found anew.
      near_steps_.advance(motion, gravity, near_span, {near, far, levels});
    }
    gravity.far_pulls(motion.bodies(), far);
    close(motion, weight_of_end(to.a, from.a) * rise, to.a,
          span / 6 * (to.a + 2 * middle / to.growth));
    sizes.next = whole_step(settings, to.time) / unit;
    return dt;
  }

  /// Layzer's (1963) and Irvine's (1961) equation keeps a (T + W) + ∫ T da.
  void complete_budget(Motion<D, Real>& motion, double time, Diagnostics& budget) override {
    const Real* losses = motion.memory;
    const double* mass = motion.state.particles()[Columns<Real>::mass];
    const double lost = motion.device.reduce(
        motion.body_count(), 0.0, [=] ORRERY_KERNEL(std::size_t i) { return mass[i] * losses[i]; },
        Sum{});
    const double a = epoch_of(motion.settings, time).a, speed = motion.state.scale().velocity();
    budget.potential_energy /= a;
    budget.force_energy =
        (a - 1) * (budget.kinetic_energy + budget.potential_energy) + lost * speed * speed;
  }

  // The rest is public because CUDA allows no kernel lambda in a private function.

  /// Turns peculiar velocities into x′ = a v, kicks them and drifts. A mesh's step is mostly passes
  /// through memory, so this is one.
  void open(Motion<D, Real>& motion, double da, double a, double kick_span, double drift_span) {
    Real *x = motion.x, *v = motion.v;
    Real* losses = motion.memory;
    const float* far = motion.state.particles()[far_pulls];
    const auto loss = static_cast<Real>(da / 2), scale = static_cast<Real>(a),
               kick = static_cast<Real>(kick_span), h = static_cast<Real>(drift_span);
    const Real period = motion.bodies().period;
    const std::size_t count = motion.body_count();
    motion.device.for_each(count, [=] ORRERY_KERNEL(std::size_t i) {
      const Vector3<Real> before = load_vector(v, count, i);
      const Vector3<Real> after =
          before * scale + vector_cast<Real>(load_vector(far, count, i)) * kick;
      const Vector3<Real> at = load_vector(x, count, i) + after * h;
      losses[i] += loss * dot(before, before);
      store_vector(v, count, i, after);
      store_vector(
          x, count, i,
          {within_period(at.x, period), within_period(at.y, period), within_period(at.z, period)});
    });
  }

  /// Kicks, and returns to peculiar velocities.
  void close(Motion<D, Real>& motion, double da, double a, double kick_span) {
    Real* v = motion.v;
    Real* losses = motion.memory;
    const float* far = motion.state.particles()[far_pulls];
    const auto loss = static_cast<Real>(da / 2), scale = static_cast<Real>(1 / a),
               kick = static_cast<Real>(kick_span / a);
    const std::size_t count = motion.body_count();
    motion.device.for_each(count, [=] ORRERY_KERNEL(std::size_t i) {
      const Vector3<Real> after =
          load_vector(v, count, i) * scale + vector_cast<Real>(load_vector(far, count, i)) * kick;
      losses[i] += loss * dot(after, after);
      store_vector(v, count, i, after);
    });
  }

  void wrap(Motion<D, Real>& motion) {
    Real* x = motion.x;
    const Real period = motion.bodies().period;
    motion.device.for_each(
        motion.size, [=] ORRERY_KERNEL(std::size_t k) { x[k] = within_period(x[k], period); });
  }

 private:
  /// In ∫ v² da over a step. The rule is exact both for the linear mode, where v² grows as a, and
  /// for free flight, where it falls as 1 / a².
  static double weight_of_end(double a, double other) {
    return a * (a + 2 * other) / (2 * (a * a + a * other + other * other));
  }

  box::NearSteps<D, Real> near_steps_;
  bool has_pulls_ = false;
};

}  // namespace orrery
