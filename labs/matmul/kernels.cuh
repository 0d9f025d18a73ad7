#pragma once

// One product three times over. Each kernel fetches fewer numbers per multiply-add than the last.

#include "labs/harness/kernel_tools.cuh"
#include "labs/matmul/product.hpp"
#include "sim/cuda/device.cuh"

namespace orrery::lab::matmul {

/// Tiles may overhang a matrix, which then reads as zeros.
template <class T>
__device__ T entry_or_zero(const T* matrix, int rows, int columns, int row, int column) {
  return row < rows && column < columns ? matrix[row * columns + column] : T{0};
}

inline constexpr int small_tile = 32;

/// A thread for each entry of c: two loads from global memory for every multiply-add.
template <class T>
__global__ void from_global_memory(Product<T> p) {
  gpu::await_earlier_kernels();
  const int row = blockIdx.y * small_tile + threadIdx.y;
  const int column = blockIdx.x * small_tile + threadIdx.x;
  if (row >= p.rows || column >= p.n) return;
  T sum = 0;
  for (int k = 0; k < p.n; ++k) sum = fused(p.a[row * p.n + k], p.b[k * p.n + column], sum);
  p.c[row * p.n + column] = sum;
}

/// The block copies a tile each of a and b into shared memory, where 32 threads use every number.
template <class T>
__global__ void with_shared_tiles(Product<T> p) {
  gpu::await_earlier_kernels();
  __shared__ T a[small_tile][small_tile];
  __shared__ T b[small_tile][small_tile];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int row = blockIdx.y * small_tile + y;
  const int column = blockIdx.x * small_tile + x;
  T sum = 0;
  for (int start = 0; start < p.n; start += small_tile) {
    a[y][x] = entry_or_zero(p.a, p.rows, p.n, row, start + x);
    b[y][x] = entry_or_zero(p.b, p.n, p.n, start + y, column);
    __syncthreads();  // the tiles are whole
    for (int k = 0; k < small_tile; ++k) sum = fused(a[y][k], b[k][x], sum);
    __syncthreads();  // and nobody still reads them
  }
  if (row < p.rows && column < p.n) p.c[row * p.n + column] = sum;
}

inline constexpr int team = 16;  ///< A block has team × team threads.
inline constexpr int patch = 8;  ///< A thread has patch × patch entries of c.
inline constexpr int depth = 8;  ///< How far along k a pair of tiles reaches.
inline constexpr int team_threads = team * team;
inline constexpr int large_tile = team * patch;

/// Where in the tile a thread has its i-th row or column. Threads take turns, a packet each, so
/// that a warp reads shared memory without bank conflicts.
template <class T>
__device__ int place_in_tile(int thread, int i) {
  constexpr int size = Packet<T>::size;
  return (i / size * team + thread) * size + i % size;
}

template <class T>
__device__ void load_patch(const T* tile_row, int thread, T (&values)[patch]) {
#pragma unroll
  for (int i = 0; i < patch; i += Packet<T>::size) {
    const Packet<T> packet = load_packet(tile_row + place_in_tile<T>(thread, i));
#pragma unroll
    for (int j = 0; j < Packet<T>::size; ++j) values[i + j] = packet.values[j];
  }
}

/// Each thread keeps 64 sums in registers, so 16 numbers from shared memory feed 64 multiply-adds.
/// There are two sets of tiles: the next is on its way from global memory while this one is used.
/// Floats leave enough registers for two blocks on a multiprocessor.
template <class T>
__global__ void __launch_bounds__(team_threads, sizeof(T) == 4 ? 2 : 1)
    with_register_tiles(Product<T> p) {
  gpu::await_earlier_kernels();
  constexpr int loads = large_tile * depth / team_threads;
  // a is stored transposed, and padded so that storing it meets no bank conflicts.
  __shared__ alignas(16) T a[2][depth][large_tile + Packet<T>::size];
  __shared__ alignas(16) T b[2][depth][large_tile];
  const int top = blockIdx.y * large_tile;
  const int left = blockIdx.x * large_tile;
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int thread = y * team + x;

  T next_a[loads];
  T next_b[loads];
  const auto fetch = [&](int start) {
#pragma unroll
    for (int i = 0; i < loads; ++i) {
      const unsigned at = i * team_threads + thread;
      next_a[i] = entry_or_zero(p.a, p.rows, p.n, top + at / depth, start + at % depth);
      next_b[i] = entry_or_zero(p.b, p.n, p.n, start + at / large_tile, left + at % large_tile);
    }
  };

  T sums[patch][patch] = {};
  fetch(0);
  for (int start = 0, set = 0; start < p.n; start += depth, set = 1 - set) {
#pragma unroll
    for (int i = 0; i < loads; ++i) {
      const unsigned at = i * team_threads + thread;
      a[set][at % depth][at / depth] = next_a[i];
      b[set][at / large_tile][at % large_tile] = next_b[i];
    }
    __syncthreads();
    fetch(start + depth);
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      T from_a[patch];
      T from_b[patch];
      load_patch(a[set][k], y, from_a);
      load_patch(b[set][k], x, from_b);
#pragma unroll
      for (int i = 0; i < patch; ++i) {
#pragma unroll
        for (int j = 0; j < patch; ++j) sums[i][j] = fused(from_a[i], from_b[j], sums[i][j]);
      }
    }
  }

#pragma unroll
  for (int i = 0; i < patch; ++i) {
#pragma unroll
    for (int j = 0; j < patch; ++j) {
      const int row = top + place_in_tile<T>(y, i);
      const int column = left + place_in_tile<T>(x, j);
      if (row < p.rows && column < p.n) p.c[row * p.n + column] = sums[i][j];
    }
  }
}

}  // namespace orrery::lab::matmul
