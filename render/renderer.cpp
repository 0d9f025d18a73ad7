#include "render/renderer.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "render/bodies/framing.hpp"
#include "render/box/matter.hpp"
#include "render/overlay/overlay.hpp"
#include "render/sky/sky_picture.hpp"
#include "render/stars/starlight.hpp"

namespace orrery {
namespace {

constexpr double adaptation_seconds = 0.5;

/// The whole picture, or one half of it.
struct Pane {
  int left = 0, width = 0;
  Lens lens;
  std::vector<std::size_t> runs;
};

Area clear_of_panels(PictureSize size, const Insets& insets) {
  const Area area{insets.left, insets.top, size.width - insets.left - insets.right,
                  size.height - insets.top - insets.bottom};
  const bool usable = std::min({insets.left, insets.top, insets.right, insets.bottom}) >= 0 &&
                      area.width >= 16 && area.height >= 16;
  return usable ? area : Area{0, 0, 1.0 * size.width, 1.0 * size.height};
}

std::vector<std::size_t> warned_in(const Marks& marks, std::size_t run) {
  return run < marks.warned.size() ? marks.warned[run] : std::vector<std::size_t>{};
}

std::span<const Figure> figures_in(const Marks& marks, std::size_t run) {
  return run < marks.figures.size() ? marks.figures[run] : std::span<const Figure>{};
}

void clip_to(const Viewport& viewport, int left, int width) {
  glEnable(GL_SCISSOR_TEST);
  glScissor(viewport.x + left, viewport.y, width, viewport.height);
}

}  // namespace

struct Renderer::Parts {
  std::vector<DrawnRun> drawn_runs{1};  ///< By Run.
  bool interop = interop_wanted();
  double sign = 1;  ///< Of the steps.
  Starlight starlight;
  std::optional<Matter> matter;  ///< From the first box on.
  Canvas canvas;
  std::array<LabelPlacer, 2> label_placers;  ///< By pane.
  LabelPlacer sky_labels;
  std::optional<SpeedRange> speeds;

  // Of the last picture.
  Style last_style;
  std::vector<Palette> palettes;
  std::vector<Pane> panes{1};
  Area heading, sky;

  DrawnRun* drawn_run(Run run) {
    const auto index = static_cast<std::size_t>(run);
    return index < drawn_runs.size() ? &drawn_runs[index] : nullptr;
  }

  const Pane& pane_at(Pixel at) const {
    return at.x >= panes.back().left ? panes.back() : panes.front();
  }

  void choose_colours(const Style& style, double adaptation);
  void lay_out(const Camera& camera, const Style& style, PictureSize size);
  void draw_stars(const Pane& pane, const Style& style, const Viewport& viewport,
                  double adaptation);
  void draw_matter(const Pane& pane, const Style& style, const Viewport& viewport);
  void draw_overlay(const Pane& pane, const Sheet& sheet, const Camera& camera, const Marks& marks,
                    std::vector<Area> taken);
};

void Renderer::Parts::choose_colours(const Style& style, double adaptation) {
  palettes.clear();
  for (const DrawnRun& run : drawn_runs) {
    Palette& palette = palettes.emplace_back(run.appearance(), style);
    if (palette.by == ColourBy::density && !run.cosmology()) palette.by = ColourBy::component;
  }
  if (drawn_runs.size() == 2 && style.twin_layout == TwinLayout::overlaid) {
    for (std::size_t run = 0; run < 2; ++run) {
      palettes[run].by = ColourBy::component;
      palettes[run].colours.assign(palettes[run].colours.size(), twin_colours[run]);
      palettes[run].additive = true;
    }
  }
  if (palettes.front().by != ColourBy::speed) return speeds.reset();
  const SpeedRange wanted = measure_speeds(drawn_runs.front(), palettes.front());
  const SpeedRange before = speeds.value_or(wanted);
  speeds = {std::lerp(before.slowest, wanted.slowest, adaptation),
            std::lerp(before.fastest, wanted.fastest, adaptation)};
  for (Palette& palette : palettes) palette.speeds = *speeds;
}

void Renderer::Parts::lay_out(const Camera& camera, const Style& style, PictureSize size) {
  const Area area = clear_of_panels(size, style.insets);
  const auto lens = [&](std::size_t run, const Area& part) {
    return Lens(camera, drawn_runs[run].anchor(camera), part, drawn_runs[run].box());
  };
  if (drawn_runs.size() == 1 || style.twin_layout == TwinLayout::overlaid || area.width < 2) {
    panes = {{0, size.width, lens(0, area), {0}}};
    if (drawn_runs.size() == 2) panes.front().runs.push_back(1);
    return;
  }
  // Equal halves, so that both use the same buffers and equal runs give equal pixels.
  const auto width = static_cast<int>(area.width / 2);
  panes.clear();
  for (const std::size_t run : {0, 1}) {
    const int left = static_cast<int>(area.left) + (run == 0 ? 0 : width);
    const Area half{1.0 * left, area.top, 1.0 * width, area.height};
    panes.push_back({left, width, lens(run, half), {run}});
  }
}

void Renderer::Parts::draw_stars(const Pane& pane, const Style& style, const Viewport& viewport,
                                 double adaptation) {
  if (palettes[pane.runs.front()].stars == 0) return;
  if (pane.lens.cutout().side > 0) return draw_matter(pane, style, viewport);
  {
    const gl::KeepFramebuffer keep;
    starlight.clear({pane.width, viewport.height});
    for (const std::size_t run : pane.runs) {
      starlight.add(drawn_runs[run], palettes[run], pane.lens, {1.0 * pane.left, 0}, style);
    }
    starlight.spread_glow();
    if (pane.runs.front() == 0) starlight.adapt(adaptation);
  }
  glViewport(viewport.x + pane.left, viewport.y, pane.width, viewport.height);
  starlight.develop(style, drawn_runs.front().appearance().rubble);
}

void Renderer::Parts::draw_matter(const Pane& pane, const Style& style, const Viewport& viewport) {
  if (!matter) matter.emplace();
  {
    const gl::KeepFramebuffer keep;
    matter->clear({pane.width, viewport.height});
    for (const std::size_t run : pane.runs)
      matter->add(run, drawn_runs[run], palettes[run], pane.lens, {1.0 * pane.left, 0}, style);
    matter->merge();
  }
  glViewport(viewport.x + pane.left, viewport.y, pane.width, viewport.height);
  matter->develop(style);
}

void Renderer::Parts::draw_overlay(const Pane& pane, const Sheet& sheet, const Camera& camera,
                                   const Marks& marks, std::vector<Area> taken) {
  std::vector<Sitting> sittings;
  for (const std::size_t run : pane.runs) {
    sittings.push_back({drawn_runs[run], palettes[run], camera, pane.lens});
  }
  draw_box_edges(sheet, pane.lens);
  if (pane.runs.front() == 0) {
    draw_cells(sheet, pane.lens, marks.cells);
    draw_polylines(sheet, pane.lens, marks.lines);
  }
  std::vector<Tag> tags, unused;  // an overlaid twin's labels would repeat the original's
  const auto draw_all_figures = [&](bool over_discs) {
    for (std::size_t k = 0; k < sittings.size(); ++k) {
      draw_figures(sheet, sittings[k], figures_in(marks, pane.runs[k]), over_discs,
                   k == 0 ? tags : unused);
    }
  };
  draw_all_figures(false);
  for (const Sitting& sitting : sittings) draw_trails(sheet, sitting);
  for (const Sitting& sitting : sittings) {
    if (sheet.style.arrows) draw_arrows(sheet, sitting, taken);
    draw_discs(sheet, sitting);
  }
  draw_all_figures(true);
  for (std::size_t k = 0; k < sittings.size(); ++k) {
    for (const std::size_t body : warned_in(marks, pane.runs[k])) {
      draw_warning(sheet, sittings[k], body);
    }
  }
  if (marks.selected) draw_selection(sheet, sittings.front(), *marks.selected);
  const std::size_t run = pane.runs.front();
  std::vector<Tag> labels = name_planets(sheet, sittings.front(), figures_in(marks, run), taken);
  if (sheet.style.names) labels.insert(labels.end(), tags.begin(), tags.end());
  taken.insert(taken.end(), sheet.style.panels.begin(), sheet.style.panels.end());
  label_placers.at(run).draw(sheet, labels, pane.lens.area(), std::move(taken));
}

Renderer::Renderer() : parts_(std::make_unique<Parts>()) {}
Renderer::~Renderer() = default;
Renderer::Renderer(Renderer&&) noexcept = default;
Renderer& Renderer::operator=(Renderer&&) noexcept = default;

void Renderer::set_bodies(const State& state, Run run) {
  if (run == Run::twin) parts_->drawn_runs.resize(2);
  parts_->drawn_run(run)->set_bodies(state, parts_->sign);
}

void Renderer::set_forces(std::span<const Force> forces, Run run) {
  if (DrawnRun* drawn_run = parts_->drawn_run(run)) {
    drawn_run->set_fixed_potential(has_fixed_potential(forces));
  }
}

void Renderer::set_box(const Settings& settings, Run run) {
  if (DrawnRun* drawn_run = parts_->drawn_run(run)) drawn_run->set_box(settings);
}

void Renderer::keep_frame(Run run) {
  if (DrawnRun* drawn_run = parts_->drawn_run(run)) drawn_run->keep_frame();
}

void Renderer::set_glide(double share, Run run) {
  if (DrawnRun* drawn_run = parts_->drawn_run(run)) drawn_run->set_glide(share);
}

void Renderer::set_direction(const Settings& settings) { parts_->sign = sign_of_time(settings); }

void Renderer::remove_twin() { parts_->drawn_runs.resize(1); }

void Renderer::restart() {
  for (DrawnRun& drawn_run : parts_->drawn_runs) drawn_run.forget_tracks();
  parts_->starlight.forget_exposure();
  parts_->canvas.forget_globes();
  parts_->speeds.reset();
}

void Renderer::show(const Frame& frame, Run run) {
  if (DrawnRun* drawn_run = parts_->drawn_run(run)) drawn_run->show(frame, parts_->interop);
}

void Renderer::show(const State& state, Run run) {
  if (DrawnRun* drawn_run = parts_->drawn_run(run)) drawn_run->show(state);
}

void Renderer::draw(const Camera& camera, const Style& style, const Viewport& viewport,
                    const Marks& marks, std::optional<double> seconds) {
  if (viewport.width <= 0 || viewport.height <= 0) return;
  Parts& parts = *parts_;
  const DrawnRun& run = parts.drawn_runs.front();
  const std::optional<Sight> sight = sight_of(run, style, camera.pole);
  parts.sky = {};
  if (!sight) return draw_from_outside(camera, style, viewport, marks, seconds);

  const PictureSize size{viewport.width, viewport.height};
  Area& sky = parts.sky = clear_of_panels(size, style.insets);
  const double right = sky.right();
  sky.left = std::round(sky.left + sky.width / 2);
  sky.width = right - sky.left;
  Style beside = style;
  beside.insets.right = size.width - sky.left;
  Marks joined = marks;
  if (const auto line = line_of_sight(*sight, run, camera.radius)) joined.lines.push_back(*line);
  draw_from_outside(camera, beside, viewport, joined, seconds);

  // The sky also fills what panels leave free above, below and beside its area.
  clip_to(viewport, static_cast<int>(sky.left), size.width - static_cast<int>(sky.left));
  draw_sky({parts.canvas, style, size}, *sight, run, parts.palettes.front(), sky, parts.sky_labels);
  parts.canvas.draw(parts.canvas.take(), size);
  glDisable(GL_SCISSOR_TEST);
}

void Renderer::draw_from_outside(const Camera& camera, const Style& style, const Viewport& viewport,
                                 const Marks& marks, std::optional<double> seconds) {
  Parts& parts = *parts_;
  const PictureSize size{viewport.width, viewport.height};
  const double adaptation = seconds ? 1 - std::exp(-*seconds / adaptation_seconds) : 1;
  for (std::size_t run = 0; run < parts.drawn_runs.size(); ++run) {
    std::vector<std::size_t> marked = warned_in(marks, run);
    if (marks.selected) marked.push_back(*marks.selected);
    for (const Figure& figure : figures_in(marks, run)) {
      for (const auto& body : {figure.anchor.body, figure.anchor.toward}) {
        if (body) marked.push_back(*body);
      }
    }
    parts.drawn_runs[run].watch(camera, std::move(marked));
  }
  parts.last_style = style;
  parts.choose_colours(style, adaptation);
  parts.lay_out(camera, style, size);

  glDisable(GL_DEPTH_TEST);
  glDisable(GL_CULL_FACE);
  glDisable(GL_BLEND);
  glBlendEquation(GL_FUNC_ADD);
  clip_to(viewport, 0, viewport.width);
  glClearColor(night_sky[0], night_sky[1], night_sky[2], 1);
  glClear(GL_COLOR_BUFFER_BIT);
  glDisable(GL_SCISSOR_TEST);
  for (const Pane& pane : parts.panes) parts.draw_stars(pane, style, viewport, adaptation);

  glViewport(viewport.x, viewport.y, viewport.width, viewport.height);
  const Sheet sheet{parts.canvas, style, size};
  const Pane& first = parts.panes.front();
  std::vector<Area> captions =
      draw_captions(sheet, {parts.drawn_runs.front(), parts.palettes.front(), camera, first.lens},
                    clear_of_panels(size, style.insets), first.runs.size() == 2);
  parts.heading = captions.empty() ? Area{} : captions.front();
  for (std::size_t run = 0; parts.panes.size() == 2 && run < 2; ++run) {
    captions.push_back(draw_run_name(sheet, parts.panes[run].lens.area(), run, parts.drawn_runs));
  }
  const Canvas::Shapes on_top = parts.canvas.take();
  for (const Pane& pane : parts.panes) {
    parts.draw_overlay(pane, sheet, camera, marks, captions);
    clip_to(viewport, pane.left, pane.width);
    parts.canvas.draw(parts.canvas.take(), size);
  }
  glDisable(GL_SCISSOR_TEST);
  parts.canvas.draw(on_top, size);
  parts.canvas.tidy();
}

Camera Renderer::camera_for(const View& view) {
  Camera camera = camera_from(view);
  if (view.radius > 0) return camera;
  Style style;
  adopt(view, style);
  fit(camera, style);
  return camera;
}

void Renderer::fit(Camera& camera, const Style& style) {
  DrawnRun& drawn_run = parts_->drawn_runs.front();
  drawn_run.watch(camera);
  fit_camera(camera, drawn_run, {drawn_run.appearance(), style});
}

void Renderer::release(Camera& camera) {
  DrawnRun& drawn_run = parts_->drawn_runs.front();
  drawn_run.watch(camera);
  const Axes seen = Lens(camera, drawn_run.anchor(camera), {}).axes();
  camera.follow.reset();
  camera.follow_centre_of_mass = false;
  camera.corotate.reset();
  const Axes anchor = drawn_run.anchor(camera);
  const Vec3 right = anchor.local_direction(seen.x);
  camera.centre = anchor.local(seen.origin);
  camera.azimuth = std::atan2(right.y, right.x) * 180 / std::numbers::pi;
}

const Lens& Renderer::lens(Pixel near) const { return parts_->pane_at(near).lens; }

std::vector<std::size_t> Renderer::planets() const {
  std::vector<std::size_t> indices;
  for (const Planet& planet : parts_->drawn_runs.front().appearance().planets) {
    indices.push_back(planet.index);
  }
  return indices;
}

const Area& Renderer::sky() const { return parts_->sky; }

const Area& Renderer::heading() const { return parts_->heading; }

std::optional<std::size_t> Renderer::body_at(Pixel click, double reach) {
  const Pane& pane = parts_->pane_at(click);
  std::optional<Hit> best;
  for (const std::size_t run : pane.runs) {
    if (run >= parts_->drawn_runs.size()) continue;
    const DrawnRun& drawn_run = parts_->drawn_runs[run];
    const auto hit = nearest_body(drawn_run, {drawn_run.appearance(), parts_->last_style},
                                  pane.lens, click, reach);
    if (hit && (!best || hit->distance < best->distance)) best = hit;
  }
  return best ? std::optional(best->index) : std::nullopt;
}

Feed Renderer::feed() const { return parts_->drawn_runs.front().vertices().feed(); }

void Renderer::allow_interop(bool allow) { parts_->interop = allow; }

}  // namespace orrery
