#version 330 core
// From what was deposited to the density over its mean. A point's share lies in two tiles, and at
// the cube's faces on both sides of them.

#include "cube.glsl"

uniform sampler2D deposited;
uniform ivec2 cube;
uniform float per_mean;
out vec4 densities;

vec2 in_tile(ivec2 point, int layer) {
  ivec2 texel = corner_of_tile(cube, (layer + cube.x) % cube.x) + point;
  vec2 sum = texelFetch(deposited, texel, 0).rg;
  if (point.x == 0) sum += texelFetch(deposited, texel + ivec2(cube.x, 0), 0).rg;
  if (point.y == 0) sum += texelFetch(deposited, texel + ivec2(0, cube.x), 0).rg;
  if (point == ivec2(0)) sum += texelFetch(deposited, texel + cube.x, 0).rg;
  return sum;
}

void main() {
  ivec3 point = point_of(cube, ivec2(gl_FragCoord.xy));
  vec2 sums = in_tile(point.xy, point.z) +
              vec2(in_tile(point.xy, point.z - 1).g, in_tile(point.xy, point.z + 1).r);
  densities = vec4(min(sums * per_mean, 6e4), 0.0, 0.0);  // which half floats can hold
}
