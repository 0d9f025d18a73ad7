#include "labs/harness/cublas.cuh"
#include "labs/matmul/kernels.cuh"

namespace orrery::lab::matmul {
namespace {

template <class T>
std::function<void()> own(Cuda& device, void (*kernel)(Product<T>), int tile, unsigned side,
                          Product<T> product) {
  const dim3 grid(gpu::blocks_for(product.n, tile), gpu::blocks_for(product.rows, tile));
  return [=, &device] { device.launch(kernel, {grid, {side, side}}, product); };
}

/// cuBLAS stores columns, so it sees every matrix transposed, and is asked for cᵀ = bᵀ·aᵀ.
template <class Real>
std::function<void()> with_cublas(Cuda& device, Product<Real> p) {
  const auto gemm = for_precision<Real>(ORRERY_CUBLAS(cublasSgemm), ORRERY_CUBLAS(cublasDgemm));
  return [=, handle = open_cublas(device)] {
    const Real one = 1;
    const Real zero = 0;
    check(gemm(handle.get(), CUBLAS_OP_N, CUBLAS_OP_N, p.n, p.rows, p.n, &one, p.b, p.n, p.a, p.n,
               &zero, p.c, p.n));
  };
}

}  // namespace

template <class T>
std::function<void()> multiplier(Cuda& device, std::string_view kernel, Product<T> product) {
  if constexpr (std::is_floating_point_v<T>) {
    if (kernel == cublas) return with_cublas(device, product);
  }
  if (kernel == register_tiles) {
    return own(device, with_register_tiles<T>, large_tile, team, product);
  }
  return own(device, kernel == shared_tiles ? with_shared_tiles<T> : from_global_memory<T>,
             small_tile, small_tile, product);
}

template std::function<void()> multiplier(Cuda&, std::string_view, Product<float>);
template std::function<void()> multiplier(Cuda&, std::string_view, Product<double>);
template std::function<void()> multiplier(Cuda&, std::string_view, Product<std::int64_t>);

}  // namespace orrery::lab::matmul
