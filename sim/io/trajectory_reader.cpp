#include "sim/io/trajectory_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>
#include <utility>

#include "sim/io/hdf5/ordered_file.hpp"
#include "sim/io/trajectory/history.hpp"
#include "sim/model/box.hpp"
#include "sim/model/widening.hpp"

namespace orrery {
namespace {

using namespace trajectory;

void require_known_format(hid_t file) {
  std::optional<double> version;
  if (hdf5::exists(file, "h5md") && hdf5::exists(file, "parameters")) {
    version = hdf5::number(hdf5::open(file, "parameters"), "format_version");
  }
  if (!version) throw hdf5::Error("this is not a trajectory that Orrery wrote");
  if (*version > format_version) {
    throw hdf5::Error(fmt::format("its format version {} needs a newer Orrery; this one reads {}",
                                  *version, format_version));
  }
}

/// Skips a setting that only a later version knows.
void lay_over(Settings& settings, const SettingChange& change) {
  for (const SettingRow& row : setting_rows()) {
    if (row.key == change.key) row.set(settings, change.value);
  }
}

Settings for_any_machine(Settings settings) {
  settings.device = Settings{}.device;
  settings.kernel = Settings{}.kernel;
  settings.threads = Settings{}.threads;
  return settings;
}

}  // namespace

struct TrajectoryReader::Contents {
  std::filesystem::path path;
  hdf5::OrderedFile file{path, hdf5::OrderedFile::Mode::read};
  Datasets datasets;
  TrajectorySummary summary;
  Scene start;
  History history;

  explicit Contents(std::filesystem::path opened) : path(std::move(opened)) {
    datasets = file.snapshot([&] {
      require_known_format(file);
      return open_datasets(file);
    });
    require_stored(datasets);
    start = read_description(file, datasets, summary);
    history = read_history(datasets, summary.frames, summary.bodies);
    for (const auto& [when, key, value] : std::exchange(history.changes, {})) {
      summary.changes.push_back(
          {when.frame, when.step, when.time, std::string(key.text()), std::string(value.text())});
    }
    summary.edits = std::exchange(history.edits, {});
  }

  void read(hid_t dataset, hid_t type, std::size_t k, void* row) const {
    hdf5::reading(path, [&] {
      require_frame(k);
      hdf5::read_rows(dataset, type, k, 1, row);
    });
  }

  Totals totals(std::size_t k) const {
    const hdf5::Lock lock;
    Totals row;
    for (std::size_t i = 0; i < series.size(); ++i) {
      if (datasets.totals[i] < 0) continue;
      read(datasets.totals[i], H5T_NATIVE_DOUBLE, k,
           reinterpret_cast<char*>(&row) + series[i].offset);
    }
    return row;
  }

  void require_frame(std::size_t k) const {
    if (k < summary.frames) return;
    throw hdf5::Error(
        fmt::format("there is no frame {}; its frames are 0 to {}", k, summary.frames - 1));
  }

  /// In the file's own precision, since HDF5's conversion is slower than a disk, and a chunk at a
  /// time, which stays in the processor's cache.
  template <class Stored>
  void read_vectors_as(hid_t dataset, std::size_t k, Vec3* out) const {
    const std::size_t piece = bodies_in_chunk(summary.bodies);
    std::vector<Vector3<Stored>> stored;
    for (std::size_t first = 0; first < summary.bodies; first += piece) {
      // HDF5 leaves the buffer alone where a chunk is missing. These bytes make NaN.
      stored.resize(std::min(piece, summary.bodies - first));
      std::memset(static_cast<void*>(stored.data()), 0xff, std::span(stored).size_bytes());
      hdf5::read_block(dataset, hdf5::type_of<Stored>(), {k, first, 0}, {1, stored.size(), 3},
                       stored.data());
      if (!widen<Stored>(stored, out + first)) {
        throw hdf5::Error(fmt::format("frame {} is damaged", k));
      }
    }
  }

  void read_vectors(hid_t dataset, std::size_t k, Vec3* out) const {
    hdf5::reading(path, [&] {
      require_frame(k);
      summary.stored_as == Precision::float32 ? read_vectors_as<float>(dataset, k, out)
                                              : read_vectors_as<double>(dataset, k, out);
    });
  }

  /// Undoes what the history has done to a frame.
  void rewind(State& state) const {
    if (!history.mergers.empty() || !history.column_changes.empty()) {
      for (const auto& column : columns) state.*column.values = start.state.*column.values;
    }
    state.mergers.clear();
    state.removals.clear();
    state.warnings.clear();
    state.method_changes.clear();
    state.stops.clear();
    state.integrator_memory = {};
  }
};

TrajectoryReader::TrajectoryReader(const std::filesystem::path& path) {
  if (std::filesystem::exists(path) && !hdf5::has_signature(path)) {
    throw InputError(path.string() + " is not a trajectory: it is no HDF5 file");
  }
  contents_ = hdf5::reading(path, [&] { return std::make_unique<Contents>(path); });
}

TrajectoryReader::~TrajectoryReader() = default;

const TrajectorySummary& TrajectoryReader::summary() const { return contents_->summary; }

double TrajectoryReader::time(std::size_t k) const {
  const hdf5::Lock lock;
  double value = 0;
  contents_->read(contents_->datasets.totals[time_series], H5T_NATIVE_DOUBLE, k, &value);
  return value;
}

std::int64_t TrajectoryReader::step(std::size_t k) const {
  const hdf5::Lock lock;
  std::int64_t value = 0;
  contents_->read(contents_->datasets.step, H5T_NATIVE_INT64, k, &value);
  return value;
}

std::vector<double> TrajectoryReader::times(std::size_t stride) const {
  std::vector<double> values((frames() - 1) / stride + 1);
  hdf5::reading(contents_->path, [&] {
    hdf5::read_rows(contents_->datasets.totals[time_series], H5T_NATIVE_DOUBLE, 0, values.size(),
                    values.data(), stride);
  });
  return values;
}

Diagnostics TrajectoryReader::diagnostics(std::size_t k) const {
  Diagnostics totals = diagnostics_of(contents_->totals(k));
  totals.energy_scale = energy_scale_of(totals, contents_->start.settings, time(k));
  return totals;
}

Settings TrajectoryReader::settings(std::size_t k) const {
  Settings in_force = contents_->start.settings;
  for (const SettingChange& change : summary().changes) {
    if (change.frame > static_cast<std::int64_t>(k)) break;
    lay_over(in_force, change);
  }
  return in_force;
}

Settings TrajectoryReader::settings_before(std::size_t k, double time) const {
  Settings in_force = settings(k);
  const double sign = sign_of_time(in_force);
  for (const SettingChange& change : summary().changes) {
    if (std::cmp_equal(change.frame, k + 1) && sign * change.time < sign * time)
      lay_over(in_force, change);
  }
  return for_any_machine(std::move(in_force));
}

std::size_t TrajectoryReader::first_conserving_frame() const {
  std::size_t first = 0;
  Settings in_force = contents_->start.settings;
  for (const SettingChange& change : summary().changes) {
    const Settings before = in_force;
    lay_over(in_force, change);
    if (!same_forces(before, in_force)) first = static_cast<std::size_t>(change.frame);
  }
  if (summary().edits.empty()) return first;
  return std::max(first, static_cast<std::size_t>(summary().edits.back().frame));
}

void TrajectoryReader::read_positions(std::size_t k, Vec3* out) const {
  contents_->read_vectors(contents_->datasets.position, k, out);
}

void TrajectoryReader::read_velocities(std::size_t k, Vec3* out) const {
  contents_->read_vectors(contents_->datasets.velocity, k, out);
}

State TrajectoryReader::frame(std::size_t k) const {
  State state;
  read_frame(k, state);
  return state;
}

void TrajectoryReader::read_frame(std::size_t k, State& state) const {
  const Contents& contents = *contents_;
  hdf5::reading(contents.path, [&] {
    const Totals totals = contents.totals(k);
    if (!std::isfinite(totals.time + totals.time_residual)) {
      throw hdf5::Error(fmt::format("the time of frame {} is damaged", k));
    }
    if (state.size() == 0) {
      state = contents.start.state;
    } else {
      contents.rewind(state);
    }
    state.position.resize(state.size());
    state.velocity.resize(state.size());
    read_positions(k, state.position.data());
    read_velocities(k, state.velocity.data());
    state.time = totals.time;
    state.time_residual = totals.time_residual;
    state.step = step(k);
    replay(contents.history, k, state);
    if (k + 1 < frames()) return;
    IntegratorMemory& memory = state.integrator_memory = read_memory(contents.datasets, k);
    if (memory.integrator.empty() && !memory.values.empty())
      memory.integrator = settings(k).integrator;
  });
}

Scene TrajectoryReader::scene(std::size_t k) const {
  Scene at_frame = contents_->start;
  at_frame.state = frame(k);
  at_frame.settings = for_any_machine(settings(k));
  if (summary().bodies < summary().bodies_in_run) {
    at_frame.notes.push_back(fmt::format("{}: --record kept only {} of its run's {} bodies.",
                                         contents_->path.string(), summary().bodies,
                                         summary().bodies_in_run));
  }
  return at_frame;
}

bool is_trajectory(const std::filesystem::path& path) {
  if (!hdf5::has_signature(path)) return false;
  const hdf5::Lock lock;
  try {
    // HDF5's own driver takes a file that grows while it is opened for a truncated one.
    return hdf5::exists(hdf5::OrderedFile(path, hdf5::OrderedFile::Mode::read), "h5md");
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace orrery
