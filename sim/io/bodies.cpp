#include "sim/io/bodies.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "sim/base/error.hpp"
#include "sim/io/elements/perturbers.hpp"
#include "sim/io/elements/placement.hpp"
#include "sim/io/formats.hpp"
#include "sim/io/gadget.hpp"
#include "sim/io/hdf5/hdf5.hpp"
#include "sim/io/horizons.hpp"
#include "sim/io/sweep_file.hpp"
#include "sim/io/trajectory_reader.hpp"
#include "sim/model/box.hpp"
#include "sim/model/dates.hpp"
#include "sim/model/softening.hpp"
#include "sim/model/validation.hpp"
#include "sim/physics/gravity.hpp"

namespace orrery {
namespace {

namespace fs = std::filesystem;

/// The settings that a file is read with. The others may be quantities, and wait for its units.
Settings settings_for_reading(Overrides stated) {
  std::erase_if(stated,
                [](const auto& one) { return one.first != "units" && one.first != "columns"; });
  return overridden({}, stated);
}

/// In solar units, as orbital elements are.
double gravity_for_elements(const Overrides& stated) {
  const double natural = unit_system(Units::solar).G;
  if (!stated.contains("G")) return natural;
  const Settings settings = overridden({.units = Units::solar}, stated);
  if (settings.units == Units::nbody) return natural;
  return settings.G * (natural / unit_system(settings.units).G);
}

Reading read_any_format(const fs::path& path, const Overrides& overrides,
                        const Conventions& conventions) {
  const Settings stated = settings_for_reading(overrides);
  if (is_sweep_file(path))
    throw InputError(path.string() + " holds the results of a sweep; `orrery info` describes it");
  if (hdf5::has_signature(path)) return read_gadget(path);
  const std::string bytes = read_file(path);
  return naming(path, [&] {
    return read_contents(path, bytes, stated.columns,
                         overrides.contains("units") ? std::optional(stated.units) : std::nullopt,
                         conventions.host);
  });
}

void take_notes(const Reading& reading, const fs::path& path, Scene& scene) {
  for (const std::string& note : reading.notes) {
    scene.notes.push_back(fmt::format("{}: {}.", path.string(), note));
  }
}

/// Bodies with a date and a known plane are in the solar system, whose axes are the ICRF's.
void take_date_and_frame(const Reading& reading, std::optional<ReferencePlane> plane,
                         Scene& scene) {
  if (lists(" astropy galpy ", reading.frame)) {
    scene.settings = overridden(scene.settings, {{"galactic-frame", reading.frame}});
  }
  if (!plane || !is_julian_date(reading.epoch.value_or(0))) {
    scene.elements_epoch = reading.epoch;
    return;
  }
  scene.epoch = reading.epoch;
  scene.view.analysis.pole = ecliptic_pole;
  const PlaneAxes axes(plane, scene);
  State& state = scene.state;
  for (std::size_t i = 0; i < state.size(); ++i)
    state.set_motion(i, axes.to_scene(state.motion_of(i)));
}

/// Moves bodies that are measured from the Sun into the run's Galactic frame, and says how.
std::string put_in_galaxy(State& bodies, Settings& settings) {
  if (settings.units == Units::nbody) {
    throw InputError("places on the sky need units with a size, such as --units galactic");
  }
  if (settings.galactic_frame == GalacticFrame::unstated)
    settings.galactic_frame = GalacticFrame::astropy;
  const Galactocentric from_sun(settings);
  for (std::size_t i = 0; i < bodies.size(); ++i)
    bodies.set_motion(i, from_sun(bodies.motion_of(i)));
  return fmt::format(
      "put the bodies about the Galaxy's centre in {}'s frame, with the Sun at x = {}",
      setting_text(settings, "galactic-frame"),
      format_quantity(from_sun({}).position.x, Quantity::length, settings.units));
}

void add_from_sky(Reading& reading, const std::string& component, Scene& scene) {
  if (scene.state.size() > 0 && scene.settings.galactic_frame == GalacticFrame::unstated) {
    throw InputError(fmt::format(
        "say which frame {} is in: --galactic-frame galpy if it turns anticlockwise about z, or "
        "astropy if clockwise",
        scene.name));
  }
  convert_units(reading.state, reading.sizes.value_or(UnitSizes{}), sizes_of(scene.settings.units));
  reading.notes.push_back(put_in_galaxy(reading.state, scene.settings));
  append_bodies(scene.state, reading.state, component);
}

void take_box(const BoxReading& box, const UnitSizes& sizes, Scene& scene) {
  const double side = box.side * (sizes.length / sizes_of(Units::cosmic).length);
  scene.settings = overridden(scene.settings, {{"box", fmt::format("{:.14g}", side)},
                                               {"cosmology", cosmology_text(box.cosmology)}});
  scene.state.time = universe_of(box.cosmology).at_scale(box.a).time;
  for (Vec3& position : scene.state.position) {
    for (int axis = 0; axis < 3; ++axis)
      position[axis] = within_period(position[axis], scene.settings.box);
  }
  scene.view.colour_by = ColourBy::density;
}

Scene scene_of(Reading reading, const fs::path& path, const Overrides& stated,
               const Conventions& conventions) {
  Scene scene;
  scene.description = reading.format;
  scene.choices = {.open = Control::all(),
                   .from_snapshot = reading.format == "gadget" || reading.format == "tipsy"};
  const bool orbiting = reading.orbits.has_value();
  if (orbiting)
    naming(path,
           [&] { place_about_own_centre(reading, gravity_for_elements(stated), conventions); });
  scene.state = std::move(reading.state);
  take_date_and_frame(reading, plane_of(reading, orbiting ? conventions : Conventions{}), scene);
  Settings& settings = scene.settings;
  settings.own_softening = reading.own_softening;
  settings.softening_law = reading.softening_law;
  scene.prefers_spline = reading.softening_law == SofteningLaw::spline;
  const Units stated_units = settings_for_reading(stated).units;
  if (reading.sizes) {
    // Going straight to the stated units rounds once.
    const bool direct = stated_units != Units::nbody && !reading.G && !reading.box;
    settings.units = direct ? stated_units : reading.units.value_or(nearest_units(*reading.sizes));
    convert_units(scene.state, *reading.sizes, sizes_of(settings.units));
    reading.notes.push_back(
        (orbiting || reading.from_sun ? "the run is in " : "it gives its units; the run is in ") +
        describe_units(settings.units));
  } else {
    settings.units = stated_units;
    if (stated.contains("units")) reading.G.reset();
    if (!stated.contains("units") && !stated.contains("G") && !reading.G) {
      reading.notes.emplace_back("it gives no units, so G = 1 (--units or --G says otherwise)");
    }
  }
  settings.G = reading.G.value_or(unit_system(settings.units).G);
  if (reading.box && reading.sizes)
    naming(path, [&] { take_box(*reading.box, *reading.sizes, scene); });
  if (!reading.forces.empty()) {
    settings.forces =
        naming(path, [&] { return parse_forces(reading.forces, {}, settings.units); });
    reading.notes.push_back("it asks for --with " + forces_text(settings.forces));
  }
  if (reading.from_sun) {
    // The Sun's place follows the stated milky-way.
    Settings galaxy = overridden(settings, stated);
    reading.notes.push_back(naming(path, [&] { return put_in_galaxy(scene.state, galaxy); }));
    settings.galactic_frame = galaxy.galactic_frame;
  }
  take_notes(reading, path, scene);
  return scene;
}

/// "halo 1 kpc, disc 0.4 kpc", or the range of all where there are no components or many.
std::string describe_softening(const State& state, Settings settings) {
  settings.own_softening = true;
  const SofteningLengths lengths(settings, state);
  const bool by_component = !state.component.empty() && state.components.size() <= 8;
  std::vector<Range> ranges(by_component ? state.components.size() : 1, {INFINITY, 0});
  for (std::size_t i = 0; i < state.size(); ++i) {
    Range& range = ranges[by_component ? state.component[i] : 0];
    range = {std::min(range.lowest, lengths[i]), std::max(range.highest, lengths[i])};
  }
  std::string text;
  for (std::size_t k = 0; k < ranges.size(); ++k) {
    const auto [least, most] = ranges[k];
    if (least > most) continue;
    text += fmt::format("{}{}{}{}", text.empty() ? "" : ", ",
                        by_component ? state.components[k].name + " " : "",
                        least < most ? fmt::format("{:.4g} to ", least) : "",
                        format_quantity(most, Quantity::length, settings.units));
  }
  return text;
}

void note_softening(Scene& scene, const fs::path& path, bool stated) {
  if (scene.state.softening.empty() || (stated && !scene.settings.own_softening)) return;
  const std::string lengths = describe_softening(scene.state, scene.settings);
  scene.notes.push_back(
      scene.settings.own_softening
          ? fmt::format("{}: the bodies have their own softening lengths, {}{}.", path.string(),
                        lengths, stated ? "" : " (--softening sets others)")
          : fmt::format("{}: --softening own would use its softening lengths, {}.", path.string(),
                        lengths));
}

Scene last_frame(const fs::path& path) {
  const TrajectoryReader reader(path);
  Scene scene = reader.scene(reader.frames() - 1);
  scene.description = "trajectory";
  scene.choices = {
      .open = scene.settings.control, .step_for = scene.settings.integrator, .has_precision = true};
  scene.notes.push_back(fmt::format("{}: took its last frame, at t = {}.", path.string(),
                                    time_text(scene.state.time, scene.settings)));
  return scene;
}

}  // namespace

Scene read_bodies(const fs::path& path, const Overrides& stated, const Conventions& conventions) {
  const bool recorded = is_trajectory(path);
  Scene scene =
      recorded ? last_frame(path)
               : scene_of(read_any_format(path, stated, conventions), path, stated, conventions);
  scene.name = path.filename().string();
  naming(path, [&] {
    if (scene.description != "table" && scene.description != "npy" &&
        !settings_for_reading(stated).columns.empty()) {
      throw InputError("--columns is for tables, and this is none");
    }
    const GalacticFrame own_frame = scene.settings.galactic_frame;
    const std::string own_word = setting_text(scene.settings, "galactic-frame");
    apply_settings(scene, stated);
    if (scene.settings.galactic_frame == GalacticFrame::unstated)
      scene.settings.galactic_frame = own_frame;
    if (own_frame != GalacticFrame::unstated && scene.settings.galactic_frame != own_frame) {
      throw InputError(
          fmt::format("it says that it is in {}'s frame, and --galactic-frame converts no "
                      "positions; leave the flag out",
                      own_word));
    }
    validate(scene.settings);
    validate(scene.state);  // bodies at one point matter only to a run
    if (!recorded) require_galactic_frame(scene.settings, scene.state);
    if (!std::isfinite(scene.state.time)) throw InputError("its time is not finite");
  });
  if (!recorded) note_softening(scene, path, stated.contains("softening"));

  return scene;
}

std::optional<HorizonsTable> horizons_table_in(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return std::nullopt;  // a pipe can be read only once
  std::string start(longest_horizons_header, '\0');
  std::ifstream(path).read(start.data(), std::ssize(start));
  if (!is_horizons(start)) return std::nullopt;
  const std::string text = read_file(path);
  HorizonsTable table = naming(path, [&] { return read_horizons(text); });
  return table.central_mass ? std::nullopt : std::optional(std::move(table));
}

void add_from_file(Scene& scene, const fs::path& path, const Conventions& conventions) {
  if (names_perturbers(path)) {
    return naming(path, [&] {
      Reading reading = perturbers_for(scene);
      place_in_scene(reading, path.string(), {.orbits = Orbits::primary}, scene);
      take_notes(reading, path, scene);
    });
  }
  const std::string text = read_file(path);
  naming(path, [&] {
    if (is_horizons(text)) return add_body(scene, read_horizons(text));
    Reading reading =
        hdf5::has_signature(path) ? Reading{} : read_contents(path, text, {}, {}, conventions.host);
    if (reading.from_sun) {
      add_from_sky(reading, path.stem().string(), scene);
    } else if (reading.orbits) {
      leave_out_perturbers(reading, scene);
      place_in_scene(reading, path.stem().string(), conventions, scene);
    } else {
      throw InputError(
          "--add takes orbital elements, places on the sky, a Horizons table or a file of "
          "Mercury's");
    }
    take_notes(reading, path, scene);
  });
}

}  // namespace orrery
