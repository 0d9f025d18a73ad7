// The commands whose work is in sim/run, where the Python module shares it.

#include <fmt/core.h>

#include <csignal>

#include "app/cli/commands/commands.hpp"
#include "app/teaching/lessons/lesson.hpp"
#include "sim/base/error.hpp"
#include "sim/run/convert.hpp"
#include "sim/run/info.hpp"
#include "sim/run/observe/observe.hpp"
#include "sim/run/page.hpp"
#include "sim/run/run.hpp"

namespace orrery {
namespace {

void run_and_print(const Arguments& arguments, Ranks* ranks) {
  const StopFlag& stop = stop_on_interrupt();
  RunJob job(arguments, stop, ranks);
  job.advance(stop);
  if (stop) std::signal(SIGINT, SIG_DFL);  // a second Ctrl-C need not wait for the last energy
  job.finish(stop).print(arguments.has("--json"));
  if (job.stepper().finished()) return;
  const std::optional<std::string> file = job.resumable_file();
  // Steps and spans count from the file's end, so only an --until can be given again as it is.
  const std::optional<std::string> until = arguments.text("--until");
  const std::string goal = until                    ? "--until " + *until
                           : arguments.has("--for") ? "--for T"
                                                    : "--steps K";
  throw RunError(fmt::format(
      "interrupted at {}{}", job.stepper().position(),
      file ? fmt::format("; `orrery run --resume {} {}` goes on from there", *file, goal) : ""));
}

}  // namespace

Command run_command(Ranks* ranks) {
  return {"run", "Integrate without a window, and write a trajectory or the final state.",
          run_options(), [ranks](const Arguments& arguments) { run_and_print(arguments, ranks); }};
}

Command observe_command() {
  return {"observe",
          "Tabulate a run's sky, eclipses, states, velocities, transits, approaches, apsides, "
          "power spectrum or halos.",
          observe_options(), [](const Arguments& arguments) {
            const std::string table = observe(arguments, stop_on_interrupt());
            if (!arguments.has("--output")) fmt::print("{}", table);
          }};
}

Command info_command() {
  return {"info", "Say what a file or scene holds, and how Orrery reads it.", info_options(),
          [](const Arguments& arguments) { info(arguments).print(arguments.has("--json")); }};
}

Command convert_command() {
  return {"convert",
          "Write a scene, a file of bodies or a trajectory's frame as CSV, orbital elements or "
          "GADGET HDF5; or put a scene, lesson or trajectory into a page for a browser.",
          convert_options(), [](const Arguments& arguments) {
            // Only the program can read a lesson's steps, and name a fault in them.
            const std::string source = *arguments.text("SOURCE");
            if (makes_page(arguments)) {
              if (!takes_one_moment(arguments)) require_room_in_page(source);
              if (is_lesson_file(source)) load_lesson(source, LessonForm::without_gpu);
            }
            convert(arguments, arguments.has("--at") ? stop_on_interrupt() : never_stop);
          }};
}

}  // namespace orrery
