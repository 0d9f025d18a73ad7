#include "sim/cuda/device.cuh"
#include "sim/cuda/rounded_cube.cuh"
#include "tests/support/testing.hpp"

namespace orrery::testing {
namespace {

struct Tally {
  unsigned long long wrong, declined;
};

struct AddTallies {
  __host__ __device__ Tally operator()(Tally a, Tally b) const {
    return {a.wrong + b.wrong, a.declined + b.declined};
  }
};

template <class Real>
__device__ Tally judge(Real r2) {
  const Real quick = gpu::rounded_inverse_cube(r2);
  if (!isfinite(quick)) return {0, r2 > Real(0x1p-80)};
  return {quick != inverse_cube<Rounding::fused>(r2), 0};
}

struct EveryFloat {
  __device__ Tally operator()(std::size_t bits) const { return judge(__uint_as_float(bits)); }
};

struct ScatteredDoubles {
  __device__ Tally operator()(std::size_t i) const {
    const double significand =
        __longlong_as_double((i * 0x9e3779b97f4a7c15U >> 12) | 0x3ffULL << 52);
    return judge(ldexp(significand, static_cast<int>(i % 1156) - 1075));
  }
};

/// Where r³ lies next to a power of two, the hardest cases for a reciprocal.
struct NearPowersOfTwo {
  __device__ Tally operator()(std::size_t i) const {
    const double centre = exp2((static_cast<double>(i / 4096) - 50) * 2 / 3);
    return judge(__longlong_as_double(__double_as_longlong(centre) + i % 4096 - 2048));
  }
};

TEST_CASE("the branch-free inverse cube has IEEE's bits (gpu)") {
  if (!gpu_or_skip()) return;
  Cuda device;
  constexpr std::size_t bits_of_2_to_the_82 = std::size_t{127 + 82} << 23;
  const Tally floats = device.reduce(bits_of_2_to_the_82, Tally{}, EveryFloat{}, AddTallies{});
  CHECK(floats.wrong == 0);
  CHECK(floats.declined == 0);
  const Tally doubles =
      device.reduce(std::size_t{1} << 32, Tally{}, ScatteredDoubles{}, AddTallies{});
  CHECK(doubles.wrong == 0);
  CHECK(doubles.declined < 10);
  CHECK(device.reduce(100 * 4096, Tally{}, NearPowersOfTwo{}, AddTallies{}).wrong == 0);
}

}  // namespace
}  // namespace orrery::testing
