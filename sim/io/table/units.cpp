#include "sim/io/table/units.hpp"

#include <array>
#include <charconv>
#include <numbers>
#include <span>

#include "sim/io/reading.hpp"
#include "sim/io/table/cells.hpp"
#include "sim/model/dates.hpp"

namespace orrery::table {
namespace {

struct NamedSize {
  std::string_view names;
  double size;
};

constexpr std::array lengths{
    NamedSize{" m metre metres meter meters ", 1},
    NamedSize{" cm ", 0.01},
    NamedSize{" km ", 1e3},
    NamedSize{" rsun rsol r☉ solrad ", 6.957e8},
    NamedSize{" rearth earthrad ", 6.3781e6},
    NamedSize{" rjup jupiterrad ", 7.1492e7},
    NamedSize{" au ", si::astronomical_unit},
    NamedSize{" ly lyr ", 299792458 * si::year},
    NamedSize{" milliparsec ", 1e-3 * si::parsec},
    NamedSize{" pc parsec ", si::parsec},
    NamedSize{" kpc ", 1e3 * si::parsec},
    NamedSize{" mpc megaparsec ", 1e6 * si::parsec},
};
constexpr std::array masses{
    NamedSize{" kg ", 1},
    NamedSize{" g ", 1e-3},
    NamedSize{" msun msol msolar solmass solarmass solarmasses suns m☉ m⊙ modot mo ",
              si::solar_mass},
    NamedSize{" mearth earthmass earthmasses m⊕ ", 3.986004e14 / si::gravitational_constant},
    NamedSize{" mjup mjupiter jupitermass ", 1.2668653e17 / si::gravitational_constant},
};
constexpr std::array time_units{
    NamedSize{" s sec ", 1},
    NamedSize{" min ", 60},
    NamedSize{" h hr hour hours ", 3600},
    NamedSize{" d day days ", si::day},
    NamedSize{" yr y year years ", si::year},
    NamedSize{" century centuries ", 100 * si::year},
    NamedSize{" kyr ", 1e3 * si::year},
    NamedSize{" myr ", 1e6 * si::year},
    NamedSize{" gyr ", 1e9 * si::year},
};
constexpr std::array angles{
    NamedSize{" deg degree degrees ° ", 1},
    NamedSize{" rad radian radians ", 180 / std::numbers::pi},
    NamedSize{" hourangle ", 15},
    NamedSize{" arcsec ", 1 / 3600.0},
    NamedSize{" mas ", 1 / 3.6e6},
};
constexpr std::array dates{NamedSize{" jd jed tdb jdtdb tt bjd bjdtdb d day days cal ", 0},
                           NamedSize{" mjd mjdtdb bmjd ", julian_date_of_mjd_0},
                           NamedSize{" bkjd ", 2454833}, NamedSize{" btjd ", 2457000}};

std::optional<double> size_in(std::span<const NamedSize> known, std::string_view name) {
  for (const NamedSize& one : known) {
    if (lists(one.names, name)) return one.size;
  }
  return std::nullopt;
}

/// "mjd", or "bjd-2450000".
std::optional<double> origin_of_dates(std::string_view unit) {
  const std::size_t minus = unit.find('-');
  const std::optional<double> origin = size_in(dates, unit.substr(0, minus));
  if (!origin || minus == std::string_view::npos) return origin;
  const double offset = number_in(unit.substr(minus + 1)).value_or(0);
  return is_julian_date(*origin + offset) && offset > 0 ? std::optional(*origin + offset)
                                                        : std::nullopt;
}

/// "km/s", "kms-1" or "kms", for one of `spans` in a time, or in its square.
std::optional<double> rate_size(std::span<const NamedSize> spans, std::string_view unit,
                                bool squared = false) {
  if (squared) {
    const std::size_t power = unit.ends_with("-2") || unit.ends_with("²") ? 2
                              : unit.ends_with('2')                       ? 1
                                                                          : 0;
    if (power == 0) return std::nullopt;
    unit.remove_suffix(power);
  }
  for (const std::string_view inverse : {"-1", "⁻¹"}) {
    if (unit.ends_with(inverse)) unit.remove_suffix(inverse.size());
  }
  for (std::size_t cut = 1; cut < unit.size(); ++cut) {
    std::string_view rest = unit.substr(cut);
    for (const std::string_view per : {"/", "per", "."}) {
      if (rest.starts_with(per)) rest.remove_prefix(per.size());
    }
    const auto span = size_in(spans, unit.substr(0, cut));
    const auto time = size_in(time_units, rest);
    if (span && time) return *span / (squared ? *time * *time : *time);
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> unit_size(std::string_view unit, Dimension dimension) {
  constexpr std::size_t longest_unit = 60;
  if (dimension == Dimension::none || unit.size() > longest_unit) return std::nullopt;
  std::string text(unit);
  if (text.starts_with("10**")) text.replace(2, 2, "^");
  text = squeezed(text, " _*{}\\$[]()");
  if (dimension == Dimension::angle) return size_in(angles, text);
  if (dimension == Dimension::date) return origin_of_dates(text);
  if (dimension == Dimension::duration) return size_in(time_units, text);
  if (text.starts_with("x10")) text.erase(0, 1);
  if (text.starts_with("10^")) text.replace(0, 3, "1e");
  std::erase(text, '^');
  if (dimension == Dimension::proper_motion) return rate_size(angles, text);
  double multiple = 1;
  const char* rest = std::from_chars(text.data(), text.data() + text.size(), multiple).ptr;
  const std::string_view name = std::string_view(text).substr(rest - text.data());
  const std::optional<double> size =
      dimension == Dimension::mass ? size_in(masses, name)
      : dimension == Dimension::length
          ? size_in(lengths, name)
          : rate_size(lengths, name, dimension == Dimension::acceleration);
  if (!size || !(multiple > 1e-60 && multiple < 1e60)) return std::nullopt;
  return multiple * *size;
}

std::string_view example_units(Dimension dimension) {
  constexpr std::array examples{"kg or Msun",
                                "m, km, au, pc or kpc",
                                "m/s, km/s or au/day",
                                "deg or rad",
                                "JD or MJD",
                                "day or yr",
                                "mas/yr",
                                "au/day^2",
                                "none"};
  return examples.at(static_cast<std::size_t>(dimension));
}

}  // namespace orrery::table
