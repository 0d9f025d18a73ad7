#include "sim/run/observe/timeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "sim/base/error.hpp"
#include "sim/engine/simulation.hpp"
#include "sim/events/stops.hpp"
#include "sim/io/conversion.hpp"
#include "sim/io/earth_passes.hpp"
#include "sim/model/box.hpp"
#include "sim/model/validation.hpp"
#include "sim/physics/quantity.hpp"
#include "sim/run/frame_interval.hpp"
#include "sim/run/note.hpp"
#include "sim/run/progress.hpp"
#include "sim/run/shared_options.hpp"
#include "sim/run/verdict.hpp"
#include "sim/scenes/catalogue.hpp"
#include "sim/scenes/chooser.hpp"

namespace orrery {
namespace {

/// Whether a setting says only how, or where, the same thing is computed.
bool is_of_method(const std::string& key) {
  const SettingGroup group = setting_row(key).group;
  return group == SettingGroup::method || group == SettingGroup::execution;
}

bool is_idle_on_trajectory(const std::string& key) { return key == "seed" || key == "columns"; }

bool already_has(const Settings& settings, const Overrides& stated, const std::string& key) {
  return setting_text(overridden(settings, stated), key) == setting_text(settings, key);
}

/// The flags that ask for something that the recorded run never was.
std::vector<std::string> departures(const Source& source, const TrajectoryReader& trajectory) {
  std::vector<std::string> flags;
  if (!source.parameters.empty()) flags.emplace_back("--set");
  if (!source.additions.empty()) flags.emplace_back("--add");
  if (!source.date.empty()) flags.emplace_back("--date");
  for (const auto& one : source.settings) {
    const std::string& key = one.first;
    if (is_of_method(key) || is_idle_on_trajectory(key)) continue;
    std::vector<std::size_t> frames{trajectory.frames() - 1, 0};
    for (const SettingChange& change : trajectory.summary().changes) {
      if (change.key == key) frames.push_back(change.frame);
    }
    const auto had = [&](std::size_t frame) {
      return already_has(trajectory.settings(frame), source.settings, key);
    };
    if (std::ranges::none_of(frames, had)) flags.push_back(flag_of(key));
  }
  return flags;
}

}  // namespace

/// One run from a scene's start or a trajectory's frame, which is asked for its states in order.
class Timeline::Leg {
 public:
  Leg(const Timeline& timeline, std::size_t frame, double end)
      : timeline_(timeline),
        frame_(frame),
        scene_(timeline.trajectory_ ? timeline.trajectory_->scene(frame) : timeline.scene_),
        start_(scene_.state.time),
        end_(end),
        sign_(sign_of_time(scene_.settings)) {}

  /// Or at an earlier time, if the run has `stopped` there.
  State at(double time, const StopFlag& stop) {
    if (timeline_.trajectory_) {
      refuse_edited(time);
      require_repeated_settings(time);
      follow_changes(time, stop);
    }
    return reach(time, stop);
  }

  bool stopped() const { return stopped_; }
  std::string now() const { return time_text(run_->time(), scene_.settings); }

 private:
  /// Whether something between this frame and the next came before `time`.
  template <class Event>
  bool precedes(const Event& event, double time) const {
    return std::cmp_equal(event.frame, frame_ + 1) && sign_ * event.time < sign_ * time &&
           !same_time(event.time, time) && !same_time(time, start_);
  }

  void refuse_edited(double time) const {
    for (const Edit& edit : timeline_.trajectory_->summary().edits) {
      if (!precedes(edit, time)) continue;
      throw InputError(fmt::format(
          "a callback changed the bodies of {} at t = {}, so they are unknown from there to the "
          "next frame, at t = {}",
          timeline_.source_.name, time_text(edit.time, scene_.settings, 6),
          time_text(timeline_.frame_times_.at(frame_ + 1), scene_.settings, 6)));
    }
  }

  void require_repeated_settings(double time) const {
    for (const auto& [key, value] : timeline_.repeated_) {
      const Settings then = timeline_.trajectory_->settings_before(frame_, time);
      if (already_has(then, timeline_.repeated_, key)) continue;
      throw InputError(
          fmt::format("{} has {} {} at t = {}, and not {}; leave that out to see the recorded run",
                      timeline_.source_.name, flag_of(key), setting_text(then, key),
                      time_text(time, then, 6), value));
    }
  }

  /// Starts afresh wherever the recorded run took other settings.
  void follow_changes(double time, const StopFlag& stop) {
    const TrajectoryReader& trajectory = *timeline_.trajectory_;
    const std::vector<SettingChange>& changes = trajectory.summary().changes;
    for (; next_change_ < changes.size(); ++next_change_) {
      const SettingChange& change = changes[next_change_];
      if (std::cmp_less_equal(change.frame, frame_)) continue;
      if (!precedes(change, time)) return;
      if (sign_ * change.time > sign_ * start_) {
        scene_.state = reach(change.time, stop);
        start_ = change.time;
        run_.reset();
      }
      scene_.state.integrator_memory = {};
      scene_.settings =
          trajectory.settings_before(frame_, std::nextafter(change.time, sign_ * INFINITY));
    }
  }

  State reach(double time, const StopFlag& stop) {
    if (!run_ && same_time(time, start_)) return scene_.state;
    if (!run_) begin();
    for (bool going = true; going && !stop;) {
      going = !same_time(time, run_->time()) &&
              run_->advance({.seconds = Progress::interval, .short_of = time}, stop) > 0;
      warnings_.print_new(run_->warnings());
      if (progress_.due())
        progress_.show((run_->time() - start_) / (end_ - start_), "t = " + now());
    }
    if (stop) throw Interrupted();
    if (same_time(time, run_->time())) return state();
    stopped_ = !run_->stopped_by().empty();
    return stopped_ ? state() : run_->sample(time, stop).state;
  }

  State state() const {
    State now = run_->state();
    std::ranges::copy(stops_of(run_->stopped_by(), now), std::back_inserter(now.stops));
    return now;
  }

  void begin() {
    const auto& trajectory = timeline_.trajectory_;
    const Source& source = timeline_.source_;
    if (trajectory && trajectory->summary().bodies < trajectory->summary().bodies_in_run) {
      throw InputError(fmt::format(
          "{} holds only some of its run's bodies, so they are known only at its frames",
          source.name));
    }
    refuse_passes_of_joint_earth(scene_, end_);
    const auto undone = [&](const auto& event) {
      return (event.time - end_) * (start_ - end_) > 0 &&
             (end_ - start_) * sign_of_time(scene_.settings) < 0;
    };
    if (std::ranges::any_of(scene_.state.mergers, undone) ||
        std::ranges::any_of(scene_.state.removals, undone)) {
      throw InputError(
          fmt::format("bodies of {} merged or left after that time, and no run can undo that; "
                      "use its trajectory without other settings",
                      source.name));
    }
    if ((end_ - start_) * sign_of_time(scene_.settings) < 0)
      apply_settings(scene_, {{"direction", end_ < start_ ? "backward" : "forward"}});
    if (scene_.settings.box > 0 && end_ < start_) {
      // The user asked for a moment of the run, which going back would miss by far.
      if (!timeline_.departures_.empty()) {
        throw InputError(fmt::format(
            "a box cannot be run back from its last frame; leave out {} to see the recorded run, "
            "or convert an earlier moment to a snapshot and go on from that",
            timeline_.departures_));
      }
      print_note(warning_of_box_going_back);
    }
    if (trajectory) {
      const Settings recorded = scene_.settings;
      scene_.settings =
          with_method_adapted(recorded, overridden(recorded, source.settings), scene_.state);
      if (!same_memory(recorded, scene_.settings)) scene_.state.integrator_memory = {};
      scene_.state.warnings.clear();  // they were given when it was recorded
    } else {
      choose_method(scene_, source.settings, {Horizon::Kind::time, fmt::format("{}", end_)});
      print_notes(scene_);
      question_input(scene_, source, {.until = end_});
    }
    run_ = make_simulation(scene_.settings, std::move(scene_.state));
  }

  const Timeline& timeline_;
  std::size_t frame_, next_change_ = 0;
  Scene scene_;
  double start_, end_;
  double sign_;  ///< Of the source's own direction of time.
  std::unique_ptr<Simulation> run_;
  WarningPrinter warnings_;
  Progress progress_;
  bool stopped_ = false;
};

Timeline::Timeline(Source source, const StopFlag& stop) : source_(std::move(source)) {
  source_.horizon = {Horizon::Kind::unknown};
  if (!is_scene(source_.name) && is_trajectory(source_.name)) {
    auto recorded = std::make_unique<TrajectoryReader>(source_.name);
    const std::vector<std::string> flags = departures(source_, *recorded);
    if (flags.empty()) {
      for (const auto& [key, value] : std::exchange(source_.settings, {})) {
        if (is_idle_on_trajectory(key)) {
          print_note(flag_of(key) + " has no effect on a trajectory.");
        } else {
          (is_of_method(key) ? source_.settings : repeated_).emplace(key, value);
        }
      }
      trajectory_ = std::move(recorded);
      frame_times_ = trajectory_->times();
      scene_ = trajectory_->scene(0);
      return;
    }
    departures_ = listed({flags.begin(), flags.end()}, "and");
    print_note(fmt::format(
        "With {}, this is not the recorded run, so a new one starts from the last frame.",
        departures_));
  }
  scene_ = load_and_report(source_, stop);
  scene_.notes.clear();
}

void Timeline::prefer_exact_method() {
  constexpr std::size_t most_bodies = 256;
  const Overrides exact{{"integrator", std::string(reference_integrator)}};
  const auto stated = [&](const char* key) { return source_.settings.contains(key); };
  if (trajectory_ || !scene_.choices.open.integrator || stated("dt") || stated("levels") ||
      scene_.state.size() > most_bodies || scene_.settings.rounding != Rounding::fast ||
      !can_run(overridden(scene_.settings, exact), scene_.state)) {
    return;
  }
  source_.settings.insert(exact.begin(), exact.end());
  apply_settings(scene_, exact);
}

std::size_t Timeline::frame_before(double time) const {
  const double sign = sign_of_time(scene_.settings);
  const auto passed = [&](double frame) {
    return sign * frame <= sign * time || same_time(frame, time);
  };
  const std::size_t frames =
      std::ranges::partition_point(frame_times_, passed) - frame_times_.begin();
  return frames > 0 ? frames - 1 : 0;
}

void Timeline::visit(std::span<const double> times, const Visitor& visitor,
                     const StopFlag& stop) const {
  // The times that are reached from each frame, and whether those lie before it.
  std::map<std::pair<std::size_t, bool>, std::vector<std::size_t>> runs;
  for (std::size_t k = 0; k < times.size(); ++k) {
    const std::size_t frame = frame_before(times[k]);
    runs[{frame, times[k] < (trajectory_ ? frame_times_[frame] : scene_.state.time)}].push_back(k);
  }
  for (auto& [start, indices] : runs) {
    if (stop) throw Interrupted();
    if (start.second) std::ranges::reverse(indices);
    Leg leg(*this, start.first, times[indices.back()]);
    for (const std::size_t k : indices) {
      const State state = leg.at(times[k], stop);
      if (leg.stopped()) {
        throw RunError(fmt::format(
            "--stop-on ended the run at t = {}, before the time that was asked for", leg.now()));
      }
      visitor(k, state);
    }
  }
}

Scene Timeline::scene_at(double time, const StopFlag& stop) const {
  Scene found = scene_;
  if (trajectory_) found.settings = trajectory_->settings_before(frame_before(time), time);
  visit(
      {&time, 1}, [&](std::size_t /*index*/, const State& state) { found.state = state; }, stop);
  return found;
}

void Timeline::follow(double end, const std::function<double(const State&)>& look,
                      const StopFlag& stop) const {
  std::size_t frame = 0;
  auto leg = std::make_unique<Leg>(*this, frame, end);
  for (double time = scene_.state.time;;) {
    const double gap = look(leg->at(time, stop));
    was_stopped_ = leg->stopped();
    if (was_stopped_)
      return print_note(fmt::format("--stop-on ended the run at t = {}.", leg->now()));
    if (time == end) return;
    time = gap < std::abs(end - time) ? time + std::copysign(gap, end - time) : end;
    if (const std::size_t next = frame_before(time); next != frame)
      leg = std::make_unique<Leg>(*this, frame = next, end);
  }
}

}  // namespace orrery
