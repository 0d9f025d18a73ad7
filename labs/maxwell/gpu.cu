#include "labs/maxwell/kernels-inl.hpp"
#include "sim/cuda/device.cuh"

namespace orrery::lab::maxwell {

template struct Kernels<Cuda, float>;
template struct Kernels<Cuda, double>;

}  // namespace orrery::lab::maxwell
