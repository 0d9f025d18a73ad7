#include <algorithm>
#include <numbers>

#include "sim/integrators/cluster/subsystem.hpp"
#include "sim/model/neighbours.hpp"
#include "sim/physics/orbit.hpp"
#include "sim/scenes/catalogue.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/testing.hpp"

namespace orrery::testing {
namespace {

Settings hermite_on(DeviceKind device, double dt = 0.125) {
  return {.device = device, .threads = 1, .integrator = "hermite", .dt = dt};
}

const Settings truth_by_radau{.device = DeviceKind::cpu, .threads = 1, .integrator = "radau15"};

State cluster_of(int stars,
                 const std::map<std::string, std::string, std::less<>>& parameters = {}) {
  Source source{.name = "core-collapse", .settings = {{"bodies", std::to_string(stars)}}};
  source.parameters.insert(parameters.begin(), parameters.end());
  State state = load_scene(source).state;
  state.component.clear();
  return state;
}

/// Makes a body into two of half its mass. The second comes last.
void split(State& state, std::size_t body, const Elements& orbit) {
  const auto [x, v] = motion_of(orbit, state.mass[body]);
  state.mass[body] /= 2;
  state.add(state.mass[body], state.position[body] + x / 2.0, state.velocity[body] + v / 2.0);
  state.position[body] -= x / 2.0;
  state.velocity[body] -= v / 2.0;
}

Elements pair_in(const State& state, std::size_t i, std::size_t j) {
  return elements_of({state.position[j] - state.position[i], state.velocity[j] - state.velocity[i]},
                     state.mass[i] + state.mass[j]);
}

struct ClusterRun {
  State end;
  double energy_error;
  std::int64_t evaluations;
};

ClusterRun run_until(const Settings& settings, const State& start, double until) {
  const auto run = make_simulation(settings, start);
  const Diagnostics before = run->diagnostics();
  run->advance({.until = until});
  return {run->state(), conservation_errors(before, run->diagnostics()).energy,
          run->work().force_evaluations};
}

TEST_ON_EACH_DEVICE("64 stars follow radau15 for a time unit at the sixth order") {
  const State start = cluster_of(64), truth = after(truth_by_radau, start, {.until = 1});
  const auto errors = [&](double eta) {
    Settings settings = hermite_on(device, 1);
    settings.eta = eta;
    const State end = after(settings, start, {.until = 1});
    std::vector<double> all;
    for (std::size_t i = 0; i < 64; ++i) all.push_back(norm(end.position[i] - truth.position[i]));
    std::sort(all.begin(), all.end());
    return all;
  };
  const std::vector<double> usual = errors(Settings{}.eta), fine = errors(Settings{}.eta / 16);
  CHECK(usual.back() < 1e-5);
  CHECK(fine.back() < 1e-7);
  // The worst are far stars, whose long steps pass over what happens in the core.
  CHECK(fine[32] < usual[32] / std::pow(4, 5.5));
}

TEST_ON_EACH_DEVICE("a cluster too large for double precision alone follows radau15") {
  const State start = cluster_of(333);
  Settings softened = truth_by_radau;
  for (const double softening : {0.0, 0.02}) {
    Settings settings = hermite_on(device, 0.05);
    settings.softening = softened.softening = softening;
    const ClusterRun run = run_until(settings, start, 0.1);
    CHECK(largest_distance(run.end, after(softened, start, {.until = 0.1})) < 1e-7);
    CHECK(run.energy_error < 1e-8);
  }
}

TEST_ON_EACH_DEVICE("the neighbour scheme follows the full sum in far fewer sums") {
  const State start = cluster_of(1000);
  for (const double softening : {0.0, 0.02}) {
    Settings settings = hermite_on(device);
    settings.softening = softening;
    const ClusterRun full = run_until(settings, start, 0.25);
    settings.neighbours = Neighbours::on;
    const ClusterRun run = run_until(settings, start, 0.25);
    CHECK(largest_distance(run.end, full.end) < 1e-4);
    CHECK(run.energy_error < 1e-6);
    CHECK(run.evaluations < 0.8 * full.evaluations);
  }
}

TEST_ON_EACH_DEVICE("neighbours' lists stay right as binaries form and stars merge") {
  const State start = cluster_of(
      400,
      {{"binaries", "0.3"}, {"masses", "kroupa"}, {"star_radius", "0.0005"}, {"hardest", "10"}});
  Settings settings = hermite_on(device);
  settings.collisions = Collisions::merge;
  const ClusterRun full = run_until(settings, start, 0.25);
  settings.neighbours = Neighbours::on;
  const ClusterRun run = run_until(settings, start, 0.25);
  REQUIRE(full.end.mergers.size() > 3);
  REQUIRE(run.end.mass == full.end.mass);
  CHECK(largest_distance(run.end, full.end) < 1e-3);
  CHECK(run.energy_error < 1e-5);
  settings.threads = 2;
  CHECK(state_hash(after(settings, after(settings, start, {.steps = 1}), {.until = 0.25})) ==
        state_hash(run.end));
}

TEST_ON_EACH_DEVICE("a clump that the sample misses still fits the neighbours' lists") {
  State start = cluster_of(600);
  // The sample takes every fifth star.
  for (std::size_t i = 1; i < start.size(); i += 5) {
    start.position[i] *= 0.02;
    start.velocity[i] *= 0.02;
    start.mass[i] *= 1e-4;
  }
  Settings settings = hermite_on(device, 1.0 / 32);
  const State full = after(settings, start, {.steps = 1});
  settings.neighbours = Neighbours::on;
  const double apart = largest_distance(after(settings, start, {.steps = 1}), full);
  CHECK((apart > 0 && apart < 1e-6));
}

TEST_ON_EACH_DEVICE("a clump that no list can hold is followed without the neighbour scheme") {
  for (const double spread : {0.0, 1e-6}) {
    State start = cluster_of(200);
    for (const Vec3& offset : random_cloud(80).position) {
      start.add(0, Vec3{0.3, 0, 0} + offset * spread, {0, 0.5, 0});
    }
    Settings settings = hermite_on(device);
    const State full = after(settings, start, {.steps = 1});
    settings.neighbours = Neighbours::on;
    CHECK(state_hash(after(settings, start, {.steps = 1})) == state_hash(full));
  }
}

TEST_ON_EACH_DEVICE("comets keep their orbits as their star joins and leaves their neighbours") {
  State start;
  start.add(1, {}, {});
  for (int k = 0; k < 300; ++k) {
    const auto [x, v] = motion_of({1 + k / 300.0, 0.9, 0.6 * k, 137.0 * k, 53.0 * k, 71.0 * k}, 1);
    start.add(0, x, v);
  }
  Settings settings = hermite_on(device);
  settings.softening = 1e-6;
  settings.neighbours = Neighbours::on;
  const State end = after(settings, start, {.until = 1});
  for (std::size_t i = 1; i < start.size(); ++i) {
    REQUIRE(std::abs(pair_in(end, 0, i).semi_major_axis / pair_in(start, 0, i).semi_major_axis -
                     1) < 1e-3);
  }
}

TEST_CASE("the neighbour scheme is chosen only for large clusters at the usual accuracy") {
  CHECK(room_for_neighbours({}, 16'384, 0.01) > 0);
  CHECK(room_for_neighbours({}, 16'383, 0.01) == 0);
  CHECK(room_for_neighbours({}, 16'384, 0.1) == 0);
  CHECK(room_for_neighbours({.eta = 0.005}, 16'384, 0.01) == 0);
  CHECK(room_for_neighbours({.neighbours = Neighbours::off}, 65'536, 0.01) == 0);
}

TEST_ON_EACH_DEVICE("rounding errors do not shorten the steps at any accuracy") {
  const State start = cluster_of(333);
  Settings settings = hermite_on(device);
  const auto usual = static_cast<double>(run_until(settings, start, 0.25).evaluations);
  for (const double share : {2, 16}) {
    settings.eta = Settings{}.eta / share;
    CHECK(run_until(settings, start, 0.25).evaluations < 1.3 * std::sqrt(share) * usual);
  }
}

TEST_ON_EACH_DEVICE("a cluster of binaries alone takes the same work in any order of its stars") {
  const State paired = cluster_of(64, {{"binaries", "1"}});
  State parted;
  for (const std::size_t first : {0U, 1U}) {
    for (std::size_t i = first; i < paired.size(); i += 2)
      parted.add(paired.mass[i], paired.position[i], paired.velocity[i]);
  }
  const ClusterRun run = run_until(hermite_on(device), paired, 0.125);
  CHECK(run.evaluations < 2 * run_until(hermite_on(device), parted, 0.125).evaluations);
  CHECK(run.energy_error < 1e-7);
}

TEST_ON_EACH_DEVICE("no step leaps into the pass of a light star") {
  // Two stars on one circle, in opposite senses, pass at 0.001 after a quarter of an orbit.
  State start = random_planets(5, 1e-9);
  for (const double sense : {1.0, -1.0}) {
    const double r = 0.5 + 0.0005 * sense;
    start.add(1e-6, {r * sense, 0, 0}, {0, 1 / std::sqrt(r), 0});
  }
  Settings settings = hermite_on(device, 1);
  settings.eta /= 4;
  // radau15 would itself leap over it.
  const State truth = after({.device = DeviceKind::cpu, .dt = 5e-5}, start, {.until = 1});
  CHECK(norm(after(settings, start, {.until = 1}).position[7] - truth.position[7]) < 1e-5);
}

TEST_ON_EACH_DEVICE("a star whose pulls cancel finds its step") {
  State ring, row;
  ring.add(1, {}, {});
  for (int k = 0; k < 7; ++k) {
    const double angle = 2 * std::numbers::pi * k / 7, x = std::cos(angle), y = std::sin(angle);
    ring.add(1e-4, {x, y, 0}, {-y, x, 0});
  }
  row.add(1, {-1, 0, 0}, {});
  row.add(1, {}, {});
  row.add(4, {2, 0, 0}, {});
  for (int k = 1; k <= 4; ++k) row.add(0, {0, 9.0 * k, 0}, {});  // too many for one subsystem
  for (const State& start : {ring, row}) {
    const ClusterRun run = run_until(hermite_on(device), start, 0.5);
    CHECK(largest_distance(run.end, after(truth_by_radau, start, {.until = 0.5})) < 1e-9);
    CHECK(run.evaluations <
          200 / 0.15);  // so few bodies take steps 0.15 times as long as a cluster's
  }
}

TEST_CASE("hermite starts afresh from a memory that makes no sense") {
  const Settings settings = hermite_on(DeviceKind::cpu);
  const State half = after(settings, cluster_of(40), {.steps = 1});
  for (const auto& [plane, value] : {std::pair<int, double>{14, 1}, {12, NAN}}) {
    State damaged = half;
    std::fill_n(damaged.integrator_memory.values.begin() + 4 + plane * 40, 40, value);
    CHECK(largest_distance(after(settings, damaged, {.steps = 1}),
                           after(settings, half, {.steps = 1})) < 1e-7);
  }
}

TEST_CASE("every vector width gives hermite the same orbits") {
  const State start = cluster_of(37), truth = after(truth_by_radau, start, {.until = 0.25});
  on_each_vector_target([&] {
    CHECK(largest_distance(after(hermite_on(DeviceKind::cpu), start, {.until = 0.25}), truth) <
          1e-7);
  });
}

TEST_ON_EACH_DEVICE("Burrau's problem ends with the two heavy bodies bound") {
  const ClusterRun run =
      run_until(hermite_on(device, 1), reference_orbit("pythagorean").load(), 100);
  const Elements pair = pair_in(run.end, 1, 2);
  CHECK(std::abs(pair.semi_major_axis - 0.552) < 0.001);
  CHECK(std::abs(pair.eccentricity - 0.9887) < 0.0002);
  CHECK(norm(run.end.position[0]) > 60);
}

TEST_ON_EACH_DEVICE("neither the steps nor the error depend on the tightest pair") {
  const State singles = cluster_of(128);
  const ClusterRun without = run_until(hermite_on(device), singles, 1);
  for (const double axis : {1e-4, 1e-6, 1e-8}) {
    INFO(axis);
    State start = singles;
    split(start, 0, {axis, 0.9, 30, 40, 50, 170});
    const ClusterRun run = run_until(hermite_on(device), start, 1);
    CHECK(run.evaluations < 1.1 * without.evaluations);
    CHECK(run.energy_error < 1e-6);
    CHECK(std::abs(pair_in(run.end, 0, 128).semi_major_axis / axis - 1) < 1e-6);
    CHECK(norm((run.end.position[0] + run.end.position[128]) / 2.0 - without.end.position[0]) <
          1e-5);
  }
}

TEST_ON_EACH_DEVICE("two stars that fall straight at each other come back") {
  State start;
  start.add(0.5, {-0.5, 0, 0}, {});
  start.add(0.5, {0.5, 0, 0}, {});
  const double period = 2 * std::numbers::pi * std::pow(0.5, 1.5);
  for (int k = 1; k <= 6; ++k) {
    const State end = after(hermite_on(device), start, {.until = 3 * period});
    CHECK(norm(end.position[0] - start.position[0]) < 1e-5);
    start.add(0, {0, 4.0 * k, 0}, {0, 0, 0.3});  // in the end too many for one subsystem
  }
}

TEST_ON_EACH_DEVICE("three stars keep their energy through near collisions") {
  for (const double mass : {0.005, 0.01, 0.02}) {
    State start;
    start.add(1, {}, {});
    start.add(mass, {0.02, 0, 0}, {});
    start.add(0.006, {0, 0.07, 0}, {0, 0, 0.001});
    CHECK(run_until(hermite_on(device), start, 0.125).energy_error < 1e-9);
  }
}

TEST_ON_EACH_DEVICE("a close pass among seven stars keeps the digits of its energy") {
  for (const double pericentre : {1e-3, 1e-4, 3e-5, 1e-5}) {
    INFO(pericentre);
    State start;
    start.add(0.2, {1, 0.3, 0.2}, {});
    start.add(0.3, {1.2, 0.3, 0.2}, {0, 5 * std::sqrt(pericentre), 0});
    for (int k = 0; k < 5; ++k) start.add(0.1, {-2, 2 * std::cos(k), 2 * std::sin(k)}, {});
    Settings settings = hermite_on(device);
    CHECK(run_until(settings, start, 0.85).energy_error < 5e-10);
    settings.softening = 1e-14;  // which leaves the pair to the ordinary steps
    CHECK(run_until(settings, start, 0.85).energy_error < 5e-10);
  }
}

TEST_ON_EACH_DEVICE("a few stars that are far from bound follow radau15") {
  for (const double speed : {10.0, 1e3, 1e5}) {
    State start;
    start.add(2, {}, {});
    start.add(1, {0, 0.04, -10}, {0, 0, speed});
    start.add(1, {7, 1, 0}, {-speed / 3, 0, 0});
    const double until = 1000 / speed;
    const State end = after(hermite_on(device, until), start, {.until = until});
    CHECK(largest_distance(end, after(truth_by_radau, start, {.until = until})) < 1e-8);
  }
}

TEST_ON_EACH_DEVICE("a binary and the stars that pass it follow radau15") {
  for (const double miss : {0.002, 0.006, 0.02, 0.06}) {
    INFO(miss);
    State start = cluster_of(12);
    start.position[1] = start.position[0] + Vec3{-0.1, miss, 0};
    start.velocity[1] = start.velocity[0] + Vec3{8, 0, 0};
    split(start, 0, {0.001, 0.5, 30, 40, 50, 170});
    const State truth = after(truth_by_radau, start, {.until = 0.025});
    Settings settings = hermite_on(device, 0.025);
    // A pass through the orbit itself magnifies the error in its phase a thousandfold.
    if (miss < 0.003) settings.eta /= 4;
    const ClusterRun run = run_until(settings, start, 0.025);
    const Elements found = pair_in(run.end, 0, 12), expected = pair_in(truth, 0, 12);
    CHECK(std::abs(found.semi_major_axis / expected.semi_major_axis - 1) < 1e-5);
    CHECK(std::abs(found.eccentricity - expected.eccentricity) < 1e-4);
    CHECK(norm(run.end.position[1] - truth.position[1]) < 1e-6);
    CHECK(run.energy_error < 1e-5);
  }
}

TEST_CASE("a subsystem exchanges tides with a perturber as it would with one more member") {
  using cluster::Star;
  const cluster::Stepping stepping{.span = 1, .accuracy = 0.42};
  // A pair is kicked along its orbit, and a triple takes a far star's tide from one field.
  for (const unsigned members : {2U, 3U}) {
    const double distance = members == 2 ? 40 : 1500;
    for (const double e : {0.1, 0.99}) {
      INFO(members, " stars with an eccentricity of ", e);
      constexpr double span = 30;
      const auto [x, v] = motion_of({1, e, 30, 40, 50, 170}, 1);
      std::vector<Star> stars{{0, 0.7, 0, {}, {}}, {1, 0.3, 0, x, v}};
      if (members == 3) stars.push_back({2, 0.2, 0, {0, 9, 0}, v * 0.3 + Vec3{0.3, 0, 0.2}});
      cluster::Subsystem part(stars), alone(stars);
      const double gm = part.gm() + 0.5;
      const Vec3 far = Vec3{0.6, 0, 0.8} * distance, speed{0, 0.1, 0.05};
      stars = part.stars();
      stars.push_back({3, 0.5, 0, far, speed});
      std::vector<cluster::Meeting> meetings;
      cluster::Subsystem whole(stars);
      REQUIRE(whole.advance(span, {}, {}, meetings));
      REQUIRE(alone.advance(span, {}, {}, meetings));

      Vec3 place = far, velocity = speed;
      kepler::drift<kepler::Exactly>(place, velocity, gm, span);
      cluster::Pull<double> pull{};
      const Vec3 a = place * (-gm / std::pow(norm(place), 3));
      pull.add({place, velocity, a}, 1 / norm(place), -gm, 0);
      std::array perturbers{
          cluster::Perturber{0.5, {place, velocity, a / 2.0, pull.jerk / 6.0, pull.snap / 24.0}}};
      REQUIRE(part.advance(span, perturbers, stepping, meetings));

      const auto pair_of = [last = members - 1](const cluster::Subsystem& all) {
        return all.stars()[last].x - all.stars()[0].x;
      };
      CHECK(norm(pair_of(part) - pair_of(whole)) < 1e-2 * norm(pair_of(alone) - pair_of(whole)));
      stars = whole.stars();
      const Vec3 push =
          stars.back().v - cluster::centre_of(std::span(stars).first(members)).v - velocity;
      CHECK(norm(perturbers[0].push_v * (gm / part.gm()) - push) < 3e-2 * norm(push));
    }
  }
}

TEST_ON_EACH_DEVICE("the weakly disturbed binaries of a cluster follow radau15") {
  const State start = cluster_of(32, {{"binaries", "0.3"}, {"softest", "50"}, {"hardest", "100"}});
  const State truth = after(truth_by_radau, start, {.until = 0.05});
  const ClusterRun run = run_until(hermite_on(device), start, 0.05);
  int binaries = 0;
  for (std::size_t j = 1; j < start.size(); ++j) {
    for (std::size_t i = 0; i < j; ++i) {
      const Elements expected = pair_in(truth, i, j), found = pair_in(run.end, i, j);
      if (!(expected.semi_major_axis > 0 && expected.semi_major_axis < 0.004)) continue;
      ++binaries;
      CHECK(std::abs(found.semi_major_axis / expected.semi_major_axis - 1) < 1e-7);
      CHECK(std::abs(found.eccentricity - expected.eccentricity) < 1e-5);
    }
  }
  CHECK(binaries > 5);
  CHECK(run.energy_error < 1e-7);
}

TEST_ON_EACH_DEVICE("a subsystem pushes the two stars of a nearby pair alike") {
  // In this cluster an eccentric pair, too disturbed to be regularised, is passed by a subsystem.
  const Source source{.name = "core-collapse",
                      .settings = {{"bodies", "400"}, {"seed", "3"}},
                      .parameters = {{"binaries", "0.3"}, {"softest", "5"}, {"hardest", "20"}}};
  Settings settings = hermite_on(device, 0.1);
  settings.eta /= 4;
  CHECK(run_until(settings, load_scene(source).state, 0.1).energy_error < 1e-7);
}

TEST_CASE("a slowed binary starts Kozai's cycle at the rate that theory gives") {
  // A test particle goes round one of two equal stars, tilted by 70° to their circle.
  constexpr double axis = 1e-4, apart = 0.02, degree = std::numbers::pi / 180;
  const double sin2 = std::pow(std::sin(70 * degree), 2);
  const double kozai_time = std::pow(axis, 1.5) * std::pow(apart / axis, 3);
  const double rate = 0.75 * std::sqrt(2 * (5 * sin2 - 2)) / kozai_time;
  // With this pericentre the eccentricity grows as a pure exponential.
  const double pericentre = std::asin(std::sqrt(0.4 / sin2)) / degree;
  const auto [x, v] = motion_of({axis, 0.02, 70, 0, pericentre, 0}, 1);
  cluster::Subsystem triple(
      {{0, 1, 0, {}, {}}, {1, 0, 0, x, v}, {2, 1, 0, {apart, 0, 0}, {0, std::sqrt(2 / apart), 0}}});
  std::vector<cluster::Meeting> meetings;
  REQUIRE(triple.advance(0.1 / rate, {}, {}, meetings));
  const std::vector<cluster::Star> stars = triple.stars();
  const Elements orbit = elements_of({stars[1].x - stars[0].x, stars[1].v - stars[0].v}, 1);
  CHECK(std::abs(orbit.semi_major_axis / axis - 1) < 1e-4);
  CHECK(std::abs(std::log(orbit.eccentricity / 0.02) / 0.1 - 1) < 0.02);
}

TEST_ON_EACH_DEVICE("a cluster full of binaries keeps its energy and resumes to the same bits") {
  const State start = cluster_of(300, {{"binaries", "0.5"}, {"masses", "kroupa"}});
  Settings settings = hermite_on(device);
  const ClusterRun run = run_until(settings, start, 0.5);
  CHECK(run.energy_error < 1e-6);
  settings.threads = 2;
  CHECK(state_hash(after(settings, after(settings, start, {.steps = 3}), {.until = 0.5})) ==
        state_hash(run.end));
}

TEST_ON_EACH_DEVICE("stars merge and escape from a cluster with its energy accounted for") {
  State start = cluster_of(100, {{"binaries", "0.2"}, {"star_radius", "0.004"}, {"hardest", "10"}});
  Settings settings = hermite_on(device);
  settings.collisions = Collisions::merge;
  settings.remove_beyond = 3;
  const ClusterRun run = run_until(settings, start, 2);
  CHECK(run.end.mergers.size() > 5);
  CHECK(!run.end.removals.empty());
  CHECK(run.energy_error < 1e-4);
}

TEST_ON_EACH_DEVICE("a merger loses the energy of its moment, wherever a third star is later") {
  // Two stars meet at once, and a third passes close by what they become as the step ends.
  State start;
  start.add(1, {-0.0101, 0, 0}, {1, 0, 0});
  start.add(1, {0.0101, 0, 0}, {-1, 0, 0});
  start.add(1, {0, 0.04, -10}, {0, 0, 100});
  start.radius = {0.01, 0.01, 0};
  Settings settings = hermite_on(device, 0.1);
  settings.collisions = Collisions::merge;
  const ClusterRun run = run_until(settings, start, 0.1);
  REQUIRE(run.end.mergers.size() == 1);
  CHECK(std::abs(run.end.mergers.front().lost_energy - (1 - 1 / 0.0202)) < 1e-6);
  CHECK(run.energy_error < 1e-9);
}

TEST_ON_EACH_DEVICE("a star takes in many bodies without mass in one step") {
  State start;
  for (int k = 0; k < 8; ++k) start.add(0, {(k % 2 - 0.5) * 0.1 * (k + 2), 0.001 * k, 0}, {});
  start.add(1, {}, {});
  start.radius.assign(9, 0.01);
  Settings settings = hermite_on(device, 0.5);
  settings.collisions = Collisions::merge;
  const State end = after(settings, start, {.steps = 1});
  CHECK(end.mergers.size() == 8);
  for (const Merger& merger : end.mergers) CHECK(merger.survivor == 8);
  CHECK(norm(end.position[8]) < 1e-12);
}

TEST_ON_EACH_DEVICE("hermite merges the stars that radau15 does") {
  State start = cluster_of(24);
  start.radius.assign(24, 0.03);
  Settings settings = hermite_on(device, 1.0 / 64), finer = truth_by_radau;
  settings.collisions = finer.collisions = Collisions::merge;
  const State end = after(settings, start, {.until = 2}), truth = after(finer, start, {.until = 2});
  REQUIRE(!truth.mergers.empty());
  CHECK(end.mass == truth.mass);
}

TEST_ON_EACH_DEVICE("a cluster in a fixed potential follows radau15") {
  State start = cluster_of(32);
  for (Vec3& x : start.position) x.x += 100;
  for (Vec3& v : start.velocity) v.y += 10;
  const Overrides galaxy{{"with", "point:mass=1e4"}};
  const ClusterRun run = run_until(overridden(hermite_on(device, 1.0 / 32), galaxy), start, 1);
  CHECK(largest_distance(run.end, after(overridden(truth_by_radau, galaxy), start, {.until = 1})) <
        1e-4);
  CHECK(run.energy_error < 1e-6);
}

TEST_ON_EACH_DEVICE("a binary in a cluster precesses at the rate of relativity") {
  // The first is followed orbit by orbit, and the second leaves most of its orbits out.
  for (const auto& [axis, until] : {std::pair(2e-3, 0.125), std::pair(1e-6, 0.25)}) {
    State start = cluster_of(32);
    const Elements orbit{axis, 0.6, 30, 40, 50, 180};
    const double gm = start.mass[0], orbits = until / orbit.period(gm);
    split(start, 0, orbit);
    // This speed of light makes the whole turn 10°.
    const double c = std::sqrt(orbits * 3 * 360 * gm / (axis * (1 - 0.6 * 0.6) * 10));
    const auto angle = [&, until = until](const std::string& forces) {
      const State end =
          after(overridden(hermite_on(device), {{"with", forces}}), start, {.until = until});
      return pair_in(end, 0, 32).argument_of_pericentre;
    };
    CHECK(std::abs((angle("relativity:c=" + std::to_string(c)) - angle("none")) / 10 - 1) < 0.02);
  }
}

TEST_ON_EACH_DEVICE("stars about a black hole follow radau15 under relativity and its waves") {
  State start;
  start.add(1, {}, {});
  for (int k = 0; k < 8; ++k) {
    const auto [x, v] = motion_of({1 + k / 4.0, 0.7, 20.0 * k, 137.0 * k, 53.0 * k, 71.0 * k}, 1);
    start.add(1e-5, x, v);
  }
  const Overrides laws{{"with", "relativity:c=100 gravitational-waves:c=2"}};
  for (const TimeDirection direction : {TimeDirection::forward, TimeDirection::backward}) {
    Settings settings = overridden(hermite_on(device, 1), laws),
             finer = overridden(truth_by_radau, laws);
    settings.direction = finer.direction = direction;
    const Goal goal{.until = 10 * sign_of_time(settings)};
    const State truth = after(finer, start, goal);
    CHECK(largest_distance(after(settings, start, goal), truth) < 2e-5);
    settings.neighbours = Neighbours::on;
    CHECK(largest_distance(after(settings, start, goal), truth) < 1e-4);
    finer = overridden(finer, {{"with", "relativity:c=100"}});
    CHECK(largest_distance(after(finer, start, goal), truth) > 1e-3);
  }
}

TEST_ON_EACH_DEVICE("a subsystem follows radau15 under relativity and its waves") {
  const State start = reference_orbit("figure_eight").load();
  const Overrides laws{{"with", "relativity:c=100 gravitational-waves:c=10"}};
  const State end = after(overridden(hermite_on(device, 1), laws), start, {.until = 3});
  const State truth = after(overridden(truth_by_radau, laws), start, {.until = 3});
  // The subsystem leaves out the wobble of its Newtonian centre of mass.
  CHECK(norm((end.position[1] - end.position[0]) - (truth.position[1] - truth.position[0])) < 1e-6);
}

/// Peters (1964), equation 5.14, for two equal stars of total `gm` and with c = 1.
double peters_time(double gm, double axis, double e) {
  const auto shape = [](double x) {
    return std::pow(x, 12.0 / 19) / (1 - x * x) * std::pow(1 + 121.0 / 304 * x * x, 870.0 / 2299);
  };
  const double beta = 64.0 / 5 * gm * gm * gm / 4;
  if (e == 0) return std::pow(axis, 4) / (4 * beta);
  double sum = 0;
  for (int k = 0; k < 2000; ++k) {
    const double x = e * (k + 0.5) / 2000;
    sum += std::pow(x, 29.0 / 19) * std::pow(1 + 121.0 / 304 * x * x, 1181.0 / 2299) /
           std::pow(1 - x * x, 1.5) * e / 2000;
  }
  return 12.0 / 19 * std::pow(axis / shape(e), 4) / beta * sum;
}

TEST_ON_EACH_DEVICE("a binary in a cluster merges by gravitational waves in Peters' time") {
  for (const double e : {0.0, 0.8}) {
    constexpr double axis = 1e-7, time = 0.2;
    State start = cluster_of(32);
    const double c = std::pow(time / peters_time(start.mass[0], axis, e), 0.2);
    split(start, 0, {axis, e, 30, 40, 50, 180});
    start.radius.assign(33, 0);
    start.radius[0] = start.radius[32] = axis / 50;
    Settings settings =
        overridden(hermite_on(device), {{"with", "gravitational-waves:c=" + std::to_string(c)}});
    settings.collisions = Collisions::merge;
    const State end = after(settings, start, {.until = 0.25});
    REQUIRE(end.mergers.size() == 1);
    CHECK(std::abs(end.mergers.front().time / time - 1) < 1e-3);
  }
}

TEST_CASE("hermite names the radii that two stars need to merge under relativity") {
  State start;
  start.add(1, {}, {});
  start.add(1, {1, 0, 0}, {0, 0.1, 0});
  const Settings settings =
      overridden(hermite_on(DeviceKind::cpu, 1), {{"with", "relativity:c=10"}});
  CHECK(mentions(error_of([&] { after(settings, start, {.until = 2}); }), "6 Gm/c^2"));
}

TEST_ON_EACH_DEVICE("a cluster under friction follows radau15") {
  State start = cluster_of(32);
  for (Vec3& x : start.position) x.x += 100;
  for (Vec3& v : start.velocity) v.y += 10;
  const Overrides halo{{"with", "logarithmic:speed=10 friction:mass=100,coulomb_log=5"}};
  const State truth = after(overridden(truth_by_radau, halo), start, {.until = 0.5});
  const State end = after(overridden(hermite_on(device, 1.0 / 32), halo), start, {.until = 0.5});
  const State free =
      after(overridden(truth_by_radau, {{"with", "logarithmic:speed=10"}}), start, {.until = 0.5});
  CHECK(largest_distance(end, truth) < 1e-3 * largest_distance(free, truth));
}

TEST_CASE("hermite refuses what it cannot do and names what it needs") {
  const auto refusal = [](const Overrides& change) {
    return error_of(
        [&] { make_simulation(overridden(hermite_on(DeviceKind::cpu), change), cluster_of(8)); });
  };
  CHECK(mentions(refusal({{"precision", "single"}}), "give --precision double"));
  CHECK(mentions(refusal({{"solver", "tree"}}), "give --solver direct"));
  CHECK(mentions(refusal({{"rounding", "fused"}}), "give --rounding fast"));
}

}  // namespace
}  // namespace orrery::testing
