#include "render/box/density_field.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace orrery {
namespace {

/// Two for each body along an edge, so that a lattice of bodies shows no beats with the points.
int finest_side(std::size_t bodies) {
  constexpr int most = 128;
  return std::clamp(4 * static_cast<int>(std::lround(std::cbrt(bodies) / 2)), 8, most);
}

}  // namespace

DensityField::Cube::Cube(int points, GLint format)
    : side(points),
      tiles_in_row(static_cast<int>(std::ceil(std::sqrt(side)))),
      values({tiles_in_row * (side + 1), (side + tiles_in_row - 1) / tiles_in_row * (side + 1)},
             format) {}

void DensityField::Cube::describe(const gl::Program& program, const char* name) const {
  program.set_integers(name, side, tiles_in_row);
}

void DensityField::measure(const DrawnRun& drawn_run) {
  if (std::exchange(moves_, drawn_run.moves()) == drawn_run.moves()) return;
  const std::size_t bodies = drawn_run.appearance().size();
  const int side = finest_side(bodies);
  if (!deposited_ || deposited_->side != side) {
    deposited_.reset();
    cubes_.clear();
    for (const int factor : {1, 2, 4}) cubes_.emplace_back(side / factor, GL_RGBA16F);
    deposited_.emplace(side, gl::format_for_sums());
  }
  bodies_per_point_ = static_cast<double>(bodies) / std::pow(side, 3);
  deposit(drawn_run);

  gather_.use();
  deposited_->values.texture().bind(0);
  cubes_.front().values.bind();
  cubes_.front().describe(gather_, "cube");
  gather_.set("per_mean", 1 / bodies_per_point_);
  cover_.draw();
  coarsen_.use();
  for (std::size_t k = 1; k < cubes_.size(); ++k) {
    cubes_[k - 1].values.texture().bind(0);
    cubes_[k].values.bind();
    cubes_[k - 1].describe(coarsen_, "finer_cube");
    cubes_[k].describe(coarsen_, "cube");
    cover_.draw();
  }
}

void DensityField::deposit(const DrawnRun& drawn_run) {
  const gl::Target& sums = deposited_->values;
  sums.clear();
  const gl::Program& program = deposit_.use_for(sums);
  deposited_->describe(program, "cube");
  program.set("per_side", 1 / drawn_run.box().side);
  program.set("glide", drawn_run.glide());
  program.set("usual_size", Look::usual_size);
  deposit_.add(drawn_run, sums);
}

void DensityField::lend(const gl::Program& program) const {
  int unit = 0;
  for (const std::string name : {"fine", "medium", "coarse"}) {
    const Cube& cube = cubes_.at(unit++);
    cube.values.texture().bind(unit);
    program.set(name.c_str(), unit);
    cube.describe(program, (name + "_cube").c_str());
  }
  program.set("bodies_per_fine_point", bodies_per_point_);
}

}  // namespace orrery
