#pragma once

// One piece of a device's memory, which several stages of a step use in turn.

#include "sim/devices/device.hpp"

namespace orrery {

template <Device D>
class Workspace {
 public:
  /// Room for so many. It overwrites what was there, and moves only when it has to grow.
  template <class T>
  T* hold(std::size_t count) {
    reserve(bytes_, count * sizeof(T));
    return reinterpret_cast<T*>(bytes_.data());
  }

 private:
  Buffer<D, std::byte> bytes_;
};

}  // namespace orrery
