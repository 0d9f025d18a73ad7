// The choice of device, on the published properties of cards that the tests need not have.

#include "sim/engine/pace.hpp"

#include "tests/support/testing.hpp"

namespace orrery::testing {
namespace {

GpuInfo card_of(int multiprocessors, int lanes, double clock_hz, double double_ratio,
                double bandwidth) {
  const double peak = 2 * clock_hz * multiprocessors * lanes;
  return {.multiprocessors = multiprocessors,
          .clock_hz = clock_hz,
          .peak_single_flops = peak,
          .peak_double_flops = peak / double_ratio,
          .bandwidth = bandwidth};
}

const GpuInfo gtx_1650 = card_of(14, 64, 1.665e9, 32, 128e9);
const GpuInfo rtx_3060 = card_of(28, 128, 1.777e9, 64, 360e9);
const GpuInfo rtx_4090 = card_of(128, 128, 2.52e9, 64, 1008e9);
const GpuInfo h100 = card_of(132, 128, 1.98e9, 2, 3352e9);

/// With AVX2, at 4 GHz.
CpuInfo desktop(int threads) {
  return {
      .cores = threads, .clock_hz = 4e9, .vector_bytes = 32, .peak_single_flops_per_core = 128e9};
}

double gain(const Settings& settings, std::size_t bodies, const GpuInfo& card, int threads = 12) {
  return step_seconds(settings, {bodies, bodies}, desktop(threads)) /
         step_seconds(settings, {bodies, bodies}, card);
}

TEST_CASE("a gaming card gets large clusters since their far pairs are in single precision") {
  const Settings stars{.integrator = "hermite"};
  CHECK(gain(stars, 16'384, gtx_1650) > 3);
  CHECK(gain(stars, 16'384, rtx_3060) > 10);
  CHECK(gain(stars, 16'384, rtx_4090) > 20);
  for (const GpuInfo& card : {gtx_1650, rtx_3060, rtx_4090, h100})
    CHECK(gain(stars, 100, card) < 1);
}

TEST_CASE("a small gaming card gets sums in single and mixed precision but not in double") {
  for (const GpuInfo& card : {gtx_1650, rtx_3060}) {
    CHECK(gain({}, 16'384, card) < 1);
    CHECK(gain({.precision = Precision::float32}, 16'384, card) > 2);
    CHECK(gain({.precision = Precision::mixed}, 16'384, card) > 2);
  }
  CHECK(gain({}, 16'384, rtx_4090) > 2);
  CHECK(gain({}, 16'384, h100) > 50);
}

TEST_CASE("a sweep goes to the card only if that is quicker in double") {
  const Settings planets{.integrator = "wh"};
  CHECK(!gpu_wins_sweep(planets, 262'144, desktop(12), gtx_1650));
  CHECK(!gpu_wins_sweep(planets, 262'144, desktop(16), rtx_3060));
  CHECK(gpu_wins_sweep(planets, 262'144, desktop(16), rtx_4090));
  CHECK(!gpu_wins_sweep(planets, 1000, desktop(16), rtx_4090));
  CHECK(gpu_wins_sweep(planets, 1000, desktop(16), h100));
  CHECK(!gpu_wins_sweep(planets, 100, desktop(16), h100));
  // A card waits for the system with the most encounters.
  const Settings meeting{.integrator = "hybrid"};
  CHECK(!gpu_wins_sweep(meeting, 1000, desktop(16), h100));
  CHECK(gpu_wins_sweep(meeting, 65'536, desktop(16), h100));
  CHECK(!gpu_wins_sweep(meeting, 262'144, desktop(12), gtx_1650));
}

TEST_CASE("more cores never make the forecast of a step longer") {
  for (const std::size_t bodies : {3, 100, 255, 256, 1000}) {
    const auto seconds = [&](int cores, int threads) {
      return step_seconds({.threads = threads}, {bodies, bodies}, desktop(cores));
    };
    CHECK(seconds(128, 0) <= seconds(2, 0));
    CHECK(seconds(128, 1) == seconds(1, 0));
  }
}

TEST_CASE("mixed precision is worth choosing only on a card that is slow in double") {
  for (const SolverKind solver : {SolverKind::direct, SolverKind::tree}) {
    const Settings samples{.integrator = "leapfrog", .solver = solver};
    for (const GpuInfo& card : {gtx_1650, rtx_3060, rtx_4090}) {
      CHECK(gains_from_mixed(samples, {100'000, 100'000}, desktop(12), card));
      CHECK(!gains_from_mixed(samples, {100, 100}, desktop(12), card));
    }
    CHECK(!gains_from_mixed(samples, {100'000, 100'000}, desktop(12), h100));
  }
}

}  // namespace
}  // namespace orrery::testing
