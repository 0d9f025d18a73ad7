#pragma once

// A few stars that are much nearer to each other than to any other, in their own frame.

#include <array>
#include <span>
#include <vector>

#include "sim/particles/particles.hpp"
#include "sim/physics/vec3.hpp"

namespace orrery::cluster {

inline constexpr std::size_t most_members = 6, most_perturbers = 12;

struct Star {
  Slot slot;
  double gm, radius;
  Vec3 x, v;
};

/// Two stars as they met. Until the run's step ends, `kept` stands for both.
struct Contact {
  Star kept, absorbed;
  /// G times the energy that goes as they are joined: of their orbit, and of the tides on them.
  double lost;

  /// `around` are the nodes near them, and may include the two.
  static Contact of(const Star& kept, const Star& absorbed, std::span<const Star> around,
                    double softening2 = 0);
  Star joined() const;
};

/// Whether the orbit of two stars about each other takes them within their radii.
bool may_touch(const Star& a, const Star& b);
/// Whether they are within them, or have just been.
bool touch(const Star& a, const Star& b);

/// A node outside a subsystem.
struct Perturber {
  double gm;
  /// Its path from the centre of mass, in powers of the time from the end of the step.
  std::array<Vec3, 6> path;
  /// How far it has been moved off that path, because the subsystem is not a point.
  Vec3 push_x, push_v;
};

/// Of a pair's Kepler orbit; infinite unless it is bound.
double apocentre_of(const Vec3& x, const Vec3& v, double gm);

class Subsystem {
 public:
  /// The stars may be in any frame.
  explicit Subsystem(std::vector<Star> stars);

  /// About their centre of mass.
  std::vector<Star> stars() const;
  std::size_t count() const { return stars_.size(); }
  double gm() const;

  /// The greatest distance between two of them.
  double size() const;
  /// The same for all time, if they are left alone: infinite unless they are a bound pair.
  double greatest_size() const;
  /// Its binding energy over that of a pair as wide as it is, or 1 if that is more.
  double hierarchy() const;
  /// About how fast `size` may grow.
  double expansion_speed() const;
  /// Whether they would keep to one Kepler orbit if they were left alone.
  bool is_keplerian() const;

  /// Adds the contacts that it finds. Returns false if no step is short enough.
  bool advance(double span, std::span<Perturber> perturbers, std::vector<Contact>& contacts);

 private:
  /// Their velocities are from the centre of mass, and their positions from one of the closest
  /// pair, whose distance so keeps all of its digits.
  std::vector<Star> stars_;
};

/// With the first one's slot, their total mass and no radius.
Star centre_of(std::span<const Star> stars);

}  // namespace orrery::cluster
