#include "sim/run/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/ensembles/scattering.hpp"
#include "sim/io/elements/perturbers.hpp"
#include "sim/ranks/distributed_ensemble.hpp"
#include "sim/run/note.hpp"
#include "sim/run/orbit_covariance.hpp"
#include "sim/run/progress.hpp"
#include "sim/run/shared_options.hpp"

namespace orrery {
namespace {

/// These say how a sweep is done or shown, and not what it is.
bool may_change_on_resuming(const std::string& flag) {
  constexpr std::array<std::string_view, 6> flags{"--resume", "--output", "--force",
                                                  "--json",   "--device", "--threads"};
  return std::ranges::count(flags, flag) > 0;
}

/// With whole paths, so that the sweep can be resumed from any folder.
SweepRestart command_of(const Arguments& arguments) {
  SweepRestart restart;
  for (const Option& option : sweep_options()) {
    const std::string& flag = option.name;
    if (may_change_on_resuming(flag)) continue;
    for (const std::string& value : arguments.all(flag)) {
      std::error_code ignored;
      const bool path = (flag == "--add" && !names_perturbers(value)) || flag == "--systems" ||
                        flag == "--covariance" ||
                        (flag == "SOURCE" && (value.ends_with(".toml") || !is_scene(value)));
      restart.flags.push_back(flag);
      restart.values.push_back(path ? std::filesystem::absolute(value, ignored).string() : value);
    }
  }
  return restart;
}

Arguments arguments_to_resume(const Arguments& typed, const SweepRestart& restart) {
  std::map<std::string, std::vector<std::string>> values;
  for (std::size_t k = 0; k < restart.flags.size(); ++k)
    values[restart.flags[k]].push_back(restart.values[k]);
  for (const Option& option : sweep_options()) {
    if (!typed.has(option.name)) continue;
    if (!may_change_on_resuming(option.name))
      throw InputError(option.name + " cannot change when a sweep is resumed");
    values[option.name] = typed.all(option.name);
  }
  return Arguments(std::move(values));
}

/// A sweep that began with a fixed method keeps it, whatever Orrery would choose now.
Arguments with_method_of(const SweepFile& file, Arguments arguments) {
  const Settings& stored = file.results.settings;
  for (const char* key : {"integrator", "dt", "control"}) {
    if (stored.control != Control{} || arguments.has(flag_of(key))) continue;
    arguments = arguments.with(flag_of(key), {setting_text(stored, key)});
  }
  return arguments;
}

Message plan_for_other_ranks(const Arguments& arguments, SweepRestart command) {
  for (const char* flag : {"--device", "--threads"}) {
    if (!arguments.has(flag)) continue;
    command.flags.emplace_back(flag);
    command.values.push_back(*arguments.text(flag));
  }
  return Message::of(command.flags, command.values, command.fingerprint);
}

void require_same_plan(const SweepPlan& plan, const SweepFile& file, const std::string& path) {
  if (file.restart.fingerprint == plan.fingerprint() &&
      file.results.position.size() == plan.empty_results().position.size())
    return;
  throw InputError(fmt::format(
      "{} is of other systems or settings than {} gives now; has one of its files changed?", path,
      plan.source().name));
}

/// The median and the greatest, among the members that survived.
std::optional<std::pair<double, double>> spread_of(const SweepResults& results,
                                                   const std::vector<double>& values) {
  std::vector<double> known;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (static_cast<Fate>(results.fate[k]) == Fate::survived && std::isfinite(values[k]))
      known.push_back(values[k]);
  }
  if (known.empty()) return std::nullopt;
  const auto middle = known.begin() + std::ssize(known) / 2;
  std::ranges::nth_element(known, middle);
  return std::pair(*middle, std::ranges::max(known));
}

void report_scattering(const SweepResults& results, Report& report) {
  const std::vector<std::uint8_t> outcomes = outcomes_of(results);
  std::vector<std::string> counts;
  for (std::size_t n = 0; n < scattered_names.size(); ++n) {
    const std::int64_t count = std::ranges::count(outcomes, n);
    report.fields()["outcomes"][std::string(scattered_names.at(n))] = count;
    if (count > 0)
      counts.push_back(fmt::format("{} {}", scattered_names.at(n), with_commas(count)));
  }
  report.line("outcomes", fmt::to_string(fmt::join(counts, ", ")));

  const std::string_view length = unit_system(results.settings.units).length;
  report.field("cross_sections", Report::Value::array());
  for (const CrossSections& found : cross_sections(results)) {
    Report::Value entry{{"at", Report::Value::object()}};
    std::vector<std::string> place, areas;
    const std::vector<std::size_t> indices = indices_of(found.member, results.axes);
    for (std::size_t a = 0; a < indices.size(); ++a) {
      if (a == results.impact_axis || results.axes[a].name == "clone") continue;
      for (const SweepAxis::Column& column : results.axes[a].columns) {
        entry["at"][column.key] = column.values[indices[a]];
        place.push_back(fmt::format("{} = {:.5g}{}{}", column.key, column.values[indices[a]],
                                    column.unit.empty() ? "" : " ", column.unit));
      }
    }
    for (std::size_t n = 0; n < scattered_names.size(); ++n) {
      // That of fly-bys would grow without end.
      if (static_cast<Scattered>(n) == Scattered::fly_by) continue;
      entry[std::string(scattered_names.at(n))] = {{"value", found.area[n]},
                                                   {"error", found.error[n]}};
      if (found.area[n] == 0) continue;
      areas.push_back(
          fmt::format("{} {:.3g}{}", scattered_names.at(n), found.area[n],
                      std::isnan(found.error[n]) ? "" : fmt::format(" ± {:.2g}", found.error[n])));
    }
    report.fields()["cross_sections"].push_back(std::move(entry));
    report.line(
        length.empty() ? "cross-section" : fmt::format("area, {}²", length),
        fmt::format("{}{}{}", fmt::join(place, ", "), place.empty() ? "" : ": ",
                    areas.empty() ? (found.coarse ? "too small for this axis" : "only fly-bys")
                                  : fmt::to_string(fmt::join(areas, ", "))));
  }
}

}  // namespace

std::vector<Option> sweep_axis_options() {
  return {
      {.name = "--vary",
       .value = "KEY=LO:HI:N",
       .help = "An axis of the grid: N even values, with :log for even factors, or KEY=A,B,C. KEY "
               "is like b.mass, b.eccentricity, b.vx, c.impact_parameter, migration.tau_a or dt.",
       .repeatable = true},
      {"--systems", "FILE.csv", "A table with a KEY for each column, and a system in each row."},
      {"--clones", "K", "So many random copies of each system."},
      {.name = "--scatter",
       .value = "KEY=SIGMA",
       .help = "How the clones differ: by a Gaussian, or evenly over KEY=LO:HI.",
       .repeatable = true},
      {"--covariance", "FILE.json",
       "Draw the clones of an asteroid or a comet from JPL's covariance of its orbit."}};
}

std::vector<Option> sweep_plan_options() {
  std::vector<Option> options = sweep_axis_options();
  options.insert(
      options.end(),
      {until_option(),
       for_option(),
       {"--megno", "", "Measure chaos: MEGNO tends to 2 on regular orbits, and grows on others."}});
  return options;
}

std::vector<Option> sweep_options(std::vector<Option> more) {
  std::vector<Option> own = sweep_plan_options();
  own.insert(own.end(),
             {{"--output", "FILE.h5", "Write the results, and keep them up to date meanwhile."},
              {"--resume", "FILE.h5", "Go on with the sweep that wrote this file."}});
  own.insert(own.end(), more.begin(), more.end());
  own.insert(own.end(), {force_option(), json_option()});
  return with_source_options(std::move(own), false);
}

SweepRequest sweep_request_from(const Arguments& arguments) {
  if (!arguments.has("SOURCE")) throw InputError("give a SOURCE to sweep, or --resume FILE.h5");

  SweepRequest request{.source = source_from(arguments),
                       .vary = arguments.all("--vary"),
                       .clones = static_cast<std::size_t>(
                           arguments.integer("--clones", {1, longest_sweep_axis}).value_or(0)),
                       .scatter = arguments.all("--scatter"),
                       .until = arguments.text("--until").value_or(""),
                       .megno = arguments.has("--megno"),
                       .duration = arguments.text("--for").value_or("")};
  if (const auto table = arguments.text("--systems")) request.systems = read_systems(*table);
  if (const auto path = arguments.text("--covariance")) {
    const auto clones = arguments.integer("--clones", {1, most_orbit_clones});
    if (!clones || !request.scatter.empty())
      throw InputError("--covariance needs --clones K, and takes no --scatter");
    request.orbit_clones = std::make_shared<Reading>(
        draw_orbits(*path, *clones, arguments.integer("--seed", non_negative).value_or(1)));
  }
  return request;
}

SweepPlan plan_of(const SweepFile& file, const std::string& path) {
  SweepPlan plan(
      sweep_request_from(with_method_of(file, arguments_to_resume(Arguments({}), file.restart))));
  plan.take_plane_of(file.restart.fingerprint);
  require_same_plan(plan, file, path);
  return plan;
}

SweepJob::SweepJob(const Arguments& arguments, const StopFlag& stop,
                   std::vector<SweepAxis::Column> systems, Ranks* ranks)
    : file_(arguments.text(arguments.has("--resume") ? "--resume" : "--output")),
      replace_(arguments.has("--resume") || arguments.has("--force")),
      ranks_(ranks) {
  std::optional<SweepFile> earlier;
  if (arguments.has("--resume")) {
    if (arguments.has("--output"))
      throw InputError("--resume keeps to its own file, and takes no --output");
    earlier = read_sweep(*file_);
  }
  if (file_) {
    protect_recorded_source(arguments, *file_);
    protect_inputs(arguments, {"--covariance"}, *file_);
    claim_ = OutputClaim(*file_, replace_);
  }
  Arguments whole = earlier && !arguments.has("SOURCE")
                        ? arguments_to_resume(arguments, earlier->restart)
                        : arguments;
  if (earlier) whole = with_method_of(*earlier, whole);
  SweepRequest request = sweep_request_from(whole);
  if (!systems.empty()) request.systems = std::move(systems);
  plan_ = std::make_unique<SweepPlan>(request, stop);
  if (earlier) plan_->take_plane_of(earlier->restart.fingerprint);
  print_notes(plan_->scene());
  restart_ = command_of(whole);
  restart_.fingerprint = plan_->fingerprint();
  if (earlier) require_same_plan(*plan_, *earlier, *file_);
  SweepFile start = earlier ? std::move(*earlier) : SweepFile{plan_->empty_results()};
  const auto make = [&](EnsembleRequest members) {
    if (ranks == nullptr) return make_ensemble(std::move(members));
    return distribute(*ranks, std::move(members), plan_for_other_ranks(whole, restart_));
  };
  sweep_ = std::make_unique<Sweep>(*plan_, std::move(start.results),
                                   std::move(start.restart.under_way), SweepPace{}, make);
}

std::unique_ptr<Service> serve_sweep(Ranks& ranks, Message& share) {
  SweepRestart command;
  share.take(command.flags, command.values, command.fingerprint);
  const auto plan =
      std::make_shared<SweepPlan>(sweep_request_from(arguments_to_resume(Arguments({}), command)));
  plan->take_plane_of(command.fingerprint);
  if (plan->fingerprint() != command.fingerprint) {
    throw InputError(plan->source().name + " gives other systems than on rank 0");
  }
  EnsembleRequest request = request_for(*plan);
  request.make = [plan](std::size_t index) { return plan->member(index); };  // keeps the plan
  return serve_members(ranks, std::move(request), share);
}

Report SweepJob::run(const StopFlag& stop) {
  const Stopwatch clock;
  Progress progress;
  const double before = sweep_->share_done();
  const auto total = static_cast<std::int64_t>(sweep_->results().size());
  for (double next_save = 1; !sweep_->finished() && !stop;) {
    sweep_->advance();
    if (progress.due()) {
      progress.show(
          (sweep_->share_done() - before) / (1 - before),
          fmt::format("{} of {} ended", with_commas(static_cast<std::int64_t>(sweep_->ended())),
                      counted(total, "system")));
    }
    if (!file_ || clock.seconds() < next_save) continue;
    // A kill loses half a minute at most, unless saving would then take over 5% of the time.
    const Stopwatch saving;
    save();
    next_save = clock.seconds() + std::max(std::min(clock.seconds(), 30.0), 20 * saving.seconds());
  }
  if (file_) save();
  claim_ = {};
  const SweepResults& results = sweep_->results();
  if (results.count(Fate::invalid) == results.size())
    throw InputError("no system could start: " + results.first_fault);
  for (const Warning& warning : results.warnings()) print_warning(warning);
  return report(clock.seconds());
}

void SweepJob::save() {
  restart_.under_way = sweep_->ensemble().under_way();
  {
    OutputFile out(*file_, std::exchange(replace_, true));
    write_sweep(sweep_->results(), restart_, out);
    out.commit();
  }
  claim_ = OutputClaim(*file_, true);
}

Report SweepJob::report(double elapsed) {
  Report report;
  report_sweep_results(sweep_->results(), report);
  const Ensemble& ensemble = sweep_->ensemble();
  const double seconds = ensemble.seconds();
  const double rate = seconds > 0 ? static_cast<double>(ensemble.steps()) / seconds : 0;
  report.field("steps", ensemble.steps());
  report.field("seconds", seconds);
  report.field("system_steps_per_second", rate);
  report.field("elapsed_seconds", elapsed);
  report.line("speed",
              fmt::format("{} in {}, {:.3g} a second; {} in all", counted(ensemble.steps(), "step"),
                          format_seconds(seconds), rate, format_seconds(elapsed)));
  report_ranks(ranks_, report);
  return report;
}

void report_sweep_results(const SweepResults& results, Report& report) {
  const auto total = static_cast<std::int64_t>(results.size());
  std::vector<std::size_t> shape;
  std::vector<std::string> names, axes, fates;
  for (const SweepAxis& axis : results.axes) {
    shape.push_back(axis.size);
    names.push_back(axis.name);
    axes.push_back(fmt::format("{} ({})", axis.name, axis.size));
  }
  report.field("systems", total);
  report.field("bodies", results.names.size());
  report.field("axes", names);
  report.field("shape", shape);
  report.field("completed", results.count(Fate::waiting) == 0);
  report.line("systems", fmt::format("{}, over {}", with_commas(total), fmt::join(axes, " and ")));
  for (std::size_t k = 0; k < fate_names.size(); ++k) {
    const auto count = static_cast<std::int64_t>(results.count(static_cast<Fate>(k)));
    report.fields()["fates"][std::string(fate_names.at(k))] = count;
    if (count > 0) fates.push_back(fmt::format("{} {}", fate_names.at(k), with_commas(count)));
  }
  report.line("fates", fmt::to_string(fmt::join(fates, ", ")));
  if (results.settings.collisions == Collisions::merge) {
    const auto merged = static_cast<std::int64_t>(results.with_mergers());
    report.field("systems_with_mergers", merged);
    report.line("mergers", "in " + counted(merged, "system"));
  }
  if (results.intruder) report_scattering(results, report);

  report_settings(results.settings, {"device", "precision", "rounding", "integrator", "units"},
                  report);
  report.field("time", results.until);

  const auto summarise = [&](const std::string& key, const char* label,
                             const std::vector<double>& values) {
    const auto spread = spread_of(results, values);
    report.field("median_" + key, spread ? Report::Value(spread->first) : Report::Value());
    report.field("greatest_" + key, spread ? Report::Value(spread->second) : Report::Value());
    if (!spread) return;
    report.line(label, fmt::format("of the survivors, median {:.3g} and greatest {:.3g}",
                                   spread->first, spread->second));
  };
  summarise("energy_error",
            has_dissipation(results.settings.forces) ? "energy change" : "energy error",
            results.energy_error);
  summarise("megno", "MEGNO", results.megno);
  report.field("warnings", warning_fields({.warnings = results.warnings()}));
}

}  // namespace orrery
