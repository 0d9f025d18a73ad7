// The panel's tab of the method and the forces.

#include <fmt/core.h>

#include "app/teaching/experiments/twin.hpp"
#include "app/teaching/live/wording.hpp"
#include "app/window/actions.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/widgets/theme.hpp"
#include "sim/devices/hardware.hpp"
#include "sim/model/capabilities.hpp"

namespace orrery::window {
namespace {

std::vector<Choice> choices_of(const SettingRow& row, const Settings& settings) {
  std::vector<Choice> choices;
  for (const std::string_view value : row.choices) {
    Choice& choice = choices.emplace_back(Choice{std::string(value)});
    dim_if_refused(choice, settings, std::string(row.key), choice.text);
  }
  return choices;
}

/// What stands after a setting's value in place of its unit: what it comes to.
std::string gloss(const UiContext& ui, const std::string& key) {
  const Settings& settings = ui.run.settings;
  if (key == "remove-beyond" && settings.remove_beyond == 0) return translatable("never");
  if (key == "threads" && settings.threads == 0) return "every core";
  if (key != "dt" || settings.units == Units::nbody) return {};
  const std::string span = "= " + ui.quantity(settings.dt, Quantity::time, 3);
  return ui.shown.analysis.units == ShownUnits::si ? "s " + span : span;
}

void draw_forces(const UiContext& ui) {
  const Settings& settings = ui.run.settings;
  heading("Forces");
  draw_force_controls(ui);
  setting_control(ui, "Solver", "solver");
  if (settings.solver == SolverKind::tree) {
    setting_control(ui, "Opening θ", "theta");
  } else if (settings.solver == SolverKind::direct) {
    setting_control(ui, "Kernel", "kernel");
  }
  if (settings.device == DeviceKind::cpu && !ui.facts.page)
    setting_control(ui, "Threads", "threads");
  setting_control(ui, "Collisions", "collisions");
  if (settings.collisions == Collisions::merge && ui.bodies().radius.empty()) {
    note("These bodies have no radii, so none will touch. The inspector can give one a radius.");
  }
  setting_control(ui, "Remove at", "remove-beyond");
  setting_control(ui, "Stop on", "stop-on");
  if (settings.solver == SolverKind::tree) {
    exhibit_checkbox(ui, {"Show the tree's cells", "The largest cells of the octree."},
                     Exhibit::tree_cells);
  }
  exhibit_checkbox(
      ui,
      {"Measure the force error",
       "Holds the forces on a sample of bodies against a direct sum in higher precision."},
      Exhibit::force_error);
}

}  // namespace

void dim_if_refused(Choice& choice, const Settings& settings, const std::string& key,
                    const std::string& value) {
  const Settings trial = reconciled(settings, with_needs_of_gpu({{key, value}}));
  const auto refusal =
      refusal_of(trial, {.softened = settings.softening > 0, .webgpu = is_on_webgpu(trial)});
  if (!refusal) return;
  choice.help = live::in_panel_words(refusal->message);
  choice.dimmed = true;
}

void setting_control(const UiContext& ui, const std::string& text, const std::string& key) {
  const SettingRow& row = setting_row(key);
  const Label label{text, std::string(row.help)};
  const std::string current = row.get(ui.run.settings);
  ui.controls.row(label);
  if (row.type != SettingRow::Type::choice) {
    const auto change = [&](const auto& typed) {
      if (typed) change_setting(ui, key, fmt::format("{}", *typed));
    };
    const std::string unit = gloss(ui, key);
    if (row.type == SettingRow::Type::text) {
      change(ui.controls.field(label, current, unit));
    } else if (row.type == SettingRow::Type::integer) {
      change(ui.controls.integer(label, parse_integer(key, current), row.range, unit));
    } else {
      const Dimension dimension = key == "dt"              ? dimension::time
                                  : key == "remove-beyond" ? dimension::length
                                                           : dimension::none;
      change(ui.controls.quantity_text(label, parse_number(key, current), dimension,
                                       ui.run.settings.units, {}, unit));
    }
    return;
  }
  const std::vector<Choice> choices = choices_of(row, ui.run.settings);
  const auto chosen = choices.size() == 2
                          ? ui.controls.segments(label, choices, current == choices[0].text ? 0 : 1)
                          : ui.controls.menu(label, choices, current);
  if (chosen) change_setting(ui, key, choices[*chosen].text);
}

void force_error_facts(const UiContext& ui) {
  const std::optional<ForceError>& error = ui.run.force_error;
  heading("Force error");
  fact("Median", error ? fmt::format("{:.1e}", error->median) : "–");
  fact("99th percentile", error ? fmt::format("{:.1e}", error->percentile_99) : "–");
}

void draw_run_tab(const UiContext& ui) {
  if (ui.run.replaying) {
    note(
        "This is a recording, with the settings that it was made with. \"Continue from here\" "
        "turns the present frame into a live run.");
  }
  const Disabled in_a_replay(!ui.live());
  heading("Steps");
  setting_control(ui, "Integrator", "integrator");
  setting_control(ui, "Time step", "dt");
  if (integrator_of(ui.run.settings).adaptive) {
    note(tr("{0} chooses its own steps.", {ui.run.settings.integrator}));
  }
  if (integrator_row(ui.run.settings.integrator).with_levels != nullptr &&
      ui.run.settings.solver != SolverKind::mesh) {
    setting_control(ui, "Halvings", "levels");
  }
  if (integrator_of(ui.run.settings).block_steps) {
    note("That step is the longest: each body halves it as it needs.");
    setting_control(ui, "Accuracy η", "eta");
  }
  if (integrator_of(ui.run.settings).neighbour_scheme)
    setting_control(ui, "Neighbours", "neighbours");
  setting_control(ui, "Direction", "direction");
  draw_forces(ui);
  if (!gpu_survey().usable()) {
    ImGui::Spacing();
    note(tr("The GPU is off: {0}", {gpu_survey().why_none}));
  }
}

}  // namespace orrery::window
