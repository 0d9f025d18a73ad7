#include <algorithm>
#include <numbers>

#include "sim/analysis/graph_recorder.hpp"
#include "sim/analysis/stellar_systems.hpp"
#include "sim/analysis/transits.hpp"
#include "sim/io/table/write_curves.hpp"
#include "sim/io/trajectory_reader.hpp"
#include "sim/scenes/catalogue.hpp"
#include "tests/app/live/console.hpp"
#include "tests/support/box.hpp"
#include "tests/support/testing.hpp"

namespace orrery::testing {
namespace {

TEST_CASE("a full curve keeps every dip in bounded memory and is cut by a rewind") {
  Curve curve;
  for (int i = 0; i < 100'000; ++i) curve.extend({1.0 * i, i % 1000 == 7 ? -1 : std::sin(i) / 2});
  CHECK(curve.points.size() <= Curve::capacity);
  CHECK(std::count_if(curve.points.begin(), curve.points.end(),
                      [](const GraphPoint& point) { return point.y == -1; }) == 100);
  curve.extend({500, 0});
  CHECK(std::is_sorted(curve.points.begin(), curve.points.end(),
                       [](const GraphPoint& a, const GraphPoint& b) { return a.x < b.x; }));
  CHECK(curve.points.back().x == 500);
}

TEST_CASE("two discs overlap as geometry says") {
  CHECK(covered_share(0.1, 0.5) == doctest::Approx(0.01));
  CHECK(covered_share(0.1, 1.1) == 0);
  CHECK(covered_share(3, 1) == 1);
  CHECK(covered_share(1, 1) == doctest::Approx(2.0 / 3 - std::sqrt(3) / (2 * std::numbers::pi)));
}

TEST_CASE("the Earth's transit of 13 hours is resolved between states 20 days apart") {
  const auto at = [](double day) {
    const double n = 2 * std::numbers::pi / 365.25, angle = n * day;
    State state{.time = day};
    state.add(1, {}, {});
    state.add(0, {std::cos(angle), std::sin(angle), 0},
              {-n * std::sin(angle), n * std::cos(angle), 0});
    state.radius = {4.6505e-3, 4.2635e-5};
    return state;
  };
  std::vector<Brightness> dip = light_curve(at(-7), at(13), 0, {1, 0, 0});
  std::erase_if(dip, [](const Brightness& one) { return one.share == 1; });
  REQUIRE(dip.size() > 30);
  CHECK(std::abs(24 * (dip.back().time - dip.front().time) - 13) < 0.5);
  CHECK(std::abs((1 - dip[dip.size() / 2].share) / 84e-6 - 1) < 0.01);
  for (const Brightness& behind : light_curve(at(-7), at(13), 0, {-1, 0, 0}))
    REQUIRE(behind.share == 1);
}

TEST_CASE("a Plummer sphere's Lagrangian radii are Plummer's wherever it is") {
  State state = load_scene({"plummer", {{"bodies", "10000"}}}).state;
  for (Vec3& position : state.position) position += {40, -7, 3};
  state.add(0.002, {1e4, 0, 0}, {});  // an escaper, which takes the centre of mass with it
  constexpr std::array shares{0.1, 0.5, 0.9};
  const std::vector<double> radii = lagrangian_radii(state, luminous_bodies(state), shares);
  for (std::size_t k = 0; k < shares.size(); ++k) {
    const double expected =
        3 * std::numbers::pi / 16 / std::sqrt(std::pow(shares.at(k), -2.0 / 3) - 1);
    CHECK(std::abs(radii[k] / expected - 1) < 0.04);
  }
}

TEST_CASE("a tilted galaxy's stars turn a little below the circular speed of its mass") {
  Scene scene = load_scene({"spiral", {{"bodies", "4096"}}});
  for (auto* vectors : {&scene.state.position, &scene.state.velocity}) {
    for (Vec3& v : *vectors) v = Vec3{v.z, v.x, v.y} + Vec3{30, 20, 10};
  }
  const RotationCurve curve = rotation_curve(scene.state, scene.settings);
  const auto near_8_kpc = [](const std::vector<RotationCurve::Point>& points) {
    return std::find_if(points.begin(), points.end(), [](auto one) { return one.radius > 8; })
        ->speed;
  };
  const double circular = near_8_kpc(curve.circular);
  CHECK(near_8_kpc(curve.measured) > 0.9 * circular);
  CHECK(near_8_kpc(curve.measured) < 1.03 * circular);
  CHECK(near_8_kpc(curve.without_dark) < 0.8 * circular);
}

TEST_CASE("a graph is saved with its units and its labels stay text") {
  Graph graph{.x = {"time", Measured::time}, .y = {"speed", Measured::speed}};
  graph.curves = {{"=SUM(A1)", {}, {{86400, 1000}, {172800, 2000}}}, {"a, b", {}, {{172800, 500}}}};
  CHECK(graph_as_csv(in_shown_units(graph, {.units = Units::si}, ShownUnits::usual)) ==
        "time [days],'=SUM(A1): speed [km/s],\"a, b: speed [km/s]\"\n1,1,\n2,2,0.5\n");
}

TEST_CASE("a box's energies are its peculiar ones, against the true age") {
  const Settings box = box_settings(DeviceKind::cpu, {});
  GraphRecorder recorder(GraphKind::energies, {});
  recorder.add(age_at(box, 1), {.kinetic_energy = 2, .potential_energy = -3, .force_energy = 7},
               box);
  const Graph graph = in_shown_units(recorder.graph(), box, ShownUnits::usual);
  CHECK(graph.x.unit == "Gyr");
  CHECK(graph.curves.at(1).points.at(0).x == doctest::Approx(13.8).epsilon(2e-3));
  CHECK(graph.curves.at(1).points.at(0).y == -3);
  CHECK(graph.curves.at(2).points.at(0).y == -1);
}

TEST_CASE("live plots and a replay's hold the whole orbit however fast it runs") {
  const TemporaryFolder folder;
  const Analysis analysis{.plots = {GraphKind::distance, GraphKind::energies}};
  const auto check = [](const Console::Seen& seen, double end) {
    REQUIRE(seen->graphs->size() == 2);
    const std::vector<GraphPoint>& points = seen->graphs->front().curves.at(0).points;
    const auto [least, most] =
        std::minmax_element(points.begin(), points.end(), [](auto a, auto b) { return a.y < b.y; });
    CHECK(std::abs(least->y - 0.5) < 1e-6);
    CHECK(std::abs(most->y - 1.5) < 0.02);
    CHECK(points.back().x == end);
    CHECK(std::abs(seen->graphs->back().curves.at(2).points.back().y + 0.75 * 0.25 / 2) < 1e-6);
  };
  Console console;
  console.load("kepler");
  console.ask(live::Watch{.analysis = analysis});
  console.ask(live::Record{folder / "run.h5", 10, {.trails_about = 1, .analysis = analysis}});
  check(console.run_to(7), 7);
  console.ask(live::StopRecording{});
  console.ask(live::Reset{});
  CHECK(console.at_rest()->graphs->front().curves.at(0).points.size() == 1);
  console.load(folder / "run.h5");
  check(console.at_rest(), 7);
  CHECK(console.at_rest()->scene->view.analysis == analysis);
  CHECK(console.at_rest()->scene->view.trails_about == 1);
}

TEST_CASE("a backward run's plots and its replay's go back from the start") {
  const TemporaryFolder folder;
  const Analysis analysis{.plots = {GraphKind::distance, GraphKind::energies}, .about = 0};
  const auto check = [](const Console::Seen& seen) {
    CHECK(seen->graphs->front().title == "Distance from Star");
    for (const Graph& graph : *seen->graphs) {
      const std::vector<GraphPoint>& points = graph.curves.at(0).points;
      CHECK(points.size() >= 2);
      CHECK(points.back().x == -3);
    }
    CHECK(seen->graphs->front().curves.at(0).points.front().x == 0);
  };
  Console console;
  console.load("kepler", {{"direction", "backward"}});
  console.ask(live::Watch{.analysis = analysis});
  console.ask(live::Record{folder / "run.h5", 10, {.analysis = analysis}});
  console.run_to(-1);
  check(console.run_to(-3));
  console.ask(live::StopRecording{});
  check(console.load(folder / "run.h5"));
}

TEST_CASE("a view's astronomy is saved with its scene and faults in it are named") {
  const TemporaryFolder folder;
  Scene scene = load_scene({"solar-system"});
  scene.view.trails_about = 3;
  scene.view.analysis = {{Overlay::forces, Overlay::roche_limits},
                         {GraphKind::transits},
                         {4, 2},
                         5,
                         ecliptic_pole,
                         {30, -2.5},
                         ShownUnits::km};
  save_scene(scene, folder / "saved.toml");
  CHECK(load_scene({folder / "saved.toml"}).view == scene.view);
  for (const auto& [line, fault] : {std::pair{"overlays = ['hill_sphere']", "hill_spheres"},
                                    {"plots = ['sped']", "speed"},
                                    {"of = [2]", "of"},
                                    {"pole = [0, 0, 0]", "direction"},
                                    {"observer = [0, 91]", "observer"}}) {
    const auto path = folder.write("bad.toml", std::string("[[body]]\nmass = 1\n[view]\n") + line);
    const std::string message = error_of([&] { load_scene({path}); });
    CHECK_MESSAGE(mentions(message, fault), message);
    CHECK(mentions(message, "bad.toml:4"));
  }
}

}  // namespace
}  // namespace orrery::testing
