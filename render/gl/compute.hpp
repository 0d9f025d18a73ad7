#pragma once

// Compute shaders, which most desktop drivers offer beyond OpenGL 3.3, and WebGL does not.

#include "render/gl/objects.hpp"

namespace orrery::gl {

/// The most bytes that a shader can take from one buffer, or 0 if the driver has no compute
/// shaders.
std::size_t largest_storage();

// The rest is only for a driver that has them.

Program compute_program(std::string_view file, std::string_view shape);
void bind_storage(GLuint binding, GLuint buffer, std::size_t first_byte, std::size_t bytes);
/// Runs so many groups of the program in use.
void compute(std::size_t groups);
/// Makes later shaders see what earlier ones have stored.
void await_storage();

}  // namespace orrery::gl
