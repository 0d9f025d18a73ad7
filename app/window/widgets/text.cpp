#include "app/window/widgets/text.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "app/window/widgets/theme.hpp"
#include "render/gl/objects.hpp"
#include "render/text/typesetter.hpp"
#include "sim/base/text.hpp"

namespace orrery::window {
namespace {

/// ImGui's size of a font is the height of its line. These shares of it are Inter's.
constexpr float em_in_line = 0.83F, baseline_in_line = 0.8F;

struct TextPicture {
  TextImage image;
  std::optional<gl::Texture> texture;  ///< None for text that has only been measured.
  int last_frame = 0;
};

std::map<TextRequest, TextPicture>& text_pictures() {
  static std::map<TextRequest, TextPicture> pictures;
  return pictures;
}

float pixel_ratio() { return ImGui::GetIO().DisplayFramebufferScale.y; }

/// Left to itself, ImGui also breaks lines after the comma in 1,000 and the point in 0.5.
std::string wrapped(const std::string& text, float width) {
  return with_line_breaks(text, [&](std::string_view line) {
    return ImGui::CalcTextSize(line.data(), line.data() + line.size()).x <= width;
  });
}

void upload(TextPicture& picture) {
  const auto [width, height] = picture.image.size;
  std::vector<std::uint8_t> white(4 * picture.image.cover.size(), 255);
  for (std::size_t i = 0; i < picture.image.cover.size(); ++i) {
    const float cover = light_on_dark_weight * static_cast<float>(picture.image.cover[i]);
    white[4 * i + 3] = static_cast<std::uint8_t>(std::min(cover, 255.0F));
  }
  picture.texture.emplace(picture.image.size, GL_RGBA8);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, white.data());
}

/// A text that is translated and laid out in the present face.
class SetText {
 public:
  explicit SetText(std::string_view words, float scale = 1, float wrap = 0)
      : text_(tr(words)), height_(scale * ImGui::GetFontSize()), wrap_(wrap) {
    if (!is_printable(text_)) ask_system();
    if (picture_ != nullptr) return;
    if (wrap > 0) text_ = wrapped(text_, wrap / scale);
    // ImGui still has to break what is too long for any line, such as a path.
    const ImVec2 natural =
        ImGui::CalcTextSize(text_.c_str(), nullptr, false, wrap > 0 ? wrap / scale : -1);
    size_ = {scale * natural.x, scale * natural.y};
  }

  /// As large as fits that width, though never too small to read.
  static SetText fitted(std::string_view words, float room) {
    SetText natural(words);
    if (room <= 0 || natural.size().x <= room) return natural;
    // Sizes are rounded to whole pixels, which must not make it wider again.
    const float em = em_in_line * ImGui::GetFontSize();
    return SetText(words, std::max(std::floor(em * room / natural.size().x) / em, 0.6F));
  }

  ImVec2 size() const { return size_; }

  void draw(ImDrawList& pen, ImVec2 at, ImU32 ink) const {
    if (picture_ == nullptr)
      return pen.AddText(ImGui::GetFont(), height_, at, ink, text_.c_str(), nullptr, wrap_);
    if (!picture_->texture) upload(*picture_);
    const TextImage& image = picture_->image;
    const float ratio = pixel_ratio();
    const float left = std::floor(at.x * ratio) - static_cast<float>(image.left);
    const float top = std::floor(at.y * ratio) + std::round(baseline_in_line * height_ * ratio) -
                      static_cast<float>(image.baseline);
    // NOLINTNEXTLINE: its type is a pointer or an integer, by ImGui's version
    pen.AddImage((ImTextureID)(std::intptr_t)picture_->texture->name(), {left / ratio, top / ratio},
                 {(left + static_cast<float>(image.size.width)) / ratio,
                  (top + static_cast<float>(image.size.height)) / ratio},
                 {0, 0}, {1, 1}, ink);
  }

  void show(ImU32 ink, float room = 0) const {
    // An empty text finds the baseline of what is already on the line.
    ImGui::TextUnformatted("");
    const ImVec2 at = ImGui::GetItemRectMin();
    ImGui::SameLine(0, 0);
    const bool cut = room > 0 && size_.x > room;
    ImGui::Dummy({cut ? room : size_.x,
                  std::max(size_.y, ImGui::GetFontSize()) + at.y - ImGui::GetCursorScreenPos().y});
    ImDrawList& pen = *ImGui::GetWindowDrawList();
    if (cut) pen.PushClipRect(pen.GetClipRectMin(), {at.x + room, pen.GetClipRectMax().y}, true);
    draw(pen, {at.x, at.y + std::round(baseline_in_line * (ImGui::GetFontSize() - height_))}, ink);
    if (cut) pen.PopClipRect();
  }

 private:
  void ask_system() {
    // Most other scripts fill more of a line than Latin does.
    constexpr float leading = 1.15F;
    const float ratio = pixel_ratio(), pitch = std::round(leading * height_ * ratio);
    const TextRequest request{text_,
                              {std::round(em_in_line * height_ * ratio), present_font()},
                              static_cast<int>(wrap_ * ratio),
                              static_cast<int>(pitch)};
    const auto [entry, fresh] = text_pictures().try_emplace(request);
    TextPicture& picture = entry->second;
    if (fresh) picture.image = typeset_text(request);
    picture.last_frame = ImGui::GetFrameCount();
    if (picture.image.lines == 0) return;
    picture_ = &picture;
    size_ = {std::ceil(static_cast<float>(picture.image.width) / ratio),
             height_ + static_cast<float>(picture.image.lines - 1) * pitch / ratio};
  }

  std::string text_;
  float height_, wrap_;
  ImVec2 size_;
  TextPicture* picture_ = nullptr;
};

}  // namespace

bool is_printable(std::string_view text) { return is_within(text, present_characters()); }

bool runs_leftward(std::string_view words) {
  // The system sets such a line against the right end of its room.
  const float width = text_size(words).x;
  return text_size(words, width + em(4)).x > width + em(2);
}

float panel_em(float count) {
  float english = 0, translated = 0;
  for (const char* sample : {"Fit", "Plots", "Colour by", "Star size", "Roche limits", "Save"}) {
    english += ImGui::CalcTextSize(sample).x;
    translated += text_size(sample).x;
  }
  return std::round(em(count) * (translated > 1.3F * english ? 1.15F : 1));
}

ImVec2 text_size(std::string_view words, float wrap, float scale) {
  return SetText(words, scale, wrap).size();
}

void draw_text(ImDrawList& pen, ImVec2 at, ImU32 ink, std::string_view words, float scale) {
  SetText(words, scale).draw(pen, at, ink);
}

void draw_text_within(ImDrawList& pen, ImVec2 low, ImVec2 high, float align, ImU32 ink,
                      std::string_view words) {
  const SetText text = SetText::fitted(words, high.x - low.x);
  const float spare = high.x - low.x - text.size().x;
  if (spare < 0) pen.PushClipRect(low, high, true);
  text.draw(pen, {low.x + align * std::max(spare, 0.0F), (low.y + high.y - text.size().y) / 2},
            ink);
  if (spare < 0) pen.PopClipRect();
}

void show_text(std::string_view words, std::optional<ImU32> colour, float room) {
  SetText::fitted(words, room)
      .show(colour ? ImGui::GetColorU32(*colour) : ImGui::GetColorU32(ImGuiCol_Text), room);
}

void show_quiet(std::string_view words) {
  SetText(words).show(ImGui::GetColorU32(ImGuiCol_TextDisabled));
}

void paragraph(std::string_view words, float scale) {
  SetText(words, scale, std::max(ImGui::GetContentRegionAvail().x, 1.0F))
      .show(ImGui::GetColorU32(ImGuiCol_Text));
}

void note(std::string_view words, std::optional<ImU32> colour, float scale) {
  ImGui::PushStyleColor(ImGuiCol_Text, colour.value_or(ImGui::GetColorU32(ImGuiCol_TextDisabled)));
  paragraph(words, scale);
  ImGui::PopStyleColor();
}

void heading(std::string_view words) {
  ImGui::Spacing();
  const UsingFace bold(Face::bold);
  show_text(words);
}

void tooltip(std::string_view words) {
  ImGui::PushStyleVar(ImGuiStyleVar_Alpha, 1);
  ImGui::BeginTooltip();
  SetText(words, 1, em(20)).show(ImGui::GetColorU32(ImGuiCol_Text));
  ImGui::EndTooltip();
  ImGui::PopStyleVar();
}

void forget_text_pictures(bool all) {
  std::erase_if(text_pictures(), [&](const auto& entry) {
    return all || entry.second.last_frame < ImGui::GetFrameCount() - 1;
  });
}

}  // namespace orrery::window
