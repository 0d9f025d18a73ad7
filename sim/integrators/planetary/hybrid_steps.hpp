#pragma once

// Wisdom-Holman in democratic coordinates, with two things that its steps cannot follow taken
// apart.
//
// - Within a body's reach, its pull moves smoothly from the kick into the drift, which is then
//   integrated numerically. The map stays symplectic (Chambers 1999).
// - A body whose pericentre is too quick for the step takes no jumps. It drifts with its velocity
//   from the central body instead, so that the other bodies disturb it by their tides alone. Under
//   control, so does a body whose orbit the central one's recoil would spoil.

#include "sim/integrators/planetary/close_pairs.hpp"
#include "sim/integrators/planetary/group_drift.hpp"
#include "sim/integrators/planetary/operators.hpp"

namespace orrery::planetary {

/// A light body, from the planet that it is meeting.
template <class Number>
struct Escort {
  Slot body, planet;
  Vector3<Number> x, v;
};

/// The parts of the Map that `hybrid` replaces, for a run or for one system of an ensemble. The
/// `Room` holds what they need within a step, and lists the groups. The functions are public
/// because CUDA allows no kernel lambda in a private one.
template <class Executor, class Number, class Room>
struct HybridSteps {
  using Real = Plain<Number>;
  using Vector = Vector3<Number>;
  using Total = Vector3<Wide<Number>>;
  using Contacts = typename Room::Contacts;

  const Operators<Executor, Number>& operators;
  Room& room;
  Bodies<Real> bodies;
  const double* radius;  ///< Null unless contacts matter.
  std::size_t size;      ///< Of the motion's arrays.
  /// The fourth array of its memory holds each body's reach, and then the least pericentre at which
  /// it takes jumps. For the central body it holds the normal of the system's plane.
  Real* reaches;
  Real* work;
  double jump_allowance;  ///< See `allowed_jump_error`.
  /// The unit of length that a run of these bodies would have. A reach's last bit depends on it.
  double unit = 1;

  ORRERY_EITHER_SIDE
  ORRERY_HOST_DEVICE ORRERY_NOINLINE void entered(Phase<Real> phase, double dt) const {
    const Coordinates<Number> at = operators.coordinates;
    Real* kept = reaches;
    const Total* momentum = operators.sum(0, at.sources, [=] ORRERY_KERNEL(std::size_t i) {
      return vector_cast<Wide<Number>>(cross(at.load(phase.x, i), at.load(phase.v, i)) *
                                       at.share(i));
    });
    operators.device->for_each(1, [=] ORRERY_KERNEL(std::size_t) {
      const Vec3 pole = values_of(*momentum);
      const double length = norm(pole);
      at.store(kept, at.central, vector_cast<Number>(length > 0 ? pole / length : Vec3{0, 0, 1}));
    });
    widen_reaches(phase, dt, kept);
    if (jump_allowance > 0) choose_drifts(phase, dt);
  }

  /// A change of drift is free of error only on entering the map anew, which few bodies can afford.
  ORRERY_EITHER_SIDE
  ORRERY_HOST_DEVICE bool must_enter_again(Phase<Real> phase, double dt) const {
    if (jump_allowance == 0 || operators.coordinates.count > 256) return false;
    if (!any_needs_detour(phase, dt, nullptr)) return false;
    mark_encounters(phase);
    return any_needs_detour(phase, dt, room.apart());
  }

  ORRERY_EITHER_SIDE
  ORRERY_HOST_DEVICE ORRERY_NOINLINE void drift_with_jumps(Phase<Real> phase, Real h) const {
    Executor& device = *operators.device;
    find_detours(phase, h);
    Total* recoils = room.recoils();
    const Drift<Number> drift{operators.coordinates,
                              {work, work + size},
                              phase,
                              work + 2 * size,
                              work + 3 * size,
                              reaches,
                              radius,
                              room.apart(),
                              recoils,
                              h};
    device.copy(recoils, operators.recoil(phase.v), 1);
    operators.jump(phase, h / 2, recoils);
    device.copy(drift.start.x, phase.x, 2 * size);
    operators.drift(phase, h);
    foresee(drift);
    device.copy(recoils + 1, operators.recoil(drift.foreseen), 1);
    widen_reaches(phase, h, room.widened());
    room.list_groups({drift.at, drift.start, drift.end, room.widened(), h});
    adopt_reaches(phase);
    pass_pericentres(drift);
    follow_groups(drift);
    operators.jump(phase, h / 2, operators.recoil(drift.late), drift.apart);
  }

  ORRERY_EITHER_SIDE
  ORRERY_HOST_DEVICE ORRERY_NOINLINE void leave_close_pairs(Real* position, Real* rate,
                                                            bool after_drift) const {
    const Coordinates<Number> at = operators.coordinates;
    if (!after_drift) list_groups_at(position);
    const Real* reach = reaches;
    const Bodies<Real> all = bodies;
    const GroupLists groups = room.groups;
    operators.device->for_each(groups.member_count, [=] ORRERY_KERNEL(std::size_t k) {
      const EncounterGroups::Member member = groups.members[k];
      if (member.is_copy != 0) return;
      const Slot i = member.slot;
      Total close;
      for (std::uint32_t p = member.first_partner; p < member.end_partner; ++p) {
        const Slot j = groups.members[groups.partners[p]].slot;
        close += close_pull<Rounding::fused>(
                     vector_cast<Wide<Number>>(at.load(position, j) - at.load(position, i)),
                     all.softening2_of_pair(i, j), std::max(reach[i], reach[j])) *
                 Wide<Number>{at.gm_of(j)};
      }
      at.store(rate, i, vector_cast<Number>(vector_cast<Wide<Number>>(at.load(rate, i)) - close));
    });
  }

  /// The corrector's own drifts would tear a close pair apart. So it leaves such bodies alone, or
  /// a far lighter one keeps its place beside the other.
  ORRERY_EITHER_SIDE
  ORRERY_HOST_DEVICE ORRERY_NOINLINE const std::uint8_t* uncorrected(Phase<Real> phase,
                                                                     double dt) const {
    find_detours(phase, dt);
    std::uint8_t* apart = room.apart();
    room.escort_count = 0;
    if (!is_fast()) return apart;
    const Coordinates<Number> at = operators.coordinates;
    const Meetings<Number> all = list_groups_at(phase.x);
    room.escort_count = room.groups.member_count;
    Escort<Number>* escorts = room.escorts();
    operators.device->for_each(room.escort_count, [=] ORRERY_KERNEL(std::size_t k) {
      const Slot i = all.members[k].slot,
                 host = all.members[k].is_copy == 0 ? all.host_of(k, phase.x) : no_slot;
      escorts[k] = Escort<Number>{i, no_slot, {}, {}};
      if (host == no_slot || 20 * at.gm[host] < at.gm[i]) return;
      apart[i] = with_another;
      if (20 * at.gm[i] >= at.gm[host]) return;
      escorts[k] = Escort<Number>{i, host, at.load(phase.x, i) - at.load(phase.x, host),
                                  at.load(phase.v, i) - at.load(phase.v, host)};
    });
    return apart;
  }

  ORRERY_EITHER_SIDE
  ORRERY_HOST_DEVICE void corrected(Phase<Real> phase) const {
    const Coordinates<Number> at = operators.coordinates;
    const Escort<Number>* escorts = room.escorts();
    operators.device->for_each(room.escort_count, [=] ORRERY_KERNEL(std::size_t k) {
      const Escort<Number> escort = escorts[k];
      if (escort.planet == no_slot) return;
      at.store(phase.x, escort.body, at.load(phase.x, escort.planet) + escort.x);
      at.store(phase.v, escort.body, at.load(phase.v, escort.planet) + escort.v);
    });
  }

  // The rest serves those.

  ORRERY_HOST_DEVICE bool is_fast() const { return operators.rounding == Rounding::fast; }

  /// As a share of a body's distance. A heavy one must not reach the orbits close about the central
  /// body: in one group with it, they would feel its indirect pull all along but its direct pull in
  /// kicks, and the two would no longer cancel. The exact roundings keep their bits.
  ORRERY_HOST_DEVICE double widest_reach() const { return is_fast() ? 0.45 : INFINITY; }

  ORRERY_HOST_DEVICE DriftChoice<Number> choice(Phase<Real> phase, double dt) const {
    return {operators.coordinates, phase, reaches + size / 3, dt};
  }

  ORRERY_EITHER_SIDE
  ORRERY_HOST_DEVICE Meetings<Number> list_groups_at(Real* position) const {
    const Phase<Real> still{position, position};
    room.list_groups({operators.coordinates, still, still, reaches, 0});
    return {operators.coordinates, room.groups.members, room.groups.partners};
  }

  /// Sets `apart` to 1 for the bodies in an encounter, whose orbits say nothing, and else to 0.
  ORRERY_EITHER_SIDE
  ORRERY_HOST_DEVICE ORRERY_NOINLINE void mark_encounters(Phase<Real> phase) const {
    const Meetings<Number> all = list_groups_at(phase.x);
    std::uint8_t* apart = room.apart();
    operators.device->for_each(all.at.count, [=] ORRERY_KERNEL(std::size_t i) { apart[i] = 0; });
    operators.device->for_each(room.groups.member_count, [=] ORRERY_KERNEL(std::size_t k) {
      if (all.members[k].is_copy == 0 && all.is_guest(k, phase.x)) apart[all.members[k].slot] = 1;
    });
  }

  ORRERY_EITHER_SIDE
  ORRERY_HOST_DEVICE void choose_drifts(Phase<Real> phase, double dt) const {
    mark_encounters(phase);
    const std::uint8_t* meeting = room.apart();
    const DriftChoice<Number> all = choice(phase, dt);
    const double allowed = jump_allowance;
    operators.device->for_each(all.at.count, [=] ORRERY_KERNEL(std::size_t i) {
      all.settle(i, meeting[i] != 0, allowed);
    });
  }

  ORRERY_EITHER_SIDE
  ORRERY_HOST_DEVICE ORRERY_NOINLINE void find_detours(Phase<Real> phase, double dt) const {
    const DriftChoice<Number> all = choice(phase, dt);
    std::uint8_t* apart = room.apart();
    const bool exact = !is_fast();
    operators.device->for_each(all.at.count, [=] ORRERY_KERNEL(std::size_t i) {
      apart[i] = all.takes_detour(i, exact) ? near_pericentre : 0;
    });
  }

  ORRERY_EITHER_SIDE
  ORRERY_HOST_DEVICE ORRERY_NOINLINE bool any_needs_detour(Phase<Real> phase, double dt,
                                                           const std::uint8_t* meeting) const {
    const DriftChoice<Number> all = choice(phase, dt);
    const int any = operators.device->reduce(
        all.at.count, 0,
        [=] ORRERY_KERNEL(std::size_t i) {
          return (meeting == nullptr || meeting[i] == 0) && all.has_outgrown_jumps(i) ? 1 : 0;
        },
        [] ORRERY_HOST_DEVICE(int a, int b) { return a | b; });
    return any != 0;
  }

  /// A reach is some Hill radii, or what the body covers in some steps relative to circular orbits:
  /// less in a crowd, where encounters must not join up. The map is symplectic only while it stays
  /// the same, so it changes only when it is far too short.
  ORRERY_EITHER_SIDE
  ORRERY_HOST_DEVICE ORRERY_NOINLINE void widen_reaches(Phase<Real> phase, double dt,
                                                        Real* widened) const {
    const Coordinates<Number> at = operators.coordinates;
    const double* radii = radius;
    const Real* kept = reaches;
    const bool crowd = at.sources > most_planets;
    const double hills = crowd ? 3 : 4, strides = crowd ? 1 : 4, widest = widest_reach();
    const double length = unit;
    operators.device->for_each(at.count, [=] ORRERY_KERNEL(std::size_t i) {
      widened[i] = kept[i];
      if (i == at.central) return;
      const Vec3 x = at.values(phase.x, i);
      const double r = norm(x);
      const Vec3 circular =
          cross(at.values(kept, at.central), x) * (std::sqrt(value_of(at.central_gm) / r) / r);
      const double stride = norm(at.values(phase.v, i) - circular) * std::abs(dt);
      double wanted =
          std::fmax(std::fmin(strides * stride, 0.3 * r), radii != nullptr ? 3 * radii[i] : 0);
      const double hill3 = std::fmin(hills * hills * hills / 3 * value_of(at.share(i)),
                                     widest * widest * widest) *
                           r * r * r,
                   limit = 1.5 * kept[i];
      if (wanted <= limit && hill3 <= limit * limit * limit) return;
      if (hill3 > 0) {
        const double logarithm = elementary::log(hill3 / (length * length * length));
        wanted = std::fmax(wanted, length * elementary::exp(logarithm / 3));
      }
      widened[i] = static_cast<Real>(wanted);
    });
  }

  /// A reach may change only while no other body is within it, or the kicks would not match the
  /// drifts.
  ORRERY_EITHER_SIDE
  ORRERY_HOST_DEVICE void adopt_reaches(Phase<Real> phase) const {
    const GroupLists groups = room.groups;
    Real *kept = reaches, *widened = room.widened();
    const Coordinates<Number> at = operators.coordinates;
    const double widest = widest_reach();
    operators.device->for_each(at.sources, [=] ORRERY_KERNEL(std::size_t i) {
      const double most = widest * norm(values_of(at.load(phase.x, i)));
      if (i != at.central && widened[i] > 1.3 * most) widened[i] = static_cast<Real>(most);
    });
    operators.device->for_each(groups.member_count, [=] ORRERY_KERNEL(std::size_t k) {
      widened[groups.members[k].slot] = kept[groups.members[k].slot];
    });
    operators.device->copy(kept, widened, at.count);
  }

  /// Also finds the bodies that hit the central one.
  ORRERY_EITHER_SIDE
  ORRERY_HOST_DEVICE void foresee(const Drift<Number> drift) const {
    const Contacts hits = radius != nullptr ? room.contacts(true) : Contacts{};
    operators.device->for_each(drift.at.count, [=] ORRERY_KERNEL(std::size_t i) {
      const Total early = drift.get(drift.start.v, i), late = drift.get(drift.end.v, i);
      drift.set(drift.foreseen, i, (early + late) * 0.5);
      drift.set(drift.late, i, late);
      if (drift.radius == nullptr || i == drift.at.central) return;
      const Vec3 x0 = drift.at.values(drift.start.x, i), x1 = drift.at.values(drift.end.x, i);
      const Vec3 v0 = values_of(early), v1 = values_of(late);
      const bool passes = dot(x0, v0) * drift.dt <= 0 && dot(x1, v1) * drift.dt >= 0;
      const double nearest =
          passes ? pericentre_of<double>(x0, v0, value_of(drift.at.central_gm)).distance : norm(x1);
      if (nearest < drift.radius[i] + drift.radius[drift.at.central]) hits.add(i, drift.at.central);
    });
  }

  ORRERY_EITHER_SIDE
  ORRERY_HOST_DEVICE void pass_pericentres(const Drift<Number> drift) const {
    operators.device->for_each(drift.at.count, [=] ORRERY_KERNEL(std::size_t i) {
      if (drift.apart[i] == 0) return;
      Detour<Number> detour(drift);
      detour.include(drift, i);
      Total x = drift.get(drift.start.x, i), v = drift.get(drift.start.v, i);
      detour.leave(drift, x, v);
      kepler::drift<kepler::Exactly>(x, v, drift.at.central_gm * (1 + detour.share), drift.dt);
      detour.finish(drift, i, x, v, v * detour.share);
    });
  }

  ORRERY_EITHER_SIDE
  ORRERY_HOST_DEVICE void follow_groups(const Drift<Number>& drift) const {
    using Crew = typename Room::Crew;
    const Contacts hits = radius != nullptr ? room.contacts(false) : Contacts{};
    if (room.groups.group_count == 0) return;
    operators.device->for_each(
        room.groups.group_count * Crew::size,
        GroupDrift<Number, Crew, Contacts, Room::one_thread>{
            drift, bodies, room.groups, room.for_encounters(), hits, is_fast()},
        16);
  }
};

}  // namespace orrery::planetary
