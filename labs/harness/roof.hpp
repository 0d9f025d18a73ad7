#pragma once

#include <algorithm>

#include "labs/harness/study.hpp"

namespace orrery::lab {

/// The two limits of the roofline model (Williams, Waterman and Patterson, 2009).
struct Roof {
  double bandwidth = 0;  ///< Bytes a second, read plus written, beyond the caches.
  double peak = 0;       ///< Operations a second; a multiply-add counts as two.

  double least_seconds(Cost cost) const {
    return std::max(cost.bytes / bandwidth, cost.flops / peak);
  }
};

inline constexpr double seconds_per_roof = 0.1;

double measure_bandwidth(Cpu& device);
double measure_bandwidth(Cuda& device);

double measure_peak(Cpu& device, Number number);
double measure_peak(Cuda& device, Number number);

}  // namespace orrery::lab
