#pragma once

#include <array>
#include <cstdint>

#include "render/context.hpp"
#include "render/output/image.hpp"
#include "tests/support/testing.hpp"

namespace orrery::testing {

using Rgb = std::array<int, 3>;

/// A real OpenGL context, looking down z at the unit square with no text in the way.
struct Studio {
  static constexpr PictureSize size{320, 240};

  OffscreenContext context;
  Renderer renderer;
  Photographer photographer{size};
  Camera camera{.elevation = 90};
  Style style{.names = false, .legend = false, .scale_bar = false, .clock = false};
  Marks marks;

  /// Also checks that OpenGL has no error to report.
  Image take();
  /// The brightest pixel within one of where a point was last drawn.
  Rgb near(const Image& image, const Vec3& point) const;
};

Rgb pixel_at(const Image& image, int x, int y);
int brightness(const Rgb& pixel);
/// How many pixels of an area are clearly brighter than the sky.
int lit_pixels(const Image& image, const Area& area);
int lit_pixels(const Image& image);

/// Appends a seeded Gaussian blob in the x-y plane, as a component of its own.
void add_blob(State& state, std::size_t count, const Vec3& centre, double width,
              const Component& component = {"stars"});

/// A sun at the origin and a light planet on the unit circle, at one radian per unit of time.
State sun_and_planet(double time);

}  // namespace orrery::testing
