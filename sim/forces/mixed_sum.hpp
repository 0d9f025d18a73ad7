#pragma once

// The direct sum in mixed precision. It splits positions in double into pairs of `float`, and hands
// them to a sum in single precision.

#include <memory>
#include <utility>

#include "sim/forces/direct_solver.hpp"

namespace orrery {

template <Device D>
class MixedSum final : public DirectSolver<D, double> {
 public:
  MixedSum(D& device, Part part, std::unique_ptr<DirectSolver<D, float>> single)
      : DirectSolver<D, double>(device, part), single_(std::move(single)) {}

  void prepare(const Bodies<double>& bodies) override {
    single_->prepare(narrowed(bodies));
    reserve(result_, std::size_t{3} * bodies.count);
  }

  Accelerations<double> add(const ForceRequest<double>& request,
                            Accelerations<double> /*so_far*/) override {
    if (this->has_few_active(request)) return this->sum_for_active(request);
    const Accelerations<float> sums = single_->add({{}, 0, narrowed(request.bodies)}, {});
    widen(sums, request.bodies.count, 0, request.bodies.count, result_.data());
    return {result_.data()};
  }

  std::vector<double> pair_energies(const Bodies<double>& bodies) override {
    return single_->pair_energies(narrowed(bodies));
  }

  void sum_in_order(const Bodies<double>& bodies, int first, int end, double* out) override {
    reserve(sums_, std::size_t{3} * bodies.count);
    single_->sum_in_order(narrowed(bodies), first, end, sums_.data());
    widen({sums_.data()}, bodies.count, first, end, out);
  }

  // These two are public because CUDA allows no kernel lambda in a private function.

  Bodies<float> narrowed(const Bodies<double>& bodies) {
    const std::size_t count = bodies.count;
    const bool by_body = bodies.softening2_by_body != nullptr;
    reserve(narrow_, (by_body ? 8 : 7) * count);
    float* high = narrow_.data();
    float* low = high + 3 * count;
    float* gm = low + 3 * count;
    float* softening2 = by_body ? gm + count : nullptr;
    this->device_.for_each(count, [=] ORRERY_KERNEL(std::size_t i) {
      const SplitMass body = split(bodies[static_cast<int>(i)]);
      store_vector(high, count, i, {body.x, body.y, body.z});
      store_vector(low, count, i, body.low);
      gm[i] = body.gm;
      if (softening2 != nullptr) softening2[i] = narrowed_softening2(bodies.softening2_by_body[i]);
    });
    return {high,
            gm,
            bodies.count,
            bodies.sources,
            narrowed_softening2(bodies.softening2),
            softening2,
            bodies.softening_law,
            low};
  }

  void widen(Accelerations<float> sums, std::size_t count, int first, int end, double* out) {
    const std::size_t targets = end - first;
    this->device_.for_each(3 * targets, [=] ORRERY_KERNEL(std::size_t k) {
      const std::size_t axis = k < targets ? 0 : k < 2 * targets ? 1 : 2;
      const std::size_t at = first + k + axis * (count - targets);
      out[at] = sums.total<true>(at);
    });
  }

 private:
  std::unique_ptr<DirectSolver<D, float>> single_;
  Buffer<D, float> narrow_, sums_;
  Buffer<D, double> result_;
};

/// A back end's sum `Plain<Real>`, or that in single precision within a MixedSum.
template <template <class> class Plain, class Real, Device D>
std::unique_ptr<DirectSolver<D, Real>> make_plain_or_mixed(D& device, const Settings& settings,
                                                           Part part) {
  if constexpr (sizeof(Real) == 8) {
    if (settings.precision == Precision::mixed) {
      return std::make_unique<MixedSum<D>>(device, part,
                                           std::make_unique<Plain<float>>(device, settings, part));
    }
  }
  return std::make_unique<Plain<Real>>(device, settings, part);
}

}  // namespace orrery
