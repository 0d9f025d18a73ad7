#pragma once

// Positions from the central body, and velocities from the centre of mass. The Hamiltonian then has
// three parts that can each be solved: a Kepler drift, a kick by the other bodies, and a jump of
// the positions by the central body's motion.
//
// - Democratic coordinates (Duncan, Levison and Lee 1998) give all bodies the same jump, so that it
//   never parts a close pair.
// - Otherwise a body's own pull on the central one is in its Kepler orbit, which makes two bodies
//   exact (Hernandez and Dehnen 2017). A test particle's velocity is then from the central body
//   too: it feels only tides, and so may pass as near to that body as it likes.

#include "sim/particles/particles.hpp"
#include "sim/physics/dual.hpp"
#include "sim/physics/gravity.hpp"

namespace orrery::planetary {

/// Laid out like Bodies::position. The central body's slot holds the centre of mass.
template <class Real>
struct Phase {
  Real *x, *v;
};

/// With dual numbers a column has twice the slots, and slot `count` + i holds the slopes of body i.
template <class Number>
struct Coordinates {
  using Real = Plain<Number>;

  const Real* gm = nullptr;
  std::size_t count = 0, sources = 0;
  Slot central = 0;
  Number central_gm = 0;
  Wide<Number> total_gm = 0;
  bool democratic = false;

  ORRERY_HOST_DEVICE Vector3<Number> load(const Real* column, std::size_t i) const {
    if constexpr (is_dual<Number>) {
      return with_slopes(load_vector(column, 2 * count, i),
                         load_vector(column, 2 * count, count + i));
    } else {
      return load_vector(column, count, i);
    }
  }
  /// Without any slopes, for what only decides how to step.
  ORRERY_HOST_DEVICE Vec3 values(const Real* column, std::size_t i) const {
    return vector_cast<double>(values_of(load(column, i)));
  }
  ORRERY_HOST_DEVICE void store(Real* column, std::size_t i, const Vector3<Number>& value) const {
    store_vector(column, is_dual<Number> ? 2 * count : count, i, values_of(value));
    if constexpr (is_dual<Number>) store_vector(column, 2 * count, count + i, slopes_of(value));
  }
  ORRERY_HOST_DEVICE Number gm_of(std::size_t i) const {
    if constexpr (is_dual<Number>) {
      return {gm[i], gm[count + i]};
    } else {
      return gm[i];
    }
  }

  /// Of its Kepler orbit.
  ORRERY_HOST_DEVICE Number mu(std::size_t i) const {
    return central_gm + (democratic ? 0 : gm_of(i));
  }
  /// Its stored velocity over its true one: its mass over its reduced mass.
  ORRERY_HOST_DEVICE Number gain(std::size_t i) const {
    return i < sources ? mu(i) / central_gm : 1;
  }
  /// The central body's velocity is minus the sum of these times the stored ones.
  ORRERY_HOST_DEVICE Number share(std::size_t i) const {
    return i < sources && i != central ? gm_of(i) / mu(i) : 0;
  }
  /// The part of that which is already in its Kepler orbit.
  ORRERY_HOST_DEVICE Number own_share(std::size_t i) const { return democratic ? 0 : share(i); }
  /// Its share in the centre of mass.
  ORRERY_HOST_DEVICE Wide<Number> weight(std::size_t i) const { return gm_of(i) / total_gm; }
  ORRERY_HOST_DEVICE bool heliocentric(std::size_t i) const { return !democratic && i >= sources; }
};

}  // namespace orrery::planetary
