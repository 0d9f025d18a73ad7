#include "sim/events/unresolved.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "sim/base/text.hpp"
#include "sim/particles/scale.hpp"

namespace orrery {
namespace {

constexpr std::size_t few_bodies = 64;
constexpr const char* others_kind = "more_bodies";

Warning warning_of(const Unresolved& fault, const Settings& settings, const State& state) {
  using Cause = Unresolved::Cause;
  const std::string body = body_label(state, fault.body);
  const std::string when = format_quantity(fault.time, Quantity::time, settings.units, 6);
  const std::string precision = setting_text(settings, "precision");
  const bool single = settings.precision == Precision::float32;
  const IntegratorRow& own = integrator_of(settings);
  const std::string shorter_steps = fmt::format(
      "Give {}{}a smaller --dt, or --integrator {}.",
      state.size() > 4 * few_bodies ? "a larger --softening, " : "",
      settings.levels > 0 ? "more --levels, a smaller --eta, " : "",
      integrators_that([&](const IntegratorRow& row) {
        return row.name == reference_integrator || (row.kepler_drift && row.close_encounters &&
                                                    own.kepler_drift && !own.close_encounters);
      }));
  switch (fault.cause) {
    case Cause::sudden_kick:
      return {"step", fmt::format("The step is too long for {} at t = {}: the pull on it changes "
                                  "by {:.0f}% in one step, so its path is wrong from then on. {}",
                                  body, when, 100 * fault.size, shorter_steps)};
    case Cause::fast_orbit:
      return {"step", fmt::format("The step is too long for {} at t = {}: its orbit takes only "
                                  "{:.2g} steps, so its path is wrong. {}",
                                  body, when, 2 * std::numbers::pi / fault.size, shorter_steps)};
    case Cause::fast_pericentre:
      return {"step", fmt::format("The step is too long for {} at t = {}: at pericentre it turns "
                                  "{:.2g} radians in one step, so its path is wrong. {}",
                                  body, when, fault.size, shorter_steps)};
    case Cause::missed_pass:
      return {"step", fmt::format("The step is too long for {} at t = {}: it passes another body "
                                  "within one step, so its path is wrong from then on. {}",
                                  body, when, shorter_steps)};
    case Cause::coarse_digits:
      return {"precision",
              fmt::format("The precision cannot resolve the orbit of {} at t = {}: so far from "
                          "the origin, the last digit in {} is {} of that orbit's size. {}",
                          body, when, precision, format_percent(fault.size, 2),
                          single ? "Give --precision double, or move it nearer the origin."
                                 : "Move it nearer the origin, or give a --softening.")};
    case Cause::lost_steps: break;
  }
  return {"precision",
          fmt::format("The precision cannot resolve the steps of {} at t = {}: each moves it by "
                      "{:.2g} times the last digit in {}, so much of its motion is rounded away. "
                      "Give {}a larger --dt.",
                      body, when, fault.size, precision, single ? "--precision double, or " : "")};
}

}  // namespace

Foresight foresight_of(const Settings& settings, const State& state) {
  if (!is_controlled(settings) || !settings.control.dt || settings.levels > 0 ||
      settings.solver == SolverKind::tree) {
    return Foresight::none;
  }
  const std::size_t sources = state.with_mass();
  if (sources > most_foreseen_sources) return Foresight::none;
  const bool few_pairs = state.size() <= 256 && sources * state.size() <= 4096;
  return few_pairs ? Foresight::all : Foresight::sources;
}

std::vector<std::uint32_t> heaviest_bodies(const State& state) {
  // Removed bodies keep their places, so that a resumed run has the list that the run began with.
  std::vector<double> mass = state.mass;
  for (const Removal& removal : state.removals) mass[removal.body] = removal.mass;
  std::vector<std::uint32_t> bodies;
  for (std::uint32_t i = 0; i < state.size(); ++i) {
    if (mass[i] != 0) bodies.push_back(i);
  }
  const auto kept = bodies.size() > few_bodies ? bodies.begin() + few_bodies : bodies.end();
  std::partial_sort(bodies.begin(), kept, bodies.end(), [&](std::uint32_t a, std::uint32_t b) {
    return std::pair(mass[a], b) > std::pair(mass[b], a);
  });
  return {bodies.begin(), kept};
}

WatchScales WatchScales::of(const Settings& settings, const State& state) {
  WatchScales scales;
  double total = 0;
  for (std::uint32_t i = 0; i < state.size(); ++i) {
    if (state.mass[i] == 0) continue;
    total += state.mass[i];
    scales.drift += state.velocity[i] * state.mass[i];
  }
  constexpr std::size_t very_many = 10'000;

  scales.small_kick = state.size() < very_many ? 0.02 : 0.15;
  scales.foresight = foresight_of(settings, state);
  if (total == 0) return scales;
  scales.drift = has_fixed_potential(settings.forces) ? Vec3{} : scales.drift / total;
  const bool crowd = state.with_mass() > few_bodies;
  scales.heaviest = heaviest_bodies(state);
  const double size = std::max(typical_distance(state), settings.softening);
  const auto speed_under = [&](double mass) {
    return size > 0 ? std::sqrt(settings.G * mass / size) : 0;
  };
  scales.least_kick = 1e-5 * speed_under(total);
  if (crowd) scales.least_kick += 0.5 * speed_under(total - state.mass[scales.heaviest.front()]);
  return scales;
}

bool warn_of(std::vector<Unresolved> found, const Settings& settings, std::int64_t step,
             State& state) {
  std::sort(found.begin(), found.end(), [](const Unresolved& a, const Unresolved& b) {
    return std::pair(a.time, a.body) < std::pair(b.time, b.body);
  });
  std::vector<Warning>& warnings = state.warnings;
  const auto count = [&](const auto& test) {
    return static_cast<std::size_t>(std::count_if(warnings.begin(), warnings.end(), test));
  };
  if (count([](const Warning& old) { return old.kind == others_kind; }) > 0) return false;
  for (const Unresolved& fault : found) {
    if (count([&](const Warning& old) { return old.body == fault.body; }) > 0) continue;
    const bool named = count([](const Warning& old) { return old.body >= 0; }) < most_named_bodies;
    Warning warning =
        named ? warning_of(fault, settings, state)
              : Warning{others_kind,
                        fmt::format("From t = {} on, more bodies are not resolved; only the first "
                                    "{} are named.",
                                    format_quantity(fault.time, Quantity::time, settings.units, 6),
                                    most_named_bodies)};
    warning.body = named ? std::int64_t{fault.body} : -1;
    warning.step = step;
    warning.time = fault.time;
    warnings.push_back(std::move(warning));
    if (!named) return false;
  }
  return true;
}

}  // namespace orrery
