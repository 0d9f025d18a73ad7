#include "sim/cuda/device.cuh"

#include <utility>

namespace orrery {
namespace {

__global__ void empty_kernel() {}

}  // namespace

Cuda::Cuda() {
  if (!gpu_survey().usable()) throw InputError("no GPU: " + gpu_survey().why_none);
  stream_ = gpu::make_stream();
  latest_launch_ = gpu::make_event();
  earlier_launch_ = gpu::make_event();
  // Code compiled for an older GPU runs on a newer one, but lacks await_earlier_kernels.
  cudaFuncAttributes code{};
  gpu::check(cudaFuncGetAttributes(&code, empty_kernel), "starting the GPU");
  overlap_launches_ = code.ptxVersion >= 90;
}

void Cuda::pace(cudaStream_t launched_on) {
  std::swap(latest_launch_, earlier_launch_);
  gpu::check(cudaEventRecord(latest_launch_.get(), launched_on ? launched_on : stream()),
             "computing on the GPU");
  gpu::check(cudaEventSynchronize(earlier_launch_.get()), "computing on the GPU");
  if (!*stop_) return;
  gpu::check(cudaEventSynchronize(latest_launch_.get()), "computing on the GPU");
  throw Interrupted();
}

void* Cuda::scratch(std::size_t bytes) {
  if (bytes > scratch_.size()) {
    wait();
    scratch_ = {};
    scratch_ = gpu::Buffer<std::byte>(bytes);
  }
  return scratch_.data();
}

}  // namespace orrery
