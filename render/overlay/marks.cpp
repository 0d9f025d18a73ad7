#include <algorithm>
#include <cmath>

#include "render/overlay/overlay.hpp"

namespace orrery {
namespace {

/// The shares of the way from `a` to `b` between which the line can be seen (Liang and Barsky).
std::array<double, 2> visible_part(const Lens& lens, PictureSize size, const Vec3& a,
                                   const Vec3& b) {
  const auto margins = [&](const Vec3& point) {
    const double depth = lens.depth(point);
    const Vec3 offset = lens.axes().local(point) * lens.pixels_per_length();
    return std::array{depth - 1.01 * Lens::nearest_depth, depth * size.width - offset.x,
                      depth * size.width + offset.x, depth * size.height - offset.y,
                      depth * size.height + offset.y};
  };
  const auto at_a = margins(a);
  const auto at_b = margins(b);
  std::array<double, 2> part{0, 1};
  for (std::size_t i = 0; i < at_a.size(); ++i) {
    if (at_a[i] < 0 && at_b[i] < 0) return {1, 0};
    if (at_a[i] < 0) part[0] = std::max(part[0], at_a[i] / (at_a[i] - at_b[i]));
    if (at_b[i] < 0) part[1] = std::min(part[1], at_a[i] / (at_a[i] - at_b[i]));
  }
  return part;
}

struct Outline {
  Pixel at;
  double radius = 0;
};

/// Of a watched body that is still there, as it is drawn.
std::optional<Outline> outline_of(const Sheet& sheet, const Sitting& sitting, std::size_t body) {
  const Appearance& appearance = sitting.drawn_run.appearance();
  const Track* track = sitting.drawn_run.track(body);
  if (track == nullptr || appearance.looks[body].gone != 0) return std::nullopt;
  const auto at = sitting.lens.project_body(track->now().position);
  if (!at) return std::nullopt;
  for (const Planet& planet : appearance.planets) {
    if (planet.index != body) continue;
    return Outline{*at, disc_radius(sheet, sitting.lens, planet, track->now().position)};
  }
  return Outline{*at, 3 * sheet.scale()};
}

}  // namespace

void SpacePen::draw_to(const Vec3& point, const Ink& ink, double width) {
  if (!is_finite(point)) return lift();
  if (last_) {
    const Vec3 from = *last_;
    const auto add = [&](double share) {
      const auto at = lens_.project(from + (point - from) * share);
      if (at) points_.push_back({*at, ink, width});
    };
    const auto part = visible_part(lens_, sheet_.size, from, point);
    if (part[0] <= part[1]) {
      if (points_.empty()) add(part[0]);
      add(part[1]);
    }
    if (part[1] < 1) lift();
  }
  last_ = point;
}

void SpacePen::lift() {
  sheet_.canvas.stroke(points_);
  points_.clear();
  last_.reset();
}

void draw_box_edges(const Sheet& sheet, const Lens& lens) {
  const Cutout& cutout = lens.cutout();
  if (cutout.side == 0 || cutout.ball) return;
  const auto corner = [&](int number) {
    Vec3 at = cutout.middle;
    for (int axis = 0; axis < 3; ++axis)
      at[axis] += (number & (1 << axis)) != 0 ? cutout.half[axis] : -cutout.half[axis];
    return at;
  };
  const Ink ink{sheet.quiet_ink().colour, 0.16};
  SpacePen pen(sheet, lens);
  for (int from = 0; from < 8; ++from) {
    for (const int step : {1, 2, 4}) {
      if ((from & step) != 0) continue;
      for (const int end : {from, from + step}) pen.draw_to(corner(end), ink, sheet.line_scale());
      pen.lift();
    }
  }
}

void draw_cells(const Sheet& sheet, const Lens& lens, std::span<const TreeCell> cells) {
  // Whole cubes hide each other and the stars, so this is a slice through the middle of the view,
  // across the axis that points most nearly at the eye.
  const Axes& view = lens.axes();
  int axis = 2;
  for (const int other : {0, 1}) {
    if (std::abs(view.z[other]) > std::abs(view.z[axis])) axis = other;
  }
  constexpr std::array<Pixel, 5> corners{{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}, {-1, -1}}};
  const Ink ink{{0.3F, 0.9F, 0.7F}, sheet.style.high_contrast ? 0.6 : 0.38};
  SpacePen pen(sheet, lens);
  for (const TreeCell& cell : cells) {
    const double half = cell.side / 2;
    const double above = view.origin[axis] - cell.centre[axis];
    if (above < -half || above >= half) continue;
    if (cell.side * lens.pixels_per_length() < 3 * sheet.scale()) continue;
    for (const Pixel corner : corners) {
      Vec3 point = cell.centre;
      point[axis] = view.origin[axis];
      point[(axis + 1) % 3] += corner.x * half;
      point[(axis + 2) % 3] += corner.y * half;
      pen.draw_to(point, ink, std::max(1.0, sheet.scale()));
    }
    pen.lift();
  }
}

void draw_polylines(const Sheet& sheet, const Lens& lens, std::span<const Polyline> lines) {
  SpacePen pen(sheet, lens);
  for (const Polyline& line : lines) {
    const Ink ink{line.colour, line.opacity};
    const double width = line.width * sheet.line_scale();
    for (const Vec3& point : line.points) pen.draw_to(point, ink, width);
    pen.lift();
    if (!line.arrowhead || line.points.size() < 2) continue;
    const auto from = lens.project(line.points.end()[-2]);
    const auto tip = lens.project(line.points.back());
    if (from && tip) sheet.canvas.arrowhead(*from, *tip, width, ink);
  }
}

void draw_selection(const Sheet& sheet, const Sitting& sitting, std::size_t selected) {
  const std::optional<Outline> outline = outline_of(sheet, sitting, selected);
  if (!outline) return;
  const double radius = outline->radius + 4.5 * sheet.scale();
  sheet.canvas.ring(outline->at, radius, 3.2 * sheet.line_scale(), {{0, 0, 0}, 0.5});
  sheet.canvas.ring(outline->at, radius, 1.5 * sheet.line_scale(), {});
}

void draw_warning(const Sheet& sheet, const Sitting& sitting, std::size_t body) {
  const std::optional<Outline> outline = outline_of(sheet, sitting, body);
  if (!outline) return;
  const double radius = outline->radius + 9 * sheet.scale();
  sheet.canvas.ring(outline->at, radius, 4.5 * sheet.line_scale(), {{0, 0, 0}, 0.5});
  sheet.canvas.ring(outline->at, radius, 2.5 * sheet.line_scale(), {warning_colour});
  // The sign tells it from the selection's ring without its colour.
  const TextStyle font{18 * sheet.text_scale(), Font::bold};
  const TextRun sign = sheet.canvas.lay_out("!", font);
  sheet.canvas.text(sign,
                    {outline->at.x - sign.width / 2, outline->at.y - radius - 0.25 * font.size},
                    {warning_colour});
}

}  // namespace orrery
