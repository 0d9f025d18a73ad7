#include "sim/run/fit/fit_job.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/devices/hardware.hpp"
#include "sim/io/conversion.hpp"
#include "sim/io/reading.hpp"
#include "sim/run/fit/fit_report.hpp"
#include "sim/run/note.hpp"
#include "sim/run/observe/columns.hpp"
#include "sim/run/progress.hpp"
#include "sim/run/shared_options.hpp"

namespace orrery {
namespace {

constexpr Range samples_range{1, 200'000}, chains_range{4, 65'536}, draws_range{8, 1e9};
constexpr double most_stored_numbers = 2.5e8, seconds_between_saves = 10;

/// These may be given anew with --resume, as none of them changes the posterior.
constexpr std::string_view resume_takes =
    " --resume --samples --draws --device --threads --plot --final --force --json ";

std::vector<std::string> listed_in(const Arguments& arguments, const std::string& flag) {
  std::vector<std::string> items;
  for (const std::string& list : arguments.all(flag)) {
    for (const std::string_view item : pieces(list, ',')) items.emplace_back(item);
  }
  return items;
}

std::optional<fit::Restart> restart_from(const Arguments& given) {
  const auto path = given.text("--resume");
  if (!path) return std::nullopt;
  for (const Option& option : fit_options()) {
    if (given.has(option.name) && !lists(resume_takes, option.name))
      throw InputError(
          fmt::format("--resume goes on with its file's own fit, so it takes no {}", option.name));
  }
  return fit::read_restart(*path);
}

Arguments with_stored(Arguments arguments, const std::optional<fit::Restart>& restart) {
  if (!restart) return arguments;
  std::map<std::string, std::vector<std::string>> stored;
  for (std::size_t k = 0; k < restart->flags.size(); ++k)
    stored[restart->flags[k]].push_back(restart->values[k]);
  for (const auto& [flag, values] : stored) {
    if (!arguments.has(flag)) arguments = arguments.with(flag, values);
  }
  return arguments;
}

/// Unlike elsewhere, the planets of a table keep their periods and shapes when a mass changes.
fit::Guess guess_from(const Source& source, const StopFlag& stop) {
  Source plain = source;
  std::erase_if(plain.parameters, [](const auto& one) { return names_body(one.first); });
  fit::Guess guess{load_and_report(plain, stop)};
  Scene& scene = guess.scene;
  scene.notes.clear();
  fit::require_planets(scene);
  guess.editor = {source, scene};
  guess.editor.hold_elements(scene);
  guess.stated = body_changes("--set", source.parameters, scene);
  State changed = scene.state;
  naming("--set",
         [&] { guess.editor.edit(scene, key_changes(guess.stated), changed, scene.settings.G); });
  scene.state = std::move(changed);
  scene.state.integrator_memory = {};
  return guess;
}

/// R-hat needs about 100 effective samples of each chain, so more chains would only prolong a run.
std::int64_t usual_chains(const Settings& settings, std::int64_t samples) {
  constexpr std::int64_t lanes = 8;
  if (settings.device == DeviceKind::gpu) return 128;
  return lanes * std::max<std::int64_t>(2, std::min<std::int64_t>(threads_to_use(settings.threads),
                                                                  samples / (100 * lanes)));
}

/// The places of e cos ω and e sin ω, for each body that has both free and no Gaussian on either.
std::vector<std::pair<std::size_t, std::size_t>> eccentricity_vectors(
    const std::vector<fit::Parameter>& all) {
  const auto is = [&](std::size_t k, OrbitElement element) {
    return all[k].key.kind == SweepKey::Kind::element && all[k].key.element() == element &&
           all[k].prior.kind == fit::Prior::Kind::flat;
  };
  std::vector<std::pair<std::size_t, std::size_t>> found;
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (std::size_t j = 0; j < all.size(); ++j) {
      if (is(i, OrbitElement::e_cos_w) && is(j, OrbitElement::e_sin_w) &&
          all[i].key.owner == all[j].key.owner)
        found.emplace_back(i, j);
    }
  }
  return found;
}

/// An angle has the same posterior every turn, and chains would wander over all of them. A prior
/// that is flat in e cos ω and e sin ω would favour eccentric orbits (Ford 2006), so it is made
/// flat in e. That has a pole at e = 0, which is why the best fit does without it.
fit::Density density_near(const fit::Posterior& posterior, const fit::Point& best,
                          const StopFlag& stop) {
  return [&](std::span<const fit::Point> points) {
    constexpr double roundest = 1e-5;
    fit::Point values = posterior.logarithms(points, stop);
    for (const auto& [cosine, sine] : eccentricity_vectors(posterior.parameters())) {
      for (std::size_t i = 0; i < points.size(); ++i)
        values[i] -= std::log(std::fmax(std::hypot(points[i][cosine], points[i][sine]), roundest));
    }
    for (std::size_t k = 0; k < best.size(); ++k) {
      const fit::Parameter& parameter = posterior.parameters()[k];
      if (!parameter.key.angle || std::isfinite(parameter.prior.low)) continue;
      for (std::size_t i = 0; i < points.size(); ++i) {
        if (std::abs(points[i][k] - best[k]) > 180) values[i] = -HUGE_VAL;
      }
    }
    return values;
  };
}

}  // namespace

std::vector<Option> posterior_options() {
  std::vector<Option> options = with_source_options(
      {{.name = "--transits",
        .value = "FILE",
        .help = "A table with the columns body, time and error, and maybe number.",
        .repeatable = true},
       {.name = "--velocities",
        .value = "FILE",
        .help = "A table with the columns time, velocity and error, and maybe instrument.",
        .repeatable = true},
       {.name = "--free",
        .value = "KEY,...",
        .help =
            "What to fit, as in b.period,*.mass,jitter; * stands for every planet or instrument.",
        .repeatable = true},
       {.name = "--prior",
        .value = "KEY=FORM",
        .help = "LO:HI for bounds, log:LO:HI, or normal:MEAN:SD.",
        .repeatable = true},
       {"--student", "NU",
        "Errors follow Student's t with so many degrees of freedom, and not a Gaussian."},
       {"--error-scale", "X", "Multiplies every error of the tables."},
       {"--time-offset", "X", "Added to the tables' times, as 2450000 is to BJD - 2450000."},
       {"--observer", "X,Y,Z", "The direction of the observer; by default +z."}},
      false);
  // A fit has its own method.
  std::erase_if(options, [](const Option& option) {
    const std::string key = option.name.substr(2);
    return is_setting(key) &&
           !lists(" units G with softening dt device threads seed columns ", key);
  });
  return options;
}

std::vector<Option> fit_options(const std::vector<Option>& drawing) {
  std::vector<Option> options = posterior_options();
  std::vector<Option> own{
      {"--samples", "N",
       "Draw from the posterior until each parameter has so many effective samples."},
      {"--chains", "K", "So many at once; by default 16, or more where they keep more cores busy."},
      {"--draws", "N", "Give up after so many in each chain; 100,000 unless given."},
      {"--output", "FILE.h5", "Write the fit and its draws there, for ArviZ and for --resume."},
      {"--final", "FILE.toml", "Write the best system as a scene."},
      {"--resume", "FILE.h5", "Go on sampling where that file ends."},
      force_option(),
      json_option()};
  own.insert(own.end() - 2, drawing.begin(), drawing.end());
  options.insert(std::ranges::find(options, "--observer", &Option::name) + 1, own.begin(),
                 own.end());
  return options;
}

fit::Posterior posterior_from(const Arguments& arguments, const StopFlag& stop) {
  if (!arguments.has("SOURCE"))
    throw InputError("a fit needs a SOURCE, with a first guess at the planets");
  if (!arguments.has("--transits") && !arguments.has("--velocities"))
    throw InputError("a fit needs --transits, --velocities or both");
  const double freedom = arguments.number("--student", {0.1, 1e6}).value_or(HUGE_VAL);
  Source source = source_from(arguments.with("--seed", {}));
  source.horizon = {Horizon::Kind::unknown};
  fit::Guess guess = guess_from(source, stop);
  const Scene& scene = guess.scene;
  if (scene.settings.device == DeviceKind::gpu && !gpu_survey().usable())
    throw InputError("--device gpu: " + gpu_survey().why_none);
  fit::Observations observations =
      fit::read_observations({arguments.all("--transits"), arguments.all("--velocities"),
                              arguments.number("--time-offset")},
                             scene);
  const double error_scale = arguments.number("--error-scale", {1e-6, 1e6}).value_or(1);
  for (fit::Observation& one : observations.all) one.error *= error_scale;
  for (const std::string& note : observations.notes) print_note(note);
  fit::Predictor predictor(scene, observations.all, observer_direction(arguments));
  if (arguments.has("--dt")) predictor.set_dt(scene.settings.dt);

  std::vector<fit::Parameter> parameters = fit::parameters_for(
      {listed_in(arguments, "--free"), listed_in(arguments, "--prior")}, guess, observations);
  if (parameters.empty()) throw InputError("say what to fit, as in --free '*.mass,*.period'");
  return {std::move(guess), std::move(predictor), std::move(parameters), observations.instruments,
          freedom};
}

FitJob::FitJob(const Arguments& given, const StopFlag& stop)
    : restart_(restart_from(given)),
      arguments_(with_stored(given, restart_)),
      posterior_(posterior_from(arguments_, stop)),
      output_(given.text(restart_ ? "--resume" : "--output")),
      saved_(restart_.has_value()) {
  if (!arguments_.integer("--samples", samples_range)) {
    for (const char* flag : {"--chains", "--draws"}) {
      if (given.has(flag)) throw InputError(fmt::format("{} is for --samples", flag));
    }
  }
  arguments_.integer("--chains", chains_range);
  arguments_.integer("--draws", draws_range);
  arguments_.integer("--seed", {0, 1e15});
  for (const char* flag : {"--output", "--final"}) {
    if (const auto path = given.text(flag))
      protect_inputs(arguments_, {"SOURCE", "--transits", "--velocities", "--add", "--resume"},
                     *path);
  }
  if (const auto path = given.text("--final")) {
    if (!has_extension(*path, ".toml"))
      throw InputError("--final writes a scene, and must end in .toml");
    if (path == output_) throw InputError("--final and --output must be two files");
    check_output(*path, given.has("--force"));
  }
  if (output_) claim_ = OutputClaim(*output_, restart_ || given.has("--force"));
}

Report FitJob::run(const StopFlag& stop) {
  const Stopwatch clock;
  find_best(stop);
  if (const auto path = arguments_.text("--final")) {
    Scene scene = posterior_.scene();
    scene.state = posterior_.state_at(best_.point).value();
    // The guess's own method, if it has one, was not chosen to keep time.
    scene.settings.dt = posterior_.predictor().dt();
    apply_settings(scene,
                   {{"integrator", std::string(reference_integrator)}, {"precision", "double"}});
    save_scene(scene, *path, arguments_.has("--force"));
  }
  const std::optional<std::int64_t> wanted = arguments_.integer("--samples");
  if (wanted && !best_.undetermined) sample(*wanted, stop);
  save();
  Report report = fit_report(posterior_, best_, chains_, wanted);
  report.field("seconds", clock.seconds());
  return report;
}

void FitJob::find_best(const StopFlag& stop) {
  if (!restart_) {
    Progress progress;
    const auto show = [&](int iteration) {
      if (progress.due()) show_status_line(fmt::format("Least squares: iteration {}", iteration));
    };
    best_ = fit::best_fit(posterior_, !arguments_.has("--dt"), show, stop);
    return show_status_line("");
  }
  posterior_.set_dt(restart_->dt);
  const bool same_keys = restart_->best.size() == posterior_.parameters().size();
  const double step_error =
      same_keys ? fit::check_step(posterior_, restart_->best, !arguments_.has("--dt"), stop) : 0;
  if (same_keys) best_ = fit::fit_at(posterior_, restart_->best, stop);
  if (!same_keys || !(std::abs(best_.log_posterior - restart_->log_posterior) < 1e-4)) {
    throw InputError(
        fmt::format("the scene or the observations have changed since {} was written; restore "
                    "them, or fit afresh",
                    output_.value_or("")));
  }
  best_.iterations = restart_->iterations;
  best_.converged = restart_->converged;
  best_.step_error = step_error;
  chains_ = std::move(restart_->chains);
}

void FitJob::sample(std::int64_t wanted, const StopFlag& stop) {
  const fit::Density density = density_near(posterior_, best_.point, stop);
  const std::int64_t count = chains_
                                 ? std::ssize(chains_->points)
                                 : arguments_.integer("--chains")
                                       .value_or(usual_chains(posterior_.scene().settings, wanted));
  // R-hat needs some hundreds of draws in each chain, however many chains there are.
  const std::int64_t most_kept = std::max<std::int64_t>({1000, 32'000 / count, 6 * wanted / count});
  const auto numbers =
      static_cast<double>(count * most_kept) * static_cast<double>(best_.point.size());
  if (numbers > most_stored_numbers) {
    throw InputError(fmt::format(
        "those draws would take {}, and the limit is {}; ask for fewer --chains or --samples",
        format_bytes(8 * numbers), format_bytes(8 * most_stored_numbers)));
  }
  if (!chains_) {
    chains_ =
        fit::start_chains(density, fit::straighten(posterior_, best_.point, best_.covariance, stop),
                          count, arguments_.integer("--seed").value_or(1), most_kept);
  }
  fit::Chains& chains = *chains_;
  chains.most_kept = std::max(chains.most_kept, most_kept);
  const std::int64_t warm_up = chains.warm_up(),
                     last = warm_up + arguments_.integer("--draws").value_or(100'000);
  // A GPU takes little longer for 2,048 trials than for one.
  const bool on_gpu = posterior_.scene().settings.device == DeviceKind::gpu;
  std::int64_t at_once = 1;
  while (on_gpu && count << (at_once + 1) <= 2048) ++at_once;
  Progress progress;
  Stopwatch since_save;
  double effective = 0;
  // The checks fall on the same iterations whether or not the fit was resumed.
  for (std::int64_t check = warm_up + 64; chains.iteration < last;) {
    while (check < chains.iteration) check += (check - warm_up) / 6;
    if (check == chains.iteration) {
      const fit::Mixing worst = worst_of(mixings_of(chains, posterior_.predictor().threads()));
      if (has_converged(worst, wanted)) return;
      effective = worst.effective_samples;
      check += (check - warm_up) / 6;
    }
    try {
      const std::int64_t ahead = std::min(at_once, std::min(check, last) - chains.iteration);
      fit::advance(chains, density, posterior_.predictor().threads(), static_cast<int>(ahead));
    } catch (const Interrupted&) {
      save();
      throw;
    }
    if (since_save.seconds() > seconds_between_saves) {
      save();
      since_save = {};
    }
    if (!progress.due()) continue;
    if (chains.iteration < warm_up) {
      progress.show(static_cast<double>(chains.iteration) / static_cast<double>(warm_up),
                    "warming up");
    } else {
      progress.show(std::min(effective / static_cast<double>(std::max(wanted, 100 * count)), 0.99),
                    fmt::format("{:.0f} effective samples", effective));
    }
  }
}

void FitJob::save() {
  if (!output_) return;
  std::vector<std::string> flags, values;
  for (const Option& option : fit_options()) {
    if (lists(" --resume --output --final --force --json --device --threads --draws ", option.name))
      continue;
    const bool file = lists(" SOURCE --transits --velocities --add ", option.name);
    for (const std::string& value : arguments_.all(option.name)) {
      flags.push_back(option.name);
      values.push_back(file && std::filesystem::is_regular_file(value)
                           ? std::filesystem::absolute(value).string()
                           : value);
    }
  }
  OutputFile file(*output_, saved_ || arguments_.has("--force"));
  fit::write_fit(posterior_, best_, flags, values, chains_ ? &*chains_ : nullptr, file);
  file.commit();
  saved_ = true;
}

}  // namespace orrery
