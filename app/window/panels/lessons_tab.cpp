#include <fmt/core.h>

#include "app/window/panels/panels.hpp"
#include "app/window/widgets/theme.hpp"

namespace orrery::window {
namespace {

/// On the title's line: at its right end, or at its left one if the title stands at the right.
void go_opposite_title(bool leftward, float width) {
  leftward ? ImGui::SameLine(ImGui::GetStyle().WindowPadding.x) : flush_right(width);
}

void draw_step_buttons(const UiContext& ui, bool leftward) {
  const std::size_t step = ui.facts.lesson_step, steps = ui.facts.lesson->steps.size();
  const std::string place = fmt::format("{}{} / {}",
                                        ui.facts.asking ? tr("→ reveals") + "  ·  "
                                        : ui.run.paused ? tr("paused") + "  ·  "
                                                        : "",
                                        step + 1, steps);
  go_opposite_title(leftward,
                    text_size(place).x + 3 * (em(1.9F) + ImGui::GetStyle().ItemSpacing.x));
  ImGui::AlignTextToFramePadding();
  show_quiet(place);
  const auto button = [&](const Label& label, bool enabled, WindowAction action) {
    ImGui::SameLine();
    const Disabled unless(!enabled);
    if (ui.controls.button(label, em(1.9F))) ui.ask(action);
  };
  const bool answered = !ui.facts.asking && !ui.facts.lesson->steps[step].question.empty();
  button({"←", "The previous step (Page Up)."}, step > 0 || answered, WindowAction::previous_step);
  button({"→", ui.facts.asking ? "Reveals the answer (Page Down)." : "The next step (Page Down)."},
         step + 1 < steps || ui.facts.asking, WindowAction::next_step);
  button({"×", "Ends the lesson; the run goes on."}, true, WindowAction::end_lesson);
}

/// The title starts where its caption does, and the controls stand at the other end.
void draw_title_line(const UiContext& ui, const std::string& title) {
  const bool leftward = runs_leftward(title);
  {
    const UsingFace face(Face::large_bold);
    const float width = ImGui::GetContentRegionAvail().x;
    const float room = width - em(ui.shown.slide ? 0 : 15);
    if (leftward)
      ImGui::SetCursorPosX(ImGui::GetCursorPosX() + width - std::min(text_size(title).x, room));
    show_text(title, colour::accent, room);
  }
  if (ui.facts.touring) {
    const char* hint = "Move the mouse to take over";
    go_opposite_title(leftward, text_size(hint).x);
    ImGui::AlignTextToFramePadding();
    show_quiet(hint);
  }
  if (!ui.shown.bare && !ui.shown.slide) draw_step_buttons(ui, leftward);
}

float caption_height(const LessonStep& step, Face face, float width, float scale) {
  const ImGuiStyle& style = ImGui::GetStyle();
  const float frame = 2 * style.WindowPadding.y + ImGui::GetFrameHeight() + 1;
  const UsingFace caption(face);
  const auto height_of = [&](const std::string& text) {
    if (text.empty()) return 0.0F;
    const float tall = text_size(text, width - 2 * style.WindowPadding.x, scale).y;
    // Smaller text keeps the baseline of the whole size.
    return tall + (1 - scale) * ImGui::GetFontSize() + style.ItemSpacing.y;
  };
  // The answer takes the caption's place, and the picture must not move when it does.
  return std::ceil(frame + std::max(height_of(step.caption), height_of(step.answer)) +
                   height_of(step.question));
}

}  // namespace

void draw_lessons_tab(const UiContext& ui) {
  if (const auto chosen =
          ui.controls.segments({"Subject", ""},
                               {{"Astronomy", "Lessons on the sky."},
                                {"Computing", "Lessons on numerical methods and hardware."}},
                               static_cast<std::size_t>(ui.shown.subject))) {
    ui.shown.subject = static_cast<LessonSubject>(*chosen);
  }
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, std::round(em(0.15F))});
  ImGui::PushStyleVar(ImGuiStyleVar_ButtonTextAlign, {0, 0.5F});
  for (const BuiltInLesson& lesson : built_in_lessons()) {
    if (lesson.subject != ui.shown.subject) continue;
    const bool current = ui.facts.lesson != nullptr && ui.facts.lesson->name == lesson.name;
    if (ui.controls.button({lesson.title, lesson.description}, 1, current))
      ui.ask(StartLesson{lesson.name});
  }
  ImGui::PopStyleVar(2);
  ImGui::Spacing();
  note("Or drop a lesson's file on the window.");
}

void draw_caption(const UiContext& ui, Room& room) {
  if (ui.facts.lesson == nullptr) return;
  const LessonStep& step = ui.facts.lesson->steps[ui.facts.lesson_step];
  const float margin = std::round(em(0.5F));
  const float width = room.width() - 2 * margin;
  // Beside the panel, large text would leave little room for the picture.
  const Face face = ui.shown.panel ? Face::text : Face::large;
  const float tallest = room.height() / 2;
  float scale = 1, height = caption_height(step, face, width, scale);
  while (height > tallest && scale > 0.55F) {
    scale -= 0.1F;
    height = caption_height(step, face, width, scale);
  }
  ui.shown.caption_overflows = height > tallest;
  height = std::min(height, tallest);
  const Card card("caption", {room.left + margin, room.bottom - margin}, {width, height}, {0, 1});
  room.bottom -= margin + height;
  draw_title_line(ui, step.title);
  const UsingFace caption(face);
  // The words would be false of what the picture shows meanwhile.
  if (ui.run.catching_up || ui.run.activity.starts_with("Loading"))
    return note("Running on to where this step begins…");
  const bool answered = !ui.facts.asking && !step.question.empty();
  if (!answered && !step.caption.empty()) paragraph(step.caption, scale);
  if (!step.question.empty()) note(step.question, colour::amber, scale);
  if (answered) paragraph(step.answer, scale);
}

}  // namespace orrery::window
