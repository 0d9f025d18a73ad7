#include "app/window/status_file.hpp"

#include <malloc.h>

#include <fstream>

#include "app/cli/json.hpp"
#include "app/teaching/live/wording.hpp"
#include "app/window/link.hpp"
#include "sim/base/error.hpp"

namespace orrery::window {
namespace {

using Json = nlohmann::ordered_json;

void describe_run(const UiContext& ui, Json& status) {
  const live::Snapshot& run = ui.run;
  for (const SettingRow& row : setting_rows()) {
    status["settings"][std::string(row.key)] = row.get(run.settings);
  }
  status["source"] = run.source.name;
  status["bodies"] = ui.bodies().size();
  status["bodies_present"] = ui.bodies_present();
  status["runs"] = run.runs.size();
  status["replaying"] = run.replaying;
  status["time"] = run.time;
  status["step"] = run.step;
  status["steps_per_second"] = run.rates.steps;
  status["interactions_per_second"] = run.rates.interactions;
  status["interactions_done_per_second"] = run.rates.interactions_done();
  status["state_hash"] = run.readings->hash;
  status["relative_energy_error"] =
      run.conservation ? Json(run.conservation->errors.energy) : Json();
  status["force_error"] = run.force_error ? Json(run.force_error->median) : Json();
  status["transit_miss"] = run.transit_delays ? Json(run.transit_delays->miss) : Json();
  status["tree_cells"] = run.readings->cells.size();
  status["eccentricity"] =
      run.readings->orbit ? Json(run.readings->orbit->elements.eccentricity) : Json();
  status["recording"] = run.recording ? Json(run.recording->path.string()) : Json();
  status["warnings"] = Json::array();
  for (const auto& [index, warning] : run.warnings) {
    status["warnings"].push_back({{"run", index},
                                  {"kind", warning.kind},
                                  {"body", warning.body >= 0 ? Json(warning.body) : Json()},
                                  {"message", live::in_panel_words(warning.message)}});
  }
  status["twins"] = Json::array();
  for (const TwinComparison& twin : run.readings->twins) {
    status["twins"].push_back({{"identical", twin.identical},
                               {"separation", twin.separation},
                               {"state_hash", twin.twin_hash}});
  }
}

}  // namespace

void write_status(const std::filesystem::path& path, const UiContext& ui, const Health& health,
                  std::span<const live::Notice> messages) {
  const WindowFacts& facts = ui.facts;
  Json status;
  status["loaded"] = ui.loaded();
  if (ui.loaded()) describe_run(ui, status);
  status["paused"] = ui.run.paused;
  status["catching_up"] = ui.run.catching_up;
  status["speed"] = ui.run.speed;
  status["idle"] = ui.run.idle;
  status["failure"] = ui.run.failure;
  status["benchmarking"] = ui.run.benchmarking;
  status["commands_done"] = ui.run.commands_done;
  status["caught_up"] = health.caught_up;
  status["frames"] = health.frames;
  status["frames_per_second"] = facts.frames_per_second;
  status["seconds"] = ImGui::GetTime();
  status["swap_seconds"] = health.swap_seconds;
  status["gl_errors"] = health.gl_errors;
  const auto heap = mallinfo2();
  status["heap_bytes"] = heap.uordblks + heap.hblkhd;
  status["feed"] = facts.feed.name;
  status["film_frames"] = or_null(facts.film_frames);
  status["selected"] = or_null(ui.shown.selected);
  status["ruler"] = or_null(ui.shown.measured);
  status["following"] = or_null(ui.shown.camera.follow);
  status["size"] = {ImGui::GetIO().DisplaySize.x, ImGui::GetIO().DisplaySize.y};
  status["centre"] = {facts.lens.area().centre().x, facts.lens.area().centre().y};
  const Area& clock = facts.heading;
  status["clock"] = {clock.left, clock.top, clock.right(), clock.bottom()};
  status["view_radius"] = std::min(facts.lens.area().width, facts.lens.area().height) / 2;
  for (const auto& [name, at] : Card::drawn()) status["cards"][name] = {at.x, at.y, at.z, at.w};
  status["corotating"] = ui.shown.camera.corotate.has_value();
  const Camera& camera = ui.shown.camera;
  status["camera"] = {
      {"azimuth", camera.azimuth}, {"elevation", camera.elevation}, {"radius", camera.radius}};
  status["box"] = {{"expanding", camera.box.expanding},
                   {"slice", camera.box.slice},
                   {"flight", camera.box.flight},
                   {"flown", norm(camera.flown)}};
  const SkyView& sky = ui.shown.style.sky;
  status["sky"] = {{"from", sky.from},
                   {"toward", sky.toward},
                   {"field", sky.field},
                   {"turn", sky.turn},
                   {"site", sky.site ? Json{sky.site->latitude, sky.site->longitude} : Json()}};
  status["map"] = nullptr;
  if (const auto& sweep = facts.sweep) {
    status["map"] = {{"systems", sweep->systems},
                     {"ended", sweep->ended},
                     {"chosen", or_null(sweep->chosen)},
                     {"failure", sweep->failure}};
  }
  status["touring"] = facts.touring;
  status["choosing_file"] = facts.choosing_file;
  status["gallery_pictures"] = facts.gallery_pictures;
  status["speed_up"] = facts.speed_up ? Json(facts.speed_up->factor()) : Json();
  status["typing"] = ImGui::GetIO().WantTextInput;
  status["lesson"] = nullptr;
  if (facts.lesson != nullptr) {
    status["lesson"] = {{"name", facts.lesson->name},
                        {"step", facts.lesson_step + 1},
                        {"steps", facts.lesson->steps.size()},
                        {"asking", facts.asking}};
  }
  status["language"] = language()->code;
  status["caption"] = caption_text(ui);
  status["messages"] = Json::array();
  for (const live::Notice& message : messages) {
    status["messages"].push_back({{"error", message.error}, {"text", message.text}});
  }
  status["controls"] = Json::object();
  for (const auto& [name, at] : ui.controls.landmarks()) status["controls"][name] = {at.x, at.y};
  status["field_units"] = ui.controls.units();

  // Renamed into place, so that a reader never sees half of it; not synced, as it is soon stale.
  const std::filesystem::path part = path.string() + ".part";
  if (!(std::ofstream(part) << status.dump(-1, ' ', false, Json::error_handler_t::replace)
                            << std::endl)) {
    throw RunError("cannot write " + part.string());
  }
  std::filesystem::rename(part, path);
}

}  // namespace orrery::window
