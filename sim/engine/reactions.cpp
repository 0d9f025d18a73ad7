// Merges and removes bodies, and measures the energy that goes with each.

#include "sim/engine/reactions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "sim/events/merger.hpp"
#include "sim/events/unresolved.hpp"

namespace orrery {
namespace {

/// Changes the engine's rows, and returns how much its potential energy fell. Of the bodies
/// `before`, those `after` stay.
double change_rows(Engine& engine, std::vector<BodyRow> rows, BodyList before, BodyList after,
                   double time) {
  // For more bodies than these, the solver's sum over all of them is quicker.
  constexpr std::size_t most_listed = 1024;
  const auto energy = [&](BodyList bodies) {
    return engine.potential_energy(
        time, before.size() <= most_listed ? std::optional(bodies) : std::nullopt);
  };
  const double energy_before = energy(before);
  engine.change(std::move(rows));
  return energy_before - energy(after);
}

std::vector<std::uint32_t> bodies_in(const std::vector<Event>& contacts) {
  std::vector<std::uint32_t> bodies;
  for (const Event& contact : contacts) bodies.insert(bodies.end(), {contact.body, contact.other});
  std::sort(bodies.begin(), bodies.end());
  bodies.erase(std::unique(bodies.begin(), bodies.end()), bodies.end());
  return bodies;
}

}  // namespace

Reactions::Reactions(const Settings& settings, State& state)
    : state_(state),
      merging_(settings.collisions == Collisions::merge),
      G_(settings.G),
      sign_of_time_(sign_of_time(settings)),
      softening_law_(settings.softening_law),
      softening_(settings, state) {
  for (const Removal& removal : state.removals) {
    removed_.push_back({.mass = removal.mass,
                        .position = state.position[removal.body],
                        .velocity = state.velocity[removal.body]});
  }
}

void Reactions::react(Engine& engine, std::vector<Event> events, std::int64_t step, double time) {
  std::ranges::sort(events, {}, [](const Event& e) { return std::tuple(-e.lag, e.body, e.other); });
  std::vector<Event> contacts, escapes;
  for (const Event& event : events) {
    if (event.kind == Event::Kind::contact && merging_) contacts.push_back(event);
    if (event.kind == Event::Kind::removal) escapes.push_back(event);
  }
  if (!contacts.empty()) merge(engine, contacts, step, time);
  if (!contacts.empty() && !escapes.empty()) {
    const std::vector<bool> present = presence(state_);
    std::erase_if(escapes, [&](const Event& escape) { return !present[escape.body]; });
  }
  if (!escapes.empty()) remove(engine, escapes, step, time);
}

void Reactions::merge(Engine& engine, const std::vector<Event>& contacts, std::int64_t step,
                      double time) {
  const std::vector<std::uint32_t> bodies = bodies_in(contacts);
  std::vector<BodyRow> rows = engine.rows(bodies);
  for (std::size_t k = 0; k < rows.size(); ++k) rows[k].radius = state_.radius[bodies[k]];
  std::vector<std::size_t> host(rows.size());
  std::iota(host.begin(), host.end(), 0);
  const auto host_of = [&](std::uint32_t body) {
    std::size_t k = std::lower_bound(bodies.begin(), bodies.end(), body) - bodies.begin();
    while (host[k] != k) k = host[k] = host[host[k]];
    return k;
  };

  std::vector<Merger> mergers;
  bool moves_mass = false;
  double mutual = 0;
  for (const Event& contact : contacts) {
    std::size_t survivor = host_of(contact.body);
    std::size_t absorbed = host_of(contact.other);
    if (survivor == absorbed) continue;
    if (rows[absorbed].mass > rows[survivor].mass) std::swap(survivor, absorbed);
    const BodyRow &a = rows[survivor], &b = rows[absorbed];
    moves_mass = moves_mass || b.mass > 0;
    const Vec3 closing = b.velocity - a.velocity;
    const double kinetic = a.mass * (b.mass / (a.mass + b.mass)) * dot(closing, closing) / 2;
    const double potential = absorb(rows[survivor], rows[absorbed],
                                    softening_.of_pair(bodies[survivor], bodies[absorbed]));
    host[absorbed] = survivor;
    mutual += potential;
    mergers.push_back({step, time - sign_of_time_ * contact.lag, bodies[survivor], bodies[absorbed],
                       kinetic + potential + contact.energy});
  }

  std::vector<std::uint32_t> staying;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    rows[k].successor = rows[host_of(bodies[k])].slot;
    if (!rows[k].leaves()) staying.push_back(bodies[k]);
  }
  // Moving the mass also changes its energy in everything else's field; the mergers share that.
  const double rest = change_rows(engine, rows, bodies, staying, time) - mutual;
  for (Merger& merger : mergers) merger.lost_energy += rest / static_cast<double>(mergers.size());
  state_.mergers.insert(state_.mergers.end(), mergers.begin(), mergers.end());
  for (std::size_t k = 0; k < rows.size(); ++k) {
    state_.mass[bodies[k]] = rows[k].mass;
    state_.radius[bodies[k]] = rows[k].radius;
  }
  if (moves_mass) engine.set_heaviest(heaviest_bodies(state_));
}

/// Returns the potential energy that the two had in each other's field.
double Reactions::absorb(BodyRow& survivor, BodyRow& absorbed, double softening) const {
  const Vec3 d = absorbed.position - survivor.position;
  const double distance =
      std::sqrt(potential_distance2(softening_law_, dot(d, d), softening * softening));
  const double potential = distance > 0 ? -G_ * survivor.mass * absorbed.mass / distance : 0;
  coalesce(survivor, absorbed);
  return potential;
}

void Reactions::remove(Engine& engine, const std::vector<Event>& escapes, std::int64_t step,
                       double time) {
  std::vector<std::uint32_t> bodies(escapes.size());
  std::ranges::transform(escapes, bodies.begin(), &Event::body);
  std::vector<BodyRow> rows = engine.rows(bodies);
  double total_mass = 0;
  for (BodyRow& row : rows) {
    row.successor = no_slot;
    total_mass += row.mass;
  }
  const double potential = change_rows(engine, rows, bodies, {}, time);
  for (std::size_t k = 0; k < rows.size(); ++k) {
    BodyRow& row = rows[k];
    const double energy = row.mass * (dot(row.velocity, row.velocity) / 2 +
                                      (total_mass > 0 ? potential / total_mass : 0));
    row.mass = std::exchange(state_.mass[bodies[k]], 0);  // the budget may have lent it one
    if (!state_.radius.empty()) state_.radius[bodies[k]] = 0;
    state_.removals.push_back(
        {step, time - sign_of_time_ * escapes[k].lag, bodies[k], row.mass, energy});
    removed_.push_back(row);
  }
}

template <class Stored>
void Reactions::place_departed(Vector3<Stored>* position, Vector3<Stored>* velocity) const {
  for (std::size_t k = 0; k < removed_.size(); ++k) {
    position[state_.removals[k].body] = vector_cast<Stored>(removed_[k].position);
    velocity[state_.removals[k].body] = vector_cast<Stored>(removed_[k].velocity);
  }
  for (auto merger = state_.mergers.rbegin(); merger != state_.mergers.rend(); ++merger) {
    position[merger->absorbed] = position[merger->survivor];
    velocity[merger->absorbed] = velocity[merger->survivor];
  }
}

void Reactions::place_departed(State& state) const {
  place_departed(state.position.data(), state.velocity.data());
}

void Reactions::place_departed(PackedMotion& motion) const {
  std::visit([&](auto& all) { place_departed(all.data(), all.data() + state_.size()); }, motion);
}

void Reactions::add_departed(Diagnostics& diagnostics) const {
  for (const Merger& merger : state_.mergers) diagnostics.lost_energy += merger.lost_energy;
  for (const Removal& removal : state_.removals) diagnostics.removed_energy += removal.energy;
  for (const BodyRow& row : removed_) {
    diagnostics.momentum += row.velocity * row.mass;
    diagnostics.angular_momentum += cross(row.position, row.velocity) * row.mass;
    diagnostics.momentum_scale += row.mass * norm(row.velocity);
    diagnostics.angular_momentum_scale += row.mass * norm(row.position) * norm(row.velocity);
  }
}

}  // namespace orrery
