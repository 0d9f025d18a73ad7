#version 330 core

layout(location = 0) in vec4 corner;  // pixels from the picture's top left; place within the shape
layout(location = 1) in vec4 corner_ink;
layout(location = 2) in vec2 corner_shape;
layout(location = 3) in vec3 corner_extra;

uniform vec2 picture_size;

out vec2 within;
out vec4 ink;
flat out vec2 shape;
flat out vec3 extra;

void main() {
  within = corner.zw;
  ink = corner_ink;
  shape = corner_shape;
  extra = corner_extra;
  gl_Position = vec4((2.0 * corner.xy / picture_size - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
