#pragma once

// The direct sum with each pair evaluated once. A block takes one pair of tiles of the
// PairSchedule. Each thread keeps several targets and their sums in registers. The sources pass
// through shared memory in groups of 32: at step k, lane l meets body (l + k) mod 32 of the group,
// and that body's sum travels along with it, one lane on by shuffle.

#include "sim/cuda/device.cuh"
#include "sim/forces/pair_schedule.hpp"
#include "sim/physics/gravity.hpp"

namespace orrery::gpu {

inline constexpr int max_pair_warps = 4;

/// The loop is bound by conflicts between register banks, which the compiler's allocation decides.
/// These are the choices that measured best; see docs/performance.md.
struct PairTuning {
  int unrolled, unrolled_if_equal, resident_blocks;
};

template <class Point, int targets>
constexpr PairTuning pair_tuning = {8, 8, 4};
template <>
inline constexpr PairTuning pair_tuning<PointMass<float>, 4> = {16, 16, 5};
template <>
inline constexpr PairTuning pair_tuning<PointMass<double>, 8> = {2, 4, 2};
template <>
inline constexpr PairTuning pair_tuning<SplitMass, 8> = {8, 8, 3};

template <class Real>
struct PairLaunch {
  Bodies<Real> bodies;
  PairSchedule schedule;
  const Real* common_gm;
  int first_tile;   ///< Of blockIdx.x.
  int first_round;  ///< Of blockIdx.z; blockIdx.y is a slice of the source tile.
  /// Each round writes one array for its source sums and one for each slice's target sums. After
  /// `kept_rounds`, rounds use the same arrays again and add to them.
  Real* sums;
  int kept_rounds;
};

/// Once a close pair's pull is in a sum, each small term is rounded away. So split bodies sum each
/// group apart, and keep so many totals for a thread in shared memory.
template <class Point>
ORRERY_HOST_DEVICE constexpr int kept_totals(int targets) {
  return Point::is_split ? targets : 0;
}

template <class Point, class Real = typename Point::Real>
constexpr std::size_t pair_shared_bytes(int targets, int warps, Softening law) {
  return 64 * warps * sizeof(Point) +
         32 * warps * (warps + kept_totals<Point>(targets)) * sizeof(Vector3<Real>) +
         (law != Softening::shared ? 64 * warps * sizeof(Real) : 0);
}

/// Sources in shared memory. Low parts lie apart, so that a warp's loads meet in no bank.
template <class Point>
struct Ring {
  using Part = PointMass<typename Point::Real>;

  Part* high;
  int to_low;

  __device__ Ring from(int first) const { return {high + first, to_low}; }
  __device__ Point operator[](int k) const {
    if constexpr (Point::is_split) {
      const Part low = high[to_low + k];
      return {high[k], {low.x, low.y, low.z}};
    } else {
      return high[k];
    }
  }
  /// Each group is stored twice over, so that lane + k needs no wrapping.
  __device__ void set(const Point& body) const {
    high[0] = high[32] = body;
    if constexpr (Point::is_split)
      high[to_low] = high[to_low + 32] = Part{body.low.x, body.low.y, body.low.z};
  }
};

/// What sums of `unscaled_cube` must be multiplied by. Leaving it until the end saves an operation
/// in each pair.
template <class Real>
constexpr Real cube_factor = sizeof(Real) == 4 ? 1 : 1.875;

__device__ inline float unscaled_cube(float r2) { return inverse_cube<Rounding::fast>(r2); }

/// The series in inverse_cube, with the square completed.
__device__ inline double unscaled_cube(double r2) {
  const double y = estimate_inverse_sqrt(r2);
  const double y2 = y * y;
  const double t = fma(-r2, y2, 7.0 / 5);
  return y2 * y * fma(t, t, 28.0 / 75);
}

/// The squared softening lengths of a thread's targets, and of the sources in its ring.
template <class Real, Softening law, int targets>
struct RingSoftening {
  Real of_target[targets];
  const Real* ring;

  __device__ Real of_pair(int t, int k) const {
    if constexpr (law == Softening::shared) {
      return of_target[0];
    } else {
      return pair_softening2<law>(of_target[t], ring[k]);
    }
  }
};

/// What replaces `unscaled_cube` under the spline, for a thread's targets and source k of its ring.
/// One test finds whether any of the pairs may lie within the kernel, which few do.
template <class Point, class Real, int targets>
__device__ __forceinline__ void spline_cubes(
    const Point (&target)[targets], const Point& source,
    const RingSoftening<Real, Softening::spline, targets>& softening, int k,
    Real (&cube)[targets]) {
  Real widest2 = softening.of_target[0];
#pragma unroll
  for (int t = 1; t < targets; ++t) widest2 = greater(widest2, softening.of_target[t]);
  widest2 = spline_radius2(greater(widest2, softening.ring[k]));
  Real r2[targets];
  bool near = false;
#pragma unroll
  for (int t = 0; t < targets; ++t) {
    r2[t] = unsoftened_distance2<Rounding::fast>(separation(target[t], source));
    cube[t] = unscaled_cube(r2[t]);
    near |= r2[t] < widest2;
  }
  if (!near) return;
#pragma unroll
  for (int t = 0; t < targets; ++t) {
    if (r2[t] >= widest2) continue;
    cube[t] =
        fast_spline_cube(r2[t], spline_radius2(softening.of_pair(t, k))) * (1 / cube_factor<Real>);
  }
}

/// One-sided, since the tile meets itself. `self` is the target that this lane's first source is.
template <class Point, class Real, Softening law, int targets>
__device__ __forceinline__ void meet_own_group(const Point (&target)[targets],
                                               Vector3<Real> (&target_sum)[targets],
                                               const Ring<Point> ring,
                                               const RingSoftening<Real, law, targets>& softening,
                                               int self) {
  constexpr int unrolled = targets > 4 || law == Softening::spline ? 1 : 4;
#pragma unroll unrolled
  for (int k = 0; k < 32; ++k, self = -1) {
    const Point source = ring[k];
#pragma unroll
    for (int t = 0; t < targets; ++t) {
      const Vector3<Real> d = separation(target[t], source);
      const Real softening2 = t == self ? 1 : softening.of_pair(t, k);
      const Real cube =
          law == Softening::spline
              ? pair_inverse_cube<Rounding::fast, law>(d, softening2) * (1 / cube_factor<Real>)
              : unscaled_cube(softened_distance2<Rounding::fast>(d, softening2));
      add_scaled<Rounding::fast>(target_sum[t], d, source.gm * cube);
    }
  }
}

/// Returns the sum, with its sign reversed, for the group's body in this lane.
template <bool equal_masses, class Point, class Real, Softening law, int targets>
__device__ __forceinline__ Vector3<Real> meet_group(
    const Point (&target)[targets], Vector3<Real> (&target_sum)[targets], const Ring<Point> ring,
    const RingSoftening<Real, law, targets>& softening) {
  constexpr PairTuning tuning = pair_tuning<Point, targets>;
  constexpr int unrolled = law == Softening::spline ? 2
                           : equal_masses           ? tuning.unrolled_if_equal
                                                    : tuning.unrolled;
  const int next_lane = (threadIdx.x + 1) % 32;
  Vector3<Real> source_sum;
#pragma unroll unrolled
  for (int k = 0; k < 32; ++k) {
    const Point source = ring[k];
    Vector3<Real> part = Point::is_split ? Vector3<Real>{} : source_sum;
    Real spline_cube[targets];
    if constexpr (law == Softening::spline) spline_cubes(target, source, softening, k, spline_cube);
#pragma unroll
    for (int t = 0; t < targets; ++t) {
      const Vector3<Real> d = separation(target[t], source);
      const Real cube =
          law == Softening::spline
              ? spline_cube[t]
              : unscaled_cube(softened_distance2<Rounding::fast>(d, softening.of_pair(t, k)));
      const Real on_target = equal_masses ? cube : source.gm * cube;
      const Real on_source = equal_masses ? cube : target[t].gm * cube;
      // Each shares an operand with the one before, which saves reading it again.
      part.z = fma(d.z, on_source, part.z);
      target_sum[t].z = fma(d.z, on_target, target_sum[t].z);
      target_sum[t].y = fma(d.y, on_target, target_sum[t].y);
      part.y = fma(d.y, on_source, part.y);
      part.x = fma(d.x, on_source, part.x);
      target_sum[t].x = fma(d.x, on_target, target_sum[t].x);
    }
    if constexpr (Point::is_split) part += source_sum;
    source_sum = {__shfl_sync(whole_warp, part.x, next_lane),
                  __shfl_sync(whole_warp, part.y, next_lane),
                  __shfl_sync(whole_warp, part.z, next_lane)};
  }
  return source_sum;
}

template <class Point, Softening law, int targets>
__global__ void __launch_bounds__(32 * max_pair_warps,
                                  (pair_tuning<Point, targets>.resident_blocks))
    pair_kernel(const PairLaunch<typename Point::Real> launch) {
  using Real = typename Point::Real;
  extern __shared__ float4 shared[];
  const int threads = blockDim.x;
  const int warps = threads / 32;
  const int warp = threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  const Ring<Point> rings{reinterpret_cast<PointMass<Real>*>(shared), 2 * threads};
  auto* source_sums =
      reinterpret_cast<Vector3<Real>*>(reinterpret_cast<Point*>(shared) + 2 * threads);
  Vector3<Real>* totals = source_sums + warps * threads + threadIdx.x;
  auto* softening_rings =
      reinterpret_cast<Real*>(source_sums + (warps + kept_totals<Point>(targets)) * threads);

  const Bodies<Real>& bodies = launch.bodies;
  const int round = launch.first_round + blockIdx.z;
  const int target_tile = launch.first_tile + blockIdx.x;
  const int source_tile = launch.schedule.source_of(target_tile, round);
  const bool idle = launch.schedule.is_repeat(target_tile, round);
  const Real target_gm = launch.common_gm[target_tile];
  const Real source_gm = launch.common_gm[source_tile];
  const bool equal_masses =
      law == Softening::shared && round > 0 && target_gm != 0 && source_gm != 0;

  const std::size_t stride = bodies.sources;
  Real* round_sums = launch.sums + 3 * stride * (gridDim.y + 1) * (round % launch.kept_rounds);
  const auto deposit = [&](Real* sums, int i, Vector3<Real> value) {
    if (i >= bodies.sources) return;
    if (round >= launch.kept_rounds) value += load_vector(sums, stride, i);
    store_vector(sums, stride, i, value);
  };

  const int first_target = target_tile * launch.schedule.tile_size + threadIdx.x;
  const int first_source = source_tile * launch.schedule.tile_size + threadIdx.x;
  const int chunks = targets / gridDim.y;
  const int end_chunk = (blockIdx.y + 1) * chunks;
  await_earlier_kernels();

  Point target[targets];
  Vector3<Real> target_sum[targets];
  RingSoftening<Real, law, targets> softening;
#pragma unroll
  for (int t = 0; t < targets; ++t) {
    target[t] = bodies.template source_or_absent<Point>(first_target + t * threads);
    softening.of_target[t] = bodies.template softening2_of<law>(first_target + t * threads);
    if constexpr (Point::is_split) totals[t * threads] = {};
  }
  Point fetched =
      bodies.template source_or_absent<Point>(first_source + (end_chunk - chunks) * threads);

  for (int chunk = end_chunk - chunks; chunk < end_chunk; ++chunk) {
    const int own_source = first_source + chunk * threads;
    if (own_source - static_cast<int>(threadIdx.x) >= bodies.sources) break;
    rings.from(64 * warp + lane).set(fetched);
    if constexpr (law != Softening::shared) {
      softening_rings[64 * warp + lane] = softening_rings[64 * warp + 32 + lane] =
          bodies.template softening2_of<law>(own_source);
    }
    __syncthreads();
    if (chunk + 1 < end_chunk)
      fetched = bodies.template source_or_absent<Point>(own_source + threads);

#pragma unroll 1
    for (int group = 0; group < warps; ++group) {
      const Ring<Point> ring = rings.from(64 * group + lane);
      softening.ring = softening_rings + 64 * group + lane;
      Vector3<Real> sum;
      if (round == 0) {
        meet_own_group(target, target_sum, ring, softening, group == warp ? chunk : -1);
      } else if (!idle && equal_masses) {
        sum = meet_group<true>(target, target_sum, ring, softening);
      } else if (!idle) {
        sum = meet_group<false>(target, target_sum, ring, softening);
      }
      source_sums[warp * threads + 32 * group + lane] = sum;
      if constexpr (Point::is_split) {
#pragma unroll
        for (int t = 0; t < targets; ++t) {
          totals[t * threads] += target_sum[t];
          target_sum[t] = {};
        }
      }
    }
    __syncthreads();

    Vector3<Real> sum = source_sums[threadIdx.x];
#pragma unroll 1
    for (int w = 1; w < warps; ++w) sum += source_sums[w * threads + threadIdx.x];
    deposit(round_sums, own_source, sum * (-cube_factor<Real> * (equal_masses ? target_gm : 1)));
  }
  admit_next_kernel();

#pragma unroll
  for (int t = 0; t < targets; ++t) {
    if constexpr (Point::is_split) target_sum[t] = totals[t * threads];
    deposit(round_sums + 3 * stride * (blockIdx.y + 1), first_target + t * threads,
            target_sum[t] * (cube_factor<Real> * (equal_masses ? source_gm : 1)));
  }
}

}  // namespace orrery::gpu
