#include "app/window/widgets/controls.hpp"

#include <fmt/core.h>
#include <imgui_stdlib.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "app/teaching/live/field_units.hpp"
#include "app/window/widgets/theme.hpp"
#include "sim/base/error.hpp"
#include "sim/physics/quantity.hpp"

namespace orrery::window {
namespace {

constexpr double tooltip_delay = 0.45;

std::string hidden(const Label& label) { return "##" + label.text; }

/// ImGui gives a control its size and its clicks by its label, so it gets spaces for the text.
std::string blank_label(const Label& label, float width) {
  constexpr std::size_t sample = 64;  // the width of one would be rounded
  const auto spaces = static_cast<std::size_t>(std::max(width, 0.0F) * sample /
                                               text_size(std::string(sample, ' ')).x);
  return std::string(spaces + 1, ' ') + "###" + label.text;
}

/// Over the last item, between these margins.
void draw_label(std::string_view words, float left, float right, float align = 0) {
  const ImVec2 low = ImGui::GetItemRectMin(), high = ImGui::GetItemRectMax();
  draw_text_within(*ImGui::GetWindowDrawList(), {low.x + left, low.y}, {high.x - right, high.y},
                   align, ImGui::GetColorU32(ImGuiCol_Text), words);
}

bool plain_button(const std::string& text, float width, bool lit) {
  if (lit) {
    ImGui::PushStyleColor(ImGuiCol_Button, colour::accent);
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered, IM_COL32(130, 198, 255, 255));
    ImGui::PushStyleColor(ImGuiCol_ButtonActive, colour::accent);
    ImGui::PushStyleColor(ImGuiCol_Text, colour::well);
  }
  const ImGuiStyle& style = ImGui::GetStyle();
  if (width == 0) width = text_size(text).x + 2 * style.FramePadding.x;
  const bool pressed = ImGui::Button(hidden({text}).c_str(), {width, 0});
  const float margin = std::min(style.FramePadding.x, em(0.15F));
  draw_label(text, style.ButtonTextAlign.x == 0 ? style.FramePadding.x : margin, margin,
             style.ButtonTextAlign.x);
  if (lit) ImGui::PopStyleColor(4);
  return pressed;
}

/// Inside the right end of the last item.
void draw_unit(std::string_view unit) {
  const ImVec2 padding = ImGui::GetStyle().FramePadding;
  draw_text(*ImGui::GetWindowDrawList(),
            {ImGui::GetItemRectMax().x - padding.x - text_size(unit).x,
             ImGui::GetItemRectMin().y + padding.y},
            ImGui::GetColorU32(ImGuiCol_TextDisabled), unit);
}

/// In the middle of the last item, a slider, or beside its handle if that is in the way.
void draw_slider_text(const std::string& text, float place) {
  const ImVec2 size = ImGui::GetItemRectSize();
  const ImVec2 extent = text_size(text);
  const float clearance = ImGui::GetStyle().GrabMinSize + em(0.6F);
  const float handle_left = place * (size.x - clearance);
  const float spare = size.x - extent.x;
  const float beside = place < 0.5F ? std::max(spare / 2, handle_left + clearance)
                                    : std::min(spare / 2, handle_left - extent.x);
  const float left = beside >= 0 && beside <= spare ? beside : spare / 2;
  draw_label(text, std::max(left, 0.0F), 0);
}

template <class Parse>
auto parsed(const Parse& parse, const Label& label, const std::optional<std::string>& typed,
            Range range, std::vector<std::string>& complaints)
    -> std::optional<decltype(parse("", "", range))> {
  try {
    if (typed) return parse(label.text, *typed, range);
  } catch (const InputError& error) {
    complaints.emplace_back(error.what());
  }
  return std::nullopt;
}

/// -48280700 as "-4.8281e7".
std::string narrow_number(double number) {
  std::string text = fmt::format("{:.6g}", number);
  if (text.find('e') == std::string::npos) return text;
  text = fmt::format("{:.4e}", number);
  const std::size_t e = text.find('e');
  return fmt::format("{}e{}", text.substr(0, e), std::stoi(text.substr(e + 1)));
}

Label label_of(const Label& control, const Choice& choice) {
  return {control.text + "/" + (choice.name.empty() ? choice.text : choice.name),
          choice.help.empty() ? control.help : choice.help};
}

}  // namespace

void Controls::begin_frame(ShownUnits choice) {
  shown_units_ = choice;
  landmarks_.clear();
  units_.clear();
  Card::drawn().clear();
  if (!std::exchange(menu_open_, false)) closing_menu_ = false;
  if (ImGui::GetTime() > hovered_until_) hovered_.clear();
}

bool Controls::button(const Label& label, float width, bool lit) {
  const float gap = ImGui::GetStyle().ItemSpacing.x;
  if (width > 0 && width <= 1) width = width * (ImGui::GetContentRegionAvail().x + gap) - gap;
  const bool pressed = plain_button(label.text, std::floor(width), lit);
  explain(label);
  return pressed;
}

bool Controls::checkbox(const Label& label, bool& value, float column_ems) {
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {em(0.1F), std::round(em(0.1F))});
  const float box = ImGui::GetFrameHeight() + ImGui::GetStyle().ItemInnerSpacing.x;
  const float room =
      (column_ems > 0 ? panel_em(column_ems) : ImGui::GetContentRegionAvail().x) - box;
  const float width = std::min(text_size(label.text).x, room - em(0.3F));
  const bool changed = ImGui::Checkbox(blank_label(label, width).c_str(), &value);
  draw_label(label.text, box, 0);
  ImGui::PopStyleVar();
  explain(label);
  return changed;
}

std::optional<std::size_t> Controls::segments(const Label& label,
                                              const std::vector<Choice>& choices,
                                              std::size_t current) {
  constexpr float gap = 2;
  const auto count = static_cast<float>(choices.size());
  const float room = ImGui::GetContentRegionAvail().x - gap * (count - 1);
  float all_text = 0, widest = 0;
  for (const Choice& choice : choices) {
    all_text += text_size(choice.text).x;
    widest = std::max(widest, text_size(choice.text).x);
  }
  const bool evenly = widest + em(0.4F) < room / count;
  std::optional<std::size_t> chosen;
  ImGui::PushID(label.text.c_str());
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, ImGui::GetStyle().FramePadding.y});
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (i > 0) ImGui::SameLine(0, gap);
    const float text = text_size(choices[i].text).x;
    const float share = evenly            ? room / count
                        : all_text > room ? text * room / all_text
                                          : text + (room - all_text) / count;
    const float width = i + 1 < choices.size() ? share : ImGui::GetContentRegionAvail().x;
    {
      const Disabled unless(!choices[i].enabled);
      ImGui::PushStyleColor(
          ImGuiCol_Text,
          ImGui::GetStyleColorVec4(choices[i].dimmed ? ImGuiCol_TextDisabled : ImGuiCol_Text));
      if (plain_button(choices[i].text, std::max(std::round(width), 1.0F), i == current))
        chosen = i;
      ImGui::PopStyleColor();
    }
    explain(label_of(label, choices[i]));
  }
  ImGui::PopStyleVar();
  ImGui::PopID();
  return chosen;
}

std::optional<std::size_t> Controls::menu(const Label& label, const std::vector<Choice>& choices,
                                          const std::string& current) {
  ImDrawList& pen = *ImGui::GetWindowDrawList();
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const float height = ImGui::GetFrameHeight(), right = corner.x + ImGui::CalcItemWidth() - height;
  const bool open = ImGui::BeginCombo(hidden(label).c_str(), "", ImGuiComboFlags_HeightLargest);
  draw_text_within(pen, {corner.x + ImGui::GetStyle().FramePadding.x, corner.y},
                   {right, corner.y + height}, 0, ImGui::GetColorU32(ImGuiCol_Text), current);
  if (!open) {
    explain(label);
    return std::nullopt;
  }
  std::optional<std::size_t> chosen;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    const ImGuiSelectableFlags flags = choices[i].enabled ? 0 : ImGuiSelectableFlags_Disabled;
    ImGui::PushStyleColor(
        ImGuiCol_Text,
        ImGui::GetStyleColorVec4(choices[i].dimmed ? ImGuiCol_TextDisabled : ImGuiCol_Text));
    const std::string& text = choices[i].text;
    if (ImGui::Selectable(blank_label({text}, text_size(text).x).c_str(), text == current, flags))
      chosen = i;
    const Disabled unless(!choices[i].enabled);
    draw_label(text, ImGui::GetStyle().ItemSpacing.x / 2, 0);
    ImGui::PopStyleColor();
    explain(label_of(label, choices[i]));
  }
  menu_open_ = !closing_menu_;
  if (closing_menu_) ImGui::CloseCurrentPopup();
  ImGui::EndCombo();
  return chosen;
}

bool Controls::slider(const Label& label, double& value, Range range, const std::string& text,
                      bool logarithmic) {
  // ImGui's own logarithmic sliders stop at the precision of their format.
  const auto warp = [&](double number) { return logarithmic ? std::log(number) : number; };
  const double low = warp(range.lowest), span = warp(range.highest) - low;
  const double held = std::clamp(value, range.lowest, range.highest);
  auto place = static_cast<float>(span > 0 ? (warp(held) - low) / span : 1);
  const bool moved =
      ImGui::SliderFloat(hidden(label).c_str(), &place, 0, 1, "",
                         ImGuiSliderFlags_NoInput | ImGuiSliderFlags_NoRoundToFormat);
  draw_slider_text(text, place);
  explain(label);
  if (moved) {
    const double warped = low + place * span;
    value = std::clamp(logarithmic ? std::exp(warped) : warped, range.lowest, range.highest);
  }
  return moved;
}

std::optional<std::string> Controls::field(const Label& label, const std::string& current,
                                           std::string_view unit) {
  std::string text = current;
  const bool edited =
      ImGui::InputText(hidden(label).c_str(), &text, ImGuiInputTextFlags_AutoSelectAll);
  if (!is_printable(text) && !ImGui::IsItemActive()) {
    ImGui::GetWindowDrawList()->AddRectFilled(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(),
                                              ImGui::GetColorU32(ImGuiCol_FrameBg),
                                              ImGui::GetStyle().FrameRounding);
    draw_label(text, ImGui::GetStyle().FramePadding.x, 0);
  } else if (!is_printable(text)) {
    tooltip(text);  // ImGui's own field shows question marks
  }
  draw_unit(unit);
  if (!unit.empty()) units_[label.text] = unit;
  Draft& draft = drafts_[label.text];
  if (ImGui::IsItemActivated()) draft = {current, current};
  if (edited || ImGui::IsItemActive()) draft.typed = text;
  const bool finished = ImGui::IsItemDeactivatedAfterEdit() && draft.typed != draft.before;
  explain(label);
  if (!finished) return std::nullopt;
  draft.before = draft.typed;
  return draft.typed;
}

std::optional<double> Controls::number(const Label& label, double current, Range range,
                                       std::string_view unit) {
  const auto parse = [](std::string_view name, std::string_view text, Range within) {
    return parse_quantity(name, text, dimension::none, Units::nbody, within);
  };
  return parsed(parse, label, field(label, fmt::format("{:.6g}", current), unit), range,
                complaints_);
}

std::optional<double> Controls::quantity(const Label& label, double current, Range range,
                                         Dimension dimension, Units units, bool named) {
  const ShownUnit unit = unit_of(dimension, units);
  const auto parse = [&](std::string_view name, std::string_view text, Range within) {
    return live::parse_field(name, text, unit, dimension, units, within);
  };
  const double shown = current * unit.factor;
  const std::string text = named ? fmt::format("{:.6g}", shown) : narrow_number(shown);
  return parsed(parse, label, field(label, text, named ? unit.name : ""), range, complaints_);
}

std::optional<std::string> Controls::quantity_text(const Label& label, double current,
                                                   Dimension dimension, Units units,
                                                   const std::string& word,
                                                   const std::string& gloss) {
  const ShownUnit unit = unit_of(dimension, units);
  const auto typed =
      field(label, word.empty() ? fmt::format("{:.6g}", current * unit.factor) : word,
            gloss.empty() ? unit.name : gloss);
  return typed ? std::optional(live::in_run_units(*typed, unit)) : std::nullopt;
}

ShownUnit Controls::unit_of(Dimension dimension, Units units) const {
  return live::field_unit(dimension, units, shown_units_);
}

std::optional<std::int64_t> Controls::integer(const Label& label, std::int64_t current, Range range,
                                              std::string_view unit) {
  return parsed(parse_integer, label, field(label, std::to_string(current), unit), range,
                complaints_);
}

const Label& Controls::row(const Label& label, float label_ems) {
  const float left = ImGui::GetCursorPosX();
  ImGui::AlignTextToFramePadding();
  show_quiet(label.text);
  explain(label);
  landmarks_.erase(label.text);
  ImGui::SameLine();
  ImGui::SetCursorPosX(std::max(ImGui::GetCursorPosX(), left + panel_em(label_ems)));
  ImGui::SetNextItemWidth(-FLT_MIN);
  return label;
}

void Controls::explain(const Label& label) {
  const ImVec2 low = ImGui::GetItemRectMin(), high = ImGui::GetItemRectMax();
  const ImVec2 middle{(low.x + high.x) / 2, (low.y + high.y) / 2};
  if (ImGui::IsRectVisible(middle, middle)) landmarks_[label.text] = middle;
  if (label.help.empty() || ImGui::IsAnyItemActive() ||
      !ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled)) {
    return;
  }
  const double now = ImGui::GetTime();
  if (std::exchange(hovered_, label.text) != label.text) hovered_since_ = now;
  hovered_until_ = now + tooltip_delay;
  if (now - hovered_since_ >= tooltip_delay) tooltip(label.help);
}

std::vector<std::string> Controls::take_complaints() { return std::exchange(complaints_, {}); }

Card::Card(const char* name, ImVec2 at, ImVec2 size, ImVec2 pivot, float tallest,
           ImGuiWindowFlags flags) {
  ImGui::SetNextWindowPos({std::round(at.x), std::round(at.y)}, ImGuiCond_Always, pivot);
  ImGui::SetNextWindowSize({std::max(std::round(size.x), 1.0F), std::round(size.y)});
  ImGui::SetNextWindowSizeConstraints({1, 1}, {FLT_MAX, std::max(tallest, 1.0F)});
  ImGui::Begin(name, nullptr,
               flags | ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize |
                   ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoFocusOnAppearing);
  const ImVec2 corner = ImGui::GetWindowPos(), extent = ImGui::GetWindowSize();
  drawn()[name] = {corner.x, corner.y, corner.x + extent.x, corner.y + extent.y};
}

std::map<std::string, ImVec4>& Card::drawn() {
  static std::map<std::string, ImVec4> cards;
  return cards;
}

void fact(const std::string& name, const std::string& value) {
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {em(0.4F), std::round(em(0.15F))});
  show_quiet(name);
  flush_right(text_size(value).x);
  show_text(value);
  ImGui::PopStyleVar();
}

void flush_right(float width) {
  ImGui::SameLine();
  const float spare = ImGui::GetContentRegionAvail().x - width;
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + std::max(spare, 0.0F));
}

std::string with_prefix(double number) {
  for (const char* prefix : {"", " k", " M", " G", " T"}) {
    if (number < 999.5) return fmt::format("{:.3g}{}", number, prefix);
    number /= 1000;
  }
  return fmt::format("{:.3g} P", number);
}

}  // namespace orrery::window
