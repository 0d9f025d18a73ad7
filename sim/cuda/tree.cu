// The tree walk. A warp takes one group, and its lanes play two parts in turn. Each tests one cell,
// and queues it as far or near, queues its bodies or stacks its children. Whenever 32 far cells
// wait, each lane adds one to an Expansion of its own; those are added up at the end. Near cells
// and bodies go to shared memory 32 at a time, and each lane adds them all to its own target.
//
// Where there are too few groups to fill the card, several warps share each one's stack. Each adds
// the cells that it has tested, and their sums are joined at the end.

#include "sim/cuda/gravity.cuh"
#include "sim/cuda/leaf_queue.cuh"
#include "sim/devices/team.hpp"
#include "sim/forces/tree/expansion.hpp"
#include "sim/forces/tree/far_zone.hpp"
#include "sim/forces/tree/tree_solver.hpp"

namespace orrery::gpu {
namespace {

using namespace tree;

constexpr int most_warps = 8;  ///< For one group.

template <class Point, class Real = typename Point::Real>
struct WarpMemory {
  Point centres[32];  ///< A cell has its squared softening in place of Gm.
  union {
    Moments<Real> moments[32];
    Real softenings2[32];  ///< Of bodies.
  };
  int far_queue[64], cell_queue[64];
  int body_queue[32 + largest_leaf];
  int parents;  ///< That it puts on the stack in this round.

  /// The stack follows those of all warps. It stays in order of depth, with at most 32 entries of
  /// each generation from each warp.
  static std::size_t bytes(int generations) {
    return sizeof(WarpMemory) + 32 * generations * sizeof(Children);
  }
};

template <class Point, Field field, Softening law>
class GroupWalk {
  using Real = typename Point::Real;

 public:
  __device__ GroupWalk(const Walk<Real>& walk, tree::Range group, WarpMemory<Point>* all)
      : walk_(walk), group_(group), all_(all), memory_(all[threadIdx.y]) {}

  __device__ void run() {
    const Box<Real> tight = Box<Real>{position(), position()}.template over<Lanes>();
    const FarZone<Real, law> zone = far_zone(tight);
    const Box<Real> box = origin_.widened(tight);
    const unsigned earlier_lanes = (1U << lane_) - 1;
    Children* stack = reinterpret_cast<Children*>(all_ + blockDim.y);
    if (lane_ == 0 && threadIdx.y == 0) stack[0] = Children::of(0, 1);
    __syncthreads();
    for (int height = 1; height > 0;) {
      const int base = max(height - 4 * static_cast<int>(blockDim.y), 0);
      const int entry = base + 4 * threadIdx.y + lane_ / 8;
      const Children siblings = stack[min(entry, height - 1)];
      const bool present = entry < height && lane_ % 8 < siblings.count();
      const int index = siblings.first() + (present ? lane_ % 8 : 0);
      const Cell cell = walk_.cells[index];
      const Reach<Real> reach = origin_.reach_of(walk_, index);
      const bool opened = present && reach.touches(box);
      const bool whole = present && !opened && !(reach.radius2 < 0);

      const unsigned parents = __ballot_sync(whole_warp, opened && cell.children.any());
      if (lane_ == 0) memory_.parents = __popc(parents);
      __syncthreads();
      int place = base + __popc(parents & earlier_lanes);
      height = base + __popc(parents);
#pragma unroll 1
      for (unsigned k = 1; k < blockDim.y; ++k) {
        const unsigned other = threadIdx.y ^ k;
        height += all_[other].parents;
        place += other < threadIdx.y ? all_[other].parents : 0;
      }
      if (parents >> lane_ & 1) stack[place] = cell.children;
      __syncthreads();

      const bool far = field == Field::acceleration && zone.holds(walk_, index, reach, cell);
      const auto enqueue = [&](bool chosen, int* queue, int& length) {
        const unsigned lanes = __ballot_sync(whole_warp, chosen);
        if (chosen) queue[length + __popc(lanes & earlier_lanes)] = index;
        length += __popc(lanes);
        return length >= 32;
      };
      if (enqueue(whole && far, memory_.far_queue, queued_far_))
        expand(zone, queued_far_ -= 32, 32);
      if (enqueue(whole && !far, memory_.cell_queue, queued_cells_)) {
        add_cells(queued_cells_ -= 32, 32);
      }

      queue_leaves(__ballot_sync(whole_warp, opened) & ~parents, cell.bodies, lane_,
                   memory_.body_queue, queued_bodies_, [&](int first) { add_bodies(first, 32); });
    }
    if (field == Field::acceleration) add_expansion(zone);
    add_cells(0, queued_cells_);
    add_bodies(0, queued_bodies_);
    write();
  }

 private:
  using Lanes = Team<true>;
  static constexpr int unrolled = law == Softening::spline ? 2 : 8;

  __device__ Vector3<Real> position() const { return origin_.place_of(target_); }

  __device__ FarZone<Real, law> far_zone(const Box<Real>& box) const {
    const Vector3<Real> d = position() - box.middle();
    const bool shared = law == Softening::shared;
    return {box.middle(), Lanes::greatest(dot(d, d)),
            shared ? softening2_ : Lanes::least(softening2_),
            shared ? softening2_ : Lanes::greatest(softening2_), walk_.theta};
  }

  __device__ void expand(const FarZone<Real, law>& zone, int first, int count) {
    __syncwarp();
    if (lane_ >= count) return;
    const int index = memory_.far_queue[first + lane_];
    const Reach<Real> at = origin_.reach_of(walk_, index);
    const Vector3<Real> d = Vector3<Real>{at.x, at.y, at.z} - zone.centre;
    const Real softening2 =
        zone.expansion_softening2(walk_.template softening2_of_cell<law>(index));
    expansion_.add(d, Moments<Real>(walk_.moments[index]),
                   inverse_distance(softened_distance2<Rounding::fast>(d, softening2)),
                   zone.radius);
  }

  __device__ void add_expansion(const FarZone<Real, law>& zone) {
    expand(zone, 0, queued_far_);
#pragma unroll
    for (Real& term : expansion_.terms) term = Lanes::total(term);
    sum_ +=
        expansion_.pull_at((position() - zone.centre) * (zone.radius > 0 ? 1 / zone.radius : 0));
  }

  /// Once a close pair's pull is in a sum, each small term is rounded away, so split bodies sum
  /// each batch apart.
  __device__ void begin_batch() {
    __syncwarp();
    if constexpr (Point::is_split) {
      earlier_batches_ += sum_;
      sum_ = {};
    }
  }

  __device__ void add_cells(int first, int count) {
    begin_batch();
    if (lane_ < count) {
      const int index = memory_.cell_queue[first + lane_];
      Point centre = walk_.template centre_of_cell<Point>(index);
      centre.gm = law == Softening::shared ? 0 : walk_.cell_softening[index].mean;
      memory_.centres[lane_] = centre;
      memory_.moments[lane_] = walk_.moments[index];
    }
    __syncwarp();
#pragma unroll unrolled
    for (int j = 0; j < count; ++j) {
      const Point centre = memory_.centres[j];
      const Moments<Real> moments = memory_.moments[j];
      const Vector3<Real> d = separation(target_, centre);
      const Real softening2 = pair_softening2<law>(softening2_, centre.gm);
      if constexpr (law == Softening::spline) {
        const Real r2 = unsoftened_distance2<Rounding::fast>(d), h2 = spline_radius2(softening2);
        const Real inverse_r = inverse_distance(r2);
        if (__any_sync(whole_warp, r2 < h2)) {
          add_spline_cell<field>(sum_, d, moments, r2, inverse_r, inverse_distance(h2));
        } else {
          add_cell<field>(sum_, d, moments, inverse_r);
        }
      } else {
        add_cell<field>(sum_, d, moments, pair_inverse_distance<law>(d, softening2));
      }
    }
  }

  __device__ void add_bodies(int first, int count) {
    begin_batch();
    if (lane_ < count) {
      const int index = memory_.body_queue[first + lane_];
      memory_.centres[lane_] = walk_.template body<Point>(index);
      if (law != Softening::shared) memory_.softenings2[lane_] = walk_.body_softening2[index];
    }
    __syncwarp();
#pragma unroll unrolled
    for (int j = 0; j < count; ++j) {
      const Point source = memory_.centres[j];
      const Real softening2 = pair_softening2<law>(softening2_, memory_.softenings2[j]);
      if constexpr (field == Field::acceleration) {
        add_pull<Rounding::fast, law>(sum_, target_, source, softening2);
      } else if (memory_.body_queue[first + j] != own_body_) {
        const Vector3<Real> d = separation(target_, source);
        sum_.x += source.gm * pair_inverse_distance<law>(d, softening2);
      }
    }
    __syncwarp();
  }

  __device__ void write() {
    if constexpr (Point::is_split) sum_ += earlier_batches_;
    memory_.centres[lane_] = Point{PointMass<Real>{sum_.x, sum_.y, sum_.z}};
    __syncthreads();
    if (threadIdx.y > 0 || lane_ >= group_.count) return;
    for (unsigned warp = 1; warp < blockDim.y; ++warp) {
      const PointMass<Real> part = all_[warp].centres[lane_];
      sum_ += Vector3<Real>{part.x, part.y, part.z};
    }
    walk_.template write<field, Point>(own_body_, sum_);
  }

  const Walk<Real>& walk_;
  const tree::Range group_;
  WarpMemory<Point>* all_;
  WarpMemory<Point>& memory_;
  const int lane_ = threadIdx.x;
  const int own_body_ = group_.first + min(lane_, group_.count - 1);
  const Point target_ = walk_.template body<Point>(own_body_);
  const GroupOrigin<Point> origin_{walk_.template body<Point>(group_.first)};
  const Real softening2_ = walk_.template softening2_of_body<law>(own_body_);
  Vector3<Real> sum_, earlier_batches_;
  Expansion<Real> expansion_;
  int queued_far_ = 0, queued_cells_ = 0, queued_bodies_ = 0;
};

/// That a multiprocessor's registers are to hold.
template <class Real>
constexpr int resident_warps = sizeof(Real) == 4 ? 20 : 8;

template <class Point, Field field, Softening law, class Real = typename Point::Real>
__global__ void __launch_bounds__(32 * resident_warps<Real>, 1)
    walk_kernel(const Walk<Real> walk, int first_group) {
  extern __shared__ float4 shared[];
  await_earlier_kernels();
  GroupWalk<Point, field, law>(walk, walk.groups[first_group + blockIdx.x],
                               reinterpret_cast<WarpMemory<Point>*>(shared))
      .run();
}

template <class Point, class Real>
unsigned warps_for_each(const GpuInfo& card, const Walk<Real>& walk) {
  const int room = 4 * resident_warps<Real> * card.multiprocessors;
  int warps = most_warps;
  while (warps > 1 &&
         (walk.group_count > room / warps ||
          warps * WarpMemory<Point>::bytes(walk.generations) > card.shared_memory_per_block)) {
    warps /= 2;
  }
  return warps;
}

template <class Point, class Real>
void launch_walk(Cuda& device, const Walk<Real>& walk, Field field) {
  constexpr double flops_per_body = 5e4;  // at the default θ
  const double wanted = device.interactions_per_launch<Real>(flops_per_body) / 32;
  const int launches = static_cast<int>(std::max(1.0, walk.group_count / wanted));
  const int per_launch = static_cast<int>(blocks_for(walk.group_count, launches));
  const auto kernel = with_softening(walk.law, [&](auto softening) {
    constexpr Softening law = decltype(softening)::value;
    return field == Field::potential ? walk_kernel<Point, Field::potential, law>
                                     : walk_kernel<Point, Field::acceleration, law>;
  });
  const unsigned warps = warps_for_each<Point>(device.card(), walk);
  for (int first = 0; first < walk.group_count; first += per_launch) {
    if (first > 0) device.pace();
    device.launch(kernel,
                  {static_cast<unsigned>(std::min(per_launch, walk.group_count - first)),
                   {32, warps},
                   warps * WarpMemory<Point>::bytes(walk.generations)},
                  walk, first);
  }
}

template <class Real>
void walk_tree(Cuda& device, const Walk<Real>& walk, Field field) {
  with_point<Real>(walk.body_low != nullptr,
                   [&](auto point) { launch_walk<decltype(point)>(device, walk, field); });
}

}  // namespace

template <class Real>
std::unique_ptr<MutualGravity<Cuda, Real>> make_tree(Cuda& device, const Settings& settings,
                                                     tree::OwnRange* range) {
  constexpr Shape shape{.leaf = 24, .group = 32, .region = 1024, .least_build = 50'000};
  return std::make_unique<TreeSolver<Cuda, Real>>(device, settings, shape, walk_tree<Real>,
                                                  walk_tree<float>, range);
}

template std::unique_ptr<MutualGravity<Cuda, float>> make_tree(Cuda&, const Settings&,
                                                               tree::OwnRange*);
template std::unique_ptr<MutualGravity<Cuda, double>> make_tree(Cuda&, const Settings&,
                                                                tree::OwnRange*);

}  // namespace orrery::gpu
