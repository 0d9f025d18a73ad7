#version 330 core

flat in vec4 cloud;
out vec4 added;

void main() {
  vec2 near = 1.0 - abs(gl_FragCoord.xy - cloud.xy);
  added = vec4(vec2(1.0 - cloud.z, cloud.z) * (near.x * near.y * cloud.w), 0.0, 0.0);
}
