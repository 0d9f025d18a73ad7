#include "sim/run/batch_run.hpp"

#include <fmt/core.h>

#include <array>
#include <filesystem>
#include <utility>

#include "sim/base/error.hpp"
#include "sim/io/output_file.hpp"
#include "sim/io/reading.hpp"
#include "sim/io/selection.hpp"
#include "sim/io/xdmf.hpp"
#include "sim/model/box.hpp"
#include "sim/model/validation.hpp"
#include "sim/physics/quantity.hpp"
#include "sim/run/frame_interval.hpp"
#include "sim/run/note.hpp"
#include "sim/run/shared_options.hpp"
#include "sim/run/verdict.hpp"

namespace orrery {
namespace {

namespace fs = std::filesystem;

constexpr std::array recording_flags{"--every", "--interval", "--compress", "--record"};

/// A copy of all that a trajectory's header needs. `state` ends as it was.
State without_motion(State& state) {
  std::vector<Vec3> position = std::exchange(state.position, {});
  std::vector<Vec3> velocity = std::exchange(state.velocity, {});
  State copy = state;
  state.position = std::move(position);
  state.velocity = std::move(velocity);
  return copy;
}

}  // namespace

OutputClaim claim_final(const Arguments& arguments, const std::optional<std::string>& trajectory) {
  const std::optional<std::string> path = arguments.text("--final");
  if (!path) return {};
  if (has_extension(*path, ".h5") || has_extension(*path, ".hdf5")) {
    throw InputError(fmt::format("--final writes CSV; for HDF5, give --output {}", *path));
  }
  protect_recorded_source(arguments, *path);
  const auto resolved = [](const fs::path& one) { return fs::weakly_canonical(fs::absolute(one)); };
  if (trajectory && (resolved(*path) == resolved(*trajectory) ||
                     resolved(*path) == resolved(sidecar_path(*trajectory)))) {
    throw InputError(fmt::format("--final {} would replace a file of the trajectory", *path));
  }
  return {*path, arguments.has("--force")};
}

double interval_from(const Arguments& arguments, const Settings& settings) {
  const std::optional<std::string> text = arguments.text("--interval");
  if (!text) return 0;
  if (arguments.has("--every")) throw InputError("give only one of --every K and --interval T");
  return parse_span("--interval", *text, settings, positive);
}

BatchRun start_run(const Arguments& arguments, const StopFlag& stop, Ranks* ranks) {
  if (!arguments.has("SOURCE")) throw InputError("give a SOURCE to run, or --resume FILE.h5");
  Source source = source_from(arguments);
  if (ranks != nullptr) source.ranks = ranks->count();
  const auto load = [&] {
    Scene scene = load_and_report(source, stop);
    naming(source.name, [&] { validate(scene.state, scene.settings); });
    return scene;
  };
  return start_run(arguments, source, load, {}, stop, ranks);
}

BatchRun start_run(const Arguments& arguments, const Source& source,
                   const std::function<Scene()>& load, Hooks hooks, const StopFlag& stop,
                   Ranks* ranks) {
  const std::optional<std::string> output = arguments.text("--output");
  for (const char* flag : recording_flags) {
    if (arguments.has(flag) && !output) throw InputError(fmt::format("{} needs --output", flag));
  }
  const std::optional<std::int64_t> every = arguments.integer("--every", {1});
  check_goal(arguments);
  interval_from(arguments, {.units = any_sized_units});
  OutputClaim output_claim;
  if (output) {
    if (has_extension(*output, ".csv")) {
      throw InputError(fmt::format("--output writes HDF5; for CSV, give --final {}", *output));
    }
    protect_recorded_source(arguments, *output);
    output_claim = OutputClaim(*output, arguments.has("--force"));
    check_sidecar(*output, arguments.has("--force"));
  }
  const OutputClaim final_claim = claim_final(arguments, output);

  Scene scene = load();
  BatchRun run{.final_claim = final_claim,
               .ranks = ranks,
               .hooks = std::move(hooks),
               .goal = goal_from(arguments, scene),
               .calendar = calendar_of(scene),
               .interval = interval_from(arguments, scene.settings),
               .last_frame_time = scene.state.time};
  if (run.interval > 0)
    require_fewer_frames(run.interval, scene.settings, scene.state.time, run.goal);
  if (run.hooks.interval > 0) {
    require_fewer_frames(run.hooks.interval, scene.settings, scene.state.time, run.goal,
                         "--callback-interval", "calls");
  }
  scene.state.stops.clear();  // they ended another run
  run.spacing =
      every ? FrameSpacing(scene.settings, scene.state.size(), scene.state.step, *every, false)
            : FrameSpacing::by_default(scene.settings, scene.state, run.goal);
  question_input(scene, source, run.goal);
  TrajectoryOptions options{.force = arguments.has("--force"),
                            .every = run.spacing.every(scene.state.step),
                            .every_grows = run.spacing.grows(),
                            .interval = run.interval,
                            .compress = arguments.has("--compress")};
  if (const auto list = arguments.text("--record"))
    options.bodies = select_bodies(scene.state, *list, "--record");
  if (stop) throw Interrupted();
  if (ranks != nullptr && runs_on_one_rank(scene.settings, scene.state, ranks->count())) {
    print_note(scene.settings.integrator +
               " cannot divide these bodies among ranks, so one of them does this run.");
  }
  State state = std::exchange(scene.state, {});
  if (output) scene.state = without_motion(state);
  run.simulation =
      simulations_over(ranks)(pausing_for(run.hooks, scene.settings), std::move(state));
  run.settings = scene.settings;
  run.settings.device = run.simulation->settings().device;
  run.initial = run.latest = run.simulation->diagnostics(stop);
  if (output) {
    scene.settings = run.settings;
    run.writer = std::make_unique<TrajectoryWriter>(*output, scene, options);
    run.writer->append(*run.simulation, run.initial);
  }
  return run;
}

}  // namespace orrery
