#pragma once

// The list of integrators.

#include <tuple>
#include "sim/integrators/block_leapfrog.hpp"
#include "sim/integrators/box/box_leapfrog.hpp"
#include "sim/integrators/cluster.hpp"
#include "sim/integrators/euler.hpp"
#include "sim/integrators/leapfrog.hpp"
#include "sim/integrators/planetary.hpp"
#include "sim/integrators/radau15.hpp"
#include "sim/integrators/rk4.hpp"
#include "sim/integrators/tracers.hpp"
#include "sim/integrators/yoshida4.hpp"

namespace orrery {

/// Every integrator, in the order of menus and legends.
inline constexpr std::tuple integrator_table{
    MethodEntry<Rk4>{rk4_row},         MethodEntry<Leapfrog>{leapfrog_row},
    MethodEntry<Euler>{euler_row},     MethodEntry<Yoshida4>{yoshida4_row},
    MethodEntry<Radau15>{radau15_row}, PlanetaryEntry{wisdom_holman_row},
    PlanetaryEntry{hybrid_row},        HermiteEntry{hermite_row},
    TracersEntry{tracers_row},
};

template <class Use>
void with_entry_of(std::string_view name, const Use& use) {
  std::apply([&](const auto&... entry) { ((entry.row.name == name ? use(entry) : void()), ...); },
             integrator_table);
}

template <Device D, class Real>
std::unique_ptr<Integrator<D, Real>> make_integrator(D& device, const Settings& settings) {
  if (settings.box > 0) return std::make_unique<BoxLeapfrog<D, Real>>(device);
  if (settings.levels > 0) return std::make_unique<BlockLeapfrog<D, Real>>(device);
  std::unique_ptr<Integrator<D, Real>> made;
  with_entry_of(settings.integrator,
                [&](const auto& entry) { made = entry.template make<D, Real>(); });
  return made;
}

}  // namespace orrery
