#pragma once

// What sizes a box's mesh and its integers, even where a rank holds only some of the bodies.

#include <cstddef>

namespace orrery {

struct WholeBox {
  std::size_t bodies = 0;
  double gm = 0;  ///< In the engine's units.
};

}  // namespace orrery
