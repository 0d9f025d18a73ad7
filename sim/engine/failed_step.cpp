#include "sim/engine/failed_step.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "sim/model/box.hpp"
#include "sim/physics/quantity.hpp"

namespace orrery {
namespace {

/// The two that fall together soonest, if that is what has shortened the steps.
std::string colliding_bodies(const State& state, double G, double dt) {
  std::string names = "them";
  // Every pair is looked at, which a message is not worth among many.
  if (static_cast<double>(state.size()) * static_cast<double>(state.with_mass()) > 1e7)
    return names;
  const std::vector<bool> present = presence(state);
  double soonest = 1e4 * dt;
  for (std::size_t i = 0; i < state.size(); ++i) {
    for (std::size_t j = 0; j < state.size() && state.mass[i] > 0; ++j) {
      if (j == i || !present[j]) continue;
      const double r = norm(state.position[j] - state.position[i]);
      const double time = r * std::sqrt(r / (G * (state.mass[i] + state.mass[j])));
      if (!(time < soonest)) continue;
      soonest = time;
      names = body_label(state, i) + " and " + body_label(state, j);
    }
  }
  return names;
}

}  // namespace

std::string explain_failure(const FailedStep& step, const std::function<State()>& state,
                            const Settings& settings) {
  const std::string when =
      fmt::format("step {} (t = {})", step.steps_before + 1, time_text(step.time, settings, 10));
  const bool single = settings.precision == Precision::float32;
  const char* in_double = single ? ", or --precision double" : "";
  const double largest =
      single ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  if (step.adaptive && step.next_dt > std::sqrt(largest)) {
    return fmt::format(
        "{} leaves the range of numbers: the bodies drift freely, so each of {}'s steps is "
        "longer than the last. Give --until instead of --steps",
        when, settings.integrator);
  }
  if (step.stalled) {
    return fmt::format(
        "two bodies collide at {}: no step is short enough to follow {}; try a --softening, or "
        "radii and --collisions merge{}",
        when, colliding_bodies(state(), settings.G, step.next_dt), in_double);
  }
  return fmt::format(
      "{} gives a position or velocity that is not finite, as when two bodies meet; the last "
      "good state is kept. Try a larger --softening, a smaller --dt{}",
      when, in_double);
}

}  // namespace orrery
