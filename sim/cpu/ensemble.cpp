// Steps the members of an ensemble on the CPU.

#include "sim/cpu/ensemble.hpp"

#include "sim/ensembles/device_slots.hpp"

namespace orrery {

void take_turns(Cpu& device, const ensemble::Launch& launch) {
  const std::size_t together = launch.model.quick ? 16 : 1;
  device.run_tasks((launch.count + together - 1) / together, [&](std::size_t task) {
    const std::size_t end = std::min(launch.count, (task + 1) * together);
    double workspace[ensemble::largest_workspace];
    for (std::size_t k = task * together; k < end; ++k) {
      if (ensemble::SystemRun::has_turn(launch, k))
        ensemble::SystemRun::take_turn(launch, k, workspace);
    }
  });
}

std::unique_ptr<ensemble::MemberSlots> cpu::make_slots(const ensemble::Model& model,
                                                       const Settings& settings,
                                                       std::size_t count) {
  return std::make_unique<ensemble::DeviceSlots<Cpu>>(Cpu(static_cast<int>(settings.threads)),
                                                      model, settings, count);
}

}  // namespace orrery
