// Reads and writes dates, and converts between UTC, TDB and a run's clock.

#include "sim/model/dates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <chrono>
#include <cmath>

#include "sim/base/error.hpp"
#include "sim/physics/elementary.hpp"
#include "sim/physics/quantity.hpp"

namespace orrery {
namespace {

constexpr double julian_date_of_1970 = 2440587.5;
constexpr int farthest_year = 32'000;  // of std::chrono, nearly

/// Takes a date's parts from the front of its text.
class DateReader {
 public:
  explicit DateReader(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }

  /// In either case; give it in capitals.
  bool take(std::string_view word) {
    for (std::size_t k = 0; k < word.size(); ++k) {
      if (k == rest_.size() || std::toupper(static_cast<unsigned char>(rest_[k])) != word[k]) {
        return false;
      }
    }
    rest_.remove_prefix(word.size());
    return true;
  }

  template <class Number>
  bool take(Number& value, Number lowest, Number highest) {
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    rest_.remove_prefix(end - rest_.data());
    return error == std::errc{} && value >= lowest && value <= highest;
  }

  /// The Julian date of its midnight.
  std::optional<double> take_day() {
    int year = 0, month = 0, day = 0;
    if (!take(year, -farthest_year, farthest_year) || !take("-") || !take_month(month) ||
        !take("-") || !take(day, 1, 31)) {
      return std::nullopt;
    }
    return julian_date_of(year, month, day);
  }

  /// In days; 0 if none is given.
  std::optional<double> take_time_of_day() {
    if (double fraction = 0; rest_.starts_with('.')) {
      return take(fraction, 0.0, 1.0) ? std::optional(fraction) : std::nullopt;
    }
    if (rest_.find(':') == std::string_view::npos) return 0;
    int hour = 0, minute = 0;
    double second = 0;
    if (!(take("T") || take(" ")) || !take(hour, 0, 23) || !take(":") || !take(minute, 0, 59) ||
        (take(":") && !take(second, 0.0, 61.0))) {
      return std::nullopt;
    }
    return (hour * 3600 + minute * 60 + second) / si::day;
  }

  /// How many days the clock is ahead of UTC, if the text says so: Z, UTC or +02:00.
  std::optional<double> take_zone() {
    if (take("Z") || take("UTC") || take("UT")) return 0;
    DateReader ahead = *this;
    const int sign = ahead.take("+") ? 1 : ahead.take("-") ? -1 : 0;
    int hours = 0, minutes = 0;
    if (sign == 0 || !ahead.take(hours, 0, 14) || !ahead.take(":") || !ahead.take(minutes, 0, 59)) {
      return std::nullopt;
    }
    *this = ahead;
    return sign * (hours * 60 + minutes) / 1440.0;
  }

 private:
  bool take_month(int& month) {
    constexpr std::array names{"JAN", "FEB", "MAR", "APR", "MAY", "JUN",
                               "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"};
    for (month = 1; month <= 12; ++month) {
      if (take(names.at(month - 1))) return true;
    }
    return take(month, 1, 12);
  }

  std::string_view rest_;
};

/// The months, as YYYYMM, that began with UTC one more second behind atomic time (IERS Bulletin C).
constexpr std::array leap_months{197201, 197207, 197301, 197401, 197501, 197601, 197701,
                                 197801, 197901, 198001, 198107, 198207, 198307, 198507,
                                 198801, 199001, 199101, 199207, 199307, 199407, 199601,
                                 199707, 199901, 200601, 200901, 201207, 201507, 201701};

/// Before its leap seconds, UTC ran slow and took small jumps (IERS).
struct SlowSpan {
  int month;
  double behind, at_mjd, per_day;  ///< In seconds.
};
constexpr std::array slow_spans{
    SlowSpan{196101, 1.422818, 37300, 0.001296},  SlowSpan{196108, 1.372818, 37300, 0.001296},
    SlowSpan{196201, 1.845858, 37665, 0.0011232}, SlowSpan{196311, 1.945858, 37665, 0.0011232},
    SlowSpan{196401, 3.24013, 38761, 0.001296},   SlowSpan{196404, 3.34013, 38761, 0.001296},
    SlowSpan{196409, 3.44013, 38761, 0.001296},   SlowSpan{196501, 3.54013, 38761, 0.001296},
    SlowSpan{196503, 3.64013, 38761, 0.001296},   SlowSpan{196507, 3.74013, 38761, 0.001296},
    SlowSpan{196509, 3.84013, 38761, 0.001296},   SlowSpan{196601, 4.31317, 39126, 0.002592},
    SlowSpan{196802, 4.21317, 39126, 0.002592}};

/// In seconds. Empty before 1961.
std::optional<double> atomic_time_minus_utc(double julian_date) {
  const auto has_come = [&](int month) {
    return julian_date >= julian_date_of(month / 100, month % 100, 1);
  };
  if (const auto leaps = std::ranges::count_if(leap_months, has_come))
    return static_cast<double>(9 + leaps);
  const auto spans = std::ranges::count_if(slow_spans, has_come, &SlowSpan::month);
  if (spans == 0) return std::nullopt;
  const SlowSpan& span = slow_spans.at(spans - 1);
  return span.behind + (julian_date - julian_date_of_mjd_0 - span.at_mjd) * span.per_day;
}

/// In days.
std::optional<double> tdb_minus_utc(double julian_date) {
  const std::optional<double> behind = atomic_time_minus_utc(julian_date);
  if (!behind) return std::nullopt;
  // The Earth's eccentric orbit moves TDB by up to 1.7 ms from TT; the other terms are 50 times
  // less.
  const double anomaly = 357.53 + 0.98560028 * (julian_date - julian_date_of_j2000);
  return (1.657e-3 * elementary::direction(anomaly).sin + 32.184 + *behind) / si::day;
}

double days_in_unit(Units units) { return unit_system(units).seconds / si::day; }

}  // namespace

std::optional<double> julian_date_of(int year, int month, int day) {
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (month > 12 || day > 31 || !date.ok()) return std::nullopt;
  return julian_date_of_1970 +
         static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
}

std::string date_text(double julian_date, DateDetail detail) {
  using namespace std::chrono;
  const double since_1970 = julian_date - julian_date_of_1970;
  if (!(std::abs(since_1970 / 365.2425 + 1970) < farthest_year)) {
    return fmt::format("JD {:.10g}", julian_date);
  }
  const sys_seconds moment(seconds(std::llround(since_1970 * si::day)));
  const sys_days midnight = floor<days>(moment);
  const year_month_day date(midnight);
  const hh_mm_ss time(moment - midnight);
  const int year = static_cast<int>(date.year());
  std::string text =
      fmt::format("{}{:04}-{:02}-{:02}", year < 0 ? "-" : "", std::abs(year),
                  static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  if (detail == DateDetail::day) return text;
  text += fmt::format(" {:02}:{:02}", time.hours().count(), time.minutes().count());
  if (detail == DateDetail::second) text += fmt::format(":{:02}", time.seconds().count());
  return text;
}

double Calendar::julian_date(double time) const { return epoch + time * days_in_unit(units); }

double Calendar::time_at(double date) const { return (date - epoch) / days_in_unit(units); }

std::optional<Calendar> calendar_of(const Scene& scene) {
  const std::optional<double> epoch = scene.epoch ? scene.epoch : scene.elements_epoch;
  if (!epoch || scene.settings.units == Units::nbody) return std::nullopt;
  return Calendar{*epoch, scene.settings.units, scene.epoch.has_value()};
}

bool looks_like_date(std::string_view text) {
  DateReader reader(text);
  int year = 0;
  return reader.take("JD") || reader.take("MJD") ||
         (reader.take(year, INT32_MIN, INT32_MAX) && reader.take("-"));
}

double days_to_date(std::string_view name, std::string_view text, double epoch) {
  DateReader reader(text);
  const auto from_utc = [&](double days) {
    const std::optional<double> ahead = tdb_minus_utc(epoch + days);
    if (!ahead) throw InputError("UTC is known only from 1961 on; give the date in TDB or TT");
    return days + *ahead;
  };
  if (const bool modified = reader.take("MJD"); modified || reader.take("JD")) {
    reader.take(" ");
    std::string_view number = reader.rest();
    constexpr std::string_view utc = " UTC";
    const bool in_utc = number.ends_with(utc);
    if (in_utc) number.remove_suffix(utc.size());
    const double days = parse_number(fmt::format("{}'s Julian date", name), number) -
                        (epoch - (modified ? julian_date_of_mjd_0 : 0));
    return in_utc ? from_utc(days) : days;
  }
  const std::optional<double> midnight = reader.take_day();
  const std::optional<double> fraction = midnight ? reader.take_time_of_day() : std::nullopt;
  reader.take(" ");
  const std::optional<double> zone = reader.take_zone();
  if (!zone) reader.take("TDB");
  if (!midnight || !fraction || !reader.rest().empty()) {
    throw InputError(fmt::format(
        "{}: '{}' is not a date; write one like 2029-04-13, 2029-04-13T21:46 or JD2462240.4", name,
        text));
  }
  const double days = (*midnight - epoch) + *fraction;
  return zone ? from_utc(days - *zone) : days;
}

std::optional<double> utc_of(double julian_date) {
  const std::optional<double> near = tdb_minus_utc(julian_date);
  const std::optional<double> ahead = near ? tdb_minus_utc(julian_date - *near) : std::nullopt;
  return ahead ? std::optional(julian_date - *ahead) : std::nullopt;
}

bool has_time_scale(std::string_view text) {
  for (std::size_t k = 0; k < text.size(); ++k) {
    DateReader tail(text.substr(k));
    if ((tail.take_zone() || tail.take("TDB")) && tail.rest().empty()) return true;
  }
  return false;
}

bool means_now(std::string_view text) { return lists(" now today ", lower_case(text)); }

double parse_date(std::string_view name, std::string_view text, const Calendar& calendar) {
  std::string date(text);
  if (means_now(text)) {
    const std::chrono::duration<double> since = std::chrono::system_clock::now().time_since_epoch();
    date = date_text(julian_date_of_1970 + since.count() / si::day) + "Z";
  }
  return require_in_range(
      name, days_to_date(name, date, calendar.epoch) / days_in_unit(calendar.units), {});
}

double parse_time(std::string_view name, std::string_view text, Units units,
                  const std::optional<Calendar>& calendar) {
  if (!looks_like_date(text)) return parse_quantity(name, text, dimension::time, units);
  const double days = days_to_date(name, text, calendar ? calendar->epoch : 0);
  if (!calendar) {
    throw InputError(fmt::format(
        "{} {} is a date, but these bodies have no epoch; give a time, or use a scene that has "
        "one, such as solar-system",
        name, text));
  }
  return require_in_range(name, days / days_in_unit(units), {});
}

bool is_bare_number(std::string_view text) {
  return text.find_first_not_of("+-.0123456789eE") == std::string_view::npos;
}

double parse_moment(std::string_view name, std::string_view text, Units units,
                    const std::optional<Calendar>& calendar) {
  const double time = parse_time(name, text, units, calendar);
  if (!is_bare_number(text) || looks_like_date(text)) return time;
  if (calendar && is_julian_date(calendar->epoch) && !is_julian_date(time)) {
    // Times of pericentre and transit are also given out on the run's clock, so only those that
    // would be a modified Julian date within 50 years of the scene's, or a year within 250, are in
    // doubt.
    const bool like_mjd =
        std::abs(time + julian_date_of_mjd_0 - calendar->epoch) < 50 * si::year / si::day;
    const bool like_year =
        std::abs(time - (1970 + (calendar->epoch - julian_date_of_1970) / 365.25)) < 250;
    if (like_mjd || like_year || (name == "epoch" && time != 0)) {
      throw InputError(fmt::format(
          "{0} is {1}, not a Julian date; write a date such as 2000-03-01 or MJD51604, or give a "
          "time on the run's clock its unit, as in '{1} {2}'",
          name, text, unit_system(units).time));
    }
  }
  return calendar && is_julian_date(time) ? calendar->time_at(time) : time;
}

}  // namespace orrery
