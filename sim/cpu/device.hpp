#pragma once

// Memory, loops and reductions on the CPU.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <new>
#include <span>
#include <vector>

#include "sim/devices/device.hpp"
#include "sim/devices/instructions.hpp"
#include "sim/physics/vec3.hpp"

namespace orrery {

/// The Device that is this machine's cores.
class Cpu {
 public:
  static constexpr bool is_gpu = false;

  /// Uninitialised memory, aligned for any vector.
  template <class T>
  class Buffer {
   public:
    Buffer() = default;
    explicit Buffer(std::size_t size)
        : data_(static_cast<T*>(::operator new(size * sizeof(T), alignment))), size_(size) {}

    T* data() const { return data_.get(); }
    std::size_t size() const { return data_ ? size_ : 0; }

   private:
    static constexpr std::align_val_t alignment{64};
    struct Free {
      void operator()(T* memory) const { ::operator delete(memory, alignment); }
    };
    std::unique_ptr<T, Free> data_;
    std::size_t size_ = 0;
  };

  /// 0 threads uses every core.
  explicit Cpu(int threads = 0);

  int threads() const { return threads_; }
  void watch(const StopFlag& flag) { stop_ = &flag; }
  void wait() const {}
  bool is_stopped() const { return *stop_; }

  /// Shares tasks among the threads, with a stop check before each. `task` must not throw.
  void run_tasks(std::size_t count, const std::function<void(std::size_t)>& task) const;

  /// `grain` is how many calls are worth waking a thread for.
  template <class F>
  void for_each(std::size_t count, const F& f, std::size_t grain = default_grain) const {
    const auto range = [&](std::size_t first, std::size_t end) {
      with_best_instructions([&f, first, end] {
        const F local = f;  // lets the compiler see that no store changes what it captured
        const std::size_t local_end = end;
#ifndef __clang__
#pragma GCC ivdep
#endif
        for (std::size_t i = first; i < local_end; ++i) local(i);
      });
    };
    in_ranges(count, grain, range);
  }

  template <class F, class G>
  void for_each_body(std::size_t count, const F& f, const G& g) const {
    if (count <= too_few_for_vectors) {
      return with_best_instructions([&f, &g, count] {
        const F local = f;
        for (std::size_t i = 0; i < count; ++i) one_body(count, i, local, g);
      });
    }
    const auto range = [&](std::size_t first, std::size_t end) {
      with_best_instructions([&f, &g, count, first, end] {
        for (std::size_t start = first; start < end; start += bodies_at_once) {
          some_bodies(count, start, std::min(bodies_at_once, end - start), f, g);
        }
      });
    };
    in_ranges(count, default_grain / 2, range);
  }

  template <class F>
  void for_each_long(std::size_t count, double operations, const F& f) const {
    for_each(count, f, static_cast<std::size_t>(std::max(1.0, 1e6 / (operations + 250))));
  }

  template <class T, class F, class Join>
  T reduce(std::size_t count, const T& identity, const F& f, const Join& join) const {
    const auto part = [&](std::size_t task) {
      T result = identity;
      const std::size_t end = std::min(count, (task + 1) * default_grain);
      for (std::size_t i = task * default_grain; i < end; ++i) result = join(result, f(i));
      return result;
    };
    if (count <= default_grain) return part(0);
    std::vector<T> parts((count + default_grain - 1) / default_grain);
    run_tasks(parts.size(), [&](std::size_t task) { parts[task] = part(task); });
    T result = identity;
    for (const T& each : parts) result = join(result, each);
    return result;
  }

  void sort_by_key(std::uint64_t* keys, std::uint32_t* values, std::size_t count, int bits,
                   SortRoom room = {});

  template <class T>
  void copy(T* to, const T* from, std::size_t count) const {
    std::copy_n(from, count, to);
  }
  template <class T>
  void clear(T* numbers, std::size_t count) const {
    std::fill_n(numbers, count, T{});
  }
  template <class T>
  void upload(T* to, std::span<const T> from) const {
    copy(to, from.data(), from.size());
  }
  template <class T>
  void download(std::span<T> to, const T* from) const {
    copy(to.data(), from, to.size());
  }

 private:
  static constexpr std::size_t default_grain = 4096;
  static constexpr std::size_t bodies_at_once = 256, too_few_for_vectors = 12;

  /// Once the threads are woken at all, each gets a range.
  template <class Range>
  void in_ranges(std::size_t count, std::size_t grain, const Range& range) const {
    if (count <= grain) return range(0, count);
    const std::size_t length = std::min(grain, (count + threads_ - 1) / threads_);
    run_tasks((count + length - 1) / length, [&](std::size_t task) {
      range(task * length, std::min(count, (task + 1) * length));
    });
  }

  /// In loops without branches, which the compiler turns into vectors; g is seldom called.
  template <class F, class G>
  static void some_bodies(std::size_t count, std::size_t start, std::size_t bodies, const F f,
                          const G& g) {
    using Real = decltype(f(0).first);
    Real firsts[3 * bodies_at_once], seconds[3 * bodies_at_once];
    const std::size_t runs = bodies == count ? 1 : 3;  // of consecutive coordinates
    const std::size_t length = bodies == count ? 3 * bodies : bodies;
    for (std::size_t run = 0; run < runs; ++run) {
#ifndef __clang__
#pragma GCC ivdep
#endif
      for (std::size_t k = 0; k < length; ++k) {
        const auto result = f(run * count + start + k);
        firsts[run * length + k] = result.first;
        seconds[run * length + k] = result.second;
      }
    }
    const auto vector = [bodies](const Real* planes, std::size_t k) {
      return Vector3<Real>{planes[k], planes[bodies + k], planes[2 * bodies + k]};
    };
    std::size_t wanted = 0;
    for (std::size_t k = 0; k < bodies; ++k)
      wanted += g.wants(vector(firsts, k), vector(seconds, k));
    for (std::size_t k = 0; wanted > 0 && k < bodies; ++k) {
      if (!g.wants(vector(firsts, k), vector(seconds, k))) continue;
      g(start + k, vector(firsts, k), vector(seconds, k));
    }
  }

  int threads_;
  mutable double alone_until_ = 0, team_ended_ = 0;
  const StopFlag* stop_ = &never_stop;
  std::vector<std::uint64_t> spare_keys_;
  std::vector<std::uint32_t> spare_values_;
};

static_assert(Device<Cpu>);

}  // namespace orrery
