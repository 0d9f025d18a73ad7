#pragma once

#include "sim/cuda/device.cuh"
#include "sim/forces/tree/cells.hpp"

namespace orrery::gpu {

/// Appends the `bodies` of the lanes that have `leaves` to a warp's queue. Whenever 32 wait there,
/// it takes them off and calls `take(first)` with their place.
template <class Take>
__device__ __forceinline__ void queue_leaves(unsigned leaves, tree::Range bodies, int lane,
                                             int* queue, int& length, const Take& take) {
  for (; leaves != 0; leaves &= leaves - 1) {
    const int first = __shfl_sync(whole_warp, bodies.first, __ffs(leaves) - 1);
    const int count = __shfl_sync(whole_warp, bodies.count, __ffs(leaves) - 1);
    if (lane < count) queue[length + lane] = first + lane;
    length += count;
    if (length >= 32) take(length -= 32);
  }
}

}  // namespace orrery::gpu
