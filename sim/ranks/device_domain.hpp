#pragma once

// The Domain, written once: a DeviceEngine whose bodies can move between ranks.

#include <algorithm>
#include <utility>
#include <vector>

#include "sim/devices/selection.hpp"
#include "sim/engine/device_engine.hpp"
#include "sim/forces/tree/own_range.hpp"
#include "sim/ranks/backend.hpp"
#include "sim/ranks/particle_exchange.hpp"

namespace orrery {

/// Its functions are public because CUDA allows no kernel lambda in a private one.
template <Device D, class Real>
class DeviceDomain final : public Domain {
  using C = Columns<Real>;
  /// On the Hilbert curve, from when bodies last changed ranks.
  static constexpr Column<std::uint64_t> key_column{"key", Lifetime::kept};

 public:
  DeviceDomain(D device, const Settings& settings, Ranks& ranks, const State& share,
               const RunScales& scales)
      : ranks_(ranks),
        range_{&ranks},
        engine_(std::move(device), settings, share, scales,
                [&](D& on) {
                  return settings.box > 0
                             ? make_box_gravity<Real>(on, settings, scales.whole, &range_)
                             : make_gravity<Real>(on, settings, &range_);
                }),
        device_(engine_.device()),
        state_(engine_.state()),
        particles_(state_.particles()),
        exchange_(device_, ranks, particles_) {}

  Engine& engine() override { return engine_; }
  std::size_t count() const override { return particles_.count(); }
  void follow_first_rank() override { exchange_.broadcast(state_.bodies().sources); }

  void renumber(const std::vector<std::uint32_t>& bodies) override {
    device_.upload(particles_[C::body], std::span<const std::uint32_t>(bodies));
    state_.hold_share(state_.bodies().sources);
    particles_.declare(key_column);
  }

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

  void exchange_particles(const Partition& partition) override {
    const int own = ranks_.own();
    range_.grid = partition.grid;
    range_.first = own > 0 ? partition.cuts[own - 1] + 1 : 0;
    range_.last = own + 1 < ranks_.count() ? partition.cuts[own] : UINT64_MAX;
    state_.hold_share(exchange_.exchange(find_bins(partition)));
    range_.exchanged_keys = particles_[key_column];
    range_.builds = 0;
    engine_.bodies_changed();
  }

  DomainRows rows() override {
    engine_.synchronize(Accuracy::corrected);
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

  /// Each body's bin in the ParticleExchange.
  std::uint64_t* find_bins(const Partition& partition) {
    const Bodies<Real> bodies = state_.bodies();
    const std::size_t sources = bodies.sources;
    const tree::Grid grid = partition.grid;
    const std::uint64_t* cuts = upload_to(device_, cuts_, partition.cuts);
    const int others = ranks_.count() - 1;
    reserve(bins_, bodies.count);
    std::uint64_t *keys = particles_[key_column], *bins = bins_.data();
    device_.for_each(bodies.count, [=] ORRERY_KERNEL(std::size_t i) {
      const Vec3 position = vector_cast<double>(load_vector(bodies.position, bodies.count, i));
      keys[i] = tree::hilbert_key(grid.place(position));
      bins[i] = 2 * count_below(cuts, others, keys[i]) + (i < sources ? 0 : 1);
    });
    // An engine without any mass would not ask for gravity, and the others would wait for it.
    const std::uint64_t own = std::uint64_t{2} * ranks_.own();
    const double kept = device_.reduce(
        sources, 0.0, [=] ORRERY_KERNEL(std::size_t i) { return bins[i] == own ? 1.0 : 0.0; },
        Sum{});
    if (kept == 0) device_.upload(bins, std::span(&own, 1));
    return bins;
  }

 private:
  Ranks& ranks_;
  tree::OwnRange range_;
  DeviceEngine<D, Real> engine_;
  D& device_;
  DeviceState<D, Real>& state_;
  Particles<D>& particles_;
  ParticleExchange<D> exchange_;
  Buffer<D, Vec3> sample_;
  Buffer<D, std::uint64_t> cuts_, bins_;
};

}  // namespace orrery
