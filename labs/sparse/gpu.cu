#include "labs/sparse/kernels-inl.hpp"
#include "sim/cuda/device.cuh"

namespace orrery::lab::sparse {
namespace {

constexpr int threads = 256;

/// Still a thread for each row, but now a warp's 32 loads are neighbours and travel as one.
template <class Real>
__global__ void sliced_kernel(Sliced<Real> a, const Real* __restrict__ x, Real* __restrict__ y) {
  gpu::await_earlier_kernels();
  constexpr int height = Sliced<Real>::height;
  const int row = blockIdx.x * threads + threadIdx.x;
  if (row >= a.rows) return;
  const std::int64_t end = a.slice_start[row / height + 1];
  Real sum = 0;
  // Asking for several entries before using any hides the wait for memory.
  constexpr int batch = 8;
  for (auto first = a.slice_start[row / height] + row % height; first < end;
       first += batch * height) {
    int column[batch];
    Real value[batch];
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      const std::int64_t at = first + i * height;
      column[i] = at < end ? a.column[at] : 0;
      value[i] = at < end ? a.value[at] : 0;
    }
#pragma unroll
    for (int i = 0; i < batch; ++i) sum = fma(value[i], x[column[i]], sum);
  }
  y[row] = sum;
}

}  // namespace

template <class Real>
void multiply(Cuda& device, const Csr<Real>& a, const Real* x, Real* y) {
  row_by_row(device, a, x, y);
}

template <class Real>
void multiply(Cuda& device, const Sliced<Real>& a, const Real* x, Real* y) {
  device.launch(sliced_kernel<Real>, {gpu::blocks_for(a.rows, threads), threads}, a, x, y);
}

template void multiply(Cuda&, const Csr<float>&, const float*, float*);
template void multiply(Cuda&, const Csr<double>&, const double*, double*);
template void multiply(Cuda&, const Sliced<float>&, const float*, float*);
template void multiply(Cuda&, const Sliced<double>&, const double*, double*);
template struct Elementwise<Cuda, float>;
template struct Elementwise<Cuda, double>;

}  // namespace orrery::lab::sparse
