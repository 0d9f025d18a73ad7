#pragma once

// Starts, steps and ends one member within one thread, with any integrator and any forces.

#include "sim/ensembles/calm.hpp"
#include "sim/ensembles/stops.hpp"
#include "sim/ensembles/system_map.hpp"
#include "sim/integrators/all_integrators.hpp"

namespace orrery::ensemble {

template <class Entry>
concept HasMethod = requires {
  typename Entry::InOneThread;
};

template <class Entry>
auto method_of(const Entry& /*entry*/) {
  if constexpr (HasMethod<Entry>) {
    return std::tuple<typename Entry::InOneThread>{};
  } else {
    return std::tuple{};
  }
}

template <class... Methods>
std::variant<std::monostate, Methods...> one_of(const std::tuple<Methods...>&);

template <class... Entries>
auto any_method(const std::tuple<Entries...>&)
    -> decltype(one_of(std::tuple_cat(method_of(std::declval<Entries>())...)));

/// Each integrator that needs nothing but a motion. None stands for the map.
using AnyMethod = decltype(any_method(integrator_table));

/// Enough for `hybrid` and for radau15, with a variation, forces and the most bodies.
inline constexpr int largest_workspace = 5600;

class SystemRun {
 public:
  static ORRERY_KERNEL bool has_turn(const Launch& launch, std::size_t k) {
    const Stage stage = launch.member(k).course.stage;
    return stage != Stage::quick && stage != Stage::ended;
  }

  /// Does the launch's work for its `k`th member.
  static ORRERY_KERNEL ORRERY_NOINLINE void take_turn(const Launch& launch, std::size_t k,
                                                      double* workspace) {
    Member member = launch.member(k);
    Model model = member.own_model(launch.model);
    double* row = launch.row(k);
    for (int n = 0; n < model.row_size(); ++n) workspace[n] = row[n];
    const PackedLaw* forces = launch.forces + std::size_t{launch.member_slots[k]} * model.forces;
    SystemRun run(launch, model, member, forces, workspace);
    const int steps = run.advance(launch.effort);
    for (int n = 0; n < model.changing_size(); ++n) row[n] = workspace[n];
    launch.member(k) = member;
    launch.headway[k] = {static_cast<float>(run.elapsed() / std::abs(model.until - model.start)),
                         launch.headway[k].steps + steps, member.course.stage == Stage::ended};
  }

 private:
  ORRERY_KERNEL SystemRun(const Launch& launch, Model& model, Member& member,
                          const PackedLaw* forces, double* workspace)
      : model_(model),
        course_(member.course),
        method_(*launch.method),
        motion_(model, member, forces, launch.radau, workspace) {}

  template <class Use>
  ORRERY_KERNEL void with_map(const Use& use) {
    model_.varied ? use(SystemMap<Dual<double>>(motion_)) : use(SystemMap<double>(motion_));
  }

  ORRERY_KERNEL double elapsed() const { return std::abs(course_.clock.time - model_.start); }

  ORRERY_KERNEL int advance(int most) {
    if (course_.stage == Stage::fresh) begin();
    if (course_.stage == Stage::leaving) take_back();
    if (course_.stage != Stage::general) return 0;
    int steps = 0;
    for (; course_.fate == Fate::waiting; ++steps) {
      if (model_.sign * course_.clock.time >= model_.sign * model_.until) {
        course_.fate = Fate::survived;
        break;
      }
      if (motion_.effort++ >= most) return steps;
      step();
      if (hand_over()) return steps + 1;
    }
    end();
    return steps;
  }

  ORRERY_KERNEL void begin() {
    const auto [kinetic, total] = motion_.energies();
    course_.first_kinetic_energy = kinetic;
    course_.first_energy = total;
    // A run that is shorter than a step has only one of its own length.
    if (model_.kepler_drift &&
        model_.sign * course_.clock.until(model_.until) > course_.sizes.next * model_.time_unit) {
      with_map([&](auto&& map) {
        map.begin_steps(motion_.member.dt, course_.sizes);
        if (model_.megno) map.fix_centre();
      });
    }
    if (model_.megno) look_at_variation();
    course_.stage = Stage::general;
    hand_over();
  }

  /// To the PlanetLoop, if that can go on from here. It starts only with a whole round.
  ORRERY_KERNEL bool hand_over() {
    const Member& member = motion_.member;
    const std::int64_t step = course_.clock.step;
    if (step >= member.quick_goal || step % Megno::round != 0 || course_.fate != Fate::waiting)
      return false;
    if (model_.is_guarded() && !(model_.bodies > 1 && is_calm(model_, motion_.row, member)))
      return false;
    with_map([&](auto&& map) { map.kick(member.dt / 2); });
    course_.quick_steps = step;
    course_.stage = Stage::quick;
    return true;
  }

  /// From the PlanetLoop, which keeps neither the clock, the centre of mass nor the kick's rate.
  ORRERY_KERNEL void take_back() {
    const double dt = motion_.member.dt;
    const std::int64_t steps = course_.quick_steps - course_.clock.step;
    course_.clock.tick(dt * model_.time_unit, steps);
    course_.time = course_.clock.time / model_.time_unit;
    with_map([&](auto&& map) { map.catch_up(dt, steps); });
    course_.stage = Stage::general;
  }

  ORRERY_KERNEL void step() {
    const bool looks = model_.has_stops() || (model_.merges && !model_.close_encounters);
    if (looks) {
      synchronize(Accuracy::rough);
      for (std::size_t k = 0; k < 2 * motion_.size; ++k) motion_.before[k] = motion_.x[k];
    }
    Clock next = course_.clock;
    double spanned = 0;
    course_.time = next.time / model_.time_unit;
    const bool moved = next.step_toward(
        model_.until, course_.sizes.next * model_.time_unit, model_.sign,
        [&](double dt) { return (spanned = integrate(dt / model_.time_unit)) * model_.time_unit; });
    double sum = 0;
    for (int k = 0; k < model_.bodies; ++k) sum += size2_of(k);
    if (!std::isfinite(sum) || (!moved && model_.adaptive)) {
      course_.fate = Fate::failed;
      return;
    }
    course_.clock = next;
    course_.time += spanned;
    if (model_.megno && (model_.adaptive || next.step % Megno::round == 0)) look_at_variation();
    if (!looks && !motion_.touches.any) return;
    synchronize(Accuracy::rough);
    find_stop(model_, motion_.row,
              {motion_.before, motion_.before + motion_.size, motion_.x, motion_.v, model_.slots(),
               spanned},
              motion_.member, motion_.touches);
    if (model_.merges && motion_.touches.any) merge_touching();
  }

  ORRERY_KERNEL ORRERY_NOINLINE void merge_touching() {
    const double energy = motion_.energies().total;
    merge(motion_.touches, model_, motion_.member, motion_.x);
    motion_.touches = Touches{};
    motion_.lay_out(motion_.x);
    motion_.member.mergers.lost_energy += energy - motion_.energies().total;
    if (!model_.kepler_drift) return;
    with_map([&](auto&& map) {
      map.enter(motion_, course_.sizes.last, Accuracy::rough);
      if (model_.megno) map.fix_centre();
    });
  }

  ORRERY_KERNEL double integrate(double dt) {
    return model_.kepler_drift ? step_with_map(dt) : step_with_method(dt);
  }

  ORRERY_KERNEL ORRERY_NOINLINE double step_with_map(double dt) {
    with_map([&](auto&& map) {
      map.begin_steps(dt, course_.sizes);
      map.step(motion_, dt);
    });
    return dt;
  }

  ORRERY_KERNEL ORRERY_NOINLINE double step_with_method(double dt) {
    double spanned = 0;
    visit_value(*reinterpret_cast<const AnyMethod*>(method_.bytes), [&](const auto& method) {
      if constexpr (!std::is_same_v<decltype(method), const std::monostate&>)
        spanned = method.advance(motion_, dt, course_.sizes);
    });
    return spanned;
  }

  ORRERY_KERNEL void end() {
    course_.stage = Stage::ended;
    if (course_.fate == Fate::failed) return;
    if (model_.megno) look_at_variation();
    synchronize(Accuracy::corrected);
    course_.last_energy = motion_.energies().total + motion_.member.mergers.lost_energy;
  }

  ORRERY_KERNEL ORRERY_NOINLINE void synchronize(Accuracy accuracy) {
    if (!model_.kepler_drift || course_.sizes.last == 0) return;
    with_map([&](auto&& map) { map.leave(motion_, course_.sizes.last, accuracy); });
  }

  /// Of a slot's position and velocity, in the integrator's own coordinates.
  ORRERY_KERNEL double size2_of(int slot) const {
    const double* x = model_.kepler_drift && course_.sizes.last != 0 ? motion_.memory : motion_.x;
    const Vec3 place = motion_.load(x, slot), velocity = motion_.load(x + motion_.size, slot);
    return dot(place, place) + dot(velocity, velocity);
  }

  ORRERY_KERNEL ORRERY_NOINLINE void look_at_variation() {
    double size2 = 0;
    for (int i = model_.bodies; i < model_.slots(); ++i) size2 += size2_of(i);
    if (size2 == 0) return;  // as when all bodies have merged into one
    const double factor = course_.megno.look(elapsed() / model_.time_unit, size2);
    for (int plane = 0; plane < 3 * (2 + model_.memory_arrays); ++plane) {
      for (int i = model_.bodies; i < model_.slots(); ++i)
        motion_.x[plane * model_.slots() + i] *= factor;
    }
  }

  Model& model_;
  Course& course_;
  const PackedMethod& method_;
  SystemMotion motion_;
};

}  // namespace orrery::ensemble
