#include "sim/run/shared_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "sim/base/error.hpp"
#include "sim/io/conversion.hpp"
#include "sim/io/earth_passes.hpp"
#include "sim/io/trajectory_reader.hpp"
#include "sim/model/box.hpp"
#include "sim/model/capabilities.hpp"
#include "sim/model/coefficients.hpp"
#include "sim/model/dates.hpp"
#include "sim/physics/quantity.hpp"
#include "sim/run/note.hpp"
#include "sim/scenes/body_editor.hpp"
#include "sim/scenes/catalogue.hpp"

namespace orrery {
namespace {

std::string value_name(const SettingRow& row) {
  switch (row.type) {
    case SettingRow::Type::choice: return fmt::to_string(fmt::join(row.choices, "|"));
    case SettingRow::Type::number: return "X";
    case SettingRow::Type::integer: return "N";
    case SettingRow::Type::text: break;
  }
  return std::string(row.form);
}

/// Whether radiation would push on no body, as far as the heaviest one's light goes.
bool lacks_grains(const Force& radiation, const Scene& scene) {
  const State& state = scene.state;
  const auto value = [&](std::string_view name) {
    return radiation.value(name, scene.settings.units);
  };
  if (std::ranges::any_of(state.beta, [](double beta) { return beta > 0; })) return false;
  const auto [lightest, heaviest] = std::ranges::minmax(state.mass);
  return value("beta") == 0 || lightest > value("mass_ratio") * heaviest;
}

/// Of settings that have no effect on these bodies.
void note_idle_forces(Scene& scene) {
  bool shines = false;
  for (const Force& force : scene.settings.forces) {
    const auto zero = [](const auto& given) { return given.second == 0; };
    if (force.kind == "migration" && std::ranges::all_of(force.parameters, zero)) {
      scene.notes.emplace_back("migration has no effect: give it a tau_a, tau_e or tau_i.");
    }
    if (force.kind != "radiation") continue;
    shines = true;
    if (!lacks_grains(force, scene)) continue;
    scene.notes.emplace_back(
        "radiation has no effect: give the bodies a beta column, or radiation:beta=X for those of "
        "almost no mass, with mass_ratio=1 for all.");
  }
  if (!shines && !scene.state.beta.empty()) {
    scene.notes.emplace_back("The bodies' beta has no effect without --with radiation.");
  }
  const bool pushes = has_force(scene.settings.forces, non_gravitational);
  if (pushes != is_pushed(scene.state)) {
    scene.notes.emplace_back(
        pushes ? "non-gravitational has no effect: give a body an A1, A2 or A3."
               : "The bodies' A1, A2 and A3 have no effect without --with non-gravitational.");
  }
}

}  // namespace

std::vector<Option> with_source_options(std::vector<Option> own, bool source_required) {
  std::vector<std::string> scenes;
  for (const BuiltInScene& scene : built_in_scenes()) scenes.push_back(scene.name);
  own.insert(own.begin(), {.name = "SOURCE",
                           .help = "A built-in scene's name, a scene file or a file of bodies.",
                           .required = source_required,
                           .suggestions = scenes});
  for (const SettingRow& row : setting_rows()) {
    own.push_back({.name = flag_of(row.key),
                   .value = value_name(row),
                   .help = std::string(row.help),
                   .repeatable = row.key == "with"});
  }
  own.push_back({.name = "--set",
                 .value = "KEY=VALUE",
                 .help =
                     "A parameter of a generated scene, which `orrery scenes` lists; or a body's "
                     "mass, radius, motion or element, as in Sun.mass=2.",
                 .repeatable = true});
  own.push_back({"--date", "DATE|today",
                 "Start a dated scene, such as solar-system, at this date. Orrery runs it there."});
  own.push_back({.name = "--add",
                 .value = "FILE",
                 .help = "A JPL Horizons table, or a file of orbital elements of any epoch, whose "
                         "bodies join the scene. `asteroids` adds the 16 heaviest, and Pluto.",
                 .repeatable = true});
  if (std::ranges::count(own, "--frame", &Option::name) == 0) {
    own.push_back(
        {"--frame", "ecliptic|equatorial",
         "The plane of elements; by default the ecliptic of J2000 in a dated solar system."});
  }
  own.push_back({"--orbits", "primary|jacobi",
                 "Elements are about the primary alone, or about all the bodies inside them. By "
                 "default they are about the primary, or a pair of stars that they enclose."});
  own.push_back({"--host", "STAR", "The star to take from a table of the Exoplanet Archive."});
  return own;
}

Horizon horizon_from(const Arguments& arguments) {
  using Kind = Horizon::Kind;
  const Kind kind = arguments.has("--against")                           ? Kind::comparison
                    : arguments.has("--steps")                           ? Kind::steps
                    : arguments.has("--until") || arguments.has("--for") ? Kind::time
                                                                         : Kind::open;
  return {kind, arguments.text("--until").value_or(""), arguments.text("--for").value_or("")};
}

Source source_from(const Arguments& arguments) {
  Source source{.name = arguments.text("SOURCE").value_or(default_source),
                .additions = arguments.all("--add"),
                .horizon = horizon_from(arguments),
                .date = arguments.text("--date").value_or("")};
  if (arguments.has("--date")) parse_date("--date", source.date, {});
  for (const SettingRow& row : setting_rows()) {
    if (const auto value = arguments.text(flag_of(row.key)))
      source.settings.emplace(row.key, *value);
  }
  if (arguments.has("--with")) {
    source.settings["with"] = fmt::format("+{}", fmt::join(arguments.all("--with"), " "));
  }
  // A mistyped flag need not wait for a large file.
  const Settings given = overridden(stand_in_for_source(source.settings), source.settings);
  require_capable(given, {.softened = given.softening > 0, .megno = arguments.has("--megno")});
  validate(given);
  source.parameters = assignments_from(arguments, "--set");
  Conventions& conventions = source.conventions;
  if (const auto frame = arguments.text("--frame"))
    conventions.frame = reference_plane_called("--frame", *frame);
  if (const auto orbits = arguments.text("--orbits"))
    conventions.orbits = orbits_called("--orbits", *orbits);
  conventions.host = arguments.text("--host").value_or("");
  return source;
}

void print_notes(const Scene& scene) {
  for (const std::string& note : scene.notes) print_note(note);
}

Scene load_and_report(const Source& source, const StopFlag& stop) {
  Scene scene = load_source(source, stop);
  note_idle_settings(scene);
  print_notes(scene);
  return scene;
}

void note_idle_settings(Scene& scene) {
  const Settings& settings = scene.settings;
  if (settings.collisions == Collisions::merge && scene.state.radius.empty()) {
    scene.notes.emplace_back("--collisions merge has no effect: the bodies have no radii.");
  }
  if (settings.stop_on.collision && scene.state.radius.empty()) {
    scene.notes.emplace_back("--stop-on collision has no effect: the bodies have no radii.");
  }
  note_idle_forces(scene);
  if (settings.solver == SolverKind::tree && settings.rounding != Rounding::fast) {
    scene.notes.emplace_back(
        "The tree's forces are always rounded as in fast; for the same bits on every machine, "
        "give --solver direct.");
  }
}

void protect_recorded_source(const Arguments& arguments, const std::string& output) {
  const std::string source = arguments.text("SOURCE").value_or("");
  std::error_code ignored;  // what does not exist cannot be lost
  if (std::filesystem::equivalent(source, output, ignored) && is_trajectory(source)) {
    throw InputError(fmt::format("{} would replace the trajectory that it is made from", output));
  }
}

void protect_inputs(const Arguments& arguments, std::initializer_list<const char*> options,
                    const std::string& output) {
  for (const char* option : options) {
    for (const std::string& input : arguments.all(option)) {
      std::error_code ignored;  // what does not exist cannot be lost
      if (std::filesystem::equivalent(input, output, ignored))
        throw InputError(fmt::format("{} would replace the file that it is made from", output));
    }
  }
}

Overrides assignments_from(const Arguments& arguments, const std::string& flag) {
  Overrides assignments;
  for (const std::string& text : arguments.all(flag)) {
    std::string* open_list = nullptr;  // a value with commas of its own: softening=halo=1,disc=2
    for (const std::string& item : split_list(text)) {
      const std::size_t equals = item.find('=');
      if (equals == std::string::npos) {
        throw InputError(fmt::format("{} takes KEY=VALUE[,KEY=VALUE], not '{}'", flag, text));
      }
      const std::string key = item.substr(0, equals);
      if (open_list != nullptr && !is_setting(key) && key != "nudge" && !names_body(key)) {
        *open_list += "," + item;
        continue;
      }
      std::string& value = assignments[key] = item.substr(equals + 1);
      open_list = value.find('=') != std::string::npos ? &value : nullptr;
    }
  }
  return assignments;
}

std::string flag_of(std::string_view key) { return fmt::format("--{}", key); }

Option steps_option() { return {"--steps", "K", "Take K steps."}; }
Option until_option() {
  return {"--until", "T",
          "End exactly at time T: a number, 100yr, 2029-04-13, or in a box z=0 or a=1. One before "
          "the start runs backward."};
}
Option for_option() {
  return {"--for", "T",
          "Run for so long, wherever the clock stands. A negative time runs backward."};
}
Option json_option() { return {"--json", "", "Print one JSON object."}; }
Option force_option() { return {"--force", "", "Replace files that exist."}; }

void check_goal(const Arguments& arguments) {
  const auto has = [&](const char* flag) { return arguments.has(flag); };
  if (std::ranges::count_if(std::array{"--steps", "--until", "--for"}, has) != 1) {
    throw InputError("give exactly one of --steps K, --until T and --for T");
  }
  const auto units_for = [](const std::string& text) {
    return text.ends_with("/h") ? Units::cosmic : any_sized_units;
  };
  if (const auto span = arguments.text("--for"))
    horizon_from(arguments).end({.settings = {.units = units_for(*span)}});
  arguments.integer("--steps", non_negative);
  if (const auto until = arguments.text("--until"); until && !names_epoch(*until)) {
    parse_time("--until", *until, units_for(*until), Calendar{});
  }
}

const char* flag_of_end(const Arguments& arguments) {
  return arguments.has("--for") ? "--for" : "--until";
}

double until_from(const Arguments& arguments, const Scene& scene) {
  return horizon_from(arguments).end(scene);
}

void head_for(double until, const Arguments& arguments, Scene& scene) {
  if (until == scene.state.time) return;
  const bool earlier = until < scene.state.time;
  const char* flag = flag_of_end(arguments);
  const std::string direction = earlier ? "backward" : "forward";
  if (arguments.text("--direction").value_or(direction) != direction) {
    throw InputError(fmt::format("{} {} lies {} the start, t = {}, but --direction is {}", flag,
                                 *arguments.text(flag), earlier ? "before" : "after",
                                 time_text(scene.state.time, scene.settings),
                                 *arguments.text("--direction")));
  }
  if (earlier && scene.state.time != 0 && !arguments.has("--for") &&
      !arguments.has("--direction")) {
    print_note(fmt::format("The run starts at t = {}, and goes backward to --until {}.",
                           time_text(scene.state.time, scene.settings, 10),
                           arguments.text(flag).value_or("")));
  }
  if (earlier != (scene.settings.direction == TimeDirection::backward) || scene.prefers_spline) {
    apply_settings(scene, {{"direction", direction}});
  }
}

Goal goal_from(const Arguments& arguments, Scene& scene) {
  check_goal(arguments);
  if (const auto steps = arguments.integer("--steps", non_negative)) return {.steps = *steps};
  const double until = until_from(arguments, scene);
  head_for(until, arguments, scene);
  if (scene.settings.box > 0 && until < scene.state.time) print_note(warning_of_box_going_back);
  refuse_passes_of_joint_earth(scene, until);
  return {.until = until};
}

}  // namespace orrery
