#pragma once

#include <vector>

#include "sim/devices/ranks.hpp"
#include "sim/forces/tree/cells.hpp"

namespace orrery::tree {

/// The space that each rank's groups take up, as a binary tree of boxes. Its box 1 holds all, box k
/// holds 2k and 2k + 1, and every group lies within one of the last `leaves`.
template <class Real>
struct Outlines {
  int leaves = 1;
  std::vector<Box<Real>> boxes;  ///< Twice `leaves` for each rank.

  /// Each message has the boxes of a rank's leaves.
  explicit Outlines(std::vector<Message> messages);

  static ORRERY_HOST_DEVICE bool touch(const Box<Real>* all, int leaves, int rank,
                                       const Reach<Real>& reach) {
    const Box<Real>* boxes = all + std::size_t{2} * leaves * rank;
    for (int k = 1; k > 0;) {
      if (reach.touches(boxes[k])) {
        if (k >= leaves) return true;
        k *= 2;
      } else {
        while (k % 2 == 1) k /= 2;
        k += k > 0 ? 1 : 0;
      }
    }
    return false;
  }
};

}  // namespace orrery::tree
