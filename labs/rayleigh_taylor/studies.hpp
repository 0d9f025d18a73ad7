#pragma once

#include "labs/harness/study.hpp"

namespace orrery::lab::rayleigh_taylor {

/// Two time steps on a square grid.
Study step_study();

Study sod_study();

/// One small ripple, against linear theory.
Study growth_study();

}  // namespace orrery::lab::rayleigh_taylor
