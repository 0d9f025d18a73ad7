#include <cub/device/device_radix_sort.cuh>

#include "sim/cuda/device.cuh"

namespace orrery {

void Cuda::sort_by_key(std::uint64_t* keys, std::uint32_t* values, std::size_t count, int bits,
                       SortRoom room) {
  cub::DoubleBuffer<std::uint64_t> both_keys(keys, nullptr);
  cub::DoubleBuffer<std::uint32_t> both_values(values, nullptr);
  std::size_t work_bytes = 0;
  const auto sort = [&](void* work) {
    gpu::check(cub::DeviceRadixSort::SortPairs(work, work_bytes, both_keys, both_values,
                                               static_cast<int>(count), 0, bits, stream()),
               "sorting on the GPU");
  };
  sort(nullptr);  // only sets work_bytes

  const std::size_t padded = room.keys != nullptr ? 0 : (count + 63) / 64 * 64;
  auto* own_keys = static_cast<std::uint64_t*>(scratch(padded * 12 + work_bytes));
  auto* own_values = reinterpret_cast<std::uint32_t*>(own_keys + padded);
  if (room.keys == nullptr) room = {own_keys, own_values};
  both_keys.d_buffers[1] = room.keys;
  both_values.d_buffers[1] = room.values;
  sort(own_values + padded);
  if (both_keys.Current() == keys) return;
  copy(keys, room.keys, count);
  copy(values, room.values, count);
}

}  // namespace orrery
