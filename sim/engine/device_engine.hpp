#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <optional>
#include <utility>

#include "sim/engine/contacts.hpp"
#include "sim/engine/engine.hpp"
#include "sim/engine/totals.hpp"
#include "sim/integrators/euler.hpp"
#include "sim/integrators/leapfrog.hpp"
#include "sim/integrators/radau15.hpp"
#include "sim/integrators/rk4.hpp"
#include "sim/integrators/yoshida4.hpp"

namespace orrery {

template <Device D, class Real>
std::unique_ptr<Integrator<D, Real>> make_integrator(IntegratorKind kind, std::size_t size) {
  switch (kind) {
    case IntegratorKind::rk4: return std::make_unique<Rk4<D, Real>>(size);
    case IntegratorKind::leapfrog: return std::make_unique<Leapfrog<D, Real>>();
    case IntegratorKind::euler: return std::make_unique<Euler<D, Real>>();
    case IntegratorKind::yoshida4: return std::make_unique<Yoshida4<D, Real>>();
    case IntegratorKind::radau15: break;
  }
  return std::make_unique<Radau15<D, Real>>(size);
}

/// The Engine, written once. A back end adds `make_solver(D&, problem, settings)`.
template <Device D, class Real>
class DeviceEngine final : public Engine {
 public:
  DeviceEngine(D device, const Settings& settings, const State& state)
      : device_(std::move(device)),
        layout_(state),
        size_(3 * layout_.slots()),
        memory_size_(settings.integrator == IntegratorKind::radau15
                         ? Radau15<D, Real>::memory_arrays * size_
                         : 0),
        scale_(remembers(state) ? Scale{state.integrator_memory[0], state.integrator_memory[1]}
                                : Scale::fitting(state, settings)),
        G_(settings.G),
        host_gm_(layout_.pack<Real>(state.mass, G_ / scale_.gm())),
        gm_(to_device(device_, host_gm_)),
        mass_(to_device(device_, layout_.pack<double>(state.mass, 1))),
        slot_of_body_(to_device(device_, layout_.slot_of_body)),
        live_(2 * size_ + memory_size_),
        saved_(live_.size()),
        problem_(pose_problem(settings)),
        solver_(make_solver(device_, problem_, settings)),
        integrator_(make_integrator<D, Real>(settings.integrator, size_)),
        motion_{device_,
                *solver_,
                settings.rounding,
                size_,
                live_.data(),
                live_.data() + size_,
                live_.data() + 2 * size_},
        sizes_{.next = settings.dt / scale_.time} {
    upload(motion_.x, layout_.pack<Real>(state.position, scale_.length));
    upload(motion_.v, layout_.pack<Real>(state.velocity, scale_.velocity()));
    std::vector<Real> memory(memory_size_);
    if (remembers(state)) {
      sizes_ = {state.integrator_memory[2], state.integrator_memory[3]};
      std::copy(state.integrator_memory.begin() + memory_header, state.integrator_memory.end(),
                memory.begin());
    }
    upload(motion_.memory, memory);
    if (settings.collisions == Collisions::merge && !state.radius.empty()) {
      contact_finder_.emplace(device_, layout_.pack<double>(state.radius, 1 / scale_.length));
    }
  }

  void watch(const StopFlag& stop) override { device_.watch(stop); }
  double next_dt() const override { return sizes_.next * scale_.time; }

  double step(double dt) override {
    return integrator_->step(motion_, dt / scale_.time, sizes_) * scale_.time;
  }

  bool is_finite() override {
    // A value must also stay finite once it is back in the run's units.
    const auto limit = [](double unit) {
      return static_cast<Real>(std::numeric_limits<Real>::max() / std::max(unit, 1.0));
    };
    const Real x_limit = limit(scale_.length);
    const Real v_limit = limit(scale_.velocity());
    const Real* x = motion_.x;
    const Real* v = motion_.v;
    return device_.reduce(
               size_, 0,
               [=] ORRERY_KERNEL(std::size_t k) {
                 return std::abs(x[k]) <= x_limit && std::abs(v[k]) <= v_limit ? 0 : 1;
               },
               [] ORRERY_HOST_DEVICE(int a, int b) { return a | b; }) == 0;
  }

  void save() override {
    device_.copy(saved_.data(), live_.data(), live_.size());
    saved_sizes_ = sizes_;
  }

  void restore() override {
    device_.copy(live_.data(), saved_.data(), live_.size());
    sizes_ = saved_sizes_;
  }

  std::vector<Contact> contacts() override {
    if (!contact_finder_) return {};
    std::vector<Contact> found =
        contact_finder_->find(device_, saved_.data(), problem_.at(motion_.x));
    for (Contact& pair : found)
      pair = {layout_.body_in_slot[pair[0]], layout_.body_in_slot[pair[1]]};
    return found;
  }

  void read(State& state) override {
    state.position = layout_.unpack(to_host(device_, motion_.x, size_), scale_.length);
    state.velocity = layout_.unpack(to_host(device_, motion_.v, size_), scale_.velocity());
    state.integrator_memory.clear();
    if (memory_size_ == 0) return;
    const std::vector<Real> memory = to_host(device_, motion_.memory, memory_size_);
    state.integrator_memory = {scale_.length, scale_.time, sizes_.next, sizes_.last};
    state.integrator_memory.insert(state.integrator_memory.end(), memory.begin(), memory.end());
  }

  void fill(Frame& frame) override {
    frame.resize(slot_of_body_.size(), D::is_gpu);
    Vertex* vertices = frame.vertices.get();
    const std::uint32_t* slots = slot_of_body_.data();
    const std::size_t count = layout_.slots();
    const Real* x = motion_.x;
    const Real* v = motion_.v;
    const auto length = static_cast<Real>(scale_.length);
    const auto speed = static_cast<Real>(scale_.velocity());
    device_.for_each(frame.size, [=] ORRERY_KERNEL(std::size_t i) {
      const auto at = vector_cast<float>(load_vector(x, count, slots[i]) * length);
      vertices[i] = {at.x, at.y, at.z,
                     static_cast<float>(norm(load_vector(v, count, slots[i])) * speed)};
    });
    device_.wait();
  }

  Diagnostics diagnostics() override {
    Diagnostics result =
        sum_over_bodies(device_, problem_.at(motion_.x), motion_.v, mass_.data(), scale_);
    result.potential_energy =
        solver_->potential(motion_.x) * (scale_.gm() / G_) * (scale_.gm() / scale_.length);
    return result;
  }

  std::vector<Vec3> accelerations() override {
    const Accelerations<Real> a = solver_->accelerations(motion_.x);
    const Buffer<D, Real> whole(size_);
    Real* out = whole.data();
    device_.for_each(size_, [=] ORRERY_KERNEL(std::size_t k) { out[k] = a[k]; });
    return layout_.unpack(to_host(device_, out, size_), scale_.acceleration());
  }

  std::vector<TreeCell> tree_cells(std::size_t limit) override {
    std::vector<TreeCell> cells = solver_->cells(motion_.x, limit);
    for (TreeCell& cell : cells) {
      cell.centre *= scale_.length;
      cell.side *= scale_.length;
    }
    return cells;
  }

  Work work() const override {
    const auto pairs = static_cast<double>(layout_.slots() * layout_.with_mass);
    return {motion_.evaluations, static_cast<double>(motion_.evaluations) * pairs};
  }

 private:
  /// State::integrator_memory begins with the Scale and the StepSizes that the rest is in.
  static constexpr std::size_t memory_header = 4;

  bool remembers(const State& state) const {
    const std::vector<double>& memory = state.integrator_memory;
    return memory_size_ > 0 && memory.size() == memory_header + memory_size_ &&
           std::all_of(memory.begin(), memory.begin() + 3, [](double x) { return x > 0; });
  }

  ForceProblem<Real> pose_problem(const Settings& settings) const {
    const auto softening = static_cast<Real>(settings.softening / scale_.length);
    return {{nullptr, gm_.data(), static_cast<int>(layout_.slots()),
             static_cast<int>(layout_.with_mass), softening * softening},
            std::span(host_gm_).first(layout_.with_mass),
            settings.rounding};
  }

  void upload(Real* to, const std::vector<Real>& from) {
    device_.upload(to, std::span<const Real>(from));
  }

  D device_;
  Layout layout_;
  std::size_t size_, memory_size_;
  Scale scale_;
  double G_;
  std::vector<Real> host_gm_;
  Buffer<D, Real> gm_;
  Buffer<D, double> mass_;
  Buffer<D, std::uint32_t> slot_of_body_;
  Buffer<D, Real> live_, saved_;  ///< Positions, velocities and the integrator's memory.
  ForceProblem<Real> problem_;
  std::unique_ptr<ForceSolver<Real>> solver_;
  std::unique_ptr<Integrator<D, Real>> integrator_;
  Motion<D, Real> motion_;
  StepSizes sizes_, saved_sizes_;
  std::optional<ContactFinder<D, Real>> contact_finder_;
};

template <Device D>
std::unique_ptr<Engine> make_device_engine(D device, const Settings& settings, const State& state) {
  if (settings.precision == Precision::float32) {
    return std::make_unique<DeviceEngine<D, float>>(std::move(device), settings, state);
  }
  return std::make_unique<DeviceEngine<D, double>>(std::move(device), settings, state);
}

}  // namespace orrery
