#include "render/bodies/framing.hpp"

#include <algorithm>
#include <cmath>

namespace orrery {
namespace {

Vec3 middle_of(const std::vector<Vec3>& points, double outliers) {
  Vec3 middle;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> along;
    along.reserve(points.size());
    for (const Vec3& point : points) along.push_back(point[axis]);
    middle[axis] = (percentile(along, outliers) + percentile(along, 1 - outliers)) / 2;
  }
  return middle;
}

}  // namespace

void fit_camera(Camera& camera, const DrawnRun& drawn_run, const Palette& palette) {
  if (const double side = drawn_run.box().side; side > 0) {
    const bool anchored = camera.follow || camera.follow_centre_of_mass || camera.corotate;
    camera.centre = anchored ? Vec3{} : Vec3{side, side, side} / 2;
    camera.radius = (camera.box.slice > 0 ? 0.64 : 0.8) * side;
    return;
  }
  const Axes anchor = drawn_run.anchor(camera);
  std::vector<Vec3> points;
  for (const SampledBody& body : drawn_run.sample()) {
    if (palette.shows(drawn_run.appearance().looks[body.index])) {
      points.push_back(anchor.local(body.position));
    }
  }
  if (points.empty()) return;
  const bool crowd = points.size() > Appearance::most_planets;
  if (camera.follow || camera.follow_centre_of_mass || camera.corotate) {
    camera.centre = {};
  } else if (crowd && !drawn_run.appearance().rubble) {
    camera.centre = middle_of(points, 0.1);
  } else {
    camera.centre = drawn_run.centre_of_mass();  // what they will go round
  }
  std::vector<double> distances;
  distances.reserve(points.size());
  for (const Vec3& point : points) distances.push_back(norm(point - camera.centre));
  const double radius = crowd ? 1.15 * percentile(distances, 0.9) : 1.25 * percentile(distances, 1);
  if (radius > 0) {
    camera.radius = std::clamp(radius, Camera::smallest_radius, Camera::largest_radius);
  }
}

std::optional<Hit> nearest_body(const DrawnRun& drawn_run, const Palette& palette, const Lens& lens,
                                Pixel click, double reach) {
  const Appearance& appearance = drawn_run.appearance();
  const std::vector<Vertex> vertices = drawn_run.vertices().read(0, appearance.size());
  std::optional<Hit> best;
  for (std::size_t i = 0; i < appearance.size(); ++i) {
    if (!palette.shows(appearance.looks[i])) continue;
    const auto at = lens.project_body({vertices[i].x, vertices[i].y, vertices[i].z});
    if (!at || std::abs(at->x - click.x) > reach) continue;
    double distance = std::hypot(at->x - click.x, at->y - click.y);
    if (distance > reach) continue;
    if (appearance.looks[i].size == 0) distance -= 0.6 * reach;
    if (!best || distance < best->distance) best = {i, distance};
  }
  return best;
}

}  // namespace orrery
