#include "sim/source.hpp"

#include "sim/error.hpp"

namespace orrery {

Scene load_source(const Source& source) {
  throw InputError(source.name + " is not a built-in scene");
}

}  // namespace orrery
