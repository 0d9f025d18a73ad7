#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "sim/devices/selection.hpp"
#include "sim/engine/device_engine.hpp"
#include "sim/forces/tree/own_range.hpp"
#include "sim/ranks/backend.hpp"
#include "sim/ranks/trader.hpp"

namespace orrery {

/// Its functions are public because CUDA allows no kernel lambda in a private one.
template <Device D, class Real>
class DeviceDomain final : public Domain {
  using C = Columns<Real>;

 public:
  DeviceDomain(D device, const Settings& settings, Ranks& ranks, const State& share,
               const std::vector<std::uint32_t>& bodies, RunScales scales)
      : ranks_(ranks),
        range_{&ranks},
        engine_(std::move(device), settings, share, std::move(scales),
                [&](D& on) { return make_gravity<Real>(on, settings, &range_); }),
        device_(engine_.device()),
        state_(engine_.state()),
        particles_(state_.particles()),
        trader_(device_, ranks, particles_) {
    device_.upload(particles_[C::body], std::span<const std::uint32_t>(bodies));
    state_.hold_share(state_.bodies().sources);
  }

  Engine& engine() override { return engine_; }

  std::vector<Vec3> sample(std::size_t most) override {
    const std::size_t count = particles_.count(), samples = std::min(most, count);
    reserve(sample_, most);
    Vec3* out = sample_.data();
    const Real* x = particles_[C::position];
    device_.for_each(samples, [=] ORRERY_KERNEL(std::size_t k) {
      out[k] = vector_cast<double>(load_vector(x, count, k * count / samples));
    });
    return to_host(device_, out, samples);
  }

  void trade(const Partition& partition) override {
    const int own = ranks_.own();
    range_.grid = partition.grid;
    range_.first = own > 0 ? partition.cuts[own - 1] + 1 : 0;
    range_.last = own + 1 < ranks_.count() ? partition.cuts[own] : UINT64_MAX;
    state_.hold_share(trader_.trade(find_lots(partition)));
    range_.traded_keys = find_keys();
    range_.builds = 0;
    engine_.bodies_changed();
  }

  DomainRows rows() override {
    const std::size_t count = particles_.count();
    const auto vectors = [&](const Column<Real>& column, double unit) {
      const std::vector<Real> planes = to_host(device_, particles_[column], 3 * count);
      std::vector<Vec3> all(count);
      for (std::size_t i = 0; i < count; ++i) {
        all[i] = vector_cast<double>(load_vector(planes.data(), count, i)) * unit;
      }
      return all;
    };
    return {to_host(device_, particles_[C::body], count),
            vectors(C::position, state_.scale().length),
            vectors(C::velocity, state_.scale().velocity()), engine_.memory()};
  }

  std::uint64_t* find_keys() {
    const Bodies<Real> bodies = state_.bodies();
    const tree::Grid grid = range_.grid;
    reserve(keys_, bodies.count);
    std::uint64_t* keys = keys_.data();
    device_.for_each(bodies.count, [=] ORRERY_KERNEL(std::size_t i) {
      const Vec3 position = vector_cast<double>(load_vector(bodies.position, bodies.count, i));
      keys[i] = tree::hilbert_key(grid.place(position));
    });
    return keys;
  }

  /// As the Trader takes them.
  std::uint64_t* find_lots(const Partition& partition) {
    reserve(cuts_, partition.cuts.size());
    device_.upload(cuts_.data(), std::span<const std::uint64_t>(partition.cuts));
    const std::uint64_t* cuts = cuts_.data();
    const int others = ranks_.count() - 1;
    const std::size_t sources = state_.bodies().sources;
    std::uint64_t* lots = find_keys();
    device_.for_each(particles_.count(), [=] ORRERY_KERNEL(std::size_t i) {
      lots[i] = 2 * count_below(cuts, others, lots[i]) + (i < sources ? 0 : 1);
    });
    // An engine without any mass would not ask for gravity, and the others would wait for it.
    const std::uint64_t own = std::uint64_t{2} * ranks_.own();
    const double kept = device_.reduce(
        sources, 0.0, [=] ORRERY_KERNEL(std::size_t i) { return lots[i] == own ? 1.0 : 0.0; },
        Sum{});
    if (kept == 0) device_.upload(lots, std::span(&own, 1));
    return lots;
  }

 private:
  Ranks& ranks_;
  tree::OwnRange range_;
  DeviceEngine<D, Real> engine_;
  D& device_;
  DeviceState<D, Real>& state_;
  Particles<D>& particles_;
  Trader<D> trader_;
  Buffer<D, Vec3> sample_;
  Buffer<D, std::uint64_t> cuts_, keys_;
};

}  // namespace orrery
