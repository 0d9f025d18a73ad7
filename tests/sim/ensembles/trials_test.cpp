// The trials of a fit, against Kepler's laws and against each other.

#include "sim/ensembles/trials.hpp"

#include <numbers>

#include "tests/support/testing.hpp"

namespace orrery::testing {
namespace {

/// Planets on circles in the x-z plane, which start a quarter of a turn before their transits.
Trial circling(int planets, double gm) {
  Trial trial{{1.0}};
  for (int i = 0; i < planets; ++i) {
    const double radius = std::pow(1.5, i);
    trial.push_back({gm, {radius, 0, 0}, {0, 0, 1 / std::sqrt(radius)}});
  }
  return trial;
}

TEST_ON_EACH_DEVICE("trials transit when Kepler says and among others as they do alone") {
  constexpr double dt = 0.2;
  for (const int planets : {1, 3, 7, 11}) {
    INFO(planets, " planets");
    std::vector<TrialLook> looks{{0, 0, 0.05}};
    for (const std::int64_t step : {8, 9, 10'000}) looks.push_back({step, 1});
    looks.push_back({10'000, planets});
    std::vector<Trial> trials(70, circling(planets, 1e-6));
    trials[0] = circling(planets, 0);
    trials[1][1].v.x = NAN;
    const auto run = [&](std::span<const Trial> some) {
      return run_trials({some, false, dt, {0, 0, 1}, looks}, device, 2);
    };
    const std::vector<double> all = run(trials), alone = run({&trials.back(), 1});
    for (std::size_t k = 0; k < looks.size(); ++k) {
      CHECK(std::isnan(all[looks.size() + k]));
      CHECK(std::abs(all[all.size() - looks.size() + k] - alone[k]) < 1e-8);
      if (k == 0) continue;
      const double period = 2 * std::numbers::pi * std::pow(1.5, 1.5 * (looks[k].body - 1));
      const double time = static_cast<double>(looks[k].step) * dt + all[k];
      CHECK(std::abs(std::remainder(time - period / 4, period)) < 1e-8);
    }
  }
}

}  // namespace
}  // namespace orrery::testing
