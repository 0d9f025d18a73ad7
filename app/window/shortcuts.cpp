#include "app/window/shortcuts.hpp"

#include <GLFW/glfw3.h>

#include <algorithm>
#include <utility>

#include "app/window/actions.hpp"
#include "sim/model/validation.hpp"
#include "sim/scenes/catalogue.hpp"

namespace orrery::window {
namespace {

constexpr int with_control = 1 << 12, with_shift = 1 << 13;

using Which = std::size_t;

template <bool Presentation::*flag>
void toggle(const UiContext& ui, Which /*which*/) {
  ui.shown.*flag = !(ui.shown.*flag);
}

template <WindowAction action>
void ask(const UiContext& ui, Which /*which*/) {
  ui.ask(action);
}

template <class Command>
void send(const UiContext& ui, Which /*which*/) {
  ui.send(Command{});
}

template <void (*action)(const UiContext&)>
void call(const UiContext& ui, Which /*which*/) {
  action(ui);
}

/// Moves a setting on to its next choice, passing over "auto" and integrators that would refuse.
void cycle(const UiContext& ui, const std::string& key) {
  std::vector<std::string_view> choices = setting_row(key).choices;
  std::erase(choices, "auto");
  const auto current =
      std::find(choices.begin(), choices.end() - 1, setting_text(ui.run.settings, key));
  std::rotate(choices.begin(), current + 1, choices.end());
  // Where no other choice can run, asking for the next one shows why.
  const auto next = std::find_if(choices.begin(), choices.end() - 1, [&](std::string_view choice) {
    return can_run(overridden(ui.run.settings, {{key, std::string(choice)}}), ui.bodies());
  });
  change_setting(ui, key, std::string(next != choices.end() - 1 ? *next : choices.front()));
}

void next_scene(const UiContext& ui, Which backward) {
  const auto scenes = scenes_by_group();
  std::size_t at = 0;
  while (at + 1 < scenes.size() && scenes[at]->name != ui.run.source.name) ++at;
  ui.ask(Open{scenes[(at + (backward != 0 ? scenes.size() - 1 : 1)) % scenes.size()]->name});
}

/// Many clickers send the arrow keys.
void arrow(const UiContext& ui, Which forward) {
  if (ui.facts.lesson != nullptr) {
    ui.ask(forward != 0 ? WindowAction::next_step : WindowAction::previous_step);
  } else {
    ui.send(live::Seek{.offset = forward != 0 ? 1 : -1});
  }
}

void toggle_twin(const UiContext& ui) {
  if (ui.run.runs.size() > 1) {
    ui.send(live::Fork{});
  } else {
    fork_twin(ui, {{"rounding", other_rounding(ui.run.settings)}});
  }
}

void toggle_panel(const UiContext& ui) {
  ui.shown.panel = std::exchange(ui.shown.bare, false) || !ui.shown.panel;
}

void back_out(const UiContext& ui) {
  if (ui.controls.close_menu()) return;
  Presentation& shown = ui.shown;
  for (bool* mode : {&shown.blank, &shown.help, &shown.gallery, &shown.bare, &shown.adding_bodies,
                     &shown.measuring}) {
    if (std::exchange(*mode, false)) return;
  }
  if (!ui.run.activity.empty() && ui.facts.lesson == nullptr)
    return ui.ask(WindowAction::abandon_loading);
  if (!std::exchange(shown.selected, std::nullopt)) shown.full_screen = false;
}

ShortcutGroup time_keys() {
  return {"Time",
          {{"Space",
            "Pause or play",
            {GLFW_KEY_SPACE},
            [](const UiContext& ui, Which) { ui.send(live::Pause{!ui.run.paused}); }},
           {"S", "One step", {GLFW_KEY_S}, send<live::SingleStep>, true},
           {"R", "Reset", {GLFW_KEY_R}, send<live::Reset>},
           {"←  →", "Rewind and forward", {GLFW_KEY_LEFT, GLFW_KEY_RIGHT}, arrow, true},
           {"−  +",
            "Slower, faster",
            {GLFW_KEY_MINUS, GLFW_KEY_EQUAL, GLFW_KEY_KP_SUBTRACT, GLFW_KEY_KP_ADD},
            [](const UiContext& ui, Which which) {
              ui.send(live::SetSpeed{present_speed(ui.run) * (which % 2 == 0 ? 0.5 : 2)});
            }}}};
}

ShortcutGroup simulation_keys() {
  return {
      "Simulation",
      {{"G", "CPU or GPU", {GLFW_KEY_G}, [](const UiContext& ui, Which) { cycle(ui, "device"); }},
       {"P",
        "Double or single precision",
        {GLFW_KEY_P},
        [](const UiContext& ui, Which) { cycle(ui, "precision"); }},
       {"M",
        "Fused or separate rounding",
        {GLFW_KEY_M},
        [](const UiContext& ui, Which) {
          change_setting(ui, "rounding", other_rounding(ui.run.settings));
        }},
       {"I",
        "Next integrator",
        {GLFW_KEY_I},
        [](const UiContext& ui, Which) { cycle(ui, "integrator"); }},
       {"O",
        "Direct sum or tree",
        {GLFW_KEY_O},
        [](const UiContext& ui, Which) { cycle(ui, "solver"); }},
       {"T", "Twin with another rounding", {GLFW_KEY_T}, call<toggle_twin>},
       {"N, Shift+N", "Next or previous scene", {GLFW_KEY_N, GLFW_KEY_N + with_shift}, next_scene},
       {"[  ]",
        "Half or twice the bodies",
        {GLFW_KEY_LEFT_BRACKET, GLFW_KEY_RIGHT_BRACKET},
        [](const UiContext& ui, Which more) {
          if (!ui.loaded()) return;
          set_body_count(ui, static_cast<double>(ui.bodies().size()) * (more != 0 ? 2 : 0.5));
        }}}};
}

ShortcutGroup view_keys() {
  return {"View",
          {{"Drag", "Turn"},
           {"Right drag", "Pan"},
           {"Wheel", "Zoom"},
           {"Click", "Inspect a body"},
           {"Double click, L",
            "Follow it",
            {GLFW_KEY_L},
            [](const UiContext& ui, Which) {
              if (ui.shown.selected) ui.shown.camera.centre_on(ui.shown.selected);
            }},
           {"C",
            "Follow the centre of mass",
            {GLFW_KEY_C},
            [](const UiContext& ui, Which) { ui.shown.camera.centre_on(std::nullopt); }},
           {"F", "Fit the view", {GLFW_KEY_F}, ask<WindowAction::fit_view>}}};
}

ShortcutGroup sandbox_keys() {
  return {"Sandbox",
          {{"Drag", "Move the inspected body"},
           {"A", "Add bodies, or drag any", {GLFW_KEY_A}, call<toggle_adding>},
           {"U", "Ruler", {GLFW_KEY_U}, call<toggle_ruler>},
           {"Del", "Delete the inspected body", {GLFW_KEY_DELETE}, call<delete_selected>},
           {"X",
            "Reverse time",
            {GLFW_KEY_X},
            [](const UiContext& ui, Which) { ui.send(live::Edit{live::ReverseTime{}}); }},
           {"Ctrl+Z", "Undo an edit or a reset", {GLFW_KEY_Z + with_control}, send<live::Undo>}}};
}

ShortcutGroup lecture_keys() {
  return {"Lecture",
          {{"Page Down, →",
            "Next step of a lesson",
            {GLFW_KEY_PAGE_DOWN, GLFW_KEY_DOWN},
            ask<WindowAction::next_step>},
           {"Page Up, ←",
            "Previous step",
            {GLFW_KEY_PAGE_UP, GLFW_KEY_UP},
            ask<WindowAction::previous_step>},
           {"B", "Black screen", {GLFW_KEY_B, GLFW_KEY_PERIOD}, toggle<&Presentation::blank>},
           {"Tab", "Show or hide the panel", {GLFW_KEY_TAB}, call<toggle_panel>},
           {"F3", "Clear the screen of controls", {GLFW_KEY_F3}, toggle<&Presentation::bare>},
           {"F2", "Projector mode", {GLFW_KEY_F2}, toggle<&Presentation::projector>},
           {"F11, F5",
            "Full screen",
            {GLFW_KEY_F11, GLFW_KEY_F5, GLFW_KEY_F5 + with_shift},
            toggle<&Presentation::full_screen>},
           {"Ctrl −  +",
            "Smaller or larger text",
            {GLFW_KEY_MINUS + with_control, GLFW_KEY_EQUAL + with_control},
            [](const UiContext& ui, Which larger) {
              ui.shown.scale = std::clamp(ui.shown.scale + (larger != 0 ? 0.1 : -0.1),
                                          interface_scales.lowest, interface_scales.highest);
            }},
           {"F1, H", "This help", {GLFW_KEY_F1, GLFW_KEY_H}, toggle<&Presentation::help>},
           {"Esc", "Back out", {GLFW_KEY_ESCAPE}, call<back_out>}}};
}

ShortcutGroup saving_keys() {
  constexpr bool desktop_only = false;
  return {"Open and save",
          {{"Ctrl+N",
            "Scenes and lessons",
            {GLFW_KEY_N + with_control},
            toggle<&Presentation::gallery>,
            false,
            desktop_only},
           {"Ctrl+O", "Open a file", {GLFW_KEY_O + with_control}, ask<WindowAction::choose_file>},
           {"F12", "The picture", {GLFW_KEY_F12}, ask<WindowAction::save_picture>},
           {"Shift+F12",
            "The whole window",
            {GLFW_KEY_F12 + with_shift},
            ask<WindowAction::save_window>},
           {"V",
            "Start or stop a video",
            {GLFW_KEY_V},
            ask<WindowAction::toggle_film>,
            false,
            desktop_only},
           {"D", "Start or stop a trajectory", {GLFW_KEY_D}, call<toggle_recording>},
           {"Ctrl+S", "The scene", {GLFW_KEY_S + with_control}, call<save_present_scene>},
           {"Ctrl+Q",
            "Quit",
            {GLFW_KEY_Q + with_control},
            ask<WindowAction::quit>,
            false,
            desktop_only}}};
}

}  // namespace

std::span<const ShortcutGroup> shortcut_groups() {
  static const std::vector<ShortcutGroup> groups{time_keys(),    simulation_keys(), view_keys(),
                                                 sandbox_keys(), lecture_keys(),    saving_keys()};
  return groups;
}

Events for_kiosk(Events events) {
  const auto repeats = [](const KeyEvent& key) { return key.action == GLFW_REPEAT; };
  if (!events.keys.empty() && std::all_of(events.keys.begin(), events.keys.end(), repeats))
    events.any_input = false;
  events.keys.clear();
  events.files.clear();
  return events;
}

void press_key(const UiContext& ui, const KeyEvent& event) {
  if ((event.modifiers & (GLFW_MOD_ALT | GLFW_MOD_SUPER)) != 0) return;
  int code = event.key;
  if ((event.modifiers & GLFW_MOD_CONTROL) != 0) code += with_control;
  // A plus sign is the equals key with Shift.
  if ((event.modifiers & GLFW_MOD_SHIFT) != 0 && event.key != GLFW_KEY_EQUAL) code += with_shift;
  const bool held = event.action == GLFW_REPEAT;
  for (const ShortcutGroup& group : shortcut_groups()) {
    for (const Shortcut& shortcut : group.shortcuts) {
      const auto found = std::find(shortcut.codes.begin(), shortcut.codes.end(), code);
      if (found == shortcut.codes.end()) continue;
      if (held && (!shortcut.repeats || ui.facts.lesson != nullptr)) return;
      return shortcut.act(ui, found - shortcut.codes.begin());
    }
  }
}

}  // namespace orrery::window
