#include <fmt/core.h>

#include "labs/harness/report.hpp"

namespace orrery::lab {

std::vector<Chart> timing_charts(const Findings& findings) {
  std::vector<Chart> charts;
  for (const Outcome& outcome : findings.outcomes) {
    const Study& study = outcome.study;
    if (study.sizes.size() == 1 && !outcome.rows.back().verdict.plots.empty()) continue;
    ChartSeries alone;
    ChartSeries with_transfers{.dashed = true};
    for (const Row& row : outcome.rows) {
      const Contender& contender = row.contender;
      const std::string title = fmt::format("{}, {}", study.name, name_of(contender.number));
      if (charts.empty() || charts.back().title != title) {
        charts.push_back({title, {study.size_name}, {"seconds"}});
      }
      alone.points.push_back({static_cast<double>(row.size), row.seconds});
      with_transfers.points.push_back({static_cast<double>(row.size), row.seconds_with(true)});
      if (!outcome.is_last(row)) continue;
      alone.name = name_of(contender);
      with_transfers.name = alone.name + " + transfers";
      charts.back().series.push_back(alone);
      if (contender.where == Where::gpu && contender.kernel == study.gpu_kernels.back()) {
        charts.back().series.push_back(with_transfers);
      }
      alone.points.clear();
      with_transfers.points.clear();
    }
  }
  return charts;
}

}  // namespace orrery::lab
