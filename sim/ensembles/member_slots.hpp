#pragma once

// The slots that a device has for members, and the launches over them.

#include <memory>
#include <span>
#include <vector>

#include "sim/ensembles/member.hpp"

namespace orrery::ensemble {

/// Members on the host, one after another.
struct Batch {
  std::vector<std::uint32_t> slots;
  std::vector<Member> members;
  std::vector<double> rows;
  std::vector<PackedLaw> forces;  ///< Only on the way to the device.
};

/// The most steps that a guarded PlanetLoop takes before the SystemRun has its turn.
inline constexpr int longest_lap = 256;

class MemberSlots {
 public:
  virtual ~MemberSlots() = default;

  virtual void put(const Batch& batch) = 0;
  virtual Batch get(std::vector<std::uint32_t> slots) = 0;
  /// Says in which slots the next launches work.
  virtual void choose(std::span<const std::uint32_t> slots) = 0;
  /// Takes up to so many steps in each of those, and waits for them.
  virtual void launch(int steps, std::span<Headway> headway) = 0;
};

}  // namespace orrery::ensemble

// Each back end defines its own.
namespace orrery::cpu {
std::unique_ptr<ensemble::MemberSlots> make_slots(const ensemble::Model& model,
                                                  const Settings& settings, std::size_t count);
}
namespace orrery::gpu {
std::unique_ptr<ensemble::MemberSlots> make_slots(const ensemble::Model& model,
                                                  const Settings& settings, std::size_t count);
}
