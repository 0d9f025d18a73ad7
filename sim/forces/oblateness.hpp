#pragma once

// The zonal harmonics of a flattened body whose pole stays fixed (Murray and Dermott 1999). With μ
// the sine of the latitude and Pₙ Legendre's polynomials,
//   Φ = GM/r Σ Jₙ (R/r)ⁿ Pₙ(μ),   −∇Φ = GM/r² Σ Jₙ (R/r)ⁿ (P′ₙ₊₁(μ) r̂ − P′ₙ(μ) pole).

#include "sim/forces/central_force.hpp"

namespace orrery {

struct Oblateness {
  static constexpr std::array bodies{ForceBody{"body", "the flattened body", "heaviest"}};
  static constexpr std::array parameters{
      ForceParameter{"j2", "its quadrupole moment", dimension::none, {-1, 1}, std::nullopt, 0.01},
      ForceParameter{"radius", "of its equator", dimension::length, positive, std::nullopt, 0.2},
      ForceParameter{"j4", "its next even moment", dimension::none, {-1, 1}, 0},
      ForceParameter{"pole_ra", "its pole's angle about z from x, in degrees", {}, {}, 0},
      ForceParameter{"pole_dec", "its pole's angle above x-y, in degrees", {}, {-90, 90}, 90}};
  static constexpr ForceRow row{.name = "oblateness",
                                .summary = "the J2 and J4 of a flattened body",
                                .parameters = parameters,
                                .bodies = bodies,
                                .repeatable = true,
                                .operations_per_body = 150,
                                .work_numbers = 3,
                                .steepness = 2};
  static constexpr bool recoils = true;

  explicit Oblateness(const ForceParameters& given)
      : j2(given["j2"]),
        j4(given["j4"]),
        radius2(given["radius"] * given["radius"]),
        pole(pole_of(given)) {}

  template <class Real>
  ORRERY_HOST_DEVICE PairAccelerations<Real> accelerations(const CentralPair<Real>& pair) const {
    const Terms<Real> t = terms(pair);
    const Real mu2 = t.mu * t.mu;
    const Real outward = t.second * (Real(7.5) * mu2 - Real(1.5)) +
                         t.fourth * ((Real(39.375) * mu2 - Real(26.25)) * mu2 + Real(1.875));
    const Real southward = t.mu * (3 * t.second + t.fourth * (Real(17.5) * mu2 - Real(7.5)));
    const Vector3<Real> field =
        (pair.r * (outward * t.per_r) - vector_cast<Real>(pole) * southward) * (t.per_r * t.per_r);
    return {field * pair.central_gm, field * -pair.gm};
  }

  ORRERY_HOST_DEVICE double potential(const CentralPair<double>& pair) const {
    const Terms<double> t = terms(pair);
    const double mu2 = t.mu * t.mu;
    return pair.central_gm * t.per_r *
           (t.second * (1.5 * mu2 - 0.5) + t.fourth * ((4.375 * mu2 - 3.75) * mu2 + 0.375));
  }

  double j2, j4, radius2;
  Vec3 pole;

 private:
  template <class Real>
  struct Terms {
    Real per_r, mu;
    Real second, fourth;  ///< Jₙ (R/r)ⁿ.
  };

  template <class Real>
  ORRERY_HOST_DEVICE Terms<Real> terms(const CentralPair<Real>& pair) const {
    using std::sqrt;
    const Real per_r = 1 / sqrt(pair.distance2);
    const Real ratio2 = static_cast<Real>(radius2) * per_r * per_r;
    return {per_r, dot(pair.r, vector_cast<Real>(pole)) * per_r, static_cast<Real>(j2) * ratio2,
            static_cast<Real>(j4) * ratio2 * ratio2};
  }
};

}  // namespace orrery
