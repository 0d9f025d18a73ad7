#pragma once

#include <cmath>
#include <map>
#include <optional>
#include <vector>

#include "render/bodies/appearance.hpp"
#include "render/bodies/centre_of_mass.hpp"
#include "render/bodies/track.hpp"
#include "render/interop/vertex_buffer.hpp"

namespace orrery {

/// One run as the picture knows it. All its bodies are in OpenGL's buffers; the host sees only a
/// small sample of them, and the tracks of planets and of bodies that are followed.
class DrawnRun {
 public:
  /// `sign` is that of the run's steps.
  void set_bodies(const State& state, double sign = 1);
  void set_fixed_potential(bool present) { centre_.set_fixed_potential(present); }
  /// Takes the box and its universe, or that there is none.
  void set_box(const Settings& settings);
  /// The next frame of a box is not shown at once: `set_glide` moves the bodies there.
  void keep_frame();
  void set_glide(double share);
  void show(const Frame& frame, bool allow_interop);
  void show(const State& state);
  void forget_tracks();

  /// Keeps tracks for what the camera follows and for those `marked`, and for no other star.
  void watch(const Camera& camera, std::vector<std::size_t> marked = {});
  /// Null unless the body is a planet or is watched.
  const Track* track(std::optional<std::size_t> index) const;

  /// What a watched camera is fixed to now.
  Axes anchor(const Camera& camera) const;
  /// Those of the camera's pair at some time; the simulation's own if it has none.
  Axes corotating_axes(const Camera& camera, double time) const;

  /// Adds the sprites of the program in use to the bound framebuffer.
  void add_points() const;

  /// OpenGL's names for what those sprites are made from.
  struct Buffers {
    GLuint vertices, looks, earlier;
  };
  Buffers buffers() const {
    return {vertices_.name(), looks_.name(), glide_ < 1 ? earlier_.name() : vertices_.name()};
  }

  const Appearance& appearance() const { return appearance_; }
  double time() const { return std::lerp(earlier_time_, time_, glide_); }
  /// Of a box, whose clock shows the redshift and the age.
  const std::optional<Cosmology>& cosmology() const { return cosmology_; }
  BoxNow box() const;
  /// The share of their way from the frame that was kept that the bodies have gone.
  double glide() const { return glide_; }
  /// Differs whenever the bodies have moved, and from that of any other run.
  std::int64_t moves() const { return moves_; }
  /// Tracks hold times and velocities multiplied by this, so that their time always rises.
  double sign() const { return sign_; }
  double track_time() const { return sign_ * time_; }
  const Vec3& centre_of_mass() const { return centre_.now(); }
  /// Evenly spread over the stars, and every planet.
  const std::vector<SampledBody>& sample() const { return sample_; }
  const VertexBuffer& vertices() const { return vertices_; }

 private:
  void take(const Frame& frame, bool allow_interop);
  void sample_planets();
  void note_move();

  Appearance appearance_;
  double time_ = 0, sign_ = 1;
  bool starting_over_ = false;  ///< The next bodies have nothing to do with the present ones.
  std::map<std::size_t, Track> tracks_;
  std::vector<SampledBody> sample_;
  CentreOfMass centre_;
  Frame host_frame_;
  VertexBuffer vertices_;
  double box_side_ = 0;
  std::optional<Cosmology> cosmology_;
  gl::Buffer earlier_;  ///< The frame that was kept.
  double earlier_time_ = 0, glide_ = 1;
  std::int64_t moves_ = 0;
  gl::Buffer looks_;
  gl::VertexArray layout_;
};

}  // namespace orrery
