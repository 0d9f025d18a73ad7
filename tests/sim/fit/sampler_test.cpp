// The sampler by itself, on a density that costs nothing.

#include "sim/fit/sampler.hpp"

#include "tests/support/testing.hpp"

namespace orrery::testing {
namespace {

TEST_CASE("the draws do not depend on how many iterations are proposed at once") {
  const fit::Density banana = [](std::span<const fit::Point> points) {
    fit::Point values;
    for (const fit::Point& p : points)
      values.push_back(-(p[0] * p[0] + std::pow(p[1] - p[0] * p[0], 2)) / 2);
    return values;
  };
  fit::Straightening map{fit::Point(2), {2}};
  map.axes(0, 0) = map.axes(1, 1) = 1;
  const auto draws_by = [&](int iterations) {
    fit::Chains chains = fit::start_chains(banana, map, 8, 1, 1000);
    while (chains.iteration < chains.warm_up() + 60) fit::advance(chains, banana, 1, iterations);
    return chains.draws;
  };
  const fit::Point one_by_one = draws_by(1);
  CHECK(one_by_one.size() == std::size_t{60} * 8 * 3);
  CHECK(draws_by(4) == one_by_one);
}

}  // namespace
}  // namespace orrery::testing
