#pragma once

// What the ranks need of a device, behind interfaces that need no templates.

#include <memory>
#include <vector>

#include "sim/engine/engine.hpp"
#include "sim/engine/run_scales.hpp"
#include "sim/ranks/partition.hpp"
#include "sim/ranks/service.hpp"

namespace orrery {

/// The bodies that one rank holds, in its engine's order.
struct DomainRows {
  std::vector<std::uint32_t> bodies;  ///< Their indices, as the engine knows them.
  std::vector<Vec3> position, velocity;
  IntegratorMemory memory;
};

/// One rank's share of the bodies. Its engine steps them and adds up their totals. Under the tree,
/// all ranks must ask it for forces and energies together.
class Domain {
 public:
  virtual ~Domain() = default;

  virtual Engine& engine() = 0;
  virtual std::size_t count() const = 0;
  /// Replaces the bodies with mass by rank 0's copies, from which rounding may have parted them.
  virtual void follow_first_rank() = 0;
  /// Gives the bodies the whole run's indices, slot by slot, so that they can change ranks.
  virtual void renumber(const std::vector<std::uint32_t>& bodies) = 0;
  /// The positions of some bodies, spread evenly over those held.
  virtual std::vector<Vec3> sample(std::size_t most) = 0;
  /// Sends each body to the rank in whose range it lies, and takes in those that come.
  virtual void exchange_particles(const Partition& partition) = 0;
  virtual DomainRows rows() = 0;
};

/// Makes one thing, for the device and the precision of its settings.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Rank 0's engine, which holds all bodies and shares out the direct sum.
  virtual std::unique_ptr<Engine> engine_sharing_sum(Ranks& ranks, const State& state) = 0;
  /// What it calls on the other ranks.
  virtual std::unique_ptr<Service> part_of_sum(Ranks& ranks) = 0;

  /// The bodies with mass come first in `share`.
  virtual std::unique_ptr<Domain> domain(Ranks& ranks, const State& share,
                                         const RunScales& scales) = 0;
};

namespace cpu {
std::unique_ptr<Backend> make_backend(const Settings& settings);
}
namespace gpu {
std::unique_ptr<Backend> make_backend(const Settings& settings);
}

inline std::unique_ptr<Backend> make_backend(const Settings& settings) {
  return (settings.device == DeviceKind::gpu ? gpu::make_backend : cpu::make_backend)(settings);
}

}  // namespace orrery
