#include "sim/io/conversion.hpp"

#include <fmt/core.h>

#include <cmath>

#include "sim/model/softening.hpp"

namespace orrery {
namespace {

/// What each kind of number is multiplied by.
struct Factors {
  double length, mass, velocity, time;

  Factors(const UnitSizes& from, const UnitSizes& to)
      : length(ratio(from.length, to.length)),
        mass(ratio(from.mass, to.mass)),
        velocity(ratio(from.velocity, to.velocity)),
        time(ratio(from.time(), to.time())) {}

  static double ratio(double from, double to) {
    return std::abs(from / to - 1) < 1e-14 ? 1 : from / to;
  }
};

/// Sizes in which G is `G`, for lengths and masses of the given sizes.
UnitSizes sizes_for_gravity(double G, double length, double mass) {
  return {length, mass, std::sqrt(si::gravitational_constant * mass / (G * length))};
}

void convert_units(Force& force, Units from, Units to, const Factors& by) {
  for (const ForceParameter& parameter : force.row().parameters) {
    // The usual values are in SI, which says nothing in `nbody` units.
    const bool needed = to == Units::nbody && parameter.usual;
    if (!needed && !force.parameters.contains(parameter.name)) continue;
    const double value = force.value(parameter, from);
    force.parameters[std::string(parameter.name)] =
        value * parameter.dimension.size(by.length, by.mass, by.time);
  }
}

}  // namespace

UnitSizes sizes_of(Units units) {
  const UnitSystem& system = unit_system(units);
  return {system.metres, system.kilograms, system.metres / system.seconds};
}

Units nearest_units(const UnitSizes& sizes) {
  if (sizes.length < 0.1 * si::astronomical_unit) return Units::si;
  if (sizes.length < 0.01 * si::parsec) return Units::solar;
  return sizes.length < 100 * si::parsec ? Units::cluster : Units::galactic;
}

void convert_units(State& state, const UnitSizes& from, const UnitSizes& to) {
  const Factors by(from, to);
  for (double& mass : state.mass) mass *= by.mass;
  for (double& radius : state.radius) radius *= by.length;
  for (double& softening : state.softening) softening *= by.length;
  for (Vec3& position : state.position) position *= by.length;
  for (Vec3& velocity : state.velocity) velocity *= by.velocity;
  for (Merger& merger : state.mergers) {
    merger.time *= by.time;
    merger.lost_energy *= by.mass * by.velocity * by.velocity;
  }
  for (Removal& removal : state.removals) {
    removal.time *= by.time;
    removal.mass *= by.mass;
    removal.energy *= by.mass * by.velocity * by.velocity;
  }
  for (Warning& warning : state.warnings) warning.time *= by.time;
  state.method_changes.clear();  // their values are text, in the old units
  for (Stop& stop : state.stops) {
    stop.time *= by.time;
    stop.distance *= by.length;
  }
  state.time *= by.time;
  state.time_residual = 0;
  state.integrator_memory = {};
}

void convert_units(Scene& scene, Units to) {
  Settings& settings = scene.settings;
  if (settings.units == to) return;
  if (settings.units == Units::cosmic || to == Units::cosmic)
    throw InputError(
        "a box stays in cosmic units, and nothing else is converted to them; to start one from "
        "bodies of your own, write them as a GADGET snapshot, or in Python assign them to those of "
        "cosmic-web");
  UnitSizes old_sizes = sizes_of(settings.units);
  UnitSizes new_sizes = sizes_of(to);
  double strength = 1;  // of G, relative to nature's
  if (settings.units == Units::nbody) {
    old_sizes = sizes_for_gravity(settings.G, new_sizes.length, new_sizes.mass);
  } else if (to == Units::nbody) {
    const double total = scene.state.total_mass();
    new_sizes = sizes_for_gravity(unit_system(settings.units).G / settings.G, old_sizes.length,
                                  old_sizes.mass * (total > 0 ? total : 1));
    scene.epoch.reset();
    scene.elements_epoch.reset();
  } else {
    strength = settings.G / unit_system(settings.units).G;
  }
  convert_units(scene.state, old_sizes, new_sizes);
  const Factors by(old_sizes, new_sizes);
  for (Force& force : settings.forces) convert_units(force, settings.units, to, by);
  settings.units = to;
  settings.G = strength * unit_system(to).G;
  settings.dt *= by.time;
  settings.softening *= by.length;
  for (auto& [name, length] : settings.component_softening) length *= by.length;
  settings.remove_beyond *= by.length;
  settings.stop_on.escape *= by.length;
  settings.stop_on.encounter *= by.length;
  if (auto& until = scene.choices.own_method_until) *until *= by.time;
  View& view = scene.view;
  view.radius *= by.length;
  view.centre *= by.length;
  view.box.slice *= by.length;
  view.box.flight *= by.length;
  for (double* time : {&view.speed, &view.duration, &view.trail}) *time *= by.time;
  if (view.histogram) {
    for (double& end : *view.histogram) end *= by.length;
  }
}

void apply_settings(Scene& scene, Overrides stated) {
  const Units from = scene.settings.units;
  const Units to = overridden(scene.settings, stated).units;
  if (to != from) {
    convert_units(scene, to);
    const bool sized = from != Units::nbody && to != Units::nbody;
    scene.notes.push_back(
        fmt::format("Converted from {} to {}{}.", describe_units(from), describe_units(to),
                    sized ? "" : ": lengths keep their numbers, and orbits their shapes"));
  }
  stated.erase("units");  // which would also reset G
  const Settings before = scene.settings;
  scene.settings = overridden(scene.settings, stated);
  for (const SettingRow& row : setting_rows()) {
    if (row.fixed != Fixed::with_the_box || row.get(scene.settings) == row.get(before)) continue;
    throw InputError(fmt::format(
        "--{} is for a new start, such as that of cosmic-web; these bodies cannot be given another",
        row.key));
  }
  Choices& choices = scene.choices;
  choices.open = without(choices.open, stated);
  if (choices.own_method_until && !same_problem(before, scene.settings))
    choices.own_method_until = 0;
  if (stated.contains("softening-law")) scene.prefers_spline = false;
  if (scene.prefers_spline) {
    if (const auto note = prefer_spline(scene.settings, scene.state)) scene.notes.push_back(*note);
  }
  if (scene.settings.direction != before.direction || !same_memory(before, scene.settings)) {
    scene.state.integrator_memory = {};
  }
}

std::string frame_of(const Settings& settings, const std::optional<Calendar>& calendar) {
  if (calendar && calendar->in_icrf) return "equatorial";
  const bool galactic = settings.galactic_frame != GalacticFrame::unstated;
  return galactic ? setting_text(settings, "galactic-frame") : "";
}

std::string describe_units(Units units) {
  const UnitSystem& system = unit_system(units);
  std::string name = setting_text({.units = units}, "units") + " units";
  if (units == Units::nbody) return name;
  return fmt::format("{} ({}, {}, {})", name, system.length, system.velocity, system.mass);
}

}  // namespace orrery
