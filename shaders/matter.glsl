// The splat of a box's body as a cloud that reaches its neighbours. The target holds the picture at
// several sizes, and each cloud goes to the one in which it is a few texels wide.

#include "body.glsl"
#include "cube.glsl"

uniform float side;
uniform float glide;
uniform vec3 middle;  // this and the next three are a Cutout
uniform vec3 half_extent;
uniform vec3 shift;
uniform bool ball;

uniform sampler2D fine, medium, coarse;  // densities over the mean
uniform ivec2 fine_cube, medium_cube, coarse_cube;
uniform float bodies_per_fine_point;
uniform vec2 densities;  // at the ends of the colour map

uniform float spacing;            // of the bodies, in the mean
uniform float reach;              // of a cloud at the mean density, in spacings
uniform float pixels_per_length;  // at the centre
uniform float depth;              // through which the mean density gives one unit of light
uniform float fewest_texels;      // in a cloud's radius, on all but the largest picture
uniform bool with_cores;  // some of a cloud's light is in a point, lest a few bodies look blurred
uniform bool cores;       // this pass draws those
uniform float core_radius;  // pixels
uniform vec2 pixels;
uniform vec2 corners[7];  // of the pictures, each half as large as the one before

// From the finest cube whose points have enough bodies here.
float density_at(vec3 place) {
  float density = value_at(coarse, coarse_cube, place);
  density = mix(density, value_at(medium, medium_cube, place),
                smoothstep(0.2, 1.5, 8.0 * bodies_per_fine_point * density));
  density = mix(density, value_at(fine, fine_cube, place),
                smoothstep(0.4, 3.0, bodies_per_fine_point * density));
  return max(density, 0.05);
}

// It falls softly, or bodies would flash as they come and go.
float share_within(vec3 offset) {
  if (ball) return 1.0 - smoothstep(0.35 * side, 0.5 * side, length(offset));
  vec3 soft = min(half_extent, 0.5 * spacing);
  vec3 shares = clamp((half_extent - abs(offset)) / (2.0 * soft) + 0.5, 0.0, 1.0);
  shares = max(shares, step(0.4999 * side, half_extent));
  return shares.x * shares.y * shares.z;
}

bool make_splat(out Splat splat) {
  vec3 place = place_between(earlier, body.xyz, glide, 1.0 / side);
  vec3 offset = place + (shift - middle) / side;
  offset = side * (offset - round(offset));
  vec4 clip = in_clip_space(middle + offset);
  float share = share_within(offset);
  if (share <= 0.0 || clip.z < -clip.w || !is_shown()) return false;

  float density = density_at(place);
  float size = float(look.y) / usual_size;
  float magnified = pixels_per_length / clip.w;
  float radius = max(1.0, reach * spacing * magnified * size * pow(density, -0.4));
  // The lattice of a young box must not show.
  float in_core = with_cores ? 0.3 * smoothstep(1.2, 4.0, density) : 0.0;
  share *= cores ? in_core : 1.0 - in_core;
  if (share <= 0.0) return false;
  if (cores) radius = clamp(0.1 * radius, core_radius, 2.0 * core_radius);
  int level = clamp(int(floor(log2(radius / fewest_texels))), 0, 6);
  float shrunk = exp2(-float(level));
  radius = min(radius * shrunk, 2.0 * fewest_texels);
  vec2 at = (0.5 + 0.5 * clip.xy / clip.w) * pixels * shrunk;
  if (any(lessThan(at, vec2(-radius))) || any(greaterThan(at, pixels * shrunk + radius)))
    return false;

  float volume = share * pow(size * spacing, 3.0);
  float column = volume * pow(magnified * shrunk / radius, 2.0) / area_under_profile;
  float by_density = log(density / densities.x) / log(densities.y / densities.x);
  // Dense matter shines more, or the voids before and behind a filament would drown it.
  vec3 light = body_colour(by_density) * (column / depth * pow(min(density, 8.0), 0.4));
  splat = Splat(corners[level] + at, radius, light);
  return true;
}

float weight_at(vec2 offset) { return profile_at(offset); }
