// Reading, describing and writing files.

#include "python/bindings/held_scene.hpp"
#include "sim/io/trajectory_reader.hpp"
#include "sim/model/box.hpp"
#include "sim/run/convert.hpp"
#include "sim/run/info.hpp"
#include "sim/scenes/catalogue.hpp"

namespace orrery::python {
namespace {

nb::str describe_source(const Keywords& keywords, nb::handle console) {
  const Arguments arguments = arguments_of(keywords, info_options());
  std::string report;
  Call(console).without_gil([&] { report = info(arguments).json(); });
  return str_of(report);
}

void convert_source(const Keywords& keywords, nb::handle console) {
  const Arguments arguments = arguments_of(keywords, convert_options());
  Call call(console);
  call.without_gil([&] { convert(arguments, call.stop()); });
}

void convert_held(const HeldScene& held, const Keywords& keywords, nb::handle console) {
  const Arguments arguments = arguments_of(keywords, convert_options());
  Call(console).without_gil([&] { convert(held.with_method(), arguments); });
}

/// What a pickle needs besides the scene's file.
nb::tuple origin_of(const HeldScene& held) {
  const auto bytes = [](const std::string& text) { return nb::bytes(text.data(), text.size()); };
  std::vector<std::string> stated;
  for (const auto& [key, value] : held.source.settings) stated.push_back(key);
  const Choices& choices = held.scene.choices;
  if (choices.has_precision) stated.emplace_back("precision");
  return nb::make_tuple(bytes(held.scene.name), bytes(held.source.name), stated,
                        setting_text({.control = choices.open}, "control"), choices.step_for,
                        choices.from_scene_file, choices.from_snapshot,
                        choices.own_method_until.value_or(-1));
}

HeldScene with_origin(HeldScene held, const nb::bytes& name, const nb::bytes& source,
                      const std::vector<std::string>& stated, const std::string& open,
                      const std::string& step_for, bool from_scene_file, bool from_snapshot,
                      double own_method_until) {
  held.scene.name = text_of(name);
  held.source = {.name = text_of(source)};
  for (const std::string& key : stated) {
    held.source.settings[key] = setting_text(held.scene.settings, key);
  }
  held.scene.choices = {overridden({}, {{"control", open}}).control, step_for, from_scene_file,
                        from_snapshot};
  if (own_method_until >= 0) held.scene.choices.own_method_until = own_method_until;
  return held;
}

nb::bytes file_text_of(const HeldScene& held) {
  const std::string text = text_of_scene_file(held.scene);
  return nb::bytes(text.data(), text.size());
}

HeldScene from_file_text(const nb::bytes& text) {
  const Source source{.name = "simulation.toml"};
  HeldScene held{load_scene(source, Entry::parse({text.c_str(), text.size()}, source.name))};
  held.scene.notes.clear();
  return held;
}

/// A frame's positions or velocities, straight into a part of the caller's array.
void read_vectors(const TrajectoryReader& reader, const std::string& name, std::size_t k,
                  const nb::ndarray<double, nb::shape<-1, 3>, nb::c_contig, nb::device::cpu>& out) {
  if (out.shape(0) != reader.summary().bodies) throw InputError("the array does not fit a frame");
  auto* vectors = reinterpret_cast<Vec3*>(out.data());
  name == "position" ? reader.read_positions(k, vectors) : reader.read_velocities(k, vectors);
}

/// In open space they are all 1.
nb::object scale_factors_in(const TrajectoryReader& reader) {
  const Settings settings = reader.settings(0);
  std::vector<double> factors = reader.times();
  for (double& value : factors) value = scale_factor_of(settings, value);
  return array_of(std::move(factors));
}

/// Its methods keep the GIL, since one thread at a time may call a reader.
void bind_reader(nb::module_& module) {
  nb::class_<TrajectoryReader>(module, "Reader")
      .def("__init__", [](TrajectoryReader* reader,
                          const nb::bytes& path) { new (reader) TrajectoryReader(text_of(path)); })
      .def("times", [](const TrajectoryReader& reader) { return array_of(reader.times()); })
      .def("box", [](const TrajectoryReader& reader) { return reader.settings(0).box; })
      .def("scale_factors", scale_factors_in)
      .def("step", &TrajectoryReader::step)
      .def("read_vectors", read_vectors, nb::arg(), nb::arg(), nb::arg().noconvert())
      .def("energy", [](const TrajectoryReader& reader,
                        std::size_t k) { return reader.diagnostics(k).energy(); })
      .def("scene", [](const TrajectoryReader& reader, std::size_t k) {
        HeldScene held{reader.scene(k)};
        held.scene.notes.clear();
        return held;
      });
}

}  // namespace

void bind_files(nb::module_& module, nb::class_<HeldScene>& type) {
  module.def("info", describe_source).def("convert", convert_source);
  bind_reader(module);
  type.def("convert", convert_held)
      .def("info",
           [](const HeldScene& held) { return str_of(info(held.with_method(), "scene").json()); })
      .def("with_method", [](const HeldScene& held) { return HeldScene{held.with_method()}; })
      .def("save", [](const HeldScene& held, const nb::bytes& path,
                      bool replace) { save_scene(held.scene, text_of(path), replace); })
      .def("file_text", file_text_of)
      .def_static("from_file_text", from_file_text)
      .def("origin", origin_of)
      .def("with_origin", with_origin);
}

}  // namespace orrery::python
