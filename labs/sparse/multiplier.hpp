#pragma once

#include <string_view>

#include "labs/harness/study.hpp"
#include "labs/sparse/kernels.hpp"
#include "labs/sparse/matrix.hpp"

namespace orrery::lab::sparse {

inline constexpr const char* thread_per_row = "thread per row";
inline constexpr const char* sliced_ell = "sliced ELL";
inline constexpr const char* cusparse = "cuSPARSE";

/// Adds the matrix to the workspace's inputs, in the layout that `kernel` reads.
template <class Real>
Multiplier<Real> multiplier(Workspace& workspace, std::string_view kernel, const Matrix& matrix);

template <class Real>
Cost product_cost(const Matrix& matrix) {
  const auto entries = static_cast<double>(matrix.value.size());
  return {2 * entries, (entries + matrix.rows) * (sizeof(Real) + sizeof(int)) +
                           static_cast<double>(matrix.columns) * sizeof(Real)};
}

}  // namespace orrery::lab::sparse
