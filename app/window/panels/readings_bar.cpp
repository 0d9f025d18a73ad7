#include <fmt/core.h>

#include <algorithm>

#include "app/window/panels/panels.hpp"
#include "app/window/widgets/theme.hpp"
#include "sim/model/tolerance.hpp"

namespace orrery::window {
namespace {

struct Reading {
  Label label;
  std::string value;
  float width = 0;     ///< In ems; fixed, so that changing digits move nothing.
  int importance = 0;  ///< The least important go first where they do not all fit.
  Face face = Face::bold;
  bool alarming = false;
};

std::string method_of(const live::Snapshot& run) {
  const Settings& settings = run.settings;
  if (run.replaying) return tr("replay");
  std::string text = settings.device == DeviceKind::gpu ? "GPU" : "CPU";
  for (const char* key : {"precision", "rounding", "integrator"})
    text += " · " + setting_text(settings, key);
  if (settings.solver != SolverKind::direct) text += " · " + setting_text(settings, "solver");
  if (settings.kernel != Kernel::tuned) text += " · " + setting_text(settings, "kernel");
  if (settings.forces.size() == 1) text += " · " + settings.forces.front().kind;
  if (settings.forces.size() > 1)
    text += " · " + tr("{0} extra forces", {std::to_string(settings.forces.size())});
  return text;
}

std::vector<Reading> readings_of(const UiContext& ui) {
  const live::Snapshot& run = ui.run;
  const auto rate = [&](double value) { return value > 0 ? with_prefix(value) : "–"; };
  const std::string method = method_of(run);
  const bool dissipative = has_dissipation(run.settings.forces), in_box = run.settings.box > 0;
  return {
      {{"Method",
        "Device, precision, rounding and integrator. Tab shows the panel that sets them."},
       method,
       text_size(method).x / em(1) + 0.6F,
       ui.shown.panel ? 0 : 9},
      {{"Bodies", "How many bodies are still in the run."},
       tr_number(ui.bodies_present()),
       4.4F,
       8},
      {{"Time", tr("Simulated time, after {0} steps.", {tr_number(run.step)})},
       ui.clock_text(),
       in_box ? 9.0F : 5.0F,
       in_box ? 9 : 3},
      {{"Steps/s", tr("Steps for each second of the wall clock. One step takes {0}.",
                      {format_seconds(run.rates.step_seconds)})},
       rate(run.rates.steps),
       3.5F,
       7},
      {{"Interactions/s",
        "Bodies × bodies with mass × force evaluations in a step (4 for rk4) × Steps/s. The tree "
        "does far fewer than it is credited with."},
       rate(run.rates.interactions_done()),
       5.6F,
       6},
      {{"Flat out", "The interactions a second if the run never waited for the Speed slider."},
       rate(run.rates.interactions),
       3.5F,
       5},
      {dissipative ? Label{"Energy change",
                           "|E − E₀| / |E₀|. A force drains the energy, so this is no error."}
                   : Label{"Energy error",
                           "|E − E₀| / |E₀|, summed in double. Editing a body, a force or the "
                           "softening sets a new "
                           "E₀."},
       run.conservation ? fmt::format("{:.2e}", run.conservation->errors.energy) : "–",
       dissipative ? 6.0F : 5.0F, 8, Face::bold,
       run.conservation && !dissipative &&
           !(run.conservation->errors.energy <= trusted_energy_error(run.settings))},
      {{"State hash", "Of the bits of all positions and velocities: equal hashes, equal states."},
       run.readings->hash,
       8.4F,
       4,
       Face::mono},
      {{"Frames/s", "Pictures drawn each second. The simulation runs at its own pace."},
       fmt::format("{:.0f}", ui.facts.frames_per_second),
       3.8F,
       2},
      {{"Picture from", tr("How positions reach OpenGL.") + " " + ui.facts.feed.advice},
       ui.facts.feed.name,
       7.4F,
       1},
  };
}

}  // namespace

void draw_readings_bar(const UiContext& ui, Room& room) {
  const float height = std::round(em(2.9F));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
  const Card card("readings", {room.left, room.top}, {room.width(), height}, {0, 0}, FLT_MAX,
                  ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
  ImGui::PopStyleVar(2);
  room.top += height;

  ImGui::SetCursorPosY(std::round(em(0.72F)));
  if (ui.controls.button({"Panel", "Show or hide the controls (Tab)."}, em(3.4F), ui.shown.panel)) {
    ui.shown.panel = !ui.shown.panel;
  }
  ImGui::SameLine();
  if (ui.controls.button({"?", "Keys and mouse (F1)."}, em(1.5F), ui.shown.help)) {
    ui.shown.help = !ui.shown.help;
  }

  if (ui.only_astronomy()) {
    ImGui::SameLine(em(7.4F));
    const UsingFace bold(Face::bold);
    show_text(ui.facts.lesson->title);
    return;
  }

  std::vector<Reading> readings = readings_of(ui);
  if (ui.facts.page) readings.pop_back();  // its picture always comes from the host
  for (Reading& reading : readings)
    reading.width = std::max(reading.width, text_size(reading.label.text).x / em(1));
  float left = em(7.4F);
  const auto spare = [&] {
    float rest = room.width() - left;
    for (const Reading& reading : readings) rest -= em(reading.width + 0.7F);
    return rest;
  };
  while (!readings.empty() && spare() < 0) {
    readings.erase(std::min_element(
        readings.begin(), readings.end(),
        [](const Reading& a, const Reading& b) { return a.importance < b.importance; }));
  }
  const float gap = em(0.7F) + std::min(em(2), spare() / static_cast<float>(readings.size() + 1));
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, std::round(em(0.1F))});
  for (const Reading& reading : readings) {
    ImGui::SetCursorPos({std::round(left), std::round(em(0.35F))});
    ImGui::BeginGroup();
    show_quiet(reading.label.text);
    {
      const UsingFace face(reading.face);
      if (reading.alarming) ImGui::PushStyleColor(ImGuiCol_Text, colour::warning);
      show_text(reading.value);
      if (reading.alarming) ImGui::PopStyleColor();
    }
    ImGui::EndGroup();
    ui.controls.explain({"Reading/" + reading.label.text, reading.label.help});
    left += em(reading.width) + gap;
  }
  ImGui::PopStyleVar();
}

}  // namespace orrery::window
