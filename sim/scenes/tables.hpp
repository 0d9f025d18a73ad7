#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string_view>

#include "sim/model/scene.hpp"
#include "sim/scenes/document.hpp"

// The tables that scene files and lesson files have in common.

namespace orrery {

/// Lays one value over `settings`, so that a fault is reported at its line.
void set_from(Settings& settings, const Entry& entry);

/// A table of settings, each checked by itself; empty for a null pointer.
Overrides read_settings(const Entry* table, Units units);

/// Lays a table of values over a generator's parameters.
void read_parameters(const Entry& table, std::span<SceneParameter> parameters, Units units);

/// Throws InputError, listing the choices, for any other text.
double index_of_choice(const SceneParameter& parameter, const std::string& text);

/// Lays the table's keys over `view`. Names are looked up in `state`.
View read_view(const Entry& table, View view, const State& state, Units units);

/// Finds bodies or components by name, or by number counting from 1.
class Directory {
 public:
  /// `noun` is what messages call one.
  explicit Directory(std::string_view noun) : noun_(noun) {}

  /// The next one, with its name if it has one.
  void add(std::optional<std::string_view> name);
  std::size_t size() const { return count_; }
  std::size_t index_of(const Entry& reference) const;

 private:
  std::string_view noun_;
  std::size_t count_ = 0;
  std::multimap<std::string, std::size_t> indices_;
};

inline constexpr std::array<std::string_view, 4> colour_by_names{"component", "speed", "mass",
                                                                 "density"};

}  // namespace orrery
