#pragma once

#include <string_view>

#include "sim/io/reading.hpp"

namespace orrery {

bool is_tipsy(std::string_view bytes);

/// In either byte order. Throws InputError, without the file's name.
Reading read_tipsy(std::string_view bytes);

}  // namespace orrery
