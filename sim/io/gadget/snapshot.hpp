#pragma once

// What the snapshots of GADGET and its descendants have in common, whether HDF5 or binary.

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/io/reading.hpp"

namespace orrery::gadget {

inline constexpr std::size_t most_types = 16;
inline constexpr std::array<std::string_view, 6> type_names{"gas",   "halo",  "disc",
                                                            "bulge", "stars", "boundary"};

using Counts = std::array<std::size_t, most_types>;

/// A run's header, parameters and compile-time options, by the names that its code gives them.
class Parameters {
 public:
  /// The first values of a name stay. An option or a word has none.
  void add(const std::string& name, std::vector<double> values);

  /// Lines of a name and a value, as in a parameter file.
  void add_lines(std::string_view text);

  bool has(const std::string& name) const { return values_.contains(name); }

  /// Of the first of the names that has any.
  std::optional<double> number(std::initializer_list<std::string> names) const;
  std::vector<double> numbers(const std::string& name) const;

  /// Throws InputError for counts past the limit.
  Counts counts(const std::string& name) const;

 private:
  std::map<std::string, std::vector<double>> values_;
};

/// A reading without bodies: time, units, G and notes. Where the snapshot at `path` lacks units or
/// a cosmology, `parameters` first gains those of its run, from the file that GADGET leaves beside
/// it. Throws InputError for a box that Orrery cannot run.
Reading begin_reading(const std::filesystem::path& path, Parameters& parameters);

/// The files of the snapshot. `suffix` is what follows the number in their names.
std::vector<std::filesystem::path> parts_of(const std::filesystem::path& path,
                                            const std::string& suffix,
                                            const Parameters& parameters);

/// Makes a component of the bodies that have none yet, all of one type, and gives the type's
/// softening length to those that lack their own. Throws InputError if the header counts others.
void finish_type(std::size_t type, const Parameters& parameters, Reading& reading);

}  // namespace orrery::gadget
