#include "render/bodies/palette.hpp"

#include <algorithm>

namespace orrery {

Colour colour_map(double place) {
  constexpr std::array<Colour, 6> stops{{{0.22F, 0.42F, 1.00F},
                                         {0.52F, 0.42F, 1.00F},
                                         {0.90F, 0.38F, 0.78F},
                                         {1.00F, 0.45F, 0.38F},
                                         {1.00F, 0.72F, 0.28F},
                                         {1.00F, 0.97F, 0.70F}}};
  const double along = (place > 0 ? std::min(place, 1.0) : 0) * (stops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(along), stops.size() - 2);
  const auto share = static_cast<float>(along - static_cast<double>(below));
  Colour colour = stops[below];
  for (std::size_t i = 0; i < 3; ++i) colour[i] += share * (stops[below + 1][i] - colour[i]);
  return colour;
}

Palette::Palette(const Appearance& appearance, const Style& style) : by(style.colour_by) {
  for (std::size_t i = 0; i < appearance.components.size(); ++i) {
    const Component& component = appearance.components[i];
    colours.push_back(component.colour);
    shown.push_back(std::count(style.hidden.begin(), style.hidden.end(), component.name) == 0);
    if (shown.back()) stars += appearance.stars_in[i];
  }
}

Colour Palette::colour(const Look& look, double speed) const {
  switch (by) {
    case ColourBy::speed:
      return colour_map((speed - speeds.slowest) / (speeds.fastest - speeds.slowest));
    case ColourBy::mass: return colour_map(look.mass / 255.0);
    case ColourBy::component:
    case ColourBy::density: break;  // which only the picture of a crowd knows
  }
  return colours[look.component];
}

double percentile(std::vector<double> values, double share) {
  if (values.empty()) return 0;
  const auto nth = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), nth, values.end());
  return *nth;
}

SpeedRange measure_speeds(const DrawnRun& drawn_run, const Palette& palette) {
  std::vector<double> speeds;
  for (const SampledBody& body : drawn_run.sample()) {
    if (!palette.shows(drawn_run.appearance().looks[body.index])) continue;
    speeds.push_back(body.speed);
    if (palette.stars > 0) continue;
    for (const Waypoint& waypoint : drawn_run.track(body.index)->waypoints()) {
      speeds.push_back(norm(waypoint.velocity));
    }
  }
  const double outliers = palette.stars > 0 ? 0.02 : 0;
  SpeedRange range{percentile(speeds, outliers), percentile(speeds, 1 - outliers)};
  // Equal speeds must not have their rounding errors spread over the whole map.
  range.slowest = std::min(range.slowest, 0.9 * range.fastest);
  return range;
}

}  // namespace orrery
