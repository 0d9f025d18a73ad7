#version 330 core
// Places one body's sprite. A usual star gives one unit of light, however large its sprite.

layout(location = 0) in vec4 body;
layout(location = 1) in uvec4 look;

#include "body.glsl"

uniform float usual_radius;  // pixels

flat out vec4 light;  // alpha: its brightness as a single star, which varies as real stars' does

float random(uint seed) {
  seed = (seed ^ (seed >> 15)) * 2654435761u;
  seed = (seed ^ (seed >> 13)) * 2246822519u;
  return float((seed ^ (seed >> 16)) & 0xffffu) / 65535.0;
}

void main() {
  vec4 clip = in_clip_space(body.xyz);
  float size = float(look.y) / usual_size * clamp(1.0 / clip.w, 0.7, 1.6);
  float sparkle = 0.42 * pow(0.003 + random(uint(gl_VertexID) + 1u), -0.65);
  float radius = max(1.0, usual_radius * size * (0.92 + 0.08 * min(sparkle, 7.0)));

  vec3 peak = body_colour(0.0) * (size * size / (area_under_profile * radius * radius));
  light = vec4(peak, sparkle * (peak.r + peak.g + peak.b));
  gl_PointSize = 2.0 * radius;
  gl_Position = is_shown() ? clip : vec4(0.0, 0.0, 2.0, 1.0);
}
