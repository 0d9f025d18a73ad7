#pragma once

#include <functional>

#include "labs/harness/processor.hpp"

namespace orrery::lab::sparse {

/// A Matrix in a processor's memory.
template <class Real>
struct Csr {
  int rows, columns, entries;
  const int *row_start, *column;
  const Real* value;
};

/// Sliced ELLPACK. Rows go in slices of a warp, padded with zeros to the slice's longest. A slice
/// stores the first entries of its rows side by side, then their second entries, and so on.
template <class Real>
struct Sliced {
  static constexpr int height = 32;
  int rows;
  const std::int64_t* slice_start;
  const int* column;
  const Real* value;
};

// y = A·x.
template <class Real>
void multiply(Cpu& device, const Csr<Real>& a, const Real* x, Real* y);
template <class Real>
void multiply(Cuda& device, const Csr<Real>& a, const Real* x, Real* y);
template <class Real>
void multiply(Cuda& device, const Sliced<Real>& a, const Real* x, Real* y);

template <class Real>
using Multiplier = std::function<void(const Real* x, Real* y)>;

template <class Real>
Multiplier<Real> cusparse_multiplier(Cuda& device, const Csr<Real>& a);

/// What the solvers need beyond the vector experiment's kernels. `out` may be one of the inputs.
template <class D, class Real>
struct Elementwise {
  /// out = a·x + b·y.
  static void combine(D& device, std::size_t n, Real* out, Real a, const Real* x, Real b,
                      const Real* y);
  /// outᵢ = xᵢ·yᵢ.
  static void product(D& device, std::size_t n, Real* out, const Real* x, const Real* y);
};

}  // namespace orrery::lab::sparse
