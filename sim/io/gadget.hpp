#pragma once

#include <filesystem>

#include "sim/io/output_file.hpp"
#include "sim/io/reading.hpp"

namespace orrery {

/// Reads a GADGET HDF5 snapshot. For one in several files, NAME.0.hdf5 and so on, name any of them.
/// Throws InputError, naming the file.
Reading read_gadget(const std::filesystem::path& path);

/// Writes in `galactic` units, which yt takes for granted; `nbody` numbers stay as they are. Each
/// component becomes a particle type while there are enough, and none becomes gas.
void write_gadget(State state, const Settings& settings, OutputFile& out);

}  // namespace orrery
