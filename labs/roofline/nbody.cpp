#include "labs/roofline/nbody.hpp"

#include "sim/bench/timing.hpp"
#include "sim/forces/accuracy.hpp"

namespace orrery::lab {
namespace {

/// A pair is evaluated once for both of its bodies: 3 for the separation, 6 for its square, 3 for
/// 1/r³, 2 for the masses and 12 for the two accelerations.
constexpr double flops_per_pair = 26;

Trial prepare(const Contender& contender, std::size_t bodies, int threads) {
  const bool single = contender.number == Number::float32;
  const Settings settings{
      .device = contender.where == Where::gpu ? DeviceKind::gpu : DeviceKind::cpu,
      .precision = single ? Precision::float32 : Precision::float64,
      .integrator = IntegratorKind::euler,  // one sum of forces a step
      .dt = 1e-5,
      .softening = 0.01,
      .threads = contender.where == Where::serial ? 1 : threads};
  const std::shared_ptr<Simulation> simulation =
      make_simulation(settings, benchmark_bodies(bodies));
  const auto check = [=] {
    const auto n = static_cast<double>(bodies);
    constexpr double values_per_body = 7;  // position and mass in, acceleration out
    return Verdict{{flops_per_pair * n * n / 2, values_per_body * n * (single ? 4 : 8)},
                   {{"error", measure_force_error(*simulation, 16).median,
                     64 * (single ? epsilon<float> : epsilon<double>)}}};
  };
  return {[=] { simulation->advance({.steps = 1}); }, check};
}

}  // namespace

Study nbody_study(int threads) {
  return {.name = "n-body",
          .title = "One direct sum of the forces among N bodies",
          .size_name = "N",
          .sizes = {16384, 131072},
          .growth = 2,
          .prepare = [threads](Workspace& /*workspace*/, const Contender& contender,
                               std::size_t bodies) { return prepare(contender, bodies, threads); }};
}

}  // namespace orrery::lab
