// Follows a subsystem's stars by regularised steps, and finds their meetings.
//
// A pair that is only weakly disturbed is slowed down (Mikkola and Aarseth 1996): one orbit stands
// for many, and feels the disturbance for as long as they would. It always leaves out whole orbits,
// so it ends where it should be on its orbit. What relativity would have done in those is added as
// an average.

#include <algorithm>
#include <numbers>

#include "sim/integrators/cluster/post_newtonian.hpp"
#include "sim/integrators/cluster/regularised_steps.hpp"

namespace orrery::cluster {
namespace {

/// Of a pair's own pull: slowing it down makes its disturbance seem at most so large. Each change
/// of the slowing leaves such an error in the pair's energy, so a finer run allows less.
double slowed_disturbance(const Stepping& stepping) {
  return 1e-5 * std::min(std::pow(stepping.accuracy / 0.42, 2), 1.0);
}

/// Up to this disturbance, a pair by itself is kicked along its Kepler orbit, which is far quicker.
constexpr double kicked_disturbance = 1e-3;

/// What lasts from one number of stars to the next, as they merge.
struct Progress {
  double span;
  double time;  ///< From the end, and so negative.
  /// A pass stops the run, which takes this step again as far as that. So later ones do not matter.
  bool ends_step = false;

  double precision() const { return 1e-13 * span; }
  bool is_over() const { return !(std::abs(time) > precision()); }
};

/// For `n` stars.
template <std::size_t n>
class Regularised {
 public:
  Regularised(std::vector<Star>& stars, Progress& progress, std::span<Perturber> perturbers,
              const Stepping& stepping)
      : stars_(stars),
        perturbers_(perturbers),
        stepping_(stepping),
        progress_(progress),
        time_(progress.time),
        steps_(stars, progress.time, perturbers, stepping) {}

  /// Until the end, or a merger.
  bool follow(std::vector<Meeting>& meetings) {
    while (!progress_.is_over() && count() == n) {
      members_.weigh();
      // Kicked orbits are so cheap that more of them can be afforded.
      const bool kicked = may_be_kicked();
      const double start = time_;
      const double slowed_span = slow_down(slowed_disturbance(stepping_) / (kicked ? 10 : 1));
      if (kicked) {
        const double end = slowed_span > 0 ? time_ + slowed_span : 0;
        follow_kicked(stars_[0], stars_[1], start, end, members_.rate[0], perturbers_);
        time_ = end;
        steps_.start_afresh();
      } else if (!(slowed_span > 0 ? step_to(time_ + slowed_span) : step_toward(0))) {
        return false;
      }
      if (slowed_span > 0) end_slowing(slowed_span);
      find_meetings(meetings, 2 * std::abs(time_ - start));
      if (is_beyond_laws()) return false;
    }
    return true;
  }

 private:
  std::size_t count() const { return stars_.size(); }

  bool may_be_kicked() const {
    if (n != 2 || stepping_.relativity.acts() || may_meet(stars_[0], stars_[1], stepping_))
      return false;
    const double size =
        apocentre_of(stars_[1].x - stars_[0].x, stars_[1].v - stars_[0].v, members_.total);
    double tide = 0;
    for (const Perturber& other : perturbers_) {
      const double r = std::min(norm(other.place_at(time_)), norm(other.path[0]));
      tide += (other.gm + members_.total) / (r * r * r);
    }
    return tide * size * size * size < kicked_disturbance * members_.total;
  }

  void list_perturbers(std::vector<Star>& list) const {
    const Vec3 centre = centre_of(stars_).x;
    for (const Perturber& other : perturbers_) {
      list.push_back({no_slot, other.gm, 0, centre + other.place_at(time_), other.path[1]});
    }
  }

  struct Pair {
    std::size_t first, second;
    Star centre;
    double apocentre, period;
    double most_slowing = 1;
  };

  /// Those that are bound, and each other's nearest.
  std::vector<Pair> pairs() const {
    std::vector<Pair> found;
    for (std::size_t i = 0; i < count(); ++i) {
      const std::size_t j = members_.nearest_to(i);
      if (j < i || members_.nearest_to(j) != i) continue;
      const Vec3 x = stars_[j].x - stars_[i].x, v = stars_[j].v - stars_[i].v;
      const double gm = stars_[i].gm + stars_[j].gm, per_axis = 2 / norm(x) - dot(v, v) / gm;
      if (!(per_axis > 0)) continue;
      found.push_back({i, j, centre_of(std::array{stars_[i], stars_[j]}), apocentre_of(x, v, gm),
                       2 * std::numbers::pi / (per_axis * std::sqrt(gm * per_axis))});
    }
    return found;
  }

  /// A quick test of whether every pair has a third star too near for it to be slowed. The tide
  /// between two bodies counts the masses of both.
  bool is_crowded(double disturbance) const {
    double closest = INFINITY;
    for (std::size_t j = 1; j < n; ++j) {
      for (std::size_t i = 0; i < j; ++i) closest = std::min(closest, members_.distance2(i, j));
    }
    const double share2 = closest / members_.size2();
    return n > 2 && share2 * std::sqrt(share2) > disturbance;
  }

  /// Chooses how far to slow each pair, and returns for how long; 0 if it slows none.
  double slow_down(double disturbance) {
    if (is_crowded(disturbance)) return 0;
    std::vector<Pair> bound = pairs();
    if (bound.empty() || std::isfinite(time_to_look_for_meeting())) return 0;
    std::vector<Star> others;
    others.reserve(count() + perturbers_.size());
    for (const Pair& pair : bound) others.push_back(pair.centre);
    for (std::size_t i = 0; i < count(); ++i) {
      const auto holds = [i](const Pair& pair) { return pair.first == i || pair.second == i; };
      if (std::none_of(bound.begin(), bound.end(), holds)) others.push_back(stars_[i]);
    }
    list_perturbers(others);

    double span = -time_, least_period = INFINITY;
    for (Pair& pair : bound) {
      double tide = 0, steady = INFINITY;
      for (const Star& other : others) {
        if (other.slot == pair.centre.slot) continue;
        const double r = norm(other.x - pair.centre.x), gm = other.gm + pair.centre.gm;
        tide += gm / (r * r * r);
        steady = std::min(steady, r / (norm(other.v - pair.centre.v) + std::sqrt(gm / r)));
      }
      pair.most_slowing = disturbance * pair.centre.gm / (tide * std::pow(pair.apocentre, 3));
      if (pair.most_slowing >= 2 && stepping_.relativity.acts()) {
        const double longest = longest_average(stars_[pair.first], stars_[pair.second], stepping_);
        if (!(longest > 2 * pair.period)) pair.most_slowing = 1;
        steady = std::min(steady, 4 * longest);
      }
      if (pair.most_slowing < 2) continue;
      span = std::min(span, steady / 4);
      least_period = std::min(least_period, pair.period);
    }
    if (!(span > 2 * std::max(least_period, progress_.precision()))) return 0;
    span = std::floor(span / least_period) * least_period;
    for (const Pair& pair : bound) {
      const double orbits = span / pair.period;
      const double left_out = std::floor(orbits - std::max(1.0, orbits / pair.most_slowing) + 1e-3);
      if (pair.most_slowing < 2 || left_out < 1) continue;
      members_.slowed = true;
      members_.partner[pair.first] = pair.second;
      members_.partner[pair.second] = pair.first;
      members_.rate[pair.first] = members_.rate[pair.second] = (orbits - left_out) / orbits;
    }
    steps_.start_afresh();
    return span;
  }

  void end_slowing(double span) {
    steps_.start_afresh();
    for (std::size_t i = 0; i < count() && stepping_.relativity.acts(); ++i) {
      if (members_.partner[i] <= i) continue;
      skip_orbits(stars_[i], stars_[members_.partner[i]], span * (1 - members_.rate[i]),
                  stepping_.relativity);
    }
  }

  /// So near each other, the first order of relativity repels two stars, and holds them for ever.
  bool is_beyond_laws() const {
    for (std::size_t i = 0; i < count() && count() > 1 && stepping_.relativity.acts(); ++i) {
      const Star &a = stars_[i], &b = stars_[members_.nearest_to(i)];
      if (stepping_.relativity.depth(a.gm + b.gm, norm(b.x - a.x)) > 0.2) return true;
    }
    return false;
  }

  double time_to_look_for_meeting() const {
    double least = INFINITY;
    for (std::size_t i = 0; i < count() && !progress_.ends_step; ++i) {
      const Star &a = stars_[i], &b = stars_[members_.nearest_to(i)];
      if (!may_meet(a, b, stepping_)) continue;
      const double r = norm(b.x - a.x);
      least = std::min(least, 0.2 * r / std::sqrt(dot(b.v - a.v, b.v - a.v) + (a.gm + b.gm) / r));
    }
    return least;
  }

  void find_meetings(std::vector<Meeting>& meetings, double since) {
    for (std::size_t j = 1; j < count(); ++j) {
      for (std::size_t i = 0; i < j; ++i) {
        const std::size_t known = meetings.size();
        if (!progress_.ends_step) find_passes(stars_[i], stars_[j], stepping_, since, meetings);
        for (Meeting& pass : std::span(meetings).subspan(known)) {
          pass.lag -= time_;
          // One from before the span says nothing of this one.
          progress_.ends_step |= pass.lag < progress_.span;
        }
        if (!must_join(stars_[i], stars_[j], stepping_)) continue;
        std::vector<Star> around = stars_;
        list_perturbers(around);
        meetings.emplace_back(merger_of(stars_[i], stars_[j], since, around)).lag -= time_;
        stars_[i] = joined(stars_[i], stars_[j]);
        stars_.erase(stars_.begin() + static_cast<std::ptrdiff_t>(j));
        steps_.start_afresh();
        return find_meetings(meetings, since);
      }
    }
  }

  bool step_toward(double end) { return steps_.step_toward(end, time_to_look_for_meeting()); }

  bool step_to(double end) {
    while (std::abs(end - time_) > progress_.precision()) {
      if (!step_toward(end)) return false;
    }
    return true;
  }

  std::vector<Star>& stars_;
  std::span<Perturber> perturbers_;
  const Stepping& stepping_;
  Progress& progress_;
  double& time_;  ///< That of the progress.
  RegularisedSteps<n> steps_;
  Members<n>& members_ = steps_.members();
};

template <std::size_t n = most_members>
bool follow_from(std::vector<Star>& stars, Progress& progress, std::span<Perturber> perturbers,
                 const Stepping& stepping, std::vector<Meeting>& meetings) {
  if (stars.size() == n && !Regularised<n>(stars, progress, perturbers, stepping).follow(meetings))
    return false;
  if constexpr (n > 2) return follow_from<n - 1>(stars, progress, perturbers, stepping, meetings);
  return true;
}

}  // namespace

bool follow_regularised(std::vector<Star>& stars, double span, std::span<Perturber> perturbers,
                        const Stepping& stepping, std::vector<Meeting>& meetings) {
  Progress progress{span, -span};
  if (!follow_from(stars, progress, perturbers, stepping, meetings)) return false;
  for (Perturber& other : perturbers) other.push_x -= other.push_v * progress.time;
  return true;
}

}  // namespace orrery::cluster
