// The light of one of the pictures of matter.glsl, with that of all the smaller ones.

uniform sampler2D clouds;
uniform ivec2 corner;       // of this picture among the clouds
uniform sampler2D smaller;  // their sum
uniform bool smallest;

vec3 light_at(ivec2 texel) {
  vec3 light = texelFetch(clouds, corner + texel, 0).rgb;
  vec2 within = (vec2(texel) + 0.5) / vec2(2 * textureSize(smaller, 0));
  if (!smallest) light += textureLod(smaller, within, 0.0).rgb;
  return min(light, 6e4);  // which half floats can hold
}
