#pragma once

// Sums and extremes over the threads that share one task.

#include <cmath>

#include "sim/physics/vec3.hpp"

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
    if constexpr (on_gpu) __syncwarp();
#endif
  }

  /// Shares the calls f(i) for i < count among the team, and waits for all.
  template <class F>
  ORRERY_KERNEL void for_each(std::size_t count, const F& f) const {
    for (std::size_t i = lane; i < count; i += size) f(i);
    meet();
  }

  /// Each gets what `join` makes of all their values.
  template <class Number, class Join>
  static ORRERY_HOST_DEVICE Number joined(Number value, [[maybe_unused]] const Join& join) {
#ifdef __CUDA_ARCH__
    for (int half = size / 2; half > 0; half /= 2) {
      value = join(value, __shfl_xor_sync(0xffffffffU, value, half));
    }
#endif
    return value;
  }

  template <class Number>
  static ORRERY_HOST_DEVICE Number least(Number value) {
    return joined(value, [](Number a, Number b) { return std::fmin(a, b); });
  }
  template <class Number>
  static ORRERY_HOST_DEVICE Number greatest(Number value) {
    return joined(value, [](Number a, Number b) { return std::fmax(a, b); });
  }
  template <class Number>
  static ORRERY_HOST_DEVICE Number total(Number value) {
    return joined(value, [](Number a, Number b) { return a + b; });
  }
  static ORRERY_HOST_DEVICE Vec3 total(const Vec3& a) {
    return {total(a.x), total(a.y), total(a.z)};
  }
};

}  // namespace orrery
