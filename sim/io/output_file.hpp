#pragma once

#include <filesystem>
#include <string_view>

#include "sim/io/descriptor.hpp"

namespace orrery {

/// A file that appears under its name whole or not at all. Make it before the work that fills it,
/// so that a bad path is refused at once. Devices and pipes are written directly.
class OutputFile {
 public:
  /// Throws InputError if `path` cannot be written, or exists and `force` is not set.
  OutputFile(std::filesystem::path path, bool force);
  /// Without a commit, leaves nothing behind.
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  const std::filesystem::path& path() const { return path_; }

  /// For a library or program that wants a name to write to. It exists, empty, and has the
  /// extension of `path`.
  const std::filesystem::path& temporary_path() const { return temporary_; }

  // These throw RunError, as on a full disk.
  void write(std::string_view bytes);  ///< Unbuffered: pass large pieces.
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path target_;  ///< With links followed; empty for a device or once committed.
  std::filesystem::path temporary_;
  Descriptor file_;
  bool force_;
};

/// Throws what OutputFile's constructor would, and leaves nothing behind.
void check_output(const std::filesystem::path& path, bool force);

void write_file(const std::filesystem::path& path, std::string_view bytes, bool force);

}  // namespace orrery
