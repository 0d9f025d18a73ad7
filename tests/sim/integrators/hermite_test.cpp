// The steps of hermite's single stars, and its neighbour scheme.

#include <algorithm>
#include <numbers>

#include "sim/model/neighbours.hpp"
#include "tests/sim/integrators/clusters.hpp"

namespace orrery::testing {
namespace {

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
