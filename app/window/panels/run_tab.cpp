#include <fmt/core.h>

#include "app/window/actions.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/widgets/theme.hpp"
#include "sim/devices/hardware.hpp"

namespace orrery::window {
namespace {

void draw_kernel_menu(const UiContext& ui) {
  const Settings& settings = ui.run.settings;
  const bool gpu = settings.device == DeviceKind::gpu;
  const std::vector<Choice> choices{
      {"tuned", "The fastest code for this device."},
      {"tiled", "GPU only: the textbook kernel, with tiles in shared memory.", gpu},
      {"global", "GPU only: every thread reads every body from global memory.", gpu},
      {"serial", "CPU only: the plain double loop on one thread.", !gpu}};
  const Label label{"Kernel", std::string(setting_row("kernel").help)};
  const auto chosen =
      ui.controls.menu(ui.controls.row(label), choices, setting_text(settings, "kernel"));
  if (chosen) change_setting(ui, "kernel", choices[*chosen].text);
}

/// What stands after a setting's value: its unit, or what it comes to.
std::string gloss(const UiContext& ui, const std::string& key) {
  const Settings& settings = ui.run.settings;
  if (key == "remove-beyond") {
    return settings.remove_beyond > 0 ? std::string(unit_system(settings.units).length) : "never";
  }
  if (key == "threads" && settings.threads == 0) return "every core";
  if (key != "dt" || settings.units == Units::nbody) return {};
  return "= " + ui.quantity(settings.dt, Quantity::time, 3);
}

void draw_forces(const UiContext& ui) {
  const Settings& settings = ui.run.settings;
  heading("Forces");
  draw_force_controls(ui);
  setting_control(ui, "Solver", "solver");
  if (settings.solver == SolverKind::tree) {
    setting_control(ui, "Opening θ", "theta");
  } else {
    draw_kernel_menu(ui);
  }
  if (settings.device == DeviceKind::cpu) setting_control(ui, "Threads", "threads");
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
  exhibit_checkbox(ui,
                   {"Measure the force error",
                    "Holds the forces on a sample of bodies against a direct sum in long double."},
                   Exhibit::force_error);
}

}  // namespace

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
      change(ui.controls.field(label, fmt::format("{:.6g}", parse_number(key, current)), unit));
    }
    return;
  }
  std::vector<Choice> choices;
  choices.reserve(row.choices.size());
  for (const std::string_view choice : row.choices) choices.push_back({std::string(choice)});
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
    note(ui.run.settings.integrator + " chooses its own steps.");
  }
  if (integrator_row(ui.run.settings.integrator).with_levels != nullptr) {
    setting_control(ui, "Halvings", "levels");
  }
  if (integrator_of(ui.run.settings).block_steps) {
    note("That step is the longest: each body halves it as it needs.");
    setting_control(ui, "Accuracy η", "eta");
  }
  if (integrator_of(ui.run.settings).own_sum) setting_control(ui, "Neighbours", "neighbours");
  setting_control(ui, "Direction", "direction");
  draw_forces(ui);
  if (!gpu_survey().usable()) {
    ImGui::Spacing();
    note("The GPU is off: " + gpu_survey().why_none);
  }
}

}  // namespace orrery::window
