#include "sim/model/box.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "sim/base/error.hpp"
#include "sim/model/dates.hpp"
#include "sim/model/softening.hpp"
#include "sim/model/tolerance.hpp"
#include "sim/physics/elementary.hpp"
#include "sim/physics/quantity.hpp"

namespace orrery {
namespace {

struct CosmologyKey {
  std::string_view name;
  double Cosmology::*value;
  Range range;
};

constexpr std::array cosmology_keys{
    CosmologyKey{"omega_m", &Cosmology::omega_m, {0.01, 10}},
    CosmologyKey{"omega_lambda", &Cosmology::omega_lambda, {-10, 10}},
    CosmologyKey{"h", &Cosmology::h, {0.1, 2}},
    CosmologyKey{"w0", &Cosmology::w0, {-3, 1}},
    CosmologyKey{"wa", &Cosmology::wa, {-3, 3}},
    CosmologyKey{"omega_b", &Cosmology::omega_b, {0, 10}},
    CosmologyKey{"n_s", &Cosmology::n_s, {0, 2}},
    CosmologyKey{"sigma_8", &Cosmology::sigma_8, {0, 5}}};

/// To six bits, so that a resumed run, whose clock is rounded otherwise, takes the same steps.
double coarsely(double step) {
  int exponent = 0;
  const double fraction = std::frexp(step, &exponent);
  return std::ldexp(std::floor(64 * fraction), exponent - 6);
}

double in_si(double value, Quantity quantity, const Cosmology& cosmology) {
  const UnitSystem& system = unit_system(Units::cosmic);
  const double speed = system.metres / system.seconds;
  switch (quantity) {
    case Quantity::velocity: return value * speed;
    case Quantity::length: return value / cosmology.h * system.metres;
    case Quantity::time: return value / cosmology.h * system.seconds;
    case Quantity::mass: return value / cosmology.h * system.kilograms;
    case Quantity::energy: break;
  }
  return value / cosmology.h * system.kilograms * speed * speed;
}

}  // namespace

std::string cosmology_text(const Cosmology& cosmology) {
  std::string text;
  for (const CosmologyKey& key : cosmology_keys)
    text += fmt::format(",{}={}", key.name, cosmology.*key.value);
  return text.substr(1);
}

void set_cosmology(Cosmology& cosmology, std::string_view text) {
  std::vector<std::string> given;
  for (const std::string_view item : pieces(text, ',')) {
    const std::size_t equals = item.find('=');
    const std::string name = squeezed(item.substr(0, equals), " ");
    const auto key = std::ranges::find(cosmology_keys, name, &CosmologyKey::name);
    if (key == cosmology_keys.end() || equals == std::string_view::npos) {
      throw InputError(fmt::format("--cosmology takes KEY=VALUE for {}, not '{}'",
                                   listed(names_in<CosmologyKey>(cosmology_keys), "and"), item));
    }
    cosmology.*key->value =
        parse_number("the cosmology's " + name, squeezed(item.substr(equals + 1), " "), key->range);
    given.push_back(name);
  }
  if (std::ranges::count(given, "omega_m") > 0 && std::ranges::count(given, "omega_lambda") == 0)
    cosmology.omega_lambda = 1 - cosmology.omega_m;
  universe_of(cosmology);
}

void take_method_of_box(Settings& settings, const Overrides& stated) {
  if (!stated.contains("integrator"))
    settings.integrator = std::ranges::find_if(integrator_rows(), &IntegratorRow::in_box)->name;
  if (!stated.contains("solver")) settings.solver = SolverKind::tree;
  if (!stated.contains("softening-law")) settings.softening_law = SofteningLaw::spline;
  if (!stated.contains("precision")) settings.precision = Precision::float32;
  if (!stated.contains("levels")) settings.levels = most_levels;
}

double mass_of_box(const Settings& settings) {
  const double critical =
      3 * hubble_constant * hubble_constant / (8 * std::numbers::pi * settings.G);
  return settings.cosmology.omega_m * critical * settings.box * settings.box * settings.box;
}

double mean_spacing(const Settings& settings, std::size_t bodies) {
  return settings.box / elementary::cbrt(static_cast<double>(bodies));
}

bool rounding_heats_box(const Settings& settings, double softening, std::size_t bodies) {
  if (settings.precision != Precision::float32 || settings.solver != SolverKind::tree) return false;
  // A pair's energy errs by last_digit / softening of itself, and is spacing / softening times that
  // of a usual body.
  const double last_digit = settings.box * 0x1p-24;
  return last_digit * mean_spacing(settings, bodies) > 0.25 * softening * softening;
}

int mesh_side(std::size_t bodies) {
  // A side with a large prime factor would be slow to transform.
  const auto is_quick = [](int side) {
    for (const int factor : {2, 3, 5, 7, 11, 13}) {
      while (side % factor == 0) side /= factor;
    }
    return side == 1;
  };
  const int lattice = std::max(1, static_cast<int>(std::lround(std::cbrt(bodies))));
  int side = 2 * lattice;
  while (side < 32) side += 2 * lattice;
  // A lattice would beat against any other mesh, and make long waves that are not there.
  if (std::size_t{1} * lattice * lattice * lattice == bodies) return side;
  while (!is_quick(side)) side += 2;
  return side;
}

double longest_step_in_box(const Settings& settings, std::size_t bodies) {
  const double speed = std::min(1000.0, 30 * settings.box);  // of the largest halos, in km/s
  const double cell = settings.box / mesh_side(bodies);
  return coarsely(std::min(0.5 * cell / speed, 0.1 / hubble_constant));
}

double whole_step(const Settings& settings, double time) {
  if (settings.box == 0) return settings.dt;
  const double share = 0.2 * std::sqrt(effective_eta(settings));
  return std::min(settings.dt, coarsely(share / epoch_of(settings, time).hubble));
}

void require_sound_box(const State& state, const Settings& settings) {
  if ((settings.box > 0) != (settings.units == Units::cosmic)) {
    throw InputError(
        "--box and --units cosmic go together, and are for a scene such as cosmic-web or a "
        "cosmological snapshot");
  }
  if (settings.box == 0) return;
  if (settings.G != unit_system(Units::cosmic).G)
    throw InputError("a box has nature's gravity, and takes no --G");
  if (state.time == 0)
    throw InputError("a box cannot start at the big bang; its time is the age of the universe");
  epoch_of(settings, state.time);
  const double share = state.total_mass() / mass_of_box(settings);
  if (!(std::abs(share - 1) < 0.02)) {
    throw InputError(fmt::format(
        "the bodies' mass is that of omega_m = {:.4g} in this box, but the cosmology has {}",
        share * settings.cosmology.omega_m, settings.cosmology.omega_m));
  }
  if (settings.solver != SolverKind::tree) return;
  const SofteningLengths lengths(settings, state);
  // The spline must end within the tree's cutoff.
  const double most = cells_in_cutoff * settings.box / mesh_side(state.size()) / 2.8;
  const double least = 1e-6 * settings.box;
  if (lengths.least() < least || lengths.greatest() > most) {
    throw InputError(fmt::format(
        "the tree in this box needs a --softening from {:.2g} to {:.2g} Mpc/h", least, most));
  }
}

Epoch epoch_of(const Settings& settings, double time) {
  return universe_of(settings.cosmology).at_time(time);
}

double scale_factor_of(const Settings& settings, double time) {
  return settings.box > 0 ? epoch_of(settings, time).a : 1;
}

double energy_scale_of(const Diagnostics& totals, const Settings& settings, double time) {
  if (settings.box == 0) return 0;
  return epoch_of(settings, time).a *
         std::max(totals.kinetic_energy, std::abs(totals.potential_energy));
}

TrueValue true_value(double value, Quantity quantity, const Settings& settings) {
  if (settings.box == 0) return {value, settings.units};
  return {in_si(value, quantity, settings.cosmology), Units::si};
}

std::string time_text(double time, const Settings& settings, int digits) {
  const TrueValue span = true_value(time, Quantity::time, settings);
  return format_quantity(span.value, Quantity::time, span.units, digits);
}

std::string age_text(const Cosmology& cosmology, double time) {
  return format_quantity(in_si(time, Quantity::time, cosmology), Quantity::time, Units::si, 3);
}

std::string redshift_text(const Settings& settings, double time) {
  const double redshift = std::round(1e3 * epoch_of(settings, time).redshift()) / 1e3 + 0.0;
  return fmt::format("z = {:.{}g}", redshift, redshift < 999 ? 3 : 4);
}

std::string epoch_text(const Settings& settings, double time) {
  if (time == 0) return "";
  return redshift_text(settings, time) + ", " + age_text(settings.cosmology, time);
}

bool names_epoch(std::string_view text) {
  const std::string bare = squeezed(text, " ");
  return bare.starts_with("z=") || bare.starts_with("a=");
}

double parse_span(std::string_view name, std::string_view text, const Settings& settings,
                  Range range) {
  if (settings.box == 0 || is_bare_number(text) || text.ends_with("/h"))
    return parse_quantity(name, text, dimension::time, settings.units, range);
  return parse_quantity(name, text, dimension::time, Units::si, range) * settings.cosmology.h /
         unit_system(Units::cosmic).seconds;
}

double parse_time_in(const Scene& scene, std::string_view name, std::string_view text) {
  const Settings& settings = scene.settings;
  if (settings.box == 0) {
    if (!names_epoch(text)) return parse_time(name, text, settings.units, calendar_of(scene));
    throw InputError(fmt::format("{} {} is for an expanding box, such as cosmic-web", name, text));
  }
  if (!names_epoch(text)) {
    const double age = parse_span(name, text, settings);
    try {
      return epoch_of(settings, age).time;
    } catch (const InputError& error) {
      throw InputError(fmt::format("{} {} is an age, and {}; write a time as z=0, a=1 or 13.8Gyr",
                                   name, text, error.what()));
    }
  }
  const std::string bare = squeezed(text, " ");
  const double value = parse_number(name, bare.substr(2));
  const double a = bare.front() == 'a' ? value : 1 / (1 + value);
  const double time = universe_of(settings.cosmology).at_scale(a).time;
  // A snapshot's own epoch is not to be missed by a rounding error.
  return std::abs(time / scene.state.time - 1) < 1e-9 ? scene.state.time : time;
}

}  // namespace orrery
