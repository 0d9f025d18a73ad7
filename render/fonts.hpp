#pragma once

#include <cstdint>
#include <string_view>

namespace orrery {

/// Inter, Inter SemiBold, and DejaVu Sans Mono, which also has the symbols that Inter lacks.
enum class Font : std::uint8_t { text, bold, mono };

/// The font's file. It is read-only, and lives as long as the program.
std::string_view font_bytes(Font font);

}  // namespace orrery
