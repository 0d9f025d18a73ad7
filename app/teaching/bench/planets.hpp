#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/engine/simulation.hpp"

namespace orrery {

/// The benchmarks of `wh`, `hybrid` and ensembles, in solar units and double precision.
struct PlanetStudy {
  State solar_system;
  std::function<State(std::size_t)> make_disc;  ///< Of so many planetesimals.
  /// Each of so many systems of `two-giants`, with the second planet from 6 to 12 au.
  std::function<std::function<State(std::size_t)>(std::size_t)> make_giants;
  std::vector<DeviceKind> devices;    ///< For the test particles and the disc.
  std::optional<std::size_t> bodies;  ///< Test particles; the most of the rest.
  std::int64_t threads = 0;
  double seconds = 1;  ///< For each timing.
};

struct PlanetResult {
  std::string name;
  Settings settings;
  std::size_t bodies = 0;
  double energy_error = 0;
  std::optional<double> steps_per_second, position_error;
  std::size_t systems = 1;  ///< Of an ensemble, whose steps are then those of them all.
};

/// `begins` hears the name of each benchmark. Throws Interrupted.
std::vector<PlanetResult> measure_planets(const PlanetStudy& study, const StopFlag& stop,
                                          const std::function<void(const std::string&)>& begins);

}  // namespace orrery
