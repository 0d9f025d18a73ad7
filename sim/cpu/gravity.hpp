#pragma once

#include <memory>

#include "sim/cpu/device.hpp"
#include "sim/devices/links.hpp"
#include "sim/forces/direct_solver.hpp"
#include "sim/forces/tree/own_range.hpp"

namespace orrery {

inline std::unique_ptr<Links<Cpu>> make_links(Cpu& device, Ranks& ranks) {
  return std::make_unique<Links<Cpu>>(device, ranks);
}

}  // namespace orrery

namespace orrery::cpu {

template <class Real>
std::unique_ptr<DirectSolver<Cpu, Real>> make_direct_sum(Cpu& device, const Settings& settings,
                                                         Part part = {});

template <class Real>
std::unique_ptr<MutualGravity<Cpu, Real>> make_tree(Cpu& device, double theta,
                                                    tree::OwnRange* range);

}  // namespace orrery::cpu
