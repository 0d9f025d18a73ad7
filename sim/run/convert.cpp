#include "sim/run/convert.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <functional>

#include "sim/base/error.hpp"
#include "sim/io/bodies.hpp"
#include "sim/io/elements/placement.hpp"
#include "sim/io/gadget.hpp"
#include "sim/io/table/table.hpp"
#include "sim/io/trajectory_reader.hpp"
#include "sim/io/xdmf.hpp"
#include "sim/model/coefficients.hpp"
#include "sim/model/dates.hpp"
#include "sim/model/softening.hpp"
#include "sim/run/note.hpp"
#include "sim/run/observe/observing_times.hpp"
#include "sim/run/page.hpp"
#include "sim/run/shared_options.hpp"
#include "sim/scenes/catalogue.hpp"

namespace orrery {
namespace {

std::string format_of(const Arguments& arguments) {
  if (const auto stated = arguments.text("--to")) {
    for (const char* format : {"csv", "elements", "gadget", "xdmf", "html"}) {
      if (stated == format) return format;
    }
    throw InputError(
        fmt::format("--to must be one of csv, elements, gadget, xdmf, html, not '{}'", *stated));
  }
  const std::filesystem::path out = *arguments.text("OUT");
  const std::string extension = lower_case(out.extension().string());
  if (extension == ".csv") return "csv";
  if (extension == ".hdf5" || extension == ".h5") return "gadget";
  if (extension == ".xdmf") return "xdmf";
  if (extension == ".html" || extension == ".htm") return "html";
  throw InputError(fmt::format(
      "{} does not end in .csv, .hdf5, .xdmf or .html; give its format with --to", out.string()));
}

/// The values of --frame that count a trajectory's frames, or else those that name a plane.
Arguments with_frames(const Arguments& arguments, bool counted) {
  std::vector<std::string> values = arguments.all("--frame");
  std::erase_if(values, [&](const std::string& one) { return one.starts_with('e') == counted; });
  if (values.size() > 1) throw InputError("--frame takes one number and one plane at most");
  return arguments.with("--frame", std::move(values));
}

Scene load_frame(const Arguments& arguments, const Source& source) {
  const TrajectoryReader reader(source.name);
  const auto count = static_cast<std::int64_t>(reader.frames());
  const std::int64_t k =
      *arguments.integer("--frame", {static_cast<double>(-count), static_cast<double>(count - 1)});
  Scene scene = reader.scene(k < 0 ? count + k : k);
  apply_settings(scene, source.settings);
  amend(scene, source);
  print_notes(scene);
  return scene;
}

void require_writable(const Scene& scene, const std::string& format) {
  if (format == "elements" && scene.settings.box > 0)
    throw InputError("the bodies of a box have no orbital elements; give --to csv or gadget");
}

Scene load_at(const Arguments& arguments, Source source, const StopFlag& stop) {
  source.ranks = 1;  // since it may have to be run there
  const Timeline timeline(std::move(source), stop);
  require_writable(timeline.scene(), format_of(arguments));
  const std::vector<double> times = listed_times(*arguments.text("--at"), timeline.scene());
  if (times.size() != 1) throw InputError("convert writes one moment, so --at takes one time");
  return timeline.scene_at(times.front(), stop);
}

/// Those still in the run, with the softening lengths that are in force.
State bodies_to_write(const State& state, const Settings& settings) {
  State bodies = survivors(state);
  // One length for all is a setting, and is written only in place of lengths that it overrides.
  const SofteningLengths lengths(settings, bodies);
  if (lengths.greatest() == 0 ||
      (lengths.all_equal() && bodies.softening.empty() && settings.box == 0))
    return bodies;
  std::vector<double> in_force(bodies.size());
  for (std::size_t i = 0; i < bodies.size(); ++i) in_force[i] = lengths[i];
  bodies.softening = std::move(in_force);
  return bodies;
}

void write_snapshot(const Scene& scene, OutputFile& out) {
  const Settings& settings = scene.settings;
  const Vec3 offset =
      write_gadget(bodies_to_write(scene.state, settings), settings, out, calendar_of(scene));
  if (offset != Vec3{}) {
    print_note(
        fmt::format("The bodies do not surround the origin, so for yt they are moved by ({}, {}, "
                    "{}) into a box.",
                    offset.x, offset.y, offset.z));
  }
  const auto is_gas = [](const Component& one) { return lower_case(one.name) == "gas"; };
  if (std::ranges::any_of(scene.state.components, is_gas))
    print_note("Orrery keeps no temperatures, so the gas is written with an internal energy of 0.");
  if (!scene.state.radius.empty() || has_coefficients(scene.state))
    print_note("A snapshot cannot hold the bodies' radii, beta, A1, A2 or A3.");
  if (settings.units != Units::nbody) return;
  print_note(
      fmt::format("The numbers have no units (G = {}); other programs will take them for {}.",
                  settings.G, describe_units(Units::galactic)));
}

void write_elements(const Scene& scene, bool ecliptic, Conventions conventions, OutputFile& out) {
  const Settings& settings = scene.settings;
  const State bodies = survivors(scene.state);
  const std::optional<Calendar> calendar = calendar_of(scene);
  if (ecliptic && !(calendar && calendar->in_icrf)) {
    throw InputError("--ecliptic is for bodies in the ICRF, such as those of solar-system");
  }
  if (ecliptic) conventions.frame = ReferencePlane::ecliptic;
  conventions.orbits = orbits_in(scene, conventions.orbits);
  const std::vector<std::size_t> degenerate =
      write_elements_csv(bodies, settings, calendar, conventions, out);
  if (!degenerate.empty()) {
    print_note(fmt::format(
        "The table cannot be read back: {} is on a straight line{}, which elements do not "
        "describe.",
        body_label(bodies, degenerate.front()),
        degenerate.size() > 1 ? fmt::format(", like {} more", degenerate.size() - 1) : ""));
  }
  if (!bodies.radius.empty() || !bodies.softening.empty() || has_coefficients(bodies)) {
    print_note("Radii, softening lengths, beta and A1 to A3 are left out; --to csv keeps them.");
  }
  if (settings.units == Units::nbody) {
    print_note(fmt::format("The numbers have no units: read them with --G {}.", settings.G));
  } else if (settings.G != unit_system(settings.units).G) {
    print_note(fmt::format("A table cannot hold G: read it with --units {} --G {}.",
                           setting_text(settings, "units"), settings.G));
  }
}

/// Writes OUT from the scene that `load` gives, once the arguments have been found good. A page
/// takes what `fill` gives.
void convert_from(const Arguments& arguments, const std::function<Scene(Source)>& load,
                  const std::function<PageContents(const Source&)>& fill) {
  const std::string format = format_of(arguments);
  const std::string path = *arguments.text("OUT");
  protect_recorded_source(arguments, path);
  const OutputClaim claim(path, arguments.has("--force"));
  Source source = source_from(with_frames(arguments, false));
  source.ranks = 0;
  if (takes_one_moment(arguments) && format == "xdmf")
    throw InputError("XDMF describes every frame, and takes no --frame or --at");
  if (arguments.has("--ecliptic") && format != "elements") {
    throw InputError("--ecliptic needs --to elements");
  }

  if (format == "html") {
    const Page page(arguments.text("--page"));
    return write_file(path, page.holding(fill(source)), arguments.has("--force"));
  }

  std::optional<Scene> scene;
  if (format != "xdmf") scene = load(source);
  if (scene) require_writable(*scene, format);
  OutputFile out(path, arguments.has("--force"));
  if (scene && format == "elements") {
    write_elements(*scene, arguments.has("--ecliptic"), source.conventions, out);
  } else if (scene && format == "gadget") {
    write_snapshot(*scene, out);
  } else if (scene) {
    write_table(scene->state, scene->settings, calendar_of(*scene), out);
  } else {
    write_xdmf(source.name, out);
  }
  out.commit();
}

}  // namespace

void write_table(const State& state, const Settings& settings,
                 const std::optional<Calendar>& calendar, OutputFile& out) {
  const State bodies = bodies_to_write(state, settings);
  write_csv(bodies, settings, calendar, out);
  if (settings.box > 0)
    return print_note(
        "A table cannot hold a box; to go on from it, keep a trajectory or a snapshot.");
  if (settings.softening_law == SofteningLaw::spline && !bodies.softening.empty()) {
    print_note("A table cannot hold the softening law: read it with --softening-law spline.");
  }
  if (settings.G != unit_system(settings.units).G) {
    print_note(fmt::format("A table cannot hold G: read it with --G {}.", settings.G));
  }
}

std::vector<Option> convert_options() {
  return with_source_options(
      {{.name = "OUT", .help = "The file to write.", .required = true},
       {.name = "--frame",
        .value = "K|ecliptic|equatorial",
        .help = "Which frame of a trajectory, from 0; -1, the default, is the last. A word is the "
                "plane of elements.",
        .repeatable = true},
       {"--at", "T", "The moment, such as 5yr, 2029-04-13 or z=1. Orrery runs there if need be."},
       {"--to", "csv|elements|gadget|xdmf|html",
        "The format, if the name of OUT does not tell it. elements are each body's orbit."},
       {"--ecliptic", "",
        "Write elements from the ecliptic of J2000, whatever --frame says of the input."},
       {"--page", "FILE", "The orrery.html to fill, in place of the one that came with Orrery."},
       force_option()},
      true);
}

bool makes_page(const Arguments& arguments) { return format_of(arguments) == "html"; }

bool takes_one_moment(const Arguments& arguments) {
  return arguments.has("--at") || with_frames(arguments, true).has("--frame");
}

void convert(const Arguments& arguments, const StopFlag& stop) {
  const Arguments counted = with_frames(arguments, true);
  const bool at = arguments.has("--at");
  if (at && counted.has("--frame")) throw InputError("give --at or a --frame's number, not both");
  const auto load = [&](const Source& source) {
    if (at) return load_at(arguments, source, stop);
    return counted.has("--frame") ? load_frame(counted, source) : load_and_report(source);
  };
  convert_from(
      arguments,
      [&](Source source) {
        source.horizon.kind = Horizon::Kind::unknown;
        return load(source);
      },
      [&](const Source& source) {
        // One frame of a long trajectory is small.
        if (!takes_one_moment(arguments)) {
          if (goes_into_page_whole(source)) return page_contents(source);
          require_room_in_page(source.name);
        }
        for (const std::string& addition : source.additions) require_room_in_page(addition);
        return page_contents(load(source));
      });
}

void convert(const Scene& scene, const Arguments& arguments) {
  if (format_of(arguments) == "xdmf") throw InputError("XDMF is made from a trajectory");
  convert_from(
      arguments, [&](const Source&) { return scene; },
      [&](const Source&) { return page_contents(scene); });
}

}  // namespace orrery
