#include "sim/engine/pace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/base/error.hpp"
#include "sim/engine/simulation.hpp"
#include "sim/model/capabilities.hpp"
#include "sim/model/neighbours.hpp"

namespace orrery {
namespace {

/// Of one evaluation, at the peak rate of each precision, as `orrery bench` measures them.
struct Operations {
  double in_single = 0, in_double = 0;

  void add(bool single, double count) { (single ? in_single : in_double) += count; }
};

/// Under `hermite` the evaluations in a step grow with the stars.
double evaluations_in_step(const Settings& settings, double stars) {
  const IntegratorRow& row = integrator_of(settings);
  return row.evaluations * (row.collisional ? std::cbrt(stars / 4096) : 1);
}

/// What one interaction costs.
double pair_operations(const Settings& settings, double with_mass, bool on_gpu) {
  if (integrator_of(settings).collisional) {
    const bool skips_far_stars =
        room_for_neighbours(settings, static_cast<std::size_t>(with_mass), 0) > 0;
    return (on_gpu ? 120 : 150) *
           (skips_far_stars ? std::min(1.0, std::pow(3600 / with_mass, 0.6)) : 1);
  }
  const double splitting = settings.precision == Precision::mixed ? 1.3 : 1;
  if (settings.solver == SolverKind::tree) return splitting * (on_gpu ? 35 : 75);
  const bool shares_pairs = settings.rounding == Rounding::fast && settings.kernel == Kernel::tuned;
  return splitting * (shares_pairs || settings.kernel == Kernel::serial ? operations_per_pair
                      : on_gpu                                          ? 55
                                                                        : 110);
}

Operations operations_for_body(const Settings& settings, double with_mass, bool on_gpu) {
  const IntegratorRow& row = integrator_of(settings);
  const bool tree = settings.solver != SolverKind::direct;
  const bool single = settings.precision == Precision::float32;
  const double sources =
      tree ? std::min(with_mass, 35 * std::log2(with_mass + 1) / (settings.theta * settings.theta))
           : with_mass;
  const double pairs = sources * pair_operations(settings, with_mass, on_gpu);
  Operations all;
  if (row.collisional && on_gpu) {
    // Far pairs are in single, and every star is predicted in double for each block.
    all = {pairs, pairs / 50};
  } else {
    all.add(has_single_pairs(settings), pairs);
  }
  all.add(single, (row.kepler_drift ? 400 : 10) + (tree ? 500 : 0));
  for (const Force& force : settings.forces) {
    // Only the GPU runs these across all of its lanes.
    all.add(single,
            (force.row().operations_per_body + force.row().operations_per_pair * with_mass) *
                (on_gpu ? 0.2 : 1));
  }
  return all;
}

/// Of an evaluation, for launches and for waiting.
double gpu_latency(const Settings& settings) {
  const IntegratorRow& row = integrator_of(settings);
  if (settings.solver == SolverKind::tree) return 3.5e-4;
  if (row.collisional) return 3e-4;  // for the many blocks of few stars
  // These take many evaluations within one launch.
  if (row.tracers || is_plain_direct_sum(settings)) return 2e-6;
  return 8e-6 * static_cast<double>(1 + settings.forces.size());
}

/// Hardware threads share cores and clocks fall under load, so more of them give a little less.
double gain_of_threads(const Settings& settings, const CpuInfo& cpu, double tasks) {
  const double threads = settings.threads > 0 ? static_cast<double>(settings.threads) : cpu.cores;
  return std::pow(std::max(std::min({threads, tasks, static_cast<double>(cpu.cores)}), 1.0), 0.85);
}

/// Some systems do not tell it.
double clock_of(const CpuInfo& cpu) { return std::max(cpu.clock_hz, 1e9); }

double core_flops(const CpuInfo& cpu, bool single) {
  return std::max(cpu.peak_single_flops_per_core, 2e10) / (single ? 1.2 : 2.8);
}

/// Of a whole step of one body in a clustered box, with all the shorter ones within it.
double operations_in_box(const Settings& settings, bool on_gpu) {
  if (settings.solver == SolverKind::mesh) return on_gpu ? 2.5e4 : 4e4;
  return on_gpu ? 1.3e6 : 5e5;
}

DeviceKind requested_device(const Settings& settings) {
  if (settings.kernel == Kernel::tuned) return settings.device;
  return settings.kernel == Kernel::serial ? DeviceKind::cpu : DeviceKind::gpu;
}

}  // namespace

double step_seconds(const Settings& settings, RunSize size, const CpuInfo& cpu) {
  const auto bodies = static_cast<double>(size.bodies),
             with_mass = static_cast<double>(size.with_mass);
  if (settings.box > 0) {
    return bodies * operations_in_box(settings, false) / core_flops(cpu, true) /
           gain_of_threads(settings, cpu, bodies / 1024);
  }
  const Operations each = operations_for_body(settings, with_mass, false);
  const bool serial = settings.kernel == Kernel::serial;
  const auto flops = [&](bool single) {
    return serial ? clock_of(cpu) * (single ? 2.5 : 2) : core_flops(cpu, single);
  };
  const double on_one_core =
      bodies * ((settings.solver == SolverKind::tree ? 1.5e-7 : 5e-9) +
                each.in_single / flops(true) + each.in_double / flops(false));
  // A thread is worth waking only for some microseconds of work.
  const double tasks = integrator_of(settings).collisional ? bodies / 256 : on_one_core / 1e-5;
  const double gain = gain_of_threads(settings, cpu, serial ? 1 : tasks);
  return evaluations_in_step(settings, with_mass) *
         (5e-8 * static_cast<double>(1 + settings.forces.size()) + on_one_core / gain);
}

double step_seconds(const Settings& settings, RunSize size, const GpuInfo& card) {
  const auto bodies = static_cast<double>(size.bodies),
             with_mass = static_cast<double>(size.with_mass);
  if (settings.box > 0) {
    const double waits = settings.solver == SolverKind::mesh ? 1 : 16;
    return waits * (3.5e-4 + card.round_trip) +
           bodies * operations_in_box(settings, true) / card.peak_single_flops;
  }
  const Operations each = operations_for_body(settings, with_mass, true);
  const double bytes = settings.solver == SolverKind::tree ? 2000 : 200;
  return evaluations_in_step(settings, with_mass) *
         (gpu_latency(settings) + card.round_trip +
          bodies * (bytes / card.bandwidth + each.in_single / card.peak_single_flops +
                    each.in_double / card.peak_double_flops));
}

bool gpu_wins_sweep(const Settings& settings, std::size_t systems, const CpuInfo& cpu,
                    const GpuInfo& card) {
  // Both sides do the same operations, all in double, so these are the seconds for one of them.
  const auto count = static_cast<double>(systems);
  const bool in_registers = sweeps_in_registers(settings);
  // The few steps that leave the registers cost several times all the rest, and a GPU must wait for
  // the system that has the most of them.
  const bool mixes = in_registers && (integrator_of(settings).close_encounters ||
                                      settings.collisions == Collisions::merge);
  const double work = mixes ? 8 : 1;
  const double on_core = in_registers ? work * 1.2 / core_flops(cpu, false) : 1 / clock_of(cpu);
  const double on_cpu = count * on_core / gain_of_threads(settings, cpu, count);
  const double in_lone_thread = (mixes ? 600 : in_registers ? 2.9 : 57) / card.clock_hz;
  const double bytes = in_registers ? 0 : 8;
  const double side_by_side = std::max(count, 64.0 * card.multiprocessors);
  return std::max({in_lone_thread, work * side_by_side / card.peak_double_flops,
                   count * bytes / card.bandwidth}) < on_cpu;
}

bool gpu_wins_trials(std::size_t trials, int planets, int threads) {
  // These are the seconds for a step of all, which on a GPU is never shorter than that of one.
  constexpr double least_on_gpu = 8e-7;
  const auto count = static_cast<double>(trials);
  const double operations = count * planets * (170.0 + 12 * planets);
  const double on_cpu = operations / core_flops(cpu_info(), false) /
                        gain_of_threads({.threads = threads}, cpu_info(), count / 8);
  return on_cpu > least_on_gpu && gpu_survey().usable() &&
         3 * operations / gpu_survey().gpus.front().peak_double_flops < on_cpu;
}

bool gains_from_mixed(Settings settings, RunSize size, const CpuInfo& cpu, const GpuInfo& card) {
  if (card.peak_single_flops < 8 * card.peak_double_flops) return false;
  settings.precision = Precision::float64;
  const double in_double =
      std::min(step_seconds(settings, size, card),
               settings.device == DeviceKind::gpu ? INFINITY : step_seconds(settings, size, cpu));
  settings.precision = Precision::mixed;
  return 3 * step_seconds(settings, size, card) < in_double;
}

DeviceKind resolve_device(const Settings& settings, std::size_t bodies, std::size_t with_mass) {
  const DeviceKind requested = requested_device(settings);
  if (requested == DeviceKind::gpu && !gpu_survey().usable()) {
    const char* key = settings.device == DeviceKind::gpu ? "device" : "kernel";
    throw InputError(fmt::format("--{} {} needs a GPU, but {}", key, setting_text(settings, key),
                                 gpu_survey().why_none));
  }
  if (requested != DeviceKind::automatic) return requested;
  // Where no GPU could gain much, do not wait for the driver to start.
  const double on_cpu = step_seconds(settings, {bodies, with_mass}, cpu_info());
  const bool gpu_wins =
      on_cpu > 5e-6 * integrator_of(settings).evaluations && suits_gpu(settings) &&
      step_seconds(settings, {bodies, with_mass}, gpu_survey().gpus.front()) < on_cpu;
  return gpu_wins ? DeviceKind::gpu : DeviceKind::cpu;
}

double estimated_step_seconds(const Settings& settings, std::size_t bodies, std::size_t with_mass) {
  return resolve_device(settings, bodies, with_mass) == DeviceKind::gpu
             ? step_seconds(settings, {bodies, with_mass}, gpu_survey().gpus.front())
             : step_seconds(settings, {bodies, with_mass}, cpu_info());
}

}  // namespace orrery
