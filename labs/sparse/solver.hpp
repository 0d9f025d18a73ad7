#pragma once

#include <optional>
#include <string>
#include <vector>

#include "labs/sparse/multiplier.hpp"
#include "labs/vector/operations.hpp"

namespace orrery::lab::sparse {

enum class Method : std::uint8_t { cg, gmres };

struct SolverSettings {
  Method method = Method::cg;
  std::optional<double> tolerance;  ///< For |b − A·x| / |b|.
  int max_iterations = 10'000;
  int restart = 30;

  template <class Real>
  double tolerance_in() const {
    return tolerance.value_or(sizeof(Real) == 4 ? 1e-5 : 1e-10);
  }
};

struct Convergence {
  std::vector<double> residuals;  ///< The method's own estimate after each iteration.
  Cost cost;
  std::string failure;  ///< Why it gave up; empty if it converged.
};

/// Conjugate gradients or restarted GMRES, with Jacobi's preconditioner. The vectors stay on the
/// processor, but the host steers, and so waits for every dot product.
template <class Real>
class Solver {
 public:
  /// The matrix is square and has no zero on its diagonal.
  Solver(Workspace& workspace, std::string_view kernel, const Matrix& matrix,
         const SolverSettings& settings);

  /// Starts from x = 0.
  Convergence solve(const Real* b, Real* x);

 private:
  // Each improves x from the residual in r_, until it expects to have met the tolerance.
  void conjugate_gradients(Real* x);
  void gmres_cycle(Real* x);

  /// Notes an iteration's residual, and says whether another should follow.
  bool goes_on(double residual_norm);

  void multiply(const Real* x, Real* y);
  void precondition(const Real* x, Real* y);
  void axpy(double a, const Real* x, Real* y);
  void combine(Real* out, double a, const Real* x, double b, const Real* y);
  double dot(const Real* x, const Real* y);
  double norm(const Real* x) { return std::sqrt(dot(x, x)); }
  void count(double flops_per_entry, double vectors);

  Processor& processor_;
  SolverSettings settings_;
  std::size_t n_;
  Multiplier<Real> multiply_;
  Cost product_cost_;
  vectors::Operations<Real> operations_;
  const Real* inverse_diagonal_;
  Real *r_, *z_;
  std::vector<Real*> basis_;  ///< For CG, the direction and its product with A.
  double b_norm_ = 0;
  Convergence convergence_;
};

}  // namespace orrery::lab::sparse
