#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <vector>

#include "sim/base/stop.hpp"
#include "sim/engine/simulation.hpp"
#include "sim/model/diagnostics.hpp"
#include "sim/model/scene.hpp"

namespace orrery {

struct TrajectoryOptions {
  bool force = false;          ///< Replace a file that exists.
  std::int64_t every = 1;      ///< Steps between frames, kept for --resume.
  bool every_grows = false;    ///< `every` is only the first spacing, in a run of unknown length.
  double interval = 0;         ///< The time between frames, if that spaces them instead.
  bool compress = false;       ///< Without loss.
  bool always_double = false;  ///< For a single-precision run that may change to double.
  std::vector<std::size_t> bodies;  ///< Ascending indices of those to record; empty for all.
};

/// Writes an H5MD trajectory on a thread of its own. From the first frame on, the file on disk is
/// whole at every moment. One thread at a time may call it.
class TrajectoryWriter {
 public:
  /// Starts a file for the scene's bodies, settings and view; append the first frame yourself.
  /// Throws InputError for a path that exists, is in use or cannot be written.
  TrajectoryWriter(const std::filesystem::path& path, const Scene& scene,
                   const TrajectoryOptions& options = {});

  /// Goes on after the last frame of an existing trajectory.
  explicit TrajectoryWriter(const std::filesystem::path& path);

  /// Closes the file, but only `close` reports a failure.
  ~TrajectoryWriter();

  /// Waits only while the queue is full. Throws RunError if an earlier frame could not be written.
  /// The bodies must be those of the scene, and their lists of events may only grow.
  void append(State state, const Diagnostics& diagnostics);
  /// The same for the simulation's present state, at a fraction of the cost.
  void append(Simulation& simulation, const Diagnostics& diagnostics);

  /// Holds a state later than the last frame, in place of any that it held. The state becomes a
  /// frame only if `stop` is raised and nothing is appended within a moment, as the program may
  /// then be killed before its step ends. `stop` must outlive the writer.
  void keep_spare(State state, const Diagnostics& diagnostics, const StopFlag& stop);

  /// Logs each setting that differs from before. The log reaches the file with the next frame.
  /// Throws InputError for a value that is too long for it.
  void change_settings(const Settings& settings, std::int64_t step, double time);

  /// Logs that the bodies were changed, which also reaches the file with the next frame.
  void note_edit(std::int64_t step, double time);

  /// Writes what is queued, and the XDMF sidecar. Throws RunError if anything was not written.
  void close();

  std::int64_t frames() const;  ///< Including those still queued.
  std::uint64_t bytes() const;  ///< On disk so far.

 private:
  class Worker;
  std::unique_ptr<Worker> worker_;
};

}  // namespace orrery
