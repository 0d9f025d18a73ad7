#pragma once

// The Hartley transform of a periodic cube (Hartley 1942) on the host, along each axis in turn. It
// is real and its own inverse, but for a factor of the number of points. Like Fourier's it turns a
// convolution into a product, if the kernel is even in each axis, as gravity's is.

#include <cstddef>
#include <utility>
#include <vector>

#include "sim/devices/cube.hpp"

namespace orrery {

/// Calls `work(plane, row)` on any thread.
template <class Executor, class Work>
void for_each_row(Executor& executor, int side, const Work& work) {
  executor.for_each(
      static_cast<std::size_t>(side) * side,
      [&](std::size_t k) { work(static_cast<int>(k / side), static_cast<int>(k % side)); }, 256);
}

/// Joins `radix` transforms of `length` along the slowest axis into one (Stockham 1966).
struct HartleyPass {
  const float *from, *circle;
  float* to;
  int side, length, radix;

  void operator()(int plane, int row) const {
    const int left = side / (length * radix), k = plane / left, own = plane % left;
    float* __restrict out = to + row_start(plane, row, side);
    const auto row_of = [&](int wave, int part) {
      return from + row_start((wave % length * radix + part) * left + own, row, side);
    };
    const float* __restrict first = row_of(k, 0);
    for (int x = 0; x < side; ++x) out[x] = first[x];
    for (int part = 1; part < radix; ++part) {
      const int angle = 2 * (k * part * left % side);
      const float cos = circle[angle], sin = circle[angle + 1];
      const float* __restrict ahead = row_of(k, part);
      const float* __restrict mirrored = row_of(length * radix - k, part);
      for (int x = 0; x < side; ++x) out[x] += cos * ahead[x] + sin * mirrored[x];
    }
  }
};

/// Transforms `cube`, with another array of its size to work in.
template <class Executor>
void hartley_transform(Executor& executor, std::vector<float>& cube, std::vector<float>& spare,
                       int side) {
  const std::vector<float> circle = circle_of(side);
  for (int axis = 0; axis < 3; ++axis) {
    for (int length = 1; length < side;) {
      int radix = side / length % 4 == 0 ? 4 : 2;
      while (side / length % radix != 0) ++radix;
      for_each_row(executor, side,
                   HartleyPass{cube.data(), circle.data(), spare.data(), side, length, radix});
      cube.swap(spare);
      length *= radix;
    }
    // The fastest axis becomes the slowest. Consecutive calls read neighbouring numbers.
    for_each_row(executor, side, [&](int plane, int row) {
      const int new_plane = row, new_row = plane;
      float* out = spare.data() + row_start(new_plane, new_row, side);
      for (int x = 0; x < side; ++x) out[x] = cube[row_start(plane, x, side) + row];
    });
    cube.swap(spare);
  }
}

}  // namespace orrery
