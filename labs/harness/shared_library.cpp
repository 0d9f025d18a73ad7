#include "labs/harness/shared_library.hpp"

#include <dlfcn.h>

namespace orrery::lab {

void* find_symbol(const std::string& library, int major_version, const char* symbol) {
  void* handle = dlopen((library + ".so." + std::to_string(major_version)).c_str(), RTLD_LAZY);
  void* address = handle != nullptr ? dlsym(handle, symbol) : nullptr;
  if (address == nullptr) throw LibraryMissing(dlerror());
  return address;
}

}  // namespace orrery::lab
