#pragma once

#include "sim/forces/tree/cells.hpp"

namespace orrery::cpu {

inline constexpr int largest_group = 64;

template <class Real>
using GroupWalker = void (*)(const tree::Walk<Real>& walk, tree::Field field, tree::Range group);

/// For the widest vectors that this CPU has.
template <class Real>
GroupWalker<Real> best_group_walker();

}  // namespace orrery::cpu
