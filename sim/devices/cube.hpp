#pragma once

// The points and waves of a periodic cube, on either device.

#include <cstddef>
#include <vector>

#include "sim/physics/elementary.hpp"

namespace orrery {

/// The wave number of an index, from −side/2 up.
ORRERY_HOST_DEVICE inline int wave_number(int index, int side) {
  return 2 * index < side ? index : index - side;
}

/// Of an index that may be a period too low or too high.
ORRERY_HOST_DEVICE inline int wrapped(int index, int side) {
  return index + (index < 0 ? side : 0) - (index >= side ? side : 0);
}

ORRERY_HOST_DEVICE inline std::size_t row_start(int plane, int row, int side) {
  return (static_cast<std::size_t>(plane) * side + row) * side;
}

/// The cosine and then the sine of each of `side` angles round a circle.
inline std::vector<float> circle_of(int side) {
  std::vector<float> table;
  for (int k = 0; k < side; ++k) {
    const elementary::Direction turn = elementary::direction(360.0 * k / side);
    table.insert(table.end(), {static_cast<float>(turn.cos), static_cast<float>(turn.sin)});
  }
  return table;
}

}  // namespace orrery
