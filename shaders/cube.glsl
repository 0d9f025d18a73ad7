// A periodic cube of points in a flat texture, and the bodies in it. Each layer of the cube is a
// tile, one texel wider and taller than the cube so that it can be filtered across its edges. A
// texel holds its own layer's value, and then that of the next.

// In these, `cube` is the number of points along an edge, and then that of tiles in a row.
ivec2 corner_of_tile(ivec2 cube, int layer) {
  return ivec2(layer % cube.y, layer / cube.y) * (cube.x + 1);
}

// The point that a texel stands for.
ivec3 point_of(ivec2 cube, ivec2 texel) {
  ivec2 tile = texel / (cube.x + 1);
  return ivec3(texel - tile * (cube.x + 1), tile.y * cube.y + tile.x) % cube.x;
}

// A place in sides of the cube, as points from 0 to just short of their number.
vec3 in_points(ivec2 cube, vec3 place) { return min(fract(place), 0.999999) * float(cube.x); }

float value_at(sampler2D values, ivec2 cube, vec3 place) {
  vec3 at = in_points(cube, place);
  vec2 texel = vec2(corner_of_tile(cube, int(at.z))) + at.xy + 0.5;
  vec2 layers = textureLod(values, texel / vec2(textureSize(values, 0)), 0.0).rg;
  return mix(layers.x, layers.y, fract(at.z));
}

// In sides of the box: `share` of the shortest way from an earlier position to a later one.
vec3 place_between(vec3 earlier, vec3 later, float share, float per_side) {
  vec3 way = (later - earlier) * per_side;
  return later * per_side - (1.0 - share) * (way - round(way));
}
