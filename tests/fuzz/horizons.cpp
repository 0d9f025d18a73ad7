#include "sim/io/horizons.hpp"

#include "tests/fuzz/fuzz.hpp"

void orrery::fuzz(std::string_view input) {
  const HorizonsTable table = read_horizons(input);
  Scene scene{.settings = {.units = Units::solar}, .epoch = table.rows.at(0).julian_date};
  scene.state.add(1, {}, {});
  scene.state.name = {"Sun"};
  add_body(scene, table);
  require(scene.state.size() == 2 && scene.state.name.size() == 2);
}
