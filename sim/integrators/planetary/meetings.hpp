#pragma once

// Tells which bodies of hybrid's groups are truly in each other's grip. A heavy body's reach may
// take in a whole planetary system.

#include "sim/integrators/planetary/coordinates.hpp"
#include "sim/integrators/planetary/encounter_groups.hpp"

namespace orrery::planetary {

/// The members of the groups, as kernels see them.
template <class Number>
struct Meetings {
  using Real = Plain<Number>;

  Coordinates<Number> at;
  const EncounterGroups::Member* members;
  const std::uint32_t* partners;

  /// The heaviest partner whose tide on member `k` rivals the central body's, or no_slot. The
  /// member's orbit about that body then says nothing.
  ORRERY_HOST_DEVICE Slot host_of(std::uint32_t k, const Real* position) const {
    const Slot i = members[k].slot;
    const Vec3 x = at.values(position, i);
    const double rival = 0.3 * value_of(at.central_gm) * inverse_cube<Rounding::fused>(dot(x, x));
    Slot host = no_slot;
    for (std::uint32_t p = members[k].first_partner; p < members[k].end_partner; ++p) {
      const Slot j = members[partners[p]].slot;
      const Vec3 d = at.values(position, j) - x;
      const bool strong =
          at.gm[j] > 0 && (at.gm[i] + at.gm[j]) * inverse_cube<Rounding::fused>(dot(d, d)) > rival;
      if (strong && (host == no_slot || at.gm[j] > at.gm[host])) host = j;
    }
    return host;
  }

  ORRERY_HOST_DEVICE bool is_guest(std::uint32_t k, const Real* position) const {
    const Slot i = members[k].slot, host = host_of(k, position);
    return host != no_slot && (at.gm[host] > at.gm[i] || (at.gm[host] == at.gm[i] && host < i));
  }
};

}  // namespace orrery::planetary
