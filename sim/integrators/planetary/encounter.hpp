#pragma once

// Follows one group of bodies through a drift with Gauss-Radau steps of its own, in double, under
// the central body's pull and the close part of their own. A team of threads shares the members.
// With dual numbers, the slopes are further coordinates of the same steps.

#include "sim/devices/instructions.hpp"
#include "sim/devices/team.hpp"
#include "sim/events/path.hpp"
#include "sim/integrators/gauss_radau.hpp"
#include "sim/integrators/planetary/encounter_groups.hpp"
#include "sim/physics/kepler.hpp"

namespace orrery::planetary {

/// The part of a pull that belongs to the drift, over the other body's Gm. It is all of the pull
/// within a tenth of the reach, and fades smoothly to nothing at the reach (Chambers 1999).
template <Rounding mode, class Number>
ORRERY_HOST_DEVICE Vector3<Number> close_pull(const Vector3<Number>& d, double softening2,
                                              double reach) {
  using std::sqrt;
  const Number r2 = dot(d, d);
  if (!(value_of(r2) < reach * reach)) return {};
  const Number out = mode == Rounding::fast
                         ? r2 * inverse_distance(r2 + never_zero(0.0)) * quick_inverse(reach)
                         : sqrt(r2) / reach;
  const Number depth = (1 - out) * (1 / 0.9), y = value_of(depth) < 1 ? depth : Number(1);
  // Four derivatives vanish at both ends: with two, flybys end several times further off.
  const Number share = y * y * y * y * y * (126 + y * (-420 + y * (540 + y * (-315 + 70 * y))));
  return d * (share * inverse_cube<mode>(r2 + softening2));
}

template <class Number>
struct EncounterBody {
  Vector3<Number> x, v;
  Number gm;
  double radius, reach, softening2;
  /// Bodies that touch move on as one clump, named by its first member. Each gets back its `excess`
  /// of velocity at the end, so that their merger finds them as they met.
  std::uint32_t clump;
  std::uint32_t touched;  ///< The member by which it joined one, or no_slot.
  Vector3<Number> excess;
  Vector3<Number> pull;  ///< At the trial positions.
};

template <class Number>
inline constexpr int coordinates_in = is_dual<Number> ? 6 : 3;

/// That each member needs for the arrays of a step.
template <class Number>
inline constexpr int encounter_numbers =
    (2 * GaussRadau<double>::terms + 7) * coordinates_in<Number>;

/// In place of a team: one thread with two members in `fast` rounding, which is by far the
/// commonest encounter. Every index is then a constant, and the arrays can be registers.
struct PairInRegisters {
  static constexpr unsigned lane = 0;

  static ORRERY_HOST_DEVICE void meet() {}
  static ORRERY_HOST_DEVICE double least(double value) { return value; }

  template <class F>
  static ORRERY_KERNEL void for_each(std::size_t count, const F& f) {
    ORRERY_UNROLL
    for (std::size_t i = 0; i < count; ++i) f(i);
  }
};

template <class Crew, class Number>
class Encounter {
  using Method = GaussRadau<double>;
  using Vector = Vector3<Number>;
  using Body = EncounterBody<Number>;
  static constexpr bool is_pair = std::is_same_v<Crew, PairInRegisters>;
  static constexpr Rounding mode = is_pair ? Rounding::fast : Rounding::fused;
  static constexpr std::size_t width = coordinates_in<Number>;

 public:
  Crew team;
  const Method& method;
  const EncounterGroups::Member* members;  ///< The group's own, as are the bodies and the room.
  const std::uint32_t* partners;           ///< Which count the members from `first`.
  Body* bodies;
  double* room;  ///< `encounter_numbers` for each member.
  std::uint32_t first, count;
  Number central_gm;
  /// Whether the origin may follow a very close pair, which would have few digits left otherwise.
  bool recentres;
  /// Whether the velocities are from the central body, which then recoils from the members' pull.
  bool heliocentric = false;
  bool clumped = false;
  Vector origin{};  ///< From the central body.

  /// Returns the number of steps. If none are short enough, the positions end as NaN.
  ORRERY_KERNEL int follow(double duration) {
    constexpr int most_steps = 20'000;
    double last = 0;
    int step = 0;
    for (; duration != 0; ++step) {
      if (recentres) centre_on_closest_pair();
      const double longest = 0.25 * std::sqrt(shortest_time2());
      if (step == most_steps || !(longest > 0)) {
        each([](Body& body, std::uint32_t) { body.x.x = NAN; });
        return step;
      }
      const double dt = duration / std::fmax(1.0, std::ceil(std::abs(duration) / longest));
      take_step(dt, last != 0 ? dt / last : 0);
      duration -= dt;
      last = join_touching(dt) ? 0 : dt;
    }
    each([&](Body& body, std::uint32_t) {
      body.x += origin;
      body.v += body.excess;
    });
    return step;
  }

  /// The same within one thread. Both ways stay out of line, since they need many registers.
  ORRERY_KERNEL int follow_alone(double duration, bool fast) {
    return fast && count == 2 ? follow_pair(duration) : follow_group(duration);
  }

  ORRERY_KERNEL ORRERY_NOINLINE int follow_group(double duration) const {
    int steps = 0;
    with_best_instructions([&] { steps = Encounter(*this).follow(duration); });
    return steps;
  }

  ORRERY_KERNEL ORRERY_NOINLINE int follow_pair(double duration) const {
    int steps = 0;
    with_best_instructions([&] {
      Body two[2] = {bodies[0], bodies[1]};
      double own_room[2 * encounter_numbers<Number>];
      steps = Encounter<PairInRegisters, Number>{{},         method,    nullptr,     nullptr,
                                                 two,        own_room,  0,           2,
                                                 central_gm, recentres, heliocentric}
                  .follow(duration);
      bodies[0] = two[0];
      bodies[1] = two[1];
    });
    return steps;
  }

  /// Calls `action` for the team's members, and waits for all.
  template <class Action>
  ORRERY_KERNEL void each(const Action& action) const {
    team.for_each(size(), [&](std::size_t k) { action(bodies[k], static_cast<std::uint32_t>(k)); });
  }

  /// What GaussRadau asks of a motion.
  struct GroupMotion {
    const Encounter& group;
    Crew device;

    ORRERY_KERNEL Accelerations<double> accelerations(double /*elapsed*/, const double* /*trial*/,
                                                      const double* /*velocity*/) const {
      group.find_accelerations(trial, now);
      return {group.numbers(now)};
    }
  };

 private:
  /// The arrays in the group's room. Each has a vector for each member, and `b` and `g` have
  /// several.
  enum Array : std::uint8_t {
    start_x,
    start_v,
    a0,
    trial,
    now,
    change,
    residual,
    b,
    g = b + Method::terms
  };

  ORRERY_KERNEL std::uint32_t size() const { return is_pair ? 2 : count; }
  ORRERY_KERNEL double* numbers(int array) const { return room + width * size() * array; }

  ORRERY_KERNEL Vector get(int array, std::uint32_t k) const {
    const double* own = numbers(array) + width * k;
    if constexpr (is_dual<Number>) {
      return with_slopes(load_vector(own, 1, 0), load_vector(own + 3, 1, 0));
    } else {
      return load_vector(own, 1, 0);
    }
  }
  ORRERY_KERNEL void set(int array, std::uint32_t k, const Vector& value) const {
    double* own = numbers(array) + width * k;
    store_vector(own, 1, 0, values_of(value));
    if constexpr (is_dual<Number>) store_vector(own + 3, 1, 0, slopes_of(value));
  }

  template <class Action>
  ORRERY_KERNEL void each_partner(std::uint32_t k, const Action& action) const {
    if constexpr (is_pair) {
      action(bodies[1 - k], 1 - k);
    } else {
      for (std::uint32_t p = members[k].first_partner; p < members[k].end_partner; ++p)
        action(bodies[partners[p] - first], partners[p] - first);
    }
  }

  ORRERY_KERNEL void centre_on_closest_pair() {
    double found = INFINITY;
    each([&](const Body& body, std::uint32_t k) {
      each_partner(k, [&](const Body& other, std::uint32_t) {
        const Vec3 x = values_of(body.x), d = values_of(other.x) - x;
        if (other.clump != body.clump && 1e6 * dot(d, d) < dot(x, x))
          found = std::fmin(found, 1.0 * k);
      });
    });
    found = team.least(found);
    if (found == INFINITY) return;
    const Vector shift = bodies[is_pair ? 0 : static_cast<std::uint32_t>(found)].x;
    team.meet();
    each([&](Body& body, std::uint32_t) { body.x -= shift; });
    origin += shift;
  }

  /// The square of the least time in which a body passes or falls onto another.
  ORRERY_KERNEL double shortest_time2() const {
    const auto time2 = [](const Vec3& d, const Vec3& v, double gm, double softening2) {
      const double r2 = dot(d, d) + softening2;
      return r2 / (dot(v, v) + gm / std::sqrt(r2));
    };
    double least = INFINITY;
    each([&](const Body& body, std::uint32_t k) {
      least = std::fmin(
          least, time2(values_of(body.x + origin), values_of(body.v), value_of(central_gm), 0));
      each_partner(k, [&](const Body& other, std::uint32_t j) {
        if (other.clump == body.clump || j < k) return;
        least = std::fmin(
            least, time2(values_of(other.x - body.x), values_of(other.v - body.v),
                         value_of(body.gm + other.gm), greater(body.softening2, other.softening2)));
      });
    });
    return team.least(least);
  }

  ORRERY_KERNEL void find_accelerations(Array position, Array result) const {
    each([&](Body& body, std::uint32_t k) {
      const Vector own = get(position, k), out = own + origin;
      Vector pull = out * (-central_gm * inverse_cube<mode>(dot(out, out)));
      each_partner(k, [&](const Body& other, std::uint32_t j) {
        if (other.clump == body.clump) return;
        pull += close_pull<mode>(get(position, j) - own, greater(body.softening2, other.softening2),
                                 greater(body.reach, other.reach)) *
                other.gm;
      });
      set(result, k, body.pull = pull);
    });
    if (!clumped && !heliocentric) return;
    each([&](const Body& body, std::uint32_t k) { set(result, k, acceleration(body)); });
  }

  ORRERY_KERNEL Vector acceleration(const Body& body) const {
    Vector of_all, of_clump;
    Number clump_gm = 0;
    for (std::uint32_t k = 0; k < size(); ++k) {
      const Body& other = bodies[k];
      of_all += other.pull * other.gm;
      if (other.clump != body.clump) continue;
      of_clump += other.pull * other.gm;
      clump_gm += other.gm;
    }
    return (value_of(clump_gm) > 0 ? over(of_clump, clump_gm) : body.pull) +
           (heliocentric ? over(of_all, central_gm) : Vector{});
  }

  static ORRERY_KERNEL Vector over(const Vector& a, const Number& divisor) {
    return mode == Rounding::fast ? a * kepler::Powers<kepler::Quickly>::inverse(divisor)
                                  : a / divisor;
  }

  /// `ratio` is to the step before, or 0 if that foretells nothing.
  ORRERY_KERNEL void take_step(double dt, double ratio) const {
    const Method::Arrays s{width * size(),  numbers(start_x), numbers(start_v), numbers(a0),
                           numbers(b),      numbers(g),       numbers(b),       numbers(trial),
                           numbers(change), numbers(residual)};
    each([&](const Body& body, std::uint32_t k) {
      set(start_x, k, body.x);
      set(start_v, k, body.v);
      set(residual, k, -Vector{});  // whose sum with any number, even -0, is that number
      if (ratio != 0) return;
      ORRERY_UNROLL
      for (int m = 0; m < Method::terms; ++m) set(b + m, k, {});
    });
    GroupMotion motion{*this, team};
    find_accelerations(start_x, a0);
    method.predict(motion, s, ratio);
    ORRERY_NO_UNROLL
    for (int sweep = ratio != 0 ? 1 : 0; sweep < 4; ++sweep) {
      if constexpr (is_pair) {
        method.sweep(motion, s, dt, std::make_integer_sequence<int, Method::terms>{});
      } else {
        method.sweep(motion, s, dt);
      }
    }
    team.for_each(s.size, [&](std::size_t n) {
      const Method::Row row = s.load(s.b, n);
      numbers(trial)[n] = Method::displacement(row, s.a0[n], s.v[n], 1, dt);
      numbers(change)[n] = Method::velocity_change(row, s.a0[n], 1, dt);
    });
    each([&](Body& body, std::uint32_t k) {
      body.x = get(start_x, k) + get(trial, k);
      body.v = get(start_v, k) + get(change, k);
    });
  }

  /// Returns whether any two clumps touched in the last step.
  ORRERY_KERNEL bool join_touching(double dt) {
    const auto path = [&](std::uint32_t k) {
      return Path::through(values_of(get(start_x, k)), values_of(get(start_v, k)),
                           values_of(bodies[k].x), values_of(bodies[k].v), dt);
    };
    for (bool any = false;; any = clumped = true) {
      constexpr double shift = 0x1p26;  // so that one number orders pairs of members
      double earliest = INFINITY;
      each([&](const Body& body, std::uint32_t k) {
        each_partner(k, [&](const Body& other, std::uint32_t j) {
          const double reach = body.radius + other.radius;
          if (j < k || other.clump == body.clump || reach == 0) return;
          if (!path(j).from(path(k)).comes_within(reach)) return;
          earliest = std::fmin(earliest, k * shift + j);
        });
      });
      earliest = team.least(earliest);
      if (earliest == INFINITY) return any;
      if constexpr (is_pair) {
        join(0, 1, 0);
      } else if (team.lane == 0) {
        const double lower = std::floor(earliest / shift);
        const auto one = static_cast<std::uint32_t>(lower),
                   other = static_cast<std::uint32_t>(earliest - lower * shift);
        const std::uint32_t of_one = bodies[one].clump, of_other = bodies[other].clump;
        of_one < of_other ? join(of_one, of_other, one) : join(of_other, of_one, other);
      }
      team.meet();
    }
  }

  /// The clump that has `ended` touched that `member` of the one that is `kept`.
  ORRERY_KERNEL void join(std::uint32_t kept, std::uint32_t ended, std::uint32_t member) const {
    bodies[ended].touched = member;
    Vector momentum;
    Number gm = 0;
    for (std::uint32_t k = 0; k < size(); ++k) {
      Body& body = bodies[k];
      if (body.clump == ended) body.clump = kept;
      if (body.clump != kept) continue;
      momentum += body.v * body.gm;
      gm += body.gm;
    }
    const Vector mean = momentum / gm;
    for (std::uint32_t k = 0; k < size(); ++k) {
      Body& body = bodies[k];
      if (body.clump != kept) continue;
      body.excess += body.v - mean;
      body.v = mean;
    }
  }
};

}  // namespace orrery::planetary
