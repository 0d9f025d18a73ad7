#pragma once

// A run's energy budget, its momenta, and their errors.

#include <cmath>

#include "sim/physics/vec3.hpp"

namespace orrery {

/// The conserved quantities, summed in double whatever the run's precision.
struct Diagnostics {
  double kinetic_energy = 0;
  double potential_energy = 0;
  double lost_energy = 0;  ///< In mergers so far.
  /// Of Settings::forces. If no body has mass, each counts with a mass of 1 in a fixed potential.
  double force_energy = 0;
  double removed_energy = 0;  ///< That removed bodies have taken with them.
  Vec3 momentum;              ///< Both momenta include those of removed bodies.
  Vec3 angular_momentum;      ///< About the origin.
  double mass = 0;
  Vec3 centre_of_mass;
  double momentum_scale = 0;          ///< Σ m|v|: the total itself is often zero.
  double angular_momentum_scale = 0;  ///< Σ m|r||v|.
  /// Only in a box, whose total is far less than its parts: see energy_scale_of.
  double energy_scale = 0;

  /// Includes what mergers and removals have taken, so that it is conserved.
  double energy() const {
    return kinetic_energy + potential_energy + force_energy + lost_energy + removed_energy;
  }
  double virial_ratio() const {
    return potential_energy == 0 ? 0 : -2 * kinetic_energy / potential_energy;
  }
};

/// Relative errors, as magnitudes.
struct ConservationErrors {
  double energy = 0, momentum = 0, angular_momentum = 0;
};

inline ConservationErrors conservation_errors(const Diagnostics& start, const Diagnostics& now) {
  const auto relative = [](double change, double scale) {
    return scale > 0 ? change / scale : change;
  };
  const double energy_scale = now.energy_scale > 0 ? std::fmax(start.energy_scale, now.energy_scale)
                              : start.energy() != 0 ? std::abs(start.energy())
                                                    : start.kinetic_energy;
  return {relative(std::abs(now.energy() - start.energy()), energy_scale),
          relative(norm(now.momentum - start.momentum),
                   std::fmax(start.momentum_scale, now.momentum_scale)),
          relative(norm(now.angular_momentum - start.angular_momentum),
                   std::fmax(start.angular_momentum_scale, now.angular_momentum_scale))};
}

}  // namespace orrery
