#include "sim/ensembles/packing.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "sim/model/diagnostics.hpp"
#include "sim/model/hashing.hpp"
#include "sim/model/softening.hpp"
#include "sim/model/tolerance.hpp"
#include "sim/model/validation.hpp"
#include "sim/particles/body_rows.hpp"

namespace orrery::ensemble {
namespace {

static_assert(sizeof(Course) % sizeof(double) == 0 && sizeof(Mergers) % sizeof(double) == 0);
constexpr std::size_t course_size = sizeof(Course) / sizeof(double);

bool could_be(const Mergers& mergers, int bodies) {
  return mergers.absorbed >> bodies == 0 && mergers.count == std::popcount(mergers.absorbed) &&
         std::all_of(mergers.slot.begin(), mergers.slot.begin() + bodies,
                     [&](int slot) { return slot < bodies - mergers.count; });
}

/// In the units of the Scale.
double size_of(const Variation& variation, const Scale& scale, double G) {
  double largest = 0;
  for (std::size_t i = 0; i < variation.mass.size(); ++i) {
    largest = std::max({largest, std::abs(variation.mass[i]) * G,
                        norm(variation.position[i]) / scale.length,
                        norm(variation.velocity[i]) / scale.velocity()});
  }
  return largest > 0 ? largest : 1;
}

}  // namespace

Variation variation_for_megno(std::size_t bodies, const Scale& scale) {
  const auto change = [](std::size_t k) {
    const auto part = [k](int axis) {
      return static_cast<double>(mix(3 * k + axis + 1) >> 11U) * 0x1p-52 - 1;
    };
    return Vec3{part(0), part(1), part(2)};
  };
  Variation variation{std::vector<double>(bodies)};
  for (std::size_t i = 0; i < bodies; ++i) {
    variation.position.push_back(change(2 * i) * scale.length);
    variation.velocity.push_back(change(2 * i + 1) * scale.velocity());
  }
  return variation;
}

Model model_of(const EnsembleRequest& request, const Scale& scale) {
  const auto& [settings, state] = request.model;
  const IntegratorRow& row = integrator_of(settings);
  return {.bodies = static_cast<int>(state.size()),
          .varied = request.megno || request.vary != nullptr,
          .megno = request.megno,
          .rounding = settings.rounding,
          .softening_law = settings.softening_law,
          .kepler_drift = row.kepler_drift,
          .adaptive = row.adaptive,
          .close_encounters = row.close_encounters,
          .quick = sweeps_in_registers(settings) && state.size() > 1 && !request.vary,
          .memory_arrays = row.memory_arrays,
          .work_arrays = work_arrays_of(settings),
          .forces = static_cast<int>(settings.forces.size()),
          .velocity_forces = std::ranges::any_of(
              settings.forces, [](const Force& force) { return force.row().depends_on_velocity; }),
          .time_unit = scale.time,
          .start = state.time,
          .until = request.until,
          .sign = sign_of_time(settings),
          .escape = settings.stop_on.escape / scale.length,
          .encounter = settings.stop_on.encounter / scale.length,
          .collision = settings.stop_on.collision,
          .escape_from_origin = has_fixed_potential(settings.forces),
          .scattering = request.scattering,
          .merges = settings.collisions == Collisions::merge,
          .jump_allowance = allowed_jump_error(settings)};
}

Occupant pack(const System& system, const Variation& variation, const Model& model,
              const Scale& scale, Batch& batch, std::size_t k) {
  const auto& [settings, state] = system;
  validate(state, settings);
  const std::vector<std::uint32_t> order = slot_order(state);
  const SofteningLengths softening(settings, state);
  const bool unit_masses = counts_unit_masses(settings, state);
  const double G = settings.G / scale.gm();

  Occupant occupant{.settings = settings};
  occupant.variation_unit = size_of(variation, scale, G) / Megno::size;
  // The last state has no softening lengths of its own.
  occupant.settings.softening = softening.least();
  occupant.settings.own_softening = false;
  occupant.settings.component_softening.clear();
  Member& member = batch.members[k];
  member = {.course = {.clock = {state.time, state.time_residual, 0},
                       .sizes = {.next = settings.dt / scale.time},
                       .time = state.time / scale.time},
            .dt = model.sign * settings.dt / scale.time,
            .G = G,
            .rules = step_rules(settings, scale)};
  const Row row(model, &batch.rows[k * model.row_size()]);
  const std::size_t slots = model.slots();
  const NamedPair pair = encounter_pair(settings, state);
  for (std::size_t slot = 0; slot < order.size(); ++slot) {
    const std::size_t i = order[slot];
    occupant.body_in_slot[slot] = static_cast<std::uint8_t>(i);
    member.mergers.slot[slot] = static_cast<std::uint8_t>(slot);
    store_vector(row.x, slots, slot, state.position[i] * (1 / scale.length));
    store_vector(row.v, slots, slot, state.velocity[i] * (1 / scale.velocity()));
    if (model.varied) {
      const double unit = occupant.variation_unit;
      store_vector(row.x, slots, model.bodies + slot, variation.position[i] / scale.length / unit);
      store_vector(row.v, slots, model.bodies + slot,
                   variation.velocity[i] / scale.velocity() / unit);
      row.gm[model.bodies + slot] = variation.mass[i] * G / unit;
    }
    row.gm[slot] = state.mass[i] * G;
    row.mass[slot] = unit_masses ? 1 : state.mass[i];
    row.softening2[slot] = (softening[i] / scale.length) * (softening[i] / scale.length);
    row.radius[slot] = state.radius.empty() ? 0 : state.radius[i] / scale.length;
    if (model.forces > 0) row.coefficients[slot] = coefficients_of(state, i);
    if (i == pair.first) member.encounters.first = slot;
    if (i == pair.second) member.encounters.second = slot;
    member.sources += state.mass[i] > 0 ? 1 : 0;
  }
  member.weigh(model, row);
  if (model.close_encounters && model.rounding != Rounding::fast)
    member.own_unit = Scale::fitting(state, settings).length / scale.length;
  if (model.quick && softening.greatest() == 0) {
    const double steps = Clock::steps_within(model.sign * (model.until - model.start), settings.dt);
    member.quick_goal =
        static_cast<std::int64_t>(std::clamp(steps, 0.0, 1e18)) / Megno::round * Megno::round;
  }

  const auto named = named_bodies(settings.forces, state);
  const SlotOf slot_of = [&](const std::string& name) {
    if (name.empty()) return member.sources > 0 ? member.central : no_slot;
    return static_cast<Slot>(std::ranges::find(order, named.at(name)) - order.begin());
  };
  for (int n = 0; n < model.forces; ++n)
    batch.forces[k * model.forces + n] = pack_law({settings.forces[n], settings, scale}, slot_of);
  return occupant;
}

Outcome outcome_of(const Occupant& occupant, const Model& model, const Scale& scale, Batch& batch,
                   std::size_t k) {
  const Course& course = batch.members[k].course;
  Outcome outcome{.member = occupant.member,
                  .fate = course.fate,
                  .steps = course.clock.step,
                  .survival_time = std::abs(course.clock.time - model.start)};
  if (course.fate == Fate::failed) return outcome;
  if (course.body >= 0) outcome.body = occupant.body_in_slot.at(course.body);
  if (course.other >= 0) {
    outcome.other = occupant.body_in_slot.at(course.other);
    if (outcome.other < outcome.body) std::swap(outcome.body, outcome.other);
  }
  if (model.megno) outcome.megno = course.megno.value();
  const double kinetic = course.first_kinetic_energy;
  const auto budget = [&](double energy) {
    return Diagnostics{.kinetic_energy = kinetic, .potential_energy = energy - kinetic};
  };
  outcome.energy_error =
      conservation_errors(budget(course.first_energy), budget(course.last_energy)).energy;

  const Mergers& mergers = batch.members[k].mergers;
  const Model own = batch.members[k].own_model(model);
  const Row row(own, &batch.rows[k * model.row_size()]);
  outcome.mergers = mergers.count;
  State& last = outcome.last;
  last.mass.resize(model.bodies);
  last.position.resize(model.bodies);
  last.velocity.resize(model.bodies);
  Variation& variation = outcome.variation;
  if (model.varied && !model.megno) variation.position = variation.velocity = last.position;
  std::vector<std::size_t> present;
  for (int first = 0; first < model.bodies; ++first) {
    // As in a run, an absorbed body has no mass, and goes with the one that took it.
    const std::size_t i = occupant.body_in_slot[first];
    const int slot = mergers.slot[first];
    if (!mergers.has_lost(first)) present.push_back(i);
    last.mass[i] = row.gm[slot] > 0 && !mergers.has_lost(first) ? row.mass[slot] : 0;
    last.position[i] = load_vector(row.x, own.slots(), slot) * scale.length;
    last.velocity[i] = load_vector(row.v, own.slots(), slot) * scale.velocity();
    if (variation.position.empty()) continue;
    const double unit = occupant.variation_unit;
    variation.position[i] =
        load_vector(row.x, own.slots(), own.bodies + slot) * unit * scale.length;
    variation.velocity[i] =
        load_vector(row.v, own.slots(), own.bodies + slot) * unit * scale.velocity();
  }
  // The orbits at an encounter or an escape say nothing of the steps before it.
  if (course.fate == Fate::survived) {
    outcome.doubts = mergers.count > 0 ? doubts_about(subset(last, present), occupant.settings)
                                       : doubts_about(last, occupant.settings);
  }
  return outcome;
}

std::size_t saved_size(const Model& model) {
  return course_size + model.changing_size() +
         (model.merges ? sizeof(Mergers) / sizeof(double) : 0);
}

void save(const Model& model, const Batch& batch, std::size_t k, double* numbers) {
  const Member& member = batch.members[k];
  std::memcpy(numbers, &member.course, sizeof(Course));
  double* end =
      std::copy_n(&batch.rows[k * model.row_size()], model.changing_size(), numbers + course_size);
  if (model.merges) std::memcpy(end, &member.mergers, sizeof(Mergers));
}

void restore(const Model& model, const double* numbers, Batch& batch, std::size_t k) {
  Member& member = batch.members[k];
  Course course;
  std::memcpy(static_cast<void*>(&course), numbers, sizeof course);
  Mergers mergers = member.mergers;
  if (model.merges) {
    std::memcpy(static_cast<void*>(&mergers), numbers + course_size + model.changing_size(),
                sizeof mergers);
  }
  const bool quick = course.stage == Stage::quick && course.quick_steps >= 0 &&
                     course.quick_steps < member.quick_goal &&
                     course.quick_steps % Megno::round == 0 && mergers.count + 1 < model.bodies;
  const bool sound = course.fate == Fate::waiting && course.body == -1 && course.other == -1 &&
                     course.sizes.next > 0 && std::isfinite(course.clock.time) &&
                     could_be(mergers, model.bodies);
  if (!sound || !(quick || course.stage == Stage::general)) return;
  member.course = course;
  member.mergers = mergers;
  double* row = &batch.rows[k * model.row_size()];
  std::copy_n(numbers + course_size, model.changing_size(), row);
  const Model own = member.own_model(model);
  if (mergers.count > 0) member.weigh_survivors(own, Row(own, row));
}

}  // namespace orrery::ensemble
