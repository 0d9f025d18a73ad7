#pragma once

// The Engine for any device and precision: it joins the bodies' columns, the forces, the integrator
// and the tests for events.

#include <algorithm>
#include <limits>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>

#include "sim/engine/engine.hpp"
#include "sim/engine/motion_packer.hpp"
#include "sim/engine/run_scales.hpp"
#include "sim/engine/totals.hpp"
#include "sim/events/contact.hpp"
#include "sim/events/escape.hpp"
#include "sim/integrators/all_integrators.hpp"

namespace orrery {

template <Device D, class Real>
class DeviceEngine final : public Engine {
  using C = Columns<Real>;

 public:
  using GravityMaker = std::function<std::unique_ptr<MutualGravity<D, Real>>(D&)>;
  using IntegratorMaker = std::unique_ptr<Integrator<D, Real>> (*)(D&, const Settings&);

  DeviceEngine(D device, const Settings& settings, const State& state, RunScales scales,
               const GravityMaker& make_gravity,
               IntegratorMaker make_method = make_integrator<D, Real>)
      : device_(std::move(device)),
        settings_(settings),
        row_(integrator_of(settings)),
        memory_{"integrator memory", Lifetime::stepped, row_.memory_planes()},
        work_{"integrator work", Lifetime::scratch, 3 * work_arrays_of(settings)},
        state_(device_, settings, state, scales.scale, scales.softenings_differ),
        forces_(device_, state_, settings, make_gravity(device_)),
        watch_(device_, state_, settings, std::move(scales.watch)),
        integrator_(make_method(device_, settings)),
        motion_{device_,
                forces_,
                state_,
                settings_,
                settings.rounding,
                has_velocity_forces(settings.forces),
                step_rules(settings, scales.scale)},
        sizes_{.next = whole_step(settings, state.time) / scale().time} {
    begin_steps(state.time);
    Particles<D>& particles = state_.particles();
    if (work_.planes > 0) particles.declare(work_);
    if (memory_.planes > 0) load_memory(state);
    integrator_->declare_columns(particles, settings);
    add_tests(state);
    if (has_event_tests()) particles.make_room(particles.count());
    point_at_columns();
  }

  void watch(const StopFlag& stop) override { device_.watch(stop); }
  void listen(const std::function<void(double)>* within_step) override {
    motion_.listener = within_step;
  }
  double next_dt() const override { return sizes_.next * scale().time; }

  double step(double time, double dt) override {
    begin_steps(time);
    met_.clear();
    last_dt_ = integrator_->advance(motion_, dt / scale().time, sizes_);
    at_saved_ = false;
    end_steps(1, last_dt_);
    return last_dt_ * scale().time;
  }

  std::int64_t steps(double time, double dt, std::int64_t count) override {
    const double h = dt / scale().time;
    std::int64_t taken = 0;
    for (std::int64_t wanted = 0; taken == wanted && taken < count;) {
      wanted = std::min(count, taken + watch_.steps_to_survey());
      begin_steps(time + static_cast<double>(taken) * dt);
      const std::int64_t more =
          integrator_->advance_many(motion_, h, wanted - taken, sizes_, clearance_);
      if (more > 0) end_steps(more, h);
      taken += more;
    }
    return taken;
  }

  bool is_finite() override {
    // A value must also stay finite once it is back in the run's units.
    const auto limit = [](double unit) {
      return static_cast<Real>(std::numeric_limits<Real>::max() / std::max(unit, 1.0));
    };
    const Real x_limit = limit(scale().length);
    const Real v_limit = limit(scale().velocity());
    const Real* x = synchronized_ ? motion_.x : motion_.memory;
    const Real* v = synchronized_ ? motion_.v : motion_.memory + motion_.size;
    const auto alarm = watch_.alarm();
    // The watch's alarm comes along, to save a second wait for the device.
    constexpr std::uint32_t not_finite = 0xffffffffU;
    const std::uint32_t found = device_.reduce(
        motion_.size, 0U,
        [=] ORRERY_KERNEL(std::size_t k) {
          const Real place = std::abs(x[k]), speed = std::abs(v[k]);
          const std::uint32_t alarms = k == 0 ? alarm() : 0;
          return place <= x_limit && speed <= v_limit ? alarms : not_finite;
        },
        [] ORRERY_HOST_DEVICE(std::uint32_t a, std::uint32_t b) { return a > b ? a : b; });
    if (found != not_finite) faults_ = found;
    return found != not_finite;
  }

  bool has_new_unresolved() const override { return faults_ > listed_faults_; }

  std::vector<Unresolved> unresolved(bool listed) override {
    if (listed) listed_faults_ = faults_;
    return watch_.faults();
  }

  std::int64_t unresolved_test_particles() override { return watch_.unresolved_test_particles(); }

  std::vector<double> watch_memory() override { return watch_.memory(); }
  void restore_watch(std::span<const double> memory) override { watch_.restore(memory); }

  void save() override {
    if (has_event_tests()) synchronize(Accuracy::rough);
    state_.particles().save();
    watch_.save();
    saved_ = {sizes_, synchronized_, motion_.time};
    at_saved_ = true;
  }

  void restore() override {
    state_.particles().restore();
    watch_.restore();
    integrator_->steps_undone();
    std::tie(sizes_, synchronized_, motion_.time) = saved_;
    at_saved_ = true;
  }

  bool has_event_tests() const override {
    return !tests_.empty() || !inner_tests_.empty() || clearance_.approach > 0;
  }

  std::vector<Event> events() override {
    std::vector<Event> found = std::exchange(met_, {});
    if (has_event_tests()) synchronize(Accuracy::rough);
    integrator_->find_contacts(found);
    std::erase_if(found, [&](const Event& event) {
      return event.kind == Event::Kind::encounter && !pair_.holds(event.body, event.other);
    });
    const Particles<D>& particles = state_.particles();
    const StepEnds<Real> step{particles.saved(C::position), particles.saved(C::velocity), motion_.v,
                              last_dt_};
    for (const auto& test : tests_) test->find(step, row_.block_steps, found);
    return found;
  }

  std::vector<BodyRow> rows(BodyList bodies) override {
    if (!synchronized_ || is_controlled(settings_)) synchronize(Accuracy::rough);
    return state_.rows(bodies);
  }

  /// Makes a body that an event has changed as new to the integrator and the watch.
  struct Renew {
    Real* memory;
    int planes;
    std::size_t count;
    WatchRecord* records;

    ORRERY_HOST_DEVICE void operator()(Slot slot) const {
      for (int plane = 0; plane < planes; ++plane) memory[plane * count + slot] = 0;
      records[slot] = {};
    }
  };

  void change(std::vector<BodyRow> rows) override {
    for (const BodyRow& row : rows) allow_for(2 * row.radius);
    state_.change(std::move(rows), Renew{motion_.memory, memory_.planes, motion_.size / 3,
                                         state_.particles()[watch_.column]});
    integrator_->masses_changed(sizes_);
    bodies_changed();
  }

  void set_heaviest(std::vector<std::uint32_t> heaviest) override {
    watch_.set_heaviest(std::move(heaviest));
  }

  // For whoever rearranges the bodies by other means, between steps.
  D& device() { return device_; }
  DeviceState<D, Real>& state() { return state_; }
  void bodies_changed() {
    watch_.bodies_changed();
    forces_.bodies_changed();
    point_at_columns();
    integrator_->bodies_changed(motion_, sizes_);
  }

  void synchronize(Accuracy accuracy) {
    if (!row_.own_coordinates || synchronized_ == accuracy) return;
    synchronized_.reset();  // in case it is interrupted
    integrator_->synchronize(motion_, sizes_, accuracy);
    synchronized_ = accuracy;
  }

  double potential_energy(double time, std::optional<BodyList> involving) override {
    std::optional<ActiveBodies> active;
    if (involving) active.emplace(state_.slots_of(*involving), involving->size());
    const auto [mutual, others] = forces_.energies(time / scale().time, active);
    return mutual + others;
  }

  void read(State& state) override {
    synchronize(Accuracy::corrected);
    state_.read(state);
    state.integrator_memory = memory();
  }

  void pack(PackedState& frame) override {
    synchronize(Accuracy::corrected);
    std::visit([&](auto& motion) { packer_.pack(device_, state_, motion); }, frame.motion);
    frame.integrator_memory = memory();
  }

  IntegratorMemory memory() {
    if (memory_.planes == 0) return {};
    const std::vector<Real> memory =
        to_host(device_, motion_.memory, memory_.planes * motion_.body_count());
    std::vector<double> values{scale().length, scale().time, sizes_.next, sizes_.last};
    values.insert(values.end(), memory.begin(), memory.end());
    return {std::string(row_.name), std::move(values)};
  }

  void fill(Frame& frame) override {
    if (!synchronized_) synchronize(Accuracy::rough);
    state_.fill(frame);
  }

  Diagnostics diagnostics(double time) override {
    synchronize(Accuracy::corrected);
    Diagnostics result = sum_over_bodies(device_, state_);
    const auto [mutual, others] = forces_.energies(time / scale().time);
    result.potential_energy = mutual;
    result.force_energy = others;
    integrator_->complete_budget(motion_, time, result);
    return result;
  }

  std::vector<Vec3> accelerations(double time) override {
    synchronize(Accuracy::corrected);
    const Accelerations<Real> a = forces_.accelerations_now(time / scale().time);
    const Buffer<D, Real> whole(motion_.size);
    Real* out = whole.data();
    device_.for_each(motion_.size, [=] ORRERY_KERNEL(std::size_t k) { out[k] = a[k]; });
    std::vector<Vec3> found;
    const double stretch = scale_factor_of(settings_, time);
    state_.read_vectors(found, out, scale().acceleration() / (stretch * stretch));
    return found;
  }

  std::vector<TreeCell> tree_cells(std::size_t limit) override {
    if (!synchronized_) synchronize(Accuracy::rough);
    std::vector<TreeCell> cells = forces_.tree_cells(limit);
    for (TreeCell& cell : cells) {
      cell.centre *= scale().length;
      cell.side *= scale().length;
    }
    return cells;
  }

  Work work() const override {
    return {forces_.evaluations(), forces_.interactions(), forces_.targets()};
  }

 private:
  const Scale& scale() const { return state_.scale(); }

  void load_memory(const State& state) {
    const std::size_t count = memory_.planes * state_.particles().count();
    Real* column = state_.particles().declare(memory_);
    if (!remembers(settings_, state)) return device_.clear(column, count);
    const std::vector<double>& values = state.integrator_memory.values;
    // A merger may have left a part of a step of all levels still to take.
    const bool within_step =
        settings_.levels > 0 && !state.mergers.empty() && state.mergers.back().step > state.step;
    if (within_step) sizes_.next = std::min(sizes_.next, values[2]);
    sizes_ = {row_.adaptive ? values[2] : sizes_.next, values[3]};
    std::vector<Real> memory(count);
    std::copy(values.begin() + memory_header, values.end(), memory.begin());
    device_.upload(column, std::span<const Real>(memory));
  }

  void begin_steps(double time) {
    motion_.time = time / scale().time;
    motion_.watch = &watch_.begin_steps(time);
  }

  void end_steps(std::int64_t taken, double dt) {
    if (row_.own_coordinates) {
      motion_.time += static_cast<double>(taken) * dt;
      synchronized_.reset();
    }
    if (!watch_.end_steps(taken)) return;
    synchronize(Accuracy::rough);
    watch_.survey();
  }

  void add_tests(const State& state) {
    const StopRules& stop_on = settings_.stop_on;
    if (state_.particles()[C::radius] != nullptr) {
      // Subsystems join the stars that merge, but cannot tell which touched before the step.
      const bool watched = row_.block_steps && settings_.collisions != Collisions::merge;
      if (!row_.close_encounters || watched) add_test<ContactTest<D, Real>>(row_.tracers);
      allow_for(2 * *std::max_element(state.radius.begin(), state.radius.end()));
    }
    pair_ = encounter_pair(settings_, state);
    if (stop_on.encounter > 0)
      add_test<ContactTest<D, Real>>(row_.tracers, stop_on.encounter, pair_);
    allow_for(stop_on.encounter);
    if (row_.block_steps && !tests_.empty()) leave_tests_to_integrator();
    for (const auto& [kind, distance] :
         {std::pair(Event::Kind::escape, stop_on.escape),
          std::pair(Event::Kind::removal, settings_.remove_beyond)}) {
      if (distance == 0) continue;
      add_test<EscapeTest<D, Real>>(kind, distance, has_fixed_potential(settings_.forces));
      clearance_.escape = std::min(clearance_.escape, distance / scale().length);
    }
  }

  /// The ends of a step say nothing of the meetings between the shorter ones within it. Only the
  /// first step after `save` is asked for events, so a later one goes on through them.
  void leave_tests_to_integrator() {
    std::swap(tests_, inner_tests_);
    motion_.find_meetings = [this](const StepEnds<Real>& part) {
      if (!at_saved_) return false;
      for (const auto& test : inner_tests_) test->find(part, true, met_);
      return !met_.empty();
    };
  }

  void allow_for(double approach) {
    clearance_.approach = std::max(clearance_.approach, approach / scale().length);
  }

  template <class Test, class... Arguments>
  void add_test(const Arguments&... arguments) {
    tests_.push_back(std::make_unique<Test>(device_, state_, arguments...));
  }

  void point_at_columns() {
    const Particles<D>& particles = state_.particles();
    motion_.size = 3 * particles.count();
    motion_.x = particles[C::position];
    motion_.v = particles[C::velocity];
    motion_.memory = particles[memory_];
    motion_.work = particles[work_];
  }

  D device_;
  const Settings settings_;
  const IntegratorRow& row_;
  Column<Real> memory_, work_;
  DeviceState<D, Real> state_;
  ForceSum<D, Real> forces_;
  ResolutionWatch<D, Real> watch_;
  MotionPacker<D> packer_;
  std::uint32_t faults_ = 0, listed_faults_ = 0;
  std::unique_ptr<Integrator<D, Real>> integrator_;
  Motion<D, Real> motion_;
  StepSizes sizes_;
  /// Of the columns of positions and velocities; empty while they lag behind the integrator's own.
  std::optional<Accuracy> synchronized_ = Accuracy::corrected;
  std::tuple<StepSizes, std::optional<Accuracy>, double> saved_;
  Clearance clearance_;
  NamedPair pair_;
  double last_dt_ = 0;
  bool at_saved_ = false;
  std::vector<std::unique_ptr<EventTest<Real>>> tests_, inner_tests_;
  std::vector<Event> met_;  ///< What the inner tests have found in the latest step.
};

/// For a run whose sums no ranks share. A back end may have a quicker one.
template <class Real, Device D>
std::unique_ptr<Integrator<D, Real>> make_undivided_integrator(D& device,
                                                               const Settings& settings) {
  return make_integrator<D, Real>(device, settings);
}

/// A back end adds `make_gravity<Real>(D&, settings)`, which is found by its argument.
template <Device D>
std::unique_ptr<Engine> make_device_engine(D device, const Settings& settings, const State& state) {
  const auto make = [&]<class Real>(Real /*precision*/) -> std::unique_ptr<Engine> {
    const RunScales scales = RunScales::of(settings, state);
    return std::make_unique<DeviceEngine<D, Real>>(
        std::move(device), settings, state, scales,
        [&](D& on) {
          return settings.box > 0 ? make_box_gravity<Real>(on, settings, scales.whole, nullptr)
                                  : make_gravity<Real>(on, settings);
        },
        [](D& on, const Settings& of) { return make_undivided_integrator<Real>(on, of); });
  };
  return settings.precision == Precision::float32 ? make(0.0F) : make(0.0);
}

}  // namespace orrery
