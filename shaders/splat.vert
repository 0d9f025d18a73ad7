#version 330 core
// Draws a splat as a point.

layout(location = 0) in vec4 body;
layout(location = 1) in uvec4 look;
layout(location = 2) in vec3 earlier;

#include "splat.glsl"

uniform ivec2 texels;

flat out vec3 disc;
flat out vec3 light;

void main() {
  Splat splat;
  if (!make_splat(splat)) splat = Splat(vec2(-8.0), 1.0, vec3(0.0));
  disc = vec3(splat.centre, splat.radius);
  light = splat.light;
  gl_PointSize = ceil(2.0 * splat.radius);
  gl_Position = vec4(2.0 * splat.centre / vec2(texels) - 1.0, 0.0, 1.0);
}
