#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

#include "sim/base/stopwatch.hpp"

namespace orrery::window {

/// Counts frames, and holds them to a rate where the display does not.
class FrameClock {
 public:
  /// Returns the seconds since the last frame began.
  double begin_frame(double highest_rate) {
    std::this_thread::sleep_for(std::chrono::duration<double>(1 / highest_rate - frame_.seconds()));
    const double seconds = frame_.seconds();
    frame_ = {};
    ++frames_;
    if (const double span = counting_.seconds(); span >= 0.5) {
      rate_ = frames_ / span;
      frames_ = 0;
      counting_ = {};
    }
    return seconds;
  }

  double rate() const { return rate_; }

 private:
  Stopwatch frame_, counting_;
  double frames_ = 0;
  double rate_ = 0;
};

}  // namespace orrery::window
