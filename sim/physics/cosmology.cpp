#include "sim/physics/cosmology.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>

#include "sim/base/error.hpp"
#include "sim/physics/elementary.hpp"

namespace orrery {
namespace {

// The table starts so early that only matter counts.
constexpr double first_log_a = -18, log_a_step = 1.0 / 128;
constexpr double least_scale = 1e-4, greatest_scale = 100;

double log_a_of_row(std::size_t row) { return first_log_a + static_cast<double>(row) * log_a_step; }

}  // namespace

Universe::Universe(const Cosmology& cosmology) : cosmology_(cosmology) {
  if (cosmology.omega_lambda != 0 && cosmology.w0 + cosmology.wa > -0.2) {
    throw InputError(
        "w0 + wa must be below -0.2, or dark energy would rival matter in the early universe");
  }
  const double a = elementary::exp(first_log_a), hubble = std::sqrt(hubble2(first_log_a));
  table_.push_back({2 / (3 * hubble), a, a * hubble, -3 * a * a / 7, -6 * a * a * hubble / 7});
  for (double log_a = first_log_a; elementary::exp(log_a) < greatest_scale; log_a += log_a_step) {
    // Near a halt, ln a is no longer a good clock.
    const double of_matter = cosmology.omega_m * elementary::exp(-3 * log_a);
    if (!(hubble2(log_a + log_a_step) > 0.05 * hubble_constant * hubble_constant * of_matter))
      break;
    table_.push_back(stepped(log_a, table_.back(), log_a_step));
  }
  if (log_a_of_row(table_.size() - 1) > 0) return;
  throw InputError(fmt::format(
      "with omega_m = {} and omega_lambda = {} the expansion halts at z = {:.3g}, so there is no "
      "big bang",
      cosmology.omega_m, cosmology.omega_lambda,
      elementary::exp(-log_a_of_row(table_.size() - 1)) - 1));
}

double Universe::hubble2(double log_a) const {
  const Cosmology& c = cosmology_;
  const double a = elementary::exp(log_a);
  const double dark = elementary::exp(-3 * ((1 + c.w0 + c.wa) * log_a + c.wa * (1 - a)));
  return hubble_constant * hubble_constant *
         ((c.omega_m / a + 1 - c.omega_m - c.omega_lambda) / (a * a) + c.omega_lambda * dark);
}

/// By ln a. The modes obey D̈ + 2HḊ = 4πGρD, less 4πGρD₁² for the second (Bouchet et al. 1995).
Universe::Values Universe::slopes(double log_a, const Values& values) const {
  const auto [time, first, first_rate, second, second_rate] = values;
  const double hubble = std::sqrt(hubble2(log_a));
  const double pull = 1.5 * hubble_constant * hubble_constant * cosmology_.omega_m *
                      elementary::exp(-3 * log_a) / hubble;
  return {1 / hubble, first_rate / hubble, pull * first - 2 * first_rate, second_rate / hubble,
          pull * (second - first * first) - 2 * second_rate};
}

Universe::Values Universe::stepped(double log_a, const Values& values, double step) const {
  Values sum = values, slope{};
  for (const auto& [ahead, weight] : {std::pair(0.0, 1), {0.5, 2}, {0.5, 2}, {1.0, 1}}) {
    Values trial = values;
    for (std::size_t k = 0; k < trial.size(); ++k) trial[k] += ahead * step * slope[k];
    slope = slopes(log_a + ahead * step, trial);
    for (std::size_t k = 0; k < sum.size(); ++k) sum[k] += weight * step / 6 * slope[k];
  }
  return sum;
}

Epoch Universe::at_log(double log_a) const {
  const double place = (log_a - first_log_a) / log_a_step, a = elementary::exp(log_a);
  if (!(a > 0.999 * least_scale && place < static_cast<double>(table_.size() - 1))) refuse();
  const auto row = static_cast<std::size_t>(place);
  const Values at = stepped(log_a_of_row(row), table_[row], log_a - log_a_of_row(row));
  return {at[0], a, std::sqrt(hubble2(log_a)), at[1], at[2], at[3], at[4]};
}

Epoch Universe::at_scale(double a) const {
  if (!(a > 0)) refuse();
  return at_log(elementary::log(a));
}

Epoch Universe::at_time(double time) const {
  const auto later =
      std::ranges::upper_bound(table_, time, {}, [](const Values& row) { return row[0]; });
  if (later == table_.begin() || later == table_.end()) refuse();
  const std::size_t row = later - table_.begin() - 1;
  double log_a =
      log_a_of_row(row) + log_a_step * (time - table_[row][0]) / ((*later)[0] - table_[row][0]);
  Epoch epoch;
  for (int round = 0; round < 3; ++round) {
    epoch = at_log(log_a);
    log_a += (time - epoch.time) * epoch.hubble;
  }
  epoch.time = time;
  return epoch;
}

void Universe::refuse() const {
  throw InputError(fmt::format("this universe is followed only from a = {:g} to a = {:.3g}",
                               least_scale, elementary::exp(log_a_of_row(table_.size() - 1))));
}

const Universe& universe_of(const Cosmology& cosmology) {
  // A run and its twins take turns, each with a universe of its own.
  constexpr std::size_t most_kept = 8;
  thread_local std::list<std::pair<Cosmology, Universe>> kept;
  for (const auto& [known, expansion] : kept) {
    if (known == cosmology) return expansion;
  }
  kept.emplace_front(cosmology, Universe(cosmology));
  if (kept.size() > most_kept) kept.pop_back();
  return kept.front().second;
}

}  // namespace orrery
