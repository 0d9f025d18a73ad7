#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "render/camera.hpp"
#include "sim/analysis/overlays.hpp"
#include "sim/engine/simulation.hpp"
#include "sim/model/scene.hpp"

namespace orrery {

/// sRGB, 0 to 1.
using Colour = std::array<float, 3>;

/// Of a run and its twin. Their light adds up to white, so colour shows only where they differ.
inline constexpr std::array<Colour, 2> twin_colours{{{0.2F, 0.76F, 1.0F}, {1.0F, 0.68F, 0.2F}}};

inline constexpr Colour night_sky{0.008F, 0.010F, 0.022F};
inline constexpr Colour warning_colour{1.0F, 0.36F, 0.26F};

/// Pixels at each edge that panels cover. The view is centred, and text stays, within the rest.
struct Insets {
  double left = 0, top = 0, right = 0, bottom = 0;
};

/// How to draw.
struct Style {
  Units units = Units::nbody;
  ShownUnits shown_units = ShownUnits::usual;
  ColourBy colour_by = ColourBy::component;
  bool arrows = false;
  std::optional<double> epoch;  ///< The Julian date at time 0, for a date under the clock.
  bool date_alone =
      false;  ///< The run starts at a date of its own, so the time since the epoch tells nothing.
  bool in_icrf = false;  ///< Whether the axes are those of the real sky.
  SkyView sky;
  std::vector<std::string> hidden;  ///< Names of components.
  double trail = 0;                 ///< Simulated time that a trail spans.

  double exposure = 0;   ///< Stops above the automatic exposure.
  double glow = 1;       ///< 0 shows bare points; at most 2.
  double star_size = 1;  ///< Times the automatic size.

  bool names = true;
  bool legend = true;
  bool scale_bar = true;
  bool clock = true;
  std::string title;           ///< Under the clock.
  double text_scale = 1;       ///< Times a size that already grows with the picture's height.
  bool high_contrast = false;  ///< Brighter faint stars, bolder lines and white text.
  Insets insets;
  std::vector<Area> panels;  ///< Names keep clear of them, and point to planets that they hide.

  TwinLayout twin_layout = TwinLayout::overlaid;
  std::array<std::string, 2> run_names{"original", "twin"};

  /// The Julian date at a time of the run, if that is of the real solar system.
  std::optional<double> date_in_icrf(double time) const;
};

/// Takes the colouring, hidden components, trail, arrows, sky and units from a view, and leaves the
/// rest.
void adopt(const View& view, Style& style);
void store(const Style& style, View& view);

struct Polyline {
  std::vector<Vec3> points;  ///< In the simulation's coordinates; repeat the first to close it.
  Colour colour{1, 1, 1};
  float opacity = 0.7F;
  float width = 1.5F;  ///< Pixels of a picture 720 tall.
  bool arrowhead = false;
};

/// What is drawn over the bodies.
struct Marks {
  std::vector<Polyline> lines;
  std::vector<TreeCell> cells;
  std::optional<std::size_t> selected;  ///< Gets a ring.
  /// For each run, the bodies that get a ring in the warning colour.
  std::vector<std::vector<std::size_t>> warned;
  std::vector<std::vector<Figure>> figures;  ///< For each run.
};

}  // namespace orrery
