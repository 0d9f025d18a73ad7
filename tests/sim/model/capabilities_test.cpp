// Walks the matrix of capabilities. Each case runs rightly or is refused, and whatever a refusal
// offers is then run in its place.

#include "sim/model/capabilities.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "sim/base/error.hpp"
#include "sim/ensembles/ensemble.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/testing.hpp"
#include "tests/support/thread_ranks.hpp"

namespace orrery::testing {
namespace {

class MatrixWalk {
 public:
  static constexpr double end_time = 0.25, step = end_time / 16;

  explicit MatrixWalk(DeviceKind device) : device_(device) {}

  /// Of every integrator, with and without levels, as a run, a sweep and a run over ranks.
  void walk(const Overrides& given) {
    for (const IntegratorRow& row : integrator_rows()) {
      for (const int levels : {0, 2}) {
        if (levels > 0 && row.with_levels == nullptr && !given.empty()) continue;
        Settings settings = settings_for(given);
        settings.integrator = row.name;
        settings.levels = levels;
        const State* bodies = &bodies_under(settings);
        check({settings, {.bodies = bodies}});
        check({settings, {.bodies = bodies, .sweep = true}});
        check({settings, {.bodies = bodies, .sweep = true, .megno = true}});
        if (device_ == DeviceKind::gpu) continue;  // whose ranks must be processes
        check({settings, {.bodies = bodies, .ranks = 2}});
        const Combination divided_tree{settings, {.bodies = &crowd_, .ranks = 2}};
        if (settings.solver == SolverKind::tree && is_capable(settings, divided_tree.task))
          check(divided_tree);
      }
    }
  }

  /// How far these settings move any body from where it would have ended without them.
  double effect_of(const Overrides& given) {
    const State& bodies = bodies_under(settings_for(given));
    return largest_distance(reference(settings_for(given), bodies, end_time),
                            reference(settings_for({}), bodies, end_time));
  }

  static double allowed_error(int order) { return order == 1 ? 4e-3 : 2e-4; }

  int runs = 0, refusals = 0;

 private:
  // The grain touches the moonlet at a time of 0.08, and the twins touch each other at 0.16. The
  // comet is at a distance of 3 at 0.1, and the rogue at 0.15.
  enum Body : std::uint8_t { star, grain, giant, twin, comet, other_twin, moonlet, rogue, dust };
  static constexpr double first_touch = 0.08, first_escape = 0.1;

  static State problem(double giant_mass, int more) {
    State state;
    state.add(1, {}, {0, -0.024, 0});
    state.add(0, {-1.01, 0.0526, 0}, {0, -1.3, 0});
    state.add(giant_mass, {1.5, 0, 0}, {0, 0.8, 0});
    state.add(2e-7, {0, 1, 0}, {-1, 0, 0});
    state.add(0, {0, 0, 2.8}, {0.05, 0, 2});
    state.add(1e-7, {0.0763, 1.01, 0}, {-1.3, 0, 0});
    state.add(1e-7, {-1, 0, 0}, {0, -1, 0});
    state.add(1e-9, {0, 0, -2.7}, {0.05, 0, -2});
    state.add(0, {1.5, 0, 0.4}, {0, 0.8, 0});
    for (int k = 0; k < more; ++k) {
      state.add(1e-6, {2.2 * std::cos(k), 2.2 * std::sin(k), 0.01 * k}, {0, 0, 0.1});
    }
    state.radius.assign(state.size(), 0);
    for (const Body body : {grain, twin, other_twin, moonlet}) state.radius[body] = 0.015;
    state.softening.assign(state.size(), 0.01);
    state.softening[star] = 0.6;
    return state;
  }

  /// hermite takes relativity pair by pair, so no second heavy body may add terms of three.
  const State& bodies_under(const Settings& settings) const {
    const auto of_pairs = [](const Force& force) { return force.row().operations_per_pair > 0; };
    return std::ranges::any_of(settings.forces, of_pairs) ? light_ : few_;
  }

  Settings settings_for(const Overrides& given) const {
    Settings settings = overridden({.device = device_, .threads = 1, .dt = step}, given);
    for (Force& force : settings.forces) {
      if (!force.row().from_caller) continue;
      force.function = std::make_shared<ForceFunction>([](double, const auto& x, const auto& v) {
        std::vector<Vec3> drag;
        for (std::size_t i = 0; i < x.size(); ++i) drag.push_back(x[i] * -0.1 - v[i] * 0.2);
        return drag;
      });
    }
    return settings;
  }

  static std::string words_for(const Settings& settings, const Task& task) {
    std::string words = fmt::format("{} bodies, {} ranks{}{}:", task.bodies->size(), task.ranks,
                                    task.sweep ? ", sweep" : "", task.megno ? ", megno" : "");
    static const Settings usual{.threads = 1, .dt = step};
    for (const SettingRow& row : setting_rows()) {
      const std::string value = row.get(settings);
      if (value != row.get(usual)) words += fmt::format(" --{} {}", row.key, value);
    }
    return words;
  }

  /// The same physics by radau15, without stopping.
  const State& reference(Settings settings, const State& start, double time) {
    settings.integrator = reference_integrator;
    settings.device = DeviceKind::cpu;
    settings.precision = Precision::float64;
    settings.rounding = Rounding::fast;
    settings.kernel = Kernel::tuned;
    settings.solver = SolverKind::direct;
    settings.levels = 0;
    settings.stop_on = {};
    State& end = references_[{words_for(settings, {&start}), time}];
    if (end.size() == 0) end = after(settings, start, {.until = time});
    return end;
  }

  Outcome outcome_of(const Settings& settings, const Task& task) {
    const State& start = *task.bodies;
    if (task.sweep) {
      const System system{settings, start};
      const auto ensemble = make_ensemble({.model = system,
                                           .make = [&](std::size_t) { return System(system); },
                                           .waiting = {0},
                                           .until = end_time,
                                           .megno = task.megno});
      std::vector<Outcome> ended;
      while (ended.empty() && !ensemble->finished()) ended = ensemble->advance();
      return ended.at(0);
    }
    const auto run = simulations_over(task.ranks > 1 ? &ranks_.first() : nullptr)(settings, start);
    run->advance({.until = end_time});
    Outcome outcome{.fate = Fate::survived, .survival_time = run->time(), .last = run->state()};
    if (run->stopped_by().empty()) return outcome;
    const Event& event = run->stopped_by().front();
    outcome.fate = event.kind == Event::Kind::contact     ? Fate::collision
                   : event.kind == Event::Kind::encounter ? Fate::encounter
                                                          : Fate::escape;
    outcome.body = static_cast<std::int32_t>(event.body);
    outcome.other = static_cast<std::int32_t>(event.other);
    return outcome;
  }

  void check(const Combination& one) {
    const Settings& settings = one.settings;
    Task task = one.task;
    const std::string words = words_for(settings, task);
    if (!seen_.insert(words).second) return;
    INFO(words);
    Outcome outcome;
    const std::string error = error_of([&] { outcome = outcome_of(settings, task); });
    const std::optional<Refusal> refusal = refusal_of(settings, task);
    CHECK(error == (refusal ? refusal->message : ""));
    if (!refusal) {
      ++runs;
      if (error.empty()) check_outcome(settings, task, outcome);
      return;
    }
    ++refusals;
    CHECK(!refusal->nearest.empty());
    for (const Combination& offered : refusal->nearest) {
      CHECK(is_capable(offered.settings, offered.task));
      CHECK(offered.settings.forces == settings.forces);
      CHECK(offered.settings.stop_on == settings.stop_on);
      check(offered);
    }
  }

  void check_outcome(const Settings& settings, const Task& task, const Outcome& outcome) {
    const StopRules& stop_on = settings.stop_on;
    const Fate fate = stop_on.collision       ? Fate::collision
                      : stop_on.encounter > 0 ? Fate::encounter
                      : stop_on.escape > 0    ? Fate::escape
                                              : Fate::survived;
    CHECK(std::string(fate_names.at(static_cast<int>(outcome.fate))) ==
          std::string(fate_names.at(static_cast<int>(fate))));
    if (outcome.last.size() == 0) return;
    if (task.megno) CHECK(std::isfinite(outcome.megno));
    const double time = outcome.survival_time;
    if (fate == Fate::survived) {
      CHECK(time == end_time);
    } else {
      // An event is seen at the end of its step, and an adaptive step may be some times as long.
      const double due = fate == Fate::escape ? first_escape : first_touch;
      CHECK(time > due - step);
      CHECK(time < due + (integrator_of(settings).adaptive ? 5 : 2) * step);
      CHECK(outcome.body == (fate == Fate::escape ? comet : grain));
      if (fate != Fate::escape) CHECK(outcome.other == moonlet);
    }

    State last = outcome.last;
    const State& right = reference(settings, *task.bodies, time);
    if (settings.collisions == Collisions::merge) {
      CHECK((last.mass[twin] > 2.9e-7 && last.mass[other_twin] == 0));
      CHECK(last.position[grain] == last.position[moonlet]);
    }
    for (const Body body : {comet, rogue}) {
      if (settings.remove_beyond == 0) break;
      // It stays where it was at the end of that step. Left in the run, the comet would reach 3.29.
      CHECK(last.mass[body] == 0);
      CHECK((norm(last.position[body]) > 2.99 && norm(last.position[body]) < 3.2));
      last.position[body] = right.position[body];
    }
    const double allowed = allowed_error(integrator_of(settings).order);
    int wrong = 0;
    for (std::size_t i = 0; i < last.size(); ++i) {
      wrong += norm(last.position[i] - right.position[i]) < allowed && is_finite(last.velocity[i])
                   ? 0
                   : 1;
    }
    CHECK_MESSAGE(wrong == 0, "the largest error is ", largest_distance(last, right));
  }

  DeviceKind device_;
  State few_ = problem(0.03, 0), light_ = problem(1e-5, 1), crowd_ = problem(0.03, 60);
  ThreadRanks ranks_{2};
  std::set<std::string> seen_;
  std::map<std::pair<std::string, double>, State> references_;
};

/// A force of each kind that the table tells apart, and one that needs another.
constexpr std::array kinds_of_force{
    "plummer:mass=1.5,radius=1",
    "oblateness:j2=0.5,radius=0.7",
    "migration:tau_a=1",
    "relativity:c=3.2",
    "plummer:mass=1.5,radius=1 friction:body=3,mass=0.3,coulomb_log=3",
    "custom"};

TEST_ON_EACH_DEVICE("every combination runs rightly or is refused with the nearest that works") {
  MatrixWalk matrix(device);
  std::vector<Overrides> forces{{}};
  for (const char* kind : kinds_of_force) {
    forces.push_back({{"with", kind}});
    // So that no method passes by ignoring it.
    CHECK_MESSAGE(matrix.effect_of(forces.back()) > 2 * MatrixWalk::allowed_error(1),
                  std::string(kind));
  }
  const std::vector<Overrides> events{{},
                                      {{"collisions", "merge"}},
                                      {{"remove-beyond", "3"}},
                                      {{"stop-on", "collision"}},
                                      {{"stop-on", "encounter=0.03"}},
                                      {{"stop-on", "escape=3"}}};
  const std::vector<Overrides> sums{{},
                                    {{"solver", "tree"}},
                                    {{"precision", "single"}},
                                    {{"precision", "mixed"}},
                                    {{"solver", "tree"}, {"precision", "single"}},
                                    {{"solver", "tree"}, {"precision", "mixed"}}};
  for (const Overrides& force : forces) {
    for (const Overrides& event : events) {
      for (Overrides given : sums) {
        given.insert(force.begin(), force.end());
        given.insert(event.begin(), event.end());
        matrix.walk(given);
      }
    }
  }
  CHECK(matrix.runs > 2000);
  CHECK(matrix.refusals > 1000);
}

TEST_ON_EACH_DEVICE("roundings and kernels and softenings run rightly or are refused likewise") {
  MatrixWalk matrix(device);
  const char* kernel = device == DeviceKind::gpu ? "tiled" : "serial";
  for (const Overrides& softening : {Overrides{},
                                     {{"softening", "0.5"}},
                                     {{"softening", "0.8"}, {"softening-law", "spline"}},
                                     {{"softening", "own"}}}) {
    if (!softening.empty()) CHECK(matrix.effect_of(softening) > 2 * MatrixWalk::allowed_error(1));
    for (Overrides given : {Overrides{},
                            {{"rounding", "separate"}},
                            {{"kernel", kernel}},
                            {{"kernel", kernel}, {"solver", "tree"}}}) {
      given.insert(softening.begin(), softening.end());
      matrix.walk(given);
    }
  }
  CHECK(matrix.runs > 100);
  CHECK(matrix.refusals > 100);
}

TEST_CASE("a browser's GPU refuses what it cannot do, and offers what it can") {
  const Settings good = overridden({}, {{"device", "gpu"}, {"precision", "single"}});
  const auto message = [&](const Overrides& change, bool sweep = false) {
    const Task task{.softened = true, .sweep = sweep, .webgpu = true};
    const std::optional<Refusal> refusal = refusal_of(overridden(good, change), task);
    if (!refusal) return std::string();
    CHECK(!refusal->nearest.empty());
    for (const auto& [settings, its_task] : refusal->nearest) CHECK(is_capable(settings, its_task));
    return refusal->message;
  };
  CHECK(message({}).empty());
  CHECK(message({{"kernel", "tiled"}, {"integrator", "leapfrog"}, {"levels", "3"}}).empty());
  CHECK(message({{"device", "cpu"}, {"precision", "double"}}).empty());
  CHECK(message({{"precision", "double"}}) ==
        "--precision double cannot run on a browser's GPU; give --precision single, or give "
        "--device cpu");
  CHECK(mentions(message({{"rounding", "fused"}}), "--rounding fused cannot run on"));
  CHECK(mentions(message({{"solver", "tree"}}), "--solver tree cannot run on"));
  CHECK(mentions(message({{"softening-law", "spline"}}), "GPU cannot soften with the spline"));
  CHECK(mentions(message({{"precision", "double"}}, true), "give --device cpu"));
  for (const char* integrator : {"wh", "hybrid", "hermite", "tracers"}) {
    CHECK(mentions(message({{"integrator", integrator}}), "cannot run on a browser's GPU"));
  }
}

TEST_CASE("a refusal offers the smallest change first") {
  const auto message = [](const Overrides& given, const Task& task) {
    return refusal_of(overridden({}, given), task).value().message;
  };
  CHECK(message({{"integrator", "hermite"}, {"precision", "single"}}, {}) ==
        "--integrator hermite cannot take --precision single; give --precision double, or give "
        "--integrator radau15");
  CHECK(mentions(message({{"integrator", "hermite"}}, {.ranks = 4}), "; run it as one process"));
  CHECK(mentions(message({{"remove-beyond", "3"}}, {.sweep = true, .megno = true}),
                 "; leave out --megno"));
  const State crowd = random_cloud(100);
  CHECK(mentions(message({{"integrator", "tracers"}}, {&crowd}), "; give --integrator leapfrog"));
}

}  // namespace
}  // namespace orrery::testing
