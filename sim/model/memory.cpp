#include "sim/model/memory.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/devices/hardware.hpp"
#include "sim/model/neighbours.hpp"

namespace orrery {
namespace {

/// A mesh has eight points for each body.
double mesh_bytes_per_body(const Settings& settings) {
  return settings.box == 0 ? 0 : settings.device == DeviceKind::cpu ? 8 * 16 : 8 * 4;
}

double bytes_in_box(const Settings& settings) {
  const double number = settings.precision == Precision::float32 ? 4 : 8;
  // The motion and the losses are saved. The rest is constants, the far pulls and the mesh's list.
  const double bytes = 15 * number + 32 + mesh_bytes_per_body(settings);
  if (settings.solver == SolverKind::mesh) return bytes;
  const bool own_lengths = settings.own_softening || !settings.component_softening.empty();
  // The tree works in the mesh's memory, but for its pulls, order and cells.
  return bytes + 42 + (has_levels(settings) ? 2 * number + 15 : 0) +
         (own_lengths ? number + 10 : 0);
}

/// Every rank holds the whole mesh.
double bytes_on_rank(const Settings& settings, int ranks) {
  const double mesh = mesh_bytes_per_body(settings);
  // To pass bodies on, a box's ranks keep second copies of their constants and pulls.
  const double copies = ranks > 1 && settings.box > 0 ? 44 : 0;
  return mesh + (engine_bytes_per_body(settings) - mesh + copies) / ranks;
}

}  // namespace

double engine_bytes_per_body(const Settings& settings) {
  if (settings.box > 0) return bytes_in_box(settings);
  const IntegratorRow& integrator = integrator_of(settings);
  const bool single = settings.precision == Precision::float32;
  const bool own_lengths = settings.own_softening || !settings.component_softening.empty() ||
                           settings.softening_law == SofteningLaw::spline;
  // Counted in numbers of the run's precision, and in other bytes.
  double numbers = 2 * (6 + integrator.memory_planes()) + 3 * work_arrays_of(settings);
  double bytes = 4;
  const int constant_numbers = own_lengths ? 2 : 1;
  const int constant_bytes = finds_contacts(settings) ? 36 : 28;
  const int contact_tests = int{finds_contacts(settings)} + int{settings.stop_on.encounter > 0};
  const int escape_tests = int{settings.remove_beyond > 0} + int{settings.stop_on.escape > 0};
  const int copies = contact_tests + escape_tests > 0 ? 2 : 1;
  numbers += copies * constant_numbers;
  bytes += copies * constant_bytes + 76 * contact_tests + 28 * escape_tests;
  if (!settings.forces.empty()) numbers += 3;
  for (const Force& force : settings.forces) numbers += force.row().work_numbers;
  if (integrator.neighbour_scheme) {
    const unsigned room = room_for_neighbours(settings, max_bodies, 0);
    numbers += room > 0 ? 86 : 48;
    bytes += 4 * room;
  }
  if (has_levels(settings)) {
    numbers += settings.solver == SolverKind::tree ? 1 : 15;  // copies of the active bodies
    bytes += 20;
  }
  if (settings.solver == SolverKind::tree) {
    numbers += own_lengths ? 17 : 15;  // with a cell for every four or five bodies
    bytes += 13;
  } else {
    numbers += settings.rounding == Rounding::fast && settings.kernel == Kernel::tuned ? 13 : 3;
  }
  if (settings.precision == Precision::mixed) {
    // The tree is copied into `float`. A direct sum's partial sums are in `float`, beside its
    // copies.
    bytes += settings.solver == SolverKind::tree   ? 52
             : settings.rounding == Rounding::fast ? 0
                                                   : 40;
  }
  return numbers * (single ? 4 : 8) + bytes;
}

double host_bytes_per_body(const Settings& settings, int ranks) {
  // One State is being read out of the engine, one waits for the writer and one is being written.
  const double state = 64 + 8 * integrator_of(settings).memory_planes();
  return 3 * state + (settings.device == DeviceKind::cpu ? bytes_on_rank(settings, ranks) : 0);
}

void require_room(std::int64_t bodies, double bytes_per_body) {
  const auto available = static_cast<double>(host_memory());
  const auto most = std::min(max_bodies, static_cast<std::int64_t>(available / bytes_per_body));
  if (bodies <= most) return;
  throw OutOfMemory(fmt::format(
      "{} bodies need about {} of memory and Orrery may use {}; at most {} would fit (--bodies)",
      with_commas(bodies), format_bytes(bytes_per_body * static_cast<double>(bodies)),
      format_bytes(available), with_commas(most)));
}

void require_gpu_room(const Settings& settings, std::int64_t bodies, std::size_t available,
                      int ranks) {
  if (static_cast<double>(bodies) * bytes_on_rank(settings, ranks) > static_cast<double>(available))
    refuse_for_gpu(settings, bodies, available, ranks);
}

void refuse_for_gpu(const Settings& settings, std::int64_t bodies, std::size_t available,
                    int ranks) {
  const double each = bytes_on_rank(settings, ranks), room = static_cast<double>(available);
  throw OutOfMemory(fmt::format(
      "{} bodies need about {} of GPU memory and Orrery may use {}; about {} would fit (--bodies)",
      with_commas(bodies), format_bytes(static_cast<double>(bodies) * each), format_bytes(room),
      with_commas(static_cast<std::int64_t>(0.9 * room / each))));
}

}  // namespace orrery
