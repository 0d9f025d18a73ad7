#pragma once

// What the rest of the program may know of an integrator: its properties, and what it lacks.

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

namespace orrery {

/// What a run may ask for, and a method may lack. capabilities.cpp says which flags ask for each.
enum class Feature : std::uint8_t {
  levels,
  single_precision,  ///< Of the pair terms at least.
  mixed_precision,
  wide_precision,  ///< Of the state at least.
  exact_rounding,
  tree,
  direct_sum,
  mesh,
  box,
  open_space,
  plummer,
  extra_forces,
  teaching_kernel,
  serial_kernel,
  gpu_kernel,
  spline,
  unequal_softening,
  body_forces,  ///< Any force but a fixed potential.
  coupling_forces,
  velocity_forces,
  pair_forces,
  function_forces,
  lawless_forces,  ///< No single thread can evaluate these: see `is_law`.
  mergers,
  mergers_with_forces,
  removals,
  contacts,  ///< This and the next two are the rules of --stop-on.
  encounters,
  escapes,
  named_encounters,
  large_system,
  few_sources,
  on_cpu,
  on_gpu,
  webgpu,
  sweep_threads,  ///< Each member of a sweep runs within one thread, as a GPU and MEGNO need.
  ranks,
  sum_over_ranks,
  tree_over_ranks,
};

class Features {
 public:
  constexpr Features() = default;
  constexpr Features(std::initializer_list<Feature> features) {
    for (const Feature feature : features) bits_ |= bit(feature);
  }
  constexpr bool contains(Feature feature) const { return (bits_ & bit(feature)) != 0; }

 private:
  static constexpr std::uint64_t bit(Feature feature) {
    return std::uint64_t{1} << static_cast<unsigned>(feature);
  }
  std::uint64_t bits_ = 0;
};

/// What an integrator needs and suits. The rest of the program asks these, never its name.
struct IntegratorRow {
  std::string_view name;
  std::string_view summary;
  int order = 0;
  int evaluations = 0;    ///< Of the forces, in a usual step.
  bool adaptive = false;  ///< It chooses its own steps; `dt` is only its first try.
  bool symplectic = false;
  Features lacks;  ///< A run that asks for one of these is refused.
  /// It moves each body along a Kepler orbit about one dominant mass, and kicks it with the rest.
  bool kepler_drift = false;
  /// It keeps the bodies in coordinates of its own, and must be synchronised before they are read.
  bool own_coordinates = false;
  bool close_encounters = false;  ///< It follows them within a fixed step, to any contact.
  bool block_steps = false;       ///< Within a fixed step each body takes shorter ones of its own.
  /// Gravity is as accurate at any `dt`, which only brings the bodies to one time.
  bool dt_only_synchronizes = false;
  /// It treats bodies as the stars of a cluster: it regularises binaries, and keeps the energy
  /// well.
  bool collisional = false;
  bool neighbour_scheme = false;  ///< It can sum far bodies less often than near ones.
  /// It steps up to `most_tracer_sources` bodies with mass, and each test particle apart.
  bool tracers = false;
  /// Ranks divide its test particles rather than its force sums, and each steps all other bodies.
  bool divides_test_particles = false;
  /// Of an orbit in one fixed step, in radians. A body that turns further gets a warning.
  double largest_turn = 0;
  double largest_central_turn = 0;  ///< The same, about the dominant mass.
  int memory_arrays = 0;            ///< Vectors for each body that it carries from step to step.
  int memory_numbers = 0;           ///< And single numbers, which follow those.
  int work_arrays = 0;              ///< Vectors that it needs only within a step.
  const IntegratorRow* with_levels = nullptr;  ///< What it becomes under Settings::levels.
  const IntegratorRow* in_box = nullptr;       ///< And in a box.

  constexpr int memory_planes() const { return 3 * memory_arrays + memory_numbers; }

  constexpr bool takes(Feature feature) const {
    if (feature == Feature::box) return in_box != nullptr;
    return feature == Feature::levels ? with_levels != nullptr : !lacks.contains(feature);
  }
};

/// Whether all bodies share one fixed step, and it knows no Kepler orbits.
constexpr bool is_plain(const IntegratorRow& row) {
  return !row.adaptive && !row.kepler_drift && !row.block_steps;
}

inline constexpr std::size_t most_tracer_sources = 64;

/// The one that is right for any few bodies and any force.
inline constexpr std::string_view reference_integrator = "radau15";
/// Those that Orrery chooses where they are right too, and quicker.
inline constexpr std::string_view planets_integrator = "wh", stars_integrator = "hermite",
                                  tracers_integrator = "tracers";

/// Defined by sim/integrators/all_integrators.cpp.
std::span<const IntegratorRow> integrator_rows();

/// Throws InputError, listing the names, if there is no such integrator.
const IntegratorRow& integrator_row(std::string_view name);

/// For messages: "rk4, euler or radau15".
std::string integrators_that(const std::function<bool(const IntegratorRow&)>& suits);

}  // namespace orrery
