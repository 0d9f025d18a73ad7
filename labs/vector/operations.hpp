#pragma once

#include <cstddef>
#include <functional>

#include "labs/harness/processor.hpp"

namespace orrery::lab::vectors {

// On the GPU each array must begin on a multiple of 16 bytes.

/// y += a·x.
template <class Real>
void axpy(Cpu& device, std::size_t n, Real a, const Real* x, Real* y);
template <class Real>
void axpy(Cuda& device, std::size_t n, Real a, const Real* x, Real* y);

/// Σ xᵢ yᵢ, for which the host waits.
template <class Real>
Real dot(Cpu& device, std::size_t n, const Real* x, const Real* y);
template <class Real>
Real dot(Cuda& device, std::size_t n, const Real* x, const Real* y);

/// The same two operations, by whoever does them.
template <class Real>
struct Operations {
  std::function<void(std::size_t, Real, const Real*, Real*)> axpy;
  std::function<Real(std::size_t, const Real*, const Real*)> dot;
};

template <class Real>
Operations<Real> own_operations(Processor& processor) {
  return {[&processor](auto... all) { processor.visit([&](auto& on) { axpy(on, all...); }); },
          [&processor](auto... all) {
            return processor.visit([&](auto& on) { return dot(on, all...); });
          }};
}

template <class Real>
Operations<Real> cublas_operations(Cuda& device);

}  // namespace orrery::lab::vectors
