#include "sim/scenes/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <numeric>

#include "sim/base/error.hpp"
#include "sim/devices/hardware.hpp"
#include "sim/engine/simulation.hpp"
#include "sim/io/reading.hpp"
#include "sim/model/dates.hpp"
#include "sim/model/memory.hpp"
#include "sim/physics/quantity.hpp"
#include "sim/scenes/bodies.hpp"
#include "sim/scenes/chooser.hpp"
#include "sim/scenes/document.hpp"
#include "sim/scenes/generators/generator.hpp"
#include "sim/scenes/model.hpp"
#include "sim/scenes/sizing.hpp"
#include "sim/scenes/tables.hpp"

namespace orrery {
namespace {

/// A scene file as read, before anything is generated.
struct Recipe {
  Scene scene;
  const Generator* generator = nullptr;
  Overrides stated;  ///< By the file or the user.
  SceneSoftening softening;
  SizeWish size;
  Placements placements;
  bool own_dt_suits = true;  ///< The longest of block steps is far longer than a shared step.
};

const Generator* read_generator(const Entry* entry) {
  if (entry == nullptr) return nullptr;
  return &generators()[entry->choice(names_in<Generator>(generators()))];
}

SizeWish read_size(const Entry& table) {
  table.allow({"fewest", "most", "steps_per_second"});
  const SizeWish size{table.at("fewest").integer({1, max_bodies}),
                      table.at("most").integer({1, max_bodies}),
                      table.number_or("steps_per_second", SizeWish{}.steps_per_second, positive)};
  if (size.fewest > size.most) table.refuse("fewest must not be more than most");
  return size;
}

void set_parameter(Scene& scene, const std::string& key, const std::string& text) {
  std::vector<std::string_view> names;
  for (SceneParameter& parameter : scene.parameters) {
    if (parameter.name == key) {
      parameter.value = !parameter.choices.empty()
                            ? index_of_choice(parameter, text)
                            : parse_quantity("--set " + key, text, parameter.dimension,
                                             scene.settings.units, parameter.range);
      return;
    }
    names.emplace_back(parameter.name);
  }
  throw InputError(
      names.empty() ? fmt::format("--set {}: {} has no parameters", key, scene.name)
                    : fmt::format("--set: {} has no parameter '{}'; did you mean '{}'? It has {}",
                                  scene.name, key, nearest_word(key, names), listed(names, "and")));
}

void check_top_level(const Entry& file) {
  if (const Entry* step = file.find("step")) step->refuse("this is a lesson, not a scene");
  for (const SettingRow& row : setting_rows()) {
    if (const Entry* stray = file.find(row.key); stray != nullptr && row.key != "cosmology") {
      stray->refuse(fmt::format("'{}' belongs under [settings]{}", row.key,
                                row.key == "bodies" ? "; to list bodies, write [[body]]" : ""));
    }
  }
  file.allow({"title", "group", "description", "epoch", "elements_epoch", "centred", "generator",
              "parameters", "size", "settings", "view", "force", "component", "body", "state",
              "cosmology"});
}

double read_epoch(const Entry& entry, std::vector<std::string>& notes) {
  const std::string& text = entry.text();
  if (looks_like_date(text))
    return at_line_of(entry, [&] { return days_to_date(entry.key(), text); });
  const double date = entry.number();
  // Stored scenes may have any number here, and must still open.
  if (date != 0 && !is_julian_date(date)) {
    notes.push_back(fmt::format(
        "The scene's {} {} is taken for a Julian date, {}, which tables and snapshots leave out; "
        "write another kind of date as \"MJD51544.5\" or \"2000-01-01T12:00\".",
        entry.key(), date, date_text(date, DateDetail::day)));
  }
  return date;
}

/// `own` are the settings under what the file has `stated`, before the user's.
Choices choices_of(const Source& source, const Overrides& stated, const Settings& own,
                   const Scene& scene) {
  Choices choices{.open = Control::all(), .from_scene_file = true};
  if (!has_extension(source.name, ".toml")) {
    const bool same = source.parameters.empty() && same_problem(own, scene.settings);
    choices.own_method_until = same ? scene.view.duration : 0;
    choices.step_for = own.integrator;
  } else {
    choices.open = stated.contains("control") ? own.control : without(choices.open, stated);
    if (stated.contains("dt")) choices.step_for = own.integrator;
    choices.has_precision = stated.contains("precision");
  }
  choices.open = without(choices.open, source.settings);
  return choices;
}

Recipe read_recipe(const Entry& file, const Source& source) {
  check_top_level(file);
  Recipe recipe{.generator = read_generator(file.find("generator")),
                .stated = read_settings(file.find("settings"), Units::nbody)};
  Scene& scene = recipe.scene;
  scene.name = std::filesystem::path(source.name).stem();
  scene.description = file.text_or("description", "");
  scene.generated = recipe.generator != nullptr;
  Settings own = overridden({}, recipe.stated);
  read_forces(file, own);
  read_cosmology(file, own);
  scene.settings = overridden(own, source.settings);

  if (scene.generated) scene.parameters = recipe.generator->parameters;
  if (const Entry* table = file.find("parameters"))
    read_parameters(*table, scene.parameters, own.units);
  for (const auto& [key, text] : source.parameters) set_parameter(scene, key, text);

  if (const Entry* epoch = file.find("epoch")) scene.epoch = read_epoch(*epoch, scene.notes);
  if (const Entry* epoch = file.find("elements_epoch"))
    scene.elements_epoch = read_epoch(*epoch, scene.notes);
  ListedBodies listed = read_listed_bodies(
      file, scene, scene.generated ? recipe.generator->components : std::vector<Component>{},
      source.conventions.frame);
  scene.state = std::move(listed.state);
  if (scene.epoch && listed.plane_unstated) {
    scene.notes.emplace_back(
        "An orbit without a frame refers to the scene's x-y plane, the ICRF's equator; for a "
        "catalogue's elements, give it frame = \"ecliptic\", or give --frame ecliptic.");
  }
  recipe.placements.listed = std::move(listed.placements);
  recipe.softening =
      SceneSoftening(file, std::move(listed.softening), source.settings, scene.settings.units);
  recipe.own_dt_suits =
      integrator_of(own).dt_only_synchronizes == integrator_of(scene.settings).dt_only_synchronizes;
  IntegratorMemory& memory = scene.state.integrator_memory;
  if (!same_memory(own, scene.settings) || own.direction != scene.settings.direction) memory = {};
  if (memory.integrator.empty() && !memory.values.empty()) memory.integrator = own.integrator;
  if (const Entry* view = file.find("view"))
    scene.view = read_view(*view, {}, scene.state, own.units);
  if (const Entry* size = file.find("size")) recipe.size = read_size(*size);
  if (const Entry* centred = file.find("centred")) recipe.placements.centred = centred->flag();
  scene.choices = choices_of(source, recipe.stated, own, scene);
  recipe.stated.insert(source.settings.begin(), source.settings.end());
  return recipe;
}

Entry document_of(const std::string& name) {
  if (has_extension(name, ".toml")) return Entry::read(name);
  return Entry::parse(built_in_scene(name).text, name);
}

void keep_first(Scene& scene, std::size_t count) {
  std::vector<std::size_t> kept(count);
  std::iota(kept.begin(), kept.end(), 0);
  scene.state = subset(scene.state, kept);
  View& view = scene.view;
  if (view.follow && *view.follow >= count) view.follow.reset();
  if (view.corotate && std::max((*view.corotate)[0], (*view.corotate)[1]) >= count) {
    view.corotate.reset();
  }
}

void generate(Recipe& recipe, int ranks) {
  const Generator& generator = *recipe.generator;
  Scene& scene = recipe.scene;
  Settings& settings = scene.settings;
  const auto attracting = static_cast<std::int64_t>(scene.state.with_mass());
  if (attracting < generator.central_bodies) {
    throw InputError(fmt::format("{}: the generator '{}' needs {} [[body]] with mass to orbit",
                                 scene.name, generator.name, generator.central_bodies));
  }
  if (settings.bodies == 0) {
    settings.bodies =
        suitable_bodies(settings, recipe.size, generator.massless ? attracting : max_bodies,
                        recipe.stated.contains("solver"));
  }
  if (generator.possible_count != nullptr) {
    const std::int64_t asked =
        std::exchange(settings.bodies, generator.possible_count(settings.bodies));
    if (asked != settings.bodies && recipe.stated.contains("bodies"))
      scene.notes.push_back(
          fmt::format("Took {} bodies, which fill a lattice.", with_commas(settings.bodies)));
  }
  if (settings.box > 0 && ranks > 0) {
    // Its start takes long to make, so a box that cannot run is refused before that.
    Settings resolved = settings;
    resolved.device = resolve_device(settings, settings.bodies, settings.bodies);
    require_room(settings.bodies, host_bytes_per_body(resolved, ranks));
    if (resolved.device == DeviceKind::gpu)
      require_gpu_room(resolved, settings.bodies, gpu_survey().gpus.front().memory, ranks);
  }
  require_host_memory(settings.bodies);
  const auto total = static_cast<std::size_t>(settings.bodies);
  if (total <= scene.state.size()) return keep_first(scene, total);
  // So many bodies will ask for a GPU, whose driver takes as long to start as they take to make.
  std::future<void> driver;
  if (total >= 262'144 && settings.device != DeviceKind::cpu)
    driver = std::async(std::launch::async, [] { gpu_survey(); });
  GeneratorContext context(scene, total - scene.state.size());
  if (const auto length = recipe.softening.length()) {
    settings.softening = *length;
  } else if (generator.softening != nullptr) {
    settings.softening = generator.softening(context);
  }
  generator.generate(context);
}

std::vector<BuiltInScene> read_built_in_scenes() {
  std::vector<BuiltInScene> scenes;
  for (const auto& [name, text] : built_in_documents("scenes")) {
    const Entry file = Entry::parse(text, name);
    const Scene scene = read_recipe(file, {.name = name}).scene;
    scenes.push_back({name, file.text_or("title", name), file.text_or("group", "More"),
                      scene.description, scene.generated, scene.parameters, text});
  }
  return scenes;
}

}  // namespace

std::span<const BuiltInScene> built_in_scenes() {
  static const std::vector<BuiltInScene> scenes = read_built_in_scenes();
  return scenes;
}

std::vector<const BuiltInScene*> scenes_by_group() {
  std::vector<std::string_view> groups{"The solar system", "How orbits work", "Planets and rings",
                                       "Stars and clusters", "Galaxies"};
  for (const BuiltInScene& scene : built_in_scenes()) {
    if (std::count(groups.begin(), groups.end(), scene.group) == 0)
      groups.emplace_back(scene.group);
  }
  std::vector<const BuiltInScene*> scenes;
  for (const std::string_view group : groups) {
    for (const BuiltInScene& scene : built_in_scenes()) {
      if (scene.group == group) scenes.push_back(&scene);
    }
  }
  return scenes;
}

std::string title_of_source(const std::string& name) {
  for (const BuiltInScene& scene : built_in_scenes()) {
    if (scene.name == name) return scene.title;
  }
  return std::filesystem::path(name).filename().string();
}

bool is_built_in_lesson(std::string_view name) {
  return std::ranges::any_of(built_in_documents("lessons"),
                             [&](const auto& lesson) { return lesson.first == name; });
}

const BuiltInScene& built_in_scene(std::string_view name) {
  for (const BuiltInScene& scene : built_in_scenes()) {
    if (scene.name == name) return scene;
  }
  if (is_built_in_lesson(name))
    throw InputError(
        fmt::format("'{}' is no scene but a lesson, which the window's --lesson opens", name));
  throw InputError(fmt::format("there is no built-in scene '{}'; did you mean '{}'?", name,
                               nearest_word(name, names_in(built_in_scenes()))));
}

bool is_scene(std::string_view name) {
  return has_extension(name, ".toml") ||
         std::any_of(built_in_scenes().begin(), built_in_scenes().end(),
                     [&](const BuiltInScene& scene) { return scene.name == name; });
}

Scene load_scene(const Source& source) { return load_scene(source, document_of(source.name)); }

Scene load_scene(const Source& source, const Entry& document) {
  Recipe recipe = read_recipe(document, source);
  Scene& scene = recipe.scene;
  Settings& settings = scene.settings;
  validate(settings);
  if (scene.generated) generate(recipe, source.ranks);
  const auto count = std::ssize(scene.state.mass);
  if (count == 0) {
    throw InputError(source.name + " has no bodies: give it a [[body]] or a generator");
  }
  if (settings.bodies != 0 && settings.bodies != count) {
    throw InputError(fmt::format("--bodies is for generated scenes, and {} lists its {} bodies",
                                 source.name, with_commas(count)));
  }
  recipe.softening.apply(scene);
  if (recipe.placements.centred) centre(scene.state);
  if (!recipe.own_dt_suits && !source.settings.contains("dt")) choose_dt(scene);
  if (!recipe.stated.contains("solver")) {
    settings.solver =
        suitable_solver(settings, count, static_cast<std::int64_t>(scene.state.with_mass()));
  }
  return std::move(scene);
}

Placements placements_of_scene(const Source& source) {
  return read_recipe(document_of(source.name), source).placements;
}

Scene outline_of_scene(const std::string& name) {
  return read_recipe(document_of(name), {.name = name}).scene;
}

}  // namespace orrery
