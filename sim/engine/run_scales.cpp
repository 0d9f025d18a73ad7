#include "sim/engine/run_scales.hpp"

#include <algorithm>

#include "sim/model/softening.hpp"

namespace orrery {

RunScales RunScales::of(const Settings& settings, const State& state) {
  const std::vector<double>& memory = state.integrator_memory.values;
  const Scale scale =
      remembers(settings, state) ? Scale{memory[0], memory[1]} : Scale::fitting(state, settings);
  return {scale, WatchScales::of(settings, state), !SofteningLengths(settings, state).all_equal(),
          settings.box > 0 ? WholeBox{state.size(), state.total_mass() * settings.G / scale.gm()}
                           : WholeBox{}};
}

bool remembers(const Settings& settings, const State& state) {
  const IntegratorRow& row = integrator_of(settings);
  const auto& [integrator, values] = state.integrator_memory;
  const std::size_t planes = row.memory_planes();
  return integrator == row.name && planes > 0 &&
         values.size() == memory_header + planes * (state.size() - state.gone()) &&
         std::all_of(values.begin(), values.begin() + 3, [](double x) { return x > 0; });
}

void fit_memory_of_box(State& state, const Settings& settings) {
  std::vector<double>& values = state.integrator_memory.values;
  const std::size_t count = state.size(), size = values.size();
  const auto holds = [&](std::size_t planes) { return size == memory_header + planes * count; };
  if (holds(6) || holds(18)) {
    // The first trajectories hold two or six vectors, of which the last adds up to the losses.
    for (std::size_t i = 0, last = size - 3 * count; i < count; ++i, ++last)
      values[memory_header + i] = values[last] + values[last + count] + values[last + 2 * count];
    values.resize(memory_header + count);
  } else if (!holds(1) && !holds(2)) {
    return;
  }
  // The levels come last, and a body without one finds its own.
  values.resize(memory_header + integrator_of(settings).memory_planes() * count);
}

}  // namespace orrery
