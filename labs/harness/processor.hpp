#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "sim/cpu/device.hpp"

namespace orrery {
class Cuda;
}

namespace orrery::lab {

enum class Where : std::uint8_t { serial, threads, gpu };

/// One core, several or the GPU, chosen at run time. An experiment's set-up and checks are compiled
/// once against this, and only its kernels once for each Device.
class Processor {
 public:
  /// 0 threads uses every core. Throws InputError for a GPU that is not there.
  Processor(Where where, int threads);

  bool is_gpu() const { return gpu_ != nullptr; }

  /// Calls `use` with the Cpu or the Cuda device.
  template <class Use>
  auto visit(const Use& use) {
#if ORRERY_CUDA
    if (gpu_) return use(*gpu_);
#endif
    return use(cpu_);
  }

  std::shared_ptr<void> allocate(std::size_t bytes);

  // These take memory of the host or of this processor, and return once they are done.
  void copy(void* to, const void* from, std::size_t bytes);
  void clear(void* memory, std::size_t bytes);
  void wait();

 private:
  Cpu cpu_;
  std::shared_ptr<Cuda> gpu_;
};

}  // namespace orrery::lab
