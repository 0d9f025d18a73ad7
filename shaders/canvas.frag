#version 330 core
// Text, lines and discs with smooth edges. Ink is premultiplied: with no alpha it adds light.

in vec2 within;
in vec4 ink;
flat in vec2 shape;  // its kind, as in Canvas::Shape, and its radius in pixels
flat in vec3 extra;
uniform sampler2D glyphs;
out vec4 pixel;

const int glyph = 0, line = 1, ring = 2, halo = 3, sun = 4, sphere = 5;

void main() {
  int kind = int(shape.x);
  float radius = shape.y;
  float from_centre = length(within);
  float cover = clamp(radius + 0.5 - from_centre, 0.0, 1.0);
  float out_to_rim = min(from_centre / radius, 1.0);
  float facing = sqrt(1.0 - out_to_rim * out_to_rim);
  vec3 colour = ink.rgb;

  if (kind == glyph) {
    cover = sqrt(texelFetch(glyphs, ivec2(within), 0).r);
    cover *= 0.5 + 0.5 * cover;
  } else if (kind == ring) {
    cover = clamp(extra.x + 0.5 - abs(from_centre - radius), 0.0, 1.0);
  } else if (kind == halo) {
    float fade = 1.0 - out_to_rim * out_to_rim;
    cover = fade * fade * fade / (1.0 + 70.0 * out_to_rim * out_to_rim);
  } else if (kind == sun) {
    colour = mix(colour, vec3(ink.a), 0.85 * facing * facing);
  } else if (kind == sphere) {
    float day = dot(vec3(within / radius, facing), extra);
    colour *= 0.25 + 0.85 * smoothstep(-0.25, 0.85, day);
  }
  pixel = vec4(colour, ink.a) * cover;
}
