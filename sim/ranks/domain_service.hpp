#pragma once

// One rank's share of a run's bodies. With the tree or the mesh it is a range of the Hilbert curve.
// Otherwise it is some of the test particles, and a copy of every body with mass.

#include <memory>
#include <optional>
#include <vector>

#include "sim/ranks/backend.hpp"

namespace orrery {

/// What every rank, 0 too, does with its Domain when rank 0's engine is called. Calls and replies
/// name bodies by their index in the whole run's State.
class DomainService final : public Service {
 public:
  enum class Call : std::uint8_t {
    balance,
    exchange_particles,
    step,
    steps,
    check,
    faults,
    restore_watch,
    save,
    restore,
    events,
    rows,
    change,
    set_heaviest,
    potential_energy,
    read,
    totals,
    accelerations
  };

  /// How a rank's steps have gone.
  struct Health {
    bool finite, has_new_unresolved;
    Work work;
  };

  /// One for each rank. Under the tree, the first `balance` then brings bodies to their ranges.
  static std::vector<Message> shares(const Settings& settings, const State& state, int ranks);

  DomainService(Ranks& ranks, Message& share);

  Engine& engine() const { return domain_->engine(); }
  void answer(Message& call) override { gather(call); }
  /// On rank 0, returns the replies of all, if that kind of call has any.
  std::vector<Message> gather(Message& call);

 private:
  void balance();
  void change(const std::vector<BodyRow>& changed);
  std::uint32_t whole_index(std::uint32_t own) const {
    return bodies_.empty() ? own : bodies_[own];
  }
  /// The engine's indices of those that this rank has.
  std::vector<std::uint32_t> own_indices(BodyList bodies) const;
  /// Test particles have no energy beside bodies with mass, which only rank 0 must then count.
  bool counts_energy() const { return ranks_.own() == 0 || copies_ == 0; }

  Ranks& ranks_;
  std::unique_ptr<Domain> domain_;
  /// The whole run's index of each of the engine's bodies; empty under the tree, where they agree.
  std::vector<std::uint32_t> bodies_;
  std::size_t copies_ = 0;  ///< So many of the first of those have mass, and are on every rank.
  bool steps_vary_;
  std::optional<Partition> partition_;
  double seconds_ = 0;  ///< Of its own work in the steps since the last `balance`.
};

}  // namespace orrery
