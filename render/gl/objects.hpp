#pragma once

#include <epoxy/gl.h>

#include <array>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string_view>
#include <utility>

#include "render/camera.hpp"

namespace orrery::gl {

enum class Kind : std::uint8_t { buffer, vertex_array, texture, framebuffer, program };

GLuint create(Kind kind);
void destroy(Kind kind, GLuint name);

template <Kind kind>
class Object {
 public:
  Object() : name_(create(kind)) {}
  ~Object() { destroy(kind, name_); }
  Object(Object&& other) noexcept : name_(std::exchange(other.name_, 0)) {}
  Object& operator=(Object&& other) noexcept {
    std::swap(name_, other.name_);
    return *this;
  }

  GLuint name() const { return name_; }

 private:
  GLuint name_;
};

using Buffer = Object<Kind::buffer>;
using VertexArray = Object<Kind::vertex_array>;

/// Files of shaders/, linked. Where one includes "SHAPE", it gets the file `shape`.
class Program {
 public:
  struct Stage {
    GLenum kind;
    std::string_view file;
  };

  explicit Program(std::initializer_list<Stage> stages, std::string_view shape = {});
  Program(std::string_view vertex_file, std::string_view fragment_file, std::string_view shape = {})
      : Program({{GL_VERTEX_SHADER, vertex_file}, {GL_FRAGMENT_SHADER, fragment_file}}, shape) {}

  void use() const { glUseProgram(program_.name()); }
  GLint uniform(const char* name) const { return glGetUniformLocation(program_.name(), name); }

  // Of the program in use.
  void set(const char* name, int value) const { glUniform1i(uniform(name), value); }
  void set_integers(const char* name, int x, int y) const { glUniform2i(uniform(name), x, y); }
  void set(const char* name, double value) const;
  void set(const char* name, double x, double y) const;
  void set(const char* name, const Vec3& value) const;

 private:
  Object<Kind::program> program_;
};

/// Filtered linearly and clamped to its edge.
class Texture {
 public:
  /// Its contents are undefined. Throws OutOfMemory.
  Texture(PictureSize size, GLint format);

  void bind(int unit) const;
  GLuint name() const { return texture_.name(); }
  PictureSize size() const { return size_; }

 private:
  Object<Kind::texture> texture_;
  PictureSize size_;
};

/// A texture to draw into.
class Target {
 public:
  Target(PictureSize size, GLint format);

  /// For drawing and reading, with the viewport covering it.
  void bind() const;
  /// Binds it, and fills it with zeros.
  void clear() const;
  const Texture& texture() const { return texture_; }
  PictureSize size() const { return texture_.size(); }

 private:
  Texture texture_;
  Object<Kind::framebuffer> framebuffer_;
};

/// Runs the program in use, whose vertex shader is cover.vert, for each pixel of the viewport.
class Cover {
 public:
  void draw() const;

 private:
  VertexArray no_vertices_;
};

/// The most precise format of textures in which this driver can add.
GLint format_for_sums();

/// Tells, without waiting, whether the GPU has done all that it was given before.
class Fence {
 public:
  Fence() : sync_(glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0)) {}

  bool passed() const {
    return glClientWaitSync(sync_.get(), GL_SYNC_FLUSH_COMMANDS_BIT, 0) != GL_TIMEOUT_EXPIRED;
  }

 private:
  struct Delete {
    void operator()(GLsync sync) const { glDeleteSync(sync); }
  };
  std::unique_ptr<std::remove_pointer_t<GLsync>, Delete> sync_;
};

/// Puts the caller's framebuffers and viewport back.
class KeepFramebuffer {
 public:
  KeepFramebuffer();
  ~KeepFramebuffer();
  KeepFramebuffer(const KeepFramebuffer&) = delete;
  KeepFramebuffer& operator=(const KeepFramebuffer&) = delete;

 private:
  GLint draw_ = 0, read_ = 0;
  std::array<GLint, 4> viewport_{};
};

/// Gives a buffer new storage, and leaves it bound to GL_ARRAY_BUFFER. Throws OutOfMemory.
void allocate(const Buffer& buffer, std::size_t bytes, const void* contents, GLenum usage);

}  // namespace orrery::gl
