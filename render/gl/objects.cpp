#include "render/gl/objects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "render/context.hpp"
#include "sim/base/assets.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace orrery {

std::span<const EmbeddedFile> embedded_shaders();

namespace gl {
namespace {

/// With the files that it includes, which GLSL itself cannot do.
std::string shader_text(std::string_view file, std::string_view shape) {
  if (file == "SHAPE") file = shape;
  const auto shaders = embedded_shaders();
  const auto found = std::find_if(shaders.begin(), shaders.end(),
                                  [&](const EmbeddedFile& shader) { return shader.path == file; });
  if (found == shaders.end()) throw std::logic_error(fmt::format("no shader {}", file));
  std::string text(found->bytes);
  constexpr std::string_view include = "#include \"";
  for (std::size_t at = text.find(include); at != std::string::npos; at = text.find(include)) {
    const std::size_t name = at + include.size(), end = text.find('"', name);
    text.replace(at, end + 1 - at, shader_text(text.substr(name, end - name), shape));
  }
  return text;
}

void attach(GLuint program, GLenum stage, std::string_view file, std::string_view shape) {
  const std::string whole = shader_text(file, shape);
  // A file's first line names the desktop's version of the language.
  const std::string text = fmt::format(
      "{}\n#ifdef GL_ES\nprecision highp float; precision highp int; precision highp sampler2D;\n"
      "#endif\n#line 2{}",
      gl_info().shader_version, whole.substr(whole.find('\n')));
  const char* source = text.c_str();
  const GLuint shader = glCreateShader(stage);
  glAttachShader(program, shader);
  glShaderSource(shader, 1, &source, nullptr);
  glCompileShader(shader);
  GLint compiled = GL_FALSE;
  glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  std::array<char, 1024> log{};
  glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
  glDeleteShader(shader);  // now the program owns it
  if (compiled == GL_TRUE) return;
  throw RunError(fmt::format("the OpenGL driver refuses {}: {}", file, log.data()));
}

/// Unlike other objects, a deleted program stays in use, and whoever saves and restores the state
/// would then restore a name that has gone.
void delete_program(GLuint name) {
  GLint current = 0;
  glGetIntegerv(GL_CURRENT_PROGRAM, &current);
  if (static_cast<GLuint>(current) == name) glUseProgram(0);
  glDeleteProgram(name);
}

}  // namespace

GLuint create(Kind kind) {
  GLuint name = 0;
  switch (kind) {
    case Kind::buffer: glGenBuffers(1, &name); break;
    case Kind::vertex_array: glGenVertexArrays(1, &name); break;
    case Kind::texture: glGenTextures(1, &name); break;
    case Kind::framebuffer: glGenFramebuffers(1, &name); break;
    case Kind::program: name = glCreateProgram(); break;
  }
  return name;
}

void destroy(Kind kind, GLuint name) {
  switch (kind) {
    case Kind::buffer: glDeleteBuffers(1, &name); break;
    case Kind::vertex_array: glDeleteVertexArrays(1, &name); break;
    case Kind::texture: glDeleteTextures(1, &name); break;
    case Kind::framebuffer: glDeleteFramebuffers(1, &name); break;
    case Kind::program: delete_program(name); break;
  }
}

Program::Program(std::initializer_list<Stage> stages, std::string_view shape) {
  for (const Stage& stage : stages) attach(program_.name(), stage.kind, stage.file, shape);
  glLinkProgram(program_.name());
  GLint linked = GL_FALSE;
  glGetProgramiv(program_.name(), GL_LINK_STATUS, &linked);
  if (linked == GL_TRUE) return;
  std::array<char, 1024> log{};
  glGetProgramInfoLog(program_.name(), log.size(), nullptr, log.data());
  throw RunError(fmt::format("the OpenGL driver cannot link {}: {}",
                             shape.empty() ? std::rbegin(stages)->file : shape, log.data()));
}

void Program::set(const char* name, double value) const {
  glUniform1f(uniform(name), static_cast<float>(value));
}

void Program::set(const char* name, double x, double y) const {
  glUniform2f(uniform(name), static_cast<float>(x), static_cast<float>(y));
}

void Program::set(const char* name, const Vec3& value) const {
  const auto rounded = vector_cast<float>(value);
  glUniform3f(uniform(name), rounded.x, rounded.y, rounded.z);
}

Texture::Texture(PictureSize size, GLint format) : size_(size) {
  bind(0);
  // WebGL wants these to suit the format, even with no contents.
  const GLenum channels = format == GL_R8 ? GL_RED : format == GL_RGB8 ? GL_RGB : GL_RGBA;
  const GLenum type = format == GL_RGBA32F || format == GL_RGBA16F ? GL_FLOAT : GL_UNSIGNED_BYTE;
  glTexImage2D(GL_TEXTURE_2D, 0, format, size.width, size.height, 0, channels, type, nullptr);
  if (glGetError() == GL_OUT_OF_MEMORY) {
    throw OutOfMemory(
        fmt::format("a picture of {}x{} does not fit in graphics memory", size.width, size.height));
  }
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

void Texture::bind(int unit) const {
  glActiveTexture(GL_TEXTURE0 + unit);
  glBindTexture(GL_TEXTURE_2D, name());
  glActiveTexture(GL_TEXTURE0);
}

Target::Target(PictureSize size, GLint format) : texture_(size, format) {
  const KeepFramebuffer keep;
  bind();
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture_.name(), 0);
  if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
    throw RunError(fmt::format("OpenGL cannot draw a picture of {}x{}", size.width, size.height));
  }
}

void Target::clear() const {
  bind();
  glClearColor(0, 0, 0, 0);
  glClear(GL_COLOR_BUFFER_BIT);
}

void Target::bind() const {
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.name());
  glViewport(0, 0, size().width, size().height);
}

void Cover::draw() const {
  glBindVertexArray(no_vertices_.name());
  glDrawArrays(GL_TRIANGLES, 0, 3);
}

// Half floats stop counting at 2,048, which the stars in a pixel of a galaxy's core exceed.
GLint format_for_sums() { return gl_info().adds_floats ? GL_RGBA32F : GL_RGBA16F; }

KeepFramebuffer::KeepFramebuffer() {
  glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &draw_);
  glGetIntegerv(GL_READ_FRAMEBUFFER_BINDING, &read_);
  glGetIntegerv(GL_VIEWPORT, viewport_.data());
}

KeepFramebuffer::~KeepFramebuffer() {
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, draw_);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, read_);
  glViewport(viewport_[0], viewport_[1], viewport_[2], viewport_[3]);
}

void allocate(const Buffer& buffer, std::size_t bytes, const void* contents, GLenum usage) {
  glBindBuffer(GL_ARRAY_BUFFER, buffer.name());
  glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(bytes), contents, usage);
  if (glGetError() == GL_OUT_OF_MEMORY) {
    throw OutOfMemory(fmt::format("the picture's {} do not fit in graphics memory",
                                  format_bytes(static_cast<double>(bytes))));
  }
}

}  // namespace gl
}  // namespace orrery
