#pragma once

// Settings as the window names them.

#include <string>
#include <string_view>

#include "sim/model/settings.hpp"

namespace orrery::live {

/// A message with the panel's labels in place of flags: "give --dt 0.1" becomes "set Time step to
/// 0.1". A flag that the panel has no control for stays.
std::string in_panel_words(const std::string& message);

/// Short enough for a mark on a plot: "gpu", "dt 0.01", "with nfw".
std::string mark_label(std::string_view key, const std::string& value);

/// For a legend: "precision = single", "separate", "with relativity".
std::string run_label(const Overrides& change);

/// What to tell the user of it.
std::string message_of(const std::exception& error);

/// A run's value of a setting that its twin changes. Of a cosmology, only what the twin names.
std::string own_value(const Settings& settings, const std::string& key, const std::string& twins);

}  // namespace orrery::live
