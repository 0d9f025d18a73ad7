// Binaries and close passes under hermite.

#include <numbers>

#include "sim/integrators/cluster/subsystem.hpp"
#include "tests/sim/integrators/clusters.hpp"

namespace orrery::testing {
namespace {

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

}  // namespace
}  // namespace orrery::testing
