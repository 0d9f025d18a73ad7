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

}  // namespace orrery
