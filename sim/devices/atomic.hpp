#pragma once

// Integer atomics for kernels on either device. Floating-point numbers are never added atomically,
// since the order of their sums would vary.

#include <atomic>
#include <cstdint>

#include "sim/physics/portable.hpp"

namespace orrery {

/// Returns the value before.
template <class Integer>
ORRERY_HOST_DEVICE Integer fetch_add(Integer& shared, Integer amount) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&shared, amount);
#else
  return std::atomic_ref(shared).fetch_add(amount, std::memory_order_relaxed);
#endif
}

ORRERY_HOST_DEVICE inline void set_bits(unsigned long long& shared, unsigned long long bits) {
#ifdef __CUDA_ARCH__
  if ((*static_cast<volatile unsigned long long*>(&shared) & bits) != bits) atomicOr(&shared, bits);
#else
  const std::atomic_ref word(shared);
  if ((word.load(std::memory_order_relaxed) & bits) != bits) word |= bits;
#endif
}

/// True for the last of so many threads, which then sees what the others wrote before they came.
/// The count is left at 0 again.
ORRERY_HOST_DEVICE inline bool arrives_last(int& arrived, int threads) {
#if __CUDA_ARCH__ >= 700
  int before;
  asm volatile("atom.acq_rel.gpu.add.s32 %0, [%1], 1;" : "=r"(before) : "l"(&arrived) : "memory");
#elif defined(__CUDA_ARCH__)
  __threadfence();
  const int before = atomicAdd(&arrived, 1);
  __threadfence();
#else
  const int before = std::atomic_ref(arrived).fetch_add(1, std::memory_order_acq_rel);
#endif
  if (before + 1 == threads) arrived = 0;
  return before + 1 == threads;
}

/// Of a value that other threads may be changing.
ORRERY_HOST_DEVICE inline std::uint32_t load_shared(std::uint32_t& shared) {
#ifdef __CUDA_ARCH__
  return *static_cast<volatile std::uint32_t*>(&shared);
#else
  return std::atomic_ref(shared).load(std::memory_order_relaxed);
#endif
}

/// Returns the value before.
ORRERY_HOST_DEVICE inline std::uint32_t lower_to(std::uint32_t& shared, std::uint32_t value) {
#ifdef __CUDA_ARCH__
  return atomicMin(&shared, value);
#else
  std::uint32_t seen = load_shared(shared);
  while (value < seen && !std::atomic_ref(shared).compare_exchange_weak(seen, value)) {
  }
  return seen;
#endif
}

}  // namespace orrery
