#include <algorithm>
#include <numbers>

#include "labs/maxwell/grid.hpp"
#include "labs/maxwell/studies.hpp"

namespace orrery::lab::maxwell {
namespace {

constexpr double cavity_dt = 0.5;
using Place = std::array<int, 3>;

/// An eigenvector of the grid's curl-curl matrix that has all three components.
class StandingWave {
 public:
  explicit StandingWave(int side) {
    std::array<double, 3> wave{};
    for (int axis = 0; axis < 3; ++axis) {
      const int half_waves = std::max(1, side / (3 + axis));
      const double k = std::numbers::pi * half_waves / (side - 1);
      wave[axis] = 2 * std::sin(k / 2);
      eigenvalue += wave[axis] * wave[axis];
      for (int i = 0; i < side; ++i) {
        along_[axis].push_back(i < side - 1 ? std::cos(k * (i + 0.5)) : 0);
        across_[axis].push_back(i < side - 1 ? std::sin(k * i) : 0);
      }
    }
    // At right angles to the wave vector, so that there is no charge.
    amplitude_ = {0.5, 0.5, -0.5 * (wave[0] + wave[1]) / wave[2]};
  }

  double voltage(int axis, const Place& at) const {
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    return amplitude_[axis] * along_[axis][at[axis]] * across_[u][at[u]] * across_[v][at[v]];
  }

  double eigenvalue = 0;

 private:
  std::array<std::vector<double>, 3> along_, across_;
  std::array<double, 3> amplitude_{};
};

/// Calls visit(axis, node, place).
template <class Visit>
void for_each_edge(int side, const Visit& visit) {
  for (int axis = 0; axis < 3; ++axis) {
    std::size_t node = 0;
    for (int z = 0; z < side; ++z) {
      for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) visit(axis, node++, Place{x, y, z});
      }
    }
  }
}

template <class Real>
Trial prepare(Workspace& workspace, int side) {
  const HostGrid<Real> grid(workspace, side, side, side);
  const StandingWave wave(side);
  for_each_edge(side, [&](int axis, std::size_t node, const Place& at) {
    const int u = at[(axis + 1) % 3];
    const int v = at[(axis + 2) % 3];
    const bool has_face = std::max(u, v) < side - 1;
    const bool has_edge = has_face && std::min(u, v) > 0 && at[axis] < side - 1;
    grid.electric[axis][node] = static_cast<Real>(wave.voltage(axis, at));
    grid.electric_step[axis][node] = has_edge ? cavity_dt : 0;
    grid.magnetic_step[axis][node] = has_face ? cavity_dt : 0;
  });
  const auto step = [grid, &processor = workspace.processor()] {
    processor.visit([&]<class D>(D& device) { Kernels<D, Real>::leapfrog(device, grid.device); });
  };
  const auto check = [=] {
    double error = 0;
    for_each_edge(side, [&](int axis, std::size_t node, const Place& at) {
      const double exact = (1 - cavity_dt * cavity_dt * wave.eigenvalue) * wave.voltage(axis, at);
      error = worse(error, std::abs(grid.electric[axis][node] - exact));
    });
    // The tables' phases, which reach the side in radians, are rounded too.
    const double limit = 16 * epsilon<Real> + 4 * side * epsilon<double>;
    return Verdict{cost_of(grid.device, 1), {{"error", error, limit}}};
  };
  return {step, check};
}

}  // namespace

Study cavity_study() {
  return {.name = "cavity",
          .title = "One leapfrog step of a standing wave in a metal cube",
          .size_name = "side",
          .sizes = {12, 24, 48, 96, 192},
          .growth = 3,
          .memory = [](double side) { return 12 * side * side * (side + 2) * sizeof(double); },
          .prepare = in_each_precision(
              []<class Real>(Real, Workspace& workspace, const Contender&, std::size_t side) {
                return prepare<Real>(workspace, static_cast<int>(side));
              })};
}

}  // namespace orrery::lab::maxwell
