#pragma once

// The Fourier transform of a real, periodic cube on the GPU, in place. cuFFT would need as much
// memory again and a library that no driver brings, and could not filter between its passes.

#include <vector>

#include "sim/cuda/device.cuh"
#include "sim/forces/box/mesh.hpp"

namespace orrery::gpu {

/// How a block transforms a bundle of complex lines in shared memory.
struct FourierPlan {
  int side, passes;
  int rough;  ///< The product of its prime factors above 13, which take one more, slower pass.
  int line_bits, pitch;   ///< A bundle has 2^line_bits lines, which begin so far apart.
  std::uint64_t radices;  ///< Five bits for each pass, from the lowest up.
  const float2* circle;
  /// For each column of the waves, where a transformed line has its wave and the opposite one.
  const int2* columns;
};

class Fourier {
 public:
  /// The side is even.
  Fourier(Cuda& device, int side);

  /// The wave's index at each place along the two slower axes, whose digits are reversed.
  const std::vector<int>& row_waves() const { return row_waves_; }
  /// The same along the fastest axis, which keeps those below half the side as complex numbers.
  const std::vector<int>& column_waves() const { return column_waves_; }

  /// Turns a cube of `float` into its waves.
  void transform(float* cube) const;

  /// Of the rows, and then of the columns, for `solve`.
  Buffer<box::WaveFactors> wave_factors(bool with_tree) const;

  /// Turns a cube of unsigned integers, of which `*whole` make a mass of 1, into its potential.
  void solve(float* cube, const box::WaveFactors* factors, const float* whole,
             bool with_tree) const;

 private:
  template <class Number>
  void transform_two_axes(float* cube) const;
  template <class... Arguments>
  void launch(void (*kernel)(FourierPlan, Arguments...), dim3 bundles,
              std::type_identity_t<Arguments>... arguments) const;
  int shared_bytes() const;
  dim3 bundles_of_rows() const;
  dim3 bundles_of_columns() const;

  Cuda& device_;
  FourierPlan plan_{};
  int room_ = 0;  ///< The most shared memory that a block can ask for.
  std::vector<int> row_waves_, column_waves_;
  Buffer<float> circle_;
  Buffer<int2> columns_;
};

}  // namespace orrery::gpu
