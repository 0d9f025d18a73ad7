#pragma once

// The CPU's mesh of sim/forces/box/mesh.hpp.

#include <algorithm>
#include <vector>

#include "sim/cpu/device.hpp"
#include "sim/devices/atomic.hpp"
#include "sim/devices/hartley.hpp"
#include "sim/devices/workspace.hpp"
#include "sim/forces/box/mesh.hpp"
#include "sim/forces/box/mesh_sum.hpp"

namespace orrery::cpu {

class Mesh {
 public:
  Mesh(Cpu& device, Workspace<Cpu>& workspace, int side, bool with_tree)
      : device_(device),
        workspace_(workspace),
        side_(side),
        reach_(box::difference_reach(with_tree)),
        cube_(row_start(side, 0, side)),
        spare_(cube_.size()),
        by_square_(3 * side * side / 4 + 1) {
    for (int index = 0; index < side; ++index)
      factors_.push_back(box::WaveFactors::of(index, side, reach_));
    const double fundamental2 = std::pow(2 * std::numbers::pi / side, 2);
    for (std::size_t square = 0; square < by_square_.size(); ++square) {
      by_square_[square] = static_cast<float>(
          box::plain_green(fundamental2 * static_cast<double>(square), with_tree) /
          static_cast<double>(cube_.size()));
    }
  }

  template <class Real>
  void deposit(const Bodies<Real>& bodies, double gm, box::MeshSum<Cpu>* sum) {
    masses_ = workspace_.hold<std::int64_t>(cube_.size());
    device_.clear(masses_, cube_.size());
    device_.for_each(bodies.sources, [&](std::size_t i) {
      const auto mass = static_cast<float>(bodies.gm[i] / gm * whole);
      box::Cloud::of(bodies, i, side_).for_each([&](std::size_t point, float weight) {
        fetch_add(masses_[point], static_cast<std::int64_t>(mass * weight));
      });
    });
    if (sum != nullptr) sum->add_up(masses_, cube_.size());
  }

  void solve() {
    const auto mean = static_cast<std::int64_t>(whole / static_cast<double>(cube_.size()));
    device_.for_each(cube_.size(), [&](std::size_t point) {
      cube_[point] = static_cast<float>(masses_[point] - mean) * static_cast<float>(1 / whole);
    });
    hartley_transform(device_, cube_, spare_, side_);
    for_each_row(device_, side_, [&](int plane, int row) {
      float* waves = cube_.data() + row_start(plane, row, side_);
      const box::WaveFactors a = factors_[plane], b = factors_[row];
      const int i = wave_number(plane, side_), j = wave_number(row, side_);
      for (int x = 0; x < side_; ++x) {
        const int k = wave_number(x, side_);
        waves[x] *= by_square_[i * i + j * j + k * k] * box::green_correction(a, b, factors_[x]);
      }
    });
    hartley_transform(device_, cube_, spare_, side_);
  }

  const float* potential() const { return cube_.data(); }

  template <class Real>
  void pull(const Bodies<Real>& bodies, float unit, float* out) {
    for (int axis = 0; axis < 3; ++axis) {
      for_each_row(device_, side_, [&](int plane, int row) { find_slopes(axis, plane, row); });
      float* along = out + static_cast<std::size_t>(axis) * bodies.count;
      device_.for_each(bodies.count, [&](std::size_t i) {
        along[i] = unit * box::Cloud::of(bodies, i, side_).gather(spare_.data());
      });
    }
  }

 private:
  static constexpr double whole = 0x1p60;

  void find_slopes(int axis, int plane, int row) {
    const int side = side_;
    float* __restrict out = spare_.data() + row_start(plane, row, side);
    std::fill_n(out, side, 0.0F);
    for (int by = -reach_; by <= reach_; ++by) {
      if (by == 0) continue;
      const auto moved = [&](int index, int along) {
        return wrapped(index + (along == axis ? by : 0), side);
      };
      const float* from = cube_.data() + row_start(moved(plane, 0), moved(row, 1), side);
      const float weight = box::difference_weight(by, reach_);
      for (int x = 0; x < side; ++x) out[x] += weight * from[moved(x, 2)];
    }
  }

  Cpu& device_;
  Workspace<Cpu>& workspace_;
  int side_, reach_;
  std::int64_t* masses_ = nullptr;
  std::vector<float> cube_, spare_;
  std::vector<float> by_square_;  ///< Of the wave number: `plain_green` over the number of points.
  std::vector<box::WaveFactors> factors_;
};

}  // namespace orrery::cpu
