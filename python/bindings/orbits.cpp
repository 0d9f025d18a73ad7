// Orbital elements of a HeldScene's bodies, and of bodies that are to join it.

#include "sim/model/orbits.hpp"

#include "python/bindings/growing_scene.hpp"
#include "sim/base/error.hpp"
#include "sim/io/elements/new_bodies.hpp"
#include "sim/io/elements/placement.hpp"
#include "sim/model/box.hpp"
#include "sim/model/dates.hpp"

namespace orrery::python {
namespace {

using Word = std::optional<std::string>;

PlaneAxes axes_called(const Word& frame, const Scene& scene) {
  return {frame ? reference_plane_called("frame", *frame) : ReferencePlane::ecliptic,
          scene.epoch.has_value()};
}

Orbits rule_called(const Word& orbits, const Scene& scene) {
  return orbits_in(scene, orbits ? orbits_called("orbits", *orbits) : Orbits::usual);
}

using ElementColumns = std::map<std::string, std::vector<double>>;

/// New bodies with their positions and velocities, from a column for each of their elements.
State placed(GrowingScene& growing, const std::vector<double>& mass, const ElementColumns& elements,
             BodyGroup around, const Word& frame, const Word& orbits, nb::handle console) {
  const Scene& whole = growing.scene();
  if (whole.state.size() == 0) throw InputError("there is no body to orbit around");
  if (orbits && around.size() > 1) throw InputError("with orbits, around is one central body");
  const std::size_t count = mass.size();
  NewBodies added{.orbits = std::vector<GivenElements>(count),
                  .about = rule_called(orbits, whole),
                  .axes = axes_called(frame, whole)};
  const bool carried = elements.contains("epoch");
  const Scene scene = carried ? whole : growing.surroundings(around, added.about);
  added.centre = !around.empty() && orbits ? around[0] : central_body(scene.state);
  if (!around.empty() && !orbits) added.around.assign(count, around);
  for (const double one : mass) {
    added.bodies.add(require_in_range("mass", one, non_negative), {}, {});
  }
  for (const ElementRow& row : element_rows()) {
    const auto given = elements.find(std::string(row.name));
    for (std::size_t i = 0; given != elements.end() && i < count; ++i) {
      added.orbits[i][row.element] = require_in_range(row.name, given->second.at(i), {});
    }
  }
  // Without a size, the bodies would be taken to have positions already.
  if (count > 0) extent_of(added.orbits[0], 1);
  const auto place = [&] { place_among(added, scene); };
  carried || count > 1 ? Call(console).without_gil(place) : place();
  return std::move(added.bodies);
}

nb::tuple motions_on_orbits(GrowingScene& growing, const Numbers& mass,
                            const std::map<std::string, Numbers>& elements, const BodyGroup& around,
                            const Word& frame, const Word& orbits, nb::handle console) {
  ElementColumns columns;
  for (const auto& [name, array] : elements) columns[name] = scalars_in(array, mass.size(), name);
  const State bodies = placed(growing, scalars_in(mass, mass.size(), "mass"), columns, around,
                              frame, orbits, console);
  return nb::make_tuple(array_of(bodies.position), array_of(bodies.velocity));
}

/// The same for one body, which is much quicker without NumPy.
std::vector<double> motion_on_orbit(GrowingScene& growing, double mass,
                                    const std::map<std::string, double>& elements,
                                    const BodyGroup& around, const Word& frame, const Word& orbits,
                                    nb::handle console) {
  ElementColumns columns;
  for (const auto& [name, value] : elements) columns[name] = {value};
  const auto [x, v] = placed(growing, {mass}, columns, around, frame, orbits, console).motion_of(0);
  return {x.x, x.y, x.z, v.x, v.y, v.z};
}

/// A column for each element, and one for the primary. They are about the centre of mass of
/// `around`, or else about what each body orbits. The rows of bodies that orbit nothing are NaN.
nb::object elements_of_bodies(const HeldScene& held, const BodyGroup& around, const Word& frame,
                              const Word& orbits) {
  const State& state = held.scene.state;
  if (state.size() == 0) throw InputError("there is no body to orbit around");
  if (orbits && !around.empty()) throw InputError("give around or orbits, not both");
  const BodyGroup centre = around.empty() ? BodyGroup{heaviest_body(state)} : around;
  if (mass_of(state, centre) == 0) throw InputError("there is no mass to orbit around");
  const PlaneAxes axes = axes_called(frame, held.scene);
  const Orbits rule = rule_called(orbits, held.scene);
  const Hierarchy hierarchy(state, Hierarchy::few_attractors);
  const double G = held.scene.settings.G;
  std::vector<bool> orbiting = presence(state);
  for (const std::size_t member : centre) orbiting[member] = false;
  constexpr std::size_t columns = element_count + 1;
  std::vector<double> table(columns * state.size(), NAN);
  for (std::size_t i = 0; i < state.size(); ++i) {
    if (!orbiting[i]) continue;
    const std::optional<Orbit> orbit =
        around.empty() ? hierarchy.lasting_orbit(i, G, rule) : orbit_about(state, i, around, G);
    if (!orbit) continue;
    const GivenElements all = all_elements(axes.from_scene(orbit->motion), orbit->mu, state.time);
    double* cell = &table[columns * i];
    for (const ElementRow& row : element_rows()) *cell++ = all[row.element];
    *cell = static_cast<double>(orbit->primary);
  }
  return array_of(std::move(table), columns);
}

/// Points along a body's osculating orbit about its primary; none unless that is bound.
nb::object orbit_line(const HeldScene& held, std::size_t body) {
  const State& state = held.scene.state;
  std::vector<Vec3> points;
  const std::optional<Orbit> orbit =
      presence(state).at(body) ? orbit_of(state, body, held.scene.settings.G) : std::nullopt;
  if (orbit && orbit->elements.bound() && state.mass[orbit->primary] > state.mass[body]) {
    points = conic_points(orbit->motion, orbit->mu, 256, 3 * orbit->elements.semi_major_axis);
    const Vec3 focus = centre_of(state, orbit->around).position;
    for (Vec3& point : points) point += focus;
  }
  return array_of(points);
}

/// In the order of OrbitElement, each with the kind of quantity that orrery/_quantities.py calls
/// it.
std::vector<std::vector<std::string>> element_kinds() {
  constexpr std::array kinds{"length", "time", "number", "angle", "moment"};
  std::vector<std::vector<std::string>> found;
  for (const ElementRow& row : element_rows()) {
    found.push_back({std::string(row.name), kinds.at(static_cast<std::size_t>(row.kind))});
  }
  return found;
}

}  // namespace

void bind_orbits(nb::module_& module, nb::class_<HeldScene>& type,
                 nb::class_<GrowingScene>& growing) {
  const auto optional = nb::arg().none();
  module.def("element_kinds", element_kinds);
  growing
      .def("motions_on_orbits", motions_on_orbits, nb::arg(), nb::arg(), nb::arg(), optional,
           optional, nb::arg())
      .def("motion_on_orbit", motion_on_orbit, nb::arg(), nb::arg(), nb::arg(), optional, optional,
           nb::arg());
  type.def("elements", elements_of_bodies, nb::arg(), optional, optional)
      .def("orbit_line", orbit_line)
      .def("time_of", [](const HeldScene& held, const std::string& name,
                         const std::string& text) { return parse_time_in(held.scene, name, text); })
      .def("span_of",
           [](const HeldScene& held, const std::string& name, const std::string& text) {
             return parse_span(name, text, held.scene.settings);
           })
      .def("moment_of",
           [](const HeldScene& held, const std::string& name, const std::string& text) {
             return parse_moment(name, text, held.scene.settings.units, calendar_of(held.scene));
           });
}

}  // namespace orrery::python
