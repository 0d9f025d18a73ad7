#include "app/teaching/bench/planets.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "app/teaching/bench/timing.hpp"
#include "sim/base/error.hpp"
#include "sim/ensembles/ensemble.hpp"
#include "sim/physics/orbit.hpp"

namespace orrery {
namespace {

struct ListedBody {
  double mass;
  Vec3 position, velocity;
};

State state_of(std::initializer_list<ListedBody> bodies) {
  State state;
  for (const ListedBody& body : bodies) state.add(body.mass, body.position, body.velocity);
  return state;
}

/// The Sun, the giant planets and Pluto, from Hairer, Lubich and Wanner, section I.2.4.
State outer_planets() {
  return state_of({
      {1.00000597682, {0.0, 0.0, 0.0}, {0.0, 0.0, 0.0}},
      {0.000954786104043,
       {-3.5023653, -3.8169847, -1.5507963},
       {0.00565429, -0.0041249, -0.00190589}},
      {0.000285583733151,
       {9.0755314, -3.0458353, -1.6483708},
       {0.00168318, 0.00483525, 0.00192462}},
      {4.37273164546e-05,
       {8.310142, -16.2901086, -7.2521278},
       {0.00354178, 0.00137102, 0.00055029}},
      {5.17759138449e-05,
       {11.4707666, -25.7294829, -10.8169456},
       {0.0028893, 0.00114527, 0.00039677}},
      {7.692307692307693e-09,
       {-15.5387357, -25.2225594, -3.1902382},
       {0.00276725, -0.00170702, -0.00136504}},
  });
}

/// A comet that passes close by Jupiter after 2,000 days.
State jupiter_flyby() {
  return state_of({
      {1.0,
       {0.00506992911839837, 0.0011196990413875202, 8.457172399995807e-13},
       {-1.5543166525726664e-06, 6.691893947952931e-06, -9.930969751655062e-16}},
      {0.00095479,
       {-5.309993936074226, -1.1727175877879512, 1.1167840627016203e-10},
       {0.001627914668004207, -0.007008759992625442, 6.968931653419271e-13}},
      {1e-12,
       {-8.174060499392155, -15.743462430020365, -0.9523466655222688},
       {0.0067089300855458205, 0.005405914203019082, 0.00032771034982868766}},
  });
}

/// Under the four giants, from 2.1 to 3.3 au, with eccentricities up to 0.2.
State asteroids(std::size_t count, double G) {
  require_host_memory(static_cast<std::int64_t>(count));
  State state = subset(outer_planets(), {0, 1, 2, 3, 4});
  std::mt19937_64 random(count);
  std::uniform_real_distribution<double> unit;
  for (std::size_t i = 0; i < count; ++i) {
    const Elements orbit{2.1 + 1.2 * unit(random), 0.2 * unit(random), 23 * unit(random),
                         360 * unit(random),       360 * unit(random), 360 * unit(random)};
    const StateVector motion = motion_of(orbit, G);
    state.add(0, motion.position, motion.velocity);
  }
  return state;
}

class PlanetBench {
 public:
  PlanetBench(const StopFlag& stop, const std::function<void(const std::string&)>& begins)
      : stop_(stop), begins_(begins) {}

  /// Times the steps that follow the first `settling` ones, which give the energy error.
  void time(const std::string& name, const Settings& settings, const State& start,
            std::int64_t settling, double seconds) {
    const auto run = begin(name, settings, start, {.steps = settling});
    results.back().steps_per_second = 1 / time_step(*run, seconds, stop_);
  }

  /// Copies of a system, which end once they have been timed: the energy error is their greatest.
  void time_ensemble(const std::string& name, const Settings& settings, const State& start,
                     std::size_t systems, bool megno, double seconds) {
    begins_(name);
    const auto make = [&](std::size_t k) {
      State state = start;
      const double share = static_cast<double>(k) / static_cast<double>(systems);
      for (std::size_t i = 1; i < start.size(); ++i) state.velocity[i] *= 1 + 0.01 * share;
      return state;
    };
    const auto run = [&](double steps) {
      return sweep(name, settings, make, systems, steps, megno);
    };
    const double rough = *run(2000).steps_per_second;
    results.push_back(run(std::ceil(seconds * rough / static_cast<double>(systems)) + 2000));
  }

  /// Systems that differ so much that only the whole sweep has a typical rate.
  void time_sweep(const std::string& name, const Settings& settings,
                  const std::function<State(std::size_t)>& make, std::size_t systems, double steps,
                  bool megno) {
    begins_(name);
    results.push_back(sweep(name, settings, make, systems, steps, megno));
  }

  /// Holds the end against that of an adaptive integrator.
  void check(const std::string& name, Settings settings, const State& start, double until) {
    const State end = begin(name, settings, start, {.until = until})->state();
    settings.integrator = reference_integrator;
    const auto finer = make_simulation(settings, start);
    finer->advance({.until = until});
    const State truth = finer->state();
    double largest = 0;
    for (std::size_t i = 0; i < end.size(); ++i) {
      largest = std::max(largest, norm(end.position[i] - truth.position[i]));
    }
    results.back().position_error = largest;
  }

  std::vector<PlanetResult> results;

 private:
  PlanetResult sweep(const std::string& name, const Settings& settings,
                     const std::function<State(std::size_t)>& make, std::size_t systems,
                     double steps, bool megno) const {
    const State first = make(0);
    EnsembleRequest request{.model = {settings, first},
                            .make =
                                [&](std::size_t k) {
                                  return System{settings, make(k)};
                                },
                            .waiting = std::vector<std::size_t>(systems),
                            .until = first.time + steps * settings.dt,
                            .megno = megno};
    std::iota(request.waiting.begin(), request.waiting.end(), 0);
    const auto ensemble = make_ensemble(std::move(request));
    PlanetResult result{name, settings, first.size()};
    while (!ensemble->finished()) {
      if (stop_) throw Interrupted();
      for (const Outcome& outcome : ensemble->advance()) {
        if (!(outcome.energy_error <= result.energy_error))
          result.energy_error = outcome.energy_error;
      }
    }
    result.steps_per_second = static_cast<double>(ensemble->steps()) / ensemble->seconds();
    result.systems = systems;
    return result;
  }

  std::unique_ptr<Simulation> begin(const std::string& name, const Settings& settings,
                                    const State& start, const Goal& goal) {
    begins_(name);
    auto run = make_simulation(settings, start);
    const Diagnostics before = run->diagnostics(stop_);
    run->advance(goal, stop_);
    if (stop_) throw Interrupted();
    results.push_back({name, run->settings(), start.size(),
                       conservation_errors(before, run->diagnostics(stop_)).energy});
    return run;
  }

  const StopFlag& stop_;
  const std::function<void(const std::string&)>& begins_;
};

}  // namespace

std::vector<PlanetResult> measure_planets(const PlanetStudy& study, const StopFlag& stop,
                                          const std::function<void(const std::string&)>& begins) {
  const auto method = [](const char* integrator, double dt) {
    return Settings{.device = DeviceKind::cpu,
                    .threads = 1,
                    .integrator = integrator,
                    .dt = dt,
                    .units = Units::solar,
                    .G = unit_system(Units::solar).G};
  };
  PlanetBench bench(stop, begins);
  for (const char* integrator : {"wh", "hybrid"}) {
    bench.time("eight planets", method(integrator, 5), study.solar_system, 100'000, study.seconds);
  }
  for (const DeviceKind device : study.devices) {
    const bool gpu = device == DeviceKind::gpu;
    Settings settings = method("wh", 20);
    settings.device = device;
    settings.threads = study.threads;
    const State belt = asteroids(study.bodies.value_or(gpu ? 1'048'576 : 16'384), settings.G);
    bench.time("test particles", settings, belt, 100, study.seconds);
    settings.integrator = "hybrid";
    settings.dt = 6;
    settings.collisions = Collisions::merge;
    const std::size_t planetesimals = gpu ? 16'384 : 1024;
    bench.time("planetesimals", settings,
               study.make_disc(std::min(planetesimals, study.bodies.value_or(planetesimals))), 100,
               study.seconds);
    settings = method("wh", 5);
    settings.device = device;
    if (gpu) settings.threads = study.threads;
    const std::size_t systems =
        std::min<std::size_t>(gpu ? 262'144 : 128, study.bodies.value_or(SIZE_MAX));
    bench.time_ensemble("ensemble", settings, study.solar_system, systems, false, study.seconds);
    settings.dt = 100;
    const State giants = subset(outer_planets(), {0, 1, 2});
    bench.time_ensemble("ensemble", settings, giants, systems, false, study.seconds);
    bench.time_ensemble("with MEGNO", settings, giants, systems, true, study.seconds);
    settings.integrator = "hybrid";
    settings.dt = 120;
    settings.collisions = Collisions::merge;
    // That is ten thousand years, unless the benchmark is to be brief.
    const double steps = std::ceil(30'438 * std::min(study.seconds, 1.0));
    const auto make = study.make_giants(systems);
    bench.time_sweep("two giants", settings, make, systems, steps, false);
    bench.time_sweep("giants, MEGNO", settings, make, systems, steps, true);
  }
  bench.check("outer planets", method("wh", 100), outer_planets(), 200'000);
  bench.check("Jupiter flyby", method("hybrid", 10), jupiter_flyby(), 4000);
  return bench.results;
}

}  // namespace orrery
