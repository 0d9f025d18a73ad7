#include "sim/particles/scale.hpp"

#include <algorithm>
#include <cmath>

namespace orrery {
namespace {

double power_of_two_near(double value) {
  return std::isnormal(value) ? std::ldexp(1.0, std::ilogb(value)) : 1;
}

/// A quantile of the distances from each of at most `samples` bodies to the `reach` samples before
/// it in the list. It is 0 if all are in one place.
double sampled_distance(const State& state, std::size_t samples, std::size_t reach, double share) {
  std::vector<double> distances;
  const std::size_t stride = state.size() / samples + 1;
  for (std::size_t i = stride; i < state.size(); i += stride) {
    for (std::size_t back = stride; back <= std::min(i, reach * stride); back += stride) {
      const Vec3 d = state.position[i] - state.position[i - back];
      const double distance = std::max({std::abs(d.x), std::abs(d.y), std::abs(d.z)});
      if (distance > 0) distances.push_back(distance);
    }
  }
  if (distances.empty()) return 0;
  const auto found = distances.begin() +
                     static_cast<std::ptrdiff_t>(share * static_cast<double>(distances.size() - 1));
  std::nth_element(distances.begin(), found, distances.end());
  return *found;
}

}  // namespace

double typical_distance(const State& state) {
  const double distance = sampled_distance(state, 256, 1, 0.5);
  return distance > 0 ? distance : norm(state.position.front());  // from a fixed potential
}

Scale Scale::fitting(const State& state, const Settings& settings) {
  // Neighbours in the list may be the stars of binaries, and hermite tells those by the whole
  // system's size. So there the distances of all pairs set a floor.
  const double least =
      integrator_of(settings).collisional ? sampled_distance(state, 32, 32, 0.25) : 0;
  const double length =
      power_of_two_near(std::max({typical_distance(state), settings.softening, least}));
  double gm = 0;
  for (const double mass : state.mass) gm += settings.G * mass;
  return {length, power_of_two_near(gm > 0 ? length * std::sqrt(length / gm) : settings.dt)};
}

}  // namespace orrery
