#pragma once

// The work of `orrery convert`.

#include "sim/base/stop.hpp"
#include "sim/io/output_file.hpp"
#include "sim/model/dates.hpp"
#include "sim/run/arguments.hpp"

namespace orrery {

std::vector<Option> convert_options();

/// The bodies as a table, with a note if they cannot be read back without a --G.
void write_table(const State& state, const Settings& settings,
                 const std::optional<Calendar>& calendar, OutputFile& out);

bool makes_page(const Arguments& arguments);
/// Whether --frame or --at picks one out of a run.
bool takes_one_moment(const Arguments& arguments);

/// Writes SOURCE as the file OUT. Only the run to an --at heeds `stop`.
void convert(const Arguments& arguments, const StopFlag& stop);
/// The same for a scene in memory.
void convert(const Scene& scene, const Arguments& arguments);

}  // namespace orrery
