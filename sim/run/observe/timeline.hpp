#pragma once

// Gives the state of a scene or a trajectory at any list of times.

#include <functional>
#include <memory>
#include <span>

#include "sim/base/stop.hpp"
#include "sim/io/trajectory_reader.hpp"
#include "sim/scenes/source.hpp"

namespace orrery {

class Timeline {
 public:
  /// Hears of the `index`th time.
  using Visitor = std::function<void(std::size_t index, const State& state)>;

  /// Prints the notes of loading. Throws InputError.
  explicit Timeline(Source source, const StopFlag& stop = never_stop);
  /// For a scene that came from `source`, and has been changed since.
  Timeline(Source source, Scene scene) : source_(std::move(source)), scene_(std::move(scene)) {}

  /// At the start of a scene, or at a trajectory's first frame.
  const Scene& scene() const { return scene_; }
  /// Of a trajectory's frames; none for a scene.
  const std::vector<double>& frame_times() const { return frame_times_; }

  /// Visits each of the rising `times` once, in any order. A scene is run once to each side of its
  /// start, with the steps that it would take unobserved. A trajectory goes on from its last frame
  /// before each time. Throws Interrupted, InputError or RunError.
  void visit(std::span<const double> times, const Visitor& visitor, const StopFlag& stop) const;

  /// With the settings that hold then.
  Scene scene_at(double time, const StopFlag& stop) const;

  /// As `visit`, from the start to `end`, or to where --stop-on ends the run. `look` hears of each
  /// state, and returns the time until it wants the next.
  void follow(double end, const std::function<double(const State&)>& look,
              const StopFlag& stop) const;

  /// Whether --stop-on has ended a `follow` early.
  bool was_stopped() const { return was_stopped_; }

  /// For timings, which need far more digits than the usual choice of method keeps. A method that
  /// the user has given stays, as does that of a crowd.
  void prefer_exact_method();

 private:
  class Leg;

  std::size_t frame_before(double time) const;

  Source source_;
  std::unique_ptr<TrajectoryReader> trajectory_;
  Overrides repeated_;      ///< Stated settings that the trajectory had at some time.
  std::string departures_;  ///< The flags that set a trajectory's frames aside, in words.
  std::vector<double> frame_times_;
  Scene scene_;
  mutable bool was_stopped_ = false;
};

}  // namespace orrery
