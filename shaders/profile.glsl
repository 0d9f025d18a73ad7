// How the light of a star or a cloud falls off, at an offset in radii from its centre.
float profile_at(vec2 offset) {
  float height = max(1.0 - dot(offset, offset), 0.0);
  return height * height;
}

const float area_under_profile = 3.14159265 / 3.0;  // in square radii
