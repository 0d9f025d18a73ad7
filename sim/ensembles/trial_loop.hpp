// Steps a trial in each lane of a vector. Unlike PlanetLoop's, its masses have slopes, and all its
// lanes share their steps and looks, so nothing in the loop depends on a lane.
#pragma once

#include "sim/ensembles/trial_moment.hpp"
#include "sim/integrators/planetary/lanes.hpp"

namespace orrery::ensemble {

/// Takes a launch's steps and makes its looks, and leaves the bodies in its memory. `trials` is a
/// TrialLoop, or holds its planets otherwise.
template <class Trials>
ORRERY_KERNEL void take_trial_steps(Trials& trials, const TrialLaunch& launch) {
  constexpr std::int64_t between_checks = 16;
  int look = 0;
  for (int end = launch.look_count; look < end;) {
    const int middle = (look + end) / 2;
    launch.looks[middle].step < launch.first_step ? look = middle + 1 : end = middle;
  }
  const auto next_pause = [&] {
    const bool within = look < launch.look_count && launch.looks[look].step < launch.last_step;
    return within ? launch.looks[look].step : launch.last_step;
  };
  std::int64_t due = next_pause();
  for (std::int64_t step = launch.first_step; step <= launch.last_step; ++step) {
    if (step <= 1 || step == launch.first_step)
      trials.begin(step < 1 ? launch.entering[-step] : TrialStage{});
    trials.step();
    if (step % between_checks == 0 && !trials.drop_lost()) break;
    if (step != due) continue;
    trials.store();
    for (; look < launch.look_count && launch.looks[look].step == step; ++look) trials.look(look);
    due = next_pause();
  }
  // A later launch must not take up a lost trial from where it was last stored.
  trials.spoil_lost();
}

template <class Lanes, class Math, bool with_slopes>
class TrialLoop {
  using Number = std::conditional_t<with_slopes, Dual<Lanes>, Lanes>;
  using Vector = Vector3<Number>;
  using Orbit = kepler::Orbit<Number, Math>;
  static constexpr int capacity = most_trial_planets;
  using Loops = planetary::PlanetLoops<capacity, false>;
  static constexpr int lanes = lanes_in<Lanes>;

 public:
  /// For the trials from `first` on. A lane without one of its own repeats the last.
  ORRERY_KERNEL TrialLoop(const TrialLaunch& launch, std::size_t first)
      : launch_(launch),
        first_(first),
        used_(launch.count - first < lanes ? static_cast<int>(launch.count - first) : lanes),
        planets_(launch.planets),
        live_(~0U >> (32 - used_)) {
    central_gm_ = gather([](const TrialBody* trial) { return trial[0].gm; });
    per_central_ = Number(1) / central_gm_;
    Loops::each(planets_, [&](int i) {
      Planet& p = planet_[i];
      p.gm = gather([i](const TrialBody* trial) { return trial[i + 1].gm; });
      ORRERY_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        p.x[axis] = gather([=](const TrialBody* trial) { return trial[i + 1].x[axis]; });
        p.v[axis] = gather([=](const TrialBody* trial) { return trial[i + 1].v[axis]; });
      }
    });
  }

  ORRERY_KERNEL void run() { take_trial_steps(*this, launch_); }

  ORRERY_KERNEL void store() const {
    for (int lane = 0; lane < used_; ++lane) {
      TrialBody* planets = launch_.trial(first_ + lane) + 1;
      Loops::each(planets_, [&](int i) {
        planets[i].x = vector_cast<Dual<double>>(lane_of(planet_[i].x, lane));
        planets[i].v = vector_cast<Dual<double>>(lane_of(planet_[i].v, lane));
      });
    }
  }

  ORRERY_KERNEL void begin(const TrialStage& stage) {
    drift_ = Lanes(stage.drift * launch_.dt);
    kick_ = Lanes(stage.kick * launch_.dt);
    each([&](Planet& p) { p.lag = p.gm / mu(p) * Lanes(stage.jump * launch_.dt / 2); });
  }

  ORRERY_KERNEL void step() {
    planetary::drift_with_jumps<Math, Number>(*this, drift_, live_);
    kick();
  }

  ORRERY_KERNEL void look(int index) const {
    for (int lane = 0; lane < used_; ++lane) {
      if ((live_ >> lane & 1U) != 0) make_look<Wide<Number>>(launch_, first_ + lane, index);
    }
  }

  /// Returns whether any trial is left.
  ORRERY_KERNEL bool drop_lost() {
    Lanes size2(0);
    each([&](const Planet& p) {
      size2 = size2 + kepler::fused_dot(values_of(p.v), values_of(p.v));
    });
    live_ &= static_cast<kepler::LaneBits>(size2 <= Lanes(1e200));
    return live_ != 0;
  }

  ORRERY_KERNEL void spoil_lost() const {
    for (int lane = 0; lane < used_; ++lane) {
      if ((live_ >> lane & 1U) == 0) launch_.trial(first_ + lane)[1].v.x = NAN;
    }
  }

  // As a Layout of sim/integrators/planetary/lanes.hpp.

  struct Planet {
    Vector x, v;
    Number gm, lag;
  };

  template <class Action>
  ORRERY_KERNEL void each(const Action& action) {
    Loops::each(planets_, [&](int i) { action(planet_[i]); });
  }
  static ORRERY_KERNEL const Vector& over_system(const Vector& sum) { return sum; }
  ORRERY_KERNEL Number mu(const Planet& p) const { return central_gm_ + p.gm; }
  static ORRERY_KERNEL const Number& own_lag(const Planet& p) { return p.lag; }
  static ORRERY_KERNEL bool all_jump() { return true; }
  static ORRERY_KERNEL Lanes jumps(const Planet& /*p*/) { return Lanes(1); }

  /// A drift is one long chain of operations, and a core looks too little ahead to find the next
  /// planet's. So each part is done for all planets in turn.
  void drift_together() requires(lanes > 1) {
    Loops::each(planets_,
                [&](int i) { orbit_[i] = Orbit(planet_[i].x, planet_[i].v, mu(planet_[i])); });
    Loops::each(planets_, [&](int i) { arc_[i].s = orbit_[i].first_guess(drift_); });
    Loops::each(planets_, [&](int i) { arc_[i] = orbit_[i].refine(arc_[i].s, drift_); });
    Loops::each(planets_, [&](int i) {
      Planet& p = planet_[i];
      if ((live_ & ~(arc_[i].doubt <= Lanes(1))) == 0)
        return orbit_[i].move(arc_[i].g1, arc_[i].g2, p.x, p.v);
      kepler::drift<Math>(p.x, p.v, mu(p), drift_, live_);
    });
  }

 private:
  template <class Pick>
  ORRERY_KERNEL Number gather(const Pick& pick) const {
    Number number(0);
    for (int lane = 0; lane < lanes; ++lane) {
      const Dual<double> one = pick(launch_.trial(first_ + (lane < used_ ? lane : used_ - 1)));
      if constexpr (with_slopes) {
        set_lane(number, lane, one);
      } else {
        set_lane(number, lane, one.value);
      }
    }
    return number;
  }

  ORRERY_KERNEL void kick() {
    Loops::each(planets_, [&](int i) {
      Vector own{Number(0), Number(0), Number(0)};
      Loops::each_before(i, [&](int j) {
        const Vector d = planet_[j].x - planet_[i].x;
        const Number weight = kepler::Powers<Math>::inverse_cube(kepler::fused_dot(d, d));
        own = kepler::scaled_plus(d, weight * planet_[j].gm, own);
        sum_[j] = kepler::scaled_plus(d, weight * -planet_[i].gm, sum_[j]);
      });
      sum_[i] = own;
    });
    const Number factor = per_central_ * kick_;
    Loops::each(planets_, [&](int i) {
      using std::fma;
      planet_[i].v = kepler::scaled_plus(sum_[i], fma(planet_[i].gm, factor, kick_), planet_[i].v);
    });
  }

  Planet planet_[capacity];
  // These serve only within a step. As local variables they would be cleared in every one.
  Vector sum_[capacity];
  Orbit orbit_[lanes > 1 ? capacity : 1];
  typename Orbit::Arc arc_[lanes > 1 ? capacity : 1];
  Number central_gm_, per_central_;
  Lanes drift_, kick_;
  const TrialLaunch& launch_;
  std::size_t first_;
  int used_, planets_;
  kepler::LaneBits live_;
};

/// Calls `take` with launches of at most so many `steps`, which together make the `whole`.
template <class Take>
void in_parts(TrialLaunch whole, std::int64_t steps, const Take& take) {
  for (const std::int64_t last = whole.last_step; whole.first_step <= last;
       whole.first_step += steps) {
    whole.last_step = whole.first_step + steps - 1 < last ? whole.first_step + steps - 1 : last;
    if (!take(whole)) return;
  }
}

}  // namespace orrery::ensemble
