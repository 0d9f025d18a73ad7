#version 330 core

// Only the shape's other function reads these.
vec4 body;
uvec4 look;
vec3 earlier;

#include "splat.glsl"

flat in vec3 disc;
flat in vec3 light;
out vec4 added;

void main() { added = vec4(light * weight_at((gl_FragCoord.xy - disc.xy) / disc.z), 0.0); }
