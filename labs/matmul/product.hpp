#pragma once

#include <functional>
#include <string_view>

#include "labs/harness/processor.hpp"

namespace orrery::lab::matmul {

/// c = a·b, all stored row by row: b is n × n, and a and c have `rows` rows of n.
template <class T>
struct Product {
  const T *a, *b;
  T* c;
  int rows, n;
};

inline constexpr const char* global_memory = "global memory";
inline constexpr const char* shared_tiles = "shared tiles";
inline constexpr const char* register_tiles = "register tiles";
inline constexpr const char* cublas = "cuBLAS";

// Each returns a function that computes the product. All but cuBLAS add an entry's terms in the
// order of k: the CPU rounds each product before adding it, and the GPU fuses the two.
template <class T>
std::function<void()> multiplier(Cpu& device, std::string_view kernel, Product<T> product);
template <class T>
std::function<void()> multiplier(Cuda& device, std::string_view kernel, Product<T> product);

}  // namespace orrery::lab::matmul
