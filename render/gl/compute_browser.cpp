#include <stdexcept>

#include "render/gl/compute.hpp"

namespace orrery::gl {
namespace {

[[noreturn]] void lacks_compute() { throw std::logic_error("WebGL has no compute shaders"); }

}  // namespace

std::size_t largest_storage() { return 0; }

Program compute_program(std::string_view /*file*/, std::string_view /*shape*/) { lacks_compute(); }
void bind_storage(GLuint /*binding*/, GLuint /*buffer*/, std::size_t /*first_byte*/,
                  std::size_t /*bytes*/) {
  lacks_compute();
}
void compute(std::size_t /*groups*/) { lacks_compute(); }
void await_storage() { lacks_compute(); }

}  // namespace orrery::gl
