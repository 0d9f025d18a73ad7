#pragma once

// Newton's law between two bodies, with softening, in each rounding.

#include <bit>
#include <cstddef>

#include "sim/physics/dual.hpp"
#include "sim/physics/rounding.hpp"
#include "sim/physics/spline.hpp"
#include "sim/physics/vec3.hpp"

namespace orrery {

/// The stated order of summation: sources in index order in blocks of this many, and the blocks'
/// sums added in order. The same bits on every device rest on it.
inline constexpr int summation_block = 128;

template <class Number>
struct alignas(16) PointMass {
  using Real = Number;
  static constexpr bool is_split = false;

  Real x, y, z;
  Real gm;  ///< G times the mass.
};

/// A body in mixed precision. Each coordinate is the sum of a high and a low `float` (Dekker 1971),
/// which hold 48 bits. Close bodies' high parts cancel exactly, so their distance keeps its digits.
struct SplitMass : PointMass<float> {
  static constexpr bool is_split = true;

  Vector3<float> low;
};

ORRERY_HOST_DEVICE inline SplitMass split(const PointMass<double>& body) {
  // GCC 12 vectorises a conversion to `float` and back into nothing, so this rounds the bits.
  const auto rounded = [](double x) {
    constexpr std::uint64_t last_bit = std::uint64_t{1} << 29U;
    return std::bit_cast<double>((std::bit_cast<std::uint64_t>(x) + last_bit / 2) &
                                 ~(last_bit - 1));
  };
  const Vec3 high{rounded(body.x), rounded(body.y), rounded(body.z)};
  return {{static_cast<float>(high.x), static_cast<float>(high.y), static_cast<float>(high.z),
           static_cast<float>(body.gm)},
          vector_cast<float>(Vec3{body.x, body.y, body.z} - high)};
}

/// Calls `use` with the kind of body that a kernel is to be compiled for.
template <class Real, class Use>
auto with_point(bool is_split, const Use& use) {
  if constexpr (sizeof(Real) == 4) {
    if (is_split) return use(SplitMass{});
  }
  return use(PointMass<Real>{});
}

/// Fills out tiles. With no mass it pulls nothing, and no body is scaled to stand on it.
template <class Point, class Real = typename Point::Real>
ORRERY_HOST_DEVICE constexpr Point absent_body() {
  return {PointMass<Real>{Real(1.37e9), Real(1.41e9), Real(1.73e9), 0}};
}

/// So that a body's pull on itself is 0 and not NaN. In the engine's units, its power −3/2 is
/// finite, and it is a normal `float`.
template <class Real>
ORRERY_HOST_DEVICE Real never_zero(Real softening2) {
  constexpr auto least = static_cast<Real>(sizeof(Real) == 4 ? 1e-23 : 1e-37);
  return softening2 > least ? softening2 : least;
}

/// For the pair terms of mixed precision, in which the least length of double would be too short.
ORRERY_HOST_DEVICE inline float narrowed_softening2(double softening2) {
  return softening2 > 0 ? never_zero(static_cast<float>(softening2)) : 0;
}

/// In one instruction on either device; on a CPU std::fmax would be a call.
template <class Real>
ORRERY_HOST_DEVICE Real greater(Real a, Real b) {
#ifdef __CUDA_ARCH__
  return std::fmax(a, b);
#else
  return a > b ? a : b;
#endif
}

/// The pair law's softening, which kernels are compiled for: Plummer's law with one length for
/// all bodies, or with the larger of the pair's two, or the spline with the larger of the two.
enum class Softening : std::uint8_t { shared, by_body, spline };

template <Softening law, class Real>
ORRERY_HOST_DEVICE Real pair_softening2(Real of_target, [[maybe_unused]] Real of_source) {
  if constexpr (law == Softening::shared) {
    return of_target;
  } else {
    return greater(of_source, of_target);
  }
}

template <Softening law>
using SofteningConstant = std::integral_constant<Softening, law>;

/// Calls `use` with the law as a compile-time constant, for kernels that lack the spline.
template <class Use>
auto with_plummer_softening(Softening law, Use use) {
  return law == Softening::shared ? use(SofteningConstant<Softening::shared>{})
                                  : use(SofteningConstant<Softening::by_body>{});
}

/// Calls `use` with the law as a compile-time constant.
template <class Use>
auto with_softening(Softening law, Use use) {
  return law == Softening::spline ? use(SofteningConstant<Softening::spline>{})
                                  : with_plummer_softening(law, use);
}

/// Bodies as a force kernel sees them. Those with mass come first, and they alone are sources.
template <class Real>
struct Bodies {
  const Real* position;  ///< Every x, then every y, then every z.
  const Real* gm;
  int count;
  int sources;
  Real softening2;
  const Real* softening2_by_body = nullptr;  ///< Replaces `softening2` where the lengths differ.
  /// In open space the spline always takes `softening2_by_body`, so kernels have one form for it.
  SofteningLaw softening_law = SofteningLaw::plummer;
  const Real* low =
      nullptr;      ///< Only in mixed precision: SplitMass::low, laid out like `position`.
  Real period = 0;  ///< The side of a periodic box.

  ORRERY_HOST_DEVICE Softening law() const {
    if (softening2_by_body == nullptr) return Softening::shared;
    return softening_law == SofteningLaw::spline ? Softening::spline : Softening::by_body;
  }
  /// 0 for an absent body.
  template <Softening law>
  ORRERY_HOST_DEVICE Real softening2_of([[maybe_unused]] int i) const {
    if constexpr (law == Softening::shared) {
      return softening2;
    } else {
      return i < count ? softening2_by_body[i] : 0;
    }
  }
  template <Softening law>
  ORRERY_HOST_DEVICE Real softening2_of_pair(int i, int j) const {
    return pair_softening2<law>(softening2_of<law>(i), softening2_of<law>(j));
  }
  ORRERY_HOST_DEVICE Real softening2_of_pair(int i, int j) const {
    return law() == Softening::shared ? softening2 : softening2_of_pair<Softening::by_body>(i, j);
  }
  /// The pair's potential is Newton's at this squared distance, when they lie `d` apart.
  ORRERY_HOST_DEVICE double potential_distance2_of_pair(int i, int j, const Vec3& d) const {
    return potential_distance2<double>(softening_law, dot(d, d), softening2_of_pair(i, j));
  }

  ORRERY_HOST_DEVICE const Real* axis(int which) const {
    return position + static_cast<std::size_t>(which) * count;
  }
  ORRERY_HOST_DEVICE PointMass<Real> operator[](int i) const {
    return {axis(0)[i], axis(1)[i], axis(2)[i], gm[i]};
  }
  template <class Point>
  ORRERY_HOST_DEVICE Point at(int i) const {
    if constexpr (Point::is_split) {
      const std::size_t stride = count;
      return {(*this)[i], {low[i], low[stride + i], low[2 * stride + i]}};
    } else {
      return (*this)[i];
    }
  }
  template <class Point = PointMass<Real>>
  ORRERY_HOST_DEVICE Point source_or_absent(int i) const {
    return i < sources ? at<Point>(i) : absent_body<Point>();
  }
};

/// From 0 up to the period, which it never is.
template <class Real>
ORRERY_HOST_DEVICE Real within_period(Real x, Real period) {
  const Real wrapped = x - period * std::floor(x / period);
  return wrapped < 0 || wrapped >= period ? 0 : wrapped;
}

/// Element `i` of `count` vectors that are laid out like Bodies::position.
template <class Real>
ORRERY_HOST_DEVICE Vector3<Real> load_vector(const Real* axes, std::size_t count, std::size_t i) {
  return {axes[i], axes[count + i], axes[2 * count + i]};
}

template <class Real>
ORRERY_HOST_DEVICE void store_vector(Real* axes, std::size_t count, std::size_t i,
                                     const Vector3<Real>& value) {
  axes[i] = value.x;
  axes[count + i] = value.y;
  axes[2 * count + i] = value.z;
}

#ifdef __CUDACC__
__device__ inline float estimate_inverse_sqrt(float x) {
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

__device__ inline double estimate_inverse_sqrt(double x) {
  asm("rsqrt.approx.ftz.f64 %0, %0;" : "+d"(x));
  return x;
}

__device__ inline float estimate_inverse(float x) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

__device__ inline double estimate_inverse(double x) {
  asm("rcp.approx.ftz.f64 %0, %0;" : "+d"(x));
  return x;
}
#endif

/// 1/x to the precision's accuracy, by the quickest means.
template <class Real>
ORRERY_HOST_DEVICE Real quick_inverse(Real x) {
#ifdef __CUDA_ARCH__
  const Real y = estimate_inverse(x);
  const Real e = std::fma(-x, y, Real(1));
  return std::fma(y, sizeof(Real) == 4 ? e : std::fma(e, e, e), y);
#else
  return 1 / x;
#endif
}

/// 1/r to the precision's accuracy, by the quickest means.
template <class Real>
ORRERY_HOST_DEVICE Real inverse_distance(Real r2) {
#ifdef __CUDA_ARCH__
  const Real y = estimate_inverse_sqrt(r2);
  if constexpr (sizeof(Real) == 4) {
    return y;
  } else {
    const Real e = std::fma(-r2, y * y, 1.0);
    return std::fma(y * e, std::fma(e, 0.375, 0.5), y);
  }
#else
  return 1 / std::sqrt(r2);
#endif
}

/// 1/r³ from r².
template <Rounding mode, class Real>
ORRERY_HOST_DEVICE Real inverse_cube(Real r2) {
#ifdef __CUDA_ARCH__
  if constexpr (mode == Rounding::fast) {
    const Real y = estimate_inverse_sqrt(r2);
    const Real y2 = y * y;
    if constexpr (sizeof(Real) == 4) {
      return y2 * y;
    } else {
      // The estimate has 20 bits; the series of (1 − e)^(−3/2) supplies the rest.
      const Real e = std::fma(-r2, y2, 1.0);
      return y2 * y * std::fma(e, std::fma(e, 1.875, 1.5), 1.0);
    }
  }
#endif
  using std::sqrt;
  return Real(1) / (r2 * sqrt(r2));
}

namespace dual {

// The slopes of these need no second root.

ORRERY_HOST_DEVICE inline Dual<double> inverse_distance(Dual<double> r2) {
  const double y = orrery::inverse_distance(r2.value);
  return {y, -0.5 * y * y * y * r2.slope};
}

template <Rounding mode>
ORRERY_HOST_DEVICE Dual<double> inverse_cube(Dual<double> r2) {
  const double y = orrery::inverse_cube<mode>(r2.value);
  return {y, -1.5 * y * (quick_inverse(r2.value) * r2.slope)};
}

}  // namespace dual

template <class Real>
ORRERY_HOST_DEVICE Vector3<Real> separation(const PointMass<Real>& from,
                                            const PointMass<Real>& to) {
  return {to.x - from.x, to.y - from.y, to.z - from.z};
}

ORRERY_HOST_DEVICE inline Vector3<float> separation(const SplitMass& from, const SplitMass& to) {
  return separation<float>(from, to) + (to.low - from.low);
}

template <Rounding mode, class Real>
ORRERY_HOST_DEVICE Real softened_distance2(const Vector3<Real>& d, Real softening2) {
  return multiply_add<mode>(d.z, d.z,
                            multiply_add<mode>(d.y, d.y, multiply_add<mode>(d.x, d.x, softening2)));
}

template <Rounding mode, class Real>
ORRERY_HOST_DEVICE void add_scaled(Vector3<Real>& sum, const Vector3<Real>& d, Real weight) {
  sum = {multiply_add<mode>(d.x, weight, sum.x), multiply_add<mode>(d.y, weight, sum.y),
         multiply_add<mode>(d.z, weight, sum.z)};
}

/// The spline's r². In `fast` rounding it is never 0, so that r can be had from 1/r.
template <Rounding mode, class Real>
ORRERY_HOST_DEVICE Real unsoftened_distance2(const Vector3<Real>& d) {
  return softened_distance2<mode>(d, mode == Rounding::fast ? never_zero(Real(0)) : 0);
}

/// What replaces 1/r³ under the spline of radius h, in `fast` rounding.
template <class Real>
ORRERY_HOST_DEVICE Real fast_spline_cube(Real r2, Real h2) {
  const Real inverse_r = inverse_distance(r2), inverse_h = inverse_distance(h2);
  return Spline<Real>(r2 * inverse_r * inverse_h)
      .inverse_cube(inverse_r * inverse_r * inverse_r, inverse_h * inverse_h * inverse_h);
}

/// What replaces 1/r³ for a pair that lies `d` apart. Under Plummer's law it is (r² + ε²)^−1.5.
template <Rounding mode, Softening law, class Real>
ORRERY_HOST_DEVICE Real pair_inverse_cube(const Vector3<Real>& d, Real softening2) {
  if constexpr (law != Softening::spline) {
    return inverse_cube<mode>(softened_distance2<mode>(d, softening2));
  } else {
    const Real r2 = unsoftened_distance2<mode>(d), h2 = spline_radius2(softening2);
    if (!(r2 < h2)) return inverse_cube<mode>(r2);
    if constexpr (mode == Rounding::fast) {
      return fast_spline_cube(r2, h2);
    } else {
      return exact_spline_cube<mode>(r2, h2);
    }
  }
}

/// What replaces 1/r in that pair's potential, in `fast` rounding.
template <Softening law, class Real>
ORRERY_HOST_DEVICE Real pair_inverse_distance(const Vector3<Real>& d, Real softening2) {
  if constexpr (law != Softening::spline) {
    return inverse_distance(softened_distance2<Rounding::fast>(d, softening2));
  } else {
    const Real r2 = unsoftened_distance2<Rounding::fast>(d), h2 = spline_radius2(softening2);
    const Real inverse_r = inverse_distance(r2);
    if (!(r2 < h2)) return inverse_r;
    const Real inverse_h = inverse_distance(h2);
    return Spline<Real>(r2 * inverse_r * inverse_h).inverse_distance(inverse_r, inverse_h);
  }
}

/// The pair law. These operations, in this order, define the exact rounding modes.
template <Rounding mode, Softening law = Softening::shared, class Real, class Point>
ORRERY_HOST_DEVICE void add_pull(Vector3<Real>& sum, const Point& target, const Point& source,
                                 Real softening2) {
  const Vector3<Real> d = separation(target, source);
  add_scaled<mode>(sum, d, source.gm * pair_inverse_cube<mode, law>(d, softening2));
}

/// The plain loop: one body's acceleration, in the stated order of summation.
template <Rounding mode, Softening law, class Real>
ORRERY_HOST_DEVICE Vector3<Real> direct_sum(const Bodies<Real>& bodies, int i) {
  const PointMass<Real> target = bodies[i];
  Vector3<Real> total;
  for (int first = 0; first < bodies.sources; first += summation_block) {
    const int end =
        first + summation_block < bodies.sources ? first + summation_block : bodies.sources;
    Vector3<Real> block;
    for (int j = first; j < end; ++j) {
      if (j == i) continue;
      add_pull<mode, law>(block, target, bodies[j], bodies.template softening2_of_pair<law>(i, j));
    }
    total += block;
  }
  return total;
}

}  // namespace orrery
