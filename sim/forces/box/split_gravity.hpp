#pragma once

// Gravity in a box as its integrator sees it: a far part, which changes slowly, and a near one.

#include "sim/forces/box/whole_box.hpp"
#include "sim/forces/mutual_gravity.hpp"
#include "sim/forces/tree/own_range.hpp"

namespace orrery {

/// All is comoving, and the pulls are laid out like Bodies::position.
template <Device D, class Real>
class SplitGravity : public MutualGravity<D, Real> {
 public:
  using MutualGravity<D, Real>::MutualGravity;

  virtual void far_pulls(const Bodies<Real>& bodies, float* out) = 0;

  /// Only for a run with a tree. It sets the `targets`' entries alone, in the `near_unit`.
  virtual void near_pulls(const Bodies<Real>& bodies, const Targets& targets, float* out) = 0;
  virtual double near_unit() const = 0;
};

/// Each back end compiles it apart from its engine, from box_gravity.hpp. `range` is null unless
/// the box is divided among ranks.
template <class Real, Device D>
std::unique_ptr<MutualGravity<D, Real>> make_box_gravity(D& device, const Settings& settings,
                                                         WholeBox whole, tree::OwnRange* range);

}  // namespace orrery
