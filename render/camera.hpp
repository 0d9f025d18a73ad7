#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "render/media/picture_size.hpp"
#include "sim/model/scene.hpp"

namespace orrery {

/// In framebuffer pixels from the picture's top left corner.
struct Pixel {
  double x = 0, y = 0;
};

/// Part of a picture, from its top left corner.
struct Area {
  double left = 0, top = 0, width = 0, height = 0;

  double right() const { return left + width; }
  double bottom() const { return top + height; }
  Pixel centre() const { return {left + width / 2, top + height / 2}; }
  bool contains(Pixel at) const {
    return at.x >= left && at.x <= right() && at.y >= top && at.y <= bottom();
  }
  bool overlaps(const Area& b) const {
    return left < b.right() && b.left < right() && top < b.bottom() && b.top < bottom();
  }
};

/// An orbit camera. It holds only what the user chose: Renderer::lens adds where the bodies are.
struct Camera {
  // Bodies are drawn from single-precision positions.
  static constexpr double smallest_radius = 1e-30, largest_radius = 1e30;

  Vec3 centre;  ///< From whatever is followed, along the co-rotating axes if there are any.
  double radius = 1;
  double azimuth = 0;
  double elevation = 60;
  std::optional<std::size_t> follow;
  bool follow_centre_of_mass = false;
  /// Keeps the pair on the x axis, about their centre of mass unless a body is followed.
  std::optional<std::array<std::size_t, 2>> corotate;
  Vec3 pole = z_axis;  ///< Of the two angles, unless a pair's orbit gives it.
  std::optional<std::size_t> trails_about;
  BoxView box;
  Vec3 flown;  ///< How far its flight through a box has taken it.

  /// Drags are in pixels, in a picture `height` pixels tall.
  void orbit(Pixel drag, double height);
  void pan(Pixel drag, double height);
  /// Positive notches of a wheel move closer.
  void zoom(double notches);
  /// Along the line of sight, at the speed of its flight.
  void fly(double seconds);
  /// Centres on a body, or on the centre of mass if none is given.
  void centre_on(std::optional<std::size_t> body);
};

/// Keeps the default radius if the view has none. Renderer::camera_for fits the bodies instead.
Camera camera_from(const View& view);
void store(const Camera& camera, View& view);

/// Orthonormal axes at a point, in the simulation's coordinates.
struct Axes {
  Vec3 origin;
  Vec3 x{1, 0, 0}, y{0, 1, 0}, z{0, 0, 1};

  Vec3 local_direction(const Vec3& v) const { return {dot(v, x), dot(v, y), dot(v, z)}; }
  Vec3 local(const Vec3& point) const { return local_direction(point - origin); }
  Vec3 world_direction(const Vec3& v) const { return x * v.x + y * v.y + z * v.z; }
  Vec3 world(const Vec3& point) const { return origin + world_direction(point); }
};

/// A periodic box at one moment.
struct BoxNow {
  double side = 0;  ///< 0 is open space.
  double a = 1;     ///< The scale factor.
};

/// The part of a periodic box that shows: all of it, a slice, or a ball that touches the eye.
struct Cutout {
  double side = 0;
  Vec3 middle;
  Vec3 half;   ///< Of the part's extent along each axis.
  Vec3 shift;  ///< Of the bodies against the part, which stays where it is during a flight.
  bool ball = false;

  /// Where a body is drawn, if it shows.
  std::optional<Vec3> image_of(const Vec3& position) const;
};

/// Maps the simulation's coordinates to pixels and back, at one moment.
class Lens {
 public:
  /// Nothing is drawn nearer than this share of the way from the eye to the centre.
  static constexpr double nearest_depth = 0.05;

  Lens() = default;
  /// The camera is placed within `anchor`, and its radius reaches the nearest edge of `area`.
  Lens(const Camera& camera, const Axes& anchor, const Area& area, const BoxNow& box = {});

  /// Of a body, which in a box may be drawn elsewhere or not at all.
  std::optional<Pixel> project_body(const Vec3& position) const;
  /// Nothing for a point behind the eye.
  std::optional<Pixel> project(const Vec3& point) const;
  /// Distance along the line of sight, 1 at the centre.
  double depth(const Vec3& point) const;

  /// The point under a pixel, in the plane through the centre that faces the eye.
  Vec3 unproject(Pixel pixel) const;
  /// The same in a given plane; nothing if it is seen edge-on, or from the pixel lies behind.
  std::optional<Vec3> unproject(Pixel pixel, const Vec3& on_plane, const Vec3& normal) const;

  /// At the centre's depth.
  double pixels_per_length() const { return radius_in_pixels_ / radius_; }
  double radius() const { return radius_; }
  /// From the eye to the centre, in radii.
  double eye_distance() const { return eye_distance_; }
  /// The length that a unit of the coordinates stands for: less than 1 in a box that has yet to
  /// grow.
  double stretch() const { return stretch_; }
  const Cutout& cutout() const { return cutout_; }
  const Area& area() const { return area_; }
  /// At the centre: x to the right, y up, z toward the eye.
  const Axes& axes() const { return axes_; }

 private:
  void cut_out(const Camera& camera, double side);

  Axes axes_;
  Area area_;
  double radius_ = 1;
  double radius_in_pixels_ = 1;
  double eye_distance_ = 4;  ///< A field of view of 28°.
  double stretch_ = 1;
  Cutout cutout_;
};

}  // namespace orrery
