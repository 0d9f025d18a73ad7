#pragma once

#include <optional>
#include <vector>

#include "render/box/splats.hpp"

namespace orrery {

/// The density of a box's bodies on three cubes of points, each half as fine as the one before.
/// OpenGL counts the bodies where they lie, by drawing them, so that none comes to the host.
class DensityField {
 public:
  /// Binds framebuffers of its own. It does nothing unless the bodies have moved.
  void measure(const DrawnRun& drawn_run);
  /// To matter.glsl, which must be in use, on texture units 1 to 3.
  void lend(const gl::Program& program) const;

 private:
  /// As shaders/cube.glsl lays it out.
  struct Cube {
    Cube(int points, GLint format);
    void describe(const gl::Program& program, const char* name) const;

    int side, tiles_in_row;
    gl::Target values;
  };

  void deposit(const DrawnRun& drawn_run);

  Splats deposit_{"deposit.glsl", 0x1p-8};
  gl::Program gather_{"cover.vert", "gather.frag"};
  gl::Program coarsen_{"cover.vert", "coarsen.frag"};
  gl::Cover cover_;
  std::optional<Cube> deposited_;
  std::vector<Cube> cubes_;  ///< The finest first.
  double bodies_per_point_ = 1;
  std::int64_t moves_ = -1;  ///< Of the run that was measured.
};

}  // namespace orrery
