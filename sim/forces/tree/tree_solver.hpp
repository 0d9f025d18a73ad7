#pragma once

#include "sim/forces/solver.hpp"
#include "sim/forces/tree/octree.hpp"

namespace orrery::tree {

/// A back end supplies the hot loop, which fills Walk::out.
template <Device D, class Real>
using Walker = void (*)(D& device, const Walk<Real>& walk, Field field);

/// Barnes-Hut with quadrupoles, rebuilt for every evaluation, always in `fast` rounding.
template <Device D, class Real>
class TreeSolver final : public ForceSolver<Real> {
 public:
  TreeSolver(D& device, const ForceProblem<Real>& problem, double theta, Shape shape,
             Walker<D, Real> walker)
      : device_(device),
        problem_(problem),
        walker_(walker),
        tree_(device, problem.bodies.count, shape, theta),
        result_(problem.coordinates()) {}

  Accelerations<Real> accelerations(const Real* position) override {
    return {evaluate(position, Field::acceleration)};
  }

  double potential(const Real* position) override {
    const Real* of_body = evaluate(position, Field::potential);
    return device_.reduce(
        problem_.bodies.count, 0.0, [=] ORRERY_KERNEL(std::size_t i) { return -0.5 * of_body[i]; },
        [] ORRERY_HOST_DEVICE(double a, double b) { return a + b; });
  }

  std::vector<TreeCell> cells(const Real* position, std::size_t limit) override {
    tree_.build(problem_.at(position));
    return tree_.cubes(limit);
  }

 private:
  /// In the engine's units. Its power −3/2 is finite, and it is a normal `float`.
  static constexpr auto least_softening2 = static_cast<Real>(sizeof(Real) == 4 ? 1e-23 : 1e-37);

  const Real* evaluate(const Real* position, Field field) {
    Walk<Real> walk = tree_.build(problem_.at(position));
    walk.softening2 = std::max(problem_.bodies.softening2, least_softening2);
    walk.out = result_.data();
    walker_(device_, walk, field);
    return walk.out;
  }

  D& device_;
  ForceProblem<Real> problem_;
  Walker<D, Real> walker_;
  Octree<D, Real> tree_;
  Buffer<D, Real> result_;
};

}  // namespace orrery::tree
