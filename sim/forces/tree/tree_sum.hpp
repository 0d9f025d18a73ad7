#pragma once

// Sums gravity by the tree of Barnes and Hut (1986): builds or refits it, fetches what other ranks
// hold, and has a back end walk it.

#include <optional>

#include "sim/forces/tree/active_groups.hpp"
#include "sim/forces/tree/essential_trees.hpp"
#include "sim/forces/tree/mixed_walk.hpp"
#include "sim/forces/tree/octree.hpp"

namespace orrery::tree {

/// A back end supplies the hot loop, which fills Walk::out.
template <Device D, class Real>
using Walker = void (*)(D& device, const Walk<Real>& walk, Field field);

/// It always works in `fast` rounding, from the `Sources` of an Octree. Given a `range`, each rank
/// has bodies of its own, and all must make their requests together.
template <Device D, class Real>
class TreeSum {
 public:
  /// With a `mixed_walker`, the pair terms are in single precision.
  TreeSum(D& device, Workspace<D>& workspace, Shape shape, double theta, Walker<D, Real> walker,
          Walker<D, float> mixed_walker, OwnRange* range)
      : device_(device),
        walker_(walker),
        mixed_walker_(mixed_walker),
        least_build_(shape.least_build),
        tree_(device, workspace, shape, theta, range),
        active_groups_(device, shape),
        range_(range) {
    if (range != nullptr) others_.emplace(device, *range->ranks);
  }

  template <class Sources>
  void prepare(const Sources& bodies) {
    tree_.prepare(bodies, 0);
    reserve(from_others_, others_ ? std::size_t{3} * bodies.count : 0);
  }

  /// Sets the `targets`' entries of `out`, and no others.
  template <class Sources>
  void pulls(const Sources& bodies, const Targets& targets, Real* out) {
    evaluate(for_targets(bodies, targets), Field::acceleration, out);
  }

  /// −Σ Gmᵢ Gmⱼ / rᵢⱼ over pairs.
  template <class Sources>
  double potential(const Sources& bodies) {
    Real* of_body = tree_.spare_numbers();
    evaluate(for_all(bodies), Field::potential, of_body);
    return -0.5 * device_.reduce(bodies.count, 0.0, Element<Real>{of_body}, Sum{});
  }

  int greatest(int value) { return range_ != nullptr ? range_->ranks->greatest(value) : value; }

  template <class Sources>
  std::vector<TreeCell> cells(const Sources& bodies, std::size_t limit) {
    for_all(bodies);
    return tree_.cubes().largest(limit);
  }

  /// Public because it has a kernel lambda.
  void evaluate(const WalkAndRegions<Real>& own, Field field, Real* out) {
    Walk<Real> walk = own.walk;
    std::optional<Walk<Real>> foreign;
    if (others_) foreign = others_->exchange(walk, own.regions);
    walk.out = out;
    if (walk.group_count == 0) return;
    take(walk, field);
    if (!foreign) return;

    const std::size_t count = walk.count, planes = field == Field::potential ? 1 : 3;
    const Real* more = foreign->out = from_others_.data();
    take(*foreign, field);
    device_.for_each(walk.targets.count, [=] ORRERY_KERNEL(std::size_t k) {
      const std::size_t slot = walk.slots[walk.targets.first + k];
      for (std::size_t at = slot; at < planes * count; at += count) out[at] += more[at];
    });
  }

 private:
  void take(const Walk<Real>& walk, Field field) {
    if constexpr (sizeof(Real) == 8) {
      if (mixed_walker_ != nullptr) return mixed_walker_(device_, mixed_.of(device_, walk), field);
    }
    walker_(device_, walk, field);
  }

  template <class Sources>
  WalkAndRegions<Real> for_all(const Sources& bodies) {
    served_.reset();
    const Walk<Real> walk = tree_.build(bodies);
    return {walk, tree_.regions(walk.targets, nullptr)};
  }

  /// Cells that are summed again give right forces, but they swell and overlap as their bodies
  /// move. A new tree is worth its cost once the old one has served enough of them.
  template <class Sources>
  WalkAndRegions<Real> for_targets(const Sources& bodies, const Targets& targets) {
    const std::size_t count = targets.targets_among(bodies.count);
    const std::size_t worth = bodies.count / 2 + least_build_;
    const bool reused = targets.follows_closely && served_ && *served_ + count < worth;
    if (targets.active == nullptr && !reused) return for_all(bodies);
    served_ = (reused ? *served_ : 0) + count;
    if (!reused) tree_.prepare(bodies, bodies.count);
    const Walk<Real> walk = reused ? tree_.refit(bodies) : tree_.build(bodies);
    if (targets.active == nullptr) return {walk, tree_.regions(walk.targets, nullptr)};
    return active_groups_(tree_, walk, {targets.active, count});
  }

  D& device_;
  Walker<D, Real> walker_;
  Walker<D, float> mixed_walker_;
  MixedWalk<D> mixed_;
  int least_build_;
  Octree<D, Real> tree_;
  ActiveGroups<D, Real> active_groups_;
  std::optional<std::size_t> served_;  ///< Active bodies, by a tree that was built for such.
  OwnRange* range_;
  std::optional<EssentialTrees<D, Real>> others_;
  Buffer<D, Real> from_others_;
};

}  // namespace orrery::tree
