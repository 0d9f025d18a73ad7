#pragma once

// Relativity and gravitational waves in a cluster. They act where stars move quickly, so they
// cannot come as kicks, and are instead part of the nodes' pulls and of the subsystems' steps.

#include "sim/forces/gravitational_waves.hpp"
#include "sim/integrators/cluster/block_steps.hpp"

namespace orrery::cluster {

/// A few stars by themselves, as the laws take them.
template <int most>
struct FewStars {
  int count = most;
  double x[3 * most], v[3 * most], gm[most];

  ORRERY_HOST_DEVICE void set(int i, double own_gm, const Vec3& place, const Vec3& velocity) {
    gm[i] = own_gm;
    store_vector(x, count, i, place);
    store_vector(v, count, i, velocity);
  }

  /// Sets what the laws add to the accelerations of the first `targets`.
  ORRERY_HOST_DEVICE void accelerations(const PostNewtonian& laws, double softening2, Vec3* a,
                                        int targets) const {
    const ForceRequest<double> request{{}, 0, Bodies<double>{x, gm, count, count, softening2}, v};
    Relativity::Field<double> fields[most];
    for (int i = 0; laws.per_c2 != 0 && i < count; ++i)
      fields[i] = Relativity::field_at(request.bodies, i);
    for (int i = 0; i < targets; ++i) {
      a[i] = laws.per_c2 != 0 ? Relativity::correction(request, fields, i) * laws.per_c2 : Vec3{};
      if (laws.per_c != 0) a[i] += GravitationalWaves::recoil(request, i, laws.per_c);
    }
  }
};

/// What the laws add to one node's pull from another, as if the two were alone. The jerk and the
/// snap are central differences along their paths.
ORRERY_HOST_DEVICE ORRERY_NOINLINE inline Pull<double> post_newtonian_pull(
    const Source& own, const Source& other, const Stepping& stepping) {
  const Moving<double>&first = own.moved, &second = other.moved;
  const Moving<double> d{second.x - first.x, second.v - first.v, second.a - first.a};
  const double r = std::sqrt(dot(d.x, d.x) + stepping.softening2);
  const double h = 1e-3 * r / std::sqrt(dot(d.v, d.v) + (own.node_gm + other.node_gm) / r);
  Pull<double> newton{};
  newton.add(d, 1 / r, 1, 0);
  Vec3 a[3];
  ORRERY_NO_UNROLL
  for (int k = 0; k < 3; ++k) {
    const double t = (k - 1) * h;
    const Vec3 bend = newton.jerk * (t / 2);
    FewStars<2> pair;
    pair.set(0, own.node_gm, {}, first.v + (first.a + bend * other.node_gm) * t);
    pair.set(1, other.node_gm, d.x + (d.v + d.a * (t / 2)) * t,
             second.v + (second.a - bend * own.node_gm) * t);
    pair.accelerations(stepping.relativity, stepping.softening2, a + k, 1);
  }
  // Neighbours' lists name each star of a subsystem.
  const double share = other.gm / other.node_gm;
  return {a[1] * share, (a[2] - a[0]) * (share / (2 * h)),
          (a[2] + a[0] - a[1] * 2.0) * (share / (h * h)), 0, 0};
}

/// The sum of that over every `stride`-th of the nodes or neighbours that are near enough. Only
/// the neighbours need the time, `now`.
ORRERY_HOST_DEVICE ORRERY_NOINLINE inline Pull<double> post_newtonian_sum(const Blocks& blocks,
                                                                          Slot i, double now,
                                                                          unsigned first,
                                                                          unsigned stride) {
  const Neighbourhoods& near = blocks.near;
  const double* gm = blocks.gm();
  const Planes<Vec3> places{blocks.predicted.data, blocks.predicted.stride};
  const bool lists = blocks.by_lists();
  const Source own = lists ? near.star(i, now) : Source{blocks.predicted[i], gm[i], gm[i]};
  const double least_gm = blocks.stepping.relativity.least_gm;
  const auto counts = [&](const Vec3& place, double other_gm) {
    const double r2 = dot(place - own.moved.x, place - own.moved.x), both = own.node_gm + other_gm;
    return (both > least_gm || both * both > least_gm * least_gm * r2) && r2 > 0 && other_gm > 0;
  };
  Pull<double> sum{};
  for (std::size_t k = first; k < (lists ? near.far[i].neighbours : blocks.count); k += stride) {
    if (!lists && !counts(places[k], gm[k])) continue;
    const Source other =
        lists ? near.star(near.list(i)[k], now) : Source{blocks.predicted[k], gm[k], gm[k]};
    if (counts(other.moved.x, other.node_gm))
      sum = sum + post_newtonian_pull(own, other, blocks.stepping);
  }
  return sum;
}

}  // namespace orrery::cluster
