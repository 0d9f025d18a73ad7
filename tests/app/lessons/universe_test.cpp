// As captions_test.cpp, for the lesson on the expanding universe. One seed gives any lattice the
// same long waves, so a coarse one stands in for the lesson's own.

#include <algorithm>
#include <numeric>

#include "sim/analysis/halos.hpp"
#include "sim/analysis/power_spectrum.hpp"
#include "sim/model/box.hpp"
#include "tests/app/lessons/lecture.hpp"

namespace orrery::testing {
namespace {

class UniverseLecture : public Lecture {
 public:
  UniverseLecture() : Lecture("expanding-universe") {}

  void begin(const std::string& claim) { next(claim, "4096"); }

  const Settings& settings(std::size_t k = 0) { return run(k).settings(); }
  double scale(std::size_t k = 0) { return epoch_of(settings(k), run(k).time()).a; }
  double gigayears(std::size_t k = 0) { return run(k).time() * 977.79 / settings(k).cosmology.h; }
  /// The amplitude of the longest ripples.
  double ripples(std::size_t k = 0) {
    return std::sqrt(power_spectrum(state(k), settings(k)).front().power);
  }
  double largest_halo(std::size_t k = 0) {
    return static_cast<double>(find_halos(state(k), settings(k)).at(0).members);
  }
  std::size_t halos(std::size_t k) { return find_halos(state(k), settings(k)).size(); }
  /// The share of the matter in the fullest tenth of 16³ cells.
  double share_in_a_tenth() {
    std::vector<double> cells(4096);
    for (const Vec3& at : state().position) {
      const auto cell = vector_cast<int>(at * (16 / settings().box) + Vec3{0.5, 0.5, 0.5});
      ++cells.at(cell.x % 16 + cell.y % 16 * 16 + cell.z % 16 * 256);
    }
    std::ranges::sort(cells, std::greater());
    return std::accumulate(cells.begin(), cells.begin() + 409, 0.0) / 4096;
  }
};

TEST_CASE("the captions of expanding-universe are true") {
  UniverseLecture lecture;
  lecture.begin("49 million years old and nearly smooth");
  lecture.says(
      "In half a billion years it grows five times wider, and its ripples are still faint");
  CHECK(within(lecture.gigayears(), 0.049, 0.01));
  CHECK(within(lecture.scale(), 1.0 / 50, 1e-6));
  CHECK(lecture.share_in_a_tenth() < 0.11);
  lecture.play();
  CHECK(within(lecture.gigayears() - 0.049, 0.5, 0.01));
  CHECK(within(lecture.scale(), 5.0 / 50, 1e-6));
  CHECK(lecture.share_in_a_tenth() < 0.15);

  lecture.next("another ten times wider");
  lecture.says("13.8 billion years on");
  lecture.play();
  CHECK(within(lecture.scale(), 1, 1e-9));
  CHECK(within(lecture.gigayears(), 13.8, 0.003));

  lecture.next("Over half of the matter has gathered in a tenth of the volume");
  CHECK(lecture.share_in_a_tenth() > 0.5);

  lecture.begin("the same matter and the same ripples");
  lecture.says("At a fifth of today's size, they are still alike");
  const auto matter = [&](std::size_t k) {
    const Cosmology& cosmology = lecture.settings(k).cosmology;
    return cosmology.omega_m * cosmology.h * cosmology.h;
  };
  CHECK(within(matter(1), matter(0), 1e-3));
  CHECK(lecture.settings(1).cosmology.omega_lambda == 0);
  CHECK(within(lecture.ripples(1), lecture.ripples(), 1e-4));
  lecture.play();
  CHECK(within(lecture.scale(1), 0.2, 1e-6));
  CHECK(within(lecture.ripples(1), lecture.ripples(), 0.01));

  lecture.next("over 17 billion years");
  lecture.says("its power spectrum lies higher");
  lecture.says("about a fifth more");
  lecture.play();
  const auto ours = power_spectrum(lecture.state(), lecture.settings());
  const auto without = power_spectrum(lecture.state(1), lecture.settings(1));
  for (std::size_t bin = 0; bin < 7; ++bin) CHECK(without.at(bin).power > ours.at(bin).power);
  CHECK(within(lecture.scale(1), 1, 1e-9));
  CHECK(within(lecture.gigayears(1), 17.3, 0.01));
  const std::array ripples{lecture.ripples(), lecture.ripples(1)};
  CHECK(within(ripples[1] / ripples[0], 1.2, 0.02));
  const std::array largest{lecture.largest_halo(), lecture.largest_halo(1)};

  lecture.next("three times today's size");
  lecture.says("grow by only a quarter. Without it they double, and the halos go on merging");
  lecture.play();
  CHECK(within(lecture.scale(1), 3, 1e-9));
  CHECK(within(lecture.ripples() / ripples[0], 1.25, 0.02));
  CHECK(within(lecture.ripples(1) / ripples[1], 2, 0.04));
  CHECK(lecture.largest_halo() < 2 * largest[0]);
  CHECK(lecture.largest_halo(1) > 3 * largest[1]);

  lecture.begin("Matter is 31% of our universe");
  lecture.says("Atoms alone would be 5%");
  lecture.says("to redshift 4, a fifth of today's size");
  CHECK(within(lecture.settings().cosmology.omega_m, 0.31, 0.01));
  CHECK(within(lecture.settings().cosmology.omega_b, 0.05, 0.05));
  lecture.play();
  for (const std::size_t k : {0, 1, 2}) CHECK(within(lecture.scale(k), 0.2, 1e-6));

  lecture.next("31%, 5% and 60% of matter make by redshift 0");
  lecture.says("13.8, 21.5 and 11.3 billion years old");
  lecture.says("about two thirds as strong");
  lecture.play();
  CHECK(within(lecture.gigayears(), 13.8, 0.003));
  CHECK(within(lecture.gigayears(1), 21.5, 0.003));
  CHECK(within(lecture.gigayears(2), 11.3, 0.004));
  CHECK(within(lecture.ripples(1) / lecture.ripples(), 2.0 / 3, 0.02));
  CHECK(lecture.ripples(2) > 1.1 * lecture.ripples());
  CHECK(lecture.halos(1) < lecture.halos(0));
  CHECK(lecture.halos(0) < lecture.halos(2));
  CHECK(lecture.finished());
}

}  // namespace
}  // namespace orrery::testing
