#include <array>
#include <numeric>

#include "labs/vector/operations.hpp"

namespace orrery::lab::vectors {
namespace {

/// As many entries as are worth waking a thread for.
constexpr std::size_t share = 16384;

/// A compiler may not reorder one running sum. Many side by side become vector instructions.
template <class Real>
Real dot_in_lanes(std::size_t n, const Real* x, const Real* y) {
  constexpr std::size_t lanes = 32;
  std::array<Real, lanes> sums{};
  std::size_t i = 0;
  for (; i + lanes <= n; i += lanes) {
    for (std::size_t lane = 0; lane < lanes; ++lane) sums[lane] += x[i + lane] * y[i + lane];
  }
  Real total = std::accumulate(sums.begin(), sums.end(), Real{0});
  for (; i < n; ++i) total += x[i] * y[i];
  return total;
}

}  // namespace

template <class Real>
void axpy(Cpu& device, std::size_t n, Real a, const Real* x, Real* y) {
  device.for_each(
      n, [=](std::size_t i) { y[i] += a * x[i]; }, share);
}

template <class Real>
Real dot(Cpu& device, std::size_t n, const Real* x, const Real* y) {
  std::vector<Real> parts((n + share - 1) / share);
  const auto sum_part = [=, sums = parts.data()](std::size_t part) {
    const std::size_t first = part * share;
    sums[part] = dot_in_lanes(std::min(share, n - first), x + first, y + first);
  };
  device.for_each(parts.size(), sum_part, 1);
  return static_cast<Real>(std::accumulate(parts.begin(), parts.end(), 0.0L));
}

template void axpy(Cpu&, std::size_t, float, const float*, float*);
template void axpy(Cpu&, std::size_t, double, const double*, double*);
template float dot(Cpu&, std::size_t, const float*, const float*);
template double dot(Cpu&, std::size_t, const double*, const double*);

}  // namespace orrery::lab::vectors
