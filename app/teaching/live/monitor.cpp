#include "app/teaching/live/monitor.hpp"

#include <algorithm>

#include "sim/model/fixed_field.hpp"

namespace orrery::live {
namespace {

void read_orbit(const State& state, const Settings& settings, std::size_t body,
                Readings& readings) {
  readings.orbit = conic_of(state, settings, body);
  if (readings.orbit || !has_fixed_potential(settings.forces)) return;
  const Vec3& at = state.position[body];
  const Vec3 pull = fixed_field(settings)(at, state.time);
  readings.potential_orbit = {norm(at), std::sqrt(std::fmax(-dot(at, pull), 0)),
                              cross(at, state.velocity[body]).z};
}

/// 2T / |Σ m r·a|. In a fixed potential the virial is no longer the potential energy.
double virial_ratio_from_forces(Simulation& simulation, const StopFlag& stop) {
  const std::vector<Vec3> accelerations = simulation.accelerations(stop);
  const State state = simulation.state();
  const std::vector<bool> present = presence(state);
  const bool massless =
      std::none_of(state.mass.begin(), state.mass.end(), [](double mass) { return mass > 0; });
  double twice_kinetic = 0, virial = 0;
  for (std::size_t i = 0; i < state.size(); ++i) {
    if (!present[i]) continue;
    const double mass = massless ? 1 : state.mass[i];
    twice_kinetic += mass * dot(state.velocity[i], state.velocity[i]);
    virial += mass * dot(state.position[i], accelerations[i]);
  }
  return twice_kinetic / std::abs(virial);
}

}  // namespace

Readings read_state(const Shared<State>& state, const Settings& settings, const Watch& watch) {
  constexpr std::size_t histogram_bins = 120;
  Readings readings{.state = state};
  if (watch.body) readings.body = holder_of(*state, *watch.body);
  if (readings.body) read_orbit(*state, settings, *readings.body, readings);
  if (watch.histogram) {
    readings.histogram =
        semi_major_axis_histogram(*state, settings.G, *watch.histogram, histogram_bins);
  }
  if (watch.rounding_sample != 0) {
    readings.force_term = inspect_force_sum(*state, settings, readings.body.value_or(0));
  }
  return readings;
}

void Monitor::restart(RunGroup& runs, const std::optional<Baseline>& baseline) {
  const bool suits = baseline && baseline->suits(runs.original().settings());
  baselines_ = {suits ? baseline : std::nullopt};
  if (!suits) {
    conservation_.reset();
    excused_energy_error_ = 0;
  }
  energy_watches_ = {EnergyWatch(excused_energy_error_)};
  force_error_.reset();
  force_term_.reset();
  force_check_.hurry();
  forked(runs);
}

void Monitor::forked(RunGroup& runs) {
  // A twin's errors count from the same start as the original's, so that the curves compare.
  baselines_.resize(1);
  for (std::size_t run = 1; run < runs.size(); ++run) {
    const bool suits = baseline() && baseline()->suits(runs[run].settings());
    baselines_.push_back(suits ? baseline() : std::nullopt);
  }
  energy_watches_.resize(1);
  energy_watches_.resize(runs.size(), EnergyWatch(excused_energy_error_));
  History& history = edit_history();
  history.runs.resize(1);
  history.runs.resize(runs.size());
  graphs_.fork(runs.size());
  spectra_.forget();
  spectrum_curves_.assign(runs.size(), {});
  conservation_check_.hurry();
  reading_.run([&] { read(runs); });
}

void Monitor::excuse_energy_error() {
  excused_energy_error_ = conservation_ ? conservation_->errors.energy : 0;
}

void Monitor::stepped_from(double time) {
  for (Throttle* throttle : {&reading_, &conservation_check_, &force_check_}) throttle->spoil();
  spectra_.spoil();
  if (history_->marks.empty() || history_->marks.back().time <= time) return;
  std::erase_if(edit_history().marks, [&](const History::Mark& old) { return old.time > time; });
}

void Monitor::watch(const Watch& watch) {
  if (watch.force_error && !watch_.force_error) force_check_.hurry();
  if (watch.analysis != watch_.analysis) {
    graphs_.watch(watch.analysis);
    graphing_.hurry();
    conservation_check_.hurry();
  }
  watch_ = watch;
  force_term_.reset();
  reading_.hurry();
}

void Monitor::mark(double time, const std::string& label) {
  constexpr std::size_t most_marks = 64;
  std::vector<History::Mark>& marks = edit_history().marks;
  std::erase_if(marks, [&](const History::Mark& old) { return old.time > time; });
  if (!marks.empty() && marks.back().time == time && marks.back().label.size() < 16) {
    marks.back().label += ", " + label;
    return;
  }
  if (marks.size() == most_marks) marks.erase(marks.begin());
  marks.push_back({time, label});
}

void Monitor::clear_history() {
  history_ = std::make_shared<History>();
  graphs_.clear();
}

bool Monitor::measure(RunGroup& runs, bool resting, const StopFlag& stop) {
  // A few bodies leave a state at every bend of their paths, and the plots take them all.
  for (std::size_t run = 0; run < runs.size(); ++run) {
    graphs_.add(run, runs.pictures()[run].states, runs[run].settings());
  }
  const bool lacks_baseline = std::count(baselines_.begin(), baselines_.end(), std::nullopt) > 0;
  if (reading_.due(resting)) {
    reading_.run([&] { read(runs); });
  } else if (lacks_baseline || conservation_check_.due(resting)) {
    conservation_check_.run([&] { check_conservation(runs, stop); });
  } else if (measure_spectra(runs, resting, stop) || graphing_.due(resting)) {
    graphing_.run([&] { draw_graphs(runs); });
  } else if (watch_.force_error && force_check_.due(resting)) {
    constexpr std::size_t samples = 128;
    force_check_.run([&] { force_error_ = measure_force_error(runs.original(), samples, stop); });
  } else {
    return false;
  }
  return true;
}

void Monitor::describe(Snapshot& snapshot) const {
  snapshot.readings = readings_;
  snapshot.conservation = conservation_;
  snapshot.warnings = state_warnings_;
  for (std::size_t run = 0; run < energy_watches_.size(); ++run) {
    if (const auto& warning = energy_watches_[run].warning()) {
      snapshot.warnings.push_back({run, *warning});
    }
  }
  snapshot.force_error = force_error_;
  snapshot.history = history_;
  snapshot.graphs = drawn_graphs_;
}

void Monitor::read(RunGroup& runs) {
  constexpr std::size_t most_cells = 20'000;
  Simulation& original = runs.original();
  Watch watch = watch_;
  // A term on which the modes agree, as with a scene's round starting values, shows nothing.
  if (force_term_ && force_term_->operation.modes_differ()) watch.rounding_sample = 0;
  std::vector<Shared<State>> states;
  state_warnings_.clear();
  for (std::size_t run = 0; run < runs.size(); ++run) {
    states.push_back(std::make_shared<State>(runs[run].state()));
    runs.note_bodies(run, states.back());
    collect_warnings(*states.back(), run, state_warnings_);
  }
  Readings readings = read_state(states.front(), original.settings(), watch);
  readings.hash = state_hash(*states.front());
  if (watch.rounding_sample != 0) force_term_ = readings.force_term;
  readings.force_term = force_term_;
  if (watch_.tree_cells) readings.cells = original.tree_cells(most_cells);
  readings.twins = runs.compare(states);
  for (std::size_t i = 0; i < readings.twins.size(); ++i) {
    const TwinComparison& twin = readings.twins[i];
    edit_history().runs[i + 1].separation.add(sign_of_time(original.settings()) * twin.time,
                                              twin.separation);
  }
  readings_ = std::make_shared<Readings>(std::move(readings));
  states_.clear();
  if (!graphs_.wanted()) return;
  states_ = std::move(states);
  graphing_.spoil();
}

void Monitor::draw_graphs(RunGroup& runs) {
  for (std::size_t run = 0; run < states_.size(); ++run) {
    if (runs.pictures()[run].states.empty()) graphs_.add(run, {states_[run]}, runs[run].settings());
  }
  if (Spectra::suit(runs.pictures())) graphs_.show_spectra(spectrum_curves_);
  drawn_graphs_ = graphs_.graphs();
}

bool Monitor::measure_spectra(const RunGroup& runs, bool resting, const StopFlag& stop) {
  if (!watch_.analysis.plots.contains(GraphKind::power_spectrum) || !Spectra::suit(runs.pictures()))
    return false;
  std::optional<Spectra::Curves> curves = spectra_.measure(runs.pictures(), resting, stop);
  if (curves) spectrum_curves_ = std::move(*curves);
  return curves.has_value();
}

void Monitor::check_conservation(RunGroup& runs, const StopFlag& stop) {
  for (std::size_t run = 0; run < runs.size(); ++run) {
    Simulation& simulation = runs[run];
    const Diagnostics now = simulation.diagnostics(stop);
    std::optional<Baseline>& start = baselines_[run];
    if (!start) start = {now, simulation.settings()};
    const Conservation found{conservation_errors(start->diagnostics, now),
                             has_fixed_potential(simulation.settings().forces)
                                 ? virial_ratio_from_forces(simulation, stop)
                                 : now.virial_ratio()};
    energy_watches_[run].check(found.errors.energy, simulation.settings(), simulation.step(),
                               simulation.time());
    const double time =
        twin_time(simulation.settings(), runs.original().settings(), simulation.time());
    edit_history().runs[run].conservation.add(sign_of_time(simulation.settings()) * time, found);
    graphs_.add(run, time, now, simulation.settings());
    if (graphs_.wanted()) graphing_.spoil();
    if (run > 0) continue;
    conservation_ = found;
    excused_energy_error_ = std::min(excused_energy_error_, found.errors.energy);
  }
}

/// A copy, because the viewer may be reading the old one.
History& Monitor::edit_history() {
  const auto copy = std::make_shared<History>(*history_);
  history_ = copy;
  return *copy;
}

}  // namespace orrery::live
