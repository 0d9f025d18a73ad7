#include "render/output/footage.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "render/bodies/appearance.hpp"
#include "render/bodies/track.hpp"
#include "sim/events/stops.hpp"
#include "sim/model/box.hpp"

namespace orrery {
namespace {

/// Hands one run's states to the renderer, and its bodies again whenever some have gone.
class RendererFeed {
 public:
  RendererFeed(const Settings& settings, const State& state, Renderer& renderer, Run run)
      : renderer_(renderer),
        sign_(sign_of_time(settings)),
        run_(run),
        gone_(state.gone()),
        has_planets_(!Appearance(state).planets.empty()) {
    renderer_.set_direction(settings);
    renderer_.set_bodies(state, run_);
    renderer_.set_box(settings, run_);
  }

  void show(const Frame& frame) { renderer_.show(frame, run_); }

  void show(const State& state) {
    if (std::exchange(gone_, state.gone()) == state.gone()) {
      return renderer_.show(state, run_);
    }
    renderer_.set_bodies(state, run_);
  }

  /// When trails that are seen at `time` begin.
  double trails_begin(double time, double trail) const {
    return has_planets_ ? time - sign_ * trail : time;
  }

  double sign() const { return sign_; }
  /// In the run's own direction.
  bool before(double a, double b) const { return sign_ * a < sign_ * b; }

 private:
  Renderer& renderer_;
  double sign_;
  Run run_;
  std::size_t gone_;
  bool has_planets_;
};

class LiveFootage final : public Footage {
 public:
  LiveFootage(const Settings& settings, State state, Renderer& renderer, Run run)
      : few_(state.size() <= Appearance::most_planets),
        feed_(settings, state, renderer, run),
        simulation_(make_simulation(settings, std::move(state))) {
    renderer.set_forces(settings.forces, run);
  }

  void show_at(double time, double trail, const StopFlag& stop, const Listener& reached) override {
    const double begin = feed_.trails_begin(time, trail);
    const auto short_of = [&](double end) {
      return feed_.before(simulation_->time(), end) && simulation_->stopped_by().empty() && !stop;
    };
    while (short_of(begin)) {
      simulation_->advance({.until = time, .at_least_until = begin, .seconds = 0.25}, stop);
      reached(simulation_->time());
    }
    show();
    // An adaptive integrator's own steps are the best guide to where a path bends.
    const bool adaptive = integrator_of(simulation_->settings()).adaptive;
    while (short_of(time)) {
      Goal goal{.until = time};
      if (few_ && adaptive) {
        goal.steps = 1;
      } else {
        goal.at_least_until =
            std::nextafter(simulation_->time() + feed_.sign() * trail / (few_ ? 2000 : 200),
                           feed_.sign() * INFINITY);
      }
      simulation_->advance(goal, stop);
      show();
      reached(simulation_->time());
    }
  }

  std::pair<State, Settings> present() override {
    return {simulation_->state(), simulation_->settings()};
  }

  std::optional<Ending> ending() override {
    if (simulation_->stopped_by().empty()) return std::nullopt;
    const State state = simulation_->state();
    return Ending{state.time, describe_stops(stops_of(simulation_->stopped_by(), state), state,
                                             simulation_->settings().units)};
  }

  std::vector<TreeCell> tree_cells() override { return simulation_->tree_cells(20'000); }

 private:
  void show() {
    const Settings& settings = simulation_->settings();
    // A Frame does not say who has gone.
    if (few_ || settings.collisions != Collisions::none || settings.remove_beyond > 0) {
      return feed_.show(simulation_->state());
    }
    simulation_->fill(frame_);
    feed_.show(frame_);
  }

  bool few_;
  RendererFeed feed_;
  std::unique_ptr<Simulation> simulation_;
  Frame frame_;
};

State state_between(const State& before, const State& after, double time,
                    const Settings& settings) {
  State state = before;
  state.time = time;
  const double share = (time - before.time) / (after.time - before.time);
  // In a box, positions change at the velocities over the scale factor.
  const double first = scale_factor_of(settings, before.time),
               last = scale_factor_of(settings, after.time), now = scale_factor_of(settings, time);
  for (std::size_t i = 0; i < state.size(); ++i) {
    const Vec3 way = after.position[i] - before.position[i];
    const Vec3 end = after.position[i] + (nearest_image(way, settings) - way);
    const Waypoint from{before.time, before.position[i], before.velocity[i] / first};
    const Waypoint to{after.time, end, after.velocity[i] / last};
    if (from.time < to.time ? joined(from, to) : joined(to, from)) {
      const Waypoint between = interpolate(from, to, time);
      state.position[i] = between.position;
      state.velocity[i] = between.velocity * now;
    } else {  // a curve would fling it far outside its orbit
      state.position[i] += (to.position - from.position) * share;
    }
  }
  return state;
}

class RecordedFootage final : public Footage {
 public:
  RecordedFootage(const TrajectoryReader& trajectory, Renderer& renderer)
      : trajectory_(trajectory),
        times_(trajectory.times()),
        before_(trajectory.frame(0)),
        feed_(trajectory.settings(0), before_, renderer, Run::original) {}

  void show_at(double time, double trail, const StopFlag& stop, const Listener& reached) override {
    const std::size_t last = frame_at(time);
    for (std::size_t k = std::max(index_ + 1, frame_at(feed_.trails_begin(time, trail)));
         k <= last && !stop; ++k) {
      has_after_&& k == index_ + 1 ? std::swap(before_, after_)
                                   : trajectory_.read_frame(k, before_);
      has_after_ = false;
      index_ = k;
      feed_.show(before_);
      reached(before_.time);
    }
    time_ = time;
    if (stop) return;
    if (feed_.before(before_.time, time) && index_ + 1 < times_.size()) {
      if (!has_after_) trajectory_.read_frame(index_ + 1, after_);
      has_after_ = true;
      feed_.show(state_between(before_, after_, time, trajectory_.settings(index_)));
    }
  }

  std::pair<State, Settings> present() override {
    const bool between = has_after_ && time_ > before_.time;
    const Settings settings = trajectory_.settings(index_);
    return {between ? state_between(before_, after_, time_, settings) : before_, settings};
  }

 private:
  /// The last one at or before `time`; the first if there is none.
  std::size_t frame_at(double time) const {
    return std::upper_bound(times_.begin() + 1, times_.end(), time,
                            [&](double a, double b) { return feed_.before(a, b); }) -
           times_.begin() - 1;
  }

  const TrajectoryReader& trajectory_;
  std::vector<double> times_;
  std::size_t index_ = 0;  ///< Of `before_`.
  double time_ = 0;
  State before_, after_;
  bool has_after_ = false;
  RendererFeed feed_;
};

}  // namespace

std::unique_ptr<Footage> live_footage(const Settings& settings, State state, Renderer& renderer,
                                      Run run) {
  return std::make_unique<LiveFootage>(settings, std::move(state), renderer, run);
}

std::unique_ptr<Footage> recorded_footage(const TrajectoryReader& trajectory, Renderer& renderer) {
  return std::make_unique<RecordedFootage>(trajectory, renderer);
}

}  // namespace orrery
