#pragma once

// The integrator for star clusters: Hermite block steps, with regularised subsystems.
//
// A step of the run is the longest that any star takes, and all stars end it together, so the
// engine sees an ordinary integrator. Forces besides gravity and relativity come as kicks (Fujii et
// al. 2007): at both ends and in the middle, which makes them of order 4 (Chin 1997).

#include <optional>

#include "sim/devices/hardware.hpp"
#include "sim/integrators/cluster.hpp"
#include "sim/integrators/cluster/device_nodes.hpp"
#include "sim/integrators/cluster/far_steps.hpp"
#include "sim/integrators/cluster/post_newtonian.hpp"
#include "sim/integrators/leapfrog.hpp"
#include "sim/model/neighbours.hpp"

namespace orrery::cluster {

/// Motion::memory of one star, whose derivatives are those of its node, for time that goes forward.
struct Remembered {
  Vec3 a, jerk, snap, crackle;
  double wanted;  ///< 0 if nothing is known.
  double tide;
  double leader;  ///< Its slot from 1, or 0 for a single star.
  Vec3 residual;  ///< What rounding has cut from its position, which far from the origin is much.
};

template <Device D>
class Hermite final : public Integrator<D, double> {
  using C = Columns<double>;

 public:
  double advance(Motion<D, double>& motion, double dt, StepSizes& sizes) override {
    events_.clear();
    if (motion.size == 0) return dt;
    merging_ = motion.settings.collisions == Collisions::merge &&
               motion.state.particles()[C::radius] != nullptr;
    sort_forces(motion, dt);
    began_within_ = any_within_reach(motion);
    // Stars that merge stay joined only to the end of a drift, so that must be the step's end.
    if (kicking_.empty() || merging_) {
      kick(motion, 0, dt / 2, motion.x);
      drift(motion, dt, 0);
      kick(motion, dt, dt / 2, motion.x);
    } else {
      kick(motion, 0, dt / 6, motion.x);
      drift(motion, dt / 2, dt / 2);
      kick(motion, dt / 2, dt * 2 / 3, displaced(motion, dt));
      drift(motion, dt / 2, 0);
      kick(motion, dt, dt / 6, motion.x);
    }
    if (events_.empty() && !began_within_) any_within_reach(motion);
    if (merging_ && !events_.empty()) forget(motion);
    sizes.last = dt;
    return dt;
  }

  void bodies_changed(Motion<D, double>& motion, const StepSizes& /*sizes*/) override {
    forget(motion);
  }

  void find_contacts(std::vector<Event>& events) override {
    events.insert(events.end(), events_.begin(), events_.end());
    events_.clear();
  }

  // The rest is public because CUDA allows no kernel lambda in a private function.

  /// The nodes move about their centre of mass, which saves digits, and always forward in time.
  struct Frame {
    Vec3 x, v;
    double gm, greatest_gm, sign;

    double heaviest_share() const { return gm > 0 ? greatest_gm / gm : 1; }
  };

  Frame frame_of(Motion<D, double>& motion, double dt) {
    const Bodies<double> bodies = motion.state.bodies();
    const double* v = motion.v;
    const Frame sum = motion.device.reduce(
        bodies.sources, Frame{},
        [=] ORRERY_KERNEL(std::size_t i) {
          const double gm = bodies.gm[i];
          return Frame{load_vector(bodies.position, bodies.count, i) * gm,
                       load_vector(v, bodies.count, i) * gm, gm, gm, 0};
        },
        [] ORRERY_HOST_DEVICE(const Frame& a, const Frame& b) {
          return Frame{a.x + b.x, a.v + b.v, a.gm + b.gm, std::fmax(a.greatest_gm, b.greatest_gm),
                       0};
        });
    const double weight = sum.gm > 0 ? 1 / sum.gm : 0;
    return {sum.x * weight, sum.v * weight, sum.gm, sum.greatest_gm, std::copysign(1.0, dt)};
  }

  void load(Motion<D, double>& motion, const Blocks blocks, const Frame frame) {
    const Planes<Vec3> x{motion.x, blocks.count}, v{motion.v, blocks.count};
    const Planes<Remembered> memory{motion.memory, blocks.count};
    const double* gm = motion.state.bodies().gm;
    const double* radius = motion.state.particles()[C::radius];
    const bool whole = is_one_subsystem(blocks);
    const bool kicked = !kicking_.empty();
    motion.device.for_each(nodes_->padded(), [=] ORRERY_KERNEL(std::size_t i) {
      if (i >= blocks.count) return blocks.store(i, vacant_node());
      const Remembered known = memory[i].wanted > 0 ? memory[i] : Remembered{};
      Node node{
          x[i],       (v[i] - frame.v) * frame.sign, known.a, known.jerk * frame.sign,
          known.snap, known.crackle * frame.sign,    gm[i],   radius != nullptr ? radius[i] : 0};
      node.residual = known.residual;
      node.move(-frame.x);
      node.wanted = known.wanted;
      node.tide = known.tide;
      node.leader = whole ? 0 : known.leader - 1;
      node.refreshes = known.wanted == 0 ? 2 : kicked ? 1 : 0;
      node.calls_above = meeting_tide(node, blocks.stepping);
      node.due = blocks.by_lists() ? 0 : never;
      if (!node.schedule(blocks.stepping)) node.next = shortest_share;
      blocks.store(i, node);
    });
  }

  void store(Motion<D, double>& motion, const Blocks blocks, const Frame frame, double dt) {
    const Planes<Vec3> x{motion.x, blocks.count}, v{motion.v, blocks.count};
    const Planes<Remembered> memory{motion.memory, blocks.count};
    motion.device.for_each(blocks.count, [=] ORRERY_KERNEL(std::size_t i) {
      Node node = blocks.nodes[i];
      node.move(frame.x + frame.v * dt);
      x.store(i, node.x);
      v.store(i, node.v * frame.sign + frame.v);
      memory.store(i, {node.a, node.jerk * frame.sign, node.snap, node.crackle * frame.sign,
                       node.wanted, node.tide, node.leader + 1, node.residual});
    });
  }

  void start_again(Motion<D, double>& motion, const Blocks blocks) {
    motion.device.for_each(blocks.count, [=] ORRERY_KERNEL(std::size_t i) {
      Node node = blocks.nodes[i];
      if (node.next == never) return;
      node.next = node.wanted = 0;
      node.refreshes = 2;
      blocks.nodes.store(i, node);
    });
  }

  /// The pull at these places includes the gradient that the middle kick needs (Omelyan 2006).
  const double* displaced(Motion<D, double>& motion, double dt) {
    const double* a = motion.forces.others(motion.time + dt / 2, motion.x, motion.v, kicking_).data;
    const double* x = motion.x;
    double* moved = motion.work;
    motion.device.for_each(
        motion.size, [=] ORRERY_KERNEL(std::size_t k) { moved[k] = x[k] + a[k] * (dt * dt / 24); });
    return moved;
  }

  void kick(Motion<D, double>& motion, double elapsed, double h, const double* position) {
    if (kicking_.empty()) return;
    const double time = motion.time + elapsed;
    Accelerations<double> a = motion.forces.others(time, position, motion.v, kicking_);
    for (int round = 0; motion.velocity_forces && round < implicit_rounds; ++round) {
      double* mean = motion.work + motion.size;
      find_mean_velocities(motion, h, a, mean);
      a = motion.forces.others(time, position, mean, kicking_);
    }
    double* v = motion.v;
    motion.device.for_each(motion.size, [=] ORRERY_KERNEL(std::size_t k) { v[k] += h * a[k]; });
  }

  void forget(Motion<D, double>& motion) {
    const Planes<Remembered> memory{motion.memory, motion.size / 3};
    motion.device.for_each(memory.stride,
                           [=] ORRERY_KERNEL(std::size_t i) { memory.store(i, {}); });
  }

 private:
  static_assert(Planes<Remembered>::planes == 3 * hermite_row.memory_arrays);

  void sort_forces(const Motion<D, double>& motion, double dt) {
    kicking_.clear();
    for (std::size_t k = 0; k < motion.settings.forces.size(); ++k) {
      const ForceParameters given{motion.settings.forces[k], motion.settings, motion.state.scale()};
      if (given.force.kind == Relativity::row.name) {
        relativity_.per_c2 = Relativity(given).per_c2;
      } else if (given.force.kind == GravitationalWaves::row.name) {
        relativity_.per_c = std::copysign(GravitationalWaves(given).inverse_c, dt);
      } else {
        kicking_.push_back(k);
      }
    }
  }

  /// Reports the pairs that are within reach now. The steps find only those that come into it.
  static bool any_within_reach(Motion<D, double>& motion) {
    return motion.find_meetings && motion.find_meetings({motion.x, motion.v, motion.v, 0});
  }

  /// Moves the stars under their own gravity. The run's step goes on for `rest` after that.
  void drift(Motion<D, double>& motion, double dt, double rest) {
    const std::size_t count = motion.size / 3;
    const Frame frame = frame_of(motion, dt);
    auto meetings = follow(motion, frame, dt,
                           room_for_neighbours(motion.settings, count, frame.heaviest_share()));
    if (!meetings) meetings = follow(motion, frame, dt, 0);
    const auto evaluations = static_cast<std::int64_t>(steps_ / static_cast<double>(count));
    motion.forces.count_evaluations(evaluations);
    steps_ -= static_cast<double>(evaluations * count);
    if (meetings && !meetings->empty()) report(motion, *meetings, std::abs(dt), std::abs(rest));
  }

  /// Takes the stars through the step. With `room` for neighbours it may give up instead, where
  /// the scheme gains nothing: in a clump of more stars than a list holds, far steps become tiny.
  std::optional<std::vector<Meeting>> follow(Motion<D, double>& motion, const Frame& frame,
                                             double dt, unsigned room) {
    const Blocks& blocks = prepare(motion, dt, frame, room);
    load(motion, blocks, frame);
    if (room > 0) far_->begin(blocks);
    const auto threads = static_cast<int>(motion.settings.threads);
    Subsystems subsystems(*nodes_, blocks, threads > 0 ? threads : cores_, members(motion, blocks));
    const auto count = static_cast<double>(blocks.count);
    double steps = 0, far_steps = 0;
    bool due = room > 0;
    for (double now = 0; now != never;) {
      if (due) far_steps += far_->take(blocks, now);
      if (far_steps > 4 * count + 0.4 * steps) return std::nullopt;
      const Pause pause = (room > 0 ? neighbour_loop_ : loop_)->run(blocks);
      now = pause.now;
      steps += pause.steps;
      if (pause.stalled) fail_for_want_of_a_step();
      const Answer answer = pause.callers.empty() ? Answer{} : subsystems.answer(pause);
      if (answer.starts_again) start_again(motion, blocks);
      due = pause.due || answer.any_due;
    }
    steps_ += far_steps + steps * (room > 0 ? std::fmin(room / (2 * count), 1) : 1);
    std::vector<Meeting> meetings = subsystems.finish();
    store(motion, blocks, frame, dt);
    return meetings;
  }

  const Blocks& prepare(Motion<D, double>& motion, double dt, const Frame& frame, unsigned room) {
    const Bodies<double> bodies = motion.state.bodies();
    if (!nodes_) nodes_ = std::make_unique<DeviceNodes<D>>(motion.device);
    if (room == 0 && !loop_) loop_ = make_block_loop(motion.device);
    if (room > 0 && !far_) far_ = std::make_unique<FarSteps<D>>(motion.device);
    if (room > 0 && !neighbour_loop_) neighbour_loop_ = make_neighbour_loop(motion.device);
    // Among many stars each pass is weak, and the errors of all largely cancel.
    const double leeway = std::clamp(std::cbrt(bodies.count / 1024.0), 1.0, 2.0);
    // Among few, or about a dominant mass, each body's own path is what the user looks at.
    const double care = frame.heaviest_share() > 0.5
                            ? 0.15
                            : std::clamp(std::sqrt(bodies.sources / 400.0), 0.15, 1.0);
    // A pair with less is a shallower well than a tenth of the whole system's.
    relativity_.least_gm = frame.gm / 10;
    const Stepping stepping{
        std::abs(dt),      3 * care * std::sqrt(effective_eta(motion.settings)),
        bodies.softening2, leeway,
        merging_,          motion.settings.stop_on.encounter / motion.state.scale().length,
        relativity_};
    return nodes_->prepare(
        bodies.count, stepping,
        room > 0 ? far_->prepare(bodies.count, room, bodies.gm, frame.gm / bodies.count, stepping)
                 : Neighbourhoods{});
  }

  static bool is_one_subsystem(const Blocks& blocks) {
    return blocks.count <= most_members && blocks.stepping.softening2 == 0;
  }

  /// Of subsystems.
  static std::vector<Slot> members(Motion<D, double>& motion, const Blocks& blocks) {
    const std::vector<double> leaders =
        to_host(motion.device, blocks.nodes.plane(offsetof(Node, leader)), blocks.count);
    std::vector<Slot> slots;
    for (Slot slot = 0; slot < leaders.size(); ++slot) {
      if (leaders[slot] >= 0) slots.push_back(slot);
    }
    return slots;
  }

  /// Of a drift of that `span`. The engine measures a merger's energy as the stars are now, so the
  /// event has the difference from the tides of its own moment.
  void report(Motion<D, double>& motion, const std::vector<Meeting>& meetings, double span,
              double rest) {
    const Bodies<double> bodies = motion.state.bodies();
    const std::size_t count = bodies.count;
    const auto body = to_host(motion.device, motion.state.particles()[C::body], count);
    const auto x = to_host(motion.device, bodies.position, 3 * count);
    const auto gm = to_host(motion.device, bodies.gm, count);
    std::vector<Star> stars(count);
    for (Slot i = 0; i < count; ++i) stars[i] = {i, gm[i], 0, load_vector(x.data(), count, i), {}};
    const Scale& scale = motion.state.scale();
    for (const Meeting& met : meetings) {
      Star &a = stars[met.first.slot], &b = stars[met.second.slot];
      Event event{met.kind, std::min(body[a.slot], body[b.slot]),
                  std::max(body[a.slot], body[b.slot])};
      // A pass that seems to be from before the drift is one that is known, or else badly timed.
      const bool early = met.lag > span;
      if (early && began_within_ && !met.joins) continue;
      event.lag = (rest + (!early      ? std::max(met.lag, 0.0)
                           : met.joins ? span
                                       : span / 2)) *
                  scale.time;
      if (met.joins) {
        event.energy = (met.tidal_energy - tidal_energy(a, b, stars, bodies.softening2)) /
                       motion.state.G() * scale.velocity() * scale.velocity();
        a = joined(a, b);
        b.gm = 0;
      }
      const auto is_same = [&](const Event& known) {
        return known.kind == event.kind && known.body == event.body && known.other == event.other;
      };
      if (std::none_of(events_.begin(), events_.end(), is_same)) events_.push_back(event);
    }
  }

  std::unique_ptr<DeviceNodes<D>> nodes_;
  std::unique_ptr<FarSteps<D>> far_;
  std::unique_ptr<BlockLoop> loop_, neighbour_loop_;
  std::vector<Event> events_;
  std::vector<std::size_t> kicking_;  ///< The places in the settings of the forces that kick.
  PostNewtonian relativity_;
  bool merging_ = false;
  bool began_within_ = false;  ///< Whether some pair was within reach as the step began.
  double steps_ = 0;           ///< Sums of one node over all stars, not yet counted as evaluations.
  int cores_ = cpu_info().cores;
};

}  // namespace orrery::cluster

namespace orrery {

template <Device D>
std::unique_ptr<Integrator<D, double>> make_hermite() {
  return std::make_unique<cluster::Hermite<D>>();
}

}  // namespace orrery
