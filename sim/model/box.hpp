#pragma once

// A periodic, expanding box: its settings, its mesh, its steps and its times. Its bodies have
// comoving positions and peculiar velocities, and its clock gives the age of the universe.

#include <string>
#include <string_view>

#include "sim/model/diagnostics.hpp"
#include "sim/model/scene.hpp"

namespace orrery {

/// As --cosmology takes it: "omega_m=0.3,omega_lambda=0.7,...".
std::string cosmology_text(const Cosmology& cosmology);

/// Lays such a text over `cosmology`. Without an omega_lambda, an omega_m keeps space flat.
void set_cosmology(Cosmology& cosmology, std::string_view text);

/// Gives a run that has just got its box the method that it has not `stated`.
void take_method_of_box(Settings& settings, const Overrides& stated);

/// The mass that its cosmology puts in the box.
double mass_of_box(const Settings& settings);

/// Of so many bodies on a lattice.
double mean_spacing(const Settings& settings, std::size_t bodies);

inline double usual_softening_in_box(const Settings& settings, std::size_t bodies) {
  return mean_spacing(settings, bodies) / 30;
}

/// Whether single precision is too coarse for the tightest pairs that this softening allows.
bool rounding_heats_box(const Settings& settings, double softening, std::size_t bodies);

/// The shortest of a separation's periodic images; in open space, itself.
inline Vec3 nearest_image(const Vec3& d, const Settings& settings) {
  const double side = settings.box;
  if (side == 0) return d;
  return d - Vec3{std::round(d.x / side), std::round(d.y / side), std::round(d.z / side)} * side;
}

/// The mesh's points along each axis: about two for each body.
int mesh_side(std::size_t bodies);

/// Beyond so many cells of the mesh, the tree adds nothing to it.
inline constexpr int cells_in_cutoff = 6;

/// A `dt` in which bodies cross only half a cell of the mesh. Under the tree a longer one saves
/// little, since the levels then go deeper.
double longest_step_in_box(const Settings& settings, std::size_t bodies);

/// The whole step at this time: `dt`, or less while the box expands quickly.
double whole_step(const Settings& settings, double time);

inline constexpr const char* warning_of_box_going_back =
    "A box that shrinks magnifies every small error, so it will not return to a smooth start. "
    "Trust it only for a short way back.";

/// Throws InputError unless the units, the time, the mass and the softening suit the box.
void require_sound_box(const State& state, const Settings& settings);

Epoch epoch_of(const Settings& settings, double time);

/// In open space it is 1.
double scale_factor_of(const Settings& settings, double time);

/// What a box's energy error is a share of: the larger of a T and a |W|. In open space it is 0.
double energy_scale_of(const Diagnostics& totals, const Settings& settings, double time);

struct TrueValue {
  double value;
  Units units;
};

/// For clocks and for laymen: a box's quantity in SI, and no longer over h. Any other is unchanged.
TrueValue true_value(double value, Quantity quantity, const Settings& settings);

/// A time or a length of time, as `--until` and `--for` take it.
std::string time_text(double time, const Settings& settings, int digits = 4);

/// "8.6 Gyr".
std::string age_text(const Cosmology& cosmology, double time);

/// "z = 0.5".
std::string redshift_text(const Settings& settings, double time);

/// "z = 0.5, 8.6 Gyr".
std::string epoch_text(const Settings& settings, double time);

/// Whether a time is given as z=1 or a=0.5.
bool names_epoch(std::string_view text);

/// A length of time. In a box, one with a unit is true time, and not over h.
double parse_span(std::string_view name, std::string_view text, const Settings& settings,
                  Range range = {});

/// A time of the scene: as `parse_time` reads it, or in a box an age, z=1 or a=0.5.
double parse_time_in(const Scene& scene, std::string_view name, std::string_view text);

}  // namespace orrery
