#pragma once

// A periodic field on the host, which goes between its points and its waves.

#include <vector>

#include "sim/devices/cores.hpp"
#include "sim/devices/hartley.hpp"

namespace orrery {

class WaveCube {
 public:
  WaveCube(int cube_side, std::int64_t threads)
      : side(cube_side), values(row_start(side, 0, side)), threads_(static_cast<int>(threads)) {}

  /// The index of a point or a wave, of which each number may be a period too low or too high.
  std::size_t index(int x, int y, int z) const {
    return row_start(wrapped(x, side), wrapped(y, side), side) + wrapped(z, side);
  }

  /// Calls `visit(index, k)` on any thread, with the wave numbers k.
  template <class Visit>
  void for_each_wave(const Visit& visit) {
    for_each_row(*this, side, [&](int plane, int row) {
      for (int z = 0; z < side; ++z) {
        visit(row_start(plane, row, side) + z,
              Vector3<int>{wave_number(plane, side), wave_number(row, side), wave_number(z, side)});
      }
    });
  }

  void transform() {
    std::vector<float> other(values.size());
    hartley_transform(*this, values, other, side);
  }

  template <class Work>
  void for_each(std::size_t count, const Work& work, std::size_t grain) const {
    in_parallel(count, threads_, grain, work);
  }

  int side;
  std::vector<float> values;

 private:
  int threads_;
};

}  // namespace orrery
