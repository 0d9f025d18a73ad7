#include "render/gl/compute.hpp"

#include <algorithm>

namespace orrery::gl {

std::size_t largest_storage() {
  constexpr std::array needed{"GL_ARB_compute_shader", "GL_ARB_shader_storage_buffer_object",
                              "GL_ARB_shading_language_420pack"};
  if (!std::ranges::all_of(needed, epoxy_has_gl_extension)) return 0;
  GLint64 bytes = 0;
  glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &bytes);
  return bytes;
}

Program compute_program(std::string_view file, std::string_view shape) {
  return Program({Program::Stage{GL_COMPUTE_SHADER, file}}, shape);
}

void bind_storage(GLuint binding, GLuint buffer, std::size_t first_byte, std::size_t bytes) {
  glBindBufferRange(GL_SHADER_STORAGE_BUFFER, binding, buffer, static_cast<GLintptr>(first_byte),
                    static_cast<GLsizeiptr>(bytes));
}

void compute(std::size_t groups) { glDispatchCompute(static_cast<GLuint>(groups), 1, 1); }

void await_storage() { glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT); }

}  // namespace orrery::gl
