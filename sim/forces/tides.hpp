#pragma once

// The tides that others raise on one body, whose bulges lag by a constant time τ (Mignard 1979; Hut
// 1981). With k₂ its Love number, R its radius and Ω its spin, a body of mass m at r feels
//   F = −3 k₂ G m² R⁵ / r⁸ (r + τ (2 r (r·v) / r² + r × Ω + v)).

#include <numbers>

#include "sim/forces/central_force.hpp"

namespace orrery {

struct Tides {
  static constexpr std::array bodies{ForceBody{"body", "the body that is deformed", "heaviest"},
                                     ForceBody{"by", "the body that raises the tide", "all"}};
  static constexpr std::array parameters{
      ForceParameter{"k2", "its Love number", dimension::none, {0, 1.5}, std::nullopt, 0.5},
      ForceParameter{"radius", "its radius", dimension::length, positive, std::nullopt, 0.2},
      ForceParameter{"lag", "of its bulges, as a time", dimension::time, non_negative, std::nullopt,
                     0.01},
      ForceParameter{"day", "the period of its spin; 0 keeps that in step with the orbit",
                     dimension::time, non_negative, std::nullopt, 2},
      ForceParameter{"pole_ra", "its pole's angle about z from x, in degrees", {}, {}, 0},
      ForceParameter{"pole_dec", "its pole's angle above x-y, in degrees", {}, {-90, 90}, 90}};
  static constexpr ForceRow row{.name = "tides",
                                .summary = "lagging bulges, which shrink and round orbits",
                                .parameters = parameters,
                                .bodies = bodies,
                                .depends_on_velocity = true,
                                .dissipative = true,
                                .repeatable = true,
                                .operations_per_body = 200,
                                .work_numbers = 3,
                                .steepness = 5};
  static constexpr bool recoils = true;

  explicit Tides(const ForceParameters& given)
      : k2(given["k2"]), radius(given["radius"]), lag(given["lag"]), in_step(given["day"] == 0) {
    if (!in_step) spin = pole_of(given) * (2 * std::numbers::pi / given["day"]);
  }

  template <class Real>
  ORRERY_HOST_DEVICE PairAccelerations<Real> accelerations(const CentralPair<Real>& pair) const {
    if (!(pair.gm > Real(0) && pair.central_gm > Real(0))) return {};
    const Vector3<Real> turning = in_step ? pseudo_synchronous(pair) : vector_cast<Real>(spin);
    const Vector3<Real> lagging =
        pair.r * (Real(2) * dot(pair.r, pair.v) / pair.distance2) + cross(pair.r, turning) + pair.v;
    const Vector3<Real> a =
        (pair.r + lagging * static_cast<Real>(lag)) * (Real(-3) * depth(pair) / pair.distance2);
    return {a, a * (-pair.gm / pair.central_gm)};
  }

  ORRERY_HOST_DEVICE double potential(const CentralPair<double>& pair) const {
    return pair.central_gm > 0 ? -depth(pair) / 2 : 0;
  }

  double k2, radius, lag;
  Vec3 spin;
  bool in_step;

 private:
  /// k₂ Gm R⁵ / r⁶.
  template <class Real>
  ORRERY_HOST_DEVICE Real depth(const CentralPair<Real>& pair) const {
    const Real ratio2 = static_cast<Real>(radius * radius) / pair.distance2;
    return static_cast<Real>(k2 * radius) * pair.gm * (ratio2 * ratio2) / pair.distance2;
  }

  /// The spin on which an orbit's tides have no net torque (Hut's equation 42). A spin holds so
  /// little angular momentum that it gets there long before the orbit has changed.
  template <class Real>
  static ORRERY_HOST_DEVICE Vector3<Real> pseudo_synchronous(const CentralPair<Real>& pair) {
    using std::sqrt;
    const Real mu = pair.gm + pair.central_gm;
    const Vector3<Real> h = cross(pair.r, pair.v);
    if (!(dot(h, h) > Real(0))) return {};
    const Real latus = dot(h, h) / mu;
    const Real unbound =
        Real(1) + latus * (dot(pair.v, pair.v) / mu - Real(2) / sqrt(pair.distance2));
    const Real e2 = unbound < Real(1) ? unbound : Real(1);
    const Real f2 = Real(1) + e2 * (Real(7.5) + e2 * (Real(5.625) + e2 * Real(0.3125)));
    const Real f5 = Real(1) + e2 * (Real(3) + e2 * Real(0.375));
    return h * (f2 / (f5 * latus * latus));
  }
};

}  // namespace orrery
