// Mergers, escapes and extra forces under hermite.

#include "tests/sim/integrators/clusters.hpp"

namespace orrery::testing {
namespace {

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

}  // namespace
}  // namespace orrery::testing
