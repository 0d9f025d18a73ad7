#include "sim/model/tolerance.hpp"

#include <vector>

#include "sim/base/text.hpp"

namespace orrery {

std::string energy_cures(const Settings& settings) {
  // No step is short enough to mend what a mesh blurs.
  if (settings.solver == SolverKind::mesh) return "--solver tree, or more bodies";
  if (integrator_of(settings).block_steps || settings.box > 0) return "a smaller --eta or --dt";
  std::vector<std::string> cures;
  const bool adaptive = integrator_of(settings).adaptive;
  if (!adaptive) cures.emplace_back("a smaller --dt");
  cures.emplace_back("a larger --softening");
  if (settings.solver == SolverKind::tree) {
    cures.emplace_back("a smaller --theta");
  } else if (!adaptive) {
    cures.push_back("--integrator " + std::string(reference_integrator));
  } else if (settings.precision == Precision::float32) {
    cures.emplace_back("--precision double");
  }
  return listed({cures.begin(), cures.end()}, "or");
}

}  // namespace orrery
