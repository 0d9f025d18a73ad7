// Chooses the step that a run begins with, from the bodies' orbital times.

#include "sim/engine/time_step.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>

#include "sim/base/text.hpp"
#include "sim/engine/outlook.hpp"
#include "sim/events/unresolved.hpp"
#include "sim/model/fixed_field.hpp"
#include "sim/model/softening.hpp"
#include "sim/particles/scale.hpp"

namespace orrery {
namespace {

constexpr std::size_t few = 64;

/// q / v at the pericentre of two bodies alone.
double pericentre_time(const Vec3& r, const Vec3& v, double mu) {
  const Vec3 h = cross(r, v);
  const double eccentricity = norm(cross(v, h) / mu - r / norm(r));
  const double speed = mu * (1 + eccentricity) / norm(h);
  return norm(h) / (speed * speed);
}

/// The time in which body `i` turns through about a radian in the tide of the `sources`.
double orbital_time(const State& state, const Settings& settings, const SofteningLengths& softening,
                    std::size_t i, const std::vector<std::size_t>& sources) {
  double tide = 0, strongest = 0;
  std::size_t partner = i;
  for (const std::size_t j : sources) {
    const Vec3 d = state.position[j] - state.position[i];
    const double r2 = dot(d, d) + softening.of_pair(i, j) * softening.of_pair(i, j);
    if (j == i || r2 == 0) continue;
    const double term = state.mass[j] / (r2 * std::sqrt(r2));
    tide += term;
    if (term > strongest) {
      strongest = term;
      partner = j;
    }
  }
  const double now = 1 / std::sqrt(settings.G * tide);
  if (sources.size() > few || partner == i) return now;
  const double mu = settings.G * (state.mass[i] + state.mass[partner]);
  const double closest = pericentre_time(state.position[partner] - state.position[i],
                                         state.velocity[partner] - state.velocity[i], mu);
  // A head-on orbit has no such time, and softening ends the plunge early.
  const double least =
      std::fmax(now / 50, std::sqrt(std::pow(softening.of_pair(i, partner), 3) / mu));
  return std::fmin(now, std::fmax(closest, least));
}

/// The least time in which a fixed potential turns any of these bodies through a radian, taken at
/// a guess of their pericentres.
double time_in_potentials(const State& state, const Settings& settings, std::size_t samples) {
  const FixedField field = fixed_field(settings);
  std::vector<double> times;
  for (std::size_t k = 0; k < samples; ++k) {
    const std::size_t i = k * state.size() / samples;
    const Vec3 &r = state.position[i], &v = state.velocity[i];
    const double pull = norm(field(r, state.time));
    const double now = std::sqrt(norm(r) / pull);
    const double time =
        std::clamp(norm(cross(r, v)) / (dot(v, v) + 2 * pull * norm(r)), now / 50, now);
    if (std::isnormal(time)) times.push_back(time);
  }
  std::sort(times.begin(), times.end());
  return times.empty() ? INFINITY : times[state.size() <= few ? 0 : times.size() / 20];
}

/// Among a few bodies, half of the distances may be those of moons or binaries.
double size_of_system(const State& state) {
  if (state.size() > few) return typical_distance(state);
  const Vec3& centre = state.position[heaviest_body(state)];
  std::vector<double> distances;
  for (const Vec3& position : state.position) distances.push_back(norm(position - centre));
  std::ranges::sort(distances);
  return std::max(distances[3 * distances.size() / 4] / 2, typical_distance(state));
}

/// Of the longest block step: a small share of a crossing time, which most stars' own steps are
/// well below.
double longest_block_step(const State& state, const Settings& settings, double steps_per_radian) {
  const double gm = settings.G * state.total_mass();
  const double size = size_of_system(state);
  double dt = size * std::sqrt(size / gm) / steps_per_radian;
  if (has_fixed_potential(settings.forces)) {
    dt = std::fmin(dt,
                   time_in_potentials(state, settings, std::min<std::size_t>(state.size(), 512)) /
                       usual_steps_per_radian);
  }
  return dt > 1e-300 && dt < 1e300 ? rounded_down(dt) : Settings{}.dt;
}

/// The bodies' own steps do not see how quickly a drag damps them. Kicks at the whole step must
/// also sample each orbit, since the drag may vanish where a body is now.
double longest_step_for_drags(const State& state, const Settings& settings) {
  const bool kicks = integrator_of(settings).dt_only_synchronizes;
  double dt = INFINITY;
  for (const Force& force : settings.forces) {
    const ForceRow& row = force.row();
    if (!row.depends_on_velocity || row.operations_per_pair > 0) continue;
    for (const ForceParameter& parameter : row.parameters) {
      if (!parameter.damping_time || !force.parameters.contains(parameter.name)) continue;
      const double time = std::abs(force.value(parameter, settings.units));
      if (time > 0) dt = std::min(dt, time / 20);
    }
    // Nothing foresees the needs of a crowd, so its step allows for them throughout.
    if (kicks && 2 * state.mass[heaviest_body(state)] >= state.total_mass())
      dt = std::min(dt, orbit_step(state, settings) / (state.with_mass() > few ? 8 : 2));
  }
  return dt > 1e-300 && dt < 1e300 ? rounded_down(dt) : INFINITY;
}

}  // namespace

double rounded_down(double value) {
  const int exponent = static_cast<int>(std::floor(std::log10(value)));
  const double leading = value / std::pow(10, exponent);
  return parse_number("dt", (leading >= 5   ? "5e"
                             : leading >= 2 ? "2e"
                                            : "1e") +
                                std::to_string(exponent));
}

double two_digits(double value) {
  const int exponent = static_cast<int>(std::floor(std::log10(value))) - 1;
  const auto digits = static_cast<int>(value / std::pow(10, exponent));
  return parse_number("dt", std::to_string(digits) + "e" + std::to_string(exponent));
}

double orbit_step(const State& state, const Settings& settings) {
  const std::size_t central = heaviest_body(state);
  const std::vector<bool> present = presence(state);
  double radian = INFINITY;
  for (std::size_t i = 0; i < state.size(); ++i) {
    if (i == central || !present[i]) continue;
    const double mu = settings.G * (state.mass[central] + state.mass[i]);
    const double r = norm(state.position[i] - state.position[central]);
    const Vec3 v = state.velocity[i] - state.velocity[central];
    const double per_axis = 2 / r - dot(v, v) / mu, size = per_axis > 0 ? 1 / per_axis : r;
    radian = std::fmin(radian, size * std::sqrt(size / mu));
  }
  return radian > 1e-300 && radian < 1e300 ? two_digits(radian * std::numbers::pi / 10)
                                           : Settings{}.dt;
}

std::int64_t deepest_levels(const State& state, const Settings& settings) {
  const double gm = settings.G * state.total_mass();
  const double softening = SofteningLengths(settings, state).least();
  const double shortest = softening * std::sqrt(4 * effective_eta(settings) * softening / gm);
  return static_cast<std::int64_t>(
      std::fmax(std::fmin(std::ceil(std::log2(settings.dt / shortest)), most_levels), 1));
}

double chosen_dt(const State& state, const Settings& settings) {
  const IntegratorRow& row = integrator_of(settings);
  if (row.adaptive) return suggested_dt(state, settings);
  if (row.block_steps) {
    const double longest =
        row.dt_only_synchronizes ? INFINITY : longest_block_step(state, settings, 16);
    const double own = settings.control.levels && !row.dt_only_synchronizes
                           ? INFINITY
                           : suggested_dt(state, settings);
    return std::min({longest, own, longest_step_for_drags(state, settings)});
  }
  if (!row.kepler_drift) {
    // A crowd's bodies are only samples, or else no shared step would do.
    const bool crowd = state.with_mass() > few;
    return suggested_dt(
        state, settings,
        crowd ? usual_steps_per_radian : steps_per_radian(row, named_allowance(settings)));
  }
  const double natural = orbit_step(state, settings);
  if (foresight_of(settings, state) == Foresight::none) {
    // Nothing foresees a crowd's encounters, so its step allows for them throughout.
    const double share = std::sqrt(leniency(settings)) / (settings.control.integrator ? 8 : 1);
    return share < 1 ? two_digits(share * natural) : natural;
  }
  Settings trial = settings;
  trial.dt = natural;
  // One step for the whole run keeps the map symplectic, which is worth some time.
  const double steady =
      outlook(trial, movers_of(state, settings), state.time, named_allowances(settings))
          .steady_step(natural, 8)
          .value_or(natural);
  return steady < natural ? two_digits(steady) : natural;
}

double suggested_dt(const State& state, const Settings& settings, double steps_per_radian) {
  if (integrator_of(settings).dt_only_synchronizes) return longest_block_step(state, settings, 6);
  const SofteningLengths softening(settings, state);
  const std::vector<std::size_t> sources = bodies_with_mass(state);
  constexpr std::size_t affordable_pairs = 16'000'000;
  const std::size_t samples = std::min(
      state.size(), std::clamp<std::size_t>(affordable_pairs / (sources.size() + 1), 16, 512));
  std::vector<double> times;
  for (std::size_t k = 0; k < samples; ++k) {
    const double time =
        orbital_time(state, settings, softening, k * state.size() / samples, sources);
    if (!std::isnan(time)) times.push_back(time);
  }
  if (times.empty()) return Settings{}.dt;
  std::sort(times.begin(), times.end());
  double shortest = times[state.size() <= few ? 0 : times.size() / 20];
  if (sources.size() <= few) {
    for (const std::size_t i : sources) {
      shortest = std::fmin(shortest, orbital_time(state, settings, softening, i, sources));
    }
  }
  if (has_fixed_potential(settings.forces)) {
    shortest = std::fmin(shortest, time_in_potentials(state, settings, samples));
  }
  // With levels it is the longest step, and the shortest is half of what all would share.
  if (settings.levels > 0) shortest = std::ldexp(shortest, static_cast<int>(settings.levels) - 1);
  return shortest > 1e-300 && shortest < 1e300 ? rounded_down(shortest / steps_per_radian)
                                               : Settings{}.dt;
}

}  // namespace orrery
