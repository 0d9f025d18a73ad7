#include "sim/engine/layout.hpp"

#include <algorithm>
#include <cmath>

#include "sim/physics/gravity.hpp"

namespace orrery {
namespace {

double power_of_two_near(double value) {
  return std::isnormal(value) ? std::ldexp(1.0, std::ilogb(value)) : 1;
}

/// A median, so that one body very far away does not set it.
double typical_distance(const State& state) {
  constexpr std::size_t samples = 256;
  std::vector<double> distances;
  const std::size_t stride = state.size() / samples + 1;
  for (std::size_t i = stride; i < state.size(); i += stride) {
    const Vec3 d = state.position[i] - state.position[i - stride];
    const double distance = std::max({std::abs(d.x), std::abs(d.y), std::abs(d.z)});
    if (distance > 0) distances.push_back(distance);
  }
  if (distances.empty()) return 0;
  std::sort(distances.begin(), distances.end());
  return distances[(distances.size() - 1) / 2];
}

}  // namespace

Scale Scale::fitting(const State& state, const Settings& settings) {
  const double length = power_of_two_near(std::max(typical_distance(state), settings.softening));
  double gm = 0;
  for (const double mass : state.mass) gm += settings.G * mass;
  return {length, power_of_two_near(gm > 0 ? length * std::sqrt(length / gm) : settings.dt)};
}

Layout::Layout(const State& state) : slot_of_body(state.size()) {
  const std::vector<std::size_t> host = hosts(state);
  const auto take_bodies = [&](bool massive) {
    for (std::size_t i = 0; i < state.size(); ++i) {
      if (host[i] != i || (state.mass[i] > 0) != massive) continue;
      slot_of_body[i] = static_cast<std::uint32_t>(slots());
      body_in_slot.push_back(static_cast<std::uint32_t>(i));
    }
  };
  take_bodies(true);
  with_mass = slots();
  take_bodies(false);
  for (std::size_t i = 0; i < state.size(); ++i) slot_of_body[i] = slot_of_body[host[i]];
}

template <class Real>
std::vector<Real> Layout::pack(const std::vector<Vec3>& vectors, double unit) const {
  std::vector<Real> packed(3 * slots());
  for (std::size_t slot = 0; slot < slots(); ++slot) {
    store_vector(packed.data(), slots(), slot,
                 vector_cast<Real>(vectors[body_in_slot[slot]] * (1 / unit)));
  }
  return packed;
}

template <class Real>
std::vector<Vec3> Layout::unpack(const std::vector<Real>& packed, double unit) const {
  std::vector<Vec3> vectors(slot_of_body.size());
  for (std::size_t i = 0; i < vectors.size(); ++i) {
    vectors[i] = vector_cast<double>(load_vector(packed.data(), slots(), slot_of_body[i])) * unit;
  }
  return vectors;
}

template <class Real>
std::vector<Real> Layout::pack(const std::vector<double>& scalars, double factor) const {
  std::vector<Real> packed(slots());
  for (std::size_t slot = 0; slot < slots(); ++slot) {
    packed[slot] = static_cast<Real>(scalars[body_in_slot[slot]] * factor);
  }
  return packed;
}

template std::vector<float> Layout::pack(const std::vector<Vec3>&, double) const;
template std::vector<double> Layout::pack(const std::vector<Vec3>&, double) const;
template std::vector<float> Layout::pack(const std::vector<double>&, double) const;
template std::vector<double> Layout::pack(const std::vector<double>&, double) const;
template std::vector<Vec3> Layout::unpack(const std::vector<float>&, double) const;
template std::vector<Vec3> Layout::unpack(const std::vector<double>&, double) const;

}  // namespace orrery
