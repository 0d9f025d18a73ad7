#version 330 core

flat in vec4 light;
out vec4 added;

void main() {
  vec2 offset = 2.0 * gl_PointCoord - 1.0;
  float profile = max(1.0 - dot(offset, offset), 0.0);
  added = light * (profile * profile);
}
