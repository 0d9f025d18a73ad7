#include "app/window/ruler.hpp"

#include <algorithm>
#include <cmath>

#include "app/window/picking.hpp"
#include "app/window/widgets/theme.hpp"

namespace orrery::window {
namespace {

std::string ruler_text(const UiContext& ui, double length) {
  std::string text = ui.quantity(length, Quantity::length);
  const Units units = ui.run.settings.units;
  if (units == Units::nbody) return text;
  const ShownUnit unit = shown_unit(length, Quantity::length, units, ui.shown.analysis.units);
  if (const double number = length * unit.factor; number > 9999 && number < 1e10) {
    const double last_digit = std::pow(10, std::floor(std::log10(number)) - 3);
    text = tr_number(std::llround(std::round(number / last_digit) * last_digit)) + " " + unit.name;
  }
  const UnitSystem& system = unit_system(units);
  const double light_time = length * system.metres / si::speed_of_light / system.seconds;
  return text + "\n" + tr("light takes {0}", {ui.familiar(light_time, Quantity::time)});
}

/// Under the middle of the line, and clear of it.
void draw_ruler_label(const std::string& text, Pixel from, Pixel to) {
  const ImVec2 ratio = ImGui::GetIO().DisplayFramebufferScale;
  const ImVec2 size = text_size(text);
  const float margin = std::round(em(0.3F));
  const double angle = std::atan2(to.y - from.y, to.x - from.x), down = to.x < from.x ? -1 : 1;
  const double x = -down * std::sin(angle), y = down * std::cos(angle);
  const double away = (std::abs(x) * size.x + std::abs(y) * size.y) / 2 + 3 * margin;
  const ImVec2 low{
      std::round(static_cast<float>((from.x + to.x) / 2 / ratio.x + away * x) - size.x / 2),
      std::round(static_cast<float>((from.y + to.y) / 2 / ratio.y + away * y) - size.y / 2)};
  ImDrawList& pen = *ImGui::GetBackgroundDrawList();
  pen.AddRectFilled({low.x - margin, low.y - margin},
                    {low.x + size.x + margin, low.y + size.y + margin},
                    with_alpha(colour::well, 0.8F), margin);
  draw_text(pen, low, colour::amber, text);
}

}  // namespace

void Ruler::press(const UiContext& ui, const Lens& lens, const State& drawn, Pixel at,
                  std::optional<std::size_t> body) {
  plane_ = live::system_plane(drawn);
  const End end = end_at(ui, lens, drawn, at, body);
  ends_ = {end, end};
  loads_ = ui.run.loads;
  held_ = true;
}

void Ruler::move(const UiContext& ui, const Lens& lens, const State& drawn, Pixel at,
                 std::optional<std::size_t> body) {
  if (ends_) ends_->back() = end_at(ui, lens, drawn, at, body);
}

void Ruler::draw(const UiContext& ui, const Lens& lens, const State& drawn, Marks& marks) {
  ui.shown.measured.reset();
  if (!ui.shown.measuring || loads_ != ui.run.loads) ends_.reset();
  if (!ends_) return;
  const auto [first, second] = *ends_;
  const auto from = first.place_in(*ui.state()), to = second.place_in(*ui.state());
  if (!from || !to || *from == *to) return;
  const double length = norm(*to - *from);
  ui.shown.measured = length;

  constexpr Colour amber{1, 0.77F, 0.36F};
  marks.lines.push_back({{*from, *to}, amber, 0.9F, 2});
  const Vec3 aside = cross(lens.axes().z, *to - *from);
  if (norm(aside) > 0) {
    const Vec3 tick = aside * (0.025 * lens.radius() / norm(aside));
    for (const Vec3& end : {*from, *to})
      marks.lines.push_back({{end - tick, end + tick}, amber, 0.9F, 2});
  }
  const Vec3 start = first.place_in(drawn).value_or(*from);
  const auto one = lens.project(start), other = lens.project(start + *to - *from);
  if (one && other && !ui.shown.blank) draw_ruler_label(ruler_text(ui, length), *one, *other);
}

Ruler::End Ruler::end_at(const UiContext& ui, const Lens& lens, const State& state, Pixel at,
                         std::optional<std::size_t> body) const {
  // In a crowd some star is always under the pointer, and would carry the end off.
  const auto& planets = ui.facts.planets;
  if (body && *body < state.size() && std::count(planets.begin(), planets.end(), *body) > 0)
    return {state.id[*body], {}};
  const std::optional<std::size_t> followed = ui.shown.camera.follow;
  if (!followed || *followed >= state.size()) return {std::nullopt, point_under(lens, at, plane_)};
  const Vec3& origin = state.position[*followed];
  return {state.id[*followed], point_under(lens, at, {origin, plane_.normal}) - origin};
}

std::optional<Vec3> Ruler::End::place_in(const State& state) const {
  if (!id) return offset;
  const auto holder = live::holder_of(state, live::index_of(state, *id).value_or(state.size()));
  return holder ? std::optional(state.position[*holder] + offset) : std::nullopt;
}

}  // namespace orrery::window
