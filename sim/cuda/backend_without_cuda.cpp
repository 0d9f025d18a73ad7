// The rest of what is asked of CUDA, answered where there is none.

#include "sim/base/error.hpp"
#include "sim/devices/hardware.hpp"
#include "sim/engine/arrays.hpp"
#include "sim/engine/measures/measures.hpp"
#include "sim/ensembles/member_slots.hpp"
#include "sim/ensembles/trials.hpp"
#include "sim/ranks/backend.hpp"

namespace orrery {

void choose_gpu(int /*number*/) {}

namespace gpu {

std::unique_ptr<Backend> make_backend(const Settings& /*settings*/) {
  throw InputError(gpu_survey().why_none);
}

std::shared_ptr<void> accelerations(const BodyArrays& /*bodies*/, const Settings& /*settings*/,
                                    const StopFlag& /*stop*/) {
  throw InputError(gpu_survey().why_none);
}

std::unique_ptr<ensemble::MemberSlots> make_slots(const ensemble::Model& /*model*/,
                                                  const Settings& /*settings*/,
                                                  std::size_t /*count*/) {
  throw InputError(gpu_survey().why_none);
}

void step_trials(const ensemble::TrialLaunch& /*launch*/, const StopFlag& /*stop*/) {
  throw InputError(gpu_survey().why_none);
}

std::vector<float> wave_powers(const State& /*state*/, const Settings& /*settings*/,
                               WantedWaves /*wanted*/) {
  throw InputError(gpu_survey().why_none);
}

std::vector<std::uint32_t> friend_groups(const State& /*state*/, const Settings& /*settings*/,
                                         double /*link*/) {
  throw InputError(gpu_survey().why_none);
}

decltype(Frame::vertices) allocate_vertices(std::size_t /*count*/) {
  throw InputError(gpu_survey().why_none);
}

void download_vertices(const Vertex* /*source*/, std::size_t /*stride*/,
                       std::span<Vertex> /*out*/) {
  throw InputError(gpu_survey().why_none);
}

}  // namespace gpu
}  // namespace orrery
