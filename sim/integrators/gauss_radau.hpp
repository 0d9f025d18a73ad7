#pragma once

// The predictor and corrector that radau15 and the encounters of hybrid share.

#include <algorithm>
#include <array>
#include <utility>

#include "sim/forces/force_term.hpp"

namespace orrery {

/// Gauss-Radau collocation of order 15 (Everhart 1985). Over a step, at the
/// fraction h of it, each acceleration is the polynomial
///   a0 + b0 h + b1 h² + ... + b6 h⁷  =  a0 + g0 h + g1 h(h − h0) + ...
/// The divided differences g are iterated until the polynomial matches the forces at seven nodes.
template <class Real>
struct GaussRadau {
  static constexpr int terms = 7;
  using Row = std::array<Real, terms>;

  struct Node {
    double place;
    Real h;     ///< The place, rounded.
    Row gaps;   ///< To each earlier node.
    Row basis;  ///< The coefficients of h, h² and so on, in the polynomial of its g.
  };

  /// The roots of P₇ + P₈ other than −1, mapped from [−1, 1] to [0, 1].
  static long double place(int n) {
    constexpr std::array<long double, terms> places{
        0.0562625605369221464657L, 0.180240691736892364988L, 0.352624717113169637374L,
        0.547153626330555383001L,  0.734210177215410531523L, 0.88532094683909576809L,
        0.977520613561287501891L};
    return places[n];
  }

  GaussRadau() {
    std::array<long double, terms> product{1};
    for (int n = 0; n < terms; ++n) {
      nodes[n].place = static_cast<double>(place(n));
      nodes[n].h = static_cast<Real>(place(n));
      for (int m = 0; m < n; ++m) nodes[n].gaps[m] = static_cast<Real>(place(n) - place(m));
      std::copy(product.begin(), product.end(), nodes[n].basis.begin());
      for (int m = terms - 1; m >= 0; --m) {
        product[m] = (m > 0 ? product[m - 1] : 0) - place(n) * product[m];
      }
    }
  }

  /// Continues a step's polynomial into the next, which is `ratio` times as long.
  static ORRERY_HOST_DEVICE Row continued(Row b, Real ratio) {
    // Moves the origin to h = 1 by repeated synthetic division.
    for (int pass = 0; pass < terms; ++pass) {
      for (int m = terms - 2; m >= (pass > 0 ? pass - 1 : 0); --m) b[m] += b[m + 1];
    }
    Real power = 1;
    for (int m = 0; m < terms; ++m) b[m] *= (power *= ratio);
    return b;
  }

  /// The g of these b.
  ORRERY_HOST_DEVICE Row differences(Row b) const {
    for (int n = terms - 1; n > 0; --n) {
      for (int m = 0; m < n; ++m) b[m] -= nodes[n].basis[m] * b[n];
    }
    return b;
  }

  /// How far the coordinate has moved at the fraction `h` of a step.
  static ORRERY_HOST_DEVICE Real displacement(const Row& b, Real a0, Real v, Real h, Real dt) {
    Real series = 0;
    ORRERY_UNROLL
    for (int m = terms - 1; m >= 0; --m)
      series = (series + b[m] * (Real(1) / Real((m + 2) * (m + 3)))) * h;
    return (v + (series + a0 / 2) * (h * dt)) * (h * dt);
  }

  static ORRERY_HOST_DEVICE Real velocity_change(const Row& b, Real a0, Real h, Real dt) {
    Real series = 0;
    ORRERY_UNROLL
    for (int m = terms - 1; m >= 0; --m) series = (series + b[m] * (Real(1) / Real(m + 2))) * h;
    return (series + a0) * (h * dt);
  }

  /// The numbers of a step, for `size` coordinates. The terms of `b`, `g` and `last_b` lie `size`
  /// apart.
  struct Arrays {
    std::size_t size;
    Real *x, *v, *a0;  ///< At the start.
    Real *b, *g, *last_b;
    Real* trial;                                     ///< The positions at a node.
    Real* change;                                    ///< Of the last node's g, in the last sweep.
    Real* x_residual;                                ///< What rounding has cut from x.
    Real *trial_v = nullptr, *v_residual = nullptr;  ///< The first is null unless forces need it.

    ORRERY_HOST_DEVICE Row load(const Real* from, std::size_t k) const {
      Row row;
      ORRERY_UNROLL
      for (int m = 0; m < terms; ++m) row[m] = from[m * size + k];
      return row;
    }
    ORRERY_HOST_DEVICE void store(Real* to, std::size_t k, const Row& row) const {
      ORRERY_UNROLL
      for (int m = 0; m < terms; ++m) to[m * size + k] = row[m];
    }
  };

  /// Continues the last step's polynomial into one `ratio` times as long.
  ORRERY_EITHER_SIDE
  template <class M>
  ORRERY_HOST_DEVICE void predict(M& motion, const Arrays s, Real ratio) const {
    const GaussRadau method = *this;
    motion.device.for_each(s.size, [=] ORRERY_KERNEL(std::size_t k) {
      const Row b = continued(s.load(s.last_b, k), ratio);
      s.store(s.b, k, b);
      s.store(s.g, k, method.differences(b));
    });
  }

  /// Fits g and b to the accelerations at each node in turn, which gains some three digits.
  ORRERY_EITHER_SIDE
  template <class M>
  ORRERY_HOST_DEVICE void sweep(M& motion, const Arrays s, Real dt) const {
    for (int n = 0; n < terms; ++n) fit_node<false>(motion, s, dt, n);
  }

  /// The same in `fast` rounding, with the nodes written out so that the arrays can be registers.
  ORRERY_EITHER_SIDE
  template <class M, int... n>
  ORRERY_HOST_DEVICE void sweep(M& motion, const Arrays s, Real dt,
                                std::integer_sequence<int, n...> /*all*/) const {
    (fit_node<true>(motion, s, dt, std::integral_constant<int, n>{}), ...);
  }

  ORRERY_EITHER_SIDE
  template <bool fast, class M, class Index>
  ORRERY_HOST_DEVICE void fit_node(M& motion, const Arrays s, Real dt, Index index) const {
    const Node node = nodes[index];
    const Real h = node.h;
    motion.device.for_each(s.size, [=] ORRERY_KERNEL(std::size_t k) {
      const Real moved = displacement(s.load(s.b, k), s.a0[k], s.v[k], h, dt);
      s.trial[k] = s.x[k] + (moved + s.x_residual[k]);
    });
    if (s.trial_v != nullptr) {
      motion.device.for_each(s.size, [=] ORRERY_KERNEL(std::size_t k) {
        s.trial_v[k] = s.v[k] + (velocity_change(s.load(s.b, k), s.a0[k], h, dt) + s.v_residual[k]);
      });
    }
    const Accelerations<Real> a =
        motion.accelerations(node.place * dt, s.trial, s.trial_v != nullptr ? s.trial_v : s.v);
    motion.device.for_each(s.size, [=] ORRERY_KERNEL(std::size_t k) {
      const int n = index;
      Real *g = s.g + k, *b = s.b + k;
      Real difference = quotient(a[k] - s.a0[k], node.h, fast);
      for (int m = 0; m < n; ++m)
        difference = quotient(difference - g[m * s.size], node.gaps[m], fast);
      const Real change = s.change[k] = difference - g[n * s.size];
      g[n * s.size] = difference;
      for (int m = 0; m <= n; ++m) b[m * s.size] += node.basis[m] * change;
    });
  }

  static ORRERY_HOST_DEVICE Real quotient(Real a, Real b, bool fast) {
    return fast ? a * quick_inverse(b) : a / b;
  }

  std::array<Node, terms> nodes{};
};

}  // namespace orrery
