#include "labs/sparse/matrix.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace orrery::lab::sparse {

double Matrix::at(int row, int wanted_column) const {
  const auto end = column.begin() + row_start[row + 1];
  const auto found = std::lower_bound(column.begin() + row_start[row], end, wanted_column);
  return found != end && *found == wanted_column ? value[found - column.begin()] : 0;
}

bool Matrix::is_symmetric() const {
  if (rows != columns) return false;
  for (int row = 0; row < rows; ++row) {
    for (int i = row_start[row]; i < row_start[row + 1]; ++i) {
      if (value[i] != at(column[i], row)) return false;
    }
  }
  return true;
}

Matrix assemble(int rows, int columns, std::vector<Entry> entries) {
  const auto place = [](const Entry& entry) { return std::pair(entry.row, entry.column); };
  std::ranges::stable_sort(entries, {}, place);
  Matrix matrix{rows, columns, std::vector<int>(rows + 1)};
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (i > 0 && place(entries[i]) == place(entries[i - 1])) {
      matrix.value.back() += entries[i].value;
      continue;
    }
    ++matrix.row_start[entries[i].row + 1];
    matrix.column.push_back(entries[i].column);
    matrix.value.push_back(entries[i].value);
  }
  std::partial_sum(matrix.row_start.begin(), matrix.row_start.end(), matrix.row_start.begin());
  return matrix;
}

Matrix convection_diffusion(int side, double wind) {
  const int plane = side * side;
  Matrix matrix{plane * side, plane * side};
  matrix.column.reserve(std::size_t{7} * matrix.rows);
  matrix.value.reserve(std::size_t{7} * matrix.rows);
  for (int row = 0; row < matrix.rows; ++row) {
    const auto add = [&](int column, double value) {
      matrix.column.push_back(column);
      matrix.value.push_back(value);
    };
    for (const int stride : {plane, side, 1}) {
      if (row / stride % side > 0) add(row - stride, -1 - wind);
    }
    add(row, 6 + 3 * wind);
    for (const int stride : {1, side, plane}) {
      if (row / stride % side < side - 1) add(row + stride, -1);
    }
    matrix.row_start.push_back(static_cast<int>(matrix.column.size()));
  }
  return matrix;
}

}  // namespace orrery::lab::sparse
