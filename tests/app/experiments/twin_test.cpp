#include "app/teaching/experiments/twin.hpp"

#include <vector>

#include "sim/analysis/power_spectrum.hpp"
#include "sim/scenes/catalogue.hpp"
#include "tests/support/testing.hpp"

namespace orrery::testing {
namespace {

std::unique_ptr<Simulation> start(const std::string& name, Overrides settings) {
  settings.insert({{"device", "cpu"}, {"threads", "1"}});
  Scene scene = load_scene({name, settings});
  return make_simulation(scene.settings, std::move(scene.state));
}

std::unique_ptr<Simulation> cluster() {
  return start("plummer", {{"bodies", "130"}, {"rounding", "fused"}});
}

TwinComparison after(Simulation& original, const Overrides& change, const Goal& goal) {
  Twin twin(original, change);
  advance_together(original, {&twin, 1}, goal);
  return twin.compare(original).value();
}

TEST_ON_EACH_DEVICE("a twin in fused rounding is identical to the plain loop") {
  const auto original =
      start("plummer", {{"bodies", "130"}, {"rounding", "fused"}, {"kernel", "serial"}});
  const TwinComparison comparison =
      after(*original, {{"device", device == DeviceKind::gpu ? "gpu" : "cpu"}, {"kernel", "tuned"}},
            {.steps = 20});
  CHECK(original->step() == 20);
  CHECK(comparison.identical);
  CHECK_FALSE(comparison.first_differing_step);
  CHECK(comparison.separation == 0);
  CHECK(comparison.original_hash == comparison.twin_hash);
}

TEST_CASE("the first differing step is the one that separate runs show") {
  const auto fused = start("figure-eight", {{"rounding", "fused"}, {"dt", "1e-5"}});
  const auto separate = start("figure-eight", {{"rounding", "separate"}, {"dt", "1e-5"}});
  const auto original = make_simulation(fused->settings(), fused->state());
  while (fused->step() < 200'000 && state_hash(fused->state()) == state_hash(separate->state())) {
    fused->advance({.steps = 1});
    separate->advance({.steps = 1});
  }
  REQUIRE(fused->step() > 1);
  const TwinComparison comparison =
      after(*original, {{"rounding", "separate"}}, {.steps = fused->step() + 50});
  CHECK_FALSE(comparison.identical);
  CHECK(comparison.first_differing_step == fused->step());
}

TEST_CASE("adaptive twins that round alike are identical to the end") {
  const auto original = start("pythagorean", {{"rounding", "fused"}});
  CHECK(after(*original, {{"kernel", "serial"}}, {.until = 5.5}).identical);
  const TwinComparison parted = after(*original, {{"rounding", "separate"}}, {.until = 11});
  CHECK(parted.time == 11);
  CHECK(parted.separation > 0);
  CHECK(parted.separation < 1e-9);
}

TEST_CASE("a nudge moves the first body and by at least one bit") {
  const TwinComparison visible = after(*cluster(), {{"nudge", "0.001"}}, {.steps = 0});
  CHECK(visible.largest_separation == doctest::Approx(0.001).scale(0));
  CHECK(visible.separation == doctest::Approx(0.001 / std::sqrt(130)).scale(0));
  CHECK(visible.first_differing_step == 0);
  const auto single = start("kepler", {{"precision", "single"}});
  CHECK(after(*single, {{"nudge", "1e-30"}}, {.steps = 0}).largest_separation == 0x1p-27);
}

TEST_CASE("twins with other steps keep time and have the bits of runs on their own") {
  const auto original = start("kepler", {{"dt", "0.01"}});
  std::vector<Twin> twins;
  twins.emplace_back(*original, Overrides{{"dt", "0.04"}});
  twins.emplace_back(*original, Overrides{{"dt", "0.002"}, {"integrator", "leapfrog"}});
  twins.emplace_back(*original, Overrides{{"integrator", "radau15"}});
  for (int frame = 1; frame <= 100; ++frame) {
    advance_together(*original, twins, {.at_least_until = 0.0333 * frame, .seconds = 10});
    for (const Twin& twin : twins) REQUIRE(twin.compare(*original));
  }
  CHECK(twins[2].compare(*original)->separation < 1e-6);
  for (Simulation* run : {original.get(), &twins[0].simulation(), &twins[1].simulation()}) {
    const auto alone = make_simulation(run->settings(), load_scene({.name = "kepler"}).state);
    alone->advance({.until = 3.36});
    CHECK(alone->step() == run->step());
    CHECK(state_hash(alone->state()) == state_hash(run->state()));
  }
}

TEST_CASE("steps count the original's and until is met exactly") {
  const auto original = start("kepler", {{"dt", "0.01"}});
  Twin twin(*original, {{"dt", "0.07"}});
  CHECK(advance_together(*original, {&twin, 1}, {.steps = 100}) == 100);
  CHECK(twin.simulation().step() == 15);
  advance_together(*original, {&twin, 1}, {.until = 2.345});
  CHECK(original->time() == 2.345);
  CHECK(twin.simulation().time() == 2.345);
}

TEST_CASE("a twin that a stop left behind catches up") {
  const auto original = cluster();
  Twin twin(*original, {{"kernel", "serial"}});
  original->advance({.steps = 3});
  const StopFlag raised{true};
  CHECK(advance_together(*original, {&twin, 1}, {}, raised) == 0);
  CHECK_FALSE(twin.compare(*original));
  advance_together(*original, {&twin, 1}, {.steps = 2});
  CHECK(twin.compare(*original).value().identical);
}

TEST_CASE("a twin in another universe keeps to the redshift and grows as that universe does") {
  // Ripples so faint that they stay linear.
  const Overrides faint{{"bodies", "4096"}, {"solver", "mesh"}, {"cosmology", "sigma_8=0.01"}};
  const auto original = start("cosmic-web", faint);
  Twin twin(*original, {{"cosmology", "omega_m=1"}});
  Simulation& other = twin.simulation();
  const State first = other.state();
  CHECK(first.position == original->state().position);
  const double today = universe_of(original->settings().cosmology).at_scale(1).time;
  advance_together(*original, {&twin, 1}, {.until = today});
  CHECK(twin.compare(*original).has_value());
  // With matter alone the age is 2 / 3H, and ripples grow as the scale factor.
  CHECK(other.time() == doctest::Approx(2.0 / 300).epsilon(1e-8));
  const double growth = std::sqrt(power_spectrum(other.state(), other.settings())[0].power /
                                  power_spectrum(first, other.settings())[0].power);
  CHECK(growth == doctest::Approx(50).epsilon(0.02));

  const Settings& box = original->settings();
  CHECK(mentions(error_of([&] { twin_settings(box, {{"cosmology", "n_s=1"}}); }), "same ripples"));
  CHECK(mentions(error_of([&] { twin_settings({}, {{"cosmology", "h=1"}}); }), "needs a box"));
  CHECK(mentions(error_of([&] { twin_settings(box, {{"box", "20"}}); }), "cannot change 'box'"));
}

TEST_CASE("a change that a twin cannot make is refused by name") {
  const auto error = [](const Overrides& change) {
    return error_of([&] { twin_settings({}, change); });
  };
  CHECK(mentions(error({{"nugde", "1"}}), "did you mean 'nudge'?"));
  CHECK(mentions(error({{"nudge", "inf"}}), "nudge must be a finite number"));
  CHECK(mentions(error({{"seed", "2"}}), "cannot change 'seed'"));
  CHECK(twin_settings({.device = DeviceKind::gpu, .kernel = Kernel::tiled}, {{"device", "cpu"}})
            .kernel == Kernel::tuned);
}

}  // namespace
}  // namespace orrery::testing
