#pragma once

#include <string>
#include <vector>

#include "sim/base/stop.hpp"
#include "sim/model/placement.hpp"
#include "sim/model/scene.hpp"
#include "sim/scenes/horizon.hpp"

namespace orrery {

inline constexpr const char* default_source = "galaxies";

/// What a user asked to load.
struct Source {
  std::string name = default_source;  ///< A built-in scene, a scene file or a file of bodies.
  Overrides settings;
  Overrides parameters;  ///< Of a generated scene, such as a mass ratio, or of a body: Sun.mass.
  std::vector<std::string> additions;  ///< Files of bodies that join the scene.
  Horizon horizon;
  Conventions conventions;
  std::string date;  ///< To which a dated scene is run before anything is changed; may be empty.
  int ranks = 1;     ///< That will share its run, or 0 if it is not to be run.

  friend bool operator==(const Source&, const Source&) = default;
};

/// Throws InputError, naming the cause, and Interrupted if `stop` is raised on the way to a date.
Scene load_source(const Source& source, const StopFlag& stop = never_stop);

/// What load_source does once it has the bodies: it adds the source's files, runs to its date and
/// makes its changes to bodies, in that order.
void amend(Scene& scene, const Source& source, const StopFlag& stop = never_stop);

}  // namespace orrery
