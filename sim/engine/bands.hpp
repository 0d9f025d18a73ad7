#pragma once

// The two-body orbits of a few bodies, and how near and how soon those let them come to each other.

#include <cmath>
#include <span>
#include <vector>

#include "sim/engine/outlook.hpp"
#include "sim/model/hierarchy.hpp"

namespace orrery {

/// Two bodies at some distance and relative speed.
struct Approach {
  double distance = 0, speed = 0;
};

/// The ground that a body covers on its two-body orbit about its primary.
struct Band {
  std::size_t primary = 0;
  Approach nearest, farthest;
  double eccentricity = 0, momentum = 0;
  double per_axis = 0;  ///< The inverse of the semi-major axis, or 0 if it is not bound.
  Vec3 pole;
  double tide = 0;  ///< The sum of Gm / r³ over all other bodies.
  double far_tide =
      0;  ///< The same at conjunction, from all but its primary, and short of encounters.
  double peak_tide = 0;          ///< The same, with each of those at its pericentre.
  bool is_in_encounter = false;  ///< With a heavier body, so that its orbit is only a passing one.
  double steady_for = INFINITY;  ///< The time in which the others could change this orbit.
  /// Its speed among the others stays below `fastest` for the time `fastest_for`.
  double fastest = 0, fastest_for = INFINITY;
};

/// Bodies go by their places among the movers.
class Bands {
 public:
  /// `sign` is that of the run's steps. Without any mass, the bands are empty.
  Bands(std::span<const Mover> bodies, double sign);

  const Band& operator[](std::size_t i) const { return bands_[i]; }
  /// The heaviest first.
  const std::vector<std::size_t>& sources() const { return sources_; }
  std::size_t central() const { return sources_.front(); }
  double total_gm() const { return total_gm_; }
  double share_of(std::size_t i) const { return bodies_[i].gm / total_gm_; }
  /// The greatest speed of the central body.
  double recoil() const { return recoil_; }
  /// The distance of the farthest body with mass.
  double widest() const { return widest_; }
  double other_pull_on(std::size_t i) const;

  double softening_of(std::size_t i, std::size_t j) const;
  /// The mutual Hill radius of two bodies with one primary, as a share of their distance from it.
  double hill_share(std::size_t i, std::size_t j) const;
  Approach now(std::size_t i, std::size_t j) const;
  /// Where two bodies would be nearest if they were left alone.
  Approach nearest_alone(std::size_t i, std::size_t j) const;
  /// The closest and quickest that their orbits allow, with no distance if those come too near.
  Approach closest(std::size_t i, std::size_t j) const;

 private:
  bool heavier(std::size_t a, std::size_t b) const;
  double tide_on(std::size_t i, std::size_t j) const;
  void place_about(std::size_t i, std::size_t primary);
  void find_band(std::size_t i, BodyGroup primaries);
  void find_bands();
  void bound_changes(std::size_t i);

  std::span<const Mover> bodies_;
  double sign_;
  std::vector<std::size_t> sources_;
  std::vector<Band> bands_;
  double total_gm_ = 0, recoil_ = 0, widest_ = 0;
};

}  // namespace orrery
