// The steps of a box, in starts that are harder than a rippled lattice.

#include <random>

#include "sim/engine/simulation.hpp"
#include "sim/model/box.hpp"
#include "tests/support/box.hpp"
#include "tests/support/testing.hpp"

namespace orrery::testing {
namespace {

/// At rest, in random places.
State random_box(const Settings& settings, std::size_t count, double a) {
  std::mt19937 random(7);
  const auto place = [&] { return std::ldexp(static_cast<double>(random()), -32) * settings.box; };
  State state{.time = age_at(settings, a)};
  for (std::size_t i = 0; i < count; ++i)
    state.add(mass_of_box(settings) / static_cast<double>(count), {place(), place(), place()}, {});
  return state;
}

double energy_error_until(const Settings& settings, const State& state, double a) {
  const auto run = make_simulation(settings, state);
  const Diagnostics first = run->diagnostics();
  run->advance({.until = age_at(settings, a)});
  return conservation_errors(first, run->diagnostics()).energy;
}

TEST_ON_EACH_DEVICE("changing levels do not heat the tight groups of a random box") {
  // Steps that suit only their starts give 2% and 6%.
  for (const auto& row : {std::pair("0.05", 3e-3), {"0.01", 1e-2}}) {
    const Settings settings = box_settings(device, {{"box", "20"}, {"softening", row.first}});
    CHECK(energy_error_until(settings, random_box(settings, 4096, 0.1), 0.2) < row.second);
  }
}

TEST_ON_EACH_DEVICE("bodies that fly freely keep Layzer and Irvine's energy") {
  const Settings settings = box_settings(device, {{"box", "1"}, {"softening", "0.05"}});
  State state = random_box(settings, 1, 0.1);
  state.velocity.front() = {3000, 2000, 1000};
  CHECK(energy_error_until(settings, state, 1) < 3e-5);
}

TEST_ON_EACH_DEVICE("the short steps of a tight pair do not hold back the rest of a box") {
  const Settings settings = box_settings(device, {{"dt", "1e-6"}, {"eta", "0.001"}});
  State state = random_box(settings, 64, 1);
  state.position[1] = state.position[0] + Vec3{0.002, 0, 0};
  // One of those steps moves these by less than half of their last digit.
  for (Vec3& velocity : state.velocity) velocity = {1000, 0, 0};
  const auto run = make_simulation(settings, state);
  run->advance({.steps = 1});
  CHECK(run->work().force_evaluations > 500);
  const State end = run->state();
  for (std::size_t i = 2; i < state.size(); ++i)
    CHECK(std::abs(end.position[i].x - state.position[i].x - 1e-3) < 3e-5);
}

TEST_CASE("a box has levels enough for a tight pair to stay bound") {
  const auto separation_after_step = [](Overrides stated) {
    stated.insert({{"dt", "5e-5"}, {"precision", "double"}});
    const Settings settings = box_settings(DeviceKind::cpu, stated);
    State state = random_box(settings, 64, 1);
    state.position[1] = state.position[0] + Vec3{0.002, 0, 0};
    const auto run = make_simulation(settings, state);
    run->advance({.steps = 1});
    const State end = run->state();
    return norm(nearest_image(end.position[1] - end.position[0], settings));
  };
  CHECK(separation_after_step({}) < 0.003);
  CHECK(separation_after_step({{"levels", "10"}}) > 0.01);
}

}  // namespace
}  // namespace orrery::testing
