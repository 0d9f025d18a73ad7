#include "labs/rayleigh_taylor/studies.hpp"

#include <numbers>

#include "labs/rayleigh_taylor/flow.hpp"

namespace orrery::lab::rayleigh_taylor {
namespace {

template <class Real>
Figure mass_figure(const Flow<Real>& flow) {
  return {"mass error", flow.mass_error(), 16 * epsilon<Real>};
}

template <class Real>
Trial prepare_steps(Real /*zero*/, Workspace& workspace, int side) {
  const auto flow = std::make_shared<Flow<Real>>(workspace, layers(side, side, 1, {{2, 0.05}}));
  return {[=] { flow->two_steps(); }, [=] { return Verdict{flow->cost(), {mass_figure(*flow)}}; }};
}

template <class Real>
Trial prepare_sod(Real /*zero*/, Workspace& workspace, int columns) {
  constexpr double end = 0.2;
  const auto flow = std::make_shared<Flow<Real>>(workspace, shock_tube(columns));
  const auto run = [=] {
    flow->restart();
    flow->advance_to(end);
  };
  const auto check = [=] {
    const std::vector<double> density = flow->read(Quantity::density);
    ChartSeries computed{.name = "computed", .markers = false};
    ChartSeries exact{.name = "theory", .markers = false, .dashed = true};
    double error = 0;
    for (int i = 0; i < columns; ++i) {
      const double x = flow->box().centre(i);
      computed.points.push_back({x, density[i]});
      exact.points.push_back({x, shock_tube_density(x, end)});
      error += std::abs(density[i] - exact.points.back().y) / columns;
    }
    return Verdict{
        flow->cost(),
        {{"mean density error", error, 0.002}, mass_figure(*flow)},
        {{"Sod's shock tube at time 0.2", {"x", false}, {"density", false}, {computed, exact}}}};
  };
  return {run, check};
}

/// The part of the vertical momentum that varies as cos(kx).
template <class Real>
double ripple_strength(const Flow<Real>& flow, double k) {
  const std::vector<double> momentum = flow.read(Quantity::momentum_y);
  const Box& box = flow.box();
  double sum = 0;
  for (int column = 0; column < box.columns; ++column) {
    const double weight = std::cos(k * box.centre(column));
    for (int row = 0; row < box.rows; ++row) sum += weight * momentum[row * box.columns + column];
  }
  return sum;
}

// From a flat start the ripple's speed goes as cosh(rate · time). After three e-foldings its height
// is still only a thirtieth of its length.
template <class Real>
Trial prepare_growth(Real /*zero*/, Workspace& workspace, int columns) {
  constexpr double width = 0.25;
  constexpr double k = std::numbers::pi / width;
  constexpr int samples_per_folding = 4;
  const double theory = linear_growth_rate(k);
  const auto flow =
      std::make_shared<Flow<Real>>(workspace, layers(columns, 3 * columns, width, {{1, 0.001}}));
  const auto history = std::make_shared<std::vector<ChartPoint>>();
  const auto run = [=] {
    flow->restart();
    history->clear();
    const double start = ripple_strength(*flow, k);
    for (int sample = 0; sample <= 3 * samples_per_folding; ++sample) {
      const double time = sample / theory / samples_per_folding;
      flow->advance_to(time);
      history->push_back({time, ripple_strength(*flow, k) / start});
    }
  };
  const auto check = [=] {
    const ChartPoint early = history->at(2 * samples_per_folding);
    const ChartPoint late = history->back();
    const double rate = (std::acosh(late.y) - std::acosh(early.y)) / (late.x - early.x);
    ChartSeries expected{.name = "theory", .markers = false, .dashed = true};
    for (const ChartPoint& at : *history)
      expected.points.push_back({at.x, std::cosh(theory * at.x)});
    return Verdict{flow->cost(),
                   {{"growth rate", rate},
                    {"rate error", std::abs(rate / theory - 1), 0.15},
                    mass_figure(*flow)},
                   {{"Growth of one ripple",
                     {"time", false},
                     {"speed over its first speed", false},
                     {{"computed", *history}, expected}}}};
  };
  return {run, check};
}

template <class Prepare>
auto by_side(Prepare prepare) {
  return in_each_precision(
      [=](auto zero, Workspace& workspace, const Contender&, std::size_t side) {
        return prepare(zero, workspace, static_cast<int>(side));
      });
}

}  // namespace

Study step_study() {
  return {.name = "euler",
          .title = "Two steps of the Euler equations on a square grid",
          .size_name = "side",
          .sizes = {32, 64, 128, 256, 512, 1024, 2048},
          .growth = 2,
          .memory = [](double side) { return 14 * side * side * sizeof(double); },
          .prepare = by_side([](auto&&... all) { return prepare_steps(all...); })};
}

Study sod_study() {
  return {.name = "sod",
          .title = "Sod's shock tube, against the exact solution",
          .size_name = "cells",
          .sizes = {400},
          .prepare = by_side([](auto&&... all) { return prepare_sod(all...); })};
}

Study growth_study() {
  return {.name = "growth",
          .title = "A small ripple for three e-foldings, against linear theory",
          .size_name = "columns",
          .sizes = {32},
          .prepare = by_side([](auto&&... all) { return prepare_growth(all...); })};
}

}  // namespace orrery::lab::rayleigh_taylor
