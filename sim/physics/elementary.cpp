#include "sim/physics/elementary.hpp"

#include <algorithm>
#include <array>
#include <numbers>

namespace orrery::elementary {
namespace {

template <std::size_t count, class Term>
constexpr std::array<double, count> coefficients(Term term) {
  std::array<double, count> all{};
  for (std::size_t k = 0; k < count; ++k) all[k] = term(static_cast<int>(k));
  return all;
}

constexpr double inverse_factorial(int n) {
  double factorial = 1;
  for (int k = 2; k <= n; ++k) factorial *= k;
  return 1 / factorial;
}

constexpr auto atanh_series = coefficients<11>([](int k) { return 1.0 / (2 * k + 1); });
constexpr auto exp_series = coefficients<15>(inverse_factorial);
constexpr auto cos_series = coefficients<10>([](int k) { return inverse_factorial(2 * k); });
constexpr auto sin_series = coefficients<10>([](int k) { return inverse_factorial(2 * k + 1); });

template <std::size_t count>
double polynomial(const std::array<double, count>& series, double x) {
  double sum = 0;
  for (std::size_t k = count; k-- > 0;) sum = sum * x + series[k];
  return sum;
}

}  // namespace

double log(double x) {
  int exponent = 0;
  double fraction = std::frexp(x, &exponent);
  if (fraction < std::numbers::sqrt2 / 2) {
    fraction *= 2;
    --exponent;
  }
  const double s = (fraction - 1) / (fraction + 1);
  return 2 * s * polynomial(atanh_series, s * s) + exponent * std::numbers::ln2;
}

double exp(double x) {
  x = std::clamp(x, -750.0, 750.0);
  const double twos = std::round(x / std::numbers::ln2);
  return std::ldexp(polynomial(exp_series, x - twos * std::numbers::ln2), static_cast<int>(twos));
}

double cbrt(double x) { return x > 0 ? exp(log(x) / 3) : 0; }

Direction direction(double degrees) {
  int quadrant = 0;
  const double x = std::remquo(degrees, 90.0, &quadrant) * (std::numbers::pi / 180);
  const double cos = polynomial(cos_series, -x * x);
  const double sin = x * polynomial(sin_series, -x * x);
  switch (static_cast<unsigned>(quadrant) % 4) {
    case 0: return {cos, sin};
    case 1: return {-sin, cos};
    case 2: return {-cos, -sin};
    default: return {sin, -cos};
  }
}

}  // namespace orrery::elementary
