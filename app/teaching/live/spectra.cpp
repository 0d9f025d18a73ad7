#include "app/teaching/live/spectra.hpp"

#include <algorithm>
#include <chrono>

#include "sim/analysis/graph_recorder.hpp"

namespace orrery::live {
namespace {

constexpr std::size_t fewest_for_own_thread = 1 << 18;

/// What a spectrum needs of one run.
struct Exposed {
  Settings settings;
  Shared<State> bodies;
  Shared<Frame> frame;
};

std::vector<Curve> spectrum_of(const Exposed& run) {
  std::vector<Vertex> vertices(run.frame->size);
  run.frame->copy_to_host(vertices);
  State state{.time = run.frame->time};
  state.mass = run.bodies->mass;
  state.position.reserve(vertices.size());
  for (const Vertex& vertex : vertices) state.position.push_back({vertex.x, vertex.y, vertex.z});
  return power_curves(state, run.settings);
}

Spectra::Curves spectra_of(const std::vector<Exposed>& runs) {
  Spectra::Curves curves(runs.size());
  std::ranges::transform(runs, curves.begin(), spectrum_of);
  return curves;
}

}  // namespace

bool Spectra::suit(const std::vector<RunPicture>& pictures) {
  return pictures.front().settings.box > 0 && pictures.front().frame;
}

bool Spectra::has_ended(bool resting, const StopFlag& stop) const {
  const std::chrono::milliseconds span(resting ? 5 : 0);
  // The C++ library of an old Linux cannot wait for a future by the steady clock.
  while (under_way_.wait_until(std::chrono::system_clock::now() + span) !=
         std::future_status::ready) {
    if (!resting || stop) return false;
  }
  return true;
}

std::optional<Spectra::Curves> Spectra::measure(const std::vector<RunPicture>& pictures,
                                                bool resting, const StopFlag& stop) {
  if (under_way_.valid()) {
    if (!has_ended(resting, stop)) return std::nullopt;
    std::future<Curves> ended = std::move(under_way_);
    if (wanted_) {
      wait_ = 3 * since_.seconds();  // the thread still shares the run's device
      return ended.get();
    }
  }
  if (!stale_ || (!resting && since_.seconds() < wait_)) return std::nullopt;
  stale_ = false;
  wanted_ = true;
  since_ = {};
  std::vector<Exposed> runs;
  runs.reserve(pictures.size());
  for (const RunPicture& one : pictures) runs.push_back({one.settings, one.bodies, one.frame});
  if (runs.front().frame->size < fewest_for_own_thread) {
    Curves curves = spectra_of(runs);
    wait_ = 10 * since_.seconds();
    return curves;
  }
  under_way_ = std::async(std::launch::async, spectra_of, std::move(runs));
  return measure(pictures, resting, stop);
}

}  // namespace orrery::live
