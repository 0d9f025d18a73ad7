// The CPU's part of sim/ensembles/planet_loop.hpp: a system in each lane of a vector.

#include "sim/cpu/ensemble.hpp"
#include "sim/ensembles/planet_loop.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/cpu/system_lanes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "sim/cpu/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::cpu::HWY_NAMESPACE {

/// Two vectors at once, so that one has work while the other waits.
using SystemLanes = Pack<double, has_avx2 ? 2 * Simd<double>::lanes : Simd<double>::lanes>;

struct LaneMath : kepler::Exactly {
  static SystemLanes inverse_cube(const SystemLanes& r2) { return fast_inverse_cube(r2); }
};

template <bool megno, bool guarded>
HWY_NOINLINE HWY_FLATTEN void step_systems(const ensemble::Launch& launch, std::size_t first) {
  ensemble::PlanetLoop<SystemLanes, LaneMath, ensemble::most_bodies_in_thread - 1, false, megno,
                       guarded>(launch, first)
      .run();
}

void step_all_systems(Cpu& device, const ensemble::Launch& launch) {
  constexpr std::size_t lanes = SystemLanes::lanes;
  const bool megno = launch.model.megno;
  const auto step = launch.model.is_guarded()
                        ? (megno ? step_systems<true, true> : step_systems<false, true>)
                        : (megno ? step_systems<true, false> : step_systems<false, false>);
  device.run_tasks((launch.count + lanes - 1) / lanes,
                   [&](std::size_t task) { step(launch, task * lanes); });
}

}  // namespace orrery::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery {
namespace cpu {

HWY_EXPORT(step_all_systems);

void step_systems_in_lanes(Cpu& device, const ensemble::Launch& launch) {
  HWY_DYNAMIC_DISPATCH(step_all_systems)(device, launch);
}

}  // namespace cpu

void step_planets(Cpu& device, const ensemble::Launch& launch) {
  cpu::step_systems_in_lanes(device, launch);
}

}  // namespace orrery
#endif
