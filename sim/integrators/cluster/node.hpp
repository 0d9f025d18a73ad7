#pragma once

// One step of the sixth-order Hermite method (Nitadori and Makino 2008). It moves nodes: single
// stars, and the centres of mass of regularised subsystems. Each has a step of its own, which is
// the run's step over a power of two, so that many nodes end theirs together (Makino 1991).

#include <bit>
#include <cmath>
#include <cstdint>

#include "sim/physics/kepler.hpp"

namespace orrery::cluster {

template <class Number>
struct Moving {
  Vector3<Number> x, v, a;
};

/// After a time `h`, from a position and five derivatives.
template <class Number, class Vector = Vector3<Number>>
ORRERY_HOST_DEVICE Moving<Number> taylor(const Number& h, const Vector& x, const Vector& v,
                                         const Vector& a, const Vector& jerk, const Vector& snap,
                                         const Vector& crackle) {
  const auto series = [&h](const Vector& first, double over, const Vector& rest) {
    return kepler::scaled_plus(rest, h * Number(1 / over), first);
  };
  return {series(x, 1, series(v, 2, series(a, 3, series(jerk, 4, series(snap, 5, crackle))))),
          series(v, 1, series(a, 2, series(jerk, 3, series(snap, 4, crackle)))),
          series(a, 1, series(jerk, 2, series(snap, 3, crackle)))};
}

/// Adds `shift` to a position, and keeps in `residual` what rounding cuts off. A close pair's
/// energy depends on those digits, since its distance is so much less than its coordinates.
template <class Number>
ORRERY_HOST_DEVICE void move_exactly(Vector3<Number>& x, Vector3<Number>& residual,
                                     const Vector3<Number>& shift) {
  const Vector3<Number> sum = x + shift, taken = sum - x;
  const Vector3<Number> rest = ((x - (sum - taken)) + (shift - taken)) + residual;
  x = sum + rest;
  residual = rest - (x - sum);
}

/// What all other nodes do to one.
template <class Number>
struct Pull {
  Vector3<Number> a, jerk, snap;
  Number tide;  ///< The greatest G(m₁ + m₂)/r³: the squared rate of the quickest orbit.
  /// The greatest 3v²/r² or so, whatever the masses: the squared rate of the quickest pass.
  Number passing;

  /// Of a source that moves so, relative to this node. An `inverse` distance of 0 leaves it out.
  ORRERY_HOST_DEVICE void add(const Moving<Number>& d, const Number& inverse, const Number& gm,
                              const Number& own_gm) {
    using kepler::fused_dot;
    using kepler::scaled_plus;
    using std::abs;
    using std::fma;
    using std::fmax;
    const Number inverse2 = inverse * inverse, inverse3 = inverse2 * inverse;
    const Number weight = gm * inverse3, minus3 = Number(-3) * inverse2;
    const Number alpha = fused_dot(d.x, d.v) * minus3;
    const Number curve =
        fma(d.x.x, d.a.x, fma(d.x.y, d.a.y, fma(d.x.z, d.a.z, fused_dot(d.v, d.v))));
    const Number beta = fma(curve, minus3, alpha * alpha * Number(-1.0 / 3));
    const Vector3<Number> turning = scaled_plus(d.x, alpha, d.v);
    a = scaled_plus(d.x, weight, a);
    jerk = scaled_plus(turning, weight, jerk);
    snap =
        scaled_plus(scaled_plus(turning, alpha + alpha, scaled_plus(d.x, beta, d.a)), weight, snap);
    tide = fmax(tide, fma(own_gm, inverse3, weight));
    passing = fmax(passing, abs(beta));
  }
};

ORRERY_HOST_DEVICE inline Pull<double> operator+(const Pull<double>& a, const Pull<double>& b) {
  return {a.a + b.a, a.jerk + b.jerk, a.snap + b.snap, std::fmax(a.tide, b.tide),
          std::fmax(a.passing, b.passing)};
}

/// The laws of post_newtonian.hpp. Each factor is 0 in a run without its law.
struct PostNewtonian {
  double per_c2 = 0;  ///< Of relativity.
  double per_c = 0;   ///< Of gravitational waves. It is negative where time runs backward.
  /// Two nodes feel the laws if their Gm is over this, or over this times their distance.
  double least_gm = 0;

  ORRERY_HOST_DEVICE bool acts() const { return per_c2 != 0 || per_c != 0; }
  /// Gm / (rc²), which the laws take to be small.
  double depth(double gm, double r) const { return gm / r * std::fmax(per_c2, per_c * per_c); }
};

/// Of one step of the run.
struct Stepping {
  double span;      ///< Its length, which is positive. A Node's times are shares of it.
  double accuracy;  ///< The radians of a circular orbit that a node's step may cover.
  double softening2;
  /// How much longer than its high derivatives ask a step may be, where the low ones allow it.
  double leeway;
  bool merging = false;  ///< Whether stars that touch go on as one.
  double encounter = 0;  ///< The distance of one, or 0.
  PostNewtonian relativity;

  /// Whether the steps are so short that the sums need every digit, with the positions' residuals.
  ORRERY_HOST_DEVICE bool is_fine() const { return accuracy < 0.299; }
};

/// A time after the end of every step.
inline constexpr double never = 2;
/// Of the run's step. Any less could not be added to a time.
inline constexpr double shortest_share = 0x1p-50;
/// Where nothing pulls.
inline constexpr double longest_wanted = 1e30;
/// A slow pair with a greater tide may be regularised. The whole system's is about 1.
inline constexpr double close_tide = 0x1p16;

/// Of a positive number.
ORRERY_HOST_DEVICE inline double power_of_two_within(double most) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(most) >> 52U << 52U);
}

/// Where a slot that holds no node is kept, without mass, so that the sums need no test for it.
inline constexpr double far_away = 1e15;

/// Holds only doubles, since it is stored as planes of them.
struct Node {
  Vec3 x, v, a, jerk, snap, crackle;
  double gm = 0, radius = 0;
  double time = 0, next = never;
  double last = 0;    ///< The share that its latest step took.
  double wanted = 0;  ///< The step that its accuracy asks for, or 0 if that is not known yet.
  double longest = INFINITY;
  double tide = 0;
  double refreshes = 0;  ///< Steps of no length that it needs first, to find its derivatives.
  double calls_above = INFINITY;  ///< The tide over which Subsystems must see it after a step.
  /// Over this lesser tide a binary is disturbed, but only weakly, and calls after every few steps.
  double disturbed_above = INFINITY;
  double unanswered = 0;  ///< For how long it has been so since they last saw it.
  /// It tells them of a slow, close partner from this time on, or sooner over this tide.
  double asks_from = 0, asks_above = INFINITY;
  /// Between the run's steps, the slot of its subsystem's node. Within them only a vacant slot has
  /// one: that of the node, or of another star, that its star has joined.
  double leader = -1;
  double since = 0, due = never;  ///< The times of its latest and next sums over far stars.
  Vec3 residual;                  ///< What rounding has cut from `x`.

  ORRERY_HOST_DEVICE bool is_vacant() const { return x.x == far_away; }
  ORRERY_HOST_DEVICE bool is_due() const { return due <= time; }

  ORRERY_HOST_DEVICE void move(const Vec3& shift) { move_exactly(x, residual, shift); }

  ORRERY_HOST_DEVICE Moving<double> after(double h) const {
    return taylor(h, x, v, a, jerk, snap, crackle);
  }

  /// Sets `next`, and returns false if no step is short enough.
  ORRERY_HOST_DEVICE bool schedule(const Stepping& stepping) {
    next = refreshes > 0 ? time : never;
    if (refreshes > 0 || time == 1 || is_due()) return true;
    const double most = std::fmin(std::fmin(wanted, longest) / stepping.span, due - time);
    if (most < shortest_share) return false;
    // The longest that is allowed, and that divides the time. Both are powers of two.
    const auto ticks = static_cast<std::uint64_t>((1 + time) / shortest_share);
    const double share = std::fmin(power_of_two_within(most),
                                   static_cast<double>(ticks & (0 - ticks)) * shortest_share);
    next = time + share;
    return true;
  }

  /// Ends its step, given the pull at the predicted positions.
  ORRERY_HOST_DEVICE void correct(const Pull<double>& end, const Stepping& stepping) {
    last = next - time;
    time = next;
    const double h = last * stepping.span;
    const Vec3 a0 = a, jerk0 = jerk, snap0 = snap, v0 = v;
    a = end.a;
    jerk = end.jerk;
    snap = end.snap;
    tide = end.tide;
    // A light star that is still on its way hardly shows in the derivatives, but a step that ended
    // beside it would be far too long.
    const double pass = 1.4 / std::sqrt(end.passing);
    if (refreshes > 0) {
      if (--refreshes > 0 || wanted > 0) return;
      // The crackle is not known yet, so the first step is a cautious one.
      const double guess = std::fmin(std::fmin(aarseth_time(), 4 * pass), 1 / std::sqrt(tide));
      wanted = std::fmin(
          stepping.accuracy / 4 * std::fmax(caution() * guess, least_time(pass, stepping)),
          longest_wanted);
      return;
    }
    if (unanswered > 0 || tide > disturbed_above) unanswered += last;
    const double second = h * h * (1.0 / 10), third = h * h * h * (1.0 / 120);
    v += (a + a0) * (h / 2) - (jerk - jerk0) * second + (snap + snap0) * third;
    move((v + v0) * (h / 2) - (a - a0) * second + (jerk + jerk0) * third);

    if (1e5 * h > wanted) crackle = (snap - snap0) / h;
    const double low = aarseth_time();
    // The high derivatives are lost in rounding errors in a short step, and where the pulls cancel.
    // They also make too much of weak passes. So the low ones have a say.
    double time_scale = low / 2;
    if (16 * h > wanted) {
      const double high = interpolate(a - a0, jerk0, snap0, h / 2);
      time_scale = std::fmax(std::fmax(low / 8, high), std::fmin(low, stepping.leeway * high));
    }
    wanted = std::fmin(stepping.accuracy * std::fmax(caution() * std::fmin(time_scale, pass),
                                                     least_time(pass, stepping)),
                       std::fmin(2 * wanted, longest_wanted));
  }

  ORRERY_HOST_DEVICE bool has_slow_partner() const {
    // For a bound pair, the squared jerk is at most eight times this.
    return (time >= asks_from || tide > asks_above) && tide > close_tide &&
           dot(jerk, jerk) < 9 * tide * dot(a, a);
  }

  ORRERY_HOST_DEVICE bool calls() const {
    return refreshes == 0 && (tide > calls_above || has_slow_partner() || has_waited_enough());
  }

  /// Shortens the steps in a close pair, whose energy is large and whose errors may add up over
  /// many orbits.
  ORRERY_HOST_DEVICE double caution() const {
    return std::fmax(1 / std::sqrt(std::sqrt(std::sqrt(1 + tide / 256))), 0.25);
  }

 private:
  /// The perturbers' series reach back over four steps. Waiting for a multiple of those makes
  /// binaries call together.
  ORRERY_HOST_DEVICE bool has_waited_enough() const {
    if (unanswered == 0) return false;
    const double step = next - time, rounds = time / (4 * step);
    return next == never || unanswered > 3 * step || rounds == std::floor(rounds);
  }

  /// Not a number where nothing pulls, which fmin and fmax pass over.
  static ORRERY_HOST_DEVICE double ratio(const Vec3& d0, const Vec3& d1, const Vec3& d2,
                                         const Vec3& e0, const Vec3& e1, const Vec3& e2) {
    return std::sqrt((std::sqrt(dot(d0, d0) * dot(d2, d2)) + dot(d1, d1)) /
                     (std::sqrt(dot(e0, e0) * dot(e2, e2)) + dot(e1, e1)));
  }

  /// In a cluster, a pass that is quicker still hardly deflects anything. Where steps are as short
  /// as they are for planets, the pass of an asteroid counts too.
  ORRERY_HOST_DEVICE double least_time(double pass, const Stepping& stepping) const {
    const double least = 1e-4 / std::sqrt(tide);
    return stepping.accuracy < 0.1 ? std::fmin(least, std::fmax(pass, 1e-3 * least)) : least;
  }

  ORRERY_HOST_DEVICE double aarseth_time() const {
    return ratio(a, jerk, snap, jerk, snap, crackle);
  }

  /// Sets the crackle from the quintic through both ends of a step, and returns the time scale.
  ORRERY_HOST_DEVICE double interpolate(const Vec3& change, const Vec3& jerk0, const Vec3& snap0,
                                        double half) {
    const Vec3 odd = change - (jerk + jerk0) * half, bend = (snap - snap0) * (half * half);
    // Each is a derivative in the middle, times that power of `half`.
    const Vec3 d3 = (odd * 5.0 + bend) * -0.75;
    const Vec3 d4 = ((snap + snap0) * half - (jerk - jerk0)) * (1.5 * half);
    const Vec3 d5 = (odd * 3.0 + bend) * 7.5;
    const Vec3 end3 = d3 + d4 + d5 * 0.5;
    crackle = end3 * (1 / (half * half * half));
    return half * std::cbrt(half * ratio(a, jerk, snap, end3, d4 + d5, d5));
  }
};

}  // namespace orrery::cluster
