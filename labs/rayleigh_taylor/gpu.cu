#include "labs/rayleigh_taylor/kernels-inl.hpp"
#include "sim/cuda/device.cuh"

namespace orrery::lab::rayleigh_taylor {

template struct Kernels<Cuda, float>;
template struct Kernels<Cuda, double>;

}  // namespace orrery::lab::rayleigh_taylor
