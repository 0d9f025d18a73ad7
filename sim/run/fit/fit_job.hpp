// The work of `fit`: the best parameters for some observations, and draws from their posterior.
#pragma once

#include "sim/fit/fit_file.hpp"
#include "sim/fit/mixing.hpp"
#include "sim/run/arguments.hpp"
#include "sim/run/report.hpp"

namespace orrery {

/// Those that describe a posterior.
std::vector<Option> posterior_options();
/// The same, with those of the search, the sampling, the output and then the `drawing`.
std::vector<Option> fit_options(const std::vector<Option>& drawing = {});

/// Loads the scene and the observations, and prints their notes. Throws InputError.
fit::Posterior posterior_from(const Arguments& arguments, const StopFlag& stop);

class FitJob {
 public:
  /// Checks all that it can, and claims the outputs. Throws InputError.
  FitJob(const Arguments& given, const StopFlag& stop);

  /// If `stop` is raised while it samples, it saves what it has before it throws Interrupted.
  Report run(const StopFlag& stop);

  const fit::Posterior& posterior() const { return posterior_; }
  const fit::BestFit& best() const { return best_; }
  const std::optional<fit::Chains>& chains() const { return chains_; }
  /// The file from which it could go on, once there is one.
  std::optional<std::string> resumable_file() const { return saved_ ? output_ : std::nullopt; }

 private:
  void find_best(const StopFlag& stop);
  void sample(std::int64_t wanted, const StopFlag& stop);
  void save();

  std::optional<fit::Restart> restart_;
  Arguments arguments_;
  fit::Posterior posterior_;
  std::optional<std::string> output_;
  OutputClaim claim_;
  bool saved_ = false;
  fit::BestFit best_;
  std::optional<fit::Chains> chains_;
};

}  // namespace orrery
