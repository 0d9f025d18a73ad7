#include <random>

#include "labs/sparse/studies.hpp"
#include "tests/labs/support.hpp"

namespace orrery::lab::sparse {
namespace {

Verdict solve(DeviceKind device, const Matrix& matrix, const SolverSettings& settings,
              Number number = Number::float64) {
  return verdict_of(solver_study(family_of_one("matrix", matrix), settings),
                    {where_of(device), number, sliced_ell}, matrix.rows);
}

TEST_CASE("the generated matrices are the seven-point stencil") {
  const Matrix poisson = convection_diffusion(3, 0);
  CHECK(poisson.value.size() == 7 * 27 - 6 * 9);
  CHECK(poisson.is_symmetric());
  const Matrix windy = convection_diffusion(3, 1);
  CHECK(!windy.is_symmetric());
  constexpr int centre = 13;
  CHECK(windy.at(centre, centre) == 9);
  for (const int stride : {1, 3, 9}) {
    CHECK(windy.at(centre, centre - stride) == -2);
    CHECK(windy.at(centre, centre + stride) == -1);
  }
}

TEST_ON_EACH_DEVICE("every sparse kernel copes with empty rows and long ones") {
  std::mt19937 random(1);
  std::vector<Entry> entries;
  for (int i = 0; i < 900; ++i) {
    const int row = i < 200 ? 70 : 2 * static_cast<int>(random() % 150);
    entries.push_back({row, static_cast<int>(random() % 411), sample(i) - 1});
  }
  check_passes(product_study(family_of_one("ragged", assemble(391, 411, entries))), device, {391});
  check_passes(product_study(convection_diffusion_family()), device, {1, 11});
}

TEST_ON_EACH_DEVICE("CG and GMRES find a known solution") {
  check_passes(solver_study(poisson_family(), {.method = Method::cg}), device, {1, 9});
  check_passes(solver_study(convection_diffusion_family(), {.method = Method::gmres, .restart = 7}),
               device, {1, 9});
}

TEST_ON_EACH_DEVICE("a Krylov method needs as many iterations as there are eigenvalues") {
  // Blocks s·[2 1; 1 2] of very different s, which only the preconditioner makes alike.
  std::vector<Entry> entries;
  for (int i = 0; i < 40; ++i) {
    const double scale = std::pow(1.5, i - i % 2);
    entries.insert(entries.end(), {{i, i, 2 * scale}, {i, i ^ 1, scale}});
  }
  for (const Method method : {Method::cg, Method::gmres}) {
    const Verdict verdict = solve(device, assemble(40, 40, entries), {.method = method});
    CHECK(figure_in(verdict, "iterations") == 2);
    CHECK(figure_in(verdict, "error") < 1e-12);
  }
}

TEST_CASE("a solver that does not converge says why") {
  const auto complaint = [](const Matrix& matrix, const SolverSettings& settings, Number number) {
    return solve(DeviceKind::cpu, matrix, settings, number).complaint;
  };
  const Matrix poisson = convection_diffusion(8, 0);
  CHECK(complaint(poisson, {.max_iterations = 3}, Number::float64)
            .starts_with("no convergence: after 3 iterations the residual is"));
  for (const Method method : {Method::cg, Method::gmres}) {
    CHECK(testing::mentions(
        complaint(poisson, {.method = method, .tolerance = 1e-12}, Number::float32),
        "has stopped falling"));
  }
  const Matrix indefinite = assemble(2, 2, {{0, 0, 1}, {0, 1, -3}, {1, 0, -3}, {1, 1, 1}});
  CHECK(testing::mentions(complaint(indefinite, {}, Number::float64), "not positive definite"));
  CHECK(testing::mentions(complaint(assemble(1, 1, {{0, 0, 1e30}}), {}, Number::float32),
                          "no longer finite"));
}

}  // namespace
}  // namespace orrery::lab::sparse
