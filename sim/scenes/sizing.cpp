#include "sim/scenes/sizing.hpp"

#include <algorithm>
#include <bit>

#include "sim/devices/hardware.hpp"
#include "sim/engine/simulation.hpp"
#include "sim/model/memory.hpp"

namespace orrery {
namespace {

// Below these the direct sum is still live, and its forces are exact.
constexpr std::int64_t fewest_for_gpu_tree = 131'072;
constexpr std::int64_t fewest_for_cpu_tree = 16'384;

// A machine that steps on its CPU may well draw on it too.
constexpr std::int64_t most_on_cpu = 65'536;

}  // namespace

bool tree_is_quicker(Settings settings, std::size_t bodies, std::size_t with_mass) {
  if (settings.kernel != Kernel::tuned) return false;
  settings.solver = SolverKind::direct;
  const double direct = estimated_step_seconds(settings, bodies, with_mass);
  settings.solver = SolverKind::tree;
  return estimated_step_seconds(settings, bodies, with_mass) < direct;
}

SolverKind suitable_solver(const Settings& settings, std::int64_t bodies, std::int64_t with_mass) {
  if (settings.box > 0) return settings.solver;
  if (settings.kernel != Kernel::tuned || settings.rounding != Rounding::fast ||
      integrator_of(settings).adaptive || !integrator_of(settings).takes(Feature::tree) ||
      with_mass < fewest_for_cpu_tree) {
    return SolverKind::direct;
  }
  if (with_mass < fewest_for_gpu_tree &&
      resolve_device(settings, bodies, with_mass) == DeviceKind::gpu) {
    return SolverKind::direct;
  }
  return tree_is_quicker(settings, bodies, with_mass) ? SolverKind::tree : SolverKind::direct;
}

std::int64_t suitable_bodies(Settings settings, const SizeWish& wish, std::int64_t most_with_mass,
                             bool solver_stated) {
  for (std::int64_t bodies = wish.most; bodies > wish.fewest;
       bodies = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(bodies - 1)))) {
    const std::int64_t with_mass = std::min(bodies, most_with_mass);
    if (!solver_stated) settings.solver = suitable_solver(settings, bodies, with_mass);
    if (bodies > most_on_cpu && resolve_device(settings, bodies, with_mass) == DeviceKind::cpu) {
      continue;
    }
    Settings on_gpu = settings;
    on_gpu.device = DeviceKind::gpu;
    if (host_bytes_per_body(on_gpu) * static_cast<double>(bodies) >
        static_cast<double>(host_memory()) / 2)
      continue;
    if (estimated_step_seconds(settings, bodies, with_mass) * wish.steps_per_second <= 1) {
      return bodies;
    }
  }
  return wish.fewest;
}

}  // namespace orrery
