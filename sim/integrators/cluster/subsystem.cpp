#include "sim/integrators/cluster/subsystem.hpp"

#include <algorithm>
#include <utility>

#include "sim/integrators/cluster/regularised.hpp"
#include "sim/physics/conic.hpp"
#include "sim/physics/kepler.hpp"

namespace orrery::cluster {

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

Contact Contact::of(const Star& kept, const Star& absorbed, std::span<const Star> around,
                    double softening2) {
  const auto potential = [softening2](const Star& a, const Star& b) {
    const double r2 = dot(b.x - a.x, b.x - a.x) + softening2;
    return r2 > 0 ? -a.gm * b.gm / std::sqrt(r2) : 0;
  };
  const Star both = centre_of(std::array{kept, absorbed});
  const Vec3 closing = absorbed.v - kept.v;
  double lost =
      kept.gm * absorbed.gm / both.gm * dot(closing, closing) / 2 + potential(kept, absorbed);
  for (const Star& other : around) {
    if (other.slot == kept.slot || other.slot == absorbed.slot) continue;
    lost += potential(kept, other) + potential(absorbed, other) - potential(both, other);
  }
  return {kept, absorbed, lost};
}

Star Contact::joined() const {
  Star both = centre_of(std::array{kept, absorbed});
  both.radius = std::cbrt(std::pow(kept.radius, 3) + std::pow(absorbed.radius, 3));
  return both;
}

bool may_touch(const Star& a, const Star& b) {
  const double reach = a.radius + b.radius, gm = a.gm + b.gm;
  return reach > 0 && gm > 0 && pericentre_of(b.x - a.x, b.v - a.v, gm).distance < reach;
}

bool touch(const Star& a, const Star& b) {
  const Vec3 x = b.x - a.x;
  // The margin is for a grazing pass, which may have been over within a step.
  const double margin = dot(x, b.v - a.v) > 0 ? 1.5 : 1;
  return norm(x) < margin * (a.radius + b.radius) && may_touch(a, b);
}

double apocentre_of(const Vec3& x, const Vec3& v, double gm) {
  const double per_axis = 2 / norm(x) - dot(v, v) / gm;
  return per_axis > 0 ? 2 / per_axis - pericentre_of(x, v, gm).distance : INFINITY;
}

Subsystem::Subsystem(std::vector<Star> stars) : stars_(std::move(stars)) {
  const Vec3 origin = stars_.front().x, drift = stars_.front().v;
  for (Star& star : stars_) {
    star.x -= origin;
    star.v -= drift;
  }
  const Vec3 rest = centre_of(stars_).v;
  for (Star& star : stars_) star.v -= rest;
}

std::vector<Star> Subsystem::stars() const {
  const Vec3 centre = centre_of(stars_).x;
  std::vector<Star> centred = stars_;
  for (Star& star : centred) star.x -= centre;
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

bool Subsystem::is_keplerian() const {
  return count() == 1 || (count() == 2 && !may_touch(stars_[0], stars_[1]));
}

bool Subsystem::advance(double span, std::span<Perturber> perturbers,
                        std::vector<Contact>& contacts) {
  if (count() == 1 || span == 0) return true;
  if (!perturbers.empty() || !is_keplerian()) {
    return follow_regularised(stars_, span, perturbers, contacts);
  }
  Star &first = stars_[0], &second = stars_[1];
  const double total = gm();
  Vec3 x = second.x - first.x, v = second.v - first.v;
  kepler::drift<kepler::Exactly>(x, v, total, span);
  first.x = {};
  second.x = x;
  first.v = v * (-second.gm / total);
  second.v = v * (first.gm / total);
  return true;
}

}  // namespace orrery::cluster
