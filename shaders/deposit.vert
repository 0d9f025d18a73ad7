#version 330 core
// Shares a body among the eight points round it, by cloud-in-cell, with a sprite of four texels.

#include "cube.glsl"

layout(location = 0) in vec4 body;
layout(location = 1) in uvec4 look;
layout(location = 2) in vec3 earlier;

uniform ivec2 cube;
uniform vec2 texels;
uniform float per_side;
uniform float glide;
uniform float usual_size;

flat out vec4 cloud;  // the body's place in texels, its share in the next layer, and its weight

void main() {
  vec3 at = in_points(cube, place_between(earlier, body.xyz, glide, per_side));
  vec2 texel = vec2(corner_of_tile(cube, int(at.z))) + at.xy;
  float size = float(look.y) / usual_size;
  cloud = vec4(texel + 0.5, fract(at.z), size * size * size);
  gl_PointSize = 2.0;
  gl_Position = vec4(2.0 * (floor(texel) + 1.0) / texels - 1.0, 0.0, 1.0);
}
