#include "sim/engine/bands.hpp"

#include <algorithm>

#include "sim/physics/conic.hpp"

namespace orrery {

Bands::Bands(std::span<const Mover> bodies, double sign)
    : bodies_(bodies), sign_(sign), bands_(bodies.size()) {
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (bodies[i].gm > 0) sources_.push_back(i);
    total_gm_ += bodies[i].gm;
  }
  std::ranges::sort(sources_, [this](std::size_t a, std::size_t b) { return heavier(a, b); });
  if (!sources_.empty()) find_bands();
}

bool Bands::heavier(std::size_t a, std::size_t b) const {
  return std::pair(bodies_[a].gm, b) > std::pair(bodies_[b].gm, a);
}

double Bands::softening_of(std::size_t i, std::size_t j) const {
  return std::max(bodies_[i].softening, bodies_[j].softening);
}

Approach Bands::now(std::size_t i, std::size_t j) const {
  const Vec3 d = bodies_[i].position - bodies_[j].position;
  const double softening = softening_of(i, j);
  return {std::sqrt(dot(d, d) + softening * softening),
          norm(bodies_[i].velocity - bodies_[j].velocity)};
}

double Bands::tide_on(std::size_t i, std::size_t j) const {
  const Vec3 d = bodies_[i].position - bodies_[j].position;
  const double r2 = dot(d, d) + softening_of(i, j) * softening_of(i, j);
  return bodies_[j].gm / (r2 * std::sqrt(r2));
}

void Bands::place_about(std::size_t i, std::size_t primary) {
  const Vec3 x = bodies_[i].position - bodies_[primary].position;
  const Vec3 v = bodies_[i].velocity - bodies_[primary].velocity;
  const double mu = bodies_[i].gm + bodies_[primary].gm, r = norm(x);
  const auto [least, momentum] = pericentre_of(x, v, mu);

  Band& band = bands_[i];
  band.primary = primary;
  band.per_axis = std::max(2 / r - dot(v, v) / mu, 0.0);
  band.pole = momentum > 0 ? cross(x, v) / momentum : Vec3{};
  band.nearest = nearest_alone(i, primary);
  band.farthest = {INFINITY, norm(v)};
  band.eccentricity = 1;
  if (band.per_axis > 0) {
    const double farthest = std::max(2 / band.per_axis - least, band.nearest.distance);
    band.farthest = {farthest, momentum / farthest};
    band.eccentricity = 1 - least * band.per_axis;
  } else if (sign_ * dot(x, v) > 0) {
    band.nearest = now(i, primary);
  }
  band.momentum = momentum;
}

/// A body counts as the moon of the innermost of its `primaries` that holds its whole orbit.
void Bands::find_band(std::size_t i, BodyGroup primaries) {
  bands_[i].is_in_encounter = primaries.size() > 1;
  for (;; primaries.pop_back()) {
    place_about(i, primaries.back());
    const double reach = bands_[i].farthest.distance,
                 gm = bodies_[i].gm + bodies_[primaries.back()].gm;
    if (primaries.size() == 1 || tide_on(i, central()) * reach * reach * reach < 0.1 * gm) return;
  }
}

void Bands::find_bands() {
  State places;
  for (const Mover& body : bodies_) {
    places.mass.push_back(body.gm);
    places.position.push_back(body.position);
  }
  const Hierarchy hierarchy(places);
  bands_[central()].primary = central();
  for (std::size_t i = 0; i < bodies_.size(); ++i) {
    if (i != central()) find_band(i, hierarchy.primaries(i));
    for (const std::size_t j : sources_) bands_[i].tide += j != i ? tide_on(i, j) : 0;
  }
  for (const std::size_t i : sources_) {
    if (i == central()) continue;
    bound_changes(i);
    widest_ = std::max(widest_, now(i, central()).distance);
    if (bands_[i].primary == central()) recoil_ += share_of(i) * bands_[i].nearest.speed;
  }
  for (std::size_t i = 0; i < bodies_.size(); ++i) {
    if (bodies_[i].gm == 0) bound_changes(i);
  }
}

/// After those of the body's primary.
void Bands::bound_changes(std::size_t i) {
  Band& band = bands_[i];
  const Band& above = bands_[band.primary];
  const Approach present = now(i, band.primary);
  const double distance = present.distance, speed = present.speed;
  double disturbing = 0;
  for (const std::size_t j : sources_) {
    if (j == i || j == band.primary || bands_[j].primary == i) continue;
    disturbing += tide_on(i, j);
    const auto tide_from = [&](double radius) {
      const double nearest = std::max(distance, radius - distance);
      return bodies_[j].gm / (nearest * nearest * nearest);
    };
    const double radius = now(j, band.primary).distance;
    band.far_tide += tide_from(radius);
    band.peak_tide +=
        tide_from(bands_[j].primary == band.primary ? bands_[j].nearest.distance : radius);
  }
  // This is the time in which their torque could take half of its angular momentum.
  const double arm = band.per_axis > 0 ? band.farthest.distance : distance;
  band.steady_for = disturbing > 0 ? band.momentum / (2 * disturbing * arm * arm) : INFINITY;
  band.steady_for = std::min({band.steady_for, above.steady_for,
                              0.05 * std::sqrt(band.tide) * distance / other_pull_on(i)});

  const bool mild = band.nearest.speed <= 3 * speed;
  band.fastest =
      above.fastest + (mild ? band.nearest.speed : speed + 0.5 * distance * std::sqrt(band.tide));
  band.fastest_for =
      std::min(above.fastest_for, mild ? band.steady_for : 0.3 / std::sqrt(band.tide));
}

double Bands::other_pull_on(std::size_t i) const {
  return norm(bodies_[i].other_pull - bodies_[bands_[i].primary].other_pull);
}

double Bands::hill_share(std::size_t i, std::size_t j) const {
  return std::cbrt((bodies_[i].gm + bodies_[j].gm) / (3 * bodies_[bands_[i].primary].gm));
}

Approach Bands::closest(std::size_t i, std::size_t j) const {
  Approach spread;
  for (;;) {
    if (heavier(i, j)) std::swap(i, j);
    const Band &own = bands_[i], &other = bands_[j];
    if (own.primary == j) {
      return {own.nearest.distance - spread.distance, own.nearest.speed + spread.speed};
    }
    if (j != central() && own.primary == other.primary) break;
    // A moon is taken as its planet, give or take its own orbit.
    std::size_t& moon = j == central() || heavier(other.primary, own.primary) ? i : j;
    spread.distance += bands_[moon].farthest.distance;
    spread.speed += bands_[moon].nearest.speed;
    moon = bands_[moon].primary;
  }
  if (bands_[i].nearest.distance > bands_[j].nearest.distance) std::swap(i, j);
  const Band &inner = bands_[i], &outer = bands_[j];
  const double gap = outer.nearest.distance - inner.farthest.distance - spread.distance;
  if (!(gap > 2 * hill_share(i, j) * outer.nearest.distance)) return {};
  const double v = inner.nearest.speed, w = outer.nearest.speed;
  const double radial = (inner.eccentricity + outer.eccentricity) * std::min(v, w);
  const double across2 = v * v + w * w - 2 * v * w * dot(inner.pole, outer.pole);
  return {gap, std::sqrt(std::abs(across2) + radial * radial) + spread.speed};
}

Approach Bands::nearest_alone(std::size_t i, std::size_t j) const {
  const Vec3 x = bodies_[i].position - bodies_[j].position,
             v = bodies_[i].velocity - bodies_[j].velocity;
  const double mu = bodies_[i].gm + bodies_[j].gm, r = norm(x);
  const double nearest =
      std::max({pericentre_of(x, v, mu).distance, softening_of(i, j), 1e-12 * r});
  return {nearest, std::sqrt(dot(v, v) + 2 * mu * std::max(1 / nearest - 1 / r, 0.0))};
}

}  // namespace orrery
