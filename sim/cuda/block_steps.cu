// The GPU's loop over block steps: one kernel, with three barriers across the grid in each block.
// Far pairs are summed in single precision, from positions that are held as two floats, and near
// pairs in double. No sum's order depends on the order in which the active nodes were listed.

#include <algorithm>

#include "sim/cuda/block_loop.cuh"
#include "sim/integrators/cluster/hermite.hpp"

namespace orrery {
namespace gpu::block_steps {

using cluster::Moving;
using cluster::Pull;

constexpr unsigned tile = 32;  ///< Targets: one for each lane.
constexpr unsigned terms = Planes<Pull<double>>::planes;
constexpr unsigned sums = 9;         ///< The terms after these are maxima.
constexpr unsigned most_rounds = 8;  ///< Of tasks for each block of threads, unless tiles are more.

struct alignas(16) Source {
  Vector3<float> high, low, v, a;
  float gm;
  float unused[3];
};

struct Job {
  cluster::Blocks blocks;
  Source* sources;
  Slot *active, *callers;
  Pull<double>* parts;
  Progress* progress;
  float near2;
  unsigned most_targets;  ///< Between two barriers.
  double most_pairs;      ///< In a launch.
};

/// Also lists the active nodes, and offers the others' times for the next block.
__device__ void predict_all(const Job& job, double now, unsigned turn) {
  double earliest = cluster::never;
  const unsigned first = warp_in_grid() * 32 + threadIdx.x % 32;
  for (unsigned i = first; i < job.blocks.count; i += gridDim.x * threads) {
    const double next = job.blocks.next()[i], gm = job.blocks.gm()[i];
    const Moving<double> moved = job.blocks.predict(i, now);
    const auto high = vector_cast<float>(moved.x);
    job.sources[i] = {high, vector_cast<float>(moved.x - vector_cast<double>(high)),
                      vector_cast<float>(moved.v), vector_cast<float>(moved.a),
                      static_cast<float>(gm)};
    if (next == now) {
      job.active[atomicAdd(&job.progress->active[turn], 1U)] = i;
    } else {
      earliest = fmin(earliest, next);
    }
  }
  offer_warps_time(job.progress->earliest[turn ^ 1U], earliest);
}

__device__ Vector3<float> separation(const Source& own, const Source& other) {
  return (other.high - own.high) + (other.low - own.low);
}

__device__ void add_near_pair(const Job& job, Slot i, Slot j, Pull<double>& sum) {
  const Moving<double> own = job.blocks.predicted[i], other = job.blocks.predicted[j];
  Moving<double> d{other.x - own.x, other.v - own.v, other.a - own.a};
  if (job.blocks.stepping.is_fine()) d.x += job.blocks.residuals[j] - job.blocks.residuals[i];
  const double r2 = kepler::fused_dot(d.x, d.x);
  sum.add(d, r2 > 0 ? rsqrt(r2 + job.blocks.stepping.softening2) : 0, job.blocks.gm()[j],
          job.blocks.gm()[i]);
}

/// A warp's targets against the sources from `first` to `end`, which pass through `staged`.
__device__ Pull<double> sum_range(const Job& job, Slot i, unsigned first, unsigned end,
                                  Source* staged) {
  const unsigned lane = threadIdx.x % 32;
  const Source own = job.sources[i];
  const float near2 = job.near2, softening2 = static_cast<float>(job.blocks.stepping.softening2);
  const auto distance2 = [&](const Vector3<float>& d) {
    return fmaf(d.x, d.x, fmaf(d.y, d.y, fmaf(d.z, d.z, softening2)));
  };
  Pull<double> sum{};
  for (; first < end; first += 32) {
    const unsigned count = min(32U, end - first);
    Source loaded{};
    loaded.high.x = static_cast<float>(cluster::far_away);
    if (lane < count) loaded = job.sources[first + lane];
    __syncwarp();
    staged[lane] = loaded;
    __syncwarp();

    Pull<float> far{};
    bool any_near = false;
    for (unsigned k = 0; k < count; k += 4) {
#pragma unroll
      for (unsigned m = 0; m < 4; ++m) {
        const Source other = staged[k + m];
        const Moving<float> d{separation(own, other), other.v - own.v, other.a - own.a};
        const float r2 = distance2(d.x);
        float inverse;
        asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(r2));
        any_near |= r2 < near2;
        far.add(d, r2 < near2 ? 0 : inverse, other.gm, own.gm);
      }
    }
    sum = sum + Pull<double>{vector_cast<double>(far.a), vector_cast<double>(far.jerk),
                             vector_cast<double>(far.snap), far.tide, far.passing};
    if (!any_near) continue;
    unsigned near = 0;
#pragma unroll 4
    for (unsigned k = 0; k < count; ++k) {
      near |= unsigned{distance2(separation(own, staged[k])) < near2 && first + k != i} << k;
    }
    for (; near != 0; near &= near - 1) add_near_pair(job, i, first + __ffs(near) - 1, sum);
  }
  return sum;
}

/// Into how many ranges the sources are cut, so that every block of threads has like work.
__device__ unsigned ranges_for(unsigned targets, unsigned sources) {
  const unsigned tiles = (targets + tile - 1) / tile;
  const unsigned tasks = (8 * tiles <= gridDim.x ? 1 : most_rounds) * gridDim.x;
  return max(1U, min(tasks / tiles, sources / (4 * warps)));
}

/// Leaves a part of each target's sum for each range.
__device__ void sum_parts(const Job& job, const Slot* targets, unsigned count, unsigned ranges) {
  // A warp's room holds its sources, and then its sums.
  __shared__ alignas(16) double room[warps][terms * tile];
  static_assert(sizeof room[0] >= 32 * sizeof(Source));
  const unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const unsigned tiles = (count + tile - 1) / tile, sources = job.blocks.count;
  const unsigned length = (sources + ranges * warps - 1) / (ranges * warps);
  for (unsigned task = blockIdx.x; task < tiles * ranges; task += gridDim.x) {
    const unsigned range = task / tiles, first_target = task % tiles * tile;
    const unsigned first = (range * warps + warp) * length;
    const Pull<double> sum =
        sum_range(job, targets[min(first_target + lane, count - 1)], first,
                  min(sources, first + length), reinterpret_cast<Source*>(room[warp]));
    __syncwarp();
    Planes<Pull<double>>{room[warp], tile}.store(lane, sum);
    __syncthreads();
    if (warp < terms && first_target + lane < count) {
      double total = 0;
      for (unsigned other = 0; other < warps; ++other) {
        const double part = room[other][threadIdx.x];
        total = warp >= sums ? fmax(total, part) : total + part;
      }
      reinterpret_cast<double*>(job.parts + (first_target + lane) * ranges + range)[warp] = total;
    }
    __syncthreads();
  }
}

/// A target's parts are added by as many lanes as are of use.
template <bool relativistic>
__device__ void correct_all(const Job& job, const Slot* targets, unsigned count, unsigned ranges,
                            unsigned turn) {
  const unsigned team = ranges > 32 || relativistic ? 32 : ranges > 4 ? 8 : 1, teams = 32 / team;
  const unsigned lane = threadIdx.x % 32, warp = warp_in_grid();
  for (unsigned first = warp * teams; first < count; first += gridDim.x * warps * teams) {
    const unsigned k = first + lane / team;
    Pull<double> sum{};
    for (unsigned range = lane % team; k < count && range < ranges; range += team) {
      sum = sum + job.parts[k * ranges + range];
    }
    if (relativistic && k < count) {
      sum = sum + post_newtonian_sum(job.blocks, targets[k], 0, lane % team, team);
    }
    sum = over_lanes(sum, team);
    if (k < count && lane % team == 0) correct_one(job, targets[k], sum, turn);
  }
}

/// Relativity has a kernel of its own, since it would take registers from the sum.
template <bool relativistic>
__global__ void __launch_bounds__(threads, 1) loop_kernel(const ORRERY_GRID_CONSTANT Job job) {
  Progress& progress = *job.progress;
  unsigned turn = progress.turn, done = progress.done;
  double now = progress.now, steps = 0, pairs = 0;
  if (done == 0) offer_all_times(job.blocks, progress.earliest[turn]);
  sync_grid(progress);

  while (pairs < job.most_pairs) {
    if (done == 0) {
      now = __longlong_as_double(static_cast<long long>(progress.earliest[turn]));
      if (now == cluster::never) break;
      predict_all(job, now, turn);
      sync_grid(progress);
    }
    const unsigned active = progress.active[turn];
    if (thread_in_grid() == 0) {
      progress.earliest[turn] = __double_as_longlong(cluster::never);
      progress.active[turn ^ 1U] = 0;
    }
    const unsigned count = min(active - done, job.most_targets);
    const unsigned ranges = ranges_for(min(active, job.most_targets), job.blocks.count);
    sum_parts(job, job.active + done, count, ranges);
    sync_grid(progress);
    correct_all<relativistic>(job, job.active + done, count, ranges, turn);
    sync_grid(progress);

    steps += count;
    pairs += (count + 2.0 * tile) * static_cast<double>(job.blocks.count) + job.most_pairs / 256;
    done += count;
    if (done < active) continue;
    done = 0;
    turn ^= 1U;
    if (progress.paused()) break;
  }
  progress.leave(turn, done, now, steps);
}

class Loop final : public cluster::BlockLoop {
 public:
  explicit Loop(Cuda& device) : device_(device), progress_(1) {}

  cluster::Pause run(const cluster::Blocks& blocks) override {
    const auto count = static_cast<unsigned>(blocks.count);
    const unsigned grid = std::min<unsigned>(device_.card().multiprocessors, blocks_for(count, 32));
    const auto kernel = blocks.stepping.relativity.acts() ? loop_kernel<true> : loop_kernel<false>;
    return run_until_pause(device_, kernel, grid, prepare(blocks, grid));
  }

 private:
  Job prepare(const cluster::Blocks& blocks, unsigned grid) {
    const auto count = static_cast<double>(blocks.count);
    const double most_pairs = device_.interactions_per_launch<float>(150);
    const unsigned most_targets =
        tile * static_cast<unsigned>(std::clamp(most_pairs / count / tile, 1.0, count / tile + 1));
    reserve(sources_, blocks.count);
    reserve(active_, blocks.count);
    reserve(callers_, blocks.count);
    reserve(parts_, std::max(most_targets, most_rounds * grid * tile));
    return {blocks,           sources_.data(),   active_.data(), callers_.data(), parts_.data(),
            progress_.data(), near2_for(blocks), most_targets,   most_pairs};
  }

  /// A tenth or so of the distance between neighbours, where the whole system's size is about 1.
  /// Single precision would spoil very short steps, and gains nothing among few stars.
  static float near2_for(const cluster::Blocks& blocks) {
    if (blocks.count <= 256 || blocks.stepping.is_fine()) return 1e20F;
    const double near = 0.2 / std::cbrt(static_cast<double>(blocks.count));
    return static_cast<float>(near * near + 1.001 * blocks.stepping.softening2);
  }

  Cuda& device_;
  Buffer<Source> sources_;
  Buffer<Slot> active_, callers_;
  Buffer<Pull<double>> parts_;
  Buffer<Progress> progress_;
};

}  // namespace gpu::block_steps

template <>
std::unique_ptr<cluster::BlockLoop> cluster::make_block_loop(Cuda& device) {
  return std::make_unique<gpu::block_steps::Loop>(device);
}

template std::unique_ptr<Integrator<Cuda, double>> make_hermite();

}  // namespace orrery
