// The GPU's sum over far stars, which also finds the neighbours. It is in single precision, from
// positions that are held as two floats.

#include <algorithm>

#include "sim/cuda/device.cuh"
#include "sim/integrators/cluster/block_steps.hpp"

namespace orrery {
namespace gpu::far_sums {

using cluster::FarPull;

constexpr unsigned threads = 128, blocks_at_once = 4;
constexpr unsigned targets_of_thread = 2, tile = threads * targets_of_thread;

struct alignas(16) Star {
  Vector3<float> high, low, v;
  float gm;
};

struct Job {
  const Star* stars;  ///< To a multiple of `threads`.
  unsigned pieces;    ///< Of `threads` stars.
  const Slot* targets;
  unsigned count, ranges;
  cluster::Neighbourhoods near;
  FarPull<double>* parts;  ///< For each target, one from each range of the stars.
  Slot* unsorted;
  cluster::FarSums out;
};

struct Target {
  Star own;
  float reach2;
  FarPull<float> recent{};
  FarPull<double> sum{};
  unsigned neighbours = 0;  ///< A bit for each of the latest stars, the last lowest.

  __device__ void add(const Star& other, float softening2) {
    const Vector3<float> d = (other.high - own.high) + (other.low - own.low), v = other.v - own.v;
    const float r2 = softened_distance2<Rounding::fast>(d, softening2);
    const float beyond = cluster::beyond_reach(r2, v, reach2);
    neighbours = __funnelshift_l(__float_as_uint(beyond), neighbours, 1);
    recent.add(d, v, beyond < 0 ? 0 : estimate_inverse_sqrt(r2), other.gm);
  }

  __device__ void carry() {
    sum = {sum.a + vector_cast<double>(recent.a), sum.jerk + vector_cast<double>(recent.jerk)};
    recent.a = recent.jerk = {};
  }
};

__global__ void __launch_bounds__(threads, blocks_at_once) sum_kernel(const Job job) {
  __shared__ Star staged[threads];
  await_earlier_kernels();
  const unsigned first_target = blockIdx.x * tile + threadIdx.x * targets_of_thread;
  const auto softening2 = static_cast<float>(job.near.stepping.softening2);
  Target targets[targets_of_thread];
#pragma unroll
  for (unsigned t = 0; t < targets_of_thread; ++t) {
    const Slot i = job.targets[min(first_target + t, job.count - 1)];
    targets[t].own = job.stars[i];
    targets[t].reach2 = static_cast<float>(job.near.far[i].reach * job.near.far[i].reach);
  }
  for (unsigned piece = blockIdx.y; piece < job.pieces; piece += job.ranges) {
    const Star loaded = job.stars[piece * threads + threadIdx.x];
    __syncthreads();
    staged[threadIdx.x] = loaded;
    __syncthreads();
    if (first_target >= job.count) continue;
    for (unsigned first = 0; first < threads; first += 32) {
#pragma unroll 8
      for (unsigned k = first; k < first + 32; ++k) {
        const Star other = staged[k];
#pragma unroll
        for (Target& target : targets) target.add(other, softening2);
      }
#pragma unroll
      for (unsigned t = 0; t < targets_of_thread; ++t) {
        const std::size_t k = first_target + t;
        unsigned bits = targets[t].neighbours;
        if (bits == 0 || k >= job.count) continue;
        for (unsigned place = atomicAdd(job.out.counts + k, __popc(bits));
             bits != 0 && place < job.near.room; bits &= bits - 1, ++place) {
          job.unsorted[k * job.near.room + place] = piece * threads + first + 32 - __ffs(bits);
        }
      }
    }
#pragma unroll
    for (Target& target : targets) target.carry();
  }
#pragma unroll
  for (unsigned t = 0; t < targets_of_thread; ++t) {
    if (first_target + t >= job.count) break;
    job.parts[std::size_t{first_target + t} * job.ranges + blockIdx.y] = {
        targets[t].sum.a, targets[t].sum.jerk, targets[t].recent.tide, targets[t].recent.tides};
  }
}

/// A warp for each target adds up its parts and sorts its neighbours.
struct Join {
  Job job;

  __device__ void operator()(std::size_t thread) const {
    const std::size_t k = thread / 32;
    const Team<true> team{static_cast<unsigned>(thread % 32)};
    FarPull<double> sum{};
    for (unsigned range = team.lane; range < job.ranges; range += 32) {
      const FarPull<double> part = job.parts[k * job.ranges + range];
      sum = {sum.a + part.a, sum.jerk + part.jerk, fmax(sum.tide, part.tide),
             sum.tides + part.tides};
    }
    sum = {team.total(sum.a), team.total(sum.jerk), team.greatest(sum.tide), team.total(sum.tides)};
    if (team.lane == 0) job.out.pulls[k] = sum;
    const unsigned count = job.out.counts[k];
    if (count > job.near.room) return;
    const Slot* unsorted = job.unsorted + k * job.near.room;
    for (unsigned n = team.lane; n < count; n += 32) {
      const Slot own = unsorted[n];
      unsigned place = 0;
#pragma unroll 8
      for (unsigned m = 0; m < count; ++m) place += unsorted[m] < own ? 1 : 0;
      job.out.lists[k * job.near.room + place] = own;
    }
  }
};

class Summer final : public cluster::FarSummer {
 public:
  explicit Summer(Cuda& device) : device_(device) {}

  std::size_t prepare(const cluster::Blocks& blocks, double now, std::size_t due) override {
    pieces_ = blocks_for(blocks.count, threads);
    reserve(stars_, std::size_t{pieces_} * threads);
    predict(blocks, now);
    // Even batches, which all cut the stars alike: a node's sum must not depend on its batch.
    const double pairs = device_.interactions_per_launch<float>(100);
    const auto most_tiles =
        static_cast<unsigned>(std::max(1.0, pairs / static_cast<double>(blocks.count) / tile));
    const unsigned all_tiles = blocks_for(due, tile);
    const unsigned tiles = blocks_for(all_tiles, blocks_for(all_tiles, most_tiles));
    const unsigned tasks = 4 * blocks_at_once * device_.card().multiprocessors;
    ranges_ = std::clamp(tasks / tiles, 1U, pieces_);
    reserve(parts_, std::size_t{std::max(tasks, most_tiles)} * tile);
    reserve(unsorted_, std::bit_ceil(std::size_t{tiles}) * tile * blocks.near.room);
    return std::size_t{tiles} * tile;
  }

  void sum(const cluster::Blocks& blocks, std::span<const Slot> targets,
           const cluster::FarSums& out) override {
    const auto count = static_cast<unsigned>(targets.size());
    const Job job{stars_.data(), pieces_,       targets.data(),   count, ranges_,
                  blocks.near,   parts_.data(), unsorted_.data(), out};
    device_.pace();
    device_.clear(out.counts, count);
    device_.launch(sum_kernel, {{blocks_for(count, tile), ranges_}, threads}, job);
    device_.for_each(std::size_t{32} * count, Join{job});
  }

  void predict(const cluster::Blocks blocks, double now) {
    Star* stars = stars_.data();
    device_.for_each(std::size_t{pieces_} * threads, [=] __device__(std::size_t j) {
      if (j >= blocks.count) return void(stars[j] = Star{{cluster::far_away, 0, 0}});
      const cluster::Source star = blocks.near.star(j, now);
      const auto high = vector_cast<float>(star.moved.x);
      stars[j] = {high, vector_cast<float>(star.moved.x - vector_cast<double>(high)),
                  vector_cast<float>(star.moved.v), static_cast<float>(star.gm)};
    });
  }

 private:
  Cuda& device_;
  unsigned pieces_ = 0, ranges_ = 0;
  Buffer<Star> stars_;
  Buffer<FarPull<double>> parts_;
  Buffer<Slot> unsorted_;
};

}  // namespace gpu::far_sums

template <>
std::unique_ptr<cluster::FarSummer> cluster::make_far_summer(Cuda& device) {
  return std::make_unique<gpu::far_sums::Summer>(device);
}

}  // namespace orrery
