#pragma once

#include <functional>
#include <vector>

#include "labs/rayleigh_taylor/scheme.hpp"

namespace orrery::lab::rayleigh_taylor {

/// A box with solid walls, cut into square cells. Its lower left corner is the origin.
struct Box {
  int columns, rows;
  double cell;
  double gravity = 0;  ///< Downwards.

  double centre(int index) const { return (index + 0.5) * cell; }
};

/// What fills a box at the start, as a function of x and y, with u along x and v along y.
struct Setup {
  Box box;
  std::function<Primitive<double>(double, double)> gas;
};

inline constexpr double heavy_density = 2;
inline constexpr double light_density = 1;
inline constexpr double layers_gravity = 0.1;

struct Ripple {
  int half_waves;  ///< Across the box.
  double speed;
};

/// Heavy gas resting on light gas, with their boundary flat but moving as linear theory has it.
Setup layers(int columns, int rows, double width, const std::vector<Ripple>& ripples);

/// Of a ripple between two deep incompressible layers: √(Atwood number · gravity · wavenumber).
double linear_growth_rate(double wavenumber);

/// Sod's (1978) tube along x, of unit length.
Setup shock_tube(int columns);

/// The exact solution of that tube, until a wave meets a wall.
double shock_tube_density(double x, double time);

}  // namespace orrery::lab::rayleigh_taylor
