#pragma once

// Builds the tree on either device: sort the bodies by key, split the cells, sum their moments from
// the leaves up, and find where each is opened. Cells and groups take their numbers in whatever
// order threads reach them, but no result depends on a number.

#include <algorithm>
#include <utility>
#include <vector>

#include "sim/devices/atomic.hpp"
#include "sim/devices/device.hpp"
#include "sim/forces/tree/cells.hpp"
#include "sim/forces/tree/cubes.hpp"
#include "sim/forces/tree/grid.hpp"
#include "sim/forces/tree/opening.hpp"
#include "sim/forces/tree/own_range.hpp"
#include "sim/forces/tree/splitter.hpp"

namespace orrery::tree {

/// In key order.
template <class Real>
struct SortedBodies {
  PointMass<Real>* points;
  std::uint32_t* slots;
  Real* softening2;  ///< Null if all share one.
};

template <Device D, class Real>
class Octree {
 public:
  /// `range` is null unless the tree is divided.
  Octree(D& device, Shape shape, double theta, OwnRange* range)
      : device_(device),
        shape_(shape),
        theta_(theta),
        range_(range),
        sample_(most_samples),
        tally_(1) {}

  /// With room for so many more SortedBodies.
  void prepare(const Bodies<Real>& bodies, std::size_t spare) {
    const std::size_t count = bodies.count;
    classed_ = bodies.law() != Softening::shared;
    reserve(keys_, count);
    reserve(slots_, count + spare);
    reserve(sorted_, count + spare);
    reserve(sorted_softening2_, classed_ ? count + spare : 0);
    reserve(cells_, 2 * count);
    reserve(unsorted_, count);
    reserve(beginnings_, count);
    reserve(outermost_, count);
    reserve(groups_, count);
  }

  /// All of a Walk but its output.
  Walk<Real> build(const Bodies<Real>& bodies) {
    sort(bodies);
    split(bodies.count);
    return refit(bodies);
  }

  /// The same from the cells of the latest build, with their bodies' new positions.
  Walk<Real> refit(const Bodies<Real>& bodies) {
    gather(bodies);
    sum_moments(never_zero(bodies.softening2), bodies.law());
    return {sorted_.data(),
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
  Regions regions(Range targets, const std::uint32_t* places) const {
    return {cells_.data(), cell_count(), shape_.region, targets, places};
  }
  SortedBodies<Real> sorted() const { return {sorted_.data(), slots_.data(), body_softening2()}; }

  /// Of the latest build.
  Cubes<D, Real> cubes() const {
    return {device_,        cells_.data(), cell_count(),    keys_.data(),
            sorted_.data(), grid_,         classed_ ? 1 : 0};
  }

  // The steps of `build`, public because nvcc wants that of functions with kernels in them.

  struct Sample {
    Vec3 position;
    double softening2;
  };

  void sort(const Bodies<Real>& bodies) {
    Sample* sample = sample_.data();
    const std::size_t count = bodies.count;
    const Real* softening2 = bodies.softening2_by_body;
    // A divided tree is given its grid, and need not wait for a sample that no class of length
    // needs.
    const bool sampled = range_ == nullptr || softening2 != nullptr;
    const std::size_t samples = sampled ? std::min(count, most_samples) : 0;
    device_.for_each(samples, [=] ORRERY_KERNEL(std::size_t k) {
      const std::size_t i = k * count / samples;
      sample[k] = {vector_cast<double>(load_vector(bodies.position, count, i)),
                   softening2 != nullptr ? softening2[i] : 0};
    });
    std::vector<Vec3> positions;
    std::vector<double> softenings2;
    for (const Sample& one : sampled ? to_host(device_, sample, samples) : std::vector<Sample>()) {
      positions.push_back(one.position);
      softenings2.push_back(one.softening2);
    }
    const Grid grid = grid_ = range_ != nullptr ? range_->grid_of_tree() : Grid::around(positions);
    const auto classes =
        sampled ? SofteningClasses::of(std::move(softenings2)) : SofteningClasses{};

    std::uint64_t* keys = keys_.data();
    std::uint32_t* slots = slots_.data();
    device_.for_each(count, [=] ORRERY_KERNEL(std::size_t i) {
      const Vec3 position = vector_cast<double>(load_vector(bodies.position, count, i));
      keys[i] = hilbert_key(grid.place(position));
      slots[i] = static_cast<std::uint32_t>(i);
    });
    if (range_ != nullptr) {
      const OwnRange range = *range_;
      device_.for_each(
          count, [=] ORRERY_KERNEL(std::size_t i) { keys[i] = range.sorting_key(i, keys[i]); });
      ++range_->builds;
    }
    device_.for_each(softening2 != nullptr ? count : 0, [=] ORRERY_KERNEL(std::size_t i) {
      keys[i] = classes.classed(keys[i], softening2[i]);
    });
    device_.sort_by_key(keys, slots, count, 3 * levels);
  }

  void gather(const Bodies<Real>& bodies) {
    // First each body's numbers are put together, so that it takes one scattered load and not four.
    PointMass<Real>* unsorted = unsorted_.data();
    device_.for_each(bodies.count, [=] ORRERY_KERNEL(std::size_t i) {
      unsorted[i] = bodies[static_cast<int>(i)];
    });
    const SortedBodies<Real> out = sorted();
    device_.for_each(bodies.count, [=] ORRERY_KERNEL(std::size_t i) {
      const std::uint32_t slot = out.slots[i];
      out.points[i] = unsorted[slot];
      if (out.softening2 != nullptr)
        out.softening2[i] = never_zero(bodies.softening2_by_body[slot]);
    });
  }

  void split(int count) {
    const Splitter splitter{
        shape_,         {keys_.data(), count}, cells_.data(), beginnings_.data(), outermost_.data(),
        groups_.data(), tally_.data()};
    device_.for_each(1, [=] ORRERY_KERNEL(std::size_t) { splitter.make_root(); });
    device_.for_each(count, [=] ORRERY_KERNEL(std::size_t i) {
      splitter.list_if_beginning(static_cast<int>(i));
    });
    device_.for_each(
        count, [=] ORRERY_KERNEL(std::size_t i) { splitter.split_from(static_cast<int>(i)); });
    found_ = to_host(device_, tally_.data(), 1).front();
    require_few_enough(found_.cells);
    const std::size_t cells = found_.cells;
    if (cells > moments_.size()) make_room(cells + cells / 4);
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
    const Upsweep<Real> upsweep{sorted_.data(), cells_.data(),     ancestry_.data(),
                                boxes_.data(),  reaches_.data(),   moments_.data(),
                                softening2,     body_softening2(), softenings_.data()};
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

  void make_room(std::size_t cell_count) {
    moments_ = {};  // first and last, so that a failed allocation is tried again
    ancestry_ = Buffer<D, Ancestry>(cell_count);
    boxes_ = Buffer<D, Box<Real>>(cell_count);
    reaches_ = Buffer<D, Reach<Real>>(cell_count);
    reserve(softenings_, classed_ ? cell_count : 0);
    moments_ = Buffer<D, Moments<Real>>(cell_count);
  }

  D& device_;
  Shape shape_;
  double theta_;
  OwnRange* range_;
  Grid grid_;
  Tally found_{};
  bool classed_ = false;  ///< Whether the keys begin with a class of softening.
  Buffer<D, Sample> sample_;
  Buffer<D, std::uint64_t> keys_;
  Buffer<D, std::uint32_t> slots_;
  Buffer<D, PointMass<Real>> unsorted_, sorted_;
  Buffer<D, Real> sorted_softening2_;
  Buffer<D, Cell> cells_;
  Buffer<D, int> beginnings_;
  Buffer<D, Children> outermost_;
  Buffer<D, Range> groups_;
  Buffer<D, Tally> tally_;
  Buffer<D, Ancestry> ancestry_;
  Buffer<D, Box<Real>> boxes_;
  Buffer<D, Reach<Real>> reaches_;
  Buffer<D, Moments<Real>> moments_;
  Buffer<D, CellSoftening<Real>> softenings_;
};

}  // namespace orrery::tree
