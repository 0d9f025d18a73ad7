#include "labs/sparse/studies.hpp"

#include <fmt/core.h>

#include <map>

namespace orrery::lab::sparse {
namespace {

Family generated(const char* name, double wind) {
  const auto made = std::make_shared<std::map<std::size_t, Matrix>>();
  const auto matrix = [made, wind](std::size_t side) -> const Matrix& {
    if (!made->contains(side)) (*made)[side] = convection_diffusion(static_cast<int>(side), wind);
    return made->at(side);
  };
  return {name, "side", {8, 16, 32, 64, 128}, matrix, true};
}

/// `vectors` is how many it holds beside two copies of the matrix.
Study study_of(const Family& family, const char* name, const std::string& title, double vectors) {
  const auto memory = [=](double size) {
    if (!family.is_generated) return size * vectors * sizeof(double);
    return size * size * size * (2 * 7 * (sizeof(double) + sizeof(int)) + vectors * sizeof(double));
  };
  return {.name = name,
          .title = fmt::format("{}: {}", title, family.name),
          .size_name = family.size_name,
          .sizes = family.sizes,
          .memory = memory};
}

template <class Real>
Trial prepare_product(Workspace& workspace, const Contender& contender, const Matrix& matrix) {
  const Multiplier<Real> multiply = multiplier<Real>(workspace, contender.kernel, matrix);
  const auto x = workspace.input(samples<Real>(matrix.columns));
  const auto y = workspace.output<Real>(matrix.rows);
  const auto check = [=, &matrix] {
    double error = 0;
    int longest = 0;
    for (int row = 0; row < matrix.rows; ++row) {
      const RowSum exact = reference_row<Real>(matrix, row, x.host);
      const long double miss = std::abs(y.host[row] - exact.value);
      if (miss != 0) error = worse(error, static_cast<double>(miss / exact.magnitude));
      longest = std::max(longest, matrix.row_length(row));
    }
    return Verdict{product_cost<Real>(matrix), {{"error", error, longest * epsilon<Real>}}};
  };
  return {[=] { multiply(x.device, y.device); }, check};
}

/// |a − b| / |b| in long double.
template <class A, class B>
double relative_distance(int count, const A& a, const B& b) {
  long double difference = 0;
  long double length = 0;
  for (int i = 0; i < count; ++i) {
    const long double wanted = b(i);
    const long double miss = a(i) - wanted;
    difference += miss * miss;
    length += wanted * wanted;
  }
  return static_cast<double>(std::sqrt(difference / length));
}

/// Solves for a known x. `condition` bounds how far the error may exceed the residual.
template <class Real>
Trial prepare_solver(Workspace& workspace, const Contender& contender, const Matrix& matrix,
                     const SolverSettings& settings, double condition, const std::string& title) {
  const auto solver = std::make_shared<Solver<Real>>(workspace, contender.kernel, matrix, settings);
  const std::vector<Real> known = samples<Real>(matrix.rows);
  std::vector<Real> right_side(matrix.rows);
  for (int row = 0; row < matrix.rows; ++row) {
    right_side[row] = static_cast<Real>(reference_row<Real>(matrix, row, known).value);
  }
  const auto b = workspace.input(std::move(right_side));
  const auto x = workspace.output<Real>(matrix.rows);
  const auto convergence = std::make_shared<Convergence>();
  const auto check = [=, &matrix] {
    const double residual = relative_distance(
        matrix.rows, [&](int i) { return reference_row<Real>(matrix, i, x.host).value; },
        [&](int i) { return b.host[i]; });
    const double error = relative_distance(
        matrix.rows, [&](int i) { return x.host[i]; }, [](int i) { return sample(i); });
    // The solver's own sum for the residual is rounded, and may be a little below this one.
    const double limit = 2 * settings.tolerance_in<Real>();
    ChartSeries history{.name = name_of(contender.number), .markers = false};
    for (const double each : convergence->residuals) {
      history.points.push_back({static_cast<double>(history.points.size() + 1), each});
    }
    return Verdict{convergence->cost,
                   {{"iterations", static_cast<double>(history.points.size())},
                    {"residual", residual, limit},
                    {"error", error, condition * limit}},
                   {{title, {"iteration", false}, {"relative residual"}, {history}}},
                   convergence->failure.empty() ? "" : "no convergence: " + convergence->failure};
  };
  return {[=] { *convergence = solver->solve(b.device, x.device); }, check};
}

}  // namespace

Family poisson_family() { return generated("Poisson's equation in a cube", 0); }

Family convection_diffusion_family() { return generated("convection and diffusion in a cube", 1); }

Family family_of_one(std::string name, Matrix matrix) {
  const auto kept = std::make_shared<const Matrix>(std::move(matrix));
  return {std::move(name),
          "rows",
          {static_cast<std::size_t>(kept->rows)},
          [kept](std::size_t /*size*/) -> const Matrix& { return *kept; }};
}

Study product_study(const Family& family) {
  Study study = study_of(family, "spmv", "Sparse matrix times vector", 4);
  study.growth = 3;
  study.gpu_kernels = {thread_per_row, sliced_ell};
  study.library = cusparse;
  study.prepare =
      in_each_precision([family]<class Real>(Real, Workspace& workspace, const Contender& contender,
                                             std::size_t size) {
        return prepare_product<Real>(workspace, contender, family.matrix(size));
      });
  return study;
}

Study solver_study(const Family& family, const SolverSettings& settings) {
  const bool is_cg = settings.method == Method::cg;
  const std::string method = is_cg ? "CG" : fmt::format("GMRES({})", settings.restart);
  Study study = study_of(family, is_cg ? "cg" : "gmres", "A whole solve by " + method,
                         10 + (is_cg ? 0 : settings.restart));
  study.growth = 4;
  study.gpu_kernels = {sliced_ell};
  study.prepare = in_each_precision(
      [=]<class Real>(Real, Workspace& workspace, const Contender& contender, std::size_t size) {
        const double condition = family.is_generated ? std::pow(size + 1, 2) : HUGE_VAL;
        return prepare_solver<Real>(workspace, contender, family.matrix(size), settings, condition,
                                    fmt::format("{}, {} {}", method, family.size_name, size));
      });
  return study;
}

}  // namespace orrery::lab::sparse
