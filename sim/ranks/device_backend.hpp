#pragma once

// The Backend, written once for both devices and precisions.

#include <memory>
#include <utility>

#include "sim/ranks/device_domain.hpp"
#include "sim/ranks/shared_sum.hpp"

namespace orrery {

template <Device D, class Real>
class DeviceBackend final : public Backend {
 public:
  DeviceBackend(D device, Settings settings)
      : device_(std::move(device)), settings_(std::move(settings)) {}

  std::unique_ptr<Engine> engine_sharing_sum(Ranks& ranks, const State& state) override {
    return std::make_unique<DeviceEngine<D, Real>>(
        std::move(device_), settings_, state, RunScales::of(settings_, state),
        [&](D& on) { return std::make_unique<SharedSum<D, Real>>(on, settings_, ranks); });
  }

  std::unique_ptr<Service> part_of_sum(Ranks& ranks) override {
    return std::make_unique<SumService<D, Real>>(std::move(device_), settings_, ranks);
  }

  std::unique_ptr<Domain> domain(Ranks& ranks, const State& share,
                                 const RunScales& scales) override {
    return std::make_unique<DeviceDomain<D, Real>>(std::move(device_), settings_, ranks, share,
                                                   scales);
  }

 private:
  D device_;
  Settings settings_;
};

template <Device D>
std::unique_ptr<Backend> make_device_backend(D device, const Settings& settings) {
  if (settings.precision == Precision::float32) {
    return std::make_unique<DeviceBackend<D, float>>(std::move(device), settings);
  }
  return std::make_unique<DeviceBackend<D, double>>(std::move(device), settings);
}

}  // namespace orrery
