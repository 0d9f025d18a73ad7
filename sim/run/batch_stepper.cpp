#include "sim/run/batch_stepper.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/events/stops.hpp"
#include "sim/model/box.hpp"
#include "sim/run/frame_interval.hpp"
#include "sim/run/progress.hpp"

namespace orrery {

BatchStepper::BatchStepper(BatchRun& run)
    : run_(run),
      sign_(sign_of_time(simulation().settings())),
      start_step_(simulation().step()),
      start_time_(simulation().time()),
      recorded_step_(start_step_),
      last_call_time_(start_time_) {}

bool BatchStepper::finished() const {
  const double until = run_.goal.until;
  return ended_ || steps() >= run_.goal.steps || !simulation().stopped_by().empty() ||
         (std::isfinite(until) && sign_ * simulation().time() >= sign_ * until);
}

void BatchStepper::advance(const StopFlag& stop, WarningPrinter& warnings) {
  Progress progress;
  warnings.print_new(simulation().warnings());
  while (!finished() && !stop) {
    advance_one_leg(stop);
    if (run_.ranks != nullptr && run_.writer) keep_spare_frame(stop);
    warnings.print_new(simulation().warnings());
    if (progress.due()) progress.show(fraction(), position());
  }
}

/// To the next frame, call of a hook or line of progress, whichever comes first.
void BatchStepper::advance_one_leg(const StopFlag& stop) {
  Goal leg{
      .steps = run_.goal.steps - steps(), .until = run_.goal.until, .seconds = Progress::interval};
  const FrameSpacing& spacing = run_.spacing;
  const bool by_steps = run_.writer && run_.interval == 0;
  const std::int64_t step = simulation().step();
  if (by_steps) {
    leg.steps = std::min(leg.steps, spacing.every(step) - spacing.steps_past_frame(step));
  }
  const double frame = run_.interval > 0
                           ? next_frame_time(run_.interval, run_.last_frame_time, leg.until, sign_)
                           : INFINITY;
  const double call = next_call(leg.until);
  const bool call_first =
      std::isfinite(call) && (std::isinf(frame) || sign_ * call <= sign_ * frame);
  leg.short_of = call_first ? call : frame;

  if (take(leg, stop) > 0) {
    call_after_step();
  } else if (!stop && call_first) {
    call_between_steps(call, stop);
  } else if (!stop && std::isfinite(frame)) {
    record_between_steps(frame, stop);
  }
  if (by_steps && spacing.steps_past_frame(simulation().step()) == 0 && !stop) record();
}

/// Infinite if there is none short of `until`.
double BatchStepper::next_call(double until) const {
  const Hooks& hooks = run_.hooks;
  if (hooks.interval > 0) return next_frame_time(hooks.interval, last_call_time_, until, sign_);
  const auto next = std::ranges::partition_point(
      hooks.times, [&](double time) { return sign_ * time <= sign_ * last_call_time_; });
  const bool none = next == hooks.times.end() || (std::isfinite(until) && same_time(*next, until));
  return none ? INFINITY : *next;
}

/// mpirun may kill its ranks before they have ended a step and measured it. The spare is then half
/// a minute old at most, unless renewing it so often would take over 2% of the time.
void BatchStepper::keep_spare_frame(const StopFlag& stop) {
  const double age = age_.seconds();
  if (age < next_spare_ || stop || finished() || !is_past_last_frame()) return;
  try {
    run_.writer->keep_spare(state(), simulation().diagnostics(stop), stop);
  } catch (const Interrupted&) {
    // The earlier spare stays.
  }
  const double spent = age_.seconds() - age;
  recording_seconds_ += spent;
  next_spare_ = age + std::max(std::min(age, 30.0), 50 * spent);
}

/// A frame between this step and the next holds this one already.
bool BatchStepper::is_past_last_frame() const {
  return recorded_step_ != simulation().step() &&
         (run_.interval == 0 || sign_ * simulation().time() > sign_ * run_.last_frame_time);
}

void BatchStepper::record_between_steps(double time, const StopFlag& stop) {
  const Stopwatch clock;
  try {
    Sample frame = frame_between_steps(simulation(), time, stop);
    run_.writer->append(std::move(frame.state), frame.diagnostics);
    run_.last_frame_time = time;
  } catch (const Interrupted&) {
    // The last whole step becomes the last frame, as after any interruption.
  }
  recording_seconds_ += clock.seconds();
}

void BatchStepper::call_between_steps(double time, const StopFlag& stop) {
  Sample sample;
  try {
    sample = simulation().sample(time, stop);
  } catch (const Interrupted&) {
    return;
  }
  last_call_time_ = time;
  ++sample.state.step;  // if the run goes on from it, the shorter step counts
  HookCalls calls = hooks_on(std::move(sample.state));
  calls.at_interval();
  if (calls.changed() || calls.ends_run()) go_on_from(calls);
}

void BatchStepper::call_after_step() {
  const Hooks& hooks = run_.hooks;
  const bool paused = !simulation().stopped_by().empty() && (hooks.on_event || hooks.on_collision);
  const double call = next_call(INFINITY);
  const bool due = std::isfinite(call) && same_time(call, simulation().time());
  if (!paused && !due) return;
  HookCalls calls = hooks_on(simulation().state());
  try {
    calls.at_events(simulation().stopped_by());
    if (due) {
      last_call_time_ = call;
      calls.at_interval();
    }
  } catch (const EditRefused&) {
    go_on_from(calls);  // which drops the pause from the record
    throw;
  }
  if (paused || calls.changed() || calls.ends_run()) go_on_from(calls);
}

HookCalls BatchStepper::hooks_on(State state) const {
  return {run_.hooks, run_.settings, run_.writer != nullptr, std::move(state)};
}

void BatchStepper::go_on_from(HookCalls& calls) {
  std::unique_ptr<Simulation> next =
      make_simulation(simulation().settings(), std::move(calls.state()));
  earlier_work_ = work();
  earlier_unresolved_ = unresolved_test_particles();
  run_.simulation = std::move(next);
  shift_totals(run_.initial, calls.added());
  if (calls.changed() && run_.writer)
    run_.writer->note_edit(simulation().step(), simulation().time());
  edited_ = edited_ || calls.changed();
  ended_ = calls.ends_run();
  halted_ = calls.halted();
}

Work BatchStepper::work() const { return earlier_work_ + simulation().work(); }

std::int64_t BatchStepper::unresolved_test_particles() const {
  return std::max(earlier_unresolved_, simulation().unresolved_test_particles());
}

State BatchStepper::state() const {
  State state = simulation().state();
  const std::vector<Stop> stops = stops_of(simulation().stopped_by(), state);
  state.stops.insert(state.stops.end(), stops.begin(), stops.end());
  return state;
}

void BatchStepper::record() {
  if (recorded_step_ == simulation().step()) return;
  const Stopwatch clock;
  run_.latest = simulation().diagnostics();
  const bool is_new = is_past_last_frame();
  recorded_step_ = simulation().step();
  if (run_.writer && is_new) {
    // The simulation's own state does not list the stops.
    simulation().stopped_by().empty() ? run_.writer->append(simulation(), run_.latest)
                                      : run_.writer->append(state(), run_.latest);
  }
  recording_seconds_ += clock.seconds();
}

std::string BatchStepper::position() const {
  const double time = simulation().time();
  if (simulation().settings().box > 0)
    return fmt::format("step {}, {}", with_commas(simulation().step()),
                       epoch_text(simulation().settings(), time));
  return fmt::format("step {}, t = {}{}", with_commas(simulation().step()),
                     time_text(time, simulation().settings(), 6),
                     run_.calendar ? fmt::format(", {} TDB", run_.calendar->date(time)) : "");
}

double BatchStepper::fraction() const {
  return std::max(static_cast<double>(steps()) / static_cast<double>(run_.goal.steps),
                  (simulation().time() - start_time_) / (run_.goal.until - start_time_));
}

std::int64_t BatchStepper::take(const Goal& leg, const StopFlag& stop) {
  const Stopwatch clock;
  try {
    const std::int64_t taken = simulation().advance(leg, stop);
    stepping_seconds_ += clock.seconds();
    return taken;
  } catch (const StepFailed&) {
    stepping_seconds_ += clock.seconds();
    throw;
  }
}

}  // namespace orrery
