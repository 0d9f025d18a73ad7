#include "labs/experiments.hpp"
#include "labs/maxwell/studies.hpp"

namespace orrery::lab {

Experiment maxwell_experiment() {
  const auto run = [](Laboratory& laboratory, const Arguments& arguments) {
    using namespace maxwell;
    const std::vector<Study> studies{
        cavity_study(), line_study(coaxial_line()), line_study(bragg_reflector(4)),
        line_study(bragg_reflector(20)), line_study(bragg_reflector(35))};
    run_chosen(laboratory, arguments, studies);
  };
  return {.name = "maxwell",
          .summary = "Electromagnetic waves by finite integration: a stencil, bound by memory.",
          .size_help = "The nodes along a side of the cavity.",
          .size_range = {3, 10'000},
          .options = {only_option("cavity, coax, bragg4, bragg20 and bragg35")},
          .run = run};
}

}  // namespace orrery::lab
