// Control for a pool, whose threads keep one step throughout. Each member gets the step that its
// own orbits need, and those that it does not suit to the end are run again by a surer method.

#include <algorithm>

#include "sim/ensembles/ensemble.hpp"

namespace orrery {
namespace {

class CheckedPool final : public Ensemble {
 public:
  CheckedPool(EnsembleRequest request, DeviceKind device) : again_(request), device_(device) {
    again_.waiting.clear();
    again_.under_way = {};
    if (!request.waiting.empty()) unfit_.resize(std::ranges::max(request.waiting) + 1);
    request.make = [this](std::size_t k) {
      System system = again_.make(k);
      unfit_[k] = fit_step(system) ? 0 : 1;
      return system;
    };
    pass_ = make_pool(std::move(request), device);
  }

  DeviceKind device() const override { return device_; }
  bool finished() const override { return pass_->finished() && again_.waiting.empty(); }
  double partly_done() const override { return pass_->partly_done(); }
  std::int64_t steps() const override { return earlier_steps_ + pass_->steps(); }
  double seconds() const override { return earlier_seconds_ + pass_->seconds(); }
  UnderWay under_way() override { return second_ ? UnderWay{} : pass_->under_way(); }

  std::vector<Outcome> advance() override {
    if (pass_->finished() && !again_.waiting.empty()) begin_second_pass();
    std::vector<Outcome> ended = pass_->advance();
    if (second_) return ended;
    std::erase_if(ended, [this](const Outcome& outcome) {
      if (!is_in_doubt(outcome)) return false;
      again_.waiting.push_back(outcome.member);
      return true;
    });
    return ended;
  }

 private:
  /// Whoever names `hybrid` asks for encounters to be followed. Under control that takes hundreds
  /// of times as many steps, so radau15 is both surer and quicker.
  bool keeps_integrator() const {
    const Settings& settings = again_.model.settings;
    return !settings.control.integrator && !integrator_of(settings).close_encounters;
  }

  bool is_in_doubt(const Outcome& outcome) const {
    const Settings& settings = again_.model.settings;
    // An ordinary run measures no MEGNO.
    if (outcome.fate == Fate::invalid || (again_.megno && keeps_integrator())) return false;
    const bool drifted =
        energy_counts(outcome.fate, settings) && !(outcome.energy_error < 1e5 * settings.tolerance);
    // Short of a stop at encounters, a close pass has most likely gone before the loss of a body.
    const bool scattered =
        (outcome.fate == Fate::escape || outcome.mergers > 0) && !settings.stop_on.any_encounter();
    // The passes before the one that stopped it were too close for the step as well.
    const bool met = outcome.fate == Fate::encounter && settings.control.integrator;
    return outcome.fate == Fate::failed || outcome.doubts != 0 || unfit_[outcome.member] != 0 ||
           drifted || scattered || met;
  }

  void begin_second_pass() {
    second_ = true;
    earlier_steps_ = pass_->steps();
    earlier_seconds_ = pass_->seconds();
    pass_.reset();
    EnsembleRequest request = again_;
    again_.waiting.clear();
    std::ranges::sort(request.waiting);
    if (keeps_integrator()) {
      pass_ = make_separate_runs(std::move(request));
      return;
    }
    request.model.settings.integrator = reference_integrator;
    request.make = [make = request.make](std::size_t k) {
      System system = make(k);
      system.settings.integrator = reference_integrator;
      return system;
    };
    pass_ = make_pool(std::move(request), device_);
  }

  EnsembleRequest again_;            ///< For the members in doubt.
  std::vector<std::uint8_t> unfit_;  ///< For each member. Threads write to different entries.
  DeviceKind device_;
  std::unique_ptr<Ensemble> pass_;
  bool second_ = false;
  std::int64_t earlier_steps_ = 0;
  double earlier_seconds_ = 0;
};

}  // namespace

std::unique_ptr<Ensemble> make_checked_pool(EnsembleRequest request, DeviceKind device) {
  return std::make_unique<CheckedPool>(std::move(request), device);
}

}  // namespace orrery
