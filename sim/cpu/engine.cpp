#include "sim/cpu/direct.hpp"
#include "sim/cpu/tree.hpp"
#include "sim/engine/device_engine.hpp"

namespace orrery {

template <class Real>
std::unique_ptr<ForceSolver<Real>> make_solver(Cpu& device, const ForceProblem<Real>& problem,
                                               const Settings& settings) {
  if (settings.solver == SolverKind::tree)
    return cpu::make_tree_solver(device, problem, settings.theta);
  return cpu::make_direct_solver(device, problem, settings.kernel);
}

std::unique_ptr<Engine> cpu::make_engine(const Settings& settings, const State& state) {
  const int threads = settings.kernel == Kernel::serial ? 1 : static_cast<int>(settings.threads);
  return make_device_engine(Cpu(threads), settings, state);
}

}  // namespace orrery
