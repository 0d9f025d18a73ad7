#include "sim/ranks/domain_service.hpp"

#include <algorithm>
#include <utility>

#include "sim/base/stopwatch.hpp"
#include "sim/model/coefficients.hpp"
#include "sim/model/softening.hpp"

namespace orrery {
namespace {

std::uint32_t place_of(std::uint32_t body, const std::vector<std::uint32_t>& bodies) {
  return static_cast<std::uint32_t>(std::ranges::find(bodies, body) - bodies.begin());
}

}  // namespace

std::vector<Message> DomainService::shares(const Settings& settings, const State& state,
                                           int ranks) {
  const bool by_ranges = divides_space(settings);
  const RunScales scales = RunScales::of(settings, state);
  const SofteningLengths softening(settings, state);
  const std::vector<std::uint32_t> order = slot_order(state);
  const std::vector<double>& memory = state.integrator_memory.values;
  const bool remembered = remembers(settings, state);
  const std::size_t copies = by_ranges ? 0 : state.with_mass();
  // Test particles keep their neighbours in a vector or a warp, where there are enough of them.
  const std::size_t block =
      by_ranges ? 1 : std::clamp<std::size_t>((order.size() - copies) / ranks, 1, 32);
  // A force may name any body, so every rank has those too.
  std::map<std::string, std::size_t> named = named_bodies(settings.forces, state);
  std::vector<bool> is_named(state.size());
  for (auto& [word, body] : named) is_named[body = hosts(state)[body]] = true;

  std::vector<Message> messages(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    std::vector<std::size_t> slots, listed;
    std::vector<double> lengths, values;
    for (std::size_t slot = 0; slot < order.size(); ++slot) {
      const std::uint32_t i = order[slot];
      if (slot >= copies && std::cmp_not_equal((slot - copies) / block % ranks, rank) &&
          !is_named[i])
        continue;
      slots.push_back(slot);
      listed.push_back(i);
      lengths.push_back(softening[i]);
    }
    if (remembered) values.assign(memory.begin(), memory.begin() + memory_header);
    for (std::size_t plane = memory_header; remembered && plane < memory.size();
         plane += order.size()) {
      for (const std::size_t slot : slots) values.push_back(memory[plane + slot]);
    }
    const std::vector<std::uint32_t> bodies(listed.begin(), listed.end());
    Settings own = settings;
    own.component_softening.clear();
    own.own_softening = true;
    // A body that is named but has been removed stands behind the others, as removed.
    std::vector<Removal> removals;
    for (Force& force : own.forces) {
      for (auto& [role, word] : force.bodies) {
        const std::uint32_t place = place_of(named.at(word), bodies);
        if (place == bodies.size() && removals.empty()) {
          removals.push_back({.body = place});
          listed.push_back(named.at(word));
          lengths.push_back(softening[listed.back()]);
        }
        word = std::to_string(place + 1);
      }
    }
    WatchScales watch = scales.watch;
    std::erase_if(watch.heaviest, [&](std::uint32_t body) { return state.mass[body] == 0; });
    for (std::uint32_t& body : watch.heaviest) body = by_ranges ? body : place_of(body, bodies);
    const State share = subset(state, listed);
    put_settings(messages[rank], own);
    messages[rank].put(scales.scale, scales.softenings_differ, scales.whole, watch.drift,
                       watch.least_kick, watch.small_kick, watch.foresight, watch.heaviest, bodies,
                       copies, state.time, share.mass, share.position, share.velocity, share.radius,
                       lengths, removals, values);
    for (const CoefficientRow& row : coefficient_rows) messages[rank].put(share.*row.list);
  }
  return messages;
}

DomainService::DomainService(Ranks& ranks, Message& share) : ranks_(ranks) {
  const Settings settings = take_settings(share);
  steps_vary_ = integrator_of(settings).adaptive || settings.box > 0;
  RunScales scales;
  WatchScales& watch = scales.watch;
  State state{.integrator_memory = {settings.integrator}};
  share.take(scales.scale, scales.softenings_differ, scales.whole, watch.drift, watch.least_kick,
             watch.small_kick, watch.foresight, watch.heaviest, bodies_, copies_, state.time,
             state.mass, state.position, state.velocity, state.radius, state.softening,
             state.removals, state.integrator_memory.values);
  for (const CoefficientRow& row : coefficient_rows) share.take(state.*row.list);
  share = {};
  // A tree's list has the whole run's indices, which the engine knows only once it is renumbered.
  const bool by_ranges = divides_space(settings);
  std::vector<std::uint32_t> heaviest = watch.heaviest;
  if (by_ranges) std::ranges::fill(watch.heaviest, 0);
  domain_ = make_backend(settings)->domain(ranks, state, scales);
  if (!by_ranges) return;
  domain_->renumber(std::exchange(bodies_, {}));
  engine().set_heaviest(std::move(heaviest));
}

std::vector<Message> DomainService::gather(Message& call) {
  Engine& engine = domain_->engine();
  const auto reply = [&](const auto&... values) { return ranks_.to_first(Message::of(values...)); };
  const auto timed = [&](const auto& work) {
    const Stopwatch clock;
    const double waited = ranks_.seconds_in_calls();
    const auto result = work();
    seconds_ += clock.seconds() - (ranks_.seconds_in_calls() - waited);
    return result;
  };
  const auto listed = [&] { return own_indices(call.next<std::vector<std::uint32_t>>()); };
  double time = 0, dt = 0;
  switch (call.next<Call>()) {
    case Call::balance: bodies_.empty() ? balance() : domain_->follow_first_rank(); break;
    case Call::exchange_particles: domain_->exchange_particles(partition_.value()); break;
    case Call::step: {
      call.take(time, dt);
      const double span = timed([&] { return engine.step(time, dt); });
      if (steps_vary_) return reply(span, engine.next_dt());
      break;
    }
    case Call::steps:
      call.take(time, dt);
      return reply(engine.steps(time, dt, call.next<std::int64_t>()));
    case Call::check: {
      const bool finite = timed([&] { return engine.is_finite(); });  // which waits for a GPU
      return reply(Health{finite, engine.has_new_unresolved(), engine.work()});
    }
    case Call::faults: {
      std::vector<Unresolved> faults = engine.unresolved(call.next<bool>());
      for (Unresolved& fault : faults) fault.body = whole_index(fault.body);
      return reply(engine.unresolved_test_particles(), faults);
    }
    case Call::restore_watch: engine.restore_watch(call.next<std::vector<double>>()); break;
    case Call::save: engine.save(); break;
    case Call::restore: engine.restore(); break;
    case Call::events: {
      std::vector<Event> events = engine.events();
      for (Event& event : events) {
        event.body = bodies_[event.body];
        if (event.kind != Event::Kind::contact && event.kind != Event::Kind::encounter) continue;
        event.other = bodies_[event.other];
        if (event.other < event.body) std::swap(event.body, event.other);
      }
      return reply(events);
    }
    case Call::rows: {
      const std::vector<std::uint32_t> own = listed();
      std::vector<BodyRow> rows = engine.rows(own);
      for (std::size_t k = 0; k < own.size(); ++k)
        rows[k].slot = rows[k].successor = bodies_[own[k]];
      return reply(rows);
    }
    case Call::change: change(call.next<std::vector<BodyRow>>()); break;
    case Call::set_heaviest:
      engine.set_heaviest(bodies_.empty() ? call.next<std::vector<std::uint32_t>>() : listed());
      break;
    case Call::potential_energy: {
      const std::vector<std::uint32_t> own = listed();
      const auto involving = call.next<bool>() ? std::optional<BodyList>(own) : std::nullopt;
      return reply(counts_energy() ? engine.potential_energy(call.next<double>(), involving) : 0.0);
    }
    case Call::read: {
      DomainRows rows = domain_->rows();
      for (std::uint32_t& body : rows.bodies) body = whole_index(body);
      return reply(rows.bodies, rows.position, rows.velocity, rows.memory.values);
    }
    case Call::totals: {
      const Diagnostics own = engine.diagnostics(call.next<double>());
      // Where no body has mass, each counts as much as any other.
      const double weight = own.mass > 0 ? own.mass : static_cast<double>(domain_->count());
      return counts_energy() ? reply(own, weight) : reply(Diagnostics{}, 0.0);
    }
    case Call::accelerations: return reply(bodies_, engine.accelerations(call.next<double>()));
  }
  return {};
}

std::vector<std::uint32_t> DomainService::own_indices(BodyList bodies) const {
  // The bodies with mass are in rising order, and so are the test particles behind them.
  const auto particles = bodies_.begin() + static_cast<std::ptrdiff_t>(copies_);
  std::vector<std::uint32_t> own;
  for (const std::uint32_t body : bodies) {
    auto found = std::lower_bound(bodies_.begin(), particles, body);
    if (found == particles || *found != body)
      found = std::lower_bound(particles, bodies_.end(), body);
    if (found != bodies_.end() && *found == body) own.push_back(found - bodies_.begin());
  }
  return own;
}

/// The rows name bodies in place of slots. Every rank's integrator must hear of a change, even if
/// none of its own bodies is concerned, so that all go on with the same planets.
void DomainService::change(const std::vector<BodyRow>& changed) {
  std::vector<BodyRow> rows;
  std::vector<std::uint32_t> own;
  for (const BodyRow& row : changed) {
    const std::array pair{row.slot, row.successor == no_slot ? row.slot : row.successor};
    const std::vector<std::uint32_t> found = own_indices(pair);
    if (found.size() < pair.size()) continue;
    rows.push_back(row);
    own.insert(own.end(), found.begin(), found.end());
  }
  const std::vector<BodyRow> held = engine().rows(own);
  for (std::size_t k = 0; k < rows.size(); ++k) {
    rows[k].slot = held[2 * k].slot;
    if (rows[k].successor != no_slot) rows[k].successor = held[2 * k + 1].slot;
  }
  engine().change(std::move(rows));
}

void DomainService::balance() {
  constexpr std::size_t samples = 512;
  const double cost = seconds_ > 0 ? std::exchange(seconds_, 0) : 1;
  std::vector<Partition::Load> loads;
  for (Message& message : ranks_.to_all(Message::of(domain_->sample(samples), cost))) {
    Partition::Load& load = loads.emplace_back();
    message.take(load.sample, load.cost);
  }
  partition_ = Partition::balancing(loads, partition_);
  domain_->exchange_particles(*partition_);
}

}  // namespace orrery
