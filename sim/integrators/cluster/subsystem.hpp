#pragma once

// A few stars that are much nearer to each other than to any other, in their own frame.

#include <array>
#include <span>
#include <vector>

#include "sim/events/event.hpp"
#include "sim/integrators/cluster/node.hpp"
#include "sim/integrators/cluster/perturber.hpp"
#include "sim/particles/particles.hpp"

namespace orrery::cluster {

inline constexpr std::size_t most_members = 6, most_perturbers = 12;

struct Star {
  Slot slot;
  double gm, radius;
  Vec3 x, v;
  Vec3 residual;  ///< What rounding has cut from `x`.

  void move(const Vec3& shift) { move_exactly(x, residual, shift); }
};

/// A contact or an encounter, with its two stars as they were when it was found.
struct Meeting {
  Event::Kind kind;
  Star first, second;
  double lag;  ///< How long before the end of the span in which it was found.
  /// Whether they merge. `first` then stands for both until the run's step ends.
  bool joins = false;
  double tidal_energy = 0;  ///< That went as they were joined.
};

Star joined(const Star& a, const Star& b);
/// G times the energy that two stars have for not being one point, in the field of the stars
/// `around`, which may include them.
double tidal_energy(const Star& a, const Star& b, std::span<const Star> around,
                    double softening2 = 0);

/// Whether the orbit of two stars about each other leads to a Meeting.
bool may_meet(const Star& a, const Star& b, const Stepping& stepping);
/// Whether they are to merge now.
bool must_join(const Star& a, const Star& b, const Stepping& stepping);
/// Their merger, which they began at most `since` ago.
Meeting merger_of(const Star& a, const Star& b, double since, std::span<const Star> around,
                  double softening2 = 0);
/// Adds their other meetings, that began at most `since` ago.
void find_passes(const Star& a, const Star& b, const Stepping& stepping, double since,
                 std::vector<Meeting>& meetings);

/// Scales the limits on disturbances, so that a finer run is finer in everything.
inline double strictness(const Stepping& stepping) {
  const double share = std::fmin(stepping.accuracy / 0.42, 1);
  return share * share * share * share;
}

/// A disturbance is a tide on a subsystem, over that of its own mass across its size. One
/// perturber's that is less than this is left out.
inline double least_disturbance(const Stepping& stepping) { return 1e-8 * strictness(stepping); }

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
  /// Whether they would keep to a Kepler orbit, and not meet in it, if they were left alone.
  bool is_keplerian(const Stepping& stepping) const;

  /// Adds the meetings that it finds. Returns false if no step is short enough.
  bool advance(double span, std::span<Perturber> perturbers, const Stepping& stepping,
               std::vector<Meeting>& meetings);

 private:
  /// Their velocities are from the centre of mass, and their positions from one of the closest
  /// pair, whose distance so keeps all of its digits.
  std::vector<Star> stars_;
};

/// With the first one's slot, their total mass and no radius.
Star centre_of(std::span<const Star> stars);

/// For how long a bound pair's change under the post-Newtonian laws may be taken as one average.
double longest_average(const Star& a, const Star& b, const Stepping& stepping);
/// Changes their orbit as the laws would in that time, and leaves them at the same place on it.
void skip_orbits(Star& a, Star& b, double time, const PostNewtonian& laws);

/// Of the second star about the first, which is put at the origin. Their centre of mass is at rest.
void set_relative_motion(Star& a, Star& b, const Vec3& x, const Vec3& v);

/// Takes a bound pair that is weakly disturbed from one time of its perturbers' paths to another.
/// Its own clock goes at `rate`.
void follow_kicked(Star& a, Star& b, double start, double end, double rate,
                   std::span<Perturber> perturbers);

/// Subsystem::advance for any stars, whose velocities are from their centre of mass.
bool follow_regularised(std::vector<Star>& stars, double span, std::span<Perturber> perturbers,
                        const Stepping& stepping, std::vector<Meeting>& meetings);

}  // namespace orrery::cluster
