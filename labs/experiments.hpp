#pragma once

#include "labs/harness/experiment.hpp"

namespace orrery::lab {

Experiment matmul_experiment();
Experiment vector_experiment();
Experiment sparse_experiment();
Experiment maxwell_experiment();
Experiment rayleigh_taylor_experiment();
Experiment roofline_experiment();

}  // namespace orrery::lab
