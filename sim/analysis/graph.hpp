#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/model/analysis.hpp"
#include "sim/model/settings.hpp"
#include "sim/physics/units.hpp"

namespace orrery {

struct GraphPoint {
  double x = 0, y = 0;
};

struct Curve {
  static constexpr std::size_t capacity = 4096;

  std::string label;
  std::optional<std::array<float, 3>> colour;  ///< Of its body, if it has one.
  std::vector<GraphPoint> points;
  bool dots = false;    ///< Its points are not joined.
  std::size_t run = 0;  ///< Among a run and its twins.

  /// For a curve against time. Forgets what lay at or after it, as after a rewind. A full curve
  /// keeps the highest and lowest point of each stretch, so that no peak or dip is lost.
  void extend(GraphPoint point);
};

/// What an axis measures, from which its unit follows.
enum class Measured : std::uint8_t {
  number,
  time,
  length,
  speed,
  energy,
  energy_per_mass,
  angle,  ///< In degrees.
  share,
};

struct GraphAxis {
  std::string name;
  Measured measured = Measured::number;
  bool logarithmic = false;
  bool from_zero = false;
  std::string unit;  ///< Set by in_shown_units.
};

struct Graph {
  GraphKind kind = GraphKind::distance;
  std::string title;
  GraphAxis x, y;
  std::vector<Curve> curves;
  std::string needs;  ///< What a run must have for there to be any curve.
};

/// From a run's units to those that suit the values and the reader's choice.
Graph in_shown_units(Graph graph, const Settings& settings, ShownUnits choice);

}  // namespace orrery
