#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "sim/physics/portable.hpp"

namespace orrery {

/// Visits each pair of tiles once, as a round-robin tournament: in round r, tile i meets tile
/// i + r. Within a round every tile is once at home and once away, so a round's partial sums fill
/// whole arrays without conflict and no atomic addition is needed. Round 0 is each tile's own.
struct PairSchedule {
  int tile_size;
  int tiles;

  static PairSchedule of(int bodies, int tile_size) {
    return {tile_size, (bodies + tile_size - 1) / tile_size};
  }

  ORRERY_HOST_DEVICE int rounds() const { return tiles / 2 + 1; }
  ORRERY_HOST_DEVICE int opponent(int tile, int round) const {
    return tile + round < tiles ? tile + round : tile + round - tiles;
  }
  /// With an even number of tiles the last round would play each match twice.
  ORRERY_HOST_DEVICE bool is_repeat(int tile, int round) const {
    return 2 * round == tiles && tile >= round;
  }
};

/// For each tile, the Gm that all of its bodies share, or 0 if they differ or it is not full.
template <class Real>
std::vector<Real> common_masses(const PairSchedule& schedule, std::span<const Real> gm) {
  std::vector<Real> common(schedule.tiles);
  for (std::size_t tile = 0; tile < gm.size() / schedule.tile_size; ++tile) {
    const auto own = gm.subspan(tile * schedule.tile_size, schedule.tile_size);
    if (std::count(own.begin(), own.end(), own[0]) == schedule.tile_size) common[tile] = own[0];
  }
  return common;
}

}  // namespace orrery
