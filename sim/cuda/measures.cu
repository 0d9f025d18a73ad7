// Measures a box on the GPU.

#include "sim/cuda/fourier.cuh"
#include "sim/engine/measures/clouds_in_cells.hpp"
#include "sim/engine/measures/friends.hpp"
#include "sim/engine/measures/measures.hpp"

namespace orrery::gpu {
namespace {

Buffer<int> places_of(Cuda& device, const std::vector<int>& waves) {
  std::vector<int> places(waves.size());
  for (std::size_t place = 0; place < waves.size(); ++place)
    places[waves[place]] = static_cast<int>(place);
  return to_device(device, places);
}

}  // namespace

std::vector<float> wave_powers(const State& state, const Settings& settings, WantedWaves wanted) {
  Cuda device;
  const int side = wanted.side;
  const Buffer<float> cube(row_start(side, 0, side)), powers(wanted.count());
  fill_clouds_in_cells(device, state, settings.box, side, cube.data());
  const Fourier fourier(device, side);
  fourier.transform(cube.data());
  const Buffer<int> rows = places_of(device, fourier.row_waves()),
                    columns = places_of(device, fourier.column_waves());
  const int *row = rows.data(), *column = columns.data();
  const float* waves = cube.data();
  float* power = powers.data();
  // The other four signs give the conjugates of these.
  device.for_each(wanted.count(), [=] __device__(std::size_t index) {
    const Vector3<int> k = wanted[index];
    float sum = 0;
    for (int signs = 0; signs < 4; ++signs) {
      const float* wave = waves + 2 * column[k.z] +
                          row_start(row[wrapped(signs % 2 == 0 ? k.x : -k.x, side)],
                                    row[wrapped(signs / 2 == 0 ? k.y : -k.y, side)], side);
      sum += wave[0] * wave[0] + wave[1] * wave[1];
    }
    power[index] = sum / 4;
  });
  return to_host(device, power, wanted.count());
}

std::vector<std::uint32_t> friend_groups(const State& state, const Settings& settings,
                                         double link) {
  Cuda device;
  return find_friend_groups(device, state, settings.box, link);
}

}  // namespace orrery::gpu
