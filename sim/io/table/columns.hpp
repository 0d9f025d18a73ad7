#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/io/conversion.hpp"
#include "sim/io/table/cells.hpp"

namespace orrery::table {

/// The first eight hold real numbers.
enum class Role : std::uint8_t { mass, x, y, z, vx, vy, vz, radius, id, name, component, skip };
inline constexpr std::size_t real_roles = 8;

std::string_view name_of(Role role);

struct Column {
  Role role = Role::skip;
  std::string title;  ///< As written.
  std::string unit;   ///< As written; empty if there is none.
};

using Columns = std::vector<Column>;

/// Understands titles such as `Mass_[Msun]`, `v_x` and `x (au)`. A usual name wins over an alias
/// for the same role, whose column is then skipped.
Columns columns_titled(const Cells& titles);

/// From the text of --columns. Throws InputError for a word that names no role.
Columns columns_stated(std::string_view list);

const Column* find(const Columns& columns, Role role);

/// "mass,x,y,vx,vy", in the form that --columns takes.
std::string order_of(const Columns& columns);

/// Throws InputError unless the columns describe bodies, each role at most once.
void require_complete(const Columns& columns);

/// The size in SI of a unit such as "km/s" or "1e10 Msun", if it is one for this role.
std::optional<double> unit_size(std::string_view unit, Role role);

/// Nothing if no column has a unit. Those that lack one take it from `stated`. Throws InputError if
/// a unit is unknown, or some are missing.
std::optional<UnitSizes> sizes_of(const Columns& columns, std::optional<Units> stated);

}  // namespace orrery::table
