#pragma once

// What the GPU's two loops over block steps share: finding the next block's time across the grid,
// ending a node's step, and launching until a pause.

#include <cooperative_groups.h>

#include <algorithm>
#include <array>

#include "sim/cuda/device.cuh"
#include "sim/integrators/cluster/post_newtonian.hpp"

namespace orrery::gpu::block_steps {

inline constexpr unsigned threads = 512, warps = threads / 32;

/// Two of what one block reads while it prepares the next, which take turns.
struct Progress {
  unsigned long long earliest[2];  ///< The bits of a time, which order as it does.
  unsigned active[2];
  unsigned turn;
  unsigned done;  ///< Of the active nodes, if the launch ended within a block.
  unsigned callers, stalled, due;
  double now, steps;
  unsigned long long arrivals;  ///< It counts the blocks that have come to sync_grid.

  __host__ __device__ bool paused() const { return callers > 0 || stalled != 0 || due != 0; }

  /// Keeps where a launch has ended, for the host and the next.
  __device__ void leave(unsigned last_turn, unsigned last_done, double time, double more_steps) {
    if (blockIdx.x > 0 || threadIdx.x > 0) return;
    turn = last_turn;
    done = last_done;
    now = time;
    steps += more_steps;
  }
};

/// Waits for every thread of the grid. Before Pascal, CUDA has no barrier of its own for that.
__device__ inline void sync_grid([[maybe_unused]] Progress& progress) {
#if __CUDA_ARCH__ >= 600
  cooperative_groups::this_grid().sync();
#else
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    const unsigned long long all = (atomicAdd(&progress.arrivals, 1) / gridDim.x + 1) * gridDim.x;
    while (*static_cast<volatile unsigned long long*>(&progress.arrivals) < all) {
    }
    __threadfence();
  }
  __syncthreads();
#endif
}

__device__ inline unsigned thread_in_grid() { return blockIdx.x * threads + threadIdx.x; }

/// Warps take turns among the multiprocessors, so that few nodes are spread over all of them.
__device__ inline unsigned warp_in_grid() { return threadIdx.x / 32 * gridDim.x + blockIdx.x; }

__device__ inline void offer_time(unsigned long long& earliest, double time) {
  const auto bits = static_cast<unsigned long long>(__double_as_longlong(time));
  if (bits < *static_cast<volatile unsigned long long*>(&earliest)) atomicMin(&earliest, bits);
}

__device__ inline void offer_warps_time(unsigned long long& earliest, double time) {
  time = Team<true>::least(time);
  if (threadIdx.x % 32 == 0 && time < cluster::never) offer_time(earliest, time);
}

__device__ inline void offer_all_times(const cluster::Blocks& blocks,
                                       unsigned long long& earliest) {
  double least = cluster::never;
  for (unsigned i = thread_in_grid(); i < blocks.count; i += gridDim.x * threads) {
    least = fmin(least, blocks.next()[i]);
  }
  offer_warps_time(earliest, least);
}

/// Over each `lanes` neighbouring lanes.
__device__ inline cluster::Pull<double> over_lanes(cluster::Pull<double> sum, int lanes) {
  for (int half = lanes / 2; half > 0; half /= 2) {
    const auto other = [=](double own) { return __shfl_xor_sync(whole_warp, own, half); };
    const auto others = [=](const Vec3& own) {
      return Vec3{other(own.x), other(own.y), other(own.z)};
    };
    sum = sum + cluster::Pull<double>{others(sum.a), others(sum.jerk), others(sum.snap),
                                      other(sum.tide), other(sum.passing)};
  }
  return sum;
}

/// Ends a node's step, and offers the time of its next.
template <class Job>
__device__ __noinline__ void correct_one(const Job& job, Slot i, const cluster::Pull<double>& pull,
                                         unsigned turn) {
  cluster::Node node = job.blocks.nodes[i];
  node.correct(pull, job.blocks.stepping);
  if (!node.schedule(job.blocks.stepping)) job.progress->stalled = 1;
  if (node.is_due()) job.progress->due = 1;
  if (node.calls()) job.callers[atomicAdd(&job.progress->callers, 1U)] = i;
  job.blocks.nodes.store(i, node);
  offer_time(job.progress->earliest[turn ^ 1U], node.next);
}

/// Launches a loop's kernel until it pauses or ends.
template <class Job>
cluster::Pause run_until_pause(Cuda& device, void (*kernel)(Job), unsigned grid, Job job) {
  const auto never = std::bit_cast<unsigned long long>(cluster::never);
  Progress progress{{never, never}};
  device.copy(job.progress, &progress, 1);
  do {
    device.launch_together(kernel, {grid, threads}, job);
    device.download(std::span(&progress, 1), job.progress);
    device.pace();
  } while (progress.done > 0 || !(progress.paused() || progress.now == cluster::never));
  return {progress.now,
          {job.callers, progress.callers},
          progress.steps,
          progress.stalled != 0,
          progress.due != 0};
}

}  // namespace orrery::gpu::block_steps
