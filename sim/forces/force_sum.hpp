#pragma once

// Adds up a run's forces, and counts the work.

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "sim/forces/mutual_gravity.hpp"
#include "sim/particles/device_state.hpp"

namespace orrery {

/// All of a run's forces: mutual gravity, and then those of the settings in their order.
template <Device D, class Real>
class ForceSum {
 public:
  struct Energies {
    double mutual = 0, others = 0;  ///< In the run's units.
  };

  ForceSum(D& device, DeviceState<D, Real>& state, const Settings& settings,
           std::unique_ptr<MutualGravity<D, Real>> gravity)
      : device_(device), state_(state), gravity_(std::move(gravity)) {
    for (const Force& force : settings.forces) {
      const ForceParameters parameters{force, settings, state.scale(), &state};
      others_.push_back(make_force_term<D, Real>(device, parameters));
    }
    prepare();
  }

  /// Call it after the bodies have been rearranged.
  void bodies_changed() { prepared_ = false; }

  Accelerations<Real> operator()(double time, const Real* position, const Real* velocity) {
    if (!prepared_) prepare();
    request_.time = time;
    request_.bodies.position = position;
    request_.velocity = velocity;
    return evaluate(request_);
  }

  /// The latest evaluation again with other velocities, for which gravity need not be summed.
  Accelerations<Real> with_velocities(const Real* velocity) {
    request_.velocity = velocity;
    Accelerations<Real> sum = latest_gravity_;
    for (const auto& term : others_) sum = term->add(request_, sum);
    return sum;
  }

  /// Of the active bodies at least.
  Accelerations<Real> of_active(double time, const Real* position, const Real* velocity,
                                ActiveBodies active, bool follows_closely) {
    ForceRequest<Real> request = now(time);
    request.bodies.position = position;
    request.velocity = velocity;
    request.active_count = static_cast<int>(active.size());
    if (request.active_count < request.bodies.count) request.active = active.data();
    request.follows_closely = follows_closely;
    return evaluate(request);
  }

  MutualGravity<D, Real>& gravity() {
    if (!prepared_) prepare();
    return *gravity_;
  }

  /// Over all the ranks that hold bodies of the run.
  int greatest(int value) { return gravity_->greatest(value); }

  /// Mutual gravity alone, from other masses: one that is far the greatest may be given as 0.
  Accelerations<Real> mutual(const Real* position, const Real* gm) {
    if (!prepared_) prepare();
    ForceRequest<Real> request = request_;
    request.bodies.position = position;
    request.bodies.gm = gm;
    count_evaluations(1);
    return gravity_->add(request, {});
  }

  /// All but mutual gravity, if the settings have any other, or only those `chosen` by their
  /// places.
  Accelerations<Real> others(double time, const Real* position, const Real* velocity,
                             std::span<const std::size_t> chosen = {}) {
    ForceRequest<Real> request = now(time);
    request.bodies.position = position;
    request.velocity = velocity;
    Accelerations<Real> sum;
    for (std::size_t k = 0; k < (chosen.empty() ? others_.size() : chosen.size()); ++k) {
      sum = others_[chosen.empty() ? k : chosen[k]]->add(request, sum);
    }
    return sum;
  }

  /// For an integrator that sums gravity by itself.
  void count_evaluations(std::int64_t count) {
    if (!prepared_) prepare();
    evaluations_ += count;
    count_targets(static_cast<double>(count) * request_.bodies.count);
  }

  /// The same for one evaluation of so many active bodies.
  void count_evaluation_of(std::size_t targets) {
    ++evaluations_;
    count_targets(static_cast<double>(targets));
  }

  /// Of the bodies as they are in their columns. Not counted as work.
  Accelerations<Real> accelerations_now(double time) {
    const ForceRequest<Real> request = now(time);
    Accelerations<Real> sum;
    for (ForceTerm<Real>* term : acting_) sum = term->add(request, sum);
    return sum;
  }

  Energies energies(double time, std::optional<ActiveBodies> active = std::nullopt) {
    const ForceRequest<Real> request = now(time);
    const double unit = state_.scale().velocity() * state_.scale().velocity();
    Energies found;
    for (ForceTerm<Real>* term : acting_) {
      (term == gravity_.get() ? found.mutual : found.others) +=
          term->energy(request, active) * unit;
    }
    return found;
  }

  std::vector<TreeCell> tree_cells(std::size_t limit) {
    const Bodies<Real> bodies = now(0).bodies;
    return bodies.sources > 0 ? gravity_->cells(bodies, limit) : std::vector<TreeCell>{};
  }

  std::int64_t evaluations() const { return evaluations_; }
  double interactions() const { return interactions_; }
  double targets() const { return targets_; }

  /// Stands in where nothing pulls at all. Public because it has a kernel lambda.
  struct NoForce final : ForceTerm<Real> {
    explicit NoForce(D& on) : device(on) {}

    Accelerations<Real> add(const ForceRequest<Real>& request, Accelerations<Real> so_far) final {
      device.for_each(request.bodies.count,
                      [=] ORRERY_KERNEL(std::size_t i) { request.add(i, so_far, {}); });
      return {request.sum};
    }
    double energy(const ForceRequest<Real>& /*request*/,
                  std::optional<ActiveBodies> /*active*/) final {
      return 0;
    }

    D& device;
  };

 private:
  Accelerations<Real> evaluate(const ForceRequest<Real>& request) {
    count_evaluation_of(request.targets());
    Accelerations<Real> sum = latest_gravity_ = {};
    for (ForceTerm<Real>* term : acting_) {
      sum = term->add(request, sum);
      if (term == gravity_.get()) latest_gravity_ = sum;
    }
    return sum;
  }

  void count_targets(double count) {
    targets_ += count;
    interactions_ += count * request_.bodies.sources;
  }

  void prepare() {
    const Bodies<Real> bodies = state_.bodies();
    acting_.clear();
    if (bodies.sources > 0) acting_.push_back(gravity_.get());
    for (const auto& term : others_) acting_.push_back(term.get());
    if (acting_.empty()) acting_.push_back(&no_force_);
    if (acting_.back() != gravity_.get()) reserve(sum_, std::size_t{3} * bodies.count);
    for (ForceTerm<Real>* term : acting_) term->prepare(bodies);
    request_.bodies = bodies;
    request_.mass = state_.particles()[Columns<Real>::mass];
    request_.G = state_.G();
    request_.sum = sum_.data();
    prepared_ = true;
  }

  ForceRequest<Real> now(double time) {
    if (!prepared_) prepare();
    ForceRequest<Real> request = request_;
    request.time = time;
    request.bodies = state_.bodies();
    request.velocity = state_.particles()[Columns<Real>::velocity];
    return request;
  }

  D& device_;
  DeviceState<D, Real>& state_;
  std::unique_ptr<MutualGravity<D, Real>> gravity_;
  std::vector<std::unique_ptr<ForceTerm<Real>>> others_;
  NoForce no_force_{device_};
  std::vector<ForceTerm<Real>*> acting_;
  Buffer<D, Real> sum_;
  ForceRequest<Real> request_;
  Accelerations<Real> latest_gravity_;
  bool prepared_ = false;
  std::int64_t evaluations_ = 0;
  double targets_ = 0, interactions_ = 0;
};

}  // namespace orrery
