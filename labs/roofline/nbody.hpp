#pragma once

#include "labs/harness/study.hpp"

namespace orrery::lab {

/// One step of the simulator's tuned direct sum. `threads` is for the threaded CPU.
Study nbody_study(int threads);

}  // namespace orrery::lab
