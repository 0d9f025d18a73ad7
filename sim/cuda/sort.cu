#include <cub/device/device_radix_sort.cuh>

#include "sim/cuda/device.cuh"

namespace orrery {

void Cuda::sort_by_key(std::uint64_t* keys, std::uint32_t* values, std::size_t count, int bits) {
  cub::DoubleBuffer<std::uint64_t> both_keys(keys, nullptr);
  cub::DoubleBuffer<std::uint32_t> both_values(values, nullptr);
  std::size_t work_bytes = 0;
  const auto sort = [&](void* work) {
    gpu::check(cub::DeviceRadixSort::SortPairs(work, work_bytes, both_keys, both_values,
                                               static_cast<int>(count), 0, bits, stream()),
               "sorting on the GPU");
  };
  sort(nullptr);  // only sets work_bytes

  const std::size_t padded = (count + 63) / 64 * 64;
  auto* spare_keys = static_cast<std::uint64_t*>(scratch(padded * 12 + work_bytes));
  auto* spare_values = reinterpret_cast<std::uint32_t*>(spare_keys + padded);
  both_keys.d_buffers[1] = spare_keys;
  both_values.d_buffers[1] = spare_values;
  sort(spare_values + padded);
  if (both_keys.Current() == keys) return;
  copy(keys, spare_keys, count);
  copy(values, spare_values, count);
}

}  // namespace orrery
