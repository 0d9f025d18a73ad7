#include "app/window/run_display.hpp"

#include <epoxy/gl.h>

#include <algorithm>
#include <utility>

#include "app/teaching/live/live_run.hpp"
#include "app/window/actions.hpp"
#include "sim/base/error.hpp"
#include "sim/devices/gpu_failure.hpp"

namespace orrery::window {
namespace {

/// What was absorbed is looked for in the body that took it. The picture stays where it is if the
/// body that it follows has gone.
void keep_to_the_same_bodies(const State& before, const State& after, Presentation& shown,
                             Renderer& renderer) {
  const auto moved = [&](std::optional<std::size_t> index) -> std::optional<std::size_t> {
    if (!index || *index >= before.size()) return std::nullopt;
    if (*index >= after.size() || after.id[*index] != before.id[*index]) {
      index = live::index_of(after, before.id[*index]);
    }
    return index ? live::holder_of(after, *index) : std::nullopt;
  };
  if (shown.camera.follow && !moved(shown.camera.follow)) renderer.release(shown.camera);
  shown.selected = moved(shown.selected);
  shown.camera.follow = moved(shown.camera.follow);
  shown.camera.trails_about = moved(shown.camera.trails_about);
  shown.analysis.about = moved(shown.analysis.about);
  for (const std::size_t body : std::exchange(shown.analysis.bodies, {})) {
    if (const auto now = moved(body)) shown.analysis.bodies.push_back(*now);
  }
  if (const auto pair = std::exchange(shown.camera.corotate, std::nullopt)) {
    const auto first = moved((*pair)[0]), second = moved((*pair)[1]);
    if (first && second && first != second) shown.camera.corotate = {*first, *second};
  }
}

/// A frame is lost with the GPU that holds it. The worker says so, and goes on on the CPU.
void show_unless_lost(Renderer& renderer, const Frame& frame, Run run) {
  const auto lost = [&] { return frame.on_gpu && gpu_failure(); };
  try {
    if (!lost()) renderer.show(frame, run);
  } catch (const RunError&) {
    if (!lost()) throw;
  }
}

/// The first column shows every mark, and the others only their own run's warnings and overlays.
Marks column_marks(const Marks& marks, std::size_t column) {
  if (column == 0) return marks;
  Marks own;
  if (column < marks.warned.size()) own.warned = {marks.warned[column]};
  if (column < marks.figures.size()) own.figures = {marks.figures[column]};
  return own;
}

}  // namespace

void RunDisplay::update(const live::Snapshot& run, Presentation& shown, bool filmed) {
  if (!run.scene) return;
  const State& bodies = *run.runs.front().bodies;
  if (!fed_.empty() && fed_.front().bodies.get() != &bodies) {
    keep_to_the_same_bodies(*fed_.front().bodies, bodies, shown, renderer());
  }
  const bool restarted = std::exchange(starts_, run.starts) != run.starts;
  if (restarted || fed_.size() != run.runs.size()) {
    renderers_.resize(run.runs.size() > 2 ? run.runs.size() : 1);
    renderer().remove_twin();
    for (std::size_t i = restarted ? 0 : 1; i < renderers_.size(); ++i) renderers_[i].restart();
    fed_.assign(run.runs.size(), {});
  }
  for (Renderer& one : renderers_) {
    one.allow_interop(shown.interop);
    one.set_direction(run.settings);
  }
  for (std::size_t i = 0; i < fed_.size(); ++i) {
    feed(run.runs[i], i, !run.paused && !filmed);
    fed_[i].name = run_name(run, shown, i);
  }
  if (fed_.size() == 2) shown.style.run_names = {fed_[0].name, fed_[1].name};
  shown.style.units = run.settings.units;
  shown.style.shown_units = shown.analysis.units;
  shown.style.epoch = run.scene->epoch ? run.scene->epoch : run.scene->elements_epoch;
  shown.style.date_alone = !run.source.date.empty();
  shown.style.in_icrf = run.scene->epoch.has_value();
  shown.style.high_contrast = shown.projector;

  if (std::exchange(loads_, run.loads) == run.loads) return;
  shown.selected.reset();
  shown.scene_mass = bodies.total_mass();
  shown.new_mass.reset();
  adopt_view(run.scene->view, shown);
}

void RunDisplay::adopt_view(const View& view, Presentation& shown) {
  if (fed_.empty()) return;
  adopt(view, shown.style);
  const View fitted = live::fitted_to(view, *fed_.front().bodies);
  shown.camera = renderer().camera_for(fitted);
  shown.analysis = fitted.analysis;
  shown.histogram_range = view.histogram.value_or(std::array{0.0, shown.camera.radius});
  shown.show(Exhibit::histogram, view.histogram.has_value());
}

void RunDisplay::draw(const Presentation& shown, const Marks& marks, PictureSize size,
                      double seconds) {
  Style style = shown.style;
  columns_ = {{0, 0, size.width, size.height}};
  if (renderers_.size() > 1 || fed_.empty() || shown.blank || shown.gallery) {
    glClearColor(0, 0, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
  }
  if (fed_.empty() || shown.blank || shown.gallery) return;
  if (renderers_.size() == 1)
    return renderer().draw(shown.camera, style, columns_[0], marks, seconds);

  const auto left = static_cast<int>(std::exchange(style.insets.left, 0));
  const auto right = static_cast<int>(std::exchange(style.insets.right, 0));
  const int width = std::max((size.width - left - right) / static_cast<int>(renderers_.size()), 1);
  columns_.clear();
  for (std::size_t i = 0; i < renderers_.size(); ++i) {
    columns_.push_back({left + static_cast<int>(i) * width, 0, width, size.height});
    renderers_[i].draw(shown.camera, column_style(style, i, size), columns_[i],
                       column_marks(marks, i), seconds);
  }
}

Image RunDisplay::photograph(const Presentation& shown, const Marks& marks, PictureSize size,
                             std::optional<double> seconds) {
  const PictureSize part{size.width / static_cast<int>(renderers_.size()), size.height};
  if (!photographer_ || part != photograph_size_) {
    photographer_ = std::make_unique<Photographer>(part);
    photograph_size_ = part;
  }
  Style style = shown.style;
  style.insets = {};
  style.panels.clear();
  const auto row_bytes = [](PictureSize of) { return std::ptrdiff_t{3} * of.width; };
  Image whole{size, std::vector<std::uint8_t>(row_bytes(size) * size.height)};
  for (std::size_t i = 0; i < renderers_.size(); ++i) {
    const Image column = photographer_->take(
        renderers_[i], shown.camera, column_style(style, i, size), column_marks(marks, i), seconds);
    for (int y = 0; y < size.height; ++y) {
      std::copy_n(column.rgb.data() + y * row_bytes(part), row_bytes(part),
                  whole.rgb.data() + y * row_bytes(size) + i * row_bytes(part));
    }
  }
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  // Only a film will soon need that memory again.
  if (!seconds) photographer_.reset();
  return whole;
}

std::pair<Renderer&, Pixel> RunDisplay::at(Pixel pixel) {
  std::size_t column = 0;
  const std::size_t count = std::min(columns_.size(), renderers_.size());
  while (column + 1 < count && pixel.x >= columns_[column + 1].x) ++column;
  if (count > 0) pixel.x -= columns_[column].x;
  return {renderers_[column], pixel};
}

void RunDisplay::feed(const live::RunPicture& picture, std::size_t index, bool moving) {
  const bool own_column = renderers_.size() > 1;
  Renderer& target = renderers_[own_column ? index : 0];
  const Run role = own_column || index == 0 ? Run::original : Run::twin;
  Fed& fed = fed_[index];
  if (fed.bodies != picture.bodies) {
    target.set_bodies(*picture.bodies, role);
    target.set_forces(picture.settings.forces, role);
    fed = {.bodies = picture.bodies};
  }
  target.set_box(picture.settings, role);
  // Each picture of a glide counts the density anew, which is too much for the largest boxes.
  constexpr std::size_t most_gliding = 1 << 21;
  const bool may_glide =
      moving && picture.settings.box > 0 && picture.bodies->size() <= most_gliding;
  if (std::exchange(fed.newest, picture.frame) != picture.frame) fed.glide.note_frame();
  if (!may_glide || !fed.frame) fed.glide = {};
  if (picture.frame && fed.frame != picture.frame && fed.glide.share() == 1) {
    if (fed.glide.begin()) target.keep_frame(role);
    show_unless_lost(target, *picture.frame, role);
    fed.frame = picture.frame;
  }
  target.set_glide(fed.glide.share(), role);
  if (picture.states.empty()) return;
  const auto seen = std::find(picture.states.rbegin(), picture.states.rend(), fed.state);
  for (auto state = seen.base(); state != picture.states.end(); ++state) target.show(**state, role);
  fed.state = picture.states.back();
}

Style RunDisplay::column_style(Style style, std::size_t column, PictureSize whole) const {
  if (renderers_.size() == 1) return style;
  style.title = fed_[column].name;
  style.panels.clear();
  style.text_scale *= whole.height / 420.0;  // text would suit the narrow column, not the room
  style.clock = style.names = style.legend = false;
  style.scale_bar = style.scale_bar && column == 0;
  return style;
}

Marks RunDisplay::marks_for(const live::Snapshot& run, const Presentation& shown) {
  Marks marks{.selected = shown.selected};
  if (!run.readings) return marks;
  constexpr std::size_t most_rings = 32;  // each costs a copy from the GPU for every picture
  marks.warned.resize(run.runs.size());
  for (const auto& [index, warning] : run.warnings) {
    std::vector<std::size_t>& bodies = marks.warned.at(index);
    if (warning.body >= 0 && bodies.size() < most_rings) bodies.push_back(warning.body);
  }
  if (shown.shows(Exhibit::tree_cells)) marks.cells = run.readings->cells;
  Analysis analysis = shown.analysis_in_force();
  if (shown.selected && shown.ellipse) analysis.overlays.insert(Overlay::orbits);
  overlaid_.resize(run.runs.size());
  for (std::size_t i = 0; i < run.runs.size(); ++i) {
    const std::vector<live::Shared<State>>& states = run.runs[i].states;
    // Of a crowd, only the original's state is at hand.
    if (states.empty() && i > 0) break;
    const live::Shared<State>& state = states.empty() ? run.readings->state : states.back();
    Overlaid& made = overlaid_[i];
    if (made.state != state || made.analysis != analysis || made.radius != shown.camera.radius) {
      made.figures =
          made.maker.figures(*state, run.runs[i].settings, analysis, shown.camera.radius);
      made.state = state;
      made.analysis = analysis;
      made.radius = shown.camera.radius;
    }
    marks.figures.push_back(made.figures);
  }
  return marks;
}

}  // namespace orrery::window
