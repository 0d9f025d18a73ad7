// Many trial values of one planetary system, stepped together to be held against observations.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/base/stop.hpp"
#include "sim/model/settings.hpp"
#include "sim/physics/dual.hpp"

namespace orrery {

inline constexpr int most_trial_planets = 15;

/// In the coordinates of planetary::Coordinates that are not democratic.
struct TrialBody {
  Dual<double> gm;
  Vector3<Dual<double>> x, v;
};

/// The star, of which only `gm` counts, and then its planets.
using Trial = std::vector<TrialBody>;

/// What is measured after so many steps.
struct TrialLook {
  std::int64_t step = 0;
  /// The time from there to this body's nearest transit or, for the star, its receding speed.
  int body = 0;
  double span = 0;  ///< Of a speed: how long after the step.
};

struct TrialRuns {
  std::span<const Trial> trials;  ///< Each with the same number of planets.
  bool with_slopes = false;
  double dt = 0;                     ///< Negative to go backward.
  Vec3 toward;                       ///< The unit vector to the observer.
  std::span<const TrialLook> looks;  ///< In the order of their steps; at least one.
  const StopFlag* stop = &never_stop;
};

/// By Wisdom and Holman's map under Newton's law. For each trial come the results of its looks,
/// and then any slopes of those. They are NaN from where a trial ceased to be finite, and no
/// trial's depend on another's. Slopes are always found on the CPU. Throws Interrupted.
std::vector<double> run_trials(const TrialRuns& runs, DeviceKind device, int threads);

/// Whether `run_trials` gives so many trials without slopes to the GPU.
bool trials_take_gpu(std::size_t count, int planets, DeviceKind device, int threads);

namespace ensemble {

/// A drift between two halves of a jump, and then a kick. Each is so many steps long.
struct TrialStage {
  double drift = 1, jump = 1, kick = 1;
};

/// Some steps of trials that lie in a device's memory.
struct TrialLaunch {
  static constexpr int most_stages = 32;

  TrialBody* bodies;
  const TrialLook* looks;
  double* results;
  std::size_t count;
  int planets, look_count;
  double dt;
  Vec3 toward;
  /// Steps up to 0 are these stages, counted backward, which lead to the map's own coordinates.
  std::array<TrialStage, most_stages> entering;
  std::int64_t first_step, last_step;

  ORRERY_HOST_DEVICE TrialBody* trial(std::size_t k) const { return bodies + k * (planets + 1); }
};

}  // namespace ensemble

// Each back end takes all the steps of a launch that is in the host's memory.
namespace cpu {
void step_trials(const ensemble::TrialLaunch& launch, bool with_slopes, int threads,
                 const StopFlag& stop);
}
namespace gpu {
void step_trials(const ensemble::TrialLaunch& launch, const StopFlag& stop);
}

}  // namespace orrery
