#pragma once

// What the commands report, as lines and as JSON.

#include <concepts>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "sim/devices/ranks.hpp"
#include "sim/model/dates.hpp"
#include "sim/model/settings.hpp"
#include "sim/model/state.hpp"

namespace orrery {

/// What a command found, told either as lines for people or as one JSON object.
class Report {
 public:
  using Value = nlohmann::ordered_json;

  /// Wording the lines takes longer than a short run does, so a caller may do without them.
  explicit Report(bool with_lines = true);

  void field(std::string_view key, Value value);
  Value& fields() { return fields_; }
  /// The fields, on one line.
  std::string json() const;
  void line(std::string label, std::string text);
  /// Calls `text` only if lines are wanted.
  void line(const char* label, const std::invocable auto& text) {
    if (with_lines_) line(label, text());
  }
  void print(bool as_json) const;

 private:
  bool with_lines_;
  Value fields_ = Value::object();
  std::vector<std::pair<std::string, std::string>> lines_;
};

/// For each warning its `kind`, `message` and `time`, and any `body` by its label and its index.
Report::Value warning_fields(const State& state);

/// Sets `relative_energy_change`, and `relative_energy_error` to the same, or to null where a force
/// drains the energy.
void set_energy_fields(Report::Value& object, double change, const Settings& settings);

/// Sets `date` and `julian_date`, if there is a calendar.
void set_date_fields(const std::optional<Calendar>& calendar, double time, Report::Value& object);

/// A field for each of the `keys`, and a line on the method.
void report_settings(const Settings& settings, std::initializer_list<const char*> keys,
                     Report& report);

/// Sets `softening`, `softening_range`, `softening_law`, `G` and `forces`, with a line for each
/// force.
void report_model(const Settings& settings, const State& state, Report& report);

/// Sets `every` or else `interval`, and returns that flag with its value.
std::string report_spacing(std::int64_t every, double interval, const Settings& settings,
                           Report& report);

/// "1 step", "2,000 steps".
std::string counted(std::int64_t number, const char* noun);

/// `ranks` is null for a process that works alone.
void report_ranks(Ranks* ranks, Report& report);

/// `stopped_by` names the first of the stops at the state's own step, or is null. `events` lists
/// the last mergers, removals and stops by their steps.
void report_events(const State& state, Units units, Report& report);

/// What Orrery has corrected of its own method.
void report_method_changes(const State& state, const Settings& settings, Report& report);

}  // namespace orrery
