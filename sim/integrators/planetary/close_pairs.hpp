#pragma once

// Finds the pairs that come within reach of each other in a drift, by holding each body against
// every earlier one with mass. In single precision that costs a small part of a force sum.

#include <algorithm>
#include <bit>
#include <vector>

#include "sim/base/error.hpp"
#include "sim/devices/atomic.hpp"
#include "sim/events/path.hpp"
#include "sim/integrators/planetary/coordinates.hpp"
#include "sim/integrators/planetary/encounter_groups.hpp"

namespace orrery::planetary {

/// A pair counts as close within so many times its reach, since its path is only interpolated.
inline constexpr double close_margin = 1.1;

/// Both ends of every body's drift.
template <class Number>
struct DriftEnds {
  Coordinates<Number> at;
  Phase<Plain<Number>> start, end;
  const Plain<Number>* reach;
  double dt;

  ORRERY_HOST_DEVICE Path path(std::size_t i) const {
    return Path::through(at.values(start.x, i), at.values(start.v, i), at.values(end.x, i),
                         at.values(end.v, i), dt);
  }

  ORRERY_HOST_DEVICE bool are_close(std::size_t i, std::size_t j) const {
    return path(i).from(path(j)).comes_within(close_margin * greater(reach[i], reach[j]));
  }
};

template <Device D, class Real>
class ClosePairs {
 public:
  using Drifts = DriftEnds<Real>;

  /// In the order of their slots.
  std::vector<SlotPair> find(D& device, const Drifts& drifts) {
    outline(device, drifts);
    reserve(count_, 1);
    for (std::size_t wanted = 1024;;) {
      reserve(pairs_, wanted);
      search(device, drifts);
      const std::size_t found = to_host(device, count_.data(), 1).front();
      if (found <= pairs_.size()) {
        std::vector<SlotPair> pairs;
        if (found > 0) pairs = to_host(device, pairs_.data(), found);
        std::sort(pairs.begin(), pairs.end());
        return pairs;
      }
      if (found > 100'000 + 16 * drifts.at.count) {
        throw StepFailed(
            "the bodies are too crowded for hybrid: each is in more than 16 close encounters at "
            "once. Give a smaller --dt, or --integrator leapfrog and a --softening");
      }
      wanted = 2 * found;
    }
  }

  // The rest is public because CUDA allows no kernel lambda in a private function.

  static constexpr std::size_t tile_size = 32;

  /// The middle of each body's chord, and half of that chord.
  struct alignas(16) Tile {
    float middle[3][tile_size], half[3][tile_size], reach2[tile_size];
  };

  void outline(D& device, const Drifts& drifts) {
    const std::size_t tile_count = (drifts.at.count + tile_size - 1) / tile_size;
    reserve(tiles_, tile_count);
    Tile* tiles = tiles_.data();
    device.for_each(tile_count * tile_size, [=] ORRERY_KERNEL(std::size_t i) {
      const Coordinates<Real>& at = drifts.at;
      const bool absent = i >= at.count || i == at.central;
      const std::size_t read = std::min(i, at.count - 1);
      const auto from = vector_cast<float>(at.load(drifts.start.x, read));
      const auto to = vector_cast<float>(at.load(drifts.end.x, read));
      Tile& tile = tiles[i / tile_size];
      ORRERY_UNROLL
      for (int k = 0; k < 3; ++k) {
        tile.middle[k][i % tile_size] = absent ? NAN : (from[k] + to[k]) / 2;
        tile.half[k][i % tile_size] = (to[k] - from[k]) / 2;
      }
      const auto reach = static_cast<float>(drifts.reach[read]);
      tile.reach2[i % tile_size] = reach * reach + 1e-12F * dot(to, to);  // for what float cuts
    });
  }

  void search(D& device, const Drifts& drifts) {
    constexpr std::size_t tiles_at_once = 8;
    const std::size_t count = drifts.at.count, sources = drifts.at.sources;
    const std::size_t turns =
        (sources + tiles_at_once * tile_size - 1) / (tiles_at_once * tile_size);
    const Tile* tiles = tiles_.data();
    SlotPair* pairs = pairs_.data();
    const std::size_t room = pairs_.size();
    unsigned long long* found = count_.data();
    device.for_each(1, [=] ORRERY_KERNEL(std::size_t) { *found = 0; });
    device.for_each_long(count * turns, 2000, [=] ORRERY_KERNEL(std::size_t task) {
      const std::size_t i = task % count, end = std::min(i, sources);
      const std::size_t first = task / count * tiles_at_once;
      for (std::size_t t = first; t < first + tiles_at_once && t * tile_size < end; ++t) {
        const std::uint32_t near = candidates(tiles[i / tile_size], i % tile_size, tiles[t]);
        for (std::size_t k = 0, j = t * tile_size; j < end && k < tile_size && near >> k != 0;
             ++k, ++j) {
          if ((near >> k & 1U) == 0) continue;
          if (!drifts.are_close(i, j)) continue;
          const unsigned long long place = fetch_add(*found, 1ULL);
          if (place < room) pairs[place] = {static_cast<Slot>(j), static_cast<Slot>(i)};
        }
      }
    });
  }

  /// A bit for each body of `others` that may come near, with room for paths that bend.
  static ORRERY_HOST_DEVICE std::uint32_t candidates(const Tile& tile, std::size_t own,
                                                     const Tile& others) {
    const Vector3<float> middle{tile.middle[0][own], tile.middle[1][own], tile.middle[2][own]};
    const Vector3<float> half{tile.half[0][own], tile.half[1][own], tile.half[2][own]};
    const float reach2 = tile.reach2[own];
    std::uint32_t near = 0;
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
    for (std::uint32_t k = 0; k < tile_size; ++k) {
      const auto d =
          middle - Vector3<float>{others.middle[0][k], others.middle[1][k], others.middle[2][k]};
      const auto way =
          half - Vector3<float>{others.half[0][k], others.half[1][k], others.half[2][k]};
      const float limit = softened_distance2<Rounding::fused>(way, reach2 + others.reach2[k]);
      near |= std::uint32_t{softened_distance2<Rounding::fused>(d, 0.0F) < 4 * limit} << k;
    }
    return near;
  }

 private:
  Buffer<D, Tile> tiles_;
  Buffer<D, SlotPair> pairs_;
  Buffer<D, unsigned long long> count_;  ///< The type that CUDA adds atomically.
};

}  // namespace orrery::planetary
