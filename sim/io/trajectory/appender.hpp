#pragma once

// Adds frames to a trajectory, in an order that survives a kill.

#include <filesystem>
#include <optional>
#include <span>

#include "sim/io/hdf5/ordered_file.hpp"
#include "sim/io/output_file.hpp"
#include "sim/io/partial_file.hpp"
#include "sim/io/trajectory/cluster_log.hpp"
#include "sim/io/trajectory/history.hpp"
#include "sim/io/trajectory_writer.hpp"

namespace orrery::trajectory {

struct Snapshot {
  PackedState state;  ///< In the precision of the file.
  Diagnostics diagnostics;
  std::vector<SettingChange> changes;  ///< Since the frame before.
  std::optional<Edit> edit;
};

/// Adds frames to a trajectory on the calling thread, and keeps other writers out while it lives.
class Appender {
 public:
  /// The file gets its name together with its first frames.
  Appender(const std::filesystem::path& path, const Scene& scene, const TrajectoryOptions& options);
  /// With the first new frame, a copy in the present format replaces a file of an older one.
  explicit Appender(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  std::size_t frames() const { return frames_; }
  std::size_t committed_frames() const { return committed_frames_; }
  std::size_t bodies_in_run() const { return bodies_in_run_; }
  bool is_single() const { return single_; }
  std::uint64_t bytes() const { return file_->bytes(); }

  // These throw RunError, and the file then keeps the frames of the last commit.
  /// It takes the integrator's memory out of the last frame.
  void append(std::span<Snapshot> batch);
  /// Makes the appended frames part of the file, and waits until they are on the disk.
  void commit();
  void close();

 private:
  void open(const std::filesystem::path& path);
  void upgrade_by_copy();
  template <class Real>
  void write_vectors(hid_t dataset, std::span<const Snapshot> batch, std::size_t first) const;
  void write_cluster(std::span<const Snapshot> batch);
  void write_totals(std::span<const Snapshot> batch) const;

  std::filesystem::path path_;
  // The lock is that of a new file, of a resumed one, or of its upgraded copy.
  std::optional<OutputFile> output_;
  Descriptor resumed_;
  std::optional<WriterMark> resumed_mark_;
  std::optional<PartialFile> copy_;

  std::optional<hdf5::OrderedFile> file_;
  Datasets datasets_;
  HistoryWriter history_;
  std::optional<ClusterLog> cluster_;
  Settings settings_;                // of the last frame
  std::vector<std::size_t> chosen_;  // empty for all
  std::size_t bodies_in_run_ = 0;
  std::size_t frames_ = 0;
  std::size_t committed_frames_ = 0;
  IntegratorMemory last_memory_;
  std::size_t free_slot_ = 0;
  bool single_ = false;
};

}  // namespace orrery::trajectory
