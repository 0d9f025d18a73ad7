#include <numbers>

#include "labs/maxwell/studies.hpp"
#include "tests/labs/support.hpp"

namespace orrery::lab::maxwell {
namespace {

TEST_CASE("the transfer matrix gives the textbook's reflection from quarter-wave layers") {
  const double centre = 2 * std::numbers::pi / centre_wavelength;
  for (const int layers : {4, 20, 35}) {
    const int pairs = layers / 2;
    const double admittance = std::pow(1.5 / 1.2, 2 * pairs) * (layers % 2 == 0 ? 1 : 1.5 * 1.5);
    const Scattering found = transfer_matrix(bragg_reflector(layers).layers, centre);
    CHECK(std::abs(found.reflected) == doctest::Approx((admittance - 1) / (admittance + 1)));
    CHECK(std::norm(found.reflected) + std::norm(found.transmitted) == doctest::Approx(1));
  }
}

TEST_CASE("the potential in the coaxial line falls as the logarithm of the radius") {
  const CrossSection section = coaxial_line().section;
  const std::vector<double> volts = section.potential();
  const auto at_radius = [&](int radius) { return volts[section.path_start + radius]; };
  CHECK(at_radius(0) == 1);
  CHECK(at_radius(section.path_length) == 0);
  const double ratio = (at_radius(4) - at_radius(5)) / (at_radius(5) - at_radius(6));
  CHECK(std::abs(ratio / (std::log(5.0 / 4) / std::log(6.0 / 5)) - 1) < 0.05);
}

TEST_ON_EACH_DEVICE("a standing wave is an eigenvector of the curl") {
  check_passes(cavity_study(), device, {3, 4, 13, 40});
}

TEST_ON_EACH_DEVICE("lines match their transfer matrices and lose no power") {
  for (const Line& line : {coaxial_line(), bragg_reflector(4)}) {
    const Study study = line_study(line);
    check_passes(study, device, study.sizes);
  }
}

}  // namespace
}  // namespace orrery::lab::maxwell
