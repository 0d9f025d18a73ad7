#pragma once

// What becomes of two bodies that merge, in a run and in a member of a sweep.

#include <cmath>

#include "sim/physics/vec3.hpp"

namespace orrery {

/// Keeps their mass, centre of mass, momentum and volume.
template <class Body>
ORRERY_HOST_DEVICE void coalesce(Body& survivor, Body& absorbed) {
  const double mass = survivor.mass + absorbed.mass;
  const double share = absorbed.mass / mass;
  survivor.position += (absorbed.position - survivor.position) * share;
  survivor.velocity += (absorbed.velocity - survivor.velocity) * share;
  survivor.mass = mass;
  survivor.radius = std::cbrt(std::pow(survivor.radius, 3.0) + std::pow(absorbed.radius, 3.0));
  absorbed.mass = absorbed.radius = 0;
}

}  // namespace orrery
