#version 330 core
// Adds up the splats of some of the bodies, with a thread for each.

#extension GL_ARB_compute_shader : require
#include "sums.glsl"

layout(local_size_x = 256) in;
layout(std430, binding = 1) readonly buffer Bodies { vec4 bodies[]; };
layout(std430, binding = 2) readonly buffer Looks { uint looks[]; };
layout(std430, binding = 3) readonly buffer EarlierBodies { vec4 earlier_bodies[]; };

uniform int count;

vec4 body;
uvec4 look;
vec3 earlier;

#include "splat.glsl"

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i >= uint(count)) return;
  body = bodies[i];
  look = (uvec4(looks[i]) >> uvec4(0, 8, 16, 24)) & 255u;
  earlier = earlier_bodies[i].xyz;
  Splat splat;
  if (!make_splat(splat)) return;
  // So much light is white already, and leaves the sums room.
  float strongest = max(splat.light.r, max(splat.light.g, splat.light.b));
  splat.light /= max(1.0, strongest / (unit * 16777216.0));
  ivec2 low = max(ivec2(ceil(splat.centre - splat.radius - 0.5)), 0);
  ivec2 high = min(ivec2(floor(splat.centre + splat.radius - 0.5)), texels - 1);
  // Each body rounds in its own way, so that light far below one count still adds up.
  float dither = float((i * 2654435769u) >> 12) / 1048576.0;
  for (int y = low.y; y <= high.y; ++y) {
    for (int x = low.x; x <= high.x; ++x) {
      float weight = weight_at((vec2(x, y) + 0.5 - splat.centre) / splat.radius);
      uvec3 counts = uvec3(splat.light * (weight / unit) + dither);
      int first = first_sum_of(ivec2(x, y));
      if (counts.r > 0u) atomicAdd(sums[first], counts.r);
      if (counts.g > 0u) atomicAdd(sums[first + 1], counts.g);
      if (counts.b > 0u) atomicAdd(sums[first + 2], counts.b);
    }
  }
}
