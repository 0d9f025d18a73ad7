#include "sim/sweeps/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/io/earth_passes.hpp"
#include "sim/model/coefficients.hpp"
#include "sim/model/dates.hpp"
#include "sim/model/hashing.hpp"
#include "sim/model/survivors.hpp"
#include "sim/scenes/chooser.hpp"
#include "sim/sweeps/orbit_clones.hpp"

namespace orrery {
namespace {

using KeyKind = SweepKey::Kind;

/// The method is chosen only once it is known which settings vary.
Source without_horizon(Source source) {
  source.horizon = {Horizon::Kind::unknown};
  return source;
}

Scene scene_for_sweep(const Source& source, const StopFlag& stop) {
  if (means_now(source.date)) {
    throw InputError("a sweep must be the same when it is resumed, so write out its --date");
  }
  Scene scene = load_source(source, stop);
  if (scene.state.gone() > 0) {
    keep_survivors(scene.settings, scene.state);
    scene.view = {};
  }
  scene.state.integrator_memory = {};
  scene.state.warnings.clear();
  scene.state.stops.clear();
  return scene;
}

/// The clones' own values would take the place of what --set gives.
void refuse_if_drawn(const SweepKey& set, const KeyedAxis& clones) {
  for (std::size_t k = 0; k < clones.uses.size(); ++k) {
    const SweepKey& drawn = clones.uses[k].key;
    if (set == drawn || (set.kind == KeyKind::element && set.owner == drawn.owner)) {
      throw InputError(fmt::format("--covariance gives {}, so --set cannot change it",
                                   clones.axis.columns[k].key));
    }
  }
}

}  // namespace

SweepPlan::SweepPlan(const SweepRequest& request, const StopFlag& stop)
    : source_(without_horizon(request.source)),
      scene_(scene_for_sweep(source_, stop)),
      editor_(source_, scene_),
      set_(body_changes("--set", source_.parameters, scene_)),
      megno_(request.megno) {
  add_axes(request);
  Overrides stated = source_.settings;
  for (const std::vector<KeyedAxis::Use>& uses : uses_) {
    for (const KeyedAxis::Use& use : uses) {
      if (use.key.kind == KeyKind::setting) stated.emplace(use.key.name, "");
    }
  }
  scene_.choices.open = without(scene_.choices.open, stated);
  if (request.members_only && !intruder_) return;
  settle_end(request);
  refuse_passes_of_joint_earth(scene_, until_);
  if (!request.members_only) choose_method(scene_, stated, {Horizon::Kind::sweep});
}

void SweepPlan::add_axes(const SweepRequest& request) {
  if (request.clones == 0 && !request.scatter.empty()) throw InputError("--scatter needs --clones");
  if (request.clones > 0) std::erase(scene_.notes, std::string("--seed has no effect on a file."));
  // These come first, since other axes may name the body that they add.
  std::optional<KeyedAxis> orbit_clones;
  if (request.orbit_clones) orbit_clones = orbit_clone_axis(*request.orbit_clones, scene_);
  for (const std::string& text : request.vary) add(grid_axis(text, scene_));
  if (!request.systems.empty()) add(table_axis(request.systems, scene_));
  find_intruder();
  if (orbit_clones) {
    for (const KeyChange& change : key_changes(set_)) refuse_if_drawn(*change.key, *orbit_clones);
    add(std::move(*orbit_clones));
  } else if (request.clones > 0) {
    add(intruder_ && request.scatter.empty()
            ? numbered_clones(request.clones)
            : clone_axis(request.clones, request.scatter, scene_.settings.seed, scene_));
    find_intruder();
  }
  constexpr std::size_t most_axes = 16;
  if (axes_.empty() || axes_.size() > most_axes) {
    throw InputError(fmt::format(
        "a sweep needs --vary KEY=LO:HI:N, --clones K or --systems FILE, and has at most {} axes",
        most_axes));
  }
}

void SweepPlan::find_intruder() {
  bool varies_gravity = false;
  for (const std::vector<KeyedAxis::Use>& uses : uses_) {
    for (const KeyedAxis::Use& use : uses) {
      varies_gravity |= use.key.kind == KeyKind::setting && use.key.name == "G";
      if (use.key.kind != KeyKind::approach) continue;
      if (!intruder_) intruder_.emplace(System{scene_.settings, scene_.state}, use.key.owner);
      if (intruder_->body() != use.key.owner)
        throw InputError("only one body can have an impact_parameter and a speed_at_infinity");
    }
  }
  if (intruder_ && varies_gravity) throw InputError("a scattering sweep cannot vary G");
}

void SweepPlan::settle_end(const SweepRequest& request) {
  const bool open_ended = request.until.empty() && request.duration.empty();
  if (open_ended ? !intruder_ : !request.until.empty() && !request.duration.empty())
    throw InputError("a sweep needs --until T, or else --for T");
  if (!open_ended)
    until_ = Horizon{.until = request.until, .duration = request.duration}.end(scene_);
  if (intruder_) {
    System model{scene_.settings, scene_.state};
    intruder_->add_stops(model);
    scene_.settings = model.settings;
    if (open_ended) until_ = scene_.state.time + intruder_->usual_duration(model);
    if (until_ < scene_.state.time) throw InputError("a scattering sweep must run forward in time");
  }
  if (until_ == scene_.state.time)
    throw InputError("--until is the time at which the bodies start");
  scene_.settings.direction =
      until_ > scene_.state.time ? TimeDirection::forward : TimeDirection::backward;
}

void SweepPlan::add(KeyedAxis axis) {
  axes_.push_back(std::move(axis.axis));
  uses_.emplace_back();
  for (const KeyedAxis::Use& use : axis.uses) {
    for (const std::vector<KeyedAxis::Use>& earlier : uses_) {
      const bool own_axis = &earlier == &uses_.back();
      if ((use.offset && !own_axis) ||
          std::ranges::count(earlier, use.key, &KeyedAxis::Use::key) == 0)
        continue;
      throw InputError(axes_.back().columns[uses_.back().size()].key + " is varied twice");
    }
    for (const std::vector<KeyedAxis::Use>& earlier : uses_) {
      for (const KeyedAxis::Use& other : earlier) refuse_rival_elements(use.key, other.key);
    }
    uses_.back().push_back(use);
  }
}

System SweepPlan::member(std::size_t index) const {
  // Those of --set come again, since the bodies are placed afresh.
  std::vector<KeyChange> changes = key_changes(set_);
  const std::vector<std::size_t> indices = indices_of(index, axes_);
  for (std::size_t a = 0; a < axes_.size(); ++a) {
    for (std::size_t c = 0; c < uses_[a].size(); ++c) {
      const KeyedAxis::Use& use = uses_[a][c];
      changes.push_back({&use.key, axes_[a].columns[c].values[indices[a]], use.offset});
    }
  }
  System system = with_settings(changes);
  editor_.edit(scene_, changes, system.state, system.settings.G);
  if (!intruder_) return system;
  Approach approach = intruder_->own_approach(system);
  for (const KeyChange& change : changes) {
    const SweepKey& key = *change.key;
    if (key.kind == KeyKind::approach)
      change.apply(key.part == 0 ? approach.impact_parameter : approach.speed_at_infinity);
  }
  intruder_->send(system, approach, axes_.back().name == "clone" ? index : 0);
  return system;
}

System SweepPlan::with_settings(const std::vector<KeyChange>& changes) const {
  System system{scene_.settings, scene_.state};
  Overrides settings, parameters;
  const auto restate = [](const KeyChange& change, Overrides& stated, double present) {
    const std::string& name = change.key->name;
    if (stated.contains(name)) present = parse_number(name, stated[name]);
    change.apply(present);
    stated[name] = fmt::to_string(present);
  };
  for (const KeyChange& change : changes) {
    const SweepKey& key = *change.key;
    if (key.kind == KeyKind::setting) {
      const Settings& own = scene_.settings;
      restate(change, settings,
              key.name == "softening" ? own.softening
                                      : parse_number(key.name, setting_text(own, key.name)));
    } else if (key.kind == KeyKind::parameter) {
      restate(change, parameters,
              std::ranges::find(scene_.parameters, key.name, &SceneParameter::name)->value);
    }
  }
  if (scene_.generated &&
      (!parameters.empty() || settings.contains("seed") || settings.contains("G"))) {
    Source source = source_;
    source.settings["bodies"] = std::to_string(scene_.settings.bodies);
    for (const auto& [key, value] : settings) source.settings[key] = value;
    for (const auto& [key, value] : parameters) source.parameters[key] = value;
    system.state = load_source(source).state;
  }
  if (!settings.empty()) system.settings = overridden(system.settings, settings);
  for (const KeyChange& change : changes) {
    const SweepKey& key = *change.key;
    if (key.kind != KeyKind::force) continue;
    Force& force = system.settings.forces[key.owner];
    double value = change.offset ? force.value(key.name, system.settings.units) : 0;
    change.apply(value);
    force.set(key.name, fmt::to_string(value));
  }
  return system;
}

std::size_t SweepPlan::nearest_member(std::span<const double> values) const {
  if (values.size() != axes_.size()) throw InputError("give one value for each axis of the sweep");
  std::size_t member = 0;
  for (std::size_t a = 0; a < axes_.size(); ++a) {
    const std::vector<double>& all = axes_[a].columns.front().values;
    const auto distance = [&](double value) { return std::abs(value - values[a]); };
    member = member * all.size() + (std::ranges::min_element(all, {}, distance) - all.begin());
  }
  return member;
}

SweepResults SweepPlan::empty_results() const {
  SweepResults results{
      .axes = axes_, .settings = scene_.settings, .start = scene_.state.time, .until = until_};
  for (std::size_t i = 0; i < scene_.state.size(); ++i)
    results.names.push_back(body_label(scene_.state, i));
  if (intruder_) results.intruder = intruder_->body();
  for (std::size_t a = 0; a < axes_.size(); ++a) {
    if (!axes_[a].is_grid()) continue;
    const SweepKey& key = uses_[a].front().key;
    if (key.kind == KeyKind::approach && key.part == 0) results.impact_axis = a;
  }
  results.allocate(megno_);
  return results;
}

std::string SweepPlan::fingerprint() const {
  std::uint64_t hash = hash_on(0, {scene_.state.time, until_, megno_ ? 1.0 : 0.0});
  const auto add_text = [&](std::string_view text) {
    for (const char letter : text) hash = mix(hash + static_cast<unsigned char>(letter) + 1);
  };
  const auto add_numbers = [&](const std::vector<double>& values) {
    for (const double value : values) hash = hash_on(hash, {value, 0, 0});
  };
  for (const SettingRow& row : setting_rows()) {
    // Defaults are left out, so that a later release with one more setting finds the same.
    const std::string value = row.get(scene_.settings);
    if (row.key == "device" || row.key == "threads" || value == row.get({})) continue;
    add_text(row.key);
    add_text(value);
  }
  const State& state = scene_.state;
  add_text(state_hash(state));
  for (const auto* list : {&state.mass, &state.radius, &state.softening}) add_numbers(*list);
  for (const CoefficientRow& row : coefficient_rows) add_numbers(state.*row.list);
  for (const SweepAxis& axis : axes_) {
    for (const SweepAxis::Column& column : axis.columns) {
      add_text(axis.name + column.key);
      add_numbers(column.values);
    }
  }
  // What varied elements refer to counts only where it is not the x-y plane and the heaviest body.
  for (const std::vector<KeyedAxis::Use>& uses : uses_) {
    for (const KeyedAxis::Use& use : uses) {
      const std::size_t body = use.key.owner;
      const bool listed = body < editor_.placements.listed.size() &&
                          !editor_.placements.listed[body].around.empty();
      if (use.key.kind != KeyKind::element || listed) continue;
      if (editor_.plane.tilted()) add_text("ecliptic");
      const auto orbit = Hierarchy(state).lasting_orbit(body, scene_.settings.G, editor_.orbits);
      if (orbit && orbit->around != BodyGroup{heaviest_body(state)})
        add_text(group_label(state, orbit->around));
    }
  }
  return fmt::format("{:016x}", hash);
}

void SweepPlan::take_plane_of(const std::string& stored_fingerprint) {
  if (fingerprint() != stored_fingerprint) editor_.plane = {};
}

}  // namespace orrery
