#include "sim/ensembles/results.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/devices/hardware.hpp"
#include "sim/ensembles/scattering.hpp"

namespace orrery {

std::vector<std::size_t> indices_of(std::size_t member, std::span<const SweepAxis> axes) {
  std::vector<std::size_t> indices(axes.size());
  for (std::size_t k = axes.size(); k-- > 0; member /= axes[k].size)
    indices[k] = member % axes[k].size;
  return indices;
}

std::size_t SweepResults::count(Fate which) const {
  return std::ranges::count(fate, static_cast<std::uint8_t>(which));
}

std::size_t SweepResults::with_mergers() const {
  const std::size_t bodies = names.size();
  const auto has_merger = [&](std::size_t first) {
    for (std::size_t i = first; i < first + bodies; ++i) {
      for (std::size_t j = first; mass[i] > 0 && j < first + bodies; ++j) {
        if (mass[j] == 0 && position[j] == position[i]) return true;
      }
    }
    return false;
  };
  std::size_t found = 0;
  for (std::size_t first = 0; first < mass.size(); first += bodies)
    found += has_merger(first) ? 1 : 0;
  return found;
}

void SweepResults::allocate(bool with_megno) {
  double wanted = 1;
  for (const SweepAxis& axis : axes) wanted *= static_cast<double>(axis.size);
  const double each = 64 + 56 * static_cast<double>(names.size());
  const double most = static_cast<double>(host_memory()) / 2 / each;
  if (wanted > most) {
    throw OutOfMemory(fmt::format(
        "the results of {:.3g} systems need {} of memory; at most {} would fit on this machine",
        wanted, format_bytes(wanted * each), with_commas(static_cast<std::int64_t>(most))));
  }
  const auto members = static_cast<std::size_t>(wanted);
  fate.assign(members, static_cast<std::uint8_t>(Fate::waiting));
  doubts.assign(members, 0);
  steps.assign(members, 0);
  body = other = std::vector<std::int32_t>(members, -1);
  survival_time = energy_error = std::vector<double>(members, NAN);
  megno.assign(with_megno ? members : 0, NAN);
  mass.assign(members * names.size(), NAN);
  position = velocity = std::vector<Vec3>(mass.size(), {NAN, NAN, NAN});
}

void SweepResults::record(const Outcome& outcome) {
  const std::size_t k = outcome.member;
  fate[k] = static_cast<std::uint8_t>(outcome.fate);
  doubts[k] = outcome.doubts;
  steps[k] = outcome.steps;
  body[k] = outcome.body;
  other[k] = outcome.other;
  survival_time[k] = outcome.survival_time;
  energy_error[k] = outcome.energy_error;
  if (!megno.empty()) megno[k] = outcome.megno;
  std::ranges::copy(outcome.last.mass, &mass[k * names.size()]);
  std::ranges::copy(outcome.last.position, &position[k * names.size()]);
  std::ranges::copy(outcome.last.velocity, &velocity[k * names.size()]);
  if (first_fault.empty() && outcome.fate == Fate::invalid)
    first_fault = fmt::format("at {}, {}", describe(k), outcome.fault);
}

std::string SweepResults::describe(std::size_t member) const {
  const std::vector<std::size_t> indices = indices_of(member, axes);
  std::vector<std::string> parts;
  for (std::size_t k = 0; k < axes.size(); ++k) {
    const SweepAxis& axis = axes[k];
    if (!axis.is_grid()) {
      parts.push_back(fmt::format("{} {}", axis.name, indices[k]));
      continue;
    }
    const SweepAxis::Column& column = axis.columns.front();
    parts.push_back(fmt::format("{} = {:.5g}{}{}", axis.name, column.values[indices[k]],
                                column.unit.empty() ? "" : " ", column.unit));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::vector<Warning> SweepResults::warnings() const {
  std::vector<Warning> found;
  const auto warn = [&](const char* kind, const auto& applies, const std::string& fault) {
    std::size_t affected = 0, first = 0;
    for (std::size_t k = size(); k-- > 0;) {
      if (!applies(k)) continue;
      ++affected;
      first = k;
    }
    if (affected == 0) return;
    found.push_back({kind, fmt::format("In {} of {} systems, first at {}, {}.",
                                       with_commas(static_cast<std::int64_t>(affected)),
                                       with_commas(static_cast<std::int64_t>(size())),
                                       describe(first), fault)});
  };
  const auto is = [&](std::size_t k, Fate which) { return static_cast<Fate>(fate[k]) == which; };

  const auto ran = [&](std::size_t k) {
    return !is(k, Fate::waiting) && !is(k, Fate::failed) && !is(k, Fate::invalid);
  };
  const auto doubted = [&](Doubt doubt) {
    return [&, doubt](std::size_t k) { return ran(k) && (doubts[k] & doubt) != 0; };
  };
  const std::string adaptive = std::string(reference_integrator);
  if (const std::size_t invalid = count(Fate::invalid); invalid > 0) {
    found.push_back(
        {"invalid", fmt::format("{} of {} systems could not start: {}.",
                                with_commas(static_cast<std::int64_t>(invalid)),
                                with_commas(static_cast<std::int64_t>(size())), first_fault)});
  }
  warn(
      "failed", [&](std::size_t k) { return is(k, Fate::failed); },
      "a step had no finite result, as when two bodies meet; give --stop-on encounter=D");
  warn("step", doubted(long_step),
       "the step is too long for an orbit; give a smaller --dt, or --integrator " + adaptive);
  warn("crossing", doubted(crossing_orbits),
       fmt::format("orbits cross, and {} does not follow close passes; give --stop-on encounter=D, "
                   "or --integrator {}",
                   settings.integrator, adaptive));

  warn(
      "energy",
      [&](std::size_t k) {
        return ran(k) && energy_counts(static_cast<Fate>(fate[k]), settings) &&
               !(energy_error[k] < 0.01);
      },
      "the energy changed by 1% or more; give a smaller --dt, or --integrator " + adaptive);
  warn(
      "undecided", [&](std::size_t k) { return intruder && is(k, Fate::survived); },
      "the run ended before the scattering did; give a later --until, or none");
  const std::vector<CrossSections> areas = cross_sections(*this);
  if (std::ranges::any_of(areas, &CrossSections::cut_short)) {
    found.push_back({"cross_section",
                     "The widest impact parameter still gives more than fly-bys, so the "
                     "cross-sections are too small; go further out."});
  }
  if (std::ranges::any_of(areas, &CrossSections::coarse)) {
    found.push_back({"cross_section",
                     "Only the first few impact parameters give more than fly-bys, so the "
                     "cross-sections are rough; space them more closely."});
  }
  return found;
}

}  // namespace orrery
