#include "app/window/panels/messages.hpp"
#include "app/window/panels/panels.hpp"

namespace orrery::window {

void draw_panels(const Desk& desk, Messages& messages) {
  const ImGuiIO& io = ImGui::GetIO();
  Room room{0, 0, io.DisplaySize.x, io.DisplaySize.y};
  if (desk.loaded()) {
    draw_readings_bar(desk, room);
    draw_side_panel(desk, room);
    draw_caption(desk, room);
    draw_transport_bar(desk, room);
    draw_exhibits(desk, room);
    draw_rounding_inspector(desk, room);
  }
  messages.draw(desk, room);
  if (desk.shown.help) draw_help(desk);

  const ImVec2 ratio = io.DisplayFramebufferScale;
  const bool room_left = room.width() >= 32 && room.height() >= 32;
  const Insets insets{room.left * ratio.x, room.top * ratio.y,
                      (io.DisplaySize.x - room.right) * ratio.x,
                      (io.DisplaySize.y - room.bottom) * ratio.y};
  desk.shown.style.insets = room_left ? insets : Insets{};
  desk.shown.style.text_scale = desk.shown.scale * (desk.shown.projector ? 1.3 : 1);
}

std::string with_unit(const std::string& text, std::string_view unit) {
  return unit.empty() ? text : text + ", " + std::string(unit);
}

}  // namespace orrery::window
