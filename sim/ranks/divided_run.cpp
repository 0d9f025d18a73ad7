#include "sim/ranks/divided_run.hpp"

#include <utility>

#include "sim/model/capabilities.hpp"
#include "sim/model/memory.hpp"
#include "sim/ranks/divided_engine.hpp"
#include "sim/ranks/domain_service.hpp"

namespace orrery {
namespace {

bool divides_bodies(const Settings& settings) {
  return divides_space(settings) || integrator_of(settings).divides_test_particles;
}

std::unique_ptr<Simulation> divide(Ranks& ranks, const Settings& given, State state) {
  const int count = runs_on_one_rank(given, state, ranks.count()) ? 1 : ranks.count();
  require_capable(given, {.bodies = &state, .ranks = count});
  const Settings settings = checked_for_run(given, state);
  require_room(static_cast<std::int64_t>(state.size()),
               host_bytes_per_body(settings, divides_bodies(settings) ? count : 1));
  // The controller may change the integrator, so each engine is divided in its own way.
  return make_stepper(settings, std::move(state),
                      [&ranks](const Settings& its, const State& start) {
                        if (runs_on_one_rank(its, start, ranks.count()))
                          return make_engine(its, start);
                        if (divides_bodies(its)) return make_divided_engine(ranks, its, start);
                        return make_backend(its)->engine_sharing_sum(ranks, start);
                      });
}

}  // namespace

bool runs_on_one_rank(const Settings& settings, const State& state, int ranks) {
  const IntegratorRow& row = integrator_of(settings);
  if (!row.takes(Feature::ranks)) return settings.control.integrator;
  return row.divides_test_particles &&
         std::cmp_less(state.size() - state.gone() - state.with_mass(), ranks);
}

SimulationMaker simulations_over(Ranks* ranks) {
  if (ranks == nullptr) return make_simulation;
  return [ranks](const Settings& settings, State state) {
    return divide(*ranks, settings, std::move(state));
  };
}

std::map<ServiceKind, ServiceMaker> run_services() {
  return {{ServiceKind::direct_sum,
           [](Ranks& ranks, Message& given) {
             return make_backend(take_settings(given))->part_of_sum(ranks);
           }},
          {ServiceKind::domain, [](Ranks& ranks, Message& share) {
             return std::make_unique<DomainService>(ranks, share);
           }}};
}

}  // namespace orrery
