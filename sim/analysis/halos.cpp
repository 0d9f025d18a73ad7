#include "sim/analysis/halos.hpp"

#include <algorithm>

#include "sim/engine/measures/measures.hpp"
#include "sim/model/box.hpp"
#include "sim/physics/gravity.hpp"

namespace orrery {

std::vector<Halo> find_halos(const State& state, const Settings& settings) {
  constexpr std::uint32_t fewest_members = 32;
  const std::vector<std::uint32_t> groups =
      measured(cpu::friend_groups, gpu::friend_groups, state, settings,
               0.2 * mean_spacing(settings, state.with_mass()));
  std::vector<std::uint32_t> members(groups.size()), halo_of_group(groups.size());
  std::vector<Halo> halos;
  for (const std::uint32_t group : groups) {
    if (++members[group] != fewest_members) continue;
    halo_of_group[group] = static_cast<std::uint32_t>(halos.size());
    halos.emplace_back();
  }
  for (std::size_t body = 0; body < groups.size(); ++body) {
    if (members[groups[body]] < fewest_members) continue;
    Halo& halo = halos[halo_of_group[groups[body]]];
    ++halo.members;
    halo.mass += state.mass[body];
    const double share = state.mass[body] / halo.mass;
    halo.position += nearest_image(state.position[body] - halo.position, settings) * share;
    halo.velocity += (state.velocity[body] - halo.velocity) * share;
  }
  for (Halo& halo : halos) {
    for (double* part : {&halo.position.x, &halo.position.y, &halo.position.z})
      *part = within_period(*part, settings.box);
  }
  std::ranges::stable_sort(halos, std::greater{}, &Halo::mass);
  return halos;
}

}  // namespace orrery
