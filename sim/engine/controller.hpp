#pragma once

// Keeps the parts of the method that Orrery chose right for the whole run. See docs/trust.md.

#include <functional>
#include <optional>
#include <string>

#include "sim/engine/audit.hpp"
#include "sim/engine/clock.hpp"
#include "sim/engine/engine.hpp"
#include "sim/engine/outlook.hpp"

namespace orrery {

/// Every decision falls on a step that the run's past fixes, and all that it rests on is stored
/// with the integrator's memory. So neither batches nor a pause change a run's bits.
class Controller {
 public:
  /// The run at the moment of a decision.
  struct Run {
    Engine& engine;
    const Clock& clock;
    std::function<Diagnostics()> diagnostics;
  };

  /// Goes on from what `take_memory` found. It logs to `state`, which has the run's masses.
  Controller(const Settings& given, State& state, std::vector<double> memory);

  /// Takes a controller's part out of a state's memory, which leaves the integrator's own.
  static std::vector<double> take_memory(IntegratorMemory& memory);
  static bool has_memory(const IntegratorMemory& memory);
  void add_memory(IntegratorMemory& memory, Engine& engine) const;
  /// Gives the first engine what the watch of an earlier one knew.
  void restore_watch(Engine& engine);

  /// What the engine must be made with.
  const Settings& method() const { return method_; }

  /// No batch may pass this count of steps.
  std::int64_t next_review() const { return static_cast<std::int64_t>(course_.next_review); }
  /// Once that is reached, before the next step. Returns whether the method has changed.
  bool review(const Run& run);

  /// Why the steps just taken must be undone, if a finer method is left to try.
  std::optional<std::string> objection(const Run& run, bool had_events);
  /// After one step was undone for that `reason`. Returns whether the method has changed.
  bool refine(const Clock& clock, const std::string& reason);

 private:
  /// All that is remembered. It holds only doubles, since it is stored as a list of them.
  struct Course {
    double fingerprint = 0;  ///< Of the given method.
    double integrator = -1;  ///< The row of one that has replaced the given one.
    double dt = 0;           ///< Before any refinement.
    double strictness = 0;   ///< How often the method has been refined.
    double calm_since = 0, next_review = 0;
    double patience = 0;  ///< The calm steps after which a looser method is tried.
    double loosened = 0;  ///< 1 if that was the latest change.
    AuditRecord audit;
  };

  bool replaced() const { return course_.integrator >= 0; }
  bool uses_neighbours() const;
  int most_strictness() const;
  Settings method_for(const Course& course) const;
  void change(const Course& course, const Clock& clock, const std::string& reason);
  void set_strictness(double strictness, const Clock& clock, const std::string& reason);
  void replace(const Settings* method, const Clock& clock, const std::string& reason);
  void review_by(double step) { course_.next_review = std::min(course_.next_review, step); }

  void read_movers(const Run& run);
  void follow_outlook(const Run& run);
  bool foresees_block_steps() const;
  void follow_outlook_of_block_steps(const Run& run);
  void look_for_quicker_integrator(const Run& run);
  void loosen_if_calm(const Clock& clock);

  Audit auditor() const;
  bool audits() const;
  bool audits_each_step() const;
  double steps_between_audits() const;
  std::optional<std::string> audit(const Run& run);

  const Settings given_;
  State& state_;
  Foresight foresight_;
  Course course_;
  Settings method_;
  std::vector<double> watch_memory_;
  double rejected_error_ = 0;
  std::vector<Mover> movers_;
  std::size_t gone_ = SIZE_MAX;  ///< When those were listed.
};

}  // namespace orrery
