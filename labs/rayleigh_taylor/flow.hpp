#pragma once

#include "labs/harness/study.hpp"
#include "labs/rayleigh_taylor/gas.hpp"

namespace orrery::lab::rayleigh_taylor {

enum class Quantity : std::uint8_t { density, momentum_x, momentum_y, energy };

/// The Euler equations with gravity on one processor. The workspace must be sent before it runs.
template <class Real>
class Flow {
 public:
  Flow(Workspace& workspace, const Setup& setup);

  void restart();

  /// Sweeps x, y, y, x, an order that keeps the splitting of second order (Strang, 1968). Ends on
  /// `until` at the latest. Throws RunError if a density or pressure is no longer positive.
  void two_steps(double until = HUGE_VAL);
  void advance_to(double time);

  /// Row by row from the floor.
  std::vector<double> read(Quantity quantity) const;

  /// Relative to the start.
  double mass_error() const;

  const Box& box() const { return box_; }
  double time() const { return time_; }
  std::int64_t steps() const { return steps_; }
  Cost cost() const;

 private:
  int index(int column, int row) const { return (row + ghosts) * stride_ + column + ghosts; }

  Processor& processor_;
  Box box_;
  int stride_;
  std::size_t field_size_;
  std::vector<Real> start_;
  Sweep<Real> x_, y_;
  double time_ = 0;
  std::int64_t steps_ = 0;
};

}  // namespace orrery::lab::rayleigh_taylor
