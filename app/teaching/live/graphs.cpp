#include "app/teaching/live/graphs.hpp"

#include <algorithm>

namespace orrery::live {

void Graphs::watch(const Analysis& analysis) {
  analysis_ = analysis;
  for (std::vector<GraphRecorder>& recorders : runs_) {
    std::vector<GraphRecorder> next;
    for (const GraphKind kind : analysis.plots) {
      const auto old = std::find_if(recorders.begin(), recorders.end(), [&](const auto& one) {
        return one.kind() == kind && one.suits(analysis);
      });
      next.push_back(old != recorders.end() ? *old : GraphRecorder(kind, analysis));
    }
    recorders = std::move(next);
  }
}

void Graphs::fork(std::size_t runs) { runs_.assign(runs, std::vector(runs_.front())); }

void Graphs::clear() {
  runs_.assign(runs_.size(), {});
  watch(Analysis(analysis_));
}

void Graphs::add(std::size_t run, const std::vector<Shared<State>>& states,
                 const Settings& settings) {
  for (GraphRecorder& recorder : runs_.at(run)) {
    const auto seen = std::find(states.rbegin(), states.rend(), recorder.latest());
    for (auto state = seen.base(); state != states.end(); ++state) recorder.add(*state, settings);
  }
}

void Graphs::add(std::size_t run, double time, const Diagnostics& totals,
                 const Settings& settings) {
  for (GraphRecorder& recorder : runs_.at(run)) recorder.add(time, totals, settings);
}

void Graphs::show_spectra(const std::vector<std::vector<Curve>>& curves) {
  for (std::size_t run = 0; run < runs_.size(); ++run) {
    for (GraphRecorder& recorder : runs_[run]) {
      if (recorder.kind() == GraphKind::power_spectrum) recorder.show(curves.at(run));
    }
  }
}

Shared<std::vector<Graph>> Graphs::graphs() const {
  const auto graphs = std::make_shared<std::vector<Graph>>();
  for (std::size_t k = 0; k < runs_.front().size(); ++k) {
    Graph& graph = graphs->emplace_back(runs_.front()[k].graph());
    for (std::size_t run = 1; run < runs_.size(); ++run) {
      Graph twin = runs_[run][k].graph();
      for (Curve& curve : twin.curves) {
        curve.run = run;
        graph.curves.push_back(std::move(curve));
      }
    }
  }
  return graphs;
}

}  // namespace orrery::live
