#pragma once

#include <optional>
#include <vector>

#include "render/bodies/sprite_inputs.hpp"
#include "render/stars/exposure.hpp"

namespace orrery {

/// Turns a crowd into a picture. Small sprites add up in floating point; a pyramid of ever coarser
/// copies gives the glow, wide where stars are sparse and tight where they are dense; a tone curve
/// brings both to the screen. The first three steps bind framebuffers of their own.
class Starlight {
 public:
  void clear(PictureSize size);
  /// `corner` is where this picture begins in the lens's pixels.
  void add(const DrawnRun& drawn_run, const Palette& palette, const Lens& lens, Pixel corner,
           const Style& style);
  void spread_glow();

  /// Moves the exposure `share` of the way to what the glow asks for. Short of all the way, it goes
  /// by an earlier picture, and so never waits for the GPU.
  void adapt(double share);
  void forget_exposure() { exposure_.reset(); }

  /// Into the current viewport.
  void develop(const Style& style, bool rubble) const;

 private:
  struct Level {
    gl::Target mean, glow;
  };

  void request_patches();
  std::optional<Exposure> meter_patches() const;

  gl::Program sprites_{"star.vert", "star.frag"};
  SpriteInputs inputs_;
  gl::Program shrink_{"cover.vert", "shrink.frag"};
  gl::Program spread_{"cover.vert", "spread.frag"};
  gl::Program develop_{"cover.vert", "develop.frag"};
  gl::Cover cover_;
  GLint format_ = gl::format_for_sums();  ///< Of every texture.
  std::optional<gl::Target> light_;
  std::vector<Level> levels_;                 ///< From a quarter of the size down.
  double sprite_radius_ = 1, star_gain_ = 1;  ///< Of a usual star, in the crowd last added.
  double depth_ = 1;     ///< How far below the metered knee that crowd's light is worth showing.
  double faintest_ = 0;  ///< The lowest knee, in stars per pixel.
  double radius_ = 1;    ///< Of the camera.
  gl::Buffer patches_;
  std::size_t patch_count_ = 0;
  std::optional<gl::Fence> patches_ready_;
  double share_due_ = 0;  ///< Of the pictures since those patches were asked for.
  std::optional<Exposure> exposure_;
};

}  // namespace orrery
