#pragma once

// What a disc of gas does to an orbit, as drags on the motion relative to the star (Papaloizou and
// Larwood 2000). The disc lies in the x-y plane:
//   a = −v / (2 τa) − 2 ṙ r̂ / τe − 2 vz ẑ / τi.
// The body and the star share it so that momentum is kept.

#include "sim/forces/central_force.hpp"

namespace orrery {

struct Migration {
  static constexpr std::array bodies{ForceBody{"around", "the body that is orbited", "heaviest"},
                                     ForceBody{"body", "the body that migrates", "all"}};
  static constexpr std::array parameters{
      ForceParameter{"tau_a", "in which a falls by a factor of e; if negative it grows; 0 is never",
                     dimension::time, Range{}, 0, 1000, true},
      ForceParameter{"tau_e", "the same for the eccentricity", dimension::time, Range{}, 0, 0,
                     true},
      ForceParameter{"tau_i", "the same for the inclination", dimension::time, Range{}, 0, 0,
                     true}};
  static constexpr ForceRow row{.name = "migration",
                                .summary = "orbits that shrink, round and flatten in a disc",
                                .parameters = parameters,
                                .bodies = bodies,
                                .depends_on_velocity = true,
                                .dissipative = true,
                                .repeatable = true,
                                .operations_per_body = 100,
                                .work_numbers = 3};
  static constexpr bool recoils = true;

  explicit Migration(const ForceParameters& given)
      : along(rate(0.5, given["tau_a"])),
        radial(rate(2, given["tau_e"])),
        vertical(rate(2, given["tau_i"])) {}

  template <class Real>
  ORRERY_HOST_DEVICE PairAccelerations<Real> accelerations(const CentralPair<Real>& pair) const {
    Vector3<Real> drag =
        pair.v * static_cast<Real>(along) +
        pair.r * (static_cast<Real>(radial) * dot(pair.r, pair.v) / pair.distance2);
    drag.z += static_cast<Real>(vertical) * pair.v.z;
    const Real share = pair.gm > 0 ? pair.gm / (pair.gm + pair.central_gm) : 0;
    return {drag * (share - 1), drag * share};
  }

  static ORRERY_HOST_DEVICE double potential(const CentralPair<double>& /*pair*/) { return 0; }

  double along, radial, vertical;

 private:
  static double rate(double factor, double time) { return time == 0 ? 0 : factor / time; }
};

}  // namespace orrery
