#pragma once

// Estimates the memory that a run needs.

#include <cstdint>

#include "sim/model/settings.hpp"

namespace orrery {

/// What an engine allocates on its device: a close upper bound for large N.
double engine_bytes_per_body(const Settings& settings);

/// What a run takes of the host's memory. `settings.device` is cpu or gpu. The engine may be
/// divided among so many `ranks`.
double host_bytes_per_body(const Settings& settings, int ranks = 1);

/// Throws OutOfMemory, saying how many would fit, unless the host has room for so many bodies.
void require_room(std::int64_t bodies, double bytes_per_body);

/// The same for a GPU with so many bytes `available`, on each of the `ranks`.
void require_gpu_room(const Settings& settings, std::int64_t bodies, std::size_t available,
                      int ranks = 1);
[[noreturn]] void refuse_for_gpu(const Settings& settings, std::int64_t bodies,
                                 std::size_t available, int ranks = 1);

}  // namespace orrery
