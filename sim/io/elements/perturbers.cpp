#include "sim/io/elements/perturbers.hpp"

#include <fmt/format.h>

#include <array>
#include <map>

#include "sim/base/assets.hpp"
#include "sim/io/table/table.hpp"
#include "sim/physics/conic.hpp"

namespace orrery {
namespace {

Reading all_perturbers() {
  return read_table(
      std::ranges::find(embedded_assets(), "asteroids.csv", &EmbeddedFile::path)->bytes);
}

/// Catalogues write "(1) Ceres" and "1 Ceres (A801 AA)".
bool is_catalogued_as(std::string_view entry, std::string_view name) {
  if (entry.find(name.substr(name.rfind(' ') + 1)) == std::string_view::npos) return false;
  std::string bare(trimmed(entry.substr(0, entry.find('(', 1))));
  std::erase_if(bare, [](char c) { return c == '(' || c == ')'; });
  return bare == name ||
         bare.substr(std::min(bare.size(), bare.find_first_not_of("0123456789 "))) == name;
}

std::string_view number_of(std::string_view perturber) {
  static const std::map<std::string_view, std::string_view> numbers{
      {"Ceres", "1"},     {"Vesta", "4"},        {"Pallas", "2"},      {"Hygiea", "10"},
      {"Davida", "511"},  {"Interamnia", "704"}, {"52 Europa", "52"},  {"Sylvia", "87"},
      {"Eunomia", "15"},  {"Juno", "3"},         {"Psyche", "16"},     {"Camilla", "107"},
      {"Thisbe", "88"},   {"Iris", "7"},         {"Euphrosyne", "31"}, {"Cybele", "65"},
      {"Pluto", "134340"}};
  return numbers.at(perturber);
}

/// What the planets change only by some per cent, in any frame. The distance is in au.
struct OrbitShape {
  double pericentre, eccentricity;
};

OrbitShape shape_of(const GivenElements& orbit) {
  const double e = orbit[OrbitElement::eccentricity];
  return {orbit.value_or(OrbitElement::pericentre_distance,
                         orbit[OrbitElement::semi_major_axis] * (1 - e)),
          e};
}

/// Of its bodies, if they have names.
std::vector<OrbitShape> shapes_in(const Scene& scene) {
  const State& state = scene.state;
  const std::size_t sun = heaviest_body(state);
  const double gm = scene.settings.G * state.mass[sun];
  const double unit = unit_system(scene.settings.units).metres / si::astronomical_unit;
  std::vector<OrbitShape> shapes;
  for (std::size_t i = 0; i < state.name.size(); ++i) {
    const auto [distance, momentum] = pericentre_of(state.position[i] - state.position[sun],
                                                    state.velocity[i] - state.velocity[sun], gm);
    shapes.push_back({distance * unit, momentum * momentum / (gm * distance) - 1});
  }
  return shapes;
}

/// A bare number, such as the Minor Planet Center's 00001, may as well count a table's rows. So the
/// orbit must be the perturber's too.
bool is_perturber(std::string_view entry, const OrbitShape& shape, const Reading& all,
                  std::size_t row) {
  if (is_catalogued_as(entry, all.state.name[row])) return true;
  if (entry.ends_with(')')) entry.remove_suffix(1);
  entry.remove_prefix(std::min(entry.size(), entry.find_first_not_of("(0")));
  if (entry == "D4340") entry = "134340";  // Pluto's, as the Center packs it
  if (entry != number_of(all.state.name[row])) return false;
  const OrbitShape own = shape_of(all.orbits->orbits[row]);
  return std::abs(shape.pericentre / own.pericentre - 1) < 0.03 &&
         std::abs(shape.eccentricity - own.eccentricity) < 0.03;
}

void leave_out(Reading& reading, const std::function<bool(std::size_t row)>& is_there) {
  if (!reading.orbits || reading.orbits->centre || !reading.orbits->around.empty()) return;
  std::vector<std::size_t> kept;
  std::vector<GivenElements> orbits;
  std::vector<std::string_view> names;
  for (std::size_t row = 0; row < reading.state.name.size(); ++row) {
    if (is_there(row)) {
      names.emplace_back(reading.state.name[row]);
    } else {
      kept.push_back(row);
      orbits.push_back(reading.orbits->orbits[row]);
    }
  }
  if (names.empty()) return;
  if (kept.empty()) throw InputError("the scene has all of its bodies already");
  reading.notes.push_back(
      fmt::format("left out {}, which the scene has already", listed(names, "and")));
  std::erase_if(reading.orbits->surplus,
                [&](const auto& one) { return !std::ranges::binary_search(kept, one.body); });
  for (OrbitList::Surplus& one : reading.orbits->surplus)
    one.body = std::ranges::lower_bound(kept, one.body) - kept.begin();
  reading.orbits->orbits = std::move(orbits);
  reading.state = subset(reading.state, kept);
}

}  // namespace

bool names_perturbers(const std::filesystem::path& path) {
  std::error_code ignored;  // then it is no file of the user's
  return path == "asteroids" && !std::filesystem::is_regular_file(path, ignored);
}

Reading perturbers_for(Scene& scene) {
  if (!scene.epoch || scene.settings.units == Units::nbody)
    throw InputError("they need a dated solar system, such as solar-system-moon");
  Reading reading = all_perturbers();
  State& state = scene.state;
  const std::vector<OrbitShape> shapes = shapes_in(scene);
  leave_out(reading, [&](std::size_t row) {
    std::size_t body = 0;
    while (body < shapes.size() && !is_perturber(state.name[body], shapes[body], reading, row))
      ++body;
    if (body == shapes.size()) return false;
    if (state.mass[body] == 0 && presence(state)[body])
      state.mass[body] =
          reading.state.mass[row] * si::solar_mass / unit_system(scene.settings.units).kilograms;
    return true;
  });
  return reading;
}

void leave_out_perturbers(Reading& reading, const Scene& scene) {
  const Reading all = all_perturbers();
  std::vector<std::size_t> present;
  for (std::size_t row = 0; row < all.state.size(); ++row) {
    const std::vector<std::string>& names = scene.state.name;
    const std::size_t body = std::ranges::find(names, all.state.name[row]) - names.begin();
    if (body < names.size() && scene.state.mass[body] > 0) present.push_back(row);
  }
  leave_out(reading, [&](std::size_t row) {
    const OrbitShape shape = shape_of(reading.orbits->orbits[row]);
    return std::ranges::any_of(present, [&](std::size_t perturber) {
      return is_perturber(reading.state.name[row], shape, all, perturber);
    });
  });
}

}  // namespace orrery
