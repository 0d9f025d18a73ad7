#pragma once

// What Processor asks of CUDA, in terms that the C++ compiler can read.

#include "labs/harness/processor.hpp"

namespace orrery::lab {

std::shared_ptr<Cuda> open_gpu();
std::shared_ptr<void> allocate_on(Cuda& device, std::size_t bytes);
void copy_on(Cuda& device, void* to, const void* from, std::size_t bytes);
void clear_on(Cuda& device, void* memory, std::size_t bytes);
void wait_on(Cuda& device);

}  // namespace orrery::lab
