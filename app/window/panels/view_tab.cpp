#include <fmt/core.h>

#include <algorithm>

#include "app/window/actions.hpp"
#include "app/window/languages.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/widgets/theme.hpp"

namespace orrery::window {
namespace {

void draw_camera(const UiContext& ui) {
  Controls& controls = ui.controls;
  Camera& camera = ui.shown.camera;
  if (controls.button({"Fit", "Frames nearly all visible bodies (F)."}, 0.2F))
    ui.ask(WindowAction::fit_view);
  ImGui::SameLine();
  if (controls.button({"Centre of mass", "Keeps it in the middle (C)."}, 0.55F,
                      camera.follow_centre_of_mass)) {
    if (camera.follow_centre_of_mass) {
      ui.ask(WindowAction::stop_following);
    } else {
      camera.centre_on(std::nullopt);
    }
  }
  ImGui::SameLine();
  if (controls.button({"Scene's view", "Goes back to the view that the scene came with."}, 1)) {
    ui.ask(ui.run.scene->view);
  }
  if (!camera.follow && !camera.corotate) return;
  ImGui::AlignTextToFramePadding();
  const auto name = [&](std::size_t body) { return body_label(ui.bodies(), body); };
  const std::string text = camera.corotate ? tr("Turning with {0}", {name((*camera.corotate)[1])})
                                           : tr("Following {0}", {name(*camera.follow)});
  show_quiet(text);
  flush_right(em(4));
  if (controls.button({"Let go", "The camera stays where it is."}, 1))
    ui.ask(WindowAction::stop_following);
}

/// A length of a box, which is 0 at the slider's left end.
void draw_box_slider(const UiContext& ui, const Label& label, double& length,
                     const std::string& text) {
  const Range range{ui.run.settings.box / 200, ui.run.settings.box / 2};
  if (ui.controls.slider(ui.controls.row(label), length, range, text, true) &&
      length < 1.01 * range.lowest)
    length = 0;
}

void draw_box_view(const UiContext& ui) {
  BoxView& box = ui.shown.camera.box;
  heading("The box");
  const Label size{"Size", "Comoving, the box keeps its size while the universe grows."};
  if (const auto chosen = ui.controls.segments(
          ui.controls.row(size), {{translatable("comoving")}, {translatable("expanding")}},
          box.expanding ? 1 : 0)) {
    box.expanding = *chosen == 1;
  }
  const auto length = [&](double value) { return ui.quantity(value, Quantity::length, 2); };
  draw_box_slider(ui,
                  {"Slice", "Shows only a layer of the box, so thick; all of it at the left end."},
                  box.slice, box.slice > 0 ? length(box.slice) : tr("the whole box"));
  draw_box_slider(
      ui, {"Flight", "Flies through the box, or moves its slice. Drag the picture to steer."},
      box.flight, box.flight > 0 ? tr("{0} a second", {length(box.flight)}) : tr("no flight"));
}

void draw_overlay_choices(const UiContext& ui) {
  // In the order of the enumerators.
  const std::array<Label, overlay_names.size()> labels{{
      {"Orbits", "The conic that each would follow alone with its primary; for one, the foci."},
      {"Equal areas", "Twelve sectors that are swept in equal times."},
      {"Barycentre", "Of all the bodies, or of the one that you click and its primary."},
      {"Forces", "Newton's pull on each, all to one scale."},
      {"Speeds", "Relative to the primary, beside the speed that would escape from it."},
      {"Lagrange points", "Of the body that you click, or the heaviest planet, and its primary."},
      {"Potential",
       "Contours of that pair's effective potential, in the frame that turns with it."},
      {"Hill spheres", "Within which a body can keep a moon."},
      {"Roche limits", "Within which tides would tear a fluid body apart. It needs radii."},
      {"Tides",
       "The ocean of the body that you click, and the pull on it, much enlarged. Zoom in on it."},
  }};
  heading("Overlays");
  std::set<Overlay>& overlays = ui.shown.analysis.overlays;
  for (std::size_t k = 0; k < labels.size(); ++k) {
    if (k % 2 == 1) ImGui::SameLine(panel_em(9.3F));
    const auto overlay = static_cast<Overlay>(k);
    bool on = overlays.contains(overlay);
    if (ui.controls.checkbox(labels.at(k), on, k % 2 == 0 ? 9.3F : 0) &&
        overlays.erase(overlay) == 0)
      overlays.insert(overlay);
  }
}

void draw_units_and_plane(const UiContext& ui) {
  if (ui.run.settings.units == Units::nbody) return;
  Controls& controls = ui.controls;
  units_control(ui);
  Vec3& pole = ui.shown.camera.pole;
  if (!ui.run.scene->epoch) return;  // which tells that the axes are the ICRF's
  if (const auto chosen = controls.segments(
          controls.row({"Plane", "From which the camera's height and inclinations are measured."}),
          {{translatable("ecliptic")}, {translatable("equator")}},
          pole == ecliptic_pole ? 0
          : pole == z_axis      ? 1
                                : 2)) {
    pole = *chosen == 0 ? ecliptic_pole : z_axis;
  }
}

void draw_trail_slider(const UiContext& ui) {
  const View& view = ui.run.scene->view;
  const double usual = view.trail > 0   ? view.trail
                       : view.speed > 0 ? 3 * view.speed
                                        : 300 * ui.run.settings.dt;
  const Range range{usual / 20, usual * 20};
  double& trail = ui.shown.style.trail;
  const Label label{"Trails", "The simulated time that a trail spans; none at the left end."};
  if (ui.controls.slider(ui.controls.row(label), trail, range,
                         trail > 0 ? ui.quantity(trail, Quantity::time, 3) : tr("no trails"),
                         true) &&
      trail < 1.01 * range.lowest) {
    trail = 0;
  }
}

void draw_picture(const UiContext& ui) {
  Controls& controls = ui.controls;
  Style& style = ui.shown.style;
  heading("Picture");
  std::vector<Choice> colourings{
      {translatable("component")}, {translatable("speed")}, {translatable("mass")}};
  if (ui.run.settings.box > 0) colourings.push_back({translatable("density")});
  if (const auto chosen =
          controls.segments(controls.row({"Colour by", "What a body's colour tells."}), colourings,
                            static_cast<std::size_t>(style.colour_by))) {
    style.colour_by = static_cast<ColourBy>(*chosen);
  }
  controls.slider(controls.row({"Exposure", "Stops above or below the automatic exposure."}),
                  style.exposure, {-4, 4}, fmt::format("{:+.1f}", style.exposure));
  controls.slider(controls.row({"Glow", "The bloom around bright regions."}), style.glow, {0, 2},
                  fmt::format("{:.2f}", style.glow));
  controls.slider(controls.row({"Star size", "Times the automatic size."}), style.star_size,
                  {0.25, 4}, fmt::format("{:.2f}", style.star_size), true);
  draw_trail_slider(ui);
  if (style.trail > 0) {
    body_menu(ui, {"Relative to", "Trails and arrows show the motion as this body sees it."},
              "fixed space", ui.shown.camera.trails_about);
  }
  draw_units_and_plane(ui);
  controls.checkbox({"Names", "Of the bodies that have one."}, style.names, 6.2F);
  ImGui::SameLine(panel_em(6.2F));
  controls.checkbox({"Arrows", "Velocities, in scenes of few bodies."}, style.arrows, 6.2F);
  ImGui::SameLine(panel_em(12.4F));
  controls.checkbox({"Legend", "What the colours mean."}, style.legend);
  controls.checkbox({"Clock", "Simulated time."}, style.clock, 6.2F);
  ImGui::SameLine(panel_em(6.2F));
  controls.checkbox({"Scale bar", "A length at the depth of the view's centre."}, style.scale_bar);
}

void draw_language_menu(const UiContext& ui) {
  std::vector<Choice> choices;
  for (const auto& one : built_in_languages()) choices.push_back({one->name, "", true, one->code});
  const Label label{
      "Language", "All but English are machine translations. Errors and warnings stay in English."};
  if (const auto chosen = ui.controls.menu(ui.controls.row(label), choices, language()->name))
    ui.ask(UseLanguage{built_in_languages()[*chosen]});
  if (const std::string credits = translator_credits(); !credits.empty()) note(credits);
}

void draw_display(const UiContext& ui) {
  Controls& controls = ui.controls;
  Presentation& shown = ui.shown;
  heading("Display");
  draw_language_menu(ui);
  // Buttons, because a slider would move under the mouse that drags it.
  const Label size{"Text size", "Of all text and controls (Ctrl − and Ctrl +)."};
  if (const auto chosen =
          controls.segments(controls.row(size),
                            {{translatable("smaller")},
                             {fmt::format("{:.0f}%", 100 * shown.scale), "Back to 100%."},
                             {translatable("larger")}},
                            3)) {
    const double wanted = *chosen == 1 ? 1 : shown.scale + (*chosen == 0 ? -0.1 : 0.1);
    shown.scale = std::clamp(wanted, interface_scales.lowest, interface_scales.highest);
  }
  controls.checkbox({"Projector mode", "Large text and high contrast (F2)."}, shown.projector,
                    9.3F);
  ImGui::SameLine(panel_em(9.3F));
  controls.checkbox({"Full screen", "On the screen that the window is on (F11)."},
                    shown.full_screen);
  if (ui.facts.page || ui.run.settings.device != DeviceKind::gpu) return;
  controls.checkbox({"CUDA-GL interop",
                     "Positions go from CUDA to OpenGL without leaving the GPU, where the driver "
                     "allows it. Otherwise they are copied through the host."},
                    shown.interop);
  if (shown.interop && ui.facts.feed.path == Feed::Path::host_copy) note(ui.facts.feed.advice);
}

}  // namespace

void units_control(const UiContext& ui) {
  if (ui.run.settings.units == Units::nbody) return;
  ShownUnits& units = ui.shown.analysis.units;
  const Label label{"Units",
                    "Of readings, plots and fields. A number that you type is in the unit that its "
                    "field shows, unless you type another after it."};
  if (const auto chosen = ui.controls.segments(
          ui.controls.row(label), {{translatable("usual")}, {"km"}, {"au"}, {"pc"}, {"SI"}},
          static_cast<std::size_t>(units))) {
    units = static_cast<ShownUnits>(*chosen);
  }
}

void body_menu(const UiContext& ui, const Label& label, const std::string& nobody,
               std::optional<std::size_t>& body) {
  const State& state = ui.bodies();
  std::vector<std::size_t> bodies = ui.facts.planets;
  if (ui.shown.selected) bodies.push_back(*ui.shown.selected);
  std::erase_if(bodies, [&](std::size_t one) { return one >= state.size(); });
  std::sort(bodies.begin(), bodies.end());
  bodies.erase(std::unique(bodies.begin(), bodies.end()), bodies.end());
  std::vector<Choice> choices{{nobody}};
  for (const std::size_t one : bodies) choices.push_back({body_label(state, one)});
  const std::string current = body && *body < state.size() ? body_label(state, *body) : nobody;
  if (const auto chosen = ui.controls.menu(ui.controls.row(label), choices, current)) {
    body = *chosen == 0 ? std::nullopt : std::optional(bodies[*chosen - 1]);
  }
}

void draw_view_tab(const UiContext& ui) {
  heading("Camera");
  draw_camera(ui);
  ui.run.settings.box > 0 ? draw_box_view(ui) : draw_overlay_choices(ui);
  draw_picture(ui);
  draw_display(ui);
}

}  // namespace orrery::window
