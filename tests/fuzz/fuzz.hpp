#pragma once

#include <cstdlib>
#include <string_view>

namespace orrery {

/// Each fuzzer defines this. It may throw InputError, and nothing else.
void fuzz(std::string_view input);

inline void require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace orrery
