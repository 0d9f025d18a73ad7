// The light of splat.comp: three integers for each texel.

#extension GL_ARB_shader_storage_buffer_object : require
#extension GL_ARB_shading_language_420pack : require

layout(std430, binding = 0) buffer Sums { uint sums[]; };

uniform ivec2 texels;
uniform float unit;  // the light of one count

int first_sum_of(ivec2 texel) { return 3 * (texel.y * texels.x + texel.x); }
