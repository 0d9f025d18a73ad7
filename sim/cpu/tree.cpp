#include "sim/cpu/tree.hpp"

#include "sim/cpu/tree_walk.hpp"
#include "sim/forces/tree/tree_solver.hpp"

namespace orrery::cpu {
namespace {

template <class Real>
void walk_tree(Cpu& device, const tree::Walk<Real>& walk, tree::Field field) {
  const GroupWalker<Real> walk_group = best_group_walker<Real>();
  device.run_tasks(walk.group_count,
                   [&](std::size_t group) { walk_group(walk, field, walk.groups[group]); });
}

}  // namespace

template <class Real>
std::unique_ptr<ForceSolver<Real>> make_tree_solver(Cpu& device, const ForceProblem<Real>& problem,
                                                    double theta) {
  constexpr tree::Shape shape{.leaf = 16, .group = largest_group, .region = 2048};
  return std::make_unique<tree::TreeSolver<Cpu, Real>>(device, problem, theta, shape,
                                                       walk_tree<Real>);
}

template std::unique_ptr<ForceSolver<float>> make_tree_solver(Cpu&, const ForceProblem<float>&,
                                                              double);
template std::unique_ptr<ForceSolver<double>> make_tree_solver(Cpu&, const ForceProblem<double>&,
                                                               double);

}  // namespace orrery::cpu
