#pragma once

// Merges the bodies of a member that have touched, and closes the gaps in its row.

#include "sim/ensembles/member.hpp"
#include "sim/events/merger.hpp"

namespace orrery::ensemble {

/// For each slot, a bit for each later one that it touched in a step.
struct Touches {
  std::uint32_t later[most_bodies_in_thread] = {};
  bool any = false;

  ORRERY_KERNEL void add(std::size_t i, std::size_t j) {
    later[i < j ? i : j] |= 1U << (i < j ? j : i);
    any = true;
  }
  ORRERY_KERNEL bool has(int i, int j) const { return (later[i] >> j & 1U) != 0; }
};

/// The variations merge as the bodies do. The survivor is new to the integrator.
ORRERY_KERNEL inline void absorb(const Model& model, const Row& row, double G, int survivor,
                                 int absorbed) {
  struct Body {
    double mass, radius;
    Vec3 position, velocity;
  };
  const int slots = model.slots();
  Body both{};
  for (int first = 0; first < slots; first += model.bodies) {
    const auto body = [&](int i) {
      return Body{row.mass[i], row.radius[i], load_vector(row.x, slots, first + i),
                  load_vector(row.v, slots, first + i)};
    };
    Body other = body(absorbed);
    both = body(survivor);
    coalesce(both, other);
    store_vector(row.x, slots, first + survivor, both.position);
    store_vector(row.v, slots, first + survivor, both.velocity);
    for (int plane = 0; plane < 3 * model.memory_arrays; ++plane)
      row.memory[plane * slots + first + survivor] = 0;
  }
  row.mass[survivor] = both.mass;
  row.gm[survivor] = both.mass * G;
  row.radius[survivor] = both.radius;
}

/// By the rough `x` and `v` of the row, and in the order of a run. The model loses as many bodies.
ORRERY_KERNEL ORRERY_NOINLINE inline void merge(const Touches& touches, Model& model,
                                                Member& member, double* numbers) {
  const Row row(model, numbers);
  const int bodies = model.bodies;
  int host[most_bodies_in_thread];
  for (int i = 0; i < bodies; ++i) host[i] = i;
  for (int i = 0; i < bodies; ++i) {
    for (int j = i + 1; j < bodies; ++j) {
      if (!touches.has(i, j) || host[i] == host[j]) continue;
      const bool heavier = row.mass[host[j]] > row.mass[host[i]];
      const int survivor = host[heavier ? j : i], absorbed = host[heavier ? i : j];
      absorb(model, row, member.G, survivor, absorbed);
      for (int k = 0; k < bodies; ++k) host[k] = host[k] == absorbed ? survivor : host[k];
    }
  }
  // Without forces, a row is nothing but planes with a number for each body.
  for (int from = 0, to = 0; from < model.row_size(); ++from) {
    if (host[from % bodies] == from % bodies) numbers[to++] = numbers[from];
  }
  Mergers& mergers = member.mergers;
  const Mergers before = mergers;
  std::uint8_t moved_to[most_bodies_in_thread];
  model.bodies = 0;
  for (int i = 0; i < bodies; ++i) {
    if (host[i] == i) {
      moved_to[i] = static_cast<std::uint8_t>(model.bodies++);
    } else {
      mergers.absorbed |= 1U << before.first_slot(i);
      ++mergers.count;
    }
  }
  for (int k = 0; k < model.bodies + mergers.count; ++k)
    mergers.slot[k] = moved_to[host[before.slot[k]]];
  member.weigh_survivors(model, Row(model, numbers));
}

}  // namespace orrery::ensemble
