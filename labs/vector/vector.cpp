#include "labs/experiments.hpp"
#include "labs/vector/operations.hpp"
#include "labs/vector/studies.hpp"

namespace orrery::lab {
namespace vectors {
namespace {

constexpr const char* cublas = "cuBLAS";

template <class Real>
Operations<Real> operations_of(Processor& processor, const Contender& contender) {
  return processor.visit([&]<class D>(D& device) {
    if constexpr (std::is_same_v<D, Cuda>) {
      if (contender.kernel == cublas) return cublas_operations<Real>(device);
    }
    return own_operations<Real>(processor);
  });
}

template <class Real>
Trial prepare_saxpy(Real /*zero*/, Workspace& workspace, const Contender& contender,
                    std::size_t n) {
  const Operations<Real> operations = operations_of<Real>(workspace.processor(), contender);
  const auto a = static_cast<Real>(0.7);
  const auto x = workspace.input(samples<Real>(n, 0));
  const auto y = workspace.input_and_output(samples<Real>(n, 1));
  const auto check = [=] {
    double error = 0;
    for (std::size_t i = 0; i < n; ++i) {
      const long double exact = static_cast<long double>(a) * x.host[i] + sample(i, 1);
      error = worse(error, std::abs(static_cast<double>(y.host[i] - exact)) / y.host[i]);
    }
    const auto count = static_cast<double>(n);
    return Verdict{{2 * count, 3 * count * sizeof(Real)}, {{"error", error, epsilon<Real>}}};
  };
  return {[=] { operations.axpy(n, a, x.device, y.device); }, check};
}

template <class Real>
Trial prepare_dot(Real /*zero*/, Workspace& workspace, const Contender& contender, std::size_t n) {
  const Operations<Real> operations = operations_of<Real>(workspace.processor(), contender);
  const auto x = workspace.input(samples<Real>(n, 0));
  const auto y = workspace.input(samples<Real>(n, 1));
  const auto total = std::make_shared<Real>();
  const auto check = [=] {
    // In blocks, or at this length even a long double would lose as much as the kernels do.
    constexpr std::size_t block = 1024;
    long double exact = 0;
    for (std::size_t first = 0; first < n; first += block) {
      long double part = 0;
      for (std::size_t i = first; i < std::min(n, first + block); ++i) {
        part += static_cast<long double>(x.host[i]) * y.host[i];
      }
      exact += part;
    }
    const auto error = static_cast<double>(std::abs(*total - exact) / exact);
    const auto count = static_cast<double>(n);
    return Verdict{{2 * count, 2 * count * sizeof(Real)}, {{"error", error, 64 * epsilon<Real>}}};
  };
  return {[=] { *total = operations.dot(n, x.device, y.device); }, check};
}

Study study_of(const char* name, const char* title, decltype(Study::prepare) prepare) {
  return {.name = name,
          .title = title,
          .size_name = "length",
          .sizes = {1 << 10, 1 << 13, 1 << 16, 1 << 19, 1 << 22, 1 << 25},
          .memory = [](double n) { return 2 * n * sizeof(double); },
          .library = cublas,
          .prepare = std::move(prepare)};
}

}  // namespace

Study saxpy_study() {
  return study_of("saxpy", "SAXPY: y += a x",
                  in_each_precision([](auto&&... all) { return prepare_saxpy(all...); }));
}

Study dot_study() {
  return study_of("dot", "Dot product, with the result on the host",
                  in_each_precision([](auto&&... all) { return prepare_dot(all...); }));
}

}  // namespace vectors

Experiment vector_experiment() {
  return {.name = "vector",
          .summary = "SAXPY and the dot product: bound by memory.",
          .size_help = "The length of the vectors.",
          .size_range = {1, 2e9},
          .run = [](Laboratory& laboratory, const Arguments& /*arguments*/) {
            laboratory.sweep(vectors::saxpy_study());
            laboratory.sweep(vectors::dot_study());
          }};
}

}  // namespace orrery::lab
