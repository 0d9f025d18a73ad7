#pragma once

// The forces that a run has besides its bodies' Newtonian pull on each other, as users name them.

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/text.hpp"
#include "sim/physics/units.hpp"
#include "sim/physics/vec3.hpp"

namespace orrery {

struct State;

struct ForceParameter {
  std::string_view name;
  std::string_view help;
  Dimension dimension;
  Range range = positive;
  /// In SI. A parameter without one must be given, as must one with a dimension in `nbody` units.
  std::optional<double> usual;
  /// What the window first gives it, in the scene's own size and speed; 0 leaves that to `usual`.
  double suggested = 0;
  bool damping_time = false;  ///< The force changes an orbit in this time, so a step must be less.
};

/// A parameter that picks a body, by its name or its number from 1.
struct ForceBody {
  std::string_view name;
  std::string_view help;
  std::string_view usual;  ///< The word for what happens without it: "heaviest" or "all".
};

/// What a kind of force takes and needs.
struct ForceRow {
  std::string_view name;
  std::string_view summary;
  std::span<const ForceParameter> parameters;
  std::span<const ForceBody> bodies;
  bool depends_on_velocity = false;
  bool dissipative = false;      ///< It does work that the energy budget does not account for.
  bool fixed_potential = false;  ///< It is tied to the origin, and pulls on bodies of any mass.
  bool repeatable = false;       ///< A run may have several, as a galaxy has several discs.
  bool local =
      false;  ///< Like a fixed potential, it needs only the motion of the body that it pulls.
  double operations_per_body = 0, operations_per_pair = 0;  ///< Roughly, for forecasts.
  int work_numbers = 0;                                     ///< Of memory, for each body.
  bool from_caller = false;  ///< It is a Force::function, so no menu or help offers it.
  double steepness = 0;      ///< The power of 1/r by which it outgrows gravity near its body.
};

/// Defined by sim/forces/all_forces.cpp.
std::span<const ForceRow> all_force_rows();

/// Those that users can name.
std::span<const ForceRow> force_rows();

/// Throws an InputError that lists the kinds if there is no such force.
const ForceRow& force_row(std::string_view kind);

/// Each body's acceleration, in the State's order and the run's units. Bodies that have gone are at
/// NaN, and what is returned for them is ignored. A `custom-field` gets no velocities.
using ForceFunction = std::function<std::vector<Vec3>(
    double time, const std::vector<Vec3>& position, const std::vector<Vec3>& velocity)>;

struct Force {
  std::string kind;
  std::map<std::string, double, std::less<>> parameters;   ///< Those given, in the run's units.
  std::map<std::string, std::string, std::less<>> bodies;  ///< Those given, as `body_word`s.
  std::shared_ptr<const ForceFunction> function;  ///< Of a `custom` or a `custom-field` force.

  const ForceRow& row() const { return force_row(kind); }

  /// Throws an InputError for a parameter that the kind has not, or a value out of range.
  void set(std::string_view name, std::string_view value, Units units = Units::nbody);

  /// Empty unless it is given.
  std::string body(const ForceBody& which) const;

  /// As given, or else the usual one. Throws an InputError that says how to give it.
  double value(const ForceParameter& parameter, Units units) const;
  /// Of a parameter that the kind has.
  double value(std::string_view name, Units units) const;

  friend bool operator==(const Force&, const Force&) = default;
};

/// Whether it is plain numbers, which one thread can evaluate and differentiate: see
/// sim/forces/law.hpp.
bool is_law(const Force& force);

/// Forces as --with takes them, between spaces: "relativity nfw:mass=80,radius=16", or "none".
std::string forces_text(std::span<const Force> forces);

/// Reads such a text. After a leading "+" its forces join those `present`, and replace any of their
/// own kinds. Throws InputError.
std::vector<Force> parse_forces(std::string_view text, std::vector<Force> present = {},
                                Units units = Units::nbody);

/// Throws an InputError that names every parameter that a force lacks in these units.
void require_parameters(const Force& force, Units units);

/// Then neither momentum nor angular momentum need be conserved.
bool has_fixed_potential(std::span<const Force> forces);

bool has_force(std::span<const Force> forces, std::string_view kind);

bool has_velocity_forces(std::span<const Force> forces);

/// Then a change of the energy is no error.
bool has_dissipation(std::span<const Force> forces);

/// A body's name as a force's text holds it, with "_" for each space, comma, colon and "=".
std::string body_word(std::string_view name);

/// Of the body with that name or, counting from 1, that number. Digits are always a number, so that
/// every body can be picked. Throws an InputError that begins with `role`.
std::size_t index_of_body(const std::string& word, const State& state, const std::string& role);

/// The index in the State of each body that the forces name. Throws InputError unless each name is
/// that of one body.
std::map<std::string, std::size_t> named_bodies(std::span<const Force> forces, const State& state);

}  // namespace orrery
