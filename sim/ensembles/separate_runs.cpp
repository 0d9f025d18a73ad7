#include <algorithm>
#include <atomic>
#include <exception>

#include "sim/base/error.hpp"
#include "sim/base/stopwatch.hpp"
#include "sim/devices/hardware.hpp"
#include "sim/engine/simulation.hpp"
#include "sim/ensembles/ensemble.hpp"
#include "sim/events/stops.hpp"

namespace orrery {
namespace {

class SeparateRuns final : public Ensemble {
 public:
  explicit SeparateRuns(EnsembleRequest request)
      : request_(std::move(request)), workers_(threads_to_use(request_.model.settings.threads)) {}

  DeviceKind device() const override { return DeviceKind::cpu; }
  std::int64_t steps() const override { return steps_; }
  double seconds() const override { return seconds_; }
  UnderWay under_way() override { return {}; }  // there is only one for each core

  bool finished() const override {
    return next_ >= request_.waiting.size() &&
           std::ranges::none_of(workers_, [](const Worker& one) { return one.run != nullptr; });
  }

  double partly_done() const override {
    double sum = 0;
    for (const Worker& worker : workers_) {
      if (worker.run) sum += (worker.run->time() - start()) / (request_.until - start());
    }
    return sum;
  }

  std::vector<Outcome> advance() override {
    const Stopwatch clock;
#pragma omp parallel for num_threads(workers_.size())
    for (Worker& worker : workers_) {
      try {
        while (clock.seconds() < request_.launch_seconds && (worker.run || take_next(worker))) {
          if (worker.run) work(worker, request_.launch_seconds - clock.seconds());
        }
      } catch (...) {
        worker.failure = std::current_exception();
      }
    }
    seconds_ += clock.seconds();
    std::vector<Outcome> ended;
    for (Worker& worker : workers_) {
      if (worker.failure) std::rethrow_exception(worker.failure);
      std::ranges::move(worker.ended, std::back_inserter(ended));
      worker.ended.clear();
    }
    return ended;
  }

 private:
  struct Worker {
    std::size_t member = 0;
    std::unique_ptr<Simulation> run;
    Diagnostics first;
    std::vector<Outcome> ended;
    std::exception_ptr failure;
  };

  double start() const { return request_.model.state.time; }

  bool take_next(Worker& worker) {
    const std::size_t k = next_++;
    if (k >= request_.waiting.size()) return false;
    worker.member = request_.waiting[k];
    try {
      System system = request_.make(worker.member);
      system.settings.device = DeviceKind::cpu;
      system.settings.threads = 1;
      worker.run = make_simulation(system.settings, std::move(system.state));
      worker.first = worker.run->diagnostics();
    } catch (const InputError& error) {
      worker.ended.push_back({.member = worker.member, .fault = error.what()});
    }
    return true;
  }

  void work(Worker& worker, double seconds) {
    Simulation& run = *worker.run;
    const std::int64_t before = run.step();
    Outcome outcome{.member = worker.member, .fate = Fate::survived};
    try {
      run.advance({.until = request_.until, .seconds = seconds});
    } catch (const StepFailed&) {
      outcome.fate = Fate::failed;
    }
    steps_ += run.step() - before;
    const bool failed = outcome.fate == Fate::failed;
    if (!failed && run.stopped_by().empty() && run.time() != request_.until) return;
    outcome.steps = run.step() - request_.model.state.step;
    outcome.survival_time = std::abs(run.time() - start());
    if (!failed) describe_end(worker, outcome);
    worker.ended.push_back(std::move(outcome));
    worker.run.reset();
  }

  static void describe_end(Worker& worker, Outcome& outcome) {
    Simulation& run = *worker.run;
    outcome.last = run.state();
    outcome.mergers = static_cast<std::int32_t>(outcome.last.mergers.size());
    outcome.energy_error = conservation_errors(worker.first, run.diagnostics()).energy;
    outcome.doubts = run.warnings().empty() ? 0 : long_step;
    if (run.stopped_by().empty()) return;
    const Stop stop = stops_of(run.stopped_by(), outcome.last).front();
    outcome.fate =
        static_cast<Fate>(std::ranges::find(fate_names, stop.cause) - fate_names.begin());
    outcome.body = static_cast<std::int32_t>(stop.body);
    outcome.other = static_cast<std::int32_t>(stop.other);
  }

  EnsembleRequest request_;
  std::vector<Worker> workers_;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<std::int64_t> steps_ = 0;
  double seconds_ = 0;
};

}  // namespace

std::unique_ptr<Ensemble> make_separate_runs(EnsembleRequest request) {
  return std::make_unique<SeparateRuns>(std::move(request));
}

}  // namespace orrery
