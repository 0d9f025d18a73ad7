#pragma once

// What a device holds of each system of an ensemble: a Member, a row of numbers, and its forces.

#include <array>
#include <cstddef>
#include <cstdint>

#include "sim/engine/clock.hpp"
#include "sim/ensembles/fate.hpp"
#include "sim/ensembles/megno.hpp"
#include "sim/integrators/gauss_radau.hpp"
#include "sim/integrators/integrator.hpp"
#include "sim/integrators/planetary/coordinates.hpp"
#include "sim/model/capabilities.hpp"
#include "sim/model/named_bodies.hpp"

namespace orrery::ensemble {

using orrery::most_bodies_in_thread;

/// A copy of any of the methods in system_run.hpp.
struct PackedMethod {
  double bytes[120];
};

/// What all members share. Lengths are in the units of the Scale, and the clock in the run's.
struct Model {
  int bodies;
  bool varied;  ///< Then slot `bodies` + i holds the variation of body i.
  bool megno;   ///< Whether the growth of that is measured, and taken out.
  Rounding rounding;
  SofteningLaw softening_law;
  bool kepler_drift, adaptive, close_encounters;
  bool quick;  ///< Whether whole rounds of steps are left to the PlanetLoop.
  int memory_arrays, work_arrays;
  int forces;
  bool velocity_forces;
  double time_unit, start, until, sign;
  double escape, encounter;  ///< 0 for none.
  bool collision, escape_from_origin;
  bool scattering;  ///< Whether a member of three bodies also ends once one has left a binary for
                    ///< good.
  bool merges;
  double jump_allowance;  ///< See `allowed_jump_error`.

  ORRERY_HOST_DEVICE constexpr int slots() const { return varied ? 2 * bodies : bodies; }
  ORRERY_HOST_DEVICE constexpr int size() const { return 3 * slots(); }
  ORRERY_HOST_DEVICE bool has_stops() const { return escape > 0 || encounter > 0 || collision; }
  ORRERY_HOST_DEVICE bool finds_contacts() const { return collision || merges; }
  /// Whether the PlanetLoop takes only the calm steps, so that a member leaves it and comes back.
  ORRERY_HOST_DEVICE bool is_guarded() const { return quick && (close_encounters || merges); }
  /// The first part of a row, which steps change.
  ORRERY_HOST_DEVICE constexpr int stepped_size() const { return (2 + memory_arrays) * size(); }
  ORRERY_HOST_DEVICE constexpr int row_size() const {
    constexpr int coefficients = sizeof(Coefficients) / sizeof(double);
    return stepped_size() + 2 * slots() + (2 + (forces > 0 ? coefficients : 0)) * bodies;
  }
  /// What steps and mergers change.
  ORRERY_HOST_DEVICE int changing_size() const { return merges ? row_size() : stepped_size(); }
};

/// The arrays of a row, laid out as in a run: by slot, and the bodies with mass first.
struct Row {
  double *x, *v, *memory, *gm, *softening2, *mass, *radius;
  Coefficients* coefficients;  ///< Only where there are forces.

  ORRERY_HOST_DEVICE Row(const Model& model, double* numbers)
      : x(numbers),
        v(x + model.size()),
        memory(v + model.size()),
        gm(numbers + model.stepped_size()),
        softening2(gm + model.slots()),
        mass(softening2 + model.slots()),
        radius(mass + model.bodies),
        coefficients(reinterpret_cast<Coefficients*>(radius + model.bodies)) {}
};

enum class Stage : std::int32_t {
  fresh,
  quick,    ///< With the PlanetLoop, and half a kick ahead.
  leaving,  ///< The same, but that cannot take the next step.
  general,
  ended,
};

/// All that changes, besides the row.
struct Course {
  Stage stage = Stage::fresh;
  Fate fate = Fate::waiting;
  std::int32_t body = -1, other = -1;  ///< The first slots of the event that ended it.
  Clock clock;                         ///< It stands still while the stage is quick.
  std::int64_t quick_steps = 0;        ///< Meanwhile, this counts in place of the clock.
  StepSizes sizes;
  double time = 0;  ///< As Motion::time.
  Megno megno;
  double first_energy = 0, first_kinetic_energy = 0, last_energy = 0;
};

/// An absorbed body leaves the row, which then has the layout of a model with fewer bodies.
struct Mergers {
  double lost_energy = 0;
  std::uint32_t absorbed = 0;  ///< A bit for each slot at the start.
  std::int32_t count = 0;
  /// For each of those slots, where its body is now, or the one that took it.
  std::array<std::uint8_t, most_bodies_in_thread + 4> slot{};

  ORRERY_HOST_DEVICE bool has_lost(int first_slot) const {
    return (absorbed >> first_slot & 1U) != 0;
  }

  /// Of the body that is now in that slot.
  ORRERY_HOST_DEVICE int first_slot(int now) const {
    for (int first = 0; count > 0 && first <= now; ++first) now += has_lost(first) ? 1 : 0;
    return now;
  }
};

struct Member {
  Course course;
  Mergers mergers;
  double dt;                ///< With its sign, in the units of the Scale.
  std::int64_t quick_goal;  ///< A multiple of Megno::round.
  int sources;
  Slot central;
  double G, central_gm, total_gm;
  double reach;         ///< Pairs that stay further apart have no event.
  double own_unit = 1;  ///< Of length, in a run of its own.
  StepRules rules;
  NamedPair encounters;  ///< By their first slots.

  /// The model of its row.
  ORRERY_HOST_DEVICE Model own_model(Model shared) const {
    shared.bodies -= mergers.count;
    return shared;
  }

  /// Sets what follows from the masses and radii in its row.
  ORRERY_HOST_DEVICE void weigh(const Model& model, const Row& row) {
    central = 0;
    total_gm = 0;
    reach = model.encounter;
    for (int i = 0; i < model.bodies; ++i) {
      if (row.gm[i] > row.gm[central]) central = i;
      total_gm += row.gm[i];
      if (model.finds_contacts()) reach = greater(reach, 2 * row.radius[i]);
    }
    central_gm = row.gm[central];
    // Within this, a pair's own pull bends its path too much for a glance at the step's end.
    reach = greater(reach, std::cbrt(4 * (total_gm - central_gm) * dt * dt));
  }

  ORRERY_HOST_DEVICE void weigh_survivors(const Model& model, const Row& row) {
    sources = 0;
    for (int i = 0; i < model.bodies; ++i) sources += row.mass[i] > 0 ? 1 : 0;
    weigh(model, row);
  }

  template <class Number>
  ORRERY_HOST_DEVICE planetary::Coordinates<Number> coordinates(const Model& model,
                                                                const Row& row) const {
    planetary::Coordinates<Number> at{row.gm,
                                      static_cast<std::size_t>(model.bodies),
                                      static_cast<std::size_t>(sources),
                                      central,
                                      central_gm,
                                      total_gm,
                                      model.close_encounters};
    if constexpr (is_dual<Number>) {
      at.central_gm = at.gm_of(central);
      for (int i = 0; i < sources; ++i) at.total_gm.slope += row.gm[model.bodies + i];
    }
    return at;
  }
};

/// How far a member has come, after a launch.
struct Headway {
  float share = 0;  ///< Of the way.
  std::int32_t steps = 0;
  bool ended = false;
};

/// One launch, over the members in some of the slots.
struct Launch {
  Model model;
  const PackedMethod* method;
  const GaussRadau<double>* radau;  ///< For encounters.
  Member* members;
  double* rows;
  const PackedLaw* forces;
  const std::uint32_t* member_slots;
  std::size_t count;
  Headway* headway;  ///< For each of those.
  int steps;         ///< At most; a multiple of Megno::round.
  /// The most for a SystemRun, for which each step within an encounter counts as one more.
  int effort;
  std::uint32_t* turns;  ///< Room for a count and a list of members, for a back end that wants it.

  ORRERY_HOST_DEVICE Member& member(std::size_t k) const { return members[member_slots[k]]; }
  ORRERY_HOST_DEVICE double* row(std::size_t k) const {
    return rows + std::size_t{member_slots[k]} * model.row_size();
  }
};

}  // namespace orrery::ensemble
