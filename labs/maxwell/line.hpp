#pragma once

// Lengths are in cells along the line, and times in what light takes to cross one.

#include <complex>
#include <string>
#include <vector>

namespace orrery::lab::maxwell {

inline constexpr double centre_wavelength = 240;
inline constexpr double centre_gigahertz = 10;

/// Two conductors, node by node and row by row. Where no metal bounds it, a magnetic wall does.
struct CrossSection {
  enum class Node : char { filling, inner, outer };

  int side;
  std::vector<Node> nodes;
  int path_start, path_length;  ///< Along x, from the inner conductor to the outer.

  /// The potential of the TEM wave: 1 on the inner conductor and 0 on the outer.
  std::vector<double> potential() const;
};

struct Layer {
  int cells;
  double permittivity;
};

/// A transmission line along z that begins and ends in air.
struct Line {
  std::string name, title;
  CrossSection section;
  std::vector<Layer> layers;
};

Line coaxial_line();

/// Quarter-wave layers of index 1.5 and 1.2 in turn, which a plane wave meets head on.
Line bragg_reflector(int layers);

struct Scattering {
  std::complex<double> reflected, transmitted;  ///< S11 and S21.
};

/// The exact answer, from the product of the layers' transfer matrices.
Scattering transfer_matrix(const std::vector<Layer>& layers, double angular_frequency);

}  // namespace orrery::lab::maxwell
