#include "labs/sparse/solver.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

namespace orrery::lab::sparse {

template <class Real>
Solver<Real>::Solver(Workspace& workspace, std::string_view kernel, const Matrix& matrix,
                     const SolverSettings& settings)
    : processor_(workspace.processor()),
      settings_(settings),
      n_(matrix.rows),
      multiply_(multiplier<Real>(workspace, kernel, matrix)),
      product_cost_(product_cost<Real>(matrix)),
      operations_(vectors::own_operations<Real>(processor_)),
      r_(workspace.scratch<Real>(n_)),
      z_(workspace.scratch<Real>(n_)),
      basis_(settings.method == Method::cg ? 2 : std::min(settings.restart, matrix.rows) + 1) {
  std::vector<Real> inverse(n_);
  for (int i = 0; i < matrix.rows; ++i) inverse[i] = static_cast<Real>(1 / matrix.at(i, i));
  inverse_diagonal_ = workspace.input(std::move(inverse)).device;
  for (Real*& vector : basis_) vector = workspace.scratch<Real>(n_);
}

// A method's own residual drifts from the true one, so only the true one ends the solve.
template <class Real>
Convergence Solver<Real>::solve(const Real* b, Real* x) {
  convergence_ = {};
  std::string& failure = convergence_.failure;
  processor_.clear(x, n_ * sizeof(Real));
  b_norm_ = norm(b);
  const bool is_cg = settings_.method == Method::cg;
  const double tolerance = settings_.tolerance_in<Real>();
  double best = std::numeric_limits<double>::infinity();
  for (int idle_cycles = 0; failure.empty();) {
    multiply(x, r_);
    combine(r_, 1, b, -1, r_);
    const double residual = norm(r_) / b_norm_;
    if (residual <= tolerance) break;
    idle_cycles = residual < 0.9999 * best ? 0 : idle_cycles + 1;
    best = std::min(best, residual);
    const std::string state = fmt::format("after {} iterations the residual is {:.3g}, not {:.3g}",
                                          convergence_.residuals.size(), residual, tolerance);
    if (!std::isfinite(residual)) {
      failure =
          "its numbers are no longer finite; the matrix is singular, or too large or small "
          "for this precision";
    } else if (std::ssize(convergence_.residuals) >= settings_.max_iterations) {
      failure = state + "; raise --max-iterations or --tolerance";
    } else if (idle_cycles == 3) {
      failure =
          state + " and has stopped falling; raise --tolerance" + (is_cg ? "" : " or --restart");
    } else if (is_cg) {
      conjugate_gradients(x);
    } else {
      gmres_cycle(x);
    }
  }
  return convergence_;
}

template <class Real>
bool Solver<Real>::goes_on(double residual_norm) {
  convergence_.residuals.push_back(residual_norm / b_norm_);
  constexpr double margin = 0.9;  // so that the true residual usually passes at once
  return convergence_.residuals.back() > margin * settings_.tolerance_in<Real>() &&
         std::ssize(convergence_.residuals) < settings_.max_iterations;
}

// Hestenes and Stiefel, 1952.
template <class Real>
void Solver<Real>::conjugate_gradients(Real* x) {
  Real* p = basis_[0];
  Real* ap = basis_[1];
  precondition(r_, p);
  double rz = dot(r_, p);
  while (true) {
    multiply(p, ap);
    const double step = rz / dot(p, ap);
    if (step < 0) {
      convergence_.failure = "the matrix is not positive definite; try --solver gmres";
      return;
    }
    axpy(step, p, x);
    axpy(-step, ap, r_);
    if (!goes_on(norm(r_))) return;
    precondition(r_, z_);
    const double earlier = std::exchange(rz, dot(r_, z_));
    combine(p, 1, z_, rz / earlier, p);
  }
}

// Saad and Schultz, 1986. Preconditioned from the right, so that it minimises the true residual.
template <class Real>
void Solver<Real>::gmres_cycle(Real* x) {
  struct Rotation {
    double cosine, sine;
    void apply(double& a, double& b) const {
      const double turned = cosine * a + sine * b;
      b = cosine * b - sine * a;
      a = turned;
    }
  };
  std::vector<Rotation> rotations;
  std::vector<std::vector<double>> triangle;  // by column: the Hessenberg matrix, rotated
  std::vector<double> right_side{norm(r_)};
  combine(basis_[0], 1 / right_side[0], r_, 0, r_);
  for (std::size_t j = 0; j + 1 < basis_.size(); ++j) {
    Real* w = basis_[j + 1];
    precondition(basis_[j], z_);
    multiply(z_, w);
    std::vector<double>& column = triangle.emplace_back(j + 2);
    for (std::size_t i = 0; i <= j; ++i) {  // modified Gram-Schmidt
      column[i] = dot(w, basis_[i]);
      axpy(-column[i], basis_[i], w);
    }
    const double length = column[j + 1] = norm(w);
    for (std::size_t i = 0; i < j; ++i) rotations[i].apply(column[i], column[i + 1]);
    const double pivot = std::hypot(column[j], length);
    rotations.push_back({column[j] / pivot, length / pivot});
    column[j] = pivot;
    right_side.push_back(0);
    rotations[j].apply(right_side[j], right_side[j + 1]);
    if (!goes_on(std::abs(right_side[j + 1]))) break;
    combine(w, 1 / length, w, 0, w);
  }
  combine(r_, 0, r_, 0, r_);
  for (std::size_t j = triangle.size(); j-- > 0;) {
    const double weight = right_side[j] / triangle[j][j];
    for (std::size_t i = 0; i < j; ++i) right_side[i] -= weight * triangle[j][i];
    axpy(weight, basis_[j], r_);
  }
  precondition(r_, z_);
  axpy(1, z_, x);
}

template <class Real>
void Solver<Real>::multiply(const Real* x, Real* y) {
  multiply_(x, y);
  convergence_.cost.flops += product_cost_.flops;
  convergence_.cost.bytes += product_cost_.bytes;
}

template <class Real>
void Solver<Real>::precondition(const Real* x, Real* y) {
  processor_.visit([&]<class D>(D& device) {
    Elementwise<D, Real>::product(device, n_, y, inverse_diagonal_, x);
  });
  count(1, 3);
}

template <class Real>
void Solver<Real>::axpy(double a, const Real* x, Real* y) {
  operations_.axpy(n_, static_cast<Real>(a), x, y);
  count(2, 3);
}

template <class Real>
void Solver<Real>::combine(Real* out, double a, const Real* x, double b, const Real* y) {
  processor_.visit([&]<class D>(D& device) {
    Elementwise<D, Real>::combine(device, n_, out, static_cast<Real>(a), x, static_cast<Real>(b),
                                  y);
  });
  count(3, x == y ? 2 : 3);
}

template <class Real>
double Solver<Real>::dot(const Real* x, const Real* y) {
  count(2, x == y ? 1 : 2);
  return operations_.dot(n_, x, y);
}

template <class Real>
void Solver<Real>::count(double flops_per_entry, double vectors) {
  convergence_.cost.flops += flops_per_entry * static_cast<double>(n_);
  convergence_.cost.bytes += vectors * static_cast<double>(n_ * sizeof(Real));
}

template class Solver<float>;
template class Solver<double>;

}  // namespace orrery::lab::sparse
