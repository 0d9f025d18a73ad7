#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "sim/io/gadget.hpp"
#include "sim/io/hdf5/ordered_file.hpp"
#include "sim/model/box.hpp"

namespace orrery {
namespace {

using hdf5::Handle;

constexpr std::size_t types = 6;

/// A box is written in kpc/h, since yt takes that unit whatever the file says.
constexpr double kiloparsecs = 1000;

std::size_t type_of(const Component& component) {
  constexpr std::array<std::pair<const char*, std::size_t>, 8> words{{{"halo", 1},
                                                                      {"dark", 1},
                                                                      {"background", 1},
                                                                      {"disc", 2},
                                                                      {"disk", 2},
                                                                      {"bulge", 3},
                                                                      {"black hole", 5},
                                                                      {"boundary", 5}}};
  const std::string name = lower_case(component.name);
  if (name == "gas") return 0;
  for (const auto& [word, type] : words) {
    if (name.find(word) != std::string::npos) return type;
  }
  return 4;
}

struct Box {
  double size = 0;
  Vec3 offset;  ///< Of the bodies' origin from its corner.
};

/// Without a box, yt takes the extent of the bodies times 1.05, which is too small or empty unless
/// they surround the origin. With one, it overlooks bodies at negative coordinates.
Box box_for(const State& state) {
  Vec3 least = state.position.at(0), most = least;
  for (const Vec3& r : state.position) {
    least = {std::min(least.x, r.x), std::min(least.y, r.y), std::min(least.z, r.z)};
    most = {std::max(most.x, r.x), std::max(most.y, r.y), std::max(most.z, r.z)};
  }
  if (std::max({least.x, least.y, least.z}) < 0 && std::min({most.x, most.y, most.z}) > 0)
    return {};
  int exponent = 0;
  std::frexp(std::max({-least.x, -least.y, -least.z, most.x, most.y, most.z}), &exponent);
  const double half = std::ldexp(1.0, exponent + 1);
  const auto shift = [&](double lowest) { return lowest > 0 ? 0 : half; };
  return {2 * half, {shift(least.x), shift(least.y), shift(least.z)}};
}

/// As GADGET-4 names a type's one length, which is where pynbody looks for it.
void write_softening_class(hid_t header, std::size_t type, const std::vector<double>& lengths) {
  if (lengths.empty() ||
      std::count(lengths.begin(), lengths.end(), lengths[0]) < std::ssize(lengths))
    return;
  hdf5::set_number(header, fmt::format("SofteningClassOfPartType{}", type),
                   static_cast<std::int32_t>(type));
  hdf5::set_number(header, fmt::format("SofteningComovingClass{}", type), lengths[0]);
  hdf5::set_number(header, fmt::format("SofteningMaxPhysClass{}", type), lengths[0]);
}

void write_cosmology(hid_t header, const Settings& settings, double time) {
  const Epoch epoch = epoch_of(settings, time);
  const Cosmology& cosmology = settings.cosmology;
  hdf5::set_number(header, "Time", epoch.a);
  hdf5::set_number(header, "Redshift", epoch.redshift());
  hdf5::set_number(header, "Omega0", cosmology.omega_m);
  hdf5::set_number(header, "OmegaLambda", cosmology.omega_lambda);
  hdf5::set_number(header, "OmegaBaryon", cosmology.omega_b);
  hdf5::set_number(header, "HubbleParam", cosmology.h);
  for (const char* flag : {"ComovingIntegrationOn", "PeriodicBoundariesOn"})
    hdf5::set_number<std::int32_t>(header, flag, 1);
}

void write_header(hid_t file, const std::vector<std::uint32_t>& counts, double time,
                  double box_size, const Settings& settings) {
  const UnitSizes sizes = sizes_of(Units::galactic);
  const Handle header = hdf5::create_group(file, "Header");
  hdf5::set_numbers(header, "NumPart_ThisFile", counts);
  hdf5::set_numbers(header, "NumPart_Total", counts);
  hdf5::set_numbers(header, "NumPart_Total_HighWord", std::vector<std::uint32_t>(types));
  hdf5::set_numbers(header, "MassTable", std::vector<double>(types));
  if (settings.box > 0) {
    write_cosmology(header, settings, time);
  } else {
    hdf5::set_number(header, "Time", time);
    hdf5::set_number(header, "Time_GYR", time * sizes.time() / (1e9 * si::year));
    hdf5::set_number(header, "Redshift", 0.0);
  }
  hdf5::set_number(header, "BoxSize", box_size);
  hdf5::set_number<std::int32_t>(header, "NumFilesPerSnapshot", 1);
  const Handle units = hdf5::create_group(file, "Units");
  hdf5::set_number(units, "UnitLength_in_cm", 100 * sizes.length);
  hdf5::set_number(units, "UnitMass_in_g", 1000 * sizes.mass);
  hdf5::set_number(units, "UnitVelocity_in_cm_per_s", 100 * sizes.velocity);
  hdf5::set_number(units, "UnitTime_in_s", sizes.time());
}

/// The powers of a and h that lead to true values, as GADGET-4 states them and pynbody reads them.
void write_scalings(hid_t group) {
  for (const auto& [name, of_a, of_h] :
       {std::tuple("Coordinates", 1.0, -1.0), std::tuple("Velocities", 0.5, 0.0),
        std::tuple("Masses", 0.0, -1.0)}) {
    const Handle dataset = hdf5::open(group, name);
    hdf5::set_number(dataset, "a_scaling", of_a);
    hdf5::set_number(dataset, "h_scaling", of_h);
  }
}

void write_type(hid_t file, std::size_t type, const State& bodies, bool comoving) {
  const Handle group = hdf5::create_group(file, fmt::format("PartType{}", type));
  const hsize_t count = bodies.size();
  hdf5::write_dataset(group, "Coordinates", H5T_NATIVE_DOUBLE, {count, 3}, bodies.position.data());
  hdf5::write_dataset(group, "Velocities", H5T_NATIVE_DOUBLE, {count, 3}, bodies.velocity.data());
  hdf5::write_list(group, "Masses", bodies.mass);
  hdf5::write_dataset(group, "ParticleIDs", H5T_NATIVE_UINT64, {count}, bodies.id.data());
  // For an energy of 0, GADGET takes the temperature from its parameters.
  if (type == 0) hdf5::write_list(group, "InternalEnergy", std::vector<double>(count));
  if (comoving) write_scalings(group);
  write_softening_class(hdf5::open(file, "Header"), type, bodies.softening);
  if (!bodies.softening.empty()) hdf5::write_list(group, "Softenings", bodies.softening);
  if (!bodies.component.empty()) hdf5::write_list(group, "OrreryComponents", bodies.component);
  if (!bodies.name.empty()) hdf5::write_texts(group, "OrreryNames", bodies.name);
}

}  // namespace

Vec3 write_gadget(State state, const Settings& settings, OutputFile& out,
                  const std::optional<Calendar>& calendar) {
  if (settings.box > 0) {
    const double per_root = 1 / std::sqrt(epoch_of(settings, state.time).a);
    for (Vec3& velocity : state.velocity) velocity *= per_root;
    for (Vec3& position : state.position) position *= kiloparsecs;
    for (double& length : state.softening) length *= kiloparsecs;
  } else if (settings.units != Units::nbody) {
    convert_units(state, sizes_of(settings.units), sizes_of(Units::galactic));
  }
  std::vector<std::size_t> component_types;
  std::vector<std::string> names;
  for (const Component& component : state.components) {
    component_types.push_back(type_of(component));
    names.push_back(component.name);
  }
  std::array<std::vector<std::size_t>, types> members;
  for (std::size_t i = 0; i < state.size(); ++i) {
    members[state.component.empty() ? 1 : component_types.at(state.component[i])].push_back(i);
  }
  const Box box = settings.box > 0 ? Box{settings.box * kiloparsecs} : box_for(state);
  if (box.offset != Vec3{}) {
    for (Vec3& position : state.position) position += box.offset;
  }
  const hdf5::Lock lock;
  hdf5::OrderedFile file(out.temporary_path(), hdf5::OrderedFile::Mode::create);
  std::vector<std::uint32_t> counts;
  counts.reserve(types);
  for (const auto& indices : members) counts.push_back(static_cast<std::uint32_t>(indices.size()));
  write_header(file, counts, state.time, box.size, settings);
  for (std::size_t type = 0; type < types; ++type) {
    if (counts[type] > 0) write_type(file, type, subset(state, members[type]), settings.box > 0);
  }
  hdf5::set_text(hdf5::create_group(file, "Orrery"), "units", setting_text(settings, "units"));
  hdf5::set_text(hdf5::open(file, "Orrery"), "softening-law",
                 setting_text(settings, "softening-law"));
  hdf5::set_number(hdf5::open(file, "Orrery"), "G", settings.G);
  hdf5::set_numbers(hdf5::open(file, "Orrery"), "offset",
                    std::vector{box.offset.x, box.offset.y, box.offset.z});
  if (settings.box > 0)
    hdf5::set_text(hdf5::open(file, "Orrery"), "cosmology", cosmology_text(settings.cosmology));
  if (calendar) hdf5::set_number(hdf5::open(file, "Orrery"), "epoch", calendar->epoch);
  hdf5::set_text(hdf5::open(file, "Orrery"), "frame", frame_of(settings, calendar));
  if (!names.empty()) hdf5::write_texts(file, "Orrery/components", names);
  if (const int error = file.close()) fail_to_write(out.path(), error);
  return box.offset;
}

}  // namespace orrery
