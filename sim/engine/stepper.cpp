// The Simulation: it takes steps in batches, undoes those that fail, and ends a step at an event
// that stops the run.

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "sim/base/error.hpp"
#include "sim/base/stopwatch.hpp"
#include "sim/base/turns.hpp"
#include "sim/engine/clock.hpp"
#include "sim/engine/controller.hpp"
#include "sim/engine/engine.hpp"
#include "sim/engine/failed_step.hpp"
#include "sim/engine/reactions.hpp"
#include "sim/engine/run_scales.hpp"
#include "sim/model/box.hpp"

namespace orrery {
namespace {

/// Lends the engine a stop flag and a listener for one call.
class Watching {
 public:
  Watching(Engine& engine, const StopFlag& stop,
           const std::function<void(double)>* within_step = nullptr)
      : engine_(engine) {
    engine_.watch(stop);
    engine_.listen(within_step);
  }
  ~Watching() {
    engine_.watch(never_stop);
    engine_.listen(nullptr);
  }
  Watching(const Watching&) = delete;
  Watching& operator=(const Watching&) = delete;

 private:
  Engine& engine_;
};

/// Steps an Engine in batches of a few milliseconds. A batch is committed only if it ends whole and
/// finite, and the controller has no objection. Otherwise it is undone and halved, down to the
/// step at fault.
class Stepper final : public Simulation {
 public:
  Stepper(Settings settings, State state, EngineMaker make)
      : settings_(std::move(settings)),
        sign_(sign_of_time(settings_)),
        constants_(std::move(state)),
        clock_{constants_.time, constants_.time_residual, constants_.step},
        make_(std::move(make)),
        reactions_(settings_, constants_) {
    std::vector<double> memory = Controller::take_memory(constants_.integrator_memory);
    if (settings_.box > 0) fit_memory_of_box(constants_, settings_);
    if (is_controlled(settings_)) controller_.emplace(settings_, constants_, std::move(memory));
    engine_ = make_(method(), constants_);
    if (controller_) controller_->restore_watch(*engine_);
    constants_.position = std::vector<Vec3>();
    constants_.velocity = std::vector<Vec3>();
    constants_.integrator_memory = {};
    if (!engine_->is_finite()) {
      throw InputError("a position or velocity is beyond the range of --precision " +
                       setting_text(settings_, "precision"));
    }
  }

  const Settings& settings() const override { return settings_; }
  double time() const override { return clock_.time; }
  std::int64_t step() const override { return clock_.step; }

  Work work() const override { return earlier_work_ + engine_->work(); }

  double next_dt() const override { return engine_->next_dt(); }
  const std::vector<Warning>& warnings() const override { return constants_.warnings; }

  std::int64_t unresolved_test_particles() override {
    return std::max(earlier_unresolved_, engine_->unresolved_test_particles());
  }

  std::int64_t advance(const Goal& goal, const StopFlag& stop) override {
    const Stopwatch watch;
    const std::int64_t first = clock_.step;
    Ends ends{ahead(goal.until), ahead(goal.at_least_until), ahead(goal.short_of)};
    if (sign_ * ends.short_of >= sign_ * ends.until) ends.short_of = ahead(INFINITY);
    std::int64_t longest_batch = Goal{}.steps;
    for (double elapsed = 0; clock_.step - first < goal.steps && stopped_by_.empty() && !stop;) {
      give_way();
      const std::int64_t before = clock_.step;
      if (!reached(ends) && !review(stop)) break;
      if (arrived(ends)) break;
      std::int64_t most = std::min(longest_batch, goal.steps - (before - first));
      if (controller_) most = std::min(most, controller_->next_review() - before);
      const Outcome outcome = undone_unless_good([&] {
        const Watching watching(*engine_, stop, &goal.within_step);
        return run_batch(most, ends);
      });
      if (outcome == Outcome::interrupted || outcome == Outcome::too_far) break;
      if (outcome != Outcome::good) {
        longest_batch = tried_ / 2;
        if (longest_batch > 0) continue;
        refine_after(outcome);
        longest_batch = Goal{}.steps;
        continue;
      }
      tried_span_ = 0;
      react();
      if (is_within_step()) {
        --clock_.step;
        continue;
      }
      const double spent = watch.seconds() - elapsed;
      // Steps that are taken together gain from longer batches, where the caller can wait.
      const double target = together_
                                ? std::clamp(goal.seconds / 8, batch_seconds, 5 * batch_seconds)
                                : batch_seconds;
      const double fitting = static_cast<double>(clock_.step - before) * target / spent;
      std::int64_t& batch = together_ ? batch_together_ : batch_;
      batch = static_cast<std::int64_t>(std::clamp(fitting, 1.0, 4.0 * static_cast<double>(batch)));
      elapsed += spent;
      if (elapsed >= goal.seconds) break;
    }
    return clock_.step - first;
  }

  const std::vector<Event>& stopped_by() const override { return stopped_by_; }

  Sample sample(double time, const StopFlag& stop) override {
    const Clock start = clock_;
    Sample found;
    const auto measure = [&] {
      found = {bare_state(), diagnostics(stop)};
      found.state.time = time;
      found.state.time_residual = 0;
      found.state.step = start.step;
    };
    if (left_until(time) <= slack(time)) {
      measure();
      return found;
    }
    const Outcome outcome = undone_unless_good([&] {
      const Watching watching(*engine_, stop);
      while (clock_.time != time) {
        if (!take_step(time)) return Outcome::stalled;
      }
      if (!engine_->is_finite()) return Outcome::not_finite;
      measure();
      return Outcome::good;
    });
    if (outcome == Outcome::interrupted) throw Interrupted();
    if (outcome != Outcome::good) throw StepFailed(explain(outcome));
    engine_->restore();
    clock_ = start;
    return found;
  }

  State state() override {
    State state = bare_state();
    if (controller_) controller_->add_memory(state.integrator_memory, *engine_);
    return state;
  }

  PackedState pack(PackedMotion motion) override {
    PackedState frame{std::move(motion), clock_.time, clock_.residual, clock_.step};
    frame.constants = shared_constants();
    engine_->pack(frame);
    reactions_.place_departed(frame.motion);
    if (controller_) controller_->add_memory(frame.integrator_memory, *engine_);
    return frame;
  }

  void fill(Frame& frame) override {
    engine_->fill(frame);
    frame.time = clock_.time;
    frame.step = clock_.step;
  }

  Diagnostics diagnostics(const StopFlag& stop) override {
    const Watching watching(*engine_, stop);
    return totals();
  }

  std::vector<Vec3> accelerations(const StopFlag& stop) override {
    const Watching watching(*engine_, stop);
    return engine_->accelerations(clock_.time);
  }

  std::vector<TreeCell> tree_cells(std::size_t limit) override {
    return engine_->tree_cells(limit);
  }

 private:
  enum class Outcome { good, interrupted, not_finite, stalled, rejected, too_far };

  static constexpr double batch_seconds = 0.004;

  /// The times of a Goal, of which those that set no limit lie infinitely far ahead.
  struct Ends {
    double until, at_least_until, short_of;
  };

  double ahead(double end) const { return std::isinf(end) ? sign_ * INFINITY : end; }
  double left_until(double end) const { return sign_ * clock_.until(end); }

  double slack(double end) const { return Clock::slack(end, engine_->next_dt()); }

  bool reached(const Ends& ends) const {
    const double now = sign_ * clock_.time;
    return now >= sign_ * ends.until || now >= sign_ * ends.at_least_until;
  }

  /// Whether a step of that `span` would go past `short_of`.
  bool passes(const Clock& from, double span, double short_of) const {
    return std::isfinite(short_of) && sign_ * from.until(short_of) < span - slack(short_of);
  }

  /// Where an event may end a step early, only trying it shows how long it is.
  bool arrived(const Ends& ends) const {
    return reached(ends) ||
           passes(clock_, events_end_steps() ? tried_span_ : engine_->next_dt(), ends.short_of);
  }

  bool events_end_steps() const {
    const IntegratorRow& row = integrator_of(method());
    return (settings_.stop_on != StopRules{} ||
            (settings_.levels > 0 && finds_contacts(settings_))) &&
           (row.block_steps || row.tracers) && engine_->has_event_tests();
  }

  /// Whether a merger has cut a step of all levels, which then counts only with its rest.
  bool is_within_step() const {
    return settings_.levels > 0 && finds_contacts(settings_) && stopped_by_.empty() &&
           engine_->next_dt() < method().dt * (1 - 0x1p-40);
  }

  bool stops(const Event& event) const {
    return event.kind == Event::Kind::contact ? settings_.stop_on.collision
                                              : event.kind != Event::Kind::removal;
  }

  const Settings& method() const { return controller_ ? controller_->method() : settings_; }
  bool adaptive() const { return integrator_of(method()).adaptive; }

  /// With only the integrator's own memory.
  State bare_state() {
    State state = constants_;
    state.time = clock_.time;
    state.time_residual = clock_.residual;
    state.step = clock_.step;
    engine_->read(state);
    reactions_.place_departed(state);
    return state;
  }

  /// One copy serves until the next event, since nothing else changes the constants.
  std::shared_ptr<const State> shared_constants() {
    const auto events = [](const State& state) {
      return state.gone() + state.warnings.size() + state.method_changes.size();
    };
    std::shared_ptr<const State> copy = shared_constants_.lock();
    if (!copy || events(*copy) != events(constants_)) {
      shared_constants_ = copy = std::make_shared<const State>(constants_);
    }
    return copy;
  }

  Diagnostics totals() {
    Diagnostics result = engine_->diagnostics(clock_.time);
    reactions_.add_departed(result);
    result.energy_scale = energy_scale_of(result, settings_, clock_.time);
    return result;
  }

  Controller::Run run() {
    return {*engine_, clock_, [this] { return totals(); }};
  }

  /// Lets the controller look ahead, if that is due. Returns false if it was interrupted.
  bool review(const StopFlag& stop) {
    while (controller_ && clock_.step >= controller_->next_review()) {
      bool changed = false;
      try {
        const Watching watching(*engine_, stop);
        changed = controller_->review(run());
      } catch (const Interrupted&) {
        return false;
      }
      if (changed) change_engine();
    }
    return true;
  }

  /// For a single step that was undone. Throws StepFailed if no finer method is left.
  void refine_after(Outcome outcome) {
    const std::string reason =
        outcome == Outcome::rejected ? objection_ : "a step had no finite result";
    if (!controller_ || !controller_->refine(clock_, reason)) throw StepFailed(explain(outcome));
    change_engine();
  }

  void change_engine() {
    const State state = bare_state();
    earlier_work_ = work();
    earlier_unresolved_ = unresolved_test_particles();
    // Two engines might not fit on the device at once.
    engine_.reset();
    try {
      engine_ = make_(method(), state);
    } catch (const std::runtime_error&) {
      // The run must still be able to give its state.
      controller_.reset();
      engine_ = make_(settings_, state);
      throw;
    }
    batch_ = batch_together_ = 1;
    tried_span_ = 0;
  }

  /// False if the integrator finds no step that still moves the clock.
  bool take_step(double end) {
    const auto take = [&](double dt) { return engine_->step(clock_.time, dt); };
    return clock_.step_toward(end, engine_->next_dt(), sign_, take) || !adaptive();
  }

  /// Takes the steps that are well short of every end, if the engine takes them together.
  bool take_steps_together(std::int64_t most, const Ends& ends) {
    const double dt = engine_->next_dt();
    const double room = std::min(
        {left_until(ends.until), left_until(ends.at_least_until), left_until(ends.short_of)});
    const double count = std::min(static_cast<double>(most), Clock::steps_within(room, dt));
    if (count < 2) return false;
    const std::int64_t taken =
        engine_->steps(clock_.time, sign_ * dt, static_cast<std::int64_t>(count));
    if (taken > 0) clock_.tick(sign_ * dt, taken);
    return taken > 0;
  }

  /// Takes the step from `start` again, to just after the first event that stops the run. If that
  /// falls short of it, the next step finds it. Returns whether the result is finite.
  bool end_at_first_stop(const Clock& start) {
    const double whole = clock_.time;
    double margin = 0x1p-20 * engine_->next_dt() + 0x1p-48 * std::abs(whole), moment = whole;
    for (;;) {
      double lag = -1;
      for (const Event& event : events_) {
        // The exact roundings promise the bits of the whole step in which a body escapes.
        const bool timed =
            event.kind != Event::Kind::escape || settings_.rounding == Rounding::fast;
        if (stops(event)) lag = std::max(lag, timed ? event.lag : 0);
      }
      if (lag > 2 * margin) {
        moment = clock_.time - sign_ * lag;
      } else if (lag < 0 && clock_.time != whole && settings_.precision == Precision::float32) {
        margin *= 4;  // since the next step might be too short to change a single position
      } else {
        return true;
      }
      engine_->restore();
      clock_ = start;
      take_step(sign_ * std::min(sign_ * moment + margin, sign_ * whole));
      if (!engine_->is_finite()) return false;
      events_ = engine_->events();
    }
  }

  Outcome run_batch(std::int64_t most, const Ends& ends) {
    const Clock start = clock_;
    events_.clear();
    together_ = take_steps_together(std::min(most, batch_together_ + 1), ends);
    const std::int64_t steps =
        together_ ? 0 : std::min(most, engine_->has_event_tests() ? 1 : batch_);
    bool moves = true;
    for (std::int64_t i = 0; i < steps && moves && !arrived(ends); ++i)
      moves = take_step(ends.until);
    tried_ = clock_.step - start.step;
    if (!moves) return Outcome::stalled;
    if (!engine_->is_finite()) return Outcome::not_finite;
    if (!together_) events_ = engine_->events();
    if (events_end_steps()) {
      if (!end_at_first_stop(start)) return Outcome::not_finite;
      tried_span_ = sign_ * start.until(clock_.time);
      if (passes(start, tried_span_, ends.short_of)) return Outcome::too_far;
    }
    auto objection = controller_ ? controller_->objection(run(), !events_.empty()) : std::nullopt;
    if (!objection) return Outcome::good;
    objection_ = std::move(*objection);
    return Outcome::rejected;
  }

  template <class Steps>
  Outcome undone_unless_good(const Steps& take_steps) {
    const Clock start = clock_;
    const auto undo = [&] {
      engine_->restore();
      clock_ = start;
    };
    engine_->save();
    try {
      const Outcome outcome = take_steps();
      if (outcome != Outcome::good) undo();
      return outcome;
    } catch (const Interrupted&) {
      undo();
      return Outcome::interrupted;
    } catch (...) {
      undo();
      throw;
    }
  }

  void react() {
    for (const Event& event : events_) {
      if (stops(event)) stopped_by_.push_back(event);
    }
    reactions_.react(*engine_, events_, clock_.step, clock_.time);
    if (naming_bodies_ && engine_->has_new_unresolved()) {
      naming_bodies_ = warn_of(engine_->unresolved(true), method(), clock_.step, constants_);
    }
  }

  std::string explain(Outcome outcome) {
    return explain_failure(
        {outcome == Outcome::stalled, adaptive(), engine_->next_dt(), clock_.step, clock_.time},
        [this] { return bare_state(); }, settings_);
  }

  Settings settings_;
  double sign_;      ///< Of the steps.
  State constants_;  ///< Without what the engine and the clock hold.
  std::weak_ptr<const State> shared_constants_;
  Clock clock_;
  EngineMaker make_;
  Reactions reactions_;
  std::optional<Controller> controller_;
  std::unique_ptr<Engine> engine_;
  Work earlier_work_;  ///< Of the engines that the controller has replaced.
  std::int64_t earlier_unresolved_ = 0;
  std::int64_t tried_ = 0;     ///< The steps in the latest batch.
  double tried_span_ = 0;      ///< Of the next step, if it has been tried and undone.
  std::string objection_;      ///< To that batch.
  std::vector<Event> events_;  ///< Of the latest batch.
  std::vector<Event> stopped_by_;
  std::int64_t batch_ = 1, batch_together_ = 1;  ///< In steps.
  bool together_ = false;                        ///< Which of those the latest batch was.
  bool naming_bodies_ = true;
};

}  // namespace

std::unique_ptr<Simulation> make_stepper(const Settings& checked, State state,
                                         const EngineMaker& make) {
  return std::make_unique<Stepper>(checked, std::move(state), make);
}

}  // namespace orrery
