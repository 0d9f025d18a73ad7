#pragma once

// Calendar dates of a scene that has an epoch. They are in TDB, the time of JPL's ephemerides, and
// in the Gregorian calendar, before 1582 too.

#include <optional>
#include <string>
#include <string_view>

#include "sim/model/scene.hpp"

namespace orrery {

inline constexpr double julian_date_of_mjd_0 = 2400000.5, julian_date_of_j2000 = 2451545;

/// Whether a number can be meant as one, which here is from 1976 BC to AD 22,666.
inline bool is_julian_date(double number) { return number >= 1e6 && number <= 1e7; }

/// Of the day's midnight. Empty if there is no such day.
std::optional<double> julian_date_of(int year, int month, int day);

enum class DateDetail : std::uint8_t { day, minute, second };

/// "2029-04-13", "2029-04-13 21:46" or "2029-04-13 21:46:07"; "JD 1.5e+09" beyond the year ±32,000.
std::string date_text(double julian_date, DateDetail detail = DateDetail::second);

/// Ties a run's time to dates.
struct Calendar {
  double epoch = 0;  ///< The Julian date at time 0.
  Units units = Units::solar;
  bool in_icrf = false;  ///< Whether the scene's axes are those of the solar system.

  double julian_date(double time) const;
  double time_at(double date) const;
  std::string date(double time, DateDetail detail = DateDetail::second) const {
    return date_text(julian_date(time), detail);
  }
};

/// Empty unless the scene has an epoch, and units that have a size.
std::optional<Calendar> calendar_of(const Scene& scene);

/// Whether the text is meant as a date, rightly or not.
bool looks_like_date(std::string_view text);

/// The days from `epoch` to a date: 2029-04-13, 2029-04-13T21:46:07.5, "2029-Apr-13 21:46",
/// 2029-04-13.9, JD2462240.4 or MJD62239.9. One that ends in Z, UTC or +02:00 is converted to TDB.
/// Throws an InputError that begins with `name`.
double days_to_date(std::string_view name, std::string_view text, double epoch = 0);

/// Whether a date ends in a zone, or in the name of a time scale.
bool has_time_scale(std::string_view text);

/// The Julian date in UTC of one in TDB. Empty before 1961; no leap second is foreseen.
std::optional<double> utc_of(double julian_date);

/// Whether the text is "today" or "now".
bool means_now(std::string_view text);

/// Whether a time is written without a unit.
bool is_bare_number(std::string_view text);

/// The run's time at a date, or now by this machine's clock. Throws as above.
double parse_date(std::string_view name, std::string_view text, const Calendar& calendar);

/// A time of a run, from a number, a quantity with a unit, or a date. Throws as above.
double parse_time(std::string_view name, std::string_view text, Units units,
                  const std::optional<Calendar>& calendar);

/// The time of an epoch, a pericentre or a transit. In a scene with a calendar, a bare number is a
/// Julian date if it can be one, is refused if it could be another kind of date, and is otherwise
/// on the run's clock.
double parse_moment(std::string_view name, std::string_view text, Units units,
                    const std::optional<Calendar>& calendar);

}  // namespace orrery
