// Algorithmic regularisation (Mikkola and Tanikawa 1999; Preto and Tremaine 1999): a leapfrog whose
// steps are even in the integral of the potential energy over time keeps a pair on its conic, even
// through a collision. Extrapolation to steps of no length then removes the error that is left.
//
// A pair that is only weakly disturbed is slowed down (Mikkola and Aarseth 1996): one orbit stands
// for many, and feels the disturbance for as long as they would. It always leaves out whole orbits,
// so it ends where it should be on its orbit. What relativity would have done in those is added as
// an average.

#include <algorithm>
#include <numbers>

#include "sim/devices/instructions.hpp"
#include "sim/integrators/cluster/post_newtonian.hpp"
#include "sim/integrators/cluster/subsystem.hpp"

namespace orrery::cluster {
namespace {

/// Of a pair's own pull: slowing it down makes its disturbance seem at most so large. Each change
/// of the slowing leaves such an error in the pair's energy, so a finer run allows less.
double slowed_disturbance(const Stepping& stepping) {
  return 1e-5 * std::min(std::pow(stepping.accuracy / 0.42, 2), 1.0);
}

constexpr int most_columns = 8;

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

/// For `n` stars. The number is a constant so that the loops of a step unroll.
template <std::size_t n>
class Regularised {
 public:
  Regularised(std::vector<Star>& stars, Progress& progress, std::span<Perturber> perturbers,
              const Stepping& stepping)
      : stars_(stars),
        perturbers_(perturbers),
        stepping_(stepping),
        progress_(progress),
        time_(progress.time) {}

  /// Until the end, or a merger.
  bool follow(std::vector<Meeting>& meetings) {
    while (!progress_.is_over() && count() == n) {
      weigh();
      // Kicked orbits are so cheap that more of them can be afforded.
      const bool kicked = may_be_kicked();
      const double start = time_;
      const double slowed_span = slow_down(slowed_disturbance(stepping_) / (kicked ? 10 : 1));
      if (kicked) {
        const double end = slowed_span > 0 ? time_ + slowed_span : 0;
        follow_kicked(stars_[0], stars_[1], start, end, rate_[0], perturbers_);
        time_ = end;
        natural_step_ = 0;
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
  using Vectors = std::array<Vec3, n>;

  /// All that a step changes, so that it can be extrapolated as one: the time since the step's
  /// start with the binding energy, each star's x and v, the integral of their moments over time,
  /// and each near perturber's two pushes.
  using Values = std::array<Vec3, 3 + 2 * (n + most_perturbers)>;
  static constexpr std::size_t x_of(std::size_t i) { return 1 + 2 * i; }
  static constexpr std::size_t v_of(std::size_t i) { return 2 + 2 * i; }
  static constexpr std::size_t diagonal = x_of(n), across = v_of(n), first_push = n + 1;

  std::size_t count() const { return stars_.size(); }
  std::size_t values() const { return x_of(first_push + near_count_); }

  bool may_be_kicked() const {
    if (n != 2 || stepping_.relativity.acts() || may_meet(stars_[0], stars_[1], stepping_))
      return false;
    const double size = apocentre_of(stars_[1].x - stars_[0].x, stars_[1].v - stars_[0].v, total_);
    double tide = 0;
    for (const Perturber& other : perturbers_) {
      const double r = std::min(norm(other.place_at(time_)), norm(other.path[0]));
      tide += (other.gm + total_) / (r * r * r);
    }
    return tide * size * size * size < kicked_disturbance * total_;
  }

  /// A test particle gets a trace of mass, or its pair would have no energy to set the steps.
  void weigh() {
    total_ = centre_of(stars_).gm;
    slowed_ = false;
    for (std::size_t i = 0; i < count(); ++i) {
      gm_[i] = std::max(stars_[i].gm, 1e-18 * total_);
      share_[i] = gm_[i] / total_;
      partner_[i] = i;
      rate_[i] = 1;
    }
  }

  double distance2(std::size_t i, std::size_t j) const {
    return dot(stars_[j].x - stars_[i].x, stars_[j].x - stars_[i].x);
  }

  double size2() const {
    double greatest = 0;
    for (std::size_t j = 1; j < n; ++j) {
      for (std::size_t i = 0; i < j; ++i) greatest = std::max(greatest, distance2(i, j));
    }
    return greatest;
  }

  std::size_t nearest_to(std::size_t i) const {
    std::size_t nearest = i == 0 ? 1 : 0;
    for (std::size_t j = 0; j < count(); ++j) {
      if (j != i && distance2(i, j) < distance2(i, nearest)) nearest = j;
    }
    return nearest;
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
      const std::size_t j = nearest_to(i);
      if (j < i || nearest_to(j) != i) continue;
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
      for (std::size_t i = 0; i < j; ++i) closest = std::min(closest, distance2(i, j));
    }
    const double share2 = closest / size2();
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
      slowed_ = true;
      partner_[pair.first] = pair.second;
      partner_[pair.second] = pair.first;
      rate_[pair.first] = rate_[pair.second] = (orbits - left_out) / orbits;
    }
    natural_step_ = 0;
    return span;
  }

  void end_slowing(double span) {
    natural_step_ = 0;
    for (std::size_t i = 0; i < count() && stepping_.relativity.acts(); ++i) {
      if (partner_[i] <= i) continue;
      skip_orbits(stars_[i], stars_[partner_[i]], span * (1 - rate_[i]), stepping_.relativity);
    }
  }

  /// So near each other, the first order of relativity repels two stars, and holds them for ever.
  bool is_beyond_laws() const {
    for (std::size_t i = 0; i < count() && count() > 1 && stepping_.relativity.acts(); ++i) {
      const Star &a = stars_[i], &b = stars_[nearest_to(i)];
      if (stepping_.relativity.depth(a.gm + b.gm, norm(b.x - a.x)) > 0.2) return true;
    }
    return false;
  }

  double time_to_look_for_meeting() const {
    double least = INFINITY;
    for (std::size_t i = 0; i < count() && !progress_.ends_step; ++i) {
      const Star &a = stars_[i], &b = stars_[nearest_to(i)];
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
        natural_step_ = 0;
        return find_meetings(meetings, since);
      }
    }
  }

  bool step_to(double end) {
    while (std::abs(end - time_) > progress_.precision()) {
      if (!step_toward(end)) return false;
    }
    return true;
  }

  /// Where a step ends in time is known only afterwards, so the last few are Newton's method.
  bool step_toward(double end) {
    sort_perturbers();
    const Values start = load();
    const double potential = start[0].y + kinetic_energy(start, drift_velocities(start));
    if (natural_step_ == 0) natural_step_ = potential * quickest_time() / 2;
    const double left = end - time_;
    const double wanted = potential * std::min(std::abs(left), time_to_look_for_meeting());
    for (int tries = 0; tries < 60; ++tries) {
      const double step = std::min(natural_step_, wanted);
      int columns = 0;
      with_best_instructions([&] { columns = extrapolate(start, std::copysign(step, left)); });
      if (columns == 0) {
        natural_step_ = step / 2;
        continue;
      }
      store(table_[0]);
      if ((end - time_) * left < 0) {
        natural_step_ = std::min(natural_step_, 0.7 * step);  // or Newton's method may go round
      } else if (step == natural_step_) {
        natural_step_ *= columns <= 5 ? 1.6 : columns == 6 ? 1.15 : 0.85;
      }
      return true;
    }
    return false;
  }

  /// A perturber is far if what one TidalField misses of it would be left out anyway, and if it
  /// hardly moves in a step. Slowing makes steps too long for that.
  void sort_perturbers() {
    near_count_ = far_count_ = 0;
    field_ = {};
    const double size = std::sqrt(size2()), time2 = size * size * size / total_;
    const double most = slowed_ ? 0 : least_disturbance(stepping_) * total_;
    for (Perturber& other : perturbers_) {
      const Vec3 place = other.place_at(time_), &v = other.path[1];
      const double r2 = dot(place, place), share2 = size * size / r2;
      if ((other.gm + total_) * share2 * share2 < most && dot(v, v) * time2 < 1e-4 * r2) {
        field_.add(other.gm, place, v);
        far_[far_count_++] = &other;
      } else {
        near_[near_count_++] = &other;
      }
    }
  }

  double quickest_time() const {
    double least = INFINITY;
    for (std::size_t i = 0; i < n; ++i) {
      const std::size_t j = nearest_to(i);
      const double r = norm(stars_[j].x - stars_[i].x);
      const Vec3 v = stars_[j].v - stars_[i].v;
      least = std::min(least, r / std::sqrt(dot(v, v) + (gm_[i] + gm_[j]) / r) / rate_of(i, j));
    }
    return least;
  }

  Values load() {
    double closest = INFINITY;
    for (std::size_t i = 0; i < n; ++i) {
      const Vec3 d = stars_[nearest_to(i)].x - stars_[i].x;
      if (dot(d, d) < closest) origin_ = i;
      closest = std::min(closest, dot(d, d));
    }
    Values y;
    for (std::size_t i = 0; i < n; ++i) {
      y[x_of(i)] = stars_[i].x - stars_[origin_].x;
      y[v_of(i)] = stars_[i].v;
    }
    for (std::size_t k = 0; k < near_count_; ++k) {
      y[x_of(first_push + k)] = near_[k]->push_x;
      y[v_of(first_push + k)] = near_[k]->push_v;
    }
    Vectors unused;
    const double potential = potential_energy(y, unused);
    const double kinetic = kinetic_energy(y, drift_velocities(y));
    offset_ = std::max(kinetic / 16 - potential, 0.0);
    // Found afresh from a step that ends in a near collision, it would have no digits left.
    if (natural_step_ == 0) binding_ = potential - kinetic;
    y[0].y = binding_ + offset_;
    return y;
  }

  void store(const Values& y) {
    time_ += y[0].x;
    binding_ = y[0].y - offset_;
    for (std::size_t i = 0; i < n; ++i) {
      stars_[i].x = y[x_of(i)];
      stars_[i].v = y[v_of(i)];
    }
    for (std::size_t k = 0; k < near_count_; ++k) {
      near_[k]->push_x = y[x_of(first_push + k)];
      near_[k]->push_v = y[v_of(first_push + k)];
    }
    for (Perturber* other : std::span(far_).first(far_count_)) {
      const Vec3 push =
          quadrupole_pull({y[diagonal], y[across]}, other->place_at(time_ - y[0].x / 2));
      other->push_x += (other->push_v + push / 2.0) * y[0].x;
      other->push_v += push;
    }
  }

  /// Takes the step in each number of parts from `fewest` to `most`, for those rows of the table.
  /// They take turns, since each by itself would keep the processor waiting for roots.
  void leapfrog(const Values& start, double step, int fewest, int most) {
    for (int parts = fewest; parts <= most; ++parts) {
      std::copy_n(start.begin(), values(), table_[parts - 1].begin());
      trials_[parts - 1] = velocities(start);
    }
    for (int k = 0; k <= most; ++k) {
      for (int parts = std::max(fewest, k); parts <= most; ++parts)
        drift(table_[parts - 1], step / (k == 0 || k == parts ? 2 * parts : parts));
      for (int parts = std::max(fewest, k + 1); parts <= most; ++parts)
        kick(table_[parts - 1], trials_[parts - 1], step / parts);
    }
  }

  /// Leaves the result in table_[0], and returns how many columns it took; 0 if it failed.
  int extrapolate(const Values& start, double step) {
    // A whole step is sure to need the first few.
    const int together = std::abs(step) == natural_step_ ? 6 : 2;
    leapfrog(start, step, 1, together);
    for (int parts = 2; parts <= most_columns; ++parts) {
      if (parts > together) leapfrog(start, step, parts, parts);
      for (int k = parts - 1; k > 0; --k) {
        const double weight = static_cast<double>(k * k) / (parts * parts - k * k);
        for (std::size_t m = 0; m < values(); ++m) {
          table_[k - 1][m] = table_[k][m] + (table_[k][m] - table_[k - 1][m]) * weight;
        }
      }
      if (agree(table_[0], table_[1]) && table_[0][0].x * step > 0) return parts;
    }
    return 0;
  }

  bool agree(const Values& a, const Values& b) const {
    // The errors of the exchange with perturbers are far greater than either.
    const double tolerance = perturbers_.empty() ? 1e-13 : 1e-10;
    bool close = std::abs(a[0].x - b[0].x) <= tolerance * std::abs(a[0].x);
    for (std::size_t j = 1; j < n && close; ++j) {
      for (std::size_t i = 0; i < j; ++i) {
        const Vec3 x = a[x_of(j)] - a[x_of(i)], v = a[v_of(j)] - a[v_of(i)];
        const double r = norm(x), speed = std::sqrt(dot(v, v) + (gm_[i] + gm_[j]) / r);
        // A second tight pair has fewer digits than the one at the origin.
        const double share = tolerance + 1e-14 * norm(a[x_of(i)]) / r;
        close = close && norm(x - (b[x_of(j)] - b[x_of(i)])) <= share * r &&
                norm(v - (b[v_of(j)] - b[v_of(i)])) <= share * speed;
      }
    }
    return close;
  }

  double rate_of(std::size_t i, std::size_t j) const { return partner_[i] == j ? rate_[i] : 1; }

  /// The velocities, with each slowed pair's motion about itself slowed.
  Vectors drift_velocities(const Values& y) const {
    Vectors u = velocities(y);
    for (std::size_t i = 0; slowed_ && i < n; ++i) {
      const std::size_t j = partner_[i];
      if (j == i) continue;
      const double share = gm_[j] / (gm_[i] + gm_[j]);
      const std::size_t first = std::min(i, j), second = std::max(i, j);
      // Both get the same bits for their common motion, which may be far quicker than their own.
      const Vec3 common = (y[v_of(first)] * gm_[first] + y[v_of(second)] * gm_[second]) /
                          (gm_[first] + gm_[second]);
      u[i] = common + (y[v_of(i)] - y[v_of(j)]) * (share * rate_[i]);
    }
    return u;
  }

  double kinetic_energy(const Values& y, const Vectors& u) const {
    double twice = 0;
    for (std::size_t i = 0; i < n; ++i) twice += gm_[i] * dot(u[i], y[v_of(i)]);
    return twice / 2;
  }

  /// Positive. Also adds up the stars' pull on each other.
  double potential_energy(const Values& y, Vectors& a) const {
    double sum = 0;
    ORRERY_UNROLL
    for (std::size_t j = 1; j < n; ++j) {
      ORRERY_UNROLL
      for (std::size_t i = 0; i < j; ++i) {
        const Vec3 d = y[x_of(j)] - y[x_of(i)];
        const double inverse = 1 / norm(d), weight = rate_of(i, j) * inverse;
        const Vec3 pull = d * (weight * inverse * inverse);
        sum += gm_[i] * gm_[j] * weight;
        a[i] += pull * gm_[j];
        a[j] -= pull * gm_[i];
      }
    }
    return sum;
  }

  void drift(Values& y, double step) const {
    const Vectors u = drift_velocities(y);
    const double dt = step / (kinetic_energy(y, u) + y[0].y);
    y[0].x += dt;
    for (std::size_t i = 0; i < n; ++i) y[x_of(i)] += (u[i] - u[origin_]) * dt;
    for (std::size_t k = first_push; k < first_push + near_count_; ++k) {
      y[x_of(k)] += y[v_of(k)] * dt;
    }
  }

  Vectors velocities(const Values& y) const {
    Vectors v;
    for (std::size_t i = 0; i < n; ++i) v[i] = y[v_of(i)];
    return v;
  }

  /// Adds the post-Newtonian accelerations about the centre of mass, for these velocities.
  ORRERY_NOINLINE Vectors with_relativity(Vectors sum, const Values& y, const Vectors& v) const {
    const auto members = static_cast<int>(n);
    FewStars<most_members> few{members};
    for (int i = 0; i < members; ++i) few.set(i, stars_[i].gm, y[x_of(i)], v[i]);
    Vectors a;
    few.accelerations(stepping_.relativity, 0, a.data(), members);
    Vec3 mean;
    for (int i = 0; i < members; ++i) mean += a[i] * (rate_[i] * gm_[i] / total_);
    for (int i = 0; i < members; ++i) sum[i] += a[i] * rate_[i] - mean;
    return sum;
  }

  /// Relativity takes `trial` velocities that leapfrog with the true ones, which keeps the kick
  /// reversible, as extrapolation needs (Hellström and Mikkola 2010).
  void kick(Values& y, Vectors& trial, double step) const {
    Vectors a;
    const double dt = step / (potential_energy(y, a) + offset_);
    const bool relativistic = stepping_.relativity.acts();
    if (perturbers_.empty() && !relativistic) {
      for (std::size_t i = 0; i < n; ++i) y[v_of(i)] += a[i] * dt;
      return;
    }
    const Vectors tides = exchange_tides(y, dt), before = drift_velocities(y);
    const auto kick_trial = [&] {
      const Vectors all = with_relativity(tides, y, velocities(y));
      for (std::size_t i = 0; i < n; ++i) trial[i] += (a[i] + all[i]) * (dt / 2);
    };
    if (relativistic) kick_trial();
    const Vectors others = relativistic ? with_relativity(tides, y, trial) : tides;
    for (std::size_t i = 0; i < n; ++i) y[v_of(i)] += (a[i] + others[i]) * dt;
    if (relativistic) kick_trial();
    const Vectors after = drift_velocities(y);
    for (std::size_t i = 0; i < n; ++i) {
      y[0].y -= gm_[i] * dot(before[i] + after[i], others[i]) * (dt / 2);
    }
  }

  /// Returns the stars' accelerations about their centre of mass, and pushes the perturbers back.
  Vectors exchange_tides(Values& y, double dt) const {
    Vec3 centre, mean;
    for (std::size_t i = 0; i < n; ++i) centre += y[x_of(i)] * share_[i];
    Vectors x, tides;
    for (std::size_t i = 0; i < n; ++i) x[i] = y[x_of(i)] - centre;
    if (far_count_ > 0) {
      const Tensor field = field_.after(y[0].x);
      Tensor moments{y[diagonal], y[across]};
      for (std::size_t i = 0; i < n; ++i) {
        tides[i] = field * x[i];
        moments.add(x[i], x[i], gm_[i] * dt);
      }
      y[diagonal] = moments.diagonal;
      y[across] = moments.across;
    }
    for (std::size_t k = 0; k < near_count_; ++k) {
      const Vec3 back = near_[k]->exchange(time_ + y[0].x, x, gm_, tides);
      y[v_of(first_push + k)] += back * dt;
      mean -= back * (near_[k]->gm / total_);
    }
    for (std::size_t i = 0; i < n; ++i) tides[i] -= mean;
    return tides;
  }

  std::vector<Star>& stars_;
  std::span<Perturber> perturbers_;
  const Stepping& stepping_;
  Progress& progress_;
  double& time_;             ///< That of the progress.
  double natural_step_ = 0;  ///< 0 while the stars or their slowing are new.
  double binding_ = 0;
  double total_ = 0;
  /// Added to the potential energy of stars far from bound. A drift finds that as a difference from
  /// the kinetic energy, and would be left with too few digits for any step to converge.
  double offset_ = 0;
  std::array<double, n> gm_{}, share_{};
  std::array<double, n> rate_{};  ///< Of a slowed pair's clock.
  std::array<std::size_t, n> partner_{};
  std::array<Perturber*, most_perturbers> near_{}, far_{};
  std::size_t near_count_ = 0, far_count_ = 0;
  TidalField field_;     ///< Of the far perturbers, from the step's start.
  bool slowed_ = false;  ///< Whether any pair is.
  std::size_t origin_ = 0;
  std::array<Values, most_columns> table_;
  std::array<Vectors, most_columns> trials_;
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
