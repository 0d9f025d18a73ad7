// Turns the graphs of sim/analysis into plots, and any plot into a file.

#include <algorithm>

#include "app/window/actions.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/widgets/theme.hpp"
#include "sim/io/table/write_curves.hpp"

namespace orrery::window {
namespace {

PlotAxis plot_axis(const GraphAxis& axis) {
  return {with_unit(axis.name, axis.unit), axis.logarithmic,
          axis.from_zero ? std::optional(0.0) : std::nullopt};
}

/// "time, days" is the time in days.
GraphAxis graph_axis(const PlotAxis& axis) {
  const std::size_t comma = axis.label.rfind(", ");
  if (comma == std::string::npos || axis.label.ends_with("not error")) return {axis.label};
  return {.name = axis.label.substr(0, comma), .unit = axis.label.substr(comma + 2)};
}

/// A run's curves have the colours of their bodies, and beside twins that of their run.
PlotSeries series_of(const UiContext& ui, const Graph& graph, const Curve& curve, std::size_t k) {
  PlotSeries series{curve.label, curve_colour(k)};
  if (const auto& own = curve.colour) {
    series.colour = ImGui::ColorConvertFloat4ToU32({(*own)[0], (*own)[1], (*own)[2], 1});
  } else if (graph.curves.front().colour) {
    series.colour = colour::curves.back();
  }
  if (ui.run.runs.size() > 1 && curve.run < ui.run.runs.size()) {
    const auto in_run = std::count_if(graph.curves.begin(), graph.curves.end(),
                                      [&](const Curve& one) { return one.run == curve.run; });
    const std::string run = run_name(ui.run, ui.shown, curve.run);
    series.label = in_run == 1 ? run : tr(curve.label) + ", " + tr(run);
    if (in_run == 1 || curve.dots) series.colour = curve_colour(curve.run);
  }
  if (curve.dots) series.style = PlotSeries::Style::dots;
  series.tagged = curve.dots && ui.run.runs.size() == 1 &&
                  (graph.kind == GraphKind::transits || graph.kind == GraphKind::periods);
  series.points.reserve(curve.points.size());
  for (const auto& [x, y] : curve.points) series.points.push_back({x, y});
  return series;
}

}  // namespace

std::vector<TitledPlot> astronomy_plots(const UiContext& ui) {
  std::vector<TitledPlot> plots;
  if (!ui.run.graphs) return plots;
  for (const Graph& raw : *ui.run.graphs) {
    if (!ui.shown.analysis.plots.contains(raw.kind)) continue;
    if (ui.facts.asking) {  // which the plot could give away
      plots.push_back({raw.title, {.when_empty = "Comes with the answer"}});
      continue;
    }
    const Graph graph = in_shown_units(raw, ui.run.settings, ui.shown.analysis.units);
    Plot plot{.x = plot_axis(graph.x), .y = plot_axis(graph.y), .when_empty = graph.needs};
    for (const Curve& curve : graph.curves) {
      plot.series.push_back(series_of(ui, graph, curve, plot.series.size()));
    }
    plots.push_back({graph.title, std::move(plot)});
  }
  return plots;
}

void plot_file_button(const UiContext& ui, const std::string& title, const Plot& plot) {
  if (ui.shown.slide) return;
  flush_right(text_size("CSV").x + 2 * ImGui::GetStyle().FramePadding.x);
  ImGui::PushID(title.c_str());
  const bool pressed = ImGui::SmallButton("CSV");
  ImGui::PopID();
  ui.controls.explain({"CSV/" + title, "Saves this plot's numbers, for a spreadsheet."});
  if (!pressed) return;
  Graph graph{.x = graph_axis(plot.x), .y = graph_axis(plot.y)};
  for (const PlotSeries& series : plot.series) {
    Curve& curve = graph.curves.emplace_back(Curve{series.label});
    for (const auto& [x, y] : series.points) curve.points.push_back({x, y});
  }
  ui.ask(SaveText{".csv", graph_as_csv(graph)});
}

}  // namespace orrery::window
