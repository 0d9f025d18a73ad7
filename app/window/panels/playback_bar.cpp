#include <fmt/core.h>

#include <algorithm>

#include "app/window/actions.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/widgets/theme.hpp"

namespace orrery::window {
namespace {

enum class Icon : std::uint8_t { reset, play, pause, step };

bool icon_button(const UiContext& ui, Icon icon, const Label& label) {
  const bool pressed = ImGui::Button(icon == Icon::reset  ? "##reset"
                                     : icon == Icon::step ? "##step"
                                                          : "##play",
                                     {em(2.1F), 0});
  const ImVec2 low = ImGui::GetItemRectMin(), high = ImGui::GetItemRectMax();
  const auto at = [&](float x, float y) {
    return ImVec2{std::round((low.x + high.x) / 2 + em(x)),
                  std::round((low.y + high.y) / 2 + em(y))};
  };
  ImDrawList& pen = *ImGui::GetWindowDrawList();
  const ImU32 ink = ImGui::GetColorU32(ImGuiCol_Text);
  const auto bar = [&](float x) {
    pen.AddRectFilled(at(x - 0.09F, -0.36F), at(x + 0.09F, 0.36F), ink);
  };
  switch (icon) {
    case Icon::reset:
      bar(-0.32F);
      pen.AddTriangleFilled(at(0.38F, -0.36F), at(0.38F, 0.36F), at(-0.22F, 0), ink);
      break;
    case Icon::play:
      pen.AddTriangleFilled(at(-0.28F, -0.4F), at(0.42F, 0), at(-0.28F, 0.4F), ink);
      break;
    case Icon::pause:
      bar(-0.19F);
      bar(0.19F);
      break;
    case Icon::step:
      pen.AddTriangleFilled(at(-0.38F, -0.36F), at(0.22F, 0), at(-0.38F, 0.36F), ink);
      bar(0.32F);
      break;
  }
  ui.controls.explain(label);
  ImGui::SameLine();
  return pressed;
}

void draw_timeline(const UiContext& ui, float width) {
  const live::Snapshot& run = ui.run;
  const Label label{"Timeline", run.replaying ? "Drag to any recorded frame (← and →)."
                                              : "Drag to rewind through the recent states that are "
                                                "kept (← and →). Playing goes on from there."};
  const double now = sign_of_time(run.settings) * run.time;
  double time = now;
  ImGui::SetNextItemWidth(std::max(width, em(3)));
  if (ui.controls.slider(label, time, {run.timeline.first, run.timeline.last}, ui.clock_text()) &&
      (time != now || !run.paused)) {
    ui.send(live::Seek{time});
  }
  ImGui::SameLine();
}

void draw_speed(const UiContext& ui, float width) {
  const live::Snapshot& run = ui.run;
  const double usual = run.scene->view.speed > 0 ? run.scene->view.speed : 60 * run.settings.dt;
  const Range range{usual / 100, usual * 200};
  double speed = run.speed > 0 ? run.speed : range.highest;
  const char* unlimited = run.replaying ? "every frame" : "flat out";
  const std::string text =
      run.speed > 0 ? ui.quantity(speed, Quantity::time, 3) + " / s" : unlimited;
  ImGui::SetNextItemWidth(width);
  if (ui.controls.slider({"Speed",
                          "Simulated time for each second, if the machine can keep up; no limit "
                          "at the right end (− and +)."},
                         speed, range, text, true)) {
    ui.send(live::SetSpeed{speed > 0.99 * range.highest ? 0 : speed});
  }
}

std::string recording_badge(const UiContext& ui) {
  std::string badge;
  if (ui.run.recording) badge = "REC";
  if (ui.facts.film_frames) badge += badge.empty() ? "FILM" : " + FILM";
  return badge;
}

}  // namespace

void draw_playback_bar(const UiContext& ui, Room& room) {
  const live::Snapshot& run = ui.run;
  const std::string badge = recording_badge(ui);
  // A lesson needs the room, and its steps set the pace.
  if (!ui.shown.panel && ui.facts.lesson != nullptr && badge.empty()) return;
  const float margin = std::round(em(0.5F));
  const float height = ImGui::GetFrameHeight() + 2 * margin;
  const float gap = ImGui::GetStyle().ItemSpacing.x;
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {margin, margin});
  const Card card("playback", {room.left + margin, room.bottom - margin},
                  {room.width() - 2 * margin, height}, {0, 1}, FLT_MAX,
                  ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoBringToFrontOnFocus);
  ImGui::PopStyleVar();
  room.bottom -= margin + height;

  if (icon_button(ui, Icon::reset,
                  {"Reset", "Back to the start, with the present settings (R). Ctrl+Z undoes it."}))
    ui.send(live::Reset{});
  if (icon_button(ui, run.paused ? Icon::play : Icon::pause,
                  {run.paused ? "Play" : "Pause", "Pause or play (Space)."})) {
    ui.send(live::Pause{!run.paused});
  }
  if (icon_button(ui, Icon::step, {"Step", "Takes one step and pauses (S)."}))
    ui.send(live::SingleStep{});
  if (run.replaying) {
    if (ui.controls.button(
            {"Continue from here", "Turns this frame into a live run. The file stays as it is."}, 0,
            true)) {
      ui.send(live::ContinueFromHere{});
    }
    ImGui::SameLine();
  }
  if (!badge.empty()) {
    show_text("• " + badge, colour::red);
    ImGui::SameLine();
  }
  const float speed_width = std::min(em(12), 0.4F * ImGui::GetContentRegionAvail().x);
  draw_timeline(ui, ImGui::GetContentRegionAvail().x - speed_width - gap);
  draw_speed(ui, std::max(speed_width, 1.0F));
}

}  // namespace orrery::window
