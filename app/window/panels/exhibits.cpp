#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "app/window/actions.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/widgets/plot.hpp"
#include "app/window/widgets/theme.hpp"

namespace orrery::window {
namespace {

/// Against simulated time, in the unit that the clock shows, with the marks of changes.
class TimePlot {
 public:
  TimePlot(const Desk& desk, PlotAxis y) : desk_(desk) {
    const Units units = desk.run.settings.units;
    const double latest = std::max(std::abs(desk.run.timeline.last), desk.run.settings.dt);
    const Measure shown = measure(latest, Quantity::time, units);
    if (units != Units::nbody) factor_ = shown.value / latest;
    plot_ = {.x = {with_unit("time", units == Units::nbody ? "" : shown.unit)}, .y = std::move(y)};
    for (const live::History::Mark& mark : desk.run.history->marks) {
      plot_.marks.push_back({mark.time * factor_, mark.label});
    }
  }

  template <class Value, class Pick>
  void add(std::size_t run, const live::Series<Value>& series, Pick pick) {
    const std::size_t runs = desk_.run.runs.size();
    PlotSeries curve{runs > 1 ? run_name(desk_.run, desk_.shown, run) : "", curve_colour(run)};
    curve.points.reserve(series.samples().size());
    for (const auto& sample : series.samples())
      curve.points.push_back({sample.time * factor_, pick(sample.value)});
    plot_.series.push_back(std::move(curve));
  }

  Plot finished() { return std::move(plot_); }

 private:
  const Desk& desk_;
  double factor_ = 1;
  Plot plot_;
};

template <class Pick>
Plot conservation_plot(const Desk& desk, PlotAxis y, Pick pick) {
  TimePlot plot(desk, std::move(y));
  const std::vector<live::History::Track>& runs = desk.run.history->runs;
  for (std::size_t run = 0; run < runs.size(); ++run) plot.add(run, runs[run].conservation, pick);
  return plot.finished();
}

template <double ConservationErrors::*error>
Plot error_plot(const Desk& desk) {
  return conservation_plot(desk, {"relative error", true},
                           [](const live::Conservation& sample) { return sample.errors.*error; });
}

Plot virial_plot(const Desk& desk) {
  return conservation_plot(desk, {"2T / |W|", false, 1},
                           [](const live::Conservation& sample) { return sample.virial_ratio; });
}

Plot separation_plot(const Desk& desk) {
  TimePlot plot(desk,
                {with_unit("rms distance", unit_system(desk.run.settings.units).length), true});
  const std::vector<live::History::Track>& runs = desk.run.history->runs;
  for (std::size_t run = 1; run < runs.size(); ++run) {
    plot.add(run, runs[run].separation, [](double separation) { return separation; });
  }
  return plot.finished();
}

Plot histogram_plot(const Desk& desk) {
  const std::vector<double>& counts = desk.run.readings->histogram;
  const auto [from, to] = desk.shown.histogram_range;
  PlotSeries bars{.colour = colour::accent, .style = PlotSeries::Style::bars};
  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
    const double place = (static_cast<double>(bin) + 0.5) / static_cast<double>(counts.size());
    bars.points.push_back({from + place * (to - from), counts[bin]});
  }
  return {{with_unit("semi-major axis", unit_system(desk.run.settings.units).length)},
          {"bodies", false, 0},
          {bars}};
}

Plot benchmark_plot(const Desk& desk) {
  Plot plot{.x = {"bodies", true},
            .y = {"seconds per step", true},
            .when_empty = "Press Measure to time this machine"};
  for (const live::BenchmarkCurve& curve : desk.run.benchmark) {
    PlotSeries series{
        curve.label, curve_colour(plot.series.size()), {}, PlotSeries::Style::line_and_dots};
    for (const auto& point : curve.points)
      series.points.push_back({static_cast<double>(point.bodies), point.step_seconds});
    plot.series.push_back(std::move(series));
  }
  return plot;
}

void benchmark_button(const Desk& desk) {
  const bool busy = desk.run.benchmarking;
  if (!desk.controls.button(
          {busy ? "Stop" : "Measure", "Times whole steps at each N. The run waits meanwhile."}, 1,
          busy))
    return;
  if (busy) {
    desk.send(live::StopBenchmark{});
  } else {
    desk.send(live::Benchmark{desk.shown.benchmark_cases});
  }
}

Plot convergence_plot(const Desk& desk) {
  const bool by_cost = desk.shown.convergence_by_cost;
  Plot plot{.x = {by_cost ? "force evaluations" : "time step", true},
            .y = {"error after one orbit", true},
            .when_empty = "Measuring…"};
  if (!desk.run.convergence) return plot;
  for (const ConvergenceCurve& curve : *desk.run.convergence) {
    PlotSeries series{setting_text({.integrator = curve.integrator}, "integrator"),
                      curve_colour(plot.series.size()),
                      {},
                      PlotSeries::Style::line_and_dots};
    if (curve.order) series.label += fmt::format(": order {:.1f}", *curve.order);
    for (const ConvergencePoint& point : curve.points) {
      series.points.push_back(
          {by_cost ? static_cast<double>(point.force_evaluations) : point.dt, point.error});
    }
    plot.series.push_back(std::move(series));
  }
  return plot;
}

void convergence_button(const Desk& desk) {
  bool& by_cost = desk.shown.convergence_by_cost;
  if (desk.controls.button(
          {"By cost", "Plots against force evaluations in place of the time step."}, 1, by_cost)) {
    by_cost = !by_cost;
  }
}

struct PlotKind {
  Exhibit exhibit;
  const char* title;
  Plot (*make)(const Desk&);
  void (*button)(const Desk&) = nullptr;
};

constexpr std::array plot_kinds{
    PlotKind{Exhibit::separation, "Separation", separation_plot},
    PlotKind{Exhibit::benchmark, "Time per step", benchmark_plot, benchmark_button},
    PlotKind{Exhibit::convergence, "Convergence", convergence_plot, convergence_button},
    PlotKind{Exhibit::histogram, "Semi-major axes", histogram_plot},
    PlotKind{Exhibit::energy, "Energy", error_plot<&ConservationErrors::energy>},
    PlotKind{Exhibit::momentum, "Momentum", error_plot<&ConservationErrors::momentum>},
    PlotKind{Exhibit::angular_momentum, "Angular momentum",
             error_plot<&ConservationErrors::angular_momentum>},
    PlotKind{Exhibit::virial_ratio, "Virial ratio", virial_plot},
};

void draw_titled_plot(const Desk& desk, const PlotKind& kind, float height) {
  const float top = ImGui::GetCursorPosY();
  {
    const UsingFace bold(Face::bold);
    if (kind.button != nullptr) ImGui::AlignTextToFramePadding();
    ImGui::TextUnformatted(kind.title);
  }
  if (kind.button != nullptr) {
    flush_right(em(4.6F));
    kind.button(desk);
  }
  draw_plot(kind.make(desk),
            height - (ImGui::GetCursorPosY() - top) - ImGui::GetStyle().ItemSpacing.y);
}

}  // namespace

void draw_exhibits(const Desk& desk, Room& room) {
  const bool twins = desk.run.runs.size() > 1;
  const bool force_error = desk.shown.shows(Exhibit::force_error) && desk.live();
  std::vector<const PlotKind*> plots;
  for (const PlotKind& kind : plot_kinds) {
    if (desk.shown.shows(kind.exhibit) && (twins || kind.exhibit != Exhibit::separation))
      plots.push_back(&kind);
  }
  if (plots.empty() && !twins && !force_error && !desk.shown.selected) return;

  // Without the side panel the plots are the point, and have room to be larger.
  const float margin = std::round(em(0.5F));
  const float width = desk.shown.panel ? em(19) : std::clamp(0.33F * room.width(), em(19), em(30));
  const float tallest = room.height() - 2 * margin;
  const Card card("exhibits", {room.right - margin, room.top + margin}, {width, 0}, {1, 0},
                  tallest);
  room.right -= margin + width;

  if (desk.shown.selected) draw_body_inspector(desk);
  if (twins) draw_twin_verdicts(desk);
  if (force_error) force_error_facts(desk);
  if (plots.empty()) return;
  if (desk.shown.selected || twins || force_error) ImGui::Separator();
  const float left = tallest - ImGui::GetCursorPosY() - ImGui::GetStyle().WindowPadding.y;
  const float most = (desk.shown.panel && plots.front()->button == nullptr ? 0.65F : 0.95F) * width;
  const float each = std::max(std::min(left / static_cast<float>(plots.size()), most), em(9));
  for (const PlotKind* kind : plots) draw_titled_plot(desk, *kind, std::floor(each));
}

}  // namespace orrery::window
