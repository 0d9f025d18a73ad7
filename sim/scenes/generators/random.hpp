#pragma once

#include <cstdint>
#include <optional>

#include "sim/physics/vec3.hpp"

namespace orrery {

/// The same numbers from one seed on every machine, which <random>'s distributions do not promise.
/// Draw once in an expression, or within braces: C++ leaves the order of operands open.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  /// Never 0 or 1.
  double uniform();
  double uniform(double lowest, double highest) { return lowest + (highest - lowest) * uniform(); }
  double gaussian();
  Vec3 gaussian_vector() { return {gaussian(), gaussian(), gaussian()}; }
  Vec3 unit_vector();
  /// With a root mean square of 1.
  double rayleigh();
  /// With a mean of `shape`, which is at least 1.
  double gamma(double shape);

 private:
  struct PointInCircle {
    double x, y, square;
  };
  PointInCircle point_in_circle();

  std::uint64_t state_;
  std::optional<double> spare_gaussian_;
};

}  // namespace orrery
