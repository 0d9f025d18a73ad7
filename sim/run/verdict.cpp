#include "sim/run/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/io/plausibility.hpp"
#include "sim/model/tolerance.hpp"
#include "sim/run/note.hpp"
#include "sim/scenes/catalogue.hpp"

namespace orrery {

void question_input(Scene& scene, const Source& source, const Goal& goal) {
  State& state = scene.state;
  const Settings& settings = scene.settings;
  const bool file = !is_scene(source.name) && scene.description != "trajectory";
  if (file) state.warnings = doubts_about_units(scene, source.settings);
  add_doubts_about_forces(scene);

  // The dt that is chosen for a file follows from its orbits, so it also foretells adaptive steps.
  const bool chosen = file && !source.settings.contains("dt");
  const bool counted = goal.steps < Goal{}.steps;
  if (!counted && !chosen && integrator_of(settings).adaptive) return;
  const double steps =
      counted ? static_cast<double>(goal.steps) : std::abs(goal.until - state.time) / settings.dt;
  if (steps < 1e7) return;

  const double years =
      steps * estimated_step_seconds(settings, state.size(), state.with_mass()) / si::year;
  if (years < 1) return;
  const std::string message = fmt::format(
      "This run takes about {:.1g} steps of {}, some {:.1g} years of computing. Check "
      "the units and {}.",
      steps, format_quantity(settings.dt, Quantity::time, settings.units), years,
      counted ? "--steps" : "--until");
  if (chosen && !counted && steps > 1e15) {
    WarningPrinter().print_new(state.warnings);
    throw InputError(message + " To start it all the same, give --dt");
  }
  state.warnings.push_back({"length", message, -1, state.step, state.time});
}

std::optional<Warning> warning_of_drift(const Diagnostics& initial, const Diagnostics& latest,
                                        const State& state, const Settings& settings) {
  const double error = conservation_errors(initial, latest).energy;
  if (error < trusted_energy_error(settings)) return std::nullopt;
  return Warning{
      "energy",
      fmt::format("The energy changed by {}, so the orbits are not to be trusted; try {}.",
                  format_percent(error, 3), energy_cures(settings)),
      -1, state.step, state.time};
}

void WarningPrinter::print_new(std::span<const Warning> warnings) {
  for (; printed_ < warnings.size(); ++printed_) print_warning(warnings[printed_]);
}

void report_warnings(const State& state, Report& report) {
  report.field("warnings", warning_fields(state));
  if (state.warnings.empty()) return;
  report.line("verdict", fmt::format("not to be trusted: see the {} on standard error",
                                     counted(std::ssize(state.warnings), "warning")));
}

void report_verification(const Verification& verification, const State& state, Units units,
                         Report& report) {
  const std::string worst = body_label(state, verification.worst_body);
  const double error = verification.position_errors[verification.worst_body];
  report.field("verification", {{"worst_body", worst},
                                {"worst_body_index", verification.worst_body},
                                {"position_error", error},
                                {"median_position_error", verification.median_error},
                                {"position_errors", verification.position_errors}});
  const auto length = [&](double value) {
    return format_quantity(value, Quantity::length, units, 2);
  };
  report.line("position error",
              fmt::format("about {} for {}, the worst; the median is {}", length(error), worst,
                          length(verification.median_error)));
  constexpr std::size_t most_lines = 16;
  for (std::size_t i = 0; state.size() <= most_lines && i < state.size(); ++i) {
    report.line(
        "", fmt::format("{}: {}", body_label(state, i), length(verification.position_errors[i])));
  }
}

}  // namespace orrery
