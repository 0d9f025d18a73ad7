#pragma once

// What an integrator is given, and what it must do.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "sim/devices/device.hpp"
#include "sim/events/event.hpp"
#include "sim/events/resolution.hpp"
#include "sim/forces/force_sum.hpp"
#include "sim/integrators/passes.hpp"
#include "sim/model/diagnostics.hpp"
#include "sim/model/integrators.hpp"

namespace orrery {

/// One coordinate's acceleration in a step, and its velocity after it.
template <class Real>
struct Kicked {
  Real first, second;
};

/// The equations of motion, x' = v and v' = a(t, x, v), as flat arrays of `size` coordinates.
template <Device D, class Real>
struct Motion {
  D& device;
  ForceSum<D, Real>& forces;
  const DeviceState<D, Real>& state;
  const Settings& settings;
  Rounding rounding;
  bool velocity_forces;  ///< Whether any force looks at the velocities.
  StepRules rules;
  double time = 0;  ///< At the start of the step.
  std::size_t size = 0;
  Real* x = nullptr;
  Real* v = nullptr;
  Real* memory = nullptr;  ///< IntegratorRow::memory_planes(); zero for a new body.
  Real* work = nullptr;    ///< work_arrays_of(settings), each of `size`.
  const KickWatch<Real>* watch = nullptr;
  const std::function<void(double)>* listener = nullptr;  ///< Goal::within_step.

  /// For block steps: reports the contacts and encounters in a part of the step that ends at `x`,
  /// and returns whether there are any. Empty if the run looks for none.
  std::function<bool(const StepEnds<Real>&)> find_meetings;

  Bodies<Real> bodies() const { return state.bodies(); }
  std::size_t body_count() const { return size / 3; }

  /// Says that all positions have come so far into the step.
  void within_step(double elapsed) const {
    if (listener != nullptr && *listener) (*listener)((time + elapsed) * state.scale().time);
  }

  /// Runs a fixed step's last kernel, for each coordinate, and shows what is Kicked to the watch.
  template <class Kernel>
  void finish_step(const Kernel& kernel) {
    device.for_each_body(size / 3, kernel, *watch);
  }

  bool has_other_forces() const { return !settings.forces.empty(); }

  /// All but mutual gravity, at `x` and `v`.
  const Real* other_accelerations(double elapsed) {
    return forces.others(time + elapsed, x, v).data;
  }

  /// `elapsed` is the time since the start of the step.
  Accelerations<Real> accelerations(double elapsed, const Real* position, const Real* velocity) {
    return forces(time + elapsed, position, velocity);
  }
};

struct StepSizes {
  double next = 0;  ///< Positive in either direction. Adaptive steps and mergers change it.
  double last = 0;  ///< The step that Motion::memory is of, or 0 if it holds nothing yet.
};

/// How an integrator's own coordinates become positions and velocities.
enum class Accuracy : std::uint8_t {
  rough,      ///< Quickly, and so that the way back is exact: for events and pictures.
  corrected,  ///< As well as it can.
};

/// A step is free of events if no body gets so far from the others, and no pair so near.
struct Clearance {
  double escape = INFINITY;
  double approach = 0;
};

/// All that lasts between steps is in Motion and StepSizes, so the engine can save, restore and
/// store any integrator's state, and move it with the bodies.
template <Device D, class Real>
class Integrator {
 public:
  virtual ~Integrator() = default;

  /// For what it keeps of each body but could work out again, which need not be saved or stored.
  virtual void declare_columns(Particles<D>& /*particles*/, const Settings& /*settings*/) {}
  /// Those columns are then out of date.
  virtual void steps_undone() {}

  /// Takes a step, backward if `dt` is negative, and returns the time that it spans: `dt`, or less
  /// if that was too long or an event ended it, or 0 if no step is short enough.
  virtual double advance(Motion<D, Real>& motion, double dt, StepSizes& sizes) = 0;

  /// Takes up to so many steps that are free of events, to the same bits as `advance`, and returns
  /// their number: 0 unless that is quicker.
  virtual std::int64_t advance_many(Motion<D, Real>& /*motion*/, double /*dt*/,
                                    std::int64_t /*steps*/, StepSizes& /*sizes*/,
                                    const Clearance& /*clearance*/) {
    return 0;
  }

  // For an integrator that steps coordinates of its own, in Motion::memory.

  /// Sets x and v from them, and changes nothing else.
  virtual void synchronize(Motion<D, Real>& /*motion*/, const StepSizes& /*sizes*/,
                           Accuracy /*accuracy*/) {}
  /// Sets them from rough x and v, after events have changed the bodies.
  virtual void bodies_changed(Motion<D, Real>& /*motion*/, const StepSizes& /*sizes*/) {}

  /// Changes a budget of open space into that of the integrator's own, at a time in the run's
  /// units.
  virtual void complete_budget(Motion<D, Real>& /*motion*/, double /*time*/,
                               Diagnostics& /*budget*/) {}

  /// An event has changed the pull on the bodies that remain, so remembered pulls no longer hold.
  virtual void masses_changed(StepSizes& /*sizes*/) {}

  /// Adds those of the last step if its row has `close_encounters`, or with `tracers` the contacts
  /// and encounters of test particles.
  virtual void find_contacts(std::vector<Event>& /*events*/) {}
};

/// The table's entry for a method that needs nothing but `advance`, written for any motion: a
/// run's, or that of one system of an ensemble within one thread.
template <template <class> class Method>
struct MethodEntry {
  template <class Real>
  using For = Method<Real>;
  using InOneThread = Method<double>;

  template <Device D, class Real>
  struct InRun final : Integrator<D, Real> {
    double advance(Motion<D, Real>& motion, double dt, StepSizes& sizes) override {
      return method.advance(motion, dt, sizes);
    }
    Method<Real> method;
  };

  template <class D, class Real>
  auto make() const {
    return std::make_unique<InRun<D, Real>>();
  }

  IntegratorRow row;
};

}  // namespace orrery
