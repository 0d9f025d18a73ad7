#include "sim/run/observe/timeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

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

/// One run from a scene's start or a trajectory's frame, which is asked for its states in order.
class Timeline::Leg {
 public:
  Leg(const Timeline& timeline, std::size_t frame, double end)
      : timeline_(timeline),
        scene_(timeline.trajectory_ ? timeline.trajectory_->scene(frame) : timeline.scene_),
        start_(scene_.state.time),
        end_(end) {}

  /// Or at an earlier time, if the run has `stopped` there.
  State at(double time, const StopFlag& stop) {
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

  bool stopped() const { return stopped_; }
  std::string now() const { return time_text(run_->time(), scene_.settings); }

 private:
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
          "{} holds only some of its run's bodies, so it can be observed only at its frames",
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
                      "observe its trajectory without other settings",
                      source.name));
    }
    if ((end_ - start_) * sign_of_time(scene_.settings) < 0)
      apply_settings(scene_, {{"direction", end_ < start_ ? "backward" : "forward"}});
    if (trajectory) {
      scene_.settings = overridden(scene_.settings, source.settings);
      scene_.state.warnings.clear();  // they were given when it was recorded
    } else {
      choose_method(scene_, source.settings, {Horizon::Kind::time, fmt::format("{}", end_)});
      print_notes(scene_);
      question_input(scene_, source, {.until = end_});
    }
    run_ = make_simulation(scene_.settings, std::move(scene_.state));
  }

  const Timeline& timeline_;
  Scene scene_;
  double start_, end_;
  std::unique_ptr<Simulation> run_;
  WarningPrinter warnings_;
  Progress progress_;
  bool stopped_ = false;
};

Timeline::Timeline(Source source, const StopFlag& stop) : source_(std::move(source)) {
  source_.horizon = {Horizon::Kind::unknown};
  // Once anything is changed, a trajectory's frames no longer hold, and only its end is a start.
  Overrides where = source_.settings;
  std::erase_if(where,
                [](const auto& one) { return one.first != "threads" && one.first != "device"; });
  const Source unchanged{.name = source_.name,
                         .settings = where,
                         .horizon = source_.horizon,
                         .conventions = source_.conventions};
  if (source_ == unchanged && !is_scene(source_.name) && is_trajectory(source_.name)) {
    trajectory_ = std::make_unique<TrajectoryReader>(source_.name);
    frame_times_ = trajectory_->times();
    scene_ = trajectory_->scene(0);
  } else {
    scene_ = load_and_report(source_, stop);
    scene_.notes.clear();
  }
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
        throw RunError(
            fmt::format("--stop-on ended the run at t = {}, before the last time", leg.now()));
      }
      visitor(k, state);
    }
  }
}

Scene Timeline::scene_at(double time, const StopFlag& stop) const {
  Scene found = trajectory_ ? trajectory_->scene(frame_before(time)) : scene_;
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
