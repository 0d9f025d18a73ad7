#pragma once

// Brings bodies from their own epochs to a scene's present, among the scene's bodies and forces.

#include <functional>
#include <span>

#include "sim/base/stop.hpp"
#include "sim/model/scene.hpp"
#include "sim/physics/orbit.hpp"

namespace orrery {

/// The bodies with mass, and any before them, so that all keep their numbers.
State attracting_part(const State& state, const Settings& settings);

/// Runs a state to a time, forward or backward, with the scene's forces and as exactly as Orrery
/// can. Nothing merges or leaves on the way. Throws InputError if that would take unduly long,
/// and Interrupted if `stop` is raised.
void run_exactly(State& state, const Settings& settings, double time,
                 const StopFlag& stop = never_stop);

/// The motions of some of the new bodies, which are given in rising order, among the scene's bodies
/// as those are at the new bodies' epoch.
using MotionsAtEpoch =
    std::function<std::vector<StateVector>(std::span<const std::size_t> rows, const State& then)>;

/// Gives `bodies` their motions at the scene's present. `times` has each one's epoch on the run's
/// clock. The scene's bodies run out to the farthest epoch on each side, and collect the new ones
/// on the way back, so that many epochs cost one pass. Returns how many bodies were carried.
std::size_t carry_to_present(const Scene& scene, std::span<const double> times,
                             const MotionsAtEpoch& motions_at, State& bodies);

}  // namespace orrery
