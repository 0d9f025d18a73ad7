#pragma once

// Watches whether the step and the precision resolve each body's motion. What it finds becomes a
// warning or, under control, a correction. Only two things are looked at:
//
// - At every step, in the integrator's last kernel: whether a body's acceleration has changed by a
//   large share since the step before. Bodies whose kick is small against their speed, as in any
//   well-resolved orbit, touch no memory for this.
// - Now and then, a survey of each body's orbit about the heaviest bodies, which sees a moon that
//   its planet's speed hides, and whether the coordinates have the digits for it.
//
// Both are for orbits in open space, so the bodies of a box have no records.

#include <cstring>
#include <limits>
#include <utility>
#include <vector>

#include "sim/devices/atomic.hpp"
#include "sim/events/unresolved.hpp"
#include "sim/particles/device_state.hpp"
#include "sim/physics/conic.hpp"

namespace orrery {

/// What the watch knows of a body: its latest large acceleration, or else why it gave up on it.
struct alignas(16) WatchRecord {
  static constexpr std::uint32_t unseen = 0, calm = 1, stamped = 1U << 30U, faulted = 1U << 31U;

  std::uint32_t mark;
  std::array<float, 3> values;

  ORRERY_HOST_DEVICE bool has_fault() const { return (mark & faulted) != 0; }

  ORRERY_HOST_DEVICE void set_fault(Unresolved::Cause cause, double size, double time,
                                    std::uint32_t& count) {
    mark = faulted | static_cast<std::uint32_t>(cause);
    values[0] = static_cast<float>(size);
    std::memcpy(&values[1], &time, sizeof time);
    fetch_add(count, 1U);
  }
};

/// The look at every step, for an integrator to hand to `for_each_body`.
template <class Real>
struct KickWatch {
  WatchRecord* records;
  std::uint32_t* faults;  ///< Counts those of bodies with mass, and then those of the others.
  std::size_t sources;
  Vector3<Real> drift;  ///< Of the centre of mass.
  Real gate;            ///< The squared step over the square of WatchScales::small_kick.
  Real least_change;    ///< Of an acceleration: less is lost among the system's speeds.
  Real largest_turn;
  std::uint32_t step;
  double time;
  /// The slots of WatchScales::heaviest, only where steps must be chosen for unsoftened bodies.
  const Slot* heaviest = nullptr;
  std::size_t attractors = 0;
  /// Whether a test particle that a step does not resolve should take shorter ones of its own.
  bool rescues = false;

  ORRERY_HOST_DEVICE std::uint32_t& count_for(std::size_t i) const {
    return faults[i < sources ? 0 : 1];
  }

  /// For an integrator that finds a missed pass by itself, `elapsed` after the start of this step.
  ORRERY_HOST_DEVICE void report_pass(std::size_t i, double elapsed) const {
    if (records[i].has_fault()) return;
    records[i].set_fault(Unresolved::Cause::missed_pass, 0, time + elapsed, count_for(i));
  }

  ORRERY_HOST_DEVICE bool wants(const Vector3<Real>& acceleration,
                                const Vector3<Real>& velocity) const {
    return gate * dot(acceleration, acceleration) > dot(velocity - drift, velocity - drift);
  }

  ORRERY_HOST_DEVICE void operator()(std::size_t i, const Vector3<Real>& now,
                                     const Vector3<Real>& velocity) const {
    WatchRecord& stored = records[i];
    constexpr std::uint32_t stamps = WatchRecord::stamped - 1;
    const WatchRecord record = stored;
    if (record.has_fault()) return;
    const std::uint32_t age = record.mark == WatchRecord::calm ? 2 : (step - record.mark) & stamps;
    // A stamp from the future is of a step that was undone.
    const bool known = record.mark != WatchRecord::unseen && age > 0 && age < stamps - (1U << 24U);
    const Vector3<Real> stamped{record.values[0], record.values[1], record.values[2]};
    // If the last step was calm, its acceleration was at most this share of the present one.
    const Vector3<Real> before =
        age == 1 ? stamped : now * (norm(velocity - drift) / std::sqrt(gate * dot(now, now)));
    if (known && faults_if_sudden(i, before, now)) return;
    const auto kept = vector_cast<float>(now);
    stored = {WatchRecord::stamped | (step & stamps), {kept.x, kept.y, kept.z}};
  }

  /// For an integrator that remembers the acceleration of the step before by itself, and whose step
  /// was so many `times` the shortest.
  ORRERY_HOST_DEVICE void compare(std::size_t i, const Vector3<Real>& before,
                                  const Vector3<Real>& now, const Vector3<Real>& velocity,
                                  Real times) const {
    if (!wants(now * times, velocity) || records[i].has_fault()) return;
    faults_if_sudden(i, before * times, now * times);
  }

  ORRERY_HOST_DEVICE bool faults_if_sudden(std::size_t i, const Vector3<Real>& before,
                                           const Vector3<Real>& now) const {
    const Real change2 = dot(now - before, now - before);
    const Real size2 = std::max(dot(now, now), dot(before, before));
    const bool sudden =
        change2 > largest_turn * largest_turn * size2 && change2 > least_change * least_change;
    if (sudden) {
      records[i].set_fault(Unresolved::Cause::sudden_kick, std::sqrt(change2 / size2), time,
                           count_for(i));
    }
    return sudden;
  }
};

template <Device D, class Real>
class ResolutionWatch {
  using C = Columns<Real>;

 public:
  static constexpr Column<WatchRecord> column{"watch", Lifetime::kept};

  ResolutionWatch(D& device, DeviceState<D, Real>& state, const Settings& settings,
                  WatchScales scales)
      : device_(device),
        state_(state),
        scales_(std::move(scales)),
        integrator_(integrator_of(settings)),
        other_forces_(!settings.forces.empty()),
        controlled_(is_controlled(settings)),
        shortest_step_(shortest_step(settings)),
        epsilon_(settings.precision == Precision::mixed ? 0x1p-48
                                                        : std::numeric_limits<Real>::epsilon()),
        faults_(to_device(device, std::vector<std::uint32_t>(4))) {
    // Under control a step that is undone must leave no trace.
    Column<WatchRecord> declared = column;
    if (controlled_) declared.lifetime = Lifetime::stepped;
    if (settings.box == 0) kicks_.records = state.particles().declare(declared);
    kicks_.faults = faults_.data();
    kicks_.sources = state.bodies().sources;
    kicks_.largest_turn = static_cast<Real>(integrator_.largest_turn);
    set_limits();
    kicks_.rescues = controlled_ && settings.control.dt && scales_.foresight == Foresight::sources;
    mark_all(WatchRecord::unseen);
    if (settings.levels > 0 && state.bodies().softening2 == 0) {
      heaviest_ = Buffer<D, Slot>(scales_.heaviest.size());
    }
  }

  /// For the steps that start at `time`.
  const KickWatch<Real>& begin_steps(double time) {
    kicks_.time = time;
    kicks_.step = steps_ + 1;
    if (kicks_.attractors < heaviest_.size()) {
      device_.copy(heaviest_.data(), state_.slots_of(scales_.heaviest), heaviest_.size());
      kicks_.heaviest = heaviest_.data();
      kicks_.attractors = heaviest_.size();
    }
    return kicks_;
  }

  /// Returns whether to call `survey` now.
  bool end_steps(std::int64_t taken) {
    const bool due = taken == steps_to_survey();
    steps_ += static_cast<std::uint32_t>(taken);
    return due && watched() > 0;
  }

  std::int64_t steps_to_survey() const { return 1 + (0U - steps_) % steps_between_surveys; }

  void save() {
    saved_steps_ = steps_;
    if (controlled_) device_.copy(faults_.data() + 2, faults_.data(), 2);
  }
  void restore() {
    steps_ = saved_steps_;
    if (controlled_) device_.copy(faults_.data(), faults_.data() + 2, 2);
  }

  /// All that a later watch needs to find the same faults, in the run's units.
  std::vector<double> memory() {
    const Vec3& drift = scales_.drift;
    std::vector<double> values{static_cast<double>(steps_),
                               scales_.least_kick,
                               scales_.small_kick,
                               drift.x,
                               drift.y,
                               drift.z};
    if (integrator_.memory_planes() > 0) return values;  // these remember their own kicks
    const std::vector<WatchRecord> records = to_host(device_, kicks_.records, watched());
    const double unit = state_.scale().acceleration();
    for (std::size_t i = 0; i < records.size(); ++i) {
      if (records[i].mark != latest_stamp()) continue;
      const auto [x, y, z] = records[i].values;
      values.insert(values.end(), {static_cast<double>(i), x * unit, y * unit, z * unit});
    }
    return values;
  }

  void restore(std::span<const double> memory) {
    constexpr std::size_t header = 6;
    if (memory.size() < header || !(memory[0] > 0 && memory[0] < 0x1p32)) return;
    steps_ = static_cast<std::uint32_t>(memory[0]);
    scales_.least_kick = memory[1];
    scales_.small_kick = memory[2];
    scales_.drift = {memory[3], memory[4], memory[5]};
    set_limits();
    mark_all(WatchRecord::calm);
    if (memory.size() == header) return;
    std::vector<WatchRecord> records(watched(), {WatchRecord::calm, {}});
    for (std::size_t k = header; k + 3 < memory.size(); k += 4) {
      if (!(memory[k] >= 0 && memory[k] < static_cast<double>(records.size()))) continue;
      const auto kick = vector_cast<float>(Vec3{memory[k + 1], memory[k + 2], memory[k + 3]} /
                                           state_.scale().acceleration());
      records[static_cast<std::size_t>(memory[k])] = {latest_stamp(), {kick.x, kick.y, kick.z}};
    }
    device_.upload(kicks_.records, std::span<const WatchRecord>(records));
  }

  void bodies_changed() {
    kicks_.records = state_.particles()[column];
    kicks_.sources = state_.bodies().sources;
    kicks_.attractors = 0;
  }

  /// After mergers, which may have changed the bodies' ranks.
  void set_heaviest(std::vector<std::uint32_t> heaviest) {
    scales_.heaviest = std::move(heaviest);
    if (heaviest_.size() > 0) heaviest_ = Buffer<D, Slot>(scales_.heaviest.size());
    kicks_.attractors = 0;
  }

  /// A kernel's view of how many faults there are.
  struct Alarm {
    const std::uint32_t* faults;
    ORRERY_HOST_DEVICE std::uint32_t operator()() const { return faults[0] + faults[1]; }
  };
  Alarm alarm() const { return {faults_.data()}; }

  std::int64_t unresolved_test_particles() { return to_host(device_, faults_.data(), 2)[1]; }

  /// Every body that has been found so, with its first fault.
  std::vector<Unresolved> faults() {
    const std::size_t count = watched();
    const std::vector<WatchRecord> records = to_host(device_, kicks_.records, count);
    const std::vector<std::uint32_t> bodies = to_host(device_, state_.particles()[C::body], count);
    std::vector<Unresolved> found;
    for (std::size_t i = 0; i < count; ++i) {
      if (!records[i].has_fault()) continue;
      Unresolved one{static_cast<Unresolved::Cause>(records[i].mark & 0xffU), bodies[i],
                     records[i].values[0]};
      std::memcpy(&one.time, &records[i].values[1], sizeof one.time);
      found.push_back(one);
    }
    return found;
  }

  // The rest is public because CUDA allows no kernel lambda in a private function.

  void mark_all(std::uint32_t mark) {
    WatchRecord* records = kicks_.records;
    device_.for_each(watched(), [=] ORRERY_KERNEL(std::size_t i) { records[i] = {mark, {}}; });
  }

  void survey() {
    const Bodies<Real> bodies = state_.bodies();
    const Real* velocity = state_.particles()[C::velocity];
    const Slot* heaviest = state_.slots_of(scales_.heaviest);
    const std::size_t attractors = scales_.heaviest.size();
    const KickWatch<Real> watch = kicks_;
    const bool fixed_steps = !integrator_.adaptive;
    const bool few = attractors == static_cast<std::size_t>(bodies.sources);
    const double dt = std::sqrt(watch.gate) * scales_.small_kick;
    const bool kepler_drift = integrator_.kepler_drift;
    const bool close_encounters = integrator_.close_encounters;
    const double largest_central_turn = integrator_.largest_central_turn;
    const bool other_forces = other_forces_;
    const double epsilon = epsilon_;
    const int foreseen = scales_.foresight == Foresight::all       ? bodies.count
                         : scales_.foresight == Foresight::sources ? bodies.sources
                                                                   : 0;
    device_.for_each(bodies.count, [=] ORRERY_KERNEL(std::size_t slot) {
      using Cause = Unresolved::Cause;
      WatchRecord& record = watch.records[slot];
      if (record.has_fault()) return;
      if (record.mark == WatchRecord::unseen) record.mark = WatchRecord::calm;
      const auto i = static_cast<int>(slot);
      const Orbit orbit = tightest_orbit(bodies, i, heaviest, attractors);
      if (orbit.radius == 0) return;
      const Vector3<Real> x = load_vector(bodies.position, bodies.count, slot);
      const double digit = epsilon * std::max({std::abs(x.x), std::abs(x.y), std::abs(x.z)});
      const double stride =
          dt * std::max(orbit.rate * orbit.radius, norm(load_vector(velocity, bodies.count, slot)));
      double turn = orbit.rate * dt;
      Cause cause = Cause::fast_orbit;
      bool too_fast = fixed_steps && !close_encounters && turn > watch.largest_turn;
      if (kepler_drift && orbit.attractor == heaviest[0]) {
        // The Kepler orbit itself is exact: only what perturbs it must be sampled well.
        const bool with_mass = i < bodies.sources;
        if (with_mass && !close_encounters) cause = Cause::fast_pericentre;
        turn = dt * central_rate(bodies, velocity, slot, orbit.attractor,
                                 cause == Cause::fast_pericentre);
        too_fast =
            (other_forces || bodies.sources > (with_mass ? 2 : 1)) && turn > largest_central_turn;
      }
      // A test particle near a planet is rescued, if any is.
      const bool rescued = watch.rescues && kepler_drift && orbit.attractor != heaviest[0];
      if (digit > 1e-3 * orbit.radius) {
        record.set_fault(Cause::coarse_digits, digit / orbit.radius, watch.time,
                         watch.count_for(slot));
      } else if (too_fast && i >= foreseen && !rescued) {
        record.set_fault(cause, turn, watch.time, watch.count_for(slot));
      } else if (fixed_steps && few && stride < 10 * digit) {
        record.set_fault(Cause::lost_steps, stride / digit, watch.time, watch.count_for(slot));
      }
    });
  }

  struct Orbit {
    Real rate, radius;  ///< Of a circle at the present distance.
    Slot attractor;
  };

  /// How fast a body turns about another: at pericentre, or else on average, if it is bound.
  static ORRERY_HOST_DEVICE double central_rate(const Bodies<Real>& bodies, const Real* velocity,
                                                std::size_t i, Slot central, bool at_pericentre) {
    const auto relative = [&](const Real* column) {
      return vector_cast<double>(load_vector(column, bodies.count, i) -
                                 load_vector(column, bodies.count, central));
    };
    const Vec3 x = relative(bodies.position), v = relative(velocity);
    const double mu = double{bodies.gm[central]} + bodies.gm[i];
    const auto [distance, momentum] = pericentre_of(x, v, mu);
    const double per_axis = std::fmax(2 / norm(x) - dot(v, v) / mu, 0.0);
    return at_pericentre ? momentum / (distance * distance) : per_axis * std::sqrt(mu * per_axis);
  }

  static ORRERY_HOST_DEVICE Orbit tightest_orbit(const Bodies<Real>& bodies, int i,
                                                 const Slot* attractors, std::size_t count) {
    Real rate2 = 0;
    Real radius2 = 0;
    Slot attractor = no_slot;
    for (std::size_t k = 0; k < count; ++k) {
      const auto j = static_cast<int>(attractors[k]);
      // A star's orbit about its planet is the planet's about it.
      if (attractors[k] == no_slot || j == i || bodies.gm[j] < bodies.gm[i]) continue;
      const Vector3<Real> d = separation(bodies[i], bodies[j]);
      const Real r2 = dot(d, d) + bodies.softening2_of_pair(i, j);
      const Real tide = (bodies.gm[i] + bodies.gm[j]) * inverse_cube<Rounding::fast>(r2);
      radius2 = tide > rate2 ? r2 : radius2;
      attractor = tide > rate2 ? attractors[k] : attractor;
      rate2 = tide > rate2 ? tide : rate2;
    }
    return {std::sqrt(rate2), std::sqrt(radius2), attractor};
  }

 private:
  static constexpr std::uint32_t steps_between_surveys = 2048;

  std::size_t watched() const { return kicks_.records != nullptr ? state_.particles().count() : 0; }

  void set_limits() {
    const Scale& scale = state_.scale();
    const auto dt = static_cast<Real>(shortest_step_ / scale.time);
    const Real steps = dt / static_cast<Real>(scales_.small_kick);
    kicks_.drift = vector_cast<Real>(scales_.drift / scale.velocity());
    kicks_.gate = steps * steps;
    kicks_.least_change = static_cast<Real>(scales_.least_kick / scale.velocity()) / dt;
  }

  std::uint32_t latest_stamp() const {
    return WatchRecord::stamped | (steps_ & (WatchRecord::stamped - 1));
  }

  D& device_;
  DeviceState<D, Real>& state_;
  WatchScales scales_;
  const IntegratorRow& integrator_;
  bool other_forces_, controlled_;
  double shortest_step_;
  double epsilon_;                   ///< Of positions, as the forces see them.
  Buffer<D, std::uint32_t> faults_;  ///< Two counts, and then their saved values.
  Buffer<D, Slot> heaviest_;
  KickWatch<Real> kicks_{};
  std::uint32_t steps_ = 0, saved_steps_ = 0;
};

}  // namespace orrery
