#include "sim/ensembles/ensemble.hpp"

#include <numeric>

#include "sim/base/error.hpp"
#include "sim/model/placement.hpp"
#include "sim/physics/dual.hpp"
#include "sim/physics/gravity.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/testing.hpp"

namespace orrery::testing {
namespace {

using Maker = std::function<State(std::size_t)>;

EnsembleRequest request_for(const Settings& settings, const Maker& make, std::size_t members,
                            double until, bool megno = false) {
  EnsembleRequest request{.model = {settings, make(0)},
                          .make =
                              [=](std::size_t k) {
                                return System{settings, make(k)};
                              },
                          .waiting = std::vector<std::size_t>(members),
                          .until = until,
                          .megno = megno,
                          .launch_seconds = 0.002};
  std::iota(request.waiting.begin(), request.waiting.end(), 0);
  return request;
}

std::vector<Outcome> outcomes_of(EnsembleRequest request) {
  std::vector<Outcome> outcomes(request.waiting.size());
  for (const auto ensemble = make_ensemble(std::move(request)); !ensemble->finished();) {
    for (Outcome& outcome : ensemble->advance()) outcomes.at(outcome.member) = std::move(outcome);
  }
  return outcomes;
}

Settings method(DeviceKind device, const char* integrator, double dt) {
  return {.device = device, .threads = 1, .integrator = integrator, .dt = dt};
}

/// Test particles and the central body are among the others, and the whole drifts.
State shuffled_planets(std::size_t k) {
  State state = subset(random_planets(3, 1e-4, 2, 4, k + 1), {4, 1, 0, 5, 3, 2});
  for (Vec3& velocity : state.velocity) velocity += Vec3{0.1, 0, -0.05};
  if (k == 1) state.mass[1] = 0;
  return state;
}

/// The case in tests/data/reference/README.md, in Jacobi's elements.
State two_giants(double outer_axis) {
  constexpr double degrees = 57.29577951308232;
  State state;
  state.add(1, {}, {});
  const auto add = [&](double mass, const Placement& placement) {
    const StateVector motion = place(placement, mass, state, 1);
    state.add(mass, motion.position, motion.velocity);
  };
  const auto orbit = [](double a, double e, double argument, double anomaly) {
    return GivenElements{{OrbitElement::semi_major_axis, a},
                         {OrbitElement::eccentricity, e},
                         {OrbitElement::argument_of_pericentre, argument * degrees},
                         {OrbitElement::mean_anomaly, anomaly * degrees}};
  };
  add(0.000954, {{0}, orbit(5.204, 0.048, 0.257, 0.6)});
  add(0.000285, {{0, 1}, orbit(outer_axis, 0.05, 1.616, 0.871)});
  centre(state);
  return state;
}

TEST_ON_EACH_DEVICE("a member has the bits of a single run in the exact roundings") {
  const std::vector<Overrides> models{
      {},
      {{"softening", "0.01"}, {"direction", "backward"}},
      {{"softening", "0.8"}, {"softening-law", "spline"}},
      {{"with", "oblateness:j2=0.01,radius=0.1 bar:strength=1e-3,radius=2,pattern_speed=0.3"}},
      {{"with",
        "relativity:c=300 gravitational-waves:c=30 migration:body=2,tau_a=1e3,tau_e=100 "
        "radiation:beta=0.1,c=300"}}};
  std::size_t turn = 0;
  for (const char* integrator : {"wh", "leapfrog", "yoshida4", "rk4", "euler", "hybrid"}) {
    for (const Overrides& model : models) {
      Settings settings = overridden(method(device, integrator, 0.05), model);
      settings.rounding = static_cast<Rounding>(1 + turn++ % 3);
      if (model.contains("softening-law") && !integrator_of(settings).takes(Feature::spline))
        continue;
      const double until = sign_of_time(settings) * 1.53;
      for (const Outcome& outcome :
           outcomes_of(request_for(settings, shuffled_planets, 3, until, turn % 2 == 0))) {
        INFO(std::string(integrator), " ", forces_text(settings.forces));
        const auto run = make_simulation(settings, shuffled_planets(outcome.member));
        const Diagnostics first = run->diagnostics();
        run->advance({.until = until});
        CHECK(state_hash(outcome.last) == state_hash(run->state()));
        CHECK(outcome.steps == run->step());
        CHECK(
            outcome.energy_error ==
            doctest::Approx(conservation_errors(first, run->diagnostics()).energy).epsilon(1e-13));
      }
    }
  }
}

TEST_CASE("a variation under the spline follows the change of the pull") {
  const Vec3 change{0.3, -0.5, 0.8};
  const auto pull = [](const Vec3& d) {
    return d * softened_inverse_cube(SofteningLaw::spline, dot(d, d), 1.0);
  };
  for (const double r : {0.0, 0.5, 1.3, 1.5, 2.7, 4.0}) {
    const Vec3 d = Vec3{0.6, 0, 0.8} * r;
    const Vec3 difference = (pull(d + change * 1e-6) - pull(d - change * 1e-6)) / 2e-6;
    const auto varied = with_slopes(d, change);
    const auto weight =
        pair_inverse_cube<Rounding::fused, Softening::spline>(varied, Dual<double>(1));
    CHECK(norm(slopes_of(varied * weight) - difference) < 1e-9);
  }
}

TEST_ON_EACH_DEVICE("members with any number of planets follow radau15") {
  const auto check = [&] {
    for (const std::size_t planets : {1, 2, 3, 4, 7, 8, 15}) {
      for (const bool megno : {false, true}) {
        const auto make = [&](std::size_t k) {
          State state = random_planets(planets, 1e-7, planets == 15 ? 4 : 0, 30, k + 1);
          if (k == 2) state.mass[planets] = 0;
          // Too quick for the step, but exact about the central body.
          if (k == 3 && planets == 1) state.velocity[1] *= 0.1;
          return state;
        };
        for (const Outcome& outcome :
             outcomes_of(request_for(method(device, "wh", 0.2), make, 5, 10.03, megno))) {
          const State truth = after(method(DeviceKind::cpu, "radau15", 0.01), make(outcome.member),
                                    {.until = 10.03});
          CHECK(largest_distance(outcome.last, truth) < 1e-9);
          CHECK(outcome.survival_time == 10.03);
          CHECK(std::isfinite(outcome.megno) == megno);
        }
      }
    }
  };
  device == DeviceKind::cpu ? on_each_vector_target(check) : check();
}

TEST_ON_EACH_DEVICE("MEGNO tells the regular systems from the chaotic as REBOUND does") {
  const std::array axes{6.5, 9.0, 11.0, 14.0};
  const auto make = [&](std::size_t k) { return two_giants(axes.at(k)); };
  Settings general = method(device, "wh", 2);
  general.rounding = Rounding::fused;
  for (const Settings& settings : {method(device, "wh", 2), general,
                                   method(device, "leapfrog", 0.5), method(device, "hybrid", 2)}) {
    const auto outcomes = outcomes_of(request_for(settings, make, 4, 60'000, true));
    CHECK(outcomes[0].megno > 10);
    for (std::size_t k = 1; k < 4; ++k) CHECK(std::abs(outcomes[k].megno - 2) < 0.15);
  }
}

TEST_ON_EACH_DEVICE("MEGNO grows as half of a known Lyapunov exponent") {
  // Three equal masses on a turning triangle part at ω/√2 (Routh 1875), and ω is 1 here.
  const auto triangle = [](std::size_t /*k*/) {
    State state;
    for (const Vec3& at :
         {Vec3{1, 0, 0}, Vec3{-0.5, std::sqrt(0.75), 0}, Vec3{-0.5, -std::sqrt(0.75), 0}})
      state.add(std::sqrt(3.0), at, {-at.y, at.x, 0});
    return state;
  };
  for (const char* integrator : {"radau15", "rk4", "yoshida4"}) {
    const auto megno = [&](double until) {
      return outcomes_of(
                 request_for(method(device, integrator, 0.004), triangle, 1, until, true))[0]
          .megno;
    };
    CHECK((megno(36) - megno(24)) / 12 == doctest::Approx(std::sqrt(0.125)).epsilon(0.05).scale(0));
  }
}

TEST_ON_EACH_DEVICE("the variation feels the extra forces and every way of stepping agrees on it") {
  const auto megno = [&](const char* integrator, const Overrides& model) {
    const Settings settings = overridden(method(device, integrator, 0.01), model);
    return outcomes_of(request_for(settings, shuffled_planets, 1, 30, true))[0].megno;
  };
  CHECK(megno("wh", {}) == doctest::Approx(megno("wh", {{"rounding", "fused"}})).epsilon(1e-4));
  CHECK(megno("rk4", {}) == doctest::Approx(megno("radau15", {})).epsilon(0.01));

  // A test particle about a fixed point mass, and about a body of that mass.
  const auto pair = [](std::size_t /*k*/) {
    State state;
    state.add(0, {1, 0, 0}, {0, 1.1, 0.1});
    return state;
  };
  const Settings fixed = overridden(method(device, "rk4", 0.02), {{"with", "point:mass=1"}});
  CHECK(std::abs(outcomes_of(request_for(fixed, pair, 1, 3000, true))[0].megno - 2) < 0.1);
}

TEST_ON_EACH_DEVICE("members stop at the event and the step at which single runs do") {
  const auto make = [](std::size_t k) {
    State state = random_planets(4, 1e-3, 1, 1.6, k + 1);
    state.radius.assign(state.size(), 0.02);
    return state;
  };
  for (const char* rules : {"escape=1.65", "encounter=0.06", "collision"}) {
    for (const Overrides& how :
         {Overrides{}, Overrides{{"rounding", "fused"}}, Overrides{{"integrator", "radau15"}},
          Overrides{{"integrator", "hybrid"}}}) {
      const Settings settings =
          overridden(overridden(method(device, "wh", 0.05), how), {{"stop-on", rules}});
      std::size_t stopped = 0;
      for (const Outcome& outcome : outcomes_of(request_for(settings, make, 20, 30))) {
        Settings on_cpu = settings;
        on_cpu.device = DeviceKind::cpu;
        const auto run = make_simulation(on_cpu, make(outcome.member));
        run->advance({.until = 30});
        INFO(std::string(rules), " ", settings.integrator, " ", outcome.member);
        CHECK(std::abs(outcome.survival_time - run->time()) < 1e-4);
        REQUIRE((outcome.fate == Fate::survived) == run->stopped_by().empty());
        if (outcome.fate == Fate::survived) continue;
        ++stopped;
        CHECK(
            std::string(rules).starts_with(fate_names.at(static_cast<std::size_t>(outcome.fate))));
        CHECK(outcome.body == run->stopped_by().front().body);
        CHECK(largest_distance(outcome.last, run->state()) < 1e-4);
      }
      CHECK(stopped > 3);
    }
  }
}

TEST_ON_EACH_DEVICE("a member that fails or cannot start spoils no other") {
  for (const char* integrator : {"wh", "radau15", "hybrid"}) {
    const auto sound = [](std::size_t k) { return random_planets(2, 1e-5, 0, 3, k + 1); };
    const auto spoiled = [&](std::size_t k) {
      State state = sound(k);
      if (k == 3) state.mass[1] = -1;
      if (k == 5) state.velocity[1] = {1e153, 0, 0};
      return state;
    };
    const Settings settings = method(device, integrator, 0.1);
    const auto clean = outcomes_of(request_for(settings, sound, 9, 40));
    const auto mixed = outcomes_of(request_for(settings, spoiled, 9, 40));
    CHECK(mentions(mixed[3].fault, "negative mass"));
    CHECK(mixed[3].fate == Fate::invalid);
    CHECK(mixed[5].fate == Fate::failed);
    for (const std::size_t k : {0, 1, 2, 4, 6, 7, 8})
      CHECK(state_hash(mixed[k].last) == state_hash(clean[k].last));
  }
}

TEST_ON_EACH_DEVICE("results do not depend on the places or on a halt in mid-run") {
  const auto make = [](std::size_t k) {
    State state = two_giants(6 + 0.1 * static_cast<double>(k));
    state.radius.assign(3, 0.05);
    return state;
  };
  for (const auto& [how, until] :
       {std::pair(Overrides{{"stop-on", "encounter=0.3"}}, 20'000),
        {{{"integrator", "radau15"}, {"stop-on", "encounter=0.3"}}, 1500},
        {{{"integrator", "hybrid"}, {"collisions", "merge"}}, 10'000}}) {
    const Settings settings = overridden(method(device, "wh", 2), how);
    const auto together = outcomes_of(request_for(settings, make, 37, until, true));

    std::vector<Outcome> pieces(37);
    EnsembleRequest request = request_for(settings, make, 37, until, true);
    request.most_at_once = 11;
    std::size_t halts = 0;
    for (; !request.waiting.empty(); ++halts) {
      const auto ensemble = make_ensemble(request);
      for (int launch = 0; launch < 4; ++launch) {
        for (Outcome& outcome : ensemble->advance()) {
          std::erase(request.waiting, outcome.member);
          pieces.at(outcome.member) = std::move(outcome);
        }
      }
      request.under_way = ensemble->under_way();
    }
    CHECK(halts > 3);
    for (std::size_t k = 0; k < 37; ++k) {
      CHECK(state_hash(pieces[k].last) == state_hash(together[k].last));
      CHECK(pieces[k].megno == together[k].megno);
      CHECK(pieces[k].energy_error == together[k].energy_error);
    }
  }
}

/// Planets and test particles on orbits that cross, and one planet that dives at the star.
State crowded_planets(std::size_t k, std::size_t planets, double radius) {
  State state = random_planets(planets, 2e-3, 3, 1.5, k + 1);
  if (k % 2 == 1) state.velocity[1] *= k == 3 ? 0.05 : 0.3;
  state.radius.assign(state.size(), radius);
  return state;
}

TEST_ON_EACH_DEVICE("encounters and mergers leave a member with the bits of a single run") {
  for (const char* integrator : {"hybrid", "wh", "leapfrog"}) {
    Settings settings = method(device, integrator, 0.05);
    settings.rounding = Rounding::fused;
    settings.collisions = Collisions::merge;
    Settings on_cpu = settings;
    on_cpu.device = DeviceKind::cpu;
    // With the most bodies, the groups are too large for all of their pairs to count.
    for (const std::size_t planets : {4, 15}) {
      const auto make = [&](std::size_t k) { return crowded_planets(k, planets, 0.01); };
      int mergers = 0;
      for (const Outcome& outcome : outcomes_of(request_for(settings, make, 6, 10, planets == 4))) {
        INFO(std::string(integrator), " ", planets, " ", outcome.member);
        const auto run = make_simulation(on_cpu, make(outcome.member));
        const Diagnostics first = run->diagnostics();
        run->advance({.until = 10});
        CHECK(state_hash(outcome.last) == state_hash(run->state()));
        CHECK(outcome.last.mass == run->state().mass);
        CHECK(std::abs(outcome.energy_error -
                       conservation_errors(first, run->diagnostics()).energy) < 1e-11);
        mergers += outcome.mergers;
      }
      CHECK(mergers > 1);
    }
  }
}

TEST_ON_EACH_DEVICE("members of hybrid follow single runs and radau15 through encounters") {
  const auto make = [](std::size_t k) {
    State state = two_giants(5.7 + 0.07 * static_cast<double>(k));
    if (k == 11) state.velocity[2] *= 0.2;
    return state;
  };
  const auto check = [&] {
    for (const bool megno : {false, true}) {
      double worst_without = 0;
      for (const Outcome& outcome :
           outcomes_of(request_for(method(device, "hybrid", 0.5), make, 12, 300, megno))) {
        INFO(outcome.member);
        const auto alone = [&](const char* integrator) {
          return after(method(DeviceKind::cpu, integrator, 0.5), make(outcome.member),
                       {.until = 300});
        };
        const State truth = alone("radau15");
        CHECK(largest_distance(outcome.last, alone("hybrid")) < 1e-8);
        CHECK(largest_distance(outcome.last, truth) < (outcome.member == 11 ? 5e-3 : 3e-3));
        CHECK(outcome.steps == 600);
        worst_without = std::max(worst_without, largest_distance(alone("wh"), truth));
      }
      CHECK(worst_without > 0.1);
    }
  };
  device == DeviceKind::cpu ? on_each_vector_target(check) : check();
}

TEST_ON_EACH_DEVICE("members merge as single runs do, in and out of the registers") {
  const auto make = [](std::size_t k) {
    State state = random_planets(4, 1e-4, 1, k % 2 == 0 ? 2 : 1.4, k + 1);
    if (k % 5 == 0) state.velocity[2] *= 0.05;
    state.radius.assign(state.size(), 0.03);
    return state;
  };
  for (const char* integrator : {"hybrid", "wh", "radau15"}) {
    Settings settings = method(device, integrator, 0.02);
    settings.collisions = Collisions::merge;
    Settings on_cpu = settings;
    on_cpu.device = DeviceKind::cpu;
    int merged = 0;
    for (const Outcome& outcome : outcomes_of(request_for(settings, make, 20, 30, true))) {
      INFO(std::string(integrator), " ", outcome.member);
      const State alone = after(on_cpu, make(outcome.member), {.until = 30});
      CHECK(outcome.last.mass == alone.mass);
      CHECK(largest_distance(outcome.last, alone) < 1e-4);
      CHECK(std::isfinite(outcome.megno));
      merged += outcome.mergers > 0 ? 1 : 0;
    }
    CHECK(merged > 8);
    CHECK(merged < 20);
  }
}

TEST_ON_EACH_DEVICE("a variation passes through hybrid's encounters and detours") {
  constexpr std::size_t diving = 3;
  const auto make = [](std::size_t k) {
    State state = two_giants(5.7 + 0.1 * static_cast<double>(k));
    if (k == diving) state.velocity[2] *= 0.2;
    return state;
  };
  const Variation change{{0, 1e-3, 0}, {{}, {0.3, 1, 0.2}, {}}, {{}, {}, {0.1, 0, 0.05}}};
  const auto end = [&](const Settings& settings, std::size_t k, double amount) {
    State state = make(k);
    state.mass[1] += change.mass[1] * amount;
    state.position[1] += change.position[1] * amount;
    state.velocity[2] += change.velocity[2] * amount;
    return after(settings, state, {.until = 100}).position[2];
  };
  for (const Rounding rounding : {Rounding::fast, Rounding::fused}) {
    Settings settings = method(device, "hybrid", 0.25);
    settings.rounding = rounding;
    EnsembleRequest request = request_for(settings, make, 4, 100);
    request.vary = [&](std::size_t /*k*/) { return Variation(change); };
    for (const Outcome& outcome : outcomes_of(request)) {
      // A dive has a far larger error of its own, so there hybrid is held to itself.
      const std::size_t k = outcome.member;
      Settings judge = method(DeviceKind::cpu, k == diving ? "hybrid" : "radau15", 0.25);
      judge.rounding = rounding;
      const Vec3 right = (end(judge, k, 1e-7) - end(judge, k, -1e-7)) / 2e-7;
      CHECK(norm(outcome.variation.position[2] - right) < 2e-5 * norm(right));
    }
  }
}

TEST_ON_EACH_DEVICE("with a chosen step the members of hybrid that meet are run again") {
  const auto make = [](std::size_t k) { return two_giants(k == 0 ? 5.8 : 9.5); };
  Settings settings = method(device, "hybrid", 3);
  settings.control.dt = true;
  for (const Outcome& outcome : outcomes_of(request_for(settings, make, 2, 500, true))) {
    const State truth =
        after(method(DeviceKind::cpu, "radau15", 1), make(outcome.member), {.until = 500});
    CHECK(largest_distance(outcome.last, truth) < (outcome.member == 0 ? 1e-7 : 1e-3));
    CHECK(std::isfinite(outcome.megno));
    CHECK(outcome.doubts == 0);
  }
}

TEST_CASE("removals and single precision get a whole run for each member") {
  for (const Overrides& how : {Overrides{{"integrator", "hybrid"}, {"remove-beyond", "3"}},
                               Overrides{{"precision", "single"}}}) {
    const Settings settings = overridden(method(DeviceKind::cpu, "wh", 0.1), how);
    for (const Outcome& outcome : outcomes_of(request_for(settings, shuffled_planets, 4, 7))) {
      CHECK(state_hash(outcome.last) ==
            state_hash(after(settings, shuffled_planets(outcome.member), {.until = 7})));
    }
    const auto with_megno = [&] {
      outcomes_of(request_for(settings, shuffled_planets, 4, 7, true));
    };
    CHECK(mentions(error_of(with_megno),
                   how.contains("precision") ? "--precision single" : "--remove-beyond"));
  }
  const auto crowd = [](std::size_t /*k*/) { return random_cloud(65); };
  CHECK(mentions(error_of([&] { outcomes_of(request_for({}, crowd, 1, 1)); }), "at most 64"));
}

}  // namespace
}  // namespace orrery::testing
