#pragma once

#include <optional>

#include "render/bodies/drawn_run.hpp"

namespace orrery {

/// Adds a small patch of light for each body to a target: see shaders/splat.glsl. Where it can, a
/// compute shader adds them up as integers. For millions that is many times quicker than drawing
/// points, above all on a card that is built for computing.
class Splats {
 public:
  /// `shape` names a file of shaders/. Light is counted in steps of `unit`, up to 2³² of them.
  Splats(std::string_view shape, double unit);

  /// Puts the program for this target in use, so that the caller can set the shape's uniforms.
  const gl::Program& use_for(const gl::Target& target);
  /// Into the same target, which it binds.
  void add(const DrawnRun& drawn_run, const gl::Target& target);

 private:
  void count_light(const DrawnRun& drawn_run) const;

  std::string_view shape_;
  double unit_;
  std::size_t largest_storage_;
  bool computes_ = false;
  std::optional<gl::Program> points_, counter_, mover_;
  gl::Cover cover_;
  gl::Buffer sums_;
  std::size_t sum_bytes_ = 0;
};

}  // namespace orrery
