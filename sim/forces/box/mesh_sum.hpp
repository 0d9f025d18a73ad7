#pragma once

// Adds up the ranks' meshes of integers, so that every rank has the whole mass on its own.

#include <algorithm>
#include <memory>
#include <vector>

#include "sim/devices/links.hpp"

namespace orrery::box {

/// Each rank sums a slice of the points and hands it round, so it sends under two meshes however
/// many ranks there are. Its functions are public for their kernel lambdas.
template <Device D>
class MeshSum {
 public:
  MeshSum(D& device, Ranks& ranks)
      : device_(device), ranks_(ranks), links_(make_links(device, ranks)) {}

  /// All ranks call this together. It goes in pieces, which bounds the memory of the messages.
  template <class Integer>
  void add_up(Integer* mesh, std::size_t points) {
    constexpr std::size_t most = std::size_t{1} << 22U;
    for (std::size_t first = 0; first < points; first += most)
      add_piece(mesh + first, static_cast<int>(std::min(most, points - first)));
  }

  template <class Integer>
  void add_piece(Integer* piece, int points) {
    const int ranks = ranks_.count(), own = ranks_.own();
    const auto slice_of = [&](int rank) {
      const Part part{rank, ranks};
      return std::span(piece + part.first(points), piece + part.end(points));
    };
    const std::span<Integer> slice = slice_of(own);
    const std::size_t size = slice.size(), others = ranks - 1;
    reserve(received_, others * slice.size_bytes());

    std::vector<std::span<const std::byte>> to_each(ranks);
    std::vector<std::span<std::byte>> from_each(ranks);
    for (int rank = 0; rank < ranks; ++rank) {
      if (rank == own) continue;
      const std::size_t place = rank < own ? rank : rank - 1;
      to_each[rank] = std::as_bytes(slice_of(rank));
      from_each[rank] =
          std::span(received_.data() + place * slice.size_bytes(), slice.size_bytes());
    }
    links_->exchange(to_each, from_each);

    Integer* sums = slice.data();
    const auto* parts = reinterpret_cast<const Integer*>(received_.data());
    device_.for_each(size, [=] ORRERY_KERNEL(std::size_t k) {
      for (std::size_t other = 0; other < others; ++other) sums[k] += parts[other * size + k];
    });

    for (int rank = 0; rank < ranks; ++rank) {
      if (rank == own) continue;
      to_each[rank] = std::as_bytes(slice);
      from_each[rank] = std::as_writable_bytes(slice_of(rank));
    }
    links_->exchange(to_each, from_each);
  }

 private:
  D& device_;
  Ranks& ranks_;
  std::unique_ptr<Links<D>> links_;
  Buffer<D, std::byte> received_;
};

}  // namespace orrery::box
