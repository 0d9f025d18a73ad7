#include "labs/experiments.hpp"

int main(int argc, char** argv) {
  using namespace orrery::lab;
  orrery::Program program{"orrery-lab", "The classic experiments of CPU against GPU."};
  for (const Experiment& experiment :
       {matmul_experiment(), vector_experiment(), sparse_experiment(), maxwell_experiment(),
        rayleigh_taylor_experiment(), roofline_experiment()}) {
    program.commands.push_back(command_for(experiment));
  }
  return orrery::run_program(program, argc, argv);
}
