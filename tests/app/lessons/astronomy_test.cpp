// As captions_test.cpp, for the lessons in astronomy. Where a step shows a plot, the claim is held
// against that plot, in the units that the class sees.

#include <algorithm>
#include <numbers>
#include <utility>

#include "sim/analysis/graph_recorder.hpp"
#include "sim/analysis/overlays.hpp"
#include "sim/analysis/stellar_systems.hpp"
#include "tests/app/lessons/lecture.hpp"

namespace orrery::testing {
namespace {

constexpr double degree = std::numbers::pi / 180;

class SkyLecture : public Lecture {
 public:
  explicit SkyLecture(const std::string& name) : Lecture(name) {}

  /// Plays in equal parts, looking before the first and after each. No run may raise a warning.
  template <class Look>
  void watch(int parts, Look look, std::optional<double> until = {}) {
    const double from = run().time(), to = until ? *until : step().until.value();
    for (int k = 0; k <= parts; ++k) {
      if (k > 0) play({.until = std::lerp(from, to, 1.0 * k / parts)});
      look(state());
    }
    for (std::size_t k = 0; k <= step().twins.size(); ++k) {
      for (const Warning& warning : run(k).warnings()) FAIL_CHECK(warning.message);
      CHECK(errors(k).energy < 0.01);
    }
  }
  void play_on(std::optional<double> until = {}) {
    watch(
        1, [](const State&) {}, until);
  }

  /// The step's plot of each run.
  std::vector<Graph> plot(GraphKind kind, int parts, std::optional<double> until = {}) {
    CHECK(step().view.analysis.plots.contains(kind));
    std::vector<GraphRecorder> recorders(1 + step().twins.size(), {kind, step().view.analysis});
    watch(
        parts,
        [&](const State&) {
          for (std::size_t k = 0; k < recorders.size(); ++k) {
            recorders[k].add(std::make_shared<State>(state(k)), run(k).settings());
          }
        },
        until);
    std::vector<Graph> graphs;
    graphs.reserve(recorders.size());
    for (const GraphRecorder& recorder : recorders) {
      graphs.push_back(in_shown_units(recorder.graph(), run().settings(), ShownUnits::usual));
    }
    return graphs;
  }

  std::vector<Figure> overlay(Overlay wanted, Figure::Kind kind) {
    std::vector<Figure> figures =
        OverlayMaker().figures(state(), run().settings(), step().view.analysis, step().view.radius);
    std::erase_if(figures,
                  [&](const Figure& one) { return one.overlay != wanted || one.kind != kind; });
    return figures;
  }

  Orbit orbit(std::size_t body) { return orbit_of(state(), body, run().settings().G).value(); }
};

struct Extent {
  double least = HUGE_VAL, most = -HUGE_VAL;

  void add(double value) {
    REQUIRE(!std::isnan(value));
    least = std::min(least, value);
    most = std::max(most, value);
  }
  double half() const { return (most - least) / 2; }
};

Extent extent_of(const Curve& curve) {
  Extent extent;
  for (const GraphPoint& point : curve.points) extent.add(point.y);
  return extent;
}

/// Where a curve has its peaks, or with a `sign` of -1 its dips.
std::vector<double> peaks_of(const Curve& curve, double sign = 1) {
  std::vector<double> times;
  for (std::size_t k = 1; k + 1 < curve.points.size(); ++k) {
    const double y = sign * curve.points[k].y;
    if (y > sign * curve.points[k - 1].y && y >= sign * curve.points[k + 1].y) {
      times.push_back(curve.points[k].x);
    }
  }
  return times;
}

double value_at(const Curve& curve, double x) {
  const auto after = std::find_if(curve.points.begin() + 1, curve.points.end() - 1,
                                  [&](const GraphPoint& point) { return point.x >= x; });
  return std::lerp(after[-1].y, after->y, (x - after[-1].x) / (after->x - after[-1].x));
}

/// Of a body ahead of the second, as seen from the first, from -180 to 180.
double degrees_ahead(const State& state, std::size_t body) {
  const Vec3 planet = state.position[1] - state.position[0];
  const Vec3 other = state.position[body] - state.position[0];
  return std::atan2(cross(planet, other).z, dot(planet, other)) / degree;
}

TEST_CASE("the captions of keplers-laws are true") {
  SkyLecture lecture("keplers-laws");
  lecture.next("Every 26 months Mars stops among the stars, runs backward and goes on");
  std::vector<double> stops;
  bool forward = true;
  lecture.watch(240, [&](const State& state) {
    const Vec3 turning =
        cross(state.position[4] - state.position[3], state.velocity[4] - state.velocity[3]);
    if (std::exchange(forward, dot(turning, ecliptic_pole) > 0) && !forward)
      stops.push_back(state.time);
  });
  REQUIRE(stops.size() == 3);
  CHECK(within((stops[2] - stops[0]) / 2, 26 * 30.44, 0.03));

  lecture.next("within half a per cent of a circle, but the Sun is 9% of the way off its centre");
  const Vec3 focus = lecture.overlay(Overlay::orbits, Figure::Kind::cross).at(0).points.at(0);
  Extent string, from_centre;
  lecture.watch(
      40,
      [&](const State& state) {
        const Vec3 mars = state.position[4] - state.position[0];
        string.add(norm(mars) + norm(mars - focus));
        from_centre.add(norm(mars - focus / 2));
      },
      lecture.run().time() + 687);
  CHECK(string.half() < 1e-3);
  CHECK(from_centre.least > 0.995 * from_centre.most);
  CHECK(within(norm(focus / 2) / from_centre.most, 0.09, 0.05));

  lecture.next("the same factor of 12: 70 km/s there, and under 6 km/s at the far end");
  const Extent speed = extent_of(lecture.plot(GraphKind::speed, 400)[0].curves.at(0));
  CHECK(within(speed.most, 70, 0.015));
  CHECK(speed.least < 6);
  CHECK(within(speed.most / speed.least, 12, 0.01));

  lecture.next("each sector in the same time, 101 days");
  const double period = lecture.orbit(1).elements.period(lecture.orbit(1).mu);
  CHECK(within(period / 12, 101, 0.005));
  lecture.says("all twelve have the same area");
  std::vector<Figure> sectors = lecture.overlay(Overlay::equal_areas, Figure::Kind::sector);
  std::erase_if(sectors, [](const Figure& sector) { return sector.emphasis == 1; });
  REQUIRE(sectors.size() == 12);
  for (std::size_t k = 0; k < 12; ++k) {
    const std::vector<Vec3>& rim = sectors[(k + 6) % 12].points;
    lecture.play_on(period * (1 + static_cast<double>(k + 1) / 12));
    CHECK(norm(lecture.state().position[1] - rim.back()) < 1e-6);
    double area = 0;
    for (std::size_t j = 1; j < rim.size(); ++j) area += norm(cross(rim[j - 1], rim[j])) / 2;
    CHECK(within(area, std::numbers::pi * 2.22 * 2.22 * std::sqrt(1 - 0.847 * 0.847) / 12, 0.005));
  }

  lecture.next("the square of the period, in years, is the cube of the semi-major axis, in au");
  const Graph third = lecture.plot(GraphKind::periods, 1)[0];
  REQUIRE(third.curves.size() == 9);
  for (const Curve& planet : third.curves) {
    CHECK(within(std::pow(planet.points[0].y, 2), std::pow(planet.points[0].x, 3), 0.002));
  }
  lecture.says("5.2 times as far");
  CHECK(within(third.curves[5].points[0].x, 5.2, 0.002));
  CHECK(within(third.curves[5].points[0].y, 11.862, 0.002));

  lecture.next("nine times as strong at the near end");
  const auto arrow = [&] {
    return norm(lecture.overlay(Overlay::forces, Figure::Kind::arrow).at(0).points.at(0));
  };
  const double longest = arrow();
  const double near = norm(lecture.run().accelerations()[1]);
  lecture.play_on(std::numbers::pi);
  const std::vector<Vec3> far = lecture.run().accelerations();
  CHECK(within(near / norm(far[1]), 9, 1e-6));
  CHECK(within(longest / arrow(), 9, 1e-6));
  CHECK(arrow() > 0.08);  // of the picture's radius
  CHECK(norm(far[0] * 0.75 + far[1] * 0.25) < 1e-15);
  CHECK(lecture.finished());
}

TEST_CASE("the captions of escape are true") {
  SkyLecture lecture("escape");
  lecture.next(
      "At 7.55 km/s the shot falls as fast as the ground curves away, and is back in 97 minutes");
  CHECK(within(lecture.step().until.value(), 97 * 60, 0.005));
  lecture.says("630 km above the ground");
  CHECK(within(norm(lecture.state().position[1]) - lecture.state().radius[0], 630e3, 0.005));
  lecture.watch(8, [](const State& state) { CHECK(within(norm(state.velocity[1]), 7550, 0.001)); });
  CHECK(norm(lecture.state().position[1] - Vec3{0, 7e6, 0}) < 1e4);

  lecture.next("The escape speed here is 10.7 km/s");
  CHECK(lecture.overlay(Overlay::speeds, Figure::Kind::note).at(3).label ==
        "11.5 km/s, escape 10.7");
  lecture.says("Only D has a total energy above zero, and it never changes");
  const Graph shots = lecture.plot(GraphKind::orbital_energy, 20)[0];
  for (const Curve& shot : shots.curves) {
    CHECK((extent_of(shot).least > 0) == (shot.label == "D"));
    CHECK(extent_of(shot).half() < 1e-9);
  }
  CHECK(lecture.orbit(3).elements.period(lecture.orbit(3).mu) < lecture.run().time());

  lecture.next("at 39 km/s, where 42 would escape the Sun");
  CHECK(lecture.overlay(Overlay::speeds, Figure::Kind::note).at(0).label ==
        "39.2 km/s, escape 42.1");
  CHECK(extent_of(lecture.plot(GraphKind::orbital_energy, 20)[0].curves.at(2)).most < 0);

  lecture.next("It comes in at 11 km/s, and nine months after the passage it still has 19");
  lecture.says("more than the escape speed");
  const Graph assist = lecture.plot(GraphKind::speed, 20)[0];
  CHECK(std::abs(assist.curves[0].points.front().y - 11) < 0.5);
  CHECK(std::abs(assist.curves[0].points.back().y - 19) < 0.5);
  CHECK(assist.curves[0].points.back().y > assist.curves[1].points.back().y);

  lecture.next("leaves the Hill sphere as fast as it came in, to within 2%");
  const double hill =
      norm(lecture.overlay(Overlay::hill_spheres, Figure::Kind::sphere).at(0).points[0]);
  std::vector<Vec3> inside;
  Extent days;
  lecture.watch(740, [&](const State& state) {
    if (norm(state.position[2] - state.position[1]) > hill) return;
    days.add(state.time);
    inside.push_back(state.velocity[2] - state.velocity[1]);
  });
  CHECK(within(900 - (days.least + days.half()), 9 * 30.44, 0.05));
  const State passed = lecture.state();
  CHECK(norm(passed.position[2] - passed.position[1]) > hill);
  CHECK(within(norm(inside.back()), norm(inside.front()), 0.02));
  CHECK(dot(inside.front(), passed.velocity[1]) < 0);
  CHECK(dot(inside.back(), passed.velocity[1]) > 0);

  lecture.next(
      "It loses. Turned against Jupiter's motion, it falls back to well inside the Earth's orbit");
  const Curve slowed = lecture.plot(GraphKind::orbital_energy, 20)[0].curves.at(1);
  CHECK(slowed.points.back().y < 1.2 * slowed.points.front().y);
  CHECK(norm(lecture.orbit(3).motion.position) < 0.7);
  CHECK(lecture.finished());
}

TEST_CASE("the captions of lagrange-points are true") {
  SkyLecture lecture("lagrange-points");
  lecture.next("L1 and L2 drift off within three orbits, and the one at L3 within fifty");
  const State start = lecture.state();
  std::array<double, 7> left{};
  lecture.watch(300, [&](const State& state) {
    const double cos = std::cos(state.time), sin = std::sin(state.time);
    for (std::size_t i = 2; i < 7; ++i) {
      const Vec3& at = start.position[i];
      const Vec3 point{at.x * cos - at.y * sin, at.x * sin + at.y * cos, 0};
      if (left.at(i) == 0 && !(norm(state.position[i] - point) < 0.05)) {
        left.at(i) = state.time / (2 * std::numbers::pi);
      }
    }
  });
  for (const std::size_t i : {2, 3, 4}) CHECK((left.at(i) > 0 && left.at(i) < (i < 4 ? 3 : 50)));
  CHECK(left[5] + left[6] == 0);

  lecture.next("A tadpole orbit circles one summit, and a horseshoe takes in both");
  Extent tadpole, horseshoe;
  lecture.watch(200, [&](const State& state) {
    tadpole.add(degrees_ahead(state, 7));
    horseshoe.add(std::fmod(degrees_ahead(state, 8) + 360, 360));
  });
  CHECK((tadpole.least > 10 && tadpole.least < 60 && tadpole.most > 60 && tadpole.most < 170));
  CHECK((horseshoe.least > 5 && horseshoe.least < 60 && horseshoe.most > 300 &&
         horseshoe.most < 355));

  lecture.next("about 60° ahead of Jupiter, and the other about 60° behind", "200");
  lecture.play_on(54000);
  const State trojans = lecture.state();
  std::array<double, 2> sum{}, count{};
  for (std::size_t i = 3; i < trojans.size(); ++i) {
    const double angle = degrees_ahead(trojans, i);
    sum.at(angle > 0 ? 0 : 1) += std::abs(angle);
    ++count.at(angle > 0 ? 0 : 1);
  }
  for (const std::size_t side : {0, 1}) CHECK(within(sum.at(side) / count.at(side), 60, 0.15));

  lecture.next("Not within 17 au. Pluto makes two orbits to Neptune's three");
  CHECK(lecture.orbit(5).elements.pericentre() < lecture.orbit(4).elements.semi_major_axis);
  const auto period = [&](std::size_t body) {
    const State now = lecture.state();
    const double mu = lecture.run().settings().G * 1.00134;  // the Sun and the giants
    return elements_of({now.position[body], now.velocity[body]}, mu).period(mu);
  };
  CHECK(within(period(5) / period(4), 1.5, 0.01));
  CHECK(extent_of(lecture.plot(GraphKind::distance, 1000)[0].curves.at(0)).least > 17);

  lecture.next("In 3,000 years about half have left the gap, and crowd its inner edge", "3000");
  const auto between = [&](double inner, double outer) {
    return semi_major_axis_histogram(lecture.state(), lecture.run().settings().G, {inner, outer},
                                     1)[0];
  };
  const double in_gap = between(3.26, 3.32), at_edge = between(3.2, 3.26);
  lecture.play_on();
  CHECK(lecture.run().time() == 3000 * 365.25);
  CHECK(in_gap > 100);
  CHECK(within(between(3.26, 3.32), in_gap / 2, 0.2));
  CHECK(between(3.2, 3.26) > 1.4 * at_edge);
  CHECK(lecture.finished());
}

TEST_CASE("the captions of exoplanets are true") {
  SkyLecture lecture("exoplanets");
  lecture.next("at about 13 m/s, in step with Jupiter's 12 years");
  const Graph sun = lecture.plot(GraphKind::radial_velocity, 36)[0];
  CHECK(sun.y.unit == "m/s");
  CHECK(within(extent_of(sun.curves.at(0)).half(), 13, 0.15));
  CHECK(peaks_of(sun.curves.at(0)).size() == 3);

  lecture.next("56 m/s, once in 4.2 days");
  lecture.says("half Jupiter's mass, seven times nearer to its star than Mercury");
  CHECK(within(lecture.state().mass[1], 9.548e-4 / 2, 0.06));
  CHECK(std::round(0.387 / lecture.orbit(1).elements.semi_major_axis) == 7);
  for (const double expected : {56, 28}) {
    if (expected == 28) lecture.next("The same period, but half the speed: 28 m/s");
    const Curve star = lecture.plot(GraphKind::radial_velocity, 260)[0].curves.at(0);
    CHECK(within(extent_of(star).half(), expected, 0.01));
    CHECK(within(peaks_of(star).at(1) - peaks_of(star).at(0), 4.23, 0.02));
  }

  lecture.next("planet b takes 0.74% of its light, every 1.51 days");
  const Graph transits = lecture.plot(GraphKind::transits, 100)[0];
  const Curve& light = transits.curves.at(0);
  // Agol et al. 2021 saw it at BJD 2457257.55044, and it lasts 36 minutes.
  constexpr double first_transit = 0.55044 + 1.510826 - 0.93115525;
  for (const int orbits : {0, 1, 2}) {
    const double middle = first_transit + 1.510826 * orbits;
    if (orbits != 1) CHECK(within(100 - value_at(light, middle), 0.74, 0.01));
    CHECK(value_at(light, middle - 0.008) < 99.3);
  }
  CHECK(value_at(light, first_transit + 0.0135) == 100);
  const auto of_b = std::find_if(transits.curves.begin(), transits.curves.end(),
                                 [](const Curve& curve) { return curve.label == "b"; });
  REQUIRE(of_b != transits.curves.end());
  REQUIRE(of_b->points.size() == 3);
  for (const int orbits : {0, 1, 2}) {
    const GraphPoint mark = of_b->points[orbits];
    CHECK(std::abs(mark.x - first_transit - 1.510826 * orbits) < 0.002);
    CHECK(std::abs(mark.y - value_at(light, mark.x)) < 0.01);
  }

  lecture.next("seven planets within 0.07 au");
  lecture.says("8:5, 5:3, 3:2, 3:2, 4:3 and 3:2");
  const Graph chain = lecture.plot(GraphKind::periods, 1)[0];
  REQUIRE(chain.curves.size() == 8);
  CHECK(chain.curves[7].points[0].x < 0.07);
  constexpr std::array ratios{8.0 / 5, 5.0 / 3, 1.5, 1.5, 4.0 / 3, 1.5};
  for (std::size_t k = 0; k < ratios.size(); ++k) {
    CHECK(within(chain.curves[k + 2].points[0].y / chain.curves[k + 1].points[0].y, ratios.at(k),
                 0.015));
  }

  lecture.next("Only the innermost");
  const Graph tilted = lecture.plot(GraphKind::transits, 380)[0];
  REQUIRE(tilted.curves.size() == 8);
  for (std::size_t k = 2; k < 8; ++k) CHECK(tilted.curves[k].points.empty());
  CHECK((tilted.curves[1].label == "b" && tilted.curves[1].points.size() == 12));
  const std::vector<double> dips = peaks_of(tilted.curves[0], -1);
  CHECK(dips.size() == 12);
  for (const double time : dips)
    CHECK(std::abs(std::remainder(time - first_transit, 1.510826)) < 0.02);
  CHECK(lecture.finished());
}

TEST_CASE("the captions of tides are true") {
  SkyLecture lecture("tides");
  constexpr double saturn = 5.8232e7;
  const auto rubble = [](const State& state) {
    std::vector<std::size_t> pieces = luminous_bodies(state);
    pieces.erase(pieces.begin());
    return pieces;
  };
  // The most that lies within two of the moon's first radii of any piece.
  const auto share_kept = [&] {
    const State state = lecture.state();
    std::ptrdiff_t most = 0;
    for (std::size_t i = 1; i < state.size(); i += 8) {
      most = std::max(
          most, std::count_if(state.position.begin(), state.position.end(), [&](const Vec3& at) {
            return norm(at - state.position[i]) < 0.2 * saturn;
          }));
    }
    return static_cast<double>(most) / static_cast<double>(state.size() - 1);
  };
  const auto orbits_so_far = [&](double radii) {
    return lecture.run().time() /
           Elements{radii * saturn}.period(si::gravitational_constant * 5.683e26);
  };

  lecture.next("after a ninth of an orbit it is twice as long as it is wide", "512");
  lecture.play_on();
  CHECK(within(orbits_so_far(4), 1.0 / 9, 0.05));
  const State dust = lecture.state();
  Extent widths;
  for (int angle = 0; angle < 180; angle += 10) {
    Extent along;
    for (const std::size_t i : rubble(dust)) {
      along.add(dot(dust.position[i], {std::cos(angle * degree), std::sin(angle * degree), 0}));
    }
    widths.add(along.half());
  }
  CHECK(widths.most > 2 * widths.least);
  CHECK(widths.most < 2.25 * widths.least);

  // The Moon's and the Sun's equilibrium tides span 53.7 and 24.6 cm at their mean distances.
  // At this new Moon the Moon is 5% farther.
  const auto tidal_range = [&] {
    return std::stod(lecture.overlay(Overlay::tides, Figure::Kind::note).at(0).label);
  };
  const auto bulge_along = [&](std::size_t body) {
    const State now = lecture.state();
    const Vec3 toward = now.position[body] - now.position[3];
    const std::vector<Vec3> ocean =
        lecture.overlay(Overlay::tides, Figure::Kind::line).at(0).points;
    const Vec3 highest =
        *std::ranges::max_element(ocean, {}, [](const Vec3& at) { return norm(at); });
    return std::abs(dot(highest, toward)) / (norm(highest) * norm(toward));
  };
  lecture.next("a spring tide, of 70 cm");
  lecture.watch(2, [&](const State&) {
    CHECK(within(tidal_range(), 0.537 / std::pow(1.05, 3) + 0.24, 0.02));
  });
  CHECK(within(tidal_range(), 0.70, 0.02));
  CHECK(bulge_along(0) > 0.99);
  CHECK(bulge_along(4) > 0.99);

  lecture.next("Lower: under 30 cm");
  lecture.play_on();
  CHECK(tidal_range() < 0.3);
  CHECK(tidal_range() > 0.24);
  CHECK(bulge_along(0) < 0.1);
  CHECK(bulge_along(4) > 0.99);

  lecture.next("after a whole orbit it has kept over 95% of its mass", "512");
  lecture.play_on();
  CHECK(orbits_so_far(4) > 1);
  CHECK(share_kept() > 0.95);

  lecture.next("It loses most of its mass within two orbits", "512");
  lecture.says("2.44 radii, which here is 142,000 km");
  CHECK(within(norm(lecture.overlay(Overlay::roche_limits, Figure::Kind::sphere).at(0).points[0]),
               1.42e8, 0.002));
  lecture.play_on();
  CHECK(within(orbits_so_far(1.6), 2, 0.06));
  CHECK(share_kept() < 0.5);

  lecture.next("spread all the way round");
  lecture.play_on();
  const State ring = lecture.state();
  std::set<double> octants;
  for (const std::size_t i : rubble(ring)) {
    octants.insert(std::floor(std::atan2(ring.position[i].y, ring.position[i].x) / (45 * degree)));
  }
  CHECK(octants.size() == 8);

  lecture.next("after two orbits it still has over 90% of its mass", "512");
  lecture.says("for iron to 1.1 radii");
  const State iron = lecture.state();
  CHECK(within(roche_limit(iron.mass[0], 511 * iron.mass[1], 0.1), 1.1, 0.01));
  lecture.play_on();
  CHECK(share_kept() > 0.9);
  CHECK(lecture.finished());
}

TEST_CASE("the captions of newton-and-einstein are true") {
  SkyLecture lecture("newton-and-einstein");
  const auto turned = [&](int parts, const std::string& unit) {
    const std::vector<Graph> runs = lecture.plot(GraphKind::precession, parts);
    CHECK(runs.at(1).y.unit == unit);
    return std::array{runs[0].curves.at(0).points.back().y, runs[1].curves.at(0).points.back().y};
  };
  lecture.next("With light 200 times slower than it is, that comes to more than a degree");
  lecture.play_on();
  const State slow = lecture.state(1);
  const Elements elements = orbit_of(slow, 1, lecture.run().settings().G)->elements;
  CHECK(within(elements.argument_of_pericentre / 40, 0.10352 * 200 * 200 / 3600, 0.03));

  lecture.next("43 seconds of arc");
  const std::array alone = turned(10, "arcsec");
  CHECK(std::abs(alone[0]) < 1e-3);
  CHECK(within(alone[1], 42.98, 0.01));

  lecture.next("by about 530″ a century. Radio ranging finds 575″");
  const std::array together = turned(10, "arcsec");
  CHECK(within(together[0], 530, 0.015));
  CHECK(within(together[1], 575.31, 0.015));
  CHECK(within(together[1] - together[0], 42.98, 0.01));

  lecture.next("4.3 million Suns. S2 passes within 120 au of it, at 7,700 km/s");
  const Orbit s2 = lecture.orbit(1);
  CHECK(within(s2.elements.period(s2.mu) / 365.25, 16.0455, 1e-3));
  CHECK(within(lecture.state().mass[0], 4.3e6, 0.01));
  CHECK(s2.elements.pericentre() < 120);
  CHECK(within(extent_of(lecture.plot(GraphKind::speed, 2)[0].curves.at(0)).most, 7700, 0.01));

  lecture.next("turns by 12 minutes of arc in one orbit");
  CHECK(within(turned(30, "arcmin")[1] / 3, 12.1, 0.01));
  CHECK(lecture.finished());
}

TEST_CASE("the captions of dark-matter are true") {
  SkyLecture lecture("dark-matter");
  lecture.next("30 km/s for the Earth, and 5.4 for Neptune");
  const Graph planets = lecture.plot(GraphKind::rotation_curve, 1, 10)[0];
  CHECK(within(planets.curves.at(1).points.at(2).y, 30, 0.015));
  CHECK(within(planets.curves.at(1).points.at(7).y, 5.4, 0.01));
  CHECK(within(value_at(planets.curves[0], 4), 2 * value_at(planets.curves[0], 16), 0.01));

  lecture.next("Still nearly 200 km/s, where the stars' own pull would give 125", "2000");
  lecture.says("The Sun, at 8 kpc, moves at 220 km/s");
  lecture.says("about 60% of the pull");
  lecture.says("Most of a galaxy's light is in its middle");
  const std::vector<Vec3> places = lecture.state().position;
  const auto stars_within = [&](double radius) {
    return std::count_if(places.begin(), places.end(),
                         [&](const Vec3& at) { return norm(at) < radius; });
  };
  CHECK(stars_within(8) > 1200);
  CHECK(16 * stars_within(1) > stars_within(4));
  CHECK(stars_within(0.3) > 0);  // so there is no hole
  lecture.next("beyond 10 kpc they lie more than 50 km/s above that of the stars alone");
  const Graph galaxy = lecture.plot(GraphKind::rotation_curve, 1, 0.1)[0];
  const Curve &all = galaxy.curves.at(0), &stars = galaxy.curves.at(1), &dots = galaxy.curves.at(2);
  CHECK(within(value_at(dots, 8), 220, 0.01));
  CHECK(within(value_at(dots, 20), 198, 0.01));
  CHECK(within(value_at(stars, 20), 125, 0.02));
  CHECK(within(1 - std::pow(value_at(stars, 20) / value_at(all, 20), 2), 0.6, 0.05));
  for (const auto& [radius, speed] : dots.points) {
    CHECK(within(speed, value_at(all, radius), 0.02));
    CHECK((radius < 10 || speed > value_at(stars, radius) + 50));
  }

  lecture.next("In 300 million years, the radius that holds 90% of its stars has more than doubled",
               "2000");
  const auto outer_radius = [](const State& state) {
    std::vector<double> radii(state.size());
    std::transform(state.position.begin(), state.position.end(), radii.begin(), norm<double>);
    std::sort(radii.begin(), radii.end());
    return radii[radii.size() * 9 / 10];
  };
  const double before = outer_radius(lecture.state());
  lecture.play_on();
  CHECK(within(outer_radius(lecture.state(0)), before, 0.001));
  CHECK(outer_radius(lecture.state(1)) > 2 * before);

  lecture.next("It outweighs the stars nearly five to one", "1000");
  const State live = lecture.state();
  double shining = 0;
  for (const std::size_t i : luminous_bodies(live)) shining += live.mass[i];
  CHECK(within(lecture.run().diagnostics().mass / shining - 1, 4.8, 0.01));
  CHECK(lecture.finished());
}

TEST_CASE("the captions of colliding-galaxies are true") {
  SkyLecture lecture("colliding-galaxies");
  const auto disc = [](const State& state, std::uint8_t which) {
    std::vector<std::size_t> stars = luminous_bodies(state);
    std::erase_if(stars, [&](std::size_t i) { return state.component[i] != which; });
    return stars;
  };
  const auto centres = [&](const State& state) {
    return std::array{dense_centre(state, disc(state, 0)).position,
                      dense_centre(state, disc(state, 1)).position};
  };
  const auto share_in_tails = [&] {
    lecture.play_on();
    const State state = lecture.state();
    const std::array<Vec3, 2> at = centres(state);
    double far = 0, all = 0;
    for (const std::uint8_t which : {0, 1}) {
      for (const std::size_t i : disc(state, which)) {
        ++all;
        far +=
            std::min(norm(state.position[i] - at[0]), norm(state.position[i] - at[1])) > 25 ? 1 : 0;
      }
    }
    return far / all;
  };
  lecture.next("over a tenth of them end more than 25 kpc from both centres", "2048");
  const double prograde = share_in_tails();
  CHECK(prograde > 0.1);
  lecture.next("less than a third as many are thrown out", "2048");
  CHECK(share_in_tails() < prograde / 3);

  lecture.next("Not even 60 kpc", "2048");
  lecture.says("would part to 228 kpc");
  const std::vector<SceneParameter>& orbit = built_in_scene("galaxies").parameters;
  const auto parameter = [&](const std::string& name) {
    return std::find_if(orbit.begin(), orbit.end(), [&](auto& one) { return one.name == name; })
        ->value;
  };
  CHECK(within(
      parameter("pericentre") * (1 + parameter("eccentricity")) / (1 - parameter("eccentricity")),
      228, 1e-9));
  lecture.says("within 900 million years they are one");
  Curve apart;
  lecture.watch(46, [&](const State& state) {
    apart.extend({state.time, norm(centres(state)[0] - centres(state)[1])});
  });
  CHECK(value_at(apart, peaks_of(apart).at(0)) < 60);
  CHECK(apart.points.back().y < 2);

  lecture.next("a thick ball, and have more random motion than rotation");
  const State remnant = lecture.state();
  const std::vector<std::size_t> stars = luminous_bodies(remnant);
  const StateVector centre = dense_centre(remnant, stars);
  Vec3 spin, squares;
  double moment = 0;
  for (const std::size_t i : stars) {
    const Vec3 at = remnant.position[i] - centre.position,
               v = remnant.velocity[i] - centre.velocity;
    if (norm(at) > 10) continue;
    spin += cross(at, v);
    moment += norm(at) * norm(v);
    squares += {at.x * at.x, at.y * at.y, at.z * at.z};
  }
  CHECK(norm(spin) < 0.5 * moment);
  CHECK(std::min({squares.x, squares.y, squares.z}) >
        0.25 * std::max({squares.x, squares.y, squares.z}));
  CHECK(lecture.finished());
}

}  // namespace
}  // namespace orrery::testing
