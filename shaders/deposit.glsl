// The splat that shares a body among the eight points round it, by cloud-in-cell.

#include "cube.glsl"

uniform ivec2 cube;
uniform float per_side;
uniform float glide;
uniform float usual_size;

bool make_splat(out Splat splat) {
  vec3 at = in_points(cube, place_between(earlier, body.xyz, glide, per_side));
  float size = float(look.y) / usual_size, in_next_layer = fract(at.z);
  splat = Splat(vec2(corner_of_tile(cube, int(at.z))) + at.xy + 0.5, 1.0,
                vec3(1.0 - in_next_layer, in_next_layer, 0.0) * (size * size * size));
  return true;
}

float weight_at(vec2 offset) {
  vec2 near = max(1.0 - abs(offset), 0.0);
  return near.x * near.y;
}
