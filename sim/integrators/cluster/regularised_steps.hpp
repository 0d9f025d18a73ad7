#pragma once

// Algorithmic regularisation (Mikkola and Tanikawa 1999; Preto and Tremaine 1999): a leapfrog whose
// steps are even in the integral of the potential energy over time keeps a pair on its conic, even
// through a collision. Extrapolation to steps of no length then removes the error that is left.

#include <algorithm>
#include <array>

#include "sim/devices/instructions.hpp"
#include "sim/integrators/cluster/post_newtonian.hpp"
#include "sim/integrators/cluster/subsystem.hpp"

namespace orrery::cluster {

/// The `n` stars of a subsystem, and which pairs of them are slowed.
template <std::size_t n>
struct Members {
  std::vector<Star>& stars;
  double total = 0;
  std::array<double, n> gm{}, share{};
  std::array<double, n> rate{};  ///< Of a slowed pair's clock.
  std::array<std::size_t, n> partner{};
  bool slowed = false;  ///< Whether any pair is.

  /// A test particle gets a trace of mass, or its pair would have no energy to set the steps.
  void weigh() {
    total = centre_of(stars).gm;
    slowed = false;
    for (std::size_t i = 0; i < stars.size(); ++i) {
      gm[i] = std::max(stars[i].gm, 1e-18 * total);
      share[i] = gm[i] / total;
      partner[i] = i;
      rate[i] = 1;
    }
  }

  double distance2(std::size_t i, std::size_t j) const {
    return dot(stars[j].x - stars[i].x, stars[j].x - stars[i].x);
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
    for (std::size_t j = 0; j < stars.size(); ++j) {
      if (j != i && distance2(i, j) < distance2(i, nearest)) nearest = j;
    }
    return nearest;
  }
};

/// The number of stars is a constant so that the loops of a step unroll.
template <std::size_t n>
class RegularisedSteps {
 public:
  /// Each step moves the `time` on.
  RegularisedSteps(std::vector<Star>& stars, double& time, std::span<Perturber> perturbers,
                   const Stepping& stepping)
      : members_{stars}, perturbers_(perturbers), stepping_(stepping), time_(time) {}

  Members<n>& members() { return members_; }

  /// The stars or their slowing have changed.
  void start_afresh() { natural_step_ = 0; }

  /// Where a step ends in time is known only afterwards, so the last few are Newton's method.
  bool step_toward(double end, double longest) {
    sort_perturbers();
    const Values start = load();
    const double potential = start[0].y + kinetic_energy(start, drift_velocities(start));
    if (natural_step_ == 0) natural_step_ = potential * quickest_time() / 2;
    const double left = end - time_;
    const double wanted = potential * std::min(std::abs(left), longest);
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

 private:
  static constexpr int most_columns = 8;

  using Vectors = std::array<Vec3, n>;

  /// All that a step changes, so that it can be extrapolated as one: the time since the step's
  /// start with the binding energy, each star's x and v, the integral of their moments over time,
  /// and each near perturber's two pushes.
  using Values = std::array<Vec3, 3 + 2 * (n + most_perturbers)>;
  static constexpr std::size_t x_of(std::size_t i) { return 1 + 2 * i; }
  static constexpr std::size_t v_of(std::size_t i) { return 2 + 2 * i; }
  static constexpr std::size_t diagonal = x_of(n), across = v_of(n), first_push = n + 1;

  std::size_t values() const { return x_of(first_push + near_count_); }

  /// A perturber is far if what one TidalField misses of it would be left out anyway, and if it
  /// hardly moves in a step. Slowing makes steps too long for that.
  void sort_perturbers() {
    near_count_ = far_count_ = 0;
    field_ = {};
    const double size = std::sqrt(members_.size2()), time2 = size * size * size / members_.total;
    const double most = members_.slowed ? 0 : least_disturbance(stepping_) * members_.total;
    for (Perturber& other : perturbers_) {
      const Vec3 place = other.place_at(time_), &v = other.path[1];
      const double r2 = dot(place, place), share2 = size * size / r2;
      if ((other.gm + members_.total) * share2 * share2 < most && dot(v, v) * time2 < 1e-4 * r2) {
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
      const std::size_t j = members_.nearest_to(i);
      const double r = norm(members_.stars[j].x - members_.stars[i].x);
      const Vec3 v = members_.stars[j].v - members_.stars[i].v;
      least = std::min(
          least, r / std::sqrt(dot(v, v) + (members_.gm[i] + members_.gm[j]) / r) / rate_of(i, j));
    }
    return least;
  }

  Values load() {
    double closest = INFINITY;
    for (std::size_t i = 0; i < n; ++i) {
      const Vec3 d = members_.stars[members_.nearest_to(i)].x - members_.stars[i].x;
      if (dot(d, d) < closest) origin_ = i;
      closest = std::min(closest, dot(d, d));
    }
    Values y;
    for (std::size_t i = 0; i < n; ++i) {
      y[x_of(i)] = members_.stars[i].x - members_.stars[origin_].x;
      y[v_of(i)] = members_.stars[i].v;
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
      members_.stars[i].x = y[x_of(i)];
      members_.stars[i].v = y[v_of(i)];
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
        const double r = norm(x),
                     speed = std::sqrt(dot(v, v) + (members_.gm[i] + members_.gm[j]) / r);
        // A second tight pair has fewer digits than the one at the origin.
        const double share = tolerance + 1e-14 * norm(a[x_of(i)]) / r;
        close = close && norm(x - (b[x_of(j)] - b[x_of(i)])) <= share * r &&
                norm(v - (b[v_of(j)] - b[v_of(i)])) <= share * speed;
      }
    }
    return close;
  }

  double rate_of(std::size_t i, std::size_t j) const {
    return members_.partner[i] == j ? members_.rate[i] : 1;
  }

  /// The velocities, with each slowed pair's motion about itself slowed.
  Vectors drift_velocities(const Values& y) const {
    Vectors u = velocities(y);
    for (std::size_t i = 0; members_.slowed && i < n; ++i) {
      const std::size_t j = members_.partner[i];
      if (j == i) continue;
      const double share = members_.gm[j] / (members_.gm[i] + members_.gm[j]);
      const std::size_t first = std::min(i, j), second = std::max(i, j);
      // Both get the same bits for their common motion, which may be far quicker than their own.
      const Vec3 common =
          (y[v_of(first)] * members_.gm[first] + y[v_of(second)] * members_.gm[second]) /
          (members_.gm[first] + members_.gm[second]);
      u[i] = common + (y[v_of(i)] - y[v_of(j)]) * (share * members_.rate[i]);
    }
    return u;
  }

  double kinetic_energy(const Values& y, const Vectors& u) const {
    double twice = 0;
    for (std::size_t i = 0; i < n; ++i) twice += members_.gm[i] * dot(u[i], y[v_of(i)]);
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
        sum += members_.gm[i] * members_.gm[j] * weight;
        a[i] += pull * members_.gm[j];
        a[j] -= pull * members_.gm[i];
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
    for (int i = 0; i < members; ++i) few.set(i, members_.stars[i].gm, y[x_of(i)], v[i]);
    Vectors a;
    few.accelerations(stepping_.relativity, 0, a.data(), members);
    Vec3 mean;
    for (int i = 0; i < members; ++i)
      mean += a[i] * (members_.rate[i] * members_.gm[i] / members_.total);
    for (int i = 0; i < members; ++i) sum[i] += a[i] * members_.rate[i] - mean;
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
      y[0].y -= members_.gm[i] * dot(before[i] + after[i], others[i]) * (dt / 2);
    }
  }

  /// Returns the stars' accelerations about their centre of mass, and pushes the perturbers back.
  Vectors exchange_tides(Values& y, double dt) const {
    Vec3 centre, mean;
    for (std::size_t i = 0; i < n; ++i) centre += y[x_of(i)] * members_.share[i];
    Vectors x, tides;
    for (std::size_t i = 0; i < n; ++i) x[i] = y[x_of(i)] - centre;
    if (far_count_ > 0) {
      const Tensor field = field_.after(y[0].x);
      Tensor moments{y[diagonal], y[across]};
      for (std::size_t i = 0; i < n; ++i) {
        tides[i] = field * x[i];
        moments.add(x[i], x[i], members_.gm[i] * dt);
      }
      y[diagonal] = moments.diagonal;
      y[across] = moments.across;
    }
    for (std::size_t k = 0; k < near_count_; ++k) {
      const Vec3 back = near_[k]->exchange(time_ + y[0].x, x, members_.gm, tides);
      y[v_of(first_push + k)] += back * dt;
      mean -= back * (near_[k]->gm / members_.total);
    }
    for (std::size_t i = 0; i < n; ++i) tides[i] -= mean;
    return tides;
  }

  Members<n> members_;
  std::span<Perturber> perturbers_;
  const Stepping& stepping_;
  double& time_;
  double natural_step_ = 0;  ///< 0 while the stars or their slowing are new.
  double binding_ = 0;
  /// Added to the potential energy of stars far from bound. A drift finds that as a difference from
  /// the kinetic energy, and would be left with too few digits for any step to converge.
  double offset_ = 0;
  std::array<Perturber*, most_perturbers> near_{}, far_{};
  std::size_t near_count_ = 0, far_count_ = 0;
  TidalField field_;  ///< Of the far perturbers, from the step's start.
  std::size_t origin_ = 0;
  std::array<Values, most_columns> table_;
  std::array<Vectors, most_columns> trials_;
};

}  // namespace orrery::cluster
