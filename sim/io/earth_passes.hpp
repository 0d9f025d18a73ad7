#pragma once

#include "sim/base/stop.hpp"
#include "sim/model/scene.hpp"

namespace orrery {

/// Whether a dated scene's Earth stands for the Earth and the Moon together.
bool has_joint_earth(const Scene& scene);

/// Where a dated scene's Earth stands for the Earth and the Moon together, a body that passes near
/// it goes wrong. This looks ahead as far as `until`, and throws an InputError for such a pass.
void refuse_passes_of_joint_earth(const Scene& scene, double until,
                                  const StopFlag& stop = never_stop);

}  // namespace orrery
