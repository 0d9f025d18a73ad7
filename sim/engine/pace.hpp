#pragma once

// Forecasts how long steps take, from a method's mix of work and a processor's properties. The
// constants are fitted to an H100 and a Xeon; for other hardware it is a model.

#include <cstddef>

#include "sim/devices/hardware.hpp"
#include "sim/model/settings.hpp"

namespace orrery {

struct RunSize {
  std::size_t bodies = 0, with_mass = 0;
};

double step_seconds(const Settings& settings, RunSize size, const CpuInfo& cpu);
double step_seconds(const Settings& settings, RunSize size, const GpuInfo& card);

/// Whether so many systems of an ensemble, one in each thread or lane, end sooner on the card.
bool gpu_wins_sweep(const Settings& settings, std::size_t systems, const CpuInfo& cpu,
                    const GpuInfo& card);

/// The same for a batch of a fit's trials, each of so many planets.
bool gpu_wins_trials(std::size_t trials, int planets, int threads);

/// Whether the card is so slow in double that mixed precision would save a run most of its time.
bool gains_from_mixed(Settings settings, RunSize size, const CpuInfo& cpu, const GpuInfo& card);

}  // namespace orrery
