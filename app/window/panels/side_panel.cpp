#include <array>

#include "app/window/actions.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/widgets/theme.hpp"
#include "sim/devices/hardware.hpp"
#include "sim/scenes/catalogue.hpp"

namespace orrery::window {
namespace {

struct Tab {
  const char* name;
  const char* help;
  void (*draw)(const UiContext&);
};

constexpr std::array tabs{
    Tab{"Run", "Integrator, time step, forces and solver.", draw_run_tab},
    Tab{"Scene", "The number of bodies, the scene's parameters and its components.",
        draw_scene_tab},
    Tab{"View", "Camera, colours, trails and text size.", draw_view_tab},
    Tab{"Plots", "Conservation, speed, convergence and rounding.", draw_plots_tab},
    Tab{"Twin", "Fork the run with one thing changed, or map many runs.", draw_twin_tab},
    Tab{"Sandbox", "Add, throw and measure bodies, and reverse time.", draw_sandbox_tab},
    Tab{"Lessons", "Ready-made steps with captions, for a lecture.", draw_lessons_tab},
    Tab{"Save", "Trajectories, pictures, videos and scene files.", draw_save_tab},
};

void draw_scene_menu(const UiContext& ui) {
  std::vector<Choice> choices;
  for (const BuiltInScene* scene : scenes_by_group())
    choices.push_back({scene->title, scene->description, true, scene->name});
  const Label label{"Scene menu", "Starts a scene afresh. Drop a file on the window to open it."};
  const float left = ImGui::GetCursorPosX();
  if (ui.controls.button(
          {"Scenes", "The gallery of scenes and lessons, and files to open (Ctrl+N)."},
          panel_em(4.4F)))
    ui.shown.gallery = true;
  ImGui::SameLine(left + panel_em(4.9F));
  ImGui::SetNextItemWidth(-FLT_MIN);
  const std::string current = title_of_source(ui.run.source.name);
  if (const auto chosen = ui.controls.menu(label, choices, current))
    ui.ask(Open{choices[*chosen].name});
}

/// `choices` stand for the setting's values from `first` on.
template <class Enum>
void draw_switch(const UiContext& ui, const std::string& text, const std::string& key, Enum current,
                 std::vector<Choice> choices, std::size_t first = 0) {
  const SettingRow& row = setting_row(key);
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (choices[i].enabled)
      dim_if_refused(choices[i], ui.run.settings, key, std::string(row.choices[first + i]));
  }
  const Label label{text, std::string(row.help)};
  const auto chosen = ui.controls.segments(ui.controls.row(label), choices,
                                           static_cast<std::size_t>(current) - first);
  if (chosen) change_setting(ui, key, std::string(row.choices[first + *chosen]));
}

void draw_switches(const UiContext& ui) {
  const Disabled in_a_replay(!ui.live());
  const Settings& settings = ui.run.settings;
  const GpuSurvey& survey = gpu_survey();
  const char* gpu = survey.webgpu ? "{0}, through WebGPU: the direct sum, in single precision. The "
                                    "run goes on from the same state (G)."
                                  : "{0}. The run goes on from the same state (G).";
  const std::string gpu_help = survey.usable() ? tr(gpu, {survey.gpus.front().name})
                                               : tr("The GPU is off: {0}", {survey.why_none});
  const char* cores = ui.facts.page ? "One core" : "Every core";
  draw_switch(ui, "Device", "device", settings.device,
              {{"CPU", tr("{0}, with vector instructions. The run goes on from the same state (G).",
                          {cores})},
               {"GPU", gpu_help, survey.usable()}},
              1);
  draw_switch(ui, "Precision", "precision", settings.precision,
              {{"double", "64 bits, about 16 digits, for state and arithmetic alike (P)."},
               {"single", "32 bits, about 7 digits. Switching rounds the present state (P)."},
               {"mixed",
                "The state in double, and each pair's pull in single: nearly double's results at "
                "nearly single's speed (P)."}});
  draw_switch(
      ui, "Rounding", "rounding", settings.rounding,
      {{"fast", "FMA, a quick 1/r³ and sums in any order. CPU and GPU differ in the last bits."},
       {"fused",
        "A fused multiply-add (FMA) rounds a·b + c once. The same bits on every CPU and GPU (M)."},
       {"separate",
        "Without FMA the product is rounded, then the sum. The same bits on every CPU and GPU "
        "(M)."},
       {"truncated", "The product is cut toward zero, then added, as on the GPUs of 2009."}});
}

void draw_tab_buttons(const UiContext& ui) {
  constexpr std::size_t across = 4;
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {2, 2});
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, ImGui::GetStyle().FramePadding.y});
  for (std::size_t i = 0; i < tabs.size(); ++i) {
    if (i % across > 0) ImGui::SameLine();
    const bool open = i == ui.shown.tab;
    ImGui::PushStyleColor(ImGuiCol_Button, open ? ImGui::GetColorU32(ImGuiCol_Header) : 0);
    ImGui::PushStyleColor(ImGuiCol_Text,
                          ImGui::GetColorU32(open ? ImGuiCol_Text : ImGuiCol_TextDisabled));
    const bool pressed = ImGui::Button(
        (std::string("##") + tabs[i].name).c_str(),
        {(ImGui::GetContentRegionAvail().x + 2) / static_cast<float>(across - i % across) - 2, 0});
    draw_text_within(*ImGui::GetWindowDrawList(), ImGui::GetItemRectMin(), ImGui::GetItemRectMax(),
                     0.5F, ImGui::GetColorU32(ImGuiCol_Text), tabs[i].name);
    ImGui::PopStyleColor(2);
    ui.controls.explain({std::string("Tab/") + tabs[i].name, tabs[i].help});
    if (pressed) ui.shown.tab = i;
  }
  ImGui::PopStyleVar(2);
}

}  // namespace

void draw_side_panel(const UiContext& ui, Room& room) {
  if (!ui.shown.panel) return;
  const float margin = std::round(em(0.5F));
  const float width = panel_em(20.4F);
  const Card card("side panel", {room.left + margin, room.top + margin},
                  {width, room.height() - 2 * margin});
  room.left += margin + width;

  draw_scene_menu(ui);
  draw_switches(ui);
  ImGui::Separator();
  draw_tab_buttons(ui);
  ImGui::Spacing();
  ImGui::Separator();
  const Tab& tab = tabs.at(ui.shown.tab);
  if (ImGui::BeginChild(tab.name)) tab.draw(ui);
  ImGui::EndChild();
}

}  // namespace orrery::window
