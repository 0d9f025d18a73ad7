#pragma once

#include "sim/events/unresolved.hpp"
#include "sim/forces/box/whole_box.hpp"
#include "sim/particles/scale.hpp"

namespace orrery {

/// What an engine takes from all of a run's bodies, even if it holds only some of them.
struct RunScales {
  Scale scale;
  WatchScales watch;
  bool softenings_differ = false;
  WholeBox whole;

  static RunScales of(const Settings& settings, const State& state);
};

/// IntegratorMemory::values begins with the Scale and the StepSizes that the rest is in.
inline constexpr std::size_t memory_header = 4;

/// Whether the state has a memory that the run's integrator can go on from.
bool remembers(const Settings& settings, const State& state);

/// Gives a box's memory the form that these settings need, and keeps its energy budget.
void fit_memory_of_box(State& state, const Settings& settings);

}  // namespace orrery
