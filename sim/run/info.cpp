#include "sim/run/info.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "sim/io/bodies.hpp"
#include "sim/io/conversion.hpp"
#include "sim/io/trajectory_reader.hpp"
#include "sim/model/box.hpp"
#include "sim/model/softening.hpp"
#include "sim/run/report.hpp"
#include "sim/run/shared_options.hpp"
#include "sim/run/sweep.hpp"
#include "sim/scenes/catalogue.hpp"

namespace orrery {
namespace {

void report_text(Report& report, const char* key, const std::string& text) {
  report.field(key, text);
  report.line(key, text);
}

void report_count(Report& report, const char* key, std::size_t count) {
  report.field(key, static_cast<std::int64_t>(count));
  report.line(key, with_commas(static_cast<std::int64_t>(count)));
}

void report_components(const State& state, Report& report) {
  std::vector<std::int64_t> counts(state.components.size());
  for (const std::uint8_t component : state.component) ++counts[component];
  std::vector<std::string> names;
  std::string listed;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    names.push_back(state.components[i].name);
    listed += fmt::format("{}{} ({})", i == 0 ? "" : ", ", names.back(), with_commas(counts[i]));
  }
  report.field("components", names);
  if (!listed.empty()) report.line("components", listed);
}

void report_softening(const Scene& scene, Report& report) {
  const SofteningLengths lengths(scene.settings, scene.state);
  const std::string setting = softening_text(scene.settings);
  report.field("softening_text", setting);

  const auto text = [&](double length) {
    return format_quantity(length, Quantity::length, scene.settings.units, 9);
  };
  report.line("softening", lengths.all_equal() ? text(lengths.least())
                                               : fmt::format("{} to {} ({})", text(lengths.least()),
                                                             text(lengths.greatest()), setting));
  if (lengths.greatest() > 0)
    report.line("softening law", setting_text(scene.settings, "softening-law"));
}

void report_scene(const Scene& scene, Report& report) {
  const State& state = scene.state;
  const Settings& settings = scene.settings;
  const auto quantity = [&](std::string key, double value, Quantity kind) {
    report.field(key, value);
    std::replace(key.begin(), key.end(), '_', ' ');
    report.line(key, format_quantity(value, kind, settings.units, 9));
  };
  report_count(report, "bodies", state.size());
  report_components(state, report);
  if (!state.mergers.empty()) report_count(report, "mergers", state.mergers.size());
  if (!state.removals.empty()) report_count(report, "removed", state.removals.size());
  report.field("units", setting_text(settings, "units"));

  report.line("units", fmt::format("{}, G = {:.9g}", describe_units(settings.units), settings.G));
  report.field("time", state.time);
  report.line("time", time_text(state.time, settings, 9));
  quantity("total_mass",
           static_cast<double>(std::accumulate(state.mass.begin(), state.mass.end(), 0.0L)),
           Quantity::mass);
  double extent = 0, fastest = 0;
  for (std::size_t i = 0; i < state.size(); ++i) {
    extent = std::max(extent, norm(state.position[i]));
    fastest = std::max(fastest, norm(state.velocity[i]));
  }
  quantity("farthest", extent, Quantity::length);
  quantity("fastest", fastest, Quantity::velocity);
  quantity("dt", settings.dt, Quantity::time);
  report_softening(scene, report);
  report_model(settings, state, report);
  if (scene.epoch) report.field("epoch", *scene.epoch);
  if (scene.elements_epoch) report.field("elements_epoch", *scene.elements_epoch);
  if (const std::optional<Calendar> calendar = calendar_of(scene)) {
    set_date_fields(calendar, state.time, report.fields());
    report.line("epoch", fmt::format("JD {} at t = 0", calendar->epoch));
    report.line("date", calendar->date(state.time) + " TDB");
  }
  report_events(state, settings.units, report);
  report_text(report, "state_hash", state_hash(state));
  report.field("warnings", warning_fields(state));
  for (const Warning& warning : state.warnings) report.line("warning", warning.message);
}

void report_trajectory(const std::string& path, Report& report) {
  const TrajectoryReader reader(path);
  const TrajectorySummary& summary = reader.summary();
  const std::size_t last = summary.frames - 1;
  const Scene scene = reader.scene(last);
  report_text(report, "format", "trajectory");
  report.field("format_version", summary.format_version);
  report_text(report, "scene", scene.name);
  report.field("frames", static_cast<std::int64_t>(summary.frames));
  std::string spacing = report_spacing(summary.every, summary.interval, scene.settings, report);
  if (summary.interval == 0 && summary.every_grows) spacing += " at first";
  report.field("first_time", reader.time(0));
  report.field("last_step", scene.state.step);
  report.line("frames", fmt::format("{} ({}), from step {} to {}; the last is described below",
                                    with_commas(static_cast<std::int64_t>(summary.frames)), spacing,
                                    with_commas(reader.step(0)), with_commas(scene.state.step)));
  report_scene(scene, report);
  if (summary.bodies < summary.bodies_in_run)
    report_count(report, "bodies_in_run", summary.bodies_in_run);
  for (const char* key : {"device", "precision", "rounding", "integrator", "solver", "direction"}) {
    report_text(report, key, setting_text(reader.settings(last), key));
  }
  const Diagnostics first = reader.diagnostics(reader.first_conserving_frame());
  const double error = conservation_errors(first, reader.diagnostics(last)).energy;
  set_energy_fields(report.fields(), error, scene.settings);
  report.line(has_dissipation(scene.settings.forces) ? "energy change" : "energy error",
              fmt::format("{:.2g}", error));
  std::vector<std::string> changes;
  for (const SettingChange& change : summary.changes) {
    changes.push_back(fmt::format("{} = {} from step {}", change.key, change.value, change.step));
    report.line("changed", changes.back());
  }
  report.field("changes", changes);
}

void report_horizons(const HorizonsTable& table, Report& report) {
  report_text(report, "format", "horizons");
  report_count(report, "bodies", 1);
  report_text(report, "target", table.target);
  report_text(report, "centre", table.centre);
  std::vector<double> dates;
  dates.reserve(table.rows.size());
  for (const HorizonsTable::Row& row : table.rows) dates.push_back(row.julian_date);
  report.field("epochs", dates);
  report.line("epochs",
              fmt::format("{}, from JD {} to {}", dates.size(), dates.front(), dates.back()));
  report.line("use", "--add this file to a dated scene, such as solar-system-moon");
}

}  // namespace

std::vector<Option> info_options() { return with_source_options({json_option()}, true); }

Report info(const Scene& scene, const std::string& format) {
  Report report;
  report_text(report, "format", format);
  report_scene(scene, report);
  return report;
}

Report info(const Arguments& arguments) {
  const Source source = source_from(arguments);
  const bool as_it_is = source.settings.empty() && source.parameters.empty() &&
                        source.additions.empty() && source.date.empty();
  const bool is_file = !is_scene(source.name);
  Report report;
  if (is_file && as_it_is && is_trajectory(source.name)) {
    report_trajectory(source.name, report);
  } else if (is_file && is_sweep_file(source.name)) {
    report_text(report, "format", "sweep");
    report_sweep_results(read_sweep(source.name).results, report);
  } else if (const auto table = is_file ? horizons_table_in(source.name) : std::nullopt) {
    report_horizons(*table, report);
  } else {
    const Scene scene = load_and_report(source);
    report = info(scene, is_file ? scene.description : "scene");
  }
  return report;
}

}  // namespace orrery
