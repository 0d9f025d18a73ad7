#pragma once

// Locally essential trees (Warren and Salmon 1992). Each rank tells the others where its groups
// lie, and gets from each the part of that rank's tree which those groups could open. In a
// periodic box that is only what lies within the cutoff, and the cells' bounds go with them.

#include <algorithm>
#include <bit>
#include <memory>
#include <numeric>
#include <type_traits>
#include <utility>
#include <vector>

#include "sim/devices/atomic.hpp"
#include "sim/devices/links.hpp"
#include "sim/forces/tree/domain_bounds.hpp"
#include "sim/forces/tree/foreign_tree.hpp"
#include "sim/forces/tree/grid.hpp"
#include "sim/forces/tree/periodic.hpp"
#include "sim/forces/tree/regions.hpp"

namespace orrery::tree {

/// Whether the groups within a box could open a cell.
template <class Real>
struct Opens {
  const Walk<Real>& walk;
  int cell;

  ORRERY_HOST_DEVICE bool operator()(const Box<Real>& groups) const {
    if constexpr (std::is_same_v<Real, float>) {
      if (walk.period > 0) return could_open(walk, cell, groups);
    }
    return walk.reaches[cell].touches(groups);
  }
};

template <Device D, class Real>
class EssentialTrees {
 public:
  EssentialTrees(D& device, Ranks& ranks)
      : device_(device),
        ranks_(ranks),
        links_(make_links(device, ranks)),
        bounds_exchange_(device, ranks, *links_) {}

  /// The same groups' walk through the bodies of all other ranks, but for its output.
  Walk<Real> exchange(const Walk<Real>& own, const Regions& regions) {
    const std::vector<Sizes> sent = pack(own, choose(own, bounds_exchange_.exchange(own, regions)));

    std::vector<Message> notices;
    notices.reserve(sent.size());
    for (const Sizes& sizes : sent) notices.push_back(Message::of(sizes, own.generations));
    std::vector<Sizes> received;
    int generations = 0;
    for (Message& notice : ranks_.exchange(std::move(notices))) {
      received.push_back(notice.next<Sizes>());
      generations = std::max(generations, notice.next<int>());
    }
    pass(sent_cells_, sent, received_cells_, received, &Sizes::cells);
    if (own.period > 0) pass(sent_boxes_, sent, received_boxes_, received, &Sizes::cells);
    pass(sent_bodies_, sent, received_bodies_, received, &Sizes::bodies);
    received.erase(received.begin() + ranks_.own());
    return join(own, received, generations);
  }

  // The rest is public because CUDA allows no kernel lambda in a private function.

  /// A cell that goes to a rank.
  struct Chosen {
    int rank, cell;
    int place;       ///< In that rank's message.
    int first = -1;  ///< There, of its children or bodies, if it can be opened.
  };

  struct Sizes {
    int cells, bodies;
  };

  /// Descends for all ranks at once, a generation at a time. Returns the length of the list.
  int choose(const Walk<Real>& own, const DomainBounds<Real> bounds) {
    std::vector<Chosen> roots;
    std::vector<Sizes> sizes(ranks_.count() + 1, Sizes{1, 0});
    for (int rank = 0; rank < ranks_.count(); ++rank) {
      if (rank != ranks_.own()) roots.push_back({rank, 0, 0});
    }
    int end = sizes.back().cells = static_cast<int>(roots.size());
    upload_to(device_, chosen_, roots);
    Sizes* of_rank = upload_to(device_, sizes_, sizes);
    int* listed = &of_rank[ranks_.count()].cells;
    for (int first = 0; first < end;) {
      const std::size_t room = end + std::size_t{8} * (end - first);
      if (room > chosen_.size()) {
        Buffer<D, Chosen> larger(room + room / 4);
        device_.copy(larger.data(), chosen_.data(), end);
        device_.wait();
        chosen_ = std::move(larger);
      }
      Chosen* list = chosen_.data();
      device_.for_each(
          end - first,
          [=] ORRERY_KERNEL(std::size_t k) {
            Chosen& one = list[first + k];
            const Cell cell = own.cells[one.cell];
            if (!bounds.any(one.rank, Opens<Real>{own, one.cell})) return;
            if (!cell.children.any()) {
              one.first = fetch_add(of_rank[one.rank].bodies, cell.bodies.count);
              return;
            }
            one.first = fetch_add(of_rank[one.rank].cells, cell.children.count());
            Chosen* children = list + fetch_add(*listed, cell.children.count());
            for (int n = 0; n < cell.children.count(); ++n) {
              children[n] = {one.rank, cell.children.first() + n, one.first + n};
            }
          },
          cells_per_task);
      first = std::exchange(end, to_host(device_, listed, 1).front());
    }
    return end;
  }

  /// Returns how much goes to each rank.
  std::vector<Sizes> pack(const Walk<Real>& own, int listed) {
    std::vector<Sizes> sizes = to_host(device_, sizes_.data(), ranks_.count());
    sizes[ranks_.own()] = {};
    std::vector<Sizes> starts{{}};
    for (const Sizes& size : sizes) {
      starts.push_back({starts.back().cells + size.cells, starts.back().bodies + size.bodies});
    }
    reserve(sent_cells_, starts.back().cells);
    reserve(sent_bodies_, starts.back().bodies);
    reserve(sent_boxes_, own.period > 0 ? starts.back().cells : 0);
    Box<Real>* boxes = sent_boxes_.data();
    SentCell<Real>* cells = sent_cells_.data();
    SentBody<Real>* bodies = sent_bodies_.data();
    const Sizes* start = upload_to(device_, sizes_, starts);
    const Chosen* list = chosen_.data();
    device_.for_each(listed, [=] ORRERY_KERNEL(std::size_t k) {
      const Chosen one = list[k];
      const Cell cell = own.cells[one.cell];
      const bool by_body = own.body_softening2 != nullptr;
      Cell sent{{}, {}, cell.far2};
      if (one.first >= 0 && cell.children.any()) {
        sent.children = Children::of(one.first, cell.children.count());
      } else if (one.first >= 0) {
        sent.bodies = {one.first, cell.bodies.count};
      }
      cells[start[one.rank].cells + one.place] = {
          sent, own.reaches[one.cell], own.moments[one.cell],
          by_body ? own.cell_softening[one.cell] : CellSoftening<Real>{}};
      if (own.period > 0) boxes[start[one.rank].cells + one.place] = own.boxes[one.cell];
      for (int n = 0; n < sent.bodies.count; ++n) {
        const int i = cell.bodies.first + n;
        const PointMass<Real> body = own.bodies[i];
        bodies[start[one.rank].bodies + one.first + n] = {body.x, body.y, body.z, body.gm,
                                                          by_body ? own.body_softening2[i] : 0};
      }
    });
    return sizes;
  }

  Walk<Real> join(const Walk<Real>& own, const std::vector<Sizes>& received, int generations) {
    const auto branches = static_cast<int>(received.size());
    std::vector<int> starts(2 * received.size());
    Sizes all{};
    for (int k = 0; k < branches; ++k) {
      starts[k] = std::exchange(all.cells, all.cells + received[k].cells);
      starts[branches + k] = std::exchange(all.bodies, all.bodies + received[k].bodies);
    }
    const int upper = ForeignTree<Real>::upper_cells(branches), count = upper + all.cells;
    require_few_enough(count);
    reserve(cells_, count);
    reserve(reaches_, count);
    reserve(moments_, count);
    reserve(softenings_, count);
    reserve(boxes_, own.period > 0 ? count : 0);
    Box<Real>* boxes = own.period > 0 ? boxes_.data() : nullptr;
    const int* start = upload_to(device_, starts_, starts);
    const int end = own.targets.first + own.targets.count;
    const ForeignTree<Real> tree{
        branches,        start,           start + branches,   end,   cells_.data(),
        reaches_.data(), moments_.data(), softenings_.data(), boxes, received_boxes_.data()};
    const SentCell<Real>* cells = received_cells_.data();
    device_.for_each(count, [=] ORRERY_KERNEL(std::size_t k) {
      const int index = static_cast<int>(k) - upper;
      index < 0 ? tree.set_upper(static_cast<int>(k), cells)
                : tree.set_received(index, cells[index]);
    });

    // The targets keep their places, in front of the others' bodies.
    const bool by_body = own.law != Softening::shared;
    reserve(bodies_, end + all.bodies);
    reserve(softening2_, by_body ? end + all.bodies : 0);
    PointMass<Real>* points = bodies_.data();
    Real* softening2 = by_body ? softening2_.data() : nullptr;
    const SentBody<Real>* bodies = received_bodies_.data();
    device_.for_each(own.targets.count + all.bodies, [=] ORRERY_KERNEL(std::size_t k) {
      const int i = own.targets.first + static_cast<int>(k);
      const SentBody<Real>* sent = i < end ? nullptr : bodies + (i - end);
      points[i] = i < end ? own.bodies[i] : PointMass<Real>{sent->x, sent->y, sent->z, sent->gm};
      if (by_body) softening2[i] = i < end ? own.body_softening2[i] : sent->softening2;
    });

    Walk<Real> walk = own;
    walk.cells = tree.cells;
    walk.reaches = tree.reaches;
    walk.moments = tree.moments;
    walk.cell_softening = tree.softenings;
    walk.boxes = tree.boxes;
    walk.generations = generations + static_cast<int>(std::bit_width(received.size())) / 3 + 1;
    walk.cell_count = count;
    walk.bodies = points;
    walk.first_body = own.targets.first;
    walk.end_body = end + all.bodies;
    walk.body_softening2 = softening2;
    return walk;
  }

 private:
  static constexpr std::size_t cells_per_task = 256;

  template <class T>
  void pass(const Buffer<D, T>& out, const std::vector<Sizes>& sent, Buffer<D, T>& in,
            const std::vector<Sizes>& received, int Sizes::*size) {
    std::vector<std::size_t> to_each(sent.size()), from_each(sent.size());
    std::ranges::transform(sent, to_each.begin(), size);
    std::ranges::transform(received, from_each.begin(), size);
    reserve(in, std::reduce(from_each.begin(), from_each.end()));
    links_->pass(out.data(), to_each, in.data(), from_each);
  }

  D& device_;
  Ranks& ranks_;
  std::unique_ptr<Links<D>> links_;
  DomainBoundsExchange<D, Real> bounds_exchange_;
  Buffer<D, int> starts_;
  Buffer<D, Chosen> chosen_;
  Buffer<D, Sizes> sizes_;  ///< Of each rank's message, and then of the list of the Chosen.
  Buffer<D, SentCell<Real>> sent_cells_, received_cells_;
  Buffer<D, SentBody<Real>> sent_bodies_, received_bodies_;
  Buffer<D, Box<Real>> sent_boxes_, received_boxes_, boxes_;
  Buffer<D, Cell> cells_;
  Buffer<D, Reach<Real>> reaches_;
  Buffer<D, Moments<Real>> moments_;
  Buffer<D, CellSoftening<Real>> softenings_;
  Buffer<D, PointMass<Real>> bodies_;
  Buffer<D, Real> softening2_;
};

}  // namespace orrery::tree
