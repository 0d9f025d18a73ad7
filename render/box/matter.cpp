#include "render/box/matter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace orrery {
namespace {

constexpr int cloud_levels = 7;  // as in matter.glsl
/// Texels round each level's picture, so that the clouds at its edges stay out of the others.
constexpr int cloud_margin = 10;

}  // namespace

void Matter::clear(PictureSize size) {
  if (!clouds_ || size_ != size) {
    clouds_.reset();
    sums_.clear();
    corners_ = {{cloud_margin, cloud_margin}};
    // The smaller pictures stand in a column beside the largest.
    const int left = size.width + 2 * cloud_margin;
    int bottom = cloud_margin;
    for (PictureSize level = size; corners_.size() < cloud_levels;) {
      level = {(level.width + 1) / 2, (level.height + 1) / 2};
      sums_.emplace_back(level, GL_RGBA16F);
      corners_.push_back({1.0 * left, 1.0 * bottom});
      bottom += level.height + cloud_margin;
    }
    clouds_.emplace(PictureSize{left + sums_.front().size().width + cloud_margin,
                                std::max(bottom, size.height + 2 * cloud_margin)},
                    gl::format_for_sums());
    size_ = size;
  }
  clouds_->clear();
}

void Matter::add(std::size_t run, const DrawnRun& drawn_run, const Palette& palette,
                 const Lens& lens, Pixel corner, const Style& style) {
  std::optional<DensityField>& field = fields_.at(run);
  if (!field) field.emplace();
  field->measure(drawn_run);

  const gl::Program& program = splats_.use_for(*clouds_);
  inputs_.lend(program, palette, lens, corner, size_);
  field->lend(program);
  const Cutout& cutout = lens.cutout();
  program.set("side", cutout.side);
  program.set("glide", drawn_run.glide());
  program.set("middle", cutout.middle);
  program.set("half_extent", cutout.half);
  program.set("shift", cutout.shift);
  program.set("ball", static_cast<int>(cutout.ball));
  program.set("densities", coloured_densities.lowest, coloured_densities.highest);
  const double along_edge = std::cbrt(drawn_run.appearance().size());
  program.set("spacing", cutout.side / along_edge);
  program.set("reach", 1.5 * style.star_size * std::sqrt(style.glow));
  program.set("pixels_per_length", lens.pixels_per_length());
  program.set("depth", 2 * std::min({cutout.half.x, cutout.half.y, cutout.half.z}));
  // Among millions, neither the rough outline of a small sprite nor a single body shows.
  const bool millions = along_edge > 100;
  program.set("fewest_texels", millions ? 1.25 : 2.25);
  program.set("pixels", 1.0 * size_.width, 1.0 * size_.height);
  for (std::size_t level = 0; level < corners_.size(); ++level)
    program.set(fmt::format("corners[{}]", level).c_str(), corners_[level].x, corners_[level].y);
  program.set("core_radius", std::max(1.0, 1.25 * style.star_size * lens.area().height / 720));
  program.set("with_cores", static_cast<int>(!millions));
  for (int cores = 0; cores < (millions ? 1 : 2); ++cores) {
    program.set("cores", cores);
    splats_.add(drawn_run, *clouds_);
  }
}

void Matter::read_level(const gl::Program& program, std::size_t level) const {
  const bool smallest = level == sums_.size();
  program.use();
  clouds_->texture().bind(0);
  // WebGL refuses to draw into a texture that is bound, even if nothing reads it.
  (smallest ? *clouds_ : sums_[level]).texture().bind(1);
  program.set("smaller", 1);
  program.set("smallest", static_cast<int>(smallest));
  program.set_integers("corner", static_cast<int>(corners_[level].x),
                       static_cast<int>(corners_[level].y));
}

void Matter::merge() {
  for (std::size_t level = sums_.size(); level > 0; --level) {
    read_level(merge_, level);
    sums_[level - 1].bind();
    cover_.draw();
  }
}

void Matter::develop(const Style& style) const {
  read_level(develop_, 0);
  develop_.set("pixels", 1.0 * size_.width, 1.0 * size_.height);
  develop_.set("gain", std::exp2(style.exposure) * (style.high_contrast ? 1.6 : 1));
  develop_.set("sky", Vec3{night_sky[0], night_sky[1], night_sky[2]});
  cover_.draw();
}

}  // namespace orrery
