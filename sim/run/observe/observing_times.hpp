#pragma once

// The times that the options of `observe` ask for. All of these throw InputError.

#include <vector>

#include "sim/base/error.hpp"
#include "sim/run/arguments.hpp"
#include "sim/run/observe/timeline.hpp"

namespace orrery {

/// Refuses options that do not go together, before anything is loaded.
void check_observing_times(const Arguments& arguments);

struct TooManyRows : InputError {
  using InputError::InputError;
};

/// Refuses a table that has more rows than the limit, with so many for each time.
void require_few_rows(double times, std::size_t rows);

/// Those of an --at: a list, or a file of them.
std::vector<double> listed_times(const std::string& list, const Scene& scene);

/// That of --until or --for, or of a trajectory.
double observed_end(const Arguments& arguments, const Timeline& timeline);

/// From `first` to `last`, which may lie before it, in rising order. Refuses more than a table
/// with so many rows for each time may have.
std::vector<double> times_between(double first, double last, double interval, std::size_t rows);

/// In rising order. Unless times are given, they are a trajectory's frames, or a scene's start.
std::vector<double> observing_times(const Arguments& arguments, const Timeline& timeline,
                                    std::size_t rows);

}  // namespace orrery
