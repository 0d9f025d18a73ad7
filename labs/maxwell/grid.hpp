#pragma once

// The finite integration technique (Weiland, 1977). The unknowns are voltages: electric ones along
// the edges of a grid, and magnetic ones along the edges of its dual, which pierce its faces.
// Faraday's and Ampère's laws are then exact sums around a face, and all that is approximate stands
// in two diagonal material matrices.

#include <array>
#include <cstddef>
#include <vector>

#include "labs/harness/study.hpp"

namespace orrery::lab::maxwell {

/// A value for the three edges that leave each node, or for the three faces that touch it.
template <class Real>
struct Field {
  Real *x, *y, *z;
};

/// How far apart neighbouring nodes are in memory.
struct Strides {
  std::ptrdiff_t x, y, z;
};

template <class Real>
struct Grid {
  std::size_t nodes;
  Strides strides;
  Field<Real> electric, magnetic;
  /// The time step times the inverse material matrices. Zero for an edge in metal, and for an edge
  /// or face beyond the grid, so that no kernel needs to know where it is.
  Field<Real> electric_step, magnetic_step;
};

/// The first and the last plane of a line, each closed by a sheet with the line's own impedance.
template <class Real>
struct Ports {
  Real dt;
  const Real* mode;  ///< The x and then the y edges of a plane that has one volt across it.
  Real* earlier;     ///< The same for both planes, one step ago.
  int path_start, path_length;  ///< The x edges that lead from one conductor to the other.
};

template <class D, class Real>
struct Kernels {
  static void leapfrog(D& device, const Grid<Real>& grid);
  /// Follows each leapfrog step, with the wave that enters the first port halfway through it.
  static void terminate(D& device, Grid<Real> grid, Ports<Real> ports, Real incident);
  /// Writes the two ports' voltages.
  static void probe(D& device, Grid<Real> grid, Ports<Real> ports, Real* voltages);
};

/// A Grid of zeros in a workspace, for the host to fill before it is sent.
template <class Real>
struct HostGrid {
  HostGrid(Workspace& workspace, int nx, int ny, int nz);

  Grid<Real> device;
  std::array<std::span<Real>, 3> electric, electric_step, magnetic_step;
};

/// Each half step reads one field and a material matrix, and reads and writes the other field.
template <class Real>
Cost cost_of(const Grid<Real>& grid, double steps) {
  const double updates = 6 * steps * static_cast<double>(grid.nodes);
  return {5 * updates, 4 * sizeof(Real) * updates};
}

}  // namespace orrery::lab::maxwell
