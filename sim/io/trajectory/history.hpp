#pragma once

// Writes and replays the events and changes between a trajectory's frames.

#include "sim/io/trajectory/format.hpp"
#include "sim/io/trajectory/tables.hpp"

namespace orrery::trajectory {

/// What happens in a run besides motion, as the rows of a trajectory's tables.
struct History {
  std::vector<MergerRow> mergers;
  std::vector<ChangeRow> changes;
  std::vector<EventRow> events;
  std::string event_text;
  std::vector<ColumnRow> column_changes;
  std::vector<Edit> edits;  ///< Those among the events, once they are read.
};

/// Of the first `frames` frames. Throws hdf5::Error for a row that makes no sense.
History read_history(const Datasets& datasets, std::size_t frames, std::size_t bodies);

/// Gives the state at the start the columns and events of a frame. Skips kinds that it does not
/// know.
void replay(const History& history, std::size_t frame, State& state);

/// Finds what is new in each state of a run, and adds it to the tables.
class HistoryWriter {
 public:
  HistoryWriter() = default;
  /// `written` has the recorded bodies as the file's `frames` frames leave them. `chosen` are their
  /// indices in the run, or empty for all.
  HistoryWriter(const Datasets& datasets, std::size_t frames, const State& written,
                std::vector<std::size_t> chosen);

  void note(std::size_t frame, const PackedState& packed, const std::vector<SettingChange>& changes,
            const std::optional<Edit>& edit);
  void write(const Datasets& datasets);

 private:
  std::int64_t recorded_index(std::int64_t body) const;
  void note_columns(const When& when, const State& state);

  std::vector<std::size_t> chosen_;
  std::shared_ptr<const State> noted_;  // the constants of the latest frame
  State columns_;                       // as a reader would have them
  std::size_t mergers_ = 0, removals_ = 0, warnings_ = 0, stops_ = 0,
              method_changes_ = 0;  // noted so far
  hsize_t merger_rows_ = 0, change_rows_ = 0, event_rows_ = 0, column_rows_ = 0;
  History pending_;
};

}  // namespace orrery::trajectory
