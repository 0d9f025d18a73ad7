#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace orrery {

/// The closed range that a typed number must lie in.
struct Range {
  double lowest = std::numeric_limits<double>::lowest();
  double highest = std::numeric_limits<double>::max();
};

inline constexpr Range positive{std::numeric_limits<double>::min()};
inline constexpr Range non_negative{0};

/// Each throws an InputError that begins with `name` unless the value is finite and in range.
double require_in_range(std::string_view name, double value, Range range);
double parse_number(std::string_view name, std::string_view text, Range range = {});
/// Also takes whole numbers written as 1e6.
std::int64_t parse_integer(std::string_view name, std::string_view text, Range range = {});

/// The candidate that the fewest typing mistakes turn into `word`.
std::string_view nearest_word(std::string_view word, std::span<const std::string_view> candidates);

/// The parts of `text` between separators, without their outer spaces and without empty ones.
std::vector<std::string_view> pieces(std::string_view text, char separator);

std::string lower_case(std::string_view text);

/// In lower case, and without the punctuation by which titles and units vary.
std::string squeezed(std::string_view text, std::string_view punctuation);

/// Whether `word` is among `words`, each of which stands between spaces.
bool lists(std::string_view words, std::string_view word);

/// "a, b and c", with that `conjunction`.
std::string listed(const std::vector<std::string_view>& words, std::string_view conjunction);

template <class Row>
std::vector<std::string_view> names_in(std::span<const Row> rows) {
  std::vector<std::string_view> names;
  for (const Row& row : rows) names.emplace_back(row.name);
  return names;
}

/// 1234567 as "1,234,567".
std::string with_commas(std::int64_t number);

/// To so many digits, but 1.7 is "170%" and not "1.7e+02%".
std::string format_percent(double share, int digits);

/// Turns spaces into newlines until every line `fits` or is a single word.
std::string with_line_breaks(std::string text, const std::function<bool(std::string_view)>& fits);

/// Safe as the text of an XML element or attribute.
std::string xml_escaped(std::string_view text);

/// "1.50 GB".
std::string format_bytes(double bytes);

/// "12.3 ms".
std::string format_seconds(double seconds);

}  // namespace orrery
