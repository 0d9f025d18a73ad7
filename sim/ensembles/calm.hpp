#pragma once

// Foresees whether a member's next steps are plain ones, free of encounters, detours and events.
// Each test has a bit for each lane, which NaN clears. The velocities are those of the next drift.

#include "sim/ensembles/member.hpp"
#include "sim/integrators/planetary/close_pairs.hpp"
#include "sim/integrators/planetary/few_planets.hpp"
#include "sim/physics/conic.hpp"

namespace orrery::ensemble {

/// What one planet must keep clear of.
template <class Lanes>
struct Berth {
  Lanes distance2;   ///< From any other planet.
  Lanes pericentre;  ///< The least.
};

ORRERY_KERNEL inline Berth<double> berth_of(const Model& model, const Row& row,
                                            const Member& member, int slot) {
  double reach = member.reach, least = member.reach;
  if (model.close_encounters) {
    const double* kept = row.memory + 3 * model.size();
    reach = greater(reach, kept[slot]);
    least = greater(least, kept[model.slots() + slot]);
  }
  reach *= planetary::close_margin;
  return {reach * reach, 1.1 * least};
}

/// In one step, for two planets that are `d` apart. The square of their way allows for its bend.
template <class Lanes>
ORRERY_KERNEL kepler::LaneBits stay_apart(const Vector3<Lanes>& d, const Vector3<Lanes>& u,
                                          const Lanes& h, const Lanes& distance2) {
  using std::fma;
  const Lanes limit = fma(kepler::fused_dot(u, u), h * h, distance2);
  const Lanes now = kepler::fused_dot(d, d);
  const Lanes ahead = fma(kepler::fused_dot(d, u), h + h, now);
  return static_cast<kepler::LaneBits>(limit <= now) &
         static_cast<kepler::LaneBits>(limit <= ahead);
}

/// The square of the distance from the central body within which no planet escapes. The others'
/// centre is no further from that body than the planets' share of their distance.
ORRERY_KERNEL inline double escape_distance2(const Model& model, const Member& member) {
  const double within = (1 - 1e-9) * model.escape * member.central_gm / member.total_gm;
  return within * within;
}

/// In one step. The central body's pull can only shorten that, and the margin is for the jumps.
template <class Lanes>
ORRERY_KERNEL kepler::LaneBits stays_within(const Vector3<Lanes>& x, const Vector3<Lanes>& v,
                                            const Lanes& h, const Lanes& distance2) {
  const Vector3<Lanes> end = kepler::scaled_plus(v, h, x);
  const Lanes furthest2 = greatest_of(kepler::fused_dot(x, x), kepler::fused_dot(end, end));
  return static_cast<kepler::LaneBits>(furthest2 * Lanes(1.02) <= distance2);
}

/// Away from encounters an orbit changes slowly, so with its margins this holds for a round.
template <class Lanes>
ORRERY_KERNEL kepler::LaneBits has_mild_pericentre(const Vector3<Lanes>& x, const Vector3<Lanes>& v,
                                                   const Lanes& mu, const Lanes& h,
                                                   const Lanes& least) {
  using std::abs;
  const auto [distance, momentum] = pericentre_of(x, v, mu);
  const Lanes turn = momentum * abs(h) * Lanes(1.1 / planetary::largest_pericentre_turn);
  return static_cast<kepler::LaneBits>(least <= distance) &
         static_cast<kepler::LaneBits>(turn <= distance * distance);
}

/// All of those, for a member that is in its row between two steps.
ORRERY_KERNEL ORRERY_NOINLINE inline bool is_calm(const Model& model, const Row& row,
                                                  const Member& member) {
  const auto central = static_cast<int>(member.central);
  const double h = member.dt;
  const auto place = [&](int i) { return load_vector(row.memory, model.slots(), i); };
  const auto velocity = [&](int i) {
    return load_vector(row.memory + model.size(), model.slots(), i) +
           load_vector(row.memory + 2 * model.size(), model.slots(), i) * (h / 2);
  };
  for (int i = 0; i < model.bodies; ++i) {
    if (i == central) continue;
    const Vec3 x = place(i), v = velocity(i);
    const Berth<double> own = berth_of(model, row, member, i);
    for (int j = 0; j < i && j < member.sources; ++j) {
      if (j == central) continue;
      const double distance2 = greater(own.distance2, berth_of(model, row, member, j).distance2);
      if (stay_apart(place(j) - x, velocity(j) - v, h, distance2) == 0) return false;
    }
    if (model.escape > 0 && stays_within(x, v, h, escape_distance2(model, member)) == 0)
      return false;
    const double mu = member.coordinates<double>(model, row).mu(i);
    if (has_mild_pericentre(x, v, mu, h, own.pericentre) == 0) return false;
  }
  return true;
}

}  // namespace orrery::ensemble
