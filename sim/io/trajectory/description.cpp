// What a trajectory holds that never changes: its header, bodies, settings and view.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <sstream>

#include <fmt/core.h>
#include "sim/base/text.hpp"
#include "sim/io/trajectory/format.hpp"
#include "sim/model/softening.hpp"

namespace orrery::trajectory {
namespace {

using hdf5::Handle;

constexpr std::array view_numbers{
    std::pair{"radius", &View::radius},       std::pair{"azimuth", &View::azimuth},
    std::pair{"elevation", &View::elevation}, std::pair{"speed", &View::speed},
    std::pair{"duration", &View::duration},   std::pair{"trail", &View::trail}};

/// Throws unless the attribute is there and in range.
std::int64_t whole_number(hid_t object, const char* name, Range range) {
  const double value = hdf5::number(object, name).value_or(NAN);
  if (!(value >= range.lowest && value <= range.highest)) {
    throw hdf5::Error(fmt::format("its {} is missing or out of range", name));
  }
  return static_cast<std::int64_t>(value);
}

void write_h5md_header(hid_t file, double side) {
  const Handle h5md = hdf5::create_group(file, "h5md");
  hdf5::set_numbers<std::int32_t>(h5md, "version", {1, 1});
  const char* user = std::getenv("USER");
  hdf5::set_text(hdf5::create_group(h5md, "author"), "name", user != nullptr ? user : "unknown");
  const Handle creator = hdf5::create_group(h5md, "creator");
  hdf5::set_text(creator, "name", "Orrery");
  hdf5::set_text(creator, "version", ORRERY_VERSION);
  const Handle box = hdf5::create_group(file, "particles/trajectory/box");
  hdf5::set_number<std::int32_t>(box, "dimension", 3);
  if (side == 0) return hdf5::set_values(box, "boundary", hdf5::text_type(4), {3}, "nonenonenone");
  hdf5::set_values(box, "boundary", hdf5::text_type(8), {3}, "periodicperiodicperiodic");
  hdf5::write_list(box, "edges", std::vector{side, side, side});
}

void write_bodies(hid_t file, const State& state) {
  const Handle bodies = hdf5::open(file, "particles/trajectory");
  for (const Column& column : columns) {
    if (!(state.*column.values).empty())
      hdf5::write_list(bodies, column.name, state.*column.values);
  }
  hdf5::write_list(bodies, "id", state.id);
  if (!state.name.empty()) hdf5::write_texts(bodies, "name", state.name);
  if (!state.component.empty()) hdf5::write_list(bodies, "species", state.component);
  if (state.components.empty()) return;
  std::vector<std::string> names;
  std::vector<std::array<float, 3>> colours;
  for (const Component& component : state.components) {
    names.push_back(component.name);
    colours.push_back(component.colour);
  }
  hdf5::write_texts(file, "parameters/species/name", names);
  hdf5::write_dataset(file, "parameters/species/colour", H5T_NATIVE_FLOAT, {colours.size(), 3},
                      colours.data());
}

/// For other programs: Orrery works these out from the settings.
void write_softening(hid_t file, const Settings& settings, const State& state) {
  if (!settings.own_softening && settings.component_softening.empty()) return;
  const SofteningLengths lengths(settings, state);
  std::vector<double> values(state.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = lengths[i];
  hdf5::write_list(file, "particles/trajectory/softening", values);
}

std::vector<Component> read_components(hid_t file) {
  if (!hdf5::exists(file, "parameters/species")) return {};
  const Handle group = hdf5::open(file, "parameters/species");
  const hsize_t count = hdf5::shape_of(hdf5::open(group, "name"))[0];
  const Handle colours = hdf5::open_dataset(group, "colour", {count, 3});
  std::vector<Component> components;
  for (const std::string& name : hdf5::read_texts(group, "name", count)) {
    Component component{name};
    hdf5::read_rows(colours, H5T_NATIVE_FLOAT, components.size(), 1, component.colour.data());
    components.push_back(component);
  }
  return components;
}

State read_bodies(hid_t file, hsize_t count) {
  const Handle bodies = hdf5::open(file, "particles/trajectory");
  hdf5::require_stored(hdf5::open(bodies, "mass"));
  require_host_memory(static_cast<std::int64_t>(count));
  State state{.id = hdf5::read_list<std::int64_t>(bodies, "id", count),
              .components = read_components(file)};
  if (hdf5::exists(bodies, "name")) state.name = hdf5::read_texts(bodies, "name", count);
  for (const Column& column : columns) {
    if (!hdf5::exists(bodies, column.name)) continue;
    state.*column.values = hdf5::read_list<double>(bodies, column.name, count);
  }
  if (hdf5::exists(bodies, "species")) {
    state.component = hdf5::read_list<std::uint8_t>(bodies, "species", count);
  }
  for (const std::uint8_t component : state.component) {
    if (component >= state.components.size()) throw hdf5::Error("a body has an unknown species");
  }
  return state;
}

/// A bit for each, by its place in the enumeration.
template <class Enum>
std::uint64_t bits_of(const std::set<Enum>& chosen) {
  std::uint64_t bits = 0;
  for (const Enum one : chosen) bits |= std::uint64_t{1} << static_cast<unsigned>(one);
  return bits;
}

template <class Enum>
std::set<Enum> chosen_in(double bits, std::size_t count) {
  std::set<Enum> chosen;
  for (std::size_t k = 0; k < count; ++k) {
    if (((static_cast<std::uint64_t>(bits) >> k) & 1U) != 0) chosen.insert(static_cast<Enum>(k));
  }
  return chosen;
}

void write_view(hid_t group, const View& view, bool all_bodies) {
  for (const auto& [name, field] : view_numbers) hdf5::set_number(group, name, view.*field);
  hdf5::set_numbers<double>(group, "centre", {view.centre.x, view.centre.y, view.centre.z});
  hdf5::set_number<std::uint8_t>(group, "arrows", view.arrows);
  hdf5::set_number(group, "colour_by", static_cast<std::uint8_t>(view.colour_by));
  std::string hidden;
  for (const std::string& name : view.hidden) hidden += name + "\n";
  hdf5::set_text(group, "hidden", hidden);
  if (const auto range = view.histogram) {
    hdf5::set_numbers<double>(group, "histogram", {range->front(), range->back()});
  }
  const Analysis& analysis = view.analysis;
  hdf5::set_number(group, "overlays", bits_of(analysis.overlays));
  hdf5::set_number(group, "plots", bits_of(analysis.plots));
  hdf5::set_numbers<double>(group, "pole", {analysis.pole.x, analysis.pole.y, analysis.pole.z});
  hdf5::set_numbers<double>(group, "observer", {analysis.observer[0], analysis.observer[1]});
  hdf5::set_number(group, "shown_units", static_cast<std::uint8_t>(analysis.units));
  if (const SkyView& sky = view.sky; !sky.from.empty()) {
    hdf5::set_text(group, "sky_from", sky.from);
    hdf5::set_text(group, "sky_toward", sky.toward);
    hdf5::set_number(group, "sky_field", sky.field);
    hdf5::set_numbers<double>(group, "sky_turn", {sky.turn[0], sky.turn[1]});
    if (sky.site)
      hdf5::set_numbers<double>(group, "sky_site", {sky.site->latitude, sky.site->longitude});
  }
  if (view.box != BoxView{}) {
    hdf5::set_number<std::uint8_t>(group, "expanding", view.box.expanding);
    hdf5::set_number(group, "slice", view.box.slice);
    hdf5::set_number(group, "flight", view.box.flight);
  }
  if (!all_bodies) return;  // the indices would name other bodies
  if (!analysis.bodies.empty()) {
    hdf5::set_numbers<std::uint64_t>(group, "of", {analysis.bodies.begin(), analysis.bodies.end()});
  }
  if (analysis.about) hdf5::set_number<std::uint64_t>(group, "about", *analysis.about);
  if (view.trails_about) hdf5::set_number<std::uint64_t>(group, "trails_about", *view.trails_about);
  if (view.follow) hdf5::set_number<std::uint64_t>(group, "follow", *view.follow);
  if (const auto pair = view.corotate) {
    hdf5::set_numbers<std::uint64_t>(group, "corotate", {pair->front(), pair->back()});
  }
}

/// A hint that makes no sense is dropped: it must not keep a run's data from being read.
View read_view(hid_t group, std::size_t bodies) {
  const auto values = [&](const char* name, std::size_t count, Range range = {}) {
    std::vector<double> found = hdf5::numbers(group, name);
    std::erase_if(found, [&](double x) { return !(x >= range.lowest && x <= range.highest); });
    return found.size() == count ? found : std::vector<double>{};
  };
  const Range index{0, static_cast<double>(bodies - 1)};
  View view;
  for (const auto& [name, field] : view_numbers) {
    for (const double value : values(name, 1)) view.*field = value;
  }
  if (const auto at = values("centre", 3); !at.empty()) view.centre = {at[0], at[1], at[2]};
  view.arrows = hdf5::number(group, "arrows") == 1;
  for (const double by : values("colour_by", 1, {0, static_cast<double>(ColourBy::density)})) {
    view.colour_by = static_cast<ColourBy>(by);
  }
  view.box.expanding = hdf5::number(group, "expanding") == 1;
  for (const double slice : values("slice", 1, non_negative)) view.box.slice = slice;
  for (const double flight : values("flight", 1, non_negative)) view.box.flight = flight;
  std::istringstream hidden(hdf5::text(group, "hidden").value_or(""));
  for (std::string name; std::getline(hidden, name);) view.hidden.push_back(name);
  if (const auto range = values("histogram", 2); !range.empty()) {
    view.histogram = {range[0], range[1]};
  }
  for (const double body : values("follow", 1, index)) view.follow = static_cast<std::size_t>(body);
  if (const auto pair = values("corotate", 2, index); !pair.empty()) {
    view.corotate = {static_cast<std::size_t>(pair[0]), static_cast<std::size_t>(pair[1])};
  }
  for (const double body : values("trails_about", 1, index)) {
    view.trails_about = static_cast<std::size_t>(body);
  }
  Analysis& analysis = view.analysis;
  for (const double bits : values("overlays", 1, {0, 1e15})) {
    analysis.overlays = chosen_in<Overlay>(bits, overlay_names.size());
  }
  for (const double bits : values("plots", 1, {0, 1e15})) {
    analysis.plots = chosen_in<GraphKind>(bits, graph_names.size());
  }
  for (const double body : values("of", hdf5::numbers(group, "of").size(), index)) {
    analysis.bodies.push_back(static_cast<std::size_t>(body));
  }
  for (const double body : values("about", 1, index))
    analysis.about = static_cast<std::size_t>(body);
  if (const auto at = values("pole", 3); !at.empty()) {
    const Vec3 pole{at[0], at[1], at[2]};
    if (std::isnormal(dot(pole, pole))) analysis.pole = pole;
  }
  if (const auto angles = values("observer", 2); !angles.empty()) {
    analysis.observer = {angles[0], std::clamp(angles[1], -90.0, 90.0)};
  }
  for (const double units : values("shown_units", 1, {0, static_cast<double>(ShownUnits::si)})) {
    analysis.units = static_cast<ShownUnits>(units);
  }
  SkyView& sky = view.sky;
  sky.from = hdf5::text(group, "sky_from").value_or("");
  sky.toward = hdf5::text(group, "sky_toward").value_or("");
  for (const double field : values("sky_field", 1, SkyView::fields)) sky.field = field;
  if (const auto turn = values("sky_turn", 2); !turn.empty()) sky.turn = {turn[0], turn[1]};
  if (const auto site = values("sky_site", 2); !site.empty()) sky.site = Site{site[0], site[1]};
  return view;
}

std::string unmet_needs(hid_t file) {
  const std::string text = hdf5::text(hdf5::open(file, "restart"), "needs").value_or("");
  std::vector<std::string_view> needs = pieces(text, ',');
  std::erase_if(needs,
                [](std::string_view need) { return need == "direction" || need == "interval"; });
  return listed(needs, "and");
}

}  // namespace

void write_description(hid_t file, const Scene& scene, const State& recorded,
                       const TrajectoryOptions& options) {
  write_h5md_header(file, scene.settings.box);
  write_bodies(file, recorded);
  write_softening(file, scene.settings, recorded);
  const Handle parameters = hdf5::open(file, "parameters");
  hdf5::set_number(parameters, "format_version", format_version);
  write_settings(parameters, scene.settings);
  hdf5::set_text(parameters, "scene", scene.name);
  hdf5::set_text(parameters, "description", scene.description);
  hdf5::set_number(parameters, "every", options.every);
  hdf5::set_number<std::uint8_t>(parameters, "every_grows", options.every_grows);
  if (options.interval > 0) hdf5::set_number(parameters, "interval", options.interval);
  hdf5::set_number(parameters, "bodies_in_run", static_cast<std::int64_t>(scene.state.size()));
  if (scene.epoch) hdf5::set_number(parameters, "epoch", *scene.epoch);
  if (scene.elements_epoch) hdf5::set_number(parameters, "elements_epoch", *scene.elements_epoch);
  write_view(hdf5::create_group(parameters, "view"), scene.view,
             recorded.size() == scene.state.size());
}

Scene read_description(hid_t file, const Datasets& datasets, TrajectorySummary& summary) {
  const Handle parameters = hdf5::open(file, "parameters");
  const bool single = H5Tget_size(Handle(H5Dget_type(datasets.position))) == sizeof(float);
  summary = {.format_version = whole_number(parameters, "format_version", {1, format_version}),
             .frames = datasets.frames(),
             .bodies = static_cast<std::size_t>(hdf5::shape_of(datasets.position)[1]),
             .bodies_in_run = static_cast<std::size_t>(
                 whole_number(parameters, "bodies_in_run", {1, max_bodies})),
             .every = whole_number(parameters, "every", {1, 0x1p53}),
             .every_grows = hdf5::number(parameters, "every_grows") == 1,
             .interval = hdf5::number(parameters, "interval").value_or(0),
             .stored_as = single ? Precision::float32 : Precision::float64,
             .needs = unmet_needs(file)};
  if (summary.frames == 0 || summary.bodies == 0) throw hdf5::Error("it holds no whole frame");
  if (!(summary.interval >= 0 && std::isfinite(summary.interval)))
    throw hdf5::Error("its interval is damaged");
  Scene scene;
  scene.name = hdf5::text(parameters, "scene").value_or("");
  scene.description = hdf5::text(parameters, "description").value_or("");
  scene.settings = read_settings(parameters);
  scene.state = read_bodies(file, summary.bodies);
  scene.view = read_view(hdf5::open(parameters, "view"), summary.bodies);
  scene.epoch = hdf5::number(parameters, "epoch");
  scene.elements_epoch = hdf5::number(parameters, "elements_epoch");
  return scene;
}

}  // namespace orrery::trajectory
