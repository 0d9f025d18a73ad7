#pragma once

// What a sweep has found so far, as a file holds it.

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/ensembles/ensemble.hpp"

namespace orrery {

/// One of the directions in which members differ.
struct SweepAxis {
  struct Column {
    std::string key;
    std::vector<double> values;
    std::string unit;

    friend bool operator==(const Column&, const Column&) = default;
  };

  std::string name;  ///< The key of a grid's axis, or "system" or "clone".
  std::size_t size = 0;
  std::vector<Column> columns;  ///< One on a grid; any number for a table's rows or for clones.
  bool logarithmic = false;

  bool is_grid() const { return columns.size() == 1 && columns.front().key == name; }
};

/// Members are in the order of a C array whose indices are the axes.
struct SweepResults {
  std::vector<SweepAxis> axes;
  Settings settings;
  std::vector<std::string> names;  ///< Of the bodies.
  double start = 0, until = 0;
  /// Of a scattering sweep: the body that is sent at the binary, and its impact parameter's axis.
  std::optional<std::size_t> intruder, impact_axis;

  std::vector<std::uint8_t> fate, doubts;
  std::vector<std::int64_t> steps;
  std::vector<std::int32_t> body, other;
  std::vector<double> survival_time, energy_error;
  std::vector<double> megno;  ///< Empty unless it was asked for.
  std::vector<double> mass;   ///< At the end, for each member and body; as are the next.
  std::vector<Vec3> position, velocity;
  std::string first_fault;  ///< Of an invalid member.

  std::size_t size() const { return fate.size(); }
  std::size_t count(Fate which) const;
  /// The members in which a body has ended without mass, in the place of one that took it.
  std::size_t with_mergers() const;

  /// For the axes and names that it has. Every member then waits.
  void allocate(bool with_megno);
  void record(const Outcome& outcome);

  /// "b.mass = 0.001 Msun, clone 3".
  std::string describe(std::size_t member) const;
  /// What should make a user careful.
  std::vector<Warning> warnings() const;
};

/// The member's place on each axis.
std::vector<std::size_t> indices_of(std::size_t member, std::span<const SweepAxis> axes);

}  // namespace orrery
