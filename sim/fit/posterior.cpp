#include "sim/fit/posterior.hpp"

#include <algorithm>
#include <future>
#include <numbers>
#include <utility>

#include "sim/base/error.hpp"
#include "sim/devices/cores.hpp"

namespace orrery::fit {
namespace {

/// Small beside the change that would alter an orbit, and large beside the rounding.
double nudge_for(const Parameter& parameter, double value, const State& state, double period) {
  const SweepKey& key = parameter.key;
  const std::size_t star = heaviest_body(state);
  const std::size_t planet = key.owner != star ? key.owner : star == 0 ? 1 : 0;
  const double scale =
      key.kind == SweepKey::Kind::mass       ? std::max(value, 0.1 * state.mass[star])
      : key.kind == SweepKey::Kind::position ? norm(state.position[planet] - state.position[star])
      : key.kind == SweepKey::Kind::velocity ? norm(state.velocity[planet] - state.velocity[star])
      : key.is_moment()                      ? period / 6
      : key.angle                            ? 60
      : key.dimension == dimension::none     ? 1
                                             : value;
  return 1e-5 * scale;
}

}  // namespace

Posterior::Posterior(Guess guess, Predictor predictor, std::vector<Parameter> parameters,
                     std::vector<std::string> instruments, double freedom)
    : guess_(std::move(guess)),
      predictor_(std::move(predictor)),
      parameters_(std::move(parameters)),
      instruments_(std::move(instruments)),
      corrections_(observations().size()),
      offsets_(instruments_.size()),
      jitters_(instruments_.size()),
      freedom_(freedom),
      log_normalisation_(std::isinf(freedom)
                             ? -std::log(2 * std::numbers::pi) / 2
                             : std::lgamma((freedom + 1) / 2) - std::lgamma(freedom / 2) -
                                   std::log(freedom * std::numbers::pi) / 2) {
  for (std::size_t k = 0; k < parameters_.size(); ++k) {
    const Parameter& one = parameters_[k];
    if (one.kind == Parameter::Kind::body) {
      ++of_bodies_;
    } else {
      (one.kind == Parameter::Kind::offset ? offsets_ : jitters_).at(one.key.owner) = k;
    }
  }
}

void Posterior::set_dt(double dt) {
  predictor_.set_dt(dt);
  std::ranges::fill(corrections_, 0);
}

void Posterior::correct_steps_at(const Point& point, const StopFlag& stop) {
  const auto model_with = [&, dt = predictor_.dt()](double share) {
    set_dt(share * dt);
    return models({&point, 1}, stop).front();
  };
  const Point quarter = model_with(0.25), half = model_with(0.5), whole = model_with(1);
  for (std::size_t i = 0; i < whole.size(); ++i) {
    const double correction = quarter[i] - whole[i] + (quarter[i] - half[i]) / 3;
    // More than that is no small error of the steps, but chaos or a lost transit.
    if (std::abs(correction) < observations()[i].error) corrections_[i] = correction;
  }
}

Point Posterior::start() const {
  Point point;
  for (const Parameter& one : parameters_) point.push_back(one.start);
  return point;
}

std::optional<State> Posterior::state_at(const Point& point) const {
  std::vector<KeyChange> changes = key_changes(guess_.stated);
  for (std::size_t k = 0; k < of_bodies_; ++k) {
    if (!std::isfinite(point[k])) return std::nullopt;
    changes.push_back({&parameters_[k].key, point[k]});
  }
  State state = scene().state;
  try {
    guess_.editor.edit(scene(), changes, state, scene().settings.G);
  } catch (const InputError&) {
    return std::nullopt;
  }
  return state;
}

std::string Posterior::owner_of(const Observation& observation) const {
  return observation.transit ? body_label(scene().state, observation.owner)
                             : instruments_[observation.owner];
}

double Posterior::error_at(const Point& point, const Observation& observation) const {
  const auto jitter = observation.transit ? std::nullopt : jitters_[observation.owner];
  return jitter ? std::hypot(observation.error, point[*jitter]) : observation.error;
}

double Posterior::offset_at(const Point& point, const Observation& observation) const {
  const auto offset = observation.transit ? std::nullopt : offsets_[observation.owner];
  return offset ? point[*offset] : 0;
}

double Posterior::chi_square(const Point& point, const Point& model) const {
  double sum = 0;
  for (std::size_t i = 0; i < model.size(); ++i)
    sum += std::pow((observations()[i].value - model[i]) / error_at(point, observations()[i]), 2);
  return sum;
}

double Posterior::log_prior(const Point& point) const {
  double sum = 0;
  for (std::size_t k = 0; k < point.size(); ++k) sum += parameters_[k].prior.log_density(point[k]);
  return sum;
}

double Posterior::log_likelihood(const Point& point, const Point& model, double reach) const {
  double sum = 0;
  for (std::size_t i = 0; i < model.size(); ++i) {
    const Observation& one = observations()[i];
    if (std::abs(one.time - predictor_.start()) > reach) continue;
    const double error = error_at(point, one), z = (one.value - model[i]) / error;
    sum += log_normalisation_ - std::log(error) -
           (std::isinf(freedom_) ? z * z : (freedom_ + 1) * std::log1p(z * z / freedom_)) / 2;
  }
  return std::isnan(sum) ? -HUGE_VAL : sum;
}

void Posterior::each_model(std::span<const Point> points, const StopFlag& stop,
                           const std::function<void(std::size_t, Point)>& use) const {
  const std::size_t count = observations().size();
  // Parts bound the memory of the results, and the host works on some while a GPU steps another.
  const std::size_t size = std::clamp<std::size_t>((1U << 24U) / count / 64 * 64, 64, 8192);
  constexpr std::size_t grain = 16;
  struct Part {
    std::vector<std::size_t> owners;
    std::future<Predictor::Results> results;
  };
  const auto start = [&](std::size_t first) {
    std::vector<Trial> trials(std::min(size, points.size() - first));
    in_parallel(trials.size(), predictor_.threads(), grain, [&](std::size_t k) {
      const Point& point = points[first + k];
      const auto state = std::isfinite(log_prior(point)) ? state_at(point) : std::nullopt;
      if (state) trials[k] = predictor_.trial_of(*state);
    });
    Part part;
    for (std::size_t k = 0; k < trials.size(); ++k) {
      if (!trials[k].empty()) part.owners.push_back(first + k);
    }
    std::erase_if(trials, [](const Trial& trial) { return trial.empty(); });
    const bool beside = points.size() > size &&
                        trials_take_gpu(trials.size(), static_cast<int>(scene().state.size()) - 1,
                                        scene().settings.device, predictor_.threads());
    part.results =
        std::async(beside ? std::launch::async : std::launch::deferred,
                   [&, own = std::move(trials)] { return predictor_.predict(own, false, stop); });
    return part;
  };
  const auto finish = [&](Part part) {
    const Predictor::Results predicted = part.results.get();
    in_parallel(part.owners.size(), predictor_.threads(), grain, [&](std::size_t k) {
      Point model(count);
      for (std::size_t i = 0; i < count; ++i)
        model[i] = predicted(k, i).value + corrections_[i] +
                   offset_at(points[part.owners[k]], observations()[i]);
      use(part.owners[k], std::move(model));
    });
  };
  if (points.empty()) return;
  Part running = start(0);
  for (std::size_t first = size; first < points.size(); first += size)
    finish(std::exchange(running, start(first)));
  finish(std::move(running));
}

std::vector<Point> Posterior::models(std::span<const Point> points, const StopFlag& stop) const {
  std::vector<Point> found(points.size(), Point(observations().size(), NAN));
  each_model(points, stop, [&](std::size_t k, Point model) { found[k] = std::move(model); });
  return found;
}

Point Posterior::logarithms(std::span<const Point> points, const StopFlag& stop,
                            double reach) const {
  Point found(points.size(), -HUGE_VAL);
  each_model(points, stop, [&](std::size_t k, const Point& model) {
    found[k] = log_prior(points[k]) + log_likelihood(points[k], model, reach);
  });
  return found;
}

/// Only the placing of the bodies is differenced. Dual numbers carry its slopes through the run.
std::optional<Trial> Posterior::trial_along(const Point& point, const State& state,
                                            std::size_t k) const {
  const double nudge = nudge_for(parameters_[k], point[k], state, predictor_.shortest_period());
  Point low = point, high = point;
  low[k] -= nudge;
  high[k] += nudge;
  const std::optional<State> below = state_at(low), above = state_at(high);
  if (!below && !above) return std::nullopt;
  return predictor_.trial_of(state, below ? *below : state, above ? *above : state,
                             (above ? high : point)[k] - (below ? low : point)[k]);
}

Expansion Posterior::expand(const Point& point, const StopFlag& stop, double reach) const {
  const std::size_t size = point.size(), count = observations().size();
  Expansion failed{-HUGE_VAL, Point(size, NAN), {size}, {size}};
  const std::optional<State> state =
      std::isfinite(log_prior(point)) ? state_at(point) : std::nullopt;
  if (!state) return failed;
  std::vector<Trial> trials;
  for (std::size_t k = 0; k < of_bodies_; ++k) {
    std::optional<Trial> trial = trial_along(point, *state, k);
    if (!trial) return failed;
    trials.push_back(std::move(*trial));
  }
  if (trials.empty()) trials.push_back(predictor_.trial_of(*state));
  const Predictor::Results predicted = predictor_.predict(trials, true, stop);

  Expansion result{0, Point(size), {size}, {size}};
  const bool gaussian = std::isinf(freedom_);
  Point model(count), of_variance(size), slack(size);
  for (std::size_t i = 0; i < count; ++i) {
    const Observation& one = observations()[i];
    model[i] = predicted(0, i).value + corrections_[i] + offset_at(point, one);
    if (std::abs(one.time - predictor_.start()) > reach) continue;
    const double error = error_at(point, one), z = (one.value - model[i]) / error;
    const double weight = gaussian ? 1 : (freedom_ + 1) / (freedom_ + z * z);
    Point slopes(size);
    for (std::size_t k = 0; k < of_bodies_; ++k) slopes[k] = predicted(k, i).slope / error;
    if (const auto offset = one.transit ? std::nullopt : offsets_[one.owner])
      slopes[*offset] = 1 / error;
    for (std::size_t k = 0; k < size; ++k) result.gradient[k] += weight * z * slopes[k];
    result.curvature.add_square(slopes, weight);
    result.information.add_square(slopes, efficiency());
    if (const auto jitter = one.transit ? std::nullopt : jitters_[one.owner]) {
      slack[*jitter] += (1 - weight * z * z) / (error * error);
      of_variance[*jitter] += 2 * std::pow(point[*jitter] / (error * error), 2);
    }
  }
  for (std::size_t k = 0; k < size; ++k) {
    const Prior& prior = parameters_[k].prior;
    result.gradient[k] += prior.slope(point[k]) - slack[k] * point[k];
    // At a jitter of 0 Fisher's information vanishes, and the true curvature is the slack.
    const double own = prior.precision() + of_variance[k] + std::max(slack[k], 0.0);
    result.curvature(k, k) += own;
    result.information(k, k) += own;
  }
  result.value = log_prior(point) + log_likelihood(point, model, reach);
  return std::isfinite(result.value) ? result : failed;
}

}  // namespace orrery::fit
