#pragma once

#include "render/bodies/palette.hpp"

namespace orrery {

/// All that shaders/body.glsl needs to draw a sprite for each body.
class SpriteInputs {
 public:
  SpriteInputs();

  /// To the program in use, for a picture of `size` that begins at `corner` in the lens's pixels.
  /// It takes texture unit 0.
  void lend(const gl::Program& program, const Palette& palette, const Lens& lens, Pixel corner,
            PictureSize size) const;

 private:
  void load_colours(const Palette& palette) const;

  gl::Texture colours_;
};

}  // namespace orrery
