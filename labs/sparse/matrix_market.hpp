#pragma once

#include <string>
#include <string_view>

#include "labs/sparse/matrix.hpp"

namespace orrery::lab::sparse {

/// A real, integer or pattern matrix in NIST's Matrix Market format, as coordinates or an array,
/// with any symmetry. Throws an InputError that begins with `name` and the line.
Matrix parse_matrix_market(const std::string& name, std::string_view text);

}  // namespace orrery::lab::sparse
