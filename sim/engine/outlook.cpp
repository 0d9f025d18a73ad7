// Bounds a fixed step by each body's two-body orbit, and by the nearest approach of each pair.

#include "sim/engine/outlook.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "sim/engine/bands.hpp"
#include "sim/events/unresolved.hpp"
#include "sim/model/fixed_field.hpp"
#include "sim/model/softening.hpp"
#include "sim/model/tolerance.hpp"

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

class Forecast {
 public:
  Forecast(const Settings& method, std::span<const Mover> bodies, Allowance allowance)
      : method_(method),
        row_(integrator_of(method)),
        bodies_(bodies),
        allowance_(allowance.usual),
        strict_(allowance.strict),
        plain_turn_(2 / steps_per_radian(row_, allowance.usual)),
        bands_(bodies, sign_of_time(method)) {
    for (const Force& force : method.forces)
      steepness_ = std::max(steepness_, force.row().steepness);
  }

  Outlook make(double time) {
    if (row_.block_steps) return make_for_block_steps();
    if (has_fixed_potential(method_.forces)) look_at_field(time);
    found_.unwatched_holds_for = found_.holds_for;
    if (bands_.sources().empty()) return found_;
    if (row_.kepler_drift) allow_for_chaos();
    for (std::size_t i = 0; i < bodies_.size(); ++i) {
      if (i != bands_.central()) look_at_pericentre(i);
      for (const std::size_t j : bands_.sources()) {
        if (j == i) break;
        if (row_.kepler_drift && j == bands_.central()) {
          look_at_orbit(i);
        } else if (!row_.close_encounters || (bands_[i].primary == bands_.central() &&
                                              bands_[j].primary == bands_.central())) {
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
    if (bands_.sources().empty()) return found_;
    for (std::size_t i = 0; i < bodies_.size(); ++i) {
      if (row_.dt_only_synchronizes) {
        if (i != bands_.central()) look_at_kicks(i);
        continue;
      }
      for (const std::size_t j : bands_.sources()) {
        if (j == i) break;
        if (bands_.softening_of(i, j) == 0) look_at_levels(i, j);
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
    const Approach present = bands_.now(i, j), nearest = bands_.nearest_alone(i, j);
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
    const Approach present = bands_.now(i, band.primary);
    const double gm = bodies_[i].gm + bodies_[band.primary].gm, other = bands_.other_pull_on(i);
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

  /// Planets that come within a few Hill radii of each other's orbits are chaotic, and then magnify
  /// the errors of every body.
  void allow_for_chaos() {
    double least = chaotic_gap;
    for (const std::size_t i : bands_.sources()) {
      for (const std::size_t j : bands_.sources()) {
        if (j == i) break;
        if (j == bands_.central() || bands_[i].primary != bands_.central() ||
            bands_[j].primary != bands_.central())
          continue;
        const Band &a = bands_[i], &b = bands_[j];
        const double ratio = std::max({a.nearest.distance / b.farthest.distance,
                                       b.nearest.distance / a.farthest.distance, 1.0});
        least = std::min(least, std::log(ratio) / bands_.hill_share(i, j));
      }
    }
    allowance_ = std::max(strict_, allowance_ * std::pow(least / chaotic_gap, 6));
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
    const double orbital_speed2 =
        row_.kepler_drift ? bands_.total_gm() / bands_.now(j, bands_.central()).distance : 0;
    // Of an encounter that it follows, hybrid's kicks take only the fringe: from some Hill radii
    // out for a slow one, and from further out for a quick one.
    const double radius = row_.close_encounters ? bands_.now(j, bands_.central()).distance : 0,
                 fringe = radius / 4;
    const double hill = radius > 0 ? radius * std::cbrt(gm / (3 * bands_.total_gm())) : 0;
    const Approach worst = bands_.closest(i, j), present = bands_.now(i, j);
    const Band &own = bands_[i], &other = bands_[j];
    const bool planets =
        row_.kepler_drift && own.primary == bands_.central() && other.primary == bands_.central();
    // A pass magnifies most the errors on the way to it, where the steps are still few.
    const double radian =
        planets ? bands_.total_gm() / (orbital_speed2 * std::sqrt(orbital_speed2)) : 0;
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
    const bool watched = !row_.kepler_drift && gm > 0.01 * bands_.total_gm() &&
                         step_at(bands_.nearest_alone(i, j)) >= method_.dt;
    found_.unwatched_holds_for = std::fmin(
        found_.unwatched_holds_for,
        std::max(holds_for,
                 watched ? 8 * r / std::sqrt(gm / r + present.speed * present.speed) : 0));
  }

  /// The part of the central body's speed that hybrid could spare this body.
  double slow_recoil(std::size_t i) const {
    double speed = bands_.share_of(i) * bands_[i].nearest.speed;
    for (const std::size_t j : bands_.sources()) {
      if (j != i && j != bands_.central() && bands_[j].per_axis < bands_[i].per_axis / 2)
        speed += bands_.share_of(j) * bands_[j].nearest.speed;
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
    const bool forced = !method_.forces.empty() || bands_.softening_of(i, bands_.central()) > 0;
    if (band.primary != bands_.central() ||
        (!forced && bands_.sources().size() <= (has_mass ? 2 : 1)))
      return;
    const double mu = bodies_[bands_.central()].gm + bodies_[i].gm;
    const double radian = 1 / (band.per_axis * std::sqrt(mu * band.per_axis)),
                 mean = orbit_turn * radian;
    const double others = std::abs(bands_.recoil() - bands_.share_of(i) * band.nearest.speed);
    const Approach present = bands_.now(i, bands_.central());
    const double size = band.per_axis > 0 ? 1 / band.per_axis : present.distance;
    // The kicks' error goes as the other forces' share of the pull, and as the turn's square.
    const double other = bands_.other_pull_on(i) * present.distance * present.distance / mu;
    const auto step_at = [&](const Approach& at, double turn, double recoil, double allowance) {
      const double r = at.distance, speed = std::max(at.speed, std::sqrt(mu / r));
      const double forced_turn = std::sqrt(4 * allowance * r / (other * size));
      return std::min({mean, std::min(turn, forced_turn) * r / speed,
                       std::sqrt(allowance / jump_error(recoil, r, size))});
    };
    if (row_.close_encounters && band.is_in_encounter) return;
    if (row_.close_encounters && !forced) {
      const double with_jumps = step_at(band.nearest, 0.75, slow_recoil(i), allowance_ / 2);
      const double without =
          std::min(mean, step_without_jumps(band, std::min(size, bands_.widest()), mu));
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
    const bool drifts = row_.kepler_drift && band.primary == bands_.central();
    // Kepler's orbits are exact, but for the jump that one planet gives another.
    if (drifts && (bodies_[i].gm == 0 || bands_.sources().size() <= 2)) return;
    const double turn = drifts ? row_.largest_central_turn : row_.largest_turn;
    double step = turn * band.nearest.distance / band.nearest.speed;
    // Encounters and pericentres are taken apart, so only a whole orbit can be too quick.
    if (row_.close_encounters) {
      const double radian = 1 / (band.per_axis * std::sqrt(bands_.total_gm() * band.per_axis));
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
  Bands bands_;
  double steepness_ = 0;  ///< Of the steepest force.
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
