#include "sim/run/frame_interval.hpp"

#include <fmt/core.h>

#include <limits>

#include "sim/base/error.hpp"
#include "sim/model/box.hpp"

namespace orrery {
namespace {

/// Begins the name of the memory's owner, so that no integrator takes it for its own.
constexpr std::string_view whole_step_mark = "step before:";

/// Times that were typed in decimal miss each other's multiples by a rounding error or two.
bool clearly_later(double time, double than) {
  return time - than > 4 * std::numeric_limits<double>::epsilon() * std::abs(time);
}

}  // namespace

void require_fewer_frames(double interval, const Settings& settings, double time, const Goal& goal,
                          const char* flag, const char* things) {
  constexpr double most_frames = 1e9, most_multiples = 1e14;
  const double span = std::isfinite(goal.until) ? std::abs(goal.until - time)
                                                : static_cast<double>(goal.steps) * settings.dt;
  const auto text = [&](double value) { return time_text(value, settings); };
  if (span / interval > most_frames) {
    throw InputError(fmt::format("{} {} would make {:.2g} {}; the most is {:.0e}", flag,
                                 text(interval), span / interval, things, most_frames));
  }
  if (std::abs(time) / interval > most_multiples) {
    throw InputError(fmt::format("{} {} is too short to move a clock that is at {}", flag,
                                 text(interval), text(time)));
  }
}

double next_frame_time(double interval, double time, double until, double sign) {
  double multiple = std::floor(sign * time / interval);
  for (int k = 0; k < 2 && !clearly_later(multiple * interval, sign * time); ++k) ++multiple;
  const double next = multiple * interval;
  if (std::isfinite(until) && !clearly_later(sign * until, next)) return INFINITY;
  return sign * next + 0.0;  // never −0
}

bool same_time(double a, double b) { return !clearly_later(a, b) && !clearly_later(b, a); }

Sample frame_between_steps(Simulation& simulation, double time, const StopFlag& stop) {
  const State whole = simulation.state();
  Sample frame = simulation.sample(time, stop);
  IntegratorMemory& memory = frame.state.integrator_memory;
  memory = {std::string(whole_step_mark) + whole.integrator_memory.integrator,
            {whole.time, whole.time_residual}};
  const std::vector<double>& own = whole.integrator_memory.values;
  memory.values.reserve(2 + 6 * whole.size() + own.size());
  for (const std::vector<Vec3>* list : {&whole.position, &whole.velocity}) {
    for (const Vec3& v : *list) memory.values.insert(memory.values.end(), {v.x, v.y, v.z});
  }
  memory.values.insert(memory.values.end(), own.begin(), own.end());
  return frame;
}

State state_to_resume(State frame) {
  IntegratorMemory& memory = frame.integrator_memory;
  if (!memory.integrator.starts_with(whole_step_mark)) return frame;
  if (memory.values.size() < 2 + 6 * frame.size() ||
      !std::isfinite(memory.values[0] + memory.values[1])) {
    throw InputError("the trajectory's last step is damaged");
  }
  auto next = memory.values.begin();
  frame.time = *next++;
  frame.time_residual = *next++;
  for (std::vector<Vec3>* list : {&frame.position, &frame.velocity}) {
    for (Vec3& v : *list) {
      v = {next[0], next[1], next[2]};
      next += 3;
    }
  }
  memory.values.erase(memory.values.begin(), next);
  memory.integrator.erase(0, whole_step_mark.size());
  return frame;
}

}  // namespace orrery
