#include "labs/sparse/multiplier.hpp"

#include <algorithm>

namespace orrery::lab::sparse {
namespace {

template <class Real>
Csr<Real> in_rows(Workspace& workspace, const Matrix& matrix) {
  return {matrix.rows,
          matrix.columns,
          matrix.row_start.back(),
          workspace.input(matrix.row_start).device,
          workspace.input(matrix.column).device,
          workspace.input(std::vector<Real>(matrix.value.begin(), matrix.value.end())).device};
}

template <class Real>
Sliced<Real> in_slices(Workspace& workspace, const Matrix& matrix) {
  constexpr int height = Sliced<Real>::height;
  std::vector<std::int64_t> slice_start{0};
  for (int top = 0; top < matrix.rows; top += height) {
    std::int64_t longest = 0;
    for (int row = top; row < std::min(top + height, matrix.rows); ++row) {
      longest = std::max<std::int64_t>(longest, matrix.row_length(row));
    }
    slice_start.push_back(slice_start.back() + longest * height);
  }
  std::vector<int> column(slice_start.back());
  std::vector<Real> value(slice_start.back());
  for (int row = 0; row < matrix.rows; ++row) {
    std::int64_t to = slice_start[row / height] + row % height;
    for (int from = matrix.row_start[row]; from < matrix.row_start[row + 1]; ++from, to += height) {
      column[to] = matrix.column[from];
      value[to] = static_cast<Real>(matrix.value[from]);
    }
  }
  return {matrix.rows, workspace.input(std::move(slice_start)).device,
          workspace.input(std::move(column)).device, workspace.input(std::move(value)).device};
}

}  // namespace

template <class Real>
Multiplier<Real> multiplier(Workspace& workspace, std::string_view kernel, const Matrix& matrix) {
  return workspace.processor().visit([&]<class D>(D& device) {
    const auto reading = [&device](auto layout) -> Multiplier<Real> {
      return [&device, layout](const Real* x, Real* y) { multiply(device, layout, x, y); };
    };
    if constexpr (std::is_same_v<D, Cuda>) {
      if (kernel == cusparse) return cusparse_multiplier(device, in_rows<Real>(workspace, matrix));
      if (kernel == sliced_ell) return reading(in_slices<Real>(workspace, matrix));
    }
    return reading(in_rows<Real>(workspace, matrix));
  });
}

template Multiplier<float> multiplier(Workspace&, std::string_view, const Matrix&);
template Multiplier<double> multiplier(Workspace&, std::string_view, const Matrix&);

}  // namespace orrery::lab::sparse
