#include "sim/cuda/gravity.cuh"
#include "sim/cuda/persistent_steps.cuh"
#include "sim/engine/device_engine.hpp"
#include "sim/model/memory.hpp"
#include "sim/ranks/device_backend.hpp"

namespace orrery {

namespace gpu {
namespace {

std::size_t free_memory() {
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  check(cudaMemGetInfo(&free_bytes, &total_bytes), "asking for the GPU's free memory");
  return free_bytes;
}

}  // namespace

std::unique_ptr<Engine> make_engine(const Settings& settings, const State& state) {
  require_gpu_room(settings, std::ssize(state.mass), free_memory());
  try {
    return make_device_engine(Cuda(), settings, state);
  } catch (const OutOfMemory&) {
    refuse_for_gpu(settings, std::ssize(state.mass), free_memory());
  }
}

std::unique_ptr<Backend> make_backend(const Settings& settings) {
  return make_device_backend(Cuda(), settings);
}

}  // namespace gpu
}  // namespace orrery
