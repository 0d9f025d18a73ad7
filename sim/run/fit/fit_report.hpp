// What `fit` tells of its result, and the doubts that it raises.
#pragma once

#include "sim/fit/least_squares.hpp"
#include "sim/fit/mixing.hpp"
#include "sim/fit/sampler.hpp"
#include "sim/run/report.hpp"

namespace orrery {

/// For each parameter.
std::vector<fit::Mixing> mixings_of(const fit::Chains& chains, int threads);
/// The fewest samples and the largest R-hat; NaN if any is.
fit::Mixing worst_of(const std::vector<fit::Mixing>& mixings);
bool has_converged(const fit::Mixing& worst, std::int64_t wanted);

/// Prints its warnings too. `wanted` is the number of effective samples that was asked for.
Report fit_report(const fit::Posterior& posterior, const fit::BestFit& best,
                  const std::optional<fit::Chains>& chains, std::optional<std::int64_t> wanted);

}  // namespace orrery
