#pragma once

// The few operations that a CPU and a GPU both offer, over which all algorithms are written.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/base/stop.hpp"
#include "sim/physics/vec3.hpp"

namespace orrery {

/// Room for as many keys and values as are sorted. Without it, a sort keeps some of its own.
struct SortRoom {
  std::uint64_t* keys = nullptr;
  std::uint32_t* values = nullptr;
};

/// What a back end supplies so that integrators and solvers are written once. Its models are Cpu
/// and Cuda. Work is queued in order; `download`, `reduce` and `wait` return once it is done.
///
/// - for_each(n, f) calls f(i) for i < n, in any order.
/// - for_each_long(n, operations, f) does so in pieces that can stop, for an f that takes so many.
/// - for_each_body(n, f, g) calls f(k) for k < 3n, which returns a first and a second number, and
///   then g(i, firsts, seconds) with the vectors of k = i, n + i and 2n + i, if g.wants them.
/// - reduce(n, identity, f, join) joins f(i) in an order that depends only on n and the device.
/// - sort_by_key(keys, values, n, bits, room) is stable, and looks at the keys' low bits.
/// - watch(flag) makes long work throw Interrupted once the flag is raised.
template <class D>
concept Device = requires(D& device, float* memory, std::span<float> host, std::uint64_t* keys,
                          std::uint32_t* values, const StopFlag& flag) {
  { D::is_gpu } -> std::convertible_to<bool>;
  { typename D::template Buffer<float>(1).data() } -> std::same_as<float*>;
  device.upload(memory, std::span<const float>(host));
  device.download(host, memory);
  device.copy(memory, memory, 1);
  device.clear(memory, 1);
  device.sort_by_key(keys, values, 1, 64, SortRoom{});
  device.watch(flag);
  device.wait();
};

template <class D, class T>
using Buffer = typename D::template Buffer<T>;

/// Makes a buffer hold at least `size` elements. Its contents are lost if it has to grow. One
/// that has grown gets some to spare, since a rank's number of bodies changes a little all the
/// time.
template <class AnyBuffer>
void reserve(AnyBuffer& buffer, std::size_t size) {
  if (size <= buffer.size()) return;
  const std::size_t spare = buffer.size() > 0 ? size / 16 : 0;
  buffer = {};
  buffer = AnyBuffer(size + spare);
}

/// What `for_each_body` does for body `i`.
template <class F, class G>
ORRERY_HOST_DEVICE void one_body(std::size_t count, std::size_t i, const F& f, const G& g) {
  const auto x = f(i), y = f(count + i), z = f(2 * count + i);
  const Vector3<decltype(x.first)> first{x.first, y.first, z.first};
  const Vector3<decltype(x.first)> second{x.second, y.second, z.second};
  if (g.wants(first, second)) g(i, first, second);
}

// For `reduce`.
struct Sum {
  ORRERY_HOST_DEVICE double operator()(double a, double b) const { return a + b; }
};
struct Greatest {
  ORRERY_HOST_DEVICE int operator()(int a, int b) const { return a > b ? a : b; }
};
template <class T>
struct Element {
  const T* values;
  ORRERY_HOST_DEVICE T operator()(std::size_t i) const { return values[i]; }
};

template <Device D, class T>
Buffer<D, T> to_device(D& device, const std::vector<T>& values) {
  Buffer<D, T> buffer(values.size());
  device.upload(buffer.data(), std::span<const T>(values));
  return buffer;
}

/// Into a buffer that is used again and again. Returns where the values now are.
template <Device D, class T>
T* upload_to(D& device, Buffer<D, T>& buffer, const std::vector<T>& values) {
  reserve(buffer, values.size());
  device.upload(buffer.data(), std::span<const T>(values));
  return buffer.data();
}

template <Device D, class T>
std::vector<T> to_host(D& device, const T* values, std::size_t count) {
  std::vector<T> copy(count);
  device.download(std::span<T>(copy), values);
  return copy;
}

}  // namespace orrery
