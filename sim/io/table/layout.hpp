#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/io/table/columns.hpp"

namespace orrery::table {

/// How a table's rows are to be read.
struct Layout {
  char separator = blanks;
  Columns columns;
  bool guessed = false;    ///< From the number of columns alone.
  bool princeton = false;  ///< The course format: in SI, and any text may follow the rows.
  std::optional<std::size_t> count;  ///< Of rows, if a line above them gives it.
  double time = 0;
  std::vector<std::string> notes;
};

/// Reads what stands above the rows, and leaves `lines` on the first of them. `stated` is the text
/// of --columns. Throws InputError, without the file's name.
Layout find_layout(Lines& lines, std::string_view stated);

}  // namespace orrery::table
