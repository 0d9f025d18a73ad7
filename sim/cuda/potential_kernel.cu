#include "sim/cuda/direct.cuh"
#include "sim/forces/pair_schedule.hpp"

namespace orrery::gpu {
namespace {

constexpr int binding_threads = 128;
constexpr int binding_targets = 4;
constexpr int binding_tile = binding_threads * binding_targets;

struct Add {
  __host__ __device__ double operator()(double a, double b) const { return a + b; }
};

struct Read {
  const double* values;
  __device__ double operator()(std::size_t i) const { return values[i]; }
};

/// A block takes one match of the schedule and adds its sum to an entry of its own.
template <class Real>
__global__ void binding_kernel(Bodies<Real> bodies, PairSchedule schedule, int first_round,
                               double* totals) {
  __shared__ PointMass<Real> sources[binding_threads];
  await_earlier_kernels();
  const int home = blockIdx.x;
  const int round = first_round + blockIdx.y;
  const int away_start = schedule.opponent(home, round) * binding_tile;
  const int away_end =
      schedule.is_repeat(home, round) ? 0 : min(away_start + binding_tile, bodies.sources);

  const int first_target = home * binding_tile + threadIdx.x;
  PointMass<Real> target[binding_targets];
#pragma unroll
  for (int t = 0; t < binding_targets; ++t)
    target[t] = bodies.source_or_absent(first_target + t * binding_threads);

  double total = 0;
  for (int first = away_start; first < away_end; first += binding_threads) {
    sources[threadIdx.x] = bodies.source_or_absent(first + threadIdx.x);
    __syncthreads();
    Real sum[binding_targets]{};
    const auto add_sources = [&](auto counts) {
#pragma unroll 4
      for (int j = 0; j < min(binding_threads, away_end - first); ++j) {
        const PointMass<Real> source = sources[j];
#pragma unroll
        for (int t = 0; t < binding_targets; ++t) {
          const Real r2 =
              softened_distance2<Rounding::fast>(separation(target[t], source), bodies.softening2);
          if (counts(t, j)) sum[t] = fma(source.gm, inverse_distance(r2), sum[t]);
        }
      }
    };
    if (round == 0) {
      add_sources([&](int t, int j) { return first + j < first_target + t * binding_threads; });
    } else {
      add_sources([](int, int) { return true; });
    }
#pragma unroll
    for (int t = 0; t < binding_targets; ++t) total += double{target[t].gm} * sum[t];
    __syncthreads();
  }

  total = join_block<binding_threads>(total, Add{});
  double& entry = totals[blockIdx.y * gridDim.x + blockIdx.x];
  if (threadIdx.x == 0) entry = first_round == 0 ? total : entry + total;
}

}  // namespace

template <class Real>
Binding<Real>::Binding(const Cuda& device, int sources)
    : schedule_(PairSchedule::of(sources, binding_tile)) {
  const double per_round = std::max(1.0, double{binding_tile} * sources);
  rounds_at_once_ = static_cast<int>(std::clamp<double>(
      device.interactions_per_launch<Real>(20) / per_round, 1, schedule_.rounds()));
  totals_ = Buffer<double>(std::size_t{1} * schedule_.tiles * rounds_at_once_);
}

template <class Real>
double Binding<Real>::operator()(Cuda& device, const Bodies<Real>& bodies) const {
  for (int first = 0; schedule_.tiles > 0 && first < schedule_.rounds(); first += rounds_at_once_) {
    if (first > 0) device.pace();
    const dim3 grid(schedule_.tiles, std::min(rounds_at_once_, schedule_.rounds() - first));
    device.launch(binding_kernel<Real>, {grid, binding_threads}, bodies, schedule_, first,
                  totals_.data());
  }
  return device.reduce(totals_.size(), 0.0, Read{totals_.data()}, Add{});
}

template class Binding<float>;
template class Binding<double>;

}  // namespace orrery::gpu
