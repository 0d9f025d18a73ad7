#include "render/stars/starlight.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace orrery {
namespace {

constexpr int most_patches = 10'000;

PictureSize shrunk(PictureSize size, int factor) {
  return {(size.width + factor - 1) / factor, (size.height + factor - 1) / factor};
}

/// In pixels. Sprites cost fill rate, and a crowd looks best in fine grain anyway.
double sprite_radius(std::size_t stars, const Lens& lens, const Style& style) {
  const double at_720 =
      std::clamp(1.7 * std::pow(4096.0 / static_cast<double>(stars), 0.17), 0.6, 3.0);
  return at_720 * lens.area().height / 720 * style.star_size * (style.high_contrast ? 1.2 : 1);
}

}  // namespace

void Starlight::clear(PictureSize size) {
  if (!light_ || light_->size() != size) {
    light_.reset();
    levels_.clear();
    PictureSize level = shrunk(size, 4);
    do {
      levels_.push_back({{level, format_}, {level, format_}});
      level = shrunk(level, 2);
    } while (std::min(level.width, level.height) >= 8);
    light_.emplace(size, format_);
    forget_exposure();
  }
  light_->clear();
}

void Starlight::add(const DrawnRun& drawn_run, const Palette& palette, const Lens& lens,
                    Pixel corner, const Style& style) {
  if (palette.stars == 0) return;
  sprite_radius_ = sprite_radius(palette.stars, lens, style);
  star_gain_ = std::min(1.5 * std::pow(4096 / static_cast<double>(palette.stars), 0.25), 3.0);
  // More stars make fainter light smooth, as a longer exposure does.
  depth_ = std::clamp(std::pow(static_cast<double>(palette.stars) / 16384, 0.35), 1.0, 3.5);
  faintest_ = depth_ * std::min(static_cast<double>(palette.stars) / 8, 1000.0) /
              (1.0 * light_->size().width * light_->size().height);
  // The picture before is no guide to the one after a leap of the camera.
  const double zoom = lens.radius() / std::exchange(radius_, lens.radius());
  if (zoom > 1.5) forget_exposure();
  sprites_.use();
  inputs_.lend(sprites_, palette, lens, corner, light_->size());
  sprites_.set("usual_radius", sprite_radius_);
  drawn_run.add_points();
}

void Starlight::spread_glow() {
  shrink_.use();
  for (std::size_t i = 0; i < levels_.size(); ++i) {
    (i == 0 ? *light_ : levels_[i - 1].mean).texture().bind(0);
    levels_[i].mean.bind();
    shrink_.set("first", static_cast<int>(i == 0));
    cover_.draw();
  }
  spread_.use();
  spread_.set("coarser", 1);
  for (std::size_t i = levels_.size(); i-- > 0;) {
    levels_[i].mean.texture().bind(0);
    (i + 1 < levels_.size() ? levels_[i + 1].glow : levels_[i].mean).texture().bind(1);
    levels_[i].glow.bind();
    spread_.set("pixels_per_texel", std::pow(4.0, static_cast<double>(i + 2)));
    cover_.draw();
  }
}

void Starlight::request_patches() {
  const auto level = std::find_if(levels_.begin(), levels_.end() - 1, [](const Level& candidate) {
    return candidate.glow.size().width * candidate.glow.size().height <= most_patches;
  });
  const PictureSize size = level->glow.size();
  level->glow.bind();
  patch_count_ = static_cast<std::size_t>(size.width) * size.height;
  glBindBuffer(GL_PIXEL_PACK_BUFFER, patches_.name());
  glBufferData(GL_PIXEL_PACK_BUFFER, static_cast<GLsizeiptr>(patch_count_ * sizeof(Patch)), nullptr,
               GL_STREAM_READ);
  glReadPixels(0, 0, size.width, size.height, GL_RGBA, GL_FLOAT, nullptr);
  glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  patches_ready_.emplace();
  share_due_ = 0;
}

std::optional<Exposure> Starlight::meter_patches() const {
  std::vector<Patch> patches(patch_count_);
  glBindBuffer(GL_COPY_READ_BUFFER, patches_.name());
  glGetBufferSubData(GL_COPY_READ_BUFFER, 0, static_cast<GLsizeiptr>(patch_count_ * sizeof(Patch)),
                     patches.data());
  return meter(patches, faintest_);
}

void Starlight::adapt(double share) {
  if (!exposure_ || share >= 1) {
    request_patches();
    exposure_ = meter_patches();
    return;
  }
  share_due_ += (1 - share_due_) * share;
  if (patches_ready_ && !patches_ready_->passed()) return;
  if (const auto wanted = meter_patches()) exposure_ = blend(*exposure_, *wanted, share_due_);
  request_patches();
}

void Starlight::develop(const Style& style, bool rubble) const {
  const double sprite_area = std::numbers::pi / 3 * std::pow(std::max(sprite_radius_, 1.0), 2);
  Exposure exposure = exposure_.value_or(Exposure{1, 10});
  if (rubble) {  // it glows only where its sprites run together
    exposure.knee = std::max(2 * exposure.knee, 0.7 / sprite_area);
    exposure.white = std::max(2 * exposure.white, 10 * exposure.knee);
  }
  const double knee =
      exposure.knee / depth_ / std::max(style.glow, 0.25) * (style.high_contrast ? 0.45 : 1);
  light_->texture().bind(0);
  levels_.front().glow.texture().bind(1);
  develop_.use();
  develop_.set("glow", 1);
  develop_.set("smoothing", std::min(1.0, std::pow(style.glow, 0.1)));
  develop_.set("gain", std::exp2(style.exposure) / knee);
  develop_.set("sprite_area", sprite_area);
  develop_.set("star_gain",
               star_gain_ * std::exp2(style.exposure / 2) * (style.high_contrast ? 1.6 : 1));
  develop_.set("per_stop", 1 / std::log2(1 + exposure.white / knee));
  develop_.set("sky", Vec3{night_sky[0], night_sky[1], night_sky[2]});
  cover_.draw();
}

}  // namespace orrery
