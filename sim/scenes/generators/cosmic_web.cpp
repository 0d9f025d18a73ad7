// A box of the young universe: a lattice of dark matter, with the ripples that grow into the web.

#include <fmt/core.h>

#include "sim/analysis/ripples.hpp"
#include "sim/base/translation.hpp"
#include "sim/io/spectrum_table.hpp"
#include "sim/model/box.hpp"
#include "sim/physics/elementary.hpp"
#include "sim/scenes/generators/generator.hpp"

namespace orrery {
namespace {

int lattice_side(std::int64_t bodies) {
  return std::max(1, static_cast<int>(elementary::cbrt(static_cast<double>(bodies) + 0.5)));
}

LinearPower power_for(Scene& scene, int side) {
  Settings& settings = scene.settings;
  Cosmology& cosmology = settings.cosmology;
  if (settings.spectrum.empty()) {
    if (cosmology.omega_b >= cosmology.omega_m) {
      throw InputError(fmt::format("omega_b is a part of omega_m, so its {} must be less than {}",
                                   cosmology.omega_b, cosmology.omega_m));
    }
    return LinearPower(cosmology);
  }
  const double fundamental = 2 * std::numbers::pi / settings.box;
  LinearPower power = read_spectrum(settings.spectrum, {fundamental, fundamental * side / 2});
  cosmology.sigma_8 = power.sigma_8();
  scene.notes.push_back(fmt::format("{} keeps its own amplitude, a sigma_8 of {:.4g}.",
                                    settings.spectrum, cosmology.sigma_8));
  if (cosmology.sigma_8 < 0.1 || cosmology.sigma_8 > 3) {
    throw InputError(fmt::format(
        "{} has a sigma_8 of {:.3g}; it must be for z = 0, with k in h/Mpc and P in (Mpc/h)^3",
        settings.spectrum, cosmology.sigma_8));
  }
  // Only the table knows its shape, so no fit may stand for this box's linear power.
  cosmology.sigma_8 = 0;
  return power;
}

void generate_cosmic_web(GeneratorContext& context) {
  Scene& scene = context.scene();
  const Settings& settings = scene.settings;
  const auto require = [&](bool met, const char* what) {
    if (!met) throw InputError(fmt::format("{}: the generator 'cosmic-web' {}", scene.name, what));
  };
  require(settings.box > 0, "needs a box");
  require(settings.units == Units::cosmic, "needs units = \"cosmic\"");
  require(scene.state.size() == 0, "takes no [[body]]");
  const Ripples ripples{lattice_side(settings.bodies), 1 / (1 + context.parameter("redshift")),
                        context.choice("amplitudes") == "fixed",
                        context.choice("phases") == "paired"};
  const LinearPower power = power_for(scene, ripples.side);
  const double mass = mass_of_box(settings) / static_cast<double>(context.count());
  context.begin("dark matter");
  for (const StateVector& motion : rippled_lattice(ripples, power, settings))
    context.add(mass, motion);
  scene.state.time = universe_of(settings.cosmology).at_scale(ripples.a).time;
}

}  // namespace

Generator cosmic_web_generator() {
  return {.name = "cosmic-web",
          .parameters = {{"redshift", "At the start.", 49, {0, 999}},
                         {"amplitudes",
                          "fixed gives each wave just its mean power.",
                          0,
                          {0, 1},
                          {},
                          {"random", "fixed"}},
                         {"phases",
                          "paired turns each crest into a trough.",
                          0,
                          {0, 1},
                          {},
                          {"random", "paired"}}},
          .components = {{translatable("dark matter"), {0.62F, 0.6F, 1}}},
          .generate = generate_cosmic_web,
          .softening =
              [](const GeneratorContext& context) {
                return usual_softening_in_box(context.settings(), context.count());
              },
          .possible_count =
              [](std::int64_t bodies) {
                const std::int64_t side = lattice_side(bodies);
                return side * side * side;
              }};
}

}  // namespace orrery
