#pragma once

// All that the rest of sim/ asks of CUDA; backend_without_cuda.cpp answers where there is none.

#include <memory>
#include <span>

#include "sim/engine/engine.hpp"
#include "sim/frame.hpp"

namespace orrery::gpu {

std::unique_ptr<Engine> make_engine(const Settings& settings, const State& state);

decltype(Frame::vertices) allocate_vertices(std::size_t count);
void download_vertices(const Vertex* source, std::size_t stride, std::span<Vertex> out);

}  // namespace orrery::gpu
