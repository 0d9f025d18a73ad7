#include "app/window/panels/gallery.hpp"

#include <algorithm>
#include <cmath>

#include "app/window/panels/panels.hpp"
#include "app/window/widgets/theme.hpp"
#include "sim/scenes/catalogue.hpp"

namespace orrery::window {
namespace {

constexpr PictureSize thumbnail{600, 260};

gl::Target picture_of(const live::Preview& preview, Renderer& renderer) {
  renderer.restart();
  renderer.set_bodies(preview.states.front());
  renderer.set_box(preview.scene.settings);
  for (const State& state : preview.states) renderer.show(state);
  Style style{
      .names = false, .legend = false, .scale_bar = false, .clock = false, .high_contrast = true};
  adopt(preview.scene.view, style);
  const View& view = preview.scene.view;
  const Camera camera = renderer.camera_for(view);
  // Of the overlays, only those that need no words.
  Analysis analysis = view.analysis;
  analysis.plots.clear();
  analysis.overlays.erase(Overlay::speeds);
  const Marks marks{.figures = {OverlayMaker().figures(
                        preview.states.back(), preview.scene.settings, analysis, camera.radius)}};
  const gl::KeepFramebuffer window;
  gl::Target picture(thumbnail, GL_RGB8);
  picture.bind();
  renderer.draw(camera, style, {0, 0, thumbnail.width, thumbnail.height}, marks);
  return picture;
}

/// How tiles of one size fill the room, when each group starts on a row of its own under a heading.
struct TileGrid {
  std::size_t columns = 1;
  ImVec2 pitch;
};

/// That with the largest pictures. `extra` is the height that a tile needs besides its picture.
TileGrid best_grid(ImVec2 room, const std::vector<std::size_t>& groups, float heading,
                   float extra) {
  TileGrid best;
  float widest = 0;
  for (std::size_t columns = 1; columns <= 12; ++columns) {
    std::size_t rows = 0;
    for (const std::size_t tiles : groups) rows += (tiles + columns - 1) / columns;
    const ImVec2 pitch{std::floor(room.x / static_cast<float>(columns)),
                       std::floor((room.y - heading * static_cast<float>(groups.size())) /
                                  static_cast<float>(rows))};
    const float width = std::min(pitch.x, (pitch.y - extra) * 2.3F);
    if (width > widest) best = {columns, pitch};
    widest = std::max(widest, width);
  }
  return best;
}

/// Centred in a box, on as many lines as that holds, and smaller if it must be.
void draw_tile_title(const std::string& title, ImVec2 low, ImVec2 size, ImU32 ink) {
  const auto width_of = [](std::string_view line) { return text_size(line).x; };
  const float room = size.x - em(0.5F);
  for (int percent = 100; percent >= 30; percent -= 5) {
    const float shrink = static_cast<float>(percent) / 100, height = shrink * ImGui::GetFontSize();
    const std::string text = with_line_breaks(
        tr(title), [&](std::string_view line) { return shrink * width_of(line) <= room; });
    const ImVec2 extent = text_size(text);
    if (shrink * extent.x > room || shrink * extent.y > size.y) continue;
    float top = low.y + (size.y - shrink * extent.y) / 2;
    for (const std::string_view line : pieces(text, '\n')) {
      const ImVec2 at{std::round(low.x + (size.x - shrink * width_of(line)) / 2), std::round(top)};
      draw_text(*ImGui::GetWindowDrawList(), at, ink, line, shrink);
      top += height;
    }
    return;
  }
}

}  // namespace

std::vector<Gallery::Tile> Gallery::scene_tiles() {
  std::vector<Tile> tiles;
  for (const BuiltInScene* scene : scenes_by_group())
    tiles.push_back({scene->name, scene->title, scene->group, scene->description, scene->name});
  return tiles;
}

std::vector<Gallery::Tile> Gallery::lesson_tiles() {
  std::vector<Tile> tiles;
  for (const LessonSubject subject : {LessonSubject::astronomy, LessonSubject::computing}) {
    for (const BuiltInLesson& lesson : built_in_lessons()) {
      if (lesson.subject != subject) continue;
      // Many lessons open on the solar system, and come to their own scene later.
      const std::vector<LessonStep> steps = load_lesson(lesson.name).steps;
      tiles.push_back({lesson.name, lesson.title,
                       subject == LessonSubject::astronomy ? "Astronomy" : "Computing",
                       lesson.description, steps[steps.size() / 2].source.name});
    }
  }
  return tiles;
}

void Gallery::make_pictures() {
  if (scenes_.empty()) scenes_ = scene_tiles();
  if (next_.valid()) {
    if (next_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    std::optional<gl::Target>& picture = pictures_.emplace_back();
    if (!renderer_) renderer_.emplace();
    picture = picture_of(next_.get(), *renderer_);
  }
  if (pictures_.size() == scenes_.size()) return renderer_.reset();
  next_ = std::async(std::launch::async, [this, name = scenes_[pictures_.size()].name] {
    return live::preview_of(name, stop_);
  });
}

void Gallery::draw(const UiContext& ui) {
  const ImVec2 window = ImGui::GetIO().DisplaySize;
  ImGui::PushStyleColor(ImGuiCol_WindowBg, ImGui::GetColorU32(ImGuiCol_PopupBg));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
  const Card card("gallery", {0, 0}, window, {0, 0}, FLT_MAX, ImGuiWindowFlags_NoScrollbar);
  ImGui::PopStyleVar();
  ImGui::PopStyleColor();
  bool& lessons = ui.shown.gallery_of_lessons;
  if (ui.controls.button({"All scenes", "Systems to watch and to play with."}, em(8), !lessons))
    lessons = false;
  ImGui::SameLine();
  if (ui.controls.button({"All lessons", "Steps with captions and questions."}, em(8), lessons))
    lessons = true;
  flush_right(em(12));
  if (ui.controls.button(
          {"Open a file…", "A scene, a lesson, a file of bodies or a trajectory (Ctrl+O)."},
          em(7.4F))) {
    ui.ask(WindowAction::choose_file);
  }
  ImGui::SameLine();
  if (ui.controls.button({"Close", "Esc."}, 1)) ui.shown.gallery = false;

  if (lessons && lessons_.empty()) lessons_ = lesson_tiles();
  draw_groups(ui, lessons ? lessons_ : scenes_);
}

void Gallery::draw_groups(const UiContext& ui, const std::vector<Tile>& tiles) const {
  std::vector<std::size_t> groups;
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    if (i == 0 || tiles[i].group != tiles[i - 1].group) groups.push_back(0);
    ++groups.back();
  }
  const float gap = std::round(em(0.35F)), heading = std::round(em(1.2F));
  const float foot = std::round(em(ui.shown.gallery_of_lessons ? 2.3F : 1.3F));
  const ImVec2 room = ImGui::GetContentRegionAvail();
  const auto [columns, pitch] =
      best_grid({room.x + gap, room.y + gap}, groups, heading, foot + gap);
  if (std::min(pitch.x, pitch.y) < em(2)) return;
  ImVec2 corner = ImGui::GetCursorPos();
  const Tile* tile = tiles.data();
  for (const std::size_t count : groups) {
    ImGui::SetCursorPos(corner);
    {
      const UsingFace bold(Face::bold);
      show_text(tile->group);
    }
    corner.y += heading;
    for (std::size_t k = 0; k < count; ++k) {
      ImGui::SetCursorPos({corner.x + static_cast<float>(k % columns) * pitch.x, corner.y});
      draw_tile(ui, *tile++, {pitch.x - gap, pitch.y - gap}, foot);
      if ((k + 1) % columns == 0 || k + 1 == count) corner.y += pitch.y;
    }
  }
}

void Gallery::draw_tile(const UiContext& ui, const Tile& tile, ImVec2 size,
                        float foot_height) const {
  const bool lesson = ui.shown.gallery_of_lessons;
  if (ImGui::InvisibleButton(tile.name.c_str(), size))
    ui.ask(lesson ? Request{StartLesson{tile.name}} : Request{Open{tile.name}});
  const bool current = lesson ? ui.facts.lesson != nullptr && ui.facts.lesson->name == tile.name
                              : tile.name == ui.run.source.name;
  const bool lit = ImGui::IsItemHovered() || current;
  const ImVec2 low = ImGui::GetItemRectMin(), high = ImGui::GetItemRectMax();
  ui.controls.explain({(lesson ? "Lesson/" : "Gallery/") + tile.name,
                       tr(tile.description) + "\n" + (lesson ? "--lesson " : "") + tile.name});
  std::size_t index = 0;
  while (index < scenes_.size() && scenes_[index].name != tile.scene) ++index;
  ImDrawList& pen = *ImGui::GetWindowDrawList();
  const float rounding = ImGui::GetStyle().FrameRounding, foot = high.y - foot_height;
  pen.AddRectFilled(low, high, IM_COL32_BLACK, rounding);
  if (index < pictures_.size()) {
    if (const std::optional<gl::Target>& picture = pictures_[index]) {
      // Cropped to the tile; OpenGL's rows run upward.
      const float stretch = size.x / (foot - low.y) * thumbnail.height / thumbnail.width;
      const ImVec2 half{0.5F * std::min(stretch, 1.0F), 0.5F / std::max(stretch, 1.0F)};
      // NOLINTNEXTLINE: its type is a pointer or an integer, by ImGui's version
      const auto texture = (ImTextureID)(std::intptr_t)picture->texture().name();
      pen.AddImage(texture, low, {high.x, foot}, {0.5F - half.x, 0.5F + half.y},
                   {0.5F + half.x, 0.5F - half.y});
    }
  }
  draw_tile_title(tile.title, {low.x, foot}, {size.x, foot_height},
                  lit ? colour::accent : ImGui::GetColorU32(ImGuiCol_Text));
  pen.AddRect(low, high, lit ? colour::accent : ImGui::GetColorU32(ImGuiCol_Border), rounding);
}

}  // namespace orrery::window
