// Adds frames and their history to a trajectory, in an order of writes that a kill cannot spoil.

#include "sim/io/trajectory/appender.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace orrery::trajectory {
namespace {

using Mode = hdf5::OrderedFile::Mode;

const std::filesystem::path& ordinary_file(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_other(path, ignored)) {
    throw InputError(
        fmt::format("cannot write {}: a trajectory needs an ordinary file", path.string()));
  }
  return path;
}

}  // namespace

Appender::Appender(const std::filesystem::path& path, const Scene& scene,
                   const TrajectoryOptions& options)
    : path_(path),
      output_(std::in_place, ordinary_file(path), options.force),
      file_(std::in_place, output_->temporary_path(), Mode::create),
      settings_(scene.settings),
      bodies_in_run_(scene.state.size()),
      single_(scene.settings.precision == Precision::float32 && !options.always_double) {
  if (options.bodies.size() < bodies_in_run_) chosen_ = options.bodies;
  const State part = subset(scene.state, chosen_);
  const State& recorded = chosen_.empty() ? scene.state : part;
  const hdf5::Lock lock;
  datasets_ = create_datasets(*file_, recorded.size(),
                              single_ ? Precision::float32 : Precision::float64, options.compress);
  if (chosen_.empty() && ClusterLog::suits(settings_)) cluster_ = ClusterLog::create(*file_);
  write_description(*file_, scene, recorded, options);
  history_ = HistoryWriter(datasets_, 0, recorded, chosen_);
}

Appender::Appender(const std::filesystem::path& path)
    : path_(path), resumed_(::open(path.c_str(), O_RDWR | O_CLOEXEC)) {
  if (!resumed_) refuse_to_open(path, errno);
  resumed_mark_.emplace(std::filesystem::canonical(path), path);
  if (!try_to_lock(resumed_, path)) refuse_as_in_use(path);
  const TrajectoryReader reader(path);
  const TrajectorySummary& summary = reader.summary();
  if (summary.bodies < summary.bodies_in_run) {
    throw InputError(fmt::format("{} cannot be resumed: --record kept only {} of its {} bodies",
                                 path.string(), summary.bodies, summary.bodies_in_run));
  }
  if (!summary.needs.empty()) {
    throw InputError(fmt::format("{} can be read, but resuming it needs a newer Orrery, with {}",
                                 path.string(), summary.needs));
  }
  bodies_in_run_ = summary.bodies;
  committed_frames_ = frames_ = summary.frames;
  single_ = summary.stored_as == Precision::float32;
  settings_ = reader.settings(frames_ - 1);
  const hdf5::Lock lock;
  open(path);
  cluster_ = ClusterLog::open(*file_, frames_);
  history_ = HistoryWriter(datasets_, frames_, reader.frame(frames_ - 1), {});
  free_slot_ = 1 - memory_slot(datasets_, frames_ - 1).value_or(1);
}

void Appender::open(const std::filesystem::path& path) {
  const hdf5::Lock lock;
  file_.emplace(path, Mode::extend);
  datasets_ = open_datasets(*file_);
}

void Appender::append(std::span<Snapshot> batch) {
  for (std::size_t i = 0; i < batch.size(); ++i) {
    history_.note(frames_ + i, batch[i].state, batch[i].changes, batch[i].edit);
  }
  if (!datasets_.complete()) upgrade_by_copy();
  if (cluster_) write_cluster(batch);
  const hdf5::Lock lock;
  const auto write = single_ ? &Appender::write_vectors<float> : &Appender::write_vectors<double>;
  (this->*write)(datasets_.position, batch, 0);
  (this->*write)(datasets_.velocity, batch, bodies_in_run_);
  write_totals(batch);
  history_.write(datasets_);
  frames_ += batch.size();
  last_memory_ = std::move(batch.back().state.integrator_memory);
  if (const int error = file_->error()) fail_to_write(path_, error);
}

void Appender::commit() {
  if (committed_frames_ == frames_) return;
  if (chosen_.empty()) {
    const hdf5::Lock lock;
    if (write_memory(datasets_, free_slot_, frames_ - 1, std::exchange(last_memory_, {}))) {
      free_slot_ = 1 - free_slot_;
    }
  }
  if (const int error = file_->commit()) fail_to_write(path_, error);
  if (committed_frames_ == 0) output_->commit();
  committed_frames_ = frames_;
}

void Appender::close() {
  datasets_ = {};
  cluster_.reset();
  if (const int error = file_->close()) fail_to_write(path_, error);
}

/// No order of writes adds a name to an HDF5 group safely, so this cannot be done in place.
void Appender::upgrade_by_copy() {
  namespace fs = std::filesystem;
  close();
  const fs::path target = fs::canonical(path_);
  resumed_mark_.reset();  // The copy makes a mark of the same name.
  copy_.emplace(target, path_);
  const auto require = [&](int error) {
    if (error == 0) return;
    throw RunError(fmt::format("cannot copy {} into format {} to resume it: {}", path_.string(),
                               format_version, std::strerror(error)));
  };
  std::error_code fault;
  fs::copy_file(target, copy_->path(), fs::copy_options::overwrite_existing, fault);
  require(fault.value());
  {
    // Closed again, so that HDF5 forgets the space that it frees here and never reuses it.
    const hdf5::Lock lock;
    hdf5::OrderedFile copy(copy_->path(), Mode::extend);
    upgrade(copy);
    require(copy.close());
  }
  require(copy_->rename(target));
  resumed_ = Descriptor();
  open(target);
}

/// `first` is where the vectors begin in each frame's motion.
template <class Real>
void Appender::write_vectors(hid_t dataset, std::span<const Snapshot> batch,
                             std::size_t first) const {
  const auto vectors_of = [&](const Snapshot& snapshot) {
    return std::span(std::get<MotionIn<Real>>(snapshot.state.motion))
        .subspan(first, bodies_in_run_);
  };
  const auto write = [&](const Vector3<Real>* values) {
    hdf5::write_last_rows(dataset, hdf5::type_of<Real>(), frames_, batch.size(), values);
  };
  // A large frame comes alone, and goes to the file without a copy.
  if (batch.size() == 1 && chosen_.empty()) return write(vectors_of(batch.front()).data());
  std::vector<Vector3<Real>> values;
  values.reserve((chosen_.empty() ? bodies_in_run_ : chosen_.size()) * batch.size());
  for (const Snapshot& snapshot : batch) {
    const auto all = vectors_of(snapshot);
    if (chosen_.empty()) values.insert(values.end(), all.begin(), all.end());
    for (const std::size_t i : chosen_) values.push_back(all[i]);
  }
  write(values.data());
}

void Appender::write_cluster(std::span<const Snapshot> batch) {
  for (std::size_t i = 0; i < batch.size(); ++i) {
    Overrides changed;
    for (const SettingChange& change : batch[i].changes) changed[change.key] = change.value;
    settings_ = overridden(settings_, changed);
    const State state = unpacked(batch[i].state);
    const auto structure = cluster_structure(state, settings_);
    const hdf5::Lock lock;
    cluster_->write(frames_ + i, state, structure);
  }
}

void Appender::write_totals(std::span<const Snapshot> batch) const {
  std::vector<std::int64_t> steps;
  std::vector<Totals> totals;
  for (const Snapshot& snapshot : batch) {
    steps.push_back(snapshot.state.step);
    totals.push_back(totals_of(snapshot.state, snapshot.diagnostics));
  }
  hdf5::write_last_rows(datasets_.step, H5T_NATIVE_INT64, frames_, steps.size(), steps.data());
  for (std::size_t i = 0; i < series.size(); ++i) {
    const std::size_t width = series[i].width;
    std::vector<double> values(width * totals.size());
    for (std::size_t k = 0; k < totals.size(); ++k) {
      std::memcpy(&values[k * width], reinterpret_cast<const char*>(&totals[k]) + series[i].offset,
                  width * sizeof(double));
    }
    hdf5::write_last_rows(datasets_.totals[i], H5T_NATIVE_DOUBLE, frames_, totals.size(),
                          values.data());
  }
}

}  // namespace orrery::trajectory
