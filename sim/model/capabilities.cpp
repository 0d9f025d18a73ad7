// Finds the first two parts of a run that exclude each other, and the fewest changes that mend it.

#include "sim/model/capabilities.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "sim/base/error.hpp"
#include "sim/devices/hardware.hpp"
#include "sim/model/softening.hpp"

namespace orrery {
namespace {

// These keep the rows of the table short.
using S = const Settings&;
using T = const Task&;

template <auto field, auto value>
bool has_value(const Settings& settings, const Task& /*task*/) {
  return settings.*field == value;
}

template <auto field>
bool is_changed(const Settings& settings, const Task& /*task*/) {
  static const Settings usual;
  return settings.*field != usual.*field;
}

template <auto field, auto value>
void set_value(Settings& settings, Task& /*task*/) {
  settings.*field = value;
}

template <class Test>
bool any_force(const Settings& settings, const Test& test) {
  return std::ranges::any_of(settings.forces, test, &Force::row);
}

constexpr Features beyond_one_thread(Feature mergers) {
  return {Feature::levels,          Feature::single_precision, Feature::tree,
          Feature::teaching_kernel, Feature::lawless_forces,   mergers,
          Feature::removals,        Feature::large_system};
}

// clang-format off
constexpr std::array<FeatureRow, 41> feature_table{{
  // It comes first, since its refusal says more than that of the precision which it brings along.
  {Feature::webgpu, "a browser's GPU", "",
   [](S s, T t) { return t.webgpu && s.device == DeviceKind::gpu; }, nullptr,
   "run on a browser's GPU",
   {Feature::sweep_threads, Feature::wide_precision, Feature::exact_rounding, Feature::tree}},
  {Feature::levels, "--levels", "levels",
   is_changed<&Settings::levels>, set_value<&Settings::levels, 0>},
  {Feature::single_precision, "--precision single or mixed", "precision",
   is_changed<&Settings::precision>, set_value<&Settings::precision, Precision::float64>},
  {Feature::mixed_precision, "--precision mixed", "precision",
   has_value<&Settings::precision, Precision::mixed>, nullptr, "", {Feature::teaching_kernel}},
  {Feature::wide_precision, "--precision double or mixed", "precision",
   [](S s, T) { return s.precision != Precision::float32; },
   [](Settings& s, Task& t) { if (t.webgpu) s.precision = Precision::float32; }},
  {Feature::exact_rounding, "an exact --rounding", "rounding",
   is_changed<&Settings::rounding>, set_value<&Settings::rounding, Rounding::fast>},
  {Feature::teaching_kernel, "a teaching --kernel", "kernel",
   is_changed<&Settings::kernel>, set_value<&Settings::kernel, Kernel::tuned>},
  {Feature::serial_kernel, "--kernel serial", "kernel",
   has_value<&Settings::kernel, Kernel::serial>},
  {Feature::gpu_kernel, "a GPU's teaching --kernel", "kernel",
   [](S s, T) { return s.kernel == Kernel::tiled || s.kernel == Kernel::global; }},
  {Feature::tree, "--solver tree", "solver",
   is_changed<&Settings::solver>, set_value<&Settings::solver, SolverKind::direct>,
   "", {Feature::teaching_kernel}},
  {Feature::direct_sum, "--solver direct", "solver",
   has_value<&Settings::solver, SolverKind::direct>,
   [](Settings& s, Task&) { if (s.box > 0) s.solver = SolverKind::tree; }},
  {Feature::mesh, "--solver mesh", "solver", has_value<&Settings::solver, SolverKind::mesh>},
  {Feature::open_space, "open space", "", [](S s, T) { return s.box == 0; }, nullptr,
   "run without a --box", {Feature::mesh}},
  {Feature::box, "a --box", "", [](S s, T) { return s.box > 0; }, nullptr, "run in a box",
   {Feature::direct_sum, Feature::exact_rounding, Feature::teaching_kernel, Feature::plummer,
    Feature::extra_forces, Feature::mergers, Feature::removals, Feature::contacts,
    Feature::encounters, Feature::escapes, Feature::webgpu, Feature::sweep_threads}},
  {Feature::on_cpu, "--device cpu", "device", has_value<&Settings::device, DeviceKind::cpu>,
   set_value<&Settings::device, DeviceKind::automatic>, "run on the CPU", {Feature::gpu_kernel}},
  {Feature::on_gpu, "--device gpu", "device", has_value<&Settings::device, DeviceKind::gpu>,
   set_value<&Settings::device, DeviceKind::cpu>, "run on the GPU", {Feature::serial_kernel}},

  {Feature::spline, "--softening-law spline", "softening-law",
   [](S s, T t) {
     return s.softening_law == SofteningLaw::spline &&
            (t.bodies != nullptr ? SofteningLengths(s, *t.bodies).greatest() > 0 : t.softened);
   },
   set_value<&Settings::softening_law, SofteningLaw::plummer>,
   "soften with the spline", {Feature::teaching_kernel, Feature::webgpu}},
  {Feature::plummer, "--softening-law plummer", "softening-law",
   has_value<&Settings::softening_law, SofteningLaw::plummer>,
   [](Settings& s, Task&) { if (s.box > 0) s.softening_law = SofteningLaw::spline; }},
  {Feature::unequal_softening, "unequal --softening lengths", "",
   [](S s, T t) { return t.bodies != nullptr && !SofteningLengths(s, *t.bodies).all_equal(); },
   [](Settings& s, Task& t) {
     set_softening(s, fmt::to_string(SofteningLengths(s, *t.bodies).greatest()));
   }},
  {Feature::extra_forces, "any force of --with", "with", [](S s, T) { return !s.forces.empty(); }},
  {Feature::body_forces, "forces other than fixed potentials", "with",
   [](S s, T) { return any_force(s, [](const ForceRow& f) { return !f.fixed_potential; }); }},
  {Feature::coupling_forces, "forces that name a body or act between bodies", "with",
   [](S s, T) {
     return std::ranges::any_of(s.forces, [](const Force& f) {
       return !f.row().fixed_potential && !(f.row().local && f.bodies.empty());
     });
   }},
  {Feature::velocity_forces, "forces that depend on velocity", "with",
   [](S s, T) { return has_velocity_forces(s.forces); }},
  {Feature::pair_forces, "relativity or gravitational waves", "with",
   [](S s, T) { return any_force(s, [](const ForceRow& f) { return f.operations_per_pair > 0; }); }},
  {Feature::function_forces, "a force that is a function", "",
   [](S s, T) { return any_force(s, &ForceRow::from_caller); }},
  {Feature::lawless_forces, "friction, or a force that is a function", "with",
   [](S s, T) { return !std::ranges::all_of(s.forces, is_law); }},

  {Feature::mergers, "--collisions merge", "collisions", is_changed<&Settings::collisions>},
  {Feature::mergers_with_forces, "--collisions merge with a force of --with", "",
   [](S s, T) { return s.collisions == Collisions::merge && !s.forces.empty(); }},
  {Feature::removals, "--remove-beyond", "remove-beyond", is_changed<&Settings::remove_beyond>},
  {Feature::contacts, "--stop-on collision", "", [](S s, T) { return s.stop_on.collision; }},
  {Feature::encounters, "--stop-on encounter", "", [](S s, T) { return s.stop_on.encounter > 0; }},
  {Feature::escapes, "--stop-on escape", "", [](S s, T) { return s.stop_on.escape > 0; }},
  {Feature::named_encounters, "--stop-on encounter of named bodies", "",
   [](S s, T) { return !s.stop_on.bodies.empty(); }},

  {Feature::large_system, "over 20 bodies in a system", "",
   [](S, T t) { return t.bodies != nullptr && t.bodies->size() > most_bodies_in_thread; }},
  {Feature::sweep_threads, "a sweep with --megno", "", [](S, T t) { return t.megno; },
   [](Settings&, Task& t) { t.megno = false; }, "give a sweep's MEGNO",
   beyond_one_thread(Feature::mergers_with_forces)},
  {Feature::sweep_threads, "derivatives", "", [](S, T t) { return t.derivatives; }, nullptr,
   "give derivatives", beyond_one_thread(Feature::mergers)},
  {Feature::sweep_threads, "a sweep on the GPU", "",
   [](S s, T t) { return t.sweep && s.device == DeviceKind::gpu; }, nullptr,
   "run in a sweep on the GPU", beyond_one_thread(Feature::mergers_with_forces)},

  // Each rank needs a mass. Among few the watch must see each pair, and the direct sum is quicker.
  {Feature::few_sources, "fewer bodies with mass than 65 or than ranks", "",
   [](S, T t) {
     return t.bodies != nullptr && std::cmp_less(t.bodies->with_mass(), std::max(t.ranks, 65));
   }},
  {Feature::ranks, "a run over ranks", "", [](S, T t) { return t.ranks > 1; },
   [](Settings&, Task& t) { t.ranks = 1; }, "be divided among ranks",
   {Feature::serial_kernel, Feature::function_forces, Feature::named_encounters}},
  {Feature::sum_over_ranks, "a direct sum over ranks", "",
   [](S s, T t) {
     return t.ranks > 1 && s.solver == SolverKind::direct &&
            !integrator_of(s).divides_test_particles;
   },
   nullptr, "be divided among ranks", {Feature::pair_forces}},
  {Feature::tree_over_ranks, "a tree or mesh over ranks", "",
   [](S s, T t) { return t.ranks > 1 && s.solver != SolverKind::direct; }, nullptr,
   "be divided among ranks with the tree or the mesh",
   {Feature::coupling_forces, Feature::mergers, Feature::removals, Feature::contacts,
    Feature::encounters, Feature::escapes, Feature::few_sources}},
}};
// clang-format on

/// The subject cannot do the object. A null subject is the integrator, and a null object stands for
/// the bodies' masses.
struct Conflict {
  const FeatureRow *subject = nullptr, *object = nullptr;

  bool holds(const Settings& settings, const Task& task) const {
    const IntegratorRow& integrator = integrator_of(settings);
    if (object == nullptr) return task.bodies != nullptr && !suits(integrator, *task.bodies);
    if (subject == nullptr) return !takes(settings, *object) && object->asked(settings, task);
    return object->asked(settings, task) && subject->asked(settings, task);
  }

  static bool takes(const Settings& settings, const FeatureRow& row) {
    const bool plain = row.feature == Feature::levels || row.feature == Feature::box;
    return (plain ? integrator_row(settings.integrator) : integrator_of(settings))
        .takes(row.feature);
  }
};

/// The conflict that there is, or would be, once `object` is asked for.
std::optional<Conflict> conflict_with(const FeatureRow& object, const Settings& settings,
                                      const Task& task) {
  if (!Conflict::takes(settings, object)) return {{nullptr, &object}};
  for (const FeatureRow& row : feature_table) {
    if (object.excludes.contains(row.feature) && row.asked(settings, task))
      return {{&row, &object}};
  }
  return std::nullopt;
}

std::optional<Conflict> first_conflict(const Settings& settings, const Task& task) {
  if (Conflict{}.holds(settings, task)) return Conflict{};
  for (const FeatureRow& row : feature_table) {
    if (!row.asked(settings, task)) continue;
    if (const auto conflict = conflict_with(row, settings, task)) return conflict;
  }
  return std::nullopt;
}

std::string flag_for(std::string_view key, const Settings& settings) {
  return fmt::format("--{} {}", key, setting_text(settings, key));
}

std::string named(const FeatureRow* row, const Settings& settings) {
  if (row != nullptr)
    return row->key.empty() ? std::string(row->title) : flag_for(row->key, settings);
  const bool with_levels = &integrator_of(settings) != &integrator_row(settings.integrator);
  return flag_for(with_levels ? "levels" : "integrator", settings);
}

std::string reason_for(const Conflict& conflict, const Settings& settings, const Task& task) {
  if (const FeatureRow* object = conflict.object) {
    return named(conflict.subject, settings) + " cannot " +
           (object->verb.empty() ? "take " + named(object, settings) : std::string(object->verb));
  }
  const State& state = *task.bodies;
  if (integrator_of(settings).tracers) {
    return fmt::format("{} takes at most {} bodies with mass, not {}", settings.integrator,
                       most_tracer_sources, state.with_mass());
  }
  const std::size_t heaviest = heaviest_body(state);
  const double total = state.total_mass();
  return settings.integrator + " needs one body with over 90% of the mass, and " +
         (total > 0 ? fmt::format("the heaviest, {}, has {:.2g}%", body_label(state, heaviest),
                                  100 * state.mass[heaviest] / total)
                    : "none has any");
}

struct Remedy : Combination {
  double changes = 0;
  std::uint64_t dropped = 0;  ///< A bit for each row of the table.
  bool new_integrator = false;

  bool includes(const Remedy& other) const {
    return (other.dropped & ~dropped) == 0 &&
           (!other.new_integrator || other.settings.integrator == settings.integrator);
  }
};

std::vector<Remedy> remedies(const Remedy& run, const Conflict& conflict);

/// Keeps the nearer of `best` and what `changed` leads to, if that has ended the conflict.
void try_change(const Remedy& changed, const Conflict& conflict, std::optional<Remedy>& best) {
  if (conflict.holds(changed.settings, changed.task)) return;
  const auto next = first_conflict(changed.settings, changed.task);
  const std::vector<Remedy> found = next ? remedies(changed, *next) : std::vector{changed};
  if (!found.empty() && (!best || found.front().changes < best->changes)) best = found.front();
}

/// One for each way to begin, the nearest first.
std::vector<Remedy> remedies(const Remedy& run, const Conflict& conflict) {
  std::vector<Remedy> found;
  for (const FeatureRow& row : feature_table) {
    const std::uint64_t bit = std::uint64_t{1} << (&row - feature_table.data());
    if (row.drop == nullptr || (run.dropped & bit) != 0 || !row.asked(run.settings, run.task))
      continue;
    Remedy changed = run;
    row.drop(changed.settings, changed.task);
    changed.changes += 1;
    changed.dropped |= bit;
    std::optional<Remedy> best;
    try_change(changed, conflict, best);
    if (best) found.push_back(*best);
  }
  // Another integrator is a greater change than any one setting. A few bodies get the most accurate
  // that works, and a crowd the cheapest symplectic one. Where the masses are at fault, both do.
  const State* bodies = run.task.bodies;
  const bool few = run.settings.solver == SolverKind::direct &&
                   (bodies == nullptr || bodies->with_mass() <= most_tracer_sources);
  for (const bool accurate : {few, !few}) {
    if (run.new_integrator || (accurate != few && conflict.object != nullptr)) break;
    std::optional<Remedy> best;
    for (const IntegratorRow& row : integrator_rows()) {
      Remedy changed = run;
      changed.settings.integrator = row.name;
      changed.new_integrator = true;
      changed.changes +=
          accurate ? 1.1 + 0.1 / row.order : (row.symplectic ? 1.1 : 1.2) + 1e-3 * row.evaluations;
      try_change(changed, conflict, best);
    }
    if (best) found.push_back(*best);
  }
  std::ranges::stable_sort(found, {}, &Remedy::changes);
  return found;
}

std::string advice_for(const Combination& to, const Settings& settings, const Task& task) {
  std::vector<std::string> steps;
  for (const auto& [key, value] : differences(settings, to.settings)) {
    steps.push_back((steps.empty() ? "give " : "") + flag_for(key, to.settings));
  }
  if (to.task.megno != task.megno) steps.emplace_back("leave out --megno");
  if (to.task.ranks != task.ranks) steps.emplace_back("run it as one process");
  return listed({steps.begin(), steps.end()}, "and");
}

}  // namespace

std::span<const FeatureRow> feature_rows() { return feature_table; }

bool suits(const IntegratorRow& integrator, const State& state) {
  if (integrator.tracers) return state.with_mass() <= most_tracer_sources;
  const std::size_t present = state.size() - state.gone();
  if (!integrator.kepler_drift || present == 0) return true;
  // Two bodies are one Kepler orbit, unless the coordinates are made for encounters.
  if (present == 2 && !integrator.close_encounters) return state.total_mass() > 0;
  return has_dominant_mass(state);
}

bool is_capable(const Settings& settings, const Task& task) {
  return !first_conflict(settings, task);
}

std::optional<std::string> obstacle_to(Feature feature, const Settings& settings,
                                       const Task& task) {
  const FeatureRow& row = *std::ranges::find(feature_table, feature, &FeatureRow::feature);
  const std::optional<Conflict> conflict = conflict_with(row, settings, task);
  return conflict ? std::optional(named(conflict->subject, settings)) : std::nullopt;
}

std::optional<Refusal> refusal_of(const Settings& settings, const Task& task) {
  const std::optional<Conflict> conflict = first_conflict(settings, task);
  if (!conflict) return std::nullopt;
  Refusal refusal{reason_for(*conflict, settings, task)};
  const std::vector<Remedy> found = remedies({{settings, task}}, *conflict);
  for (const Remedy& remedy : found) {
    const bool first = refusal.nearest.empty();
    if (!first && (refusal.nearest.size() == 2 || remedy.includes(found.front()))) continue;
    refusal.message += (first ? "; " : ", or ") + advice_for(remedy, settings, task);
    refusal.nearest.push_back({remedy.settings, remedy.task});
  }
  return refusal;
}

bool is_on_webgpu(const Settings& settings) {
  return settings.device == DeviceKind::gpu && gpu_survey().webgpu;
}

bool suits_gpu(Settings settings) {
  settings.device = DeviceKind::gpu;
  return gpu_survey().usable() &&
         (!gpu_survey().webgpu || is_capable(settings, {.softened = true, .webgpu = true}));
}

Overrides with_needs_of_gpu(Overrides asked) {
  const auto asks = [&](const char* key, std::string_view value) {
    return asked.contains(key) && asked.at(key) == value;
  };
  const bool on_gpu = asks("device", "gpu") || asks("kernel", "tiled") || asks("kernel", "global");
  if (on_gpu && gpu_survey().webgpu)
    asked.insert({{"precision", "single"}, {"rounding", "fast"}, {"solver", "direct"}});
  return asked;
}

void require_capable(const Settings& settings, const Task& task) {
  if (const auto refusal = refusal_of(settings, task)) throw InputError(refusal->message);
}

}  // namespace orrery
