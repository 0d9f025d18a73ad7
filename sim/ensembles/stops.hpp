#pragma once

// Finds the event that ends a member's run.

#include "sim/devices/one_thread.hpp"
#include "sim/ensembles/system_mergers.hpp"
#include "sim/events/escape.hpp"
#include "sim/events/step_paths.hpp"

namespace orrery::ensemble {

/// Both ends of a step, as columns of so many slots.
struct MemberStep {
  const double *start_x, *start_v, *x, *v;
  int slots;
  double dt;
};

/// Whether body `k` of three recedes from a binary, unbound, and so far off that its tide is under
/// 10⁻⁵ of the binary's own pull.
ORRERY_KERNEL inline bool has_left_binary(const Row& row, const MemberStep& step, int k) {
  const int i = (k + 1) % 3, j = (k + 2) % 3;
  const double pair = row.gm[i] + row.gm[j];
  if (pair == 0) return false;
  const auto inner = [&](const double* column) {
    return load_vector(column, step.slots, j) - load_vector(column, step.slots, i);
  };
  const auto outer = [&](const double* column) {
    return load_vector(column, step.slots, k) - load_vector(column, step.slots, i) -
           inner(column) * (row.gm[j] / pair);
  };
  const Vec3 x = outer(step.x), v = outer(step.v), orbital = inner(step.v);
  const double sizes = norm(x) * (2 / norm(inner(step.x)) - dot(orbital, orbital) / pair);
  return sizes * sizes * sizes > 1e5 * std::fmax(1.0, row.gm[k] / pair) && dot(x, v) > 0 &&
         dot(v, v) * norm(x) > 2.02 * (pair + row.gm[k]);
}

/// Adds the pairs that touch in a step, or that have an encounter, by the same test as in a run.
ORRERY_KERNEL ORRERY_NOINLINE inline void find_meetings(const Model& model, const Row& row,
                                                        const MemberStep& step,
                                                        const Member& member, bool by_radii,
                                                        Touches& found) {
  const StepPaths<double> paths{{step.x, row.gm, step.slots, member.sources, 0, row.softening2},
                                step.v,
                                step.start_x,
                                step.start_v,
                                by_radii ? row.radius : nullptr,
                                model.encounter / 2,
                                nullptr,
                                static_cast<std::size_t>(step.slots),
                                step.dt};
  const Mergers& mergers = member.mergers;
  StepPaths<double>::Box boxes[most_bodies_in_thread];
  for (int i = 0; i < model.bodies; ++i) {
    boxes[i] = paths.box(i);
    for (int j = 0; j < i && j < member.sources; ++j) {
      if (boxes[i].misses(boxes[j])) continue;
      if (!by_radii && !member.encounters.holds(mergers.first_slot(i), mergers.first_slot(j)))
        continue;
      if (paths.touch(i, j)) found.add(i, j);
    }
  }
}

/// Sets the member's fate if the step has an event that stops it. `hybrid` has found its own
/// `contacts`, and for any other integrator this adds them.
ORRERY_KERNEL ORRERY_NOINLINE inline bool find_stop(const Model& model, const Row& row,
                                                    const MemberStep& step, Member& member,
                                                    Touches& contacts) {
  const auto stop = [&](Fate fate, int body, int other) {
    member.course.fate = fate;
    member.course.body = member.mergers.first_slot(body);
    member.course.other = member.mergers.first_slot(other);
    return true;
  };
  const auto stop_at_first = [&](Fate fate, const Touches& pairs) {
    for (int i = 0; pairs.any && i < model.bodies; ++i) {
      for (int j = 0; j < i; ++j) {
        if (pairs.has(j, i)) return stop(fate, j, i);
      }
    }
    return false;
  };
  if (model.finds_contacts() && !model.close_encounters)
    find_meetings(model, row, step, member, true, contacts);
  if (model.collision && stop_at_first(Fate::collision, contacts)) return true;
  if (model.encounter > 0) {
    Touches encounters;
    find_meetings(model, row, step, member, false, encounters);
    if (stop_at_first(Fate::encounter, encounters)) return true;
  }
  for (int k = 0; model.scattering && model.bodies == 3 && k < 3; ++k) {
    if (has_left_binary(row, step, k)) return stop(Fate::escape, k, -1);
  }
  if (model.escape == 0) return false;
  double left[most_bodies_in_thread] = {};
  const Bodies<double> bodies{step.x, row.gm, step.slots, member.sources, 0, row.softening2};
  OneThread thread;
  find_escapes(thread, bodies, model.bodies, model.escape, model.escape_from_origin, left);
  for (int i = 0; i < model.bodies; ++i) {
    if (left[i] > 0) return stop(Fate::escape, i, -1);
  }
  return false;
}

}  // namespace orrery::ensemble
