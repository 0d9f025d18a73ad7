#include "app/window/actions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

#include "app/teaching/live/new_body.hpp"
#include "app/teaching/live/wording.hpp"

namespace orrery::window {
namespace {

View present_view(const UiContext& ui) {
  View view = ui.run.scene->view;
  view.analysis = ui.shown.analysis;
  store(ui.shown.camera, view);
  store(ui.shown.style, view);
  view.speed = ui.run.speed;
  view.histogram.reset();
  if (ui.shown.shows(Exhibit::histogram)) view.histogram = ui.shown.histogram_range;
  return view;
}

}  // namespace

void change_setting(const UiContext& ui, const std::string& key, const std::string& value) {
  ui.send(live::Change{{{key, value}}});
  // A lesson's name for the run tells how it differs from its twins.
  const auto differs = [&](const live::RunPicture& twin) { return twin.change.contains(key); };
  if (std::ranges::any_of(ui.run.runs, differs)) ui.shown.run_label.clear();
}

bool has_force(const Settings& settings, const ForceRow& kind) {
  return std::any_of(settings.forces.begin(), settings.forces.end(),
                     [&](const Force& force) { return force.kind == kind.name; });
}

void set_body_count(const UiContext& ui, double count) {
  if (!ui.live() || !ui.run.scene->generated) return;
  ui.send(live::Regenerate{.settings = {{"bodies", fmt::format("{:.0f}", std::max(count, 1.0))}}});
}

void toggle_recording(const UiContext& ui) {
  if (ui.run.recording) {
    ui.send(live::StopRecording{});
  } else if (ui.loaded()) {
    ui.send(live::Record{unused_name(ui.run, ui.shown, ".h5"), ui.shown.record_every,
                         present_view(ui)});
  }
}

void save_present_scene(const UiContext& ui) {
  if (!ui.loaded()) return;
  ui.send(live::SaveScene{unused_name(ui.run, ui.shown, ".toml"), present_view(ui)});
}

void delete_selected(const UiContext& ui) {
  if (!ui.loaded() || !ui.shown.selected) return;
  const State& bodies = ui.bodies();
  if (const auto body = live::holder_of(bodies, *ui.shown.selected)) {
    ui.send(live::Edit{live::DeleteBody{bodies.id[*body]}});
  }
}

void toggle_adding(const UiContext& ui) {
  ui.shown.adding_bodies = !ui.shown.adding_bodies;
  ui.shown.measuring = false;
}

void toggle_ruler(const UiContext& ui) {
  ui.shown.measuring = !ui.shown.measuring;
  ui.shown.adding_bodies = false;
}

std::optional<live::AddBody> satellite_for(const UiContext& ui, std::size_t host) {
  if (host >= ui.state()->size()) return std::nullopt;
  return live::satellite_of(*ui.state(), ui.run.settings, host, ui.shown.camera.radius);
}

void add_satellite(const UiContext& ui, const live::AddBody& satellite, std::size_t host) {
  ui.send(live::Edit{satellite});
  Camera& camera = ui.shown.camera;
  const double distance = norm(satellite.position);
  if (satellite.around.empty() || distance > camera.radius / 6) return;
  const double period = 2 * std::numbers::pi * distance / norm(satellite.velocity);
  camera.centre_on(host);
  camera.corotate.reset();
  camera.radius = std::max(2.5 * distance, Camera::smallest_radius);
  camera.trails_about = host;
  ui.shown.style.trail = 0.8 * period;
  constexpr double seconds_for_an_orbit = 5;
  ui.send(live::SetSpeed{period / seconds_for_an_orbit});
}

void throw_across_the_view(const UiContext& ui, live::Throw::Kind kind) {
  const Axes& axes = ui.facts.lens.axes();
  const live::Throw thrown{kind, axes.origin, ui.facts.lens.radius(), axes.x, axes.y};
  ui.send(live::Edit{thrown});
  const Vec3 velocity = live::thrown_body(thrown, *ui.state(), ui.run.settings).velocity;
  const double crossing = 3 * thrown.reach / norm(velocity);
  constexpr double too_few_seconds = 0.3, enough_seconds = 3;
  if (crossing < too_few_seconds * ui.run.speed) ui.send(live::SetSpeed{crossing / enough_seconds});
}

void fork_twin(const UiContext& ui, const Overrides& change) {
  ui.send(live::Fork{{{.change = change}}});
  ui.shown.run_label.clear();
  ui.shown.show(Exhibit::separation, true);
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
      if (is_setting(key)) own[key] = live::own_value(run.settings, key, value);
    }
  }
  return own.empty() ? translatable("original") : live::run_label(own);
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
