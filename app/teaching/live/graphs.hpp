#pragma once

#include <vector>

#include "app/teaching/live/snapshot.hpp"
#include "sim/analysis/graph_recorder.hpp"

namespace orrery::live {

/// The plots that an Analysis asks for, of a run and its twins.
class Graphs {
 public:
  /// Plots that it does not alter keep their past.
  void watch(const Analysis& analysis);
  /// New twins share the original's past.
  void fork(std::size_t runs);
  void clear();

  bool wanted() const { return !runs_.front().empty(); }
  /// Takes those of a run's latest states, oldest first, that are new.
  void add(std::size_t run, const std::vector<Shared<State>>& states, const Settings& settings);
  void add(std::size_t run, double time, const Diagnostics& totals, const Settings& settings);
  /// Takes power spectra that were measured elsewhere, by run.
  void show_spectra(const std::vector<std::vector<Curve>>& curves);

  /// Each with the curves of every run.
  Shared<std::vector<Graph>> graphs() const;

 private:
  Analysis analysis_;
  std::vector<std::vector<GraphRecorder>> runs_{1};
};

}  // namespace orrery::live
