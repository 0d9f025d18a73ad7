#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "render/overlay/overlay.hpp"
#include "sim/analysis/shown_units.hpp"
#include "sim/base/translation.hpp"
#include "sim/model/box.hpp"
#include "sim/model/dates.hpp"

namespace orrery {
namespace {

constexpr std::size_t most_legend_rows = 8;

void replace_once(std::string& text, std::string_view from, std::string_view to) {
  if (const std::size_t at = text.find(from); at != std::string::npos) {
    text.replace(at, from.size(), to);
  }
}

/// 2e+11 as 2×10¹¹, and a modest power such as 2.5e+02 in full.
std::string typeset_number(const std::string& number) {
  const std::size_t e = number.find('e');
  if (e == std::string::npos) return number;
  const int exponent = std::stoi(number.substr(e + 1));
  if (exponent > 0 && exponent < 6) return fmt::format("{:.0f}", std::stod(number));
  constexpr std::array raised{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string text = number.starts_with("1e") ? "10" : number.substr(0, e) + "×10";
  for (const char c : std::to_string(exponent)) text += c == '-' ? "⁻" : raised.at(c - '0');
  return text;
}

std::string typeset(double value, Quantity quantity, const Style& style, int digits) {
  std::string text = format_shown(value, quantity, style.units, style.shown_units, digits);
  const std::string number = text.substr(0, text.find(' '));
  replace_once(text, number, typeset_number(number));
  replace_once(text, "Msun", "M☉");
  return text;
}

/// Keeps the trailing zeros, so that the unit does not hop about.
std::string clock_text(double time, Units units) {
  constexpr int digits = 4;
  const std::string text = format_quantity(time, Quantity::time, units, digits);
  const std::size_t space = std::min(text.find(' '), text.size());
  const double value = std::strtod(text.c_str(), nullptr);
  const int whole = static_cast<int>(std::log10(std::max(std::abs(value), 1.0))) + 1;
  const bool plain = value == 0 || (std::abs(value) >= 0.01 && whole <= digits);
  const std::string number = plain ? fmt::format("{:.{}f}", value, value == 0 ? 0 : digits - whole)
                                   : typeset_number(text.substr(0, space));
  return (units == Units::nbody ? "t = " : "") + number + with_unit_translated(text).substr(space);
}

/// The largest of 1, 2 or 5 times a power of ten that is at most `limit`.
double round_length(double limit) {
  const double power = std::pow(10, std::floor(std::log10(limit)));
  return power * (limit >= 5 * power ? 5 : limit >= 2 * power ? 2 : 1);
}

TextStyle small_text(const Sheet& sheet) {
  return {14 * sheet.text_scale(), sheet.style.high_contrast ? Font::bold : Font::text};
}

Area draw_heading(const Sheet& sheet, const DrawnRun& drawn_run, const Area& area) {
  const double time = drawn_run.time();
  Area covered{area.left, area.top, 0, 0};
  const auto add_line = [&](const std::string& text, const TextStyle& font, const Ink& ink) {
    const TextRun run = sheet.canvas.lay_out(text, font);
    sheet.canvas.text(run, {area.left, covered.bottom() + 0.8 * font.size}, ink);
    covered.width = std::max(covered.width, run.width);
    covered.height += 1.3 * font.size;
  };
  if (sheet.style.clock) {
    const std::optional<Cosmology>& cosmology = drawn_run.cosmology();
    const Style& style = sheet.style;
    const TextStyle large{22 * sheet.text_scale(), Font::bold};
    const bool dated = style.epoch && style.units != Units::nbody;
    const bool date_alone = dated && (style.date_alone || !style.sky.from.empty());
    if (!date_alone) {
      add_line(
          cosmology ? epoch_text({.cosmology = *cosmology}, time) : clock_text(time, style.units),
          large, sheet.text_ink());
    }
    if (dated) {
      add_line(Calendar{*style.epoch, style.units}.date(time, DateDetail::day),
               date_alone ? large : small_text(sheet),
               date_alone ? sheet.text_ink() : sheet.quiet_ink());
    }
  }
  if (!sheet.style.title.empty()) add_line(sheet.style.title, small_text(sheet), sheet.quiet_ink());
  return covered;
}

Area draw_scale_bar(const Sheet& sheet, const Sitting& sitting, const Area& area) {
  const Lens& lens = sitting.lens;
  const bool comoving = lens.cutout().side > 0 && !sitting.camera.box.expanding;
  const double longest = std::min(200 * sheet.scale(), area.width / 3);
  const double pixels_per_length = lens.pixels_per_length() / lens.stretch();
  const double limit = longest / pixels_per_length;
  const double factor =
      shown_unit(limit, Quantity::length, sheet.style.units, sheet.style.shown_units).factor;
  const TextStyle font = small_text(sheet);
  const auto label_of = [&](double length) {
    const std::string text = typeset(length, Quantity::length, sheet.style, 3);
    return sheet.canvas.lay_out(comoving ? tr("{0}, comoving", {text}) : text, font);
  };
  double length = round_length(limit * factor) / factor;
  // In a narrow column the text is large, so the bar grows to span it where no legend is near.
  while (!sheet.style.legend && length * pixels_per_length < label_of(length).width) {
    const double next = round_length(2.6 * length * factor) / factor;
    if (!(next > length && next * pixels_per_length <= area.width)) break;
    length = next;
  }
  const double pixels = length * pixels_per_length;
  const double width = std::max(1.0, std::round(1.4 * sheet.line_scale()));
  const double left = std::round(area.left) + width / 2;
  const double y = std::round(area.bottom()) - width / 2;
  const double tick = 5 * sheet.scale();
  sheet.canvas.line({left - width / 2, y}, {left + pixels + width / 2, y}, width,
                    sheet.quiet_ink());
  for (const double x : {left, left + pixels}) {
    sheet.canvas.line({x, y - tick}, {x, y}, width, sheet.quiet_ink());
  }
  const TextRun label = label_of(length);
  sheet.canvas.text(label, {left + std::max(0.0, pixels - label.width) / 2, y - 1.7 * tick},
                    sheet.text_ink());
  const double height = 2 * tick + font.size;
  return {left, y - height, std::max(pixels, label.width), height};
}

Area draw_swatches(const Sheet& sheet, const std::vector<Component>& rows, const Area& area) {
  const TextStyle font = small_text(sheet);
  std::vector<TextRun> labels;
  double widest = 0;
  for (const Component& row : rows) {
    labels.push_back(sheet.canvas.lay_out(row.name, font));
    widest = std::max(widest, labels.back().width);
  }
  const double pitch = 1.45 * font.size;
  const double height = pitch * static_cast<double>(rows.size());
  const Area box{area.right() - widest - font.size, area.bottom() - height, widest + font.size,
                 height};
  double baseline = box.top;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    baseline += pitch;
    sheet.canvas.dot({box.left + 0.25 * font.size, baseline - 0.35 * font.size}, 0.3 * font.size,
                     {rows[i].colour});
    sheet.canvas.text(labels[i], {box.left + font.size, baseline}, sheet.quiet_ink());
  }
  return box;
}

Area draw_colour_bar(const Sheet& sheet, const std::array<std::string, 3>& title_low_high,
                     const Area& area) {
  const TextStyle font = small_text(sheet);
  const TextRun title = sheet.canvas.lay_out(title_low_high[0], font);
  const TextRun low = sheet.canvas.lay_out(title_low_high[1], font);
  const TextRun high = sheet.canvas.lay_out(title_low_high[2], font);
  const double width = std::max(13 * font.size, low.width + high.width + 2 * font.size);
  const Area box{area.right() - width, area.bottom() - 3.3 * font.size, width, 3.3 * font.size};
  std::vector<StrokePoint> bar;
  for (int i = 0; i <= 20; ++i) {
    bar.push_back(
        {{box.left + width * i / 20, box.centre().y}, {colour_map(i / 20.0)}, font.size / 2});
  }
  sheet.canvas.stroke(bar);
  sheet.canvas.text(title, {box.left, box.top + 0.8 * font.size}, sheet.text_ink());
  sheet.canvas.text(low, {box.left, box.bottom()}, sheet.quiet_ink());
  sheet.canvas.text(high, {box.right() - high.width, box.bottom()}, sheet.quiet_ink());
  return box;
}

/// Planets carry their own names, so only crowds are listed.
std::vector<Component> legend_rows(const Appearance& appearance, const Palette& palette) {
  std::vector<Component> rows;
  for (std::size_t i = 0; i < appearance.components.size() && rows.size() < most_legend_rows; ++i) {
    if (palette.shown[i] && appearance.stars_in[i] > 0 && !appearance.components[i].name.empty()) {
      rows.push_back(appearance.components[i]);
    }
  }
  return rows;
}

Area draw_legend(const Sheet& sheet, const Sitting& sitting, const Area& area, bool twins) {
  const Style& style = sheet.style;
  const Appearance& appearance = sitting.drawn_run.appearance();
  const auto bar = [&](const char* title, Quantity quantity, double low, double high) {
    return draw_colour_bar(
        sheet, {title, typeset(low, quantity, style, 2), typeset(high, quantity, style, 2)}, area);
  };
  if (sitting.palette.by == ColourBy::speed) {
    const SpeedRange& speeds = sitting.palette.speeds;
    return bar(translatable("speed"), Quantity::velocity, speeds.slowest, speeds.fastest);
  }
  if (sitting.palette.by == ColourBy::mass) {
    return bar(translatable("mass"), Quantity::mass, appearance.lightest, appearance.heaviest);
  }
  if (sitting.palette.by == ColourBy::density) {
    return draw_colour_bar(
        sheet,
        {translatable("density over the mean"), fmt::to_string(coloured_densities.lowest),
         fmt::to_string(coloured_densities.highest)},
        area);
  }
  if (!twins) return draw_swatches(sheet, legend_rows(appearance, sitting.palette), area);
  return draw_swatches(sheet,
                       {{style.run_names[0], twin_colours[0]},
                        {style.run_names[1], twin_colours[1]},
                        {translatable("both"), {1, 1, 1}}},
                       area);
}

}  // namespace

std::vector<Area> draw_captions(const Sheet& sheet, const Sitting& sitting, const Area& area,
                                bool overlaid_twins) {
  const double margin = 24 * sheet.scale();
  const Area inner{area.left + margin, area.top + margin, area.width - 2 * margin,
                   area.height - 2 * margin};
  const bool cramped = std::min(inner.width / 2, inner.height) < 80 * sheet.text_scale();
  if (cramped && sheet.style.clock) return {};
  std::vector<Area> covered{draw_heading(sheet, sitting.drawn_run, inner)};
  if (cramped) return covered;  // the title alone, which tells a twin's narrow column from the next
  if (sheet.style.scale_bar) covered.push_back(draw_scale_bar(sheet, sitting, inner));
  if (sheet.style.legend) covered.push_back(draw_legend(sheet, sitting, inner, overlaid_twins));
  return covered;
}

Area draw_run_name(const Sheet& sheet, const Area& half, std::size_t run,
                   std::span<const DrawnRun> both) {
  const TextStyle font{17 * sheet.text_scale(), Font::bold};
  std::string text = tr(sheet.style.run_names.at(run));
  const std::optional<Cosmology>& cosmology = both[run].cosmology();
  if (sheet.style.clock && cosmology && both[0].cosmology() != both[1].cosmology())
    text += ": " + age_text(*cosmology, both[run].time());
  const TextRun name = sheet.canvas.lay_out(text, font);
  const double clock_height = sheet.style.clock ? 30 * sheet.text_scale() : 0;
  const Area box{half.centre().x - name.width / 2, half.top + 26 * sheet.scale() + clock_height,
                 name.width, font.size};
  sheet.canvas.text(name, {box.left, box.top + 0.85 * font.size}, {twin_colours.at(run)});
  if (run == 1) {
    sheet.canvas.line({half.left + 0.5, half.top}, {half.left + 0.5, half.bottom()}, 1,
                      {sheet.quiet_ink().colour, 0.35});
  }
  return box;
}

}  // namespace orrery
