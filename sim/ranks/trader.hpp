#pragma once

#include <bit>
#include <memory>
#include <utility>
#include <vector>

#include "sim/devices/links.hpp"
#include "sim/devices/selection.hpp"
#include "sim/particles/particles.hpp"

namespace orrery {

/// Moves bodies between the ranks' columns, from device to device. Those with mass must stay in
/// front, so each rank has two lots: 2r with mass, and 2r + 1 without. Its functions are public for
/// their kernel lambdas.
template <Device D>
class Trader {
 public:
  Trader(D& device, Ranks& ranks, Particles<D>& particles)
      : device_(device), ranks_(ranks), particles_(particles), links_(make_links(device, ranks)) {}

  /// On all ranks together. Takes each slot's lot, which it sorts, and returns how many bodies with
  /// mass the rank now has.
  std::size_t trade(std::uint64_t* lots) {
    const std::vector<Slot> starts = sort(lots);
    const std::size_t ranks = ranks_.count(), own = ranks_.own(), width = particles_.row_words();
    const auto size_of = [&](std::size_t lot) { return starts[lot + 1] - starts[lot]; };
    const Staying staying{slots_.data() + starts[2 * own], size_of(2 * own), size_of(2 * own + 1)};

    std::vector<Message> notices;
    std::vector<std::size_t> sent;
    for (std::size_t rank = 0; rank < ranks; ++rank) {
      const Slot with_mass = rank != own ? size_of(2 * rank) : 0;
      const Slot without = rank != own ? size_of(2 * rank + 1) : 0;
      notices.push_back(Message::of(with_mass, without));
      sent.push_back((with_mass + without) * width);
    }
    const std::size_t leaving = particles_.count() - staying.count();
    reserve(sent_rows_, leaving * width);
    particles_.copy_rows(sent_rows_.data(), leaving,
                         Leaving{slots_.data(), starts[2 * own], staying.count()}, false);

    std::vector<Slot> sizes(2 * ranks);
    std::vector<std::size_t> received;
    Slot coming = 0, sources = staying.with_mass;
    notices = ranks_.exchange(std::move(notices));
    for (std::size_t rank = 0; rank < ranks; ++rank) {
      Slot &with_mass = sizes[2 * rank], &without = sizes[2 * rank + 1];
      notices[rank].take(with_mass, without);
      received.push_back((with_mass + without) * width);
      coming += with_mass + without;
      sources += with_mass;
    }
    reserve(received_rows_, coming * width);
    links_->pass(sent_rows_.data(), sent, received_rows_.data(), received);
    particles_.rearrange(staying.count() + coming, Arrangement{staying, sources});
    particles_.copy_rows(received_rows_.data(), coming,
                         places(sizes, staying.with_mass, sources + staying.without), true);
    // The first trade moves most bodies, and later ones need far less room.
    if (4 * leaving > staying.count()) {
      device_.wait();
      sent_rows_ = {};
      received_rows_ = {};
    }
    return sources;
  }

  struct Staying {
    const Slot* slots;
    Slot with_mass, without;

    ORRERY_HOST_DEVICE Slot count() const { return with_mass + without; }
  };

  /// Of each kind, those that stay and then room for those that come.
  struct Arrangement {
    Staying staying;
    Slot sources;

    ORRERY_HOST_DEVICE Slot operator()(std::size_t i) const {
      if (i < staying.with_mass) return staying.slots[i];
      const bool stayed = i >= sources && i < sources + staying.without;
      return stayed ? staying.slots[i - sources + staying.with_mass] : no_slot;
    }
  };

  /// The sorted slots, but for those that stay.
  struct Leaving {
    const Slot* slots;
    Slot first_staying, staying;

    ORRERY_HOST_DEVICE Slot operator()(std::size_t k) const {
      return slots[k < first_staying ? k : k + staying];
    }
  };

  /// The slots for the rows that come.
  struct Places {
    const Slot *first_rows, *first_slots;  ///< Of each lot.
    int lots;

    ORRERY_HOST_DEVICE Slot operator()(std::size_t k) const {
      const auto row = static_cast<Slot>(k);
      const int lot = count_below(first_rows, lots, row + 1) - 1;
      return first_slots[lot] + (row - first_rows[lot]);
    }
  };

  /// Lists the slots by lot. Returns where each lot starts, and the last ends.
  std::vector<Slot> sort(std::uint64_t* lots) {
    const std::size_t count = particles_.count(), ends = std::size_t{2} * ranks_.count() + 1;
    reserve(slots_, count);
    reserve(table_, 2 * ends);
    Slot *slots = slots_.data(), *starts = table_.data();
    device_.for_each(count, [=] ORRERY_KERNEL(std::size_t i) { slots[i] = static_cast<Slot>(i); });
    device_.sort_by_key(lots, slots, count, static_cast<int>(std::bit_width(ends)));
    device_.for_each(ends, [=] ORRERY_KERNEL(std::size_t lot) {
      starts[lot] = count_below<std::uint64_t>(lots, static_cast<int>(count), lot);
    });
    return to_host(device_, starts, ends);
  }

 private:
  /// Given the first free slot for each kind.
  Places places(const std::vector<Slot>& sizes, Slot with_mass, Slot without) {
    const std::size_t lots = sizes.size();
    std::vector<Slot> table(2 * lots);
    Slot row = 0;
    for (std::size_t lot = 0; lot < lots; ++lot) {
      Slot& slot = lot % 2 == 0 ? with_mass : without;
      table[lot] = std::exchange(row, row + sizes[lot]);
      table[lots + lot] = std::exchange(slot, slot + sizes[lot]);
    }
    device_.upload(table_.data(), std::span<const Slot>(table));
    return {table_.data(), table_.data() + lots, static_cast<int>(lots)};
  }

  D& device_;
  Ranks& ranks_;
  Particles<D>& particles_;
  std::unique_ptr<Links<D>> links_;
  Buffer<D, Slot> slots_, table_;
  Buffer<D, std::uint32_t> sent_rows_, received_rows_;
};

}  // namespace orrery
