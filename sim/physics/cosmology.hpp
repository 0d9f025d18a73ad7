#pragma once

// The expansion of a universe of matter and dark energy (Friedmann 1922), and the growth of small
// ripples in it. Times are in cosmic units.

#include <array>
#include <vector>

namespace orrery {

/// In km/s for each Mpc/h.
inline constexpr double hubble_constant = 100;

/// Densities are today's, as shares of the critical one. Curvature is what the first two leave.
struct Cosmology {
  double omega_m = 0.308, omega_lambda = 0.692;
  double h = 0.678;
  double w0 = -1, wa = 0;  ///< Dark energy's pressure is w0 + wa (1 − a) times its density.
  // These shape the first ripples, and do not act in a run.
  double omega_b = 0.0482, n_s = 0.965;
  double sigma_8 = 0.81;  ///< 0 if it is not known.

  friend bool operator==(const Cosmology&, const Cosmology&) = default;
};

/// The universe at one moment.
struct Epoch {
  double time = 0;  ///< Since the big bang.
  double a = 1;     ///< The scale factor.
  double hubble = 0;
  /// The growing modes of first and second order, which begin as a and −3a²/7, and their rates.
  double growth = 0, growth_rate = 0, second_growth = 0, second_growth_rate = 0;

  double redshift() const { return 1 / a - 1; }
};

/// It uses exactly rounded operations alone, so that a scene starts the same everywhere.
class Universe {
 public:
  /// Throws InputError for a universe that does not expand from a big bang to today.
  explicit Universe(const Cosmology& cosmology);

  /// Both throw InputError beyond what is followed: from a = 1e-4 to 100, or nearly to a halt.
  Epoch at_time(double time) const;
  Epoch at_scale(double a) const;

 private:
  /// The time, and both modes with their rates.
  using Values = std::array<double, 5>;

  double hubble2(double log_a) const;
  Values slopes(double log_a, const Values& values) const;
  Values stepped(double log_a, const Values& values, double step) const;
  Epoch at_log(double log_a) const;
  [[noreturn]] void refuse() const;

  Cosmology cosmology_;
  std::vector<Values> table_;  ///< At even steps of ln a.
};

/// The last few that this thread has asked for are kept.
const Universe& universe_of(const Cosmology& cosmology);

}  // namespace orrery
