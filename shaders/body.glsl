// What the sprites of stars and of a box's matter have in common. A `body` is a position and a
// speed. Its `look` is a component, a size, and the place of its mass on the colour map.

#include "profile.glsl"

uniform mat4 to_clip;
uniform vec3 centre;
uniform float per_radius;
uniform float usual_size;
uniform int colour_by;  // component, speed, mass, density
uniform vec2 speeds;
uniform sampler2D colours;

vec4 in_clip_space(vec3 position) { return to_clip * vec4((position - centre) * per_radius, 1.0); }

bool is_shown() { return look.y > 0u && texelFetch(colours, ivec2(look.x, 0), 0).a > 0.0; }

// `by_density` is the place of its density on the colour map.
vec3 body_colour(float by_density) {
  if (colour_by == 0) return texelFetch(colours, ivec2(look.x, 0), 0).rgb;
  float place = colour_by == 1 ? (body.w - speeds.x) / (speeds.y - speeds.x) : by_density;
  int column = colour_by == 2 ? int(look.z) : int(255.0 * clamp(place, 0.0, 1.0));
  return texelFetch(colours, ivec2(column, 1), 0).rgb;
}
