#include <algorithm>

#include "sim/model/box.hpp"
#include "tests/render/studio.hpp"

namespace orrery::testing {
namespace {

/// A box of side 10 with an even lattice, seen along z.
struct BoxStudio : Studio {
  BoxStudio() {
    camera = {.centre = {5, 5, 5}, .radius = 6, .elevation = 90};
    style.colour_by = ColourBy::density;
    fill(16);
  }

  void fill(int side) {
    state = {.time = universe_of(settings.cosmology).at_scale(1).time};
    for (int i = 0; i < side * side * side; ++i) {
      const Vector3<int> point{i % side, i / side % side, i / (side * side)};
      state.add(1, vector_cast<double>(point) * (10.0 / side), {});
    }
  }

  void add_halo(const Vec3& centre) {
    for (int i = 0; i < 125; ++i) {
      const Vector3<int> point{i % 5 - 2, i / 5 % 5 - 2, i / 25 - 2};
      state.add(1, centre + vector_cast<double>(point) * 0.05, {});
    }
  }

  Image show() {
    renderer.set_bodies(state);
    renderer.set_box(settings);
    return take();
  }

  bool has_halo_at(const Image& image, const Vec3& point) const {
    const Rgb pixel = near(image, point);
    return pixel[0] > 150 && pixel[0] >= pixel[2];
  }

  Settings settings{.box = 10};
  State state;
};

}  // namespace

TEST_CASE_FIXTURE(BoxStudio, "even matter is a smooth blue of one brightness with any lattice") {
  std::vector<int> levels;
  for (const int side : {12, 21, 48}) {
    fill(side);
    const Image image = show();
    for (int x = 130; x < 190; ++x) {
      const Rgb pixel = pixel_at(image, x, 113);
      CHECK(pixel[2] > 2 * pixel[0]);
      levels.push_back(pixel[2]);
    }
  }
  const auto [darkest, brightest] = std::ranges::minmax(levels);
  CHECK(darkest > 20);
  CHECK(brightest < 1.2 * darkest);
}

TEST_CASE_FIXTURE(BoxStudio, "a halo is warm and bright, even across the box's edge") {
  add_halo({3, 7, 5});
  add_halo({0, 3, 5});
  const Image image = show();
  for (const Vec3& halo : {Vec3{3, 7, 5}, {0.05, 3, 5}, {9.95, 3, 5}})
    CHECK(has_halo_at(image, halo));
  CHECK_FALSE(has_halo_at(image, {7, 7, 5}));
}

TEST_CASE_FIXTURE(BoxStudio, "a slice shows only its layer, which a flight moves round the box") {
  add_halo({3, 5, 5});
  add_halo({7, 5, 8});
  camera.box = {.slice = 2, .flight = 1};
  Image image = show();
  CHECK(has_halo_at(image, {3, 5, 5}));
  CHECK_FALSE(has_halo_at(image, {7, 5, 8}));
  camera.fly(7);  // down z, and in again at the top
  image = take();
  CHECK_FALSE(has_halo_at(image, {3, 5, 5}));
  CHECK(has_halo_at(image, {7, 5, 5}));
  const std::size_t clicked = renderer.body_at(*renderer.lens().project({7, 5, 5}), 2).value();
  CHECK(norm(state.position[clicked] - Vec3{7, 5, 8}) < 0.2);
}

TEST_CASE_FIXTURE(BoxStudio, "a flight nears what lies ahead, and meets it again a box later") {
  add_halo({6, 5, 5});
  camera.box.flight = 1;
  CHECK(has_halo_at(show(), {6, 5, 5}));
  for (const double seconds : {2, 10}) {
    camera.fly(seconds);
    const Image image = take();
    CHECK(has_halo_at(image, {6, 5, 7}));
    CHECK_FALSE(has_halo_at(image, {6, 5, 3}));
  }
}

TEST_CASE_FIXTURE(BoxStudio, "an expanding box has a quarter of its area at half its scale") {
  camera.radius = 40;
  camera.box.expanding = true;
  const double today = lit_pixels(show());
  const double unit = renderer.lens().pixels_per_length();
  state.time = universe_of(settings.cosmology).at_scale(0.5).time;
  CHECK(std::abs(lit_pixels(show()) / today - 0.25) < 0.06);
  CHECK(renderer.lens().pixels_per_length() == doctest::Approx(unit / 2));
  camera.box.expanding = false;
  CHECK(lit_pixels(take()) == today);
}

TEST_CASE_FIXTURE(BoxStudio, "bodies glide between frames by the shortest way") {
  const std::size_t first = state.size();
  add_halo({1, 5, 5});
  show();
  for (std::size_t i = first; i < state.size(); ++i) state.position[i].x += 6;
  renderer.keep_frame();
  renderer.show(state);
  renderer.set_glide(0.5);
  CHECK(has_halo_at(take(), {9, 5, 5}));
  renderer.set_glide(1);
  CHECK(has_halo_at(take(), {7, 5, 5}));
}

}  // namespace orrery::testing
