#pragma once

// Leapfrog in which each body halves the step as often as it needs. All bodies drift together, but
// only those whose own step ends are pulled and kicked, and after a whole step all are in step
// again.
//
// Steps that change are not symplectic, so the plain scheme's energy drifts. Each kick and drift
// therefore gets two more terms, from the divided differences of the body's last four pulls
// (Aarseth 1963), which make it of order 4 at no more cost in forces. It uses exactly rounded
// operations alone.
//
// Forces that depend on velocity get velocities that the same differences predict. Contacts and
// encounters are looked for after every drift, and end the step there. After a merger the next one
// is the rest of it, so that whole steps still end at multiples of dt.

#include <algorithm>
#include <bit>
#include <cmath>

#include "sim/devices/selection.hpp"
#include "sim/integrators/integrator.hpp"
#include "sim/model/tolerance.hpp"

namespace orrery {

/// The bodies within one whole step, as kernels see them.
template <class Real>
struct Blocks {
  using Vector = Vector3<Real>;

  /// The arrays of Motion::memory, at the start of a body's own step.
  enum Kept : std::uint8_t {
    pull,
    first_difference,
    second_difference,
    steps,  ///< The last step, the one before it, and the inverse square of the longest that suits.
  };

  Bodies<Real> bodies;
  Real *x, *v;        ///< The velocities change only at the end of a body's step.
  Real* predicted_v;  ///< At the time of `x`, or null where nothing needs them.
  Real *memory, *start;
  int* level;
  Real dt, eta;
  int deepest;
  bool spare_levels;

  ORRERY_HOST_DEVICE Vector load(const Real* array, std::size_t i) const {
    return load_vector(array, bodies.count, i);
  }
  ORRERY_HOST_DEVICE Real* array(Kept which) const {
    return memory + std::size_t{3} * bodies.count * which;
  }
  ORRERY_HOST_DEVICE Vector get(Kept which, std::size_t i) const { return load(array(which), i); }
  ORRERY_HOST_DEVICE void set(Kept which, std::size_t i, const Vector& value) const {
    store_vector(array(which), bodies.count, i, value);
  }
  ORRERY_HOST_DEVICE Real step_at(int halvings) const {
    return dt / static_cast<Real>(1 << halvings);
  }

  /// Without a past, a body begins with the shortest step. Levels that Orrery chose are so deep
  /// that such a step would show only the forces' errors, so a softened body then begins nearer its
  /// own.
  ORRERY_HOST_DEVICE void begin(std::size_t i, const Vector& a) const {
    Real rate2 = Real(0.5) / (step_at(deepest) * step_at(deepest));
    if (spare_levels && bodies.softening2_of_pair(static_cast<int>(i), static_cast<int>(i)) > 0) {
      rate2 = 16 * rate2_for(i, a, {}, 0);
    }
    set(pull, i, a);
    set(first_difference, i, {});
    set(second_difference, i, {});
    set(steps, i, {0, 0, rate2});
  }

  /// Begins a step, which can be no longer than one of level `least`. Returns its level.
  ORRERY_HOST_DEVICE int open(std::size_t i, int least) const {
    const Real rate2 = get(steps, i).z;
    int own = least;
    while (own < deepest && step_at(own) * step_at(own) * rate2 > 1) ++own;
    level[i] = own;
    store_vector(start, bodies.count, i, load(x, i));
    return own;
  }

  /// How many of the shortest steps a body is into its own, when all are `now` into the whole one.
  ORRERY_HOST_DEVICE Real ticks_into_step(std::size_t i, int now) const {
    return static_cast<Real>(((now - 1) & (((1 << deepest) >> level[i]) - 1)) + 1);
  }

  ORRERY_HOST_DEVICE void drift(std::size_t i, int now) const {
    const Real t = ticks_into_step(i, now) * step_at(deepest);
    const Vector second = get(second_difference, i);
    const Vector slope = get(first_difference, i) + second * get(steps, i).x;
    const Vector mean_pull = get(pull, i) + (slope + second * (t / 2)) * (t * Real(1.0 / 3));
    store_vector(x, bodies.count, i, load(start, i) + (load(v, i) + mean_pull * (t / 2)) * t);
    if (predicted_v == nullptr) return;
    store_vector(predicted_v, bodies.count, i,
                 load(v, i) + (get(pull, i) + (slope / 2 + second * (t / 3)) * t) * t);
  }

  /// Before `close`, and apart from it, since that moves the bodies. The orbit of a moon or a light
  /// pair hardly shows in a pull that is mostly their star's, so it is looked for.
  ORRERY_HOST_DEVICE void note_orbits(std::size_t i, const KickWatch<Real>& watch) const {
    Real rate2 = 0;
    Slot attractor = no_slot;
    for (std::size_t k = 0; k < watch.attractors; ++k) {
      const Slot j = watch.heaviest[k];
      if (j == no_slot || j == i) continue;
      const Vector d = load(x, j) - load(x, i);
      const Real r2 =
          dot(d, d) + bodies.softening2_of_pair(static_cast<int>(i), static_cast<int>(j));
      const Real tide = (bodies.gm[i] + bodies.gm[j]) / (r2 * std::sqrt(r2));
      if (rate2 < tide) {
        rate2 = tide;
        attractor = j;
      }
    }
    const Vector past = get(steps, i);
    set(steps, i, {past.x, past.y, rate2});
    // A crowd's paths are only samples, but for their orbits about its heaviest body.
    if (attractor != no_slot &&
        (watch.attractors >= watch.sources || attractor == watch.heaviest[0]))
      watch_pass(i, attractor, rate2, watch);
  }

  /// A pass changes an orbit's energy by about turn⁴ / 25 of the energy at that depth. That may
  /// be thousands of times the orbit's own, so far less than the watch's usual turn can spoil it.
  ORRERY_HOST_DEVICE void watch_pass(std::size_t i, Slot j, Real rate2,
                                     const KickWatch<Real>& watch) const {
    constexpr Real largest_error = Real(1e-3), least_depth = Real(5e-4);
    const Real h = step_at(level[i]);
    const Vector other = level[j] == level[i] ? load(start, j) : load(x, j) - load(v, j) * h;
    const Vector u = load(v, i) - load(v, j);
    const Real r = norm(load(start, i) - other), gm = bodies.gm[i] + bodies.gm[j];
    const Real turn2 = 2 * rate2 * h * h;
    const Real depth = std::abs(2 - dot(u, u) * r / gm);
    const bool spoils =
        depth < Real(0.5) &&
        turn2 * turn2 / 25 > largest_error * (depth > least_depth ? depth : least_depth);
    if (!spoils || watch.records[i].has_fault()) return;
    const Real turn = std::sqrt(turn2);
    if (turn * norm(get(pull, i)) * h < watch.least_change * step_at(deepest)) return;
    watch.records[i].set_fault(Unresolved::Cause::fast_pericentre, turn, watch.time,
                               watch.count_for(i));
  }

  /// Ends a step with the pull at its end.
  ORRERY_HOST_DEVICE void close(std::size_t i, int now, const Vector& a,
                                const KickWatch<Real>& watch) const {
    const Real ticks = ticks_into_step(i, now), h = ticks * step_at(deepest);
    const Vector before = get(pull, i), past = get(steps, i);
    const Vector first = (a - before) / h;
    const Vector second =
        past.x != 0 ? (first - get(first_difference, i)) / (h + past.x) : Vector{};
    const Vector third =
        past.y != 0 ? (second - get(second_difference, i)) / (h + past.x + past.y) : Vector{};
    const auto bend = [&](Real share) { return (second + third * (past.x + share * h)) * (h * h); };
    const Vector old_v = load(v, i);
    const Vector new_v = old_v + ((before + a) / 2 - bend(Real(0.5)) / 6) * h;
    store_vector(x, bodies.count, i,
                 load(start, i) + (old_v + (before * 4 + a * 2 - bend(Real(0.4))) * (h / 12)) * h);
    store_vector(v, bodies.count, i, new_v);
    set(pull, i, a);
    set(first_difference, i, first);
    set(second_difference, i, second);
    const Real at_most_doubled = Real(0.2) / (h * h);
    set(steps, i,
        {h, past.x,
         std::max(rate2_for(i, a, first, watch.attractors > 0 ? past.z : 0), at_most_doubled)});
    watch.compare(i, before, a, new_v, ticks);
  }

  /// A softened body's step is √(4ηε / a), as in GADGET but for the factor. Another's is a share of
  /// the time in which its pull changes. In a crowd that rule would shorten the step only after
  /// each close pass, and so make the energy drift.
  ORRERY_HOST_DEVICE Real rate2_for(std::size_t i, const Vector& a, const Vector& change,
                                    Real orbit_rate2) const {
    const Real softening2 = bodies.softening2_of_pair(static_cast<int>(i), static_cast<int>(i));
    if (softening2 > 0) return std::sqrt(dot(a, a) / softening2) / (4 * eta);
    return std::max(dot(a, a) > 0 ? dot(change, change) / dot(a, a) : 0, orbit_rate2) * 8 / eta;
  }
};

template <Device D, class Real>
class BlockLeapfrog final : public Integrator<D, Real> {
 public:
  explicit BlockLeapfrog(D& device) : select_(device) {}

  double advance(Motion<D, Real>& motion, double dt, StepSizes& sizes) override {
    const std::size_t count = motion.size / 3;
    reserve(levels_, count);
    if (motion.velocity_forces || motion.find_meetings) {
      reserve(predicted_v_, motion.size);
      motion.device.copy(predicted_v_.data(), motion.v, motion.size);
    }
    const Blocks<Real> blocks{
        .bodies = motion.state.bodies(),
        .x = motion.x,
        .v = motion.v,
        .predicted_v = predicted_v_.data(),
        .memory = motion.memory,
        .start = motion.work,
        .level = levels_.data(),
        .dt = static_cast<Real>(dt),
        .eta = static_cast<Real>(effective_eta(motion.settings)),
        .deepest = static_cast<int>(motion.settings.levels),
        .spare_levels = is_controlled(motion.settings) && motion.settings.control.levels};
    const int ticks = 1 << blocks.deepest;
    const double tick = dt / ticks;
    // Differences over a step that was cut very short are mostly the forces' own errors.
    if (!(sizes.last / tick >= 0.25)) begin(motion, blocks);
    int in_use = open_all(motion, blocks);
    int now = 0;
    for (int level = 1; level > 0;) {
      const bool first = now == 0;
      now += ticks >> in_use;
      const bool met = drift(motion, blocks, now, tick * (ticks >> in_use));
      // The steps of this level and all deeper ones end now.
      level = met ? 0 : blocks.deepest - std::countr_zero(static_cast<unsigned>(now));
      if (level > 0) motion.within_step(now * tick);
      in_use = kick(motion, blocks, now, now * tick, level, first);
    }
    const bool interrupted = now < ticks && motion.settings.collisions == Collisions::merge;
    sizes = interrupted ? StepSizes{sizes.next - std::abs(now * tick), 0}
                        : StepSizes{motion.settings.dt / motion.state.scale().time, tick};
    return now * tick;
  }

  void masses_changed(StepSizes& sizes) override { sizes.last = 0; }

  // The rest is public because CUDA allows no kernel lambda in a private function.

  void begin(Motion<D, Real>& motion, const Blocks<Real>& blocks) {
    const Accelerations<Real> a = motion.accelerations(0, motion.x, motion.v);
    const std::size_t count = blocks.bodies.count;
    motion.device.for_each(count, [=] ORRERY_KERNEL(std::size_t i) {
      blocks.begin(i, {a[i], a[count + i], a[2 * count + i]});
    });
  }

  /// Returns the deepest level in use, as does `kick`.
  int open_all(Motion<D, Real>& motion, const Blocks<Real>& blocks) {
    return motion.forces.greatest(motion.device.reduce(
        blocks.bodies.count, 0, [=] ORRERY_KERNEL(std::size_t i) { return blocks.open(i, 0); },
        Greatest{}));
  }

  /// Takes all bodies to `now`, which is `h` later. Returns whether any have met on the way.
  bool drift(Motion<D, Real>& motion, const Blocks<Real>& blocks, int now, double h) {
    const std::size_t size = motion.size;
    if (motion.find_meetings) {
      reserve(before_, 2 * size);
      motion.device.copy(before_.data(), blocks.x, size);
      motion.device.copy(before_.data() + size, blocks.predicted_v, size);
    }
    motion.device.for_each(size / 3, [=] ORRERY_KERNEL(std::size_t i) { blocks.drift(i, now); });
    return motion.find_meetings &&
           motion.find_meetings({before_.data(), before_.data() + size, blocks.predicted_v, h});
  }

  /// Ends the steps of `level` and deeper, and within the whole step begins their next ones.
  int kick(Motion<D, Real>& motion, const Blocks<Real>& blocks, int now, double elapsed, int level,
           bool first) {
    const std::size_t count = blocks.bodies.count;
    const int* levels = blocks.level;
    const ActiveBodies active =
        select_(count, [=] ORRERY_HOST_DEVICE(std::size_t i) { return levels[i] >= level; });
    const Real* v = motion.velocity_forces ? blocks.predicted_v : motion.v;
    const Accelerations<Real> a =
        motion.forces.of_active(motion.time + elapsed, motion.x, v, active, !first);
    const Slot* slots = active.data();
    KickWatch<Real> watch = *motion.watch;
    watch.time += elapsed * motion.state.scale().time;
    motion.device.for_each(
        watch.attractors > 0 ? active.size() : 0,
        [=] ORRERY_KERNEL(std::size_t k) { blocks.note_orbits(slots[k], watch); });
    return motion.forces.greatest(motion.device.reduce(
        active.size(), level,
        [=] ORRERY_KERNEL(std::size_t k) {
          const std::size_t i = slots[k];
          blocks.close(i, now, {a[i], a[count + i], a[2 * count + i]}, watch);
          return level > 0 ? blocks.open(i, level) : 0;
        },
        Greatest{}));
  }

 private:
  Selection<D> select_;
  Buffer<D, int> levels_;
  Buffer<D, Real> predicted_v_;
  Buffer<D, Real> before_;  ///< The positions and velocities before the latest drift.
};

}  // namespace orrery
