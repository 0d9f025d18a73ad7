// Keeps a device's slots filled with members, and collects those that have ended.

#include <algorithm>
#include <exception>
#include <numeric>
#include <optional>
#include <unordered_map>

#include "sim/base/error.hpp"
#include "sim/base/stopwatch.hpp"
#include "sim/devices/cores.hpp"
#include "sim/devices/hardware.hpp"
#include "sim/ensembles/packing.hpp"

namespace orrery {
namespace {

using namespace ensemble;

class Pool final : public Ensemble {
 public:
  Pool(EnsembleRequest request, DeviceKind device)
      : request_(std::move(request)),
        device_(device),
        threads_(threads_to_use(request_.model.settings.threads)),
        scale_(Scale::fitting(request_.model.state, request_.model.settings)),
        model_(model_of(request_, scale_)),
        occupants_(count_slots()),
        first_doubts_(occupants_.size()),
        free_(occupants_.size()),
        slots_((device == DeviceKind::gpu ? gpu::make_slots : cpu::make_slots)(
            model_, request_.model.settings, occupants_.size())) {
    std::iota(free_.rbegin(), free_.rend(), 0);
    const UnderWay& saved = request_.under_way;
    if (saved.numbers.size() != saved.members.size() * saved_size(model_)) return;
    for (std::size_t k = 0; k < saved.members.size(); ++k)
      saved_[saved.members[k]] = &saved.numbers[k * saved_size(model_)];
  }

  DeviceKind device() const override { return device_; }
  bool finished() const override { return active_.empty() && next_ == request_.waiting.size(); }
  double partly_done() const override { return partly_done_; }
  std::int64_t steps() const override { return steps_; }
  double seconds() const override { return seconds_; }

  std::vector<Outcome> advance() override {
    std::vector<Outcome> ended;
    fill(ended);
    if (active_.empty()) return ended;
    if (std::exchange(changed_, false)) slots_->choose(active_);
    if (rate_ > 0) {
      const double fitting = request_.launch_seconds * rate_ / static_cast<double>(active_.size());
      const double most = is_uneven() ? 64 * longest_lap : 1e8;
      const double rounds = std::min({fitting, 4.0 * launch_steps_, most}) / Megno::round;
      launch_steps_ = Megno::round * std::max(1, static_cast<int>(rounds));
      if (model_.is_guarded() && launch_steps_ > longest_lap)
        launch_steps_ -= launch_steps_ % longest_lap;
    }
    headway_.resize(active_.size());
    const Stopwatch clock;
    slots_->launch(launch_steps_, headway_);
    collect(clock.seconds(), ended);
    return ended;
  }

  UnderWay under_way() override {
    const Batch batch = slots_->get(active_);
    const std::size_t each = saved_size(model_);
    UnderWay saved{.numbers = std::vector<double>(active_.size() * each)};
    for (std::size_t k = 0; k < active_.size(); ++k) {
      saved.members.push_back(static_cast<std::int64_t>(occupants_[active_[k]].member));
      save(model_, batch, k, &saved.numbers[k * each]);
    }
    // Those that were under way before, and have no slot yet.
    for (const auto& [member, numbers] : saved_) {
      saved.members.push_back(member);
      saved.numbers.insert(saved.numbers.end(), numbers, numbers + each);
    }
    return saved;
  }

 private:
  /// Whether a member may take far fewer steps than it is offered, and no less time.
  bool is_uneven() const { return model_.is_guarded() || model_.close_encounters; }

  std::size_t count_slots() const {
    std::size_t slots = std::size_t{128} * threads_;
    if (device_ == DeviceKind::gpu) {
      const GpuInfo& card = gpu_survey().gpus.front();
      // The shortest launch of the general kernel must still be short.
      const std::size_t each = model_.quick ? 2048 : 512;
      slots = std::min(each * card.multiprocessors, card.memory / 64 / model_.row_size());
    }
    return std::max<std::size_t>(1,
                                 std::min({slots, request_.waiting.size(), request_.most_at_once}));
  }

  /// An invalid member's entry goes to the device all the same, to a slot that stays free.
  void fill(std::vector<Outcome>& invalid) {
    constexpr std::size_t most_at_a_time = 32768;
    const std::size_t count =
        std::min({free_.size(), request_.waiting.size() - next_, most_at_a_time});
    if (count == 0) return;
    Batch batch{{free_.rbegin(), free_.rbegin() + static_cast<std::ptrdiff_t>(count)},
                std::vector<Member>(count),
                std::vector<double>(count * model_.row_size()),
                std::vector<PackedLaw>(count * model_.forces)};
    std::vector<std::optional<std::string>> faults(count);
    const Variation megno_variation = variation_for_megno(model_.megno ? model_.bodies : 0, scale_);
    in_parallel(count, threads_, 128, [&](std::size_t k) {
      const std::size_t member = request_.waiting[next_ + k];
      const std::uint32_t slot = batch.slots[k];
      try {
        const System system = request_.make(member);
        occupants_[slot] = pack(system, request_.vary ? request_.vary(member) : megno_variation,
                                model_, scale_, batch, k);
        occupants_[slot].member = member;
        first_doubts_[slot] = doubts_about(system.state, system.settings);
      } catch (const InputError& error) {
        faults[k] = error.what();
      }
      const auto saved = saved_.find(static_cast<std::int64_t>(member));
      if (saved != saved_.end() && !faults[k]) restore(model_, saved->second, batch, k);
    });
    slots_->put(batch);
    free_.resize(free_.size() - count);
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t member = request_.waiting[next_++];
      saved_.erase(static_cast<std::int64_t>(member));
      (faults[k] ? free_ : active_).push_back(batch.slots[k]);
      if (faults[k]) invalid.push_back({.member = member, .fault = *faults[k]});
    }
    changed_ = true;
  }

  void collect(double spent, std::vector<Outcome>& ended) {
    std::vector<std::uint32_t> leaving;
    std::int64_t steps = 0;
    std::size_t staying = 0;
    partly_done_ = 0;
    for (std::size_t k = 0; k < active_.size(); ++k) {
      steps += headway_[k].steps;
      if (headway_[k].ended) {
        leaving.push_back(active_[k]);
      } else {
        partly_done_ += headway_[k].share;
        active_[staying++] = active_[k];
      }
    }
    steps_ += steps;
    seconds_ += spent;
    const auto offered = static_cast<std::int64_t>(active_.size()) * launch_steps_;
    if (steps > 0) rate_ = static_cast<double>(is_uneven() ? offered : steps) / spent;
    if (leaving.empty()) return;
    active_.resize(staying);
    changed_ = true;
    free_.insert(free_.end(), leaving.begin(), leaving.end());
    Batch batch = slots_->get(leaving);
    const std::size_t first = ended.size();
    ended.resize(first + leaving.size());
    in_parallel(leaving.size(), threads_, 128, [&](std::size_t k) {
      ended[first + k] = outcome_of(occupants_[leaving[k]], model_, scale_, batch, k);
      ended[first + k].doubts |= first_doubts_[leaving[k]];
    });
  }

  EnsembleRequest request_;
  DeviceKind device_;
  int threads_;
  Scale scale_;
  Model model_;
  std::vector<Occupant> occupants_;  ///< By slot, as are the next.
  std::vector<std::uint8_t> first_doubts_;
  std::vector<std::uint32_t> free_, active_;
  std::unique_ptr<MemberSlots> slots_;
  std::vector<Headway> headway_;
  std::unordered_map<std::int64_t, const double*> saved_;
  std::size_t next_ = 0;  ///< Of those that wait.
  bool changed_ = false;  ///< Since the device last heard of `active_`.
  int launch_steps_ = Megno::round;
  double rate_ = 0;  ///< Steps a second, in the last launch.
  std::int64_t steps_ = 0;
  double seconds_ = 0, partly_done_ = 0;
};

}  // namespace

std::unique_ptr<Ensemble> make_pool(EnsembleRequest request, DeviceKind device) {
  return std::make_unique<Pool>(std::move(request), device);
}

}  // namespace orrery
