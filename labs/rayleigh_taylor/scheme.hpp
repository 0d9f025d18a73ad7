#pragma once

// The flux through one face, by van Leer's MUSCL-Hancock scheme, which is of second order in space
// and time, and the HLLC Riemann solver of Toro, Spruce and Speares (1994). Every choice is a `?:`,
// so that neither a CPU's vector lanes nor a warp's threads part ways.

#include <cmath>

#include "labs/rayleigh_taylor/kernels.hpp"
#include "sim/physics/portable.hpp"

namespace orrery::lab::rayleigh_taylor {

/// `u` is the velocity along the sweep and `v` that across it.
template <class Real>
struct Primitive {
  Real density, u, v, pressure;
};

template <class Real>
struct Flux {
  Real mass, along, across, energy;
};

template <class Real>
ORRERY_HOST_DEVICE Real least(Real a, Real b) {
  return a < b ? a : b;
}

template <class Real>
ORRERY_HOST_DEVICE Real most(Real a, Real b) {
  return a > b ? a : b;
}

template <class Real>
ORRERY_HOST_DEVICE Primitive<Real> primitive(const Fields<Real>& cells, std::ptrdiff_t i) {
  const Real volume = 1 / cells.mass[i];
  const Real u = cells.along[i] * volume;
  const Real v = cells.across[i] * volume;
  const Real kinetic = (cells.along[i] * u + cells.across[i] * v) / 2;
  return {cells.mass[i], u, v,
          static_cast<Real>(adiabatic_index - 1) * (cells.energy[i] - kinetic)};
}

template <class Real>
ORRERY_HOST_DEVICE Real sound_speed(const Primitive<Real>& gas) {
  return std::sqrt(static_cast<Real>(adiabatic_index) * gas.pressure / gas.density);
}

/// The central slope, cut back so that it makes no new maximum or minimum.
template <class Real>
ORRERY_HOST_DEVICE Real limited(Real behind, Real ahead) {
  const Real central = (behind + ahead) / 2;
  const Real lowest = least(2 * most(behind, ahead), Real{0});
  const Real highest = most(2 * least(behind, ahead), Real{0});
  return most(lowest, least(central, highest));
}

/// A cell, and by how much its own weight raises the pressure from one face to the next.
template <class Real>
struct Cell {
  Primitive<Real> gas;
  Real weight;
};

/// The gas at a cell's face, half a step from now; `side` is +½ for the face ahead and −½ for that
/// behind. Only the pressure that does not carry weight pushes, so gas at rest stays at rest.
template <class Real>
ORRERY_HOST_DEVICE Primitive<Real> at_face(const Cell<Real>& behind, const Cell<Real>& cell,
                                           const Cell<Real>& ahead, Real side, Real half_ratio) {
  const Primitive<Real>& a = behind.gas;
  const Primitive<Real>& b = cell.gas;
  const Primitive<Real>& c = ahead.gas;
  const Real push = limited(b.pressure - a.pressure - (behind.weight + cell.weight) / 2,
                            c.pressure - b.pressure - (cell.weight + ahead.weight) / 2);
  const Primitive<Real> slope{limited(b.density - a.density, c.density - b.density),
                              limited(b.u - a.u, c.u - b.u), limited(b.v - a.v, c.v - b.v),
                              push + cell.weight};
  const Real reach = side - half_ratio * b.u;  // to the gas that will have drifted to the face
  const Real expansion = half_ratio * slope.u;
  return {b.density + reach * slope.density - b.density * expansion,
          b.u + reach * slope.u - half_ratio * push / b.density, b.v + reach * slope.v,
          b.pressure + reach * slope.pressure -
              static_cast<Real>(adiabatic_index) * b.pressure * expansion};
}

/// Three waves leave a face: one to each side, and between them the contact of the two gases.
template <class Real>
ORRERY_HOST_DEVICE Flux<Real> hllc(const Primitive<Real>& left, const Primitive<Real>& right) {
  const Real left_sound = sound_speed(left);
  const Real right_sound = sound_speed(right);
  const Real left_wave = least(left.u - left_sound, right.u - right_sound);
  const Real right_wave = most(left.u + left_sound, right.u + right_sound);
  const Real left_swept = left.density * (left_wave - left.u);
  const Real right_swept = right.density * (right_wave - right.u);
  const Real contact =
      (right.pressure - left.pressure + left_swept * left.u - right_swept * right.u) /
      (left_swept - right_swept);

  const bool from_left = contact >= 0;
  const Primitive<Real> gas{from_left ? left.density : right.density, from_left ? left.u : right.u,
                            from_left ? left.v : right.v,
                            from_left ? left.pressure : right.pressure};
  const Real wave = from_left ? left_wave : right_wave;
  // The face lies between that wave and the contact, unless the flow is supersonic.
  const Real u = wave * contact > 0 ? gas.u : contact;
  const Real squeeze = 1 / (wave - u);
  const Real inflow = wave - gas.u;
  const Real pressure = gas.pressure + gas.density * inflow * (u - gas.u);
  const Real upwind_energy = gas.pressure * static_cast<Real>(1 / (adiabatic_index - 1)) +
                             gas.density * (gas.u * gas.u + gas.v * gas.v) / 2;
  const Real energy = (upwind_energy * inflow - gas.pressure * gas.u + pressure * u) * squeeze;
  const Real mass = gas.density * inflow * squeeze * u;
  return {mass, mass * u + pressure, mass * gas.v, (energy + pressure) * u};
}

}  // namespace orrery::lab::rayleigh_taylor
