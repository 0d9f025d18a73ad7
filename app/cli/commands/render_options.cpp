#include "app/cli/commands/render_options.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <cctype>

#include "app/teaching/bench/presentation.hpp"
#include "render/camera.hpp"
#include "sim/analysis/earth_orientation.hpp"
#include "sim/base/error.hpp"
#include "sim/physics/quantity.hpp"

namespace orrery {
namespace {

constexpr Range coordinates{-Camera::largest_radius, Camera::largest_radius};

std::vector<std::string> items_of(const Arguments& arguments, const std::string& flag,
                                  std::size_t count, const char* form) {
  const std::string text = *arguments.text(flag);
  std::vector<std::string> items = split_list(text);
  if (items.size() == count) return items;
  throw InputError(fmt::format("{} takes {}, not '{}'", flag, form, text));
}

/// In upper or lower case.
std::size_t find_name(const std::string& flag, const char* kind, const std::string& name,
                      const std::vector<std::string>& names) {
  std::vector<std::string_view> known;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) continue;
    if (strcasecmp(names[i].c_str(), name.c_str()) == 0) return i;
    known.emplace_back(names[i]);
  }
  const std::string hint = known.empty()
                               ? "none has a name"
                               : fmt::format("did you mean '{}'?", nearest_word(name, known));
  throw InputError(fmt::format("{}: there is no {} '{}'; {}", flag, kind, name, hint));
}

std::size_t find_body(const std::string& flag, const std::string& text, const State& state) {
  const bool number =
      std::all_of(text.begin(), text.end(), [](unsigned char c) { return std::isdigit(c); });
  if (!number) return find_name(flag, "body", text, state.name);
  return parse_integer(flag, text, {1, static_cast<double>(state.size())}) - 1;
}

void aim(const Arguments& arguments, const Scene& scene, Shot& shot) {
  const State& state = scene.state;
  const auto length = [&](const char* flag, const std::string& text, Range range) {
    return parse_quantity(flag, text, dimension::length, scene.settings.units, range);
  };
  View& view = shot.view;
  if (const auto body = arguments.text("--follow")) {
    shot.follow_centre_of_mass = *body == "centre-of-mass" || *body == "center-of-mass";
    view.centre = {};
    view.follow.reset();
    if (!shot.follow_centre_of_mass && *body != "none")
      view.follow = find_body("--follow", *body, state);
  }
  if (arguments.text("--corotate") == "none") {
    view.corotate.reset();
  } else if (arguments.has("--corotate")) {
    const auto pair = items_of(arguments, "--corotate", 2, "two bodies as A,B, or none");
    view.corotate = {find_body("--corotate", pair[0], state),
                     find_body("--corotate", pair[1], state)};
    if (view.corotate->front() == view.corotate->back()) {
      throw InputError("--corotate needs two different bodies");
    }
  }
  if (arguments.has("--centre")) {
    const auto items = items_of(arguments, "--centre", 3, "X,Y,Z");
    for (int i = 0; i < 3; ++i) view.centre[i] = length("--centre", items[i], coordinates);
  }
  if (arguments.text("--radius") == "fit") {
    view.radius = 0;
  } else if (arguments.has("--radius")) {
    view.radius = length("--radius", *arguments.text("--radius"),
                         {Camera::smallest_radius, Camera::largest_radius});
  }
  view.azimuth = arguments.number("--azimuth", {-360, 360}).value_or(view.azimuth);
  view.elevation = arguments.number("--elevation", {-90, 90}).value_or(view.elevation);
  shot.spin = arguments.number("--spin", {-36000, 36000}).value_or(0);
}

void choose_what_shows(const Arguments& arguments, const State& state, View& view) {
  if (const auto by = arguments.text("--colour-by")) {
    view.colour_by = static_cast<ColourBy>(
        find_name("--colour-by", "colouring by", *by, {"component", "speed", "mass", "density"}));
  }
  std::vector<std::string> names;
  names.reserve(state.components.size());
  for (const Component& component : state.components) names.push_back(component.name);
  for (const std::string flag : {"--show", "--hide"}) {
    for (const std::string& list : arguments.all(flag)) {
      for (const std::string& typed : split_list(list)) {
        const std::string& name = names[find_name(flag, "component", typed, names)];
        std::erase(view.hidden, name);
        if (flag == "--hide") view.hidden.push_back(name);
      }
    }
  }
  view.arrows = view.arrows || arguments.has("--arrows");
}

template <std::size_t count>
std::size_t find_choice(const std::string& flag, const char* kind, const std::string& name,
                        const std::array<std::string_view, count>& names) {
  return find_name(flag, kind, name, {names.begin(), names.end()});
}

void choose_overlays(const Arguments& arguments, const State& state, View& view) {
  Analysis& analysis = view.analysis;
  analysis.plots.clear();  // a picture has none, and so no observer
  for (const std::string& list : arguments.all("--overlay")) {
    for (std::string name : split_list(list)) {
      std::replace(name.begin(), name.end(), '-', '_');
      if (name == "none") {
        analysis.overlays.clear();
      } else {
        analysis.overlays.insert(
            static_cast<Overlay>(find_choice("--overlay", "overlay", name, overlay_names)));
      }
    }
  }
  if (const auto list = arguments.text("--of")) {
    analysis.bodies.clear();
    for (const std::string& body : split_list(*list)) {
      analysis.bodies.push_back(find_body("--of", body, state));
    }
    if (analysis.bodies.size() > most_tracked_bodies) {
      throw InputError(fmt::format("--of takes at most {} bodies", most_tracked_bodies));
    }
  }
  for (const auto& [flag, body] :
       {std::pair{"--about", &analysis.about}, std::pair{"--trails-about", &view.trails_about}}) {
    if (const auto text = arguments.text(flag)) {
      *body = *text == "none" ? std::nullopt : std::optional(find_body(flag, *text, state));
    }
  }
  if (const auto pole = arguments.text("--pole")) {
    analysis.pole =
        find_name("--pole", "pole", *pole, {"z", "ecliptic"}) == 0 ? z_axis : ecliptic_pole;
  }
  if (const auto units = arguments.text("--shown-units")) {
    analysis.units =
        static_cast<ShownUnits>(find_choice("--shown-units", "choice", *units, shown_units_names));
  }
}

void choose_sky(const Arguments& arguments, const Scene& scene, SkyView& sky) {
  if (arguments.text("--sky") == "none") {
    sky = {};
  } else if (const auto list = arguments.text("--sky")) {
    const std::vector<std::string> names = split_list(*list);
    if (names.size() > 2) throw InputError("--sky takes FROM or FROM,TOWARD, such as Earth,Mars");
    const auto named = [&](const std::string& typed) {
      return scene.state.name[find_name("--sky", "body", typed, scene.state.name)];
    };
    sky = {named(names[0]), names.size() > 1 ? named(names[1]) : ""};
    if (sky.from == sky.toward) throw InputError("--sky needs two different bodies");
  }
  for (const char* flag : {"--field", "--site"}) {
    if (arguments.has(flag) && sky.from.empty())
      throw InputError(fmt::format("{} needs --sky, such as --sky Earth,Moon", flag));
  }
  sky.field = arguments.number("--field", SkyView::fields).value_or(sky.field);
  if (const auto site = arguments.text("--site")) {
    if (!scene.epoch || sky.from != "Earth")
      throw InputError(
          "--site is for the Earth of a dated solar system, such as solar-system-moon");
    sky.site = parse_site("--site", *site);
  }
}

void choose_view_of_box(const Arguments& arguments, const Settings& settings, View& view) {
  const auto require_box = [&](bool given, const std::string& what) {
    if (given && settings.box == 0)
      throw InputError(what + " is for a periodic box, such as cosmic-web");
  };
  for (const char* flag : {"--expanding", "--comoving", "--slice", "--flight"})
    require_box(arguments.has(flag), flag);
  require_box(arguments.has("--colour-by") && view.colour_by == ColourBy::density,
              "--colour-by density");
  if (arguments.has("--expanding") && arguments.has("--comoving"))
    throw InputError("give only one of --expanding and --comoving");
  BoxView& box = view.box;
  box.expanding = arguments.has("--expanding") || (box.expanding && !arguments.has("--comoving"));
  for (const auto& [flag, length] :
       {std::pair{"--slice", &box.slice}, std::pair{"--flight", &box.flight}}) {
    if (const auto text = arguments.text(flag))
      *length = parse_quantity(flag, *text, dimension::length, settings.units, {0, settings.box});
  }
}

Style style_from(const Arguments& arguments, const View& view, Units units) {
  Style style{.units = units};
  adopt(view, style);
  style.exposure = arguments.number("--exposure", {-10, 10}).value_or(style.exposure);
  style.glow = arguments.number("--glow", {0, 2}).value_or(style.glow);
  style.star_size = arguments.number("--star-size", {0.25, 4}).value_or(style.star_size);
  style.text_scale = arguments.number("--text-scale", {0.5, 3}).value_or(style.text_scale);
  style.high_contrast = arguments.has("--high-contrast");
  style.title = arguments.text("--title").value_or("");
  if (arguments.has("--no-text"))
    style.names = style.legend = style.scale_bar = style.clock = false;
  if (arguments.has("--side-by-side")) style.twin_layout = TwinLayout::side_by_side;
  return style;
}

}  // namespace

std::vector<Option> look_options() {
  return {
      {"--radius", "R|fit", "The distance from the picture's centre to its nearest edge."},
      {"--centre", "X,Y,Z", "The point in the middle, from whatever is followed."},
      {"--azimuth", "DEGREES", "The camera's direction about z."},
      {"--elevation", "DEGREES", "The camera's height above the x-y plane; 90 looks down z."},
      {"--pole", "z|ecliptic", "Takes the place of z in those two angles."},
      {"--spin", "DEGREES", "Move the camera this far round z in the course of a film."},
      {"--follow", "BODY", "A name, a number from 1, centre-of-mass, or none."},
      {"--corotate", "A,B", "Turn with this pair of bodies; or none."},
      {"--colour-by", "component|speed|mass|density", "What the colours mean."},
      {.name = "--hide", .value = "COMPONENT", .help = "Leave it out.", .repeatable = true},
      {.name = "--show",
       .value = "COMPONENT",
       .help = "Draw one that the scene hides.",
       .repeatable = true},
      {"--trail", "T", "The simulated time that a planet's trail spans; 0 for none."},
      {"--arrows", "", "Draw the planets' velocities."},
      {"--trails-about", "BODY", "Trails show the motion relative to this body; or none."},
      {.name = "--overlay",
       .value = "NAME",
       .help = fmt::format("Any of {}; or none.", fmt::join(overlay_names, ", ")),
       .repeatable = true},
      {"--of", "A,B,...", "The bodies that overlays are of; the planets unless given."},
      {"--about", "BODY", "What their orbits are about, in place of each one's primary."},
      {"--shown-units", "usual|km|au|pc|si", "Of the scale bar, the legend and speeds."},
      {"--sky", "FROM[,TOWARD]", "Also draw the sky of one body, with another in its middle."},
      {"--field", "DEGREES", "How much of that sky to show."},
      {"--site", "LAT,LON", "See it from this place on the Earth, with its horizon."},
      {"--expanding", "", "Let a box grow with the universe."},
      {"--comoving", "", "Keep it at one size."},
      {"--slice", "D", "Show only a layer of a box, so thick; 0 shows all."},
      {"--flight", "D", "Fly so far through a box in each second of a film; or move its slice."},
      {"--cells", "", "Draw the cells of the tree solver."},
      {"--exposure", "STOPS", "Brighter or darker than the automatic exposure."},
      {"--glow", "X", "From 0, for bare points, to 2; the default is 1."},
      {"--star-size", "X", "Times the automatic size."},
      {"--title", "TEXT", "A line under the clock."},
      {"--text-scale", "X", "Times the automatic size."},
      {"--high-contrast", "", "For projectors: brighter faint stars, bolder lines and text."},
      {"--no-text", "", "Leave out the clock, names, legend and scale bar."},
      {"--against", "KEY=VALUE", "Also draw a twin run with this changed, as in `compare`."},
      {"--side-by-side", "", "Give the twin its own half of the picture."},
  };
}

Shot shot_from(const Arguments& arguments, const Scene& scene) {
  Shot shot{.view = scene.view, .cells = arguments.has("--cells")};
  if (shot.cells && scene.settings.solver != SolverKind::tree) {
    throw InputError("--cells needs --solver tree");
  }
  if (arguments.has("--side-by-side") && !arguments.has("--against")) {
    throw InputError("--side-by-side needs a twin: give --against KEY=VALUE");
  }
  aim(arguments, scene, shot);
  choose_what_shows(arguments, scene.state, shot.view);
  choose_overlays(arguments, scene.state, shot.view);
  choose_sky(arguments, scene, shot.view.sky);
  choose_view_of_box(arguments, scene.settings, shot.view);
  if (const auto trail = arguments.text("--trail")) {
    shot.view.trail =
        parse_quantity("--trail", *trail, dimension::time, scene.settings.units, {0, 1e30});
  }
  shot.style = style_from(arguments, shot.view, scene.settings.units);
  shot.style.epoch = scene.epoch ? scene.epoch : scene.elements_epoch;
  shot.style.date_alone = arguments.has("--date");
  shot.style.in_icrf = scene.epoch.has_value();
  return shot;
}

}  // namespace orrery
