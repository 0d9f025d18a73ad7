#include "sim/fit/sampler.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "sim/devices/cores.hpp"
#include "sim/scenes/generators/random.hpp"

namespace orrery::fit {
namespace {

/// The ends of the stages, in draws of all chains together for each parameter.
constexpr std::array stage_ends{50, 150, 350, 750, 1000};

std::int64_t end_of_stage(const Chains& chains, int draws) {
  // However many chains there are, each has to forget its start.
  const auto shared = static_cast<std::int64_t>(draws * chains.mean.size() / chains.points.size());
  return std::max<std::int64_t>(shared, draws / 4);
}

/// Each chain has numbers of its own for each iteration, so none has to be stored.
Random random_for(const Chains& chains, std::int64_t iteration, std::size_t chain) {
  std::uint64_t key = 0;
  for (const std::uint64_t part : {static_cast<std::uint64_t>(chains.seed),
                                   static_cast<std::uint64_t>(iteration), std::uint64_t{chain}})
    key = static_cast<std::uint64_t>(Random(key + part).uniform() * 0x1p52) * 4099 + part;
  return Random(key);
}

Point from_mean(const Chains& chains, Point point) {
  for (std::size_t k = 0; k < point.size(); ++k) point[k] -= chains.mean[k];
  return point;
}

/// The mean, plus `kept` of a point's offset from it, plus `fresh` times a Gaussian of the shape.
Point proposal(const Chains& chains, const Cholesky& shape, const Point& point, double kept,
               double fresh, Random& random) {
  Point noise(point.size());
  for (double& one : noise) one = random.gaussian();
  Point next = shape.times(noise);
  for (std::size_t k = 0; k < next.size(); ++k)
    next[k] = chains.mean[k] + (kept * (point[k] - chains.mean[k]) + fresh * next[k]);
  return next;
}

/// The draws count against the earlier t by how far the chains have really moved.
void refit(Chains& chains, double draws) {
  const std::size_t size = chains.mean.size();
  const double share = chains.moved / (chains.moved + 5 * static_cast<double>(size));
  Matrix covariance = chains.covariance;
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j) {
      const double found =
          (chains.sum_of_squares(i, j) - chains.sum[i] * chains.sum[j] / draws) / draws;
      covariance(i, j) = std::lerp(covariance(i, j), found, share);
    }
    chains.mean[i] += chains.sum[i] / draws;
  }
  if (!Cholesky(covariance).dependent_row()) chains.covariance = std::move(covariance);
  chains.sum = Point(size);
  chains.sum_of_squares = {size};
  chains.moved = 0;
}

void learn(Chains& chains, double accepted) {
  constexpr double best_acceptance = 0.25;
  const auto count = static_cast<double>(chains.points.size());
  chains.moved += accepted * chains.stride * chains.stride / 2;
  const double rate = std::min(count / 300, 0.5);
  chains.stride =
      std::min(chains.stride * std::exp(rate * (accepted / count - best_acceptance)), 1.0);
  for (const Point& point : chains.points) {
    const Point offset = from_mean(chains, point);
    for (std::size_t k = 0; k < offset.size(); ++k) chains.sum[k] += offset[k];
    chains.sum_of_squares.add_square(offset, 1);
  }
  // The last stage only tunes the stride.
  for (std::size_t stage = 0; stage + 1 < stage_ends.size(); ++stage) {
    if (chains.iteration != end_of_stage(chains, stage_ends.at(stage))) continue;
    const std::int64_t begun = stage == 0 ? 0 : end_of_stage(chains, stage_ends.at(stage - 1));
    refit(chains, count * static_cast<double>(chains.iteration - begun));
  }
}

void keep(Chains& chains) {
  if ((chains.iteration - chains.warm_up()) % chains.thinning != 0) return;
  for (std::size_t chain = 0; chain < chains.points.size(); ++chain) {
    const Point draw = chains.map.parameters_at(chains.points[chain]);
    chains.draws.insert(chains.draws.end(), draw.begin(), draw.end());
    chains.draws.push_back(chains.values[chain]);
  }
  const std::size_t kept = chains.kept(), row = chains.points.size() * chains.width();
  if (static_cast<std::int64_t>(kept) < chains.most_kept || kept % 2 == 1) return;
  for (std::size_t k = 0; k < kept / 2; ++k)
    std::copy_n(&chains.draws[(2 * k + 1) * row], row, &chains.draws[k * row]);
  chains.draws.resize(kept / 2 * row);
  chains.thinning *= 2;
}

}  // namespace

std::int64_t Chains::warm_up() const { return end_of_stage(*this, stage_ends.back()); }

std::vector<Point> Chains::draws_of(std::size_t parameter) const {
  std::vector<Point> found(points.size());
  for (std::size_t k = 0; k * width() < draws.size(); ++k)
    found[k % points.size()].push_back(draws[k * width() + parameter]);
  return found;
}

Chains start_chains(const Density& density, const Straightening& map, std::size_t count,
                    std::int64_t seed, std::int64_t most_kept) {
  const Point mean(map.origin.size());
  Matrix covariance{mean.size()};
  for (std::size_t k = 0; k < mean.size(); ++k) covariance(k, k) = 1;
  Chains chains{.seed = seed,
                .most_kept = most_kept,
                .stride = 0.5,
                .map = map,
                .mean = mean,
                .covariance = covariance,
                .points = std::vector(count, mean),
                .values = Point(count, density({&map.origin, 1}).front()),
                .sum = Point(mean.size()),
                .sum_of_squares = {mean.size()}};
  const Cholesky shape(covariance);
  // A chain that starts far down a curved ridge would take long to come back.
  const double lowest = chains.values.front() - 3 * static_cast<double>(mean.size()) - 10;
  std::vector<std::size_t> waiting(count);
  for (std::size_t k = 0; k < count; ++k) waiting[k] = k;
  for (int round = 0; round < 40 && !waiting.empty(); ++round) {
    std::vector<Point> tries, places;
    for (const std::size_t chain : waiting) {
      Random random = random_for(chains, -1 - round, chain);
      tries.push_back(proposal(chains, shape, mean, 0, 1.3 * std::pow(0.85, round), random));
      places.push_back(map.parameters_at(tries.back()));
    }
    const Point values = density(places);
    const std::vector<std::size_t> tried = std::exchange(waiting, {});
    for (std::size_t k = 0; k < tried.size(); ++k) {
      if (values[k] > lowest) {
        chains.points[tried[k]] = tries[k];
        chains.values[tried[k]] = values[k];
      } else {
        waiting.push_back(tried[k]);
      }
    }
  }
  return chains;
}

void advance(Chains& chains, const Density& density, int threads, int iterations) {
  // The proposals change after each iteration of the warm-up.
  if (chains.iteration < chains.warm_up()) iterations = 1;
  const Cholesky shape(chains.covariance);
  const auto size = static_cast<double>(chains.mean.size());
  const double freedom = 4 + size / 3;
  const auto spread_of = [&](const Point& point) {
    const Point white = shape.whitened(from_mean(chains, point));
    return freedom + dot(white, white);
  };
  // A chain's tries are a heap: 2n + 1 follows the rejection of try n, and 2n + 2 its acceptance.
  const std::size_t count = chains.points.size(), each = (std::size_t{1} << iterations) - 1;
  std::vector<Point> tries(count * each), places(tries.size());
  Point luck(tries.size()), bias(tries.size());
  const auto is_short = [](std::int64_t iteration, std::size_t chain) {
    return (iteration + chain) % 2 == 0;
  };
  in_parallel(count, threads, std::max<std::size_t>(32 / each, 1), [&](std::size_t chain) {
    std::vector<const Point*> from{&chains.points[chain]};
    for (std::size_t n = 0; n < each; ++n) {
      const std::size_t k = chain * each + n;
      const Point& point = *from[n];
      const std::int64_t iteration = chains.iteration + static_cast<int>(std::bit_width(n + 1)) - 1;
      Random random = random_for(chains, iteration, chain);
      const double spread = spread_of(point);
      const double scale = std::sqrt(spread / (2 * random.gamma((size + freedom) / 2)));
      // Far out on a ridge, where the t fits badly, only short strides are taken.
      const double stride =
          chains.stride * (is_short(iteration, chain) ? 0.2 + 0.5 * random.uniform() : 1);
      tries[k] =
          proposal(chains, shape, point, std::sqrt(1 - stride * stride), stride * scale, random);
      places[k] = chains.map.parameters_at(tries[k]);
      luck[k] = std::log(random.uniform());
      // The proposals leave the t as it is, so only the density's ratio to it decides.
      bias[k] = (size + freedom) / 2 * std::log(spread / spread_of(tries[k]));
      from.insert(from.end(), {&point, &tries[k]});
    }
  });
  const Point values = density(places);
  std::vector<std::size_t> next(count);
  for (; iterations > 0; --iterations) {
    double accepted = 0;
    for (std::size_t chain = 0; chain < count; ++chain) {
      const std::size_t k = chain * each + next[chain];
      const bool moves = values[k] > chains.values[chain] + luck[k] + bias[k];
      next[chain] = 2 * next[chain] + (moves ? 2 : 1);
      if (!moves) continue;
      chains.points[chain] = std::move(tries[k]);
      chains.values[chain] = values[k];
      if (!is_short(chains.iteration, chain)) accepted += 2;
    }
    ++chains.iteration <= chains.warm_up() ? learn(chains, accepted) : keep(chains);
  }
}

}  // namespace orrery::fit
