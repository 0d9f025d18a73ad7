#pragma once

// The kernel that takes each of hybrid's groups out of the drift, through its encounter, and back.

#include "sim/integrators/planetary/detours.hpp"
#include "sim/integrators/planetary/encounter.hpp"
#include "sim/integrators/planetary/meetings.hpp"

namespace orrery::planetary {

/// For the members of all groups or, within one thread, for those of any one.
template <class Number>
struct EncounterRoom {
  const GaussRadau<double>* method;
  EncounterBody<Number>* bodies;
  double* numbers;  ///< `encounter_numbers` for each member.
  int* steps;       ///< Within one thread, it counts those that are taken.
};

/// Each thread of each group's crew calls it.
template <class Number, class Crew, class Contacts, bool one_thread>
struct GroupDrift {
  using Body = EncounterBody<Wide<Number>>;

  Drift<Number> drift;
  Bodies<Plain<Number>> all;
  GroupLists groups;
  EncounterRoom<Wide<Number>> room;
  Contacts contacts;
  bool fast;

  ORRERY_KERNEL void operator()(std::size_t thread) const {
    const std::size_t group = thread / Crew::size;
    const std::uint32_t first = groups.starts[group], count = groups.starts[group + 1] - first;
    const std::size_t place = one_thread ? 0 : first;
    const EncounterGroups::Member* members = groups.members + first;
    Encounter<Crew, Wide<Number>> encounter{{static_cast<unsigned>(thread % Crew::size)},
                                            *room.method,
                                            members,
                                            groups.partners,
                                            room.bodies + place,
                                            room.numbers + place * encounter_numbers<Number>,
                                            first,
                                            count,
                                            drift.at.central_gm,
                                            fast};
    const Meetings<Number> meeting{drift.at, groups.members, groups.partners};
    Detour<Number> detour(drift);
    for (std::uint32_t k = 0; k < count; ++k) {
      if ((drift.apart[members[k].slot] & near_pericentre) == 0) continue;
      // A planet's copy must drift as the planet does, whatever its guests would like.
      encounter.heliocentric |= !fast || !meeting.is_guest(first + k, drift.start.x);
    }
    for (std::uint32_t k = 0; encounter.heliocentric && k < count; ++k)
      detour.include(drift, members[k].slot);
    encounter.each([&](Body& body, std::uint32_t k) {
      const Slot i = members[k].slot;
      body = Body{drift.get(drift.start.x, i),
                  drift.get(drift.start.v, i),
                  drift.at.gm_of(i),
                  drift.radius != nullptr ? drift.radius[i] : 0,
                  drift.reach[i],
                  all.softening2_of_pair(i, i),
                  k,
                  no_slot};
      if (encounter.heliocentric) detour.leave(drift, body.x, body.v);
    });
    if constexpr (one_thread) {
      *room.steps += encounter.follow_alone(drift.dt, fast);
    } else {
      encounter.follow(drift.dt);
    }
    Vector3<Wide<Number>> momentum;
    for (std::uint32_t k = 0; encounter.heliocentric && k < count; ++k)
      momentum += encounter.bodies[k].v * Wide<Number>{drift.at.share(members[k].slot)};
    encounter.each([&](const Body& body, std::uint32_t k) {
      const Slot i = members[k].slot;
      if (members[k].is_copy != 0) return;
      if (body.touched != no_slot) contacts.add(i, members[body.touched].slot);
      if (encounter.heliocentric) {
        drift.apart[i] |= with_another;
        return detour.finish(drift, i, body.x, body.v, momentum);
      }
      drift.apart[i] = 0;
      drift.set(drift.end.x, i, body.x);
      drift.set(drift.end.v, i, body.v);
      drift.set(drift.late, i, body.v);
    });
  }
};

}  // namespace orrery::planetary
