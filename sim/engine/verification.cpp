// Estimates each body's error at the end of a run, by repeating the run more accurately.

#include "sim/engine/verification.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "sim/base/text.hpp"
#include "sim/model/box.hpp"
#include "sim/model/orbits.hpp"
#include "sim/model/tolerance.hpp"
#include "sim/model/validation.hpp"

namespace orrery {
namespace {

using Reached = std::function<void(double)>;

/// Returns false if it would take more than `most_steps`.
bool run_to(Simulation& run, double end, double most_steps, const StopFlag& stop,
            const Reached& reached) {
  const double start = run.time(), sign = sign_of_time(run.settings());
  const auto leg = static_cast<std::int64_t>(std::clamp(most_steps / 16, 1.0, 1e18));
  for (double steps = 0; sign * run.time() < sign * end;) {
    steps += static_cast<double>(run.advance({.steps = leg, .until = end, .seconds = 0.25}, stop));
    if (stop) throw Interrupted();
    if (reached) reached(run.time());
    const double share = (run.time() - start) / (end - start);
    if (share < 1 && steps >= most_steps * std::min(1.0, 1.0 / 16 + 4 * share)) return false;
  }
  return true;
}

/// By radau15, if that takes no more than a few seconds or some ten times as long as the run did.
/// Halving a fixed step says little where both steps miss the same pass.
std::optional<State> reference_end(const Settings& given, const State& start, const State& end,
                                   const StopFlag& stop, const Reached& reached) {
  const IntegratorRow& row = integrator_of(given);
  if (row.adaptive && given.precision == Precision::float64) return std::nullopt;
  if (start.with_mass() > 4 * most_tracer_sources || given.box > 0) return std::nullopt;
  Settings settings = overridden(given, {{"integrator", std::string(tracers_integrator)},
                                         {"precision", "double"},
                                         {"rounding", "fast"},
                                         {"solver", "direct"},
                                         {"kernel", "tuned"},
                                         {"control", "none"},
                                         {"stop-on", "none"}});
  settings.tolerance = std::min(settings.tolerance, usual_tolerance);
  if (start.size() <= start.with_mass() + 16 || !can_run(settings, start))
    settings.integrator = reference_integrator;
  const auto pairs = static_cast<double>(start.size() * (start.with_mass() + 1));
  const double evaluations = std::max(
      4e9 / (pairs + 50), 10.0 * row.evaluations * static_cast<double>(end.step - start.step));
  const auto run = make_simulation(settings, start);
  if (!run_to(*run, end.time, evaluations / integrator_of(settings).evaluations, stop, reached))
    return std::nullopt;
  return run->state();
}

/// By the same method, with every step about half as long.
State finer_end(Settings settings, State start, double end, const StopFlag& stop,
                const Reached& reached, const SimulationMaker& make) {
  const IntegratorRow& row = integrator_of(settings);
  const auto at_least = [](double value, const char* key) {
    return std::max(value, setting_row(key).range.lowest);
  };
  settings.precision = Precision::float64;
  settings.dt /= 2;
  settings.theta = at_least(0.7 * settings.theta, "theta");
  settings.stop_on = {};
  if (row.block_steps || settings.box > 0) {
    settings.eta = at_least(settings.eta / 4, "eta");
  } else {
    settings.tolerance =
        at_least(std::ldexp(settings.tolerance, row.adaptive ? -7 : -row.order), "tolerance");
  }
  const auto run = make(settings, std::move(start));
  run_to(*run, end, INFINITY, stop, reached);
  return run->state();
}

/// From what the body orbits, or else from the origin.
double size_of_orbit(const State& state, std::size_t body) {
  const auto primary = primary_of(state, body);
  return norm(state.position[body] - (primary ? state.position[*primary] : Vec3{}));
}

}  // namespace

Verification verify(const Settings& settings, State start, const State& end, const StopFlag& stop,
                    const std::function<void(double)>& reached, const SimulationMaker& make) {
  start.integrator_memory = {};
  std::optional<State> reference = reference_end(settings, start, end, stop, reached);
  // A finer run has an error of its own, 2^−order of the first's (Richardson 1911).
  const double share = reference ? 1 : 1 - std::ldexp(1.0, -integrator_of(settings).order);
  const State finer = reference
                          ? std::move(*reference)
                          : finer_end(settings, std::move(start), end.time, stop, reached, make);

  Verification found;
  std::vector<double>& errors = found.position_errors;
  for (std::size_t i = 0; i < end.size(); ++i) {
    // Far from the origin both runs may round a position alike, and neither is then right.
    const double rounding = std::numeric_limits<double>::epsilon() / 4 * norm(end.position[i]);
    const Vec3 apart = nearest_image(end.position[i] - finer.position[i], settings);
    errors.push_back(std::max(norm(apart) / share, rounding));
  }
  found.worst_body = std::max_element(errors.begin(), errors.end()) - errors.begin();
  std::vector<double> sorted = errors;
  std::sort(sorted.begin(), sorted.end());
  found.median_error = sorted[sorted.size() / 2];

  // In a box's halos every path is chaotic, and no body has an orbit of its own to judge by.
  if (settings.box > 0) return found;
  // Finding a primary takes a pass over all bodies, so among many only the worst is judged.
  const bool all = end.size() <= 1024;
  double worst_share = 0.01;
  for (std::size_t i = all ? 0 : found.worst_body; i < (all ? end.size() : found.worst_body + 1);
       ++i) {
    const double size = size_of_orbit(finer, i);
    if (size == 0 || errors[i] <= worst_share * size) continue;
    worst_share = errors[i] / size;
    found.warning = {
        "verification",
        fmt::format("A finer run puts {} {} away at t = {}, which is {} of the size of its "
                    "orbit. If a smaller --dt does not cure that, its path is chaotic.",
                    body_label(end, i),
                    format_quantity(errors[i], Quantity::length, settings.units, 3),
                    format_quantity(end.time, Quantity::time, settings.units, 6),
                    format_percent(worst_share, 2)),
        static_cast<std::int64_t>(i), end.step, end.time};
  }
  return found;
}

}  // namespace orrery
