#pragma once

// Tells every rank where the others' bodies lie, so that it knows which cells they could open.

#include <algorithm>
#include <bit>
#include <vector>

#include "sim/devices/atomic.hpp"
#include "sim/devices/links.hpp"
#include "sim/devices/team.hpp"
#include "sim/forces/tree/regions.hpp"

namespace orrery::tree {

/// The space that each rank's groups take up, as a binary tree of boxes. Its box 1 holds all, box k
/// holds 2k and 2k + 1, and every group lies within one of the last `leaves`.
template <class Real>
struct DomainBounds {
  Box<Real>* all;  ///< Twice `leaves` for each rank.
  std::size_t leaves;

  ORRERY_HOST_DEVICE Box<Real>* of(std::size_t rank) const { return all + 2 * leaves * rank; }

  /// Whether a test holds for any of a rank's leaves. It must then hold for all boxes round it.
  template <class Test>
  ORRERY_HOST_DEVICE bool any(int rank, const Test& test) const {
    const Box<Real>* boxes = of(rank);
    for (unsigned k = 1; k > 0;) {
      if (test(boxes[k])) {
        if (k >= leaves) return true;
        k *= 2;
      } else {
        while (k % 2 == 1) k /= 2;
        k += k > 0 ? 1 : 0;
      }
    }
    return false;
  }
};

/// Owns the DomainBounds. Its functions are public for their kernel lambdas.
template <Device D, class Real>
class DomainBoundsExchange {
  using Lanes = Team<D::is_gpu>;

 public:
  DomainBoundsExchange(D& device, Ranks& ranks, Links<D>& links)
      : device_(device), ranks_(ranks), links_(links), listed_(1) {}

  /// On all ranks together. Each region is a leaf: a box round several might span a gap that holds
  /// another rank's densest part.
  DomainBounds<Real> exchange(const Walk<Real>& own, const Regions& regions) {
    const std::size_t count = list(own, regions);
    std::vector<std::size_t> counts;
    for (Message& message : ranks_.to_all(Message::of(count))) {
      counts.push_back(message.next<std::size_t>());
    }
    const std::size_t leaves = std::bit_ceil(*std::max_element(counts.begin(), counts.end()));
    reserve(boxes_, 2 * leaves * counts.size());
    const DomainBounds<Real> bounds{boxes_.data(), leaves};
    device_.for_each(leaves * counts.size(), [=] ORRERY_KERNEL(std::size_t k) {
      bounds.of(k / leaves)[leaves + k % leaves] = Box<Real>{};
    });
    const std::span<Box<Real>> own_leaves(bounds.of(ranks_.own()) + leaves, count);
    enclose(own.bodies, own_leaves);

    std::vector<std::span<const std::byte>> to_each(counts.size());
    std::vector<std::span<std::byte>> from_each(counts.size());
    for (int rank = 0; rank < ranks_.count(); ++rank) {
      if (rank == ranks_.own()) continue;
      to_each[rank] = std::as_bytes(own_leaves);
      from_each[rank] = std::as_writable_bytes(std::span(bounds.of(rank) + leaves, counts[rank]));
    }
    links_.exchange(to_each, from_each);
    for (std::size_t width = leaves / 2; width > 0; width /= 2) join(bounds, width);
    return bounds;
  }

  struct Lister {
    Regions regions;
    std::uint64_t* firsts;
    std::uint32_t* lengths;
    int* listed;

    ORRERY_HOST_DEVICE void operator()(std::size_t index) const {
      regions.below(index, [&](Range targets) {
        const int k = fetch_add(*listed, 1);
        firsts[k] = targets.first;
        lengths[k] = targets.count;
      });
    }
  };

  /// The targets of each region, in key order. Returns the number of regions.
  std::size_t list(const Walk<Real>& own, const Regions& regions) {
    reserve(firsts_, own.group_count);
    reserve(lengths_, own.group_count);
    device_.clear(listed_.data(), 1);
    device_.for_each(regions.cell_count,
                     Lister{regions, firsts_.data(), lengths_.data(), listed_.data()});
    const std::size_t count = to_host(device_, listed_.data(), 1).front();
    if (count > 1) device_.sort_by_key(firsts_.data(), lengths_.data(), count, 32);
    return count;
  }

  void enclose(const PointMass<Real>* bodies, std::span<Box<Real>> boxes) {
    const std::uint64_t* firsts = firsts_.data();
    const std::uint32_t* lengths = lengths_.data();
    Box<Real>* out = boxes.data();
    device_.for_each(
        boxes.size() * Lanes::size,
        [=] ORRERY_KERNEL(std::size_t thread) {
          const std::size_t k = thread / Lanes::size, lane = thread % Lanes::size;
          Box<Real> box;
          for (std::size_t i = firsts[k] + lane; i < firsts[k] + lengths[k]; i += Lanes::size) {
            const Vector3<Real> at{bodies[i].x, bodies[i].y, bodies[i].z};
            box.include({at, at});
          }
          const Box<Real> whole = box.template over<Lanes>();
          if (lane == 0) out[k] = whole;
        },
        16);
  }

  /// Makes the generation that has so many boxes for each rank.
  void join(const DomainBounds<Real> bounds, std::size_t width) {
    device_.for_each(width * ranks_.count(), [=] ORRERY_KERNEL(std::size_t n) {
      Box<Real>* boxes = bounds.of(n / width);
      const std::size_t k = width + n % width;
      boxes[k] = boxes[2 * k];
      boxes[k].include(boxes[2 * k + 1]);
    });
  }

 private:
  D& device_;
  Ranks& ranks_;
  Links<D>& links_;
  Buffer<D, int> listed_;
  Buffer<D, std::uint64_t> firsts_;
  Buffer<D, std::uint32_t> lengths_;
  Buffer<D, Box<Real>> boxes_;
};

}  // namespace orrery::tree
