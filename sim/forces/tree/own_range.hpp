#pragma once

// One rank's range of the Hilbert curve.

#include <cstdint>

#include "sim/devices/ranks.hpp"
#include "sim/forces/tree/grid.hpp"

namespace orrery::tree {

/// All ranks build on its grid, so that their cells are
/// those of an undivided tree and cost no more to walk.
struct OwnRange {
  Ranks* ranks;
  Grid grid;
  std::uint64_t first = 0, last = 0;
  const std::uint64_t* exchanged_keys = nullptr;  ///< By slot, from when bodies last changed ranks.
  int builds = 0;                                 ///< Since then.
  double tree_unit = 1;                           ///< The tree's unit of length, in that of `grid`.

  static constexpr int builds_with_old_keys = 4;

  Grid grid_of_tree() const { return {grid.corner / tree_unit, grid.side / tree_unit}; }

  /// A body that has come back into a box from its far side is nowhere near its old neighbours.
  void forget_old_keys() { builds = builds_with_old_keys; }

  /// By their own keys, bodies that have just left the range would form wide, thin groups, which
  /// open far more cells. So they stay with their old neighbours, though only for a few builds:
  /// within a long step with levels they may cross a whole nucleus.
  ORRERY_HOST_DEVICE std::uint64_t sorting_key(std::size_t slot, std::uint64_t key) const {
    return (key >= first && key <= last) || builds >= builds_with_old_keys ? key
                                                                           : exchanged_keys[slot];
  }
};

}  // namespace orrery::tree
