#pragma once

// What is drawn over the starlight, each part from a file of its own.

#include <algorithm>

#include "render/bodies/palette.hpp"
#include "render/overlay/canvas.hpp"
#include "render/overlay/labels.hpp"

namespace orrery {

/// A canvas with the sizes and colours that suit one picture.
struct Sheet {
  Canvas& canvas;
  const Style& style;
  PictureSize size;

  /// Sizes are stated for a picture of 1280x720.
  double scale() const { return std::max(0.7, std::min(size.height / 720.0, size.width / 960.0)); }
  double text_scale() const { return scale() * style.text_scale; }
  double line_scale() const { return scale() * (style.high_contrast ? 1.6 : 1); }
  Ink text_ink() const {
    return {style.high_contrast ? Colour{1, 1, 1} : Colour{0.9F, 0.92F, 0.96F}};
  }
  Ink quiet_ink() const { return style.high_contrast ? text_ink() : Ink{{0.66F, 0.7F, 0.78F}}; }
};

/// One run, as seen in one picture.
struct Sitting {
  const DrawnRun& drawn_run;
  const Palette& palette;
  const Camera& camera;
  const Lens& lens;
};

/// Strokes a line through space, leaving out what is behind the eye or far outside the picture.
class SpacePen {
 public:
  SpacePen(const Sheet& sheet, const Lens& lens) : sheet_(sheet), lens_(lens) {}

  void draw_to(const Vec3& point, const Ink& ink, double width);
  /// Ends the line; the next point begins another.
  void lift();

 private:
  const Sheet& sheet_;
  const Lens& lens_;
  std::optional<Vec3> last_;
  std::vector<StrokePoint> points_;
};

/// The radius in pixels of a planet's disc.
double disc_radius(const Sheet& sheet, const Lens& lens, const Planet& planet, const Vec3& at);

void draw_trails(const Sheet& sheet, const Sitting& sitting);
/// Adds what they cover to `taken`.
void draw_arrows(const Sheet& sheet, const Sitting& sitting, std::vector<Area>& taken);
/// A ring of light round a dark disc.
void draw_black_hole(const Sheet& sheet, Pixel centre, double radius, const Colour& colour);
void draw_discs(const Sheet& sheet, const Sitting& sitting);
/// The planets' names, with the notes among `figures`. Adds their discs to `taken`. One that a
/// panel hides gets a pointer at the panel's edge.
std::vector<Tag> name_planets(const Sheet& sheet, const Sitting& sitting,
                              std::span<const Figure> figures, std::vector<Area>& taken);
/// Crosses and arrows go over the planets' discs, and the rest under them. Adds their labels to
/// `tags`.
void draw_figures(const Sheet& sheet, const Sitting& sitting, std::span<const Figure> figures,
                  bool over_discs, std::vector<Tag>& tags);

/// Of the part of a box that shows, if it is seen from outside.
void draw_box_edges(const Sheet& sheet, const Lens& lens);
void draw_cells(const Sheet& sheet, const Lens& lens, std::span<const TreeCell> cells);
void draw_polylines(const Sheet& sheet, const Lens& lens, std::span<const Polyline> lines);
void draw_selection(const Sheet& sheet, const Sitting& sitting, std::size_t selected);
void draw_warning(const Sheet& sheet, const Sitting& sitting, std::size_t body);

/// The clock, title, scale bar and legend, in the corners of `area`. Returns what they cover, the
/// clock and title first.
std::vector<Area> draw_captions(const Sheet& sheet, const Sitting& sitting, const Area& area,
                                bool overlaid_twins);
/// Over one of two halves, in its run's colour, and with its age if the two universes differ.
Area draw_run_name(const Sheet& sheet, const Area& half, std::size_t run,
                   std::span<const DrawnRun> both);

}  // namespace orrery
