// Observes each member of a sweep, as a run of its own: one on each of the CPU's cores, or one
// after another on the GPU.
#pragma once

#include <functional>
#include <string>

#include "sim/run/arguments.hpp"
#include "sim/run/observe/timeline.hpp"
#include "sim/sweeps/plan.hpp"

namespace orrery {

/// Whether the arguments have an axis, or their SOURCE is a sweep's file.
bool observes_sweep(const Arguments& arguments);

class ObservedSweep {
 public:
  /// Prints the notes of loading. Throws InputError.
  explicit ObservedSweep(const Arguments& arguments);

  /// As given, with what the sweep implies: its end, and the body of a covariance.
  const Arguments& arguments() const { return arguments_; }
  const Scene& scene() const { return plan_->scene(); }
  std::size_t size() const { return size_; }

  /// Calls `observe` on any thread. A member that cannot be observed gets a warning, and spoils no
  /// other. Returns how many were observed, or throws the first fault if none was.
  std::size_t for_each(const std::function<void(std::size_t member, Timeline&)>& observe,
                       const StopFlag& stop) const;

  /// One table of all the members' own, with columns that say whose each row is.
  std::string table(const std::function<std::string(Timeline&)>& table_of,
                    const StopFlag& stop) const;

 private:
  Timeline timeline_of(std::size_t member) const;

  Arguments arguments_;
  bool on_gpu_;
  std::unique_ptr<SweepPlan> plan_;
  bool has_method_ = false;
  std::size_t size_ = 1;
};

}  // namespace orrery
