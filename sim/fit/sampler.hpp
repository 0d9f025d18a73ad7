// Draws from a posterior with many chains at once, by Crank and Nicolson's proposals about a
// Student's t (Grumitt, Karamanis and Seljak 2024). Where that t fits, each draw is nearly
// independent of the last, whatever the number of parameters; elsewhere the proposals shorten to a
// random walk. The t is fitted to all chains while they warm up, and is then held.
#pragma once

#include <cstdint>
#include <functional>

#include "sim/fit/straightening.hpp"

namespace orrery::fit {

/// All that a sampler needs to go on to the same bits.
struct Chains {
  std::int64_t seed = 0, iteration = 0;
  std::int64_t thinning = 1;  ///< One in so many iterations is kept.
  std::int64_t most_kept = 0;
  double stride = 1;  ///< The share of a proposal that is fresh.
  Straightening map;  ///< All but the draws are in its coordinates.
  Point mean;
  Matrix covariance;
  std::vector<Point> points;
  Point values;
  // Over the present stage of the warm-up, about `mean`.
  Point sum;
  Matrix sum_of_squares;
  double moved = 0;
  /// By draw, then chain, then parameter, with the logarithm of the posterior as a last one.
  Point draws;

  std::size_t width() const { return mean.size() + 1; }
  std::size_t kept() const { return draws.size() / (points.size() * width()); }
  /// Of one parameter, by chain and then draw.
  std::vector<Point> draws_of(std::size_t parameter) const;
  std::int64_t warm_up() const;
};

/// The logarithm of the density at each point.
using Density = std::function<Point(std::span<const Point>)>;

/// Scattered somewhat more widely than a round Gaussian about the map's origin, which must have a
/// density.
Chains start_chains(const Density& density, const Straightening& map, std::size_t count,
                    std::int64_t seed, std::int64_t most_kept);

/// Up to so many `iterations` of every chain, from one call of the density. It is given every point
/// that a chain may come to propose (Brockwell 2006), which pays where many take as long as one.
/// The draws do not depend on that number. If the density throws, the chains stay as they were.
void advance(Chains& chains, const Density& density, int threads, int iterations = 1);

}  // namespace orrery::fit
