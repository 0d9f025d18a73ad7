#version 330 core
// One level up the pyramid. Where this level holds enough stars to be smooth it is kept; elsewhere
// the coarser one shows through. A little always does, and that is the bloom round bright cores.

in vec2 place;
uniform sampler2D mean;
uniform sampler2D coarser;
uniform float pixels_per_texel;
out vec4 glow;

vec4 blurred(sampler2D image, float texels) {
  vec2 reach = texels / vec2(textureSize(image, 0));
  return 0.25 * (textureLod(image, place + reach, 0.0) + textureLod(image, place - reach, 0.0) +
                 textureLod(image, place + vec2(reach.x, -reach.y), 0.0) +
                 textureLod(image, place - vec2(reach.x, -reach.y), 0.0));
}

void main() {
  vec4 here = blurred(mean, 0.5);
  vec3 around = blurred(coarser, 0.5).rgb;
  float stars = max(around.r, max(around.g, around.b)) * pixels_per_texel;
  float trust = 0.88 * stars / (stars + 2.0 + 100.0 / pixels_per_texel);
  glow = vec4(mix(around, here.rgb, trust), textureLod(mean, place, 0.0).a);
}
