#include "labs/harness/gpu_memory.hpp"
#include "sim/cuda/device.cuh"

namespace orrery::lab {

std::shared_ptr<Cuda> open_gpu() { return std::make_shared<Cuda>(); }

std::shared_ptr<void> allocate_on(Cuda& /*device*/, std::size_t bytes) {
  const auto buffer = std::make_shared<gpu::Buffer<std::byte>>(bytes);
  return {buffer, buffer->data()};
}

void copy_on(Cuda& device, void* to, const void* from, std::size_t bytes) {
  device.copy(static_cast<std::byte*>(to), static_cast<const std::byte*>(from), bytes);
  device.wait();
}

void clear_on(Cuda& device, void* memory, std::size_t bytes) {
  gpu::check(cudaMemsetAsync(memory, 0, bytes, device.stream()), "clearing GPU memory");
  device.wait();
}

void wait_on(Cuda& device) { device.wait(); }

}  // namespace orrery::lab
