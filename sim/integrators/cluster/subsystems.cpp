// Forms and dissolves subsystems by the tides on them, exchanges those tides with their perturbers,
// and finds the meetings between nodes.

#include "sim/integrators/cluster/subsystems.hpp"

#include <algorithm>
#include <utility>

#include "sim/base/error.hpp"

namespace orrery::cluster {
namespace {

/// Under the first of these disturbances a binary keeps to its Kepler orbit, and under the second
/// it need not call after every step.
constexpr double unnoticed_disturbance = 1e-6, weak_disturbance = 1e-4;
/// The errors of treating a subsystem apart are a share of its tidal energy. That may be so much of
/// its own binding energy, and so much in all, where the whole system's energy is about 1.
constexpr double most_tidal_share = 1e-3, most_tidal_energy = 1e-5;
/// A subsystem is formed at so much less than it is dissolved at, in size.
constexpr double margin_to_form = 0.6;

/// `hierarchy` is 1 for a pair, and far more for a wide subsystem that holds a tight one.
double size_limit(const Stepping& stepping, double gm, double tide, double hierarchy) {
  const double room = strictness(stepping) / tide;
  const double by_share = std::cbrt(room * std::min(most_tidal_share * hierarchy, 0.05) * gm);
  // With less still, a pair would spend so many orbits outside that it fared worse.
  return std::clamp(std::sqrt(room * 8 * most_tidal_energy / gm), by_share / 2, by_share);
}

double tide_between(const Star& a, const Star& b) {
  const double r = norm(a.x - b.x);
  return (a.gm + b.gm) / (r * r * r);
}

/// For a perturber that has been moved by `x` and `v`. Otherwise the next step would take the
/// mismatch for large high derivatives.
void mend_derivatives(Node& node, const Perturber& other, const Vec3& x, const Vec3& v, double gm) {
  const Moving<double> before{other.path[0], other.path[1], other.path[2] * 2.0};
  const Moving<double> after{before.x + x, before.v + v, before.a};
  Pull<double> change{};
  change.add(after, 1 / norm(after.x), gm, 0);
  change.add(before, 1 / norm(before.x), -gm, 0);
  node.a += change.a;
  node.jerk += change.jerk;
  node.snap += change.snap;
}

/// How large some nodes will be while they are worth treating apart.
double foreseen_size(std::span<const Star> nodes) {
  const Subsystem as_points({nodes.begin(), nodes.end()});
  return std::min(as_points.greatest_size(), (nodes.size() == 2 ? 12 : 1.5) * as_points.size());
}

}  // namespace

void fail_for_want_of_a_step() {
  throw StepFailed(
      "stars meet so closely that no step is short enough to follow them; try a --softening, or "
      "radii and --collisions merge");
}

Subsystems::Subsystems(NodeStore& store, const Blocks& blocks, int threads,
                       std::span<const Slot> members)
    : store_(store),
      stepping_(blocks.stepping),
      by_lists_(blocks.by_lists()),
      threads_(threads),
      places_(blocks.count, no_slot) {
  fetch(members);
  std::map<double, std::vector<Star>> by_leader;
  for (const Slot slot : members) {
    by_leader[node(slot).leader].push_back(as_star(slot));
  }
  for (const auto& [leader, stars] : by_leader) {
    if (stars.size() < 2 || stars.size() > most_members || !(centre_of(stars).gm > 0)) {
      for (const Star& star : stars) set_single(star);
      continue;
    }
    Node whole = node(stars.front().slot);
    const Star centre = centre_of(stars);
    for (const Star& star : stars) node(star.slot) = vacant_node(centre.slot);
    whole.x = centre.x;
    whole.residual = {};
    whole.v = centre.v;
    whole.gm = centre.gm;
    whole.leader = -1;
    set_limits(whole,
               entries_.emplace(centre.slot, Entry{Subsystem(stars), 0}).first->second.subsystem);
    node(centre.slot) = whole;
  }
  put_back();
}

Answer Subsystems::answer(const Pause& pause) {
  now_ = pause.now;
  std::vector<Call> calls = fetch_calls(pause);
  // The tightest first, so that a binary is found before what goes round it.
  std::sort(calls.begin(), calls.end(), [&](const Call& a, const Call& b) {
    return std::pair(node(a.slot).tide, b.slot) > std::pair(node(b.slot).tide, a.slot);
  });
  advance(calls);
  for (const Call& call : calls) look_for_passes(call);
  for (const Call& call : calls) look_for_merger(call);
  for (const Call& call : calls) try_to_form(call);
  for (const Call& call : calls) dissolve_if_disturbed(call);
  const bool any_due =
      std::ranges::any_of(held_, [](const PlacedNode& one) { return one.node.is_due(); });
  put_back();
  return {std::exchange(formed_at_start_, false), any_due};
}

std::vector<Meeting> Subsystems::finish() {
  now_ = 1;
  std::vector<Slot> wanted;
  for (auto& [slot, entry] : entries_) {
    collect(entry, follow(entry, 1));
    wanted.push_back(slot);
  }
  for (const Meeting& met : meetings_) {
    if (met.joins) wanted.push_back(met.first.slot);
  }
  fetch(wanted);
  while (!entries_.empty()) {
    const Slot slot = entries_.begin()->first;
    Node member = node(slot);
    const std::vector<Star> stars = take_stars(std::array{slot});
    member.leader = stars.size() > 1 ? static_cast<double>(slot) : -1;
    for (const Star& star : stars) {
      member.x = star.x;
      member.residual = star.residual;
      member.v = star.v;
      node(star.slot) = member;
    }
  }
  // The engine merges them, from as they met.
  for (auto met = meetings_.rbegin(); met != meetings_.rend(); ++met) {
    if (!met->joins) continue;
    const Node both = node(met->first.slot);
    const Star centre = joined(met->first, met->second);
    for (const Star& star : {met->first, met->second}) {
      node(star.slot).x = both.x + (star.x - centre.x);
      node(star.slot).v = both.v + (star.v - centre.v);
    }
  }
  store_.put(held_);
  return std::move(meetings_);
}

void Subsystems::fetch(std::span<const Slot> slots) {
  for (const PlacedNode& one : store_.get(slots)) hold(one);
}

std::vector<Subsystems::Call> Subsystems::fetch_calls(const Pause& pause) {
  std::vector<Call> calls;
  while (calls.size() < pause.callers.size()) {
    for (const Surroundings& found : store_.surroundings(pause, calls.size())) {
      Call& call = calls.emplace_back(Call{found.front().slot});
      call.neighbours.reserve(most_perturbers);
      for (const PlacedNode& one : found) {
        if (one.slot == no_slot) break;
        hold(one);
        if (one.slot != call.slot) call.neighbours.push_back(one.slot);
      }
    }
  }
  return calls;
}

void Subsystems::hold(const PlacedNode& one) {
  if (places_[one.slot] != no_slot) return;
  places_[one.slot] = static_cast<Slot>(held_.size());
  held_.push_back(one);
}

void Subsystems::put_back() {
  for (auto& [slot, one] : held_) {
    if (one.time == now_ && !one.is_vacant() && !one.schedule(stepping_)) fail_for_want_of_a_step();
    places_[slot] = no_slot;
  }
  store_.put(held_);
  held_.clear();
}

/// A slot that was not fetched is a vacant one, and asking for it moves the others.
Node& Subsystems::node(Slot slot) {
  if (places_[slot] == no_slot) hold({slot, vacant_node()});
  return held_[places_[slot]].node;
}

Star Subsystems::as_star(Slot slot) {
  const Node& one = node(slot);
  const Moving<double> moved = one.after((now_ - one.time) * stepping_.span);
  return {slot, one.gm, one.radius, moved.x, moved.v, one.residual};
}

/// Whether it has just ended a step, and has not been changed since.
bool Subsystems::is_ready(Slot slot) {
  const Node& one = node(slot);
  return one.time == now_ && one.refreshes == 0 && !one.is_vacant();
}

/// Takes a subsystem on to a time. Returns false if no step is short enough, since threads that
/// call this must not throw.
bool Subsystems::follow(Entry& entry, double time, std::span<Perturber> perturbers) const {
  if (time <= entry.time) return true;
  const std::size_t known = entry.meetings.size();
  const bool followed = entry.subsystem.advance((time - entry.time) * stepping_.span, perturbers,
                                                stepping_, entry.meetings);
  for (Meeting& met : std::span(entry.meetings).subspan(known))
    met.lag += (1 - time) * stepping_.span;
  entry.time = time;
  return followed;
}

void Subsystems::collect(Entry& entry, bool followed) {
  if (!followed && stepping_.relativity.acts()) {
    throw StepFailed(
        "stars come too close for the post-Newtonian equations; give --collisions merge, and radii "
        "of at least 6 Gm/c^2");
  }
  if (!followed) fail_for_want_of_a_step();
  meetings_.insert(meetings_.end(), entry.meetings.begin(), entry.meetings.end());
  entry.meetings.clear();
}

/// As they are now.
std::vector<Star> Subsystems::stars_of(std::span<const Slot> slots) {
  std::vector<Star> stars;
  for (const Slot slot : slots) {
    const Star centre = as_star(slot);
    const auto found = entries_.find(slot);
    if (found == entries_.end()) {
      stars.push_back(centre);
      continue;
    }
    if (node(slot).time == now_ && node(slot).unanswered == 0)
      collect(found->second, follow(found->second, now_));
    for (Star& star : found->second.subsystem.stars()) {
      star.move(centre.x);
      star.v += centre.v;
      stars.push_back(star);
    }
  }
  return stars;
}

/// Also ends their nodes.
std::vector<Star> Subsystems::take_stars(std::span<const Slot> slots) {
  std::vector<Star> stars = stars_of(slots);
  for (const Slot slot : slots) {
    node(slot) = vacant_node();
    entries_.erase(slot);
  }
  return stars;
}

void Subsystems::set_single(const Star& star) {
  node(star.slot) = {.x = star.x,
                     .v = star.v,
                     .gm = star.gm,
                     .radius = star.radius,
                     .time = now_,
                     .refreshes = 2,
                     .due = by_lists_ ? now_ : never,
                     .residual = star.residual};
  node(star.slot).calls_above = meeting_tide(node(star.slot), stepping_);
}

void Subsystems::set_limits(Node& node, const Subsystem& subsystem) const {
  const double greatest = subsystem.greatest_size();
  const double limit = size_limit(stepping_, node.gm, node.tide, subsystem.hierarchy());
  const bool lasts = greatest < limit;
  node.radius = 0;
  // Three or more take work for each orbit, and a step cannot be interrupted.
  const double room =
      subsystem.count() == 2 ? limit / 10 : std::min(limit / 4, 30 * subsystem.size());
  node.longest = lasts ? INFINITY : room / subsystem.expansion_speed();
  const bool keplerian = lasts && subsystem.is_keplerian(stepping_);
  const double own_tide = strictness(stepping_) * node.gm / (greatest * greatest * greatest);
  node.disturbed_above = unnoticed_disturbance * own_tide;
  node.calls_above =
      std::fmin(keplerian ? weak_disturbance * own_tide : -1, meeting_tide(node, stepping_));
}

/// Their derivatives are of the nodes that there were before.
void Subsystems::refresh_around(const Call& call) {
  for (const Slot slot : call.neighbours) {
    if (is_ready(slot)) node(slot).refreshes = 2;
  }
}

/// A neighbour by itself, or else the centre of mass of the tight pair that it is in.
Star Subsystems::steady_part(const Call& call, Slot slot) {
  const Star own = as_star(slot);
  const double distance = norm(own.x - node(call.slot).x);
  for (const Slot other : call.neighbours) {
    const Star partner = as_star(other);
    const double gm = own.gm + partner.gm;
    if (other != slot && gm > 0 &&
        apocentre_of(partner.x - own.x, partner.v - own.v, gm) < distance / 2)
      return centre_of(std::array{own, partner});
  }
  return own;
}

/// For so much of the run's step, up to now.
Perturber Subsystems::perturber(const Call& call, Slot slot, double share) {
  const Node &centre = node(call.slot), &other = node(slot);
  // The series of one that takes far shorter steps does not reach back so far. If the stars of a
  // pair each went straight on, they would get unlike pushes, which would change their orbit.
  if (4 * other.wanted < std::max(centre.last, share / 2) * stepping_.span) {
    const Star steady = steady_part(call, slot);
    return {other.gm, {steady.x - centre.x, steady.v - centre.v}};
  }
  const double h = (now_ - other.time) * stepping_.span;
  const Moving<double> moved = other.after(h);
  Perturber found{other.gm, {moved.x - centre.x, moved.v - centre.v}};
  found.path[2] = (moved.a - centre.a) / 2.0;
  found.path[3] = (other.jerk + (other.snap + other.crackle * (h / 2)) * h - centre.jerk) / 6.0;
  found.path[4] = (other.snap + other.crackle * h - centre.snap) / 24.0;
  found.path[5] = (other.crackle - centre.crackle) / 120.0;
  return found;
}

void Subsystems::advance(std::span<const Call> calls) {
  struct Job {
    const Call* call;
    Entry* entry;
    double start;
    std::vector<Perturber> perturbers;
    bool followed = false;
  };
  std::vector<Job> jobs;
  for (const Call& call : calls) {
    const auto found = entries_.find(call.slot);
    const double waited = std::exchange(node(call.slot).unanswered, 0);
    const Node centre = node(call.slot);
    const double share = std::max(centre.last, waited);
    if (found == entries_.end() || share == 0) continue;
    Job& job = jobs.emplace_back(Job{&call, &found->second, now_ - share});
    const Subsystem& subsystem = job.entry->subsystem;
    const double greatest = subsystem.greatest_size();
    const double size = std::isfinite(greatest) ? greatest : 4 * subsystem.size();
    const double least_tide = least_disturbance(stepping_) * centre.gm / std::pow(size, 3);
    for (const Slot slot : call.neighbours) {
      if (tide_between(as_star(call.slot), as_star(slot)) < least_tide) break;
      job.perturbers.push_back(perturber(call, slot, share));
    }
  }

  [[maybe_unused]] const int threads = threads_;  // a page has no OpenMP
#pragma omp parallel for schedule(dynamic) num_threads(threads) if (jobs.size() >= 8)
  for (Job& job : jobs) {
    // Nothing disturbed it before the start.
    job.followed = follow(*job.entry, job.start) && follow(*job.entry, now_, job.perturbers);
  }

  for (const Job& job : jobs) {
    collect(*job.entry, job.followed);
    push_apart(*job.call, job.perturbers);
  }
}

void Subsystems::push_apart(const Call& call, std::span<const Perturber> perturbers) {
  Node& centre = node(call.slot);
  Vec3 recoil_x, recoil_v;
  for (const Perturber& other : perturbers) {
    recoil_x -= other.push_x * (other.gm / centre.gm);
    recoil_v -= other.push_v * (other.gm / centre.gm);
  }
  centre.move(recoil_x);
  centre.v += recoil_v;
  for (std::size_t k = 0; k < perturbers.size(); ++k) {
    const Perturber& other = perturbers[k];
    Node& pushed = node(call.neighbours[k]);
    const double lag = (now_ - pushed.time) * stepping_.span;
    pushed.move(other.push_x - other.push_v * lag);
    pushed.v += other.push_v;
    const Vec3 x = other.push_x - recoil_x, v = other.push_v - recoil_v;
    mend_derivatives(centre, other, x, v, other.gm);
    mend_derivatives(pushed, other, x - v * lag, v, -centre.gm);
  }
}

/// A subsystem's stars count with its centre's mass and velocity, which set the orbit of a pass.
void Subsystems::look_for_passes(const Call& call) {
  const Node own = node(call.slot);
  if (own.last == 0 || (stepping_.encounter == 0 && (stepping_.merging || own.radius == 0))) return;
  const auto passing = [&](Slot slot) {
    const Star centre = as_star(slot);
    std::vector<Star> stars = stars_of(std::array{slot});
    for (Star& star : stars) star = {star.slot, centre.gm, star.radius, star.x, centre.v};
    return stars;
  };
  std::vector<Meeting> passes;
  for (const Star& a : passing(call.slot)) {
    for (const Slot slot : call.neighbours) {
      for (const Star& b : passing(slot))
        find_passes(a, b, stepping_, 2 * own.last * stepping_.span, passes);
    }
  }
  for (const Meeting& pass : passes)
    meetings_.emplace_back(pass).lag += (1 - now_) * stepping_.span;
}

void Subsystems::look_for_merger(const Call& call) {
  if (!stepping_.merging || !is_ready(call.slot) || node(call.slot).radius == 0) return;
  for (const Slot slot : call.neighbours) {
    const Star own = as_star(call.slot);
    const auto touches = [&](const Star& star) { return must_join(own, star, stepping_); };
    if (std::ranges::none_of(stars_of(std::array{slot}), touches)) continue;
    if (entries_.contains(slot)) {
      if (!gather_round(call, std::array{slot})) return;
      dissolve(slot);
      node(call.slot).refreshes = 2;  // so that it calls again, for the stars themselves
    } else {
      std::vector<Star> around;
      around.reserve(call.neighbours.size());
      for (const Slot near : call.neighbours) around.push_back(as_star(near));
      const Star other = as_star(slot);
      const double since = 2 * node(call.slot).last * stepping_.span;
      meetings_.emplace_back(merger_of(own, other, since, around, stepping_.softening2)).lag +=
          (1 - now_) * stepping_.span;
      node(slot) = vacant_node(call.slot);
      set_single(joined(own, other));
    }
    return refresh_around(call);
  }
}

void Subsystems::dissolve_if_disturbed(const Call& call) {
  const auto found = entries_.find(call.slot);
  if (found == entries_.end() || node(call.slot).wanted == 0) return;
  const Subsystem& subsystem = found->second.subsystem;
  Node& centre = node(call.slot);
  const double size =
      std::min(subsystem.greatest_size(), (subsystem.count() == 2 ? 6 : 1) * subsystem.size());
  const double limit = size_limit(stepping_, centre.gm, centre.tide, subsystem.hierarchy());
  // One that has not moved since it was formed would only be formed again.
  const bool disturbed = size > limit && now_ > found->second.formed;
  if (!disturbed && subsystem.count() > 1) return set_limits(centre, subsystem);
  centre.calls_above = -1;
  if (!gather_round(call, std::array{call.slot})) return;
  dissolve(call.slot);
  refresh_around(call);
}

/// A step is right only if the same nodes pull at both of its ends. So before they change, those
/// nearby end their steps early, those that change end their far steps too, and the caller calls
/// again. Returns whether they all have.
bool Subsystems::gather_round(const Call& call, std::span<const Slot> changing) {
  bool gathered = true;
  for (const Slot slot : changing) {
    if (!by_lists_ || node(slot).since == now_) continue;
    node(slot).due = now_;
    gathered = false;
  }
  for (const Slot slot : call.neighbours) {
    Node& other = node(slot);
    if ((other.time == now_ && other.unanswered == 0) || other.is_vacant()) continue;
    // A disturbed binary must call now, while its perturbers are still the same.
    other.calls_above =
        std::fmin(other.calls_above, other.unanswered > 0 ? -1 : other.disturbed_above);
    if (other.time == now_) other.refreshes = std::max(other.refreshes, 1.0);
    other.next = now_;
    gathered = false;
  }
  if (!gathered) node(call.slot).refreshes = std::max(node(call.slot).refreshes, 1.0);
  return gathered;
}

void Subsystems::dissolve(Slot slot) {
  for (const Star& star : take_stars(std::array{slot})) set_single(star);
  for (const Meeting& met : meetings_) {
    if (met.joins) node(met.second.slot) = vacant_node(met.first.slot);
  }
}

/// Takes in the nearest nodes one by one, until the rest disturb them little enough.
void Subsystems::try_to_form(const Call& call) {
  if (stepping_.softening2 > 0) node(call.slot).asks_from = never;
  if (!is_ready(call.slot) || !node(call.slot).has_slow_partner()) return;
  const auto stars_in = [&](Slot slot) {
    const auto found = entries_.find(slot);
    return found == entries_.end() ? 1 : found->second.subsystem.count();
  };
  std::vector<Star> inside{as_star(call.slot)}, outside;
  for (const Slot slot : call.neighbours) outside.push_back(as_star(slot));
  std::vector<Slot> slots{call.slot};
  for (std::size_t stars = stars_in(call.slot); !outside.empty();) {
    const Star nearest = outside.front();
    stars += stars_in(nearest.slot);
    if (stars > most_members || node(nearest.slot).is_vacant()) break;
    // A test particle does not know of the others, on which two joined masses would pull wrongly.
    if (inside.front().gm == 0 && inside.size() > 1) break;
    inside.push_back(nearest);
    slots.push_back(nearest.slot);
    outside.erase(outside.begin());
    const Star centre = centre_of(inside);
    std::sort(outside.begin(), outside.end(), [&](const Star& a, const Star& b) {
      return tide_between(centre, a) > tide_between(centre, b);
    });
    const double tide = outside.empty() ? 0 : tide_between(centre, outside.front());
    const double size = foreseen_size(inside);
    const double hierarchy = stars > 2 ? Subsystem(stars_of(slots)).hierarchy() : 1;
    if (!(size < margin_to_form * size_limit(stepping_, centre.gm, tide, hierarchy))) continue;
    if (!gather_round(call, slots)) return;
    // Otherwise it asks again after its next step.
    if (!std::all_of(slots.begin(), slots.end(), [&](Slot slot) { return is_ready(slot); })) return;
    formed_at_start_ |= now_ == 0 && node(call.slot).crackle == Vec3{};
    form(slots);
    return refresh_around(call);
  }
  Node& one = node(call.slot);
  one.asks_from = now_ + 3 / (std::sqrt(one.tide) * stepping_.span);
  one.asks_above = 8 * one.tide;
}

void Subsystems::form(std::span<const Slot> slots) {
  std::vector<Star> stars = take_stars(slots);
  const Star centre = centre_of(stars);
  for (const Star& star : stars) node(star.slot) = vacant_node(centre.slot);
  set_single(centre);
  node(centre.slot).calls_above = -1;  // for its limits, once its tide is known
  entries_.emplace(centre.slot, Entry{Subsystem(std::move(stars)), now_, now_});
}

}  // namespace orrery::cluster
