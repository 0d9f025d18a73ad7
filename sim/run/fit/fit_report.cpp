#include "sim/run/fit/fit_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "sim/devices/cores.hpp"
#include "sim/model/dates.hpp"
#include "sim/run/note.hpp"

namespace orrery {
namespace {

constexpr double largest_r_hat = 1.01;

/// To the second digit of the error.
std::string with_error(double value, double error) {
  if (!(error > 0) || !std::isfinite(error)) return fmt::format("{:.9g}", value);
  const auto digits = static_cast<int>(std::floor(std::log10(std::max(std::abs(value), error))) -
                                       std::floor(std::log10(error)));
  return fmt::format("{:.{}g} ± {:.2g}", value, std::clamp(digits + 2, 2, 16), error);
}

std::vector<Warning> doubts_of_best(const fit::Posterior& posterior, const fit::BestFit& best,
                                    bool drawn) {
  std::vector<Warning> doubts;
  const auto count = static_cast<double>(best.model.size());
  if (!best.converged) {
    doubts.push_back({"unconverged",
                      "the search for the best fit did not settle; start from a better guess, or "
                      "free fewer parameters"});
  }
  if (best.undetermined) {
    doubts.push_back(
        {"undetermined", fmt::format("the data do not determine {} apart from the other "
                                     "parameters, so there are no errors or samples; "
                                     "hold it fixed, or give it a --prior",
                                     posterior.parameters()[*best.undetermined].name)});
  }
  if (!(best.step_error <= fit::tolerated_step_error)) {
    doubts.push_back({"step", fmt::format("half the step would move the model by {:.2g} errors; "
                                          "give a smaller --dt, unless the system is chaotic",
                                          best.step_error)});
  }
  for (std::size_t k = 0; k < best.covariance.size && !drawn; ++k) {
    const fit::Parameter& parameter = posterior.parameters()[k];
    if (parameter.prior.kind == fit::Prior::Kind::normal ||
        best.covariance(k, k) * parameter.prior.precision() < 0.5)
      continue;
    doubts.push_back(
        {"unconstrained", fmt::format("only its bounds limit {}, so the errors of the others may "
                                      "be far too small; hold it fixed, or draw --samples",
                                      parameter.name)});
  }
  const fit::Point no_jitter(best.point.size());
  const double excess = posterior.chi_square(no_jitter, best.model) / count;
  if (count > static_cast<double>(best.point.size()) + 5 && excess < 0.003) {
    doubts.push_back(
        {"loose_errors", fmt::format("the model meets the data to {:.2g} of their errors, which is "
                                     "too good to be true; check the errors' unit",
                                     std::sqrt(excess))});
  }
  if (best.chi_square > 2 * count + 5 * std::sqrt(2 * count) || excess > 100) {
    const auto off = [&](std::size_t i) {
      return std::abs(posterior.observations()[i].value - best.model[i]) /
             posterior.observations()[i].error;
    };
    std::size_t worst = 0;
    for (std::size_t i = 0; i < best.model.size(); ++i) worst = off(i) > off(worst) ? i : worst;
    doubts.push_back(
        {"poor_fit",
         fmt::format("the model misses the data by {:.3g} of their errors, and {} by {:.3g}, so "
                     "its own errors mean little; "
                     "try a better guess at the periods and phases, another planet, --free jitter "
                     "or --student 4",
                     std::sqrt(excess), posterior.observations()[worst].place, off(worst))});
  }
  return doubts;
}

void add_draws(const fit::Point& sorted, const fit::Mixing& mixing, Report::Value& entry) {
  const auto count = static_cast<double>(sorted.size());
  const double mean = std::accumulate(sorted.begin(), sorted.end(), 0.0) / count;
  double squares = 0;
  for (const double draw : sorted) squares += (draw - mean) * (draw - mean);
  const auto quantile = [&](double share) {
    return sorted[static_cast<std::size_t>(share * count)];
  };
  entry["value"] = mean;
  entry["error"] = std::sqrt(squares / (count - 1));
  entry["median"] = quantile(0.5);
  entry["interval"] = {quantile(0.1587), quantile(0.8413)};
  entry["effective_samples"] = mixing.effective_samples;
  entry["r_hat"] = mixing.r_hat;
}

}  // namespace

std::vector<fit::Mixing> mixings_of(const fit::Chains& chains, int threads) {
  std::vector<fit::Mixing> mixings(chains.mean.size());
  in_parallel(mixings.size(), threads, 1,
              [&](std::size_t k) { mixings[k] = fit::mixing_of(chains.draws_of(k)); });
  return mixings;
}

fit::Mixing worst_of(const std::vector<fit::Mixing>& mixings) {
  fit::Mixing worst = mixings.front();
  for (const fit::Mixing& one : mixings) {
    if (std::isnan(one.effective_samples + one.r_hat)) return {NAN, NAN};
    worst = {std::min(worst.effective_samples, one.effective_samples),
             std::max(worst.r_hat, one.r_hat)};
  }
  return worst;
}

bool has_converged(const fit::Mixing& worst, std::int64_t wanted) {
  return worst.effective_samples >= static_cast<double>(wanted) && worst.r_hat <= largest_r_hat;
}

Report fit_report(const fit::Posterior& posterior, const fit::BestFit& best,
                  const std::optional<fit::Chains>& chains, std::optional<std::int64_t> wanted) {
  Report report;
  const bool drawn = chains && chains->kept() > 0;
  std::vector<Warning> doubts = doubts_of_best(posterior, best, drawn);
  const std::vector<fit::Parameter>& parameters = posterior.parameters();
  report.field("observations", best.model.size());
  report.field("chi_square", best.chi_square);
  report.field("log_posterior", best.log_posterior);
  report.field("iterations", best.iterations);
  report.field("dt", posterior.predictor().dt());
  report.line("Chi-square", fmt::format("{:.2f}, of {} and {}", best.chi_square,
                                        counted(std::ssize(best.model), "observation"),
                                        counted(std::ssize(parameters), "parameter")));
  const std::vector<fit::Mixing> mixings =
      drawn ? mixings_of(*chains, posterior.predictor().threads()) : std::vector<fit::Mixing>{};
  const fit::Mixing worst = drawn ? worst_of(mixings) : fit::Mixing{NAN, NAN};
  const bool converged = wanted ? has_converged(worst, *wanted) : best.converged;
  if (drawn) {
    report.field("chains", chains->points.size());
    report.field("draws", chains->iteration - chains->warm_up());
    report.field("effective_samples", worst.effective_samples);
    report.field("r_hat", worst.r_hat);
    report.line(
        "Posterior",
        fmt::format("at least {:.0f} effective samples from {} chains; R-hat at most {:.3f}",
                    worst.effective_samples, chains->points.size(), worst.r_hat));
  }
  if (drawn && !converged) {
    doubts.push_back(
        {"unmixed", fmt::format("the chains have not converged: they need {} effective samples and "
                                "an R-hat of at most {}. Go on with "
                                "more --draws, narrow the priors, or fit e_cos_w and e_sin_w in "
                                "place of an eccentricity and its angle",
                                wanted.value_or(0), largest_r_hat)});
  }
  report.field("converged", converged);

  const std::optional<Calendar> calendar = calendar_of(posterior.scene());
  Report::Value entries = Report::Value::object(), covariance = Report::Value::array();
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    const fit::Parameter& parameter = parameters[k];
    Report::Value entry = {{"value", best.point[k]},
                           {"error", best.undetermined ? NAN : std::sqrt(best.covariance(k, k))},
                           {"best", best.point[k]},
                           {"unit", parameter.unit}};
    if (drawn) add_draws(fit::pooled(chains->draws_of(k)), mixings[k], entry);
    const double value = entry["value"], error = entry["error"];
    std::string text = with_error(value, error) + " " + parameter.unit;
    if (calendar && parameter.key.is_moment()) {
      entry["julian_date"] = calendar->julian_date(value);
      text += fmt::format(" (JD {:.6f})", calendar->julian_date(value));
    }
    if (!drawn && (value == parameter.prior.low || value == parameter.prior.high))
      text += " (at its bound)";
    report.line(parameter.name + " ", text);
    entries[parameter.name] = std::move(entry);
    if (best.undetermined) continue;
    const double* row = &best.covariance.values[k * parameters.size()];
    covariance.push_back(fit::Point(row, row + parameters.size()));
  }
  report.field("parameters", std::move(entries));
  report.field("covariance", best.undetermined ? Report::Value() : std::move(covariance));
  report.field("warnings", warning_fields({.warnings = doubts}));
  for (const Warning& doubt : doubts) print_warning(doubt);
  return report;
}

}  // namespace orrery
