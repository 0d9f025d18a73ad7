#include "render/bodies/sprite_inputs.hpp"

#include <algorithm>
#include <glm/gtc/type_ptr.hpp>
#include <glm/mat4x4.hpp>

namespace orrery {
namespace {

constexpr int colours_per_row = 256;

/// From an offset from the centre, in radii, to clip space.
glm::mat4 clip_matrix(const Lens& lens, Pixel corner, PictureSize size) {
  const auto row = [](const Vec3& axis) { return glm::dvec4(axis.x, axis.y, axis.z, 0); };
  const glm::dvec4 depth = glm::dvec4(0, 0, 0, 1) - row(lens.axes().z) / lens.eye_distance();
  const double reach = 2 * lens.pixels_per_length() * lens.radius();
  const double centre_x = 2 * (lens.area().centre().x - corner.x) / size.width - 1;
  const double centre_y = 1 - 2 * (lens.area().centre().y - corner.y) / size.height;
  const glm::dmat4 rows(row(lens.axes().x) * (reach / size.width) + depth * centre_x,
                        row(lens.axes().y) * (reach / size.height) + depth * centre_y,
                        glm::dvec4(0, 0, 0, -Lens::nearest_depth), depth);
  return {glm::transpose(rows)};
}

}  // namespace

SpriteInputs::SpriteInputs() : colours_({colours_per_row, 2}, gl::format_for_sums()) {}

void SpriteInputs::lend(const gl::Program& program, const Palette& palette, const Lens& lens,
                        Pixel corner, PictureSize size) const {
  load_colours(palette);
  const glm::mat4 to_clip = clip_matrix(lens, corner, size);
  glUniformMatrix4fv(program.uniform("to_clip"), 1, GL_FALSE, glm::value_ptr(to_clip));
  program.set("centre", lens.axes().origin);
  program.set("per_radius", 1 / lens.radius());
  program.set("usual_size", Look::usual_size);
  program.set("colour_by", static_cast<int>(palette.by));
  program.set("speeds", palette.speeds.slowest, std::max(palette.speeds.fastest, 1e-30));
}

/// Linear light: components in the first row, with 0 for alpha if hidden, and the map in the
/// second.
void SpriteInputs::load_colours(const Palette& palette) const {
  const auto linear = [](const Colour& colour, bool shown) {
    return glm::vec4(glm::pow(glm::make_vec3(colour.data()), glm::vec3(2.2F)), shown ? 1 : 0);
  };
  std::vector<glm::vec4> texels(2 * colours_per_row, glm::vec4(0));
  for (std::size_t i = 0; i < colours_per_row; ++i) {
    if (i < palette.colours.size()) texels[i] = linear(palette.colours[i], palette.shown[i]);
    texels[colours_per_row + i] = linear(colour_map(static_cast<double>(i) / 255), true);
  }
  colours_.bind(0);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, colours_per_row, 2, GL_RGBA, GL_FLOAT, texels.data());
}

}  // namespace orrery
