#pragma once

// Stands in for a Device, for the few bodies that one thread steps by itself.

#include <cstddef>

#include "sim/devices/instructions.hpp"

namespace orrery {

struct OneThread {
  template <class F>
  ORRERY_KERNEL void for_each(std::size_t count, const F& f, std::size_t /*grain*/ = 0) const {
    with_best_instructions([&f, count] {
      const F local = f;  // lets the compiler see that no store changes what it captured
#ifdef __CUDA_ARCH__
#pragma unroll 1  // since the bodies are few, and the kernel is long already
#endif
      for (std::size_t i = 0; i < count; ++i) local(i);
    });
  }

  template <class F>
  ORRERY_KERNEL void for_each_long(std::size_t count, double /*operations*/, const F& f) const {
    for_each(count, f);
  }

  template <class T, class F, class Join>
  ORRERY_KERNEL T reduce(std::size_t count, T result, const F& f, const Join& join) const {
    for (std::size_t i = 0; i < count; ++i) result = join(result, f(i));
    return result;
  }

  template <class T>
  ORRERY_KERNEL void copy(T* to, const T* from, std::size_t count) const {
    for (std::size_t k = 0; k < count; ++k) to[k] = from[k];
  }
};

}  // namespace orrery
