#pragma once

#include "render/bodies/palette.hpp"

namespace orrery {

/// A program that draws a sprite for each body, with all that shaders/body.glsl needs for that.
class SpriteProgram : public gl::Program {
 public:
  SpriteProgram(std::string_view vertex_file, std::string_view fragment_file);

  /// Puts it in use for a picture of `size`, which begins at `corner` in the lens's pixels. It
  /// takes texture unit 0.
  void use_for(const Palette& palette, const Lens& lens, Pixel corner, PictureSize size) const;

 private:
  void load_colours(const Palette& palette) const;

  gl::Texture colours_;
};

}  // namespace orrery
