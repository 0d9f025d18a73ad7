// The GPU's part of sim/ensembles/trial_loop.hpp: a planet in each thread. A sampler waits for its
// trials one after another, so the time of one counts for more than the rate of many.

#include "sim/cuda/device.cuh"
#include "sim/ensembles/trial_loop.hpp"

namespace orrery::gpu {
namespace {

constexpr int trial_block = 64;

/// A trial in `width` neighbouring lanes of a warp. Spare lanes hold planets that pull on nothing.
template <int width>
class TrialTeam {
 public:
  __device__ TrialTeam(const ensemble::TrialLaunch& launch, std::size_t trial)
      : launch_(launch),
        trial_(trial),
        present_(trial < launch.count && member_ < launch.planets),
        live_(trial < launch.count) {
    if (present_) {
      const TrialBody* bodies = launch.trial(trial);
      central_gm_ = bodies[0].gm.value;
      const TrialBody& own = bodies[member_ + 1];
      planet_ = Planet{values_of(own.x), values_of(own.v), own.gm.value};
    }
#pragma unroll
    for (int k = 1; k < width; ++k) other_gm_[k] = __shfl_xor_sync(whole_warp, planet_.gm, k);
  }

  __device__ void begin(const ensemble::TrialStage& stage) {
    drift_ = stage.drift * launch_.dt;
    kick_ = stage.kick * launch_.dt * mu(planet_) / central_gm_;
    planet_.lag = planet_.gm / mu(planet_) * (stage.jump * launch_.dt / 2);
  }

  __device__ void step() {
    planetary::drift_with_jumps<kepler::Quickly, double>(*this, drift_, live_ ? 1 : 0);
    Vec3 pull;
#pragma unroll
    for (int k = 1; k < width; ++k) {
      const Vec3 d = from_member(planet_.x, k) - planet_.x;
      pull = kepler::scaled_plus(
          d, kepler::Quickly::inverse_cube(kepler::fused_dot(d, d)) * other_gm_[k], pull);
    }
    each([&](Planet& p) { p.v = kepler::scaled_plus(pull, kick_, p.v); });
  }

  __device__ bool drop_lost() {
    live_ &= over_system({kepler::fused_dot(planet_.v, planet_.v), 0, 0}).x <= 1e200;
    return __any_sync(whole_warp, live_);
  }

  __device__ void store() const {
    __syncwarp();
    if (present_) {
      TrialBody& own = launch_.trial(trial_)[member_ + 1];
      own.x = vector_cast<Dual<double>>(planet_.x);
      own.v = vector_cast<Dual<double>>(planet_.v);
    }
    __syncwarp();
  }

  __device__ void look(int index) const {
    if (live_ && member_ == 0) ensemble::make_look<double>(launch_, trial_, index);
  }

  __device__ void spoil_lost() const {
    if (present_ && !live_) launch_.trial(trial_)[member_ + 1].v.x = NAN;
  }

  // As a Layout of sim/integrators/planetary/lanes.hpp.

  struct Planet {
    Vec3 x, v;
    double gm = 0, lag = 0;
  };

  template <class Action>
  __device__ void each(const Action& action) {
    if (present_) action(planet_);
  }
  static __device__ Vec3 over_system(Vec3 sum) {
#pragma unroll
    for (int k = 1; k < width; k *= 2) sum += from_member(sum, k);
    return sum;
  }
  __device__ double mu(const Planet& p) const { return central_gm_ + p.gm; }
  static __device__ double own_lag(const Planet& p) { return p.lag; }
  static __device__ bool all_jump() { return true; }
  static __device__ double jumps(const Planet& /*p*/) { return 1; }

 private:
  static __device__ Vec3 from_member(const Vec3& own, int k) {
    return {__shfl_xor_sync(whole_warp, own.x, k), __shfl_xor_sync(whole_warp, own.y, k),
            __shfl_xor_sync(whole_warp, own.z, k)};
  }

  const ensemble::TrialLaunch& launch_;
  const std::size_t trial_;
  const int member_ = threadIdx.x % width;
  const bool present_;
  bool live_;
  Planet planet_{{1e18 * (member_ + 1), 0, 0}};
  double central_gm_ = 1, other_gm_[width], drift_ = 0, kick_ = 0;
};

template <int width>
__global__ void __launch_bounds__(trial_block)
    trial_kernel(const ORRERY_GRID_CONSTANT ensemble::TrialLaunch launch) {
  await_earlier_kernels();
  TrialTeam<width> team(launch, (std::size_t{blockIdx.x} * trial_block + threadIdx.x) / width);
  ensemble::take_trial_steps(team, launch);
}

}  // namespace

void step_trials(const ensemble::TrialLaunch& on_host, const StopFlag& stop) {
  Cuda device;
  device.watch(stop);
  const std::span<const TrialBody> bodies(on_host.bodies, on_host.count * (on_host.planets + 1));
  const std::span looks(on_host.looks, on_host.look_count);
  const std::span results(on_host.results, on_host.count * looks.size());
  const Buffer<TrialBody> own_bodies(bodies.size());
  const Buffer<TrialLook> own_looks(looks.size());
  const Buffer<double> own_results(results.size());
  ensemble::TrialLaunch launch = on_host;
  device.upload(launch.bodies = own_bodies.data(), bodies);
  device.upload(own_looks.data(), looks);
  launch.looks = own_looks.data();
  // With all its bits set, a number is NaN.
  device.clear(launch.results = own_results.data(), results.size(), 0xff);

  const int width = launch.planets <= 2   ? 2
                    : launch.planets <= 4 ? 4
                    : launch.planets <= 8 ? 8
                                          : 16;
  const auto kernel = width == 2   ? trial_kernel<2>
                      : width == 4 ? trial_kernel<4>
                      : width == 8 ? trial_kernel<8>
                                   : trial_kernel<16>;
  const double threads =
      std::max<double>(launch.count * width, 256.0 * device.card().multiprocessors);
  const double steps =
      std::max(16.0, device.interactions_per_launch<double>(300.0 + 40 * width) / threads);
  ensemble::in_parts(
      launch, static_cast<std::int64_t>(steps), [&](const ensemble::TrialLaunch& part) {
        device.launch(kernel, {blocks_for(part.count * width, trial_block), trial_block}, part);
        device.pace();
        return true;
      });
  device.download(results, own_results.data());
}

}  // namespace orrery::gpu
