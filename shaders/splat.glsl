// A splat is a small patch of light that one body adds to a target. Its shape is a file with two
// functions, which may read `body`, `look` and the `earlier` position:
//
//   bool make_splat(out Splat splat)   false if the body adds nothing
//   float weight_at(vec2 offset)       in radii from the centre

struct Splat {
  vec2 centre;  // in texels, as is the radius
  float radius;
  vec3 light;
};

#include "SHAPE"
