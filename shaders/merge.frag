#version 330 core

#include "clouds.glsl"

out vec4 sum;

void main() { sum = vec4(light_at(ivec2(gl_FragCoord.xy)), 0.0); }
