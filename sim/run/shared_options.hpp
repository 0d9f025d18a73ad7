#pragma once

// The options that several commands take.

#include <string>
#include <vector>

#include "sim/engine/simulation.hpp"
#include "sim/run/arguments.hpp"
#include "sim/scenes/source.hpp"

namespace orrery {

/// SOURCE, then the command's `own` options, then every setting, --set and --add.
std::vector<Option> with_source_options(std::vector<Option> own, bool source_required);

Horizon horizon_from(const Arguments& arguments);
Source source_from(const Arguments& arguments);

/// Prints what was assumed about the scene to stderr.
void print_notes(const Scene& scene);

/// Loads the source and prints its notes, with those of idle settings.
Scene load_and_report(const Source& source, const StopFlag& stop = never_stop);

/// Adds the notes of settings that will not do what they seem to.
void note_idle_settings(Scene& scene);

/// Refuses an `output` that is SOURCE, if that is a trajectory: its other frames would be lost.
void protect_recorded_source(const Arguments& arguments, const std::string& output);

/// Refuses an `output` that is a file of any of those options, even with --force.
void protect_inputs(const Arguments& arguments, std::initializer_list<const char*> options,
                    const std::string& output);

/// Every KEY=VALUE[,KEY=VALUE] that was typed after `flag`.
Overrides assignments_from(const Arguments& arguments, const std::string& flag);

/// "--dt" for "dt".
std::string flag_of(std::string_view key);

Option steps_option();
Option until_option();
Option for_option();
Option json_option();
Option force_option();

/// Refuses what is wrong with --steps or --until whatever the bodies are, before they are loaded.
void check_goal(const Arguments& arguments);

/// Which of --until and --for gives the end.
const char* flag_of_end(const Arguments& arguments);

/// The end that --until or --for gives, in the scene's units.
double until_from(const Arguments& arguments, const Scene& scene);

/// Sets the scene's direction to that in which `until` lies, unless --direction says otherwise.
void head_for(double until, const Arguments& arguments, Scene& scene);

/// From exactly one of --steps, --until and --for. It turns the scene to head for that time.
Goal goal_from(const Arguments& arguments, Scene& scene);

}  // namespace orrery
