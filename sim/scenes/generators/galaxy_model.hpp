#pragma once

#include <vector>

#include "sim/physics/orbit.hpp"
#include "sim/scenes/generators/random.hpp"

namespace orrery {

struct GalaxyShape {
  double disc_mass, disc_scale, disc_height;
  double bulge_mass, bulge_scale;
  double halo_mass, halo_scale, halo_radius;
  double toomre_q;  ///< At 2.4 scale lengths.

  /// The same galaxy with `factor` times the mass and the same surface density.
  GalaxyShape scaled(double factor) const;
};

/// An exponential disc of sech² thickness in the x-y plane, turning anticlockwise, in a Hernquist
/// bulge and a Hernquist halo whose densities taper to nothing. Velocities come from the Jeans
/// equations (Hernquist 1993) under the softened gravity that the run will really have.
class GalaxyModel {
 public:
  GalaxyModel(const GalaxyShape& shape, double G, double softening);

  StateVector disc_star(Random& random) const;
  StateVector bulge_star(Random& random) const { return draw(bulge_, random); }
  StateVector halo_body(Random& random) const { return draw(halo_, random); }

 private:
  using Profile = std::vector<double>;  ///< A value at each of `radii_`.

  struct Spheroid {
    Profile density, mass_within, dispersion_squared;
  };

  struct Field {
    Profile pull, depth;  ///< Inward acceleration, and minus the potential.
  };

  struct DiscField {
    Profile pull, vertical_virial;  ///< The latter is ⟨z·g⟩, which σz² must match.
  };

  Spheroid spheroid(double mass, double scale, double edge) const;
  Field field_of(const Profile& mass_within) const;
  DiscField disc_field() const;
  void balance(Spheroid& spheroid, const Profile& pull) const;
  void balance_disc(const Profile& spheroids_pull);
  double surface_density(double radius) const;
  StateVector draw(const Spheroid& spheroid, Random& random) const;

  GalaxyShape shape_;
  double G_, softening_;
  Profile radii_;
  Spheroid bulge_, halo_;
  Profile escape_speed_;
  Profile rotation_, radial_dispersion_, azimuthal_dispersion_, vertical_dispersion_;
};

}  // namespace orrery
