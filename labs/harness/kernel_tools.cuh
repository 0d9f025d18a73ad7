#pragma once

#include <type_traits>

namespace orrery::lab {

/// Sixteen bytes, the most that a GPU thread loads or stores in one instruction.
template <class T>
struct alignas(16) Packet {
  static constexpr int size = 16 / sizeof(T);
  T values[size];
};

/// The packet that begins at an aligned address.
template <class T>
__device__ Packet<T> load_packet(const T* first) {
  return *reinterpret_cast<const Packet<T>*>(first);
}

/// a·b + c. The build fuses nothing by itself, so kernels ask for the FMA instruction by name.
template <class T>
__device__ T fused(T a, T b, T c) {
  if constexpr (std::is_integral_v<T>) {
    return a * b + c;
  } else {
    return fma(a, b, c);
  }
}

}  // namespace orrery::lab
