#pragma once

// Sums the kinetic energy, the momenta and the centre of mass over the bodies on a device.

#include "sim/devices/device.hpp"
#include "sim/model/diagnostics.hpp"
#include "sim/particles/device_state.hpp"

namespace orrery {

/// Of two sets of bodies, whose centres of mass have been multiplied by their masses.
ORRERY_HOST_DEVICE inline Diagnostics operator+(Diagnostics a, const Diagnostics& b) {
  a.kinetic_energy += b.kinetic_energy;
  a.potential_energy += b.potential_energy;
  a.force_energy += b.force_energy;
  a.momentum += b.momentum;
  a.angular_momentum += b.angular_momentum;
  a.mass += b.mass;
  a.centre_of_mass += b.centre_of_mass;
  a.momentum_scale += b.momentum_scale;
  a.angular_momentum_scale += b.angular_momentum_scale;
  return a;
}

/// The diagnostics that are plain sums over bodies.
template <Device D, class Real>
Diagnostics sum_over_bodies(D& device, const DeviceState<D, Real>& state) {
  const Bodies<Real> bodies = state.bodies();
  const Real* velocity = state.particles()[Columns<Real>::velocity];
  const double* mass = state.particles()[Columns<Real>::mass];
  const double length = state.scale().length;
  const double speed_unit = state.scale().velocity();
  Diagnostics total = device.reduce(
      state.unit_masses() ? bodies.count : bodies.sources, Diagnostics{},
      [=] ORRERY_KERNEL(std::size_t i) {
        const Vec3 r = vector_cast<double>(load_vector(bodies.position, bodies.count, i)) * length;
        const Vec3 v = vector_cast<double>(load_vector(velocity, bodies.count, i)) * speed_unit;
        const double m = mass[i];
        return Diagnostics{.kinetic_energy = m * dot(v, v) / 2,
                           .momentum = v * m,
                           .angular_momentum = cross(r, v) * m,
                           .mass = m,
                           .centre_of_mass = r * m,
                           .momentum_scale = m * norm(v),
                           .angular_momentum_scale = m * norm(r) * norm(v)};
      },
      [] ORRERY_HOST_DEVICE(const Diagnostics& a, const Diagnostics& b) { return a + b; });
  if (total.mass > 0) total.centre_of_mass = total.centre_of_mass / total.mass;
  if (state.unit_masses()) total.mass = 0;
  return total;
}

}  // namespace orrery
