#include "sim/run/report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/model/box.hpp"
#include "sim/model/softening.hpp"
#include "sim/physics/quantity.hpp"
#include "sim/ranks/service.hpp"

namespace orrery {

Report::Report(bool with_lines) : with_lines_(with_lines) {
  // An ordered object copies all of its members when it grows.
  constexpr std::size_t usual_fields = 56;
  fields_.get_ref<Value::object_t&>().reserve(usual_fields);
}

void Report::field(std::string_view key, Value value) {
  auto& members = fields_.get_ref<Value::object_t&>();
  const auto old = std::ranges::find_if(members, [&](const auto& one) { return one.first == key; });
  if (old == members.end()) {
    members.emplace_back(key, std::move(value));
  } else {
    old->second = std::move(value);
  }
}

void Report::line(std::string label, std::string text) {
  lines_.emplace_back(std::move(label), std::move(text));
}

std::string Report::json() const {
  // Names come from users' files, which need not be UTF-8.
  return fields_.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

void Report::print(bool as_json) const {
  if (as_json) return fmt::print("{}\n", json());
  for (const auto& [label, text] : lines_) fmt::print("{:<15}{}\n", label, text);
}

Report::Value warning_fields(const State& state) {
  Report::Value list = Report::Value::array();
  for (const Warning& warning : state.warnings) {
    list.push_back({{"kind", warning.kind}, {"message", warning.message}, {"time", warning.time}});
    if (warning.body < 0) continue;
    list.back()["body"] = body_label(state, warning.body);
    list.back()["body_index"] = warning.body;
  }
  return list;
}

void set_energy_fields(Report::Value& object, double change, const Settings& settings) {
  object["relative_energy_error"] =
      has_dissipation(settings.forces) ? Report::Value() : Report::Value(change);
  object["relative_energy_change"] = change;
}

void set_date_fields(const std::optional<Calendar>& calendar, double time, Report::Value& object) {
  if (!calendar) return;
  object["date"] = calendar->date(time);
  object["julian_date"] = calendar->julian_date(time);
}

void report_settings(const Settings& settings, std::initializer_list<const char*> keys,
                     Report& report) {
  const auto text = [&](const char* key) { return setting_text(settings, key); };
  for (const char* key : keys) report.field(key, text(key));
  report.line("method", [&] {
    return fmt::format("{}, {} solver, {} precision, {} rounding, on the {}", text("integrator"),
                       text("solver"), text("precision"), text("rounding"),
                       settings.device == DeviceKind::gpu ? "GPU" : "CPU");
  });
}

void report_model(const Settings& settings, const State& state, Report& report) {
  const SofteningLengths softening(settings, state);
  report.field("softening", softening.greatest());
  report.field("softening_range", std::vector{softening.least(), softening.greatest()});
  report.field("softening_law", setting_text(settings, "softening-law"));
  report.field("G", settings.G);
  std::vector<std::string> forces;
  for (const Force& force : settings.forces) {
    forces.push_back(forces_text({&force, 1}));
    report.line("with", forces.back());
  }
  report.field("forces", forces);
  if (settings.box == 0) return;
  const Epoch epoch = epoch_of(settings, state.time);
  report.field("box", settings.box);
  report.field("cosmology", cosmology_text(settings.cosmology));
  report.field("scale_factor", epoch.a);
  report.field("redshift", epoch.redshift());
  report.line("box", fmt::format("{:g} Mpc/h at {}, with omega_m = {:g} and omega_lambda = {:g}",
                                 settings.box, epoch_text(settings, state.time),
                                 settings.cosmology.omega_m, settings.cosmology.omega_lambda));
}

std::string report_spacing(std::int64_t every, double interval, const Settings& settings,
                           Report& report) {
  report.field("every", interval > 0 ? Report::Value() : Report::Value(every));
  report.field("interval", interval > 0 ? Report::Value(interval) : Report::Value());
  return interval > 0 ? "--interval " + time_text(interval, settings, 6)
                      : fmt::format("--every {}", every);
}

void report_ranks(Ranks* ranks, Report& report) {
  const std::int64_t bytes = ranks != nullptr ? bytes_exchanged(*ranks) : 0;
  report.field("ranks", ranks != nullptr ? ranks->count() : 1);
  report.field("bytes_exchanged", bytes);
  if (ranks == nullptr) return;
  report.line("ranks", fmt::format("{}, which exchanged {}", ranks->count(),
                                   format_bytes(static_cast<double>(bytes))));
}

std::string counted(std::int64_t number, const char* noun) {
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

}  // namespace orrery
