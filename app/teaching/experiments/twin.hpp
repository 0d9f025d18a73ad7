#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "sim/engine/simulation.hpp"
#include "sim/model/scene.hpp"

namespace orrery {

struct TwinComparison {
  double time = 0;
  bool identical = true;  ///< Bit for bit, at the fork and after every step since.
  /// In the original's count; the step of the fork if they differed from the start.
  std::optional<std::int64_t> first_differing_step;
  /// The root mean square of the distances between a body's two copies, if neither was removed.
  double separation = 0;
  double largest_separation = 0;
  std::string original_hash, twin_hash;
};

/// A run forked from another with something changed, to be advanced with advance_together.
class Twin {
 public:
  /// `change` holds settings, a body's keys such as Sun.mass, or "nudge": a distance by which the
  /// first body is moved along x, and at least to the next number. Throws InputError, as for a
  /// setting that only loading uses. Of those, it takes a box's `cosmology`: see twin_time.
  Twin(Simulation& original, Overrides change);

  Simulation& simulation() const { return *simulation_; }
  const Overrides& change() const { return change_; }

  /// Copies both states to the host. Empty while a stop has left the two at different times.
  std::optional<TwinComparison> compare(Simulation& original) const;
  /// The same from present states that the host has already.
  std::optional<TwinComparison> compare(const State& original, const State& own) const;

 private:
  friend std::int64_t advance_together(Simulation&, std::span<Twin>, const Goal&, const StopFlag&);

  bool is_level_with(double original_time) const;
  void look_for_difference(Simulation& original);
  /// Whether it is still identical and takes the same steps, so that each must be compared.
  bool shadows(const Simulation& original) const;

  Overrides change_;
  Settings original_;
  std::unique_ptr<Simulation> simulation_;
  std::optional<std::int64_t> last_equal_step_, first_differing_step_;
};

/// Like original.advance, and leaves every twin at the same moment. The runs meet at whole
/// steps of the one with the longest dt, so steps are cut only where one dt is no multiple of
/// another, or to end on `goal.steps` or `goal.until`. After a stop, the next call first lets those
/// that were left behind catch up. Throws StepFailed if any run fails.
std::int64_t advance_together(Simulation& original, std::span<Twin> twins, const Goal& goal,
                              const StopFlag& stop = never_stop);

/// A twin's clock when the original's shows `time`. Two universes keep to the same scale factor,
/// and so to the same redshift, which each reaches at an age of its own.
double twin_time(const Settings& original, const Settings& twin, double time);

/// Whether a setting only shapes the bodies as they are loaded, and so cannot change in a run.
bool is_for_loading(std::string_view key);

/// Whether a key of a twin changes a setting, and not the bodies.
inline bool changes_setting(const Overrides::value_type& one) { return is_setting(one.first); }

/// `change` laid over `settings`. A teaching kernel belongs to one device and to the direct solver,
/// so whichever of the three was not asked for gives way.
Settings reconciled(const Settings& settings, const Overrides& change);

/// The settings that a twin of such a run would have. Throws InputError as Twin does.
Settings twin_settings(const Settings& original, const Overrides& change);

/// Gives up a snapshot's spline if such a twin would, so that the runs differ only by `change`.
/// Returns a note if it does.
std::optional<std::string> soften_like_twin(Scene& scene, const Overrides& change);

/// The state that such a twin would start from; `twin` is from twin_settings.
State twin_state(State state, const Settings& original, const Settings& twin,
                 const Overrides& change);

/// Of one moment alone, so without `first_differing_step`.
TwinComparison compare_states(const State& original, const State& twin,
                              const Settings& settings = {});

/// "rounding = separate, dt = 0.01".
std::string describe_change(const Overrides& change);

}  // namespace orrery
