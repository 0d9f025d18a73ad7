#version 330 core
// From light to screen colours. As in astronomers' pictures the curve is logarithmic and acts on
// brightness alone, so that faint tails and bright cores both show and keep their hue.

in vec2 place;
uniform sampler2D stars;
uniform sampler2D glow;
uniform float glow_share;
uniform float gain;      // one over the knee
uniform float per_stop;  // brings the brightest core to 1
uniform vec3 sky;
out vec4 pixel;

void main() {
  vec4 sharp = texelFetch(stars, ivec2(place * vec2(textureSize(stars, 0))), 0);
  vec3 soft = textureLod(glow, place, 0.0).rgb;
  vec3 sparkling = sharp.rgb * (sharp.a / (sharp.r + sharp.g + sharp.b + 1e-20));
  vec3 light = gain * mix(sparkling, soft, glow_share);

  float level = max(max(light.r, light.g), max(light.b, 1e-20));
  float tone = log2(1.0 + level) * per_stop;
  tone = 1.0 - exp2(-tone * (1.9 + 2.2 * tone));  // a shoulder: white is neared, never clipped
  vec3 hue = sqrt(light / level);
  float bleach = tone * tone;
  vec3 colour = tone * mix(hue, vec3(1.0), 0.75 * bleach * bleach * bleach);

  float dither = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5;
  pixel = vec4(sky + colour * (1.0 - sky) + dither * min(tone, 1.0 / 255.0), 1.0);
}
