#pragma once

// Which cells count in a periodic box, where the pull ends at a cutoff of length 1.

#include "sim/forces/tree/cells.hpp"
#include "sim/forces/tree/grid.hpp"

namespace orrery::tree {

inline constexpr int images = 27;

/// A run starts near a lattice of three bodies to the cutoff. Cubes that fit it make even leaves
/// and compact groups.
inline Grid periodic_grid(double period) {
  constexpr double spacing = 1.0 / 3, corner = -spacing / 2;
  return {{corner, corner, corner}, std::ldexp(spacing, std::ilogb(period / spacing + 1) + 1)};
}

/// What takes the targets into one of the box's images, itself included.
ORRERY_HOST_DEVICE inline Vector3<float> image_shift(int image, float period) {
  return vector_cast<float>(Vector3<int>{image % 3 - 1, image / 3 % 3 - 1, image / 9 - 1}) * period;
}

/// The square of the least distance between two boxes.
ORRERY_HOST_DEVICE inline float gap2(const Box<float>& a, const Box<float>& b) {
  const Vector3<float> below = a.low - b.high, above = b.low - a.high;
  const Vector3<float> gap{greater(greater(below.x, above.x), 0.0F),
                           greater(greater(below.y, above.y), 0.0F),
                           greater(greater(below.z, above.z), 0.0F)};
  return dot(gap, gap);
}

/// On an early lattice the pulls nearly cancel and the cells' errors do not, so only cells that are
/// far smaller than its spacing are taken whole. A cell from another rank may list no bodies.
ORRERY_HOST_DEVICE inline bool is_compact(const Walk<float>& walk, int index, int bodies) {
  return (bodies > 2 || bodies == 0) && walk.boxes[index].longest_side() < walk.theta / 5;
}

ORRERY_HOST_DEVICE inline bool is_taken_whole(const Walk<float>& walk, int index, int bodies,
                                              const Box<float>& targets) {
  return is_compact(walk, index, bodies) && !walk.reaches[index].touches(targets);
}

/// The least `gap2` over the images, less a margin for the walk's own rounding of them.
ORRERY_HOST_DEVICE inline float periodic_gap2(const Box<float>& a, const Box<float>& b,
                                              float period) {
  const auto along = [&](float below, float above) {
    const float wrapped =
        std::fmin(greater(below + period, above - period), greater(below - period, above + period));
    return greater(std::fmin(greater(below, above), wrapped) - 0x1p-20F * period, 0.0F);
  };
  const Vector3<float> below = a.low - b.high, above = b.low - a.high;
  const Vector3<float> gap{along(below.x, above.x), along(below.y, above.y),
                           along(below.z, above.z)};
  return dot(gap, gap);
}

/// Whether any group within a region could open a cell, so that its rank needs what the cell holds.
ORRERY_HOST_DEVICE inline bool could_open(const Walk<float>& walk, int index,
                                          const Box<float>& region) {
  if (!(periodic_gap2(region, walk.boxes[index], walk.period) < 1)) return false;
  const Reach<float> reach = walk.reaches[index];
  const Vector3<float> centre{reach.x, reach.y, reach.z};
  return !is_compact(walk, index, walk.cells[index].bodies.count) ||
         periodic_gap2(region, {centre, centre}, walk.period) <= reach.radius2;
}

}  // namespace orrery::tree
