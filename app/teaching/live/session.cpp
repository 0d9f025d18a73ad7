#include "app/teaching/live/session.hpp"

#include <fmt/core.h>

#include "app/teaching/live/wording.hpp"
#include "sim/base/error.hpp"
#include "sim/base/translation.hpp"
#include "sim/devices/gpu_failure.hpp"
#include "sim/model/capabilities.hpp"
#include "sim/scenes/catalogue.hpp"

namespace orrery::live {
namespace {

constexpr double replay_frames_per_second = 30;

}  // namespace

void Session::obey(const Command& command) {
  survive_gpu_failure();
  try {
    leave_script_for(command);
    std::visit([this](const auto& one) { this->handle(one); }, command);
  } catch (const Interrupted&) {
    // The run that was there goes on.
  } catch (const std::exception& error) {
    notices_.warn(message_of(error));
  }
  ++commands_done_;
}

Next Session::work(const StopFlag& stop, const std::function<void()>& publish) {
  if (survive_gpu_failure()) return Next::go_on;
  try {
    if (studies_.work(stop)) return Next::go_on;
  } catch (const Interrupted&) {
    return Next::go_on;
  } catch (const std::exception& error) {
    notices_.warn(message_of(error));
    return Next::go_on;
  }
  if (!player_) return Next::wait_for_command;
  try {
    if (next_leg_is_due()) follow_script(false);
    if (player_->measure(playback_.resting(), stop)) return Next::go_on;
    return playback_.advance(*player_, flat_out_speed(), stop, publish);
  } catch (const Interrupted&) {
    return Next::go_on;
  } catch (const std::exception& error) {
    if (survive_gpu_failure()) return Next::go_on;
    // After a failed step the last good state is still measured, unless that fails as well.
    const bool again = !failure_.empty() && playback_.resting();
    if (!again) failure_ = message_of(error);
    playback_.pause(true, *player_);
    return again ? Next::wait_for_command : Next::go_on;
  }
}

void Session::close() {
  if (player_ && replay() == nullptr) live().stop_recording();
}

Snapshot Session::snapshot() const {
  Snapshot snapshot{.source = source_,
                    .loads = loads_,
                    .starts = starts_,
                    .failure = failure_,
                    .notices = notices_.latest(),
                    .commands_done = commands_done_};
  if (player_) player_->describe(snapshot);
  playback_.describe(snapshot);
  snapshot.catching_up = behind_script();
  studies_.describe(snapshot);
  if (snapshot.paused) snapshot.rates.steps = 0;
  return snapshot;
}

void Session::handle(const Load& load) {
  const bool amended = !load.source.date.empty() || !load.source.parameters.empty();
  if (!load.scene && !amended && !is_scene(load.source.name) && is_trajectory(load.source.name)) {
    play(std::make_unique<Replay>(load.source.name), load.source);
  } else {
    Source source = load.source;
    source.settings.insert(load.switches.begin(), load.switches.end());
    source.settings = with_needs_of_gpu(source.settings);
    const auto scene =
        std::make_shared<Scene>(load.scene ? *load.scene : load_source(source, abandon_));
    if (load.view) scene->view = fitted_to(*load.view, scene->state);
    play(std::make_unique<LiveRun>(scene, load.twins, notices_), source);
    for (const std::string& note : scene->notes) notices_.tell(note);
  }
  ++loads_;
  playback_.set_speed(snapshot().scene->view.speed);
  playback_.pause_at(std::nullopt);
  playback_.pause(load.paused, *player_);
}

void Session::handle(const Regenerate& regenerate) {
  const std::vector<Variation> twins = live().twins();
  Source source = source_;
  for (const auto& [key, value] : regenerate.settings) source.settings[key] = value;
  for (const auto& [key, value] : regenerate.parameters) source.parameters[key] = value;
  source.date = regenerate.date.value_or(source.date);
  const auto scene = std::make_shared<Scene>(load_source(source, abandon_));
  play(std::make_unique<LiveRun>(scene, twins, notices_), source);
}

void Session::handle(const Change& change) {
  const Overrides asked = with_needs_of_gpu(change.settings);
  const Overrides changed = live().change(asked);
  for (const auto& [key, value] : asked) {
    if (change.settings.contains(key) || !changed.contains(key)) continue;
    notices_.tell(fmt::format("The {} is now {}, as a browser's GPU needs", key, value));
  }
  for (const auto& [key, value] : changed) source_.settings[key] = value;
  failure_.clear();
  if (!changed.contains("direction")) return;
  ++starts_;
  carry_on();
}

void Session::handle(const Pause& pause) {
  if (!pause.paused) {
    failure_.clear();
    if (replay() != nullptr && replay()->at_end()) handle(Reset{});
  }
  playback_.pause(pause.paused, player());
}

void Session::handle(const Reset& /*reset*/) {
  player().reset();
  ++starts_;
  carry_on();
}

void Session::handle(const SetSpeed& speed) {
  playback_.set_speed(require_in_range("speed", speed.speed, non_negative));
  if (player_) playback_.restart(*player_);
}

void Session::handle(const Seek& seek) {
  player().seek(seek);
  playback_.pause(true, *player_);
  carry_on();
}

void Session::handle(const ContinueFromHere& /*command*/) {
  if (replay() == nullptr) throw InputError("this run is live already");
  if (replay()->partial()) {
    throw InputError("this file holds only some of its run's bodies, so the run cannot go on");
  }
  const auto scene = std::make_shared<Scene>(player_->present());
  // Settings typed beside the file's name have waited for this moment.
  scene->settings = reconciled(scene->settings, source_.settings);
  play(std::make_unique<LiveRun>(scene, std::vector<Variation>{}, notices_), source_);
  playback_.pause(false, *player_);
}

void Session::handle(const Fork& fork) {
  live().fork(fork.twins);
  failure_.clear();
}

void Session::handle(const Edit& edit) {
  live().edit(edit, source_.settings);
  carry_on();
}

void Session::handle(const Undo& /*undo*/) {
  const double from = live().time();
  live().undo(source_.settings);
  if (live().time() > from) ++starts_;  // no trail leads back across a reset
  carry_on();
}

void Session::handle(const SaveScene& save) {
  Scene scene = player().present();
  scene.view = fitted_to(save.view, scene.state);
  save_scene(scene, save.path);
  notices_.tell(tr("Saved the scene as {0}", {save.path.string()}));
}

void Session::handle(const Watch& watch) {
  watch_ = watch;
  if (player_) player_->watch(watch);
}

void Session::handle(const Benchmark& benchmark) {
  studies_.start_benchmark(benchmark.cases, snapshot().settings.precision);
}

void Session::handle(const MeasureConvergence& /*command*/) {
  studies_.start_convergence(snapshot().settings.precision);
}

void Session::handle(const Filming& filming) {
  const double speed = replay() != nullptr ? flat_out_speed() : snapshot().rates.simulated_time;
  playback_.film(filming.frames_per_second, speed, player());
}

bool Session::survive_gpu_failure() {
  if (gpu_failed_) return false;
  const std::optional<std::string> why = gpu_failure();
  if (!why) return false;
  gpu_failed_ = true;
  notices_.warn("The GPU is off: " + *why);
  studies_.stop_benchmark();
  // So that whatever is loaded next does not ask for it.
  source_.settings.erase("device");
  source_.settings.erase("kernel");
  if (!player_ || replay() != nullptr || !live().uses_gpu()) return true;
  try {
    live().leave_gpu();
    carry_on();
  } catch (const std::exception& error) {
    failure_ = message_of(error);
    playback_.pause(true, *player_);
  }
  return true;
}

Player& Session::player() const {
  if (!player_) throw InputError("nothing is loaded; choose a scene or drop a file");
  return *player_;
}

LiveRun& Session::live() const {
  auto* run = dynamic_cast<LiveRun*>(&player());
  if (run == nullptr) throw InputError("this is a replay; choose \"Continue from here\" first");
  return *run;
}

void Session::play(std::unique_ptr<Player> next, const Source& source) {
  next->watch(watch_);
  player_ = std::move(next);
  source_ = source;
  ++starts_;
  carry_on();
}

void Session::carry_on() {
  failure_.clear();
  playback_.restart(*player_);
}

double Session::flat_out_speed() const {
  return replay() != nullptr ? replay_frames_per_second * player_->grain() : 0;
}

}  // namespace orrery::live
