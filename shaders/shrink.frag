#version 330 core
// One level down the pyramid: the mean light, and in alpha the brightest spot, for the exposure.

in vec2 place;
uniform sampler2D finer;
uniform bool first;  // to a quarter of the size; the others halve it
out vec4 mean;

void main() {
  vec2 reach = (first ? 1.0 : 0.75) / vec2(textureSize(finer, 0));
  vec4 a = textureLod(finer, place + reach, 0.0);
  vec4 b = textureLod(finer, place - reach, 0.0);
  vec4 c = textureLod(finer, place + vec2(reach.x, -reach.y), 0.0);
  vec4 d = textureLod(finer, place - vec2(reach.x, -reach.y), 0.0);
  vec3 light = 0.25 * (a.rgb + b.rgb + c.rgb + d.rgb);
  float peak = first ? max(light.r, max(light.g, light.b)) : max(max(a.a, b.a), max(c.a, d.a));
  mean = vec4(light, peak);
}
