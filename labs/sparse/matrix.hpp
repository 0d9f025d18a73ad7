#pragma once

#include <span>
#include <vector>

namespace orrery::lab::sparse {

/// In compressed sparse rows: row i holds the entries from row_start[i] up to row_start[i + 1], by
/// ascending column.
struct Matrix {
  int rows = 0, columns = 0;
  std::vector<int> row_start{0};
  std::vector<int> column;
  std::vector<double> value;

  int row_length(int row) const { return row_start[row + 1] - row_start[row]; }
  double at(int row, int wanted_column) const;
  bool is_symmetric() const;

  friend bool operator==(const Matrix&, const Matrix&) = default;
};

struct Entry {
  int row, column;
  double value;
};

/// Entries may come in any order, and those in one place are added.
Matrix assemble(int rows, int columns, std::vector<Entry> entries);

/// The seven-point stencil of −∇²u + wind · (∂/∂x + ∂/∂y + ∂/∂z) u in a cube of side³ points, with
/// upwind differences. `wind` is the Péclet number of a cell; 0 gives Poisson's equation.
Matrix convection_diffusion(int side, double wind);

struct RowSum {
  long double value = 0, magnitude = 0;  ///< Σ a x and Σ |a x|.
};

/// One entry of A·x in long double, with A rounded as the kernels have it.
template <class Real>
RowSum reference_row(const Matrix& matrix, int row, std::span<const Real> x) {
  RowSum sum;
  for (int at = matrix.row_start[row]; at < matrix.row_start[row + 1]; ++at) {
    const long double term =
        static_cast<long double>(static_cast<Real>(matrix.value[at])) * x[matrix.column[at]];
    sum.value += term;
    sum.magnitude += term < 0 ? -term : term;
  }
  return sum;
}

}  // namespace orrery::lab::sparse
