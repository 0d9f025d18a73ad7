#pragma once

// The Room of hybrid's steps within one thread, in the member's workspace. It lists the same groups
// as EncounterGroups, with a bit for each body in place of that one's maps.

#include "sim/ensembles/system_mergers.hpp"
#include "sim/integrators/planetary/hybrid_steps.hpp"

namespace orrery::ensemble {

/// Where each array of SystemGroups starts, counted in doubles.
struct GroupLayout {
  /// Each test particle may have a copy of every planet.
  int most_members;
  int partners, starts, widened, apart, end;

  ORRERY_HOST_DEVICE constexpr explicit GroupLayout(int bodies)
      : most_members(bodies + bodies * bodies / 4),
        partners(most_members * doubles_in<planetary::EncounterGroups::Member>),
        starts(partners + (bodies * bodies + (bodies < 7 ? bodies : 7) * most_members) / 2 + 1),
        widened(starts + bodies / 2 + 1),
        apart(widened + bodies),
        end(apart + bodies / 8 + 1) {}

  template <class T>
  static constexpr int doubles_in = sizeof(T) / sizeof(double);

  /// An encounter takes the place of the `laws`' work, while the escorts must outlast that.
  template <class Number>
  ORRERY_HOST_DEVICE constexpr int shared_room(int bodies, int laws) const {
    const int encounter = (bodies - 1) * (doubles_in<planetary::EncounterBody<Number>> +
                                          planetary::encounter_numbers<Number>);
    const int escorts = laws + most_members * doubles_in<planetary::Escort<Number>>;
    return encounter > escorts ? encounter : escorts;
  }
};

template <class Number>
class SystemGroups {
  using Listed = planetary::EncounterGroups::Member;
  using Bits = std::uint32_t;

 public:
  using Crew = Team<false>;
  static constexpr bool one_thread = true;

  struct Contacts {
    Touches* touches = nullptr;

    ORRERY_KERNEL void add(std::size_t i, std::size_t j) const { touches->add(i, j); }
  };

  /// What it is lent.
  struct Space {
    double *lists, *room, *after_laws;
    const GaussRadau<double>* method;
    Touches* touches;
    int* steps;
  };

  planetary::GroupLists groups;
  std::size_t escort_count = 0;

  ORRERY_KERNEL SystemGroups(int bodies, const Space& space) : bodies_(bodies), space_(space) {}

  ORRERY_KERNEL std::uint8_t* apart() const { return list<std::uint8_t>(layout().apart); }
  ORRERY_KERNEL double* widened() const { return space_.lists + layout().widened; }
  ORRERY_KERNEL Vector3<Number>* recoils() { return recoils_; }
  ORRERY_KERNEL Contacts contacts(bool /*with_central*/) const { return {space_.touches}; }

  ORRERY_KERNEL planetary::Escort<Number>* escorts() const {
    return reinterpret_cast<planetary::Escort<Number>*>(space_.after_laws);
  }

  ORRERY_KERNEL planetary::EncounterRoom<Number> for_encounters() const {
    auto* bodies = reinterpret_cast<planetary::EncounterBody<Number>*>(space_.room);
    return {space_.method, bodies, reinterpret_cast<double*>(bodies + bodies_ - 1), space_.steps};
  }

  ORRERY_KERNEL ORRERY_NOINLINE void list_groups(const planetary::DriftEnds<Number>& drifts) {
    const auto sources = static_cast<int>(drifts.at.sources);
    const auto central = static_cast<int>(drifts.at.central);
    Bits near[most_bodies_in_thread], left = 0;  // only bodies with mass are near to another
    for (int i = 0; i < bodies_; ++i) {
      near[i] = 0;
      for (int j = 0; j < i && j < sources && i != central; ++j) {
        if (j == central || !drifts.are_close(i, j)) continue;
        near[i] |= bit(j);
        if (i < sources) near[j] |= bit(i);
      }
      left |= near[i];
    }
    groups = {list<Listed>(0), list<Bits>(layout().partners), list<Bits>(layout().starts)};
    if (left == 0) return;
    list<Bits>(layout().starts)[0] = 0;

    Bits listed = 0, copied_with[most_bodies_in_thread];
    for (int i = 0; i < sources; ++i) {
      if (has(listed, i)) continue;
      Bits group = bit(i);
      for (Bits before = 0; group != before;) {
        before = group;
        each_of(before, [&](int j) { group |= near[j]; });
      }
      listed |= group;
      std::size_t links = 0;
      each_of(group, [&](int j) { links += count_of(near[j]); });
      each_of(group,
              [&](int j) { copied_with[j] = links < 2 * planetary::small_group ? group : 0; });
      if (links > 0) add(group, 0, [&](int j) { return near[j]; });
    }
    for (int i = sources; i < bodies_; ++i) {
      if (near[i] == 0) continue;
      Bits whole = 0;
      each_of(near[i], [&](int j) { whole |= copied_with[j]; });
      add(near[i] | whole | bit(i), i, [&](int j) {
        return (j == i || has(whole, j) ? near[j] : 0) | (has(near[i], j) ? bit(i) : 0);
      });
    }
  }

 private:
  static ORRERY_KERNEL Bits bit(int i) { return 1U << i; }
  static ORRERY_KERNEL bool has(Bits bits, int i) { return (bits & bit(i)) != 0; }

  static ORRERY_KERNEL Bits count_of(Bits bits) {
    Bits count = 0;
    for (; bits != 0; bits &= bits - 1) ++count;
    return count;
  }

  template <class Action>
  static ORRERY_KERNEL void each_of(Bits bits, const Action& action) {
    for (int i = 0; bits >> i != 0; ++i) {
      if (has(bits, i)) action(i);
    }
  }

  ORRERY_KERNEL GroupLayout layout() const { return GroupLayout(bodies_); }

  template <class T>
  ORRERY_KERNEL T* list(int start) const {
    return reinterpret_cast<T*>(space_.lists + start);
  }

  /// Slots below `copied` are copies.
  template <class Links>
  ORRERY_KERNEL void add(Bits group, int copied, const Links& links_of) {
    Listed* members = list<Listed>(0);
    Bits* partners = list<Bits>(layout().partners);
    const auto first = static_cast<Bits>(groups.member_count);
    const bool small = count_of(group) <= planetary::small_group;
    Bits next = first > 0 ? members[first - 1].end_partner : 0;
    each_of(group, [&](int i) {
      const Bits first_partner = next;
      each_of(small ? group & ~bit(i) : links_of(i),
              [&](int j) { partners[next++] = first + count_of(group & (bit(j) - 1)); });
      members[groups.member_count++] =
          Listed{static_cast<Slot>(i), i < copied ? 1U : 0U, first_partner, next};
    });
    list<Bits>(layout().starts)[++groups.group_count] = static_cast<Bits>(groups.member_count);
  }

  int bodies_;
  Space space_;
  Vector3<Number> recoils_[2];
};

}  // namespace orrery::ensemble
