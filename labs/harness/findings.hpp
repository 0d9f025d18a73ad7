#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "labs/harness/roof.hpp"
#include "labs/harness/study.hpp"

namespace orrery::lab {

struct Row {
  Contender contender;
  std::size_t size = 0;
  Verdict verdict;
  double seconds = 0;           ///< With the data in place.
  double transfer_seconds = 0;  ///< Inputs to the GPU and outputs back, from pageable memory.
  double share_of_roof = 0;

  double seconds_with(bool transfers) const { return seconds + (transfers ? transfer_seconds : 0); }
};

/// A study's rows, by contender and then by size.
struct Outcome {
  Study study;
  std::vector<Row> rows;

  /// Whether this is the largest size that its contender ran.
  bool is_last(const Row& row) const;

  /// What `where` needs for the problem of `row`. Past the largest size that it ran, its last
  /// measured rate is carried on.
  std::optional<double> cpu_seconds(Where where, const Row& row) const;

  /// Over the serial CPU.
  std::optional<double> speed_up(const Row& row, bool transfers) const;

  /// The speed of one of our GPU kernels as a share of the library's.
  std::optional<double> share_of_library(const Row& row) const;

  /// By size, the best GPU kernel's speed-up over the faster of the CPU's contenders.
  std::map<std::size_t, double> gpu_lead(Number number, bool transfers) const;
};

/// Numbers that are no timings, with the column's name as their key in JSON.
struct Table {
  std::string name, title;
  std::vector<std::string> columns;
  std::vector<std::vector<double>> rows;
};

/// All that a command has to tell.
struct Findings {
  std::map<std::pair<Where, Number>, Roof> roofs;
  std::vector<Outcome> outcomes;
  std::vector<Table> tables;
  std::vector<Chart> plots;
  std::vector<std::string> notes;

  /// The first wrong answer, with its study, contender and size; empty if all are right.
  std::string complaint() const;
};

/// "CG, GPU, single, side 80".
std::string describe(const Study& study, const Contender& contender, std::size_t size);

}  // namespace orrery::lab
