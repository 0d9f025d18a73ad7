#pragma once

// The parts of a Wisdom-Holman step, for bodies in columns. They use exactly rounded operations in
// a stated order, so their bits are the same on every device, and in one thread of an ensemble.

#include "sim/devices/one_thread.hpp"
#include "sim/forces/force_term.hpp"
#include "sim/integrators/planetary/coordinates.hpp"
#include "sim/physics/kepler.hpp"

namespace orrery::planetary {

/// Adds up blocks of terms, each in order. A GPU has the loads of so many terms `in_flight`.
template <class Total, class Term, int in_flight>
struct BlockSums {
  Term term;
  std::size_t count, size;
  Total* sums;

  ORRERY_KERNEL void operator()(std::size_t block) const {
    Total sum;
    const std::size_t end = count < (block + 1) * size ? count : (block + 1) * size;
#ifdef __CUDA_ARCH__
#pragma unroll(in_flight)
#endif
    for (std::size_t i = block * size; i < end; ++i) sum += term(i);
    sums[block] = sum;
  }
};

/// The functions are public because CUDA allows no kernel lambda in a private one.
template <class Executor, class Number>
struct Operators {
  using Real = Plain<Number>;
  using Vector = Vector3<Number>;
  using Total = Vector3<Wide<Number>>;

  static constexpr int in_flight = std::is_same_v<Executor, OneThread> ? 1 : 8;

  Executor* device = nullptr;
  Coordinates<Number> coordinates;
  Rounding rounding = Rounding::fast;
  Total* room = nullptr;  ///< For two sums, each of `room_for_sum`.

  static constexpr std::size_t room_for_sum(std::size_t count) {
    return count <= summation_block ? 1 : count / summation_block + 2;
  }

  ORRERY_EITHER_SIDE
  ORRERY_HOST_DEVICE ORRERY_NOINLINE void from_inertial(Phase<Real> inertial,
                                                        Phase<Real> phase) const {
    const Coordinates<Number> at = coordinates;
    const Total *centre = mean_offset(0, inertial.x), *drift = mean_offset(1, inertial.v);
    device->for_each(at.count, [=] ORRERY_KERNEL(std::size_t i) {
      const Vector central_x = at.load(inertial.x, at.central);
      at.store(phase.x, i,
               i == at.central ? central_x + vector_cast<Number>(*centre)
                               : at.load(inertial.x, i) - central_x);
      at.store(phase.v, i, stored(at, inertial.v, i, *drift));
    });
  }

  ORRERY_EITHER_SIDE
  ORRERY_HOST_DEVICE ORRERY_NOINLINE void to_inertial(Phase<Real> phase,
                                                      Phase<Real> inertial) const {
    const Coordinates<Number> at = coordinates;
    const Total* central_x =
        sum(0, at.sources > 0 ? at.sources : 1, [=] ORRERY_KERNEL(std::size_t i) {
          return vector_cast<Wide<Number>>(at.load(phase.x, i)) *
                 (i == at.central ? 1 : -at.weight(i));
        });
    const Total* recoil = this->recoil(phase.v);
    device->for_each(at.count, [=] ORRERY_KERNEL(std::size_t i) {
      const Vector origin = vector_cast<Number>(*central_x), lag = vector_cast<Number>(*recoil);
      const Vector own = i == at.central      ? -lag
                         : at.heliocentric(i) ? at.load(phase.v, i) - lag
                                              : at.load(phase.v, i) / at.gain(i);
      at.store(inertial.x, i, i == at.central ? origin : origin + at.load(phase.x, i));
      at.store(inertial.v, i, own + at.load(phase.v, at.central));
    });
  }

  /// Minus the central body's velocity about the centre of mass, valid until the next call. Bodies
  /// that are `left_out` count for nothing.
  ORRERY_EITHER_SIDE
  ORRERY_HOST_DEVICE ORRERY_NOINLINE const Total* recoil(
      const Real* velocity, const std::uint8_t* left_out = nullptr) const {
    const Coordinates<Number> at = coordinates;
    return sum(1, at.sources, [=] ORRERY_KERNEL(std::size_t i) {
      const Wide<Number> share = is_listed(left_out, i) ? 0 : at.share(i);
      return vector_cast<Wide<Number>>(at.load(velocity, i)) * share;
    });
  }

  ORRERY_EITHER_SIDE
  ORRERY_HOST_DEVICE ORRERY_NOINLINE void jump(Phase<Real> phase, Real h, const Total* recoil,
                                               const std::uint8_t* left_out = nullptr) const {
    const Coordinates<Number> at = coordinates;
    const Rounding mode = rounding;
    device->for_each(at.democratic ? at.count : at.sources, [=] ORRERY_KERNEL(std::size_t i) {
      if (i == at.central || is_listed(left_out, i)) return;
      const Vector rate = vector_cast<Number>(*recoil) - at.load(phase.v, i) * at.own_share(i);
      at.store(phase.x, i, advanced(mode, at.load(phase.x, i), rate, h));
    });
  }

  ORRERY_EITHER_SIDE
  ORRERY_HOST_DEVICE ORRERY_NOINLINE void drift(Phase<Real> phase, Real h) const {
    const Coordinates<Number> at = coordinates;
    device->for_each_long(at.count, 500, [=] ORRERY_KERNEL(std::size_t i) {
      Vector x = at.load(phase.x, i), v = at.load(phase.v, i);
      if (i == at.central) {
        x = kepler::scaled_plus(v, h, x);
      } else {
        kepler::drift<kepler::Exactly>(x, v, at.mu(i), h);
      }
      at.store(phase.x, i, x);
      at.store(phase.v, i, v);
    });
  }

  /// `to` = `from` + h·`rate`.
  ORRERY_EITHER_SIDE
  ORRERY_HOST_DEVICE ORRERY_NOINLINE void kick(Real* to, const Real* from, const Real* rate, Real h,
                                               const std::uint8_t* left_out = nullptr) const {
    const Coordinates<Number> at = coordinates;
    const Rounding mode = rounding;
    device->for_each(at.count, [=] ORRERY_KERNEL(std::size_t i) {
      const Real own_h = is_listed(left_out, i) ? 0 : h;
      at.store(to, i, advanced(mode, at.load(from, i), at.load(rate, i), own_h));
    });
  }

  /// Copies the positions, with the central body at the origin.
  ORRERY_EITHER_SIDE
  ORRERY_HOST_DEVICE void place_about_central(const Real* position, Real* x) const {
    const Coordinates<Number> at = coordinates;
    device->for_each(at.count, [=] ORRERY_KERNEL(std::size_t i) {
      at.store(x, i, i == at.central ? Vector{} : at.load(position, i));
    });
  }

  /// Sets `rate`, of the stored velocities, to all of gravity that is not in the Kepler orbits.
  /// `pull` is that of all bodies but the central one, and has no data if there are none.
  ORRERY_EITHER_SIDE
  ORRERY_HOST_DEVICE void gravity(const Bodies<Real> bodies, const Real* position,
                                  Accelerations<Real> pull, Real* rate) const {
    const Coordinates<Number> at = coordinates;
    device->for_each(at.count, [=] ORRERY_KERNEL(std::size_t i) {
      if (i == at.central) return at.store(rate, i, {});
      Vector a = vector_of(at, pull, i);
      if (at.heliocentric(i)) a -= vector_of(at, pull, at.central);
      const Real softening2 = bodies.softening2_of_pair(static_cast<int>(i), at.central);
      if (softening2 > 0) {
        constexpr Rounding exact = Rounding::fused;
        const Vector r = at.load(position, i);
        a += r * (at.central_gm *
                  (inverse_cube<exact>(dot(r, r)) - inverse_cube<exact>(dot(r, r) + softening2)));
      }
      at.store(rate, i, a * at.gain(i));
    });
  }

  /// Sets `rate` to `gravity` plus the accelerations `a`, which are in the inertial frame.
  ORRERY_EITHER_SIDE
  ORRERY_HOST_DEVICE void add_inertial(const Real* a, const Real* gravity, Real* rate) const {
    const Coordinates<Number> at = coordinates;
    const Total* mean = mean_offset(0, a);
    device->for_each(at.count, [=] ORRERY_KERNEL(std::size_t i) {
      at.store(rate, i, at.load(gravity, i) + stored(at, a, i, *mean));
    });
  }

  /// Of term(i) for i < count, in the stated order of summation. It is left on the device, in the
  /// first or the second half of the room.
  ORRERY_EITHER_SIDE
  template <class Term>
  ORRERY_HOST_DEVICE const Total* sum(int half, std::size_t count, const Term& term) const {
    Total* sums = room + half * room_for_sum(coordinates.sources);
    const std::size_t blocks = count > 0 ? (count - 1) / summation_block + 1 : 1;
    device->for_each(blocks, BlockSums<Total, Term, in_flight>{term, count, summation_block, sums});
    if (blocks == 1) return sums;
    device->for_each(
        1, BlockSums<Total, Element<Total>, in_flight>{{sums}, blocks, blocks, sums + blocks});
    return sums + blocks;
  }

  /// The mean of a column by mass, less the central body's value.
  ORRERY_EITHER_SIDE
  ORRERY_HOST_DEVICE ORRERY_NOINLINE const Total* mean_offset(int half, const Real* column) const {
    const Coordinates<Number> at = coordinates;
    return sum(half, at.sources, [=] ORRERY_KERNEL(std::size_t i) {
      return vector_cast<Wide<Number>>(at.load(column, i) - at.load(column, at.central)) *
             at.weight(i);
    });
  }

  /// What the map stores for body i of inertial velocities or accelerations, given their
  /// `mean_offset`.
  static ORRERY_HOST_DEVICE Vector stored(const Coordinates<Number>& at, const Real* column,
                                          std::size_t i, const Total& mean) {
    const Vector of_central = at.load(column, at.central), lag = vector_cast<Number>(mean);
    if (i == at.central) return of_central + lag;
    const Vector relative = at.load(column, i) - of_central;
    return at.heliocentric(i) ? relative : (relative - lag) * at.gain(i);
  }

  static ORRERY_HOST_DEVICE bool is_listed(const std::uint8_t* flags, std::size_t i) {
    return flags != nullptr && flags[i] != 0;
  }

  static ORRERY_HOST_DEVICE Vector advanced(Rounding mode, const Vector& from, const Vector& rate,
                                            const Number h) {
    return {multiply_add(mode, h, rate.x, from.x), multiply_add(mode, h, rate.y, from.y),
            multiply_add(mode, h, rate.z, from.z)};
  }

  static ORRERY_HOST_DEVICE Vector vector_of(const Coordinates<Number>& at, Accelerations<Real> a,
                                             std::size_t i) {
    if (a.data == nullptr) return {};
    return a.parts == 1 ? at.load(a.data, i) : Vector{a[i], a[at.count + i], a[2 * at.count + i]};
  }
};

}  // namespace orrery::planetary
