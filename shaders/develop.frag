#version 330 core
// From light to screen colours. As in astronomers' pictures the curve is logarithmic and acts on
// brightness alone, so that faint tails and bright cores both show and keep their hue. Single stars
// are laid on afterwards: the curve would flatten them into pellets.

in vec2 place;
uniform sampler2D stars;
uniform sampler2D glow;
uniform float smoothing;    // 0 takes the light as it fell
uniform float gain;         // one over the knee
uniform float per_stop;     // brings the brightest core to 1
uniform float sprite_area;  // pixels over which a usual star's light is spread
uniform float star_gain;
uniform vec3 sky;
out vec4 pixel;

float largest(vec3 colour) { return max(max(colour.r, colour.g), max(colour.b, 1e-20)); }

vec3 toned(vec3 light) {
  float level = largest(light);
  float tone = log2(1.0 + gain * level) * per_stop;
  tone = 1.0 - exp2(-tone * (1.8 + 3.4 * tone * tone));  // white is neared, never clipped
  vec3 hue = light / level;
  hue = mix(hue, sqrt(hue), min(0.35 + tone, 1.0));  // faint light keeps more of its colour
  float bleach = tone * tone;
  return tone * mix(hue, vec3(1.0), 0.9 * bleach * bleach * bleach);
}

void main() {
  vec4 sharp = texelFetch(stars, ivec2(place * vec2(textureSize(stars, 0))), 0);
  vec3 soft = textureLod(glow, place, 0.0).rgb;
  float overlap = largest(soft) * sprite_area;  // how many sprites cover a pixel here
  float share = smoothing * (1.0 - 0.6 * overlap / (overlap + 12.0));
  vec3 colour = toned(mix(sharp.rgb, soft, share));

  if (sharp.a > 0.0) {
    vec3 sparkling = sharp.rgb * (sharp.a / (sharp.r + sharp.g + sharp.b + 1e-20));
    float level = largest(sparkling);
    float excess =
        star_gain * max(level * sprite_area - 0.8 * overlap, 0.0) / (1.0 + 0.7 * overlap);
    vec3 star = 1.0 - exp2(-excess * sqrt(sparkling / level));
    colour += star * max(0.96 - colour, 0.0);
  }

  float dither = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5;
  pixel = vec4(sky + colour * (1.0 - sky) + dither * min(largest(colour), 1.0 / 255.0), 1.0);
}
