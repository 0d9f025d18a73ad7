#pragma once

// Memory, launches and reductions on the GPU.

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/cuda/runtime.cuh"
#include "sim/devices/device.hpp"
#include "sim/devices/hardware.hpp"
#include "sim/physics/vec3.hpp"

// A kernel's parameter that is marked so is never copied into local memory. Before Volta it may be.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define ORRERY_GRID_CONSTANT
#else
#define ORRERY_GRID_CONSTANT __grid_constant__
#endif

namespace orrery {
namespace gpu {

/// Every kernel given to Cuda::launch calls this before it touches memory. From Hopper on, a kernel
/// starts while the one before it still runs, which hides the gap between short launches.
__device__ inline void await_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

/// Lets the next kernel's blocks take their places, once every block has come this far or ended.
__device__ inline void admit_next_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

inline constexpr unsigned whole_warp = 0xffffffffU;
inline constexpr int elementwise_block = 128;

template <class F>
__global__ void for_each_kernel(std::size_t count, F f) {
  await_earlier_kernels();
  const std::size_t i = std::size_t{blockIdx.x} * elementwise_block + threadIdx.x;
  if (i < count) f(i);
}

inline constexpr int bodies_per_block = 32;

/// A thread for each coordinate, as in for_each; the three of a body meet in shared memory.
template <class F, class G>
__global__ void for_each_body_kernel(std::size_t count, F f, G g) {
  using Real = decltype(f(0).first);
  __shared__ Real firsts[3][bodies_per_block], seconds[3][bodies_per_block];
  await_earlier_kernels();
  const unsigned k = threadIdx.x;
  const std::size_t i = std::size_t{blockIdx.x} * bodies_per_block + k;
  if (i < count) {
    const auto result = f(threadIdx.y * count + i);
    firsts[threadIdx.y][k] = result.first;
    seconds[threadIdx.y][k] = result.second;
  }
  __syncthreads();
  if (i >= count || threadIdx.y > 0) return;
  const Vector3<Real> first{firsts[0][k], firsts[1][k], firsts[2][k]};
  const Vector3<Real> second{seconds[0][k], seconds[1][k], seconds[2][k]};
  if (g.wants(first, second)) g(i, first, second);
}

template <class F, class G>
struct OneBody {
  std::size_t count;
  F f;
  G g;

  __device__ void operator()(std::size_t i) const { one_body(count, i, f, g); }
};

template <class F>
struct Shifted {
  F f;
  std::size_t first;

  __device__ void operator()(std::size_t i) const { f(first + i); }
};

/// Joins one value from each thread of a block, in a fixed order; thread 0 gets the result.
template <int threads, class T, class Join>
__device__ T join_block(T value, const Join& join) {
  __shared__ alignas(T) std::byte storage[threads * sizeof(T)];
  T* values = reinterpret_cast<T*>(storage);
  for (unsigned half = threads / 2; half > 0; half /= 2) {
    if (threadIdx.x >= half && threadIdx.x < 2 * half) values[threadIdx.x] = value;
    __syncthreads();
    if (threadIdx.x < half) value = join(value, values[threadIdx.x + half]);
  }
  return value;
}

/// Each thread begins with a value of its own. nvcc 13.0 may take a copy of `identity` for the
/// parameter itself throughout a loop, which leaves only the last value in the result.
template <class T, class F, class Join>
__global__ void reduce_kernel(std::size_t count, T identity, F f, Join join, T* block_results) {
  await_earlier_kernels();
  const std::size_t stride = std::size_t{gridDim.x} * elementwise_block;
  const std::size_t first = blockIdx.x * elementwise_block + threadIdx.x;
  T result = first < count ? join(identity, f(first)) : identity;
  for (std::size_t i = first + stride; i < count; i += stride) result = join(result, f(i));
  result = join_block<elementwise_block>(result, join);
  if (threadIdx.x == 0) block_results[blockIdx.x] = result;
}

inline unsigned blocks_for(std::size_t items, std::size_t per_block) {
  return static_cast<unsigned>((items + per_block - 1) / per_block);
}

struct LaunchShape {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;  ///< The device's own unless given.
};

}  // namespace gpu

/// The Device that is a stream of its own on the chosen GPU. Throws InputError if there is none.
class Cuda {
 public:
  static constexpr bool is_gpu = true;

  template <class T>
  using Buffer = gpu::Buffer<T>;

  Cuda();

  const GpuInfo& card() const { return gpu_survey().gpus.front(); }
  cudaStream_t stream() const { return stream_.get(); }
  void watch(const StopFlag& flag) { stop_ = &flag; }
  void wait() const { gpu::check(cudaStreamSynchronize(stream()), "computing on the GPU"); }

  /// Goes between the launches of long work. Keeps at most two of them queued, so that a raised
  /// stop flag takes effect within milliseconds.
  void pace(cudaStream_t launched_on = nullptr);

  /// How many interactions of `flops` operations make a launch of a few milliseconds.
  template <class Real>
  double interactions_per_launch(double flops) const {
    constexpr double seconds = 0.003;
    return seconds * (sizeof(Real) == 4 ? card().peak_single_flops : card().peak_double_flops) /
           flops;
  }

  template <class... Parameters, class... Arguments>
  void launch(void (*kernel)(Parameters...), const gpu::LaunchShape& shape,
              const Arguments&... arguments) const {
    cudaLaunchAttribute overlap{};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{shape.grid,         shape.block,
                                    shape.shared_bytes, shape.stream ? shape.stream : stream(),
                                    &overlap,           overlap_launches_ ? 1U : 0U};
    gpu::check(cudaLaunchKernelEx(&config, kernel, arguments...), "launching a GPU kernel");
  }

  /// For blocks that wait for each other, so at most one for each multiprocessor.
  template <class Job>
  void launch_together(void (*kernel)(Job), const gpu::LaunchShape& shape, Job job) const {
    void* arguments = &job;
    const void* code = reinterpret_cast<void*>(kernel);
    // Maxwell has no cooperative launch, but it starts a block on each multiprocessor all the same.
    gpu::check(card().capability_major >= 6
                   ? cudaLaunchCooperativeKernel(code, shape.grid, shape.block, &arguments,
                                                 shape.shared_bytes, stream())
                   : cudaLaunchKernel(code, shape.grid, shape.block, &arguments, shape.shared_bytes,
                                      stream()),
               "launching a GPU kernel");
  }

  template <class F>
  void for_each(std::size_t count, const F& f, std::size_t /*grain*/ = 0) const {
    if (count == 0) return;
    launch(gpu::for_each_kernel<F>,
           {gpu::blocks_for(count, gpu::elementwise_block), gpu::elementwise_block}, count, f);
  }

  template <class F, class G>
  void for_each_body(std::size_t count, const F& f, const G& g) const {
    // Once the bodies alone fill the card, threads that wait for each other only cost time.
    if (count == 0 || count >= std::size_t{2048} * card().multiprocessors) {
      return for_each(count, gpu::OneBody<F, G>{count, f, g});
    }
    launch(gpu::for_each_body_kernel<F, G>,
           {gpu::blocks_for(count, gpu::bodies_per_block), {gpu::bodies_per_block, 3}}, count, f,
           g);
  }

  template <class F>
  void for_each_long(std::size_t count, double operations, const F& f) {
    const double enough_to_fill = 256.0 * card().multiprocessors;
    const auto piece = static_cast<std::size_t>(
        std::max(enough_to_fill, interactions_per_launch<double>(operations + 1)));
    for (std::size_t first = 0; first < count; first += piece) {
      if (first > 0) pace();
      for_each(std::min(piece, count - first), gpu::Shifted<F>{f, first});
    }
  }

  /// `join` runs on the host as well.
  template <class T, class F, class Join>
  T reduce(std::size_t count, const T& identity, const F& f, const Join& join) {
    if (count == 0) return identity;
    const unsigned blocks = std::min<unsigned>(gpu::blocks_for(count, gpu::elementwise_block),
                                               8 * card().multiprocessors);
    T* results = static_cast<T*>(scratch(blocks * sizeof(T)));
    launch(gpu::reduce_kernel<T, F, Join>, {blocks, gpu::elementwise_block}, count, identity, f,
           join, results);
    std::vector<T> parts(blocks);
    download(std::span<T>(parts), results);
    T result = identity;
    for (const T& part : parts) result = join(result, part);
    return result;
  }

  void sort_by_key(std::uint64_t* keys, std::uint32_t* values, std::size_t count, int bits,
                   SortRoom room = {});

  template <class T>
  void copy(T* to, const T* from, std::size_t count) const {
    gpu::check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, stream()),
               "copying GPU memory");
  }
  template <class T>
  void clear(T* numbers, std::size_t count, int byte = 0) const {
    if (count == 0) return;
    gpu::check(cudaMemsetAsync(numbers, byte, count * sizeof(T), stream()), "clearing GPU memory");
  }
  template <class T>
  void upload(T* to, std::span<const T> from) const {
    copy(to, from.data(), from.size());
    wait();
  }
  template <class T>
  void download(std::span<T> to, const T* from) const {
    copy(to.data(), from, to.size());
    wait();
  }

  /// Device memory that is valid until the next call that needs some.
  void* scratch(std::size_t bytes);

 private:
  gpu::Stream stream_;
  gpu::Event latest_launch_, earlier_launch_;
  gpu::Buffer<std::byte> scratch_;
  bool overlap_launches_ = false;
  const StopFlag* stop_ = &never_stop;
};

static_assert(Device<Cuda>);

}  // namespace orrery
