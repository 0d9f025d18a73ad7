// Judges from a member's orbits whether the one step that it keeps throughout suits them.

#include "sim/engine/outlook.hpp"
#include "sim/engine/simulation.hpp"
#include "sim/ensembles/ensemble.hpp"

namespace orrery {
namespace {

/// A sweep that stops at encounters asks how long systems last, which chaos leaves to chance in any
/// case. Its distance then says which passes between planets are too close to follow.
Outlook outlook_for_member(std::span<const Mover> bodies, double time, const Settings& settings) {
  const bool stops = settings.stop_on.any_encounter();
  Allowance allowance = named_allowances(settings);
  if (stops) allowance.strict = allowance.usual;
  Outlook ahead = outlook(settings, bodies, time, allowance);
  if (stops) ahead.lasting_step = ahead.lasting_step_of_orbits;
  return ahead;
}

}  // namespace

bool fit_step(System& system) {
  auto& [settings, state] = system;
  std::vector<Mover> bodies = movers_of(state, settings);
  if (feels_other_forces(settings)) {
    const Settings on_host =
        overridden(settings, {{"device", "cpu"}, {"threads", "1"}, {"control", "none"}});
    find_other_pulls(bodies, make_simulation(on_host, state)->accelerations());
  }
  const auto steady = outlook_for_member(bodies, state.time, settings).steady_step(settings.dt, 32);
  settings.dt = steady.value_or(settings.dt);
  return steady.has_value();
}

std::uint8_t doubts_about(const State& state, const Settings& settings) {
  const IntegratorRow& row = integrator_of(settings);
  const bool chosen = has_chosen_step(settings);
  if (!chosen && (row.adaptive || !has_dominant_mass(state))) return 0;
  const Outlook ahead = outlook_for_member(movers_of(state, settings), state.time, settings);
  // A step that the user gave is held only to what the watch of a run would ask.
  const bool lasts = ahead.lasting_step > 0;
  const bool too_long = settings.dt > ahead.unwarned_step ||
                        (chosen && lasts && settings.dt > 2 * ahead.lasting_step);
  const bool crossing = !lasts && (chosen || (row.kepler_drift && !row.close_encounters &&
                                              !has_fixed_potential(settings.forces)));
  return (too_long ? long_step : 0) | (crossing ? crossing_orbits : 0);
}

}  // namespace orrery
