#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "sim/io/gadget.hpp"
#include "sim/io/hdf5/ordered_file.hpp"

namespace orrery {
namespace {

using hdf5::Handle;

constexpr std::size_t types = 6;

/// A component named after a type gets that type, and the others what is left.
std::vector<std::size_t> types_of(const std::vector<Component>& components) {
  constexpr std::array<std::string_view, types> names{"",      "halo",  "disc",
                                                      "bulge", "stars", "boundary"};
  std::vector<std::size_t> chosen;
  for (const Component& component : components) {
    const auto named = std::find(names.begin() + 1, names.end(), component.name);
    chosen.push_back(named == names.end() ? 0 : named - names.begin());
  }
  for (std::size_t& type : chosen) {
    if (type != 0) continue;
    std::size_t unused = 1;
    while (unused < types && std::count(chosen.begin(), chosen.end(), unused) > 0) ++unused;
    type = unused < types ? unused : 1;
  }
  return chosen;
}

void write_header(hid_t file, const std::vector<std::uint32_t>& counts, double time) {
  const UnitSizes sizes = sizes_of(Units::galactic);
  const Handle header = hdf5::create_group(file, "Header");
  hdf5::set_numbers(header, "NumPart_ThisFile", counts);
  hdf5::set_numbers(header, "NumPart_Total", counts);
  hdf5::set_numbers(header, "NumPart_Total_HighWord", std::vector<std::uint32_t>(types));
  hdf5::set_numbers(header, "MassTable", std::vector<double>(types));
  hdf5::set_number(header, "Time", time);
  hdf5::set_number(header, "Time_GYR", time * sizes.time() / (1e9 * si::year));
  hdf5::set_number(header, "Redshift", 0.0);
  hdf5::set_number(header, "BoxSize", 0.0);
  hdf5::set_number<std::int32_t>(header, "NumFilesPerSnapshot", 1);
  const Handle units = hdf5::create_group(file, "Units");
  hdf5::set_number(units, "UnitLength_in_cm", 100 * sizes.length);
  hdf5::set_number(units, "UnitMass_in_g", 1000 * sizes.mass);
  hdf5::set_number(units, "UnitVelocity_in_cm_per_s", 100 * sizes.velocity);
  hdf5::set_number(units, "UnitTime_in_s", sizes.time());
}

void write_type(hid_t file, std::size_t type, const State& bodies) {
  const Handle group = hdf5::create_group(file, fmt::format("PartType{}", type));
  const hsize_t count = bodies.size();
  hdf5::write_dataset(group, "Coordinates", H5T_NATIVE_DOUBLE, {count, 3}, bodies.position.data());
  hdf5::write_dataset(group, "Velocities", H5T_NATIVE_DOUBLE, {count, 3}, bodies.velocity.data());
  hdf5::write_list(group, "Masses", bodies.mass);
  hdf5::write_dataset(group, "ParticleIDs", H5T_NATIVE_UINT64, {count}, bodies.id.data());
}

}  // namespace

void write_gadget(State state, const Settings& settings, OutputFile& out) {
  if (settings.units != Units::nbody) {
    convert_units(state, sizes_of(settings.units), sizes_of(Units::galactic));
  }
  const std::vector<std::size_t> type_of = types_of(state.components);
  std::array<std::vector<std::size_t>, types> members;
  for (std::size_t i = 0; i < state.size(); ++i) {
    members[state.component.empty() ? 1 : type_of.at(state.component[i])].push_back(i);
  }
  const hdf5::Lock lock;
  hdf5::OrderedFile file(out.temporary_path(), hdf5::OrderedFile::Mode::create);
  std::vector<std::uint32_t> counts;
  for (std::size_t type = 0; type < types; ++type) {
    counts.push_back(static_cast<std::uint32_t>(members[type].size()));
    if (counts.back() > 0) write_type(file, type, subset(state, members[type]));
  }
  write_header(file, counts, state.time);
  hdf5::set_text(hdf5::create_group(file, "Orrery"), "units", setting_text(settings, "units"));
  hdf5::set_number(hdf5::open(file, "Orrery"), "G", settings.G);
  if (const int error = file.close()) fail_to_write(out.path(), error);
}

}  // namespace orrery
