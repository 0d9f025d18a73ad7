#include "python/bindings/held_scene.hpp"

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/io/conversion.hpp"
#include "sim/io/trajectory_reader.hpp"
#include "sim/model/box.hpp"
#include "sim/model/coefficients.hpp"
#include "sim/model/validation.hpp"
#include "sim/run/shared_options.hpp"
#include "sim/scenes/catalogue.hpp"
#include "sim/scenes/chooser.hpp"

namespace orrery::python {
namespace {

ForceFunction calling(Call& call, nb::handle force) {
  return [&call, force](double time, const std::vector<Vec3>& position,
                        const std::vector<Vec3>& velocity) {
    std::vector<Vec3> found(position.size());
    // Once it has failed no more steps are taken, but reading the state may still ask for it.
    if (call.failed()) return found;
    const bool answered = call.with_gil([&] {
      const nb::object result = force(time, array_of(position), array_of(velocity));
      found = vectors_in(nb::cast<Numbers>(result), position.size(), "a force's result");
    });
    if (!answered) throw Interrupted();
    return found;
  };
}

void tell_notes(Scene& scene) {
  print_notes(scene);
  scene.notes.clear();
}

HeldScene load(const Keywords& keywords, nb::handle console) {
  HeldScene held{.source = source_from(arguments_of(keywords, with_source_options({}, true)))};
  Call call(console);
  call.without_gil([&] {
    Source source = held.source;
    source.horizon.kind = Horizon::Kind::unknown;
    held.scene = load_source(source, call.stop());
    tell_notes(held.scene);
  });
  return held;
}

HeldScene without_bodies() {
  return {.scene = {.name = "arrays", .description = "arrays", .choices = {Control::all()}},
          .source = {.name = "arrays"}};
}

std::vector<Option> setting_options() {
  std::vector<Option> options = with_source_options({}, false);
  std::erase_if(options, [](const Option& option) {
    const std::string key = option.name.substr(2);
    return !is_setting(key) || setting_row(key).group == SettingGroup::source;
  });
  return options;
}

HeldScene with_settings(HeldScene held, const Keywords& keywords, nb::handle console) {
  static const std::vector<Option> options = setting_options();
  const Overrides stated = source_from(arguments_of(keywords, options)).settings;
  Scene& scene = held.scene;
  const Settings before = scene.settings;
  apply_settings(scene, stated);
  validate(scene.settings);
  if (!same_memory(before, scene.settings)) scene.state.integrator_memory = {};
  for (const auto& [key, value] : stated) held.source.settings[key] = value;
  if (scene.state.size() == 0) scene.notes.clear();  // nothing was converted
  if (!scene.notes.empty()) Call(console).without_gil([&] { tell_notes(scene); });
  return held;
}

nb::dict settings_of(const HeldScene& held) {
  const Settings settings =
      held.scene.state.size() > 0 ? held.with_method().settings : held.scene.settings;
  nb::dict found;
  for (const SettingRow& row : setting_rows()) {
    if (row.group != SettingGroup::source) found[str_of(row.key)] = str_of(row.get(settings));
  }
  return found;
}

nb::object column_of(const HeldScene& held, const std::string& name) {
  const State& state = held.scene.state;
  if (name == "position") return array_of(state.position);
  if (name == "velocity") return array_of(state.velocity);
  std::vector<double> values;
  if (name == "mass") values = state.mass;
  if (name == "radius") values = state.radius;
  if (const CoefficientRow* row = coefficient_called(name)) values = state.*row->list;
  if (name == "component") values.assign(state.component.begin(), state.component.end());
  if (name == "present") {
    const std::vector<bool> present = presence(state);
    values.assign(present.begin(), present.end());
  }
  values.resize(state.size());
  return array_of(std::move(values));
}

nb::list names_of(const HeldScene& held) {
  const State& state = held.scene.state;
  nb::list names;
  for (std::size_t i = 0; i < state.size(); ++i) {
    names.append(str_of(state.name.empty() ? "" : state.name[i]));
  }
  return names;
}

nb::list components_of(const HeldScene& held) {
  nb::list components;
  if (held.scene.state.component.empty()) return components;
  for (const auto& [name, colour] : held.scene.state.components) {
    components.append(
        nb::make_tuple(str_of(name), nb::make_tuple(colour[0], colour[1], colour[2])));
  }
  return components;
}

}  // namespace

Scene HeldScene::with_method(const Horizon& horizon) const {
  Scene ready = scene;
  validate(ready.state);
  choose_method(ready, source.settings, horizon);
  return ready;
}

Scene HeldScene::prepared(const Horizon& horizon, Call& call, nb::handle force) const {
  Scene ready = with_method(horizon);
  std::vector<Force>& forces = ready.settings.forces;
  const auto custom = std::find_if(forces.rbegin(), forces.rend(),
                                   [](const Force& one) { return one.row().from_caller; });
  if (custom != forces.rend() && !force.is_none()) {
    custom->function = std::make_shared<const ForceFunction>(calling(call, force));
  }
  validate(ready.state, ready.settings);
  if (scene.state.step == 0 && !scene.choices.from_scene_file)
    require_galactic_frame(ready.settings, ready.state);
  return ready;
}

void bind_scene(nb::class_<HeldScene>& type) {
  type.def_static("load", load)
      .def_static("without_bodies", without_bodies)
      .def("with_settings", with_settings)
      .def("settings", settings_of)
      .def("column", column_of)
      .def("names", names_of)
      .def("components", components_of)
      .def_prop_ro("size", [](const HeldScene& held) { return held.scene.state.size(); })
      .def_prop_ro("time", [](const HeldScene& held) { return held.scene.state.time; })
      .def_prop_ro("box", [](const HeldScene& held) { return held.scene.settings.box; })
      .def_prop_ro("scale_factor",
                   [](const HeldScene& held) {
                     return scale_factor_of(held.scene.settings, held.scene.state.time);
                   })
      .def_prop_ro("step", [](const HeldScene& held) { return held.scene.state.step; })
      .def_prop_ro("units",
                   [](const HeldScene& held) { return setting_text(held.scene.settings, "units"); })
      .def_prop_ro("length_unit", [](const HeldScene& held) {
        return str_of(unit_system(held.scene.settings.units).length);
      });
}

}  // namespace orrery::python
