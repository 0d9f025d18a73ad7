#include "labs/harness/findings.hpp"

#include <fmt/core.h>

namespace orrery::lab {

bool Outcome::is_last(const Row& row) const {
  return &row == &rows.back() || (&row + 1)->contender != row.contender;
}

std::optional<double> Outcome::cpu_seconds(Where where, const Row& row) const {
  std::optional<double> seconds;
  for (const Row& cpu : rows) {
    if (cpu.contender != Contender{where, row.contender.number} || cpu.size > row.size) continue;
    seconds =
        cpu.seconds * (cpu.size == row.size ? 1 : row.verdict.cost.flops / cpu.verdict.cost.flops);
  }
  return seconds;
}

std::optional<double> Outcome::speed_up(const Row& row, bool transfers) const {
  const auto serial = cpu_seconds(Where::serial, row);
  if (!serial) return std::nullopt;
  return *serial / row.seconds_with(transfers);
}

std::optional<double> Outcome::share_of_library(const Row& row) const {
  const Contender library{Where::gpu, row.contender.number, study.library};
  if (row.contender.where != Where::gpu || row.contender == library) return std::nullopt;
  for (const Row& other : rows) {
    if (other.contender == library && other.size == row.size) return other.seconds / row.seconds;
  }
  return std::nullopt;
}

std::map<std::size_t, double> Outcome::gpu_lead(Number number, bool transfers) const {
  std::map<std::size_t, double> lead;
  for (const Row& row : rows) {
    if (row.contender != Contender{Where::gpu, number, study.gpu_kernels.back()}) continue;
    for (const Where where : {Where::serial, Where::threads}) {
      const auto cpu = cpu_seconds(where, row);
      if (!cpu) continue;
      const double ratio = *cpu / row.seconds_with(transfers);
      double& least = lead.try_emplace(row.size, ratio).first->second;
      least = std::min(least, ratio);
    }
  }
  return lead;
}

std::string Findings::complaint() const {
  for (const Outcome& outcome : outcomes) {
    for (const Row& row : outcome.rows) {
      if (row.verdict.complaint.empty()) continue;
      return describe(outcome.study, row.contender, row.size) + ": " + row.verdict.complaint;
    }
  }
  return "";
}

std::string describe(const Study& study, const Contender& contender, std::size_t size) {
  return fmt::format("{}, {}, {}, {} {}", study.name, name_of(contender), name_of(contender.number),
                     study.size_name, size);
}

}  // namespace orrery::lab
