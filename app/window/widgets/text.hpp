// All the text of the panels passes through here, to be translated. What Dear ImGui's fonts cannot
// print is set by the system, and drawn as a picture.
#pragma once

#include <imgui.h>

#include <optional>
#include <string>
#include <string_view>

#include "sim/base/translation.hpp"

namespace orrery::window {

/// In the present face. Lines break at the width `wrap`, if one is given.
ImVec2 text_size(std::string_view words, float wrap = 0, float scale = 1);

/// `at` is its top left corner.
void draw_text(ImDrawList& pen, ImVec2 at, ImU32 ink, std::string_view words, float scale = 1);

/// On one line within a box, and smaller if it must be. `align` is the share of the spare width
/// that lies to its left.
void draw_text_within(ImDrawList& pen, ImVec2 low, ImVec2 high, float align, ImU32 ink,
                      std::string_view words);

/// An item of a panel, which is made smaller, and at last cut, if it is wider than a `room` that is
/// given.
void show_text(std::string_view words, std::optional<ImU32> colour = {}, float room = 0);
void show_quiet(std::string_view words);

/// Wrapped to the panel's width.
void paragraph(std::string_view words, float scale = 1);
/// The same; by default in the quiet colour.
void note(std::string_view words, std::optional<ImU32> colour = {}, float scale = 1);
void heading(std::string_view words);
void tooltip(std::string_view words);

/// Whether it runs from right to left.
bool runs_leftward(std::string_view words);

/// So many ems of a panel's width, and more in a language whose words are longer than English ones.
float panel_em(float count);

/// Whether ImGui can print it in the present face.
bool is_printable(std::string_view text);

/// Frees the pictures of text that has left the screen, or `all` of them.
void forget_text_pictures(bool all = false);

}  // namespace orrery::window
