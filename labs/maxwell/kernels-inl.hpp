#pragma once

#include "labs/maxwell/grid.hpp"
#include "sim/physics/portable.hpp"

namespace orrery::lab::maxwell {

/// field −= step · curl(other). The curl matrix holds only ±1, so it is never stored: it is the sum
/// of four voltages around a face.
template <class D, class Real>
void subtract_curl(D& device, std::size_t nodes, Field<Real> field, Field<Real> step,
                   Field<Real> other, Strides next) {
  constexpr std::size_t nodes_worth_a_thread = 16384;
  const auto update = [=] ORRERY_KERNEL(std::size_t i) {
    const Real* x = other.x + i;
    const Real* y = other.y + i;
    const Real* z = other.z + i;
    // All loads come before any store, so that a GPU thread waits for memory only once.
    const Real new_x = field.x[i] - step.x[i] * ((z[next.y] - *z) - (y[next.z] - *y));
    const Real new_y = field.y[i] - step.y[i] * ((x[next.z] - *x) - (z[next.x] - *z));
    const Real new_z = field.z[i] - step.z[i] * ((y[next.x] - *y) - (x[next.y] - *x));
    field.x[i] = new_x;
    field.y[i] = new_y;
    field.z[i] = new_z;
  };
  device.for_each(nodes, update, nodes_worth_a_thread);
}

// Ampère's law needs the transposed curl and the other sign: both come from looking backwards.
template <class D, class Real>
void Kernels<D, Real>::leapfrog(D& device, const Grid<Real>& grid) {
  const Strides forwards = grid.strides;
  const Strides backwards{-forwards.x, -forwards.y, -forwards.z};
  subtract_curl(device, grid.nodes, grid.magnetic, grid.magnetic_step, grid.electric, forwards);
  subtract_curl(device, grid.nodes, grid.electric, grid.electric_step, grid.magnetic, backwards);
}

// Adds the sheet's current, 2·incident − voltage, with the voltage averaged over the step.
template <class D, class Real>
void Kernels<D, Real>::terminate(D& device, Grid<Real> grid, Ports<Real> ports, Real incident) {
  const std::size_t plane = grid.strides.z;
  device.for_each(4 * plane, [=] ORRERY_KERNEL(std::size_t i) {
    const bool is_first = i < 2 * plane;
    const std::size_t edge = is_first ? i : i - 2 * plane;
    Real* voltage = edge < plane ? grid.electric.x + edge : grid.electric.y + (edge - plane);
    if (!is_first) voltage += grid.nodes - plane;
    const Real source = is_first ? 4 * incident * ports.mode[edge] : 0;
    *voltage = (*voltage + ports.dt * (source - ports.earlier[i])) / (1 + ports.dt);
    ports.earlier[i] = *voltage;
  });
}

template <class D, class Real>
void Kernels<D, Real>::probe(D& device, Grid<Real> grid, Ports<Real> ports, Real* voltages) {
  device.for_each(2, [=] ORRERY_KERNEL(std::size_t port) {
    const Real* path = grid.electric.x + port * (grid.nodes - grid.strides.z) + ports.path_start;
    Real sum = 0;
    for (int i = 0; i < ports.path_length; ++i) sum += path[i];
    voltages[port] = sum;
  });
}

}  // namespace orrery::lab::maxwell
