#pragma once

// Makes a walk whose groups hold only the active bodies of a block step.

#include "sim/devices/selection.hpp"
#include "sim/forces/force_term.hpp"
#include "sim/forces/tree/octree.hpp"
#include "sim/forces/tree/regions.hpp"

namespace orrery::tree {

/// They are copied behind all the bodies, in key order, so the walk itself need not know.
template <Device D, class Real>
class ActiveGroups {
 public:
  ActiveGroups(D& device, Shape shape)
      : device_(device), shape_(shape), select_(device), tally_(1) {}

  /// The tree needs room for the copies.
  WalkAndRegions<Real> operator()(const Octree<D, Real>& tree, Walk<Real> walk,
                                  ActiveBodies active) {
    const int count = walk.count;
    reserve(marks_, count);
    reserve(groups_, tree.most_groups());
    std::uint8_t* marks = marks_.data();
    const Slot* listed = active.data();
    device_.clear(marks, count);
    device_.for_each(active.size(), [=] ORRERY_KERNEL(std::size_t k) { marks[listed[k]] = 1; });

    const SortedBodies<Real> bodies = tree.sorted();
    const std::uint32_t* places = select_(count, [=] ORRERY_HOST_DEVICE(std::size_t i) {
                                    return marks[bodies.slots[i]] != 0;
                                  }).data();
    device_.for_each(active.size(), [=] ORRERY_KERNEL(std::size_t k) {
      bodies.points[count + k] = bodies.points[places[k]];
      bodies.slots[count + k] = bodies.slots[places[k]];
      if (bodies.softening2 != nullptr) bodies.softening2[count + k] = bodies.softening2[places[k]];
    });

    walk.targets = {count, static_cast<int>(active.size())};
    walk.end_body = count + walk.targets.count;
    const Regions regions = tree.regions(walk.targets, places);
    const Cutter cutter{regions, shape_.group, groups_.data(), tally_.data()};
    device_.clear(tally_.data(), 1);
    device_.for_each(tree.cell_count(), cutter);
    walk.groups = groups_.data();
    walk.group_count = to_host(device_, tally_.data(), 1).front();
    return {walk, regions};
  }

  struct Cutter {
    Regions regions;
    int largest_group;
    Range* groups;
    int* tally;

    ORRERY_HOST_DEVICE void operator()(std::size_t index) const {
      regions.below(index,
                    [&](Range active) { cut_groups(active, largest_group, groups, *tally); });
    }
  };

 private:
  D& device_;
  Shape shape_;
  Selection<D> select_;
  Buffer<D, std::uint8_t> marks_;  ///< By slot.
  Buffer<D, Range> groups_;
  Buffer<D, int> tally_;
};

}  // namespace orrery::tree
