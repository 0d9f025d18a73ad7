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

  std::vector<PlacedNode> get(std::span<const Slot> slots) override {
    if (slots.empty()) return {};
    const Slot* listed = send(slots_, slots);
    reserve(rows_, std::bit_ceil(slots.size()));
    PlacedNode* rows = rows_.data();
    const Planes<Node> nodes = blocks_.nodes;
    device_.for_each(slots.size(), [=] ORRERY_KERNEL(std::size_t k) {
      rows[k] = PlacedNode{listed[k], nodes[listed[k]]};
    });
    return to_host(device_, rows, slots.size());
  }

  void put(std::span<const PlacedNode> changed) override {
    if (changed.empty()) return;
    sent_.assign(changed.begin(), changed.end());
    const PlacedNode* rows = send(rows_, std::span<const PlacedNode>(sent_));
    const Blocks blocks = blocks_;
    device_.for_each(changed.size(), [=] ORRERY_KERNEL(std::size_t k) {
      blocks.store(rows[k].slot, rows[k].node);
    });
  }

  /// The nodes are dealt out into shares, and a team chooses among the best two of each.
  std::span<const Surroundings> surroundings(const Pause& pause, std::size_t first) override {
    const std::size_t all = pause.callers.size();
    const auto callers = pause.callers.subspan(first, std::min<std::size_t>(all - first, 1024));
    const std::size_t shares = D::is_gpu ? std::clamp<std::size_t>(65536 / all, 32, 512) : 32;
    find_candidates(callers, shares);
    gather_best(callers, 2 * shares);
    if (on_host_.size() < callers.size()) on_host_.resize(callers.size());
    const std::span found(on_host_.data(), callers.size());
    device_.download(found, found_.data());
    return found;
  }

  // The rest is public because CUDA allows no kernel lambda in a private function.

  /// The bits of a squared tide, which order as it does, and below them a slot. 0 is none.
  using Candidate = unsigned long long;

  void find_candidates(std::span<const Slot> callers, std::size_t shares) {
    const Slot* listed = callers.data();
    reserve(candidates_, std::bit_ceil(2 * shares * callers.size()));
    Candidate* candidates = candidates_.data();
    const Blocks blocks = blocks_;
    const double operations = 20 * static_cast<double>(blocks.count) / static_cast<double>(shares);
    device_.for_each_long(shares * callers.size(), operations, [=] ORRERY_KERNEL(std::size_t task) {
      const Slot i = listed[task / shares];
      const Planes<Vec3> places{blocks.predicted.data, blocks.predicted.stride};
      const Vec3 x = places[i];
      const double* gm = blocks.gm();
      Candidate best = 0, second = 0;
      double least = 0;
      for (std::size_t j = task % shares; j < blocks.count; j += shares) {
        const Vec3 place = places[j], d = place - x;
        const double r2 = dot(d, d), both = gm[i] + gm[j];
        if (!(both * both > least * r2 * r2 * r2) || j == i || place.x == far_away) continue;
        const auto tide2 = static_cast<float>(std::fmin(both * both / (r2 * r2 * r2), 1e38));
        const Candidate found = Candidate{std::bit_cast<std::uint32_t>(tide2)} << 32U | (j + 1);
        second = found > best ? best : found;
        if (found > best) best = found;
        least = std::bit_cast<float>(static_cast<std::uint32_t>(second >> 32U));
      }
      candidates[2 * task] = best;
      candidates[2 * task + 1] = second;
    });
  }

  void gather_best(std::span<const Slot> callers, std::size_t each) {
    using Lanes = Team<D::is_gpu>;
    const Slot* listed = callers.data();
    const Candidate* candidates = candidates_.data();
    reserve(found_, std::bit_ceil(callers.size()));
    Surroundings* found = found_.data();
    const Planes<Node> nodes = blocks_.nodes;
    device_.for_each(
        callers.size() * Lanes::size,
        [=] ORRERY_KERNEL(std::size_t task) {
          const std::size_t k = task / Lanes::size;
          gather(nodes, listed[k], {candidates + k * each, each}, found[k],
                 Lanes{static_cast<unsigned>(task % Lanes::size)});
        },
        64);
  }

  static ORRERY_KERNEL void gather(const Planes<Node>& nodes, Slot caller,
                                   std::span<const Candidate> candidates, Surroundings& found,
                                   const Team<D::is_gpu>& team) {
    if (team.lane == 0) found[0].slot = caller;
    Candidate taken = ~Candidate{0};
    for (std::size_t place = 1; place < found.size(); ++place) {
      Candidate best = 0;
      for (std::size_t n = team.lane; n < candidates.size(); n += team.size) {
        const Candidate one = candidates[n];
        best = one < taken && one > best ? one : best;
      }
      taken = team.joined(best, [](Candidate a, Candidate b) { return a > b ? a : b; });
      if (team.lane == 0) found[place].slot = taken == 0 ? no_slot : static_cast<Slot>(taken) - 1;
    }
    team.meet();
    for (std::size_t place = team.lane; place < found.size(); place += team.size) {
      if (found[place].slot != no_slot) found[place].node = nodes[found[place].slot];
    }
  }

 private:
  /// It does not wait, so the values must last until the next download.
  template <class T>
  const T* send(Buffer<D, T>& buffer, std::span<const T> values) {
    reserve(buffer, std::bit_ceil(values.size()));
    device_.copy(buffer.data(), values.data(), values.size());
    return buffer.data();
  }

  D& device_;
  Blocks blocks_;
  Buffer<D, double> nodes_, predicted_, residuals_;
  Buffer<D, Slot> slots_;
  Buffer<D, PlacedNode> rows_;
  Buffer<D, Surroundings> found_;
  std::vector<Surroundings> on_host_;
  std::vector<PlacedNode> sent_;
  Buffer<D, Candidate> candidates_;
};

}  // namespace orrery::cluster
