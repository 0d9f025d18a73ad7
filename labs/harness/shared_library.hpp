#pragma once

#include <stdexcept>
#include <string>

namespace orrery::lab {

struct LibraryMissing : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// cuBLAS and cuSPARSE are opened on first use, so that the program starts where they are absent.
/// The library stays open. Throws LibraryMissing.
void* find_symbol(const std::string& library, int major_version, const char* symbol);

}  // namespace orrery::lab

// Two steps, because cuBLAS renames its functions with macros.
#define ORRERY_QUOTED(function) #function
#define ORRERY_FUNCTION_OF(library, major_version, function) \
  reinterpret_cast<decltype(&(function))>(                   \
      orrery::lab::find_symbol(library, major_version, ORRERY_QUOTED(function)))
