// Steps each member of an ensemble in a thread of the GPU.

#include "sim/cuda/ensemble.cuh"
#include "sim/devices/atomic.hpp"
#include "sim/ensembles/device_slots.hpp"

namespace orrery {
namespace {

constexpr unsigned threads_in_turns = 32;

/// Each warp takes some of the listed members. While they are few, they are spread over so many
/// `warps`, so that fewer wait for each other's branches.
template <int capacity>
__global__ void __launch_bounds__(threads_in_turns)
    turns_kernel(const ORRERY_GRID_CONSTANT ensemble::Launch launch, unsigned warps) {
  gpu::await_earlier_kernels();
  const unsigned count = launch.turns[0];
  const unsigned together = min((count + warps - 1) / warps, threads_in_turns);
  const unsigned place = blockIdx.x * together + threadIdx.x;
  if (threadIdx.x >= together || place >= count) return;
  // This is local memory, which is interleaved between threads.
  double workspace[capacity];
  ensemble::SystemRun::take_turn(launch, launch.turns[1 + place], workspace);
}

}  // namespace

/// The members that the PlanetLoop has let go are listed first, so that they fill whole warps.
void take_turns(Cuda& device, const ensemble::Launch& launch) {
  device.for_each(1, [=] ORRERY_KERNEL(std::size_t) { launch.turns[0] = 0; });
  device.for_each(launch.count, [=] ORRERY_KERNEL(std::size_t k) {
    if (ensemble::SystemRun::has_turn(launch, k))
      launch.turns[1 + fetch_add(launch.turns[0], 1U)] = static_cast<std::uint32_t>(k);
  });
  // The driver sets local memory aside for as many threads as the card can hold, so a launch asks
  // for little more than it needs.
  const int needed = ensemble::workspace_size(launch.model);
  const auto kernel =
      needed <= 1024 ? turns_kernel<1024> : turns_kernel<ensemble::largest_workspace>;
  const auto warps = static_cast<unsigned>(4 * device.card().multiprocessors);
  const unsigned blocks = std::max(gpu::blocks_for(launch.count, threads_in_turns), warps);
  device.launch(kernel, {blocks, threads_in_turns}, launch, warps);
}

std::unique_ptr<ensemble::MemberSlots> gpu::make_slots(const ensemble::Model& model,
                                                       const Settings& settings,
                                                       std::size_t count) {
  return std::make_unique<ensemble::DeviceSlots<Cuda>>(Cuda(), model, settings, count);
}

}  // namespace orrery
