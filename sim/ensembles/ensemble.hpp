#pragma once

// Many small independent systems, which are started as others end.

#include <cmath>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "sim/base/stop.hpp"
#include "sim/ensembles/fate.hpp"
#include "sim/model/settings.hpp"
#include "sim/model/state.hpp"

namespace orrery {

inline constexpr std::size_t most_sources_in_member = 64;

struct System {
  Settings settings;
  State state;
};

/// A small change of each body, or the direction of one.
struct Variation {
  std::vector<double> mass;
  std::vector<Vec3> position, velocity;
};

/// Reasons not to trust a member, as bits. Files hold these numbers.
enum Doubt : std::uint8_t {
  long_step = 1,        ///< The step is too long for one of its orbits.
  crossing_orbits = 2,  ///< Its bodies can meet, and the integrator would not follow them.
};

/// How a member ended.
struct Outcome {
  std::size_t member = 0;
  Fate fate = Fate::invalid;
  std::int64_t steps = 0;
  double survival_time = NAN;  ///< From the start, and positive in either direction.
  double megno = NAN, energy_error = NAN;
  std::int32_t body = -1, other = -1;  ///< Of the event that stopped it.
  std::uint8_t doubts = 0;
  std::int32_t mergers = 0;
  State last;           ///< Its masses, positions and velocities; empty if it failed or is invalid.
  std::string fault;    ///< Why it is invalid.
  Variation variation;  ///< Of `last`, if the request has `vary`.
};

/// The members that have started and not ended, as they are: so many numbers for each.
struct UnderWay {
  std::vector<std::int64_t> members;
  std::vector<double> numbers;
};

struct EnsembleRequest {
  /// The members have its bodies, start and kinds of setting, and differ only in numbers.
  System model;
  /// Called from several threads at once. An InputError marks the member as invalid.
  std::function<System(std::size_t)> make;
  std::vector<std::size_t> waiting;
  UnderWay under_way;  ///< Of those that wait. Any that does not fit starts afresh.
  double until = 0;
  bool megno = false;
  bool scattering =
      false;  ///< A pool may end a member once a single body has left a binary for good.
  std::size_t most_at_once = SIZE_MAX;
  double launch_seconds = 0.04;
  /// If set, each member of a pool carries this variation of its start to first order.
  std::function<Variation(std::size_t)> vary;
};

class Ensemble {
 public:
  virtual ~Ensemble() = default;

  virtual DeviceKind device() const = 0;
  virtual bool finished() const = 0;
  /// The members under way, each counted by the share of its time that it has covered.
  virtual double partly_done() const = 0;
  /// Steps and their time since the Ensemble was made, without that of making members.
  virtual std::int64_t steps() const = 0;
  virtual double seconds() const = 0;

  /// Works for some milliseconds, and returns the members that have ended.
  virtual std::vector<Outcome> advance() = 0;
  virtual UnderWay under_way() = 0;
};

/// Throws InputError for what no member could do, naming what would work.
std::unique_ptr<Ensemble> make_ensemble(EnsembleRequest request);

// The kinds, between which make_ensemble chooses.

/// A member in each thread of a GPU, or in each lane of a CPU's vectors.
std::unique_ptr<Ensemble> make_pool(EnsembleRequest request, DeviceKind device);
/// The same, for a fixed step that Orrery chose.
std::unique_ptr<Ensemble> make_checked_pool(EnsembleRequest request, DeviceKind device);
/// A whole Simulation on each core, for the settings that a thread cannot serve.
std::unique_ptr<Ensemble> make_separate_runs(EnsembleRequest request);

/// Whether a member's energy error measures its run. The Wisdom-Holman map is not meant to follow
/// the encounter that it stops at.
inline bool energy_counts(Fate fate, const Settings& settings) {
  return !has_dissipation(settings.forces) &&
         (fate != Fate::encounter || !integrator_of(settings).kepler_drift);
}

inline bool has_chosen_step(const Settings& settings) {
  return is_controlled(settings) && settings.control.dt && !integrator_of(settings).adaptive;
}

/// Shortens a member's chosen step to what its orbits need throughout. Returns false if no fixed
/// step suits them.
bool fit_step(System& system);

/// From the bodies' present orbits.
std::uint8_t doubts_about(const State& state, const Settings& settings);

}  // namespace orrery
