#pragma once

#include <vector>

#include "sim/engine/engine.hpp"

namespace orrery {

/// Joins each pair at its centre of mass, conserving mass, momentum and volume. The heavier body
/// survives, and State::mergers books the energy that was lost.
void merge(State& state, std::vector<Contact> contacts, const Settings& settings);

}  // namespace orrery
