#include "labs/maxwell/kernels-inl.hpp"

namespace orrery::lab::maxwell {

template struct Kernels<Cpu, float>;
template struct Kernels<Cpu, double>;

}  // namespace orrery::lab::maxwell
