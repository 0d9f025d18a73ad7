#include "app/teaching/live/sandbox.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "app/teaching/live/body_kinds.hpp"
#include "app/teaching/live/starting_values.hpp"
#include "sim/base/error.hpp"
#include "sim/model/fixed_field.hpp"
#include "sim/model/orbits.hpp"
#include "sim/model/softening.hpp"
#include "sim/model/validation.hpp"

namespace orrery::live {
namespace {

std::size_t require_index(const State& state, std::int64_t id) {
  const auto index = index_of(state, id);
  if (index && holder_of(state, *index) == index) return *index;
  throw InputError("that body is no longer there");
}

/// A body that has been absorbed is looked for in the one that took it.
BodyGroup hosts_of(const AddBody& body, const State& state) {
  BodyGroup group;
  for (const std::int64_t id : body.around) {
    const auto holder = holder_of(state, index_of(state, id).value_or(state.size()));
    if (!holder || state.mass[*holder] == 0)
      throw InputError("the body that it was to orbit is no longer there");
    if (std::count(group.begin(), group.end(), *holder) == 0) group.push_back(*holder);
  }
  return group;
}

/// To the nearest other body with mass; infinite if there is none.
double clearance_of(const State& state, std::size_t body) {
  double least = INFINITY;
  for (std::size_t i = 0; i < state.size(); ++i) {
    if (i != body && state.mass[i] > 0)
      least = std::min(least, norm(state.position[i] - state.position[body]));
  }
  return least;
}

/// Sizes for points, so that they can touch. None comes near touching its neighbour at once.
void give_radii(State& state, Units units) {
  state.radius.resize(state.size());
  for (const std::size_t i : bodies_with_mass(state)) {
    if (state.radius[i] > 0) continue;
    const double limit = 0.02 * clearance_of(state, i);
    const double share = state.mass[i] / state.mass[heaviest_body(state)];
    const double radius = units == Units::nbody
                              ? limit * std::cbrt(share)
                              : std::min(limit, usual_radius(state.mass[i], units));
    if (std::isfinite(radius)) state.radius[i] = radius;
  }
}

/// In `nbody` units it is as dense as the heaviest body.
double new_radius(double mass, const State& state, Units units) {
  if (units != Units::nbody) return usual_radius(mass, units);
  const std::size_t heaviest = heaviest_body(state);
  if (state.mass[heaviest] == 0) return 0;
  return state.radius[heaviest] * std::cbrt(mass / state.mass[heaviest]);
}

constexpr const char* name_of_added = "added";

/// Bodies that were added do not count, or each throw would be heavier than the last.
double heaviest_own_mass(const State& state) {
  double heaviest = 0;
  for (std::size_t i = 0; i < state.size(); ++i) {
    if (state.component.empty() || state.components[state.component[i]].name != name_of_added)
      heaviest = std::max(heaviest, state.mass[i]);
  }
  return heaviest > 0 ? heaviest : state.mass[heaviest_body(state)];
}

/// Added bodies share a component, so that they stand out.
std::uint8_t added_component(State& state) {
  const Component added{name_of_added, {0.55F, 1.0F, 0.7F}};
  std::vector<Component>& components = state.components;
  if (components.empty()) components.push_back({"bodies", {0.75F, 0.85F, 1.0F}});
  if (std::count(components.begin(), components.end(), added) == 0 && components.size() < 256) {
    components.push_back(added);
  }
  const auto found = std::find(components.begin(), components.end() - 1, added);
  return static_cast<std::uint8_t>(found - components.begin());
}

std::string apply(const AddBody& edit, State& state, const Settings& settings) {
  const AddBody body = placed_in(state, edit);
  std::string name = name_for(edit, state, settings);
  const std::int64_t id = *std::max_element(state.id.begin(), state.id.end()) + 1;
  const double softening = new_softening(state);
  if (are_few(state, settings)) give_radii(state, settings.units);
  const double radius = state.radius.empty() ? 0 : new_radius(body.mass, state, settings.units);
  state.add(body.mass, body.position, body.velocity);
  if (!state.softening.empty()) state.softening.back() = softening;
  if (!state.radius.empty()) state.radius.back() = radius;
  state.id.back() = id;
  set_newest(state, state.name, name);
  set_newest(state, state.component, added_component(state));
  return name;
}

std::string apply(const EditBody& edit, State& state, const Settings& /*settings*/) {
  const std::size_t i = require_index(state, edit.id);
  if (edit.mass) state.mass[i] = *edit.mass;
  if (edit.radius) {
    state.radius.resize(state.size());
    state.radius[i] = *edit.radius;
  }
  for (int axis = 0; axis < 3; ++axis) {
    state.position[i][axis] = edit.position[axis].value_or(state.position[i][axis]);
    state.velocity[i][axis] = edit.velocity[axis].value_or(state.velocity[i][axis]);
  }
  return "edited";
}

std::string apply(const DeleteBody& edit, State& state, const Settings& /*settings*/) {
  state = survivors(state);
  std::vector<std::size_t> kept(state.size());
  std::iota(kept.begin(), kept.end(), 0);
  std::erase(kept, require_index(state, edit.id));
  if (kept.empty()) throw InputError("the last body cannot be deleted");
  state = subset(state, kept);
  return "deleted";
}

std::string apply(const ReverseTime& /*edit*/, State& state, const Settings& settings) {
  if (settings.box > 0) {
    throw InputError(
        "a box would go on expanding with its velocities reversed; set the Run tab's Direction to "
        "backward");
  }
  for (Vec3& velocity : state.velocity) velocity = -velocity;
  return "reversed";
}

std::string apply(const Throw& edit, State& state, const Settings& settings) {
  std::string name = apply(thrown_body(edit, state, settings), state, settings);
  if (edit.kind == Throw::Kind::black_hole && !state.radius.empty())
    state.radius.back() = black_hole_radius(state.mass.back(), settings.units);
  return name;
}

/// An integrator that can follow the edited body, unless the run's own can. Empty if none can run.
std::string_view integrator_for(const Edit& edit, const State& state, const Settings& settings) {
  const IntegratorRow& row = integrator_of(settings);
  if (row.adaptive || row.dt_only_synchronizes || is_controlled(settings)) return {};
  const auto can_take = [&](std::string_view name) {
    return settings.solver == SolverKind::direct &&
           can_run(overridden(settings, {{"integrator", std::string(name)}}), state);
  };
  // Any body that is moved may later pass close to another, and so few can afford to be followed.
  constexpr std::size_t most_followed = 256;
  if (are_few(state, settings) && state.size() <= most_followed)
    return can_take(reference_integrator) ? reference_integrator : "";
  if (is_crowd(state, settings) || SofteningLengths(settings, state).greatest() > 0) return {};
  const auto* change = std::get_if<EditBody>(&edit);
  const std::size_t body = change != nullptr ? require_index(state, change->id) : state.size() - 1;
  const std::optional<Orbit> orbit = orbit_of(state, body, settings.G);
  constexpr double fewest_steps_in_orbit = 40;
  if (!orbit || orbit->elements.period(orbit->mu) > fewest_steps_in_orbit * settings.dt) return {};
  for (const std::string_view name : {tracers_integrator, std::string_view("hybrid")}) {
    if (can_take(name)) return name;
  }
  return {};
}

}  // namespace

double new_softening(const State& state) {
  return state.softening.empty() ? 0 : typical_softening(state, {.own_softening = true});
}

std::string apply_edit(const Edit& edit, State& state, const Settings& settings) {
  state.integrator_memory = {};
  state.warnings.clear();
  return std::visit([&](const auto& one) { return apply(one, state, settings); }, edit);
}

Overrides needs_of_edit(const Edit& edit, const State& edited, const Settings& settings,
                        const Overrides& stated) {
  Overrides needs;
  if (std::holds_alternative<DeleteBody>(edit) || std::holds_alternative<ReverseTime>(edit))
    return needs;
  if (settings.collisions == Collisions::none && !stated.contains("collisions") &&
      !edited.radius.empty() && are_few(edited, settings)) {
    needs["collisions"] = "merge";
  }
  if (stated.contains("integrator") || stated.contains("dt") || stated.contains("levels"))
    return needs;
  const std::string_view integrator = integrator_for(edit, edited, settings);
  if (!integrator.empty() && integrator != settings.integrator) needs["integrator"] = integrator;
  return needs;
}

AddBody thrown_body(const Throw& edit, const State& state, const Settings& settings) {
  double enclosed = 0;
  Vec3 momentum;
  for (std::size_t i = 0; i < state.size(); ++i) {
    if (norm(state.position[i] - edit.target) > edit.reach) continue;
    enclosed += state.mass[i];
    momentum += state.velocity[i] * state.mass[i];
  }
  const Vec3 drift = enclosed > 0 ? momentum / enclosed : Vec3{};
  // The fixed potentials count as the mass that would pull as hard at the edge of the reach.
  const double G = settings.G;
  const Vec3 pull = fixed_field(settings)(edit.target + edit.aside * edit.reach, state.time);
  enclosed += norm(pull) * edit.reach * edit.reach / G;
  const double heaviest = heaviest_own_mass(state);
  const bool star = edit.kind == Throw::Kind::star;
  const double mass = star ? heaviest : std::max(10 * heaviest, 0.25 * enclosed);
  const double distance = 1.5 * edit.reach;
  const double escape_speed = std::sqrt(2 * G * (enclosed + mass) / distance);
  return {star ? "star" : "black hole", mass,
          edit.target - edit.along * distance + edit.aside * (0.5 * edit.reach),
          drift + edit.along * (1.5 * escape_speed)};
}

AddBody placed_in(const State& state, AddBody body) {
  if (body.around.empty()) return body;
  const StateVector centre = centre_of(state, hosts_of(body, state));
  body.position += centre.position;
  body.velocity += centre.velocity;
  body.around.clear();
  return body;
}

std::string name_for(const AddBody& body, const State& state, const Settings& settings) {
  const auto taken = [&](const std::string& name) {
    return std::find(state.name.begin(), state.name.end(), name) != state.name.end();
  };
  if (!body.name.empty() && !taken(body.name)) return body.name;
  const std::string stem = !body.name.empty()
                               ? body.name
                               : kind_of_body(body.mass, mass_of(state, hosts_of(body, state)),
                                              state.mass[heaviest_body(state)], settings.units);
  for (int number = taken(stem) ? 2 : 1;; ++number) {
    if (std::string name = fmt::format("{} {}", stem, number); !taken(name)) return name;
  }
}

bool is_crowd(const State& state, const Settings& settings) {
  if (has_dominant_mass(state)) return false;
  return state.with_mass() == 0 || state.with_mass() > most_tracer_sources ||
         SofteningLengths(settings, state).greatest() > 0;
}

bool are_few(const State& state, const Settings& settings) {
  return state.with_mass() <= most_tracer_sources && !is_crowd(state, settings);
}

std::optional<std::size_t> index_of(const State& state, std::int64_t id) {
  const auto found = std::find(state.id.begin(), state.id.end(), id);
  if (found == state.id.end()) return std::nullopt;
  return found - state.id.begin();
}

std::optional<std::size_t> holder_of(const State& state, std::size_t body) {
  if (body >= state.size()) return std::nullopt;
  auto holder = static_cast<std::int64_t>(body);
  for (const Merger& merger : state.mergers) {
    if (merger.absorbed == holder) holder = merger.survivor;
  }
  for (const Removal& removal : state.removals) {
    if (removal.body == holder) return std::nullopt;
  }
  return holder;
}

}  // namespace orrery::live
