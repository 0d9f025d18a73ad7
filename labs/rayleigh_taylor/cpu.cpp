#include "labs/rayleigh_taylor/kernels-inl.hpp"

namespace orrery::lab::rayleigh_taylor {

template struct Kernels<Cpu, float>;
template struct Kernels<Cpu, double>;

}  // namespace orrery::lab::rayleigh_taylor
