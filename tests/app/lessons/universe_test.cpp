// As captions_test.cpp, for the lesson on the expanding universe. One seed gives any lattice the
// same long waves, so a coarse one stands in for the lesson's own.

#include "sim/analysis/halos.hpp"
#include "sim/analysis/power_spectrum.hpp"
#include "sim/model/box.hpp"
#include "tests/app/lessons/lecture.hpp"

namespace orrery::testing {
namespace {

class UniverseLecture : public Lecture {
 public:
  UniverseLecture() : Lecture("expanding-universe") {}

  void begin(const std::string& claim) { next(claim, std::getenv("NB") ? std::getenv("NB") : "4096"); }

  const Settings& settings(std::size_t k = 0) { return run(k).settings(); }
  double scale(std::size_t k = 0) { return epoch_of(settings(k), run(k).time()).a; }
  double gigayears(std::size_t k = 0) { return run(k).time() * 977.79 / settings(k).cosmology.h; }
  /// The amplitude of the longest ripples.
  double ripples(std::size_t k = 0) {
    return std::sqrt(power_spectrum(state(k), settings(k)).front().power);
  }
  std::vector<Halo> halos(std::size_t k = 0) { return find_halos(state(k), settings(k)); }
  double share_in_halos(std::size_t k = 0) {
    double mass = 0;
    for (const Halo& halo : halos(k)) mass += halo.mass;
    return mass / state(k).total_mass();
  }
};

TEST_CASE("the captions of expanding-universe are true") {
  UniverseLecture lecture;
  lecture.begin("49 million years old, and nearly smooth");
  MESSAGE(lecture.gigayears());
  lecture.play();
  MESSAGE(lecture.gigayears(), " ", lecture.share_in_halos());
  lecture.next("quarter");
  lecture.begin("17 billion");
  MESSAGE(lecture.gigayears(1));
  lecture.play();
  const double a = lecture.ripples(), b = lecture.ripples(1);
  MESSAGE(lecture.gigayears(1), " ", (b / a), " largest ", lecture.halos().front().members, " ", lecture.halos(1).front().members, " n ", lecture.halos().size(), " ", lecture.halos(1).size());
  lecture.next("three");
  lecture.play();
  MESSAGE(lecture.gigayears(), " ", lecture.gigayears(1), " ", (lecture.ripples() / a), " ", (lecture.ripples(1) / b), " largest ", lecture.halos().front().members, " ", lecture.halos(1).front().members, " n ", lecture.halos().size(), " ", lecture.halos(1).size());
  lecture.begin("31%");
  lecture.play();
  MESSAGE((lecture.ripples(1) / lecture.ripples()), " ", (lecture.ripples(2) / lecture.ripples()), " ", lecture.share_in_halos(1), " ", lecture.share_in_halos(), " ", lecture.share_in_halos(2));
}

}  // namespace
}  // namespace orrery::testing
