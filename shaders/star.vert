#version 330 core
// Places one body's sprite. A usual star gives one unit of light, however large its sprite.

layout(location = 0) in vec4 body;   // position, speed
layout(location = 1) in uvec4 look;  // component, size, place of its mass on the colour map

uniform mat4 to_clip;
uniform vec3 centre;
uniform float per_radius;
uniform float usual_radius;  // pixels
uniform float usual_size;
uniform int colour_by;  // component, speed, mass
uniform vec2 speeds;
uniform sampler2D colours;

flat out vec4 light;  // alpha: its brightness as a single star, which varies as real stars' does

float random(uint seed) {
  seed = (seed ^ (seed >> 15)) * 2654435761u;
  seed = (seed ^ (seed >> 13)) * 2246822519u;
  return float((seed ^ (seed >> 16)) & 0xffffu) / 65535.0;
}

void main() {
  vec4 colour = texelFetch(colours, ivec2(look.x, 0), 0);
  bool shown = colour.a > 0.0 && look.y > 0u;
  if (colour_by != 0) {
    float by_speed = clamp((body.w - speeds.x) / (speeds.y - speeds.x), 0.0, 1.0);
    colour = texelFetch(colours, ivec2(colour_by == 1 ? int(255.0 * by_speed) : int(look.z), 1), 0);
  }

  vec4 clip = to_clip * vec4((body.xyz - centre) * per_radius, 1.0);
  float size = float(look.y) / usual_size * clamp(1.0 / clip.w, 0.7, 1.6);
  float sparkle = 0.42 * pow(0.003 + random(uint(gl_VertexID) + 1u), -0.65);
  float radius = max(1.0, usual_radius * size * (0.92 + 0.08 * min(sparkle, 7.0)));

  const float area_under_profile = 3.14159265 / 3.0;
  vec3 peak = colour.rgb * (size * size / (area_under_profile * radius * radius));
  light = vec4(peak, sparkle * (peak.r + peak.g + peak.b));
  gl_PointSize = 2.0 * radius;
  gl_Position = shown ? clip : vec4(0.0, 0.0, 2.0, 1.0);
}
