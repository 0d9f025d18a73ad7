#pragma once

// What a force is asked, and what it answers.

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "sim/model/forces.hpp"
#include "sim/particles/body_lookup.hpp"
#include "sim/particles/particles.hpp"
#include "sim/particles/scale.hpp"
#include "sim/physics/gravity.hpp"

namespace orrery {

/// Laid out like Bodies::position, and valid until the next evaluation. A GPU solver may leave them
/// as several partial sums: adding those here, inside the kernel that reads them, saves a launch.
template <class Real>
struct Accelerations {
  const Real* data = nullptr;
  int parts = 1;
  std::uint32_t part_size = 0;  ///< Narrow, so that the whole is passed in two registers.

  ORRERY_HOST_DEVICE Real operator[](std::size_t k) const { return total<false>(k); }

  /// If it is `compensated` (Kahan 1965), a large part does not round the small ones away.
  template <bool compensated>
  ORRERY_HOST_DEVICE Real total(std::size_t k) const {
    Real sum = data[k];
#ifdef __CUDA_ARCH__
    constexpr int batch = 24;  // loads that are in flight together
    Real lost = 0;
    for (int first = 1; first < parts; first += batch) {
      Real terms[batch];
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        terms[i] = first + i < parts ? data[(first + i) * std::size_t{part_size} + k] : 0;
      }
#pragma unroll
      for (const Real term : terms) {
        const Real before = sum, added = compensated ? term + lost : term;
        sum += added;
        lost = added - (sum - before);
      }
    }
#endif
    return sum;
  }
};

/// The bodies that forces are wanted for.
struct Targets {
  /// If there is such a list, what a term gives the other bodies is not looked at.
  const Slot* active = nullptr;
  int active_count = 0;
  /// The bodies have moved so little since the last request that its tree may serve again.
  bool follows_closely = false;

  ORRERY_HOST_DEVICE std::size_t targets_among(std::size_t bodies) const {
    return active != nullptr ? active_count : bodies;
  }
  ORRERY_HOST_DEVICE std::size_t target(std::size_t k) const {
    return active != nullptr ? active[k] : k;
  }
};

/// The bodies at one moment, in the device's memory and the units of the Scale.
template <class Real>
struct ForceRequest : Targets {
  double time = 0;
  Bodies<Real> bodies;
  const Real* velocity = nullptr;  ///< Out of date unless the integrator serves such forces.
  const double* mass = nullptr;    ///< For energies, in the run's units.
  double G = 1;                    ///< Turns those masses into the bodies' Gm.
  Real* sum = nullptr;             ///< Room for the accelerations.
  const Coefficients* coefficients = nullptr;  ///< Null if the bodies have none.
  Real* work = nullptr;                        ///< Room for a law's `work_per_source`.

  ORRERY_HOST_DEVICE std::size_t targets() const { return targets_among(bodies.count); }

  /// Sets body `i`'s entry of `sum` to what the earlier terms gave it, plus a share.
  ORRERY_HOST_DEVICE void add(std::size_t i, Accelerations<Real> so_far,
                              Vector3<Real> share) const {
    const std::size_t count = bodies.count;
    if (so_far.data != nullptr) share += {so_far[i], so_far[count + i], so_far[2 * count + i]};
    store_vector(sum, count, i, share);
  }
};

/// Some bodies' slots, in the device's memory.
using ActiveBodies = std::span<const Slot>;

/// One of the forces that add up. Its results depend on no earlier request, unless this one
/// `follows_closely`.
template <class Real>
class ForceTerm {
 public:
  virtual ~ForceTerm() = default;

  /// Comes before the first request, and again whenever the bodies' number or masses have changed.
  virtual void prepare(const Bodies<Real>& /*bodies*/) {}

  /// Returns the accelerations `so_far`, which have no data at first, plus this term's.
  virtual Accelerations<Real> add(const ForceRequest<Real>& request,
                                  Accelerations<Real> so_far) = 0;

  /// What it adds to the conserved energy, as a mass times a squared velocity. Given `active`
  /// bodies, it may leave out whatever does not depend on them.
  virtual double energy(const ForceRequest<Real>& request, std::optional<ActiveBodies> active) = 0;
};

/// A force's parameters in the units of the Scale, with every mass as Gm.
struct ForceParameters {
  const Force& force;
  const Settings& settings;
  Scale scale;
  BodyLookup* bodies = nullptr;  ///< Outlives the term. Fixed potentials need none.

  double operator[](std::string_view name) const;
};

/// Of a body that a force names; "" is the heaviest.
using SlotOf = std::function<Slot(const std::string&)>;

/// Each back end compiles the forces apart from its engine, from all_forces.hpp.
template <Device D, class Real>
std::unique_ptr<ForceTerm<Real>> make_force_term(D& device, const ForceParameters& parameters);

/// A copy of any law, for one system of an ensemble.
struct PackedLaw {
  double bytes[14];
};

PackedLaw pack_law(const ForceParameters& parameters, const SlotOf& slot_of);

}  // namespace orrery
