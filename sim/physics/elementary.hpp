#pragma once

#include "sim/physics/vec3.hpp"

/// Elementary functions made of IEEE 754's exactly rounded operations alone. The C library's differ
/// in the last bit between versions and processors, and a scene must start the same everywhere.
namespace orrery::elementary {

/// For x > 0.
double log(double x);
double exp(double x);
double cbrt(double x);

struct Direction {
  double cos, sin;
};

/// Exact at multiples of 90.
Direction direction(double degrees);

/// Turns about z by `spin`, then about x by `tilt`, then about z by `turn`, all in degrees.
class Rotation {
 public:
  Rotation(double spin, double tilt, double turn)
      : spin_(direction(spin)), tilt_(direction(tilt)), turn_(direction(turn)) {}

  Vec3 operator()(const Vec3& vector) const {
    const Vec3 spun = about_z(spin_, vector);
    return about_z(turn_, {spun.x, tilt_.cos * spun.y - tilt_.sin * spun.z,
                           tilt_.sin * spun.y + tilt_.cos * spun.z});
  }

 private:
  static Vec3 about_z(Direction by, const Vec3& v) {
    return {by.cos * v.x - by.sin * v.y, by.sin * v.x + by.cos * v.y, v.z};
  }

  Direction spin_, tilt_, turn_;
};

}  // namespace orrery::elementary
