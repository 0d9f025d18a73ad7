#pragma once

// Decides which stars form subsystems, and steps those in time with their nodes. The block steps
// see only points of mass, so all that a subsystem's shape does to the nodes near it, and they to
// it, is added here.

#include <map>
#include <span>
#include <vector>

#include "sim/integrators/cluster/block_steps.hpp"
#include "sim/integrators/cluster/subsystem.hpp"

namespace orrery::cluster {

struct PlacedNode {
  Slot slot;
  Node node;
};

/// A caller, and then the nodes around it with the greatest tide first. Any left over have
/// `no_slot`.
using Surroundings = std::array<PlacedNode, 1 + most_perturbers>;

/// The nodes on their device. A GPU waits for the host, so each call is at most one round trip.
class NodeStore {
 public:
  virtual ~NodeStore() = default;

  virtual std::vector<PlacedNode> get(std::span<const Slot> slots) = 0;
  /// Of one or more of the callers, from the `first` on. They are valid until the next call.
  virtual std::span<const Surroundings> surroundings(const Pause& pause, std::size_t first) = 0;
  virtual void put(std::span<const PlacedNode> nodes) = 0;
};

struct Answer {
  /// Subsystems were formed before any node's first step. All must then start again, since even a
  /// far binary's quick orbit has gone into their derivatives.
  bool starts_again = false;
  bool any_due = false;  ///< Some node has become due for a far step.
};

/// The tide over which a node is near enough to another to be checked for a Meeting.
ORRERY_HOST_DEVICE inline double meeting_tide(const Node& node, const Stepping& stepping) {
  const double radius = std::fmax(node.radius, stepping.encounter / 2);
  return radius > 0 ? node.gm / (216 * radius * radius * radius) : INFINITY;
}

/// Lasts for one step of the run. Its functions throw StepFailed if no step is short enough.
class Subsystems {
 public:
  /// Joins the `members`, which are in order, as their nodes' `leader`s say.
  Subsystems(NodeStore& store, const Blocks& blocks, int threads, std::span<const Slot> members);

  Answer answer(const Pause& pause);

  /// Gives every star its own node again, with its `leader`. Returns the step's meetings.
  std::vector<Meeting> finish();

 private:
  struct Entry {
    Subsystem subsystem;
    double time;
    double formed = -1;
    std::vector<Meeting> meetings;  ///< Not yet collected.
  };
  struct Call {
    Slot slot;
    std::vector<Slot> neighbours;
  };

  void fetch(std::span<const Slot> slots);
  std::vector<Call> fetch_calls(const Pause& pause);
  void hold(const PlacedNode& one);
  void put_back();
  Node& node(Slot slot);
  Star as_star(Slot slot);
  bool follow(Entry& entry, double time, std::span<Perturber> perturbers = {}) const;
  void collect(Entry& entry, bool followed);
  std::vector<Star> stars_of(std::span<const Slot> slots);
  std::vector<Star> take_stars(std::span<const Slot> slots);
  void set_single(const Star& star);
  void set_limits(Node& node, const Subsystem& subsystem) const;
  bool gather_round(const Call& call, std::span<const Slot> changing);
  void refresh_around(const Call& call);

  Star steady_part(const Call& call, Slot slot);
  Perturber perturber(const Call& call, Slot slot, double share);
  void advance(std::span<const Call> calls);
  void push_apart(const Call& call, std::span<const Perturber> perturbers);
  void look_for_passes(const Call& call);
  void look_for_merger(const Call& call);
  void dissolve_if_disturbed(const Call& call);
  void dissolve(Slot slot);
  void try_to_form(const Call& call);
  void form(std::span<const Slot> slots);
  bool is_ready(Slot slot);

  NodeStore& store_;
  Stepping stepping_;
  bool by_lists_;
  int threads_;
  double now_ = 0;
  bool formed_at_start_ = false;
  std::map<Slot, Entry> entries_;  ///< By their nodes' slots, which are their first stars'.
  std::vector<Meeting> meetings_;
  std::vector<PlacedNode> held_;  ///< The nodes that have been fetched, until they are put back.
  std::vector<Slot> places_;      ///< Of each slot among those, or `no_slot`.
};

[[noreturn]] void fail_for_want_of_a_step();

}  // namespace orrery::cluster
