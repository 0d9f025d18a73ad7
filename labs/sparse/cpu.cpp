#include "labs/sparse/kernels-inl.hpp"

namespace orrery::lab::sparse {

template <class Real>
void multiply(Cpu& device, const Csr<Real>& a, const Real* x, Real* y) {
  row_by_row(device, a, x, y);
}

template void multiply(Cpu&, const Csr<float>&, const float*, float*);
template void multiply(Cpu&, const Csr<double>&, const double*, double*);
template struct Elementwise<Cpu, float>;
template struct Elementwise<Cpu, double>;

}  // namespace orrery::lab::sparse
