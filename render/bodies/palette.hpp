#pragma once

#include <optional>
#include <vector>

#include "render/bodies/drawn_run.hpp"
#include "render/style.hpp"

namespace orrery {

/// From deep blue through rose to pale gold, for 0 to 1. It has no dark end to be lost on black.
Colour colour_map(double place);

/// The densities at the ends of that map, over the mean of a box.
inline constexpr Range coloured_densities{1, 300};

/// The speeds at the ends of the colour map.
struct SpeedRange {
  double slowest = 0, fastest = 0;
};

/// Which colour each body of one run has, and whether it shows.
struct Palette {
  Palette(const Appearance& appearance, const Style& style);

  bool shows(const Look& look) const { return look.gone == 0 && shown[look.component]; }
  Colour colour(const Look& look, double speed) const;

  ColourBy by;
  std::vector<Colour> colours;  ///< By component.
  std::vector<bool> shown;      ///< By component.
  std::size_t stars = 0;        ///< How many sprites show.
  SpeedRange speeds;
  bool additive = false;  ///< Overlaid twins add up to white.
};

/// Holds nearly all the stars that show; without any, every speed that a planet has had.
SpeedRange measure_speeds(const DrawnRun& drawn_run, const Palette& palette);

/// The value that `share` of `values` lie below; 0 if there are none.
double percentile(std::vector<double> values, double share);

}  // namespace orrery
