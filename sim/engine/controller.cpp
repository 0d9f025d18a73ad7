// Refines and loosens a run's method by the outlook, the watch and audits of its energy.

#include "sim/engine/controller.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

#include "sim/base/error.hpp"
#include "sim/engine/time_step.hpp"
#include "sim/model/hashing.hpp"
#include "sim/model/neighbours.hpp"
#include "sim/model/tolerance.hpp"
#include "sim/model/validation.hpp"
#include "sim/physics/quantity.hpp"

namespace orrery {
namespace {

/// Begins the name of the memory's owner, so that no integrator takes it for its own.
constexpr std::string_view control_mark = "control:";

constexpr double most_steps_between_reviews = 16384;
/// A step of radau15 costs some forty of wh.
constexpr double least_gain_of_map = 12;

double fingerprint_of(const Settings& settings) {
  std::uint64_t hash = 0;
  for (const SettingRow& row : setting_rows()) {
    if (row.group != SettingGroup::method) continue;
    for (const char letter : row.get(settings))
      hash = mix(hash + static_cast<unsigned char>(letter));
  }
  return static_cast<double>(hash >> 12U);
}

/// For an integrator that Orrery itself has put in place of radau15.
Allowance own_allowances(const Settings& settings) {
  return {settings.tolerance, settings.tolerance};
}

double first_patience(const Settings& method) {
  return integrator_of(method).collisional ? 8 : 256;
}

}  // namespace

Controller::Controller(const Settings& given, State& state, std::vector<double> memory)
    : given_(given),
      state_(state),
      foresight_(foresight_of(given, state)),
      course_{.fingerprint = fingerprint_of(given),
              .dt = given.dt,
              .calm_since = static_cast<double>(state.step),
              .patience = first_patience(given)},
      method_(given) {
  std::array<double, sizeof(Course) / sizeof(double)> numbers{};
  if (memory.size() < numbers.size()) return;
  std::copy_n(memory.begin(), numbers.size(), numbers.begin());
  const auto kept = std::bit_cast<Course>(numbers);
  const bool fits = std::ranges::all_of(memory, [](double x) { return std::isfinite(x); }) &&
                    kept.fingerprint == course_.fingerprint &&
                    kept.integrator < static_cast<double>(integrator_rows().size()) &&
                    kept.strictness >= 0 && kept.strictness < 64 &&
                    std::abs(kept.next_review) < 1e18;
  if (!fits || !can_run(method_for(kept), state)) return;
  course_ = kept;
  method_ = method_for(kept);
  watch_memory_.assign(memory.begin() + numbers.size(), memory.end());
}

bool Controller::has_memory(const IntegratorMemory& memory) {
  return memory.integrator.starts_with(control_mark);
}

std::vector<double> Controller::take_memory(IntegratorMemory& memory) {
  if (!has_memory(memory)) return {};
  std::vector<double>& values = memory.values;
  // The controller's numbers come last, followed by their count.
  if (values.empty() ||
      !(values.back() >= 0 && values.back() < static_cast<double>(values.size()))) {
    throw InputError("the memory of the run's method is damaged");
  }
  const auto first = values.end() - 1 - static_cast<std::ptrdiff_t>(values.back());
  std::vector<double> own(first, values.end() - 1);
  values.erase(first, values.end());
  memory.integrator.erase(0, control_mark.size());
  return own;
}

void Controller::add_memory(IntegratorMemory& memory, Engine& engine) const {
  const auto numbers = std::bit_cast<std::array<double, sizeof(Course) / sizeof(double)>>(course_);
  const std::vector<double> watch = engine.watch_memory();
  memory.integrator.insert(0, control_mark);
  memory.values.insert(memory.values.end(), numbers.begin(), numbers.end());
  memory.values.insert(memory.values.end(), watch.begin(), watch.end());
  memory.values.push_back(static_cast<double>(numbers.size() + watch.size()));
}

void Controller::restore_watch(Engine& engine) {
  engine.restore_watch(std::exchange(watch_memory_, {}));
}

bool Controller::uses_neighbours() const {
  if (!integrator_of(given_).neighbour_scheme || !given_.control.neighbours) return false;
  const double total = state_.total_mass();
  return total > 0 &&
         room_for_neighbours(given_, state_.size(), std::ranges::max(state_.mass) / total) > 0;
}

/// Past these, a run would seem to hang. A crowd then warns, and a foreseen pass ends the run.
int Controller::most_strictness() const {
  const IntegratorRow& row = integrator_of(method_);
  const Control& control = given_.control;
  if (row.collisional) return (uses_neighbours() ? 1 : 0) + (control.eta ? 4 : 0);
  if (given_.box > 0) return control.eta ? 5 : 0;  // since a shorter dt alone may change nothing
  if (row.block_steps) return control.levels || control.dt ? 3 : 0;
  if (row.adaptive || !control.dt) return 0;
  return foresight_ == Foresight::none ? 10 : 36;
}

Settings Controller::method_for(const Course& course) const {
  Settings method = given_;
  if (course.integrator >= 0) {
    method.integrator = integrator_rows()[static_cast<std::size_t>(course.integrator)].name;
  }
  const IntegratorRow& row = integrator_of(method);
  auto halvings = static_cast<int>(course.strictness);
  if (halvings > 0 && uses_neighbours()) {
    method.neighbours = Neighbours::off;
    --halvings;
  }
  if (row.block_steps && method.control.eta) {
    method.eta = std::max(std::ldexp(method.eta, -2 * halvings), setting_row("eta").range.lowest);
  }
  if (method.levels > 0 && method.control.levels) {
    method.levels = std::min(method.levels + halvings, most_levels);
    halvings = 0;
  }
  // The step of hermite matters only to the kicks of other forces.
  if (!method.control.dt || (row.dt_only_synchronizes && method.forces.empty())) halvings = 0;
  method.dt = std::ldexp(course.dt, -halvings);
  return method;
}

void Controller::change(const Course& course, const Clock& clock, const std::string& reason) {
  const Settings before = std::exchange(method_, method_for(course));
  course_ = course;
  course_.calm_since = course_.next_review = static_cast<double>(clock.step);
  for (const char* key : {"integrator", "dt", "levels", "eta", "neighbours"}) {
    const std::string value = setting_text(method_, key);
    if (value == setting_text(before, key) || state_.method_changes.size() >= most_method_changes)
      continue;
    state_.method_changes.push_back({clock.step, clock.time, key, value, reason});
  }
}

void Controller::set_strictness(double strictness, const Clock& clock, const std::string& reason) {
  Course next = course_;
  next.strictness = strictness;
  next.loosened = strictness < course_.strictness ? 1 : 0;
  // A method that must be refined again and again is better left so.
  if (course_.loosened > next.loosened) {
    next.patience = std::min(2 * next.patience, 256 * first_patience(method_));
  }
  change(next, clock, reason);
}

/// By the integrator and the step of `method`, or else by the given ones.
void Controller::replace(const Settings* method, const Clock& clock, const std::string& reason) {
  Course next{.fingerprint = course_.fingerprint,
              .dt = given_.dt,
              .patience = first_patience(method != nullptr ? *method : given_)};
  if (method != nullptr) {
    const auto rows = integrator_rows();
    next.integrator = static_cast<double>(
        std::ranges::find(rows, method->integrator, &IntegratorRow::name) - rows.begin());
    next.dt = method->dt;
  }
  change(next, clock, reason);
}

bool Controller::review(const Run& run) {
  const auto step = static_cast<double>(run.clock.step);
  const auto rung = [&] { return std::tuple(course_.integrator, course_.strictness, course_.dt); };
  const auto before = rung();
  const IntegratorRow& row = integrator_of(method_);
  const bool foresees =
      row.block_steps ? foresees_block_steps() : !row.adaptive && foresight_ != Foresight::none;
  // Long work comes first, so that an interruption of it leaves the review due.
  const bool audited = audits();
  const bool due = course_.audit.step < 0 || step >= course_.audit.step + steps_between_audits();
  const std::optional<std::string> fault = audited && due ? audit(run) : std::nullopt;
  if (foresees) read_movers(run);
  course_.next_review = step + most_steps_between_reviews;
  if (audited) review_by(course_.audit.step + steps_between_audits());
  if (fault) {
    // The steps between two audits cannot be undone, so this corrects only those that follow.
    refine(run.clock, *fault);
  } else if (row.adaptive) {
    look_for_quicker_integrator(run);
  } else if (foresees && row.block_steps) {
    follow_outlook_of_block_steps(run);
  } else if (foresees) {
    follow_outlook(run);
  } else {
    loosen_if_calm(run.clock);
  }
  return rung() != before;
}

std::optional<std::string> Controller::objection(const Run& run, bool had_events) {
  if (run.engine.has_new_unresolved() && course_.strictness < most_strictness()) {
    for (const Unresolved& fault : run.engine.unresolved(false)) {
      // A fault that has a warning was beyond the finest method.
      if (!fault.is_of_step() ||
          std::ranges::count(state_.warnings, fault.body, &Warning::body) > 0)
        continue;
      return fmt::format("a step did not resolve {}", body_label(state_, fault.body));
    }
  }
  if (!audits_each_step()) return std::nullopt;
  // The energy of a step's events enters the budget only once the step stands.
  if (had_events) course_.audit.step = -1;
  return had_events ? std::nullopt : audit(run);
}

bool Controller::refine(const Clock& clock, const std::string& reason) {
  if (replaced() && integrator_of(method_).kepler_drift) {
    replace(nullptr, clock, reason);
    return true;
  }
  if (course_.strictness >= most_strictness()) return false;
  course_.audit.rejected_error = std::exchange(rejected_error_, 0);
  set_strictness(course_.strictness + 1, clock, reason);
  return true;
}

void Controller::loosen_if_calm(const Clock& clock) {
  if (course_.strictness == 0) return;
  const double due = course_.calm_since + course_.patience;
  if (static_cast<double>(clock.step) < due) return review_by(due);
  set_strictness(course_.strictness - 1, clock, "the run is calm again");
}

void Controller::read_movers(const Run& run) {
  if (std::exchange(gone_, state_.gone()) != state_.gone()) movers_ = movers_of(state_, given_);
  if (movers_.empty()) return;
  std::vector<std::uint32_t> bodies(movers_.size());
  std::ranges::transform(movers_, bodies.begin(), &Mover::body);
  const std::vector<BodyRow> rows = run.engine.rows(bodies);
  for (std::size_t k = 0; k < rows.size(); ++k) {
    movers_[k].position = rows[k].position;
    movers_[k].velocity = rows[k].velocity;
  }
  if (feels_other_forces(method_))
    find_other_pulls(movers_, run.engine.accelerations(run.clock.time));
}

void Controller::follow_outlook(const Run& run) {
  const auto step = static_cast<double>(run.clock.step);
  const Outlook ahead = outlook(method_, movers_, run.clock.time,
                                replaced() ? own_allowances(given_) : named_allowances(given_));
  if (replaced() && ahead.lasting_step < course_.dt / 4) {
    return replace(nullptr, run.clock, "the orbits are no longer steady");
  }
  if (ahead.step < std::ldexp(course_.dt, -most_strictness())) {
    course_.next_review = step;
    throw StepFailed(fmt::format(
        "no step of {} is short enough for {} at t = {}, as when two bodies meet; leave out "
        "--integrator, or give a --softening, or radii and --collisions merge",
        method_.integrator, body_label(state_, ahead.body),
        format_quantity(run.clock.time, Quantity::time, given_.units, 10)));
  }
  const auto strictness_for = [&](double dt) {
    return std::clamp<double>(std::ceil(std::log2(course_.dt / dt)), 0, most_strictness());
  };
  if (strictness_for(ahead.step) > course_.strictness) {
    return set_strictness(strictness_for(std::max(ahead.lasting_step, ahead.step / 4)), run.clock,
                          fmt::format("{} needs shorter steps", body_label(state_, ahead.body)));
  }
  const double calm = step - course_.calm_since;
  if (course_.strictness > 0 && calm >= course_.patience) {
    double looser = strictness_for(std::max(0.8 * ahead.lasting_step, ahead.step / 2));
    // Only the watch knows of the other bodies.
    if (foresight_ != Foresight::all) looser = std::max(looser, course_.strictness - 1);
    if (looser < course_.strictness)
      return set_strictness(looser, run.clock, "the run is calm again");
  }
  // After a long calm, the watch is trusted with what it can see.
  const double steps = std::min(std::max(ahead.holds_for / method_.dt, calm / 4),
                                ahead.unwatched_holds_for / method_.dt);
  review_by(step + std::max(std::floor(steps), 1.0));
  if (course_.strictness > 0) review_by(step + course_.patience);
  // Other forces are known only where the bodies are now, and may be far stronger elsewhere.
  if (feels_other_forces(method_)) review_by(step + 512);
}

bool Controller::foresees_block_steps() const {
  return given_.control.dt && !replaced() && given_.box == 0 &&
         (given_.levels > 0 || feels_other_forces(given_)) &&
         state_.with_mass() <= most_foreseen_sources;
}

/// Strictness shortens every body's own steps, so the whole step is fitted apart from it.
void Controller::follow_outlook_of_block_steps(const Run& run) {
  constexpr double calm_steps = 32;
  const auto step = static_cast<double>(run.clock.step);
  const Outlook ahead = outlook(method_, movers_, run.clock.time, named_allowances(given_));
  const double least_strictness =
      given_.control.eta
          ? std::min<double>(std::round(-std::log2(ahead.own_step_share)), most_strictness())
          : 0;
  if (course_.strictness < least_strictness)
    return set_strictness(least_strictness, run.clock, "an orbit is very eccentric");

  Course next = course_;
  // Past this, a run would seem to hang.
  const double shortest = std::ldexp(given_.dt, -36);
  if (ahead.step < method_.dt && course_.dt > shortest) {
    const double halvings = std::min(std::ceil(std::log2(method_.dt / ahead.step)), 36.0);
    next.dt =
        std::max(std::ldexp(course_.dt, -static_cast<int>(std::max(halvings, 1.0))), shortest);
    return change(next, run.clock,
                  fmt::format("{} needs shorter steps", body_label(state_, ahead.body)));
  }
  const bool has_room = ahead.step > 3 * method_.dt;
  if (course_.dt < given_.dt && has_room && step >= course_.calm_since + calm_steps) {
    next.dt *= 2;
    return change(next, run.clock, "the run is calm again");
  }
  review_by(step + std::max(std::floor(ahead.holds_for / method_.dt), 1.0));
  if (course_.dt < given_.dt) review_by(step + calm_steps);
  if (course_.strictness > least_strictness && has_room) loosen_if_calm(run.clock);
}

/// A short run stays with radau15, which is then quick enough and the most accurate.
void Controller::look_for_quicker_integrator(const Run& run) {
  if (!given_.control.integrator || foresight_ != Foresight::all ||
      given_.precision != Precision::float64) {
    return;
  }
  const auto count = static_cast<double>(state_.size());
  const double due = course_.calm_since + std::floor(0x1p23 / (count * count + 48));
  if (static_cast<double>(run.clock.step) < due) return review_by(due);
  course_.calm_since = static_cast<double>(run.clock.step);
  review_by(course_.calm_since + 1);

  State now = state_;
  now.time = run.clock.time;
  run.engine.read(now);
  const auto with = [&](std::string_view integrator) {
    Settings method = given_;
    method.integrator = integrator;
    return method;
  };
  if (Settings map = with(planets_integrator); can_run(map, now)) {
    if (!map.forces.empty()) return;
    map.dt = orbit_step(now, map);
    const double lasting =
        outlook(map, movers_of(now, map), now.time, own_allowances(map)).lasting_step;
    if (!(std::min(map.dt, lasting) * least_gain_of_map > run.engine.next_dt())) return;
    map.dt = two_digits(std::min(map.dt, 0.8 * lasting));
    return replace(&map, run.clock, "the orbits are steady, and this is quicker for them");
  }
  if (Settings stars = with(stars_integrator); now.with_mass() > 6 && !finds_contacts(stars) &&
                                               !has_velocity_forces(stars.forces) &&
                                               can_run(stars, now)) {
    stars.dt = suggested_dt(now, stars);
    if (stars.dt < 1000 * run.engine.next_dt()) return;
    replace(&stars, run.clock, "a close pair sets the step of all");
  }
}

Audit Controller::auditor() const { return {given_, integrator_of(method_), state_}; }

bool Controller::audits() const {
  return most_strictness() > 0 && auditor().is_telling(foresight_);
}

/// Such an audit comes before its step stands, and so can have it undone.
bool Controller::audits_each_step() const { return steps_between_audits() == 1 && audits(); }

double Controller::steps_between_audits() const {
  return auditor().interval(course_.audit.step - course_.calm_since, course_.strictness > 0);
}

std::optional<std::string> Controller::audit(const Run& run) {
  const Diagnostics now = run.diagnostics();
  const auto step = static_cast<double>(run.clock.step);
  const std::optional<double> error =
      auditor().fault(course_.audit, now, step, course_.strictness < most_strictness());
  if (!error) return std::nullopt;
  rejected_error_ = *error;
  if (!audits_each_step()) {
    // The steps stand, so the next audit counts from here.
    course_.audit.step = step;
    course_.audit.energy = now.energy();
  }
  return fmt::format("the energy changed by {:.2g} of itself", *error);
}

}  // namespace orrery
