#pragma once

#include <filesystem>
#include <memory>

#include "sim/io/descriptor.hpp"
#include "sim/io/hdf5/hdf5.hpp"

namespace orrery::hdf5 {

struct Storage;

/// An HDF5 file that is valid on disk at every moment, for as long as datasets only grow.
///
/// HDF5 flushes in address order, so a writer killed in a flush leaves references to things that
/// were never written. (Its SWMR mode orders them, but marks the file so that ordinary readers
/// refuse it.) This file driver holds all metadata back until `commit`, and then writes:
///   1. what is new, to which nothing on disk refers yet;
///   2. the superblock, with the new end of the file;
///   3. index nodes, parents first, so that a split node's entries are never out of reach;
///   4. object headers, which hold the datasets' lengths, a page at a time.
/// The kernel completes a write within one page even if the process is killed, so no node crosses a
/// page, and the datasets made first share one: they all grow in the same instant.
class OrderedFile {
 public:
  enum class Mode : std::uint8_t { read, create, extend };

  /// Throws InputError for a file that cannot be opened or has another writer, or Error.
  OrderedFile(const std::filesystem::path& path, Mode mode);
  /// Drops whatever was not committed.
  ~OrderedFile();

  operator hid_t() const { return file_; }

  /// Returns 0, or the errno of the first write that failed. From that write on the file stays as
  /// it was at the last commit; HDF5, which cannot close a file after an error, is not told.
  [[nodiscard]] int commit();

  /// Commits, and waits for the disk. Release the file's other handles first.
  [[nodiscard]] int close();

  std::uint64_t bytes() const;

 private:
  std::unique_ptr<Storage> storage_;
  Handle driver_;
  Handle file_;
};

}  // namespace orrery::hdf5
