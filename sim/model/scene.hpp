#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/base/text.hpp"
#include "sim/model/analysis.hpp"
#include "sim/model/settings.hpp"
#include "sim/model/state.hpp"

namespace orrery {

enum class ColourBy : std::uint8_t { component, speed, mass, density };
enum class TwinLayout : std::uint8_t { overlaid, side_by_side };

/// How a periodic box is looked at. Its lengths are comoving.
struct BoxView {
  bool expanding = false;  ///< The box grows with the universe, and has its usual size today.
  double slice = 0;        ///< The thickness of the only layer that shows; 0 shows all.
  /// The length flown in a second: by the slice if there is one, and otherwise by the eye.
  double flight = 0;

  friend bool operator==(const BoxView&, const BoxView&) = default;
};

/// How a scene is best looked at. Bodies are named by their index in the State.
struct View {
  double radius = 0;  ///< From the centre to the top of the picture; 0 fits the bodies.
  Vec3 centre;
  double azimuth = 0;     ///< Degrees about Analysis::pole; at 0, x points right.
  double elevation = 60;  ///< Degrees above that pole's plane; 90 looks down it.
  double speed = 0;       ///< Simulated time per second; 0 runs flat out.
  double duration = 0;    ///< Simulated time in which the story plays out; 0 if unknown.
  double trail = 0;       ///< Simulated time that a trail spans; 0 for none.
  bool arrows = false;
  ColourBy colour_by = ColourBy::component;
  std::vector<std::string> hidden;  ///< Names of components.
  std::optional<std::size_t> follow;
  std::optional<std::array<std::size_t, 2>> corotate;  ///< Turn with this pair.
  /// The range of a live histogram of semi-major axes.
  std::optional<std::array<double, 2>> histogram;
  std::optional<std::size_t> trails_about;  ///< Trails show motion relative to this body.
  Analysis analysis;
  SkyView sky;
  BoxView box;

  friend bool operator==(const View&, const View&) = default;
};

/// A number of a generated scene that Source::parameters can change.
struct SceneParameter {
  std::string name;
  std::string help;
  double value = 0;
  Range range;  ///< Both ends are finite, so that a slider can span it.
  Dimension dimension;
  std::vector<std::string_view> choices;  ///< If it has any, `value` is an index among them.

  std::string_view choice() const { return choices.at(static_cast<std::size_t>(value)); }
};

/// What is left for Orrery to choose of a scene's method.
struct Choices {
  Control open;  ///< The settings that neither the user nor the user's file has given.
  /// The integrator that Settings::dt is meant for, or empty if there is no step yet.
  std::string step_for;
  bool from_scene_file = false;  ///< So it has a method in any case, if only the default one.
  bool from_snapshot = false;    ///< Of a code whose bodies are samples of a smooth whole.
  /// Of a built-in scene: the time up to which its own method is known to be right.
  std::optional<double> own_method_until;
  bool has_precision = false;  ///< The user's file has given one.
};

/// Everything needed to start a run.
struct Scene {
  std::string name;
  std::string description;
  Settings settings;
  State state;
  View view;
  bool generated = false;  ///< Whether `bodies` and `seed` mean anything to it.
  /// The Julian date (TDB) at time 0, if the frame is the solar system's barycentric ICRF.
  std::optional<double> epoch;
  /// The date at time 0 of bodies read from orbital elements, which keep the frame of those.
  std::optional<double> elements_epoch;
  /// The bodies' file asks for the spline, and no softening law has been stated since.
  bool prefers_spline = false;
  std::vector<std::string> notes;  ///< What was assumed in reading it, to be shown to the user.
  std::vector<SceneParameter> parameters;  ///< With the values that it was generated from.
  Choices choices;
};

}  // namespace orrery
