#pragma once

// Finds a tree's cells as the cubes that the window draws.

#include <algorithm>
#include <utility>
#include <vector>

#include "sim/devices/atomic.hpp"
#include "sim/devices/device.hpp"
#include "sim/forces/tree/cells.hpp"
#include "sim/forces/tree/grid.hpp"
#include "sim/model/tree_cell.hpp"

namespace orrery::tree {

template <class Real>
ORRERY_HOST_DEVICE Vec3 place_of(const PointMass<Real>& body) {
  return {body.x, body.y, body.z};
}

/// A tree's bodies in key order, with what gives their keys again.
template <class Real>
struct KeyedBodies {
  const PointMass<Real>* points;
  const Real* softening2;  ///< Null unless a key begins with a class of softening.
  Grid root;
  SofteningClasses classes;

  ORRERY_HOST_DEVICE std::uint64_t key(int index) const {
    const std::uint64_t along = hilbert_key(root.place(place_of(points[index])));
    return softening2 != nullptr ? classes.classed(along, softening2[index]) : along;
  }
};

template <Device D, class Real>
struct Cubes {
  D& device;
  const Cell* all_cells;
  int cell_count;
  KeyedBodies<Real> all_bodies;

  struct Cube {
    int cell, level;
  };

  /// As many whole generations as fit in `limit`.
  std::vector<TreeCell> largest(std::size_t limit) {
    const Buffer<D, Cube> buffer(std::min<std::size_t>(9 * (limit + 1), cell_count));
    const Buffer<D, int> listed = to_device(device, std::vector{1});
    Cube* list = buffer.data();
    int* next = listed.data();
    const Cell* cells = all_cells;
    const KeyedBodies<Real> bodies = all_bodies;
    device.clear(list, 1);
    // The root's cube is far larger than its bodies.
    const std::size_t hidden = cell_count > 1 ? 1 : 0;
    std::size_t first = 0;
    for (std::size_t end = 1; end > first && end - hidden <= limit;) {
      device.for_each(end - first, [=] ORRERY_KERNEL(std::size_t k) {
        Cube& cube = list[first + k];
        const Cell cell = cells[cube.cell];
        if (!cell.children.any()) return;
        const Range own = cell.bodies;
        cube.level = shared_levels(bodies.key(own.first), bodies.key(own.first + own.count - 1));
        Cube* children = list + fetch_add(*next, cell.children.count());
        for (int n = 0; n < cell.children.count(); ++n) {
          children[n] = {cell.children.first() + n, cube.level + (cube.level < levels ? 1 : 0)};
        }
      });
      first = std::exchange(end, to_host(device, next, 1).front());
    }
    return placed(list + hidden, first - hidden);
  }

  std::vector<TreeCell> placed(const Cube* list, std::size_t count) {
    const Buffer<D, TreeCell> cubes(count);
    TreeCell* out = cubes.data();
    const Cell* cells = all_cells;
    const PointMass<Real>* sorted = all_bodies.points;
    const Grid grid = all_bodies.root;
    const int class_digits = all_bodies.softening2 != nullptr ? 1 : 0;
    device.for_each(count, [=] ORRERY_KERNEL(std::size_t i) {
      const Vector3<std::uint32_t> at =
          grid.place(place_of(sorted[cells[list[i].cell].bodies.first]));
      const int level = list[i].level > class_digits ? list[i].level - class_digits : 0;
      const int finer = levels - level;
      const double side = grid.side / (1 << level);
      const Vec3 middle{(at.x >> finer) + 0.5, (at.y >> finer) + 0.5, (at.z >> finer) + 0.5};
      out[i] = {grid.corner + middle * side, side, level};
    });
    std::vector<TreeCell> found = to_host(device, out, count);
    std::stable_sort(found.begin(), found.end(),
                     [](const TreeCell& a, const TreeCell& b) { return a.depth < b.depth; });
    return found;
  }
};

}  // namespace orrery::tree
