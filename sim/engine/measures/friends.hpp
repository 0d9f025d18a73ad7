#pragma once

// Friends of friends (Davis et al. 1985) in a box, by a union-find that all threads share. Its grid
// is so fine that all bodies in a cell are friends, so it joins cells and not bodies.

#include <bit>
#include <numbers>
#include <vector>

#include "sim/devices/atomic.hpp"
#include "sim/devices/selection.hpp"
#include "sim/model/state.hpp"
#include "sim/physics/gravity.hpp"

namespace orrery {

/// The cells that have bodies, in the order of their keys.
struct FriendCells {
  const Vec3* position;
  double box, link;
  std::int64_t side;
  const std::uint32_t* sorted;  ///< The bodies, cell by cell.
  const std::uint32_t* starts;  ///< Of each cell there.
  const std::uint64_t* keys;
  std::uint32_t* parent;  ///< A cell of the same group, which never comes later.
  int count, bodies;

  ORRERY_HOST_DEVICE std::uint64_t key_of(std::int64_t x, std::int64_t y, std::int64_t z) const {
    const auto inside = [&](std::int64_t k) { return k < 0 ? k + side : k >= side ? k - side : k; };
    return (inside(x) * side + inside(y)) * side + inside(z);
  }

  ORRERY_HOST_DEVICE std::uint64_t key_of(const Vec3& at) const {
    const auto cells = static_cast<double>(side);
    const auto along = [&](double x) {
      return static_cast<std::int64_t>(within_period(x / box * cells, cells));
    };
    return key_of(along(at.x), along(at.y), along(at.z));
  }

  ORRERY_HOST_DEVICE std::uint32_t end_of(std::uint32_t cell) const {
    return static_cast<int>(cell) + 1 < count ? starts[cell + 1] : bodies;
  }

  ORRERY_HOST_DEVICE std::uint32_t root_of(std::uint32_t cell) const {
    for (std::uint32_t above = 0; (above = load_shared(parent[cell])) != cell; cell = above) {
      const std::uint32_t higher = load_shared(parent[above]);
      if (higher != above) lower_to(parent[cell], higher);
    }
    return cell;
  }

  /// Where another thread has joined a root first, its new parent must be joined too.
  ORRERY_HOST_DEVICE void join(std::uint32_t one, std::uint32_t other) const {
    while ((one = root_of(one)) != (other = root_of(other))) {
      const std::uint32_t later = one < other ? other : one;
      one = one < other ? one : other;
      other = lower_to(parent[later], one);
    }
  }

  ORRERY_HOST_DEVICE bool touch(std::uint32_t cell, std::uint32_t other) const {
    const auto nearest = [&](double d) { return d - box * std::round(d * (1 / box)); };
    for (std::uint32_t i = starts[cell]; i < end_of(cell); ++i) {
      for (std::uint32_t j = starts[other]; j < end_of(other); ++j) {
        const Vec3 apart = position[sorted[i]] - position[sorted[j]];
        const Vec3 d{nearest(apart.x), nearest(apart.y), nearest(apart.z)};
        if (dot(d, d) <= link * link) return true;
      }
    }
    return false;
  }

  /// Those up to `reach` cells away that come later; the others look for it.
  ORRERY_HOST_DEVICE void join_neighbours(std::uint32_t cell, int reach) const {
    const auto own = static_cast<std::int64_t>(keys[cell]);
    const std::int64_t x = own / side / side - reach, y = own / side % side - reach,
                       z = own % side - reach;
    const int width = 2 * reach + 1, all = width * width * width;
    std::uint64_t last = 0;
    int found = 0;
    for (int n = all / 2 + 1; n < all; ++n) {
      const std::uint64_t key = key_of(x + n / width / width, y + n / width % width, z + n % width);
      if (key != last + 1 || last == 0) found = count_below(keys, count, key);
      last = key;
      if (found == count || keys[found] != key) continue;
      const auto other = static_cast<std::uint32_t>(found++);
      if (root_of(cell) != root_of(other) && touch(cell, other)) join(cell, other);
    }
  }
};

template <Device D>
std::vector<std::uint32_t> find_friend_groups(D& device, const State& state, double box,
                                              double link) {
  const std::size_t count = state.size();
  const Buffer<D, Vec3> positions = to_device(device, state.position);
  const Buffer<D, double> masses = to_device(device, state.mass);
  const Buffer<D, std::uint64_t> body_keys(count), cell_keys(count);
  const Buffer<D, std::uint32_t> sorted_bodies(count), parents(count), groups(count);
  std::uint64_t *keys = body_keys.data(), *of_cell = cell_keys.data();
  std::uint32_t *sorted = sorted_bodies.data(), *group = groups.data();
  const double* mass = masses.data();
  const auto side = static_cast<std::int64_t>(std::ceil(box * std::numbers::sqrt3 / link));
  FriendCells cells{
      positions.data(), box,     link,           side, sorted,
      nullptr,          of_cell, parents.data(), 0,    static_cast<int>(state.with_mass())};

  // Bodies without mass come last, and join nothing.
  const std::uint64_t beyond = side * side * side;
  device.for_each(count, [=] ORRERY_KERNEL(std::size_t i) {
    keys[i] = mass[i] > 0 ? cells.key_of(cells.position[i]) : beyond;
    sorted[i] = group[i] = static_cast<std::uint32_t>(i);
  });
  device.sort_by_key(keys, sorted, count, static_cast<int>(std::bit_width(beyond)));
  Selection<D> select(device);
  const std::span starts = select(cells.bodies, [=] ORRERY_HOST_DEVICE(std::size_t k) {
    return k == 0 || keys[k] != keys[k - 1];
  });
  cells.starts = starts.data();
  cells.count = static_cast<int>(starts.size());
  device.for_each(cells.count, [=] ORRERY_KERNEL(std::size_t cell) {
    of_cell[cell] = keys[cells.starts[cell]];
    cells.parent[cell] = static_cast<std::uint32_t>(cell);
  });
  // Crowded cells that do not touch are slow to compare, and their neighbours mostly join them.
  for (const int reach : {1, 2}) {
    device.for_each_long(cells.count, 1e4, [=] ORRERY_KERNEL(std::size_t cell) {
      cells.join_neighbours(static_cast<std::uint32_t>(cell), reach);
    });
  }
  device.for_each(cells.count, [=] ORRERY_KERNEL(std::size_t index) {
    const auto cell = static_cast<std::uint32_t>(index);
    const std::uint32_t first = cells.sorted[cells.starts[cells.root_of(cell)]];
    for (std::uint32_t k = cells.starts[cell]; k < cells.end_of(cell); ++k)
      group[sorted[k]] = first;
  });
  return to_host(device, group, count);
}

}  // namespace orrery
