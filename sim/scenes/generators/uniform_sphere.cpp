// A ball of even density, too cold to hold itself up.

#include <algorithm>

#include "sim/physics/elementary.hpp"
#include "sim/scenes/bodies.hpp"
#include "sim/scenes/generators/generator.hpp"

namespace orrery {
namespace {

void generate_uniform_sphere(Nursery& nursery) {
  Random& random = nursery.random();
  const std::size_t first = nursery.state().size();
  const double mass = nursery.parameter("mass");
  const double radius = nursery.parameter("radius");
  const double circular_speed = std::sqrt(nursery.settings().G * mass / radius);
  // |W| = 3GM²/5R, and each of three axes holds a third of 2T.
  const double dispersion = circular_speed * std::sqrt(nursery.parameter("virial_ratio") / 5);
  const Vec3 spin{0, 0, nursery.parameter("spin") * circular_speed / radius};
  nursery.begin("stars");
  for (std::size_t i = 0; i < nursery.count(); ++i) {
    const double r = radius * elementary::cbrt(random.uniform());
    const Vec3 position = random.unit_vector() * r;
    nursery.add(mass / static_cast<double>(nursery.count()),
                {position, random.gaussian_vector() * dispersion + cross(spin, position)});
  }
  centre(nursery.state(), first);
}

}  // namespace

Generator uniform_sphere_generator() {
  return {.name = "uniform-sphere",
          .parameters = {{"mass", "Of all the stars together.", 1, {1e-3, 1e7}},
                         {"radius", "Of the ball.", 1, {1e-2, 100}},
                         {"virial_ratio", "2T/|W| of the random motions; 0 is at rest.", 0, {0, 2}},
                         {"spin", "Rotation about z; at 1 the equator is in orbit.", 0, {0, 1}}},
          .components = {{"stars", {0.72F, 0.84F, 1}}},
          .generate = generate_uniform_sphere};
}

}  // namespace orrery
