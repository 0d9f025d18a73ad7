// The GPU's part of sim/ensembles/planet_loop.hpp: a system in each thread.

#include "sim/cuda/ensemble.cuh"
#include "sim/ensembles/planet_loop.hpp"

namespace orrery {
namespace {

constexpr int systems_per_block = 64;

template <int capacity, bool unrolled, bool megno, bool guarded>
__global__ void __launch_bounds__(systems_per_block)
    planet_loop_kernel(const ORRERY_GRID_CONSTANT ensemble::Launch launch) {
  gpu::await_earlier_kernels();
  const std::size_t k = std::size_t{blockIdx.x} * systems_per_block + threadIdx.x;
  ensemble::PlanetLoop<double, kepler::Quickly, capacity, unrolled, megno, guarded>(launch, k)
      .run();
}

/// The smallest that holds the planets. Past 255 registers they are in local memory.
template <bool guarded>
auto planet_loop_for(const ensemble::Model& model) {
  constexpr int most = ensemble::most_bodies_in_thread - 1;
  const int planets = model.bodies - 1;
  if (model.megno) {
    return planets <= 2   ? planet_loop_kernel<2, true, true, guarded>
           : planets <= 4 ? planet_loop_kernel<4, true, true, guarded>
                          : planet_loop_kernel<most, false, true, guarded>;
  }
  return planets <= 2   ? planet_loop_kernel<2, true, false, guarded>
         : planets <= 4 ? planet_loop_kernel<4, true, false, guarded>
         : planets <= 8 ? planet_loop_kernel<8, true, false, guarded>
                        : planet_loop_kernel<most, false, false, guarded>;
}

}  // namespace

void step_planets(Cuda& device, const ensemble::Launch& launch) {
  const ensemble::Model& model = launch.model;
  device.launch(model.is_guarded() ? planet_loop_for<true>(model) : planet_loop_for<false>(model),
                {gpu::blocks_for(launch.count, systems_per_block), systems_per_block}, launch);
}

}  // namespace orrery
