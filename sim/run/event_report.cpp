// Reports a run's mergers, removals and stops.

#include "sim/run/report.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <span>

#include "sim/events/stops.hpp"
#include "sim/model/box.hpp"
#include "sim/physics/quantity.hpp"

namespace orrery {
namespace {

template <class Row>
std::span<const Row> last_listed(const std::vector<Row>& rows) {
  return std::span(rows).last(std::min(rows.size(), most_listed_events));
}

Report::Value event_list(const State& state) {
  std::vector<Report::Value> events;
  const auto add = [&](const std::string& kind, const auto& row, std::int64_t body,
                       std::int64_t other = -1) -> Report::Value& {
    Report::Value event{{"kind", kind}, {"step", row.step}, {"time", row.time}};
    for (const auto& [key, index] : {std::pair("body", body), std::pair("other", other)}) {
      if (index < 0) continue;
      event[key] = body_label(state, index);
      event[std::string(key) + "_index"] = index;
    }
    return events.emplace_back(std::move(event));
  };
  for (const Merger& merger : last_listed(state.mergers)) {
    add("merger", merger, merger.survivor, merger.absorbed);
  }
  for (const Removal& removal : last_listed(state.removals)) add("removal", removal, removal.body);
  for (const Stop& stop : last_listed(state.stops)) {
    add(stop.cause, stop, stop.body, stop.other)["distance"] = stop.distance;
  }
  std::stable_sort(events.begin(), events.end(),
                   [](const auto& a, const auto& b) { return a.at("step") < b.at("step"); });
  return events;
}

}  // namespace

void report_method_changes(const State& state, const Settings& settings, Report& report) {
  std::vector<Report::Value> changes;
  for (const auto& [step, time, key, value, reason] : state.method_changes) {
    const bool number = is_setting(key) && setting_row(key).type != SettingRow::Type::choice;
    changes.push_back(
        {{"step", step},
         {"time", time},
         {"setting", key},
         {"value", number ? Report::Value::parse(value, nullptr, false) : Report::Value(value)},
         {"reason", reason}});
  }
  report.field("method_changes", changes);
  if (changes.empty()) return;
  const MethodChange& first = state.method_changes.front();
  report.line("corrections",
              fmt::format("{}{}; first {} {} at t = {}, as {}", changes.size(),
                          changes.size() == most_method_changes ? " or more" : "", first.key,
                          first.value, time_text(first.time, settings, 6), first.reason));
}

void report_events(const State& state, Units units, Report& report) {
  const auto first = std::find_if(state.stops.begin(), state.stops.end(),
                                  [&](const Stop& stop) { return stop.step == state.step; });
  const std::span<const Stop> present(first, state.stops.end());
  report.field("stopped_by", present.empty() ? Report::Value() : Report::Value(first->cause));
  report.field("events", event_list(state));
  if (!present.empty()) report.line("stopped", describe_stops(present, state, units));
}

}  // namespace orrery
