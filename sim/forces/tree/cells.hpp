#pragma once

// What a walk sees of the tree (Barnes and Hut 1986): cells with their quadrupoles, and groups of
// neighbouring bodies that share one list of interactions (Barnes 1990).

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "sim/physics/gravity.hpp"

namespace orrery::tree {

inline constexpr int largest_leaf = 32;

/// The error that one cell may bring into an Expansion, as a share of the pull round it. It leaves
/// the errors of galaxies and clusters about as the cells' quadrupoles make them.
template <class Real>
ORRERY_HOST_DEVICE Real expansion_tolerance(Real theta) {
  return Real(1.3e-3) * theta * theta * theta * theta * theta;
}

/// Bodies that are consecutive in key order.
struct alignas(8) Range {
  int first, count;
};

/// Up to eight consecutive cells, in one word.
struct Children {
  /// The word has room for the numbers below this.
  static constexpr int most_cells = 1 << 29;

  std::uint32_t word = 0;

  static ORRERY_HOST_DEVICE Children of(int first, int count) {
    return {8 * static_cast<std::uint32_t>(first) + static_cast<std::uint32_t>(count - 1)};
  }
  ORRERY_HOST_DEVICE bool any() const { return word != 0; }
  ORRERY_HOST_DEVICE int first() const { return static_cast<int>(word / 8); }
  ORRERY_HOST_DEVICE int count() const { return static_cast<int>(word % 8) + 1; }
};

struct alignas(16) Cell {
  Range bodies;
  Children children;
  /// It may go into the Expansion of a group at a distance r where r² (r / radius)⁴ is above this.
  float far2;
};

template <class Real>
struct Box {
  Vector3<Real> low{INFINITY, INFINITY, INFINITY}, high{-INFINITY, -INFINITY, -INFINITY};

  ORRERY_HOST_DEVICE void include(const Box& other) {
    const auto least = [](Real a, Real b) { return b < a ? b : a; };
    const auto most = [](Real a, Real b) { return b > a ? b : a; };
    low = {least(low.x, other.low.x), least(low.y, other.low.y), least(low.z, other.low.z)};
    high = {most(high.x, other.high.x), most(high.y, other.high.y), most(high.z, other.high.z)};
  }

  /// The box round those of all the threads of a Team.
  template <class Lanes>
  ORRERY_HOST_DEVICE Box over() const {
    return {{Lanes::least(low.x), Lanes::least(low.y), Lanes::least(low.z)},
            {Lanes::greatest(high.x), Lanes::greatest(high.y), Lanes::greatest(high.z)}};
  }

  ORRERY_HOST_DEVICE Vector3<Real> middle() const { return low + (high - low) / 2; }
  ORRERY_HOST_DEVICE Real longest_side() const {
    return std::max(std::max(high.x - low.x, high.y - low.y), high.z - low.z);
  }
};

/// A cell is opened for whatever lies within a radius of its centre of mass: see opening.hpp.
template <class Real>
struct alignas(16) Reach {
  Real x, y, z;
  Real radius2;  ///< Negative for a cell without mass.

  ORRERY_HOST_DEVICE bool touches(const Box<Real>& box) const {
    const auto gap = [](Real at, Real low, Real high) {
      return greater(greater(low - at, at - high), Real(0));
    };
    const Vector3<Real> d{gap(x, box.low.x, box.high.x), gap(y, box.low.y, box.high.y),
                          gap(z, box.low.z, box.high.z)};
    return softened_distance2<Rounding::fast>(d, Real(0)) <= radius2;
  }
};

/// Q = 3 Σ Gm d dᵀ about the centre of mass. Softening makes its trace count, so that stays in.
template <class Real>
struct alignas(alignof(Real) > 16 ? alignof(Real) : 16) Moments {
  Real gm, half_trace, xx, xy, xz, yy, yz, zz;
};

/// Of the squared softening lengths of a cell's bodies with mass. The cell pulls with their mean,
/// weighted by mass, which is right to first order in their differences.
template <class Real>
struct CellSoftening {
  Real mean, least, most;
};

enum class Field { acceleration, potential };

template <class Real>
struct Walk {
  const PointMass<Real>* bodies;  ///< In key order.
  const std::uint32_t* slots;     ///< Where each of them belongs in `out`.
  int count;
  const Cell* cells;  ///< The root is first.
  const Reach<Real>* reaches;
  const Moments<Real>* moments;
  int generations;
  const Range* groups;
  int group_count;
  Real softening2;
  /// Accelerations, laid out like Bodies::position; for a potential, each body's Gm Σ Gm / r.
  Real* out;
  // These two replace `softening2` where the lengths differ.
  const Real* body_softening2;
  const CellSoftening<Real>* cell_softening;
  Range targets;  ///< The bodies that the groups are cut from.
  Real theta;
  Softening law;
  int cell_count;
  int first_body, end_body;  ///< Of all that `bodies` holds.
  // Only in mixed precision: SplitMass::low of the bodies and the cells, and what replaces `out`.
  const PointMass<Real>*body_low = nullptr, *cell_low = nullptr;
  double* wide_out = nullptr;
  // Only a walk in a box reads these.
  const Box<Real>* boxes = nullptr;
  Real period = 0;

  template <class Point>
  ORRERY_HOST_DEVICE Point body(int index) const {
    return joined<Point>(bodies[index], body_low, index);
  }
  template <class Point>
  ORRERY_HOST_DEVICE Point centre_of_cell(int index) const {
    const Reach<Real> at = reaches[index];
    return joined<Point>({at.x, at.y, at.z}, cell_low, index);
  }
  template <class Point>
  static ORRERY_HOST_DEVICE Point joined(const PointMass<Real>& high, const PointMass<Real>* lows,
                                         int index) {
    if constexpr (Point::is_split) {
      const PointMass<Real> low = lows[index];
      return {high, {low.x, low.y, low.z}};
    } else {
      return high;
    }
  }

  /// Puts out the result for the body at `index`; for a potential, that is in sum.x.
  template <Field field, class Point>
  ORRERY_HOST_DEVICE void write(int index, const Vector3<Real>& sum) const {
    const auto write_to = [&](auto* results) {
      using Result = std::remove_pointer_t<decltype(results)>;
      if (field == Field::potential) {
        results[slots[index]] = bodies[index].gm * sum.x;
      } else {
        store_vector(results, count, slots[index], vector_cast<Result>(sum));
      }
    };
    if constexpr (Point::is_split) {
      write_to(wide_out);
    } else {
      write_to(out);
    }
  }

  template <Softening law>
  ORRERY_HOST_DEVICE Real softening2_of_body(int index) const {
    return law == Softening::shared ? softening2 : body_softening2[index];
  }
  template <Softening law>
  ORRERY_HOST_DEVICE Real softening2_of_cell(int index) const {
    return law == Softening::shared ? softening2 : cell_softening[index].mean;
  }

  // For a walk that is not compiled for each law.
  ORRERY_HOST_DEVICE Real softening2_of_body(int index) const {
    return law == Softening::shared ? softening2 : body_softening2[index];
  }
  ORRERY_HOST_DEVICE CellSoftening<Real> softening_of_cell(int index) const {
    return law == Softening::shared ? CellSoftening<Real>{softening2, softening2, softening2}
                                    : cell_softening[index];
  }
};

/// What a group measures places from when it chooses and expands cells. Split bodies take one of
/// the group, since one `float` would blur a small group far from the origin. Others need none.
template <class Point>
struct GroupOrigin {
  using Real = typename Point::Real;

  Point origin;

  ORRERY_HOST_DEVICE Vector3<Real> place_of(const Point& at) const {
    if constexpr (Point::is_split) return separation(origin, at);
    return {at.x, at.y, at.z};
  }

  ORRERY_HOST_DEVICE Reach<Real> reach_of(const Walk<Real>& walk, int index) const {
    const Vector3<Real> at = place_of(walk.template centre_of_cell<Point>(index));
    return {at.x, at.y, at.z, walk.reaches[index].radius2};
  }

  /// Allows for the rounding of those places, so that no cell is taken whole by a body of its own.
  ORRERY_HOST_DEVICE Box<Real> widened(const Box<Real>& box) const {
    if constexpr (!Point::is_split) return box;
    const Real far = std::abs(origin.x) + std::abs(origin.y) + std::abs(origin.z);
    const Real margin = Real(0x1p-21) * box.longest_side() + Real(0x1p-46) * far;
    const Vector3<Real> by{margin, margin, margin};
    return {box.low - by, box.high + by};
  }
};

/// Q e and eᵀ Q e, where e = d / r². That keeps every term within the range of `float`.
template <class Number>
struct QuadrupoleProducts {
  Vector3<Number> qe;
  Number eqe;

  static ORRERY_HOST_DEVICE QuadrupoleProducts of(const Moments<Number>& q,
                                                  const Vector3<Number>& d,
                                                  const Number& inverse_r2) {
    using std::fma;
    const Number x = d.x * inverse_r2, y = d.y * inverse_r2, z = d.z * inverse_r2;
    const Vector3<Number> qe{fma(q.xx, x, fma(q.xy, y, q.xz * z)),
                             fma(q.xy, x, fma(q.yy, y, q.yz * z)),
                             fma(q.xz, x, fma(q.yz, y, q.zz * z))};
    return {qe, fma(qe.x, x, fma(qe.y, y, qe.z * z))};
  }
};

/// Adds a whole cell's field; a potential goes to sum.x. `d` leads from the target to the centre of
/// mass.
template <Field field, class Real>
ORRERY_HOST_DEVICE void add_cell(Vector3<Real>& sum, const Vector3<Real>& d, const Moments<Real>& q,
                                 Real inverse_r) {
  using std::fma;
  const Real inverse_r2 = inverse_r * inverse_r;
  const auto [qe, eqe] = QuadrupoleProducts<Real>::of(q, d, inverse_r2);
  if constexpr (field == Field::potential) {
    sum.x += inverse_r * (q.gm + eqe / 2 - q.half_trace * inverse_r2 * Real(1.0 / 3));
  } else {
    const Real radial = fma(Real(2.5), eqe, fma(-q.half_trace, inverse_r2, q.gm));
    add_scaled<Rounding::fast>(
        sum, {fma(radial, d.x, -qe.x), fma(radial, d.y, -qe.y), fma(radial, d.z, -qe.z)},
        inverse_r * inverse_r2);
  }
}

/// The same within the spline's radius h. The quadrupole is softened too, so a cell need not be
/// opened for lying that near. `Number` may be a vector of targets.
template <Field field, class Number>
ORRERY_HOST_DEVICE void add_spline_cell(Vector3<Number>& sum, const Vector3<Number>& d,
                                        const Moments<Number>& q, const Number& r2,
                                        const Number& inverse_r, const Number& inverse_h) {
  using std::fma;
  const Number inverse_r2 = inverse_r * inverse_r, inverse_r3 = inverse_r * inverse_r2;
  const Number inverse_h3 = inverse_h * inverse_h * inverse_h;
  const QuadrupoleProducts<Number> products = QuadrupoleProducts<Number>::of(q, d, inverse_r2);
  const Spline<Number> spline(r2 * inverse_r * inverse_h);
  const Number g = spline.inverse_cube(inverse_r3, inverse_h3);
  const Number g2 = spline.tidal_cube(inverse_r3, inverse_h3);
  if constexpr (field == Field::potential) {
    sum.x =
        sum.x + fma(q.gm, spline.inverse_distance(inverse_r, inverse_h),
                    fma(products.eqe * Number(0.5), g2 * r2, q.half_trace * Number(-1.0 / 3) * g));
  } else {
    const Number g3 = spline.quadrupole_cube(inverse_r3, inverse_h3);
    const Number radial =
        fma(products.eqe * Number(2.5), g3, fma(-q.half_trace * inverse_r2, g2, q.gm * g));
    sum.x = fma(radial, d.x, fma(-g2, products.qe.x, sum.x));
    sum.y = fma(radial, d.y, fma(-g2, products.qe.y, sum.y));
    sum.z = fma(radial, d.z, fma(-g2, products.qe.z, sum.z));
  }
}

}  // namespace orrery::tree
