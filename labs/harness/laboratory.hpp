#pragma once

#include <functional>
#include <map>
#include <vector>

#include "labs/harness/findings.hpp"

namespace orrery::lab {

/// What the user wants measured.
struct Plan {
  std::vector<Where> places;
  std::vector<Number> numbers;
  int threads = 0;
  std::vector<std::size_t> sizes;  ///< If given, they replace those of a sweep.
  std::function<void(const std::string&)> progress = [](const std::string& /*doing*/) {};
};

/// Sends the inputs, computes once, fetches the outputs and holds each figure to its limit.
/// `seconds` is how long the computing took.
Verdict run_and_check(const Trial& trial, const Workspace& workspace, double& seconds);

/// The harness: runs studies as planned, and keeps what it finds.
class Laboratory {
 public:
  /// Throws InputError if the plan needs a GPU and there is none.
  explicit Laboratory(Plan plan);

  /// At the study's own sizes. After the first, those too slow or too large are left out.
  void run(Study study);

  /// At the plan's sizes if it has any, and then with none left out.
  void sweep(Study study);

  const Plan& plan() const { return plan_; }
  Processor& processor(Where where) { return processors_.at(where); }
  bool has(Where where) const { return processors_.contains(where); }

  Findings findings;

 private:
  void run(Study study, bool every_size);
  void climb(Outcome& outcome, const Contender& contender, bool every_size);
  const Roof& roof(Where where, Number number);

  Plan plan_;
  std::map<Where, Processor> processors_;
  std::map<Where, double> bandwidths_;
};

}  // namespace orrery::lab
