#pragma once

// The tides between a subsystem and the nodes around it. Places are from its centre of mass.

#include <array>

#include "sim/physics/vec3.hpp"

namespace orrery::cluster {

/// A node outside a subsystem.
struct Perturber {
  double gm;
  /// Its path, in powers of the time from the end of the step.
  std::array<Vec3, 6> path;
  /// How far it has been moved off that path, because the subsystem is not a point.
  Vec3 push_x, push_v;

  Vec3 place_at(double time) const {
    Vec3 place = path.back();
    for (std::size_t k = path.size() - 1; k-- > 0;) place = place * time + path[k];
    return place;
  }

  /// Adds its tide on stars at `x`, and returns the acceleration that their spread gives it.
  template <std::size_t n>
  Vec3 exchange(double time, const std::array<Vec3, n>& x, const std::array<double, n>& star_gm,
                std::array<Vec3, n>& tides) const {
    const auto over_cubed_length = [](const Vec3& d) {
      const double r2 = dot(d, d);
      return d * (1 / (r2 * std::sqrt(r2)));
    };
    const Vec3 place = place_at(time), as_point = over_cubed_length(place);
    Vec3 back;
    for (std::size_t i = 0; i < n; ++i) {
      const Vec3 excess = over_cubed_length(place - x[i]) - as_point;
      tides[i] += excess * gm;
      back -= excess * star_gm[i];
    }
    return back;
  }
};

/// A symmetric matrix.
struct Tensor {
  Vec3 diagonal;
  Vec3 across;  ///< The elements yz, zx and xy.

  /// Adds `weight` times the symmetric part of a bᵀ.
  void add(const Vec3& a, const Vec3& b, double weight) {
    diagonal += Vec3{a.x * b.x, a.y * b.y, a.z * b.z} * weight;
    across +=
        Vec3{a.y * b.z + a.z * b.y, a.z * b.x + a.x * b.z, a.x * b.y + a.y * b.x} * (weight / 2);
  }

  Vec3 operator*(const Vec3& a) const {
    return {diagonal.x * a.x + across.z * a.y + across.y * a.z,
            across.z * a.x + diagonal.y * a.y + across.x * a.z,
            across.y * a.x + across.x * a.y + diagonal.z * a.z};
  }
};

/// The tide of any number of far perturbers, to first order in the place and in the time.
struct TidalField {
  Tensor now, rate;

  void add(double gm, const Vec3& x, const Vec3& v) {
    const double per_r2 = 1 / dot(x, x), weight = gm * per_r2 * std::sqrt(per_r2);
    const double receding = dot(x, v) * per_r2;
    now.add(x, x, 3 * weight * per_r2);
    now.diagonal -= Vec3{1, 1, 1} * weight;
    rate.add(x, v * 6.0 - x * (15 * receding), weight * per_r2);
    rate.diagonal += Vec3{1, 1, 1} * (3 * weight * receding);
  }

  Tensor after(double time) const {
    return {now.diagonal + rate.diagonal * time, now.across + rate.across * time};
  }
};

/// What a far perturber at `x` feels in return, from stars with the moments Σ Gm x xᵀ.
inline Vec3 quadrupole_pull(const Tensor& moments, const Vec3& x) {
  const double per_r2 = 1 / dot(x, x), trace = dot(moments.diagonal, Vec3{1, 1, 1});
  const Vec3 along = moments * x;
  return (along * 3.0 + x * (1.5 * trace - 7.5 * dot(along, x) * per_r2)) *
         (per_r2 * per_r2 * std::sqrt(per_r2));
}

}  // namespace orrery::cluster
