#include <fmt/core.h>

#include "app/teaching/live/starting_values.hpp"
#include "app/window/actions.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/panels/sweep_panel.hpp"
#include "app/window/widgets/theme.hpp"
#include "sim/devices/hardware.hpp"

namespace orrery::window {
namespace {

/// A row of a setting's values, each of which forks a twin; the run's own is greyed out.
void fork_by_choice(const UiContext& ui, const std::string& text, const std::string& key,
                    bool as_menu = false) {
  const std::string own = setting_text(ui.run.settings, key);
  std::vector<Choice> choices;
  std::string forked;
  std::size_t lit = SIZE_MAX;
  const Overrides& change = ui.run.runs.back().change;
  for (const std::string_view value : setting_row(key).choices) {
    if (value == "auto") continue;
    if (change.contains(key) && change.at(key) == value) {
      lit = choices.size();
      forked = value;
    }
    choices.push_back(
        {std::string(value), "", value != own && (value != "gpu" || gpu_survey().usable())});
  }
  const Label label{"Twin " + key, "Forks a twin with another value of this setting."};
  ui.controls.row({text, label.help});
  const auto chosen = as_menu ? ui.controls.menu(label, choices, forked)
                              : ui.controls.segments(label, choices, lit);
  if (chosen) fork_twin(ui, {{key, choices[*chosen].text}});
}

void fork_by_force(const UiContext& ui) {
  const Settings& settings = ui.run.settings;
  std::vector<Choice> choices;
  for (const ForceRow& row : force_rows()) {
    choices.push_back({tr(has_force(settings, row) ? "without {0}" : "with {0}", {row.name}),
                       sentence(row.summary)});
  }
  const Label label{"Twin forces", "Forks a twin with one force more or less."};
  ui.controls.row({"Forces", label.help});
  const live::RunPicture& twin = ui.run.runs.back();
  const auto chosen =
      ui.controls.menu(label, choices, twin.change.contains("with") ? twin.label : "");
  if (!chosen) return;
  const ForceRow& row = force_rows()[*chosen];
  std::vector<Force> forces = settings.forces;
  if (std::erase_if(forces, [&](const Force& force) { return force.kind == row.name; }) > 0) {
    return fork_twin(ui, {{"with", forces_text(forces)}});
  }
  forces = {live::starting_force(row, *ui.run.readings->state, settings)};
  fork_twin(ui, {{"with", "+" + forces_text(forces)}});
}

void fork_by_universe(const UiContext& ui) {
  const Label label{"Twin matter",
                    "Forks a twin with the same ripples in another universe, in which matter has "
                    "this share and dark energy the rest. The two keep to the same redshift."};
  ui.controls.row({"Matter", label.help});
  constexpr std::array shares{0.05, 0.3, 0.6, 1.0};
  std::vector<Choice> choices;
  choices.reserve(shares.size());
  for (const double share : shares) choices.push_back({fmt::format("{:g}%", 100 * share)});
  const auto chosen = ui.controls.segments(label, choices, SIZE_MAX);
  if (!chosen) return;
  fork_twin(ui, {{"cosmology", fmt::format("omega_m={}", shares.at(*chosen))}});
  ui.shown.style.twin_layout = TwinLayout::side_by_side;
}

void fork_by_number(const UiContext& ui) {
  Controls& controls = ui.controls;
  const Label step{"Twin dt", "Forks a twin with another time step."};
  controls.row({"Time step", step.help});
  if (const auto chosen =
          controls.segments(step, {{"÷ 10"}, {"÷ 2"}, {"× 2"}, {"× 10"}}, SIZE_MAX)) {
    constexpr double factors[] = {0.1, 0.5, 2, 10};
    fork_twin(ui, {{"dt", fmt::format("{:.15g}", ui.run.settings.dt * factors[*chosen])}});
  }
  double& nudge = ui.shown.nudge;
  const Label label{"Nudge",
                    "Moves the twin's first body along x by this much, and at least by one bit."};
  controls.row(label);
  ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x - panel_em(4.4F));
  nudge = controls.quantity(label, nudge, positive, dimension::length, ui.run.settings.units)
              .value_or(nudge);
  ImGui::SameLine();
  if (controls.button({"Fork", label.help}, 1))
    fork_twin(ui, {{"nudge", fmt::format("{}", nudge)}});
}

void draw_verdict(const UiContext& ui, const TwinComparison& twin) {
  {
    const UsingFace large(Face::large_bold);
    note(twin.identical ? "identical, bit for bit"
                        : tr("{0} apart", {ui.quantity(twin.separation, Quantity::length, 2)}),
         twin.identical ? colour::green : colour::amber);
  }
  if (!twin.first_differing_step) return;
  const std::string since = tr("since step {0}", {tr_number(*twin.first_differing_step)});
  const float width = text_size(since).x;
  if (ImGui::GetItemRectSize().x + width + em(0.5F) < ImGui::GetContentRegionAvail().x) {
    flush_right(width);
    ImGui::AlignTextToFramePadding();
  }
  show_quiet(since);
}

void draw_hash(const UiContext& ui, std::size_t run, const std::string& hash) {
  const std::string name = run_name(ui.run, ui.shown, run);
  show_text(name, curve_colour(run));
  const float name_width = ImGui::GetItemRectSize().x;
  const UsingFace mono(Face::mono);
  const float width = text_size(hash).x;
  if (name_width + width + em(0.5F) < ImGui::GetContentRegionAvail().x) flush_right(width);
  show_text(hash);
}

}  // namespace

void draw_twin_tab(const UiContext& ui) {
  const Disabled in_a_replay(!ui.live());
  note("Fork the present state with one thing changed. Both runs then go on in step.");
  fork_by_choice(ui, "Device", "device");
  fork_by_choice(ui, "Precision", "precision");
  fork_by_choice(ui, "Rounding", "rounding");
  fork_by_choice(ui, "Solver", "solver");
  fork_by_choice(ui, "Integrator", "integrator", true);
  ui.run.settings.box > 0 ? fork_by_universe(ui) : fork_by_force(ui);
  fork_by_number(ui);
  if (ui.run.runs.size() < 2) return draw_sweep_controls(ui);

  heading("The two runs");
  TwinLayout& layout = ui.shown.style.twin_layout;
  const Label label{"Layout", "Overlaid, their two colours add up to white until they part."};
  if (const auto chosen = ui.controls.segments(ui.controls.row(label),
                                               {{translatable("overlaid")}, {"side by side"}},
                                               static_cast<std::size_t>(layout))) {
    layout = static_cast<TwinLayout>(*chosen);
  }
  exhibit_checkbox(
      ui, {"Plot their separation", "The root mean square distance between a body's two copies."},
      Exhibit::separation);
  if (ui.controls.button({"Remove the twin", "The original goes on alone (T)."}, 1))
    ui.send(live::Fork{});
  if (ui.run.settings.rounding == Rounding::fast && ui.run.runs.back().change.contains("device")) {
    note("Only with fused, separate or truncated rounding do CPU and GPU promise the same bits.",
         colour::amber);
  }
}

void draw_twin_verdicts(const UiContext& ui) {
  const std::vector<TwinComparison>& twins = ui.run.readings->twins;
  if (twins.size() + 1 != ui.run.runs.size()) return heading("Comparing…");
  if (twins.size() == 1) draw_verdict(ui, twins.front());
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {em(0.4F), std::round(em(0.15F))});
  draw_hash(ui, 0, twins.front().original_hash);
  for (std::size_t i = 0; i < twins.size(); ++i) {
    draw_hash(ui, i + 1, twins[i].twin_hash);
    if (twins.size() > 1 && twins[i].identical) note("identical, bit for bit", colour::green);
  }
  ImGui::PopStyleVar();
  ImGui::Spacing();
}

}  // namespace orrery::window
