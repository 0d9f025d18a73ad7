#include "sim/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "sim/base/error.hpp"

namespace orrery {
namespace {

std::string describe(Range range) {
  if (range.highest < Range{}.highest) {
    return fmt::format("from {} to {}", range.lowest, range.highest);
  }
  if (range.lowest == positive.lowest) return "greater than 0";
  return fmt::format("at least {}", range.lowest);
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(b[j - 1]));
      const std::size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

}  // namespace

double require_in_range(std::string_view name, double value, Range range) {
  if (!std::isfinite(value)) {
    throw InputError(fmt::format("{} must be a finite number, not {}", name, value));
  }
  if (value < range.lowest || value > range.highest) {
    throw InputError(fmt::format("{} must be {}, not {}", name, describe(range), value));
  }
  return value;
}

double parse_number(std::string_view name, std::string_view text, Range range) {
  const std::string_view digits = text.substr(text.starts_with('+') ? 1 : 0);
  double value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc{} || end != digits.data() + digits.size()) {
    throw InputError(fmt::format("{} must be a finite number, not '{}'", name, text));
  }
  return require_in_range(name, value, range);
}

std::int64_t parse_integer(std::string_view name, std::string_view text, Range range) {
  constexpr double largest_exact = 0x1p53 - 1;
  const double value = parse_number(name, text, range);
  if (value != std::floor(value)) {
    throw InputError(fmt::format("{} must be a whole number, not '{}'", name, text));
  }
  const Range exact{std::max(range.lowest, -largest_exact), largest_exact};
  return static_cast<std::int64_t>(require_in_range(name, value, exact));
}

std::string_view nearest_word(std::string_view word, std::span<const std::string_view> candidates) {
  if (candidates.empty()) return {};
  return *std::min_element(candidates.begin(), candidates.end(), [&](auto a, auto b) {
    return edit_distance(word, a) < edit_distance(word, b);
  });
}

std::vector<std::string_view> pieces(std::string_view text, char separator) {
  std::vector<std::string_view> found;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find(separator, start), text.size());
    const std::string_view piece = text.substr(start, end - start);
    const std::size_t first = piece.find_first_not_of(' ');
    if (first == std::string_view::npos) continue;
    found.push_back(piece.substr(first, piece.find_last_not_of(' ') + 1 - first));
  }
  return found;
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return lowered;
}

std::string squeezed(std::string_view text, std::string_view punctuation) {
  std::string kept = lower_case(text);
  std::erase_if(kept, [&](char c) { return punctuation.find(c) != std::string_view::npos; });
  return kept;
}

bool lists(std::string_view words, std::string_view word) {
  return !word.empty() && words.find(' ' + std::string(word) + ' ') != std::string_view::npos;
}

std::string listed(const std::vector<std::string_view>& words, std::string_view conjunction) {
  std::string text;
  for (std::size_t k = 0; k < words.size(); ++k) {
    if (k > 0) text += k + 1 < words.size() ? ", " : fmt::format(" {} ", conjunction);
    text += words[k];
  }
  return text;
}

std::string with_commas(std::int64_t number) {
  std::string text = std::to_string(number);
  for (auto at = std::ssize(text) - 3; at > (number < 0 ? 1 : 0); at -= 3) text.insert(at, 1, ',');
  return text;
}

std::string format_percent(double share, int digits) {
  const double percent = 100 * share;
  if (percent >= 99.5 && percent < 1e6) return fmt::format("{:.0f}%", percent);
  return fmt::format("{:.{}g}%", percent, digits);
}

std::string with_line_breaks(std::string text, const std::function<bool(std::string_view)>& fits) {
  std::size_t line = 0;
  for (std::size_t gap = text.find_first_of(" \n"); gap != std::string::npos;) {
    const std::size_t next = text.find_first_of(" \n", gap + 1);
    if (text[gap] == '\n' || !fits(std::string_view(text).substr(line, next - line))) {
      text[gap] = '\n';
      line = gap + 1;
    }
    gap = next;
  }
  return text;
}

std::string xml_escaped(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    switch (letter) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      default: escaped += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
  return escaped;
}

std::string format_bytes(double bytes) {
  for (const char* unit : {"B", "kB", "MB", "GB"}) {
    if (bytes < 999.5) return fmt::format("{:.3g} {}", bytes, unit);
    bytes /= 1000;
  }
  return fmt::format("{:.3g} TB", bytes);
}

std::string format_seconds(double seconds) {
  if (seconds >= 7200) return fmt::format("{:.1f} h", seconds / 3600);
  if (seconds >= 120) return fmt::format("{:.1f} min", seconds / 60);
  for (const char* unit : {"s", "ms", "µs"}) {
    if (seconds >= 0.9995) return fmt::format("{:.3g} {}", seconds, unit);
    seconds *= 1000;
  }
  return fmt::format("{:.3g} ns", seconds);
}

}  // namespace orrery
