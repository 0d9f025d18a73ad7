#pragma once

// Kernels run over one range of indices, which takes in the ghosts at the ends of the rows. What
// they write there is mirrored over before it is used.

#include <limits>

#include "labs/rayleigh_taylor/scheme.hpp"

namespace orrery::lab::rayleigh_taylor {

template <class D, class Real>
void Kernels<D, Real>::mirror_walls(D& device, Sweep<Real> sweep) {
  device.for_each(sweep.lines, [=] ORRERY_KERNEL(std::size_t line) {
    const auto reflect = [cells = sweep.cells](int ghost, int inside) {
      cells.mass[ghost] = cells.mass[inside];
      cells.along[ghost] = -cells.along[inside];
      cells.across[ghost] = cells.across[inside];
      cells.energy[ghost] = cells.energy[inside];
    };
    const int start = sweep.first + static_cast<int>(line) * sweep.line_step;
    const int end = start + (sweep.length - 1) * sweep.step;
    for (int depth = 0; depth < ghosts; ++depth) {
      reflect(start - (depth + 1) * sweep.step, start + depth * sweep.step);
      reflect(end + (depth + 1) * sweep.step, end - depth * sweep.step);
    }
  });
}

template <class D, class Real>
void Kernels<D, Real>::advance(D& device, Sweep<Real> sweep, Real ratio) {
  mirror_walls(device, sweep);
  const std::size_t count = sweep.last - sweep.first + 1;

  device.for_each(count + sweep.step, [=] ORRERY_KERNEL(std::size_t offset) {
    const std::ptrdiff_t face = sweep.first + static_cast<std::ptrdiff_t>(offset);
    const auto cell = [&](int steps) {
      Primitive<Real> gas = primitive(sweep.cells, face + steps * sweep.step);
      // Gravity is mirrored with the gas, so that exactly no mass crosses the floor or the lid.
      const int i = static_cast<int>(face) + steps * sweep.step;
      const Real fall = ((i < sweep.first) | (i > sweep.last)) ? -sweep.fall : sweep.fall;
      return Cell<Real>{gas, gas.density * fall};
    };
    // Not const: GCC would keep such structures in memory, and then not vectorise the loop.
    Cell<Real> a = cell(-2);
    Cell<Real> b = cell(-1);
    Cell<Real> c = cell(0);
    Cell<Real> d = cell(1);
    const Flux<Real> flux =
        hllc(at_face(a, b, c, Real{0.5}, ratio / 2), at_face(b, c, d, Real{-0.5}, ratio / 2));
    sweep.fluxes.mass[face] = flux.mass;
    sweep.fluxes.along[face] = flux.along;
    sweep.fluxes.across[face] = flux.across;
    sweep.fluxes.energy[face] = flux.energy;
  });

  device.for_each(count, [=] ORRERY_KERNEL(std::size_t offset) {
    const Fields<Real>& cells = sweep.cells;
    const Fields<Real>& fluxes = sweep.fluxes;
    const std::size_t i = sweep.first + offset;
    const std::size_t next = i + sweep.step;
    const Real mass = cells.mass[i] + ratio * (fluxes.mass[i] - fluxes.mass[next]);
    const Real weight = sweep.fall * (cells.mass[i] + mass) / 2;
    const Real work = sweep.fall * (fluxes.mass[i] + fluxes.mass[next]) / 2;
    const Real along = cells.along[i] + ratio * (fluxes.along[i] - fluxes.along[next] + weight);
    const Real across = cells.across[i] + ratio * (fluxes.across[i] - fluxes.across[next]);
    const Real energy = cells.energy[i] + ratio * (fluxes.energy[i] - fluxes.energy[next] + work);
    cells.mass[i] = mass;
    cells.along[i] = along;
    cells.across[i] = across;
    cells.energy[i] = energy;
  });
}

template <class D, class Real>
Real Kernels<D, Real>::fastest_signal(D& device, Sweep<Real> sweep) {
  mirror_walls(device, sweep);
  const std::size_t count = sweep.last - sweep.first + 1;
  Real* speeds = sweep.fluxes.mass;  // free between sweeps
  constexpr Real no_gas = std::numeric_limits<Real>::infinity();
  device.for_each(count, [=] ORRERY_KERNEL(std::size_t i) {
    const Primitive<Real> gas =
        primitive(sweep.cells, sweep.first + static_cast<std::ptrdiff_t>(i));
    const Real speed = most(std::abs(gas.u), std::abs(gas.v)) + sound_speed(gas);
    speeds[i] = ((gas.density > 0) & (gas.pressure > 0)) ? speed : no_gas;
  });
  return device.reduce(
      count, Real{0}, [=] ORRERY_HOST_DEVICE(std::size_t i) { return speeds[i]; },
      [] ORRERY_HOST_DEVICE(Real a, Real b) { return most(a, b); });
}

}  // namespace orrery::lab::rayleigh_taylor
