#pragma once

// The heavy parts of measuring a box, which each back end compiles from this folder.

#include <cstdint>
#include <vector>

#include "sim/base/error.hpp"
#include "sim/devices/hardware.hpp"
#include "sim/engine/simulation.hpp"

namespace orrery {

/// Which waves of the matter to find, on a mesh of `side` points.
struct WantedWaves {
  int side;
  int last;  ///< The greatest wave number along each axis.

  ORRERY_HOST_DEVICE std::size_t count() const {
    return static_cast<std::size_t>(last + 1) * (last + 1) * (last + 1);
  }
  ORRERY_HOST_DEVICE Vector3<int> operator[](std::size_t index) const {
    const std::size_t each = last + 1;
    return vector_cast<int>(
        Vector3<std::size_t>{index / each / each, index / each % each, index % each});
  }
};

namespace cpu {

/// The squared size of each wanted wave of the mass's cloud-in-cell, as the mean over the signs of
/// its three numbers.
std::vector<float> wave_powers(const State& state, const Settings& settings, WantedWaves wanted);

/// For each body a number below their count, which it shares with those that links of this length
/// join it to.
std::vector<std::uint32_t> friend_groups(const State& state, const Settings& settings, double link);

}  // namespace cpu

namespace gpu {
std::vector<float> wave_powers(const State& state, const Settings& settings, WantedWaves wanted);
std::vector<std::uint32_t> friend_groups(const State& state, const Settings& settings, double link);
}  // namespace gpu

/// Calls one of two such functions, for the device that would run the state.
template <class Measure, class Argument>
auto measured(Measure on_cpu, Measure on_gpu, const State& state, const Settings& settings,
              Argument argument) {
  // A stored run names the device that it had, which this machine may lack.
  Settings here = settings;
  if (here.device == DeviceKind::gpu && !gpu_survey().usable()) here.device = DeviceKind::cpu;
  try {
    if (resolve_device(here, state.size(), state.size()) == DeviceKind::gpu)
      return on_gpu(state, settings, argument);
  } catch (const OutOfMemory&) {
    // The run itself may have filled the card.
  }
  return on_cpu(state, settings, argument);
}

}  // namespace orrery
