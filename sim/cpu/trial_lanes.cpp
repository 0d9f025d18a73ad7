// The CPU's part of sim/ensembles/trial_loop.hpp: a trial in each lane of a vector.

#include "sim/cpu/planetary.hpp"
#include "sim/ensembles/trial_loop.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/cpu/trial_lanes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "sim/cpu/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::cpu::HWY_NAMESPACE {

constexpr std::int64_t steps_between_stop_checks = 8192;

/// One vector, since the planets give it work while it waits.
using TrialLanes = Pack<double, Simd<double>::lanes>;

struct TrialMath : kepler::Exactly {
  static TrialLanes inverse_cube(const TrialLanes& r2) { return fast_inverse_cube(r2); }
};

template <bool with_slopes>
HWY_NOINLINE HWY_FLATTEN void step_lanes(const ensemble::TrialLaunch& launch, std::size_t first) {
  ensemble::TrialLoop<TrialLanes, TrialMath, with_slopes>(launch, first).run();
}

void step_all_trials(const Cpu& device, const ensemble::TrialLaunch& launch, bool with_slopes) {
  constexpr std::size_t lanes = TrialLanes::lanes;
  const auto step = with_slopes ? step_lanes<true> : step_lanes<false>;
  device.run_tasks((launch.count + lanes - 1) / lanes, [&](std::size_t task) {
    ensemble::in_parts(launch, steps_between_stop_checks, [&](const ensemble::TrialLaunch& part) {
      step(part, task * lanes);
      return !device.is_stopped();
    });
  });
}

}  // namespace orrery::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::cpu {

HWY_EXPORT(step_all_trials);

namespace {

/// One trial would leave all other lanes idle, so its planets fill them instead. The launch begins
/// after the entering stages.
void step_lone_trial(const ensemble::TrialLaunch& launch, const StopFlag& stop) {
  const std::size_t count = launch.planets + 1;
  TrialBody* bodies = launch.trial(0);
  std::vector<planetary::Planet<double>> planets(count);
  planetary::Coordinates<double> at{
      .count = count, .sources = count, .central_gm = bodies[0].gm.value};
  for (std::size_t i = 0; i < count; ++i) {
    // With no rate at first, the half kick that the velocities have had is not given again.
    planets[i] = {{values_of(bodies[i].x), values_of(bodies[i].v), {}}, bodies[i].gm.value};
    at.total_gm += planets[i].gm;
  }
  std::vector<planetary::MissedPass> ignored;
  std::int64_t step = 0;
  for (int look = 0; look < launch.look_count; ++look) {
    if (launch.looks[look].step == 0) continue;
    while (step < launch.looks[look].step) {
      if (stop) throw Interrupted();
      if (!is_finite(planets.back().v)) return;
      const std::int64_t steps = std::min<std::int64_t>(launch.looks[look].step - step, 1024);
      step +=
          planetary::step_planets<double>({planets, at, launch.dt, steps, {}, nullptr, ignored});
    }
    for (std::size_t i = 1; i < count; ++i) {
      bodies[i].x = vector_cast<Dual<double>>(planets[i].x);
      bodies[i].v = vector_cast<Dual<double>>(planets[i].v + planets[i].rate * (launch.dt / 2));
    }
    ensemble::make_look<double>(launch, 0, look);
  }
}

}  // namespace

void step_trials(const ensemble::TrialLaunch& launch, bool with_slopes, int threads,
                 const StopFlag& stop) {
  constexpr std::size_t steps_worth_a_thread = 20'000;
  const std::size_t steps = launch.count * launch.planets * (launch.last_step + launch.look_count);
  Cpu device(steps < steps_worth_a_thread ? 1 : threads);
  device.watch(stop);
  const bool lone = launch.count == 1 && launch.planets > 2 && !with_slopes;
  ensemble::TrialLaunch in_lanes = launch;
  if (lone) in_lanes.last_step = 0;
  HWY_DYNAMIC_DISPATCH(step_all_trials)(device, in_lanes, with_slopes);
  if (lone) step_lone_trial(launch, stop);
}

}  // namespace orrery::cpu
#endif
