#pragma once

// The kernels that the CPU and the GPU share.

#include "labs/sparse/kernels.hpp"
#include "sim/physics/portable.hpp"

namespace orrery::lab::sparse {

/// On a GPU, neighbouring threads read addresses a whole row apart, which suits only short rows.
template <class D, class Real>
void row_by_row(D& device, Csr<Real> a, const Real* x, Real* y) {
  device.for_each(a.rows, [=] ORRERY_KERNEL(std::size_t row) {
    Real sum = 0;
    for (int at = a.row_start[row]; at < a.row_start[row + 1]; ++at) {
      sum += a.value[at] * x[a.column[at]];
    }
    y[row] = sum;
  });
}

template <class D, class Real>
void Elementwise<D, Real>::combine(D& device, std::size_t n, Real* out, Real a, const Real* x,
                                   Real b, const Real* y) {
  device.for_each(n, [=] ORRERY_KERNEL(std::size_t i) { out[i] = a * x[i] + b * y[i]; });
}

template <class D, class Real>
void Elementwise<D, Real>::product(D& device, std::size_t n, Real* out, const Real* x,
                                   const Real* y) {
  device.for_each(n, [=] ORRERY_KERNEL(std::size_t i) { out[i] = x[i] * y[i]; });
}

}  // namespace orrery::lab::sparse
