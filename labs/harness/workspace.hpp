#pragma once

#include <memory>
#include <span>
#include <vector>

#include "labs/harness/processor.hpp"

namespace orrery::lab {

/// An array as the kernels see it and as the host does. On the CPU the two are one.
template <class T>
struct Mirrored {
  T* device;
  std::span<T> host;
};

/// Owns the arrays of one trial, and knows which of them cross to the GPU and back.
class Workspace {
 public:
  explicit Workspace(Processor& processor) : processor_(processor) {}

  Processor& processor() const { return processor_; }

  template <class T>
  Mirrored<T> input(std::vector<T> values) {
    return mirror(std::move(values), {&inputs_});
  }
  template <class T>
  Mirrored<T> output(std::size_t count) {
    return mirror(std::vector<T>(count), {&outputs_});
  }
  template <class T>
  Mirrored<T> input_and_output(std::vector<T> values) {
    return mirror(std::move(values), {&inputs_, &outputs_});
  }

  /// Zeros that stay on the processor.
  template <class T>
  T* scratch(std::size_t count) {
    void* memory = owned_.emplace_back(processor_.allocate(count * sizeof(T))).get();
    processor_.clear(memory, count * sizeof(T));
    return static_cast<T*>(memory);
  }

  void send() const {
    for (const Transfer& each : inputs_) processor_.copy(each.device, each.host, each.bytes);
  }
  void fetch() const {
    for (const Transfer& each : outputs_) processor_.copy(each.host, each.device, each.bytes);
  }

 private:
  struct Transfer {
    void *device, *host;
    std::size_t bytes;
  };

  template <class T>
  Mirrored<T> mirror(std::vector<T> values, std::initializer_list<std::vector<Transfer>*> lists) {
    const auto host = std::make_shared<std::vector<T>>(std::move(values));
    owned_.push_back(host);
    if (!processor_.is_gpu()) return {host->data(), *host};
    T* device = scratch<T>(host->size());
    for (auto* list : lists) list->push_back({device, host->data(), host->size() * sizeof(T)});
    return {device, *host};
  }

  Processor& processor_;
  std::vector<std::shared_ptr<void>> owned_;
  std::vector<Transfer> inputs_, outputs_;
};

}  // namespace orrery::lab
