#pragma once

// Spreads a box's mass over the corners of the cells of a mesh (Birdsall and Fuss 1969).

#include "sim/devices/atomic.hpp"
#include "sim/devices/cube.hpp"
#include "sim/devices/device.hpp"
#include "sim/model/state.hpp"
#include "sim/physics/gravity.hpp"

namespace orrery {

/// Sets `cube`, on the device, to each point's share of the mass, less the mean.
template <Device D>
void fill_clouds_in_cells(D& device, const State& state, double box, int side, float* cube) {
  // Integers add up to the same in any order.
  constexpr double whole = 0x1p60;
  const std::size_t points = row_start(side, 0, side);
  const Buffer<D, unsigned long long> sums(points);
  const Buffer<D, Vec3> positions = to_device(device, state.position);
  const Buffer<D, double> masses = to_device(device, state.mass);
  unsigned long long* sum = sums.data();
  const Vec3* position = positions.data();
  const double* mass = masses.data();
  const double per_mass = whole / state.total_mass(), per_length = side / box;
  device.clear(sum, points);
  device.for_each(state.size(), [=] ORRERY_KERNEL(std::size_t i) {
    const Vec3 at = position[i] * per_length;
    const Vec3 place{within_period<double>(at.x, side), within_period<double>(at.y, side),
                     within_period<double>(at.z, side)};
    const Vector3<int> low = vector_cast<int>(place);
    const Vec3 beyond = place - vector_cast<double>(low);
    for (int corner = 0; corner < 8; ++corner) {
      const Vector3<int> up{corner % 2, corner / 2 % 2, corner / 4};
      const double share = mass[i] * per_mass * (up.x > 0 ? beyond.x : 1 - beyond.x) *
                           (up.y > 0 ? beyond.y : 1 - beyond.y) *
                           (up.z > 0 ? beyond.z : 1 - beyond.z);
      fetch_add(sum[row_start(wrapped(low.x + up.x, side), wrapped(low.y + up.y, side), side) +
                    wrapped(low.z + up.z, side)],
                static_cast<unsigned long long>(share));
    }
  });
  const double mean = 1 / static_cast<double>(points);
  device.for_each(points, [=] ORRERY_KERNEL(std::size_t point) {
    cube[point] = static_cast<float>(static_cast<double>(sum[point]) * (1 / whole) - mean);
  });
  device.wait();
}

}  // namespace orrery
