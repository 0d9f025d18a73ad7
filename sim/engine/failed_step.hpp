#pragma once

// Tells the user why a step could not be taken.

#include <functional>
#include <string>

#include "sim/model/scene.hpp"

namespace orrery {

struct FailedStep {
  bool stalled;   ///< No step was short enough. Otherwise its result was not finite.
  bool adaptive;  ///< Whether the method in use chooses its steps.
  double next_dt;
  std::int64_t steps_before;
  double time;  ///< At its start.
};

/// `state` gives the last good one, which only a collision is worth copying.
std::string explain_failure(const FailedStep& step, const std::function<State()>& state,
                            const Settings& settings);

}  // namespace orrery
