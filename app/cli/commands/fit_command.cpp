#include <fmt/core.h>

#include "app/cli/commands/commands.hpp"
#include "sim/base/error.hpp"
#include "sim/io/reading.hpp"
#include "sim/run/fit/fit_job.hpp"
#if ORRERY_WINDOW
#include "render/output/fit_picture.hpp"
#include "render/text/typesetter.hpp"
#include "sim/run/note.hpp"
#endif

namespace orrery {
namespace {

void fit_and_print(const Arguments& arguments) {
  const std::optional<std::string> plot = arguments.text("--plot");
  if (plot && !has_extension(*plot, ".png")) throw InputError("--plot writes a .png file");
  const auto claim = plot ? OutputClaim(*plot, arguments.has("--force")) : OutputClaim();
  const StopFlag& stop = stop_on_interrupt();
  FitJob job(arguments, stop);
  try {
    job.run(stop).print(arguments.has("--json"));
  } catch (const Interrupted&) {
    const std::optional<std::string> file = job.resumable_file();
    throw RunError(file ? fmt::format("interrupted; `orrery fit --resume {}` goes on", *file)
                        : "interrupted");
  }
#if ORRERY_WINDOW
  if (!plot) return;
  write_png(*plot, draw_fit(job.posterior(), job.best(), job.chains()), arguments.has("--force"));
  for (const std::string& complaint : take_font_complaints()) print_note(complaint);
#endif
}

}  // namespace

Command fit_command() {
  std::vector<Option> drawing;
#if ORRERY_WINDOW
  drawing = {{"--plot", "FILE.png", "Draw the data, the model, the residuals and a corner plot."}};
#endif
  return {"fit", "Fit planets to transit times and radial velocities, and draw their posterior.",
          fit_options(drawing), fit_and_print};
}

}  // namespace orrery
