#pragma once

// The rows of the integrators in planetary/, which each back end compiles apart from its engine.

#include <memory>

#include "sim/integrators/integrator.hpp"

namespace orrery {

inline constexpr IntegratorRow wisdom_holman_row{
    .name = "wh",
    .summary = "Wisdom-Holman, for planets about one dominant mass",
    .order = 2,
    .evaluations = 1,
    .symplectic = true,
    .lacks = {Feature::spline, Feature::webgpu, Feature::tree_over_ranks},
    .kepler_drift = true,
    .own_coordinates = true,
    .divides_test_particles = true,
    .largest_turn = 0.3,
    .largest_central_turn = 1.2,
    .memory_arrays = 3,
    .work_arrays = 4};

inline constexpr IntegratorRow hybrid_row{
    .name = "hybrid",
    .summary = "the same, with close encounters and close pericentres",
    .order = 2,
    .evaluations = 1,
    .symplectic = true,
    .lacks = {Feature::spline, Feature::webgpu, Feature::ranks, Feature::tree_over_ranks},
    .kepler_drift = true,
    .own_coordinates = true,
    .close_encounters = true,
    .largest_central_turn = 1.2,
    .memory_arrays = 4,
    .work_arrays = 4};

template <Device D, class Real>
std::unique_ptr<Integrator<D, Real>> make_planetary(const IntegratorRow& row);

struct PlanetaryEntry {
  IntegratorRow row;

  template <class D, class Real>
  auto make() const {
    return make_planetary<D, Real>(row);
  }
};

}  // namespace orrery
