// Chooses the kind of ensemble that runs a sweep, and its device.

#include "sim/ensembles/ensemble.hpp"

#include <fmt/core.h>

#include "sim/base/error.hpp"
#include "sim/devices/hardware.hpp"
#include "sim/engine/pace.hpp"
#include "sim/engine/simulation.hpp"
#include "sim/model/capabilities.hpp"

namespace orrery {
namespace {

DeviceKind device_for_pool(const EnsembleRequest& request) {
  const Settings& settings = request.model.settings;
  if (settings.device != DeviceKind::automatic) return resolve_device(settings, 1, 1);
  // So few are not worth waiting for the driver to start.
  const std::size_t systems = request.waiting.size();
  const bool wins = systems >= 64 && gpu_survey().usable() && !gpu_survey().webgpu &&
                    gpu_wins_sweep(settings, systems, cpu_info(), gpu_survey().gpus.front());
  return wins ? DeviceKind::gpu : DeviceKind::cpu;
}

}  // namespace

std::unique_ptr<Ensemble> make_ensemble(EnsembleRequest request) {
  const System& model = request.model;
  const Task task{.bodies = &model.state,
                  .sweep = true,
                  .megno = request.megno,
                  .derivatives = static_cast<bool>(request.vary),
                  .webgpu = is_on_webgpu(model.settings)};
  require_capable(model.settings, task);
  validate(model.settings);
  const auto sources = static_cast<std::int64_t>(model.state.with_mass());
  if (sources > std::int64_t{most_sources_in_member}) {
    throw InputError(fmt::format("a sweep takes at most {} bodies with mass in a system, not {}",
                                 most_sources_in_member, with_commas(sources)));
  }
  if (!obstacle_to(Feature::sweep_threads, model.settings, task)) {
    const DeviceKind device = device_for_pool(request);
    const bool checked = has_chosen_step(model.settings);
    return (checked ? make_checked_pool : make_pool)(std::move(request), device);
  }
  return make_separate_runs(std::move(request));
}

}  // namespace orrery
