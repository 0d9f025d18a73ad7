#pragma once

// Makes each member of a sweep from a scene and its axes.

#include <memory>
#include <optional>

#include "sim/io/reading.hpp"
#include "sim/scenes/body_editor.hpp"
#include "sim/sweeps/axes.hpp"
#include "sim/sweeps/intruder.hpp"

namespace orrery {

/// A sweep as a user states it.
struct SweepRequest {
  Source source;
  std::vector<std::string> vary;
  std::vector<SweepAxis::Column> systems;
  std::size_t clones = 0;
  std::vector<std::string> scatter;
  std::string until;
  bool megno = false;
  std::string duration;                         ///< In place of `until`.
  std::shared_ptr<const Reading> orbit_clones;  ///< As many as `clones`, in place of `scatter`.
  /// The caller runs the members itself, so they get neither an end nor a method.
  bool members_only = false;

  friend bool operator==(const SweepRequest&, const SweepRequest&) = default;
};

/// Makes the members of a sweep.
class SweepPlan {
 public:
  /// Throws InputError.
  explicit SweepPlan(const SweepRequest& request, const StopFlag& stop = never_stop);

  /// Unchanged, but for its direction of time.
  const Scene& scene() const { return scene_; }
  const Source& source() const { return source_; }
  double until() const { return until_; }
  const std::vector<SweepAxis>& axes() const { return axes_; }
  bool megno() const { return megno_; }
  bool scatters() const { return intruder_.has_value(); }

  /// For any thread. Throws InputError if the member's numbers are those of no system.
  System member(std::size_t index) const;

  /// The member of a grid that is nearest to a value on each axis.
  std::size_t nearest_member(std::span<const double> values) const;

  /// In which every member waits. Throws OutOfMemory.
  SweepResults empty_results() const;
  /// It differs between plans whose results differ.
  std::string fingerprint() const;
  /// Some sweep files have elements from a dated scene's own x-y plane, and not from the ecliptic.
  /// This takes that plane if the file's fingerprint says so.
  void take_plane_of(const std::string& stored_fingerprint);

 private:
  void add_axes(const SweepRequest& request);
  void find_intruder();
  void settle_end(const SweepRequest& request);
  void add(KeyedAxis axis);
  System with_settings(const std::vector<KeyChange>& changes) const;

  Source source_;
  Scene scene_;
  BodyEditor editor_;
  std::vector<StatedChange> set_;
  std::vector<SweepAxis> axes_;
  std::vector<std::vector<KeyedAxis::Use>> uses_;  ///< For each axis and column.
  std::optional<Intruder> intruder_;               ///< Of a scattering sweep.
  double until_ = 0;
  bool megno_;
};

}  // namespace orrery
