// Measures a box on the CPU.

#include "sim/engine/measures/measures.hpp"

#include "sim/cpu/device.hpp"
#include "sim/devices/hartley.hpp"
#include "sim/engine/measures/clouds_in_cells.hpp"
#include "sim/engine/measures/friends.hpp"

namespace orrery::cpu {

std::vector<float> wave_powers(const State& state, const Settings& settings, WantedWaves wanted) {
  Cpu device(static_cast<int>(settings.threads));
  const int side = wanted.side;
  std::vector<float> cube(row_start(side, 0, side));
  fill_clouds_in_cells(device, state, settings.box, side, cube.data());
  std::vector<float> spare(cube.size()), powers(wanted.count());
  hartley_transform(device, cube, spare, side);
  device.for_each(powers.size(), [&](std::size_t index) {
    const Vector3<int> k = wanted[index];
    for (int signs = 0; signs < 8; ++signs) {
      const auto place = [&](int number, int bit) {
        return wrapped(signs / bit % 2 == 0 ? number : -number, side);
      };
      const float wave = cube[row_start(place(k.x, 1), place(k.y, 2), side) + place(k.z, 4)];
      powers[index] += wave * wave / 8;
    }
  });
  return powers;
}

std::vector<std::uint32_t> friend_groups(const State& state, const Settings& settings,
                                         double link) {
  Cpu device(static_cast<int>(settings.threads));
  return find_friend_groups(device, state, settings.box, link);
}

}  // namespace orrery::cpu
