#version 330 core
// Moves the light of splat.comp into the target, and leaves zeros.

#include "sums.glsl"

out vec4 added;

void main() {
  int first = first_sum_of(ivec2(gl_FragCoord.xy));
  uvec3 counts = uvec3(sums[first], sums[first + 1], sums[first + 2]);
  if (counts == uvec3(0u)) discard;
  sums[first] = sums[first + 1] = sums[first + 2] = 0u;
  added = vec4(vec3(counts) * unit, 0.0);
}
