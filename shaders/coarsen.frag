#version 330 core
// The density on a cube of half as many points along each edge.

#include "cube.glsl"

uniform sampler2D finer;
uniform ivec2 finer_cube;
uniform ivec2 cube;
out vec4 densities;

float mean_about(ivec3 point) {
  float sum = 0.0;
  for (int corner = 0; corner < 8; ++corner) {
    vec3 offset = 0.5 * vec3(corner & 1, (corner >> 1) & 1, corner >> 2) - 0.25;
    sum += value_at(finer, finer_cube, (vec3(point) + offset) / float(cube.x));
  }
  return sum / 8.0;
}

void main() {
  ivec3 point = point_of(cube, ivec2(gl_FragCoord.xy));
  densities = vec4(mean_about(point), mean_about(point + ivec3(0, 0, 1)), 0.0, 0.0);
}
