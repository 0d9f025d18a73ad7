#pragma once

// Joins the branches that the other ranks have sent into one tree: see essential_trees.hpp. Its
// first cells are always opened, the branches' roots follow them, and then come all other cells.

#include "sim/devices/selection.hpp"
#include "sim/forces/tree/cells.hpp"

namespace orrery::tree {

template <class Real>
struct SentCell {
  Cell cell;  ///< Its children and bodies are numbered within its branch.
  Reach<Real> reach;
  Moments<Real> moments;
  CellSoftening<Real> softening;
};

template <class Real>
struct SentBody {
  Real x, y, z, gm, softening2;
};

template <class Real>
struct ForeignTree {
  int branches;
  const int *cell_starts, *body_starts;  ///< Of each branch, in what was received.
  int first_body;                        ///< Where the received bodies go.
  Cell* cells;
  Reach<Real>* reaches;
  Moments<Real>* moments;
  CellSoftening<Real>* softenings;
  // Only a periodic tree has these.
  Box<Real>* boxes;
  const Box<Real>* received_boxes;

  /// Cell k of them has the children from 8k + 1 on.
  static ORRERY_HOST_DEVICE int upper_cells(int branches) { return (branches + 5) / 7; }

  ORRERY_HOST_DEVICE void set_upper(int index, const SentCell<Real>* received) const {
    const int first = 8 * index + 1, left = upper_cells(branches) + branches - first;
    set(index, {{{}, Children::of(first, left < 8 ? left : 8)}, {0, 0, 0, INFINITY}});
    if (boxes == nullptr) return;
    // The walk in a box reads these even of a cell that it must open.
    Box<Real> all;
    Real& softest = softenings[index].most;
    for (int branch = 0; branch < branches; ++branch) {
      all.include(received_boxes[cell_starts[branch]]);
      softest = greater(softest, received[cell_starts[branch]].softening.most);
    }
    boxes[index] = all;
  }

  ORRERY_HOST_DEVICE void set_received(int k, SentCell<Real> sent) const {
    const int branch = count_below(cell_starts, branches, k + 1) - 1;
    const int upper = upper_cells(branches);
    const int shift = upper + branches + cell_starts[branch] - branch - 1;
    Children& children = sent.cell.children;
    if (children.any()) children = Children::of(children.first() + shift, children.count());
    sent.cell.bodies.first += first_body + body_starts[branch];
    const int own = k - cell_starts[branch];
    const int index = own == 0 ? upper + branch : shift + own;
    set(index, sent);
    if (boxes != nullptr) boxes[index] = received_boxes[k];
  }

 private:
  ORRERY_HOST_DEVICE void set(int index, const SentCell<Real>& one) const {
    cells[index] = one.cell;
    reaches[index] = one.reach;
    moments[index] = one.moments;
    softenings[index] = one.softening;
  }
};

}  // namespace orrery::tree
