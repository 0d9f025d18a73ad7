#include "labs/matmul/product.hpp"

namespace orrery::lab::matmul {
namespace {

// A block of c that stays in the first-level cache while the rows of b stream past it.
constexpr int block_rows = 16;
template <class T>
constexpr int block_columns = 1024 / sizeof(T);

template <class T>
void multiply_block(const Product<T>& product, int top, int left) {
  const std::size_t n = product.n;
  const int rows = std::min(block_rows, product.rows - top);
  const int columns = std::min(block_columns<T>, product.n - left);
  alignas(64) T sums[block_rows][block_columns<T>] = {};
  for (std::size_t k = 0; k < n; ++k) {
    const T* b = product.b + k * n + left;
    for (int i = 0; i < rows; ++i) {
      const T a = product.a[(top + i) * n + k];
      for (int j = 0; j < columns; ++j) sums[i][j] += a * b[j];  // along a row, so it vectorises
    }
  }
  for (int i = 0; i < rows; ++i) std::copy_n(sums[i], columns, product.c + (top + i) * n + left);
}

}  // namespace

template <class T>
std::function<void()> multiplier(Cpu& device, std::string_view /*kernel*/, Product<T> product) {
  const int down = (product.rows + block_rows - 1) / block_rows;
  const int across = (product.n + block_columns<T> - 1) / block_columns<T>;
  const auto block = [=](std::size_t index) {
    const int number = static_cast<int>(index);
    multiply_block(product, number % down * block_rows, number / down * block_columns<T>);
  };
  return [=, &device] { device.for_each(down * across, block, 1); };
}

template std::function<void()> multiplier(Cpu&, std::string_view, Product<float>);
template std::function<void()> multiplier(Cpu&, std::string_view, Product<double>);
template std::function<void()> multiplier(Cpu&, std::string_view, Product<std::int64_t>);

}  // namespace orrery::lab::matmul
