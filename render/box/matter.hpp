#pragma once

#include <array>
#include <optional>
#include <vector>

#include "render/bodies/sprite_inputs.hpp"
#include "render/box/density_field.hpp"

namespace orrery {

/// Turns the bodies of a box into a picture of its matter. Each is a cloud that reaches its
/// neighbours, so that voids are smooth and halos sharp with any number of bodies. A wide cloud is
/// drawn on a smaller picture, and so costs no more than a narrow one. The first three steps bind
/// framebuffers of their own.
class Matter {
 public:
  void clear(PictureSize size);
  /// Of the original run, which is 0, or its twin. `corner` is where this picture begins in the
  /// lens's pixels.
  void add(std::size_t run, const DrawnRun& drawn_run, const Palette& palette, const Lens& lens,
           Pixel corner, const Style& style);
  void merge();
  /// Into the current viewport.
  void develop(const Style& style) const;

 private:
  void read_level(const gl::Program& program, std::size_t level) const;

  Splats splats_{"matter.glsl", 0x1p-14};
  SpriteInputs inputs_;
  gl::Program merge_{"cover.vert", "merge.frag"};
  gl::Program develop_{"cover.vert", "matter.frag"};
  gl::Cover cover_;
  std::array<std::optional<DensityField>, 2> fields_;  ///< By run.
  PictureSize size_;
  std::optional<gl::Target> clouds_;  ///< The pictures of all levels, side by side.
  std::vector<Pixel> corners_;        ///< Of each level among the clouds.
  std::vector<gl::Target> sums_;      ///< From level 1 on: its light with that of the smaller ones.
};

}  // namespace orrery
