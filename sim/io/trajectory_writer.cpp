#include "sim/io/trajectory_writer.hpp"

#include <fmt/core.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <optional>
#include <thread>
#include <utility>

#include "sim/io/trajectory/appender.hpp"
#include "sim/io/xdmf.hpp"

namespace orrery {
namespace {

using trajectory::Appender;
using trajectory::Snapshot;

// A call of HDF5 costs far more than a frame of a few bodies, so small frames wait briefly for
// company.
constexpr std::size_t batch_bytes = 256U << 10U;
constexpr std::chrono::milliseconds batch_wait{200};
constexpr std::size_t queue_bytes = 16U << 20U;
// A commit waits for the disk several times.
constexpr std::chrono::seconds commit_interval{1};
// mpirun kills its ranks a second after it has passed a signal on to them.
constexpr std::chrono::milliseconds spare_wait{100};

/// At most, since frames may share their constants.
std::size_t bytes_of(const PackedState& frame) {
  const State& state = *frame.constants;
  return sizeof(Snapshot) + 88 * state.size() + sizeof(std::string) * state.name.size() +
         sizeof(double) * frame.integrator_memory.values.size() + sizeof(Merger) * state.gone() +
         (sizeof(Warning) + 200) * state.warnings.size();
}

}  // namespace

class TrajectoryWriter::Worker {
 public:
  Worker(std::unique_ptr<Appender> appender, Settings settings)
      : appender_(std::move(appender)),
        settings_(std::move(settings)),
        single_(appender_->is_single()),
        frames_(static_cast<std::int64_t>(appender_->frames())),
        bytes_(appender_->bytes()),
        thread_([this] { work(); }) {}

  /// Room for a frame's motion. Fresh memory would cost more than filling it does.
  PackedMotion lend_motion() {
    const std::lock_guard lock(mutex_);
    if (written_motions_.empty()) return empty_motion(single_);
    PackedMotion motion = std::move(written_motions_.back());
    written_motions_.pop_back();
    return motion;
  }

  void append(PackedState state, const Diagnostics& diagnostics) {
    if (!appender_) throw RunError("the trajectory is closed");
    if (state.constants->size() != appender_->bodies_in_run()) {
      throw RunError(fmt::format("{} records {} bodies, but there are now {}",
                                 appender_->path().string(), appender_->bodies_in_run(),
                                 state.constants->size()));
    }
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, [&] { return queued_bytes_ < queue_bytes || failure_; });
    if (failure_) std::rethrow_exception(failure_);
    spare_.reset();
    if (written_spare_ == std::pair(state.step, state.time)) return;
    enqueue({std::move(state), diagnostics, {}});
    if (queue_.size() == 1 || queued_bytes_ >= batch_bytes) has_work_.notify_one();
  }

  void keep_spare(PackedState state, const Diagnostics& diagnostics, const StopFlag& stop) {
    const std::lock_guard lock(mutex_);
    spare_ = Snapshot{std::move(state), diagnostics, {}};
    stop_ = &stop;
    has_work_.notify_one();
  }

  void change_settings(const Settings& settings, std::int64_t step, double time) {
    const std::lock_guard lock(mutex_);
    for (const SettingRow& row : setting_rows()) {
      if (row.group == SettingGroup::source)
        continue;  // no run can change how its bodies were made
      if (row.get(settings) == row.get(settings_)) continue;
      trajectory::require_room_for_setting(row.key, row.get(settings));
      changes_.push_back({frames_, step, time, std::string(row.key), row.get(settings)});
      spare_.reset();  // It was reached under the earlier settings.
    }
    settings_ = settings;
  }

  void note_edit(std::int64_t step, double time) {
    const std::lock_guard lock(mutex_);
    if (!edit_) edit_ = Edit{frames_, step, time};
  }

  void close() {
    if (!appender_) return;
    {
      const std::lock_guard lock(mutex_);
      closing_ = true;
    }
    has_work_.notify_one();
    thread_.join();
    written_motions_.clear();
    const std::unique_ptr<Appender> appender = std::move(appender_);
    if (failure_) std::rethrow_exception(failure_);
    if (appender->frames() == 0) return;
    appender->close();
    write_sidecar(appender->path());
  }

  std::int64_t frames() const { return frames_; }
  std::uint64_t bytes() const { return bytes_; }

 private:
  using Clock = std::chrono::steady_clock;

  void enqueue(Snapshot frame) {
    queued_bytes_ += bytes_of(frame.state);
    frame.changes = std::exchange(changes_, {});
    frame.edit = std::exchange(edit_, {});
    queue_.push_back(std::move(frame));
    ++frames_;
  }

  /// A signal handler cannot notify, so the stop flag is polled while there is a spare.
  void await_work(std::unique_lock<std::mutex>& lock) {
    for (bool stopping = false; queue_.empty() && !closing_;) {
      if (!spare_) {
        has_work_.wait(lock);
      } else if (!stopping) {
        stopping = *stop_;
        has_work_.wait_for(lock, spare_wait);
      } else {
        written_spare_ = {spare_->state.step, spare_->state.time};
        enqueue(std::move(*spare_));
        spare_.reset();
      }
    }
  }

  /// Empty if there is no more to come, or if frames that are not committed have waited until
  /// `due`.
  std::vector<Snapshot> next_batch(Clock::time_point due) {
    std::unique_lock lock(mutex_);
    const auto ready = [&] { return !queue_.empty() || closing_; };
    if (appender_->frames() == appender_->committed_frames()) {
      await_work(lock);
    } else if (!has_work_.wait_until(lock, due, ready)) {
      return {};
    }
    const bool first = appender_->frames() == 0;  // the file has no name until it is written
    if (!first) {
      has_work_.wait_for(lock, batch_wait,
                         [&] { return queued_bytes_ >= batch_bytes || closing_; });
    }
    std::vector<Snapshot> batch;
    std::size_t taken = 0;
    while (!queue_.empty() && taken < (first ? 1 : batch_bytes)) {
      taken += bytes_of(queue_.front().state);
      batch.push_back(std::move(queue_.front()));
      queue_.pop_front();
    }
    queued_bytes_ -= taken;
    has_room_.notify_one();
    return batch;
  }

  void write(std::vector<Snapshot> batch) {
    appender_->append(batch);
    const std::lock_guard lock(mutex_);
    for (Snapshot& frame : batch) written_motions_.push_back(std::move(frame.state.motion));
  }

  /// Commits whenever this run's frames have doubled, so that a short run also keeps most of them.
  void write_until_closed() {
    const std::size_t earlier = appender_->frames();
    for (Clock::time_point due = Clock::now();;) {
      std::vector<Snapshot> batch = next_batch(due);
      const bool idle = batch.empty();
      if (!idle) write(std::move(batch));
      const std::size_t committed = appender_->committed_frames() - earlier;
      const std::size_t written = appender_->frames() - earlier;
      if (written == committed) return;
      if (idle || written >= 2 * committed || Clock::now() >= due) {
        appender_->commit();
        due = Clock::now() + commit_interval;
      }
      bytes_ = appender_->bytes();
    }
  }

  void work() {
    try {
      write_until_closed();
    } catch (const std::exception& error) {
      const std::size_t kept = appender_->committed_frames();
      const std::lock_guard lock(mutex_);
      failure_ = std::make_exception_ptr(RunError(
          kept == 0 ? error.what()
                    : fmt::format("{}; it keeps {} whole frame{}, and --resume goes on from there",
                                  error.what(), kept, kept == 1 ? "" : "s")));
      has_room_.notify_one();
    }
  }

  std::unique_ptr<Appender> appender_;
  Settings settings_;
  const bool single_;
  std::atomic<std::int64_t> frames_;
  std::atomic<std::uint64_t> bytes_;

  std::mutex mutex_;  // It guards the members between the conditions and the thread.
  std::condition_variable has_work_, has_room_;
  std::vector<SettingChange> changes_;
  std::optional<Edit> edit_;
  std::optional<Snapshot> spare_;
  std::optional<std::pair<std::int64_t, double>> written_spare_;  ///< Its step and time.
  const StopFlag* stop_ = &never_stop;
  std::deque<Snapshot> queue_;
  std::vector<PackedMotion> written_motions_;
  std::size_t queued_bytes_ = 0;
  bool closing_ = false;
  std::exception_ptr failure_;

  std::thread thread_;
};

TrajectoryWriter::TrajectoryWriter(const std::filesystem::path& path, const Scene& scene,
                                   const TrajectoryOptions& options) {
  auto appender = std::make_unique<Appender>(path, scene, options);
  check_sidecar(path, options.force);
  worker_ = std::make_unique<Worker>(std::move(appender), scene.settings);
}

TrajectoryWriter::TrajectoryWriter(const std::filesystem::path& path) {
  static_cast<void>(TrajectoryReader(path));  // which says best what is wrong with a file
  auto appender = hdf5::reading(path, [&] { return std::make_unique<Appender>(path); });
  check_sidecar(path, false);
  Settings settings = TrajectoryReader(path).settings(appender->frames() - 1);
  worker_ = std::make_unique<Worker>(std::move(appender), std::move(settings));
}

TrajectoryWriter::~TrajectoryWriter() {
  try {
    close();
  } catch (const std::exception&) {
    // The file holds every frame that could be written.
  }
}

void TrajectoryWriter::append(State state, const Diagnostics& diagnostics) {
  worker_->append(packed(std::move(state), worker_->lend_motion()), diagnostics);
}

void TrajectoryWriter::append(Simulation& simulation, const Diagnostics& diagnostics) {
  worker_->append(simulation.pack(worker_->lend_motion()), diagnostics);
}

void TrajectoryWriter::keep_spare(State state, const Diagnostics& diagnostics,
                                  const StopFlag& stop) {
  worker_->keep_spare(packed(std::move(state), worker_->lend_motion()), diagnostics, stop);
}

void TrajectoryWriter::change_settings(const Settings& settings, std::int64_t step, double time) {
  worker_->change_settings(settings, step, time);
}

void TrajectoryWriter::note_edit(std::int64_t step, double time) { worker_->note_edit(step, time); }

void TrajectoryWriter::close() { worker_->close(); }
std::int64_t TrajectoryWriter::frames() const { return worker_->frames(); }
std::uint64_t TrajectoryWriter::bytes() const { return worker_->bytes(); }

}  // namespace orrery
