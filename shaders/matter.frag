#version 330 core
// From the light of a box's matter to screen colours. The mean density always looks the same, so
// that the picture grows brighter as structure forms, and twins can be compared.

#include "clouds.glsl"

in vec2 place;
uniform vec2 pixels;
uniform float gain;
uniform vec3 sky;
out vec4 pixel;

void main() {
  vec3 light = 2.3 * gain * light_at(ivec2(place * pixels));
  float level = max(max(light.r, light.g), max(light.b, 1e-20));
  float tone = 1.0 - exp2(-0.36 * log2(1.0 + level) * (1.0 + 0.06 * log2(1.0 + level)));
  vec3 hue = pow(light / level, vec3(mix(0.95, 0.5, tone * tone)));
  vec3 colour = tone * mix(hue, vec3(1.0), 0.8 * smoothstep(0.85, 1.0, tone));
  float dither = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5;
  pixel = vec4(sky + colour * (1.0 - sky) + dither * min(tone, 1.0 / 255.0), 1.0);
}
