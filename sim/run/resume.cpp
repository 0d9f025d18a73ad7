#include <fmt/core.h>

#include "sim/base/error.hpp"
#include "sim/devices/hardware.hpp"
#include "sim/io/trajectory_reader.hpp"
#include "sim/model/box.hpp"
#include "sim/run/batch_run.hpp"
#include "sim/run/frame_interval.hpp"
#include "sim/run/note.hpp"
#include "sim/run/shared_options.hpp"
#include "sim/scenes/chooser.hpp"

namespace orrery {
namespace {

/// The settings of the last frame under those stated now.
Settings settings_to_resume(const TrajectoryReader& reader, const Overrides& stated) {
  const Settings last = reader.settings(reader.frames() - 1);
  for (const auto& [key, value] : stated) {
    // A trajectory also goes only one way.
    const bool fixed = setting_row(key).fixed != Fixed::never || key == "direction";
    if (fixed && setting_text(overridden(last, {{key, value}}), key) != setting_text(last, key))
      throw InputError(fmt::format("--{} cannot change when a run is resumed", key));
  }
  Overrides changes = stated;
  changes.erase("units");  // which would also reset G
  Settings settings = overridden(last, changes);
  if (settings.device != last.device && !stated.contains("kernel")) settings.kernel = Kernel::tuned;
  if (settings.precision != Precision::float32 &&
      reader.summary().stored_as == Precision::float32) {
    throw InputError(
        fmt::format("--precision {} cannot be appended to frames in single; give the trajectory as "
                    "SOURCE with a new --output",
                    setting_text(settings, "precision")));
  }
  if (settings.device == DeviceKind::gpu && !stated.contains("device") && !gpu_survey().usable()) {
    throw InputError(
        fmt::format("the run was on a GPU, and there is none here ({}); give --device cpu",
                    gpu_survey().why_none));
  }
  return settings;
}

void require_same_spacing(const Arguments& arguments, const TrajectorySummary& summary,
                          const Settings& settings) {
  const bool by_time = summary.interval > 0;
  const double interval = interval_from(arguments, settings);
  const std::optional<std::int64_t> every = arguments.integer("--every", {1});
  if (every ? !by_time && every == summary.every : interval == 0 || interval == summary.interval)
    return;
  const std::string was = by_time ? fmt::format("--interval {}", summary.interval)
                          : summary.every_grows
                              ? "left to grow"
                              : fmt::format("{}{}", every ? "" : "--every ", summary.every);
  throw InputError(fmt::format("{} cannot change when a run is resumed; it was {}",
                               every ? "--every" : "--interval", was));
}

/// Refuses a time that the run has passed, since a trajectory goes one way.
Goal goal_to_resume(const Arguments& arguments, Scene& scene) {
  check_goal(arguments);
  const double end = scene.state.time, sign = sign_of_time(scene.settings);
  if (arguments.has("--steps") || sign * until_from(arguments, scene) >= sign * end)
    return goal_from(arguments, scene);
  const char* flag = flag_of_end(arguments);
  const Settings& settings = scene.settings;
  throw InputError(fmt::format(
      "the trajectory has passed {} {}, and ends at t = {}{}; to turn back, give it as SOURCE with "
      "a new --output",
      flag, *arguments.text(flag), time_text(end, settings, 10),
      settings.box > 0 ? ", " + redshift_text(settings, end) : ""));
}

}  // namespace

BatchRun resume_run(const Arguments& arguments, Ranks* ranks) {
  for (const char* other :
       {"SOURCE", "--output", "--compress", "--record", "--set", "--add", "--date"}) {
    if (!arguments.has(other)) continue;
    throw InputError(fmt::format("--resume appends to its own file, and takes no {}", other));
  }
  const std::string path = *arguments.text("--resume");
  const Overrides stated = source_from(arguments).settings;
  // The writer comes before the reader, to keep other runs out.
  BatchRun run{.final_claim = claim_final(arguments, path),
               .ranks = ranks,
               .writer = std::make_unique<TrajectoryWriter>(path)};
  const TrajectoryReader reader(path);
  const std::size_t last = reader.frames() - 1;
  const TrajectorySummary& summary = reader.summary();
  const Settings before = reader.settings(last);
  require_same_spacing(arguments, summary, before);
  Scene scene = reader.scene(last);
  const Settings settings =
      with_method_adapted(before, settings_to_resume(reader, stated), scene.state);
  run.goal = goal_to_resume(arguments, scene);
  run.calendar = calendar_of(scene);
  run.interval = summary.interval;
  run.last_frame_time = scene.state.time;
  if (run.interval > 0) require_fewer_frames(run.interval, settings, scene.state.time, run.goal);
  State state = state_to_resume(std::move(scene.state));
  if (!same_memory(before, settings)) state.integrator_memory = {};
  if (!state.stops.empty() && state.stops.back().step == state.step &&
      !stated.contains("stop-on")) {
    print_note("The run ended on an event, and may do so again at once; --stop-on none goes on.");
  }
  run.spacing = FrameSpacing(reader.settings(0), state.size(), reader.step(0), summary.every,
                             summary.every_grows && !arguments.has("--every"));
  run.initial = reader.diagnostics(reader.first_conserving_frame());
  run.latest = reader.diagnostics(last);
  run.simulation = simulations_over(ranks)(settings, std::move(state));
  run.settings = run.simulation->settings();
  if (!same_forces(settings, before)) {
    run.initial = run.latest = run.simulation->diagnostics();
  }
  run.writer->change_settings(run.simulation->settings(), run.simulation->step(),
                              run.simulation->time());
  return run;
}

}  // namespace orrery
