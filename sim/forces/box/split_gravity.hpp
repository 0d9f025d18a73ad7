#pragma once

// Gravity in a box as its integrator sees it: a far part, which changes slowly, and a near one.

#include <array>

#include "sim/forces/box/whole_box.hpp"
#include "sim/forces/mutual_gravity.hpp"
#include "sim/forces/tree/own_range.hpp"

namespace orrery {

/// `add` gives the near part, times the `strength` at the request's time, and is for runs
/// with a tree. All is comoving.
template <Device D, class Real>
class SplitGravity : public MutualGravity<D, Real> {
 public:
  using MutualGravity<D, Real>::MutualGravity;

  virtual void far_pulls(const Bodies<Real>& bodies, Real* out) = 0;

  std::array<double, 4> strength{1};  ///< A cubic, from its constant term up.
};

/// Each back end compiles it apart from its engine, from box_gravity.hpp. `range` is null unless
/// the box is divided among ranks.
template <class Real, Device D>
std::unique_ptr<MutualGravity<D, Real>> make_box_gravity(D& device, const Settings& settings,
                                                         WholeBox whole, tree::OwnRange* range);

}  // namespace orrery
