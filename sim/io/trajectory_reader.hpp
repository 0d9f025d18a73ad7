#pragma once

// Reads the frames and settings of an H5MD trajectory.

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "sim/model/diagnostics.hpp"
#include "sim/model/scene.hpp"

namespace orrery {

/// A setting that took a new value in mid-run.
struct SettingChange {
  std::int64_t frame = 0;  ///< The first frame written after it.
  std::int64_t step = 0;
  double time = 0;
  std::string key, value;
};

/// The first time between two frames that a callback changed the bodies.
struct Edit {
  std::int64_t frame = 0;  ///< The first frame written after it.
  std::int64_t step = 0;
  double time = 0;
};

/// What holds for a whole trajectory.
struct TrajectorySummary {
  std::int64_t format_version = 0;
  std::size_t frames = 0;  ///< At least one.
  std::size_t bodies = 0;
  std::size_t bodies_in_run = 0;  ///< More than `bodies` if only some were recorded.
  std::int64_t every = 1;
  bool every_grows = false;
  double interval = 0;  ///< The time between frames, if that spaces them instead.
  Precision stored_as = Precision::float64;
  std::string
      needs;  ///< What a later version says that resuming needs; if anything, this one lacks it.
  std::vector<SettingChange> changes;
  std::vector<Edit> edits;
};

/// Reads frames on demand; it sees those that were whole when it was made. One thread at a time may
/// call it. Everything throws InputError for a damaged file or a frame that is not there.
class TrajectoryReader {
 public:
  explicit TrajectoryReader(const std::filesystem::path& path);
  ~TrajectoryReader();

  const TrajectorySummary& summary() const;
  std::size_t frames() const { return summary().frames; }

  double time(std::size_t k) const;
  std::int64_t step(std::size_t k) const;
  std::vector<double> times(std::size_t stride = 1) const;  ///< Of frames 0, `stride` and so on.
  Diagnostics diagnostics(std::size_t k) const;
  Settings settings(std::size_t k) const;  ///< Those in force at that frame.

  /// Those in force just before a `time` between frame `k` and the next, for any machine.
  Settings settings_before(std::size_t k, double time) const;

  /// The first after the last edit or change of forces, from which the energy is conserved.
  std::size_t first_conserving_frame() const;

  /// The last frame also has the integrator's memory, so that it goes on to the same bits.
  State frame(std::size_t k) const;
  /// The same into a state that is empty or is one of this reader's frames, whose memory and
  /// constants then serve again. After an exception it is fit only to be read into.
  void read_frame(std::size_t k, State& state) const;
  // A part of a frame alone, into room for `summary().bodies` vectors.
  void read_positions(std::size_t k, Vec3* out) const;
  void read_velocities(std::size_t k, Vec3* out) const;

  /// A frame with its settings and the recorded view, ready to run on any machine: the device,
  /// kernel and threads are the defaults.
  Scene scene(std::size_t k) const;

 private:
  struct Contents;
  std::unique_ptr<Contents> contents_;
};

/// Whether `path` is an H5MD file. Never throws.
bool is_trajectory(const std::filesystem::path& path);

}  // namespace orrery
