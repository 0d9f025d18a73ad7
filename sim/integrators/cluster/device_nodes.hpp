#pragma once

#include <algorithm>
#include <bit>

#include "sim/integrators/cluster/subsystems.hpp"

namespace orrery::cluster {

/// Owns the arrays of Blocks.
template <Device D>
class DeviceNodes final : public NodeStore {
 public:
  explicit DeviceNodes(D& device) : device_(device) {}

  /// The nodes are left unset, up to `padded()`.
  const Blocks& prepare(std::size_t count, const Stepping& stepping, const Neighbourhoods& near) {
    blocks_.near = near;
    blocks_.count = count;
    blocks_.stepping = stepping;
    // An odd number of cache lines, so that the planes do not share cache sets.
    const std::size_t stride = (padded() / Blocks::granule | 1U) * Blocks::granule;
    reserve(nodes_, stride * Planes<Node>::planes);
    reserve(predicted_, stride * Planes<Moving<double>>::planes);
    reserve(residuals_, stride * Planes<Vec3>::planes);
    blocks_.residuals = {residuals_.data(), stride};
    blocks_.nodes = {nodes_.data(), stride};
    blocks_.predicted = {predicted_.data(), stride};
    return blocks_;
  }

  std::size_t padded() const {
    return (blocks_.count + Blocks::granule - 1) / Blocks::granule * Blocks::granule;
  }

  std::vector<Node> get(std::span<const Slot> slots) override {
    if (slots.empty()) return {};
    const Slot* listed = send(slots_, slots);
    reserve(rows_, std::bit_ceil(slots.size()));
    Node* rows = rows_.data();
    const Planes<Node> nodes = blocks_.nodes;
    device_.for_each(slots.size(),
                     [=] ORRERY_KERNEL(std::size_t k) { rows[k] = nodes[listed[k]]; });
    return to_host(device_, rows, slots.size());
  }

  void put(std::span<const Slot> slots, std::span<const Node> changed) override {
    if (slots.empty()) return;
    const Slot* listed = send(slots_, slots);
    const Node* rows = send(rows_, changed);
    const Blocks blocks = blocks_;
    device_.for_each(slots.size(),
                     [=] ORRERY_KERNEL(std::size_t k) { blocks.store(listed[k], rows[k]); });
  }

  struct Candidate {
    float tide2;
    Slot slot;
  };

  /// The nodes are dealt out into shares, and the host chooses among the best two of each.
  std::vector<std::vector<Slot>> neighbours(std::span<const Slot> slots) override {
    const std::size_t shares =
        D::is_gpu ? std::clamp<std::size_t>(65536 / slots.size(), 32, 512) : 32;
    const Slot* listed = send(slots_, slots);
    reserve(candidates_, std::bit_ceil(2 * shares * slots.size()));
    Candidate* candidates = candidates_.data();
    const Blocks blocks = blocks_;
    const double operations = 20 * static_cast<double>(blocks.count) / static_cast<double>(shares);
    device_.for_each_long(shares * slots.size(), operations, [=] ORRERY_KERNEL(std::size_t task) {
      const Slot i = listed[task / shares];
      const Planes<Vec3> places{blocks.predicted.data, blocks.predicted.stride};
      const Vec3 x = places[i];
      const double* gm = blocks.gm();
      Candidate best{0, no_slot}, second{0, no_slot};
      for (std::size_t j = task % shares; j < blocks.count; j += shares) {
        const Vec3 place = places[j], d = place - x;
        const double r2 = dot(d, d), both = gm[i] + gm[j];
        if (!(both * both > second.tide2 * r2 * r2 * r2) || j == i || place.x == far_away) continue;
        const Candidate found{static_cast<float>(std::fmin(both * both / (r2 * r2 * r2), 1e38)),
                              static_cast<Slot>(j)};
        second = found.tide2 > best.tide2 ? best : found;
        if (found.tide2 > best.tide2) best = found;
      }
      candidates[2 * task] = best;
      candidates[2 * task + 1] = second;
    });

    std::vector<Candidate> all = to_host(device_, candidates, 2 * shares * slots.size());
    std::vector<std::vector<Slot>> lists(slots.size());
    for (std::size_t k = 0; k < slots.size(); ++k) {
      const std::span own(all.data() + 2 * shares * k, 2 * shares);
      std::partial_sort(own.begin(), own.begin() + most_perturbers, own.end(),
                        [](const Candidate& a, const Candidate& b) { return a.tide2 > b.tide2; });
      for (const Candidate& one : own.first(most_perturbers)) {
        if (one.slot != no_slot) lists[k].push_back(one.slot);
      }
    }
    return lists;
  }

 private:
  template <class T>
  const T* send(Buffer<D, T>& buffer, std::span<const T> values) {
    reserve(buffer, std::bit_ceil(values.size()));
    device_.upload(buffer.data(), values);
    return buffer.data();
  }

  D& device_;
  Blocks blocks_;
  Buffer<D, double> nodes_, predicted_, residuals_;
  Buffer<D, Slot> slots_;
  Buffer<D, Node> rows_;
  Buffer<D, Candidate> candidates_;
};

}  // namespace orrery::cluster
