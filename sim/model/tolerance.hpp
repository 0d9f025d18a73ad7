#pragma once

// What Settings::tolerance means to each method that chooses its own steps. See docs/trust.md.

#include <algorithm>
#include <cmath>
#include <string>

#include "sim/model/settings.hpp"
#include "sim/physics/portable.hpp"

namespace orrery {

/// The tolerance as a multiple of the usual one.
inline double leniency(const Settings& settings) { return settings.tolerance / usual_tolerance; }

/// Of the time in which an acceleration changes, for a step of radau15.
inline double radau_step_share(const Settings& settings) {
  return std::min(0.15 * std::pow(leniency(settings), 1.0 / 7), 0.7);
}

/// Of what the forces do to a test particle in one of its own steps.
inline double own_step_tolerance(const Settings& settings) {
  return std::clamp(1e-3 * settings.tolerance, 2e-14, 1e-5);
}

/// What an orbit may gain in a turn under an integrator of fixed steps that the user named. Whoever
/// names one wants its speed, so this is far more than Orrery allows one of its own choice.
inline double named_allowance(const Settings& settings) { return 1000 * settings.tolerance; }

/// The same, for errors that add up from turn to turn or that chaos magnifies. A drift in an
/// orbit's size moves the body along it as the square of the time.
inline double strict_allowance(const Settings& settings) { return 10 * settings.tolerance; }

/// What an orbit of that size gains in a turn under the Wisdom-Holman map, if the central body
/// recoils by `shift` in a step while the body is at that distance.
ORRERY_HOST_DEVICE inline double jump_error(double shift, double distance, double size) {
  return 1.6 * shift * shift * size / (distance * distance * distance);
}

/// Past this, `hybrid` under control spares a body the jumps. Short of it, the controller shortens
/// the step instead. It is 0 without control.
inline double allowed_jump_error(const Settings& settings) {
  return is_controlled(settings) && settings.control.dt ? 5 * named_allowance(settings) : 0;
}

inline constexpr double usual_steps_per_radian = 40;

/// That an integrator without Kepler orbits of its own needs for such an allowance.
inline double steps_per_radian(const IntegratorRow& integrator, double allowance) {
  const double fewest = usual_steps_per_radian * std::min(1.0, std::pow(1e-6 / allowance, 0.25));
  return std::clamp(0.6 / std::pow(allowance, 1.0 / integrator.order), fewest, 4000.0);
}

/// The error of hermite goes as its cube.
inline double effective_eta(const Settings& settings) {
  return std::min(settings.eta * std::cbrt(leniency(settings)), 0.1);
}

/// Beyond this the energy's error earns a warning. A mesh alone has about 1% at any step, since its
/// pull is not quite the slope of its potential.
inline double trusted_energy_error(const Settings& settings) {
  return settings.solver == SolverKind::mesh ? 0.05 : 0.01;
}

/// What to try then: "a smaller --dt or a larger --softening".
std::string energy_cures(const Settings& settings);

}  // namespace orrery
