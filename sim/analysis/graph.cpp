#include "sim/analysis/graph.hpp"

#include <algorithm>
#include <cmath>

#include "sim/analysis/shown_units.hpp"
#include "sim/model/box.hpp"

namespace orrery {
namespace {

std::vector<GraphPoint> extremes_of(const std::vector<GraphPoint>& points) {
  const double stretch = (points.back().x - points.front().x) / (Curve::capacity / 4.0);
  std::vector<GraphPoint> kept{points.front()};
  for (auto first = points.begin() + 1; first != points.end();) {
    const auto last = std::find_if(first + 1, points.end(), [&](const GraphPoint& point) {
      return point.x >= first->x + stretch;
    });
    const auto [low, high] = std::minmax_element(
        first, last, [](const GraphPoint& a, const GraphPoint& b) { return a.y < b.y; });
    kept.push_back(*std::min(low, high));
    if (low != high) kept.push_back(*std::max(low, high));
    first = last;
  }
  return kept;
}

ShownUnit axis_unit(Measured measured, double size, const Settings& settings, ShownUnits choice) {
  const Units units = settings.units;
  switch (measured) {
    case Measured::time: {
      const TrueValue one = true_value(1, Quantity::time, settings);
      ShownUnit unit = shown_unit(size * one.value, Quantity::time, one.units, choice);
      unit.factor *= one.value;
      return unit;
    }
    case Measured::length: return shown_unit(size, Quantity::length, units, choice);
    case Measured::speed: return shown_unit(size, Quantity::velocity, units, choice);
    case Measured::energy: return shown_unit(size, Quantity::energy, units, choice);
    case Measured::energy_per_mass: {
      if (units == Units::nbody) break;
      const double speed = shown_unit(0, Quantity::velocity, units, ShownUnits::si).factor;
      if (choice == ShownUnits::si) return {speed * speed, "J/kg"};
      return {speed * speed / 1e6, "MJ/kg"};
    }
    case Measured::angle:
      if (size >= 1) return {1, "degrees"};
      return size >= 1.0 / 3 ? ShownUnit{60, "arcmin"} : ShownUnit{3600, "arcsec"};
    case Measured::share: return {100, "%"};
    case Measured::number: break;
  }
  return {};
}

}  // namespace

void Curve::extend(GraphPoint point) {
  if (!std::isfinite(point.y)) return;
  while (!points.empty() && points.back().x >= point.x) points.pop_back();
  const std::size_t count = points.size();
  if (count >= 2 && points[count - 1].y == point.y && points[count - 2].y == point.y) {
    points.pop_back();
  }
  if (points.size() >= capacity) points = extremes_of(points);
  points.push_back(point);
}

Graph in_shown_units(Graph graph, const Settings& settings, ShownUnits choice) {
  for (const auto& [axis, coordinate] :
       {std::pair{&graph.x, &GraphPoint::x}, std::pair{&graph.y, &GraphPoint::y}}) {
    double size = 0;
    for (const Curve& curve : graph.curves) {
      for (const GraphPoint& point : curve.points)
        size = std::max(size, std::abs(point.*coordinate));
    }
    const ShownUnit unit = axis_unit(axis->measured, size, settings, choice);
    axis->unit = unit.name;
    for (Curve& curve : graph.curves) {
      for (GraphPoint& point : curve.points) point.*coordinate *= unit.factor;
    }
  }
  return graph;
}

}  // namespace orrery
