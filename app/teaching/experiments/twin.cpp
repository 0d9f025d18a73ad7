#include "app/teaching/experiments/twin.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "sim/base/error.hpp"
#include "sim/base/stopwatch.hpp"
#include "sim/base/text.hpp"
#include "sim/model/box.hpp"
#include "sim/model/softening.hpp"
#include "sim/physics/quantity.hpp"
#include "sim/scenes/body_editor.hpp"

namespace orrery {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

void check_key(const std::string& key) {
  std::vector<std::string_view> keys{"nudge"};
  for (const SettingRow& row : setting_rows()) keys.push_back(row.key);
  if (std::find(keys.begin(), keys.end(), key) == keys.end()) {
    throw InputError(
        fmt::format("a twin cannot change '{}'; did you mean '{}'?", key, nearest_word(key, keys)));
  }
  if (is_for_loading(key) && key != "cosmology") {
    throw InputError(
        fmt::format("a twin starts from the same bodies, so it cannot change '{}'", key));
  }
  if (key == "direction" || key == "stop-on") {
    throw InputError(
        fmt::format("a twin keeps time with the original, so it cannot change '{}'", key));
  }
}

void change_bodies(State& state, const Settings& settings, const Overrides& change) {
  const Scene scene{.settings = settings, .state = state};
  const std::vector<StatedChange> changes = body_changes("a twin's", change, scene);
  for (const StatedChange& one : changes) {
    if (one.key.kind != SweepKey::Kind::element) continue;
    throw InputError(
        "a twin can change a body's mass, radius, beta, x, y, z, vx, vy or vz; for "
        "an element, start another run with --set");
  }
  BodyEditor().edit(scene, key_changes(changes), state, settings.G);
  state.integrator_memory = {};
}

void check_universe(const Settings& original, const Cosmology& twin) {
  if (original.box == 0) throw InputError("a twin's cosmology needs a box, such as cosmic-web");
  const Cosmology& own = original.cosmology;
  if (twin.omega_b == own.omega_b && twin.n_s == own.n_s && twin.sigma_8 == own.sigma_8) return;
  throw InputError(
      "a twin starts from the same ripples, so it cannot change omega_b, n_s or sigma_8");
}

/// The bodies keep their places. They get the other universe's mass and age at this scale factor,
/// and the velocities with which their ripples grow there.
void move_to_universe(State& state, const Settings& original, const Settings& twin) {
  const double time = twin_time(original, twin, state.time);
  const Epoch from = epoch_of(original, state.time), to = epoch_of(twin, time);
  const double faster = (to.growth_rate / to.growth) / (from.growth_rate / from.growth);
  const double heavier = twin.cosmology.omega_m / original.cosmology.omega_m;
  for (Vec3& velocity : state.velocity) velocity *= faster;
  for (double& mass : state.mass) mass *= heavier;
  state.time = time;
  state.time_residual = 0;
}

bool share_a_clock(const Simulation& a, const Simulation& b) {
  return a.settings().cosmology == b.settings().cosmology;
}

template <class Real>
double nudged(double x, double distance) {
  const auto moved = static_cast<Real>(x + distance);
  if (moved != static_cast<Real>(x) || distance == 0) return moved;
  return std::nextafter(moved, static_cast<Real>(std::copysign(infinity, distance)));
}

bool adaptive(const Simulation& run) { return integrator_of(run.settings()).adaptive; }

/// A time on a clock that rises whichever way the run goes. An infinite one lies ahead.
double onward(const Simulation& run, double time) {
  return std::isinf(time) ? infinity : sign_of_time(run.settings()) * time;
}

/// Times that differ by rounding alone count as one, or a run would take a sliver of a step.
bool at_time(const Simulation& run, double time) {
  const double slack = 4 * std::numeric_limits<double>::epsilon() * std::abs(time);
  return std::abs(run.time() - time) <= slack;
}

void bring_to(Simulation& run, double time, const StopFlag& stop) {
  if (onward(run, run.time()) > onward(run, time) || at_time(run, time)) return;
  run.advance({.until = time}, stop);
}

/// The run whose steps should stay whole. Cutting an adaptive step does no harm.
Simulation& pacemaker(const std::vector<Simulation*>& runs) {
  const auto stride = [](const Simulation* run) { return adaptive(*run) ? 0 : run->settings().dt; };
  return **std::max_element(runs.begin(), runs.end(),
                            [&](auto* a, auto* b) { return stride(a) < stride(b); });
}

/// Whether the two would take the same steps from the same state.
bool step_alike(const Simulation& a, const Simulation& b) {
  return adaptive(a) == adaptive(b) && a.settings().dt == b.settings().dt && share_a_clock(a, b);
}

/// The original comes first. A twin with a clock of its own only ever follows.
void meet(const std::vector<Simulation*>& runs, const StopFlag& stop) {
  const Simulation& original = *runs.front();
  double latest = original.time();
  for (const Simulation* run : runs) {
    if (share_a_clock(*run, original) && onward(*run, run->time()) > onward(*run, latest))
      latest = run->time();
  }
  for (Simulation* run : runs)
    bring_to(*run, twin_time(original.settings(), run->settings(), latest), stop);
}

}  // namespace

bool is_for_loading(std::string_view key) {
  return is_setting(key) && setting_row(key).fixed != Fixed::never;
}

double twin_time(const Settings& original, const Settings& twin, double time) {
  if (twin.cosmology == original.cosmology) return time;
  return universe_of(twin.cosmology).at_scale(epoch_of(original, time).a).time;
}

Settings reconciled(const Settings& settings, const Overrides& change) {
  Settings next = overridden(settings, change);
  if (next.kernel == Kernel::tuned) return next;
  const DeviceKind its_device = next.kernel == Kernel::serial ? DeviceKind::cpu : DeviceKind::gpu;
  if (change.contains("kernel")) {
    if (!change.contains("device")) next.device = its_device;
    if (!change.contains("solver")) next.solver = SolverKind::direct;
  } else if (next.device != its_device || next.solver != SolverKind::direct) {
    next.kernel = Kernel::tuned;
  }
  return next;
}

Settings twin_settings(const Settings& original, const Overrides& change) {
  Overrides stated;
  for (const auto& [key, value] : change) {
    if (names_body(key)) continue;
    check_key(key);
    if (key == "nudge") {
      parse_quantity(key, value, dimension::length, original.units);
    } else {
      stated[key] = value;
    }
  }
  Settings settings = reconciled(original, stated);
  settings.stop_on = {};  // it ends when the original does
  if (settings.cosmology != original.cosmology) {
    check_universe(original, settings.cosmology);
    settings.cosmology.sigma_8 = 0;  // linear theory does not know the other universe's ripples
  }
  validate(settings);
  return settings;
}

std::optional<std::string> soften_like_twin(Scene& scene, const Overrides& change) {
  if (!scene.prefers_spline || change.contains("softening-law")) return std::nullopt;
  Settings twin = twin_settings(scene.settings, change);
  std::optional<std::string> note = prefer_spline(twin, scene.state);
  if (note) scene.settings.softening_law = twin.softening_law;
  return note;
}

State twin_state(State state, const Settings& original, const Settings& twin,
                 const Overrides& change) {
  if (!same_memory(original, twin) || twin.dt != original.dt) {
    state.integrator_memory = {};
  }
  if (twin.cosmology != original.cosmology) move_to_universe(state, original, twin);
  if (std::ranges::any_of(change, [](const auto& one) { return names_body(one.first); }))
    change_bodies(state, twin, change);
  if (const auto nudge = change.find("nudge"); nudge != change.end()) {
    const double distance =
        parse_quantity(nudge->first, nudge->second, dimension::length, original.units);
    const std::vector<bool> present = presence(state);
    const auto first = std::find(present.begin(), present.end(), true);
    if (first == present.end()) throw InputError("no body is left to nudge");
    double& x = state.position[first - present.begin()].x;
    x = twin.precision == Precision::float32 ? nudged<float>(x, distance)
                                             : nudged<double>(x, distance);
  }
  return state;
}

TwinComparison compare_states(const State& original, const State& twin, const Settings& settings) {
  TwinComparison comparison{
      .time = original.time, .original_hash = state_hash(original), .twin_hash = state_hash(twin)};
  comparison.identical = comparison.original_hash == comparison.twin_hash;
  double sum_of_squares = 0;
  std::size_t count = 0;
  const std::vector<bool> in_original = presence(original), in_twin = presence(twin);
  const std::vector<std::size_t> host = hosts(original), twin_host = hosts(twin);
  for (std::size_t i = 0; i < original.size(); ++i) {
    // A body that merged in one run alone is compared with the body that took it.
    if (!in_original[host[i]] || !in_twin[twin_host.at(i)] || (!in_original[i] && !in_twin[i]))
      continue;
    ++count;
    const double distance =
        norm(nearest_image(original.position[i] - twin.position.at(i), settings));
    sum_of_squares += distance * distance;
    comparison.largest_separation = std::max(comparison.largest_separation, distance);
  }
  if (count > 0) comparison.separation = std::sqrt(sum_of_squares / static_cast<double>(count));
  return comparison;
}

std::string describe_change(const Overrides& change) {
  std::string text;
  for (const auto& [key, value] : change) {
    text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", key, value);
  }
  return text;
}

Twin::Twin(Simulation& original, Overrides change)
    : change_(std::move(change)), original_(original.settings()) {
  const Settings settings = twin_settings(original.settings(), change_);
  simulation_ = make_simulation(
      settings, twin_state(original.state(), original.settings(), settings, change_));
  look_for_difference(original);
}

bool Twin::is_level_with(double original_time) const {
  return at_time(*simulation_, twin_time(original_, simulation_->settings(), original_time));
}

void Twin::look_for_difference(Simulation& original) {
  if (first_differing_step_ || !is_level_with(original.time())) return;
  if (state_hash(original.state()) == state_hash(simulation_->state())) {
    last_equal_step_ = original.step();
  } else {
    first_differing_step_ = last_equal_step_ ? *last_equal_step_ + 1 : original.step();
  }
}

bool Twin::shadows(const Simulation& original) const {
  return !first_differing_step_ && step_alike(*simulation_, original);
}

std::optional<TwinComparison> Twin::compare(Simulation& original) const {
  if (!is_level_with(original.time())) return std::nullopt;
  return compare(original.state(), simulation_->state());
}

std::optional<TwinComparison> Twin::compare(const State& original, const State& own) const {
  if (!is_level_with(original.time)) return std::nullopt;
  TwinComparison comparison = compare_states(original, own, simulation_->settings());
  comparison.first_differing_step = first_differing_step_;
  comparison.identical = comparison.identical && !first_differing_step_;
  return comparison;
}

std::int64_t advance_together(Simulation& original, std::span<Twin> twins, const Goal& goal,
                              const StopFlag& stop) {
  if (twins.empty()) return original.advance(goal, stop);
  const Stopwatch clock;
  std::vector<Simulation*> runs{&original};
  for (const Twin& twin : twins) runs.push_back(&twin.simulation());
  const auto meet_and_compare = [&] {
    meet(runs, stop);
    for (Twin& twin : twins) twin.look_for_difference(original);
  };
  const std::int64_t first_step = original.step();
  meet_and_compare();

  const bool counted = goal.steps < Goal{}.steps;
  const bool may_stop = original.settings().stop_on != StopRules{};
  // Such a twin's steps are cut at each meeting, so its bits need a meeting after every step.
  const bool own_clocks = std::ranges::any_of(
      runs, [&](const Simulation* run) { return !share_a_clock(*run, original); });
  Simulation& leader = counted || may_stop || own_clocks ? original : pacemaker(runs);
  const double end = std::min(onward(leader, goal.until), onward(leader, goal.at_least_until));
  // Under a time limit the legs double, since a twin may be far slower than the leader.
  std::int64_t stride = goal.seconds < infinity ? 1 : Goal{}.steps;
  while (!stop && original.step() - first_step < goal.steps &&
         onward(leader, leader.time()) < end) {
    const bool watching = std::any_of(twins.begin(), twins.end(),
                                      [&](const Twin& twin) { return twin.shadows(original); });
    const std::int64_t left = goal.steps - (original.step() - first_step);
    const std::int64_t taken = leader.advance(
        {std::min(watching || own_clocks ? 1 : stride, left), goal.until, goal.at_least_until},
        stop);
    for (const Twin& twin : twins) {
      // The very same goal keeps even the clocks of identical runs identical.
      if (&leader == &original && twin.shadows(original)) {
        twin.simulation().advance({taken, goal.until}, stop);
      }
    }
    meet_and_compare();
    if (taken == 0 || clock.seconds() >= goal.seconds) break;
    if (!watching && stride < Goal{}.steps / 2 && clock.seconds() < goal.seconds / 4) stride *= 2;
  }
  return original.step() - first_step;
}

}  // namespace orrery
