#include "sim/physics/units.hpp"

#include "tests/support/testing.hpp"

namespace orrery {
namespace {

TEST_CASE("a time is shown in the unit that reads best") {
  const auto shown = [](double days) {
    return format_quantity(days, Quantity::time, Units::solar, 3);
  };
  CHECK(shown(0.5) == "12 h");
  CHECK(shown(1) == "1 day");
  CHECK(shown(1.5) == "1.5 days");
  CHECK(shown(730.5) == "2 yr");
}

}  // namespace
}  // namespace orrery
