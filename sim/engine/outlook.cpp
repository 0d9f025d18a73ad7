// Bounds a fixed step by each body's two-body orbit, and by the nearest approach of each pair.

#include "sim/engine/outlook.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "sim/events/unresolved.hpp"
#include "sim/model/fixed_field.hpp"
#include "sim/model/hierarchy.hpp"
#include "sim/model/softening.hpp"
#include "sim/model/tolerance.hpp"
#include "sim/physics/conic.hpp"

namespace orrery {
namespace {

// The radians that a step of the Wisdom-Holman map may cover: of a pass between two planets, of a
// perturbed orbit or its pericentre, and on the way down to a pericentre that is quicker than that.
constexpr double pass_turn = 0.3, orbit_turn = 0.5, plunge_turn = 0.08;

/// The logarithm of the ratio of two planets' nearest distances, in mutual Hill radii.
constexpr double chaotic_gap = 5.5;

/// A whole one of block steps is long, and so can afford a look at many pairs.
constexpr std::size_t most_block_pairs = 16384;

/// The most steps to a radian of an orbit that are taken only as a margin: on the way to a pass,
/// and for a body without jumps.
constexpr double spare_steps_to_pass = 200, spare_steps_without_jumps = 16;

/// Errors that may be magnified get the `strict` step, as far as that stays `cheap`.
double with_margin(double usual, double strict, double cheap) {
  return std::min(usual, std::max(strict, cheap));
}

/// Two bodies at some distance and relative speed.
struct Approach {
  double distance = 0, speed = 0;
};

/// The ground that a body covers on its two-body orbit about its primary.
struct Band {
  std::size_t primary = 0;
  Approach nearest, farthest;
  double eccentricity = 0, momentum = 0;
  double per_axis = 0;  ///< The inverse of the semi-major axis, or 0 if it is not bound.
  Vec3 pole;
  double tide = 0;  ///< The sum of Gm / r³ over all other bodies.
  double far_tide =
      0;  ///< The same at conjunction, from all but its primary, and short of encounters.
  double peak_tide = 0;          ///< The same, with each of those at its pericentre.
  bool is_in_encounter = false;  ///< With a heavier body, so that its orbit is only a passing one.
  double steady_for = INFINITY;  ///< The time in which the others could change this orbit.
  /// Its speed among the others stays below `fastest` for the time `fastest_for`.
  double fastest = 0, fastest_for = INFINITY;
};

class Forecast {
 public:
  Forecast(const Settings& method, std::span<const Mover> bodies, Allowance allowance)
      : method_(method),
        row_(integrator_of(method)),
        bodies_(bodies),
        allowance_(allowance.usual),
        strict_(allowance.strict),
        plain_turn_(2 / steps_per_radian(row_, allowance.usual)),
        bands_(bodies.size()) {
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      if (bodies[i].gm > 0) sources_.push_back(i);
      total_gm_ += bodies[i].gm;
    }
    for (const Force& force : method.forces)
      steepness_ = std::max(steepness_, force.row().steepness);
    std::ranges::sort(sources_, [this](std::size_t a, std::size_t b) { return heavier(a, b); });
  }

  Outlook make(double time) {
    if (row_.block_steps) return make_for_block_steps();
    if (has_fixed_potential(method_.forces)) look_at_field(time);
    found_.unwatched_holds_for = found_.holds_for;
    if (sources_.empty()) return found_;
    find_bands();
    if (row_.kepler_drift) allow_for_chaos();
    for (std::size_t i = 0; i < bodies_.size(); ++i) {
      if (i != central()) look_at_pericentre(i);
      for (const std::size_t j : sources_) {
        if (j == i) break;
        if (row_.kepler_drift && j == central()) {
          look_at_orbit(i);
        } else if (!row_.close_encounters ||
                   (bands_[i].primary == central() && bands_[j].primary == central())) {
          look_at_pair(i, j);
        }
      }
    }
    if (row_.kepler_drift) found_.unwatched_holds_for = found_.holds_for;
    return found_;
  }

 private:
  /// Each body chooses its own steps, so only what is tied to the whole step is bounded.
  Outlook make_for_block_steps() {
    if (sources_.empty()) return found_;
    find_bands();
    for (std::size_t i = 0; i < bodies_.size(); ++i) {
      if (row_.dt_only_synchronizes) {
        if (i != central()) look_at_kicks(i);
        continue;
      }
      for (const std::size_t j : sources_) {
        if (j == i) break;
        if (softening_of(i, j) == 0) look_at_levels(i, j);
      }
    }
    return found_;
  }

  /// Levels are of order 4 on an orbit, whose energy is `depth` times that of its pericentre.
  static double share_at_depth(double depth) {
    return std::pow(std::clamp(depth, 1e-4, 1.0), 0.25);
  }

  /// The deepest level must suit the nearest point that a pair can reach within a whole step.
  void look_at_levels(std::size_t i, std::size_t j) {
    const double gm = bodies_[i].gm + bodies_[j].gm;
    const auto step_at = [&](const Approach& at) {
      const double speed2 = std::max(at.speed * at.speed, gm / at.distance);
      const double depth = std::abs(at.speed * at.speed - 2 * gm / at.distance) / speed2;
      const double turn = std::min(1.6 * std::pow(allowance_, 0.25), 0.2) * share_at_depth(depth);
      return std::ldexp(turn * at.distance / std::sqrt(speed2), static_cast<int>(method_.levels));
    };
    const Approach present = now(i, j), nearest = nearest_alone(i, j);
    const double falling =
        present.distance / std::sqrt(present.speed * present.speed + 2 * gm / present.distance);
    const double lasting = step_at(nearest);
    const double step = std::max(lasting, std::min(step_at(present) / 2, 0.3 * falling));
    const Band& band = bands_[i];
    const bool orbits = band.primary == j;
    note(i, lasting, step,
         std::max(orbits && lasting >= method_.dt ? band.steady_for : 0, 0.1 * falling));
    if (!orbits || band.per_axis == 0) return;
    found_.own_step_share =
        std::min(found_.own_step_share, share_at_depth(nearest.distance * band.per_axis / 2));
  }

  /// Kicks at the whole step must follow each orbit. Their error goes as the other forces' share of
  /// the pull and the turn's fourth power, and for a drag also as the squares of both.
  void look_at_kicks(std::size_t i) {
    const Band& band = bands_[i];
    const Approach present = now(i, band.primary);
    const double gm = bodies_[i].gm + bodies_[band.primary].gm, other = other_pull_on(i);
    const double share_now = other / (other + gm / (present.distance * present.distance));
    // A steep force counts as it will be at the pericentre, even if rounding hides it here.
    const double growth = std::pow(present.distance / band.nearest.distance, steepness_);
    const double share = std::min(std::max(share_now, 1e-15) * growth, 1.0);
    const auto radian_at = [&](const Approach& at) {
      const double r = at.distance;
      return r / std::max(at.speed, std::sqrt(gm / r + other * r));
    };
    const double radian = radian_at(present);
    // So weak a force may be missed for a whole turn, as a tide is by a hard binary.
    if (!(share > strict_)) return note(i, INFINITY, INFINITY, std::max(radian, 8 * method_.dt));
    double turn = std::pow(10 * strict_ / share, 0.25);
    if (has_velocity_forces(method_.forces))
      turn = std::min(turn, std::sqrt(10 * allowance_) / share);
    const double lasting = turn * radian_at(band.nearest);
    note(i, lasting, std::max(lasting, std::min(turn / 2, pass_turn) * radian), 0.05 * radian);
  }

  std::size_t central() const { return sources_.front(); }

  bool heavier(std::size_t a, std::size_t b) const {
    return std::pair(bodies_[a].gm, b) > std::pair(bodies_[b].gm, a);
  }

  double softening_of(std::size_t i, std::size_t j) const {
    return std::max(bodies_[i].softening, bodies_[j].softening);
  }

  Approach now(std::size_t i, std::size_t j) const {
    const Vec3 d = bodies_[i].position - bodies_[j].position;
    const double softening = softening_of(i, j);
    return {std::sqrt(dot(d, d) + softening * softening),
            norm(bodies_[i].velocity - bodies_[j].velocity)};
  }

  double tide_on(std::size_t i, std::size_t j) const {
    const Vec3 d = bodies_[i].position - bodies_[j].position;
    const double r2 = dot(d, d) + softening_of(i, j) * softening_of(i, j);
    return bodies_[j].gm / (r2 * std::sqrt(r2));
  }

  void place_about(std::size_t i, std::size_t primary) {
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
    } else if (sign_of_time(method_) * dot(x, v) > 0) {
      band.nearest = now(i, primary);
    }
    band.momentum = momentum;
  }

  /// A body counts as the moon of the innermost of its `primaries` that holds its whole orbit.
  void find_band(std::size_t i, BodyGroup primaries) {
    bands_[i].is_in_encounter = primaries.size() > 1;
    for (;; primaries.pop_back()) {
      place_about(i, primaries.back());
      const double reach = bands_[i].farthest.distance,
                   gm = bodies_[i].gm + bodies_[primaries.back()].gm;
      if (primaries.size() == 1 || tide_on(i, central()) * reach * reach * reach < 0.1 * gm) return;
    }
  }

  void find_bands() {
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
  void bound_changes(std::size_t i) {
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

  double other_pull_on(std::size_t i) const {
    return norm(bodies_[i].other_pull - bodies_[bands_[i].primary].other_pull);
  }

  double share_of(std::size_t i) const { return bodies_[i].gm / total_gm_; }

  /// The mutual Hill radius of two bodies with one primary, as a share of their distance from it.
  double hill_share(std::size_t i, std::size_t j) const {
    return std::cbrt((bodies_[i].gm + bodies_[j].gm) / (3 * bodies_[bands_[i].primary].gm));
  }

  /// Planets that come within a few Hill radii of each other's orbits are chaotic, and then magnify
  /// the errors of every body.
  void allow_for_chaos() {
    double least = chaotic_gap;
    for (const std::size_t i : sources_) {
      for (const std::size_t j : sources_) {
        if (j == i) break;
        if (j == central() || bands_[i].primary != central() || bands_[j].primary != central())
          continue;
        const Band &a = bands_[i], &b = bands_[j];
        const double ratio = std::max({a.nearest.distance / b.farthest.distance,
                                       b.nearest.distance / a.farthest.distance, 1.0});
        least = std::min(least, std::log(ratio) / hill_share(i, j));
      }
    }
    allowance_ = std::max(strict_, allowance_ * std::pow(least / chaotic_gap, 6));
  }

  /// The closest and quickest that their orbits allow, with no distance if those come too near.
  Approach closest(std::size_t i, std::size_t j) const {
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

  /// The map's error that no corrector removes goes as the square of a kick: against the speed
  /// about the central body or, where the two bend each other's paths, against their own.
  double step_for_pair(double gm, double orbital_speed2, const Approach& approach, double turn,
                       double cheap) const {
    const double r = approach.distance, speed2 = std::max(approach.speed * approach.speed, gm / r);
    const double radian = r / std::sqrt(speed2);
    if (!row_.kepler_drift) {
      // An error in a deep pass's energy is large beside the energy of its whole orbit.
      const double depth = std::abs(approach.speed * approach.speed - 2 * gm / r) / speed2;
      return plain_turn_ * radian *
             (depth < 1 ? std::pow(std::max(depth, 1e-3), 1.0 / row_.order) : 1);
    }
    const double bending = std::min(2 * gm / (r * speed2), 1.0);
    const double weight = 1 / orbital_speed2 + bending * bending * bending / speed2;
    const double unit = r * r / (gm * std::sqrt(weight));
    return std::min(turn * radian,
                    with_margin(std::sqrt(allowance_) * unit, std::sqrt(strict_) * unit, cheap));
  }

  /// The share by which a distance may shrink before `step` is less than the one in use.
  double room_under(double step) const {
    return 0.02 + std::max(1 - std::sqrt(std::sqrt(method_.dt / step)), 0.0);
  }

  void look_at_pair(std::size_t i, std::size_t j) {
    const double gm = bodies_[i].gm + bodies_[j].gm;
    const double orbital_speed2 = row_.kepler_drift ? total_gm_ / now(j, central()).distance : 0;
    // Of an encounter that it follows, hybrid's kicks take only the fringe: from some Hill radii
    // out for a slow one, and from further out for a quick one.
    const double radius = row_.close_encounters ? now(j, central()).distance : 0,
                 fringe = radius / 4;
    const double hill = radius > 0 ? radius * std::cbrt(gm / (3 * total_gm_)) : 0;
    const Approach worst = closest(i, j), present = now(i, j);
    const Band &own = bands_[i], &other = bands_[j];
    const bool planets =
        row_.kepler_drift && own.primary == central() && other.primary == central();
    // A pass magnifies most the errors on the way to it, where the steps are still few.
    const double radian = planets ? total_gm_ / (orbital_speed2 * std::sqrt(orbital_speed2)) : 0;
    const double cheap = planets && !(worst.distance > 0) ? radian / spare_steps_to_pass : INFINITY;
    // Two planets that linger together under hybrid gain nothing from steps below this.
    const double shortest = 3 * std::sqrt(strict_) * radian;
    const auto step_at = [&](const Approach& at) {
      if (at.distance >= std::max(fringe, hill))
        return step_for_pair(gm, orbital_speed2, at, pass_turn, cheap);
      const double speed = std::sqrt(std::max(at.speed * at.speed - 2 * gm / at.distance, 0.0));
      return std::min(step_for_pair(gm, orbital_speed2, {std::max(at.distance, fringe), speed},
                                    pass_turn / 2, cheap),
                      std::max(shortest, step_for_pair(gm, orbital_speed2,
                                                       {std::max(at.distance, 1.5 * hill), speed},
                                                       INFINITY, cheap)));
    };
    const double lasting = worst.distance > 0 ? step_at(worst) : 0;
    // A close pass magnifies every error, and is soon over.
    double care = planets && lasting == 0 ? 0.4 : 1;
    // Each change of step leaves an error in the energy, and an orbit brings the changes again.
    const bool recurs = !row_.kepler_drift && own.primary == j && own.per_axis > 0;
    if (recurs) care = std::pow(strict_ / allowance_, 1.0 / row_.order);
    const double step = std::max(care * step_at(present), recurs ? lasting : 0);

    double holds_for = lasting >= method_.dt ? std::min(own.steady_for, other.steady_for) : 0;
    const double r = std::max(present.distance, hill);
    if (holds_for < INFINITY && holds_for * present.speed < 100 * r) {
      const double falling = std::sqrt(present.speed * present.speed + 2 * gm / r);
      const double fastest = own.fastest + other.fastest;
      holds_for = std::max(
          {holds_for,
           std::min(room_under(step) * r / falling, 0.3 / std::sqrt(own.tide + other.tide)),
           std::min({room_under(care * step_at({r, fastest})) * r / fastest, own.fastest_for,
                     other.fastest_for})});
    }
    // Orbits that change quickly say nothing of what is to come, nor of the present.
    note(i, std::min(lasting, step), step, holds_for, planets);
    if (holds_for >= found_.unwatched_holds_for) return;
    // The watch would see a heavy pair fall together, though too late if it is headed so already.
    const bool watched =
        !row_.kepler_drift && gm > 0.01 * total_gm_ && step_at(nearest_alone(i, j)) >= method_.dt;
    found_.unwatched_holds_for = std::fmin(
        found_.unwatched_holds_for,
        std::max(holds_for,
                 watched ? 8 * r / std::sqrt(gm / r + present.speed * present.speed) : 0));
  }

  /// Where two bodies would be nearest if they were left alone.
  Approach nearest_alone(std::size_t i, std::size_t j) const {
    const Vec3 x = bodies_[i].position - bodies_[j].position,
               v = bodies_[i].velocity - bodies_[j].velocity;
    const double mu = bodies_[i].gm + bodies_[j].gm, r = norm(x);
    const double nearest =
        std::max({pericentre_of(x, v, mu).distance, softening_of(i, j), 1e-12 * r});
    return {nearest, std::sqrt(dot(v, v) + 2 * mu * std::max(1 / nearest - 1 / r, 0.0))};
  }

  /// The part of the central body's speed that hybrid could spare this body.
  double slow_recoil(std::size_t i) const {
    double speed = share_of(i) * bands_[i].nearest.speed;
    for (const std::size_t j : sources_) {
      if (j != i && j != central() && bands_[j].per_axis < bands_[i].per_axis / 2)
        speed += share_of(j) * bands_[j].nearest.speed;
    }
    return speed;
  }

  /// A body that takes no jumps has no corrector either, so the others' tides count in full, and
  /// their errors add up. They count for more if the kicks miss its pericentre, about which its
  /// distance goes as t^⅔. Those errors cancel from turn to turn, unless the steps keep time with
  /// it.
  double step_without_jumps(const Band& band, double size, double mu) const {
    const double radian = size * std::sqrt(size / mu), tide = band.far_tide * radian * radian;
    const double steps_in_turn = 2 * std::numbers::pi * radian / method_.dt;
    double cancelling = 1;
    for (const int turns : {1, 2, 3}) {
      cancelling = std::min(
          cancelling, turns * turns * std::abs(std::sin(std::numbers::pi * turns * steps_in_turn)));
    }
    const auto missing_for = [&](double allowance) {
      return radian * std::pow(allowance / tide, 0.75);
    };
    // They cancel only while the tide is steady or faint, and it peaks at the others' pericentres.
    const double faintness = 1.2 * allowance_ / (band.peak_tide * radian * radian);
    const double missing =
        with_margin(missing_for(std::max(strict_, cancelling * allowance_ / 2)),
                    std::max(missing_for(strict_), radian * faintness * faintness),
                    radian / spare_steps_without_jumps);
    const double resolving = band.nearest.distance / band.nearest.speed;
    return std::min(radian * std::sqrt(12 * strict_ / tide), std::max(resolving, missing));
  }

  /// The Kepler orbit itself is exact, so only what disturbs it counts: the pull of the others,
  /// and the central body's recoil from them.
  void look_at_orbit(std::size_t i) {
    const Band& band = bands_[i];
    const bool has_mass = bodies_[i].gm > 0;
    const bool forced = !method_.forces.empty() || softening_of(i, central()) > 0;
    if (band.primary != central() || (!forced && sources_.size() <= (has_mass ? 2 : 1))) return;
    const double mu = bodies_[central()].gm + bodies_[i].gm;
    const double radian = 1 / (band.per_axis * std::sqrt(mu * band.per_axis)),
                 mean = orbit_turn * radian;
    const double others = std::abs(recoil_ - share_of(i) * band.nearest.speed);
    const Approach present = now(i, central());
    const double size = band.per_axis > 0 ? 1 / band.per_axis : present.distance;
    // The kicks' error goes as the other forces' share of the pull, and as the turn's square.
    const double other = other_pull_on(i) * present.distance * present.distance / mu;
    const auto step_at = [&](const Approach& at, double turn, double recoil, double allowance) {
      const double r = at.distance, speed = std::max(at.speed, std::sqrt(mu / r));
      const double forced_turn = std::sqrt(4 * allowance * r / (other * size));
      return std::min({mean, std::min(turn, forced_turn) * r / speed,
                       std::sqrt(allowance / jump_error(recoil, r, size))});
    };
    if (row_.close_encounters && band.is_in_encounter) return;
    if (row_.close_encounters && !forced) {
      const double with_jumps = step_at(band.nearest, 0.75, slow_recoil(i), allowance_ / 2);
      const double without = std::min(mean, step_without_jumps(band, std::min(size, widest_), mu));
      // The jumps keep the map symplectic, which is worth several times as many steps.
      const double step = without > 6 * with_jumps ? without : with_jumps;
      return note(i, step, step, std::max(band.steady_for, 64 * method_.dt));
    }
    // In an encounter this orbit changes all the time, but the pair sets the step.
    if (!has_mass && !forced)
      return note(i, mean, mean,
                  band.is_in_encounter ? std::max(mean, band.steady_for) : band.steady_for);

    const double recoil = has_mass && !row_.close_encounters ? others : 0;
    const double lasting = step_at(band.nearest, orbit_turn, recoil, allowance_);
    // Each change of step leaves the jumps' error in the energy, and every turn brings another.
    const double step =
        step_at(present, plunge_turn, recoil * std::sqrt(allowance_ / strict_), allowance_);
    const double falling = std::sqrt(present.speed * present.speed + 2 * mu / present.distance);
    note(i, lasting, std::max(lasting, step),
         std::max(lasting >= method_.dt ? band.steady_for : 0,
                  room_under(step) * present.distance / falling));
  }

  void look_at_pericentre(std::size_t i) {
    const Band& band = bands_[i];
    const bool drifts = row_.kepler_drift && band.primary == central();
    // Kepler's orbits are exact, but for the jump that one planet gives another.
    if (drifts && (bodies_[i].gm == 0 || sources_.size() <= 2)) return;
    const double turn = drifts ? row_.largest_central_turn : row_.largest_turn;
    double step = turn * band.nearest.distance / band.nearest.speed;
    // Encounters and pericentres are taken apart, so only a whole orbit can be too quick.
    if (row_.close_encounters) {
      const double radian = 1 / (band.per_axis * std::sqrt(total_gm_ * band.per_axis));
      step = drifts && !band.is_in_encounter ? turn * radian : INFINITY;
    }
    found_.unwarned_step = std::fmin(found_.unwarned_step, step);
  }

  void look_at_field(double time) {
    const FixedField field = fixed_field(method_);
    const FieldDetail detail = field_detail(method_);
    for (std::size_t i = 0; i < bodies_.size(); ++i) {
      const Vec3 &x = bodies_[i].position, &v = bodies_[i].velocity;
      // A field that only perturbs the map's Kepler orbits needs to be sampled, not followed.
      const double turn = row_.kepler_drift ? pass_turn : plain_turn_;
      const double orbital = std::sqrt(std::hypot(norm(x), detail.core) / norm(field(x, time)));
      const double passing = 1 / std::sqrt(detail.rate2(x, v));
      const double step = turn * std::fmin(orbital, passing);
      if (step < INFINITY) note(i, 0, step, room_under(step) * std::fmin(orbital, passing));
    }
  }

  void note(std::size_t body, double lasting, double step, double holds_for,
            bool between_planets = false) {
    if (step < found_.step) {
      found_.step = step;
      found_.body = bodies_[body].body;
    }
    found_.lasting_step = std::fmin(found_.lasting_step, lasting);
    found_.holds_for = std::fmin(found_.holds_for, holds_for);
    if (!between_planets)
      found_.lasting_step_of_orbits = std::fmin(found_.lasting_step_of_orbits, lasting);
  }

  const Settings& method_;
  const IntegratorRow& row_;
  std::span<const Mover> bodies_;
  double allowance_, strict_, plain_turn_;
  std::vector<std::size_t> sources_;  ///< The heaviest first.
  std::vector<Band> bands_;
  double total_gm_ = 0;
  double steepness_ = 0;  ///< Of the steepest force.
  double recoil_ = 0;     ///< The greatest speed of the central body.
  double widest_ = 0;     ///< The distance of the farthest body with mass.
  Outlook found_;
};

}  // namespace

std::optional<double> Outlook::steady_step(double longest, double most_cost) const {
  // The margin is for the slow changes of the orbits.
  const double lasting = 0.8 * lasting_step;
  if (!(most_cost * lasting > std::min(longest, step))) return std::nullopt;
  return std::min(longest, lasting);
}

Outlook outlook(const Settings& method, std::span<const Mover> bodies, double time,
                Allowance allowance) {
  return Forecast(method, bodies, allowance).make(time);
}

Allowance named_allowances(const Settings& settings) {
  return {named_allowance(settings), strict_allowance(settings)};
}

bool feels_other_forces(const Settings& method) {
  const IntegratorRow& row = integrator_of(method);
  if (!row.dt_only_synchronizes) return row.kepler_drift && !method.forces.empty();
  // The laws of pairs are taken within the bodies' own steps.
  return std::ranges::any_of(
      method.forces, [](const Force& force) { return force.row().operations_per_pair == 0; });
}

void find_other_pulls(std::span<Mover> bodies, std::span<const Vec3> accelerations) {
  for (Mover& body : bodies) {
    body.other_pull = accelerations[body.body];
    for (const Mover& source : bodies) {
      if (source.gm == 0 || &source == &body) continue;
      const Vec3 d = source.position - body.position;
      const double softening = std::max(body.softening, source.softening),
                   r2 = dot(d, d) + softening * softening;
      body.other_pull -= d * (source.gm / (r2 * std::sqrt(r2)));
    }
  }
}

std::vector<Mover> movers_of(const State& state, const Settings& settings) {
  const SofteningLengths softening(settings, state);
  const std::vector<bool> present = presence(state);
  // Some test particles stand for all under block steps, and in what other forces do to orbits.
  const std::size_t stride = integrator_of(settings).block_steps
                                 ? state.size() * state.with_mass() / most_block_pairs + 1
                             : foresight_of(settings, state) != Foresight::sources ? 1
                             : feels_other_forces(settings) ? state.size() / 128 + 1
                                                            : 0;
  std::vector<Mover> movers;
  for (std::uint32_t i = 0; i < state.size(); ++i) {
    if (!present[i] || (state.mass[i] == 0 && (stride == 0 || i % stride != 0))) continue;
    const StateVector motion = state.position.empty() ? StateVector{} : state.motion_of(i);
    movers.push_back(
        {i, settings.G * state.mass[i], softening[i], motion.position, motion.velocity});
  }
  return movers;
}

}  // namespace orrery
