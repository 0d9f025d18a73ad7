#include "sim/io/spectrum_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

#include "sim/io/reading.hpp"
#include "sim/io/table/cells.hpp"

namespace orrery {
namespace {

void refuse_units_without_h(std::string_view text) {
  const std::string start = squeezed(text.substr(0, 2000), " ");
  const auto has = [&](const char* part) { return start.find(part) != std::string::npos; };
  if (has("mpc") && std::ranges::none_of(std::array{"/h", "h/", "hmpc", "h^", "h-1"}, has))
    throw InputError("its header has Mpc without h; give k in h/Mpc and P in (Mpc/h)^3");
}

/// Where k and P stand in a row.
struct SpectrumColumns {
  std::size_t k = 0, power = 1, count = 2;

  /// If the header has just one title for each.
  static std::optional<SpectrumColumns> titled(std::string_view header) {
    const table::Cells titles = table::split_titles(header, table::separator_of_header(header));
    std::vector<std::size_t> of_k, of_power;
    for (std::size_t i = 0; i < titles.size(); ++i) {
      const std::string name = lower_case(titles[i].substr(0, titles[i].find_first_of(" _/([")));
      if (lists(" k kh ", name)) of_k.push_back(i);
      if (lists(" p pk power ", name)) of_power.push_back(i);
    }
    if (of_k.size() != 1 || of_power.size() != 1) return std::nullopt;
    return SpectrumColumns{of_k.front(), of_power.front(), titles.size()};
  }

  bool fit(const table::Cells& cells) const {
    return cells.size() > std::max(k, power) && cells.size() <= count;
  }
};

}  // namespace

LinearPower read_spectrum(const std::filesystem::path& path, Range needed) {
  const std::string text = read_file(path);
  return naming(path, [&] {
    refuse_units_without_h(text);
    std::vector<double> k, power;
    SpectrumColumns columns;
    for (table::Lines lines(text); lines.next_row();) {
      if (const auto comment = table::comment_of(lines.text())) {
        if (k.empty()) columns = SpectrumColumns::titled(*comment).value_or(columns);
        continue;
      }
      if (table::is_empty_row(lines.text())) continue;
      const table::Split row = table::best_split(lines.text());
      if (row.numbers == 0 && k.empty()) {
        columns = SpectrumColumns::titled(lines.text()).value_or(columns);
        continue;
      }
      const auto refuse_if = [&](bool wrong, const char* fault) {
        if (wrong) throw InputError(fmt::format("line {}: {}", lines.number(), fault));
      };
      // A remark may name k and P among other words.
      if (k.empty() && row.cells.size() == 2 && columns.count > 2) columns = {};
      refuse_if(!columns.fit(row.cells),
                "a spectrum has two columns of numbers, k and P, or a header that titles them so");
      k.push_back(table::finite_number("k", row.cells[columns.k]));
      power.push_back(table::finite_number("P", row.cells[columns.power]));
      refuse_if(k.back() <= 0 || power.back() <= 0, "k and P must be positive, and not logarithms");
      refuse_if(k.size() > 1 && k.back() <= k[k.size() - 2], "k must rise from row to row");
    }
    if (k.size() < 2) throw InputError("it holds no table of k and P");
    if (k.front() > needed.lowest || k.back() < needed.highest) {
      throw InputError(
          fmt::format("its k runs from {:.3g} to {:.3g} h/Mpc, and this box needs {:.3g} to {:.3g}",
                      k.front(), k.back(), needed.lowest, needed.highest));
    }
    return LinearPower(k, power);
  });
}

}  // namespace orrery
