#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "sim/ranks/backend.hpp"

namespace orrery {

/// What every rank, 0 too, does with its Domain when rank 0's engine is called.
class DomainService final : public Service {
 public:
  enum class Call : std::uint8_t {
    balance,
    trade,
    step,
    check,
    faults,
    save,
    restore,
    read,
    totals
  };

  /// How a rank's steps have gone.
  struct Health {
    bool finite, has_new_unresolved;
    Work work;
  };

  /// One for each rank, with bodies taken in turn. The first `balance` brings them to their ranges.
  static std::vector<Message> shares(const Settings& settings, const State& state, int ranks);

  DomainService(Ranks& ranks, Message& share);

  void answer(Message& call) override { gather(call); }
  /// On rank 0, returns the replies of all, if that kind of call has any.
  std::vector<Message> gather(Message& call);

 private:
  void balance();

  Ranks& ranks_;
  std::unique_ptr<Domain> domain_;
  std::optional<Partition> partition_;
  double seconds_ = 0;  ///< Of its own work in the steps since the last `balance`.
};

}  // namespace orrery
