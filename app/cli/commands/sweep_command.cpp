#include <fmt/core.h>

#include <algorithm>

#include "app/cli/commands/commands.hpp"
#include "sim/base/error.hpp"
#include "sim/io/reading.hpp"
#include "sim/run/sweep.hpp"
#include "sim/sweeps/map.hpp"
#if ORRERY_WINDOW
#include "render/output/map_picture.hpp"
#include "render/text/typesetter.hpp"
#include "sim/run/note.hpp"
#endif

namespace orrery {
namespace {

std::optional<MapQuantity> quantity_from(const Arguments& arguments) {
  const std::optional<std::string> name = arguments.text("--show");
  if (!name) return std::nullopt;
  if (!arguments.has("--plot")) throw InputError("--show needs --plot");
  const auto* found = std::ranges::find(map_quantity_names, *name);
  if (found == map_quantity_names.end()) {
    throw InputError(fmt::format(
        "--show must be megno, survival_time, energy_error or outcome, not '{}'", *name));
  }
  return static_cast<MapQuantity>(found - map_quantity_names.begin());
}

void sweep(const Arguments& arguments, Ranks* ranks) {
  const std::optional<MapQuantity> quantity = quantity_from(arguments);
  const std::optional<std::string> plot = arguments.text("--plot");
  if (plot && !has_extension(*plot, ".png")) throw InputError("--plot writes a .png file");
  const auto claim = plot ? OutputClaim(*plot, arguments.has("--force")) : OutputClaim();
  const StopFlag& stop = stop_on_interrupt();
  SweepJob job(arguments, stop, {}, ranks);
  if (quantity == MapQuantity::megno && !job.plan().megno())
    throw InputError("--show megno needs --megno");
  if (quantity == MapQuantity::outcome && !job.plan().scatters())
    throw InputError("--show outcome needs an impact_parameter or a speed_at_infinity to vary");
  job.run(stop).print(arguments.has("--json"));
  if (!job.sweep().finished()) {
    throw RunError(job.file()
                       ? fmt::format("interrupted; `orrery sweep --resume {}` goes on", *job.file())
                       : "interrupted");
  }
#if ORRERY_WINDOW
  if (!plot) return;
  const SweepResults& results = job.sweep().results();
  const SweepMap map = map_of(results, quantity.value_or(usual_quantity(results)));
  write_png(*plot, draw_map(map, {1280, 1000}, 24).image, arguments.has("--force"));
  for (const std::string& complaint : take_font_complaints()) print_note(complaint);
#endif
}

}  // namespace

Command sweep_command(Ranks* ranks) {
  std::vector<Option> drawing;
#if ORRERY_WINDOW
  drawing = {{"--plot", "FILE.png", "Draw the map over the first two axes."},
             {"--show", "outcome|megno|survival_time|energy_error",
              "What it shows; by default the first of these that the sweep measures."}};
#endif
  return {"sweep", "Run many small systems at once: a grid, random clones or a table.",
          sweep_options(drawing), [ranks](const Arguments& arguments) { sweep(arguments, ranks); }};
}

}  // namespace orrery
