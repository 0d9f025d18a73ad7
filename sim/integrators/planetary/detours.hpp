#pragma once

// Which bodies hybrid leaves out of its jumps, and how those drift.

#include "sim/integrators/planetary/few_planets.hpp"
#include "sim/model/tolerance.hpp"
#include "sim/physics/conic.hpp"

namespace orrery::planetary {

/// What the kernels of one drift share.
template <class Number>
struct Drift {
  using Real = Plain<Number>;
  using Vector = Vector3<Wide<Number>>;

  Coordinates<Number> at;
  Phase<Real> start, end;
  Real* foreseen;  ///< The mean of each body's velocities at both ends, were it left alone.
  Real* late;      ///< The velocity that counts in the second jump.
  const Real* reach;
  const double* radius;
  std::uint8_t* apart;    ///< Whether it takes no jumps.
  const Vector* recoils;  ///< In the first jump, and as foreseen for the whole drift.
  double dt;

  ORRERY_HOST_DEVICE Vector get(const Real* column, std::size_t i) const {
    return vector_cast<Wide<Number>>(at.load(column, i));
  }
  ORRERY_HOST_DEVICE void set(Real* column, std::size_t i, const Vector& value) const {
    at.store(column, i, vector_cast<Number>(value));
  }
};

/// The bits of Drift::apart.
inline constexpr std::uint8_t near_pericentre = 1, with_another = 2;

/// Takes a group's members from the first jump to heliocentric velocities, and back.
template <class Number>
struct Detour {
  using Vector = Vector3<Wide<Number>>;

  Vector others;  ///< The mean recoil of the central body from all other bodies.
  Vector own;     ///< That from the members, at the start or at the end.
  Wide<Number> share = 0;

  ORRERY_HOST_DEVICE explicit Detour(const Drift<Number>& drift) : others(drift.recoils[1]) {}

  ORRERY_HOST_DEVICE void include(const Drift<Number>& drift, std::size_t i) {
    const Wide<Number> of_body = drift.at.share(i);
    others -= drift.get(drift.foreseen, i) * of_body;
    own += drift.get(drift.start.v, i) * of_body;
    share += of_body;
  }

  ORRERY_HOST_DEVICE void leave(const Drift<Number>& drift, Vector& x, Vector& v) const {
    x -= drift.recoils[0] * (drift.dt / 2);
    v += others + own;
  }

  /// `momentum` sums the members' shares times their heliocentric velocities.
  ORRERY_HOST_DEVICE void finish(const Drift<Number>& drift, std::size_t i, const Vector& x,
                                 const Vector& v, const Vector& momentum) const {
    const Vector moved = x - drift.get(drift.start.x, i) + drift.recoils[0] * (drift.dt / 2);
    const Vector mean = (moved / drift.dt - others) / (1 + share);
    drift.set(drift.end.x, i, x);
    drift.set(drift.end.v, i, v - (others + momentum) / (1 + share));
    drift.set(drift.late, i, mean * 2.0 - drift.get(drift.start.v, i));
  }
};

/// Each change between the two kinds of drift costs an error, so a body keeps to one all around
/// its orbit. Under control it also keeps to a detour until the map is entered anew.
template <class Number>
struct DriftChoice {
  using Real = Plain<Number>;
  static constexpr Real never_jumps = 1e30F;

  Coordinates<Number> at;
  Phase<Real> phase;
  Real* least_pericentre;  ///< At which a body takes jumps: 0 without control, or `never_jumps`.
  double dt;

  /// The `exact` roundings promise the bits of a change ten steps before each pericentre.
  ORRERY_HOST_DEVICE bool takes_detour(std::size_t i, bool exact) const {
    if (i == at.central) return false;
    if (least_pericentre[i] == never_jumps) return true;
    const Vec3 x = position(i), v = velocity(i);
    const bool near = (dot(v, v) + central_gm() / norm(x)) * dt * dt > 0.01 * dot(x, x);
    return (near || !exact) && is_quick(pericentre(i), 1);
  }

  ORRERY_HOST_DEVICE bool has_outgrown_jumps(std::size_t i) const {
    if (i == at.central || least_pericentre[i] == never_jumps) return false;
    const Pericentre<double> nearest = pericentre(i);
    return nearest.distance < least_pericentre[i] || is_quick(nearest, 1);
  }

  /// With a margin, so that the body is not about to change. The jumps may give its orbit the
  /// error `allowed` in a turn. While it is `meeting` another, that orbit says nothing.
  ORRERY_HOST_DEVICE void settle(std::size_t i, bool meeting, double allowed) const {
    if (i == at.central || (meeting && least_pericentre[i] == never_jumps)) return;
    const Pericentre<double> nearest = pericentre(i);
    const double gain = meeting ? 0 : nearest.momentum / nearest.distance - norm(velocity(i));
    const double shift = (slow_recoil(i) + share(i) * gain) * dt;
    const double limit = std::cbrt(jump_error(shift, 1, norm(position(i))) / allowed);
    const bool jumps = meeting || (nearest.distance > 1.2 * limit && !is_quick(nearest, 1.3));
    least_pericentre[i] = jumps ? static_cast<Real>(limit) : never_jumps;
  }

 private:
  ORRERY_HOST_DEVICE double central_gm() const { return value_of(at.central_gm); }
  ORRERY_HOST_DEVICE double share(std::size_t i) const { return value_of(at.share(i)); }
  ORRERY_HOST_DEVICE Vec3 position(std::size_t i) const { return at.values(phase.x, i); }
  ORRERY_HOST_DEVICE Vec3 velocity(std::size_t i) const { return at.values(phase.v, i); }

  ORRERY_HOST_DEVICE Pericentre<double> pericentre(std::size_t i) const {
    return pericentre_of<double>(position(i), velocity(i), central_gm());
  }

  ORRERY_HOST_DEVICE bool is_quick(const Pericentre<double>& nearest, double margin) const {
    return !(nearest.momentum * std::abs(margin * dt) <
             largest_pericentre_turn * nearest.distance * nearest.distance);
  }

  /// The central body's speed from this body and from those that are no quicker. Only the jumps can
  /// follow its recoil from quicker ones. In a crowd no single body has a share that matters.
  ORRERY_HOST_DEVICE double slow_recoil(std::size_t i) const {
    const auto binding = [&](std::size_t k) {
      return 2 * central_gm() / norm(position(k)) - dot(velocity(k), velocity(k));
    };
    double speed = share(i) * norm(velocity(i));
    for (std::size_t j = 0; j < at.sources && at.sources <= most_planets + 1; ++j) {
      if (j == i || j == at.central || !(binding(j) < binding(i) / 2)) continue;
      speed += share(j) * norm(velocity(j));
    }
    return speed;
  }
};

}  // namespace orrery::planetary
