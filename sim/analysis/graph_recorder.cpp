#include "sim/analysis/graph_recorder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

#include "sim/analysis/cluster.hpp"
#include "sim/analysis/plane.hpp"
#include "sim/analysis/power_spectrum.hpp"
#include "sim/analysis/stellar_systems.hpp"
#include "sim/analysis/transits.hpp"
#include "sim/base/translation.hpp"
#include "sim/model/box.hpp"
#include "sim/model/placement.hpp"

namespace orrery {
namespace {

constexpr std::string_view needs_a_body = "Click a body";
constexpr std::string_view needs_an_orbit = "Click a body that orbits another";
constexpr std::string_view needs_a_cluster = "Needs a cluster of stars";

// In the order of the enumerators.
constexpr std::array<GraphRow, graph_names.size()> graph_rows{{
    {"Distance", "From the body that is orbited.", translatable("distance"), Measured::length, true,
     needs_a_body},
    {"Speed", "Relative to the body that is orbited; of one body, with the escape speed.",
     translatable("speed"), Measured::speed, true, needs_a_body},
    {"Orbital energy", "Kinetic, potential and total, for each unit of mass. Below 0 is bound.",
     "energy per mass", Measured::energy_per_mass, true, needs_an_orbit},
    {"Semi-major axis", "Of the osculating ellipse, while the orbit is bound.", "semi-major axis",
     Measured::length, false, "Click a body on a bound orbit"},
    {"Eccentricity", "Of the osculating conic.", translatable("eccentricity"), Measured::number,
     false, needs_an_orbit},
    {"Inclination", "To the view's plane.", translatable("inclination"), Measured::angle, false,
     needs_an_orbit},
    {"Precession", "How far the pericentre has turned in the orbit's plane.",
     "pericentre's advance", Measured::angle, true, needs_an_orbit},
    {"Period against size", "Kepler's third law, on logarithmic axes.", translatable("period"),
     Measured::time, false, "Needs bodies on bound orbits"},
    {"Radial velocity", "Of the heaviest body, as the observer measures it. Positive is away.",
     "radial velocity", Measured::speed, true, "Needs a body with mass"},
    {"Transits", "The light of the heaviest body, as others cross its evenly bright disc.",
     translatable("light"), Measured::share, false, "Needs a star with a radius"},
    {"Kinetic and potential energy", "Of all the bodies together.", translatable("energy"),
     Measured::energy, true, "No data yet"},
    {"Rotation curve", "How fast the stars go round, and how fast the matter would have them go.",
     translatable("speed"), Measured::speed, true, "Needs bodies that go round"},
    {"Lagrangian radii", "The radii that hold 10%, 50% and 90% of the stars' mass.",
     translatable("radius"), Measured::length, true, "Needs bodies"},
    {"Core and halo", "A cluster's core radius, and the radii that hold shares of its bound mass.",
     translatable("radius"), Measured::length, false, needs_a_cluster},
    {"Bound mass", "What a cluster still holds, of all the mass that the run has had.",
     "bound mass", Measured::share, true, needs_a_cluster},
    {"Mass segregation", "How far a cluster's heavy and light stars are from its centre.",
     "median distance", Measured::length, true, needs_a_cluster},
    {"Binaries", "Each one's binding energy over kT. Above 1, passing stars tend to tighten it.",
     translatable("hardness"), Measured::number, false, "No binaries"},
    {"Power spectrum", "How strong a box's ripples are at each wave number, beside linear theory.",
     "P [(Mpc/h)³]", Measured::number, false, "Needs a box, as in The cosmic web"},
}};

Analysis relevant_part(GraphKind kind, const Analysis& analysis) {
  Analysis part;
  // A law of several orbits is not shown by the one that is chosen.
  if (is_of_subjects(kind) && kind != GraphKind::periods) part.bodies = analysis.bodies;
  if (is_of_subjects(kind)) part.about = analysis.about;
  if (is_observed(kind)) part.observer = analysis.observer;
  if (is_observed(kind) || kind == GraphKind::inclination) part.pole = analysis.pole;
  return part;
}

std::optional<std::array<float, 3>> own_colour(const State& state, std::size_t body) {
  if (state.component.empty() || state.components.empty()) return std::nullopt;
  return state.components[state.component[body]].colour;
}

std::vector<Curve> period_curves(const State& state,
                                 const std::vector<TrackedBody>& tracked_bodies) {
  std::vector<Curve> curves;
  std::vector<const Orbit*> orbits;
  for (const auto& [body, orbit, motion] : tracked_bodies) {
    if (!orbit || !orbit->elements.bound()) continue;
    const GraphPoint point{orbit->elements.semi_major_axis, orbit->elements.period(orbit->mu)};
    curves.push_back({body_label(state, body), own_colour(state, body), {point}, true});
    orbits.push_back(&*orbit);
  }
  if (orbits.size() < 2) return curves;
  const auto [least, most] =
      std::minmax_element(orbits.begin(), orbits.end(), [](const Orbit* a, const Orbit* b) {
        return a->elements.semi_major_axis < b->elements.semi_major_axis;
      });
  Curve law{"P² ∝ a³", {{0.55F, 0.6F, 0.7F}}};
  for (const Orbit* end : {*least, *most}) {
    law.points.push_back({end->elements.semi_major_axis, end->elements.period((*most)->mu)});
  }
  curves.insert(curves.begin(), std::move(law));
  return curves;
}

std::vector<Curve> rotation_curves(const RotationCurve& rotation) {
  std::vector<Curve> curves;
  const auto add = [&](const char* label, const auto& points, std::array<float, 3> colour,
                       bool dots) {
    if (points.empty()) return;
    curves.push_back({label, colour, {}, dots});
    for (const auto& [radius, speed] : points) curves.back().points.push_back({radius, speed});
  };
  add(rotation.without_dark.empty() ? "from the mass" : "with dark matter", rotation.circular,
      {0.7F, 0.55F, 1}, false);
  add("from the stars alone", rotation.without_dark, {1, 0.7F, 0.3F}, false);
  add(translatable("measured"), rotation.measured, {1, 1, 1}, true);
  return curves;
}

/// The hardest are named.
std::vector<Curve> binary_curves(const State& state, const Settings& settings) {
  constexpr std::size_t most_named = 3;
  const auto name = [&](std::size_t i) {
    return state.name_of(i).empty() ? std::to_string(i + 1) : state.name[i];
  };
  const auto cluster = cluster_structure(state, settings);
  if (!cluster) return {};
  std::vector<Curve> curves;
  for (const Binary& binary : cluster->binaries) {
    if (curves.size() < most_named) {
      curves.push_back({tr("{0} and {1}", {name(binary.first), name(binary.second)})});
    } else if (curves.size() == most_named) {
      curves.push_back({tr("{0} more", {std::to_string(cluster->binaries.size() - most_named)}),
                        {{0.55F, 0.6F, 0.7F}}});
    }
    curves.back().dots = true;
    curves.back().points.push_back({binary.eccentricity, binary.hardness});
  }
  return curves;
}

/// The time at which a body passes the middle of the star's disc, if it does so between two states.
std::optional<double> middle_of_transit(const State& before, const State& after, std::size_t star,
                                        std::size_t body, const Vec3& toward) {
  const auto time_to_closest = [&](const State& state) {
    const Vec3 offset = cross(state.position[body] - state.position[star], toward);
    const Vec3 motion = cross(state.velocity[body] - state.velocity[star], toward);
    return -dot(offset, motion) / dot(motion, motion);
  };
  const double span = after.time - before.time;
  const double ahead = time_to_closest(before) / span, behind = -time_to_closest(after) / span;
  if (!(ahead > 0 && behind >= 0)) return std::nullopt;
  const auto alone = [&](const State& state) {
    State pair{.time = state.time};
    for (const std::size_t i : {star, body}) pair.add(0, state.position[i], state.velocity[i]);
    pair.radius = {state.radius[star], state.radius[body]};
    return pair;
  };
  const std::vector<Brightness> light = light_curve(alone(before), alone(after), 0, toward);
  if (std::all_of(light.begin(), light.end(), [](const Brightness& one) { return one.share == 1; }))
    return std::nullopt;
  return before.time + span * ahead / (ahead + behind);
}

}  // namespace

const GraphRow& graph_row(GraphKind kind) { return graph_rows.at(static_cast<std::size_t>(kind)); }

std::vector<Curve> power_curves(const State& state, const Settings& settings) {
  std::vector<Curve> curves{{translatable("measured"), {{1, 1, 1}}, {}, true},
                            {"linear theory", {{0.7F, 0.55F, 1}}}};
  for (const PowerBin& bin : power_spectrum(state, settings)) {
    if (bin.k > 0.99 * std::numbers::pi / mean_spacing(settings, state.size())) break;
    if (bin.power > 0) curves[0].points.push_back({bin.mean_k, bin.power});
    if (bin.linear > 0) curves[1].points.push_back({bin.mean_k, bin.linear});
  }
  std::erase_if(curves, [](const Curve& one) { return one.points.empty(); });
  return curves;
}

GraphRecorder::GraphRecorder(GraphKind kind, const Analysis& analysis)
    : kind_(kind), analysis_(relevant_part(kind, analysis)), title_(graph_row(kind).title) {}

bool GraphRecorder::suits(const Analysis& analysis) const {
  return analysis.plots.contains(kind_) && relevant_part(kind_, analysis) == analysis_;
}

void GraphRecorder::add(const std::shared_ptr<const State>& state, const Settings& settings) {
  sign_ = sign_of_time(settings);
  if (latest_ && along(state->time) < along(latest_->time)) {
    for (Curve& one : curves_) {
      std::erase_if(one.points,
                    [&](const GraphPoint& point) { return point.x > along(state->time); });
    }
  }
  if (is_observed(kind_)) {
    add_star(*state);
  } else if (kind_ == GraphKind::lagrangian_radii) {
    constexpr std::array shares{0.9, 0.5, 0.1};
    const std::vector<std::size_t> stars = luminous_bodies(*state);
    const auto radii =
        stars.empty() ? std::vector<double>{} : lagrangian_radii(*state, stars, shares);
    for (std::size_t k = 0; k < radii.size(); ++k) {
      curve(fmt::format("{:.0f}%", 100 * shares.at(k))).extend({along(state->time), radii[k]});
    }
  } else if (kind_ >= GraphKind::cluster_radii && is_against_time(kind_)) {
    add_cluster(*state, settings);
  } else if (is_of_subjects(kind_) && kind_ != GraphKind::periods) {
    const std::vector<TrackedBody> tracked_bodies = tracked_bodies_of(*state, settings, analysis_);
    for (const TrackedBody& tracked : tracked_bodies)
      add_subject(*state, tracked, tracked_bodies.size() == 1);
  }
  latest_ = state;
  settings_ = settings;
}

void GraphRecorder::add(double time, const Diagnostics& totals, const Settings& settings) {
  if (kind_ != GraphKind::energies) return;
  sign_ = sign_of_time(settings);
  // What a box has lost to the expansion balances its budget, but is no potential energy.
  const double potential = totals.potential_energy + (settings.box > 0 ? 0 : totals.force_energy);
  curve(translatable("kinetic")).extend({along(time), totals.kinetic_energy});
  curve(translatable("potential")).extend({along(time), potential});
  curve(translatable("total")).extend({along(time), totals.kinetic_energy + potential});
}

Graph GraphRecorder::graph() const {
  const GraphRow& row = graph_row(kind_);
  Graph graph{kind_,
              title_,
              {translatable("time"), Measured::time},
              {std::string(row.y_name), row.y, false, row.from_zero},
              curves_,
              std::string(row.needs)};
  for (Curve& one : graph.curves) {
    for (GraphPoint& point : one.points) point.x = along(point.x);
  }
  if (kind_ == GraphKind::periods) {
    graph.x = {"semi-major axis", Measured::length, true};
    graph.y.logarithmic = true;
    if (latest_)
      graph.curves = period_curves(*latest_, tracked_bodies_of(*latest_, settings_, analysis_));
  } else if (kind_ == GraphKind::rotation_curve) {
    graph.x = {translatable("radius"), Measured::length, false, true};
    if (latest_) graph.curves = rotation_curves(rotation_curve(*latest_, settings_));
  } else if (kind_ == GraphKind::binaries) {
    graph.x = {translatable("eccentricity"), Measured::number, false, true};
    if (latest_) graph.curves = binary_curves(*latest_, settings_);
  } else if (kind_ == GraphKind::power_spectrum) {
    graph.x = {"k [h/Mpc]", Measured::number, true};
    graph.y.logarithmic = true;
    if (given_) {
      graph.curves = *given_;
      graph.needs = "No data yet";
    } else if (latest_ && settings_.box > 0) {
      graph.curves = power_curves(*latest_, settings_);
    }
  }
  graph.y.logarithmic |= kind_ == GraphKind::binaries || kind_ == GraphKind::cluster_radii;
  return graph;
}

Curve& GraphRecorder::curve(const std::string& label, const State* state, std::size_t body) {
  for (Curve& one : curves_) {
    if (one.label == label) return one;
  }
  // As bodies merge, ever new ones can become the heaviest.
  if (curves_.size() == 2 * most_tracked_bodies) curves_.erase(curves_.begin());
  return curves_.emplace_back(
      Curve{label, state != nullptr ? own_colour(*state, body) : std::nullopt});
}

void GraphRecorder::add_subject(const State& state, const TrackedBody& tracked, bool alone) {
  const std::string name = body_label(state, tracked.body);
  const auto own = [&](double value) {
    curve(name, &state, tracked.body).extend({along(state.time), value});
  };
  const double distance = norm(tracked.motion.position), speed = norm(tracked.motion.velocity);
  if (kind_ == GraphKind::distance) {
    own(distance);
    if (analysis_.about && *analysis_.about < state.size()) {
      title_ = tr("Distance from {0}", {body_label(state, *analysis_.about)});
    }
  }
  if (kind_ == GraphKind::speed) own(speed);
  if (!tracked.orbit) return;
  const Orbit& orbit = *tracked.orbit;
  const double kinetic = speed * speed / 2, potential = -orbit.mu / distance;
  switch (kind_) {
    case GraphKind::speed:
      if (alone) curve("escape speed").extend({along(state.time), std::sqrt(-2 * potential)});
      break;
    case GraphKind::orbital_energy:
      if (!alone) return own(kinetic + potential);
      title_ = tr("Orbital energy of {0}", {name});
      curve(translatable("kinetic")).extend({along(state.time), kinetic});
      curve(translatable("potential")).extend({along(state.time), potential});
      curve(translatable("total")).extend({along(state.time), kinetic + potential});
      break;
    case GraphKind::semi_major_axis:
      if (orbit.elements.bound()) own(orbit.elements.semi_major_axis);
      break;
    case GraphKind::eccentricity: return own(orbit.elements.eccentricity);
    case GraphKind::inclination:
      return own(Plane(analysis_.pole).elements(orbit.motion, orbit.mu).inclination);
    case GraphKind::precession: return own(precession(state.id[tracked.body], orbit));
    default: break;
  }
}

void GraphRecorder::add_cluster(const State& state, const Settings& settings) {
  const auto cluster = cluster_structure(state, settings);
  if (!cluster) return;
  const auto extend = [&](const std::string& label, double value) {
    curve(label).extend({along(state.time), value});
  };
  if (kind_ == GraphKind::bound_mass) {
    double total = state.total_mass();
    for (const Removal& removal : state.removals) total += removal.mass;
    return extend(translatable("bound"), cluster->bound_mass / total);
  }
  if (cluster->bound_mass == 0) return;
  if (kind_ == GraphKind::segregation) {
    extend("lightest half", cluster->light_radius);
    return extend("heaviest tenth", cluster->heavy_radius);
  }
  for (std::size_t k = cluster_mass_shares.size(); k-- > 1;) {
    extend(fmt::format("{:.0f}%", 100 * cluster_mass_shares[k]), cluster->radii[k]);
  }
  extend(translatable("core"), cluster->core_radius);
}

void GraphRecorder::add_star(const State& state) {
  const std::size_t star = heaviest_body(state);
  if (state.mass[star] == 0) return;
  const Vec3 toward = Plane(analysis_.pole).toward(analysis_.observer[0], analysis_.observer[1]);
  const std::string name = body_label(state, star);
  if (kind_ == GraphKind::radial_velocity) {
    const Vec3 velocity = state.velocity[star] - centre_of_mass(state).velocity;
    return curve(name, &state, star).extend({along(state.time), -dot(velocity, toward)});
  }
  if (state.radius.empty() || state.radius[star] == 0) return;
  const bool follows =
      latest_ && along(latest_->time) < along(state.time) && latest_->id == state.id;
  Curve& light = curve(name, &state, star);
  const std::vector<Brightness> moments =
      light_curve(follows ? *latest_ : state, state, star, toward);
  for (const auto& [time, share] : moments) light.extend({along(time), share});
  if (!follows || state.size() > most_tracked_bodies + 1) return;

  // A dot in each dip tells whose it is.
  for (std::size_t body = 0; body < state.size(); ++body) {
    if (body == star || state.radius[body] == 0) continue;
    Curve& dips = curve(body_label(state, body), &state, body);
    dips.dots = true;
    const std::optional<double> time = middle_of_transit(*latest_, state, star, body, toward);
    if (!time) continue;
    const auto then = std::find_if(moments.begin(), moments.end() - 1, [&](const Brightness& one) {
      return along(one.time) >= along(*time);
    });
    if (dips.points.size() == Curve::capacity) dips.points.erase(dips.points.begin());
    dips.points.push_back({along(*time), then->share});
  }
}

/// Summed from one state to the next, so it needs no line of nodes and passes a full turn.
double GraphRecorder::precession(std::int64_t id, const Orbit& orbit) {
  const auto& [position, velocity] = orbit.motion;
  const Vec3 spin = cross(position, velocity);
  const Vec3 direction = cross(velocity, spin) / orbit.mu - position / norm(position);
  Apse& apse = apses_.try_emplace(id, Apse{direction}).first->second;
  const double angle = std::atan2(dot(spin, cross(apse.direction, direction)),
                                  norm(spin) * dot(apse.direction, direction));
  apse = {direction, apse.turned + angle * 180 / std::numbers::pi};
  return apse.turned;
}

}  // namespace orrery
