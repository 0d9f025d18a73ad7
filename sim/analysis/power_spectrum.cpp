#include "sim/analysis/power_spectrum.hpp"

#include <numbers>

#include "sim/engine/measures/measures.hpp"
#include "sim/model/box.hpp"
#include "sim/physics/linear_power.hpp"

namespace orrery {

std::vector<PowerBin> power_spectrum(const State& state, const Settings& settings) {
  // Aliases spoil the shortest waves, so only those of four cells or more are given.
  const int usual = mesh_side(state.size()), side = usual <= 256 ? 2 * usual : usual,
            last = side / 4;
  const WantedWaves wanted{side, last};
  const std::vector<float> powers =
      measured(cpu::wave_powers, gpu::wave_powers, state, settings, wanted);
  std::vector<double> sharpening(last + 1, 1);
  for (int k = 1; k <= last; ++k) {
    const double half = std::numbers::pi * k / side;
    sharpening[k] = std::pow(half / std::sin(half), 4);
  }
  // By the square of the wave number.
  std::vector<PowerBin> shells(static_cast<std::size_t>(last) * (last + 1) + 1);
  for (std::size_t index = 0; index < powers.size(); ++index) {
    const Vector3<int> k = wanted[index];
    const std::size_t square = dot(k, k);
    if (square >= shells.size()) continue;
    const int signs = (k.x > 0 ? 2 : 1) * (k.y > 0 ? 2 : 1) * (k.z > 0 ? 2 : 1);
    shells[square].power +=
        sharpening[k.x] * sharpening[k.y] * sharpening[k.z] * signs * powers[index];
    shells[square].modes += signs;
  }
  const LinearPower linear(settings.cosmology);
  const double growth =
      epoch_of(settings, state.time).growth / universe_of(settings.cosmology).at_scale(1).growth;
  const double fundamental = 2 * std::numbers::pi / settings.box;
  std::vector<PowerBin> bins(last);
  for (std::size_t square = 1; square < shells.size(); ++square) {
    const double number = std::sqrt(square);
    PowerBin& bin = bins[std::lround(number) - 1];
    bin.k = fundamental * std::round(number);
    bin.power += shells[square].power * std::pow(settings.box, 3);
    bin.linear +=
        static_cast<double>(shells[square].modes) * growth * growth * linear(fundamental * number);
    bin.mean_k += static_cast<double>(shells[square].modes) * fundamental * number;
    bin.modes += shells[square].modes;
  }
  for (PowerBin& bin : bins) {
    for (double* sum : {&bin.power, &bin.mean_k, &bin.linear})
      *sum /= static_cast<double>(bin.modes);
  }
  return bins;
}

}  // namespace orrery
