#pragma once

// The slots of an ensemble in a device's memory.

#include <algorithm>
#include <utility>

#include "sim/base/error.hpp"
#include "sim/ensembles/member_slots.hpp"
#include "sim/ensembles/system_run.hpp"

namespace orrery::ensemble {

/// MemberSlots, written once. A back end adds `step_planets(D&, launch)`, which runs the
/// PlanetLoop, and `take_turns(D&, launch)`; both are found by their argument.
template <Device D>
class DeviceSlots final : public MemberSlots {
 public:
  DeviceSlots(D device, const Model& model, const Settings& settings, std::size_t count)
      : device_(std::move(device)),
        model_(model),
        members_(count),
        rows_(count * model.row_size()),
        forces_(count * model.forces),
        chosen_(count),
        turns_(count + 1),
        headway_(count) {
    static_assert(sizeof(AnyMethod) <= sizeof(PackedMethod) &&
                  std::is_trivially_copyable_v<AnyMethod>);
    if (workspace_size(model) > largest_workspace)
      throw RunError("a system of this sweep is too large for one thread");
    PackedMethod method{};
    auto* any = new (method.bytes) AnyMethod;
    with_entry_of(settings.integrator, [&](const auto& entry) {
      std::apply([&](const auto&... own) { ((*any = own), ...); }, method_of(entry));
    });
    method_ = to_device(device_, std::vector{method});
    radau_ = to_device(device_, std::vector{GaussRadau<double>{}});
  }

  void put(const Batch& batch) override {
    const auto slots = to_device(device_, batch.slots);
    scatter(batch.members, members_.data(), slots.data(), 1);
    scatter(batch.rows, rows_.data(), slots.data(), model_.row_size());
    scatter(batch.forces, forces_.data(), slots.data(), model_.forces);
  }

  Batch get(std::vector<std::uint32_t> slots) override {
    const auto listed = to_device(device_, slots);
    const std::size_t count = slots.size();
    return {std::move(slots), gather(members_.data(), listed.data(), count, 1),
            gather(rows_.data(), listed.data(), count, model_.row_size())};
  }

  void choose(std::span<const std::uint32_t> slots) override {
    device_.upload(chosen_.data(), slots);
  }

  void launch(int steps, std::span<Headway> headway) override {
    // Members change kernels only between laps, in which both should have about as much work.
    const int lap = model_.is_guarded() ? std::min(steps, longest_lap) : steps;
    const Launch job{model_,
                     method_.data(),
                     radau_.data(),
                     members_.data(),
                     rows_.data(),
                     forces_.data(),
                     chosen_.data(),
                     headway.size(),
                     headway_.data(),
                     lap,
                     model_.is_guarded() ? lap / 4 : lap,
                     turns_.data()};
    clear(job.headway, job.count);
    for (int left = steps; left >= lap; left -= lap) {
      if (model_.quick) step_planets(device_, job);
      take_turns(device_, job);
    }
    device_.download(headway, headway_.data());
  }

  // The rest is public because CUDA allows no kernel lambda in a private function.

  void clear(Headway* headway, std::size_t count) {
    device_.for_each(count, [=] ORRERY_KERNEL(std::size_t k) { headway[k] = Headway{}; });
  }

  template <class T>
  void scatter(const std::vector<T>& values, T* to, const std::uint32_t* slots, std::size_t each) {
    const auto staged = to_device(device_, values);
    const T* from = staged.data();
    device_.for_each(values.size(), [=] ORRERY_KERNEL(std::size_t k) {
      to[slots[k / each] * each + k % each] = from[k];
    });
    device_.wait();
  }

  template <class T>
  std::vector<T> gather(const T* from, const std::uint32_t* slots, std::size_t count,
                        std::size_t each) {
    const Buffer<D, T> staged(count * each);
    T* to = staged.data();
    device_.for_each(count * each, [=] ORRERY_KERNEL(std::size_t k) {
      to[k] = from[slots[k / each] * each + k % each];
    });
    return to_host(device_, to, count * each);
  }

 private:
  D device_;
  Model model_;
  Buffer<D, PackedMethod> method_;
  Buffer<D, GaussRadau<double>> radau_;
  Buffer<D, Member> members_;
  Buffer<D, double> rows_;
  Buffer<D, PackedLaw> forces_;
  Buffer<D, std::uint32_t> chosen_, turns_;
  Buffer<D, Headway> headway_;
};

}  // namespace orrery::ensemble
