#pragma once

// Runs, saves and resumes a sweep, for `sweep`.

#include <memory>

#include "sim/io/sweep_file.hpp"
#include "sim/ranks/service.hpp"
#include "sim/run/arguments.hpp"
#include "sim/run/report.hpp"
#include "sim/sweeps/sweep.hpp"

namespace orrery {

/// Those that say how the systems differ.
std::vector<Option> sweep_axis_options();
/// With those that say how far they run.
std::vector<Option> sweep_plan_options();
/// All but those of the picture, which need a renderer.
std::vector<Option> sweep_options(std::vector<Option> more = {});

/// Of the source and the `sweep_plan_options`.
SweepRequest sweep_request_from(const Arguments& arguments);

/// From the command that a file holds. Throws InputError if that now gives other systems.
SweepPlan plan_of(const SweepFile& file, const std::string& path);

/// What `sweep` does.
class SweepJob {
 public:
  /// From SOURCE, or from the file of --resume. `systems` stands in for the file of --systems.
  SweepJob(const Arguments& arguments, const StopFlag& stop,
           std::vector<SweepAxis::Column> systems = {}, Ranks* ranks = nullptr);

  /// Until all members have ended or `stop` is raised, keeping any file up to date.
  Report run(const StopFlag& stop);

  const SweepPlan& plan() const { return *plan_; }
  const Sweep& sweep() const { return *sweep_; }
  const std::optional<std::string>& file() const { return file_; }

 private:
  void save();
  Report report(double elapsed);

  std::optional<std::string> file_;
  bool replace_;
  Ranks* ranks_;
  OutputClaim claim_;
  SweepRestart restart_;
  std::unique_ptr<SweepPlan> plan_;
  std::unique_ptr<Sweep> sweep_;
};

/// What a SweepJob with `ranks` needs of each other rank, which reads the source for itself.
std::unique_ptr<Service> serve_sweep(Ranks& ranks, Message& share);

/// What `info` says of a sweep's file, and a sweep of its results.
void report_sweep_results(const SweepResults& results, Report& report);

}  // namespace orrery
