#include "app/window/actions.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace orrery::window {
namespace {

View present_view(const Desk& desk) {
  View view = desk.run.scene->view;
  store(desk.shown.camera, view);
  store(desk.shown.style, view);
  view.speed = desk.run.speed;
  view.histogram.reset();
  if (desk.shown.shows(Exhibit::histogram)) view.histogram = desk.shown.histogram_range;
  return view;
}

}  // namespace

void change_setting(const Desk& desk, const std::string& key, const std::string& value) {
  desk.send(live::Change{{{key, value}}});
}

void set_body_count(const Desk& desk, double count) {
  if (!desk.live() || !desk.run.scene->generated) return;
  desk.send(
      live::Regenerate{.settings = {{"bodies", fmt::format("{:.0f}", std::max(count, 1.0))}}});
}

void toggle_recording(const Desk& desk) {
  if (desk.run.recording) {
    desk.send(live::StopRecording{});
  } else if (desk.loaded()) {
    desk.send(live::Record{unused_name(desk.run, desk.shown, ".h5"), desk.shown.record_every,
                           present_view(desk)});
  }
}

void save_present_scene(const Desk& desk) {
  if (!desk.loaded()) return;
  desk.send(live::SaveScene{unused_name(desk.run, desk.shown, ".toml"), present_view(desk)});
}

void delete_selected(const Desk& desk) {
  if (!desk.loaded() || !desk.shown.selected) return;
  const State& bodies = desk.bodies();
  desk.send(live::Edit{live::DeleteBody{bodies.id[hosts(bodies)[*desk.shown.selected]]}});
}

void fork_twin(const Desk& desk, const Overrides& change) {
  desk.send(live::Fork{{{.change = change}}});
  desk.shown.run_label.clear();
  desk.shown.show(Exhibit::separation, true);
}

std::string other_rounding(const Settings& settings) {
  return settings.rounding == Rounding::fused ? "separate" : "fused";
}

double present_speed(const live::Snapshot& run) {
  return run.speed > 0 ? run.speed : run.rates.simulated_time;
}

std::string run_name(const live::Snapshot& run, const Presentation& shown, std::size_t index) {
  if (index > 0) return run.runs.at(index).label;
  if (!shown.run_label.empty()) return shown.run_label;
  Overrides own;
  for (std::size_t twin = 1; twin < run.runs.size(); ++twin) {
    for (const auto& [key, value] : run.runs[twin].change) {
      if (key != "nudge") own[key] = setting_text(run.settings, key);
    }
  }
  return own.empty() ? "original" : describe_change(own);
}

std::filesystem::path unused_name(const live::Snapshot& run, const Presentation& shown,
                                  const std::string& extension) {
  const std::string stem = std::filesystem::path(run.source.name).stem().string();
  for (int number = 1;; ++number) {
    std::filesystem::path path = shown.folder / fmt::format("{}-{:03}{}", stem, number, extension);
    std::error_code unreadable;  // which writing the file will report
    if (!std::filesystem::exists(path, unreadable)) return path;
  }
}

}  // namespace orrery::window
