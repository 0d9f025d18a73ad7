#include "sim/run/observe/observing_times.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <filesystem>
#include <utility>

#include "sim/base/error.hpp"
#include "sim/io/reading.hpp"
#include "sim/io/table/cells.hpp"
#include "sim/model/box.hpp"
#include "sim/model/dates.hpp"
#include "sim/physics/quantity.hpp"
#include "sim/run/note.hpp"
#include "sim/run/shared_options.hpp"

namespace orrery {
namespace {

constexpr std::int64_t most_observed_rows = 2'000'000;

/// Reads times as they are typed, and says once if a clock's time lacks its zone.
class TimeReader {
 public:
  explicit TimeReader(const Scene& scene)
      : scene_(scene), units_(scene.settings.units), calendar_(calendar_of(scene)) {}

  double operator()(const std::string& name, std::string_view text) {
    if (scene_.settings.box > 0 || names_epoch(text)) return parse_time_in(scene_, name, text);
    if (calendar_ && means_now(text)) return parse_date(name, text, *calendar_);
    const bool other_date = text.find(':') != std::string_view::npos ||
                            std::ranges::count(text, '/') > 1 || std::ranges::count(text, '.') > 1;
    if (other_date) days_to_date(name, text);  // which says how to write one
    const double time = parse_moment(name, text, units_, calendar_);
    if (other_date && !has_time_scale(text) && !std::exchange(noted_, true)) {
      print_note(
          fmt::format("{} is taken in TDB, about 69 s ahead of UTC; for a clock's time, end "
                      "it in Z or in its zone, such as +09:00.",
                      text));
    }
    return time;
  }

 private:
  const Scene& scene_;
  Units units_;
  std::optional<Calendar> calendar_;
  bool noted_ = false;
};

/// Where a file has its times, and what their title says of them.
struct TimeColumn {
  char separator = ',';
  std::size_t index = 0;
  std::string title;  ///< Its words in lower case, each between blanks. Empty without a header.
  std::size_t columns = 0;
};

std::string words_of_title(std::string_view cell) {
  std::string words = lower_case(cell);
  std::ranges::replace_if(
      words, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
  return " " + words + " ";
}

bool has_digit(std::string_view cell) {
  return cell.find_first_of("0123456789") != std::string_view::npos;
}

bool says_utc(const std::string& title) {
  return lists(title, "utc") || lists(title, "ut") || lists(title, "gmt");
}

/// Such as JST, or the 2 of UTC+2.
bool may_name_zone(std::string_view word) {
  return !lists(" date time jd mjd utc ut gmt tdb tt d day days obs ", word);
}

/// Leaves `lines` on the header, if one comes before the first time.
TimeColumn find_time_column(table::Lines& lines) {
  table::Cells cells;
  for (table::Lines ahead = lines; table::next_uncommented(ahead);) {
    const std::size_t mark = ahead.text().find_first_of(";\t");
    TimeColumn column{mark == std::string_view::npos ? ',' : ahead.text()[mark]};
    table::split(ahead.text(), column.separator, cells);
    if (!cells.empty() && has_digit(cells[0]) &&
        (looks_like_date(cells[0]) || table::number_in(cells[0])))
      break;
    for (const char* word : {"jd", "mjd", "date", "utc", "ut", "time"}) {
      for (column.index = 0; column.index < cells.size(); ++column.index) {
        column.title = words_of_title(cells[column.index]);
        if (!lists(column.title, word)) continue;
        // The time of day may have the next column, with the name of its scale.
        const std::string next =
            column.index + 1 < cells.size() ? words_of_title(cells[column.index + 1]) : "";
        if (lists(column.title, "date") && (lists(next, "time") || says_utc(next)))
          column.title += next;
        column.columns = cells.size();
        lines = ahead;
        return column;
      }
    }
  }
  return {};
}

std::string time_in_row(const table::Cells& cells, const TimeColumn& column) {
  if (column.title.empty()
          ? (cells.size() > 1 && table::number_in(cells[0])) || !has_digit(cells[0])
          : cells.size() > column.columns && !cells.back().empty()) {
    throw InputError(
        "give one time in each line, with a decimal point, or a column with the title "
        "date, time, UTC, JD or MJD");
  }
  std::string text = column.index < cells.size() ? table::text_in(cells[column.index]) : "";
  if (const auto number = table::number_in(text)) {
    const char* kind = lists(column.title, "mjd") ? "MJD" : lists(column.title, "jd") ? "JD" : "";
    text = fmt::format("{}{}", kind, *number);
  } else if (column.index + 1 < cells.size() && text.find(':') == std::string::npos &&
             cells[column.index + 1].find(':') <= 2) {
    text += " " + table::text_in(cells[column.index + 1]);
  }
  if (has_time_scale(text)) return text;
  const std::vector<std::string_view> words = pieces(column.title, ' ');
  if (const auto word = std::ranges::find_if(words, may_name_zone); word != words.end()) {
    throw InputError(
        fmt::format("the '{}' in the times' title may name a zone; give them in UTC "
                    "under that title, or end each in its zone, such as +09:00",
                    *word));
  }
  return says_utc(column.title) ? text + " UTC" : text;
}

std::vector<double> times_in_file(const std::string& path, TimeReader& read) {
  const std::string text = read_file(path);
  if (text.find('\0') != std::string::npos)
    throw InputError(fmt::format("{} is not plain text; save it as CSV in UTF-8", path));
  table::Lines lines(text);
  const TimeColumn column = find_time_column(lines);
  std::vector<double> times;
  for (table::Cells cells; table::next_uncommented(lines);) {
    if (table::is_empty_row(lines.text())) continue;
    table::split(lines.text(), column.separator, cells);
    const std::string name = fmt::format("{}, line {}", path, lines.number());
    times.push_back(read(name, naming(name, [&] { return time_in_row(cells, column); })));
  }
  if (times.empty()) throw InputError(fmt::format("{} holds no times", path));
  return times;
}

/// A bare --until is on the run's clock, although a bare --at may be a Julian date.
double stated_end(const Arguments& arguments, const Scene& scene) {
  const std::optional<double> number = table::number_in(arguments.text("--until").value_or(""));
  const std::optional<Calendar> calendar = calendar_of(scene);
  if (number && calendar && is_julian_date(*number) && std::abs(*number - calendar->epoch) < 2e5) {
    throw InputError(fmt::format("--until {0} may be a date or a time; write JD{0}, or {0}{1}",
                                 *number, unit_system(scene.settings.units).time));
  }
  return until_from(arguments, scene);
}

bool has_end(const Arguments& arguments) {
  return arguments.has("--until") || arguments.has("--for");
}

}  // namespace

std::vector<double> listed_times(const std::string& list, const Scene& scene) {
  TimeReader read(scene);
  std::error_code ignored;  // reading the file reports the same fault
  if (std::filesystem::exists(list, ignored) || has_extension(list, ".csv") ||
      has_extension(list, ".txt")) {
    return times_in_file(list, read);
  }
  std::vector<double> times;
  const std::vector<std::string> items = split_list(list);
  const bool of_epochs = scene.settings.box > 0 && std::ranges::any_of(items, names_epoch);
  for (const std::string& item : items) {
    if (of_epochs && is_bare_number(trimmed(item))) {
      throw InputError(
          fmt::format("--at {} mixes epochs with a bare number; give each its z= or a=", list));
    }
    times.push_back(read("--at", trimmed(item)));
  }
  return times;
}

void require_few_rows(double times, std::size_t rows) {
  if (times * static_cast<double>(rows) <= most_observed_rows) return;
  throw TooManyRows(fmt::format(
      "that makes {:.3g} rows, and the limit is {}; observe fewer times, or fewer bodies with --of",
      times * static_cast<double>(rows), with_commas(most_observed_rows)));
}

void check_observing_times(const Arguments& arguments) {
  const auto has = [&](const char* flag) { return arguments.has(flag); };
  if (std::ranges::count_if(std::array{"--at", "--until", "--for"}, has) > 1)
    throw InputError("give only one of --at, --until and --for");
  if (has_end(arguments)) check_goal(arguments);
  if (has("--interval") && !has_end(arguments))
    throw InputError("--interval needs --until or --for");
}

double observed_end(const Arguments& arguments, const Timeline& timeline) {
  if (!has_end(arguments) && timeline.frame_times().empty())
    throw InputError("say how far to look, with --until or --for");
  return has_end(arguments) ? stated_end(arguments, timeline.scene())
                            : timeline.frame_times().back();
}

std::vector<double> times_between(double first, double last, double interval, std::size_t rows) {
  // An end that is a whole number of intervals away counts, although clocks differ by milliseconds.
  const double count = std::floor(std::abs(last - first) / interval + 1e-4) + 1;
  require_few_rows(count, rows);
  std::vector<double> times(static_cast<std::size_t>(count));
  for (std::size_t k = 0; k < times.size(); ++k)
    times[k] = first + static_cast<double>(k) * std::copysign(interval, last - first);
  std::ranges::sort(times);
  return times;
}

std::vector<double> observing_times(const Arguments& arguments, const Timeline& timeline,
                                    std::size_t rows) {
  const Scene& scene = timeline.scene();
  if (has_end(arguments)) {
    if (scene.settings.box > 0 && !arguments.has("--interval"))
      return {stated_end(arguments, scene)};
    if (scene.settings.units == Units::nbody && !arguments.has("--interval"))
      throw InputError("these bodies have no units, and so no day; give --interval");
    const double interval = parse_span("--interval", arguments.text("--interval").value_or("1day"),
                                       scene.settings, positive);
    return times_between(scene.state.time, stated_end(arguments, scene), interval, rows);
  }
  std::vector<double> times = timeline.frame_times();
  if (const auto list = arguments.text("--at")) times = listed_times(*list, scene);
  if (times.empty()) times = {scene.state.time};
  require_few_rows(static_cast<double>(times.size()), rows);
  std::ranges::sort(times);
  times.erase(std::unique(times.begin(), times.end()), times.end());
  return times;
}

}  // namespace orrery
