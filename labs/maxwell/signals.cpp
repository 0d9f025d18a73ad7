#include "labs/maxwell/signals.hpp"

#include <numbers>

namespace orrery::lab::maxwell {
namespace {

constexpr double centre_frequency = 2 * std::numbers::pi / centre_wavelength;

Scattering measured(const Signals& signals, const std::vector<double>& incident, double frequency) {
  std::complex<double> in;
  std::complex<double> first;
  std::complex<double> second;
  std::complex<double> phase = 1;
  const std::complex<double> turn = std::polar(1.0, -frequency * signals.time(1));
  for (std::size_t i = 0; i < incident.size(); ++i, phase *= turn) {
    in += incident[i] * phase;
    first += signals.first[i] * phase;
    second += signals.second[i] * phase;
  }
  // The ports' sheets see the voltage averaged over a step.
  const double averaging = std::cos(frequency * signals.dt / 2);
  return {averaging * first / in - 1.0, averaging * second / in};
}

Chart signal_chart(const Line& line, const Signals& signals, const std::vector<double>& incident) {
  Chart chart{line.title + ": signals", {"time in ns", false}, {"volts", false}};
  for (const char* name : {"incident", "reflected", "transmitted"}) {
    chart.series.push_back({.name = name, .markers = false});
  }
  std::size_t visible = incident.size();
  while (visible > 1 &&
         std::hypot(signals.first[visible - 1], signals.second[visible - 1]) < 0.003) {
    --visible;
  }
  for (std::size_t i = 0; i < visible; ++i) {
    const double nanoseconds = signals.time(i) / centre_wavelength / centre_gigahertz;
    chart.series[0].points.push_back({nanoseconds, incident[i]});
    chart.series[1].points.push_back({nanoseconds, signals.first[i] - incident[i]});
    chart.series[2].points.push_back({nanoseconds, signals.second[i]});
  }
  return chart;
}

}  // namespace

double pulse(double time) {
  const double from_peak = time - pulse_length / 2;
  const double widths = from_peak / (centre_wavelength / 2);
  return std::exp(-widths * widths / 2) * std::sin(centre_frequency * from_peak);
}

Verdict judge(const Line& line, const Signals& signals) {
  std::vector<double> incident(signals.first.size());
  for (std::size_t i = 0; i < incident.size(); ++i) incident[i] = pulse(signals.time(i));
  Chart spectrum{line.title + ": S-parameters",
                 {"frequency in GHz", false},
                 {"magnitude", false},
                 {{.name = "S11", .markers = false},
                  {.name = "S21", .markers = false},
                  {.name = "S11 by transfer matrix", .markers = false, .dashed = true},
                  {.name = "S21 by transfer matrix", .markers = false, .dashed = true}}};
  double error = 0;
  double imbalance = 0;
  constexpr int intervals = 500;
  for (int i = 0; i <= intervals; ++i) {
    const double ratio = 0.5 + static_cast<double>(i) / intervals;
    const Scattering found = measured(signals, incident, ratio * centre_frequency);
    const Scattering exact = transfer_matrix(line.layers, ratio * centre_frequency);
    error = worse(error, worse(std::abs(found.reflected - exact.reflected),
                               std::abs(found.transmitted - exact.transmitted)));
    imbalance =
        worse(imbalance, std::abs(std::norm(found.reflected) + std::norm(found.transmitted) - 1));
    auto series = spectrum.series.begin();
    for (const auto value :
         {found.reflected, found.transmitted, exact.reflected, exact.transmitted}) {
      (series++)->points.push_back({ratio * centre_gigahertz, std::abs(value)});
    }
  }
  return {.figures = {{"S error", error, 0.02}, {"power imbalance", imbalance, 0.002}},
          .plots = {signal_chart(line, signals, incident), spectrum}};
}

}  // namespace orrery::lab::maxwell
