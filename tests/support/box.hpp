#pragma once

// The settings and the times of the boxes in tests.

#include "sim/model/box.hpp"

namespace orrery::testing {

inline Settings box_settings(DeviceKind device, Overrides stated) {
  stated.insert({{"units", "cosmic"}, {"box", "100"}, {"softening", "0.001"}});
  return overridden({.device = device, .threads = 1}, stated);
}

inline double age_at(const Settings& settings, double a) {
  return universe_of(settings.cosmology).at_scale(a).time;
}

}  // namespace orrery::testing
