#include "sim/ranks/divided_engine.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "sim/engine/totals.hpp"
#include "sim/ranks/domain_service.hpp"

namespace orrery {
namespace {

class DividedEngine final : public Engine {
  using Call = DomainService::Call;

 public:
  DividedEngine(Ranks& ranks, const Settings& settings, const State& state,
                std::vector<Message> shares)
      : ranks_(ranks),
        settings_(settings),
        by_ranges_(divides_space(settings)),
        bodies_(state.size()),
        sources_(state.with_mass()),
        own_(ranks, shares.front()),
        others_(ranks, ServiceKind::domain, std::move(shares)),
        next_dt_(own_.engine().next_dt()) {
    if (by_ranges_) call(Call::balance);
  }

  void watch(const StopFlag& stop) override { stop_ = &stop; }
  void listen(const std::function<void(double)>* /*within_step*/) override {}
  double next_dt() const override { return next_dt_; }

  double step(double time, double dt) override {
    if (*stop_) throw Interrupted();
    double span = dt, shortest = INFINITY;
    // Only steps that vary get replies. The rank whose test particles are slowest sets the next.
    for (Message& reply : call(Call::step, time, dt)) {
      span = reply.next<double>();
      next_dt_ = shortest = std::min(shortest, reply.next<double>());
    }
    return span;
  }

  std::int64_t steps(double time, double dt, std::int64_t count) override {
    if (by_ranges_ || integrator_of(settings_).adaptive) return 0;
    if (*stop_) throw Interrupted();
    const std::vector<std::int64_t> taken = each<std::int64_t>(Call::steps, time, dt, count);
    if (std::ranges::min(taken) == std::ranges::max(taken)) return taken.front();
    // A rank that has lost its test particles may go further than the others. A batch begins with
    // this call, so the saved state is that from before it.
    restore();
    return 0;
  }

  bool is_finite() override {
    bool finite = true;
    has_new_unresolved_ = false;
    work_ = {};
    for (Message& reply : call(Call::check)) {
      const auto health = reply.next<DomainService::Health>();
      finite = finite && health.finite;
      has_new_unresolved_ = has_new_unresolved_ || health.has_new_unresolved;
      work_.force_evaluations = std::max(work_.force_evaluations, health.work.force_evaluations);
      work_.interactions += health.work.interactions;
      work_.body_evaluations += health.work.body_evaluations;
    }
    if (by_ranges_) work_.interactions = work_.body_evaluations * static_cast<double>(sources_);
    return finite;
  }

  bool has_new_unresolved() const override { return has_new_unresolved_; }
  std::vector<Unresolved> unresolved(bool listed) override { return faults(listed).second; }
  std::int64_t unresolved_test_particles() override { return faults(false).first; }

  // A tree's watch remembers slots, which mean nothing to another rank.
  std::vector<double> watch_memory() override {
    return by_ranges_ ? std::vector<double>() : own_.engine().watch_memory();
  }
  void restore_watch(std::span<const double> memory) override {
    if (!by_ranges_) call(Call::restore_watch, std::vector(memory.begin(), memory.end()));
  }

  /// Bodies change ranks only here, where no step can be undone across the move. Those that stray
  /// from their rank's range in between cost time, but no accuracy, so they are sent on more often
  /// than the ranges are drawn again. In a box, each step wraps some round to its far side.
  void save() override {
    const std::int64_t now = work_.force_evaluations;
    if (now >= balanced_at_ + 4) {
      call(Call::balance);
      balanced_at_ = exchanged_at_ = now;
    } else if (by_ranges_ && now >= exchanged_at_ + (settings_.box > 0 ? 1 : 2)) {
      call(Call::exchange_particles);
      exchanged_at_ = now;
    }
    call(Call::save);
    saved_dt_ = next_dt_;
  }

  void restore() override {
    call(Call::restore);
    next_dt_ = saved_dt_;
  }

  void read(State& state) override {
    const std::vector<std::uint32_t> order = slot_order(state);
    std::vector<std::uint32_t> slot_of(state.size());
    for (std::uint32_t slot = 0; slot < order.size(); ++slot) slot_of[order[slot]] = slot;
    const std::size_t planes = integrator_of(settings_).memory_planes();
    std::vector<double> memory(planes > 0 ? memory_header + planes * order.size() : 0);
    state.position.assign(state.size(), {});
    state.velocity.assign(state.size(), {});
    for (Message& reply : first_last(call(Call::read))) {
      DomainRows rows;
      std::vector<double>& values = rows.memory.values;
      reply.take(rows.bodies, rows.position, rows.velocity, values);
      reply = {};
      if (planes > 0) std::copy_n(values.begin(), memory_header, memory.begin());
      for (std::size_t k = 0; k < rows.bodies.size(); ++k) {
        const std::uint32_t i = rows.bodies[k];
        state.position[i] = rows.position[k];
        state.velocity[i] = rows.velocity[k];
        for (std::size_t plane = 0; plane < planes; ++plane) {
          memory[memory_header + plane * order.size() + slot_of[i]] =
              values[memory_header + plane * rows.bodies.size() + k];
        }
      }
    }
    if (planes > 0) memory[2] = next_dt_ / memory[1];
    state.integrator_memory = {planes > 0 ? settings_.integrator : "", std::move(memory)};
  }

  Diagnostics diagnostics(double time) override {
    Diagnostics total;
    double weights = 0;
    for (Message& reply : call(Call::totals, time)) {
      auto part = reply.next<Diagnostics>();
      const auto weight = reply.next<double>();
      part.centre_of_mass *= weight;
      weights += weight;
      total = total + part;
    }
    if (weights > 0) total.centre_of_mass = total.centre_of_mass / weights;
    return total;
  }

  Work work() const override { return work_; }

  bool has_event_tests() const override { return own_.engine().has_event_tests(); }

  std::vector<Event> events() override {
    if (!has_event_tests()) return {};
    return merged<Event>(call(Call::events), [](const Event& event) {
      return std::tuple(event.kind, event.body, event.other);
    });
  }

  /// Their slots are the bodies' own indices, since each rank has other slots.
  std::vector<BodyRow> rows(BodyList bodies) override {
    const std::vector<BodyRow> found = merged<BodyRow>(
        call(Call::rows, std::vector(bodies.begin(), bodies.end())), &BodyRow::slot);
    std::vector<BodyRow> rows;
    for (const std::uint32_t body : bodies) {
      rows.push_back(*std::ranges::lower_bound(found, body, {}, &BodyRow::slot));
    }
    return rows;
  }

  void change(std::vector<BodyRow> rows) override { call(Call::change, rows); }
  void set_heaviest(std::vector<std::uint32_t> heaviest) override {
    call(Call::set_heaviest, heaviest);
  }

  double potential_energy(double time, std::optional<BodyList> involving) override {
    const BodyList bodies = involving.value_or(BodyList());
    const std::vector<double> parts =
        each<double>(Call::potential_energy, std::vector(bodies.begin(), bodies.end()),
                     involving.has_value(), time);
    return std::accumulate(parts.begin(), parts.end(), 0.0);
  }

  std::vector<Vec3> accelerations(double time) override {
    if (by_ranges_) lacks("list of accelerations under the tree or the mesh");
    std::vector<Vec3> all(bodies_);
    for (Message& reply : first_last(call(Call::accelerations, time))) {
      const auto bodies = reply.next<std::vector<std::uint32_t>>();
      const auto found = reply.next<std::vector<Vec3>>();
      for (std::size_t k = 0; k < bodies.size(); ++k) all[bodies[k]] = found[k];
    }
    return all;
  }

  void fill(Frame& /*frame*/) override { lacks("pictures"); }
  std::vector<TreeCell> tree_cells(std::size_t /*limit*/) override { lacks("pictures"); }

 private:
  [[noreturn]] static void lacks(const std::string& what) {
    throw std::logic_error("a run whose bodies are divided among ranks has no " + what);
  }

  /// So that rank 0 has the last word on a body that all ranks have.
  static std::vector<Message> first_last(std::vector<Message> replies) {
    std::ranges::reverse(replies);
    return replies;
  }

  /// The lists in the replies, sorted, and with only the first rank's entry for each key.
  template <class Entry, class Key>
  static std::vector<Entry> merged(std::vector<Message> replies, const Key& key) {
    std::vector<Entry> all;
    for (Message& reply : replies) {
      const auto found = reply.next<std::vector<Entry>>();
      all.insert(all.end(), found.begin(), found.end());
    }
    std::ranges::stable_sort(all, {}, key);
    const auto same = [&](const Entry& a, const Entry& b) {
      return std::invoke(key, a) == std::invoke(key, b);
    };
    all.erase(std::unique(all.begin(), all.end(), same), all.end());
    return all;
  }

  template <class Value, class... Values>
  std::vector<Value> each(Call kind, const Values&... values) {
    std::vector<Value> found;
    for (Message& reply : call(kind, values...)) found.push_back(reply.next<Value>());
    return found;
  }

  template <class... Values>
  std::vector<Message> call(Call kind, const Values&... values) {
    Message message = Message::of(kind, values...);
    others_.call(message);
    return ranks_.together([&] { return own_.gather(message); });
  }

  std::pair<std::int64_t, std::vector<Unresolved>> faults(bool listed) {
    std::int64_t test_particles = 0;
    std::vector<Message> replies = call(Call::faults, listed);
    for (Message& reply : replies) test_particles += reply.next<std::int64_t>();
    return {test_particles, merged<Unresolved>(std::move(replies), &Unresolved::body)};
  }

  Ranks& ranks_;
  const Settings settings_;
  const bool by_ranges_;
  const std::size_t bodies_, sources_;
  DomainService own_;
  RemoteService others_;
  double next_dt_, saved_dt_ = 0;
  const StopFlag* stop_ = &never_stop;
  Work work_;
  std::int64_t balanced_at_ = 0, exchanged_at_ = 0;  ///< In force evaluations.
  bool has_new_unresolved_ = false;
};

}  // namespace

std::unique_ptr<Engine> make_divided_engine(Ranks& ranks, const Settings& settings,
                                            const State& state) {
  return std::make_unique<DividedEngine>(ranks, settings, state,
                                         DomainService::shares(settings, state, ranks.count()));
}

}  // namespace orrery
