#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "app/window/actions.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/widgets/plot.hpp"
#include "app/window/widgets/theme.hpp"
#include "sim/model/box.hpp"

namespace orrery::window {
namespace {

/// Against simulated time, in the unit that the clock shows, with the marks of changes.
class TimePlot {
 public:
  TimePlot(const UiContext& ui, PlotAxis y) : ui_(ui) {
    const Units units = ui.run.settings.units;
    const double latest = std::max(
        {std::abs(ui.run.timeline.first), std::abs(ui.run.timeline.last), ui.run.settings.dt});
    const TrueValue span = true_value(latest, Quantity::time, ui.run.settings);
    const Measure shown = measure(span.value, Quantity::time, span.units);
    if (units != Units::nbody) factor_ = shown.value / latest;
    factor_ *= sign_of_time(ui.run.settings);
    // Two runs are blue and orange, and the card of their hashes names them.
    plot_ = {.x = {with_unit(translatable("time"), units == Units::nbody ? "" : shown.unit)},
             .y = std::move(y),
             .legend = ui.run.runs.size() > 2 || ui.only_astronomy()};
    for (const live::History::Mark& mark : ui.run.history->marks) {
      plot_.marks.push_back({mark.time * factor_, mark.label});
    }
  }

  template <class Value, class Pick>
  void add(std::size_t run, const live::Series<Value>& series, Pick pick) {
    const std::size_t runs = ui_.run.runs.size();
    PlotSeries curve{runs > 1 ? run_name(ui_.run, ui_.shown, run) : "", curve_colour(run)};
    // The original shows on both sides of a twin that covers it.
    if (run == 0 && runs > 1) curve.weight = 2;
    curve.points.reserve(series.samples().size());
    for (const auto& sample : series.samples()) {
      const double value = pick(sample.value);
      if (!std::isnan(value)) curve.points.push_back({sample.time * factor_, value});
    }
    plot_.series.push_back(std::move(curve));
  }

  Plot finished() { return std::move(plot_); }

 private:
  const UiContext& ui_;
  double factor_ = 1;
  Plot plot_;
};

template <class Pick>
Plot conservation_plot(const UiContext& ui, PlotAxis y, Pick pick) {
  TimePlot plot(ui, std::move(y));
  const std::vector<live::History::Track>& runs = ui.run.history->runs;
  for (std::size_t run = 0; run < runs.size(); ++run) plot.add(run, runs[run].conservation, pick);
  return plot.finished();
}

template <double ConservationErrors::*error>
Plot error_plot(const UiContext& ui) {
  return conservation_plot(ui, {"relative error", true},
                           [](const live::Conservation& sample) { return sample.errors.*error; });
}

Plot energy_plot(const UiContext& ui) {
  Plot plot = error_plot<&ConservationErrors::energy>(ui);
  const auto drained = [](const live::RunPicture& run) {
    return has_dissipation(run.settings.forces);
  };
  if (std::any_of(ui.run.runs.begin(), ui.run.runs.end(), drained))
    plot.y.label = "change, not error";
  return plot;
}

/// Extra forces really change both momenta.
template <double ConservationErrors::*change>
Plot momentum_plot(const UiContext& ui) {
  Plot plot = error_plot<change>(ui);
  const auto isolated = [](const live::RunPicture& run) { return run.settings.forces.empty(); };
  if (!std::all_of(ui.run.runs.begin(), ui.run.runs.end(), isolated)) {
    plot.y.label = "change, not error";
  }
  return plot;
}

Plot virial_plot(const UiContext& ui) {
  Plot plot = conservation_plot(ui, {"2T / |W|", false, 1}, [](const live::Conservation& sample) {
    return sample.virial_ratio;
  });
  if (ui.run.replaying) plot.when_empty = "Not recorded in a fixed potential";
  return plot;
}

Plot separation_plot(const UiContext& ui) {
  TimePlot plot(ui, {with_unit("rms distance", unit_system(ui.run.settings.units).length), true});
  const std::vector<live::History::Track>& runs = ui.run.history->runs;
  for (std::size_t run = 1; run < runs.size(); ++run) {
    plot.add(run, runs[run].separation, [](double separation) { return separation; });
  }
  return plot.finished();
}

Plot histogram_plot(const UiContext& ui) {
  const std::vector<double>& counts = ui.run.readings->histogram;
  const auto [from, to] = ui.shown.histogram_range;
  PlotSeries bars{.colour = colour::accent, .style = PlotSeries::Style::bars};
  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
    const double place = (static_cast<double>(bin) + 0.5) / static_cast<double>(counts.size());
    bars.points.push_back({from + place * (to - from), counts[bin]});
  }
  return {{with_unit("semi-major axis", unit_system(ui.run.settings.units).length)},
          {translatable("bodies"), false, 0},
          {bars}};
}

Plot benchmark_plot(const UiContext& ui) {
  Plot plot{.x = {translatable("bodies"), true},
            .y = {"seconds per step", true},
            .when_empty = "Press Measure to time this machine"};
  for (const live::BenchmarkCurve& curve : ui.run.benchmark) {
    PlotSeries series{
        curve.label, curve_colour(plot.series.size()), {}, PlotSeries::Style::line_and_dots};
    for (const auto& point : curve.points)
      series.points.push_back({static_cast<double>(point.bodies), point.step_seconds});
    plot.series.push_back(std::move(series));
  }
  if (ui.facts.lesson == nullptr) return plot;
  for (const StoredCurve& curve : ui.facts.lesson->steps[ui.facts.lesson_step].stored_curves) {
    PlotSeries series{tr("{0} (stored)", {curve.measured_on}),
                      curve_colour(plot.series.size()),
                      {},
                      PlotSeries::Style::line_and_dots};
    for (const auto& [bodies, seconds] : curve.points) series.points.push_back({bodies, seconds});
    plot.series.push_back(std::move(series));
  }
  return plot;
}

void benchmark_button(const UiContext& ui) {
  const bool busy = ui.run.benchmarking;
  if (!ui.controls.button(
          {busy ? "Stop" : "Measure", "Times whole steps at each N. The run waits meanwhile."},
          em(4.6F), busy))
    return;
  if (busy) {
    ui.send(live::StopBenchmark{});
  } else {
    ui.send(live::Benchmark{ui.shown.benchmark_cases});
  }
}

template <bool by_cost>
Plot convergence_plot(const UiContext& ui) {
  Plot plot{.x = {by_cost ? "force evaluations" : "time step", true},
            .y = {"error after one orbit", true},
            .when_empty = "Measuring…"};
  if (!ui.run.convergence) return plot;
  for (const ConvergenceCurve& curve : *ui.run.convergence) {
    PlotSeries series{
        curve.integrator, curve_colour(plot.series.size()), {}, PlotSeries::Style::line_and_dots};
    if (curve.order)
      series.label = tr("{0}: order {1}", {series.label, fmt::format("{:.1f}", *curve.order)});
    for (const ConvergencePoint& point : curve.points) {
      series.points.push_back(
          {by_cost ? static_cast<double>(point.force_evaluations) : point.dt, point.error});
    }
    plot.series.push_back(std::move(series));
  }
  return plot;
}

struct PlotKind {
  Exhibit exhibit;
  const char* title;
  Plot (*make)(const UiContext&);
  bool is_study = false;  ///< About the machine or the methods, rather than this run.
};

constexpr const char* benchmark_title = "Time per step";

constexpr std::array plot_kinds{
    PlotKind{Exhibit::benchmark, benchmark_title, benchmark_plot, true},
    PlotKind{Exhibit::convergence, "Convergence", convergence_plot<false>, true},
    PlotKind{Exhibit::cost, "The cost of accuracy", convergence_plot<true>, true},
    PlotKind{Exhibit::histogram, "Semi-major axes", histogram_plot},
    PlotKind{Exhibit::separation, "Separation", separation_plot},
    PlotKind{Exhibit::energy, "Energy", energy_plot},
    PlotKind{Exhibit::momentum, "Momentum", momentum_plot<&ConservationErrors::momentum>},
    PlotKind{Exhibit::angular_momentum, "Angular momentum",
             momentum_plot<&ConservationErrors::angular_momentum>},
    PlotKind{Exhibit::virial_ratio, "Virial ratio", virial_plot},
};

void draw_titled_plot(const UiContext& ui, const std::string& title, const Plot& plot,
                      bool with_button, float height) {
  const float top = ImGui::GetCursorPosY();
  {
    const UsingFace bold(Face::bold);
    if (with_button) ImGui::AlignTextToFramePadding();
    show_text(title);
  }
  if (!plot.y.labelled && capitalised(plot.y.label) != title) {
    ImGui::SameLine();
    // "Speed" and "speed, km/s" come to "Speed km/s".
    const std::string& label = plot.y.label;
    const std::size_t comma = label.find(", ");
    const bool repeats =
        comma != std::string::npos && title.starts_with(capitalised(label.substr(0, comma)));
    show_quiet(axis_text(label.substr(repeats ? comma + 2 : 0)));
  }
  if (with_button) {
    flush_right(em(7.8F));
    benchmark_button(ui);
  }
  plot_file_button(ui, title, plot);
  draw_plot(plot, height - (ImGui::GetCursorPosY() - top) - ImGui::GetStyle().ItemSpacing.y);
}

/// Where they are crowded, plots share the label of their x axes and tell the other in the title.
void draw_plots(const UiContext& ui, std::vector<TitledPlot> plots, float height) {
  const bool crowded = height < em(11.5F);
  for (std::size_t i = 0; i < plots.size(); ++i) {
    auto& [title, plot] = plots[i];
    plot.y.labelled = !crowded;
    plot.x.labelled =
        !crowded || i + 1 == plots.size() || plots[i + 1].plot.x.label != plot.x.label;
    draw_titled_plot(ui, title, plot, title == benchmark_title && !ui.shown.slide,
                     std::floor(height));
  }
}

}  // namespace

void draw_exhibits(const UiContext& ui, Room& room) {
  // Hashes tell a class nothing about runs that obey different laws.
  const auto same_laws = [&](const live::RunPicture& run) {
    return run.settings.forces == ui.run.settings.forces;
  };
  const bool twins =
      ui.run.runs.size() > 1 && !ui.only_astronomy() &&
      (ui.shown.panel || ui.facts.lesson == nullptr || ui.shown.shows(Exhibit::separation) ||
       std::all_of(ui.run.runs.begin(), ui.run.runs.end(), same_laws));
  const bool force_error = ui.shown.shows(Exhibit::force_error) && ui.live();
  std::vector<TitledPlot> plots = astronomy_plots(ui);
  std::optional<Weighing>& weighing = ui.shown.weighing;
  if (weighing) plots.push_back(weighing_plot(ui, *weighing));
  bool study = weighing.has_value();
  for (const PlotKind& kind : plot_kinds) {
    if (!ui.shown.shows(kind.exhibit)) continue;
    if (kind.exhibit == Exhibit::separation && ui.run.runs.size() == 1) continue;
    plots.push_back({kind.title, kind.make(ui)});
    study = study || kind.is_study;
  }
  if (plots.empty() && !twins && !force_error && !ui.shown.selected) return;

  // Without the side panel the plots are the point, and have room to be larger.
  const float margin = std::round(em(0.5F));
  const float share = ui.shown.panel || plots.empty()   ? 0
                      : study                           ? 0.58F
                      : ui.shown.analysis.plots.empty() ? 0.34F
                                                        : 0.42F;
  const float width = std::max(share * room.width(), em(19));
  const float tallest = room.height() - 2 * margin;
  const Card card("exhibits", {room.right - margin, room.top + margin}, {width, 0}, {1, 0},
                  tallest);
  // The picture stays put under a click that selects a body, if the card hides nothing of its
  // middle.
  const bool slight = plots.empty() && !twins && room.width() > room.height() + 2 * width;
  if (!slight) room.right -= margin + width;

  if (ui.shown.selected) draw_body_inspector(ui);
  if (twins) draw_twin_verdicts(ui);
  if (force_error) force_error_facts(ui);
  if (weighing) weighing_controls(ui, *weighing);
  if (plots.empty()) return;
  if (ui.shown.selected || twins || force_error) ImGui::Separator();
  const float left = tallest - ImGui::GetCursorPosY() - ImGui::GetStyle().WindowPadding.y;
  const float most = (ui.shown.panel && !study ? 0.65F : 0.95F) * width;
  const float each = left / static_cast<float>(plots.size());
  draw_plots(ui, std::move(plots), std::max(std::min(each, most), em(6.6F)));
}

}  // namespace orrery::window
