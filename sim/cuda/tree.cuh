#pragma once

#include <memory>

#include "sim/cuda/device.cuh"
#include "sim/forces/solver.hpp"

namespace orrery::gpu {

template <class Real>
std::unique_ptr<ForceSolver<Real>> make_tree_solver(Cuda& device, const ForceProblem<Real>& problem,
                                                    double theta);

}  // namespace orrery::gpu
