#pragma once

#include "labs/harness/processor.hpp"

namespace orrery::lab::rayleigh_taylor {

inline constexpr double adiabatic_index = 1.4;

/// Cells beyond each wall, which mirror those inside it.
inline constexpr int ghosts = 2;

/// The conserved quantities, or their fluxes, as a sweep sees them.
template <class Real>
struct Fields {
  Real* mass;
  Real* along;   ///< Momentum in the sweep's direction.
  Real* across;  ///< And at right angles to it.
  Real* energy;
};

/// The grid as lines of cells that run in one direction, x or y.
template <class Real>
struct Sweep {
  Fields<Real> cells, fluxes;  ///< A cell's flux is through the face before it.
  int first, last;             ///< The corners inside the walls.
  int length, step;            ///< Cells in a line, and the index from one to the next.
  int lines, line_step;
  Real fall;  ///< Gravity's component along a line, times the side of a cell.
};

template <class D, class Real>
struct Kernels {
  static void mirror_walls(D& device, Sweep<Real> sweep);
  /// Advances the equations along the lines alone. `ratio` is the time step over a cell's side.
  static void advance(D& device, Sweep<Real> sweep, Real ratio);
  /// The fastest signal in either direction; infinite if a cell is no longer a gas.
  static Real fastest_signal(D& device, Sweep<Real> sweep);
};

}  // namespace orrery::lab::rayleigh_taylor
