#include <fmt/core.h>

#include "labs/experiments.hpp"
#include "labs/matmul/studies.hpp"
#include "labs/maxwell/studies.hpp"
#include "labs/rayleigh_taylor/studies.hpp"
#include "labs/roofline/nbody.hpp"
#include "labs/sparse/studies.hpp"
#include "labs/vector/studies.hpp"

namespace orrery::lab {
namespace {

/// With our best kernel alone, and too large for the caches.
Study at_its_best(const char* name, Study study) {
  study.name = name;
  study.sizes = {study.sizes.back()};
  study.gpu_kernels = {study.gpu_kernels.back()};
  study.library.clear();
  return study;
}

Chart roofline_chart(const Findings& findings, Where where, Number number) {
  const Roof& roof = findings.roofs.at({where, number});
  constexpr double leftmost = 0.05;
  constexpr double rightmost = 1e5;
  Chart chart{fmt::format("{}, {}", name_of(Contender{where}), name_of(number)),
              {"operations per byte"},
              {"GFLOP/s"}};
  chart.series.push_back({.name = "roof",
                          .points = {{leftmost, leftmost * roof.bandwidth / 1e9},
                                     {roof.peak / roof.bandwidth, roof.peak / 1e9},
                                     {rightmost, roof.peak / 1e9}},
                          .markers = false});
  for (const Outcome& outcome : findings.outcomes) {
    for (const Row& row : outcome.rows) {
      if (row.contender.where != where || row.contender.number != number) continue;
      if (!outcome.is_last(row)) continue;
      const Cost& cost = row.verdict.cost;
      chart.series.push_back({.name = outcome.study.name,
                              .points = {{cost.flops / cost.bytes, cost.flops / row.seconds / 1e9}},
                              .line = false});
    }
  }
  return chart;
}

void run(Laboratory& laboratory, const Arguments& /*arguments*/) {
  const Plan& plan = laboratory.plan();
  Study product = at_its_best("matmul", matmul::product_study());
  product.sizes.insert(product.sizes.begin(), 1024);  // a CPU may stop here
  for (const Study& study :
       {at_its_best("saxpy", vectors::saxpy_study()), at_its_best("dot", vectors::dot_study()),
        at_its_best("sparse", sparse::product_study(sparse::poisson_family())),
        at_its_best("maxwell", maxwell::cavity_study()),
        at_its_best("rayleigh-taylor", rayleigh_taylor::step_study()), product,
        nbody_study(plan.threads)}) {
    laboratory.run(study);
  }
  for (const Where where : plan.places) {
    for (const Number number : plan.numbers) {
      laboratory.findings.plots.push_back(roofline_chart(laboratory.findings, where, number));
    }
  }
}

}  // namespace

Experiment roofline_experiment() {
  return {.name = "roofline",
          .summary = "Every experiment and the N-body kernel under this machine's roofs.",
          .run = run};
}

}  // namespace orrery::lab
