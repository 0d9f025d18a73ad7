#pragma once

#include <memory>

#include "sim/cpu/device.hpp"
#include "sim/forces/solver.hpp"

namespace orrery::cpu {

template <class Real>
std::unique_ptr<ForceSolver<Real>> make_tree_solver(Cpu& device, const ForceProblem<Real>& problem,
                                                    double theta);

}  // namespace orrery::cpu
