#pragma once

#include <cmath>

#include "sim/physics/portable.hpp"

namespace orrery {

/// The threads of a `for_each` that share one task: a warp on the GPU, and one on the CPU. All of
/// them must come to each of its calls.
template <bool on_gpu>
struct Team {
  static constexpr unsigned size = on_gpu ? 32 : 1;

  unsigned lane;

  /// After this, each sees what the others have written.
  ORRERY_HOST_DEVICE void meet() const {
#ifdef __CUDA_ARCH__
    __syncwarp();
#endif
  }

  ORRERY_HOST_DEVICE double least(double value) const {
#ifdef __CUDA_ARCH__
    for (int half = size / 2; half > 0; half /= 2) {
      value = std::fmin(value, __shfl_xor_sync(0xffffffffU, value, half));
    }
#endif
    return value;
  }

  ORRERY_HOST_DEVICE double total(double value) const {
#ifdef __CUDA_ARCH__
    for (int half = size / 2; half > 0; half /= 2) {
      value += __shfl_xor_sync(0xffffffffU, value, half);
    }
#endif
    return value;
  }
};

}  // namespace orrery
