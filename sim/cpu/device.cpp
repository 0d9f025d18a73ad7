#include "sim/cpu/device.hpp"

#include <omp.h>

#include <array>
#include <atomic>
#include <utility>

#include "sim/base/turns.hpp"
#include "sim/devices/hardware.hpp"

namespace orrery {
namespace {

void insertion_sort(std::uint64_t* keys, std::uint32_t* values, std::size_t count, int bits) {
  const int unused = 64 - bits;
  for (std::size_t end = 1; end < count; ++end) {
    for (std::size_t i = end; i > 0 && keys[i] << unused < keys[i - 1] << unused; --i) {
      std::swap(keys[i], keys[i - 1]);
      std::swap(values[i], values[i - 1]);
    }
  }
}

}  // namespace

Cpu::Cpu(int threads) : threads_(threads_to_use(threads)) {}

void Cpu::run_tasks(std::size_t count, const std::function<void(std::size_t)>& task) const {
  const StopFlag& stop = *stop_;
  if (threads_ == 1 || count == 1 || omp_get_wtime() < alone_until_) {
    for (std::size_t i = 0; i < count && !stop; ++i) {
      task(i);
      give_way();
    }
    if (stop) throw Interrupted();
    return;
  }
  const double start = omp_get_wtime();
  double worked = 0;
  // Each thread begins with the same share every time, whose data its cache still holds, and then
  // helps with the others.
  struct alignas(64) Share {
    std::atomic<std::size_t> taken;
  };
  const std::size_t team = threads_;
  std::vector<Share> shares(team);
#pragma omp parallel num_threads(threads_) reduction(+ : worked)
  {
    const double arrival = omp_get_wtime();
    for (std::size_t k = 0; k < team; ++k) {
      const std::size_t share = (omp_get_thread_num() + k) % team;
      const std::size_t first = count * share / team, size = count * (share + 1) / team - first;
      std::atomic<std::size_t>& taken = shares[share].taken;
      while (taken < size && !stop) {
        if (const std::size_t i = taken++; i < size) task(first + i);
      }
    }
    worked += omp_get_wtime() - arrival;
  }
  // On a busy machine the team waits for whichever thread has no core. Where that costs more than
  // the team gained, one thread goes on alone for a while; no result depends on who computes it.
  const double end = omp_get_wtime();
  const double lost = end - start - worked;
  const bool was_asleep = start - std::exchange(team_ended_, end) > 1e-3;  // waking is slow anyway
  if (lost > 1e-3 && !was_asleep) alone_until_ = end + std::min(10 * lost, 0.1);
  if (stop) throw Interrupted();
}

// A radix sort, lowest digit first, in which each thread counts and then moves its own share.
void Cpu::sort_by_key(std::uint64_t* keys, std::uint32_t* values, std::size_t count, int bits,
                      SortRoom room) {
  if (count <= 64) return insertion_sort(keys, values, count, bits);
  constexpr int digit_bits = 8;
  constexpr std::size_t digits = std::size_t{1} << digit_bits;
  if (room.keys == nullptr) {
    spare_keys_.resize(count);
    spare_values_.resize(count);
    room = {spare_keys_.data(), spare_values_.data()};
  }
  SortRoom from{keys, values}, to = room;
  const std::size_t shares = std::clamp<std::size_t>(count / default_grain, 1, threads_);
  std::vector<std::array<std::size_t, digits>> next(shares);

  for (int shift = 0; shift < bits; shift += digit_bits) {
    const auto over_share = [&](std::size_t share, auto visit) {
      const std::size_t end = count * (share + 1) / shares;
      for (std::size_t i = count * share / shares; i < end; ++i) {
        visit(i, next[share][(from.keys[i] >> shift) % digits]);
      }
    };
    run_tasks(shares, [&](std::size_t share) {
      next[share].fill(0);
      over_share(share, [](std::size_t /*i*/, std::size_t& tally) { ++tally; });
    });
    std::size_t start = 0;
    for (std::size_t digit = 0; digit < digits; ++digit) {
      for (auto& share : next) start += std::exchange(share[digit], start);
    }
    run_tasks(shares, [&](std::size_t share) {
      over_share(share, [&](std::size_t i, std::size_t& place) {
        to.keys[place] = from.keys[i];
        to.values[place++] = from.values[i];
      });
    });
    std::swap(from, to);
  }
  if (from.keys == keys) return;
  copy(keys, from.keys, count);
  copy(values, from.values, count);
}

}  // namespace orrery
