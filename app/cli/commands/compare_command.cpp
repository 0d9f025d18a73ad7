#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>

#include "app/cli/commands/commands.hpp"
#include "app/cli/json.hpp"
#include "app/teaching/experiments/twin.hpp"
#include "sim/base/error.hpp"
#include "sim/events/stops.hpp"
#include "sim/model/box.hpp"
#include "sim/physics/quantity.hpp"
#include "sim/run/note.hpp"
#include "sim/run/progress.hpp"
#include "sim/run/report.hpp"
#include "sim/run/shared_options.hpp"

namespace orrery {
namespace {

using Json = nlohmann::ordered_json;

struct Comparison {
  Settings settings;
  std::int64_t steps = 0;
  std::int64_t force_evaluations = 0;
  double energy_error = 0;
  std::string hash;
};

Json json_of(const Comparison& outcome) {
  Json json;
  for (const char* key : {"device", "precision", "rounding", "integrator", "solver", "kernel"}) {
    json[key] = setting_text(outcome.settings, key);
  }
  json["dt"] = outcome.settings.dt;
  json["steps"] = outcome.steps;
  json["force_evaluations"] = outcome.force_evaluations;
  set_energy_fields(json, outcome.energy_error, outcome.settings);
  json["state_hash"] = outcome.hash;
  return json;
}

void print_json(std::size_t bodies, const Overrides& change, const TwinComparison& comparison,
                const std::array<Comparison, 2>& outcomes) {
  const Json json{{"identical", comparison.identical},
                  {"first_differing_step", or_null(comparison.first_differing_step)},
                  {"final_separation", comparison.separation},
                  {"largest_separation", comparison.largest_separation},
                  {"bodies", bodies},
                  {"steps", outcomes[0].steps},
                  {"time", comparison.time},
                  {"against", change},
                  {"original", json_of(outcomes[0])},
                  {"twin", json_of(outcomes[1])}};
  fmt::print("{}\n", json.dump(2));
}

void print_table(const Overrides& change, const TwinComparison& comparison,
                 const std::array<Comparison, 2>& outcomes) {
  const auto row = [&](std::string_view title, auto cell) {
    fmt::print("{:<19}{:<18} {}\n", title, cell(outcomes[0]), cell(outcomes[1]));
  };
  fmt::print("{:<19}{:<19}twin ({})\n", "", "original", describe_change(change));
  for (const char* key : {"device", "precision", "rounding", "integrator", "solver"}) {
    row(key, [&](const Comparison& run) { return setting_text(run.settings, key); });
  }
  row("dt", [](const Comparison& run) { return fmt::format("{:.10g}", run.settings.dt); });
  row("steps", [](const Comparison& run) { return with_commas(run.steps); });
  row("force evaluations",
      [](const Comparison& run) { return with_commas(run.force_evaluations); });
  const bool drained =
      has_dissipation(outcomes[0].settings.forces) || has_dissipation(outcomes[1].settings.forces);
  row(drained ? "energy change" : "energy error",
      [](const Comparison& run) { return fmt::format("{:.2e}", run.energy_error); });
  row("state hash", [](const Comparison& run) { return run.hash; });
  const Settings& settings = outcomes[0].settings;
  const Units units = settings.units;
  // Twins in other universes share their redshift, but not their age.
  fmt::print("\nAt {} the runs are ", settings.box > 0
                                          ? redshift_text(settings, comparison.time)
                                          : "time " + time_text(comparison.time, settings));
  if (comparison.identical) return fmt::print("identical, bit for bit.\n");
  fmt::print("{} apart (root mean square; at most {}).\nThey first differ at step {}.\n",
             format_quantity(comparison.separation, Quantity::length, units, 3),
             format_quantity(comparison.largest_separation, Quantity::length, units, 3),
             with_commas(comparison.first_differing_step.value_or(outcomes[0].steps)));
}

Overrides change_from(const Arguments& arguments) {
  Overrides change = assignments_from(arguments, "--against");
  try {
    // A mistyped key need not wait for a large file.
    twin_settings(stand_in_for_source(change), change);
  } catch (const InputError& error) {
    throw InputError(fmt::format("--against: {}", error.what()));
  }
  return change;
}

void advance_with_progress(Simulation& original, Twin& twin, const Goal& goal,
                           const StopFlag& stop) {
  const Settings& first = original.settings();
  const Settings& second = twin.simulation().settings();
  // Runs with different steps must cut one to meet, so pauses would change their bits.
  const bool may_pause =
      first.dt == second.dt && !integrator_of(first).adaptive && !integrator_of(second).adaptive;
  const double start = original.time();
  Goal leg = goal;
  if (may_pause) leg.seconds = Progress::interval;
  Progress progress;
  std::int64_t taken = 0;
  do {
    taken = advance_together(original, {&twin, 1}, leg, stop);
    leg.steps -= taken;
    if (goal.steps == Goal{}.steps) leg.steps = goal.steps;
    if (!progress.due()) continue;
    progress.show(std::max(1 - static_cast<double>(leg.steps) / static_cast<double>(goal.steps),
                           (original.time() - start) / (goal.until - start)),
                  "step " + with_commas(original.step()));
  } while (may_pause && !stop && leg.steps > 0 && taken > 0);
}

void compare(const Arguments& arguments) {
  const Overrides change = change_from(arguments);
  Source source = source_from(arguments);
  source.horizon.kind = Horizon::Kind::comparison;
  Scene scene = load_and_report(source);
  if (const auto note = soften_like_twin(scene, change)) print_note(*note);
  const Goal goal = goal_from(arguments, scene);
  const std::size_t bodies = scene.state.size();
  const auto original = make_simulation(scene.settings, std::move(scene.state));
  Twin twin(*original, change);
  const std::array<Simulation*, 2> runs{original.get(), &twin.simulation()};
  const std::array starts{runs[0]->diagnostics(), runs[1]->diagnostics()};
  const std::int64_t first_step = original->step();

  const StopFlag& stop = stop_on_interrupt();
  advance_with_progress(*original, twin, goal, stop);
  const auto comparison = twin.compare(*original);
  if (stop || !comparison) throw RunError("interrupted");

  if (!original->stopped_by().empty()) {
    const State end = original->state();
    print_note(fmt::format(
        "Both runs end here, since in the original {}.",
        describe_stops(stops_of(original->stopped_by(), end), end, scene.settings.units)));
  }

  std::array<Comparison, 2> outcomes;
  for (std::size_t k = 0; k < runs.size(); ++k) {
    outcomes[k] = {runs[k]->settings(), runs[k]->step() - first_step,
                   runs[k]->work().force_evaluations,
                   conservation_errors(starts[k], runs[k]->diagnostics(stop)).energy,
                   k == 0 ? comparison->original_hash : comparison->twin_hash};
  }
  if (arguments.has("--json")) return print_json(bodies, change, *comparison, outcomes);
  print_table(change, *comparison, outcomes);
}

}  // namespace

Command compare_command() {
  return {"compare", "Run a twin with something changed, and say where and how far the two part.",
          with_source_options(
              {{.name = "--against",
                .value = "KEY=VALUE[,KEY=VALUE]",
                .help = "The twin's settings, a change such as Sun.mass=2, or nudge=X to move "
                        "its first body by X.",
                .required = true,
                .repeatable = true},
               steps_option(),
               until_option(),
               for_option(),
               json_option()},
              true),
          compare};
}

}  // namespace orrery
