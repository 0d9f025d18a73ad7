#pragma once

// Sorts hybrid's close pairs into groups.

#include <compare>
#include <cstdint>
#include <vector>

#include "sim/particles/particles.hpp"

namespace orrery::planetary {

struct SlotPair {
  Slot first, second;  ///< The first is the lower, and has mass.

  // NOLINTNEXTLINE(modernize-use-nullptr): Clang 14 takes the 0 in its expansion for a pointer.
  friend auto operator<=>(const SlotPair&, const SlotPair&) = default;
};

/// In a group of so few, every pair counts as close: an encounter may throw a body at any other.
inline constexpr std::size_t small_group = 8;

/// The bodies that must be followed together through a drift. Those with mass are grouped by their
/// close pairs. Each test particle is followed apart, with copies of the groups that it meets, so
/// that it can change no other body.
struct EncounterGroups {
  struct Member {
    Slot slot;
    std::uint32_t is_copy;
    std::uint32_t first_partner, end_partner;
  };

  std::vector<Member> members;
  std::vector<std::uint32_t> partners;  ///< Each indexes `members`.
  std::vector<std::uint32_t> starts;    ///< Of each group's members, and then their end.

  /// The pairs are sorted, and slots from `sources` on are test particles.
  EncounterGroups(const std::vector<SlotPair>& pairs, std::size_t sources);

 private:
  /// Slots below `copied` are copies.
  void add(const std::vector<SlotPair>& pairs, Slot copied);
};

/// Those lists, as kernels see them.
struct GroupLists {
  const EncounterGroups::Member* members = nullptr;
  const std::uint32_t *partners = nullptr, *starts = nullptr;
  std::size_t member_count = 0, group_count = 0;
};

}  // namespace orrery::planetary
