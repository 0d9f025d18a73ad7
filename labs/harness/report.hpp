#pragma once

#include <vector>

#include "labs/harness/findings.hpp"

namespace orrery::lab {

/// Unless `every_size` is set, each contender is shown at its largest.
void print_tables(const Findings& findings, bool every_size);

void print_json(const Findings& findings);

/// Time against size for each kind of number, but not for a single run that has plots of its own.
std::vector<Chart> timing_charts(const Findings& findings);

}  // namespace orrery::lab
