// As captions_test.cpp, for the lessons on the real sky.

#include "sim/analysis/sky.hpp"

#include <numbers>

#include "sim/analysis/earth_orientation.hpp"
#include "sim/analysis/plane.hpp"
#include "sim/model/dates.hpp"
#include "tests/app/lessons/lecture.hpp"

namespace orrery::testing {
namespace {

constexpr double kilometre = 1e3 / si::astronomical_unit;

/// Looks from the body that the step's sky is seen from, or else from the Earth.
class Stargazing : public Lecture {
 public:
  explicit Stargazing(const std::string& name) : Lecture(name) {}

  std::size_t body(const std::string& name) { return index_of_body(body_word(name), state(), ""); }
  StateVector between(const std::string& from, const std::string& to) {
    const State now = state();
    return {now.position[body(to)] - now.position[body(from)],
            now.velocity[body(to)] - now.velocity[body(from)]};
  }
  Vec3 seen(const std::string& name) {
    const State now = state();
    const std::string& from = step().view.sky.from;
    const Sky sky(now, run().settings(), body(from.empty() ? "Earth" : from));
    return sky.apparent(sky.astrometric(body(name)));
  }
  double longitude(const std::string& name) {
    return angles_of(Plane(ecliptic_pole).local(seen(name))).longitude;
  }
  /// In degrees a day.
  double eastward(const std::string& from, const std::string& to) {
    const StateVector way = between(from, to);
    return dot(cross(way.position, way.velocity), ecliptic_pole) / dot(way.position, way.position) *
           180 / std::numbers::pi;
  }
  /// From the step's site, in a scene whose epoch is J2000.
  SkyAngles overhead(const std::string& name) {
    const double date = julian_date_of_j2000 + run().time();
    const EarthOrientation earth(date);
    const LocalFrame local(step().view.sky.site.value(),
                           earth.sidereal_angle(utc_of(date).value()));
    return local.horizontal(earth.of_date(seen(name)) - local.position() / si::astronomical_unit);
  }
  double diameter(const std::string& name) {
    return 2 * state().radius[body(name)] / norm(seen(name)) * 180 / std::numbers::pi;
  }
  /// To the step's end, which is noon.
  double hours_of_daylight() {
    while (overhead("Sun").latitude < 0) play({.until = run().time() + 1.0 / 1440});
    const double sunrise = run().time();
    play();
    return 48 * (run().time() - sunrise);
  }
};

TEST_CASE("retrograde-mars: Mars goes backward while the Earth overtakes it") {
  Stargazing lecture("retrograde-mars");
  lecture.next("from Gemini through Cancer into Leo");
  CHECK(std::abs(lecture.longitude("Mars") - 104) < 14);
  CHECK(lecture.eastward("Earth", "Mars") > 0.5);
  lecture.play();
  const double first_halt = lecture.longitude("Mars");
  CHECK(std::abs(first_halt - 156) < 18);
  CHECK(std::abs(lecture.eastward("Earth", "Mars")) < 0.01);
  lecture.next("Until 1 April Mars seems to move west, by 19°");
  CHECK(lecture.eastward("Sun", "Mars") > 0.4);
  lecture.play();
  CHECK(std::abs(lecture.eastward("Earth", "Mars")) < 0.01);
  CHECK(std::abs(first_halt - lecture.longitude("Mars") - 19) < 0.6);
  lecture.next("by 1.8°");
  lecture.play();
  CHECK(lecture.eastward("Earth", "Mars") > 0.4);
  const StateVector mars = lecture.between("Sun", "Mars");
  CHECK(std::abs(angle_between(cross(mars.position, mars.velocity), ecliptic_pole) - 1.8) < 0.051);
  lecture.next("it passes between Mars and the Sun");
  lecture.play({.until = days_to_date("", "2027-02-19T16:00", julian_date_of_j2000)});
  CHECK(lecture.eastward("Mars", "Earth") < -0.3);
  CHECK(std::abs(lecture.longitude("Earth") - lecture.longitude("Sun")) < 0.1);
  lecture.next("about every 26 months");
  std::vector<double> halts;
  for (double rate = 1; lecture.run().time() < lecture.step().until.value();) {
    lecture.play({.until = lecture.run().time() + 5});
    const double before = std::exchange(rate, lecture.eastward("Earth", "Mars"));
    if (before > 0 && rate < 0) halts.push_back(lecture.run().time());
  }
  REQUIRE(halts.size() == 4);
  CHECK(std::abs((halts[3] - halts[0]) / 3 / 30.44 - 26) < 0.6);
  CHECK(lecture.finished());
}

TEST_CASE("moon: the phases and the eclipses come when the captions say") {
  Stargazing lecture("moon");
  const auto phase = [&] {
    return std::remainder(lecture.longitude("Moon") - lecture.longitude("Sun"), 360);
  };
  const auto from_shadow = [&] {
    const Vec3 sun = lecture.seen("Sun");
    return norm(cross(lecture.seen("Moon"), sun)) / norm(sun) / (6378 * kilometre);
  };
  lecture.next("From new Moon on 2 May 2030");
  const double start = lecture.run().time();
  CHECK(std::abs(phase()) < 0.05);
  lecture.play();
  CHECK(std::abs(phase() - 90) < 0.05);
  lecture.next("it is full");
  lecture.play();
  CHECK(std::abs(phase()) > 179.95);
  const double full = lecture.run().time();
  lecture.next("Ten days after full Moon, a crescent is left, lit from the other side");
  lecture.play();
  CHECK(std::abs(lecture.run().time() - full - 10) < 0.01);
  CHECK(std::abs(phase() + 50) < 15);
  lecture.says("29.5 days");
  lecture.play({.until = start + 29.673});  // the new Moon of 1 June, at 06:21 UTC
  CHECK(std::abs(phase()) < 0.05);
  CHECK(std::abs(lecture.run().time() - start - 29.5) < 0.25);
  lecture.next("nearly four Earth radii south");
  lecture.play();
  CHECK(std::abs(phase()) > 179.95);
  CHECK(std::abs(from_shadow() - 3.8) < 0.2);
  CHECK(dot(lecture.seen("Moon"), ecliptic_pole) < 0);
  const StateVector moon = lecture.between("Earth", "Moon");
  CHECK(std::abs(angle_between(cross(moon.position, moon.velocity), ecliptic_pole) - 5) < 0.35);
  lecture.next("at 16:52 UTC the Moon is wholly in our shadow");
  lecture.play();
  CHECK(from_shadow() + 0.273 < 0.7);  // the Moon's radius, and the umbra's
  lecture.next("wholly hidden at 10:05 UTC");
  lecture.play();
  const double apart =
      angle_between(direction_of(lecture.overhead("Sun")), direction_of(lecture.overhead("Moon")));
  CHECK(2 * apart + lecture.diameter("Sun") < lecture.diameter("Moon"));
  CHECK(lecture.finished());
}

TEST_CASE("seasons: the Sun's height and the day's length are as the captions say") {
  Stargazing lecture("seasons");
  lecture.next("In July we are 3% further away");
  lecture.says("counts years from 2000, so it starts and ends at New Year");
  CHECK(std::abs(lecture.run().time() / 365.25 - 27) < 0.01);
  CHECK(std::abs(lecture.step().until.value() / 365.25 - 28) < 0.01);
  std::vector<double> distances;
  for (int day = 0; day < 360; day += 5) {
    lecture.play({.until = lecture.run().time() + 5});
    distances.push_back(norm(lecture.seen("Sun")));
  }
  const auto [nearest, farthest] = std::ranges::minmax_element(distances);
  CHECK(nearest - distances.begin() < 6);
  CHECK(std::abs(farthest - distances.begin() - 38) < 3);
  CHECK(std::abs(*farthest / *nearest - 1.03) < 0.005);
  lecture.next("the day lasts 16.5 hours, and at noon the Sun stands 61° high");
  CHECK(std::abs(angles_of(lecture.seen("Sun")).latitude - 23.4) < 0.05);
  CHECK(std::abs(lecture.hours_of_daylight() - 16.5) < 0.1);
  const double june = lecture.overhead("Sun").latitude;
  CHECK(std::abs(june - 61) < 0.5);
  lecture.next("The day lasts 7.5 hours, and the Sun gets only 15° high");
  CHECK(std::abs(lecture.hours_of_daylight() - 7.5) < 0.1);
  const double december = lecture.overhead("Sun").latitude;
  CHECK(std::abs(december - 15) < 0.5);
  lecture.says("more than three times");
  CHECK(direction_of({0, june}).z > 3 * direction_of({0, december}).z);
  lecture.next("crosses the northern sky, and stands 61° high");
  lecture.play();
  CHECK(angle_between(direction_of(lecture.overhead("Sun")), direction_of({0, 61})) < 0.7);
  CHECK(lecture.finished());
}

TEST_CASE("apophis-2029: the pass is JPL's, and changes the orbit as the captions say") {
  Stargazing lecture("apophis-2029");
  const auto orbit_about = [&](const char* name) {
    const double mu = lecture.run().settings().G * lecture.state().mass[lecture.body(name)];
    return std::pair(elements_of(lecture.between(name, "Apophis"), mu), mu);
  };
  const auto year = [&] { return orbit_about("Sun").first.period(orbit_about("Sun").second); };
  lecture.next("in 324 days");
  CHECK(std::abs(year() - 324) < 0.6);
  lecture.next("At 21:45 UTC it is 38,000 km from the Earth's centre");
  CHECK(norm(lecture.seen("Apophis")) < norm(lecture.seen("Moon")));
  lecture.play();
  const StateVector nearest = lecture.between("Earth", "Apophis");
  const Vec3 earths_way = lecture.between("Sun", "Earth").velocity;
  CHECK(std::abs(norm(nearest.position) / kilometre - 38011.45) < 5);
  lecture.next("7.4 km/s, and crosses our sky at 40° an hour");
  CHECK(std::abs(norm(nearest.velocity) / kilometre / si::day - 7.4) < 0.05);
  CHECK(within(norm(nearest.velocity) / norm(nearest.position) / 24, 40 * std::numbers::pi / 180,
               0.02));
  lecture.says("by 27°");
  CHECK(std::abs(std::asin(1 / orbit_about("Earth").first.eccentricity) * 360 / std::numbers::pi -
                 27) < 0.5);
  lecture.next("from 0.92 au to 1.10 au, and its year from 324 days to 423");
  lecture.says("behind the Earth");
  CHECK(dot(nearest.position, earths_way) < 0);
  CHECK(std::abs(orbit_about("Sun").first.semi_major_axis - 0.92) < 0.005);
  lecture.play();
  CHECK(std::abs(orbit_about("Sun").first.semi_major_axis - 1.10) < 0.005);
  CHECK(std::abs(year() - 423) < 0.6);
  CHECK(lecture.finished());
}

}  // namespace
}  // namespace orrery::testing
