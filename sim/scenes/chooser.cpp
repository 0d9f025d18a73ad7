#include "sim/scenes/chooser.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/controller.hpp"
#include "sim/engine/pace.hpp"
#include "sim/engine/simulation.hpp"
#include "sim/engine/time_step.hpp"
#include "sim/model/box.hpp"
#include "sim/model/softening.hpp"
#include "sim/model/validation.hpp"
#include "sim/physics/quantity.hpp"
#include "sim/scenes/population.hpp"
#include "sim/scenes/sizing.hpp"

namespace orrery {
namespace {

using Kind = Horizon::Kind;

/// Up to so many bodies can afford the step of their closest pair.
constexpr std::size_t few_bodies = 256;

struct Candidate {
  std::string_view integrator;
  const char* reason;
  bool levels = false;
};

/// The best first. `sampled` is the reason why the bodies are samples, if they are.
std::vector<Candidate> candidates_for(const Settings& settings, const State& state,
                                      const char* sampled, Kind kind) {
  const std::size_t sources = state.with_mass(), test_particles = state.size() - sources;
  const Candidate adaptive{reference_integrator,
                           "its own choice of steps can follow every close pass"};
  const Candidate encounters{"hybrid", "these are many bodies on orbits about one, which may meet"};
  const Candidate stars{stars_integrator,
                        "the bodies are points, and each needs a step of its own"};
  const char* last_resort = sampled != nullptr ? sampled : "no better one can serve these settings";

  std::vector<Candidate> found;
  // A sweep gives each of its small systems a thread, which only radau15 fits into.
  const std::size_t shared = kind == Kind::sweep ? 20 : sources > 0 ? 16 : 0;
  if (sources <= most_tracer_sources && test_particles > shared) {
    found.push_back({tracers_integrator, "each test particle then takes steps of its own"});
  }
  if (sampled == nullptr && sources > most_tracer_sources) {
    // Light bodies can touch without ever setting each other's steps under hermite.
    const bool disc =
        is_planetary_disc(state) || (finds_contacts(settings) && has_dominant_mass(state));
    if (disc && state.size() > 2 * few_bodies) found.push_back(encounters);
    // A drag comes as kicks under hermite, which cannot follow quick orbits about a dominant mass.
    const bool dragged = std::ranges::any_of(settings.forces, [](const Force& force) {
      return force.row().depends_on_velocity && force.row().operations_per_pair == 0;
    });
    if (!disc && !(dragged && has_dominant_mass(state))) found.push_back(stars);
  }
  const std::size_t affordable = sampled != nullptr              ? few_bodies
                                 : sources > most_tracer_sources ? 2048
                                                                 : 16384;
  if (state.size() <= affordable) found.push_back(adaptive);
  if (sampled == nullptr && has_dominant_mass(state)) found.push_back(encounters);
  // Each merger would end a step of all levels.
  if (!finds_contacts(settings)) found.push_back({"leapfrog", last_resort, true});
  found.push_back({"leapfrog", last_resort});
  found.push_back({"rk4", last_resort});
  return found;
}

/// Returns the reason.
const char* choose_integrator(Settings& settings, const State& state, const char* sampled,
                              Kind kind) {
  for (const Candidate& candidate : candidates_for(settings, state, sampled, kind)) {
    Settings trial = settings;
    trial.integrator = candidate.integrator;
    trial.levels = candidate.levels ? 1 : 0;
    if (trial.control.solver) trial.solver = SolverKind::direct;
    // A tree's errors would look like a close pass to an integrator that chooses its steps.
    if (integrator_of(trial).adaptive && trial.solver == SolverKind::tree) continue;
    if (!can_run(trial, state)) continue;
    settings = trial;
    return candidate.reason;
  }
  return "no integrator can serve these settings";
}

void choose_steps(Settings& settings, const State& state) {
  // The usual eta lets a collapse's energy drift by a percent.
  if (settings.levels > 0 && settings.control.levels && settings.control.eta) settings.eta = 0.005;
  settings.dt = chosen_dt(state, settings);
  if (settings.levels > 0 && settings.control.levels)
    settings.levels = deepest_levels(state, settings);
}

/// Leaves out what could never be corrected, so that a method that is all given has no control.
Control in_use(Control control, const Settings& settings) {
  if (control.integrator) return control;
  const IntegratorRow& row = integrator_of(settings);
  control.solver = false;
  control.levels = control.levels && settings.levels > 0;
  control.eta = control.eta &&
                (row.dt_only_synchronizes || (row.block_steps && (control.dt || control.levels)));
  control.neighbours = control.neighbours && row.neighbour_scheme;
  return control;
}

void note_dt(Scene& scene) {
  const Settings& settings = scene.settings;
  scene.choices.step_for = settings.integrator;
  if (integrator_of(settings).adaptive) return;  // which takes it only as a start
  const std::string_view unit = unit_system(settings.units).time;
  scene.notes.push_back(
      fmt::format("Chose dt = {}{}{} from the bodies' orbits (--dt sets another).", settings.dt,
                  unit.empty() ? "" : " ", unit));
}

/// Softened samples are far less accurate than mixed precision, so nothing is lost by it. A scene
/// file always has a precision of its own, if only the default one.
bool takes_mixed(const Scene& scene, const Overrides& stated) {
  Settings settings = scene.settings;
  const RunSize size{scene.state.size(), scene.state.with_mass()};
  if (stated.contains("precision") || scene.choices.from_scene_file ||
      settings.precision != Precision::float64 || settings.device == DeviceKind::cpu ||
      settings.tolerance < usual_tolerance || size.with_mass <= few_bodies ||
      !gpu_survey().usable()) {
    return false;
  }
  settings.precision = Precision::mixed;
  return !integrator_of(settings).adaptive && can_run(settings, scene.state) &&
         gains_from_mixed(settings, size, cpu_info(), gpu_survey().gpus.front());
}

/// All that is open, with one note.
void choose_afresh(Scene& scene, const Overrides& stated, Kind kind, std::optional<double> span) {
  Settings& settings = scene.settings;
  const State& state = scene.state;
  const bool named = !settings.control.integrator;
  const bool softened = SofteningLengths(settings, state).greatest() > 0;
  const IntegratorRow& given = integrator_of(settings);
  const bool for_points = (stated.contains("softening") && !softened) ||
                          (named && (given.adaptive || given.kepler_drift || given.collisional));
  const char* sampled = for_points ? nullptr : why_sampled(scene, span);

  std::vector<std::string> chosen;
  if (sampled != nullptr && !softened) settings.softening = suitable_softening(state);
  const char* reason = named ? sampled : choose_integrator(settings, state, sampled, kind);
  if (!named) chosen.push_back(settings.integrator + (settings.levels > 0 ? " with levels" : ""));
  const IntegratorRow& row = integrator_of(settings);
  if (sampled != nullptr && !row.adaptive && settings.control.solver &&
      tree_is_quicker(settings, state.size(), state.with_mass())) {
    settings.solver = SolverKind::tree;
    chosen.emplace_back("the tree");
  }
  if (sampled != nullptr && takes_mixed(scene, stated)) {
    settings.precision = Precision::mixed;
    chosen.emplace_back("mixed precision (this GPU is slow in double)");
  }
  if (sampled != nullptr && !softened) {
    chosen.push_back("a softening of " +
                     format_quantity(settings.softening, Quantity::length, settings.units));
  }
  choose_steps(settings, state);
  if (chosen.empty()) return note_dt(scene);
  scene.choices.step_for = settings.integrator;
  if (!row.adaptive) chosen.push_back(fmt::format("dt = {}", settings.dt));
  scene.notes.push_back(fmt::format("Chose {}: {} ({} overrules this).",
                                    listed({chosen.begin(), chosen.end()}, "and"), reason,
                                    named ? "--dt" : "--integrator or --dt"));
}

/// The rest of a box's method comes with its settings, and its steps follow the expansion.
void choose_for_box(Scene& scene, const Overrides& stated, Kind kind) {
  Settings& settings = scene.settings;
  const State& state = scene.state;
  if (const Control open = std::exchange(scene.choices.open, {}); open.dt) {
    settings.dt = longest_step_in_box(settings, state.size());
    if (!stated.contains("control") && kind != Kind::comparison && open.eta)
      settings.control = {.dt = true, .eta = true};
  }
  if (scene.view.radius == 0) scene.view.centre = Vec3{1, 1, 1} * (settings.box / 2);
  const SofteningLengths lengths(settings, state);
  if (!stated.contains("softening") && lengths.greatest() == 0) {
    settings.softening = usual_softening_in_box(settings, state.size());
    scene.notes.push_back(
        fmt::format("Chose a softening of {} (--softening sets another).",
                    format_quantity(settings.softening, Quantity::length, settings.units)));
  } else if (!stated.contains("precision") && !scene.choices.has_precision &&
             kind != Kind::comparison &&
             rounding_heats_box(settings, lengths.least(), state.size())) {
    settings.precision = Precision::float64;
    scene.notes.emplace_back(
        "Chose double precision, since the softening is so small (--precision sets another).");
  }
}

/// Whether the method that the scene has can be kept, under control.
bool method_can_stay(const Scene& scene) {
  const Control& open = scene.choices.open;
  const std::string& step_for = scene.choices.step_for;
  const Settings& settings = scene.settings;
  const State& state = scene.state;
  const IntegratorRow& row = integrator_of(settings);
  if (!open.dt || (!open.integrator && row.adaptive && !step_for.empty())) return true;
  if (!scene.choices.own_method_until) {
    // A count of steps gets the default integrator, which is no choice for a run to a time.
    const bool by_default = open.integrator && settings.integrator == Settings{}.integrator;
    return step_for == settings.integrator && !by_default &&
           (!open.integrator || Controller::has_memory(state.integrator_memory));
  }
  // A crowd's step was made for its softening, which a forecast of single orbits cannot better.
  const bool crowd = state.with_mass() > most_tracer_sources;
  if (crowd && is_plain(row) && SofteningLengths(settings, state).greatest() > 0) {
    return !integrator_row(step_for).adaptive;
  }
  return step_for == settings.integrator && !(is_plain(row) && open.integrator);
}

}  // namespace

void choose_dt(Scene& scene) {
  scene.settings.dt = suggested_dt(scene.state, scene.settings);
  note_dt(scene);
}

void choose_method(Scene& scene, const Overrides& stated, const Horizon& horizon) {
  Choices& choices = scene.choices;
  Settings& settings = scene.settings;
  const Kind kind = horizon.kind;
  if (settings.box > 0) return choose_for_box(scene, stated, kind);
  if (kind == Kind::unknown || choices.open == Control{}) return;
  const bool has_step = !choices.open.dt || choices.from_scene_file || !choices.step_for.empty();
  // An exact rounding promises bits, and a comparison shows what a setting does to a fixed method.
  if (settings.rounding != Rounding::fast || kind == Kind::comparison) {
    if (kind == Kind::comparison && !stated.contains("control")) settings.control = {};
    if (has_step) return;
    choose_dt(scene);
    if (kind != Kind::comparison && kind != Kind::steps && choices.open.integrator) {
      scene.notes.push_back(
          fmt::format("An exact rounding keeps {} with a fixed step, where fast would choose a "
                      "method for these bodies (--integrator sets another).",
                      settings.integrator));
    }
    return;
  }
  const bool timed = !horizon.until.empty() || !horizon.duration.empty();
  const double end = timed ? horizon.end(scene) : INFINITY;
  if (const auto until = choices.own_method_until) {
    // A symplectic integrator's long steps keep the shapes of orbits for the eye, but not their
    // phases.
    const IntegratorRow& row = integrator_of(settings);
    const bool loose =
        is_plain(row) && row.symplectic && scene.state.with_mass() <= most_tracer_sources;
    const bool within = kind == Kind::time && !loose && std::abs(end) <= *until * (1 + 1e-6);
    if (kind == Kind::open || kind == Kind::steps || within) return;
  }

  const Control asked = std::exchange(settings.control, choices.open);
  if (kind == Kind::steps) {
    if (!has_step) {
      choose_steps(settings, scene.state);
      note_dt(scene);
    }
  } else if (!method_can_stay(scene)) {
    choose_afresh(scene, stated, kind,
                  timed ? std::optional(std::abs(end - scene.state.time)) : std::nullopt);
    choices.own_method_until.reset();
  }
  settings.control = stated.contains("control") ? asked : in_use(settings.control, settings);
}

Settings with_method_adapted(const Settings& before, Settings after, const State& state) {
  // A box's step suits each of its methods.
  if (after.box > 0) return after;
  if (after.control.integrator && !can_run(after, state)) {
    const bool softened = SofteningLengths(after, state).greatest() > 0;
    choose_integrator(after, state,
                      softened && state.with_mass() > most_tracer_sources ? "" : nullptr,
                      Kind::open);
  }
  if (after.control.dt && &integrator_of(after) != &integrator_of(before) &&
      can_run(after, state)) {
    choose_steps(after, state);
  }
  return after;
}

}  // namespace orrery
