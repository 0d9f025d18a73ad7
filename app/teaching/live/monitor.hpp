#pragma once

#include <optional>
#include <vector>

#include "app/teaching/live/checkpoints.hpp"
#include "app/teaching/live/graphs.hpp"
#include "app/teaching/live/pacing.hpp"
#include "app/teaching/live/run_group.hpp"
#include "app/teaching/live/spectra.hpp"

namespace orrery::live {

/// What is watched, as far as a state alone gives it.
Readings read_state(const Shared<State>& state, const Settings& settings, const Watch& watch);

/// Measures an RunGroup for the readings and plots, each thing as often as it stays cheap.
class Monitor {
 public:
  /// The group is new, or has new twins. Without a baseline, the next measurement gives one.
  void restart(RunGroup& runs, const std::optional<Baseline>& baseline);
  void forked(RunGroup& runs);
  /// Before a restart with mended settings: only further energy error will be warned of.
  void excuse_energy_error();
  /// The runs have moved on from `time`.
  void stepped_from(double time);
  void watch(const Watch& watch);
  void mark(double time, const std::string& label);
  void clear_history();

  /// As Player::measure. A missing baseline is always overdue.
  bool measure(RunGroup& runs, bool resting, const StopFlag& stop);

  const std::optional<Baseline>& baseline() const { return baselines_.front(); }
  const Shared<Readings>& readings() const { return readings_; }
  void describe(Snapshot& snapshot) const;

 private:
  void read(RunGroup& runs);
  void check_conservation(RunGroup& runs, const StopFlag& stop);
  void draw_graphs(RunGroup& runs);
  bool measure_spectra(const RunGroup& runs, bool resting, const StopFlag& stop);
  History& edit_history();

  Watch watch_;
  Throttle reading_{1.0 / 60}, conservation_check_{1.0 / 60}, force_check_{1};
  Throttle graphing_{1.0 / 60, 1};  ///< A curve shows only from its second point.
  std::vector<std::optional<Baseline>> baselines_{1};
  std::vector<EnergyWatch> energy_watches_{EnergyWatch()};
  double excused_energy_error_ = 0;
  std::vector<RunWarning> state_warnings_;
  Shared<Readings> readings_;
  std::vector<Shared<State>>
      states_;  ///< Of every run at the latest reading, while graphs are wanted.
  Graphs graphs_;
  Spectra spectra_;
  Spectra::Curves spectrum_curves_;
  Shared<std::vector<Graph>> drawn_graphs_;
  std::optional<Conservation> conservation_;
  std::optional<ForceError> force_error_;
  std::optional<InspectedTerm> force_term_;
  Shared<History> history_ = std::make_shared<History>();
};

}  // namespace orrery::live
