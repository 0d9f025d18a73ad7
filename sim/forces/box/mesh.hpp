#pragma once

// Gravity on a periodic mesh (Hockney and Eastwood 1981). Masses are spread over triangular-shaped
// clouds, Poisson's equation is solved wave by wave, and the same clouds gather the slopes.
// Lengths are in cells. Each back end has a Mesh of these parts, with three steps:
//
//   deposit(bodies, gm, sum)   spreads the bodies, as shares of `gm`, in integers, which add up to
//                              the same in any order. A MeshSum adds those of the other ranks
//   solve()                    turns those into `potential()`, Σ share / r about its mean
//   pull(bodies, unit, out)    sets `out` to the same bodies' pulls, times `unit`
//
// Nothing else may use its Workspace between the first and the last.

#include <cmath>
#include <numbers>

#include "sim/devices/cube.hpp"
#include "sim/forces/box/cutoff.hpp"
#include "sim/physics/gravity.hpp"

namespace orrery::box {

/// The three points that share a body along one axis.
struct CloudAxis {
  int middle;
  float weight[3];

  template <class Real>
  static ORRERY_HOST_DEVICE CloudAxis of(const Bodies<Real>& bodies, std::size_t i, int axis,
                                         int side) {
    const Real turns = bodies.axis(axis)[i] * (1 / bodies.period);
    // Runs start near a lattice, whose aliases cancel at 1/√12 of a cell from the mesh's points.
    const Real place = (turns - std::floor(turns)) * static_cast<Real>(side) + Real(0.28867513);
    // A place that is not finite must still give a point of the mesh.
    const Real nearest = place >= 0 ? std::floor(place + Real(0.5)) : 0;
    const auto off = static_cast<float>(place - nearest);
    const auto point = static_cast<int>(nearest);
    return {point < side ? point : 0,
            {(0.5F - off) * (0.5F - off) / 2, 0.75F - off * off, (0.5F + off) * (0.5F + off) / 2}};
  }
};

/// The 27 points that share a body.
struct Cloud {
  int side;
  CloudAxis along[3];

  template <class Real>
  static ORRERY_HOST_DEVICE Cloud of(const Bodies<Real>& bodies, std::size_t i, int side) {
    return {side,
            {CloudAxis::of(bodies, i, 0, side), CloudAxis::of(bodies, i, 1, side),
             CloudAxis::of(bodies, i, 2, side)}};
  }

  /// Calls `visit(index, weight)` for each.
  template <class Visit>
  ORRERY_HOST_DEVICE void for_each(const Visit& visit) const {
    const auto point = [&](int axis, int k) { return wrapped(along[axis].middle + k - 1, side); };
    for (int x = 0; x < 3; ++x) {
      for (int y = 0; y < 3; ++y) {
        const std::size_t start = row_start(point(0, x), point(1, y), side);
        const float weight = along[0].weight[x] * along[1].weight[y];
        for (int z = 0; z < 3; ++z) visit(start + point(2, z), weight * along[2].weight[z]);
      }
    }
  }

  ORRERY_HOST_DEVICE float gather(const float* mesh) const {
    float sum = 0;
    for_each([&](std::size_t point, float weight) { sum += weight * mesh[point]; });
    return sum;
  }
};

/// A slope is a central difference over so many points on each side. Beside a tree it is of sixth
/// order. A mesh alone blurs far more than one of fourth order errs.
ORRERY_HOST_DEVICE constexpr int difference_reach(bool with_tree) { return with_tree ? 3 : 2; }

/// Of the point so far ahead, which is within the `reach` and not the middle.
ORRERY_HOST_DEVICE constexpr float difference_weight(int offset, int reach) {
  const int distance = offset < 0 ? -offset : offset;
  const float of_fourth = distance == 1 ? 2.0F / 3 : -1.0F / 12;
  const float of_sixth = distance == 1 ? 0.75F : distance == 2 ? -0.15F : 1.0F / 60;
  const float size = reach == 2 ? of_fourth : of_sixth;
  return offset < 0 ? -size : size;
}

/// What one axis of a wave adds to the Green's function.
struct alignas(16) WaveFactors {
  float k2;
  float k_slope, slope2;  ///< The differences see a wave of k as one of `slope`.
  float sharpening;       ///< Undoes the blur of both clouds.

  static WaveFactors of(int index, int side, int reach) {
    const double k = 2 * std::numbers::pi * wave_number(index, side) / side;
    double slope = 0;
    for (int by = 1; by <= reach; ++by)
      slope += 2 * difference_weight(by, reach) * std::sin(k * by);
    // The very shortest wave is only aliases, and a GPU's transform does not keep it.
    const double sharpening = k == 0 ? 1 : 2 * index == side ? 0 : k / 2 / std::sin(k / 2);
    return {static_cast<float>(k * k), static_cast<float>(k * slope),
            static_cast<float>(slope * slope), static_cast<float>(std::pow(sharpening, 6))};
  }
};

/// 4π / k², for the share of a wave that the mesh takes. With a tree it leaves that the pull within
/// the cutoff. Alone, it resolves all that it can.
template <class Real>
ORRERY_HOST_DEVICE Real plain_green(Real k2, bool with_tree) {
  const Real share = with_tree ? far_share_of_wave(k2 * (cells_in_cutoff * cells_in_cutoff))
                               : std::exp(-k2 * k2 * Real(1 / (1.8 * 1.8 * 1.8 * 1.8)));
  return k2 > 0 ? Real(4 * std::numbers::pi) * share * quick_inverse(k2) : 0;
}

/// What that is multiplied by for the clouds and the differences.
ORRERY_HOST_DEVICE inline float green_correction(const WaveFactors& a, const WaveFactors& b,
                                                 const WaveFactors& c) {
  // Near the shortest waves the differences see nothing, and must not be made up for.
  const float k_slope = a.k_slope + b.k_slope + c.k_slope;
  return k_slope * quick_inverse(greater(a.slope2 + b.slope2 + c.slope2, 0.5F * k_slope + 1e-20F)) *
         a.sharpening * b.sharpening * c.sharpening;
}

}  // namespace orrery::box
