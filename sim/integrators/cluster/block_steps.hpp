#pragma once

// The loop over block steps, which each back end writes for itself: predict all nodes, sum the pull
// on those whose step ends, and correct those.

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "sim/devices/planes.hpp"
#include "sim/devices/team.hpp"
#include "sim/integrators/cluster/neighbourhoods.hpp"

namespace orrery::cluster {

ORRERY_HOST_DEVICE inline Node vacant_node(double leader = -1) {
  Node node;
  node.x.x = far_away;
  node.leader = leader;
  return node;
}

struct Blocks {
  /// The arrays go on with vacant nodes to a multiple of this.
  static constexpr std::size_t granule = 8;

  Planes<Node> nodes;
  Planes<Moving<double>> predicted;  ///< To the time of the latest block.
  Planes<Vec3> residuals;            ///< Of those positions, if the steps are fine.
  std::size_t count = 0;
  Stepping stepping{};
  Neighbourhoods near;

  /// Whether the neighbour scheme is in use.
  ORRERY_HOST_DEVICE bool by_lists() const { return near.room > 0; }

  ORRERY_HOST_DEVICE void store(std::size_t i, const Node& node) const {
    nodes.store(i, node);
    if (by_lists()) near.publish(i, node);
  }

  ORRERY_HOST_DEVICE const double* gm() const { return nodes.plane(offsetof(Node, gm)); }
  ORRERY_HOST_DEVICE const double* next() const { return nodes.plane(offsetof(Node, next)); }

  /// What the series for its far stars gives a node.
  ORRERY_HOST_DEVICE Pull<double> far_pull(Slot i, double now) const {
    return near.far[i].after((now - nodes.plane(offsetof(Node, since))[i]) * stepping.span);
  }

  ORRERY_HOST_DEVICE Moving<double> predict(std::size_t i, double now) const {
    const Node node = nodes[i];
    Moving<double> moved = taylor((now - node.time) * stepping.span, Vec3{}, node.v, node.a,
                                  node.jerk, node.snap, node.crackle);
    if (stepping.is_fine()) {
      Vec3 residual = node.residual;
      move_exactly(moved.x, residual, node.x);
      residuals.store(i, residual);
    } else {
      moved.x += node.x;
    }
    predicted.store(i, moved);
    return moved;
  }
};

struct Pause {
  double now = never;             ///< Stays so at the end of the run's step.
  std::span<const Slot> callers;  ///< On the device and in any order, until the loop runs again.
  double steps = 0;               ///< Of single nodes, since the last pause.
  bool stalled = false;           ///< A node found no step short enough.
  bool due = false;               ///< Some node is due for a far step.
};

class BlockLoop {
 public:
  virtual ~BlockLoop() = default;

  /// Until all nodes are at the end, or some call or are due after a block. May throw Interrupted.
  virtual Pause run(const Blocks& blocks) = 0;
};

template <Device D>
std::unique_ptr<BlockLoop> make_block_loop(D& device);

/// Sums only each node's neighbours.
template <Device D>
std::unique_ptr<BlockLoop> make_neighbour_loop(D& device);

/// Of a batch of nodes.
struct FarSums {
  FarPull<double>* pulls;
  unsigned* counts;  ///< Of the neighbours. A count over the room leaves no list.
  Slot* lists;       ///< Laid out as in Neighbourhoods.
};

class FarSummer {
 public:
  virtual ~FarSummer() = default;

  /// Predicts all stars, and returns how many of the nodes that are due may go into one batch.
  virtual std::size_t prepare(const Blocks& blocks, double now, std::size_t due) = 0;
  virtual void sum(const Blocks& blocks, std::span<const Slot> targets, const FarSums& out) = 0;
};

template <Device D>
std::unique_ptr<FarSummer> make_far_summer(D& device);

}  // namespace orrery::cluster
