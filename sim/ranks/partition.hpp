#pragma once

// Domain decomposition along a space-filling curve (Warren and Salmon 1993).

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/forces/tree/grid.hpp"
#include "sim/model/settings.hpp"

namespace orrery {

/// Whether each rank holds the bodies of a Partition's range, as under the tree and the mesh.
inline bool divides_space(const Settings& settings) {
  return settings.solver != SolverKind::direct;
}

/// Gives each rank a range of a Hilbert curve.
struct Partition {
  /// Some of a rank's bodies, and what all of its bodies cost.
  struct Load {
    std::vector<Vec3> sample;
    double cost = 0;
  };

  tree::Grid grid;
  std::vector<std::uint64_t> cuts;  ///< The last key of each rank but the last.

  /// Cuts a range of equal cost for each load. The earlier one's curve is kept while it fits,
  /// since another would send most bodies to other ranks.
  static Partition balancing(const std::vector<Load>& loads,
                             const std::optional<Partition>& earlier);
};

}  // namespace orrery
