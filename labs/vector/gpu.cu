#include "labs/harness/cublas.cuh"
#include "labs/harness/kernel_tools.cuh"
#include "labs/vector/operations.hpp"

namespace orrery::lab::vectors {
namespace {

constexpr int threads = 256;

struct Add {
  template <class Real>
  __device__ Real operator()(Real a, Real b) const {
    return a + b;
  }
};

__device__ std::size_t thread_number() { return std::size_t{blockIdx.x} * threads + threadIdx.x; }

/// Memory is slow to answer, so its full rate needs many bytes on their way: 16 for each load.
template <class Real>
__global__ void axpy_kernel(std::size_t n, Real a, const Real* x, Real* y) {
  gpu::await_earlier_kernels();
  constexpr int size = Packet<Real>::size;
  const std::size_t first = thread_number() * size;
  if (first + size > n) {
    for (std::size_t i = first; i < n; ++i) y[i] = fused(a, x[i], y[i]);
    return;
  }
  const Packet<Real> xs = load_packet(x + first);
  Packet<Real> ys = load_packet(y + first);
  for (int i = 0; i < size; ++i) ys.values[i] = fused(a, xs.values[i], ys.values[i]);
  *reinterpret_cast<Packet<Real>*>(y + first) = ys;
}

/// Each thread strides through the vectors, and then each block adds up its threads' sums as a
/// tree.
template <class Real>
__global__ void dot_kernel(std::size_t n, const Real* x, const Real* y, Real* block_sums) {
  gpu::await_earlier_kernels();
  constexpr int size = Packet<Real>::size;
  const std::size_t stride = std::size_t{gridDim.x} * threads * size;
  Real sum = 0;
  std::size_t first = thread_number() * size;
  for (; first + size <= n; first += stride) {
    const Packet<Real> xs = load_packet(x + first);
    const Packet<Real> ys = load_packet(y + first);
    for (int i = 0; i < size; ++i) sum = fused(xs.values[i], ys.values[i], sum);
  }
  for (std::size_t i = first; i < n; ++i) sum = fused(x[i], y[i], sum);
  sum = gpu::join_block<threads>(sum, Add{});
  if (threadIdx.x == 0) block_sums[blockIdx.x] = sum;
}

/// Blocks cannot wait for each other, so a second launch of one block adds up their sums.
template <class Real>
__global__ void total_kernel(unsigned count, const Real* block_sums, Real* total) {
  gpu::await_earlier_kernels();
  Real sum = 0;
  for (unsigned i = threadIdx.x; i < count; i += threads) sum += block_sums[i];
  sum = gpu::join_block<threads>(sum, Add{});
  if (threadIdx.x == 0) *total = sum;
}

}  // namespace

template <class Real>
void axpy(Cuda& device, std::size_t n, Real a, const Real* x, Real* y) {
  const unsigned blocks = gpu::blocks_for(n, threads * Packet<Real>::size);
  device.launch(axpy_kernel<Real>, {blocks, threads}, n, a, x, y);
}

template <class Real>
Real dot(Cuda& device, std::size_t n, const Real* x, const Real* y) {
  const GpuInfo& card = device.card();
  const unsigned resident = card.multiprocessors * (card.max_threads_per_multiprocessor / threads);
  const unsigned blocks = std::min(gpu::blocks_for(n, threads * Packet<Real>::size), resident);
  Real* sums = static_cast<Real*>(device.scratch((blocks + 1) * sizeof(Real)));
  device.launch(dot_kernel<Real>, {blocks, threads}, n, x, y, sums);
  device.launch(total_kernel<Real>, {1, threads}, blocks, sums, sums + blocks);
  Real total = 0;
  device.download(std::span(&total, 1), sums + blocks);
  return total;
}

template <class Real>
Operations<Real> cublas_operations(Cuda& device) {
  const auto handle = open_cublas(device);
  const auto add = for_precision<Real>(ORRERY_CUBLAS(cublasSaxpy), ORRERY_CUBLAS(cublasDaxpy));
  const auto sum = for_precision<Real>(ORRERY_CUBLAS(cublasSdot), ORRERY_CUBLAS(cublasDdot));
  return {[=](std::size_t n, Real a, const Real* x, Real* y) {
            check(add(handle.get(), static_cast<int>(n), &a, x, 1, y, 1));
          },
          [=](std::size_t n, const Real* x, const Real* y) {
            Real total = 0;
            check(sum(handle.get(), static_cast<int>(n), x, 1, y, 1, &total));
            return total;
          }};
}

template void axpy(Cuda&, std::size_t, float, const float*, float*);
template void axpy(Cuda&, std::size_t, double, const double*, double*);
template float dot(Cuda&, std::size_t, const float*, const float*);
template double dot(Cuda&, std::size_t, const double*, const double*);
template Operations<float> cublas_operations(Cuda&);
template Operations<double> cublas_operations(Cuda&);

}  // namespace orrery::lab::vectors
