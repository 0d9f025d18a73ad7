#include "sim/analysis/ripples.hpp"

#include <numbers>

#include "sim/analysis/wave_cube.hpp"
#include "sim/model/hashing.hpp"
#include "sim/physics/gravity.hpp"

namespace orrery {
namespace {

using WaveNumbers = Vector3<int>;

/// The real less the imaginary part of a Fourier mode of mean power 1.
double drawn_wave(WaveNumbers k, const Ripples& ripples, std::int64_t seed) {
  // A real field has conjugate modes at k and −k.
  const bool mirrored = std::tuple(k.x, k.y, k.z) < std::tuple(0, 0, 0);
  const std::uint64_t bits = hash_on(mix(seed), vector_cast<double>(mirrored ? k * -1 : k));
  const auto uniform = [](std::uint64_t of) {
    return (static_cast<double>(of >> 12U) + 0.5) * 0x1p-52;
  };
  const double size = ripples.fixed ? 1 : std::sqrt(-elementary::log(uniform(mix(bits + 1))));
  const elementary::Direction phase = elementary::direction(360 * uniform(bits));
  return (ripples.inverted ? -size : size) * (phase.cos + (mirrored ? phase.sin : -phase.sin));
}

/// Today's linear contrast, in the waves that the lattice holds in every direction.
WaveCube drawn_contrast(const Ripples& ripples, const LinearPower& power,
                        const Settings& settings) {
  const int side = ripples.side;
  std::vector<double> size((side * side + 3) / 4);
  const double volume = settings.box * settings.box * settings.box;
  for (std::size_t square = 1; square < size.size(); ++square)
    size[square] =
        std::sqrt(power(2 * std::numbers::pi / settings.box * std::sqrt(square)) / volume);
  WaveCube drawn(side, settings.threads), contrast = drawn;
  drawn.for_each_wave([&](std::size_t index, WaveNumbers k) {
    const std::size_t square = dot(k, k);
    if (square < size.size())
      drawn.values[index] =
          static_cast<float>(size[square] * drawn_wave(k, ripples, settings.seed));
  });
  // A plane wave is four products of a wave along each axis.
  contrast.for_each_wave([&](std::size_t index, WaveNumbers k) {
    const auto at = [&](int x, int y, int z) { return drawn.values[drawn.index(x, y, z)]; };
    contrast.values[index] =
        (at(-k.x, k.y, k.z) + at(k.x, -k.y, k.z) + at(k.x, k.y, -k.z) - at(-k.x, -k.y, -k.z)) / 2;
  });
  return contrast;
}

/// At the lattice's points, a derivative along one or two axes of the φ whose Laplacian has these
/// `waves`, in a box of side 2π.
std::vector<float> derivative(const WaveCube& waves, std::initializer_list<int> axes) {
  WaveCube field = waves;
  field.for_each_wave([&](std::size_t index, WaveNumbers k) {
    float factor = dot(k, k) > 0 ? -1 / static_cast<float>(dot(k, k)) : 0;
    // The slope of a wave of k is k times that of −k.
    for (const int axis : axes) {
      int& own = axis == 0 ? k.x : axis == 1 ? k.y : k.z;
      factor *= 2 * std::abs(own) == waves.side ? 0 : static_cast<float>(-own);
      own = -own;
    }
    field.values[index] = factor * waves.values[waves.index(k.x, k.y, k.z)];
  });
  field.transform();
  return std::move(field.values);
}

/// The waves of Σ (φᵢᵢ φⱼⱼ − φᵢⱼ²) over i < j.
WaveCube second_order_source(const WaveCube& contrast) {
  WaveCube source = contrast;
  std::ranges::fill(source.values, 0.0F);
  const std::array along{derivative(contrast, {0, 0}), derivative(contrast, {1, 1}),
                         derivative(contrast, {2, 2})};
  const auto points = static_cast<float>(source.values.size());
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3;
    const std::vector<float> across = derivative(contrast, {i, j});
    for (std::size_t n = 0; n < across.size(); ++n)
      source.values[n] += (along[i][n] * along[j][n] - across[n] * across[n]) / points;
  }
  source.transform();
  return source;
}

}  // namespace

std::vector<StateVector> rippled_lattice(const Ripples& ripples, const LinearPower& power,
                                         const Settings& settings) {
  const Universe& universe = universe_of(settings.cosmology);
  const Epoch start = universe.at_scale(ripples.a);
  const double today = universe.at_scale(1).growth, length = settings.box / (2 * std::numbers::pi);
  const WaveCube contrast = drawn_contrast(ripples, power, settings);
  const WaveCube source = second_order_source(contrast);
  const std::size_t side = ripples.side;
  std::vector<StateVector> bodies(contrast.values.size());
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<float> firsts = derivative(contrast, {axis}),
                             seconds = derivative(source, {axis});
    const std::size_t stride = axis == 0 ? side * side : axis == 1 ? side : 1;
    const auto part = std::array{&Vec3::x, &Vec3::y, &Vec3::z}[axis];
    for (std::size_t n = 0; n < bodies.size(); ++n) {
      const double first = -length * firsts[n] / today,
                   second = length * seconds[n] / (today * today);
      const std::size_t point = n / stride % side;
      const double place = settings.box * static_cast<double>(point) / ripples.side;
      bodies[n].position.*part =
          within_period(place + start.growth * first + start.second_growth * second, settings.box);
      bodies[n].velocity.*part =
          start.a * (start.growth_rate * first + start.second_growth_rate * second);
    }
  }
  return bodies;
}

}  // namespace orrery
