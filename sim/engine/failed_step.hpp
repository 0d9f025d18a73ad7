#pragma once

// Tells the user why a step could not be taken.

#include <string>

#include "sim/model/scene.hpp"

namespace orrery {

struct FailedStep {
  bool stalled;   ///< No step was short enough. Otherwise its result was not finite.
  bool adaptive;  ///< Whether the method in use chooses its steps.
  double next_dt;
};

/// `state` is the last good one.
std::string explain_failure(const FailedStep& step, const State& state, const Settings& settings);

}  // namespace orrery
