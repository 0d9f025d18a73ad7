#pragma once

// Gravity in a periodic box: the mesh, and the tree for what that leaves out (Xu 1995; Bagla 2002).
// Both work in single precision, whose errors are far below their own.

#include <memory>
#include <optional>

#include "sim/forces/box/mesh.hpp"
#include "sim/forces/box/mesh_sum.hpp"
#include "sim/forces/box/split_gravity.hpp"
#include "sim/forces/tree/tree_sum.hpp"

namespace orrery::box {

/// The bodies as the tree sees them, with lengths in cutoffs and Gm that add up to 1.
template <class Real>
struct NearBodies {
  Bodies<Real> run;
  Real per_cutoff, per_gm;
  /// Not within a step, where a body that jumped across the box would swell a tree that serves
  /// again.
  bool wraps;
  float period;
  int count = run.count;
  float softening2 = static_cast<float>(run.softening2 * per_cutoff * per_cutoff);

  ORRERY_HOST_DEVICE Softening law() const { return run.law(); }
  ORRERY_HOST_DEVICE float softening2_of_pair(int i, int j) const {
    return static_cast<float>(run.softening2_of_pair(i, j) * per_cutoff * per_cutoff);
  }
  ORRERY_HOST_DEVICE PointMass<float> operator[](int i) const {
    const PointMass<Real> body = run[i];
    return {along(body.x), along(body.y), along(body.z), static_cast<float>(body.gm * per_gm)};
  }
  ORRERY_HOST_DEVICE float along(Real x) const {
    return static_cast<float>((wraps ? within_period(x, run.period) : x) * per_cutoff);
  }
};

/// The mesh and the tree take turns in one workspace. Given a `range`, each rank has bodies of its
/// own, and all must make their requests together.
template <Device D, class Real, class Mesh>
class BoxGravity final : public SplitGravity<D, Real> {
 public:
  BoxGravity(D& device, const Settings& settings, tree::Shape shape, tree::Walker<D, float> walker,
             WholeBox whole, tree::OwnRange* range)
      : SplitGravity<D, Real>(device),
        side_(mesh_side(whole.bodies)),
        gm_(whole.gm),
        range_(range),
        mesh_(device, workspace_, side_, settings.solver == SolverKind::tree) {
    if (range != nullptr) mesh_sum_ = std::make_unique<MeshSum<D>>(device, *range->ranks);
    if (settings.solver == SolverKind::tree)
      tree_.emplace(device, workspace_, shape, settings.theta, walker, nullptr, range);
  }

  void prepare(const Bodies<Real>& bodies) override {
    cutoff_ = static_cast<double>(bodies.period) * cells_in_cutoff / side_;
    if (!tree_) return;
    if (range_ != nullptr) range_->tree_unit = cutoff_;
    tree_->prepare(near_bodies(bodies, true));
  }

  void far_pulls(const Bodies<Real>& bodies, float* out) override {
    solve_mesh(bodies);
    mesh_.pull(bodies, static_cast<float>(near_unit() * cells_in_cutoff * cells_in_cutoff), out);
  }

  void near_pulls(const Bodies<Real>& bodies, const Targets& targets, float* out) override {
    // A step ends with all bodies, which it has wrapped.
    if (range_ != nullptr && targets.active == nullptr) range_->forget_old_keys();
    tree_->pulls(near_bodies(bodies, false), targets, out);
  }

  double near_unit() const override { return gm_ / (cutoff_ * cutoff_); }

  Accelerations<Real> add(const ForceRequest<Real>& request,
                          Accelerations<Real> /*so_far*/) override {
    const std::size_t size = std::size_t{3} * request.bodies.count;
    reserve(result_, size);
    const Buffer<D, float> parts(2 * size);
    Real* out = result_.data();
    float *far = parts.data(), *near = far + size;
    far_pulls(request.bodies, far);
    this->device_.clear(near, size);
    if (tree_) tree_->pulls(near_bodies(request.bodies, true), {}, near);
    const auto unit = static_cast<Real>(near_unit());
    this->device_.for_each(size,
                           [=] ORRERY_KERNEL(std::size_t k) { out[k] = far[k] + unit * near[k]; });
    this->device_.wait();
    return {out};
  }

  /// Each rank gives an equal share of the whole.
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
      // The near part has its mean taken off, and the two together each body's depth in itself.
      const NearBodies<Real> own = near_bodies(bodies, true);
      sum += tree_->potential(own) + near_volume / 2 / std::pow(own.period, 3) / ranks;
      sum += this->device_.reduce(
          bodies.sources, 0.0,
          [=] ORRERY_KERNEL(std::size_t slot) {
            const auto i = static_cast<int>(slot);
            return 0.5 * own[i].gm * own[i].gm / std::sqrt(own.softening2_of_pair(i, i));
          },
          Sum{});
    }
    return over_ranks(sum) / ranks * gm_ * gm_ / cutoff_;
  }

  int greatest(int value) override { return tree_ ? tree_->greatest(value) : value; }

  std::vector<TreeCell> cells(const Bodies<Real>& bodies, std::size_t limit) override {
    if (!tree_) return {};
    std::vector<TreeCell> found = tree_->cells(near_bodies(bodies, true), limit);
    for (TreeCell& cell : found) {
      cell.centre *= cutoff_;
      cell.side *= cutoff_;
    }
    // The root is larger than the box.
    std::erase_if(found, [&](const TreeCell& cell) {
      return std::max({cell.centre.x, cell.centre.y, cell.centre.z}) > bodies.period;
    });
    return found;
  }

 private:
  NearBodies<Real> near_bodies(const Bodies<Real>& bodies, bool wraps) const {
    return {bodies, static_cast<Real>(1 / cutoff_), static_cast<Real>(1 / gm_), wraps,
            static_cast<float>(side_) / cells_in_cutoff};
  }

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

  int side_;
  double gm_;
  tree::OwnRange* range_;
  Workspace<D> workspace_;
  Mesh mesh_;
  std::unique_ptr<MeshSum<D>> mesh_sum_;
  std::optional<tree::TreeSum<D, float>> tree_;
  double cutoff_ = 1;
  Buffer<D, Real> result_;
};

}  // namespace orrery::box
