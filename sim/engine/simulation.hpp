#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <vector>

#include "sim/base/stop.hpp"
#include "sim/events/event.hpp"
#include "sim/model/diagnostics.hpp"
#include "sim/model/frame.hpp"
#include "sim/model/packed_state.hpp"
#include "sim/model/settings.hpp"
#include "sim/model/state.hpp"
#include "sim/model/tree_cell.hpp"

namespace orrery {

/// How far to go: whichever limit comes first. Times lie ahead in the run's own direction, and an
/// infinite one is no limit in either.
struct Goal {
  std::int64_t steps = std::numeric_limits<std::int64_t>::max();  ///< More steps from now.
  double until = std::numeric_limits<double>::infinity();  ///< The last step is cut to end on it.
  /// Like `until`, but no step is cut, so the bits of the run do not depend on it.
  double at_least_until = std::numeric_limits<double>::infinity();
  /// Of wall-clock time, give or take a few milliseconds; at least one step is taken.
  double seconds = std::numeric_limits<double>::infinity();
  /// No step is taken that would pass this time, so that `sample` can reach it.
  double short_of = std::numeric_limits<double>::infinity();
  /// With Settings::levels, hears of the times within a step that all positions have reached. It
  /// may call `fill`, and nothing else.
  std::function<void(double)> within_step{};
};

/// A run at a time between its steps.
struct Sample {
  State state;  ///< With the count of the step before.
  Diagnostics diagnostics;
};

/// Done since the Simulation was made.
struct Work {
  std::int64_t force_evaluations = 0;
  /// Bodies × bodies with mass for each evaluation, however a solver shares or groups them.
  double interactions = 0;
  /// Bodies for each evaluation: with Settings::levels, only those whose step ends.
  double body_evaluations = 0;

  friend Work operator+(const Work& a, const Work& b) {
    return {a.force_evaluations + b.force_evaluations, a.interactions + b.interactions,
            a.body_evaluations + b.body_evaluations};
  }
};

/// A run on one device, used by one thread at a time. To change a setting, take the State and make
/// another.
class Simulation {
 public:
  virtual ~Simulation() = default;

  /// As given, but with `device` resolved to cpu or gpu. State::method_changes lists what has been
  /// corrected since.
  virtual const Settings& settings() const = 0;
  virtual double time() const = 0;
  virtual std::int64_t step() const = 0;
  virtual Work work() const = 0;
  /// The step that the integrator would like to take.
  virtual double next_dt() const = 0;
  /// Those of `state`. Stepping adds one for each of the first bodies that it does not resolve.
  virtual const std::vector<Warning>& warnings() const = 0;
  /// Since the Simulation was made, whether they have warnings or not.
  virtual std::int64_t unresolved_test_particles() = 0;

  /// Returns the number of steps taken, once the device has finished them. If `stop` is raised it
  /// returns early, at a whole step. Throws StepFailed, keeping the last good state.
  virtual std::int64_t advance(const Goal& goal, const StopFlag& stop = never_stop) = 0;

  /// The events of Settings::stop_on in the last step. After those, no more steps are taken.
  virtual const std::vector<Event>& stopped_by() const = 0;

  /// At a `time` within the next step, by a shorter one that is then undone: the run keeps its
  /// bits. Throws Interrupted or StepFailed.
  virtual Sample sample(double time, const StopFlag& stop = never_stop) = 0;

  virtual State state() = 0;
  /// The same for a trajectory, in the precision and the memory of `motion`.
  virtual PackedState pack(PackedMotion motion) = 0;
  virtual void fill(Frame& frame) = 0;

  // These cost about a force evaluation, and throw Interrupted if `stop` is raised.
  virtual Diagnostics diagnostics(const StopFlag& stop = never_stop) = 0;
  /// Zero for the bodies that have gone.
  virtual std::vector<Vec3> accelerations(const StopFlag& stop = never_stop) = 0;

  /// At most `limit` of the tree's cells, the largest first; none for the direct solver.
  virtual std::vector<TreeCell> tree_cells(std::size_t limit) = 0;
};

/// Validates both arguments. Throws InputError, or OutOfMemory before allocating.
std::unique_ptr<Simulation> make_simulation(const Settings& settings, State state);

/// Such as `make_simulation`.
using SimulationMaker = std::function<std::unique_ptr<Simulation>(const Settings&, State)>;

/// Where `settings` would run so many bodies. Throws InputError if they need a GPU and none works.
DeviceKind resolve_device(const Settings& settings, std::size_t bodies, std::size_t with_mass);

/// A rough forecast from the hardware's properties, for choosing a device or a default N.
double estimated_step_seconds(const Settings& settings, std::size_t bodies, std::size_t with_mass);

}  // namespace orrery
