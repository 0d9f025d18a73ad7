#pragma once

#include <string>
#include <vector>

#include "app/cli/command.hpp"
#include "sim/simulation.hpp"
#include "sim/source.hpp"

namespace orrery {

/// SOURCE, then the command's `own` options, then every setting, --set and --add.
std::vector<Option> with_source_options(std::vector<Option> own, bool source_required);

Source source_from(const Arguments& arguments);

/// Loads the source and prints what was assumed about it to stderr.
Scene load_and_report(const Source& source);

/// Splits "KEY=VALUE[,KEY=VALUE]", typed after `flag`.
Overrides parse_assignments(const std::string& flag, const std::string& text);

Option steps_option();
Option until_option();
Option json_option();
Option force_option();

/// From exactly one of --steps and --until, for a run that is now at `time`.
Goal goal_from(const Arguments& arguments, double time);

}  // namespace orrery
