#pragma once

// Gravity in a periodic box: the mesh, and the tree for what that leaves out (Xu 1995; Bagla 2002).
// Both work in single precision, whose errors are far below their own.

#include <memory>
#include <optional>

#include "sim/forces/box/mesh.hpp"
#include "sim/forces/box/mesh_sum.hpp"
#include "sim/forces/box/split_gravity.hpp"
#include "sim/forces/tree/tree_solver.hpp"

namespace orrery::box {

/// The tree has a copy of the bodies, whose lengths are in cutoffs and whose Gm add up to 1.
/// Given a `range`, each rank has bodies of its own, and all must make their requests together.
template <Device D, class Real, class Mesh>
class BoxGravity final : public SplitGravity<D, Real> {
 public:
  BoxGravity(D& device, const Settings& settings, tree::Shape shape, tree::Walker<D, float> walker,
             WholeBox whole, tree::OwnRange* range)
      : SplitGravity<D, Real>(device),
        side_(mesh_side(whole.bodies)),
        gm_(whole.gm),
        range_(range),
        mesh_(device, side_, settings.solver == SolverKind::tree) {
    if (range != nullptr) mesh_sum_ = std::make_unique<MeshSum<D>>(device, *range->ranks);
    if (settings.solver == SolverKind::tree)
      tree_.emplace(device, settings, shape, walker, nullptr, range);
  }

  void prepare(const Bodies<Real>& bodies) override {
    D& device = this->device_;
    const std::size_t count = bodies.count;
    cutoff_ = static_cast<double>(bodies.period) * cells_in_cutoff / side_;
    if (!tree_) return;
    if (range_ != nullptr) range_->tree_unit = cutoff_;
    reserve(places_, 3 * count);
    reserve(constants_, 2 * count);
    reserve(result_, 3 * count);
    float* constants = constants_.data();
    const double gm = gm_, cutoff2 = cutoff_ * cutoff_;
    device.for_each(count, [=] ORRERY_KERNEL(std::size_t i) {
      const auto body = static_cast<int>(i);
      constants[i] = static_cast<float>(bodies.gm[i] / gm);
      constants[count + i] = static_cast<float>(bodies.softening2_of_pair(body, body) / cutoff2);
    });
    own_ = Bodies<float>{places_.data(),    constants,           bodies.count, bodies.sources, 0,
                         constants + count, SofteningLaw::spline};
    own_.period = static_cast<float>(side_) / cells_in_cutoff;
    tree_->prepare(own_);
  }

  void far_pulls(const Bodies<Real>& bodies, Real* out) override {
    solve_mesh(bodies);
    // The far pulls follow the wrapping at the end of a step.
    if (range_ != nullptr) range_->forget_old_keys();
    mesh_.pull(bodies, static_cast<Real>(pull_unit() * cells_in_cutoff * cells_in_cutoff), out);
  }

  Accelerations<Real> add(const ForceRequest<Real>& request,
                          Accelerations<Real> /*so_far*/) override {
    const auto [c0, c1, c2, c3] = this->strength;
    const double t = request.time;
    // A body that jumped across the box would swell its cell of a tree that serves again.
    take_places(request.bodies, false);
    return near_pulls(request, c0 + t * (c1 + t * (c2 + t * c3)), false);
  }

  Accelerations<Real> add_all(const ForceRequest<Real>& request,
                              Accelerations<Real> /*so_far*/) override {
    reserve(result_, std::size_t{3} * request.bodies.count);
    far_pulls(request.bodies, result_.data());
    if (!tree_) return {result_.data()};
    take_places(request.bodies, true);
    return near_pulls(request, 1, true);
  }

  /// Each rank gives an equal share, so that their sizes add up as the energies do.
  double potential(const Bodies<Real>& bodies) override {
    solve_mesh(bodies);
    const float* mesh = mesh_.potential();
    const int side = side_;
    double sum = this->device_.reduce(
        bodies.sources, 0.0,
        [=] ORRERY_KERNEL(std::size_t i) {
          return -0.5 * bodies.gm[i] * Cloud::of(bodies, i, side).gather(mesh);
        },
        Sum{});
    sum *= cells_in_cutoff / gm_;
    const int ranks = range_ != nullptr ? range_->ranks->count() : 1;
    if (tree_) {
      take_places(bodies, true);
      // The near part has its mean taken off, and the two together each body's depth in itself.
      const Bodies<float> own = own_;
      sum += tree_->potential(own) + near_volume / 2 / std::pow(own.period, 3) / ranks;
      sum += this->device_.reduce(
          own.sources, 0.0,
          [=] ORRERY_KERNEL(std::size_t i) {
            return 0.5 * own.gm[i] * own.gm[i] / std::sqrt(own.softening2_by_body[i]);
          },
          Sum{});
    }
    return over_ranks(sum) / ranks * gm_ * gm_ / cutoff_;
  }

  int greatest(int value) override { return tree_ ? tree_->greatest(value) : value; }

  std::vector<TreeCell> cells(const Bodies<Real>& bodies, std::size_t limit) override {
    if (!tree_) return {};
    take_places(bodies, true);
    std::vector<TreeCell> found = tree_->cells(own_, limit);
    for (TreeCell& cell : found) {
      cell.centre *= cutoff_;
      cell.side *= cutoff_;
    }
    return found;
  }

  // The rest is public because CUDA allows no kernel lambda in a private function.

  void take_places(const Bodies<Real>& bodies, bool within_box) {
    float* places = places_.data();
    const auto per_cutoff = static_cast<Real>(1 / cutoff_);
    this->device_.for_each(std::size_t{3} * bodies.count, [=] ORRERY_KERNEL(std::size_t k) {
      const Real x = bodies.position[k];
      places[k] =
          static_cast<float>((within_box ? within_period(x, bodies.period) : x) * per_cutoff);
    });
  }

  Accelerations<Real> near_pulls(const ForceRequest<Real>& request, double factor, bool adding) {
    Real* out = result_.data();
    ForceRequest<float> asked;
    asked.bodies = own_;
    asked.active = request.active;
    asked.active_count = request.active_count;
    asked.follows_closely = request.follows_closely;
    const float* near = tree_->add(asked, {}).data;
    const auto unit = static_cast<Real>(factor * pull_unit());
    const std::size_t count = own_.count;
    this->device_.for_each(asked.targets(), [=] ORRERY_KERNEL(std::size_t k) {
      for (std::size_t at = asked.target(k); at < 3 * count; at += count)
        out[at] = (adding ? out[at] : 0) + unit * near[at];
    });
    return {out};
  }

 private:
  void solve_mesh(const Bodies<Real>& bodies) {
    mesh_.deposit(bodies, gm_, mesh_sum_.get());
    mesh_.solve();
  }

  double over_ranks(double own) const {
    if (range_ == nullptr) return own;
    double sum = 0;
    for (Message& part : range_->ranks->to_all(Message::of(own))) sum += part.next<double>();
    return sum;
  }

  double pull_unit() const { return gm_ / (cutoff_ * cutoff_); }

  int side_;
  double gm_;
  tree::OwnRange* range_;
  Mesh mesh_;
  std::unique_ptr<MeshSum<D>> mesh_sum_;
  std::optional<tree::TreeSolver<D, float>> tree_;
  Bodies<float> own_{};
  double cutoff_ = 1;
  Buffer<D, float> places_, constants_;
  Buffer<D, Real> result_;
};

}  // namespace orrery::box
