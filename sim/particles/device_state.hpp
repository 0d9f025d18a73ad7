#pragma once

// Loads a State into columns on a device, and reads it back.

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "sim/model/frame.hpp"
#include "sim/model/softening.hpp"
#include "sim/particles/body_lookup.hpp"
#include "sim/particles/body_rows.hpp"
#include "sim/particles/particles.hpp"
#include "sim/particles/scale.hpp"
#include "sim/physics/gravity.hpp"

namespace orrery {

/// The columns that a State fills, in the units of the Scale.
template <class Real>
struct Columns {
  static constexpr Column<Real> position{"position", Lifetime::stepped, 3};
  static constexpr Column<Real> velocity{"velocity", Lifetime::stepped, 3};
  static constexpr Column<Real> gm{"gm", Lifetime::kept};
  /// In the run's units, for the energy budget: see Diagnostics::force_energy.
  static constexpr Column<double> mass{"mass", Lifetime::kept};
  /// The index in the State.
  static constexpr Column<std::uint32_t> body{"body", Lifetime::kept};
  /// Only where contacts matter.
  static constexpr Column<double> radius{"radius", Lifetime::kept};
  /// Only where the lengths differ.
  static constexpr Column<Real> softening2{"softening2", Lifetime::kept};
  /// Only where the bodies have any, and there are forces to read them.
  static constexpr Column<Coefficients> coefficients{"coefficients", Lifetime::kept};
};

/// A State as a device holds it: the bodies that are still in the run, those with mass first, and
/// otherwise in the State's order, on which the exact roundings' bits rest.
template <Device D, class Real>
class DeviceState final : public BodyLookup {
  using C = Columns<Real>;

 public:
  DeviceState(D& device, const Settings& settings, const State& state, Scale scale,
              bool softenings_differ)
      : device_(device),
        scale_(scale),
        G_(settings.G / scale.gm()),
        unit_masses_(counts_unit_masses(settings, state)),
        body_in_slot_(slot_order(state)),
        sources_(std::count_if(body_in_slot_.begin(), body_in_slot_.end(),
                               [&](std::uint32_t i) { return state.mass[i] > 0; })),
        particles_(device, body_in_slot_.size()),
        named_(named_bodies(settings.forces, state)) {
    load_vectors(C::position, state.position, scale.length);
    load_vectors(C::velocity, state.velocity, scale.velocity());
    load(C::gm, [&](std::size_t i) { return state.mass[i] * G_; });
    load(C::mass, [&](std::size_t i) { return unit_masses_ ? 1 : state.mass[i]; });
    load(C::body, [](std::size_t i) { return i; });
    if (finds_contacts(settings) && !state.radius.empty()) {
      load(C::radius, [&](std::size_t i) { return state.radius[i] / scale.length; });
    }
    const SofteningLengths softening(settings, state);
    const auto squared = [&](double length) {
      const auto scaled = static_cast<Real>(length / scale.length);
      return scaled * scaled;
    };
    softening2_ = squared(softening.least());
    softening_law_ = settings.softening_law;
    period_ = static_cast<Real>(settings.box / scale.length);
    // Only the kernels of open space need a list for the spline.
    if (softenings_differ || (settings.box == 0 && is_spline_softened(settings, softening))) {
      load(C::softening2, [&](std::size_t i) { return squared(softening[i]); });
    }
    if (has_coefficients(state) && !settings.forces.empty()) {
      load(C::coefficients, [&](std::size_t i) { return coefficients_of(state, i); });
    }
    index_bodies(state);
    if (settings.remove_beyond > 0 || !state.removals.empty()) keep_last_vertices(state);
  }

  Particles<D>& particles() { return particles_; }
  const Particles<D>& particles() const { return particles_; }
  const Scale& scale() const { return scale_; }
  double G() const { return G_; }  ///< Turns the column of masses into that of Gm.
  bool unit_masses() const { return unit_masses_; }
  std::size_t bodies_in_state() const override { return slot_of_body_.size(); }

  Bodies<Real> bodies() const {
    return {particles_[C::position],
            particles_[C::gm],
            static_cast<int>(particles_.count()),
            static_cast<int>(sources_),
            softening2_,
            particles_[C::softening2],
            softening_law_,
            nullptr,
            period_};
  }

  Slot slot_of(const std::string& name) override {
    return to_host(device_, slot_of_body_.data() + named_.at(name), 1).front();
  }

  Slot heaviest() override {
    const double* mass = particles_[C::mass];
    return device_
        .reduce(
            sources_, MassInSlot{},
            [=] ORRERY_KERNEL(std::size_t i) {
              return MassInSlot{mass[i], static_cast<Slot>(i)};
            },
            [] ORRERY_HOST_DEVICE(const MassInSlot& a, const MassInSlot& b) {
              return a.mass > b.mass || (a.mass == b.mass && a.slot < b.slot) ? a : b;
            })
        .slot;
  }

  const Coefficients* coefficients() const override { return particles_[C::coefficients]; }

  const std::vector<std::uint32_t>& body_in_each_slot() override {
    const std::size_t count = particles_.count();
    if (body_in_slot_.size() != count) body_in_slot_ = to_host(device_, particles_[C::body], count);
    return body_in_slot_;
  }

  /// Sets the positions and velocities of the bodies that are still in the run.
  void read(State& state) {
    read_vectors(state.position, particles_[C::position], scale_.length);
    read_vectors(state.velocity, particles_[C::velocity], scale_.velocity());
  }

  /// For each body of the State, its vector in a column, or zero if it has gone.
  void read_vectors(std::vector<Vec3>& vectors, const Real* column, double unit) {
    const std::size_t count = particles_.count();
    const std::vector<std::uint32_t>& body = body_in_each_slot();
    const std::vector<Real> planes = to_host(device_, column, 3 * count);
    vectors.assign(bodies_in_state(), {});
    for (std::size_t slot = 0; slot < count; ++slot) {
      vectors[body[slot]] = vector_cast<double>(load_vector(planes.data(), count, slot)) * unit;
    }
  }

  void fill(Frame& frame) {
    frame.resize(bodies_in_state(), D::is_gpu);
    Vertex* vertices = frame.vertices.get();
    const Slot* slots = slot_of_body_.data();
    const Vertex* last = last_vertices_.data();
    const VertexAt vertex_at = this->vertex_at();
    device_.for_each(frame.size, [=] ORRERY_KERNEL(std::size_t i) {
      vertices[i] = slots[i] == no_slot ? last[i] : vertex_at(slots[i]);
    });
    device_.wait();
  }

  /// The slots of some bodies, on the device and valid until the next call.
  const Slot* slots_of(std::span<const std::uint32_t> bodies) {
    reserve(listed_, bodies.size());
    Slot* listed = listed_.data();
    const Slot* slots = slot_of_body_.data();
    if (slots == nullptr) return search_for(bodies);
    device_.upload(listed, bodies);
    device_.for_each(bodies.size(),
                     [=] ORRERY_KERNEL(std::size_t k) { listed[k] = slots[listed[k]]; });
    return listed;
  }

  /// Says that the columns now hold some of a larger run's bodies, so many of them with mass. Only
  /// `slots_of` then still finds bodies by their index, and gives no_slot for those held elsewhere.
  void hold_share(std::size_t sources) {
    sources_ = sources;
    slot_of_body_ = {};
    body_in_slot_ = std::vector<std::uint32_t>();
  }

  std::vector<BodyRow> rows(std::span<const std::uint32_t> bodies) {
    const Slot* slots = slots_of(bodies);
    reserve(rows_, bodies.size());
    BodyRow* rows = rows_.data();
    const std::size_t count = particles_.count();
    const Real* x = particles_[C::position];
    const Real* v = particles_[C::velocity];
    const double* mass = particles_[C::mass];
    const Scale scale = scale_;
    const double speed = scale.velocity();
    device_.for_each(bodies.size(), [=] ORRERY_KERNEL(std::size_t k) {
      const Slot slot = slots[k];
      rows[k] = {slot,
                 slot,
                 mass[slot],
                 0,
                 vector_cast<double>(load_vector(x, count, slot)) * scale.length,
                 vector_cast<double>(load_vector(v, count, slot)) * speed};
    });
    return to_host(device_, rows, bodies.size());
  }

  /// Writes back the rows that stay, and closes the gaps that the rest leave. No row may gain or
  /// lose all of its mass and stay. A kernel calls `renew(slot)` for each that is written.
  template <class Renew>
  void change(std::vector<BodyRow> changed, const Renew& renew) {
    std::sort(changed.begin(), changed.end(), [](const BodyRow& a, const BodyRow& b) {
      return std::pair(a.leaves(), a.slot) < std::pair(b.leaves(), b.slot);
    });
    const auto leaving = std::find_if(changed.begin(), changed.end(),
                                      [](const BodyRow& row) { return row.leaves(); });
    const std::size_t staying = leaving - changed.begin();
    reserve(rows_, changed.size());
    device_.upload(rows_.data(), std::span<const BodyRow>(changed));
    const Gaps gaps{rows_.data() + staying, static_cast<Slot>(changed.size() - staying)};
    write_rows(staying, renew);
    renumber(gaps);
    particles_.rearrange(particles_.count() - gaps.count, gaps);
    sources_ -= std::count_if(leaving, changed.end(),
                              [&](const BodyRow& row) { return row.slot < sources_; });
  }

  // The rest is public because CUDA allows no kernel lambda in a private function.

  struct MassInSlot {
    double mass = 0;
    Slot slot = no_slot;
  };

  struct VertexAt {
    const Real *x, *v;
    std::size_t count;
    Real length, speed;

    ORRERY_HOST_DEVICE Vertex operator()(Slot slot) const {
      const auto at = vector_cast<float>(load_vector(x, count, slot) * length);
      return {at.x, at.y, at.z, static_cast<float>(norm(load_vector(v, count, slot)) * speed)};
    }
  };

  const Slot* search_for(std::span<const std::uint32_t> bodies) {
    const std::size_t count = bodies.size();
    std::vector<Slot> both(count, no_slot);
    both.insert(both.end(), bodies.begin(), bodies.end());
    listed_ = to_device(device_, both);
    Slot* listed = listed_.data();
    const std::uint32_t* body = particles_[C::body];
    device_.for_each(particles_.count(), [=] ORRERY_KERNEL(std::size_t slot) {
      for (std::size_t k = 0; k < count; ++k) {
        if (listed[count + k] == body[slot]) listed[k] = static_cast<Slot>(slot);
      }
    });
    return listed;
  }

  template <class Renew>
  void write_rows(std::size_t rows_to_write, Renew renew) {
    const BodyRow* rows = rows_.data();
    const std::size_t count = particles_.count();
    Real* x = particles_[C::position];
    Real* v = particles_[C::velocity];
    Real* gm = particles_[C::gm];
    double* mass = particles_[C::mass];
    double* radius = particles_[C::radius];
    const double G = G_;
    const double per_length = 1 / scale_.length;
    const double per_speed = 1 / scale_.velocity();
    device_.for_each(rows_to_write, [=] ORRERY_KERNEL(std::size_t k) {
      const BodyRow row = rows[k];
      store_vector(x, count, row.slot, vector_cast<Real>(row.position * per_length));
      store_vector(v, count, row.slot, vector_cast<Real>(row.velocity * per_speed));
      gm[row.slot] = static_cast<Real>(row.mass * G);
      mass[row.slot] = row.mass;
      if (radius != nullptr) radius[row.slot] = row.radius * per_length;
      renew(row.slot);
    });
  }

  void renumber(Gaps gaps) {
    Slot* slots = slot_of_body_.data();
    Vertex* last = last_vertices_.data();
    const VertexAt vertex_at = this->vertex_at();
    device_.for_each(bodies_in_state(), [=] ORRERY_KERNEL(std::size_t i) {
      if (slots[i] == no_slot) return;
      const Slot next = gaps.new_slot(slots[i]);
      if (next == no_slot) last[i] = vertex_at(slots[i]);
      slots[i] = next;
    });
  }

 private:
  VertexAt vertex_at() const {
    return {particles_[C::position], particles_[C::velocity], particles_.count(),
            static_cast<Real>(scale_.length), static_cast<Real>(scale_.velocity())};
  }

  template <class T, class ValueOf>
  void load(const Column<T>& column, const ValueOf& value_of) {
    std::vector<T> values;
    values.reserve(body_in_slot_.size());
    for (const std::uint32_t i : body_in_slot_) values.push_back(static_cast<T>(value_of(i)));
    device_.upload(particles_.declare(column), std::span<const T>(values));
  }

  void load_vectors(const Column<Real>& column, const std::vector<Vec3>& vectors, double unit) {
    const std::size_t count = body_in_slot_.size();
    std::vector<Real> planes(3 * count);
    for (std::size_t slot = 0; slot < count; ++slot) {
      store_vector(planes.data(), count, slot,
                   vector_cast<Real>(vectors[body_in_slot_[slot]] * (1 / unit)));
    }
    device_.upload(particles_.declare(column), std::span<const Real>(planes));
  }

  void index_bodies(const State& state) {
    std::vector<Slot> slots(state.size(), no_slot);
    for (Slot slot = 0; slot < body_in_slot_.size(); ++slot) slots[body_in_slot_[slot]] = slot;
    for (auto merger = state.mergers.rbegin(); merger != state.mergers.rend(); ++merger) {
      slots[merger->absorbed] = slots[merger->survivor];
    }
    slot_of_body_ = to_device(device_, slots);
  }

  void keep_last_vertices(const State& state) {
    Frame frame;
    frame.assign(state);
    last_vertices_ = Buffer<D, Vertex>(frame.size);
    device_.upload(last_vertices_.data(),
                   std::span<const Vertex>(frame.vertices.get(), frame.size));
  }

  D& device_;
  Scale scale_;
  double G_;
  bool unit_masses_;
  Real softening2_ = 0, period_ = 0;
  SofteningLaw softening_law_ = SofteningLaw::plummer;
  std::vector<std::uint32_t> body_in_slot_;  ///< The host's copy, fetched again when it is needed.
  std::size_t sources_;
  Particles<D> particles_;
  std::map<std::string, std::size_t> named_;  ///< By the forces, with their indices in the State.
  Buffer<D, Slot> slot_of_body_;     ///< For an absorbed body, the slot of the one that took it.
  Buffer<D, Vertex> last_vertices_;  ///< Of removed bodies.
  Buffer<D, Slot> listed_;
  Buffer<D, BodyRow> rows_;
};

}  // namespace orrery
