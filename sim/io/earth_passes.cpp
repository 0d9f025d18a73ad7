#include "sim/io/earth_passes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/io/elements/epochs.hpp"
#include "sim/model/dates.hpp"
#include "sim/model/hierarchy.hpp"

namespace orrery {
namespace {

/// Twice the Moon's distance. Beyond it, the two pull as one body to within a few parts in 1,000.
constexpr double near_earth_metres = 7.7e8;
/// Later passes are lost in chaos, with or without the Moon.
constexpr double years_looked_ahead = 200;
constexpr std::size_t most_bodies_followed = 100;

std::optional<std::size_t> joint_earth_in(const State& state, std::size_t sun) {
  const std::size_t earth = std::ranges::find(state.name, "Earth") - state.name.begin();
  const std::size_t moon = std::ranges::find(state.name, "Moon") - state.name.begin();
  if (earth == state.name.size() || (moon < state.name.size() && state.mass[moon] > 0)) return {};
  // The Moon adds 1.2% to the Earth's 3.003e-6 solar masses.
  const bool joint = std::abs(state.mass[earth] / state.mass[sun] / 3.0404e-6 - 1) < 2e-3;
  return joint ? std::optional(earth) : std::nullopt;
}

/// Whether a body's orbit spans the Earth's distance from the Sun. One that starts beside the Earth
/// was put there on purpose.
bool may_pass(const State& state, std::size_t body, std::size_t sun, std::size_t earth, double G,
              double near) {
  if (body == sun || norm(state.position[body] - state.position[earth]) < near) return false;
  const std::optional<Orbit> orbit = orbit_about(state, body, {sun}, G);
  if (!orbit) return false;
  const Elements& elements = orbit->elements;
  const double distance = norm(state.position[earth] - state.position[sun]);
  return elements.pericentre() < 1.1 * distance &&
         (!elements.bound() ||
          2 * elements.semi_major_axis - elements.pericentre() > 0.9 * distance);
}

}  // namespace

bool has_joint_earth(const Scene& scene) {
  return scene.epoch && joint_earth_in(scene.state, heaviest_body(scene.state));
}

void refuse_passes_of_joint_earth(const Scene& scene, double until, const StopFlag& stop) {
  const std::optional<Calendar> calendar = calendar_of(scene);
  if (!calendar || !calendar->in_icrf) return;
  const State& start = scene.state;
  const std::size_t sun = heaviest_body(start);
  const std::optional<std::size_t> earth = joint_earth_in(start, sun);
  if (!earth) return;
  const UnitSystem& units = unit_system(scene.settings.units);
  const double near = near_earth_metres / units.metres, day = si::day / units.seconds;

  State state = attracting_part(start, scene.settings);
  const std::size_t attracting = state.size();
  if (attracting > most_bodies_followed) return;
  const std::vector<bool> present = presence(start);
  std::vector<std::pair<std::size_t, std::size_t>> followed;  // in the scene, and in `state`
  for (std::size_t i = 0; i < start.size() && followed.size() < most_bodies_followed; ++i) {
    if (!present[i] || !may_pass(start, i, sun, *earth, scene.settings.G, near)) continue;
    if (i >= attracting) state.add(0, start.position[i], start.velocity[i]);
    followed.emplace_back(i, i >= attracting ? state.size() - 1 : i);
  }
  const double sign = until > start.time ? 1 : -1;
  double left = std::min(std::abs(until - start.time), years_looked_ahead * 365.25 * day);
  while (!followed.empty() && left > 0) {
    double soonest = INFINITY;
    for (const auto& [body, i] : followed) {
      const double distance = norm(state.position[i] - state.position[*earth]);
      if (distance < near) {
        throw InputError(fmt::format(
            "{} passes within twice the Moon's distance of the Earth on {}, but this scene's Earth "
            "is the barycentre of the Earth and the Moon; use the scene solar-system-moon",
            body_label(start, body), calendar->date(state.time, DateDetail::day)));
      }
      // Nothing that is bound to the Sun meets the Earth faster than this.
      const double fastest = std::max(73e3 * units.seconds / units.metres,
                                      norm(state.velocity[i] - state.velocity[*earth]));
      soonest = std::min(soonest, (distance - near / 2) / fastest);
    }
    const double span = std::min(soonest, left);
    run_exactly(state, scene.settings, state.time + sign * span, stop);
    left -= span;
  }
}

}  // namespace orrery
