// Gravity in a box on the CPU, with a group of bodies in the lanes of a vector.

#include "sim/cpu/gravity.hpp"
#include "sim/cpu/mesh.hpp"
#include "sim/forces/box/box_gravity.hpp"
#include "sim/forces/box/near_walk.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/cpu/box.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "sim/cpu/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::cpu::HWY_NAMESPACE {

struct NearLanes {
  using Number = Pack<float, has_avx2 ? Simd<float>::lanes : 4>;

  static Number load(const float* values) { return Number::load(values); }
  static Number inverse_cube(const Number& r2) { return fast_inverse_cube(r2); }
};

template <tree::Field field>
HWY_FLATTEN void walk_near_in_lanes(const tree::Walk<float>& walk, tree::Range group) {
  constexpr int lanes = NearLanes::Number::lanes;
  for (; group.count > 0; group = {group.first + lanes, group.count - lanes}) {
    box::NearWalk<NearLanes::Number, NearLanes, field>(walk,
                                                       {group.first, std::min(group.count, lanes)})
        .run();
  }
}

void walk_near_group(const tree::Walk<float>& walk, tree::Field field, tree::Range group) {
  field == tree::Field::potential ? walk_near_in_lanes<tree::Field::potential>(walk, group)
                                  : walk_near_in_lanes<tree::Field::acceleration>(walk, group);
}

}  // namespace orrery::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery {
namespace cpu {

HWY_EXPORT(walk_near_group);

void walk_near(Cpu& device, const tree::Walk<float>& walk, tree::Field field) {
  device.run_tasks(walk.group_count, [&](std::size_t group) {
    HWY_DYNAMIC_DISPATCH(walk_near_group)(walk, field, walk.groups[group]);
  });
}

}  // namespace cpu

template <class Real, Device D>
std::unique_ptr<MutualGravity<D, Real>> make_box_gravity(D& device, const Settings& settings,
                                                         WholeBox whole, tree::OwnRange* range) {
  constexpr tree::Shape shape{.leaf = 12, .group = 16, .region = 256, .least_build = 0};
  return std::make_unique<box::BoxGravity<D, Real, cpu::Mesh>>(device, settings, shape,
                                                               cpu::walk_near, whole, range);
}

template std::unique_ptr<MutualGravity<Cpu, float>> make_box_gravity<float>(Cpu&, const Settings&,
                                                                            WholeBox,
                                                                            tree::OwnRange*);
template std::unique_ptr<MutualGravity<Cpu, double>> make_box_gravity<double>(Cpu&, const Settings&,
                                                                              WholeBox,
                                                                              tree::OwnRange*);

}  // namespace orrery
#endif
