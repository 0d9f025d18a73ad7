#include "render/box/splats.hpp"

#include <algorithm>
#include <vector>

#include "render/gl/compute.hpp"

namespace orrery {
namespace {

std::size_t bytes_of_sums(PictureSize size) {
  return 3 * sizeof(std::uint32_t) * size.width * size.height;
}

}  // namespace

Splats::Splats(std::string_view shape, double unit)
    : shape_(shape), unit_(unit), largest_storage_(gl::largest_storage()) {}

const gl::Program& Splats::use_for(const gl::Target& target) {
  computes_ = bytes_of_sums(target.size()) <= largest_storage_;
  if (!computes_ && !points_) points_.emplace("splat.vert", "splat.frag", shape_);
  if (computes_ && !mover_) {
    counter_ = gl::compute_program("splat.comp", shape_);
    mover_.emplace("cover.vert", "sums.frag");
  }
  const gl::Program& program = computes_ ? *counter_ : *points_;
  program.use();
  program.set_integers("texels", target.size().width, target.size().height);
  return program;
}

void Splats::add(const DrawnRun& drawn_run, const gl::Target& target) {
  target.bind();
  if (!computes_) return drawn_run.add_points();
  if (const std::size_t bytes = bytes_of_sums(target.size()); bytes != sum_bytes_) {
    sum_bytes_ = 0;
    gl::allocate(sums_, bytes, std::vector<std::byte>(bytes).data(), GL_DYNAMIC_COPY);
    sum_bytes_ = bytes;
  }
  gl::bind_storage(0, sums_.name(), 0, sum_bytes_);
  count_light(drawn_run);
  gl::await_storage();
  mover_->use();
  mover_->set_integers("texels", target.size().width, target.size().height);
  mover_->set("unit", unit_);
  glEnable(GL_BLEND);
  glBlendFunc(GL_ONE, GL_ONE);
  cover_.draw();
  glDisable(GL_BLEND);
  gl::await_storage();
  counter_->use();
}

void Splats::count_light(const DrawnRun& drawn_run) const {
  // Every driver lets a shader take so many vertices from one buffer.
  constexpr std::size_t most = 1 << 20, in_group = 256;
  const DrawnRun::Buffers buffers = drawn_run.buffers();
  const std::size_t bodies = drawn_run.appearance().size();
  counter_->set("unit", unit_);
  for (std::size_t first = 0; first < bodies; first += most) {
    const std::size_t count = std::min(most, bodies - first);
    gl::bind_storage(1, buffers.vertices, first * sizeof(Vertex), count * sizeof(Vertex));
    gl::bind_storage(2, buffers.looks, first * sizeof(Look), count * sizeof(Look));
    gl::bind_storage(3, buffers.earlier, first * sizeof(Vertex), count * sizeof(Vertex));
    counter_->set("count", static_cast<int>(count));
    gl::compute((count + in_group - 1) / in_group);
  }
}

}  // namespace orrery
