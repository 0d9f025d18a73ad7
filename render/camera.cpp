#include "render/camera.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "sim/analysis/plane.hpp"
#include "sim/model/box.hpp"

namespace orrery {
namespace {

/// Right, up and toward the eye, within the camera's anchor.
Axes bearing(const Camera& camera) {
  const double azimuth = camera.azimuth * std::numbers::pi / 180;
  const double elevation = camera.elevation * std::numbers::pi / 180;
  const Vec3 right{std::cos(azimuth), std::sin(azimuth), 0};
  const Vec3 ahead{-right.y, right.x, 0};
  const Vec3 up = ahead * std::sin(elevation) + Vec3{0, 0, std::cos(elevation)};
  const Plane plane(camera.corotate ? z_axis : camera.pole);
  return {camera.centre, plane.world(right), plane.world(up), plane.world(cross(right, up))};
}

}  // namespace

void Camera::orbit(Pixel drag, double height) {
  const double degrees_per_pixel = 180 / std::max(height, 1.0);
  azimuth = std::remainder(azimuth - drag.x * degrees_per_pixel, 360);
  elevation = std::clamp(elevation + drag.y * degrees_per_pixel, -90.0, 90.0);
}

void Camera::pan(Pixel drag, double height) {
  centre = bearing(*this).world(Vec3{-drag.x, drag.y, 0} * (2 * radius / std::max(height, 1.0)));
}

void Camera::zoom(double notches) {
  radius = std::clamp(radius * std::pow(0.87, notches), smallest_radius, largest_radius);
}

void Camera::fly(double seconds) { flown -= bearing(*this).z * (box.flight * seconds); }

void Camera::centre_on(std::optional<std::size_t> body) {
  follow = body;
  follow_centre_of_mass = !body;
  centre = {};
}

Camera camera_from(const View& view) {
  return {.centre = view.centre,
          .radius = view.radius > 0 ? view.radius : 1,
          .azimuth = view.azimuth,
          .elevation = view.elevation,
          .follow = view.follow,
          .corotate = view.corotate,
          .pole = view.analysis.pole,
          .trails_about = view.trails_about,
          .box = view.box};
}

void store(const Camera& camera, View& view) {
  view.centre = camera.centre;
  view.radius = camera.radius;
  view.azimuth = camera.azimuth;
  view.elevation = camera.elevation;
  view.follow = camera.follow;
  view.corotate = camera.corotate;
  view.analysis.pole = camera.pole;
  view.trails_about = camera.trails_about;
  view.box = camera.box;
}

std::optional<Vec3> Cutout::image_of(const Vec3& position) const {
  if (side == 0) return position;
  const Vec3 offset = nearest_image(position + shift - middle, {.box = side});
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(offset[axis]) > half[axis]) return {};
  }
  if (ball && norm(offset) > side / 2) return {};
  return middle + offset;
}

Lens::Lens(const Camera& camera, const Axes& anchor, const Area& area, const BoxNow& box)
    : area_(area),
      radius_in_pixels_(std::max(std::min(area.width, area.height) / 2, 1.0)),
      stretch_(camera.box.expanding ? box.a : 1) {
  const Axes local = bearing(camera);
  radius_ = camera.radius / stretch_;
  axes_ = {anchor.world(local.origin), anchor.world_direction(local.x),
           anchor.world_direction(local.y), anchor.world_direction(local.z)};
  if (box.side > 0) cut_out(camera, box.side);
}

void Lens::cut_out(const Camera& camera, double side) {
  const Vec3 half{side / 2, side / 2, side / 2};
  cutout_ = {.side = side, .middle = half, .half = half};
  const Vec3 shift = nearest_image(camera.flown * -1.0, {.box = side});
  if (camera.box.slice > 0) {
    // It lies across the axis that points most nearly at the eye.
    int axis = 2;
    for (const int other : {0, 1}) {
      if (std::abs(axes_.z[other]) > std::abs(axes_.z[axis])) axis = other;
    }
    cutout_.middle[axis] = axes_.origin[axis];
    cutout_.half[axis] = std::min(camera.box.slice, side) / 2;
    cutout_.shift[axis] = shift[axis];
  } else if (camera.box.flight > 0) {
    // Each body is drawn once, so the eye sees one side far. The usual radius gives it about 60°.
    cutout_ = {side, axes_.origin, half, shift, true};
    radius_ = std::min(camera.radius / 3, side / 2);
    eye_distance_ = side / 2 / radius_;
  }
}

std::optional<Pixel> Lens::project_body(const Vec3& position) const {
  const std::optional<Vec3> image = cutout_.image_of(position);
  return image ? project(*image) : std::nullopt;
}

double Lens::depth(const Vec3& point) const {
  return 1 - dot(point - axes_.origin, axes_.z) / (eye_distance_ * radius_);
}

std::optional<Pixel> Lens::project(const Vec3& point) const {
  const double distance = depth(point);
  if (!(distance >= nearest_depth)) return {};
  const Vec3 offset = axes_.local(point) * (pixels_per_length() / distance);
  return Pixel{area_.centre().x + offset.x, area_.centre().y - offset.y};
}

Vec3 Lens::unproject(Pixel pixel) const {
  const Vec3 offset{pixel.x - area_.centre().x, area_.centre().y - pixel.y, 0};
  return axes_.world(offset / pixels_per_length());
}

std::optional<Vec3> Lens::unproject(Pixel pixel, const Vec3& on_plane, const Vec3& normal) const {
  const Vec3 eye = axes_.world({0, 0, eye_distance_ * radius_});
  const Vec3 ray = unproject(pixel) - eye;
  const double approach = dot(ray, normal);
  if (std::abs(approach) <= 0.02 * norm(ray) * norm(normal)) return {};
  const double distance = dot(on_plane - eye, normal) / approach;
  if (distance < nearest_depth) return {};
  return eye + ray * distance;
}

}  // namespace orrery
