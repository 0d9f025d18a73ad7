#include "labs/rayleigh_taylor/gas.hpp"

#include <numbers>

namespace orrery::lab::rayleigh_taylor {
namespace {

constexpr Primitive<double> tube_left{1, 0, 0, 1};
constexpr Primitive<double> tube_right{0.125, 0, 0, 0.1};

}  // namespace

Setup layers(int columns, int rows, double width, const std::vector<Ripple>& ripples) {
  const Box box{columns, rows, width / columns, layers_gravity};
  const int light_rows = rows / 2;
  const auto gas = [=](double x, double y) {
    constexpr double boundary_pressure = 2.5;
    const double height = y - light_rows * box.cell;
    const double density = height > 0 ? heavy_density : light_density;
    Primitive<double> here{density, 0, 0, boundary_pressure - density * box.gravity * height};
    for (const Ripple& ripple : ripples) {
      const double k = std::numbers::pi * ripple.half_waves / width;
      const double speed = ripple.speed * std::exp(-k * std::abs(height));
      here.u += (height > 0 ? speed : -speed) * std::sin(k * x);
      here.v += speed * std::cos(k * x);
    }
    return here;
  };
  return {box, gas};
}

double linear_growth_rate(double wavenumber) {
  const double atwood = (heavy_density - light_density) / (heavy_density + light_density);
  return std::sqrt(atwood * layers_gravity * wavenumber);
}

Setup shock_tube(int columns) {
  return {{columns, ghosts, 1.0 / columns},
          [](double x, double /*y*/) { return x < 0.5 ? tube_left : tube_right; }};
}

// A rarefaction runs to the left and a shock to the right, and between them they leave one pressure
// and one velocity.
double shock_tube_density(double x, double time) {
  constexpr double gamma = adiabatic_index;
  constexpr double mu = (gamma - 1) / (gamma + 1);
  const double sound = sound_speed(tube_left);
  const auto behind_rarefaction = [&](double pressure) {
    const double cooling = std::pow(pressure / tube_left.pressure, (gamma - 1) / (2 * gamma));
    return 2 * sound / (gamma - 1) * (1 - cooling);
  };
  const auto behind_shock = [](double pressure) {
    return (pressure - tube_right.pressure) *
           std::sqrt((1 - mu) / tube_right.density / (pressure + mu * tube_right.pressure));
  };
  double pressure = tube_right.pressure;
  double too_high = tube_left.pressure;
  while (too_high - pressure > 1e-14) {
    const double middle = (pressure + too_high) / 2;
    (behind_shock(middle) < behind_rarefaction(middle) ? pressure : too_high) = middle;
  }
  const double flow = behind_shock(pressure);
  const double jump = pressure / tube_right.pressure;
  const double shocked = tube_right.density * (jump + mu) / (mu * jump + 1);
  const double speed = (x - 0.5) / time;
  if (speed > flow * shocked / (shocked - tube_right.density)) return tube_right.density;
  if (speed > flow) return shocked;
  const double fan_flow = std::clamp((1 - mu) * (sound + speed), 0.0, flow);
  return tube_left.density * std::pow(1 - (gamma - 1) / 2 * fan_flow / sound, 2 / (gamma - 1));
}

}  // namespace orrery::lab::rayleigh_taylor
