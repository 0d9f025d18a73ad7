#pragma once

// The quick way to step members with Wisdom and Holman's map, where there is only Newton's law: a
// system in the registers of a GPU's thread, or in each lane of a CPU's vectors. Two half kicks are
// taken as one, so the velocities are half a kick ahead throughout. No lane's result depends on
// another's, nor on where a launch ends.
//
// A `guarded` loop serves `hybrid` and mergers. It lets go of a member before any step that may not
// be calm, and the SystemRun hands it back afterward. So an encounter holds up no other lane.

#include "sim/ensembles/calm.hpp"
#include "sim/ensembles/step_back.hpp"
#include "sim/integrators/planetary/lanes.hpp"

namespace orrery::ensemble {

/// `Lanes` is a scalar, or a vector with a system in each lane, whose comparisons have a bit for
/// each. Loops over up to `capacity` planets are `unrolled` so that the planets stay in registers.
template <class Lanes, class Math, int capacity, bool unrolled, bool megno, bool guarded>
class PlanetLoop {  // NOLINT(clang-analyzer-optin.performance.Padding): a thread has only one
  /// For MEGNO, the slopes are the variation.
  using Number = std::conditional_t<megno, Dual<Lanes>, Lanes>;
  using Vector = Vector3<Number>;
  using Loops = planetary::PlanetLoops<capacity, unrolled>;
  using Bits = kepler::LaneBits;
  static constexpr int lanes = lanes_in<Lanes>;

 public:
  /// For the launch's members from `first` on.
  ORRERY_KERNEL PlanetLoop(const Launch& launch, std::size_t first)
      : launch_(launch), first_(first), planets_(launch.model.bodies - 1) {}

  ORRERY_KERNEL void run() {
    // After mergers, the lanes with each number of planets have a pass of their own.
    while (load()) {
      take_steps();
      if constexpr (!guarded || lanes == 1) return;
    }
  }

  // As a Layout of sim/integrators/planetary/lanes.hpp.

  struct Planet {
    Vector x, v;
    Lanes gm, lag;
  };

  template <class Action>
  ORRERY_KERNEL void each(const Action& action) {
    each_index([&](int i) { action(planet_[i]); });
  }
  static ORRERY_KERNEL const Vector& over_system(const Vector& sum) { return sum; }
  ORRERY_KERNEL Lanes mu(const Planet& p) const { return central_gm_ + own_part(p.gm); }
  ORRERY_KERNEL Lanes own_lag(const Planet& p) const { return own_part(p.lag); }
  ORRERY_KERNEL bool all_jump() const { return !test_particles_; }
  static ORRERY_KERNEL Lanes jumps(const Planet& p) {
    return where_at_most(p.gm, Lanes(0), Lanes(0), Lanes(1));
  }

 private:
  ORRERY_KERNEL bool is_democratic() const { return guarded && launch_.model.close_encounters; }
  /// Of what a planet adds to its own orbit.
  ORRERY_KERNEL Lanes own_part(const Lanes& all) const { return is_democratic() ? Lanes(0) : all; }

  ORRERY_KERNEL void take_steps() {
    const bool screened = launch_.model.has_stops();
    for (int step = 1; live_ != 0; ++step) {
      planetary::drift_with_jumps<Math, Number>(*this, h_, lanes > 1 ? live_ : 1);
      kick();
      const bool ends_round = step % Megno::round == 0;
      Bits suspect = 0;
      if constexpr (guarded) {
        suspect = ~calm(ends_round) & live_;
      } else if (screened) {
        suspect = screen() & live_;
      }
      const Bits due = ends_round ? end_round(step) & live_ : 0;
      if ((suspect | due) != 0) attend(suspect, due, step);
    }
  }

  ORRERY_KERNEL Model model_of(const Member& member) const {
    return guarded ? member.own_model(launch_.model) : launch_.model;
  }

  template <class Action>
  ORRERY_KERNEL void each_index(const Action& action) const {
    Loops::each(planets_, action);
  }

  static ORRERY_KERNEL Vector zero() { return {Number(0), Number(0), Number(0)}; }

  static ORRERY_KERNEL int slot_of(int planet, const Member& member) {
    return planet + (static_cast<Slot>(planet) < member.central ? 0 : 1);
  }

  /// A lane without a member of its own repeats another's.
  ORRERY_KERNEL bool load() {
    int any = 0;
    for (int lane = 0; lane < lanes && first_ + lane < launch_.count; ++lane) {
      const Member& member = launch_.member(first_ + lane);
      if (member.course.stage != Stage::quick || (loaded_ >> lane & 1U) != 0) continue;
      if constexpr (guarded) {
        const int planets = model_of(member).bodies - 1;
        if (live_ != 0 && planets != planets_) continue;
        planets_ = planets;
      }
      live_ |= 1U << lane;
      any = lane;
    }
    if (live_ == 0) return false;
    loaded_ |= live_;
    lost_ = 0;
    const Model model = model_of(launch_.member(first_ + any));
    h_ = central_gm_ = within2_ = reach2_ = steps_before_ = last_step_ = Lanes(0);
    each_index([&](int i) {
      planet_[i] = Planet{zero(), zero(), Lanes(0), Lanes(0)};
      if constexpr (guarded) berth_[i] = Berth<Lanes>{Lanes(0), Lanes(0)};
    });
    for (int lane = 0; lane < lanes; ++lane) {
      const std::size_t k = first_ + ((live_ >> lane & 1U) != 0 ? lane : any);
      const Member& member = launch_.member(k);
      const Row row(model, launch_.row(k));
      const auto at = member.coordinates<Wide<Number>>(model, row);
      each_index([&](int i) {
        const int slot = slot_of(i, member);
        set_lane(planet_[i].gm, lane, row.gm[slot]);
        set_lane(planet_[i].x, lane, at.load(row.memory, slot));
        set_lane(planet_[i].v, lane, at.load(row.memory + model.size(), slot));
        if constexpr (guarded) {
          const Berth<double> berth = berth_of(model, row, member, slot);
          set_lane(berth_[i].distance2, lane, berth.distance2);
          set_lane(berth_[i].pericentre, lane, berth.pericentre);
        }
      });
      const std::int64_t before = member.course.quick_steps;
      set_lane(h_, lane, member.dt);
      set_lane(central_gm_, lane, member.central_gm);
      set_lane(within2_, lane, escape_distance2(model, member));
      set_lane(reach2_, lane, member.reach * member.reach);
      set_lane(steps_before_, lane, static_cast<double>(before));
      set_lane(last_step_, lane,
               std::fmin(launch_.steps + 0.0, static_cast<double>(member.quick_goal - before)));
      if constexpr (megno) megno_[lane] = member.course.megno;
      test_particles_ = test_particles_ || (member.sources < model.bodies && !is_democratic());
    }
    kick_factor_ = own_part(h_ / central_gm_);
    each([&](Planet& p) { p.lag = h_ * Lanes(0.5) * p.gm / mu(p); });
    return true;
  }

  /// Puts the members of those lanes into their rows, and lets go of any that have no more to do.
  ORRERY_KERNEL void attend(Bits suspect, Bits due, int step) {
    for (int lane = 0; lane < lanes; ++lane) {
      if (((suspect | due) >> lane & 1U) == 0) continue;
      Member& member = launch_.member(first_ + lane);
      const Model model = model_of(member);
      double* numbers = launch_.row(first_ + lane);
      const Row row(model, numbers);
      const auto at = member.coordinates<Wide<Number>>(model, row);
      each_index([&](int i) {
        at.store(row.memory, slot_of(i, member), lane_of(planet_[i].x, lane));
        at.store(row.memory + model.size(), slot_of(i, member), lane_of(planet_[i].v, lane));
      });
      Course& course = member.course;
      course.quick_steps = static_cast<std::int64_t>(lane_of(steps_before_, lane)) + step;
      const bool is_suspect = (suspect >> lane & 1U) != 0;
      if ((lost_ >> lane & 1U) != 0) course.fate = Fate::failed;
      if constexpr (!guarded) {
        double room[StepBack::room_per_body * (capacity + 1)];
        if (is_suspect && course.fate == Fate::waiting) look_back(model, numbers, member, room);
      }
      const bool leaves = course.fate != Fate::waiting || (guarded && is_suspect);
      if (!leaves && (due >> lane & 1U) == 0) continue;
      if (leaves || course.quick_steps == member.quick_goal) course.stage = Stage::leaving;
      if constexpr (megno) course.megno = megno_[lane];
      Headway& headway = launch_.headway[first_ + lane];
      headway.share =
          static_cast<float>(course.quick_steps) / static_cast<float>(member.quick_goal);
      headway.steps += step;
      live_ &= ~(1U << lane);
    }
  }

  static ORRERY_KERNEL Number inverse_cube(const Vector& d) {
    return kepler::Powers<Math>::inverse_cube(planetary::distance2_above(Lanes(1e-36), d));
  }

  ORRERY_KERNEL void kick() {
    Vector sum[capacity];
    each_index([&](int i) { sum[i] = zero(); });
    each_index([&](int i) {
      Loops::each_before(i, [&](int j) {
        const Vector d = planet_[j].x - planet_[i].x;
        const Number weight = inverse_cube(d);
        sum[i] = kepler::scaled_plus(d, weight * planet_[j].gm, sum[i]);
        sum[j] = kepler::scaled_plus(d, weight * -planet_[i].gm, sum[j]);
      });
    });
    if (test_particles_) {
      Vector on_central = zero();
      each([&](const Planet& p) {
        on_central = kepler::scaled_plus(p.x, inverse_cube(p.x) * p.gm, on_central);
      });
      each_index([&](int i) {
        sum[i] = kepler::scaled_plus(on_central, jumps(planet_[i]) - Lanes(1), sum[i]);
      });
    }
    each_index([&](int i) {
      using std::fma;
      Planet& p = planet_[i];
      p.v = kepler::scaled_plus(sum[i], fma(p.gm, kick_factor_, h_), p.v);
    });
  }

  /// The lanes whose next step is calm.
  ORRERY_KERNEL Bits calm(bool ends_round) const {
    Bits found = ~0U;
    each_index([&](int i) {
      const Vector3<Lanes> x = values_of(planet_[i].x), v = values_of(planet_[i].v);
      Loops::each_before(i, [&](int j) {
        const Planet& other = planet_[j];
        Bits apart = stay_apart(values_of(other.x) - x, values_of(other.v) - v, h_,
                                greatest_of(berth_[i].distance2, berth_[j].distance2));
        // Test particles come last, and pass through each other.
        apart |= static_cast<Bits>(other.gm <= Lanes(0));
        found &= apart;
      });
      if (launch_.model.escape > 0) found &= stays_within(x, v, h_, within2_);
    });
    if (!ends_round) return found;
    each_index([&](int i) {
      const Planet& p = planet_[i];
      found &= has_mild_pericentre(values_of(p.x), values_of(p.v), mu(p), h_, berth_[i].pericentre);
    });
    return found;
  }

  /// The lanes whose last step may have had an event.
  ORRERY_KERNEL Bits screen() const {
    Bits suspect = 0;
    if (launch_.model.escape > 0)
      each_index([&](int i) { suspect |= within2_ <= length2(values_of(planet_[i].x)); });
    if (launch_.model.encounter == 0 && !launch_.model.collision) return suspect;
    // A path of length w stays within 0.75 w of the middle of its last tangent.
    const Lanes back = h_ * Lanes(-0.5), spread = h_ * h_ * Lanes(1.125);
    const Lanes least = reach2_ + reach2_;
    const auto near = [&](const Vector& d, const Vector& u) -> Bits {
      using std::fma;
      const Vector3<Lanes> middle = kepler::scaled_plus(values_of(u), back, values_of(d));
      return length2(middle) <= fma(length2(values_of(u)), spread, least);
    };
    each_index([&](int i) {
      const Planet& p = planet_[i];
      suspect |= near(p.x, p.v);
      Loops::each_before(i,
                         [&](int j) { suspect |= near(planet_[j].x - p.x, planet_[j].v - p.v); });
    });
    return suspect;
  }

  static ORRERY_KERNEL Lanes length2(const Vector3<Lanes>& a) { return kepler::fused_dot(a, a); }

  /// Returns the lanes that have taken their last step of this launch, or are no longer finite.
  ORRERY_KERNEL Bits end_round(int step) {
    Lanes size2(0);
    each([&](const Planet& p) {
      size2 = size2 + length2(values_of(p.x)) + length2(values_of(p.v));
    });
    lost_ = ~static_cast<Bits>(size2 <= Lanes(1e300));
    if constexpr (megno) {
      Lanes variation2(0), factor(0);
      each([&](const Planet& p) {
        variation2 = variation2 + length2(slopes_of(p.x)) + length2(slopes_of(p.v));
      });
      const Lanes now = (steps_before_ + Lanes(step)) * h_;
      for (int lane = 0; lane < lanes; ++lane) {
        set_lane(factor, lane,
                 megno_[lane].look(std::abs(lane_of(now, lane)), lane_of(variation2, lane)));
      }
      each([&](Planet& p) {
        p.x = with_slopes(values_of(p.x), slopes_of(p.x) * factor);
        p.v = with_slopes(values_of(p.v), slopes_of(p.v) * factor);
      });
    }
    return lost_ | static_cast<Bits>(last_step_ <= Lanes(step));
  }

  const Launch& launch_;
  std::size_t first_;
  int planets_;
  Bits live_ = 0, loaded_ = 0, lost_ = 0;
  bool test_particles_ = false;
  Planet planet_[capacity];
  Berth<Lanes> berth_[guarded ? capacity : 1];
  Lanes h_, central_gm_, kick_factor_, within2_, reach2_, steps_before_, last_step_;
  Megno megno_[megno ? lanes : 1];
};

}  // namespace orrery::ensemble
