// A line is transformed by decimation in frequency (Gentleman and Sande 1966), which leaves its
// waves with their digits reversed. Decimation in time takes them back from that order, so nothing
// is ever sorted. The way back carries complex conjugates, and so has the same butterflies.

#include "sim/cuda/fourier.cuh"

#include <algorithm>

namespace orrery::gpu {
namespace {

constexpr int fourier_threads = 256;

__device__ float2 operator+(float2 a, float2 b) { return {a.x + b.x, a.y + b.y}; }
__device__ float2 operator-(float2 a, float2 b) { return {a.x - b.x, a.y - b.y}; }
__device__ float2 operator*(float2 a, float2 b) {
  return {fmaf(a.x, b.x, -a.y * b.y), fmaf(a.x, b.y, a.y * b.x)};
}

/// Of numbers below a million, for which a `float` is exact enough.
__device__ int quotient(int number, float inverse_divisor) {
  return static_cast<int>((static_cast<float>(number) + 0.5F) * inverse_divisor);
}

/// exp(2πi k / radix), from its series, so that the compiler knows it.
template <int radix>
struct Roots {
  float cos[radix]{}, sin[radix]{};

  ORRERY_HOST_DEVICE constexpr Roots() {
    for (int k = 0; k < radix; ++k) {
      double sums[4]{}, term = 1;
      for (int n = 0; n < 48; ++n) {
        sums[n % 4] += term;
        term *= 2 * std::numbers::pi * k / radix / (n + 1);
      }
      cos[k] = static_cast<float>(sums[0] - sums[2]);
      sin[k] = static_cast<float>(sums[1] - sums[3]);
    }
  }
};

template <int radix>
__device__ __forceinline__ float2 turned(float2 a, int k) {
  constexpr Roots<radix> roots;
  if (k == 0) return a;
  return 4 * k == radix ? float2{-a.y, a.x} : a * float2{roots.cos[k], roots.sin[k]};
}

template <int radix>
__device__ __forceinline__ void butterfly(float2 (&x)[radix]) {
  if constexpr (radix % 2 == 0) {
    float2 even[radix / 2], odd[radix / 2];
#pragma unroll
    for (int k = 0; k < radix / 2; ++k) {
      even[k] = x[k] + x[k + radix / 2];
      odd[k] = turned<radix>(x[k] - x[k + radix / 2], k);
    }
    butterfly(even);
    butterfly(odd);
#pragma unroll
    for (int k = 0; k < radix / 2; ++k) x[2 * k] = even[k], x[2 * k + 1] = odd[k];
  } else if constexpr (radix > 1) {
    float2 sums[radix];
#pragma unroll
    for (int k = 0; k < radix; ++k) {
      sums[k] = x[0];
#pragma unroll
      for (int q = 1; q < radix; ++q) sums[k] = sums[k] + turned<radix>(x[q], k * q % radix);
    }
#pragma unroll
    for (int k = 0; k < radix; ++k) x[k] = sums[k];
  }
}

__device__ float2* bundle() {
  extern __shared__ float4 shared[];
  return reinterpret_cast<float2*>(shared);
}

/// Neighbouring threads take the same place in neighbouring lines.
struct ThreadInBundle {
  int line, first, stride;

  __device__ explicit ThreadInBundle(int line_bits)
      : line(threadIdx.x & ((1 << line_bits) - 1)),
        first(threadIdx.x >> line_bits),
        stride(fourier_threads >> line_bits) {}
};

/// Splits each transform of `radix` × `apart` points into `radix`, or on the way `back` joins them.
template <int radix, bool back>
__device__ __forceinline__ void fourier_pass(const FourierPlan& plan, int apart) {
  const ThreadInBundle own(plan.line_bits);
  const int count = plan.side / radix, angle_step = count / apart;
  const float per_apart = 1.0F / static_cast<float>(apart);
#pragma unroll 1
  for (int n = own.first; n < count; n += own.stride) {
    const int part = quotient(n, per_apart), within = n - part * apart;
    float2* at = bundle() + own.line * plan.pitch + part * apart * radix + within;
    float2 x[radix], turn[radix];
    turn[1] = plan.circle[within * angle_step];
#pragma unroll
    for (int k = 0; k < radix; ++k) x[k] = at[k * apart];
    if (!back) butterfly(x);
    if (apart > 1) {
#pragma unroll
      for (int k = 1; k < radix; ++k) {
        if (k > 1) turn[k] = turn[k / 2] * turn[k - k / 2];
        x[k] = x[k] * turn[k];
      }
    }
    if (back) butterfly(x);
#pragma unroll
    for (int k = 0; k < radix; ++k) at[k * apart] = x[k];
  }
}

/// The same for the plan's `rough` radix, by plain sums. It works in a second bundle.
template <bool back>
__device__ void rough_pass(const FourierPlan& plan, int apart) {
  const ThreadInBundle own(plan.line_bits);
  float2* line = bundle() + own.line * plan.pitch;
  float2* sums = line + (plan.pitch << plan.line_bits);
#pragma unroll 1
  for (int n = own.first; n < plan.side; n += own.stride) {
    // This pass is the outermost, so its transform is the whole line.
    const int k = n / apart, within = n - k * apart, step = back ? n : k * apart;
    float2 sum{};
    for (int q = 0, angle = back ? 0 : k * within; q < plan.rough; ++q) {
      sum = sum + line[q * apart + within] * plan.circle[angle];
      angle += angle + step < plan.side ? step : step - plan.side;
    }
    sums[n] = sum;
  }
  __syncthreads();
  for (int n = own.first; n < plan.side; n += own.stride) line[n] = sums[n];
}

template <bool back, int... radices>
__device__ __forceinline__ void pass_of_radix(const FourierPlan& plan, int radix, int apart) {
  ((radix == radices ? fourier_pass<radices, back>(plan, apart) : void()), ...);
}

template <bool back>
__device__ __forceinline__ void transform_bundle(const FourierPlan& plan) {
  const auto take_rough_pass = [&] {
    __syncthreads();
    rough_pass<back>(plan, plan.side / plan.rough);
  };
  if (!back && plan.rough > 1) take_rough_pass();
  int apart = back ? 1 : plan.side / plan.rough;
#pragma unroll 1
  for (int pass = 0; pass < plan.passes; ++pass) {
    const auto radix =
        static_cast<int>(plan.radices >> 5 * (back ? plan.passes - 1 - pass : pass) & 31U);
    if (!back) apart /= radix;
    __syncthreads();
    pass_of_radix<back, 2, 3, 4, 5, 7, 8, 11, 13, 16>(plan, radix, apart);
    if (back) apart *= radix;
  }
  if (back && plan.rough > 1) take_rough_pass();
  __syncthreads();
}

/// Two real rows make one complex line. Calls `visit(line, column, first, second)` with a pair of
/// numbers from each.
template <class Visit>
__device__ __forceinline__ void for_each_in_rows(const FourierPlan& plan, float* cube,
                                                 const Visit& visit) {
  const int half = plan.side / 2, first_line = blockIdx.x << plan.line_bits;
  const int lines = min(1 << plan.line_bits, plan.side * half - first_line);
  float2* rows = reinterpret_cast<float2*>(cube) + static_cast<std::size_t>(first_line) * plan.side;
  const float per_half = 1.0F / static_cast<float>(half);
#pragma unroll 8
  for (int n = threadIdx.x; n < lines * half; n += fourier_threads) {
    const int line = quotient(n, per_half), column = n - line * half;
    float2* first = rows + line * plan.side + column;
    visit(bundle() + line * plan.pitch, column, first[0], first[half]);
  }
}

template <class Number>
__device__ float value_of(float bits) {
  return std::is_integral_v<Number> ? static_cast<float>(__float_as_uint(bits)) : bits;
}

template <class Number>
__global__ void __launch_bounds__(fourier_threads, 3) rows_kernel(FourierPlan plan, float* cube) {
  await_earlier_kernels();
  for_each_in_rows(plan, cube, [](float2* line, int column, float2 a, float2 b) {
    line[2 * column] = {value_of<Number>(a.x), value_of<Number>(b.x)};
    line[2 * column + 1] = {value_of<Number>(a.y), value_of<Number>(b.y)};
  });
  transform_bundle<false>(plan);
  for_each_in_rows(plan, cube, [&](const float2* line, int column, float2& a, float2& b) {
    const int2 places = __ldg(plan.columns + column);
    const float2 wave = line[places.x], opposite = line[column == 0 ? 0 : places.y];
    a = {(wave.x + opposite.x) / 2, (wave.y - opposite.y) / 2};
    b = {(wave.y + opposite.y) / 2, (opposite.x - wave.x) / 2};
  });
}

__global__ void __launch_bounds__(fourier_threads, 3)
    rows_back_kernel(FourierPlan plan, float* cube) {
  await_earlier_kernels();
  for_each_in_rows(plan, cube, [&](float2* line, int column, float2 a, float2 b) {
    const int2 places = __ldg(plan.columns + column);
    line[places.x] = {a.x - b.y, a.y + b.x};
    line[places.y] = column == 0 ? float2{} : float2{a.x + b.y, b.x - a.y};
  });
  transform_bundle<true>(plan);
  for_each_in_rows(plan, cube, [](const float2* line, int column, float2& a, float2& b) {
    const float2 even = line[2 * column], odd = line[2 * column + 1];
    a = {even.x, odd.x};
    b = {even.y, odd.y};
  });
}

/// A bundle of neighbouring columns along one of the slower axes; blockIdx.y is along the other.
class ColumnBundle {
 public:
  __device__ ColumnBundle(const FourierPlan& plan, float* cube, bool slowest)
      : own_(plan.line_bits),
        column_((blockIdx.x << plan.line_bits) + own_.line),
        end_(2 * column_ < plan.side ? plan.side : 0),
        line_(bundle() + own_.line * plan.pitch) {
    const std::size_t row = plan.side / 2, plane = row * plan.side;
    apart_ = slowest ? plane : row;
    start_ = reinterpret_cast<float2*>(cube) + blockIdx.y * (slowest ? row : plane) + column_;
  }

  __device__ void load() const {
#pragma unroll 16
    for (int k = own_.first; k < end_; k += own_.stride) line_[k] = start_[k * apart_];
  }
  __device__ void store() const {
#pragma unroll 8
    for (int k = own_.first; k < end_; k += own_.stride) start_[k * apart_] = line_[k];
  }

  __device__ void apply_green(const box::WaveFactors* factors, float scale, bool with_tree) const {
    if (end_ == 0) return;
    const box::WaveFactors row = factors[blockIdx.y], column = factors[end_ + column_];
#pragma unroll 2
    for (int k = own_.first; k < end_; k += own_.stride) {
      const box::WaveFactors plane = factors[k];
      const float green = box::plain_green(row.k2 + column.k2 + plane.k2, with_tree) *
                          box::green_correction(row, column, plane) * scale;
      line_[k] = {line_[k].x * green, -line_[k].y * green};
    }
  }

 private:
  ThreadInBundle own_;
  int column_, end_;
  float2 *line_, *start_;
  std::size_t apart_;
};

template <bool back>
__global__ void __launch_bounds__(fourier_threads, 3)
    columns_kernel(FourierPlan plan, float* cube, bool slowest) {
  await_earlier_kernels();
  const ColumnBundle columns(plan, cube, slowest);
  columns.load();
  transform_bundle<back>(plan);
  columns.store();
}

__global__ void __launch_bounds__(fourier_threads, 3)
    green_kernel(FourierPlan plan, float* cube, const box::WaveFactors* factors, const float* whole,
                 bool with_tree) {
  await_earlier_kernels();
  const auto side = static_cast<float>(plan.side);
  const ColumnBundle columns(plan, cube, true);
  columns.load();
  transform_bundle<false>(plan);
  columns.apply_green(factors, 1 / (*whole * side * side * side), with_tree);
  transform_bundle<true>(plan);
  columns.store();
}

/// The first is the product of the primes that have no butterfly, or 1. The last is even, so that
/// the waves that a row keeps lie together.
std::vector<int> radices_of(int side) {
  std::vector<int> radices{1};
  for (const int radix : {13, 11, 7, 5, 3}) {
    for (; side % radix == 0; side /= radix) radices.push_back(radix);
  }
  const int bits = std::countr_zero(static_cast<unsigned>(side)), passes = (bits + 3) / 4;
  radices.front() = side >> bits;
  for (int pass = passes - 1; pass >= 0; --pass) radices.push_back(1 << (bits + pass) / passes);
  return radices;
}

}  // namespace

Fourier::Fourier(Cuda& device, int side)
    : device_(device), row_waves_{0}, circle_(to_device(device, circle_of(side))) {
  plan_.side = side;
  const std::vector<int> radices = radices_of(side);
  plan_.rough = radices.front();
  for (const int radix : std::span(radices).subspan(1))
    plan_.radices |= static_cast<std::uint64_t>(radix) << 5 * plan_.passes++;
  for (const int radix : radices) {
    std::vector<int> finer;
    for (const int wave : row_waves_) {
      for (int k = 0; k < radix; ++k)
        finer.push_back(wave + k * static_cast<int>(row_waves_.size()));
    }
    row_waves_ = std::move(finer);
  }
  std::vector<int> place_of(side);
  for (int place = 0; place < side; ++place) place_of[row_waves_[place]] = place;
  std::vector<int2> columns;
  for (const int wave : row_waves_) {
    if (2 * wave >= side) continue;
    column_waves_.push_back(wave);
    columns.push_back({place_of[wave], place_of[wave == 0 ? side / 2 : side - wave]});
  }
  columns_ = to_device(device, columns);
  plan_.circle = reinterpret_cast<const float2*>(circle_.data());
  plan_.columns = columns_.data();

  // A multiprocessor is to hold three bundles, and the lines of each are to begin in other banks.
  int number = 0;
  check(cudaGetDevice(&number), "asking the GPU's properties");
  check(cudaDeviceGetAttribute(&room_, cudaDevAttrMaxSharedMemoryPerBlockOptin, number),
        "asking the GPU's properties");
  for (plan_.line_bits = 4;; --plan_.line_bits) {
    const int banks = 16 >> plan_.line_bits;
    plan_.pitch = side + (3 * banks - side % (2 * banks)) % (2 * banks);
    if (plan_.line_bits == 0 || shared_bytes() <= std::max(room_ / 3, 36 << 10)) break;
  }
}

int Fourier::shared_bytes() const {
  return (plan_.rough > 1 ? 16 : 8) * plan_.pitch << plan_.line_bits;
}

template <class... Arguments>
void Fourier::launch(void (*kernel)(FourierPlan, Arguments...), dim3 bundles,
                     std::type_identity_t<Arguments>... arguments) const {
  const std::size_t bytes = shared_bytes();
  // The limit belongs to the kernel, which other runs may share, so it is set to the most.
  if (bytes > device_.card().shared_memory_per_block) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, room_),
          "launching a GPU kernel");
  }
  device_.launch(kernel, {bundles, fourier_threads, bytes}, plan_, arguments...);
}

dim3 Fourier::bundles_of_rows() const {
  return {blocks_for(plan_.side * plan_.side / 2, 1 << plan_.line_bits)};
}

dim3 Fourier::bundles_of_columns() const {
  return {blocks_for(plan_.side / 2, 1 << plan_.line_bits), static_cast<unsigned>(plan_.side)};
}

template <class Number>
void Fourier::transform_two_axes(float* cube) const {
  launch(rows_kernel<Number>, bundles_of_rows(), cube);
  launch(columns_kernel<false>, bundles_of_columns(), cube, false);
}

void Fourier::transform(float* cube) const {
  transform_two_axes<float>(cube);
  launch(columns_kernel<false>, bundles_of_columns(), cube, true);
}

Buffer<box::WaveFactors> Fourier::wave_factors(bool with_tree) const {
  std::vector<box::WaveFactors> factors;
  for (const std::vector<int>* waves : {&row_waves_, &column_waves_}) {
    for (const int wave : *waves)
      factors.push_back(box::WaveFactors::of(wave, plan_.side, box::difference_reach(with_tree)));
  }
  return to_device(device_, factors);
}

void Fourier::solve(float* cube, const box::WaveFactors* factors, const float* whole,
                    bool with_tree) const {
  transform_two_axes<unsigned>(cube);
  launch(green_kernel, bundles_of_columns(), cube, factors, whole, with_tree);
  launch(columns_kernel<true>, bundles_of_columns(), cube, false);
  launch(rows_back_kernel, bundles_of_rows(), cube);
}

}  // namespace orrery::gpu
