#pragma once

// Builds the tree on either device: sort the bodies by key, split the cells, sum their moments from
// the leaves up, and find where each is opened. Cells and groups take their numbers in whatever
// order threads reach them, but no result depends on a number.

#include <algorithm>
#include <utility>
#include <vector>

#include "sim/devices/atomic.hpp"
#include "sim/devices/device.hpp"
#include "sim/devices/workspace.hpp"
#include "sim/forces/tree/cells.hpp"
#include "sim/forces/tree/cubes.hpp"
#include "sim/forces/tree/grid.hpp"
#include "sim/forces/tree/opening.hpp"
#include "sim/forces/tree/own_range.hpp"
#include "sim/forces/tree/periodic.hpp"
#include "sim/forces/tree/splitter.hpp"

namespace orrery::tree {

/// In key order.
template <class Real>
struct SortedBodies {
  PointMass<Real>* points;
  std::uint32_t* slots;
  Real* softening2;  ///< Null if all share one.
};

/// Its `Sources` are Bodies, or a view with the same members that the tree reads. The workspace has
/// room for two points for each body. It holds the keys until the cells are split, and then the
/// sorted bodies, so only the cells and the bodies' order outlast a walk.
template <Device D, class Real>
class Octree {
 public:
  /// `range` is null unless the tree is divided.
  Octree(D& device, Workspace<D>& workspace, Shape shape, double theta, OwnRange* range)
      : device_(device),
        workspace_(workspace),
        shape_(shape),
        theta_(theta),
        range_(range),
        sample_(most_samples),
        tally_(1) {}

  /// With room for so many more SortedBodies, up to as many again.
  template <class Sources>
  void prepare(const Sources& bodies, std::size_t spare) {
    count_ = bodies.count;
    classed_ = bodies.law() != Softening::shared;
    points();  // so that a lack of memory shows before the first step
    reserve(slots_, count_ + spare);
    reserve(sorted_softening2_, classed_ ? count_ + spare : 0);
    if (moments_.size() == 0) make_room(count_ / 8 + 1);
  }

  /// All of a Walk but its output.
  template <class Sources>
  Walk<Real> build(const Sources& bodies) {
    sort(bodies);
    split(bodies.count);
    return refit(bodies);
  }

  /// The same from the cells of the latest build, with their bodies' new positions.
  template <class Sources>
  Walk<Real> refit(const Sources& bodies) {
    gather(bodies);
    sum_moments(never_zero(bodies.softening2), bodies.law());
    return {points(),
            slots_.data(),
            bodies.count,
            cells_.data(),
            reaches_.data(),
            moments_.data(),
            found_.generations(),
            groups_.data(),
            found_.groups,
            never_zero(bodies.softening2),
            nullptr,
            body_softening2(),
            softenings_.data(),
            {0, bodies.count},
            static_cast<Real>(theta_),
            bodies.law(),
            found_.cells,
            0,
            bodies.count,
            nullptr,
            nullptr,
            nullptr,
            boxes_.data(),
            bodies.period};
  }

  int cell_count() const { return found_.cells; }
  /// Each region is a cell, and may end with a group that is not full.
  std::size_t most_groups() const { return count_ / shape_.group + moments_.size(); }
  Regions regions(Range targets, const std::uint32_t* places) const {
    return {cells_.data(), cell_count(), shape_.region, targets, places};
  }
  SortedBodies<Real> sorted() const { return {points(), slots_.data(), body_softening2()}; }

  /// Room for a number for each body, beside a walk for all of them.
  Real* spare_numbers() const { return reinterpret_cast<Real*>(points() + count_); }

  /// Of the latest build.
  Cubes<D, Real> cubes() const {
    return {device_, cells_.data(), cell_count(), {points(), body_softening2(), grid_, classes_}};
  }

  // The steps of `build`, public because nvcc wants that of functions with kernels in them.

  struct Sample {
    Vec3 position;
    double softening2;
  };

  /// Places the root, and finds the classes of softening.
  template <class Sources>
  void survey(const Sources& bodies) {
    Sample* sample = sample_.data();
    const std::size_t count = count_;
    const bool classed = classed_, has_grid = range_ != nullptr || bodies.period > 0;
    // Only then need the host wait for a sample.
    const std::size_t samples = classed || !has_grid ? std::min(count, most_samples) : 0;
    device_.for_each(samples, [=] ORRERY_KERNEL(std::size_t k) {
      const auto i = static_cast<int>(k * count / samples);
      sample[k] = {place_of(bodies[i]), classed ? softening2_of(bodies, i) : 0};
    });
    std::vector<Vec3> positions;
    std::vector<double> softenings2;
    if (samples > 0) {
      for (const Sample& one : to_host(device_, sample, samples)) {
        positions.push_back(one.position);
        softenings2.push_back(one.softening2);
      }
      classes_ = SofteningClasses::of(std::move(softenings2));
    }
    grid_ = range_ != nullptr ? range_->grid_of_tree()
            : has_grid        ? periodic_grid(bodies.period)
                              : Grid::around(positions);
  }

  template <class Sources>
  void sort(const Sources& bodies) {
    survey(bodies);
    const std::size_t count = count_;
    const Grid grid = grid_;
    const SofteningClasses classes = classes_;
    std::uint64_t* keys = this->keys();
    std::uint32_t* slots = slots_.data();
    device_.for_each(count, [=] ORRERY_KERNEL(std::size_t i) {
      keys[i] = hilbert_key(grid.place(place_of(bodies[static_cast<int>(i)])));
      slots[i] = static_cast<std::uint32_t>(i);
    });
    if (range_ != nullptr) {
      const OwnRange range = *range_;
      device_.for_each(
          count, [=] ORRERY_KERNEL(std::size_t i) { keys[i] = range.sorting_key(i, keys[i]); });
      ++range_->builds;
    }
    device_.for_each(classed_ ? count : 0, [=] ORRERY_KERNEL(std::size_t i) {
      keys[i] = classes.classed(keys[i], softening2_of(bodies, static_cast<int>(i)));
    });
    device_.sort_by_key(keys, slots, count, 3 * levels,
                        {keys + count, reinterpret_cast<std::uint32_t*>(keys + 2 * count)});
  }

  template <class Sources>
  void gather(const Sources& bodies) {
    // First each body's numbers are put together, so that it takes one scattered load and not four.
    PointMass<Real>* unsorted = points() + count_;
    device_.for_each(
        count_, [=] ORRERY_KERNEL(std::size_t i) { unsorted[i] = bodies[static_cast<int>(i)]; });
    const SortedBodies<Real> out = sorted();
    device_.for_each(count_, [=] ORRERY_KERNEL(std::size_t i) {
      const std::uint32_t slot = out.slots[i];
      out.points[i] = unsorted[slot];
      if (out.softening2 != nullptr)
        out.softening2[i] = softening2_of(bodies, static_cast<int>(slot));
    });
  }

  template <class Sources>
  static ORRERY_HOST_DEVICE Real softening2_of(const Sources& bodies, int i) {
    return never_zero(bodies.softening2_of_pair(i, i));
  }

  /// Counts all the cells, but lists them only if they have room.
  Splitter try_to_split(int count) {
    reserve(groups_, most_groups());
    int* beginnings = reinterpret_cast<int*>(keys() + count);
    const Splitter splitter{shape_,         {keys(), count},
                            cells_.data(),  static_cast<int>(moments_.size()),
                            beginnings,     reinterpret_cast<Children*>(beginnings + count),
                            groups_.data(), tally_.data()};
    device_.for_each(1, [=] ORRERY_KERNEL(std::size_t) { splitter.make_root(); });
    device_.for_each(count, [=] ORRERY_KERNEL(std::size_t i) {
      splitter.list_if_beginning(static_cast<int>(i));
    });
    device_.for_each(
        count, [=] ORRERY_KERNEL(std::size_t i) { splitter.split_from(static_cast<int>(i)); });
    found_ = to_host(device_, tally_.data(), 1).front();
    require_few_enough(found_.cells);
    return splitter;
  }

  void split(int count) {
    Splitter splitter = try_to_split(count);
    const std::size_t cells = found_.cells;
    if (cells > moments_.size()) {
      make_room(cells + cells / 16);
      splitter = try_to_split(count);
    }
    Ancestry* ancestry = ancestry_.data();
    device_.for_each(cells, [=] ORRERY_KERNEL(std::size_t i) {
      const auto index = static_cast<int>(i);
      if (index == 0) ancestry[0].parent = -1;
      const Children children = splitter.link(index);
      int branches = 0;
      for (int n = 0; children.any() && n < children.count(); ++n) {
        ancestry[children.first() + n].parent = index;
        branches += splitter.cells[children.first() + n].bodies.count > splitter.shape.leaf ? 1 : 0;
      }
      ancestry[index].branches = branches;
      ancestry[index].summed = 0;
    });
  }

  void sum_moments(Real softening2, Softening law) {
    const Upsweep<Real> upsweep{points(),      cells_.data(),     ancestry_.data(),
                                boxes_.data(), reaches_.data(),   moments_.data(),
                                softening2,    body_softening2(), softenings_.data()};
    device_.for_each(
        found_.cells, [=] ORRERY_KERNEL(std::size_t i) { upsweep.sum_if_leaf(i); }, cells_per_task);
    device_.for_each(
        found_.cells, [=] ORRERY_KERNEL(std::size_t i) { upsweep.sum_upward(i); }, cells_per_task);
    device_.for_each(found_.cells, Opening<Real>{upsweep, static_cast<Real>(theta_), law},
                     cells_per_task);
  }

 private:
  static constexpr std::size_t cells_per_task = 1024;
  static constexpr std::size_t most_samples = 127;

  Real* body_softening2() const { return classed_ ? sorted_softening2_.data() : nullptr; }

  PointMass<Real>* points() const { return workspace_.template hold<PointMass<Real>>(2 * count_); }
  std::uint64_t* keys() const { return reinterpret_cast<std::uint64_t*>(points()); }

  void make_room(std::size_t cell_count) {
    moments_ = {};  // first and last, so that a failed allocation is tried again
    reserve(cells_, cell_count);
    reserve(ancestry_, cell_count);
    reserve(boxes_, cell_count);
    reserve(reaches_, cell_count);
    reserve(softenings_, classed_ ? cell_count : 0);
    moments_ = Buffer<D, Moments<Real>>(cell_count);
  }

  D& device_;
  Workspace<D>& workspace_;
  Shape shape_;
  double theta_;
  OwnRange* range_;
  std::size_t count_ = 0;
  Grid grid_;
  SofteningClasses classes_{};
  Tally found_{};
  bool classed_ = false;  ///< Whether the keys begin with a class of softening.
  Buffer<D, Sample> sample_;
  Buffer<D, std::uint32_t> slots_;
  Buffer<D, Real> sorted_softening2_;
  Buffer<D, Cell> cells_;
  Buffer<D, Range> groups_;
  Buffer<D, Tally> tally_;
  Buffer<D, Ancestry> ancestry_;
  Buffer<D, Box<Real>> boxes_;
  Buffer<D, Reach<Real>> reaches_;
  Buffer<D, Moments<Real>> moments_;
  Buffer<D, CellSoftening<Real>> softenings_;
};

}  // namespace orrery::tree
