#include "sim/ensembles/trials.hpp"

#include "sim/engine/pace.hpp"
#include "sim/integrators/planetary/map.hpp"

namespace orrery {
namespace {

/// The inverse of the map's corrector, and half a kick. Without it each orbit would have a slightly
/// wrong period. The corrector of the outputs is far smaller than any observation's error.
void set_entering_stages(ensemble::TrialLaunch& launch) {
  constexpr std::array kicks = planetary::corrector_kicks();
  static_assert(2 * kicks.size() < ensemble::TrialLaunch::most_stages);
  double elapsed = 0;
  for (std::size_t k = kicks.size(); k > 0; --k) {
    const auto [time, weight] = kicks[k - 1];
    launch.entering[2 * k] = {time - elapsed, 0, 0};
    launch.entering[2 * k - 1] = {0, -weight, -weight};
    elapsed = time;
  }
  launch.entering[0] = {-elapsed, 0, 0.5};
  launch.first_step = -2 * std::ssize(kicks);
}

}  // namespace

bool trials_take_gpu(std::size_t count, int planets, DeviceKind device, int threads) {
  // A GPU takes as long for one trial as for thousands.
  constexpr std::size_t least_for_gpu = 64;
  return device != DeviceKind::cpu && count >= least_for_gpu &&
         (device == DeviceKind::gpu || gpu_wins_trials(count, planets, threads));
}

std::vector<double> run_trials(const TrialRuns& runs, DeviceKind device, int threads) {
  if (runs.trials.empty()) return {};
  std::vector<TrialBody> bodies;
  bodies.reserve(runs.trials.size() * runs.trials.front().size());
  for (const Trial& trial : runs.trials) bodies.insert(bodies.end(), trial.begin(), trial.end());
  std::vector<double> results(runs.trials.size() * runs.looks.size() * (runs.with_slopes ? 2 : 1),
                              NAN);
  ensemble::TrialLaunch launch{.bodies = bodies.data(),
                               .looks = runs.looks.data(),
                               .results = results.data(),
                               .count = runs.trials.size(),
                               .planets = static_cast<int>(runs.trials.front().size()) - 1,
                               .look_count = static_cast<int>(runs.looks.size()),
                               .dt = runs.dt,
                               .toward = runs.toward,
                               .last_step = runs.looks.back().step};
  set_entering_stages(launch);
  if (!runs.with_slopes && trials_take_gpu(launch.count, launch.planets, device, threads)) {
    gpu::step_trials(launch, *runs.stop);
  } else {
    cpu::step_trials(launch, runs.with_slopes, threads, *runs.stop);
  }
  return results;
}

}  // namespace orrery
