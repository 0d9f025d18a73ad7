#pragma once

// Builds the curves of the astronomy plots from a run's states.

#include <map>
#include <memory>
#include <string_view>

#include "sim/analysis/graph.hpp"
#include "sim/analysis/tracked_bodies.hpp"
#include "sim/model/diagnostics.hpp"

namespace orrery {

/// One kind of plot, for menus and axes.
struct GraphRow {
  std::string_view title;
  std::string_view help;
  std::string_view y_name;
  Measured y = Measured::number;
  bool from_zero = false;
  std::string_view needs;
};

const GraphRow& graph_row(GraphKind kind);

/// Whether it depends on which bodies the analysis names, or on its observer.
inline bool is_of_subjects(GraphKind kind) { return kind <= GraphKind::periods; }
inline bool is_observed(GraphKind kind) {
  return kind == GraphKind::radial_velocity || kind == GraphKind::transits;
}

/// The others are of one moment.
inline bool is_against_time(GraphKind kind) {
  return kind != GraphKind::periods && kind != GraphKind::rotation_curve &&
         kind != GraphKind::binaries && kind != GraphKind::power_spectrum;
}

/// A box's spectrum and that of linear theory, up to the shortest wave that its first lattice
/// holds. It needs only the time, the masses and the positions.
std::vector<Curve> power_curves(const State& state, const Settings& settings);

/// Builds one plot of one run from the states that it is given.
class GraphRecorder {
 public:
  GraphRecorder(GraphKind kind, const Analysis& analysis);

  GraphKind kind() const { return kind_; }
  /// Whether its curves so far are those that this analysis would have given.
  bool suits(const Analysis& analysis) const;

  /// A rewind cuts the curves back.
  void add(const std::shared_ptr<const State>& state, const Settings& settings);
  /// A state does not hold the total energies.
  void add(double time, const Diagnostics& totals, const Settings& settings);
  /// For a plot of one moment whose curves are measured elsewhere. It then measures none itself.
  void show(std::vector<Curve> curves) { given_ = std::move(curves); }
  const std::shared_ptr<const State>& latest() const { return latest_; }

  /// In the run's units.
  Graph graph() const;

 private:
  struct Apse {
    Vec3 direction;
    double turned = 0;
  };

  /// Curves are kept against this, which grows in a backward run too.
  double along(double time) const { return sign_ * time + 0.0; }
  /// The one of that label, which is made when it is first asked for.
  Curve& curve(const std::string& label, const State* state = nullptr, std::size_t body = 0);
  void add_subject(const State& state, const TrackedBody& tracked, bool alone);
  void add_cluster(const State& state, const Settings& settings);
  void add_star(const State& state);
  double precession(std::int64_t id, const Orbit& orbit);

  GraphKind kind_;
  Analysis analysis_;  ///< Only what matters to this kind.
  std::vector<Curve> curves_;
  std::optional<std::vector<Curve>> given_;
  std::map<std::int64_t, Apse> apses_;
  std::string title_;
  std::shared_ptr<const State> latest_;
  Settings settings_;
  double sign_ = 1;
};

}  // namespace orrery
