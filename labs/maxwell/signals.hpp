#pragma once

#include <vector>

#include "labs/harness/study.hpp"
#include "labs/maxwell/line.hpp"

namespace orrery::lab::maxwell {

/// The wave that enters the first port: the centre frequency under a Gaussian.
double pulse(double time);

inline constexpr double pulse_length = 6 * centre_wavelength;

/// The ports' voltages, sampled from time 0 on.
struct Signals {
  double dt;
  int steps_per_sample;
  std::vector<double> first{0}, second{0};

  double time(std::size_t sample) const {
    return dt * steps_per_sample * static_cast<double>(sample);
  }
};

/// Holds the S-parameters from 0.5 to 1.5 times the centre frequency against the transfer matrix
/// and the balance of power, and plots them and the signals.
Verdict judge(const Line& line, const Signals& signals);

}  // namespace orrery::lab::maxwell
