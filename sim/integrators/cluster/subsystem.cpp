// The two-body measures of a subsystem: its size, when its stars meet, and its Kepler orbit.

#include "sim/integrators/cluster/subsystem.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "sim/physics/conic.hpp"
#include "sim/physics/kepler.hpp"

namespace orrery::cluster {
namespace {

/// The second star's orbit about the first.
struct Relative {
  Vec3 x, v;
  double gm;  ///< Of the point that would pull as their softened masses do here.

  Relative(const Star& a, const Star& b, double softening2)
      : x(b.x - a.x), v(b.v - a.v), gm(a.gm + b.gm) {
    if (softening2 > 0) gm *= std::pow(1 + softening2 / dot(x, x), -1.5);
  }

  bool reaches(double reach) const {
    return reach > 0 && gm > 0 && pericentre_of(x, v, gm).distance < reach;
  }
  bool crosses(double reach) const { return reaches(reach) && apocentre_of(x, v, gm) > reach; }

  /// How long ago it came within `reach`, if that is at most `since`. It walks back along the
  /// conic, and ends by Newton's method.
  std::optional<double> entry(double reach, double since) const {
    if (!crosses(reach) || (norm(x) > reach && dot(x, v) < 0)) return std::nullopt;
    const double speed =
        std::sqrt(dot(v, v) + gm * (3 / reach - 2 / norm(x)));  // a little over that at `reach`
    Vec3 place = x, velocity = v;
    double time = 0;
    for (int k = 0; k < 100 && time <= since; ++k) {
      const double r = norm(place), closing = -dot(place, velocity) / r;
      if (closing > 0 && std::abs(r - reach) < 1e-9 * reach) return time;
      const double longest = std::max(r, reach) / (4 * speed);
      const double step =
          closing > 0 ? std::clamp((reach - r) / closing, -longest, longest) : longest;
      kepler::drift<kepler::Exactly>(place, velocity, gm, -step);
      time += step;
    }
    return std::nullopt;
  }
};

}  // namespace

Star centre_of(std::span<const Star> stars) {
  const Star& first = stars.front();
  Star centre{first.slot, 0, 0, {}, {}};
  for (const Star& star : stars) {
    centre.gm += star.gm;
    centre.x += (star.x - first.x) * star.gm;
    centre.v += star.v * star.gm;
  }
  centre.x = first.x + centre.x / centre.gm;
  centre.v = centre.v / centre.gm;
  return centre;
}

Star joined(const Star& a, const Star& b) {
  Star both = centre_of(std::array{a, b});
  both.radius = std::cbrt(std::pow(a.radius, 3) + std::pow(b.radius, 3));
  return both;
}

double tidal_energy(const Star& a, const Star& b, std::span<const Star> around, double softening2) {
  const Star both = joined(a, b);
  double energy = 0;
  for (const Star& other : around) {
    if (other.slot == a.slot || other.slot == b.slot || other.gm == 0) continue;
    const auto depth = [&](const Star& star) {
      const double r2 = dot(other.x - star.x, other.x - star.x) + softening2;
      return r2 > 0 ? star.gm / std::sqrt(r2) : 0;
    };
    energy += other.gm * (depth(both) - depth(a) - depth(b));
  }
  return energy;
}

bool may_meet(const Star& a, const Star& b, const Stepping& stepping) {
  const Relative orbit(a, b, 0);
  const double reach = a.radius + b.radius;
  return (stepping.merging ? orbit.reaches(reach) : orbit.crosses(reach)) ||
         orbit.crosses(stepping.encounter);
}

bool must_join(const Star& a, const Star& b, const Stepping& stepping) {
  const Relative orbit(a, b, 0);
  // The margin is for a grazing pass, which may have been over within a step.
  const double reach = a.radius + b.radius, margin = dot(orbit.x, orbit.v) > 0 ? 1.5 : 1;
  return stepping.merging && norm(orbit.x) < margin * reach && orbit.reaches(reach);
}

Meeting merger_of(const Star& a, const Star& b, double since, std::span<const Star> around,
                  double softening2) {
  const double lag = Relative(a, b, softening2).entry(a.radius + b.radius, since).value_or(0);
  return {Event::Kind::contact, a, b, lag, true, tidal_energy(a, b, around, softening2)};
}

void find_passes(const Star& a, const Star& b, const Stepping& stepping, double since,
                 std::vector<Meeting>& meetings) {
  const Relative orbit(a, b, stepping.softening2);
  for (const auto& [kind, reach] :
       {std::pair(Event::Kind::contact, stepping.merging ? 0 : a.radius + b.radius),
        std::pair(Event::Kind::encounter, stepping.encounter)}) {
    if (const auto lag = orbit.entry(reach, since)) meetings.push_back({kind, a, b, *lag});
  }
}

void set_relative_motion(Star& a, Star& b, const Vec3& x, const Vec3& v) {
  a.x = {};
  b.x = x;
  a.v = v * (-b.gm / (a.gm + b.gm));
  b.v = v * (a.gm / (a.gm + b.gm));
}

double apocentre_of(const Vec3& x, const Vec3& v, double gm) {
  const double per_axis = 2 / norm(x) - dot(v, v) / gm;
  return per_axis > 0 ? 2 / per_axis - pericentre_of(x, v, gm).distance : INFINITY;
}

Subsystem::Subsystem(std::vector<Star> stars) : stars_(std::move(stars)) {
  // The origin is at one of the closest pair.
  Star origin = stars_.front();
  double least = INFINITY;
  for (auto a = stars_.begin(); a != stars_.end(); ++a) {
    for (auto b = a + 1; b != stars_.end(); ++b) {
      const double r2 = dot(b->x - a->x, b->x - a->x);
      if (r2 < least) origin = *a;
      least = std::min(least, r2);
    }
  }
  for (Star& star : stars_) {
    star.x = (star.x - origin.x) + (std::exchange(star.residual, {}) - origin.residual);
    star.v -= origin.v;
  }
  const Vec3 rest = centre_of(stars_).v;
  for (Star& star : stars_) star.v -= rest;
}

std::vector<Star> Subsystem::stars() const {
  const Vec3 centre = centre_of(stars_).x;
  std::vector<Star> centred = stars_;
  for (Star& star : centred) star.move(-centre);
  return centred;
}

double Subsystem::gm() const { return centre_of(stars_).gm; }

double Subsystem::size() const {
  double greatest = 0;
  for (const Star& a : stars_) {
    for (const Star& b : stars_) greatest = std::max(greatest, norm(a.x - b.x));
  }
  return greatest;
}

double Subsystem::greatest_size() const {
  if (count() != 2) return count() == 1 ? 0 : INFINITY;
  return apocentre_of(stars_[1].x - stars_[0].x, stars_[1].v - stars_[0].v, gm());
}

double Subsystem::hierarchy() const {
  if (count() < 3) return 1;
  double binding = 0, products = 0;
  for (std::size_t j = 0; j < count(); ++j) {
    const Star& star = stars_[j];
    binding -= star.gm * dot(star.v, star.v) / 2;
    for (std::size_t i = 0; i < j; ++i) {
      binding += star.gm * stars_[i].gm / norm(star.x - stars_[i].x);
      products += star.gm * stars_[i].gm;
    }
  }
  return std::fmax(1, 2 * binding * size() / products);
}

double Subsystem::expansion_speed() const {
  // From the moment of inertia, to which a tight pair's quick orbit adds little.
  double inertia = 0, growth = 0;
  for (const Star& star : stars()) {
    const double weight = star.gm + 1e-3 * gm();
    inertia += weight * dot(star.x, star.x);
    growth += weight * dot(star.x, star.v);
  }
  return std::sqrt(2 * gm() / size()) + size() * std::abs(growth) / inertia;
}

bool Subsystem::is_keplerian(const Stepping& stepping) const {
  return count() == 1 || (count() == 2 && !may_meet(stars_[0], stars_[1], stepping));
}

bool Subsystem::advance(double span, std::span<Perturber> perturbers, const Stepping& stepping,
                        std::vector<Meeting>& meetings) {
  if (count() == 1 || span == 0) return true;
  if (!perturbers.empty() || !is_keplerian(stepping) || stepping.relativity.acts()) {
    return follow_regularised(stars_, span, perturbers, stepping, meetings);
  }
  Star &first = stars_[0], &second = stars_[1];
  Vec3 x = second.x - first.x, v = second.v - first.v;
  kepler::drift<kepler::Exactly>(x, v, gm(), span);
  set_relative_motion(first, second, x, v);
  return true;
}

}  // namespace orrery::cluster
