#include <numbers>
#include <numeric>

#include "labs/rayleigh_taylor/flow.hpp"
#include "labs/rayleigh_taylor/studies.hpp"
#include "tests/labs/support.hpp"

namespace orrery::lab::rayleigh_taylor {
namespace {

std::vector<double> after(DeviceKind device, const Setup& setup, double time, Quantity quantity) {
  Processor processor(where_of(device), 1);
  Workspace workspace(processor);
  Flow<double> flow(workspace, setup);
  workspace.send();
  flow.advance_to(time);
  return flow.read(quantity);
}

TEST_CASE("the exact shock tube has the published plateaus and shock speed") {
  CHECK(shock_tube_density(0.1, 0.2) == 1);
  CHECK(shock_tube_density(0.6, 0.2) == doctest::Approx(0.42632));
  CHECK(shock_tube_density(0.5 + 0.2 * 1.752, 0.2) == doctest::Approx(0.26557));
  CHECK(shock_tube_density(0.5 + 0.2 * 1.753, 0.2) == 0.125);
}

TEST_ON_EACH_DEVICE("the flow passes the shock tube and grows at the linear rate") {
  check_passes(step_study(), device, {2, 37});
  check_passes(sod_study(), device, sod_study().sizes);
  check_passes(growth_study(), device, growth_study().sizes);
}

TEST_ON_EACH_DEVICE("layers at rest stay at rest") {
  double fastest = 0;
  for (const double momentum : after(device, layers(8, 24, 0.5, {}), 2, Quantity::momentum_y)) {
    fastest = worse(fastest, std::abs(momentum));
  }
  CHECK(fastest < 1e-13);
}

TEST_ON_EACH_DEVICE("mixing conserves mass and energy") {
  const Setup setup = layers(16, 48, 0.25, {{1, 0.05}});
  const auto totals = [&](double time) {
    const std::vector<double> density = after(device, setup, time, Quantity::density);
    const std::vector<double> energy = after(device, setup, time, Quantity::energy);
    double potential = 0;
    for (int i = 0; i < std::ssize(density); ++i) {
      potential += density[i] * setup.box.gravity * setup.box.centre(i / setup.box.columns);
    }
    return std::array{std::accumulate(density.begin(), density.end(), 0.0),
                      std::accumulate(energy.begin(), energy.end(), potential), potential};
  };
  const auto start = totals(0);
  const auto end = totals(6);
  CHECK(std::abs(end[0] / start[0] - 1) < 1e-13);
  CHECK(std::abs(end[1] / start[1] - 1) < 1e-13);
  CHECK(end[2] < 0.98 * start[2]);  // the heavy gas has sunk
}

TEST_ON_EACH_DEVICE("the scheme is of second order on a sound wave across both axes") {
  constexpr double pi = std::numbers::pi;
  constexpr double strength = 1e-6;
  constexpr double time = 0.4;
  const auto shape = [](double x, double y) {
    return strength * std::cos(pi * x) * std::cos(2 * pi * y);
  };
  const auto error = [&](int side) {
    const Box box{side, side, 1.0 / side};
    const auto gas = [&](double x, double y) {  // the speed of sound is 1
      return Primitive<double>{1 + shape(x, y), 0, 0, 1 / adiabatic_index + shape(x, y)};
    };
    const std::vector<double> density = after(device, {box, gas}, time, Quantity::density);
    double sum = 0;
    for (int i = 0; i < side * side; ++i) {
      const double wave = shape(box.centre(i % side), box.centre(i / side));
      sum += std::abs(density[i] - 1 - wave * std::cos(std::sqrt(5.0) * pi * time));
    }
    return sum / side / side;
  };
  CHECK(std::log2(error(48) / error(96)) > 1.8);
}

TEST_CASE("the GPU's flow has the CPU's bits (gpu)") {
  if (!testing::gpu_or_skip()) return;
  const Setup setup = layers(70, 90, 1, {{3, 0.05}});
  CHECK(after(DeviceKind::gpu, setup, 2, Quantity::energy) ==
        after(DeviceKind::cpu, setup, 2, Quantity::energy));
}

TEST_ON_EACH_DEVICE("a state that is no gas stops the flow") {
  const Setup setup{{4, 4, 1}, [](double, double) { return Primitive<double>{1, 0, 0, -1}; }};
  CHECK(testing::mentions(testing::error_of([&] { after(device, setup, 1, Quantity::density); }),
                          "no longer positive"));
}

}  // namespace
}  // namespace orrery::lab::rayleigh_taylor
