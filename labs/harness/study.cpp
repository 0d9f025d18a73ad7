#include "labs/harness/study.hpp"

#include <array>

namespace orrery::lab {

const char* name_of(Where where) {
  return std::array{"serial", "threads", "gpu"}[static_cast<int>(where)];
}

const char* name_of(Number number) {
  return std::array{"single", "double", "integer"}[static_cast<int>(number)];
}

std::string name_of(const Contender& contender) {
  if (contender.where != Where::gpu) return std::string("CPU ") + name_of(contender.where);
  return contender.kernel.empty() ? "GPU" : "GPU " + contender.kernel;
}

}  // namespace orrery::lab
