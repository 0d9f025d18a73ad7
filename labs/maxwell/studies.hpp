#pragma once

#include "labs/harness/study.hpp"
#include "labs/maxwell/line.hpp"

namespace orrery::lab::maxwell {

/// One time step in a metal cube, whose standing waves the grid carries at a known frequency.
Study cavity_study();

/// A pulse through a line, until it has died away.
Study line_study(const Line& line);

}  // namespace orrery::lab::maxwell
