#pragma once

#include "sim/scenes/scene.hpp"

namespace orrery {

/// The sizes in SI of the units that some numbers are in. Files need not be coherent: au with km/s.
struct UnitSizes {
  double length = 1, mass = 1, velocity = 1;

  double time() const { return length / velocity; }
};

UnitSizes sizes_of(Units units);

/// The one place where units are converted. Sizes equal to rounding change no bit.
void convert_units(State& state, const UnitSizes& from, const UnitSizes& to);

/// Converts the bodies, dt, softening, G and the view. To `nbody` it scales so that G, the total
/// mass and the half-mass radius are 1. A scene in `nbody` units has no size, and is refused.
void convert_units(Scene& scene, Units to);

/// Lays `stated` over the scene's settings. Other `units` than the scene's convert it first, so
/// that a stated dt or softening is in the new units; for a scene in `nbody` they only name its
/// numbers.
void apply_settings(Scene& scene, const Overrides& stated);

}  // namespace orrery
