#pragma once

// Judges a run's method by how well it keeps the energy.

#include <optional>

#include "sim/events/unresolved.hpp"
#include "sim/model/diagnostics.hpp"

namespace orrery {

/// What audits remember. It holds only doubles, since it is stored as a list of them.
struct AuditRecord {
  double step = -1;           ///< Of the latest audit; negative if the next starts afresh.
  double energy = 0;          ///< From which a change is counted.
  double rejected_error = 0;  ///< For which the method was refined just before.
  double excused_error = 0;   ///< That a finer method did not lessen.
};

/// The audits of a run that was `given` one method, and now has the integrator of `row`.
struct Audit {
  const Settings& given;
  const IntegratorRow& row;
  const State& state;

  /// Only a crowd's energy says much of its bodies' paths.
  bool is_telling(Foresight foresight) const;

  /// The steps from one to the next, when the method has not changed for `calm` steps.
  double interval(double calm, bool refined) const;

  /// Returns the energy's error if that calls for a finer method. Otherwise the audit has passed,
  /// and enters the record.
  std::optional<double> fault(AuditRecord& record, const Diagnostics& now, double step,
                              bool can_refine) const;
};

}  // namespace orrery
