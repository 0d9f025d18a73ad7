// The CPU's loop over block steps and its sum over far stars: a target at a time, against a vector
// of sources, all in double.

#include "sim/integrators/cluster/block_steps.hpp"

#include <algorithm>
#include <atomic>

#include "sim/cpu/device.hpp"
#include "sim/integrators/cluster/post_newtonian.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/cpu/block_steps.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "sim/cpu/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::cpu::HWY_NAMESPACE {

using Lanes = Pack<double, Simd<double>::lanes>;

Lanes fmax(const Lanes& a, const Lanes& b) { return max(a, b); }

double greatest(const Lanes& lanes) {
  double found = lanes[0];
  for (int lane = 1; lane < Lanes::lanes; ++lane) found = std::max(found, lanes[lane]);
  return found;
}

Vector3<Lanes> lanes_at(const double* x, std::size_t stride) {
  return {Lanes::load(x), Lanes::load(x + stride), Lanes::load(x + 2 * stride)};
}

Vector3<Lanes> in_all(const Vec3& a) { return {Lanes(a.x), Lanes(a.y), Lanes(a.z)}; }

Vec3 total(const Vector3<Lanes>& a) { return {a.x.total()[0], a.y.total()[0], a.z.total()[0]}; }

template <bool fine>
HWY_NOINLINE HWY_FLATTEN cluster::Pull<double> pull_on(const cluster::Blocks& blocks, Slot i) {
  const cluster::Moving<double> target = blocks.predicted[i];
  const cluster::Moving<Lanes> own{in_all(target.x), in_all(target.v), in_all(target.a)};
  const Lanes zero(0), own_gm(blocks.gm()[i]), softening2(blocks.stepping.softening2);
  cluster::Pull<Lanes> sum{in_all({}), in_all({}), in_all({}), zero, zero};
  const std::size_t stride = blocks.predicted.stride;
  const auto from_own = [&](std::size_t j, std::size_t order, const Vector3<Lanes>& of_own) {
    return lanes_at(blocks.predicted.data + 3 * order * stride + j, stride) - of_own;
  };
  const Vector3<Lanes> own_residual = in_all(fine ? blocks.residuals[i] : Vec3{});
  const auto separation = [&](std::size_t j) {
    const Vector3<Lanes> d = from_own(j, 0, own.x);
    return fine ? d + (lanes_at(blocks.residuals.data + j, stride) - own_residual) : d;
  };
  // The roots get a loop of their own, since the rest would have to wait for each.
  constexpr std::size_t piece = 128;
  double inverses[piece];
  for (std::size_t first = 0; first < blocks.count; first += piece) {
    const std::size_t end = std::min(blocks.count, first + piece);
    for (std::size_t j = first; j < end; j += Lanes::lanes) {
      const Vector3<Lanes> d = separation(j);
      const Lanes r2 = kepler::fused_dot(d, d);
      where_at_most(r2, zero, zero, Lanes(1) / sqrt(r2 + softening2)).store(inverses + (j - first));
    }
    for (std::size_t j = first; j < end; j += Lanes::lanes) {
      sum.add({separation(j), from_own(j, 1, own.v), from_own(j, 2, own.a)},
              Lanes::load(inverses + (j - first)), Lanes::load(blocks.gm() + j), own_gm);
    }
  }
  return {total(sum.a), total(sum.jerk), total(sum.snap), greatest(sum.tide),
          greatest(sum.passing)};
}

HWY_NOINLINE HWY_FLATTEN cluster::Pull<double> pull_by_list(const cluster::Blocks& blocks, Slot i,
                                                            double now) {
  return blocks.near.near_pull(i, now, 0, 1) + blocks.far_pull(i, now);
}

/// `stars` has planes of their positions, velocities and masses.
HWY_NOINLINE HWY_FLATTEN void sum_far(const cluster::Blocks& blocks, const double* stars, Slot i,
                                      const cluster::FarSums& out, std::size_t k) {
  const std::size_t stride = blocks.nodes.stride;
  const Vector3<Lanes> x = in_all(load_vector(stars, stride, i));
  const Vector3<Lanes> v = in_all(load_vector(stars + 3 * stride, stride, i));
  const Lanes zero(0), reach2(blocks.near.far[i].reach * blocks.near.far[i].reach);
  const Lanes softening2(blocks.stepping.softening2);
  cluster::FarPull<Lanes> sum{in_all({}), in_all({}), zero, zero};
  unsigned found = 0;
  for (std::size_t j = 0; j < blocks.count; j += Lanes::lanes) {
    const Vector3<Lanes> d = lanes_at(stars + j, stride) - x;
    const Vector3<Lanes> speed = lanes_at(stars + 3 * stride + j, stride) - v;
    const Lanes r2 = kepler::fused_dot(d, d) + softening2;
    const Lanes beyond = cluster::beyond_reach(r2, speed, reach2);
    sum.add(d, speed, where_at_most(beyond, zero, zero, Lanes(1) / sqrt(r2)),
            Lanes::load(stars + 6 * stride + j));
    for (std::uint64_t near = beyond <= zero; near != 0; near &= near - 1, ++found) {
      if (found >= blocks.near.room) continue;
      out.lists[k * blocks.near.room + found] = static_cast<Slot>(j + std::countr_zero(near));
    }
  }
  out.pulls[k] = {total(sum.a), total(sum.jerk), greatest(sum.tide), sum.tides.total()[0]};
  out.counts[k] = found;
}

HWY_NOINLINE HWY_FLATTEN void predict(const cluster::Blocks& blocks, double now, std::size_t first,
                                      std::size_t end) {
  const std::size_t stride = blocks.nodes.stride;
  const double* time = blocks.nodes.plane(offsetof(cluster::Node, time));
  const Lanes span(blocks.stepping.span);
  for (std::size_t i = first; i < end; i += Lanes::lanes) {
    const auto derivative = [&](std::size_t order) {
      return lanes_at(blocks.nodes.data + 3 * order * stride + i, stride);
    };
    cluster::Moving<Lanes> moved =
        cluster::taylor((Lanes(now) - Lanes::load(time + i)) * span, in_all({}), derivative(1),
                        derivative(2), derivative(3), derivative(4), derivative(5));
    const auto store = [&](const Vector3<Lanes>& a, double* planes) {
      a.x.store(planes + i);
      a.y.store(planes + stride + i);
      a.z.store(planes + 2 * stride + i);
    };
    if (blocks.stepping.is_fine()) {
      Vector3<Lanes> residual =
          lanes_at(blocks.nodes.plane(offsetof(cluster::Node, residual)) + i, stride);
      cluster::move_exactly(moved.x, residual, derivative(0));
      store(residual, blocks.residuals.data);
    } else {
      moved.x += derivative(0);
    }
    store(moved.x, blocks.predicted.data);
    store(moved.v, blocks.predicted.data + 3 * stride);
    store(moved.a, blocks.predicted.data + 6 * stride);
  }
}

/// Returns its time.
HWY_NOINLINE HWY_FLATTEN double find_block(const cluster::Blocks& blocks,
                                           std::vector<Slot>& active) {
  const double* next = blocks.next();
  Lanes negated(-cluster::never);
  for (std::size_t i = 0; i < blocks.count; i += Lanes::lanes) {
    negated = max(negated, -Lanes::load(next + i));
  }
  const double now = -greatest(negated);
  active.clear();
  for (std::size_t i = 0; now < cluster::never && i < blocks.count; i += Lanes::lanes) {
    for (std::uint64_t due = Lanes::load(next + i) <= Lanes(now); due != 0; due &= due - 1) {
      active.push_back(static_cast<Slot>(i + std::countr_zero(due)));
    }
  }
  return now;
}

void predict_all(Cpu& device, const cluster::Blocks& blocks, double now) {
  constexpr std::size_t in_task = 4096;
  device.run_tasks((blocks.count - 1) / in_task + 1, [&](std::size_t task) {
    predict(blocks, now, task * in_task, std::min(blocks.count, (task + 1) * in_task));
  });
}

cluster::Pause run_blocks(Cpu& device, const cluster::Blocks& blocks, std::vector<Slot>& callers) {
  const bool by_lists = blocks.by_lists();
  // A neighbour costs as much as eight stars in a vector do.
  const std::size_t cost = by_lists ? std::size_t{4} * blocks.near.room : blocks.count;
  const std::size_t targets = std::max<std::size_t>(1, 16384 / cost);
  cluster::Pause pause;
  std::vector<Slot> active;
  std::vector<std::uint8_t> calls;
  std::atomic<bool> stalled = false, due = false;
  callers.clear();
  while (callers.empty() && !stalled && !due) {
    pause.now = find_block(blocks, active);
    if (active.empty()) break;
    if (!by_lists) predict_all(device, blocks, pause.now);
    calls.resize(active.size());
    device.run_tasks((active.size() - 1) / targets + 1, [&](std::size_t task) {
      for (std::size_t k = task * targets; k < std::min(active.size(), (task + 1) * targets); ++k) {
        const Slot i = active[k];
        cluster::Node node = blocks.nodes[i];
        cluster::Pull<double> pull = by_lists ? pull_by_list(blocks, i, pause.now)
                                     : blocks.stepping.is_fine() ? pull_on<true>(blocks, i)
                                                                 : pull_on<false>(blocks, i);
        if (blocks.stepping.relativity.acts())
          pull = pull + post_newtonian_sum(blocks, i, pause.now, 0, 1);
        node.correct(pull, blocks.stepping);
        if (!node.schedule(blocks.stepping)) stalled = true;
        if (node.is_due()) due = true;
        calls[k] = node.calls() ? 1 : 0;
        blocks.nodes.store(i, node);
      }
    });
    for (std::size_t k = 0; k < active.size(); ++k) {
      if (by_lists) blocks.near.publish(active[k], blocks.nodes[active[k]]);
      if (calls[k] != 0) callers.push_back(active[k]);
    }
    pause.steps += static_cast<double>(active.size());
  }
  if (by_lists && !callers.empty()) predict_all(device, blocks, pause.now);
  pause.callers = callers;
  pause.stalled = stalled;
  pause.due = due;
  return pause;
}

}  // namespace orrery::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "sim/integrators/cluster/hermite.hpp"

namespace orrery {
namespace cpu {

HWY_EXPORT(run_blocks);
HWY_EXPORT(sum_far);

class BlockLoop final : public cluster::BlockLoop {
 public:
  explicit BlockLoop(Cpu& device) : device_(device) {}

  cluster::Pause run(const cluster::Blocks& blocks) override {
    return HWY_DYNAMIC_DISPATCH(run_blocks)(device_, blocks, callers_);
  }

 private:
  Cpu& device_;
  std::vector<Slot> callers_;
};

class FarSummer final : public cluster::FarSummer {
 public:
  explicit FarSummer(Cpu& device) : device_(device) {}

  std::size_t prepare(const cluster::Blocks& blocks, double now, std::size_t due) override {
    const std::size_t stride = blocks.nodes.stride;
    reserve(stars_, 7 * stride);
    double* stars = stars_.data();
    device_.for_each(stride, [=](std::size_t j) {
      const cluster::Source star = j < blocks.count ? blocks.near.star(j, now)
                                                    : cluster::Source{{{cluster::far_away, 0, 0}}};
      store_vector(stars, stride, j, star.moved.x);
      store_vector(stars + 3 * stride, stride, j, star.moved.v);
      stars[6 * stride + j] = star.gm;
    });
    return std::min<std::size_t>(due, 4096);
  }

  void sum(const cluster::Blocks& blocks, std::span<const Slot> targets,
           const cluster::FarSums& out) override {
    device_.run_tasks(targets.size(), [&](std::size_t k) {
      HWY_DYNAMIC_DISPATCH(sum_far)(blocks, stars_.data(), targets[k], out, k);
    });
  }

 private:
  Cpu& device_;
  Cpu::Buffer<double> stars_;
};

}  // namespace cpu

template <>
std::unique_ptr<cluster::BlockLoop> cluster::make_block_loop(Cpu& device) {
  return std::make_unique<cpu::BlockLoop>(device);
}

template <>
std::unique_ptr<cluster::BlockLoop> cluster::make_neighbour_loop(Cpu& device) {
  return make_block_loop(device);
}

template <>
std::unique_ptr<cluster::FarSummer> cluster::make_far_summer(Cpu& device) {
  return std::make_unique<cpu::FarSummer>(device);
}

template std::unique_ptr<Integrator<Cpu, double>> make_hermite();

}  // namespace orrery
#endif
