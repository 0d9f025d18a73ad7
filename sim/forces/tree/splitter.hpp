#pragma once

// Finds all of a tree's cells at once from the sorted keys, with no pass for each generation. A
// cell splits at the first digit where its keys differ, so none has an only child.

#include <bit>

#include "sim/devices/atomic.hpp"
#include "sim/forces/tree/cells.hpp"
#include "sim/forces/tree/grid.hpp"
#include "sim/forces/tree/regions.hpp"

namespace orrery::tree {

/// What suits a device's walk.
struct Shape {
  int leaf;   ///< A cell with more bodies is split.
  int group;  ///< The most bodies that walk together.
  /// Groups are cut from cells of up to this many bodies. A group from a wider region might span a
  /// dense one, and would open every cell in it.
  int region;
  /// The bodies that could be walked in the time that even the smallest build takes.
  int least_build;
};

/// Each goes on with the digits of its index, so that bodies with one key can be split too.
struct SortedKeys {
  const std::uint64_t* keys;
  int count;

  /// The level of the smallest cell that holds both, or −1 if there is no `other`.
  ORRERY_HOST_DEVICE int shared(int one, std::int64_t other) const {
    if (other < 0 || other >= count) return -1;
    const int level = shared_levels(keys[one], keys[other]);
    return level < levels ? level : levels + shared_levels(one, other);
  }

  ORRERY_HOST_DEVICE int digit(int index, int level) const {
    const std::uint64_t digits = level < levels ? keys[index] : index;
    return static_cast<int>(digits >> 3 * (levels - 1 - level % levels) & 7U);
  }
};

struct Tally {
  int cells, groups, beginnings;
  unsigned long long split_levels;  ///< A bit for each level at which some cell splits.

  /// No fewer than the tree has.
  int generations() const { return std::popcount(split_levels) + 1; }
};

struct Splitter {
  Shape shape;
  SortedKeys keys;
  Cell* cells;
  int room;             ///< For cells. Those beyond it are only counted.
  int* beginnings;      ///< The bodies with which some cell begins that must be split.
  Children* outermost;  ///< Of the largest cell that begins with each body, if it is split.
  Range* groups;
  Tally* tally;

  ORRERY_HOST_DEVICE void make_root() const {
    *tally = {1, 0, 0, 0};
    cells[0] = {{0, keys.count}};
    if (keys.count <= shape.region) cut_groups({0, keys.count}, shape.group, groups, tally->groups);
  }

  /// Few bodies are listed, so that the threads that split all have work.
  ORRERY_HOST_DEVICE void list_if_beginning(int body) const {
    if (keys.shared(body, std::int64_t{body} + shape.leaf) <= keys.shared(body, body - 1)) return;
    beginnings[fetch_add(tally->beginnings, 1)] = body;
  }

  /// Splits the cells that begin with a listed body. Each is the first child of the next larger
  /// one.
  ORRERY_HOST_DEVICE void split_from(int listed) const {
    if (listed >= tally->beginnings) return;
    const int first = beginnings[listed], outside = keys.shared(first, first - 1);
    int level = keys.shared(first, first + shape.leaf);
    Children children;
    for (int end = first + shape.leaf + 1; level > outside; level = keys.shared(first, end)) {
      end = end_of(first, end, level);
      children = split({first, end - first}, level, children);
    }
    outermost[first] = children;
  }

  /// Once all are split.
  ORRERY_HOST_DEVICE Children link(int index) const {
    Cell& cell = cells[index];
    if (cell.bodies.count > shape.leaf && !cell.children.any()) {
      cell.children = outermost[cell.bodies.first];
    }
    return cell.children;
  }

 private:
  /// Of the cell at `level` that reaches from `first` to `end` at least.
  ORRERY_HOST_DEVICE int end_of(int first, int end, int level) const {
    std::int64_t stride = 16;
    while (keys.shared(first, end + stride - 1) >= level) stride *= 4;
    while ((stride /= 2) > 0) {
      if (keys.shared(first, end + stride - 1) >= level) end += static_cast<int>(stride);
    }
    return end;
  }

  ORRERY_HOST_DEVICE Children split(Range all, int level, Children of_first_child) const {
    int start[9];
    find_octants(all, level, start);
    int count = 0;
    ORRERY_UNROLL
    for (int k = 0; k < 8; ++k) count += start[k + 1] > start[k] ? 1 : 0;
    const int first = fetch_add(tally->cells, count);
    if (first > room - count) return {};
    set_bits(tally->split_levels, 1ULL << level);
    int next = first;
    ORRERY_UNROLL
    for (int k = 0; k < 8; ++k) {
      const Range child{start[k], start[k + 1] - start[k]};
      if (child.count == 0) continue;
      cells[next++] = {child, child.first == all.first ? of_first_child : Children{}};
      if (all.count > shape.region && child.count <= shape.region) {
        cut_groups(child, shape.group, groups, tally->groups);
      }
    }
    return Children::of(first, count);
  }

  /// Seven binary searches side by side, so that their loads overlap.
  ORRERY_HOST_DEVICE void find_octants(Range all, int level, int (&start)[9]) const {
    ORRERY_UNROLL
    for (int k = 0; k < 8; ++k) start[k] = all.first;
    start[8] = all.first + all.count;
    for (int left = all.count; left > 0; left /= 2) {
      ORRERY_UNROLL
      for (int k = 1; k < 8; ++k) {
        start[k] += keys.digit(start[k] + left / 2, level) < k ? left - left / 2 : 0;
      }
    }
  }
};

}  // namespace orrery::tree
