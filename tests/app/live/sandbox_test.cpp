#include <numbers>
#include <set>

#include "app/teaching/live/body_kinds.hpp"
#include "app/teaching/live/everyday.hpp"
#include "app/teaching/live/field_units.hpp"
#include "app/teaching/live/new_body.hpp"
#include "app/teaching/live/prediction.hpp"
#include "sim/base/translation.hpp"
#include "sim/model/orbits.hpp"
#include "sim/physics/quantity.hpp"
#include "sim/scenes/catalogue.hpp"
#include "tests/app/live/console.hpp"
#include "tests/support/box.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/testing.hpp"

namespace orrery::testing {
namespace {

using namespace live;

std::size_t body_called(const State& state, const std::string& name) {
  const auto found = std::find(state.name.begin(), state.name.end(), name);
  REQUIRE(found != state.name.end());
  return found - state.name.begin();
}

Scene with_edit(Scene scene, const Edit& edit) {
  apply_edit(edit, scene.state, scene.settings);
  scene.settings = overridden(scene.settings, needs_of_edit(edit, scene.state, scene.settings, {}));
  return scene;
}

TEST_CASE("sandbox: a moon for the Moon is light and circles it as Kepler says") {
  const Scene scene = load_source({"solar-system-moon", {{"device", "cpu"}}});
  const std::size_t moon = body_called(scene.state, "Moon");
  const double km = 1e3 / si::astronomical_unit;
  const AddBody body = circling_body(scene.state, scene.settings,
                                     scene.state.position[moon] + Vec3{5000 * km, 0, 0});
  CHECK(body.around == std::vector{scene.state.id[moon]});
  CHECK(body.mass == doctest::Approx(1e-4 * scene.state.mass[moon]).scale(0));
  // The Moon's GM is 4902.8 km³/s².
  const double speed = std::sqrt(1.0001 * 4902.8 / 5000);
  CHECK(norm(body.velocity) / km / si::day == doctest::Approx(speed).epsilon(1e-5));

  const Scene edited = with_edit(scene, body);
  CHECK(edited.state.name.back() == "Moon 2");
  const double period = 2 * std::numbers::pi * 5000 / speed / si::day;
  const State end = after(edited.settings, edited.state, {.until = period});
  // The Earth's tide there is under a thousandth of the Moon's pull.
  CHECK(norm(end.position.back() - end.position[moon] - body.position) < 50 * km);
}

TEST_CASE("sandbox: a satellite of any body of any small scene stays with it") {
  std::size_t tried = 0;
  for (const BuiltInScene& listed : built_in_scenes()) {
    if (listed.generated) continue;
    const Scene scene = load_source({listed.name, {{"device", "cpu"}, {"threads", "1"}}});
    for (std::size_t host = 0; host < scene.state.size(); ++host) {
      const auto satellite = satellite_of(scene.state, scene.settings, host, scene.view.radius);
      if (!satellite) continue;
      INFO(listed.name, ": ", body_label(scene.state, host));
      CHECK(std::count(satellite->around.begin(), satellite->around.end(), scene.state.id[host]));
      const Scene edited = with_edit(scene, *satellite);
      const std::size_t added = scene.state.size();
      const Orbit start = orbit_of(edited.state, added, scene.settings.G).value_or(Orbit{});
      if (scene.settings.softening == 0) CHECK(start.elements.eccentricity < 1e-6);
      const double until = scene.state.time + 2 * start.elements.period(start.mu);
      const State end = after(edited.settings, edited.state, {.until = until});
      const double distance = norm(end.position[added] - centre_of(end, start.around).position);
      CHECK(end.mergers.empty());
      CHECK(std::abs(std::log(distance / norm(satellite->position))) < std::log(1.5));
      ++tried;
    }
  }
  CHECK(tried > 40);
}

TEST_CASE("sandbox: a new body goes round with the system and about both stars of a pair") {
  for (const double sense : {1.0, -1.0}) {
    State pair;
    pair.add(1, {-0.5, 0, 0}, {0, -sense * std::sqrt(0.5), 0});
    pair.add(1, {0.5, 0, 0}, {0, sense * std::sqrt(0.5), 0});
    const AddBody body = circling_body(pair, {}, {8, 0, 0}, 0.0);
    CHECK(body.around.size() == 2);
    CHECK(norm(body.velocity - Vec3{0, sense * 0.5, 0}) < 1e-14);
  }
}

TEST_CASE("sandbox: a new star has the circular speed of the nearer of two clusters") {
  const Scene scene = load_source({"plummer", {{"bodies", "8000"}, {"device", "cpu"}}});
  State two = scene.state;
  const Vec3 apart{0, 0, 6}, drift{0, 0, -2};
  for (std::size_t i = 0; i < scene.state.size(); ++i)
    two.add(two.mass[i], two.position[i] + apart, two.velocity[i] + drift);
  two.component.clear();
  const AddBody star = circling_body(two, scene.settings, apart + Vec3{1, 0, 0});
  CHECK(star.mass == two.mass[0]);
  const double a = 3 * std::numbers::pi / 16;
  CHECK(std::abs(norm(star.velocity - drift) / std::pow(1 + a * a, -0.75) - 1) < 0.05);
  CHECK(needs_of_edit(star, with_edit(scene, star).state, scene.settings, {}).empty());
}

TEST_CASE("sandbox: a new body circles a fixed potential unless a body holds it") {
  State state;
  state.add(1, {100, 0, 0}, {0, 10, 0});
  const Settings settings{.forces = parse_forces("point:mass=10000")};
  const AddBody far = circling_body(state, settings, {0, 25, 0});
  CHECK(far.around.empty());
  CHECK(norm(far.velocity) == doctest::Approx(20).epsilon(1e-5));
  const AddBody near = circling_body(state, settings, {100.25, 0, 0}, 0.0);
  CHECK(norm(near.velocity) == doctest::Approx(2).epsilon(1e-4));
}

TEST_CASE("sandbox: a body joins its host wherever that has got to") {
  Console console;
  const auto start = console.load("solar-system");
  const State& state = *start->readings->state;
  const std::size_t earth = body_called(state, "Earth");
  const AddBody moon = satellite_of(state, start->settings, earth, 1).value_or(AddBody{});
  console.run_to(30);
  console.send(Edit{moon});
  const auto seen = console.ask(Edit{AddBody{"", 0, {1e-3, 0, 0}, {}, moon.around}});
  const State& now = *seen->readings->state;
  const Orbit orbit = orbit_of(now, body_called(now, "Moon 1"), seen->settings.G).value_or(Orbit{});
  CHECK(orbit.primary == earth);
  CHECK(orbit.elements.eccentricity < 1e-9);
  CHECK(now.name.back() == "Probe 1");
  console.send(Edit{DeleteBody{state.id[earth]}});
  CHECK(mentions(complaint(console.ask(Edit{moon})), "no longer there"));
}

TEST_CASE("sandbox: a dropped planet merges with the Sun after the time of free fall") {
  Console console;
  const auto start = console.load("solar-system");
  const State& state = *start->readings->state;
  const AddBody dropped{"", 1e-6, {0, 0, 0.1}, {}, {state.id[0]}};
  console.send(Edit{dropped});
  const State end = *console.run_to(3)->readings->state;
  REQUIRE(end.mergers.size() == 1);
  CHECK(end.mass[0] == state.mass[0] + 1e-6);
  const double x = (state.radius[0] + usual_radius(1e-6, Units::solar)) / 0.1;
  const double fall = std::sqrt(1e-3 / (2 * start->settings.G * end.mass[0])) *
                      (std::sqrt(x * (1 - x)) + std::acos(std::sqrt(x)));
  CHECK(end.mergers[0].time == doctest::Approx(fall).epsilon(1e-3));
  CHECK(console.ask(Undo{})->settings == start->settings);
}

TEST_CASE("sandbox: points get sizes and merge but what the user has stated stays") {
  const AddBody falling{"", 0.01, {0, 0, 0.05}, {}, {0}};
  Console console;
  console.load("kepler");
  console.send(Edit{falling});
  CHECK(console.run_to(0.1)->readings->state->mergers.size() == 1);
  const auto start = console.load("kepler", {{"integrator", "euler"}, {"collisions", "none"}});
  CHECK(console.ask(Edit{falling})->settings == start->settings);
}

TEST_CASE("sandbox: a moon among many asteroids gets steps that can follow it") {
  const Scene scene = load_source({"trojans", {{"bodies", "300"}, {"device", "cpu"}}});
  const std::size_t jupiter = body_called(scene.state, "Jupiter");
  const Vec3 point = scene.state.position[jupiter] + Vec3{0.007, 0, 0};
  const Scene edited = with_edit(scene, circling_body(scene.state, scene.settings, point));
  const State end = after(edited.settings, edited.state, {.until = 100});
  CHECK(norm(end.position.back() - end.position[jupiter]) / 0.007 ==
        doctest::Approx(1).epsilon(1e-3));
}

TEST_CASE("sandbox: thrown bodies have names of their own and grow no heavier") {
  Scene scene = load_source({"solar-system"});
  for (int k = 0; k < 3; ++k)
    scene = with_edit(scene, Throw{.kind = Throw::Kind::black_hole, .reach = 2.0 + k / 2.0});
  CHECK(scene.state.name.back() == "black hole 3");
  CHECK(scene.state.mass.back() == 10);
  // Three times Schwarzschild's radius, which is 2953.25 m for the Sun.
  CHECK(scene.state.radius.back() * si::astronomical_unit == doctest::Approx(30 * 2953.25));
}

TEST_CASE("quantities are said in everyday units") {
  const auto said = [](double value, Quantity quantity, Units units = Units::solar) {
    return in_everyday_units(value, quantity, units);
  };
  CHECK(said(1, Quantity::mass) == "1 Sun");
  CHECK(said(3.0035e-6, Quantity::mass) == "1 Earth");
  CHECK(said(2.8589e-4, Quantity::mass) == "0.3 Jupiters");
  CHECK(said(3.6943e-8, Quantity::mass) == "1 Moon");
  CHECK(said(5, Quantity::mass, Units::galactic) == "50 billion Suns");
  CHECK(said(1, Quantity::length) == "150 million km");
  CHECK(said(1, Quantity::length, Units::galactic) == "3,260 light-years");
  CHECK(said(499, Quantity::time, Units::si) == "8.3 minutes");
  CHECK(said(0.0172021, Quantity::velocity) == "107,000 km/h");
  CHECK(rounded_mass(2.9 * earth_mass, Units::si) / earth_mass == doctest::Approx(3));
}

TEST_CASE("a box's quantities lose their h in everyday units") {
  const Settings box = box_settings(DeviceKind::cpu, {{"cosmology", "h=0.5"}});
  const auto said = [&](double value, Quantity quantity) {
    const TrueValue told = true_value(value, quantity, box);
    return in_everyday_units(told.value, quantity, told.units);
  };
  CHECK(said(1, Quantity::length) == "6.5 million light-years");
  CHECK(said(1, Quantity::mass) == "20 billion Suns");
  CHECK(said(0.001, Quantity::time) == "2 billion years");
  CHECK(said(1, Quantity::velocity) == "3,600 km/h");
}

TEST_CASE("Japanese counts in powers of ten thousand") {
  const auto english = language();
  set_language(std::make_shared<Language>(
      Language{"ja", "日本語", {{"{0} hundred million", "{0}億"}, {"{0} ten thousand", "{0}万"}}}));
  CHECK(in_everyday_units(30, Quantity::length, Units::solar) == "45億 km");
  CHECK(in_everyday_units(2.8e10, Quantity::length, Units::si) == "2,800万 km");
  set_language(english);
}

TEST_CASE("a field shows and takes the chosen units") {
  const ShownUnit speed = field_unit(dimension::speed, Units::solar, ShownUnits::km);
  CHECK(speed.name == "km/s");
  const auto typed = [&](const char* text) {
    return parse_field("v", text, speed, dimension::speed, Units::solar, {0, 1});
  };
  CHECK(typed("865.7284184") == doctest::Approx(0.5).epsilon(1e-9));
  CHECK(typed("0.5 au/day") == 0.5);
  CHECK(mentions(error_of([&] { typed("2000"); }), "1731"));
  CHECK(in_run_units("own", speed) == "own");
  // Every unit's name, typed in full, means what its factor says.
  for (const Units units : {Units::solar, Units::cluster, Units::galactic, Units::si}) {
    for (const ShownUnits choice :
         {ShownUnits::km, ShownUnits::au, ShownUnits::pc, ShownUnits::si}) {
      for (const Dimension kind : {dimension::length, dimension::mass, dimension::speed}) {
        const ShownUnit unit = field_unit(kind, units, choice);
        CHECK(parse_quantity("x", "1 " + unit.name, kind, units) * unit.factor ==
              doctest::Approx(1));
      }
    }
  }
}

TEST_CASE("the rate of interactions is what the other readings multiply to") {
  Console console;
  console.load("plummer", {{"bodies", "100"}, {"device", "cpu"}, {"threads", "1"}});
  console.send(Fork{{{.change = {{"rounding", "fused"}}}}});
  console.send(SetSpeed{0.2});
  console.send(Pause{false});
  const Rates rates =
      console.wait_until([](const Snapshot& seen) { return seen.rates.steps > 0; })->rates;
  CHECK(rates.interactions_done() == doctest::Approx(100 * 100 * 4 * rates.steps));
}

TEST_CASE("every built-in scene has a title of its own and a group") {
  std::set<std::string> titles;
  for (const BuiltInScene* scene : scenes_by_group()) {
    INFO(scene->name);
    CHECK(scene->title != scene->name);
    CHECK(scene->group != "More");
    titles.insert(scene->title);
  }
  CHECK(titles.size() == built_in_scenes().size());
}

}  // namespace
}  // namespace orrery::testing
