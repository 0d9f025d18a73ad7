#include "app/teaching/live/run_warnings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/model/tolerance.hpp"

namespace orrery::live {

bool same_warnings(const Settings& a, const Settings& b) {
  return same_forces(a, b) && a.dt == b.dt && a.integrator == b.integrator &&
         a.precision == b.precision && a.solver == b.solver && a.theta == b.theta &&
         a.eta == b.eta && a.levels == b.levels && a.neighbours == b.neighbours;
}

void collect_warnings(const State& state, std::size_t run, std::vector<RunWarning>& warnings) {
  for (const Warning& warning : state.warnings) {
    const auto inherited = [&](const RunWarning& other) {
      return other.run == 0 && other.warning == warning;
    };
    if (run == 0 || std::none_of(warnings.begin(), warnings.end(), inherited)) {
      warnings.push_back({run, warning});
    }
  }
}

void EnergyWatch::check(double error, const Settings& settings, std::int64_t step, double time) {
  if (has_dissipation(settings.forces)) return;
  excused_ = std::min(excused_, error);
  if (warning_ || error - excused_ <= trusted_energy_error(settings)) return;
  warning_ = {.kind = "energy",
              .message = fmt::format("the energy error has passed {:g}%; try {}",
                                     100 * trusted_energy_error(settings), energy_cures(settings)),
              .step = step,
              .time = time};
}

}  // namespace orrery::live
