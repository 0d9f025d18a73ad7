#pragma once

#include <filesystem>

#include "sim/io/output_file.hpp"

namespace orrery {

/// Describes a trajectory for ParaView's "XDMF Reader". A very long one is thinned to at most
/// 5,001 frames.
void write_xdmf(const std::filesystem::path& trajectory, OutputFile& out);

/// run.xdmf for run.h5.
std::filesystem::path sidecar_path(const std::filesystem::path& trajectory);

/// Throws InputError if the sidecar's name is taken by something other than a sidecar.
void check_sidecar(const std::filesystem::path& trajectory, bool force);

void write_sidecar(const std::filesystem::path& trajectory);

}  // namespace orrery
