#include "sim/engine/mergers.hpp"

#include <algorithm>
#include <cmath>

namespace orrery {
namespace {

/// The kinetic energy of two bodies, and every term of the potential energy that they are part of.
double energy_of_pair(const State& state, const Contact& pair, const Settings& settings) {
  double energy = 0;
  for (const std::size_t i : pair) {
    if (state.mass[i] == 0) continue;
    double potential = 0;
    for (std::size_t j = 0; j < state.size(); ++j) {
      if (j == i || j == pair[0] || state.mass[j] == 0) continue;
      const Vec3 d = state.position[j] - state.position[i];
      potential -= state.mass[j] / std::sqrt(dot(d, d) + settings.softening * settings.softening);
    }
    energy +=
        state.mass[i] * (dot(state.velocity[i], state.velocity[i]) / 2 + settings.G * potential);
  }
  return energy;
}

void absorb(State& state, std::size_t survivor, std::size_t absorbed) {
  const double mass = state.mass[survivor] + state.mass[absorbed];
  const double share = state.mass[absorbed] / mass;
  state.position[survivor] += (state.position[absorbed] - state.position[survivor]) * share;
  state.velocity[survivor] += (state.velocity[absorbed] - state.velocity[survivor]) * share;
  state.mass[survivor] = mass;
  state.radius[survivor] =
      std::cbrt(std::pow(state.radius[survivor], 3) + std::pow(state.radius[absorbed], 3));
  state.mass[absorbed] = 0;
  state.radius[absorbed] = 0;
}

}  // namespace

void merge(State& state, std::vector<Contact> contacts, const Settings& settings) {
  for (Contact& pair : contacts) std::sort(pair.begin(), pair.end());
  std::sort(contacts.begin(), contacts.end());
  std::vector<std::size_t> host = hosts(state);
  for (Contact pair : contacts) {
    for (std::size_t& body : pair) {
      while (host[body] != body) body = host[body];
    }
    if (pair[0] == pair[1]) continue;
    if (state.mass[pair[1]] > state.mass[pair[0]]) std::swap(pair[0], pair[1]);
    const double before = energy_of_pair(state, pair, settings);
    absorb(state, pair[0], pair[1]);
    host[pair[1]] = pair[0];
    state.mergers.push_back({.step = state.step,
                             .time = state.time,
                             .survivor = static_cast<std::int64_t>(pair[0]),
                             .absorbed = static_cast<std::int64_t>(pair[1]),
                             .lost_energy = before - energy_of_pair(state, pair, settings)});
  }
  state.integrator_memory.clear();
}

}  // namespace orrery
