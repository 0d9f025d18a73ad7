// Gravity in a box on the GPU. For the pull within the cutoff a warp takes one group, much as in
// tree.cu. Its lanes test 32 cells at a time, and copy those that count, or their bodies, to shared
// memory. Whenever 32 of a kind wait there, each lane adds them all to its own target.

#include "sim/cuda/gravity.cuh"
#include "sim/cuda/leaf_queue.cuh"
#include "sim/cuda/mesh.cuh"
#include "sim/devices/team.hpp"
#include "sim/forces/box/box_gravity.hpp"
#include "sim/forces/box/near_sum.hpp"
#include "sim/forces/tree/periodic.hpp"

namespace orrery {
namespace gpu {
namespace {

constexpr int groups_in_block = 2;

/// Sources' places are moved against the image's shift, so that all serve the same targets.
struct NearMemory {
  PointMass<float> bodies[64];
  PointMass<float> centres[32];  ///< With 1 / h in place of Gm.
  tree::Moments<float> moments[32];
  float inverse_h[64];
  int cell_queue[64], body_queue[32 + tree::largest_leaf];

  /// The stack follows it, with at most 32 entries of each generation.
  static ORRERY_HOST_DEVICE std::size_t bytes(int generations) {
    return sizeof(NearMemory) + 32 * generations * sizeof(tree::Children);
  }
};

struct NearThread {
  static ORRERY_HOST_DEVICE float inverse_cube(float r2) {
    return orrery::inverse_cube<Rounding::fast>(r2);
  }
};

template <tree::Field field>
class NearGroup {
  using Lanes = Team<true>;
  using Box = tree::Box<float>;

 public:
  __device__ NearGroup(const tree::Walk<float>& walk, tree::Range group, NearMemory& memory)
      : walk_(walk), group_(group), memory_(memory) {}

  __device__ void run() {
    const bool in_reach = lane_ < tree::images && tree::gap2(in_image(lane_), walk_.boxes[0]) < 1;
    for (unsigned left = __ballot_sync(whole_warp, in_reach); left != 0; left &= left - 1)
      through(__ffs(left) - 1);
    add_bodies(0, kept_bodies_);
    if (lane_ < group_.count) walk_.write<field, PointMass<float>>(own_body_, near_.sum);
  }

 private:
  __device__ Box in_image(int image) const {
    const Vector3<float> shift = tree::image_shift(image, walk_.period);
    return {own_.low + shift, own_.high + shift};
  }

  /// Gives each chosen lane the next place in a list, and counts them.
  __device__ int place_in(int& length, bool chosen) const {
    const unsigned lanes = __ballot_sync(whole_warp, chosen);
    const int place = length + __popc(lanes & ((1U << lane_) - 1));
    length += __popc(lanes);
    return place;
  }

  __device__ void through(int image) {
    shift_ = tree::image_shift(image, walk_.period);
    const Box targets = in_image(image);
    auto* stack = reinterpret_cast<tree::Children*>(&memory_ + 1);
    if (lane_ == 0) stack[0] = tree::Children::of(0, 1);
    int queued_cells = 0, queued_bodies = 0;
    for (int height = 1; height > 0;) {
      __syncwarp();
      const int base = max(height - 4, 0), entry = base + lane_ / 8;
      const tree::Children siblings = stack[min(entry, height - 1)];
      const bool present = entry < height && lane_ % 8 < siblings.count();
      const int index = siblings.first() + (present ? lane_ % 8 : 0);
      const tree::Cell cell = walk_.cells[index];
      const bool near = present && tree::gap2(targets, walk_.boxes[index]) < 1;
      const bool whole = near && tree::is_taken_whole(walk_, index, cell.bodies.count, targets);
      const bool opened = near && !whole, parent = opened && cell.children.any();
      __syncwarp();
      height = base;
      const int on_stack = place_in(height, parent), in_queue = place_in(queued_cells, whole);
      if (parent) stack[on_stack] = cell.children;
      if (whole) memory_.cell_queue[in_queue] = index;
      if (queued_cells >= 32) add_cells(queued_cells -= 32, 32);
      queue_leaves(__ballot_sync(whole_warp, opened && !parent), cell.bodies, lane_,
                   memory_.body_queue, queued_bodies,
                   [&](int first) { keep_near_bodies(first, 32); });
    }
    add_cells(0, queued_cells);
    keep_near_bodies(0, queued_bodies);
  }

  __device__ void keep_near_bodies(int first, int count) {
    __syncwarp();
    const int index = lane_ < count ? memory_.body_queue[first + lane_] : 0;
    const PointMass<float> body = walk_.bodies[index];
    const float softening2 = walk_.softening2_of_body(index);
    const Vector3<float> at = Vector3<float>{body.x, body.y, body.z} - shift_;
    const bool near = lane_ < count && tree::gap2(own_, {at, at}) < 1;
    const int place = place_in(kept_bodies_, near);
    if (near) {
      memory_.bodies[place] = {at.x, at.y, at.z, body.gm};
      memory_.inverse_h[place] = inverse_distance(spline_radius2(softening2));
    }
    if (kept_bodies_ >= 32) add_bodies(kept_bodies_ -= 32, 32);
    __syncwarp();
  }

  __device__ void add_bodies(int first, int count) {
    __syncwarp();
#pragma unroll 4
    for (int j = first; j < first + count; ++j) {
      const PointMass<float> body = memory_.bodies[j];
      const Vector3<float> d = separation(target_, body);
      if (is_softened(d)) {
        near_.template add_body<true>(d, body.gm, memory_.inverse_h[j]);
      } else {
        near_.template add_body<false>(d, body.gm, 0);
      }
    }
  }

  __device__ void add_cells(int first, int count) {
    __syncwarp();
    if (lane_ < count) {
      const int index = memory_.cell_queue[first + lane_];
      const tree::Reach<float> at = walk_.reaches[index];
      memory_.centres[lane_] = {
          at.x - shift_.x, at.y - shift_.y, at.z - shift_.z,
          inverse_distance(spline_radius2(walk_.softening_of_cell(index).mean))};
      memory_.moments[lane_] = walk_.moments[index];
    }
    __syncwarp();
#pragma unroll 2
    for (int j = 0; j < count; ++j) {
      const PointMass<float> centre = memory_.centres[j];
      const tree::Moments<float> moments = memory_.moments[j];
      const Vector3<float> d = separation(target_, centre);
      if (is_softened(d)) {
        near_.template add_cell<true>(d, moments, centre.gm);
      } else {
        near_.template add_cell<false>(d, moments, 0);
      }
    }
    __syncwarp();
  }

  __device__ bool is_softened(const Vector3<float>& d) const {
    return __any_sync(whole_warp, near_.distance2(d) < widest2_);
  }

  const tree::Walk<float>& walk_;
  const tree::Range group_;
  NearMemory& memory_;
  const int lane_ = threadIdx.x;
  const int own_body_ = group_.first + min(lane_, group_.count - 1);
  const PointMass<float> target_ = walk_.bodies[own_body_];
  const Box own_ =
      Box{{target_.x, target_.y, target_.z}, {target_.x, target_.y, target_.z}}.over<Lanes>();
  const float softening2_ = walk_.softening2_of_body(own_body_);
  const float widest2_ = spline_radius2(greater(softening2_, walk_.softening_of_cell(0).most));
  box::NearSum<float, NearThread, field> near_{inverse_distance(spline_radius2(softening2_))};
  Vector3<float> shift_;
  int kept_bodies_ = 0;
};

template <tree::Field field>
__global__ void __launch_bounds__(32 * groups_in_block, 16)
    near_kernel(const tree::Walk<float> walk, int first_group, int end_group) {
  extern __shared__ float4 shared[];
  await_earlier_kernels();
  const int group = first_group + blockIdx.x * groups_in_block + threadIdx.y;
  if (group >= end_group) return;
  float4* memory = shared + threadIdx.y * NearMemory::bytes(walk.generations) / sizeof(float4);
  NearGroup<field>(walk, walk.groups[group], *reinterpret_cast<NearMemory*>(memory)).run();
}

void walk_near(Cuda& device, const tree::Walk<float>& walk, tree::Field field) {
  constexpr double flops_per_body = 4e4;
  const int per_launch =
      static_cast<int>(device.interactions_per_launch<float>(flops_per_body) / 32);
  const auto kernel = field == tree::Field::potential ? near_kernel<tree::Field::potential>
                                                      : near_kernel<tree::Field::acceleration>;
  for (int first = 0; first < walk.group_count; first += per_launch) {
    if (first > 0) device.pace();
    const int end = std::min(first + per_launch, walk.group_count);
    device.launch(kernel,
                  {blocks_for(end - first, groups_in_block),
                   {32, groups_in_block},
                   groups_in_block * NearMemory::bytes(walk.generations)},
                  walk, first, end);
  }
}

}  // namespace
}  // namespace gpu

template <class Real, Device D>
std::unique_ptr<MutualGravity<D, Real>> make_box_gravity(D& device, const Settings& settings,
                                                         WholeBox whole, tree::OwnRange* range) {
  constexpr tree::Shape shape{.leaf = 24, .group = 32, .region = 1024, .least_build = 50'000};
  return std::make_unique<box::BoxGravity<D, Real, gpu::Mesh>>(device, settings, shape,
                                                               gpu::walk_near, whole, range);
}

template std::unique_ptr<MutualGravity<Cuda, float>> make_box_gravity<float>(Cuda&, const Settings&,
                                                                             WholeBox,
                                                                             tree::OwnRange*);
template std::unique_ptr<MutualGravity<Cuda, double>> make_box_gravity<double>(Cuda&,
                                                                               const Settings&,
                                                                               WholeBox,
                                                                               tree::OwnRange*);

}  // namespace orrery
