#include "app/window/panels/panels.hpp"

namespace orrery::window {
namespace {

void draw_histogram_range(const Desk& desk) {
  Controls& controls = desk.controls;
  auto& [from, to] = desk.shown.histogram_range;
  const std::string_view unit = unit_system(desk.run.settings.units).length;
  const Label lowest{"From", "The smallest semi-major axis counted."};
  const Label highest{"To", "The largest semi-major axis counted."};
  from = controls.number(controls.row(lowest), from, {0, 0.999 * to}, unit).value_or(from);
  to = controls
           .number(controls.row(highest), to, {std::max(1.001 * from, positive.lowest), 1e30}, unit)
           .value_or(to);
}

}  // namespace

bool exhibit_checkbox(const Desk& desk, const Label& label, Exhibit exhibit) {
  bool on = desk.shown.shows(exhibit);
  const bool changed = desk.controls.checkbox(label, on);
  desk.shown.show(exhibit, on);
  return changed && on;
}

void draw_plots_tab(const Desk& desk) {
  heading("Conservation");
  exhibit_checkbox(
      desk, {"Energy", "The relative error of the total energy, with what mergers have lost."},
      Exhibit::energy);
  exhibit_checkbox(desk, {"Momentum", "The change in total momentum, over Σ m|v|."},
                   Exhibit::momentum);
  exhibit_checkbox(
      desk,
      {"Angular momentum", "The change in angular momentum about the origin, over Σ m|r||v|."},
      Exhibit::angular_momentum);
  exhibit_checkbox(desk, {"Virial ratio", "2T / |W|, which is 1 for a system in equilibrium."},
                   Exhibit::virial_ratio);

  heading("Orbits");
  exhibit_checkbox(desk,
                   {"Semi-major axes", "A live histogram of the orbits about the heaviest body."},
                   Exhibit::histogram);
  if (desk.shown.shows(Exhibit::histogram)) draw_histogram_range(desk);

  heading("Experiments");
  exhibit_checkbox(desk, {"Time per step against N", "A benchmark of this machine's CPU and GPU."},
                   Exhibit::benchmark);
  const bool order =
      exhibit_checkbox(desk,
                       {"Order of convergence",
                        "Each integrator's error on one Kepler orbit, against the time step."},
                       Exhibit::convergence);
  const bool cost = exhibit_checkbox(
      desk, {"The cost of accuracy", "The same errors against the number of force evaluations."},
      Exhibit::cost);
  if (order || cost) desk.send(live::MeasureConvergence{});
  exhibit_checkbox(desk,
                   {"Rounding inspector",
                    "One real a·b + c from the force sum, bit by bit, under each rounding."},
                   Exhibit::rounding_inspector);
}

}  // namespace orrery::window
