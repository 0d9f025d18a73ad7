#include "sim/engine/audit.hpp"

#include <algorithm>
#include <cmath>

#include "sim/model/tolerance.hpp"

namespace orrery {
namespace {

/// Between two audits of a calm box.
constexpr double steps_of_box = 8;
/// Among so few bodies of a box, one close pass can change the energy of the whole.
constexpr std::size_t few_in_box = 4096;

double scale_of_error(const Diagnostics& now) {
  if (now.energy_scale > 0) return now.energy_scale;
  const double binding = std::abs(now.potential_energy);
  return std::max(std::min(std::abs(now.energy()), binding / 2), binding / 20) +
         1e-6 * (now.kinetic_energy + std::abs(now.force_energy));
}

/// Samples stand for a smooth whole, so their bound is far looser than that of stars.
double allowed_error(const Settings& given, const IntegratorRow& row) {
  if (row.collisional) return 1e-7 * std::pow(effective_eta(given) / Settings{}.eta, 3);
  if (row.kepler_drift) return 1e-5 * leniency(given);
  if (given.box > 0) return 2.5e-3 * std::cbrt(leniency(given));
  const double of_tree = given.solver == SolverKind::tree ? 2e-3 * std::pow(given.theta, 3) : 0;
  return std::max(5e-4 * std::cbrt(leniency(given)), 2 * of_tree);
}

}  // namespace

bool Audit::is_telling(Foresight foresight) const {
  if (given.box > 0) return true;
  const bool conserved =
      !has_dissipation(given.forces) &&
      std::ranges::none_of(given.forces, [](const Force& one) { return one.row().from_caller; });
  if (!conserved || row.adaptive) return false;
  if (row.collisional) return state.with_mass() > 1;
  return foresight == Foresight::none && state.with_mass() > most_foreseen_sources;
}

/// An audit costs a few evaluations of the forces, and more against those in single precision.
double Audit::interval(double calm, bool refined) const {
  if (row.collisional) return 1;
  if (given.box > 0) {
    const bool trusted = !refined && calm >= steps_of_box && state.size() > few_in_box;
    return trusted ? steps_of_box : 1;
  }
  const double evaluations = has_single_pairs(given) ? 512 : 192;
  const double longest = std::ceil(evaluations / row.evaluations);
  // The first come sooner, so that a method that does not suit is soon found out.
  return std::clamp(calm, std::ceil(longest / 4), longest);
}

std::optional<double> Audit::fault(AuditRecord& record, const Diagnostics& now, double step,
                                   bool can_refine) const {
  const double scale = scale_of_error(now);
  const double error = record.step < 0 ? 0 : std::abs(now.energy() - record.energy) / scale;
  // Subsystems feel relativity in their own frames, so no step keeps all of its energy.
  const double untracked =
      row.collisional && has_velocity_forces(given.forces) ? std::abs(now.force_energy) / scale : 0;
  if (can_refine &&
      error > std::max({allowed_error(given, row), untracked, record.excused_error})) {
    if (record.rejected_error == 0 || error < record.rejected_error / 2) return error;
    record.excused_error = 2 * error;
  }
  // A box's error swings from step to step, so it is counted from the latest correction.
  const bool counts_on = given.box > 0 && record.step >= 0 && record.rejected_error == 0;
  if (!counts_on) record.energy = now.energy();
  record.step = step;
  record.rejected_error = 0;
  return std::nullopt;
}

}  // namespace orrery
