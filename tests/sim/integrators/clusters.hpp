#pragma once

// What the tests of hermite share.

#include "sim/physics/orbit.hpp"
#include "sim/scenes/catalogue.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/testing.hpp"

namespace orrery::testing {

inline Settings hermite_on(DeviceKind device, double dt = 0.125) {
  return {.device = device, .threads = 1, .integrator = "hermite", .dt = dt};
}

inline const Settings truth_by_radau{
    .device = DeviceKind::cpu, .threads = 1, .integrator = "radau15"};

inline State cluster_of(int stars,
                        const std::map<std::string, std::string, std::less<>>& parameters = {}) {
  Source source{.name = "core-collapse", .settings = {{"bodies", std::to_string(stars)}}};
  source.parameters.insert(parameters.begin(), parameters.end());
  State state = load_scene(source).state;
  state.component.clear();
  return state;
}

/// Makes a body into two of half its mass. The second comes last.
inline void split(State& state, std::size_t body, const Elements& orbit) {
  const auto [x, v] = motion_of(orbit, state.mass[body]);
  state.mass[body] /= 2;
  state.add(state.mass[body], state.position[body] + x / 2.0, state.velocity[body] + v / 2.0);
  state.position[body] -= x / 2.0;
  state.velocity[body] -= v / 2.0;
}

inline Elements pair_in(const State& state, std::size_t i, std::size_t j) {
  return elements_of({state.position[j] - state.position[i], state.velocity[j] - state.velocity[i]},
                     state.mass[i] + state.mass[j]);
}

struct ClusterRun {
  State end;
  double energy_error;
  std::int64_t evaluations;
};

inline ClusterRun run_until(const Settings& settings, const State& start, double until) {
  const auto run = make_simulation(settings, start);
  const Diagnostics before = run->diagnostics();
  run->advance({.until = until});
  return {run->state(), conservation_errors(before, run->diagnostics()).energy,
          run->work().force_evaluations};
}

}  // namespace orrery::testing
