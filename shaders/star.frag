#version 330 core

#include "profile.glsl"

flat in vec4 light;
out vec4 added;

void main() { added = light * profile_at(2.0 * gl_PointCoord - 1.0); }
