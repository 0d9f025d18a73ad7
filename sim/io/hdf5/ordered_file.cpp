#include "sim/io/hdf5/ordered_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <map>

#if H5_VERSION_GE(1, 14, 0)
#include <H5FDdevelop.h>
#endif

namespace orrery::hdf5 {

/// The bytes behind an OrderedFile.
struct Storage {
  static constexpr haddr_t page = 4096;

  struct HeldWrite {
    H5FD_mem_t type;
    haddr_t address;
    std::vector<char> bytes;
  };

  Descriptor file;
  bool writable = false;
  haddr_t end = 0;                 // of allocated space
  haddr_t new_from = HADDR_UNDEF;  // of space allocated since the last commit
  haddr_t next_header = 0;
  haddr_t header_room = 0;
  std::vector<HeldWrite> held;
  int error = 0;

  haddr_t size_on_disk() const {
    struct stat status {};
    return ::fstat(file.get(), &status) == 0 ? status.st_size : 0;
  }

  haddr_t take(hsize_t size, bool within_page) {
    if (within_page && end % page + size > page) end += page - end % page;
    new_from = std::min(new_from, end);
    return std::exchange(end, end + size);
  }

  haddr_t allocate(H5FD_mem_t type, hsize_t size) {
    if (type != H5FD_MEM_OHDR || size > page) return take(size, type == H5FD_MEM_BTREE);
    if (size > header_room) {
      next_header = take(page, true);
      header_room = page;
    }
    header_room -= size;
    return std::exchange(next_header, next_header + size);
  }

  /// As the file will be after the next commit.
  bool read(haddr_t address, std::span<char> out) const {
    std::size_t done = 0;
    while (done < out.size()) {
      const ssize_t count =
          ::pread(file.get(), &out[done], out.size() - done, static_cast<off_t>(address + done));
      if (count < 0) return false;
      if (count == 0) break;
      done += count;
    }
    std::fill(out.begin() + static_cast<std::ptrdiff_t>(done), out.end(), 0);
    for (const HeldWrite& write : held) {
      const haddr_t from = std::max(address, write.address);
      const haddr_t to = std::min(address + out.size(), write.address + write.bytes.size());
      if (from < to)
        std::copy_n(&write.bytes[from - write.address], to - from, &out[from - address]);
    }
    return true;
  }

  void write_now(haddr_t address, std::span<const char> bytes) {
    while (error == 0 && !bytes.empty()) {
      const ssize_t count =
          ::pwrite(file.get(), bytes.data(), bytes.size(), static_cast<off_t>(address));
      if (count >= 0) {
        address += count;
        bytes = bytes.subspan(count);
      } else {
        error = errno;
      }
    }
  }

  void write_new_metadata() {
    for (const HeldWrite& write : held) {
      if (write.address >= new_from) write_now(write.address, write.bytes);
    }
    std::erase_if(held, [&](const HeldWrite& write) { return write.address >= new_from; });
    if (error == 0 && size_on_disk() < end &&
        ::ftruncate(file.get(), static_cast<off_t>(end)) != 0) {
      error = errno;
    }
  }

  void write_superblock_and_indices() {
    const auto height = [](const HeldWrite& write) -> int {
      constexpr std::size_t level_of_node = 5;  // after "TREE" and the node's type
      if (write.type != H5FD_MEM_BTREE) return 256;
      return static_cast<unsigned char>(write.bytes[level_of_node]);
    };
    std::multimap<int, const HeldWrite*, std::greater<>> ordered;
    for (const HeldWrite& write : held) {
      if (write.type != H5FD_MEM_OHDR) ordered.emplace(height(write), &write);
    }
    for (const auto& entry : ordered) write_now(entry.second->address, entry.second->bytes);
  }

  void write_headers() {
    std::map<haddr_t, haddr_t, std::greater<>> spans;  // the page of the first datasets comes last
    for (const HeldWrite& write : held) {
      if (write.type != H5FD_MEM_OHDR) continue;
      haddr_t& span_end = spans[write.address - write.address % page];
      span_end = std::max(span_end, write.address + write.bytes.size());
    }
    for (const auto& [start, span_end] : spans) {
      std::vector<char> bytes(span_end - start);
      if (!read(start, bytes)) error = errno;
      write_now(start, bytes);
    }
  }

  int commit() {
    write_new_metadata();
    write_superblock_and_indices();
    write_headers();
    held.clear();
    new_from = HADDR_UNDEF;
    return error;
  }
};

namespace {

struct DriverInfo {
  Storage* storage;
};

struct DriverFile : H5FD_t, DriverInfo {};

Storage& storage_of(const H5FD_t* file) { return *static_cast<const DriverFile*>(file)->storage; }

H5FD_class_t driver_class() {
  H5FD_class_t driver{.maxaddr = haddr_t{1} << 62U, .fl_map = H5FD_FLMAP_DEFAULT};
#if H5_VERSION_GE(1, 14, 0)
  driver.version = H5FD_CLASS_VERSION;
  driver.value = H5_VFD_RESERVED;
#endif
  driver.name = "orrery";
  driver.fc_degree = H5F_CLOSE_WEAK;
  driver.fapl_size = sizeof(DriverInfo);
  driver.open = [](const char*, unsigned, hid_t access, haddr_t) -> H5FD_t* {
    return new DriverFile{{}, *static_cast<const DriverInfo*>(H5Pget_driver_info(access))};
  };
  driver.close = [](H5FD_t* file) {
    delete static_cast<DriverFile*>(file);
    return 0;
  };
  driver.alloc = [](H5FD_t* file, H5FD_mem_t type, hid_t, hsize_t size) {
    return storage_of(file).allocate(type, size);
  };
  driver.free = [](H5FD_t*, H5FD_mem_t, hid_t, haddr_t, hsize_t) { return 0; };  // never shrink
  driver.get_eoa = [](const H5FD_t* file, H5FD_mem_t) {
    const Storage& storage = storage_of(file);
    // A reader may meet indices that a running writer has added since it read the superblock.
    return storage.writable ? storage.end : std::max(storage.end, storage.size_on_disk());
  };
  driver.set_eoa = [](H5FD_t* file, H5FD_mem_t, haddr_t end) {
    storage_of(file).end = end;
    return 0;
  };
  driver.get_eof = [](const H5FD_t* file, H5FD_mem_t) { return storage_of(file).size_on_disk(); };
  driver.read = [](H5FD_t* file, H5FD_mem_t, hid_t, haddr_t address, std::size_t size, void* out) {
    return storage_of(file).read(address, {static_cast<char*>(out), size}) ? 0 : -1;
  };
  driver.write = [](H5FD_t* file, H5FD_mem_t type, hid_t, haddr_t address, std::size_t size,
                    const void* in) {
    const std::span bytes(static_cast<const char*>(in), size);
    if (type == H5FD_MEM_DRAW) {
      storage_of(file).write_now(address, bytes);
    } else {
      storage_of(file).held.push_back({type, address, {bytes.begin(), bytes.end()}});
    }
    return 0;
  };
  return driver;
}

/// Small caches of a fixed size, so that memory does not grow with the file. Without a chunk cache,
/// appending to a chunk writes only the new rows.
void limit_caches(hid_t access) {
  H5AC_cache_config_t cache{.version = H5AC__CURR_CACHE_CONFIG_VERSION};
  check(H5Pget_mdc_config(access, &cache));
  cache.initial_size = cache.min_size = cache.max_size = 1U << 18U;
  check(H5Pset_mdc_config(access, &cache));
  check(H5Pset_cache(access, 0, 0, 0, 0));
}

}  // namespace

OrderedFile::OrderedFile(const std::filesystem::path& path, Mode mode)
    : storage_(std::make_unique<Storage>()) {
  storage_->writable = mode != Mode::read;
  storage_->file =
      Descriptor(::open(path.c_str(), (storage_->writable ? O_RDWR : O_RDONLY) | O_CLOEXEC));
  if (!storage_->file) {
    throw InputError(fmt::format("cannot open {}: {}", path.string(), std::strerror(errno)));
  }
  if (storage_->writable) claim_for_writing(storage_->file, path);

  const Lock lock;
  const H5FD_class_t driver = driver_class();
  driver_ = Handle(H5FDregister(&driver));
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  const DriverInfo info{storage_.get()};
  check(H5Pset_driver(access, driver_, &info));
  limit_caches(access);
  if (mode == Mode::create) {
    file_ = Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
  } else {
    file_ =
        Handle(H5Fopen(path.c_str(), storage_->writable ? H5F_ACC_RDWR : H5F_ACC_RDONLY, access),
               "this HDF5 file is truncated or damaged");
  }
}

OrderedFile::~OrderedFile() = default;

int OrderedFile::commit() {
  const Lock lock;
  if (storage_->error == 0) check(H5Fflush(file_, H5F_SCOPE_LOCAL));
  return storage_->commit();
}

int OrderedFile::close() {
  file_ = {};
  if (storage_->commit() == 0 && ::fsync(storage_->file.get()) != 0) return errno;
  return storage_->error;
}

std::uint64_t OrderedFile::bytes() const { return storage_->size_on_disk(); }

}  // namespace orrery::hdf5
