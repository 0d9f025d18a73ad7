#pragma once

// The equations of motion of one member and of its variation, within one thread. It stands in for a
// run's Motion, with the same operations in the same order.

#include "sim/devices/one_thread.hpp"
#include "sim/ensembles/system_groups.hpp"
#include "sim/forces/all_forces.hpp"

namespace orrery::ensemble {

ORRERY_HOST_DEVICE constexpr int room_for_laws(const Model& model) {
  return (LawDefaults::most_work + (model.varied ? 11 : 0)) * model.slots();
}

/// Of the numbers that a SystemMotion needs, with its copy of the row.
constexpr int workspace_size(const Model& model) {
  const int arrays = model.row_size() + (model.work_arrays + 3) * model.size() + model.slots();
  const int laws = room_for_laws(model);
  if (!model.close_encounters) return arrays + laws;
  const GroupLayout lists(model.bodies);
  return arrays + lists.end +
         (model.varied ? lists.shared_room<Dual<double>>(model.bodies, laws)
                       : lists.shared_room<double>(model.bodies, laws));
}

struct SystemMotion {
  using Varied = Dual<double>;

  OneThread device;
  const Model& model;
  Member& member;
  const PackedLaw* laws;
  Row row;
  Rounding rounding;
  bool velocity_forces;
  const StepRules& rules;
  std::size_t size;
  double *x, *v, *memory, *work;
  double* sum;       ///< The accelerations.
  double* before;    ///< Two arrays, for the start of a step.
  double* other_gm;  ///< A number for each slot.
  double* lists;     ///< Of the groups in an encounter.
  double* room;      ///< For the laws' work, and then for the bodies as dual numbers.
  const GaussRadau<double>* radau;
  Touches touches;
  int effort = 0;  ///< See Launch::effort.

  ORRERY_KERNEL SystemMotion(const Model& shared, Member& own, const PackedLaw* own_laws,
                             const GaussRadau<double>* method, double* workspace)
      : model(shared),
        member(own),
        laws(own_laws),
        row(shared, workspace),
        rounding(shared.rounding),
        velocity_forces(shared.velocity_forces),
        rules(own.rules),
        radau(method) {
    lay_out(workspace);
  }

  /// Again whenever the model has lost bodies.
  ORRERY_KERNEL void lay_out(double* workspace) {
    row = Row(model, workspace);
    size = model.size();
    x = row.x;
    v = row.v;
    memory = row.memory;
    work = workspace + model.row_size();
    sum = work + model.work_arrays * size;
    before = sum + size;
    other_gm = before + 2 * size;
    lists = other_gm + model.slots();
    room = lists + (model.close_encounters ? GroupLayout(model.bodies).end : 0);
  }

  template <class Kernel>
  ORRERY_KERNEL void finish_step(const Kernel& kernel) const {
    device.for_each(size, kernel);
  }

  ORRERY_KERNEL Accelerations<double> accelerations(double elapsed, const double* position,
                                                    const double* velocity) const {
    mutual(position, row.gm);
    if (has_other_forces()) add_others(elapsed, position, velocity);
    return {sum};
  }

  ORRERY_KERNEL bool has_other_forces() const { return model.forces > 0; }

  /// All but mutual gravity, at `x` and `v`.
  ORRERY_KERNEL const double* other_accelerations(double elapsed) const {
    for (std::size_t k = 0; k < size; ++k) sum[k] = 0;
    add_others(elapsed, x, v);
    return sum;
  }

  /// Sets `sum` to the bodies' pull on each other.
  ORRERY_KERNEL void mutual(const double* position, const double* gm) const {
    model.softening_law == SofteningLaw::spline ? mutual_under<Softening::spline>(position, gm)
                                                : mutual_under<Softening::by_body>(position, gm);
  }

  struct Energies {
    double kinetic = 0, total = 0;
  };

  /// Of `x` and `v`.
  ORRERY_KERNEL ORRERY_NOINLINE Energies energies() const {
    ForceRequest<double> now = request_for(0, before, before + size);
    now.bodies.count = model.bodies;
    Energies found;
    for (int i = 0; i < model.bodies; ++i) {
      store_vector(before, model.bodies, i, load(x, i));
      store_vector(before + size, model.bodies, i, load(v, i));
      found.kinetic += row.mass[i] * dot(load(v, i), load(v, i)) / 2;
      for (int j = 0; j < i && i < member.sources; ++j) {
        const Vec3 d = load(x, j) - load(x, i);
        found.total -=
            row.mass[i] * row.gm[j] / std::sqrt(now.bodies.potential_distance2_of_pair(i, j, d));
      }
    }
    found.total += found.kinetic;
    each_law([&](const auto& law) { found.total += law.energy(device, now, std::nullopt); });
    return found;
  }

  ORRERY_KERNEL Vec3 load(const double* column, int i) const {
    return load_vector(column, model.slots(), i);
  }
  ORRERY_KERNEL void store(double* column, int i, const Vec3& value) const {
    store_vector(column, model.slots(), i, value);
  }
  ORRERY_KERNEL std::size_t body_count() const { return model.bodies; }
  ORRERY_KERNEL Bodies<double> bodies() const { return bodies(x, row.gm); }

 private:
  ORRERY_KERNEL Bodies<double> bodies(const double* position, const double* gm) const {
    return {position, gm, model.slots(), member.sources, 0, row.softening2, model.softening_law};
  }

  ORRERY_KERNEL ForceRequest<double> request_for(double elapsed, const double* position,
                                                 const double* velocity) const {
    return {{},
            member.course.time + elapsed,
            bodies(position, row.gm),
            velocity,
            row.mass,
            1,
            sum,
            row.coefficients,
            room};
  }

  ORRERY_KERNEL Varied* dual_arrays() const {
    return reinterpret_cast<Varied*>(room) + LawDefaults::most_work * model.bodies;
  }

  /// Joins a column's values and slopes in one of three arrays.
  ORRERY_KERNEL Varied* as_duals(const double* column, int array) const {
    Varied* duals = dual_arrays() + (2 + 3 * array) * model.bodies;
    for (int i = 0; i < model.bodies; ++i)
      store_vector(duals, model.bodies, i,
                   with_slopes(load(column, i), load(column, model.bodies + i)));
    return duals;
  }

  ORRERY_KERNEL ORRERY_NOINLINE Bodies<Varied> varied_bodies(const double* position,
                                                             const double* gm) const {
    Varied *varied_gm = dual_arrays(), *softening2 = varied_gm + model.bodies;
    for (int i = 0; i < model.bodies; ++i) {
      varied_gm[i] = {gm[i], gm[model.bodies + i]};
      softening2[i] = row.softening2[i];
    }
    return {as_duals(position, 0), varied_gm, model.bodies, member.sources, 0, softening2,
            model.softening_law};
  }

  template <Softening law>
  ORRERY_KERNEL ORRERY_NOINLINE void mutual_under(const double* position, const double* gm) const {
    if (model.varied) {
      const Bodies<Varied> varied = varied_bodies(position, gm);
      device.for_each(model.bodies,
                      [&](int i) { store_varied(i, direct_sum<Rounding::fast, law>(varied, i)); });
      if (rounding == Rounding::fast) return;
    }
    const Bodies<double> all = bodies(position, gm);
    device.for_each(model.bodies, [&](int i) { store(sum, i, pull_on<law>(all, i)); });
  }

  ORRERY_KERNEL void store_varied(int i, const Vector3<Varied>& a) const {
    store(sum, i, values_of(a));
    store(sum, model.bodies + i, slopes_of(a));
  }

  template <Softening law>
  ORRERY_KERNEL Vec3 pull_on(const Bodies<double>& all, int i) const {
    switch (rounding) {
      case Rounding::fast: return direct_sum<Rounding::fast, law>(all, i);
      case Rounding::fused: return direct_sum<Rounding::fused, law>(all, i);
      case Rounding::separate: return direct_sum<Rounding::separate, law>(all, i);
      default: return direct_sum<Rounding::truncated, law>(all, i);
    }
  }

  /// Adds the settings' forces to `sum`.
  ORRERY_KERNEL ORRERY_NOINLINE void add_others(double elapsed, const double* position,
                                                const double* velocity) const {
    if (!model.varied) return add_laws(request_for(elapsed, position, velocity));
    Varied* total = as_duals(sum, 2);
    add_laws(ForceRequest<Varied>{{},
                                  member.course.time + elapsed,
                                  varied_bodies(position, row.gm),
                                  as_duals(velocity, 1),
                                  row.mass,
                                  1,
                                  total,
                                  row.coefficients,
                                  reinterpret_cast<Varied*>(room)});
    for (int i = 0; i < model.bodies; ++i) store_varied(i, load_vector(total, model.bodies, i));
  }

  template <class Number>
  ORRERY_KERNEL ORRERY_NOINLINE void add_laws(const ForceRequest<Number>& request) const {
    each_law(
        [&](const auto& law) { law.add(device, request, Accelerations<Number>{request.sum}); });
  }

  template <class Use>
  ORRERY_KERNEL void each_law(const Use& use) const {
    for (int k = 0; k < model.forces; ++k)
      visit_value(*reinterpret_cast<const AnyLaw*>(laws[k].bytes), use);
  }
};

}  // namespace orrery::ensemble
