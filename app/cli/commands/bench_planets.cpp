#include "app/cli/commands/bench_planets.hpp"

#include <fmt/core.h>

#include "app/cli/json.hpp"
#include "app/teaching/bench/planets.hpp"
#include "app/teaching/bench/presentation.hpp"
#include "sim/base/error.hpp"
#include "sim/run/note.hpp"
#include "sim/scenes/source.hpp"
#include "sim/sweeps/plan.hpp"

namespace orrery {
namespace {

PlanetStudy planet_study_from(const Arguments& arguments, const std::vector<std::string>& devices) {
  for (const char* flag :
       {"--samples", "--equal-masses", "--plummer", "--svg", "--csv", "--rounding", "--precision",
        "--solver", "--kernel", "--integrator", "--theta", "--eta", "--softening"}) {
    if (arguments.has(flag)) throw InputError(fmt::format("--planets takes no {}", flag));
  }
  constexpr double timings = 12;
  PlanetStudy study{
      .solar_system = load_source({.name = "solar-system"}).state,
      .bodies = arguments.integer("--bodies", {2, max_bodies}),
      .threads = arguments.integer("--threads", setting_row("threads").range).value_or(0),
      .seconds = arguments.number("--seconds", positive).value_or(timings) / timings};
  for (const std::string& device : devices) {
    study.devices.push_back(resolve_device(overridden({}, {{"device", device}}), 1, 1));
  }
  // Three Earth masses in all, with the radii of rock.
  study.make_disc = [](std::size_t count) {
    return load_source({.name = "accretion",
                        .settings = {{"bodies", std::to_string(count)}},
                        .parameters = {{"mass", "1e-5"},
                                       {"merged_radius", "8e-5"},
                                       {"eccentricity", "0.02"}}})
        .state;
  };
  study.make_giants = [](std::size_t count) {
    const auto plan = std::make_shared<SweepPlan>(
        SweepRequest{.source = {.name = "two-giants"},
                     .vary = {fmt::format("Saturn.semi_major_axis=6:12:{}", count)},
                     .members_only = true});
    return [plan](std::size_t k) { return plan->member(k).state; };
  };
  return study;
}

std::optional<double> body_steps_per_second(const PlanetResult& result) {
  if (!result.steps_per_second) return std::nullopt;
  return *result.steps_per_second * static_cast<double>(result.bodies);
}

void print_planets_json(const std::vector<PlanetResult>& results) {
  nlohmann::ordered_json report{{"hardware", hardware_summary()}};
  for (const PlanetResult& result : results) {
    report["results"].push_back({{"name", result.name},
                                 {"integrator", result.settings.integrator},
                                 {"device", setting_text(result.settings, "device")},
                                 {"bodies", result.bodies},
                                 {"systems", result.systems},
                                 {"dt", result.settings.dt},
                                 {"steps_per_second", or_null(result.steps_per_second)},
                                 {"body_steps_per_second", or_null(body_steps_per_second(result))},
                                 {"relative_energy_error", result.energy_error},
                                 {"position_error", or_null(result.position_error)}});
  }
  fmt::print("{}\n", report.dump(2));
}

void print_planets_table(const std::vector<PlanetResult>& results) {
  constexpr const char* line = "{:<16}{:<12}{:>10}{:>9}{:>6}{:>11}{:>14}{:>10}{:>10}\n";
  const auto rounded = [](std::optional<double> value, int digits) {
    return value ? fmt::format("{:.{}e}", *value, digits - 1) : "-";
  };
  fmt::print("{}\n\n", hardware_summary());
  fmt::print(line, "", "", "bodies", "systems", "days", "steps/s", "body-steps/s", "energy",
             "error, au");
  for (const PlanetResult& result : results) {
    const Settings& settings = result.settings;
    fmt::print(line, result.name, settings.integrator + ", " + setting_text(settings, "device"),
               with_commas(static_cast<std::int64_t>(result.bodies)),
               with_commas(static_cast<std::int64_t>(result.systems)), settings.dt,
               rounded(result.steps_per_second, 3), rounded(body_steps_per_second(result), 3),
               rounded(result.energy_error, 2), rounded(result.position_error, 2));
  }
  fmt::print(
      "\nIn double precision. The eight planets, and ensembles on the CPU, have one core.\n"
      "Positions are held against "
      "radau15's.\n");
}

}  // namespace

void bench_planets(const Arguments& arguments, const std::vector<std::string>& devices) {
  const auto results = measure_planets(planet_study_from(arguments, devices), stop_on_interrupt(),
                                       [](const std::string& name) { show_status_line(name); });
  show_status_line("");
  arguments.has("--json") ? print_planets_json(results) : print_planets_table(results);
}

}  // namespace orrery
