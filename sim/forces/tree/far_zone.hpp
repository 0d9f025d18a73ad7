#pragma once

#include <algorithm>
#include <cmath>

#include "sim/forces/tree/cells.hpp"

namespace orrery::tree {

/// Which cells may pull on a group through an Expansion. That is wrong by a few times
/// (GM / r²)(radius / r)⁴ for a cell at r, so a cell that gives much of the pull must lie further
/// off than a light one.
template <class Real>
class FarZone {
 public:
  Vector3<Real> centre;
  Real radius = 0;
  Real softening2 = 0;  ///< The expansion has one for the whole group.

  FarZone() = default;

  /// The group's bodies lie within √`radius2` of `middle`.
  ORRERY_HOST_DEVICE FarZone(const Vector3<Real>& middle, Real radius2, Real least_softening2,
                             Real most_softening2, Real theta)
      : centre(middle),
        radius(std::sqrt(radius2)),
        softening2(most_softening2),
        inverse_radius2_(1 / radius2),
        nearest2_(std::max(radius2 / (Real(0.56) * theta * theta),
                           4 * (most_softening2 - least_softening2) / expansion_tolerance(theta))) {
  }

  ORRERY_HOST_DEVICE bool holds(const Reach<Real>& at, const Cell& cell) const {
    const Real r2 =
        softened_distance2<Rounding::fast>(Vector3<Real>{at.x, at.y, at.z} - centre, Real(0));
    const Real ratio2 = r2 * inverse_radius2_;
    return std::min(r2 * ratio2 * ratio2 - cell.far2, r2 - nearest2_) > 0;  // false for NaN
  }

 private:
  Real inverse_radius2_ = 0, nearest2_ = 0;
};

}  // namespace orrery::tree
