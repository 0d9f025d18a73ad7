#pragma once

// The tree as a run's gravity in open space.

#include "sim/forces/mutual_gravity.hpp"
#include "sim/forces/tree/tree_sum.hpp"

namespace orrery::tree {

template <Device D, class Real>
class TreeSolver final : public MutualGravity<D, Real> {
 public:
  TreeSolver(D& device, const Settings& settings, Shape shape, Walker<D, Real> walker,
             Walker<D, float> single_walker, OwnRange* range)
      : MutualGravity<D, Real>(device),
        sum_(device, workspace_, shape, settings.theta, walker,
             settings.precision == Precision::mixed ? single_walker : nullptr, range) {}

  void prepare(const Bodies<Real>& bodies) override {
    sum_.prepare(bodies);
    reserve(result_, std::size_t{3} * bodies.count);
  }

  Accelerations<Real> add(const ForceRequest<Real>& request,
                          Accelerations<Real> /*so_far*/) override {
    sum_.pulls(request.bodies, request, result_.data());
    return {result_.data()};
  }

  double potential(const Bodies<Real>& bodies) override { return sum_.potential(bodies); }

  int greatest(int value) override { return sum_.greatest(value); }

  std::vector<TreeCell> cells(const Bodies<Real>& bodies, std::size_t limit) override {
    return sum_.cells(bodies, limit);
  }

 private:
  Workspace<D> workspace_;
  TreeSum<D, Real> sum_;
  Buffer<D, Real> result_;
};

}  // namespace orrery::tree
