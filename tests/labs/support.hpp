#pragma once

#include "labs/harness/laboratory.hpp"
#include "tests/support/testing.hpp"

namespace orrery::lab {

/// On the CPU, one thread: several would make the tests slow on a busy machine.
inline Where where_of(DeviceKind device) {
  return device == DeviceKind::gpu ? Where::gpu : Where::serial;
}

inline Verdict verdict_of(const Study& study, const Contender& contender, std::size_t size) {
  Processor processor(contender.where, 3);
  Workspace workspace(processor);
  double seconds = 0;
  return run_and_check(study.prepare(workspace, contender, size), workspace, seconds);
}

inline double figure_in(const Verdict& verdict, const std::string& name) {
  for (const Figure& each : verdict.figures) {
    if (each.name == name) return each.value;
  }
  return std::nan("");
}

/// Every kernel that a study has for a device, the library's included.
inline std::vector<std::string> kernels_of(const Study& study, DeviceKind device) {
  if (device == DeviceKind::cpu) return {""};
  std::vector<std::string> kernels = study.gpu_kernels;
  if (!study.library.empty()) kernels.push_back(study.library);
  return kernels;
}

inline void check_passes(const Study& study, DeviceKind device,
                         const std::vector<std::size_t>& sizes) {
  for (const std::string& kernel : kernels_of(study, device)) {
    for (const Number number : {Number::float32, Number::float64}) {
      for (const std::size_t size : sizes) {
        const Contender contender{where_of(device), number, kernel};
        INFO(describe(study, contender, size));
        const Verdict verdict = verdict_of(study, contender, size);
        CHECK(verdict.complaint == "");
        CHECK(verdict.figures.size() > 0);
      }
    }
  }
}

}  // namespace orrery::lab
