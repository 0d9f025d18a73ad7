#include "sim/run/run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/run/batch_run.hpp"
#include "sim/run/batch_stepper.hpp"
#include "sim/run/convert.hpp"
#include "sim/run/note.hpp"
#include "sim/run/progress.hpp"
#include "sim/run/report.hpp"
#include "sim/run/shared_options.hpp"
#include "sim/run/verdict.hpp"

namespace orrery {
namespace {

void report_method(const Settings& settings, Report& report) {
  report_settings(settings,
                  {"device", "precision", "rounding", "integrator", "solver", "kernel", "units",
                   "direction", "control"},
                  report);
  report.field("dt", settings.dt);
  report.field("levels", settings.levels);
  report.field("tolerance", settings.tolerance);
}

void report_conservation(const BatchRun& run, Report& report) {
  const ConservationErrors errors = conservation_errors(run.initial, run.latest);
  report.field("energy_initial", run.initial.energy());
  report.field("energy_final", run.latest.energy());
  report.field("energy_lost_in_mergers", run.latest.lost_energy);
  report.field("energy_of_forces", run.latest.force_energy);
  report.field("energy_removed", run.latest.removed_energy);
  const Settings& settings = run.simulation->settings();
  set_energy_fields(report.fields(), errors.energy, settings);
  report.field("relative_momentum_error", errors.momentum);
  report.field("relative_angular_momentum_error", errors.angular_momentum);
  // A box's constant depends on where the run began, so only its change means anything.
  if (settings.box == 0) {
    report.line("energy", [&] {
      return format_quantity(run.latest.energy(), Quantity::energy, settings.units, 10);
    });
  }
  if (has_dissipation(settings.forces)) {
    return report.line("energy change",
                       fmt::format("{:.2g} of it, which includes the forces' work; --verify "
                                   "estimates the error",
                                   errors.energy));
  }
  // A box or any other force changes Newton's momenta, so their change is then no error.
  report.line("relative error", [&] {
    return settings.forces.empty() && settings.box == 0
               ? fmt::format("energy {:.2g}, momentum {:.2g}, angular momentum {:.2g}",
                             errors.energy, errors.momentum, errors.angular_momentum)
               : fmt::format("energy {:.2g}", errors.energy);
  });
}

void report_recording(const BatchRun& run, const BatchStepper& stepper, Report& report) {
  const Simulation& simulation = *run.simulation;
  report.field("frames", run.writer->frames());
  std::string spacing =
      report_spacing(run.spacing.every(simulation.step()), run.interval, run.settings, report);
  if (run.interval == 0 && run.spacing.grows()) spacing += " by the end";
  report.field("recording_seconds", stepper.recording_seconds());
  report.line("trajectory",
              fmt::format("{} ({}), {}; recording took {}", counted(run.writer->frames(), "frame"),
                          spacing, format_bytes(static_cast<double>(run.writer->bytes())),
                          format_seconds(stepper.recording_seconds())));
}

Report report_of(const BatchRun& run, const BatchStepper& stepper, const State& state,
                 bool with_lines) {
  Report report(with_lines);
  const auto bodies = static_cast<std::int64_t>(state.size());
  const auto mergers = static_cast<std::int64_t>(state.mergers.size());
  report.field("bodies", bodies);
  report.field("mergers", mergers);
  report.field("removed", std::ssize(state.removals));
  report.field("steps", stepper.steps());
  report.field("last_step", state.step);
  report.field("time", state.time);
  set_date_fields(run.calendar, state.time, report.fields());
  report.field("completed", stepper.finished());
  report.line("bodies", [&] {
    std::string count = with_commas(bodies);
    if (mergers > 0) count += fmt::format(", of which {} merged into others", with_commas(mergers));
    if (!state.removals.empty())
      count += fmt::format("; {} removed", with_commas(std::ssize(state.removals)));
    return count;
  });
  report.line("reached", [&] { return stepper.position(); });
  report_events(state, run.simulation->settings().units, report);
  if (stepper.halted()) report.field("stopped_by", "callback");
  report_method(run.simulation->settings(), report);
  report_method_changes(state, run.simulation->settings(), report);
  report_model(run.simulation->settings(), state, report);
  report_conservation(run, report);

  const std::int64_t unresolved = stepper.unresolved_test_particles();
  report.field("unresolved_test_particles", unresolved);
  if (unresolved > 0) report.line("unresolved", counted(unresolved, "test particle"));

  const Work work = stepper.work();
  const double seconds = stepper.stepping_seconds();
  const double rate = seconds > 0 ? work.interactions / seconds : 0;
  report.field("force_evaluations", work.force_evaluations);
  report.field("body_evaluations", work.body_evaluations);
  report.field("seconds", seconds);
  report.field("interactions_per_second", rate);
  std::string hash = state_hash(state);
  report.field("state_hash", hash);
  report.line("speed", [&] {
    return fmt::format(
        "{} in {}{}", counted(stepper.steps(), "step"), format_seconds(seconds),
        run.settings.box > 0 ? "" : fmt::format(", {:.3g} interactions a second", rate));
  });
  report_ranks(run.ranks, report);
  report.line("state hash", [&] { return hash; });
  if (run.writer) report_recording(run, stepper, report);
  return report;
}

/// Its failure is one more warning, since the run itself is done.
std::optional<Verification> verify_run(const BatchRun& run, State start, State& end,
                                       const StopFlag& stop) {
  const double from = start.time;
  Progress progress;
  try {
    const auto reached = [&](double time) {
      if (progress.due()) progress.show((time - from) / (end.time - from), "the finer run");
    };
    Verification found =
        verify(run.settings, std::move(start), end, stop, reached, simulations_over(run.ranks));
    if (found.warning) end.warnings.push_back(*found.warning);
    return found;
  } catch (const std::exception& error) {
    end.warnings.push_back({"verification",
                            fmt::format("The finer run did not end: {}.", error.what()), -1,
                            end.step, end.time});
    return std::nullopt;
  }
}

void write_final(const Arguments& arguments, const BatchRun& run, const State& state) {
  if (!arguments.has("--final")) return;
  OutputFile file(*arguments.text("--final"), arguments.has("--force"));
  write_table(state, run.settings, run.calendar, file);
  file.commit();
}

}  // namespace

std::vector<Option> run_options() {
  return with_source_options(
      {steps_option(),
       until_option(),
       for_option(),
       {"--output", "FILE.h5", "Write an H5MD trajectory, and FILE.xdmf for ParaView."},
       {"--every", "K", "Steps between frames; by default chosen from the run's size and length."},
       {"--interval", "T", "Frames at exact multiples of this time, in place of --every."},
       {"--record", "LIST",
        "Record only these bodies: names, components or numbers, as in Sun,disc,10-20."},
       {"--compress", "", "Compress the trajectory, without loss."},
       {"--final", "FILE.csv",
        "Write the last state as mass,x,y,z,vx,vy,vz, with its units, date and names."},
       {"--resume", "FILE.h5", "Go on from a trajectory's last whole frame, and append to it."},
       {"--verify", "", "Repeat the run more finely, and estimate each body's error."},
       force_option(),
       json_option()},
      false);
}

RunJob::RunJob(Arguments arguments, BatchRun batch)
    : arguments_(std::move(arguments)), batch_(std::move(batch)), stepper_(batch_) {
  if (arguments_.has("--verify")) start_ = batch_.simulation->state();
}

RunJob::RunJob(const Arguments& arguments, const StopFlag& stop, Ranks* ranks)
    : RunJob(arguments, arguments.has("--resume") ? resume_run(arguments, ranks)
                                                  : start_run(arguments, stop, ranks)) {}

void RunJob::attempt(const std::function<void()>& action) {
  try {
    action();
  } catch (const EditRefused&) {
    refusal_ = std::current_exception();
  } catch (const std::runtime_error& error) {
    if (faults_.find(error.what()) == std::string::npos) {
      faults_ += fmt::format("{}{}", faults_.empty() ? "" : "; ", error.what());
    }
  }
}

void RunJob::advance(const StopFlag& stop) {
  attempt([&] { stepper_.advance(stop, warnings_); });
}

std::optional<std::string> RunJob::resumable_file() const {
  if (arguments_.has("--record")) return std::nullopt;
  return arguments_.text(arguments_.has("--resume") ? "--resume" : "--output");
}

Report RunJob::finish(const StopFlag& stop) {
  State state = stepper_.state();
  return finish(stop, state, true);
}

Report RunJob::finish(const StopFlag& stop, State& state, bool with_lines) {
  warnings_.print_new(state.warnings);
  // An interrupted run that can be resumed leaves --final to the run that reaches the end.
  if (stepper_.finished() || !resumable_file() || !faults_.empty()) {
    attempt([&] { write_final(arguments_, batch_, state); });
  }
  attempt([&] { stepper_.record(); });
  if (batch_.writer) attempt([&] { batch_.writer->close(); });
  if (!faults_.empty()) throw RunError(faults_);
  if (refusal_) std::rethrow_exception(refusal_);

  const Settings& settings = batch_.settings;
  if (const auto drift = warning_of_drift(batch_.initial, batch_.latest, state, settings);
      drift && !has_dissipation(settings.forces)) {
    state.warnings.push_back(*drift);
  }
  Report report = report_of(batch_, stepper_, state, with_lines);
  if (start_ && stepper_.edited()) {
    state.warnings.push_back({"verification",
                              "The run was not verified: a callback changed its bodies.", -1,
                              state.step, state.time});
  } else if (start_ && stepper_.finished()) {
    if (const auto found = verify_run(batch_, std::move(*start_), state, stop)) {
      report_verification(*found, state, settings.units, report);
    }
  }
  warnings_.print_new(state.warnings);
  report_warnings(state, report);
  return report;
}

}  // namespace orrery
