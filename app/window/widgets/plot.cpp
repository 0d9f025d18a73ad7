#include "app/window/widgets/plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <string_view>

#include "app/window/widgets/text.hpp"
#include "app/window/widgets/theme.hpp"

namespace orrery::window {
namespace {

struct Tick {
  double value = 0;
  std::string text;
};

/// Maps one axis's values onto 0 to 1.
class Scale {
 public:
  Scale(const Plot& plot, const PlotAxis& axis, double PlotPoint::*coordinate, double margin)
      : logarithmic_(axis.logarithmic) {
    if (axis.include) span(*axis.include);
    for (const PlotSeries& series : plot.series) {
      for (const PlotPoint& point : series.points) span(point.*coordinate);
    }
    if (low_ > high_) low_ = high_ = logarithmic_ ? -16 : 0;
    if (logarithmic_) {
      low_ = std::floor(low_);
      high_ = std::max(std::ceil(high_), low_ + 1);
    } else if (high_ - low_ <= 1e-9 * std::abs(high_)) {
      const double room = high_ == 0 ? 1 : 0.01 * std::abs(high_);
      high_ += room;
      if (low_ != 0 && margin > 0) low_ -= room;
    } else {
      const double room = margin * (high_ - low_);
      high_ += room;
      if (low_ != 0) low_ -= room / 2;
    }
  }

  float fraction(double value) const {
    if (logarithmic_) value = value > 0 ? std::log10(value) : low_;
    return static_cast<float>(std::fmin(std::fmax((value - low_) / (high_ - low_), 0), 1));
  }

  bool holds(double value) const { return !logarithmic_ || value > 0; }
  bool spans(double value) const { return value >= low_ && value <= high_; }

  /// At round values, and no more than about `most`.
  std::vector<Tick> ticks(float most) const {
    const double rough = (high_ - low_) / std::max(most, 2.0F);
    double step = std::max(1.0, std::ceil(rough));
    if (!logarithmic_) {
      step = std::pow(10, std::floor(std::log10(rough)));
      step *= rough <= step ? 1 : rough <= 2 * step ? 2 : rough <= 5 * step ? 5 : 10;
    }
    std::vector<Tick> ticks;
    const double first = std::ceil(low_ / step);
    for (int i = 0; (first + i) * step <= high_ && i < 50; ++i) {
      const double at = (first + i) * step + 0.0;
      if (logarithmic_) {
        ticks.push_back({std::pow(10, at), power_of_ten(static_cast<int>(at))});
      } else {
        // Enough digits to tell neighbours apart, however far they are from zero.
        const double size = std::max(std::abs(low_), std::abs(high_));
        const int digits = std::max(6, static_cast<int>(std::log10(size / step)) + 2);
        ticks.push_back({at, typeset(fmt::format("{:.{}g}", at, digits))});
      }
    }
    return ticks;
  }

 private:
  void span(double value) {
    if (logarithmic_) value = std::log10(value);
    if (!std::isfinite(value)) return;
    low_ = std::min(low_, value);
    high_ = std::max(high_, value);
  }

  static std::string power_of_ten(int exponent) {
    if (exponent >= 0 && exponent <= 2) return "1" + std::string(exponent, '0');
    constexpr const char* raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    std::string text = "10";
    for (const char digit : std::to_string(exponent)) {
      text += digit == '-' ? "⁻" : raised[digit - '0'];
    }
    return text;
  }

  /// 8e+52 as 8×10⁵².
  static std::string typeset(const std::string& number) {
    const std::size_t e = number.find('e');
    if (e == std::string::npos) return number;
    return number.substr(0, e) + "×" + power_of_ten(std::stoi(number.substr(e + 1)));
  }

  bool logarithmic_;
  double low_ = std::numeric_limits<double>::infinity();
  double high_ = -std::numeric_limits<double>::infinity();
};

/// The rectangle that holds the data.
struct Canvas {
  ImVec2 low, high;
  Scale x, y;

  ImVec2 at(const PlotPoint& point) const {
    return {low.x + x.fraction(point.x) * (high.x - low.x),
            high.y - y.fraction(point.y) * (high.y - low.y)};
  }
};

ImDrawList& pen() { return *ImGui::GetWindowDrawList(); }
float width_of(const std::string& text) { return text_size(text).x; }
ImU32 quiet() { return ImGui::GetColorU32(ImGuiCol_TextDisabled); }

void draw_upright_text(ImVec2 centre, const std::string& text) {
  // Laid out at the clip rectangle's corner, where no glyph is culled, and then turned.
  const ImVec2 corner = pen().GetClipRectMin();
  const ImVec2 size = text_size(text);
  const int first = pen().VtxBuffer.Size;
  draw_text(pen(), corner, quiet(), text);
  for (int i = first; i < pen().VtxBuffer.Size; ++i) {
    ImVec2& at = pen().VtxBuffer[i].pos;
    at = {std::round(centre.x - size.y / 2) + (at.y - std::floor(corner.y)),
          std::round(centre.y + size.x / 2) - (at.x - std::floor(corner.x))};
  }
}

/// Beside a low plot only the unit has room, and the title names the quantity.
void draw_y_label(const PlotAxis& axis, ImVec2 corner, float room, float middle) {
  std::string text = axis_text(axis.label);
  const std::size_t comma = text.rfind(", ");
  if (width_of(text) > room && comma != std::string::npos) text.erase(0, comma + 2);
  draw_upright_text({corner.x + em(0.5F), std::max(middle, corner.y + width_of(text) / 2)}, text);
}

/// Strokes a line, of which the first is solid and each of the next has dashes of its own.
class DashedPen {
 public:
  DashedPen(const PlotSeries& series, std::size_t number)
      : series_(series), dashes_(patterns.at(number % patterns.size())) {}

  void stroke(ImVec2 from, ImVec2 to) {
    // Noisy data is mostly steep strokes, whose dashes would be countless and make no pattern.
    const float across = std::abs(to.x - from.x);
    const float length = std::min(std::hypot(across, to.y - from.y), 3 * across) / em(0.18F);
    const auto at = [&](float done) {
      const float share = done < length ? done / length : 1;
      return ImVec2{from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)};
    };
    const float width = em(0.11F) * series_.weight;
    if (dashes_.size() == 1 || length == 0) return pen().AddLine(from, to, series_.colour, width);
    for (float done = 0; done < length;) {
      const auto whole = static_cast<float>(dashes_[part_] - '0');
      const float next = done + whole - into_part_;
      if (part_ % 2 == 0) pen().AddLine(at(done), at(next), series_.colour, width);
      into_part_ = next > length ? into_part_ + length - done : 0;
      if (next <= length) part_ = (part_ + 1) % dashes_.size();
      done = next;
    }
  }

 private:
  /// The lengths of strokes and gaps in turn.
  static constexpr std::array<std::string_view, 6> patterns{"1",    "32", "11",
                                                            "4111", "82", "411111"};

  const PlotSeries& series_;
  std::string_view dashes_;
  std::size_t part_ = 0;
  float into_part_ = 0;
};

/// A disc, a triangle, a square or a diamond; and from the fifth on, their outlines.
void draw_dot(ImVec2 at, float radius, ImU32 colour, std::size_t number) {
  struct Shape {
    int corners;
    float first_turn, size;
  };
  constexpr std::array<Shape, 4> shapes{
      {{12, 0, 1}, {3, 0.75F, 1.45F}, {4, 0.125F, 1.25F}, {4, 0, 1.35F}}};
  const Shape& shape = shapes.at(number % shapes.size());
  const auto fill = [&](float reach, ImU32 paint) {
    for (int k = 0; k < shape.corners; ++k) {
      const float turns =
          shape.first_turn + static_cast<float>(k) / static_cast<float>(shape.corners);
      const float angle = 2 * std::numbers::pi_v<float> * turns;
      pen().PathLineTo({at.x + reach * std::cos(angle), at.y + reach * std::sin(angle)});
    }
    pen().PathFillConvex(paint);
  };
  fill(shape.size * radius, colour);
  if (number / shapes.size() % 2 == 1) fill(0.55F * shape.size * radius, colour::well);
}

/// A series' place among the lines of its plot, or among those with dots.
std::size_t number_of(const PlotSeries& series, const Plot& plot) {
  const auto alike = [&](const PlotSeries& other) {
    return (other.style == PlotSeries::Style::line) == (series.style == PlotSeries::Style::line);
  };
  return std::count_if(plot.series.data(), &series, alike);
}

/// Rows that would start below `bottom` are left out; a curve still names itself when pointed at.
void draw_legend(const Plot& plot, float bottom) {
  const float right = ImGui::GetCursorScreenPos().x + ImGui::GetContentRegionAvail().x;
  bool first = true;
  for (const PlotSeries& series : plot.series) {
    if (series.label.empty() || (series.tagged && series.points.empty())) continue;
    const bool line = series.style == PlotSeries::Style::line;
    const float sample = em(line ? 2 : 0.7F);
    const float needed = ImGui::GetItemRectMax().x + sample + em(1.3F) + width_of(series.label);
    if (!first && needed < right) ImGui::SameLine(0, em(0.8F));
    first = false;
    const ImVec2 at = ImGui::GetCursorScreenPos();
    if (at.y > bottom) return show_quiet("…");
    const float y = at.y + em(0.52F);
    if (line) {
      DashedPen(series, number_of(series, plot)).stroke({at.x, y}, {at.x + sample, y});
    } else {
      draw_dot({at.x + sample / 2, y}, em(0.27F), series.colour, number_of(series, plot));
    }
    ImGui::SetCursorScreenPos({at.x + sample + em(0.25F), at.y});
    show_text(series.label);
  }
}

void draw_axes(const Plot& plot, const Canvas& canvas, const std::vector<Tick>& y_ticks) {
  const ImU32 grid = ImGui::GetColorU32(ImGuiCol_Separator);
  pen().AddRectFilled(canvas.low, canvas.high, colour::well);
  for (const Tick& tick : y_ticks) {
    const float y = std::round(canvas.at({0, tick.value}).y);
    pen().AddLine({canvas.low.x, y}, {canvas.high.x, y}, grid);
    draw_text(pen(), {canvas.low.x - width_of(tick.text) - em(0.3F), y - em(0.5F)}, quiet(),
              tick.text);
  }
  for (const Tick& tick : canvas.x.ticks((canvas.high.x - canvas.low.x) / em(3.6F))) {
    const float x = std::round(canvas.at({tick.value, 0}).x);
    pen().AddLine({x, canvas.low.y}, {x, canvas.high.y}, grid);
    const float width = width_of(tick.text);
    draw_text(pen(),
              {std::min(x - width / 2, canvas.high.x + em(0.6F) - width), canvas.high.y + em(0.3F)},
              quiet(), tick.text);
  }
  if (!plot.x.labelled) return;
  const std::string label = axis_text(plot.x.label);
  draw_text(pen(), {(canvas.low.x + canvas.high.x - width_of(label)) / 2, canvas.high.y + em(1.3F)},
            quiet(), label);
}

/// Neighbours share an edge, halfway between them, so that no seam shows.
void draw_bars(const PlotSeries& series, const Canvas& canvas) {
  const std::vector<PlotPoint>& points = series.points;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const ImVec2 top = canvas.at(points[i]);
    const auto edge = [&](std::size_t other) { return (top.x + canvas.at(points[other]).x) / 2; };
    pen().AddRectFilled({edge(i > 0 ? i - 1 : i), top.y},
                        {edge(std::min(i + 1, points.size() - 1)), canvas.high.y}, series.colour);
  }
}

void draw_series(const PlotSeries& series, std::size_t number, const Canvas& canvas) {
  if (series.style == PlotSeries::Style::bars) return draw_bars(series, canvas);
  DashedPen line(series, series.style == PlotSeries::Style::line ? number : 0);
  ImVec2 last{-1, -1};
  for (const PlotPoint& point : series.points) {
    // An error starts at zero, which has no place on a logarithmic axis.
    if (&point == series.points.data() && !canvas.y.holds(point.y)) continue;
    const ImVec2 at = canvas.at(point);
    if (series.style == PlotSeries::Style::dots) {
      draw_dot(at, em(series.points.size() == 1 ? 0.27F : 0.18F), series.colour, number);
      continue;
    }
    if (series.style == PlotSeries::Style::line_and_dots) {
      draw_dot(at, em(0.2F), series.colour, number);
    }
    if (std::abs(at.x - last.x) + std::abs(at.y - last.y) < 1.5F) continue;
    // Separate strokes: a joined line grows spikes where noisy data doubles back.
    if (last.x >= 0) line.stroke(last, at);
    last = at;
  }
}

void draw_tags(const Plot& plot, const Canvas& canvas) {
  std::vector<ImVec4> taken;
  const auto is_free = [&](const ImVec4& box) {
    return box.x >= canvas.low.x && box.y >= canvas.low.y && box.z <= canvas.high.x &&
           box.w <= canvas.high.y &&
           std::none_of(taken.begin(), taken.end(), [&](const ImVec4& other) {
             return box.x < other.z && other.x < box.z && box.y < other.w && other.y < box.w;
           });
  };
  for (const PlotSeries& series : plot.series) {
    if (!series.tagged) continue;
    const float width = width_of(series.label), gap = em(0.4F), height = em(1);
    for (const PlotPoint& point : series.points) {
      const ImVec2 at = canvas.at(point);
      for (const ImVec2 offset :
           {ImVec2{gap, -0.3F * height}, ImVec2{-gap - width, -0.7F * height}}) {
        const ImVec2 corner{std::round(at.x + offset.x), std::round(at.y + offset.y)};
        const ImVec4 box{corner.x, corner.y, corner.x + width, corner.y + 0.85F * height};
        if (!is_free(box)) continue;
        draw_text(pen(), corner, series.colour, series.label);
        taken.push_back(box);
        break;
      }
    }
  }
}

void draw_marks(const Plot& plot, const Canvas& canvas) {
  // The newest label wins where two would overlap.
  float free_until = std::numeric_limits<float>::max();
  for (std::size_t i = plot.marks.size(); i-- > 0;) {
    const PlotMark& mark = plot.marks[i];
    if (!canvas.x.spans(mark.x)) continue;
    const float x = std::round(canvas.at({mark.x, 0}).x);
    pen().AddLine({x, canvas.low.y}, {x, canvas.high.y}, with_alpha(colour::amber, 0.6F));
    const float width = width_of(mark.label) + em(0.5F);
    const float left = std::max(canvas.low.x, x + width < canvas.high.x ? x + 1 : x - width);
    if (left + width > free_until) continue;
    pen().AddRectFilled({left, canvas.low.y}, {left + width, canvas.low.y + em(1.1F)},
                        with_alpha(colour::well, 0.8F));
    draw_text(pen(), {left + em(0.25F), canvas.low.y}, colour::amber, mark.label);
    free_until = left;
  }
}

/// Empty if there is something to draw.
std::string why_blank(const Plot& plot, const Canvas& canvas) {
  bool any_points = false;
  for (const PlotSeries& series : plot.series) {
    for (const PlotPoint& point : series.points) {
      if (canvas.y.holds(point.y)) return {};
      any_points = true;
    }
  }
  return any_points ? "Exactly zero so far" : plot.when_empty;
}

void describe_nearest(const Plot& plot, const Canvas& canvas) {
  const ImVec2 mouse = ImGui::GetMousePos();
  float nearest = em(2);
  const PlotSeries* owner = nullptr;
  PlotPoint found;
  for (const PlotSeries& series : plot.series) {
    for (const PlotPoint& point : series.points) {
      const ImVec2 at = canvas.at(point);
      const float distance = std::hypot(at.x - mouse.x, at.y - mouse.y);
      if (distance >= nearest) continue;
      nearest = distance;
      owner = &series;
      found = point;
    }
  }
  if (owner == nullptr) return;
  pen().AddCircle(canvas.at(found), em(0.35F), owner->colour, 0, em(0.1F));
  tooltip(fmt::format("{}{}{}: {:.4g}\n{}: {:.4g}", tr(owner->label),
                      owner->label.empty() ? "" : "\n", axis_text(plot.x.label), found.x,
                      axis_text(plot.y.label), found.y));
}

}  // namespace

std::string axis_text(const std::string& label) {
  const std::size_t comma = label.rfind(", ");
  if (comma == std::string::npos || tr(label) != label) return tr(label);
  return tr(label.substr(0, comma)) + ", " + tr(label.substr(comma + 2));
}

void draw_plot(const Plot& plot, float height) {
  const float bottom = ImGui::GetCursorScreenPos().y + height;
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, em(0.15F)});
  if (plot.legend) draw_legend(plot, bottom - 0.6F * height);
  ImGui::PopStyleVar();
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const ImVec2 size{ImGui::GetContentRegionAvail().x, std::max(bottom - corner.y, em(4))};
  ImGui::Dummy(size);
  if (!ImGui::IsItemVisible()) return;

  Canvas canvas{
      {0, corner.y + em(0.5F)},
      {corner.x + size.x - em(0.3F), corner.y + size.y - em(plot.x.labelled ? 2.3F : 1.3F)},
      Scale(plot, plot.x, &PlotPoint::x, 0),
      Scale(plot, plot.y, &PlotPoint::y, 0.08)};
  const std::vector<Tick> y_ticks = canvas.y.ticks((canvas.high.y - canvas.low.y) / em(1.4F));
  float widest = em(2.1F);
  for (const Tick& tick : y_ticks) widest = std::max(widest, width_of(tick.text));
  canvas.low.x = corner.x + em(plot.y.labelled ? 1.5F : 0.3F) + widest;
  const ImVec2 middle{(canvas.low.x + canvas.high.x) / 2, (canvas.low.y + canvas.high.y) / 2};

  if (const std::string excuse = why_blank(plot, canvas); !excuse.empty()) {
    pen().AddRectFilled(corner, {corner.x + size.x, corner.y + size.y}, colour::well, em(0.3F));
    draw_text(pen(), {corner.x + (size.x - width_of(excuse)) / 2, middle.y}, quiet(), excuse);
    return;
  }
  draw_axes(plot, canvas, y_ticks);
  if (plot.y.labelled) draw_y_label(plot.y, corner, size.y, middle.y);
  for (const PlotSeries& series : plot.series) draw_series(series, number_of(series, plot), canvas);
  draw_tags(plot, canvas);
  draw_marks(plot, canvas);
  if (ImGui::IsItemHovered()) describe_nearest(plot, canvas);
}

}  // namespace orrery::window
