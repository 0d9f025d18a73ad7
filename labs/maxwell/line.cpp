#include "labs/maxwell/line.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace orrery::lab::maxwell {
namespace {

using Node = CrossSection::Node;

constexpr Layer air{10, 1};

}  // namespace

// Gauss-Seidel on Laplace's equation.
std::vector<double> CrossSection::potential() const {
  std::vector<double> volts(nodes.size());
  for (double change = 1; change > 1e-15;) {
    change = 0;
    for (int node = 0; node < side * side; ++node) {
      double sum = 0;
      int neighbours = 0;
      for (const int stride : {1, side}) {
        for (const int direction : {-1, 1}) {
          const int place = node / stride % side + direction;
          if (place < 0 || place == side) continue;
          sum += volts[node + direction * stride];
          ++neighbours;
        }
      }
      const double fixed = nodes[node] == Node::inner ? 1 : 0;
      const double next = nodes[node] == Node::filling ? sum / neighbours : fixed;
      change = std::max(change, std::abs(next - std::exchange(volts[node], next)));
    }
  }
  return volts;
}

Line coaxial_line() {
  constexpr int radius = 8;
  constexpr int side = 2 * radius + 1;
  CrossSection section{side, {}, radius * side + radius, radius};
  for (int y = -radius; y <= radius; ++y) {
    for (int x = -radius; x <= radius; ++x) {
      const double distance = std::hypot(x, y);
      section.nodes.push_back(distance < 0.3 * radius ? Node::inner
                              : distance < radius     ? Node::filling
                                                      : Node::outer);
    }
  }
  return {"coax", "Coaxial line", section, {air, {60, 2.1}, {30, 9.8}, {40, 4}, air}};
}

Line bragg_reflector(int layers) {
  CrossSection plates{3, {}, 0, 2};
  for (int row = 0; row < plates.side; ++row) {
    plates.nodes.insert(plates.nodes.end(), {Node::inner, Node::filling, Node::outer});
  }
  const std::string count = std::to_string(layers);
  Line line{"bragg" + count, "Bragg reflector of " + count + " layers", plates, {air}};
  for (int layer = 0; layer < layers; ++layer) {
    const double index = layer % 2 == 0 ? 1.5 : 1.2;
    line.layers.push_back(
        {static_cast<int>(std::lround(centre_wavelength / 4 / index)), index * index});
  }
  line.layers.push_back(air);
  return line;
}

// Carries a wave of one volt that leaves the second port back to the first.
Scattering transfer_matrix(const std::vector<Layer>& layers, double angular_frequency) {
  std::complex<double> voltage = 1;
  std::complex<double> current = 1;
  for (std::size_t i = layers.size(); i-- > 0;) {
    const double index = std::sqrt(layers[i].permittivity);
    const double phase = angular_frequency * index * layers[i].cells;
    const std::complex<double> sine(0, std::sin(phase));
    const std::complex<double> before = std::cos(phase) * voltage + sine / index * current;
    current = sine * index * voltage + std::cos(phase) * current;
    voltage = before;
  }
  return {(voltage - current) / (voltage + current), 2.0 / (voltage + current)};
}

}  // namespace orrery::lab::maxwell
