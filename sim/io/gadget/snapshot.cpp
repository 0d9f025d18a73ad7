#include "sim/io/gadget/snapshot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/io/table/cells.hpp"

namespace orrery::gadget {
namespace {

namespace fs = std::filesystem;

constexpr const char* parameter_file = "parameters-usedvalues";

bool is_swift(const Parameters& parameters) {
  return parameters.has("Unit length in cgs (U_L)") || parameters.has("Cosmological run");
}

bool is_comoving(const Parameters& parameters) {
  if (const auto stated = parameters.number({"ComovingIntegrationOn", "Cosmological run"})) {
    return *stated != 0;
  }
  // GADGET-2's header does not say. In a comoving run its time is the scale factor, 1 / (1 + z).
  const auto value = [&](const char* name) { return parameters.number({name}).value_or(0); };
  const double z = value("Redshift");
  if (z > 0 && value("BoxSize") > 0) return true;
  return std::abs(value("Time") * (1 + z) - 1) < 1e-6 && (z != 0 || value("Omega0") > 0);
}

bool is_periodic(const Parameters& parameters) {
  if (parameters.has("GRAVITY_NOT_PERIODIC")) return false;
  const auto stated = parameters.number({"PeriodicBoundariesOn", "InitialConditions:periodic"});
  // GADGET-4 is periodic on request, and AREPO, which has a Voronoi mesh, by default.
  return stated ? *stated != 0 : parameters.has("PERIODIC") || parameters.has("VORONOI");
}

/// GADGET's 1.989e33 g and 3.085678e21 cm are a solar mass and a kiloparsec, rounded.
double as_meant(double size, std::initializer_list<double> named) {
  for (const double unit : named) {
    const double meant = unit * std::pow(10, std::round(std::log10(size / unit)));
    if (std::abs(size / meant - 1) < 1e-3) return meant;
  }
  return size;
}

/// In cgs. SWIFT has a second set, with the prefix "internal ", for its constants and parameters.
std::optional<UnitSizes> cgs_sizes(const Parameters& parameters, const std::string& prefix = "") {
  const auto length = parameters.number(
      {prefix + "Unit length in cgs (U_L)", "UnitLength_in_cm", "UnitLength_In_CGS"});
  const auto mass =
      parameters.number({prefix + "Unit mass in cgs (U_M)", "UnitMass_in_g", "UnitMass_In_CGS"});
  const auto time = parameters.number({prefix + "Unit time in cgs (U_t)"});
  const auto velocity =
      length && time ? *length / *time
                     : parameters.number({"UnitVelocity_in_cm_per_s", "UnitVelocity_In_CGS"});
  if (!length || !mass || !velocity) return std::nullopt;
  for (const double size : {*length, *mass, *velocity}) {
    if (!(size > 1e-60 && size < 1e60)) {
      throw InputError(fmt::format("it has a unit of size {}", size));
    }
  }
  return UnitSizes{*length, *mass, *velocity};
}

/// The size of SWIFT's internal units in those of its snapshot.
UnitSizes internal_sizes(const Parameters& parameters) {
  const auto outer = cgs_sizes(parameters), inner = cgs_sizes(parameters, "internal ");
  if (!outer || !inner) return {};
  return {inner->length / outer->length, inner->mass / outer->mass,
          inner->velocity / outer->velocity};
}

double unit_of_G(const UnitSizes& sizes) {
  return sizes.length * sizes.velocity * sizes.velocity / sizes.mass;
}

void read_units(const Parameters& parameters, Reading& reading) {
  const double own_G =
      parameters
          .number({"GravityConstantInternal", "Gravitational_Constant_In_Code_Inits", "newton_G"})
          .value_or(0) *
      unit_of_G(internal_sizes(parameters));
  if (const auto cgs = cgs_sizes(parameters)) {
    const UnitSizes sizes{as_meant(cgs->length / 100, {si::parsec, si::astronomical_unit}),
                          as_meant(cgs->mass / 1000, {si::solar_mass}), cgs->velocity / 100};
    const double natural_G = si::gravitational_constant / unit_of_G(sizes);
    if (own_G == 0 || std::abs(own_G / natural_G - 1) < 0.01) reading.sizes = sizes;
  }
  if (!reading.sizes && own_G != 0) {
    reading.G = own_G;
    reading.notes.push_back(fmt::format("its run had G = {:.6g}, so it is given no units", own_G));
  }
  if (!reading.sizes && !reading.G) {
    reading.notes.emplace_back("GADGET's usual units are --units galactic");
  }
  // GIZMO's units are divided by h already, and SWIFT has none. The orbits do not depend on it.
  const double h = parameters.number({"HubbleParam"}).value_or(1);
  if (reading.sizes && parameters.has("UnitLength_in_cm") && h > 0 && h != 1) {
    reading.notes.push_back(fmt::format(
        "its units are over h = {:.6g}, and stay so: divide lengths, masses and times by h", h));
  }
}

Cosmology cosmology_in(const Parameters& parameters) {
  const auto needed = [&](std::initializer_list<std::string> names) {
    if (const auto value = parameters.number(names)) return *value;
    throw InputError(
        fmt::format("this cosmological snapshot lacks its {}; put its run's {} beside it, or a "
                    "file of that name with lines for Omega0, OmegaLambda and HubbleParam",
                    *names.begin(), parameter_file));
  };
  const double baryons = parameters.number({"OmegaBaryon", "Omega_Baryon", "Omega_b"}).value_or(0);
  const auto cold = parameters.number({"Omega_cdm"});
  // SWIFT counts massive neutrinos apart, and they would otherwise pass for curvature.
  const double neutrinos = parameters.number({"Omega_nu_0"}).value_or(0);
  return {
      .omega_m = cold ? *cold + baryons + neutrinos : needed({"Omega0", "Omega_Matter", "Omega_m"}),
      .omega_lambda = needed({"OmegaLambda", "Omega_Lambda", "Omega_lambda"}),
      .h = needed({"HubbleParam", "h"}),
      .w0 = parameters.number({"w_0"}).value_or(-1),
      .wa = parameters.number({"w_a"}).value_or(0),
      .omega_b = baryons,
      .sigma_8 = 0};
}

/// GADGET-4 and AREPO stretch a box when they are compiled, and BoxSize does not show it.
bool is_stretched(const Parameters& parameters) {
  return std::ranges::any_of(std::array{'X', 'Y', 'Z'}, [&](char axis) {
    const std::string option = fmt::format("LONG_{}", axis);
    return parameters.number({option + "_BITS"}).value_or(0) != 0 ||
           parameters.number({option}).value_or(1) != 1;
  });
}

/// GADGET's units are over h, and its velocities are peculiar ones over √a. GIZMO states its units
/// with h divided in. SWIFT has no h, and peculiar velocities.
void read_box(const Parameters& parameters, Reading& reading) {
  const std::vector<double> sides = parameters.numbers("BoxSize");
  if (sides.empty() || !(sides.front() > 0) || parameters.has("GRAVITY_NOT_PERIODIC") ||
      parameters.number({"PeriodicBoundariesOn", "InitialConditions:periodic"}) == 0 ||
      std::ranges::count(sides, sides.front()) < std::ssize(sides) || is_stretched(parameters)) {
    throw InputError("this cosmological snapshot is not of a periodic cube, as Orrery's boxes are");
  }
  const bool swift = is_swift(parameters);
  BoxReading box{sides.front(), parameters.number({"Scale-factor", "Time"}).value_or(0),
                 cosmology_in(parameters)};
  UnitSizes sizes = sizes_of(Units::galactic);
  if (const auto cgs = cgs_sizes(parameters)) {
    sizes = {as_meant(cgs->length / 100, {si::parsec}),
             as_meant(cgs->mass / 1000, {si::solar_mass}), cgs->velocity / 100};
  } else {
    // A wrong guess shows in the mean density, which is checked.
    if (box.side < 1000) sizes = sizes_of(Units::cosmic);
    reading.notes.push_back(fmt::format("it gives no units, so its lengths are taken for {}/h",
                                        box.side < 1000 ? "Mpc" : "kpc"));
  }
  double times_h = swift || parameters.has("UnitLength_In_CGS") ? box.cosmology.h : 1;
  if (const auto hubble = parameters.number({"Hubble"}); hubble && !swift) {
    // GADGET-4 can do without h, and then has the true Hubble constant here.
    times_h = *hubble / hubble_constant * sizes_of(Units::cosmic).time() / sizes.time();
    if (std::abs(times_h - 1) < 1e-3) times_h = 1;
    box.cosmology.h *= times_h;
  }
  const auto over_h = [&](double size, double unit) { return as_meant(size * times_h, {unit}); };
  reading.sizes = {over_h(sizes.length, si::parsec), over_h(sizes.mass, si::solar_mass),
                   sizes.velocity * (swift ? 1 : std::sqrt(box.a))};
  reading.units = Units::cosmic;
  reading.box = box;
}

/// Plummer-equivalent. Outside cosmology GADGET and AREPO take the comoving length, and SWIFT the
/// physical one. A box takes that of z = 0, which is the lesser of the two.
double softening_of(std::size_t type, const Parameters& parameters) {
  const auto today = [&](std::optional<double> usual, std::optional<double> other) {
    const double length = usual.value_or(0);
    return is_comoving(parameters) ? std::min(length, other.value_or(length)) : length;
  };
  for (const char* kind : {"Class", "Type"}) {  // GADGET-4's word, and AREPO's
    if (const auto index =
            parameters.number({fmt::format("Softening{}OfPartType{}", kind, type)})) {
      const auto length = [&](const char* of) {
        return parameters.number({fmt::format("Softening{}{}{}", of, kind, *index)});
      };
      return today(length("Comoving"), length("MaxPhys"));
    }
  }
  if (is_swift(parameters)) {
    const char* kind = type == 1 || type == 2 ? "DM" : type == 6 ? "neutrino" : "baryon";
    const auto length = [&](const char* of) {
      const auto name = fmt::format("{} {} softening length (Plummer equivalent)", of, kind);
      return parameters.number({name + " [internal units]", name + "  [internal units]"});
    };
    return today(length("Maximal physical"), length("Comoving")) *
           internal_sizes(parameters).length;
  }
  // GIZMO gives the radius of the spline, which is 2.8 times as long, and only at that time.
  const std::vector<double> radii =
      parameters.numbers("Fixed_ForceSoftening_Keplerian_Kernel_Extent");
  if (type < radii.size()) return radii[type] / 2.8;
  constexpr std::array gadget2_names{"Gas", "Halo", "Disk", "Bulge", "Stars", "Bndry"};
  if (type >= gadget2_names.size()) return 0;
  const std::string name = fmt::format("Softening{}", gadget2_names[type]);
  const std::string in_gizmo = fmt::format("Softening_Type{}", type);
  return today(parameters.number({name, in_gizmo}),
               parameters.number({name + "MaxPhys", in_gizmo + "_MaxPhysLimit"}));
}

std::string name_of_type(std::size_t type, const Parameters& parameters) {
  constexpr std::array swift_names{"gas",   "halo",        "background", "sinks",
                                   "stars", "black holes", "neutrinos"};
  if (is_swift(parameters) && type < swift_names.size()) return swift_names[type];
  if (type == 5 && (parameters.has("VORONOI") || parameters.has("GIZMO_version"))) {
    return "black holes";
  }
  return type < type_names.size() ? std::string(type_names[type]) : fmt::format("type {}", type);
}

}  // namespace

void Parameters::add(const std::string& name, std::vector<double> values) {
  if (!has(name)) values_[name] = std::move(values);
}

void Parameters::add_lines(std::string_view text) {
  table::Cells words;
  for (table::Lines lines(text); lines.next();) {
    table::split(lines.text(), table::blanks, words);
    if (words.size() < 2) continue;
    if (const auto value = table::number_in(words[1])) add(std::string(words[0]), {*value});
  }
}

std::optional<double> Parameters::number(std::initializer_list<std::string> names) const {
  for (const std::string& name : names) {
    if (const std::vector<double> values = numbers(name); !values.empty()) return values.front();
  }
  return std::nullopt;
}

std::vector<double> Parameters::numbers(const std::string& name) const {
  return has(name) ? values_.at(name) : std::vector<double>();
}

Counts Parameters::counts(const std::string& name) const {
  Counts found{};
  const std::vector<double> low = numbers(name), high = numbers(name + "_HighWord");
  if (low.size() > most_types) {
    throw InputError(fmt::format("it has {} types; the limit is {}", low.size(), most_types));
  }
  for (std::size_t type = 0; type < low.size(); ++type) {
    const double count = low[type] + (type < high.size() ? 0x1p32 * high[type] : 0);
    if (!(count >= 0 && count <= max_bodies)) {
      throw InputError(fmt::format("its {} claims {} bodies of type {}; the limit is {}", name,
                                   count, type, with_commas(max_bodies)));
    }
    found[type] = static_cast<std::size_t>(count);
  }
  return found;
}

Reading begin_reading(const fs::path& path, Parameters& parameters) {
  // GADGET, AREPO and GIZMO soften with the spline, and SWIFT with a kernel that is very like it.
  Reading reading{.format = "gadget", .softening_law = SofteningLaw::spline};
  fs::path beside = path.parent_path() / parameter_file;
  std::error_code ignored;
  // A snapshot in several files has a folder of its own within the run's.
  const fs::path folder = fs::absolute(path, ignored).parent_path();
  if (!fs::exists(beside, ignored) && folder.filename().string().starts_with("snapdir"))
    beside = folder.parent_path() / parameter_file;
  const bool complete = cgs_sizes(parameters) &&
                        (!is_comoving(parameters) || parameters.number({"HubbleParam", "h"}));
  if (!complete && fs::is_regular_file(beside, ignored)) {
    const std::string text = read_file(beside);
    naming(beside, [&] { parameters.add_lines(text); });
    reading.notes.push_back(fmt::format("took its run's parameters from {}", beside.string()));
  }
  reading.state.time = parameters.number({"Time"}).value_or(0);
  if (is_comoving(parameters)) {
    read_box(parameters, reading);
    return reading;
  }
  if (is_periodic(parameters))
    throw InputError(
        "this snapshot is of a periodic box that does not expand, and Orrery's boxes do");
  const bool known_to_be_open =
      parameters.has("Config") ||
      parameters.number({"PeriodicBoundariesOn", "InitialConditions:periodic"});
  if (!known_to_be_open && parameters.number({"BoxSize"}).value_or(0) > 0) {
    reading.notes.emplace_back("it has a box, which may be periodic; the bodies are run without");
  }
  read_units(parameters, reading);
  return reading;
}

std::vector<fs::path> parts_of(const fs::path& path, const std::string& suffix,
                               const Parameters& parameters) {
  const double count = parameters.number({"NumFilesPerSnapshot"}).value_or(1);
  if (!(count > 1) || parameters.number({"Virtual"}) == 1) return {path};
  const fs::path numbered = suffix.empty() ? path.filename() : path.stem();
  const std::string number = numbered.extension().string();
  if (number.size() < 2 || number.find_first_not_of("0123456789", 1) != std::string::npos) {
    throw InputError(fmt::format("it is one of {} files, which must be named NAME.0{} and so on",
                                 count, suffix));
  }
  std::vector<fs::path> parts;
  while (static_cast<double>(parts.size()) < count) {
    parts.push_back(path.parent_path() /
                    fmt::format("{}.{}{}", numbered.stem().string(), parts.size(), suffix));
    if (!fs::exists(parts.back())) {
      throw InputError(
          fmt::format("it is one of {} files, and {} is missing", count, parts.back().string()));
    }
  }
  return parts;
}

void finish_type(std::size_t type, const Parameters& parameters, Reading& reading) {
  State& state = reading.state;
  const std::size_t found = state.size() - state.component.size();
  const std::size_t claimed = parameters.counts("NumPart_Total")[type];
  if (found != claimed && parameters.has("NumPart_Total")) {
    throw InputError(fmt::format("its header claims {} bodies of type {}, but there are {}",
                                 claimed, type, found));
  }
  if (found == 0) return;
  const double length = softening_of(type, parameters);
  // SWIFT lists its bodies' lengths at that time. Only those of the background stay so.
  if (reading.box && is_swift(parameters) && type != 2 && length != 0)
    state.softening.resize(state.component.size());
  if (length != 0 || !state.softening.empty()) {
    state.softening.resize(std::max(state.softening.size(), state.component.size()));
    state.softening.resize(state.size(), length);
    reading.own_softening = true;
    const auto is_length = [](double own) { return own >= 0 && std::isfinite(own); };
    if (!std::all_of(state.softening.begin(), state.softening.end(), is_length)) {
      throw InputError(
          fmt::format("a softening length of type {} is negative or not finite", type));
    }
  }
  state.component.resize(state.size(), static_cast<std::uint8_t>(state.components.size()));
  state.components.push_back({name_of_type(type, parameters), component_colour(type)});
  if (type == 0) reading.notes.emplace_back("its gas feels gravity alone");
}

}  // namespace orrery::gadget
