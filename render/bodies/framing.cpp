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

void fit_camera(Camera& camera, const Subject& subject, const Palette& palette) {
  const Axes anchor = subject.anchor(camera);
  std::vector<Vec3> points;
  for (const Subject::Sampled& body : subject.sample()) {
    if (palette.shows(subject.cast().looks[body.index])) {
      points.push_back(anchor.local(body.position));
    }
  }
  if (points.empty()) return;
  const bool crowd = points.size() > Cast::most_planets;
  if (camera.follow || camera.follow_centre_of_mass || camera.corotate) {
    camera.centre = {};
  } else if (crowd && !subject.cast().rubble) {
    camera.centre = middle_of(points, 0.1);
  } else {
    camera.centre = subject.cast().centre_of_mass(subject.time());  // what they will go round
  }
  std::vector<double> distances;
  distances.reserve(points.size());
  for (const Vec3& point : points) distances.push_back(norm(point - camera.centre));
  const double radius = crowd ? 1.15 * percentile(distances, 0.9) : 1.25 * percentile(distances, 1);
  if (radius > 0) {
    camera.radius = std::clamp(radius, Camera::smallest_radius, Camera::largest_radius);
  }
}

std::optional<Hit> nearest_body(const Subject& subject, const Palette& palette, const Lens& lens,
                                Pixel click, double reach) {
  const Cast& cast = subject.cast();
  const std::vector<Vertex> vertices = subject.vertices().read(0, cast.size());
  std::optional<Hit> best;
  for (std::size_t i = 0; i < cast.size(); ++i) {
    if (!palette.shows(cast.looks[i])) continue;
    const auto at = lens.project({vertices[i].x, vertices[i].y, vertices[i].z});
    if (!at || std::abs(at->x - click.x) > reach) continue;
    double distance = std::hypot(at->x - click.x, at->y - click.y);
    if (distance > reach) continue;
    if (cast.looks[i].size == 0) distance -= 0.6 * reach;
    if (!best || distance < best->distance) best = {i, distance};
  }
  return best;
}

}  // namespace orrery
