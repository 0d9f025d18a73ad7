#pragma once

#include <algorithm>
#include <cmath>

#include "sim/base/stopwatch.hpp"

namespace orrery::window {

/// Times the bodies' way from one frame to the next, where frames come too seldom to look smooth.
/// A glide lasts as long as the longest recent wait for a frame, so that a newer one is there when
/// it ends.
class Glide {
 public:
  void note_frame() {
    constexpr double memory_seconds = 2, longest_seconds = 2;
    const double wait = std::min(since_frame_.seconds(), longest_seconds);
    longest_wait_ = std::max(wait, longest_wait_ * std::exp(-wait / memory_seconds));
    since_frame_ = {};
  }

  /// False if frames come often enough to be shown as they are.
  bool begin() {
    seconds_ = longest_wait_ > 0.045 ? longest_wait_ : 0;
    since_begun_ = {};
    return seconds_ > 0;
  }

  double share() const {
    return seconds_ > 0 ? std::min(since_begun_.seconds() / seconds_, 1.0) : 1;
  }

 private:
  Stopwatch since_frame_, since_begun_;
  double longest_wait_ = 0, seconds_ = 0;
};

}  // namespace orrery::window
