#include "sim/io/elements/epochs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "sim/base/error.hpp"
#include "sim/engine/simulation.hpp"
#include "sim/model/coefficients.hpp"
#include "sim/model/hierarchy.hpp"

namespace orrery {
namespace {

constexpr double most_years_carried = 10'000;
constexpr std::int64_t most_attractors_carried = 2048;

/// The new bodies of each epoch.
using EpochGroups = std::map<double, std::vector<std::size_t>>;

void require_short_carry(const State& state, const Settings& settings, double time) {
  const double years = std::abs(time - state.time) * unit_system(settings.units).seconds / si::year;
  if (settings.units != Units::nbody && !(years <= most_years_carried)) {
    throw InputError(fmt::format(
        "an epoch is {:.6g} years from the scene's date, and the limit is {}; correct it, or run "
        "the scene nearer to it first",
        years, with_commas(static_cast<std::int64_t>(most_years_carried))));
  }
  if (state.with_mass() > most_attractors_carried) {
    throw InputError(fmt::format(
        "bodies of another epoch are carried among at most {} with mass; run the scene to their "
        "epoch first",
        with_commas(most_attractors_carried)));
  }
}

/// Takes the groups from the farthest to the nearest.
template <class Iterator>
void collect(Iterator group, Iterator end, const Scene& scene, const MotionsAtEpoch& motions_at,
             State& bodies) {
  if (group == end) return;
  State running = attracting_part(scene.state, scene.settings);
  const std::size_t first = running.size(), centre = heaviest_body(running);
  std::vector<std::size_t> collected;
  for (; group != end; ++group) {
    const auto& [time, rows] = *group;
    run_exactly(running, scene.settings, time);
    const std::vector<StateVector> motions = motions_at(rows, running);
    for (std::size_t k = 0; k < rows.size(); ++k) {
      running.add(bodies.mass[rows[k]], motions[k].position, motions[k].velocity);
      copy_coefficients(bodies, rows[k], running, running.size() - 1);
      collected.push_back(rows[k]);
    }
  }
  const State& present = scene.state;
  run_exactly(running, scene.settings, present.time);
  // The scene's bodies keep their bits, although new ones with mass have moved their copies.
  for (std::size_t k = 0; k < collected.size(); ++k) {
    bodies.position[collected[k]] =
        running.position[first + k] + (present.position[centre] - running.position[centre]);
    bodies.velocity[collected[k]] =
        running.velocity[first + k] + (present.velocity[centre] - running.velocity[centre]);
  }
}

}  // namespace

State attracting_part(const State& state, const Settings& settings) {
  if (state.gone() > 0) return state;
  std::size_t count = state.size();
  while (count > 1 && state.mass[count - 1] == 0) --count;
  for (const auto& [word, body] : named_bodies(settings.forces, state)) {
    count = std::max(count, body + 1);
  }
  std::vector<std::size_t> kept(count);
  for (std::size_t i = 0; i < count; ++i) kept[i] = i;
  return subset(state, kept);
}

void run_exactly(State& state, const Settings& settings, double time, const StopFlag& stop) {
  if (time == state.time) return;
  require_short_carry(state, settings, time);
  Settings exact =
      overridden(settings, {{"integrator", "radau15"},
                            {"solver", "direct"},
                            {"device", "cpu"},
                            {"kernel", "tuned"},
                            {"precision", "double"},
                            {"collisions", "none"},
                            {"direction", time > state.time ? "forward" : "backward"}});
  exact.control = {};
  exact.tolerance = std::min(exact.tolerance, usual_tolerance);
  exact.remove_beyond = 0;
  exact.stop_on = {};
  // A force that a caller computes is not at hand while bodies are read.
  std::erase_if(exact.forces, [](const Force& force) { return force.row().from_caller; });
  state.integrator_memory = {};
  const std::unique_ptr<Simulation> run = make_simulation(exact, state);
  run->advance({.until = time}, stop);
  if (stop) throw Interrupted();
  State end = run->state();
  state.position = std::move(end.position);
  state.velocity = std::move(end.velocity);
  state.time = time;
  state.time_residual = 0;
}

std::size_t carry_to_present(const Scene& scene, std::span<const double> times,
                             const MotionsAtEpoch& motions_at, State& bodies) {
  const double now = scene.state.time;
  // Horizons prints nine decimals of a day.
  const bool sized = scene.settings.units != Units::nbody;
  const double same = sized ? 1e-8 * si::day / unit_system(scene.settings.units).seconds : 0;
  EpochGroups earlier, later;
  std::vector<std::size_t> current;
  for (std::size_t row = 0; row < times.size(); ++row) {
    const double time = times[row];
    (time < now - same ? earlier[time] : time > now + same ? later[time] : current).push_back(row);
  }
  collect(earlier.begin(), earlier.end(), scene, motions_at, bodies);
  collect(later.rbegin(), later.rend(), scene, motions_at, bodies);
  if (current.empty()) return times.size();
  const std::vector<StateVector> motions = motions_at(current, scene.state);
  for (std::size_t k = 0; k < current.size(); ++k) {
    bodies.set_motion(current[k], motions[k]);
  }
  return times.size() - current.size();
}

}  // namespace orrery
