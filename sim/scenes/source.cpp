#include "sim/scenes/source.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "sim/base/error.hpp"
#include "sim/io/bodies.hpp"
#include "sim/io/conversion.hpp"
#include "sim/io/earth_passes.hpp"
#include "sim/io/elements/epochs.hpp"
#include "sim/io/reading.hpp"
#include "sim/physics/quantity.hpp"
#include "sim/scenes/body_editor.hpp"
#include "sim/scenes/catalogue.hpp"
#include "sim/scenes/chooser.hpp"

namespace orrery {
namespace {

/// Numbers without units keep their values when they are given some, so a quantity of --set can be
/// taken in those.
void take_parameters_in_stated_units(Source& source) {
  const Scene outline = outline_of_scene(source.name);
  if (outline.settings.units != Units::nbody) return;
  const Units units = overridden({}, source.settings).units;
  for (const SceneParameter& parameter : outline.parameters) {
    const auto given = source.parameters.find(parameter.name);
    if (given == source.parameters.end() || !parameter.choices.empty()) continue;
    given->second = fmt::format(
        "{}", parse_quantity("--set " + parameter.name, given->second, parameter.dimension, units));
  }
}

Scene load_scene_in_stated_units(const Source& source) {
  if (!source.settings.contains("units")) return load_scene(source);
  // Stated sizes are in the stated units, so they wait until the scene is in those.
  Source in_own_units = source;
  if (!source.parameters.empty()) take_parameters_in_stated_units(in_own_units);
  Overrides waiting;
  for (const char* key : {"units", "dt", "softening", "G", "with", "remove-beyond", "stop-on"}) {
    waiting.insert(in_own_units.settings.extract(key));
  }
  Scene scene = load_scene(in_own_units);
  apply_settings(scene, waiting);
  return scene;
}

Scene load_file(const Source& source) {
  std::error_code ignored;  // reading the file reports the same fault
  if (source.name.find_first_of("./") == std::string::npos &&
      !std::filesystem::exists(source.name, ignored)) {
    built_in_scene(source.name);  // throws, with the nearest name
  }
  const auto refuse_if = [&](bool given, const char* flag) {
    if (!given) return;
    throw InputError(
        fmt::format("{} is for generated scenes; {} is a file of bodies", flag, source.name));
  };
  refuse_if(source.settings.contains("bodies"), "--bodies");
  refuse_if(!source.parameters.empty(), "--set");
  Scene scene = read_bodies(source.name, source.settings, source.conventions);
  if (source.settings.contains("seed")) scene.notes.emplace_back("--seed has no effect on a file.");
  return scene;
}

void run_to_date(Scene& scene, const std::string& date, const StopFlag& stop) {
  const std::optional<Calendar> calendar = calendar_of(scene);
  if (!calendar) {
    throw InputError(fmt::format(
        "--date is for bodies that have an epoch, such as those of solar-system; {} has none",
        scene.name));
  }
  const double time = parse_date("--date", date, *calendar);
  // Nothing shows on the way, so it is kept to about a minute.
  constexpr double most_years = 500, most_body_years = 100'000;
  const double years =
      std::abs(time - scene.state.time) * unit_system(scene.settings.units).seconds / si::year;
  const double limit =
      std::min(most_years, most_body_years / static_cast<double>(scene.state.size()));
  if (!(years <= limit)) {
    throw InputError(fmt::format(
        "--date {} is {:.4g} years from the scene's own, and the limit for these bodies is {:.3g}; "
        "go there with `orrery run --until` and --output, and open that file",
        date, years, limit));
  }
  refuse_passes_of_joint_earth(scene, time, stop);
  run_exactly(scene.state, scene.settings, time, stop);
}

void note_abandoned_moons(Scene& scene, const State& changed,
                          std::span<const StatedChange> changes) {
  const State& before = scene.state;
  if (before.size() > Hierarchy::few_attractors) return;
  const Hierarchy then(before), now(changed);
  for (std::size_t body = 0; body < before.size(); ++body) {
    const BodyGroup primaries = then.primaries(body);
    const auto is_own = [&](const StatedChange& one) { return one.key.owner == body; };
    if (primaries.size() < 2 || std::ranges::any_of(changes, is_own)) continue;
    const std::optional<Orbit> was = then.lasting_orbit(body, scene.settings.G);
    const std::optional<Orbit> is = now.lasting_orbit(body, scene.settings.G);
    if (!was || !is || is->primary == was->primary) continue;
    scene.notes.push_back(fmt::format("{} keeps its own motion, and so no longer orbits {}.",
                                      body_label(before, body), body_label(before, was->primary)));
  }
}

}  // namespace

void amend(Scene& scene, const Source& source, const StopFlag& stop) {
  for (const std::string& addition : source.additions)
    add_from_file(scene, addition, source.conventions);
  if (!source.date.empty()) run_to_date(scene, source.date, stop);
  const std::vector<StatedChange> changes = body_changes("--set", source.parameters, scene);
  if (changes.empty()) return;
  State changed = scene.state;
  naming("--set", [&] {
    BodyEditor(source, scene).edit(scene, key_changes(changes), changed, scene.settings.G);
  });
  note_abandoned_moons(scene, changed, changes);
  changed.integrator_memory = {};
  scene.state = std::move(changed);
}

Scene load_source(const Source& source, const StopFlag& stop) {
  Source plain = source;
  const bool edited =
      std::erase_if(plain.parameters, [](const auto& one) { return names_body(one.first); }) > 0;
  Scene scene = is_scene(source.name) ? load_scene_in_stated_units(plain) : load_file(plain);
  if (is_scene(source.name) && source.settings.contains("columns")) {
    scene.notes.emplace_back("--columns has no effect on a scene.");
  }
  amend(scene, source, stop);
  Horizon horizon = source.horizon;
  if ((edited || !source.additions.empty()) && scene.choices.own_method_until) {
    // Not even the live view's method was made for these bodies.
    scene.choices.own_method_until = 0;
    if (horizon.kind == Horizon::Kind::open) horizon.kind = Horizon::Kind::time;
  }
  choose_method(scene, source.settings, horizon);
  return scene;
}

}  // namespace orrery
