#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "sim/devices/selection.hpp"
#include "sim/engine/device_engine.hpp"
#include "sim/forces/tree/own_range.hpp"
#include "sim/ranks/backend.hpp"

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
        select_leaving_(device_),
        select_staying_(device_) {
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
    const std::size_t count = particles_.count(), width = particles_.row_words();
    const auto sources = static_cast<Slot>(state_.bodies().sources);
    const int own = ranks_.own();
    range_.grid = partition.grid;
    range_.first = own > 0 ? partition.cuts[own - 1] + 1 : 0;
    range_.last = own + 1 < ranks_.count() ? partition.cuts[own] : UINT64_MAX;
    const int* owners = find_owners(partition);
    const ActiveBodies leaving =
        select_leaving_(count, [=] ORRERY_HOST_DEVICE(std::size_t i) { return owners[i] != own; });
    const ActiveBodies staying =
        select_staying_(count, [=] ORRERY_HOST_DEVICE(std::size_t i) { return owners[i] == own; });

    // Rows with mass and rows without are kept apart, since the first kind must stay in front.
    const std::vector<Slot> slots = to_host(device_, leaving.data(), leaving.size());
    const std::vector<int> ranks = owners_of(leaving);
    const std::vector<std::uint32_t> rows = rows_of(leaving);
    std::vector<std::array<std::vector<std::uint32_t>, 2>> outgoing(ranks_.count());
    for (std::size_t k = 0; k < slots.size(); ++k) {
      std::vector<std::uint32_t>& list = outgoing[ranks[k]][slots[k] < sources ? 0 : 1];
      list.insert(list.end(), &rows[k * width], &rows[k * width] + width);
    }
    std::vector<Message> messages;
    messages.reserve(outgoing.size());
    for (const auto& lists : outgoing) messages.push_back(Message::of(lists[0], lists[1]));
    std::array<std::vector<std::uint32_t>, 2> incoming;
    for (Message& message : ranks_.exchange(std::move(messages))) {
      for (std::vector<std::uint32_t>& list : incoming) {
        const auto more = message.next<std::vector<std::uint32_t>>();
        list.insert(list.end(), more.begin(), more.end());
      }
    }

    const std::size_t gone = std::lower_bound(slots.begin(), slots.end(), sources) - slots.begin();
    const Arrangement arrangement{staying.data(), staying.size(), sources - gone,
                                  incoming[0].size() / width};
    const std::size_t first_massless = staying.size() + arrangement.new_sources;
    particles_.rearrange(first_massless + incoming[1].size() / width, arrangement);
    put_rows(incoming[0], arrangement.old_sources);
    put_rows(incoming[1], first_massless);
    state_.hold_share(arrangement.old_sources + arrangement.new_sources);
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

  /// Of each kind, those that stay and then room for those that come.
  struct Arrangement {
    const Slot* staying;
    std::size_t count, old_sources, new_sources;

    ORRERY_HOST_DEVICE Slot operator()(std::size_t i) const {
      if (i < old_sources) return staying[i];
      const bool stayed = i >= old_sources + new_sources && i < count + new_sources;
      return stayed ? staying[i - new_sources] : no_slot;
    }
  };

  /// The slots of a list, or else those from the first on.
  struct Slots {
    const Slot* listed;
    std::size_t first;

    ORRERY_HOST_DEVICE std::size_t operator()(std::size_t k) const {
      return listed != nullptr ? listed[k] : first + k;
    }
  };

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

  const int* find_owners(const Partition& partition) {
    const Bodies<Real> bodies = state_.bodies();
    reserve(cuts_, partition.cuts.size());
    reserve(owners_, bodies.count);
    device_.upload(cuts_.data(), std::span<const std::uint64_t>(partition.cuts));
    const std::uint64_t* cuts = cuts_.data();
    const int others = ranks_.count() - 1, own = ranks_.own();
    int* owners = owners_.data();
    const std::uint64_t* keys = find_keys();
    device_.for_each(bodies.count, [=] ORRERY_KERNEL(std::size_t i) {
      owners[i] = count_below(cuts, others, keys[i]);
    });
    // An engine without any mass would not ask for gravity, and the others would wait for it.
    const double kept = device_.reduce(
        bodies.sources, 0.0,
        [=] ORRERY_KERNEL(std::size_t i) { return owners[i] == own ? 1.0 : 0.0; }, Sum{});
    if (kept == 0) device_.upload(owners, std::span(&own, 1));
    return owners;
  }

  std::vector<int> owners_of(ActiveBodies bodies) {
    reserve(listed_owners_, bodies.size());
    int* out = listed_owners_.data();
    const int* owners = owners_.data();
    const Slot* slots = bodies.data();
    device_.for_each(bodies.size(),
                     [=] ORRERY_KERNEL(std::size_t k) { out[k] = owners[slots[k]]; });
    return to_host(device_, out, bodies.size());
  }

  std::vector<std::uint32_t> rows_of(ActiveBodies bodies) {
    const std::size_t words = bodies.size() * particles_.row_words();
    reserve(rows_, words);
    particles_.copy_rows(rows_.data(), bodies.size(), Slots{bodies.data(), 0}, false);
    return to_host(device_, rows_.data(), words);
  }

  void put_rows(const std::vector<std::uint32_t>& rows, std::size_t first) {
    reserve(rows_, rows.size());
    device_.upload(rows_.data(), std::span<const std::uint32_t>(rows));
    particles_.copy_rows(rows_.data(), rows.size() / particles_.row_words(), Slots{nullptr, first},
                         true);
    device_.wait();  // before the buffer is replaced
  }

 private:
  Ranks& ranks_;
  tree::OwnRange range_;
  DeviceEngine<D, Real> engine_;
  D& device_;
  DeviceState<D, Real>& state_;
  Particles<D>& particles_;
  Selection<D> select_leaving_, select_staying_;
  Buffer<D, Vec3> sample_;
  Buffer<D, std::uint64_t> cuts_, keys_;
  Buffer<D, int> owners_, listed_owners_;
  Buffer<D, std::uint32_t> rows_;
};

}  // namespace orrery
