#include "sim/io/trajectory/history.hpp"

#include <algorithm>

namespace orrery::trajectory {
namespace {

constexpr std::string_view removal_kind = "removal", warning_kind = "warning", stop_kind = "stop",
                           method_kind = "method", edit_kind = "edit";

void set_columns(const MergerRow& row, State& state) {
  const auto set = [&](std::int64_t body, double mass, double radius) {
    if (body < 0) return;
    state.mass[body] = mass;
    if (!state.radius.empty()) state.radius[body] = radius;
  };
  set(row.survivor, row.mass, row.radius);
  set(row.absorbed, 0, 0);
}

void set_columns(const ColumnRow& row, State& state) {
  for (const Column& column : columns) {
    if (row.column.text() != column.name || row.body < 0) continue;
    (state.*column.values).resize(state.size());
    (state.*column.values)[row.body] = row.value;
  }
}

void add_event(const EventRow& row, const std::string& text, State& state) {
  if (row.kind.text() == removal_kind && row.body >= 0) {
    state.removals.push_back({row.when.step, row.when.time, row.body, row.mass, row.energy});
  } else if (row.kind.text() == stop_kind) {
    state.stops.push_back({row.when.step, row.when.time, std::string(row.cause.text()), row.body,
                           row.other, row.distance});
  } else if (row.kind.text() == method_kind) {
    const std::string lines = text.substr(row.text_start, row.text_length);
    const std::size_t end = lines.find('\n');
    state.method_changes.push_back({row.when.step, row.when.time, std::string(row.cause.text()),
                                    lines.substr(0, end), lines.substr(end + 1)});
  } else if (row.kind.text() == warning_kind) {
    state.warnings.push_back({std::string(row.cause.text()),
                              text.substr(row.text_start, row.text_length),
                              std::max<std::int64_t>(row.body, -1), row.when.step, row.when.time});
  }
}

hsize_t take_over(hid_t table, std::size_t frames) {
  const hsize_t in_use = rows_in_use(table, frames);
  void_unused_rows(table, in_use);
  return in_use;
}

template <class Row>
void add_rows(hid_t table, const std::vector<Row>& rows, hsize_t& in_use) {
  if (rows.empty()) return;
  hdf5::write_last_rows(table, Row::type(), in_use, rows.size(), rows.data());
  in_use += rows.size();
}

}  // namespace

History read_history(const Datasets& datasets, std::size_t frames, std::size_t bodies) {
  History history{.mergers = read_table<MergerRow>(datasets.mergers, frames),
                  .changes = read_table<ChangeRow>(datasets.changes, frames),
                  .events = read_table<EventRow>(datasets.events, frames),
                  .column_changes = read_table<ColumnRow>(datasets.column_changes, frames)};
  std::string& text = history.event_text;
  text.resize(datasets.event_text < 0 ? 0 : hdf5::shape_of(datasets.event_text)[0]);
  hdf5::read_rows(datasets.event_text, H5T_NATIVE_UINT8, 0, text.size(), text.data());

  const auto require_body = [&](std::int64_t body, const std::string& row) {
    if (body >= static_cast<std::int64_t>(bodies)) {
      throw hdf5::Error(row + " names a body that is not there");
    }
  };
  for (const MergerRow& row : history.mergers) {
    require_body(std::max(row.survivor, row.absorbed), "a merger");
  }
  for (const ColumnRow& row : history.column_changes) require_body(row.body, "a column's change");
  for (const EventRow& row : history.events) {
    require_body(row.kind.text() == stop_kind ? std::max(row.body, row.other) : row.body,
                 "an event");
    if (row.text_start < 0 || row.text_length < 0 ||
        row.text_length > std::ssize(text) - row.text_start) {
      throw hdf5::Error("the text of an event is not there");
    }
    if (row.kind.text() == edit_kind)
      history.edits.push_back({row.when.frame, row.when.step, row.when.time});
  }
  return history;
}

void replay(const History& history, std::size_t frame, State& state) {
  const auto last = static_cast<std::int64_t>(frame);
  auto change = history.column_changes.begin();
  const auto change_columns_before = [&](std::int64_t end) {
    for (; change != history.column_changes.end() && change->when.frame < end; ++change) {
      set_columns(*change, state);
    }
  };
  for (const MergerRow& row : history.mergers) {
    if (row.when.frame > last) break;
    change_columns_before(row.when.frame);
    set_columns(row, state);
    if (row.survivor < 0 || row.absorbed < 0) continue;
    state.mergers.push_back(
        {row.when.step, row.when.time, row.survivor, row.absorbed, row.lost_energy});
  }
  change_columns_before(last + 1);
  for (const EventRow& row : history.events) {
    if (row.when.frame <= last) add_event(row, history.event_text, state);
  }
}

HistoryWriter::HistoryWriter(const Datasets& datasets, std::size_t frames, const State& written,
                             std::vector<std::size_t> chosen)
    : chosen_(std::move(chosen)),
      merger_rows_(take_over(datasets.mergers, frames)),
      change_rows_(take_over(datasets.changes, frames)),
      event_rows_(take_over(datasets.events, frames)),
      column_rows_(take_over(datasets.column_changes, frames)) {
  for (const Column& column : columns) columns_.*column.values = written.*column.values;
  if (frames == 0) return;  // what happened before the file began belongs to its first frame
  mergers_ = written.mergers.size();
  removals_ = written.removals.size();
  warnings_ = written.warnings.size();
  stops_ = written.stops.size();
  method_changes_ = written.method_changes.size();
}

void HistoryWriter::note(std::size_t frame, const PackedState& packed,
                         const std::vector<SettingChange>& changes,
                         const std::optional<Edit>& edit) {
  const auto at = [&](const auto& event) {
    return When{static_cast<std::int64_t>(frame), event.step, event.time};
  };
  for (const SettingChange& change : changes) {
    pending_.changes.push_back({at(change), {change.key}, {change.value}});
  }
  if (edit) pending_.events.push_back({.when = at(*edit), .kind = edit_kind});
  if (packed.constants == noted_) return;
  noted_ = packed.constants;
  const State& state = *noted_;
  for (; mergers_ < state.mergers.size(); ++mergers_) {
    const Merger& merger = state.mergers[mergers_];
    pending_.mergers.push_back({at(merger), recorded_index(merger.survivor),
                                recorded_index(merger.absorbed), merger.lost_energy,
                                state.mass.at(merger.survivor), state.radius_of(merger.survivor)});
    set_columns(pending_.mergers.back(), columns_);
  }
  for (; removals_ < state.removals.size(); ++removals_) {
    const Removal& removal = state.removals[removals_];
    pending_.events.push_back({.when = at(removal),
                               .kind = removal_kind,
                               .body = recorded_index(removal.body),
                               .mass = removal.mass,
                               .energy = removal.energy});
  }
  for (; warnings_ < state.warnings.size(); ++warnings_) {
    const Warning& warning = state.warnings[warnings_];
    pending_.events.push_back({.when = at(warning),
                               .kind = warning_kind,
                               .cause = {warning.kind},
                               .body = recorded_index(warning.body),
                               .text_start = std::ssize(pending_.event_text),
                               .text_length = std::ssize(warning.message)});
    pending_.event_text += warning.message;
  }
  for (; method_changes_ < state.method_changes.size(); ++method_changes_) {
    const MethodChange& change = state.method_changes[method_changes_];
    const std::string text = change.value + '\n' + change.reason;
    pending_.events.push_back({.when = at(change),
                               .kind = method_kind,
                               .cause = {change.key},
                               .text_start = std::ssize(pending_.event_text),
                               .text_length = std::ssize(text)});
    pending_.event_text += text;
  }
  for (; stops_ < state.stops.size(); ++stops_) {
    const Stop& stop = state.stops[stops_];
    pending_.events.push_back({.when = at(stop),
                               .kind = stop_kind,
                               .cause = {stop.cause},
                               .body = recorded_index(stop.body),
                               .other = recorded_index(stop.other),
                               .distance = stop.distance});
  }
  note_columns(at(packed), state);
}

void HistoryWriter::note_columns(const When& when, const State& state) {
  for (const Column& column : columns) {
    const std::vector<double>& now = state.*column.values;
    std::vector<double>& known = columns_.*column.values;
    if (now.empty() || (chosen_.empty() && now == known)) continue;
    known.resize(columns_.size());
    for (std::size_t i = 0; i < known.size(); ++i) {
      const double value = now[chosen_.empty() ? i : chosen_[i]];
      if (std::exchange(known[i], value) == value) continue;
      pending_.column_changes.push_back({when, {column.name}, static_cast<std::int64_t>(i), value});
    }
  }
}

void HistoryWriter::write(const Datasets& datasets) {
  if (const std::string& text = pending_.event_text; !text.empty()) {
    const hsize_t start = hdf5::shape_of(datasets.event_text)[0];
    hdf5::write_last_rows(datasets.event_text, H5T_NATIVE_UINT8, start, text.size(), text.data());
    for (EventRow& row : pending_.events) {
      if (row.text_length > 0) row.text_start += static_cast<std::int64_t>(start);
    }
  }
  add_rows(datasets.mergers, pending_.mergers, merger_rows_);
  add_rows(datasets.changes, pending_.changes, change_rows_);
  add_rows(datasets.events, pending_.events, event_rows_);
  add_rows(datasets.column_changes, pending_.column_changes, column_rows_);
  pending_ = {};
}

std::int64_t HistoryWriter::recorded_index(std::int64_t body) const {
  if (chosen_.empty()) return body;
  const auto wanted = static_cast<std::size_t>(body);
  const auto found = std::lower_bound(chosen_.begin(), chosen_.end(), wanted);
  return found != chosen_.end() && *found == wanted ? found - chosen_.begin() : -1;
}

}  // namespace orrery::trajectory
