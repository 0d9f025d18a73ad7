#pragma once

#include <future>
#include <optional>
#include <vector>

#include "app/teaching/live/snapshot.hpp"
#include "sim/base/stop.hpp"
#include "sim/base/stopwatch.hpp"

namespace orrery::live {

/// Measures the power spectra of a run and its twins from the frames of their pictures. It needs no
/// State from the engines, and for a large box works on a thread of its own, so the run goes on.
class Spectra {
 public:
  using Curves = std::vector<std::vector<Curve>>;  ///< By run.

  /// Whether these are boxes that are drawn from frames.
  static bool suit(const std::vector<RunPicture>& pictures);

  /// The frames have changed.
  void spoil() { stale_ = true; }
  /// So have the runs, and what is under way is of no use.
  void forget() {
    stale_ = true;
    wait_ = 0;
    wanted_ = false;
  }

  /// Returns new curves if there are any. Unless the runs are `resting`, it keeps to a small share
  /// of their time. Otherwise it waits for them until `stop` is raised.
  std::optional<Curves> measure(const std::vector<RunPicture>& pictures, bool resting,
                                const StopFlag& stop);

 private:
  bool has_ended(bool resting, const StopFlag& stop) const;

  std::future<Curves> under_way_;
  bool stale_ = true, wanted_ = false;
  double wait_ = 0;
  Stopwatch since_;  ///< The last measurement began.
};

}  // namespace orrery::live
