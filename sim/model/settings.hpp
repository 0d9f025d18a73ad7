#pragma once

// How a run is to be made: its model, its method, and where it is computed.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/text.hpp"
#include "sim/model/forces.hpp"
#include "sim/model/integrators.hpp"
#include "sim/physics/cosmology.hpp"
#include "sim/physics/rounding.hpp"
#include "sim/physics/spline.hpp"
#include "sim/physics/units.hpp"

namespace orrery {

// Enumerators stand in the order of their SettingRow's choices.
enum class DeviceKind : std::uint8_t { automatic, cpu, gpu };
enum class Precision : std::uint8_t { float64, float32, mixed };
enum class SolverKind : std::uint8_t { direct, tree, mesh };
enum class Kernel : std::uint8_t { tuned, tiled, global, serial };
enum class Neighbours : std::uint8_t { automatic, on, off };
enum class Collisions : std::uint8_t { none, merge };
enum class GalacticFrame : std::uint8_t { unstated, astropy, galpy };
enum class TimeDirection : std::uint8_t { forward, backward };

/// The events that end a run. A distance of 0 asks for none.
struct StopRules {
  double escape = 0;     ///< A body is so far from the centre of the others.
  double encounter = 0;  ///< Two bodies, not both without mass, come so near each other.
  bool collision = false;
  /// As `body_word`s: none, or one or both of those whose encounter it must be.
  std::vector<std::string> bodies;

  bool any_encounter() const { return encounter > 0 && bodies.empty(); }

  friend bool operator==(const StopRules&, const StopRules&) = default;
};

/// The settings of the method that nobody has given. Orrery chooses those, and corrects them as the
/// run goes on.
struct Control {
  bool integrator = false, dt = false, levels = false, solver = false, eta = false,
       neighbours = false;

  static Control all() { return {true, true, true, true, true, true}; }

  friend bool operator==(const Control&, const Control&) = default;
};

inline constexpr double usual_tolerance = 1e-9;
inline constexpr std::int64_t max_bodies = 500'000'000, most_levels = 20;

/// How to run: one value for the command line, the panel, scene files and trajectories.
struct Settings {
  // The execution.
  DeviceKind device = DeviceKind::automatic;
  Precision precision = Precision::float64;
  Rounding rounding = Rounding::fast;
  Kernel kernel = Kernel::tuned;
  std::int64_t threads = 0;  ///< 0 uses every core.

  // The method.
  std::string integrator = "rk4";
  double dt = 0.01;  ///< For an adaptive integrator, only the first step that it tries.
  SolverKind solver = SolverKind::direct;
  double theta = 0.6;
  double eta = 0.02;        ///< Block steps go as its square root.
  std::int64_t levels = 0;  ///< How often a body may halve `dt`.
  Neighbours neighbours = Neighbours::automatic;
  double tolerance = usual_tolerance;
  Control control;

  // The model. SofteningLengths reads the three kinds of softening together.
  Units units = Units::nbody;
  double G = 1;
  double softening = 0;
  std::map<std::string, double> component_softening;
  bool own_softening = false;  ///< State::softening replaces `softening`.
  SofteningLaw softening_law = SofteningLaw::plummer;
  Collisions collisions = Collisions::none;
  GalacticFrame galactic_frame = GalacticFrame::unstated;
  std::vector<Force> forces;
  double remove_beyond = 0;  ///< As StopRules::escape; 0 removes nothing.
  StopRules stop_on;
  TimeDirection direction = TimeDirection::forward;  ///< `dt` is positive either way.
  double box = 0;  ///< The comoving side of a periodic box; 0 is open space.
  Cosmology cosmology;

  // The source: how the bodies were made or read.
  std::int64_t bodies = 0;  ///< Of a generated scene; 0 lets the scene suit the machine.
  std::int64_t seed = 1;
  std::string columns;
  std::string spectrum;  ///< The path of a table of P(k).

  friend bool operator==(const Settings&, const Settings&) = default;
};

/// A mesh alone has no near gravity for levels to follow.
inline bool has_levels(const Settings& settings) {
  return settings.levels > 0 && settings.solver != SolverKind::mesh;
}

inline const IntegratorRow& integrator_of(const Settings& settings) {
  const IntegratorRow& row = integrator_row(settings.integrator);
  const IntegratorRow& open =
      has_levels(settings) && row.with_levels != nullptr ? *row.with_levels : row;
  return settings.box > 0 && open.in_box != nullptr ? *open.in_box : open;
}

/// The integrator's own, and one for trial velocities if any force depends on them.
inline int work_arrays_of(const Settings& settings) {
  return integrator_of(settings).work_arrays + (has_velocity_forces(settings.forces) ? 1 : 0);
}

/// `dt`, halved as often as `levels` allow.
inline double shortest_step(const Settings& settings) {
  return settings.dt / static_cast<double>(std::int64_t{1} << settings.levels);
}

/// Whether Orrery may correct the method during the run. An exact rounding promises bits, which a
/// correction would change. A box is corrected only through its levels.
inline bool is_controlled(const Settings& settings) {
  return settings.control != Control{} && settings.rounding == Rounding::fast &&
         (settings.box == 0 || has_levels(settings));
}

/// Whether gravity's pair terms are in single precision, whatever the state is in.
inline bool has_single_pairs(const Settings& settings) {
  return settings.precision != Precision::float64;
}

/// Whether a run is only shared fixed steps under the quickest direct sum, and no other force.
inline bool is_plain_direct_sum(const Settings& settings) {
  return is_plain(integrator_of(settings)) && settings.solver == SolverKind::direct &&
         settings.kernel == Kernel::tuned && settings.rounding == Rounding::fast &&
         settings.forces.empty();
}

/// Whether a sweep's systems can stay in the registers of a thread, or in the lanes of vectors.
inline bool sweeps_in_registers(const Settings& settings) {
  return integrator_of(settings).kepler_drift && settings.rounding == Rounding::fast &&
         settings.forces.empty();
}

/// Whether the bodies' radii matter to the run.
inline bool finds_contacts(const Settings& settings) {
  return settings.collisions == Collisions::merge || settings.stop_on.collision;
}

/// Empty in open space.
inline std::optional<Cosmology> cosmology_of(const Settings& settings) {
  return settings.box > 0 ? std::optional(settings.cosmology) : std::nullopt;
}

/// 1, or −1 for a run that goes backward.
inline double sign_of_time(const Settings& settings) {
  return settings.direction == TimeDirection::forward ? 1 : -1;
}

/// Whether a state has the same energy under both, so that its error can go on being counted.
bool same_forces(const Settings& a, const Settings& b);

/// Whether a step that is right under `a` is known to be right under `b`.
bool same_problem(const Settings& a, const Settings& b);

/// Whether what an integrator remembers under `a` still holds under `b`.
bool same_memory(const Settings& a, const Settings& b);

/// What is simulated, how it is approximated, where it is computed, and how its bodies were made.
enum class SettingGroup : std::uint8_t { model, method, execution, source };

/// From when on a setting can no longer change. Those of a box belong to its bodies, so a file
/// cannot even be read with others.
enum class Fixed : std::uint8_t { never, once_loaded, with_the_box };

/// One setting as text, so that front ends and file formats need no list of their own.
struct SettingRow {
  enum class Type : std::uint8_t { choice, number, integer, text };

  std::string_view key;  ///< The flag without its dashes; also the TOML and HDF5 name.
  Type type;
  std::string_view help;
  std::vector<std::string_view> choices;
  std::function<std::string(const Settings&)> get;       ///< Numbers round-trip.
  std::function<void(Settings&, std::string_view)> set;  ///< Throws InputError, naming the flag.
  Range range{};                                         ///< Of a number or an integer.
  std::string_view form;                                 ///< Of a text, for the help.
  SettingGroup group = SettingGroup::model;
  Fixed fixed = Fixed::never;
};

std::span<const SettingRow> setting_rows();

bool is_setting(std::string_view key);

/// Throws an InputError that offers the nearest key if there is no such setting.
const SettingRow& setting_row(std::string_view key);

std::string setting_text(const Settings& settings, std::string_view key);

/// Settings that somebody stated, by key, to be laid over those of a scene or file.
using Overrides = std::map<std::string, std::string, std::less<>>;

/// The settings that `after` has changed, with their new values.
Overrides differences(const Settings& before, const Settings& after);

/// What is left of `control`. A step or a number of levels means nothing to another integrator, so
/// stating those settles the integrator too.
[[nodiscard]] Control without(Control control, const Overrides& stated);

/// Stating `units` also sets G, unless G is stated too. No value is converted. If only one of
/// `levels` and `integrator` is stated, the other gives way to it; a run that so loses its levels
/// takes their shortest step. A setting that is stated leaves `control`.
[[nodiscard]] Settings overridden(Settings settings, const Overrides& overrides);

/// Settings of a source that could take those `stated`, to check them before it has been read.
Settings stand_in_for_source(const Overrides& stated);

/// Throws InputError for a value out of range or for settings that contradict each other.
void validate(const Settings& settings);

}  // namespace orrery
