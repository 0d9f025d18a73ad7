#pragma once

// The integrator `hybrid`: the steps of hybrid_steps.hpp for a run's bodies.

#include "sim/events/event_test.hpp"
#include "sim/integrators/planetary.hpp"
#include "sim/integrators/planetary/hybrid_steps.hpp"
#include "sim/integrators/planetary/wisdom_holman.hpp"

namespace orrery::planetary {

/// Reports the contacts of slots as those of bodies.
struct ContactWriter {
  FindingsWriter findings;
  const std::uint32_t* body = nullptr;

  ORRERY_HOST_DEVICE void add(std::size_t i, std::size_t j) const {
    findings.add({body[i], body[j]});
  }
};

/// The Room of HybridSteps, in a device's buffers.
template <Device D, class Real>
class HybridBuffers {
 public:
  using Crew = Team<D::is_gpu>;
  using Contacts = ContactWriter;
  static constexpr bool one_thread = false;

  GroupLists groups;
  std::size_t escort_count = 0;

  void attach(Motion<D, Real>& motion) {
    const Particles<D>& particles = motion.state.particles();
    device_ = &motion.device;
    body_ = particles[Columns<Real>::body];
    reserve(apart_, particles.count());
    reserve(widened_, particles.count());
    if (hit_central_) return;
    hit_central_ = std::make_unique<Findings<D>>(*device_, particles.count());
    hit_other_ = std::make_unique<Findings<D>>(*device_, particles.count());
    recoils_ = Buffer<D, Vec3>(2);
    method_ = to_device(*device_, std::vector{GaussRadau<double>{}});
  }

  std::uint8_t* apart() { return apart_.data(); }
  Real* widened() { return widened_.data(); }
  Vec3* recoils() { return recoils_.data(); }

  Escort<Real>* escorts() {
    reserve(escorts_, escort_count);
    return escorts_.data();
  }

  EncounterRoom<double> for_encounters() {
    reserve(bodies_, members_.size());
    reserve(numbers_, members_.size() * encounter_numbers<double>);
    return {method_.data(), bodies_.data(), numbers_.data(), nullptr};
  }

  Contacts contacts(bool with_central) {
    return {(with_central ? hit_central_ : hit_other_)->begin(), body_};
  }

  void list_groups(const DriftEnds<Real>& drifts) {
    const EncounterGroups found(search_.find(*device_, drifts), drifts.at.sources);
    groups = {};
    if (found.members.empty()) return;
    groups = GroupLists{send(members_, found.members), send(partners_, found.partners),
                        send(starts_, found.starts), found.members.size(), found.starts.size() - 1};
  }

  void collect_contacts(std::vector<Event>& events) {
    for (Findings<D>* list : {hit_central_.get(), hit_other_.get()}) {
      for (const Finding& found : list->collect()) {
        events.push_back({Event::Kind::contact, std::min(found.body, found.other),
                          std::max(found.body, found.other)});
      }
    }
  }

 private:
  template <class T>
  const T* send(Buffer<D, T>& buffer, const std::vector<T>& values) {
    reserve(buffer, std::bit_ceil(values.size()));
    device_->upload(buffer.data(), std::span<const T>(values));
    return buffer.data();
  }

  D* device_ = nullptr;
  const std::uint32_t* body_ = nullptr;
  ClosePairs<D, Real> search_;
  Buffer<D, std::uint8_t> apart_;
  Buffer<D, Real> widened_;
  Buffer<D, Vec3> recoils_;
  Buffer<D, double> numbers_;
  Buffer<D, GaussRadau<double>> method_;
  Buffer<D, EncounterGroups::Member> members_;
  Buffer<D, std::uint32_t> partners_, starts_;
  Buffer<D, EncounterBody<double>> bodies_;
  Buffer<D, Escort<Real>> escorts_;
  std::unique_ptr<Findings<D>> hit_central_, hit_other_;
};

template <Device D, class Real>
class Hybrid final : public WisdomHolman<D, Real> {
  using C = Columns<Real>;

 public:
  Hybrid() : WisdomHolman<D, Real>(true) {}

  void find_contacts(std::vector<Event>& events) override {
    if (std::exchange(may_have_contacts_, false)) room_.collect_contacts(events);
  }

  void begin_step() override { may_have_contacts_ = false; }

  Clearance quick_clearance(const Motion<D, Real>& motion) override {
    const double* radius = motion.state.particles()[C::radius];
    if (radius == nullptr || this->at().count > most_planets + 1) return {};
    const std::vector<double> radii = to_host(motion.device, radius, this->at().count);
    return {.approach = 2 * *std::max_element(radii.begin(), radii.end())};
  }

  void entered(Motion<D, Real>& motion, double dt) override {
    steps(motion).entered(this->own(motion), dt);
  }

  bool must_enter_again(Motion<D, Real>& motion, Phase<Real> phase, double dt) override {
    return steps(motion).must_enter_again(phase, dt);
  }

  const std::uint8_t* uncorrected(Motion<D, Real>& motion, Phase<Real> phase, double dt) override {
    return steps(motion).uncorrected(phase, dt);
  }

  void corrected(Motion<D, Real>& motion, Phase<Real> phase) override {
    steps(motion).corrected(phase);
  }

  void drift_with_jumps(Motion<D, Real>& motion, Phase<Real> phase, Real h) override {
    may_have_contacts_ = motion.state.particles()[C::radius] != nullptr;
    steps(motion).drift_with_jumps(phase, h);
  }

  void leave_close_pairs(Motion<D, Real>& motion, Real* position, Real* rate,
                         bool after_drift) override {
    steps(motion).leave_close_pairs(position, rate, after_drift);
  }

 private:
  HybridSteps<D, Real, HybridBuffers<D, Real>> steps(Motion<D, Real>& motion) {
    room_.attach(motion);
    return {this->operators, room_,
            motion.bodies(), motion.state.particles()[C::radius],
            motion.size,     motion.memory + 3 * motion.size,
            motion.work,     allowed_jump_error(motion.settings)};
  }

  HybridBuffers<D, Real> room_;
  bool may_have_contacts_ = false;
};

}  // namespace orrery::planetary

namespace orrery {

template <Device D, class Real>
std::unique_ptr<Integrator<D, Real>> make_planetary(const IntegratorRow& row) {
  if (row.close_encounters) return std::make_unique<planetary::Hybrid<D, Real>>();
  return std::make_unique<planetary::WisdomHolman<D, Real>>();
}

}  // namespace orrery
