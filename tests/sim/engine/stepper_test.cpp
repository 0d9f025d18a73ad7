#include <thread>

#include "sim/base/error.hpp"
#include "sim/devices/hardware.hpp"
#include "sim/model/memory.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/testing.hpp"

namespace orrery::testing {
namespace {

TEST_ON_EACH_DEVICE("a run rebuilt from its state goes on to the same bits") {
  for (const std::string_view integrator : setting_row("integrator").choices) {
    const IntegratorRow& row = integrator_row(integrator);
    State start = bodies_for(row, 90);
    if (row.tracers) std::fill(start.mass.begin() + 30, start.mass.end(), 0);
    start.mass[5] = 0;
    start.time = 0.1;
    for (const Precision precision : {Precision::float32, Precision::float64}) {
      if (!row.takes(Feature::single_precision) && precision == Precision::float32) continue;
      const Settings settings =
          overridden({.device = device, .precision = precision, .threads = 1, .softening = 0.05},
                     {{"integrator", std::string(integrator)}});
      const State whole = after(settings, start, {.until = 0.333});
      const State resumed = after(settings, after(settings, start, {.steps = 5}), {.until = 0.333});
      CHECK(state_hash(resumed) == state_hash(whole));
      CHECK(resumed.step == whole.step);
    }
  }
}

TEST_ON_EACH_DEVICE("the totals count every body where there are more of them than threads") {
  State state = random_cloud(300'000);
  double kinetic = 0, mass = 0;
  Vec3 momentum;
  for (std::size_t i = 0; i < state.size(); ++i) {
    state.position[i] = {static_cast<double>(i), 0, 0};  // a line gives the tree little to do
    state.velocity[i].x += 1;
    mass += state.mass[i];
    momentum += state.velocity[i] * state.mass[i];
    kinetic += state.mass[i] * dot(state.velocity[i], state.velocity[i]) / 2;
  }
  const Diagnostics totals =
      make_simulation({.device = device, .solver = SolverKind::tree}, state)->diagnostics();
  CHECK(std::abs(totals.mass / mass - 1) < 1e-10);
  CHECK(std::abs(totals.kinetic_energy / kinetic - 1) < 1e-10);
  CHECK(norm(totals.momentum - momentum) < 1e-10 * norm(momentum));
}

TEST_CASE("the clock does not drift and until takes no sliver of a step") {
  const Settings settings{.device = DeviceKind::cpu, .dt = 0.001};
  const State counted = after(settings, random_cloud(3), {.steps = 1000});
  const State timed = after(settings, random_cloud(3), {.until = 1});
  CHECK(counted.time == 1);
  CHECK(timed.step == 1000);
  CHECK(state_hash(timed) == state_hash(counted));
  CHECK(after(settings, random_cloud(3), {.until = 0.0025}).step == 3);
  CHECK(after(settings, random_cloud(3), {.at_least_until = 0.0025}).time == 0.003);
}

TEST_ON_EACH_DEVICE("a step that is not finite is refused and the last good state kept") {
  State pair;
  pair.add(1e-30, {-50, 0, 0}, {1, 0, 0});
  pair.add(1e-30, {50, 0, 0}, {-1, 0, 0});
  const auto simulation = make_simulation({.device = device, .integrator = "euler", .dt = 1}, pair);
  CHECK_THROWS_AS(simulation->advance({.steps = 1000}), StepFailed);
  CHECK(simulation->step() == 50);
  CHECK(simulation->state().position[0] == Vec3{});
  CHECK(mentions(error_of([&] { simulation->advance({.steps = 1}); }), "--softening"));
}

TEST_ON_EACH_DEVICE("a stop flag ends a slow step and leaves a whole one") {
  const State start = random_cloud(device == DeviceKind::gpu ? 400'000 : 6000);
  const Settings settings{.device = device, .threads = 1, .softening = 0.01};
  const auto simulation = make_simulation(settings, start);
  StopFlag stop{false};
  const std::jthread stopper([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    stop = true;
  });
  const std::int64_t taken = simulation->advance({}, stop);
  CHECK_THROWS_AS(simulation->diagnostics(stop), Interrupted);
  simulation->advance({.steps = 1});
  CHECK(state_hash(simulation->state()) ==
        state_hash(after(settings, start, {.steps = taken + 1})));
}

TEST_ON_EACH_DEVICE("diagnostics and frames are in the run's units and order") {
  State state;
  state.add(0, {0, 0, 9}, {3, 4, 0});
  state.add(2, {100, 0, 0}, {0, 3, 0});
  state.add(6, {-100, 0, 0}, {});
  const auto simulation = make_simulation({.device = device, .G = 5}, state);
  const Diagnostics found = simulation->diagnostics();
  CHECK(found.kinetic_energy == 9);
  CHECK(found.potential_energy == doctest::Approx(-0.3));
  CHECK(found.momentum == Vec3{0, 6, 0});
  CHECK(found.angular_momentum == Vec3{0, 0, 600});
  CHECK(found.centre_of_mass == Vec3{-50, 0, 0});
  Frame frame;
  simulation->fill(frame);
  std::array<Vertex, 2> ends{};
  frame.copy_to_host(ends, 0, 2);
  CHECK(ends[0].speed == 5);
  CHECK(ends[1].x == -100);
}

TEST_CASE("states that cannot be integrated are refused by name") {
  const auto refusal = [](const State& state) {
    return error_of([&] { make_simulation({}, state); });
  };
  State state = random_cloud(4);
  state.position[3] = state.position[1];
  CHECK(mentions(refusal(state), "body 2 and body 4"));
  CHECK_NOTHROW(make_simulation({.softening = 0.1}, state));
  state.mass[2] = -1;
  CHECK(mentions(refusal(state), "body 3 has a negative mass"));
  CHECK(mentions(refusal({}), "no bodies"));
  CHECK_THROWS_AS(require_host_memory(100'000'000'000), OutOfMemory);
}

TEST_CASE("the bodies that fit in memory depend on the integrator") {
  const double for_rk4 = host_bytes_per_body({.device = DeviceKind::cpu});
  const double for_radau =
      host_bytes_per_body({.device = DeviceKind::cpu, .integrator = "radau15"});
  const auto bodies =
      std::min(max_bodies, static_cast<std::int64_t>(static_cast<double>(host_memory()) / for_rk4));
  CHECK_NOTHROW(require_room(bodies, for_rk4));
  if (bodies < max_bodies) CHECK_THROWS_AS(require_room(bodies, for_radau), OutOfMemory);
}

TEST_CASE("a box that is too large for one GPU is told what would fit, and may fit several") {
  const Settings box =
      overridden({.device = DeviceKind::gpu}, {{"units", "cosmic"}, {"box", "500"}});
  constexpr std::int64_t bodies = 134'217'728;
  constexpr std::size_t card = 12'000'000'000;
  CHECK(mentions(error_of([&] { require_gpu_room(box, bodies, card); }),
                 "about 57,142,857 would fit"));
  CHECK_NOTHROW(require_gpu_room(box, bodies, card, 4));
}

TEST_CASE("the memory guard is within 5% of what runs take on a GPU") {
  // By nvidia-smi, on an H200, for 8,000,000 bodies or a box of 256³.
  const auto share = [](const Settings& settings, double measured) {
    return engine_bytes_per_body(settings) / measured;
  };
  for (const double found :
       {share(
            {.precision = Precision::float32, .integrator = "leapfrog", .solver = SolverKind::tree},
            154),
        share({.solver = SolverKind::tree}, 359), share({.precision = Precision::float32}, 181),
        share(overridden({.device = DeviceKind::gpu}, {{"units", "cosmic"}, {"box", "250"}}),
              181.9)}) {
    CHECK((found >= 1 && found < 1.05));
  }
}

TEST_CASE("auto takes the CPU for a few bodies and a GPU if there is one for many") {
  CHECK(resolve_device({}, 3, 3) == DeviceKind::cpu);
  CHECK((resolve_device({}, 100'000, 100'000) == DeviceKind::gpu) == gpu_survey().usable());
  const std::string refusal = error_of([] { resolve_device({.device = DeviceKind::gpu}, 3, 3); });
  CHECK(mentions(refusal, "needs a GPU") == !gpu_survey().usable());
}

}  // namespace
}  // namespace orrery::testing
