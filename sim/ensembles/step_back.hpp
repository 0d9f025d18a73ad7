#pragma once

// The PlanetLoop keeps no earlier state. Where its last step may have had an event, the start of
// that step is found by taking it again backward.

#include "sim/ensembles/stops.hpp"
#include "sim/integrators/planetary/map.hpp"

namespace orrery::ensemble {

/// A copy of a member's bodies about their centre of mass, and the map that moves it.
struct StepBack : planetary::Map<StepBack, OneThread, double> {
  static constexpr bool takes_forces = false;
  static constexpr int room_per_body = 3 * 9 + 1;

  OneThread device;
  std::size_t size;
  double *memory, *x, *v, *work, *pull, *end, *perturbing_gm;
  Vec3 sums[2];

  ORRERY_KERNEL StepBack(const Model& model, const Row& row, const Member& member, double* room)
      : size(std::size_t{3} * model.bodies),
        memory(room),
        x(memory + 3 * size),
        v(x + size),
        work(v + size),
        pull(work + size),
        end(pull + size),
        perturbing_gm(end + 2 * size) {
    const auto at = member.coordinates<double>(model, row);
    operators = {&device, at, Rounding::fast, sums};
    for (std::size_t i = 0; i < at.count; ++i) {
      const auto from = [&](const double* column) {
        return i == at.central ? Vec3{} : load_vector(column, model.slots(), i);
      };
      at.store(memory, i, from(row.memory));
      at.store(memory + size, i, from(row.memory + model.size()));
      perturbing_gm[i] = i == at.central ? 0 : row.gm[i];
    }
  }

  ORRERY_KERNEL Bodies<double> bodies() const {
    const auto& at = operators.coordinates;
    return {x, perturbing_gm, static_cast<int>(at.count), static_cast<int>(at.sources), 0};
  }

  ORRERY_KERNEL Accelerations<double> pull_of_planets(StepBack& /*motion*/) const {
    const Bodies<double> all = bodies();
    for (int i = 0; i < all.count; ++i)
      store_vector(pull, all.count, i, direct_sum<Rounding::fast, Softening::shared>(all, i));
    return {pull};
  }
};

/// Sets the fate of a member that is in its row, half a kick ahead, if its last step had an event.
ORRERY_KERNEL ORRERY_NOINLINE inline void look_back(const Model& model, double* numbers,
                                                    Member& member, double* room) {
  const Row row(model, numbers);
  StepBack copy(model, row, member, room);
  const planetary::Phase<double> phase = StepBack::own(copy),
                                 end = StepBack::pair_at(copy, copy.end);
  copy.renew_rate(copy);
  copy.operators.kick(phase.v, phase.v, StepBack::rate(copy), -member.dt / 2);
  copy.operators.to_inertial(phase, end);
  copy.step(copy, -member.dt);
  copy.operators.to_inertial(phase, StepBack::inertial(copy));
  Touches contacts;
  find_stop(model, row, {copy.x, copy.v, end.x, end.v, model.bodies, member.dt}, member, contacts);
}

}  // namespace orrery::ensemble
