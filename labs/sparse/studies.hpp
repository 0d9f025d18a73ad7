#pragma once

#include "labs/sparse/solver.hpp"

namespace orrery::lab::sparse {

/// A matrix for each size of a study.
struct Family {
  std::string name, size_name;
  std::vector<std::size_t> sizes;
  std::function<const Matrix&(std::size_t)> matrix;
  bool is_generated = false;  ///< If so, a size is the side of a cube.
};

Family poisson_family();
Family convection_diffusion_family();
Family family_of_one(std::string name, Matrix matrix);

Study product_study(const Family& family);
Study solver_study(const Family& family, const SolverSettings& settings);

}  // namespace orrery::lab::sparse
