#include "render/camera.hpp"

#include "tests/support/testing.hpp"

namespace orrery::testing {
namespace {

constexpr Area picture{0, 0, 800, 600};

Pixel seen(const Camera& camera, const Vec3& point) {
  return Lens(camera, {}, picture).project(point).value();
}

}  // namespace

TEST_CASE("looking down z puts x to the right and the radius at the top edge") {
  const Camera camera{.radius = 2, .elevation = 90};
  CHECK(seen(camera, {1, 0, 0}).x == doctest::Approx(550));
  CHECK(seen(camera, {0, 2, 0}).y == doctest::Approx(0));
  CHECK_FALSE(Lens(camera, {}, picture).project({0, 0, 9}).has_value());
}

TEST_CASE("unprojecting undoes projecting at any scale") {
  for (const double scale : {1e-3, 1.0, 1e20}) {
    const Camera camera{Vec3{3, -2, 1} * scale, scale, 40, 25};
    const Lens lens(camera, {}, picture);
    const Pixel back = lens.project(lens.unproject({100, 450})).value();
    CHECK(back.x == doctest::Approx(100));
    CHECK(back.y == doctest::Approx(450));
    const Vec3 point = Vec3{3.3, -1.6, 1} * scale;
    const Vec3 found =
        lens.unproject(lens.project(point).value(), camera.centre, {0, 0, 1}).value();
    CHECK(norm(found - point) < 1e-12 * scale);
  }
}

TEST_CASE("a plane seen edge-on has no point under a pixel") {
  CHECK_FALSE(Lens({.elevation = 0}, {}, picture).unproject({400, 300}, {}, {0, 0, 1}).has_value());
}

TEST_CASE("panning keeps the scene under the pointer") {
  Camera camera{.radius = 5, .azimuth = 70, .elevation = 30};
  camera.pan({30, -20}, picture.height);
  CHECK(seen(camera, {}).x == doctest::Approx(430));
  CHECK(seen(camera, {}).y == doctest::Approx(280));
}

TEST_CASE("orbiting drags the near side along and stops at the pole") {
  Camera camera{.elevation = 0};
  camera.orbit({20, 20}, picture.height);
  CHECK(seen(camera, {0, -0.5, 0}).x > 400);
  CHECK(seen(camera, {0, -0.5, 0}).y > 300);
  camera.orbit({0, 1e4}, picture.height);
  CHECK(camera.elevation == 90);
}

TEST_CASE("zooming stays within what can be drawn") {
  Camera camera;
  camera.zoom(1);
  CHECK(camera.radius < 1);
  camera.zoom(1e6);
  CHECK(camera.radius == Camera::smallest_radius);
}

TEST_CASE("a camera survives a trip through a view") {
  View view;
  store(Camera{{1, 2, 3}, 4, 5, 6, 7}, view);
  const Camera camera = camera_from(view);
  CHECK(camera.centre == Vec3{1, 2, 3});
  CHECK(std::array{camera.radius, camera.azimuth, camera.elevation} == std::array{4.0, 5.0, 6.0});
  CHECK(camera.follow == 7U);
}

}  // namespace orrery::testing
