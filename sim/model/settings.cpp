// The table of settings, which the command line, scene files, trajectories and the panel all read.

#include "sim/model/settings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/model/box.hpp"
#include "sim/model/softening.hpp"
#include "sim/physics/quantity.hpp"

namespace orrery {
namespace {

std::string flag(std::string_view key) { return fmt::format("--{}", key); }

template <class Enum>
SettingRow choice(std::string_view key, Enum Settings::*field,
                  const std::vector<std::string_view>& names, std::string_view help) {
  const auto get = [=](const Settings& settings) {
    return std::string(names.at(static_cast<std::size_t>(settings.*field)));
  };
  const auto set = [=](Settings& settings, std::string_view text) {
    const auto found = std::find(names.begin(), names.end(), text);
    if (found == names.end()) {
      throw InputError(
          fmt::format("--{} must be one of {}, not '{}'", key, fmt::join(names, ", "), text));
    }
    settings.*field = static_cast<Enum>(found - names.begin());
  };
  return {key, SettingRow::Type::choice, help, names, get, set};
}

template <class Number>
SettingRow number(std::string_view key, Number Settings::*field, Range range, std::string_view help,
                  Dimension dimension = {}) {
  const auto get = [=](const Settings& settings) { return fmt::to_string(settings.*field); };
  const auto set = [=](Settings& settings, std::string_view text) {
    if constexpr (std::is_integral_v<Number>) {
      settings.*field = parse_integer(flag(key), text, range);
    } else {
      settings.*field = parse_quantity(flag(key), text, dimension, settings.units, range);
    }
  };
  const auto type =
      std::is_integral_v<Number> ? SettingRow::Type::integer : SettingRow::Type::number;
  return {key, type, help, {}, get, set, range};
}

SettingRow text(std::string_view key, std::string_view form, decltype(SettingRow::get) get,
                decltype(SettingRow::set) set, std::string_view help) {
  return {key, SettingRow::Type::text, help, {}, std::move(get), std::move(set), {}, form};
}

SettingRow fixed(Fixed when, SettingRow row) {
  row.fixed = when;
  return row;
}

template <class Row>
std::string summaries(std::span<const Row> rows) {
  std::vector<std::string> all;
  for (const Row& row : rows) all.push_back(fmt::format("{} ({})", row.name, row.summary));
  return listed({all.begin(), all.end()}, "or");
}

/// An empty text is one item, so that it is refused like any other that is unknown.
std::vector<std::string_view> items_of(std::string_view list) {
  return pieces(list, ',').empty() ? std::vector{list} : pieces(list, ',');
}

std::string stop_rules_text(const Settings& settings) {
  const StopRules& rules = settings.stop_on;
  std::vector<std::string> parts;
  if (rules.escape > 0) parts.push_back(fmt::format("escape={}", rules.escape));
  if (rules.encounter > 0) {
    parts.push_back(fmt::format("encounter={}{}{}", fmt::join(rules.bodies, ":"),
                                rules.bodies.empty() ? "" : ":", rules.encounter));
  }
  if (rules.collision) parts.emplace_back("collision");
  return parts.empty() ? "none" : fmt::to_string(fmt::join(parts, ","));
}

void set_stop_rules(Settings& settings, std::string_view value) {
  StopRules rules;
  for (const std::string_view part : items_of(value)) {
    const std::string_view distance = part.substr(part.find('=') + 1);
    if (part.starts_with("escape=")) {
      rules.escape =
          parse_quantity("--stop-on escape", distance, dimension::length, settings.units, positive);
    } else if (part.starts_with("encounter=")) {
      const std::vector<std::string_view> words = pieces(distance, ':');
      constexpr std::size_t longest = 250;
      if (words.size() > 3 || distance.size() > longest || rules.encounter > 0)
        throw InputError("--stop-on takes one encounter, as D, BODY:D or BODY:OTHER:D");
      rules.encounter = parse_quantity("--stop-on encounter", words.empty() ? "" : words.back(),
                                       dimension::length, settings.units, positive);
      std::transform(words.begin(), words.end() - 1, std::back_inserter(rules.bodies), body_word);
    } else if (part == "collision") {
      rules.collision = true;
    } else if (part != "none") {
      throw InputError(
          fmt::format("--stop-on takes escape=R, encounter=D, collision or none, not '{}'", part));
    }
  }
  settings.stop_on = rules;
}

constexpr std::array<std::pair<std::string_view, bool Control::*>, 6> control_keys{{
    {"integrator", &Control::integrator},
    {"dt", &Control::dt},
    {"levels", &Control::levels},
    {"solver", &Control::solver},
    {"eta", &Control::eta},
    {"neighbours", &Control::neighbours},
}};

std::string control_text(const Settings& settings) {
  std::vector<std::string_view> keys;
  for (const auto& [key, member] : control_keys) {
    if (settings.control.*member) keys.push_back(key);
  }
  return keys.empty() ? "none" : fmt::to_string(fmt::join(keys, ","));
}

void set_control(Settings& settings, std::string_view value) {
  Control control;
  for (const std::string_view part : items_of(value)) {
    const auto found = std::find_if(control_keys.begin(), control_keys.end(),
                                    [&](const auto& one) { return one.first == part; });
    if (found != control_keys.end()) {
      control.*found->second = true;
    } else if (part != "none") {
      throw InputError(fmt::format("--control takes none or any of {}, not '{}'",
                                   control_text({.control = Control::all()}), part));
    }
  }
  settings.control = control;
}

std::vector<SettingRow> model_rows() {
  static const std::string forces_help =
      fmt::format("One more force: {}. none leaves out the scene's own.", summaries(force_rows()));
  return {
      fixed(Fixed::once_loaded,
            choice("units", &Settings::units,
                   {"nbody", "solar", "cluster", "galactic", "si", "cosmic"},
                   "nbody (G = 1), solar (au, day, Msun), cluster (pc, km/s, Msun), galactic (kpc, "
                   "km/s, 1e10 Msun), si, or for a box cosmic (Mpc/h, km/s, 1e10 Msun/h).")),
      number("G", &Settings::G, positive,
             "The gravitational constant; follows from the units unless given.",
             dimension::gravity),
      text("softening", "X|own|NAME=X,...", softening_text, set_softening,
           "Softening length: gravity levels off inside it. 0 is Newton's law. Give one "
           "for all, own for the bodies' own, or one for each component: halo=0.4,disc=0.1."),
      choice("softening-law", &Settings::softening_law, {"plummer", "spline"},
             "How gravity is softened. spline is Newton's law beyond 2.8 lengths, as in GADGET; a "
             "snapshot takes its own code's."),
      text(
          "with", "NAME[:KEY=VALUE,...]",
          [](const Settings& settings) { return forces_text(settings.forces); },
          [](Settings& settings, std::string_view value) {
            settings.forces = parse_forces(value, settings.forces, settings.units);
          },
          forces_help),
      choice("galactic-frame", &Settings::galactic_frame, {"auto", "astropy", "galpy"},
             "The Milky Way's axes, which its bar follows: the Sun is at negative x for astropy, "
             "and at positive x for galpy. auto takes astropy for places on the sky."),
      choice("collisions", &Settings::collisions, {"none", "merge"},
             "merge joins bodies whose radii touch, conserving mass and momentum."),
      number("remove-beyond", &Settings::remove_beyond, non_negative,
             "Takes out every body that gets this far from the centre of the others; 0 takes none.",
             dimension::length),
      text(
          "stop-on", "escape=R,encounter=D,collision", stop_rules_text, set_stop_rules,
          "Ends the run once a body is R from the others' centre, two come within D of each other, "
          "or two touch. Give any of escape=R, encounter=D and collision, or none. "
          "encounter=BODY:D and encounter=BODY:OTHER:D heed only those."),
      choice("direction", &Settings::direction, {"forward", "backward"},
             "Of time: backward finds where the bodies came from."),
      fixed(Fixed::with_the_box,
            number("box", &Settings::box, {0, 1e5},
                   "The comoving side of a periodic, expanding box, in Mpc/h; 0 is open space.",
                   dimension::length)),
      fixed(Fixed::with_the_box,
            text(
                "cosmology", "KEY=VALUE,...",
                [](const Settings& settings) { return cosmology_text(settings.cosmology); },
                [](Settings& settings, std::string_view value) {
                  set_cosmology(settings.cosmology, value);
                },
                "Of a box: omega_m, omega_lambda, h, w0 and wa, and for its first ripples omega_b, "
                "n_s and sigma_8.")),
  };
}

std::vector<SettingRow> method_rows() {
  static const std::string integrator_help =
      fmt::format("How a step is taken: {}.", summaries(integrator_rows()));
  return {
      {"integrator", SettingRow::Type::choice, integrator_help, names_in(integrator_rows()),
       [](const Settings& settings) { return settings.integrator; },
       [](Settings& settings, std::string_view name) {
         settings.integrator = integrator_row(name).name;
       }},
      number("dt", &Settings::dt, positive, "The time step, such as 0.01 or 4day.",
             dimension::time),
      number("levels", &Settings::levels, {0, most_levels},
             "With leapfrog, each body halves --dt up to so many times, as it needs."),
      choice("solver", &Settings::solver, {"direct", "tree", "mesh"},
             "direct sums every pair; tree groups distant bodies, for N log N work and a small "
             "error. In a box, tree adds to a mesh, and mesh is that alone."),
      number("theta", &Settings::theta, {0.05, 1},
             "The tree's opening angle: smaller is slower and more accurate."),
      number("eta", &Settings::eta, {1e-5, 0.1},
             "Of the steps of hermite and of --levels, which go as its square root: smaller is "
             "slower and more accurate."),
      choice("neighbours", &Settings::neighbours, {"auto", "on", "off"},
             "Whether hermite sums far stars less often than near ones: quicker, and less "
             "accurate. auto does for a cluster of 16,384 stars or more."),
      number("tolerance", &Settings::tolerance, {1e-15, 1},
             "Tightens or loosens every method that chooses its own steps. For planets it is about "
             "the error that an orbit may gain in a turn, as a share of its size."),
      text("control", "KEY,...|none", control_text, set_control,
           "The settings that Orrery may correct during the run; by default those that it chose. "
           "none keeps the method that the run starts with."),
  };
}

std::vector<SettingRow> execution_rows() {
  return {
      choice("device", &Settings::device, {"auto", "cpu", "gpu"},
             "Where the forces are computed; auto takes the faster side for this many bodies."),
      choice("precision", &Settings::precision, {"double", "single", "mixed"},
             "About 16 digits or about 7, for state and arithmetic alike. mixed keeps the state in "
             "double and gravity's pair terms in single."),
      choice("rounding", &Settings::rounding, {"fast", "fused", "separate", "truncated"},
             "How a*b + c is rounded: fused once (FMA on), separate twice (FMA off), truncated as "
             "on GPUs of 2009. Those three give the same bits on every CPU and GPU; fast gives "
             "that up for speed."),
      choice("kernel", &Settings::kernel, {"tuned", "tiled", "global", "serial"},
             "The direct sum's code: tuned is fastest. For teaching: tiled (GPU, shared memory), "
             "global (GPU, none) and serial (CPU, a plain double loop on one thread)."),
      number("threads", &Settings::threads, {0, 1024}, "CPU threads; 0 uses every core."),
  };
}

std::vector<SettingRow> source_rows() {
  return {
      fixed(Fixed::once_loaded, number("bodies", &Settings::bodies, {1, max_bodies},
                                       "How many bodies a generated scene has; by default a number "
                                       "that suits this machine.")),
      fixed(Fixed::once_loaded, number("seed", &Settings::seed, non_negative,
                                       "Seeds a generated scene's random numbers.")),
      fixed(Fixed::once_loaded,
            text(
                "columns", "TEXT", [](const Settings& settings) { return settings.columns; },
                [](Settings& settings, std::string_view value) { settings.columns = value; },
                "The order of a table's columns, such as x,y,z,vx,vy,vz,mass.")),
      fixed(Fixed::with_the_box,
            text(
                "spectrum", "FILE", [](const Settings& settings) { return settings.spectrum; },
                [](Settings& settings, std::string_view value) { settings.spectrum = value; },
                "A table of k and P at z = 0, as CAMB and CLASS write it, for the ripples of a new "
                "box.")),
  };
}

std::vector<SettingRow> make_rows() {
  std::vector<SettingRow> rows;
  const auto add = [&](SettingGroup group, const std::vector<SettingRow>& members) {
    for (const SettingRow& row : members) rows.emplace_back(row).group = group;
  };
  add(SettingGroup::model, model_rows());
  add(SettingGroup::method, method_rows());
  add(SettingGroup::execution, execution_rows());
  add(SettingGroup::source, source_rows());
  return rows;
}

}  // namespace

bool same_forces(const Settings& a, const Settings& b) {
  // A box's budget is part of its integrator's memory, which these would lose.
  const bool same_budget = a.box == 0 || (a.solver == b.solver && a.direction == b.direction &&
                                          a.cosmology == b.cosmology);
  return same_budget && a.G == b.G && a.forces == b.forces &&
         a.galactic_frame == b.galactic_frame && softening_text(a) == softening_text(b) &&
         a.softening_law == b.softening_law;
}

bool same_problem(const Settings& a, const Settings& b) {
  return same_forces(a, b) && a.collisions == b.collisions && a.integrator == b.integrator &&
         a.levels == b.levels && a.tolerance == b.tolerance;
}

bool same_memory(const Settings& a, const Settings& b) {
  // An adaptive integrator's is only a first guess, unless another may have taken its place.
  const bool guess = integrator_of(b).adaptive && !a.control.integrator;
  return (a.precision == b.precision || a.box > 0) && (guess || same_forces(a, b));
}

std::span<const SettingRow> setting_rows() {
  static const std::vector<SettingRow> rows = make_rows();
  return rows;
}

bool is_setting(std::string_view key) {
  return std::any_of(setting_rows().begin(), setting_rows().end(),
                     [&](const SettingRow& row) { return row.key == key; });
}

const SettingRow& setting_row(std::string_view key) {
  for (const SettingRow& row : setting_rows()) {
    if (row.key == key) return row;
  }
  std::vector<std::string_view> keys;
  for (const SettingRow& row : setting_rows()) keys.push_back(row.key);
  throw InputError(
      fmt::format("unknown setting '{}'; did you mean '{}'?", key, nearest_word(key, keys)));
}

std::string setting_text(const Settings& settings, std::string_view key) {
  return setting_row(key).get(settings);
}

Overrides differences(const Settings& before, const Settings& after) {
  Overrides changed;
  for (const SettingRow& row : setting_rows()) {
    if (row.get(before) != row.get(after)) changed.emplace(row.key, row.get(after));
  }
  return changed;
}

Control without(Control control, const Overrides& stated) {
  for (const auto& [key, member] : control_keys) {
    if (stated.contains(key)) control.*member = false;
  }
  if (stated.contains("dt") || stated.contains("levels")) control.integrator = false;
  if (stated.contains("dt") || stated.contains("integrator")) control.levels = false;
  return control;
}

Settings overridden(Settings settings, const Overrides& overrides) {
  // The units come first, since quantities are converted to them.
  if (const auto units = overrides.find("units"); units != overrides.end()) {
    setting_row("units").set(settings, units->second);
  }
  const bool was_open = settings.box == 0;
  for (const auto& [key, value] : overrides) setting_row(key).set(settings, value);
  if (was_open && settings.box > 0) take_method_of_box(settings, overrides);
  if (!overrides.contains("control")) settings.control = without(settings.control, overrides);
  if (overrides.contains("units") && !overrides.contains("G")) {
    settings.G = unit_system(settings.units).G;
  }
  if (settings.levels > 0 && integrator_row(settings.integrator).with_levels == nullptr) {
    if (!overrides.contains("levels")) {
      if (!overrides.contains("dt")) settings.dt = shortest_step(settings);
      settings.levels = 0;
    } else if (!overrides.contains("integrator")) {
      settings.integrator =
          std::ranges::find_if(integrator_rows(), &IntegratorRow::with_levels)->name;
    }
  }
  return settings;
}

Settings stand_in_for_source(const Overrides& stated) {
  const bool needs_box = std::ranges::any_of(stated, [](const auto& one) {
    const auto& [key, value] = one;
    return (is_setting(key) && setting_row(key).fixed == Fixed::with_the_box) ||
           (key == "solver" && value == "mesh") || value.ends_with("/h");
  });
  if (!needs_box) return {.units = any_sized_units};
  return overridden({}, {{"units", "cosmic"}, {"box", "1"}});
}

}  // namespace orrery
