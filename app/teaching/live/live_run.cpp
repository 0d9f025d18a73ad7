#include "app/teaching/live/live_run.hpp"

#include <fmt/core.h>

#include <utility>

#include "app/teaching/live/wording.hpp"
#include "sim/base/error.hpp"
#include "sim/base/translation.hpp"
#include "sim/events/stops.hpp"
#include "sim/model/box.hpp"
#include "sim/model/softening.hpp"
#include "sim/scenes/chooser.hpp"

namespace orrery::live {
namespace {

constexpr double seconds_between_checkpoints = 0.2;

Shared<State> state_of(const Shared<Scene>& scene) { return {scene, &scene->state}; }

std::string summary_of(const RecordingStatus& status) {
  return tr("Recorded {0} frames in {1}", {std::to_string(status.frames), status.path.string()});
}

std::string label_of_changes(const Overrides& changed) {
  std::string label;
  for (const auto& [key, value] : changed) {
    if (!label.empty()) label += ", ";
    label += mark_label(key, value);
  }
  return label;
}

std::string news_of(const Overrides& needs) {
  std::string news = needs.contains("collisions") ? tr("Bodies that touch now merge.") + " " : "";
  if (const auto integrator = needs.find("integrator"); integrator != needs.end()) {
    news +=
        tr("The integrator is now {0}, which follows close passes.", {integrator->second}) + " ";
  }
  return news + tr("The Run tab can change that.");
}

/// A twin that the run's new settings would make a mere copy takes the old ones instead.
std::vector<Variation> kept_apart(std::vector<Variation> twins, const Settings& before,
                                  const Settings& after) {
  for (Variation& twin : twins) {
    if (!std::ranges::all_of(twin.change, changes_setting) ||
        twin_settings(after, twin.change) != after || twin_settings(before, twin.change) == before)
      continue;
    twin.label.clear();
    for (auto& [key, value] : twin.change) value = setting_text(before, key);
  }
  return twins;
}

}  // namespace

View fitted_to(View view, const State& state) {
  if (view.follow) view.follow = holder_of(state, *view.follow);
  if (const auto pair = std::exchange(view.corotate, std::nullopt)) {
    const auto first = holder_of(state, (*pair)[0]), second = holder_of(state, (*pair)[1]);
    if (first && second && first != second) view.corotate = {*first, *second};
  }
  if (view.trails_about) view.trails_about = holder_of(state, *view.trails_about);
  Analysis& analysis = view.analysis;
  if (analysis.about) analysis.about = holder_of(state, *analysis.about);
  std::erase_if(analysis.bodies, [&](std::size_t body) { return holder_of(state, body) != body; });
  return view;
}

LiveRun::LiveRun(Shared<Scene> scene, const std::vector<Variation>& twins, Notices& notices)
    : scene_(std::move(scene)),
      notices_(notices),
      runs_(scene_->settings, state_of(scene_), twins) {
  monitor_.restart(runs_, std::nullopt);
  remember({state_of(scene_), std::nullopt});
}

LiveRun::~LiveRun() { stop_recording(); }

Overrides LiveRun::change(const Overrides& settings) {
  const Settings before = this->settings();
  Settings wanted = reconciled(before, settings);
  if (wanted == before) return {};
  const auto state = std::make_shared<State>(runs_.original().state());
  const bool prefers_spline = prefers_spline_ && !settings.contains("softening-law");
  const auto note = prefers_spline ? prefer_spline(wanted, *state) : std::nullopt;
  wanted = with_method_adapted(before, wanted, *state);
  const bool mended = !same_warnings(before, wanted);
  if (mended) state->warnings.clear();
  const bool turning = wanted.direction != before.direction;
  if (turning || !same_memory(before, wanted)) state->integrator_memory = {};
  RunGroup next(wanted, state, kept_apart(twins(), before, wanted));
  if (turning) stop_recording();
  runs_ = std::move(next);
  prefers_spline_ = prefers_spline;
  if (note) notices_.tell(*note);
  if (mended) monitor_.excuse_energy_error();
  meter_ = {};
  monitor_.restart(runs_, std::optional(monitor_.baseline()));
  if (turning) turn_around();
  if (turning && wanted.box > 0 && sign() < 0) notices_.tell(warning_of_box_going_back);
  Overrides changed = differences(before, this->settings());
  if (!changed.empty()) monitor_.mark(time(), label_of_changes(changed));
  if (recording_) recording_->note_settings(runs_.original());
  return changed;
}

void LiveRun::fork(const std::vector<Variation>& twins) {
  runs_.fork(twins);
  meter_ = {};
  monitor_.forked(runs_);
  if (!twins.empty()) monitor_.mark(time(), translatable("fork"));
}

void LiveRun::edit(const Edit& edit, Overrides stated) {
  Checkpoint before = checkpoint();
  State state = *before.state;
  const std::string label = apply_edit(edit, state, settings());
  // A twin compares a setting with the run's own, so that must stay.
  for (const Variation& twin : twins()) stated.insert(twin.change.begin(), twin.change.end());
  const Overrides needs = needs_of_edit(edit, state, settings(), stated);
  before.replaced = differences(overridden(settings(), needs), settings());
  Checkpoint after{std::make_shared<State>(std::move(state)), std::nullopt};
  // A reversal keeps the energy, so its error can go on being counted; but a potential that turns
  // has angular momentum in its energy budget.
  if (std::holds_alternative<ReverseTime>(edit) && before.baseline &&
      !has_fixed_potential(settings().forces)) {
    after.baseline = before.baseline;
    after.baseline->diagnostics.momentum *= -1;
    after.baseline->diagnostics.angular_momentum *= -1;
  }
  jump_to(after, needs);
  if (!needs.empty()) notices_.tell(news_of(needs));
  before_edits_.push(std::move(before));
  edited_ = true;
  remember(after);
  monitor_.mark(time(), label);
}

void LiveRun::undo(const Overrides& stated) {
  if (before_edits_.size() == 0) throw InputError("there is no edit or reset to undo");
  Checkpoint before = before_edits_[before_edits_.size() - 1];
  for (const auto& [key, value] : stated) before.replaced.erase(key);
  jump_to(before, before.replaced);
  before_edits_.pop();
  edited_ = true;
  remember(before);
  monitor_.mark(time(), translatable("undone"));
}

void LiveRun::leave_gpu() {
  const Checkpoint last{monitor_.readings()->state, monitor_.baseline()};
  RunGroup next(reconciled(settings(), {{"device", "cpu"}}), last.state, {});
  const bool had_twins = runs_.size() > 1;
  runs_ = std::move(next);
  meter_ = {};
  monitor_.restart(runs_, last.baseline);
  monitor_.mark(time(), "cpu");
  remember(last);
  notices_.warn(fmt::format("The run goes on on the CPU from t = {}{}",
                            time_text(sign() * time(), settings()),
                            had_twins ? ", without its twins" : ""));
  // Its last frame may be later than that state.
  if (const std::unique_ptr<Recording> recording = std::move(recording_)) {
    recording->close();
    notices_.tell(summary_of(recording->status()));
  }
}

void LiveRun::record(const Record& request) {
  stop_recording();
  Scene scene = present();
  scene.view = fitted_to(request.view, scene.state);
  recording_ = std::make_unique<Recording>(request, scene);
}

void LiveRun::stop_recording() {
  const std::unique_ptr<Recording> recording = std::move(recording_);
  if (!recording) return;
  try {
    recording->finish(runs_.original());
    notices_.tell(summary_of(recording->status()));
  } catch (const std::exception& error) {
    notices_.warn(error.what());
  }
}

double LiveRun::grain() const {
  double longest = 0;
  for (std::size_t run = 0; run < runs_.size(); ++run) {
    const Settings& its = runs_[run].settings();
    if (!integrator_of(its).adaptive) longest = std::max(longest, its.dt);
  }
  return longest;
}

Scene LiveRun::present() {
  return {.name = scene_->name,
          .description = scene_->description,
          .settings = settings(),
          .state = runs_.original().state(),
          .view = scene_->view,
          .epoch = scene_->epoch,
          .elements_epoch = scene_->elements_epoch};
}

bool LiveRun::advance(const Goal& goal, const StopFlag& stop) {
  if (stopped()) {
    runs_ = RunGroup(settings(), checkpoint().state, twins());  // which may take steps again
    monitor_.restart(runs_, std::optional(monitor_.baseline()));
  }
  Goal bounded = goal;
  bounded.until *= sign();
  bounded.at_least_until *= sign();
  if (recording_) {
    bounded.steps = std::min(goal.steps, recording_->steps_to_next_frame(runs_.original()));
  }
  const double from = time();
  const double interactions = runs_.interactions();
  const double own_interactions = runs_.original().work().interactions;
  monitor_.stepped_from(from);
  past_.forget_from(std::nextafter(from, INFINITY));
  double aside = 0;
  if (goal.within_step) {
    bounded.within_step = [&](double reached) {
      const Stopwatch clock;
      goal.within_step(reached);
      aside += clock.seconds();
    };
  }
  const Stopwatch stepping;
  const std::int64_t steps = runs_.advance(bounded, stop);
  if (stop) {
    meter_.restart();  // the time of a cancelled step would count against the others
  } else {
    meter_.add(steps, time() - from, runs_.interactions() - interactions,
               runs_.original().work().interactions - own_interactions, stepping.seconds() - aside);
  }
  const std::vector<Event>& events = runs_.original().stopped_by();
  if (events.empty()) return true;
  const State state = runs_.original().state();
  notices_.tell("Stopped: " + describe_stops(stops_of(events, state), state, settings().units));
  monitor_.mark(time(), translatable("stop"));
  return false;
}

void LiveRun::seek(const Seek& seek) {
  if (time() > past_.timeline().last) remember(checkpoint());
  const Checkpoint sought = past_[sought_index(past_.times(), seek, time())];
  if (past_.time_of(sought) != time()) jump_to(sought);
}

void LiveRun::reset() {
  const Checkpoint start{state_of(scene_), std::nullopt};
  Checkpoint before = checkpoint();
  jump_to(start);
  monitor_.clear_history();
  monitor_.forked(runs_);
  // A second press must not bury the state that the first one left.
  if (std::exchange(edited_, false) || before.state->time != time())
    before_edits_.push(std::move(before));
  remember(start);
}

bool LiveRun::measure(bool resting, const StopFlag& stop) {
  if (resting) meter_.restart();
  if (resting && runs_.picture_whole_step()) return true;
  if (recording_ && recording_->steps_to_next_frame(runs_.original()) == 0) {
    try {
      recording_->add_frame(runs_.original(), stop);
    } catch (const std::runtime_error& error) {
      recording_.reset();
      notices_.warn(fmt::format("The recording has stopped: {}", error.what()));
    }
    return true;
  }
  if (!monitor_.measure(runs_, resting, stop)) return false;
  const Shared<State>& state = monitor_.readings()->state;
  const std::vector<MethodChange>& changes = state->method_changes;
  if (std::exchange(marked_changes_, changes.size()) < changes.size()) {
    monitor_.mark(time(), mark_label(changes.back().key, changes.back().value));
  }
  if (sign() * state->time > past_.timeline().last &&
      since_remembered_.seconds() >= seconds_between_checkpoints) {
    remember({state, monitor_.baseline()});
  }
  return true;
}

void LiveRun::describe(Snapshot& snapshot) const {
  snapshot.scene = scene_;
  snapshot.settings = settings();
  snapshot.time = runs_.original().time();
  snapshot.step = runs_.original().step();
  snapshot.runs = runs_.pictures();
  snapshot.rates = meter_.rates();
  snapshot.timeline = past_.timeline();
  snapshot.timeline.last = std::max(snapshot.timeline.last, time());
  snapshot.undoable_edits = before_edits_.size();
  if (recording_) snapshot.recording = recording_->status();
  monitor_.describe(snapshot);
}

Checkpoint LiveRun::checkpoint() const {
  return {std::make_shared<State>(runs_.original().state()), monitor_.baseline()};
}

void LiveRun::remember(Checkpoint checkpoint) {
  past_.forget_from(past_.time_of(checkpoint));
  past_.push(std::move(checkpoint));
  since_remembered_ = {};
}

/// What lay behind the run now lies ahead of it, so its past starts here.
void LiveRun::turn_around() {
  past_ = Checkpoints(rewind_budget_bytes, sign());
  before_edits_ = Checkpoints(undo_budget_bytes);
  monitor_.clear_history();
  monitor_.forked(runs_);
  remember(checkpoint());
}

void LiveRun::jump_to(const Checkpoint& checkpoint, const Overrides& change) {
  RunGroup next(change.empty() ? settings() : overridden(settings(), change), checkpoint.state,
                twins());
  stop_recording();  // a trajectory holds one set of bodies, going one way
  runs_ = std::move(next);
  meter_.restart();
  monitor_.restart(runs_, checkpoint.baseline);
}

}  // namespace orrery::live
