#include "sim/cuda/pair_sum.cuh"

#include <cmath>
#include <limits>
#include <utility>

#include "sim/cuda/pair_kernel.cuh"

namespace orrery::gpu {
namespace {

/// Sixteen measure no quicker in single precision, and do not fit in registers in double. Nor do
/// eight with their softening lengths.
constexpr int most_targets(Softening law) { return law == Softening::shared ? 8 : 4; }

template <class Point, Softening law, int targets = most_targets(law)>
auto kernel_for(int wanted) {
  if constexpr (targets > 2) {
    if (wanted < targets) return kernel_for<Point, law, targets / 2>(wanted);
  }
  return pair_kernel<Point, law, targets>;
}

/// The busiest of the card's warp schedulers, four to a multiprocessor, sets the time. The
/// constants are fitted to a sweep of every shape from 1,024 to 100,003 bodies.
template <class Real>
double predicted_seconds(const GpuInfo& card, int bodies, PairShape shape) {
  const PairSchedule schedule = PairSchedule::of(bodies, shape.tile_size());
  const double blocks_each =
      schedule.tiles * (schedule.tiles + 1.0) / 2 * shape.slices / card.multiprocessors;
  double warps_in_turn = std::ceil(std::ceil(blocks_each) * shape.warps / 4);
  // Blocks that wait for a place are never shared out quite evenly.
  if (warps_in_turn > 4)
    warps_in_turn = std::max(warps_in_turn, (blocks_each * shape.warps + 1) / 4);

  const double slowdown = sizeof(Real) == 4 ? 1 : card.peak_single_flops / card.peak_double_flops;
  const double step_cycles = shape.targets * 21 * slowdown + 2;
  const double warp_cycles = step_cycles * shape.tile_size() / shape.slices + 200;
  const double sum_bytes = 3.0 * sizeof(Real) * bodies * schedule.rounds() * (shape.slices + 1);
  return (warps_in_turn + 0.1) * warp_cycles / card.clock_hz + 2 * sum_bytes / card.bandwidth;
}

void follow(cudaStream_t follower, cudaStream_t leader, cudaEvent_t event) {
  check(cudaEventRecord(event, leader), "ordering GPU work");
  check(cudaStreamWaitEvent(follower, event), "ordering GPU work");
}

template <class Real>
PairShape best_pair_shape(const GpuInfo& card, int bodies, Softening law) {
  PairShape best{};
  double least = std::numeric_limits<double>::infinity();
  for (int targets = most_targets(law); targets >= 2; targets /= 2) {
    for (int warps = max_pair_warps; warps >= 1; warps /= 2) {
      for (int slices = 1; slices <= std::min(targets, 4); slices *= 2) {
        const double seconds = predicted_seconds<Real>(card, bodies, {targets, warps, slices});
        if (seconds >= least) continue;
        least = seconds;
        best = {targets, warps, slices};
      }
    }
  }
  return best;
}

}  // namespace

template <class Real>
void PairSum<Real>::prepare(Cuda& device, const Bodies<Real>& bodies, Part part) {
  // The parts of one sum must agree on its tiles, though their cards may differ.
  const GpuInfo usual{.multiprocessors = 132,
                      .clock_hz = 2e9,
                      .peak_single_flops = 2,
                      .peak_double_flops = 1,
                      .bandwidth = 3e12};
  shape_ = best_pair_shape<Real>(part.of > 1 ? usual : device.card(), bodies.sources, bodies.law());
  schedule_ = PairSchedule::of(bodies.sources, shape_.tile_size());
  find_common_masses(device, schedule_, bodies, common_gm_);
  const double tile_pairs =
      std::max(device.interactions_per_launch<Real>(40) / shape_.tile_size() / shape_.tile_size(),
               1.0 * device.card().multiprocessors);
  tiles_at_once_ = static_cast<int>(std::min<double>(tile_pairs, schedule_.tiles));
  rounds_at_once_ =
      static_cast<int>(std::clamp<double>(tile_pairs / schedule_.tiles, 1, schedule_.rounds()));
  kept_rounds_ = std::min(2 * rounds_at_once_, schedule_.rounds());
  reserve(sums_, std::size_t{3} * bodies.sources * (shape_.slices + 1) * kept_rounds_);
}

template <class Real>
Accelerations<Real> PairSum<Real>::operator()(Cuda& device, const Bodies<Real>& bodies,
                                              Part part) const {
  const bool one_launch =
      rounds_at_once_ == schedule_.rounds() && tiles_at_once_ == schedule_.tiles;
  const auto [kernel, shared_bytes] = with_point<Real>(bodies.low != nullptr, [&](auto point) {
    using Point = decltype(point);
    const auto for_law = [&](auto law) {
      return kernel_for<Point, decltype(law)::value>(shape_.targets);
    };
    return std::pair(with_softening(bodies.law(), for_law),
                     pair_shared_bytes<Point>(shape_.targets, shape_.warps, bodies.law()));
  });
  const cudaStream_t streams[]{device.stream(), second_stream_.get()};
  if (part.of > 1) device.clear(sums_.data(), sums_.size());
  if (!one_launch) follow(streams[1], streams[0], handover_.get());
  const int end = part.end(schedule_.rounds());
  for (int round = part.first(schedule_.rounds()), next = 0; round < end; round = next) {
    next = std::min((round / rounds_at_once_ + 1) * rounds_at_once_, end);
    // Rounds that share arrays are on one stream, so they add in a fixed order.
    const cudaStream_t stream = streams[round / rounds_at_once_ % 2];
    for (int tile = 0; tile < schedule_.tiles; tile += tiles_at_once_) {
      const dim3 grid(std::min(tiles_at_once_, schedule_.tiles - tile), shape_.slices,
                      next - round);
      device.launch(kernel, {grid, 32U * shape_.warps, shared_bytes, stream},
                    PairLaunch<Real>{bodies, schedule_, common_gm_.data(), tile, round,
                                     sums_.data(), kept_rounds_});
      if (!one_launch) device.pace(stream);
    }
  }
  if (!one_launch) follow(streams[0], streams[1], handover_.get());
  return {sums_.data(), kept_rounds_ * (shape_.slices + 1), 3U * bodies.sources};
}

template class PairSum<float>;
template class PairSum<double>;

}  // namespace orrery::gpu
