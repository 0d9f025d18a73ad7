#include "sim/run/sweep.hpp"

#include "python/bindings/held_scene.hpp"
#include "sim/base/error.hpp"
#include "sim/ensembles/scattering.hpp"

namespace orrery::python {
namespace {

/// What a Python Sweep holds. It never changes.
struct HeldSweep {
  SweepFile contents;
  std::string path;                 ///< Of a file that was opened.
  std::optional<SweepPlan> plan;    ///< Of a sweep that was run.
  std::optional<std::string> json;  ///< Its report.
};

HeldSweep run_sweep(const Keywords& keywords, const std::vector<std::string>& keys,
                    const std::vector<std::vector<double>>& columns, nb::handle console) {
  const Arguments arguments = arguments_of(keywords, sweep_options());
  std::vector<SweepAxis::Column> systems;
  systems.reserve(keys.size());
  for (std::size_t k = 0; k < keys.size(); ++k) systems.push_back({keys[k], columns.at(k)});
  HeldSweep held;
  Call call(console);
  call.without_gil([&] {
    SweepJob job(arguments, call.stop(), std::move(systems));
    held.json = job.run(call.stop()).json();
    held.contents.results = job.sweep().results();
    held.plan = job.plan();
  });
  return held;
}

nb::str report_of(const HeldSweep& held) {
  if (held.json) return str_of(*held.json);
  Report report;
  report_sweep_results(held.contents.results, report);
  return str_of(report.json());
}

nb::object result_of(const HeldSweep& held, const std::string& name) {
  const SweepResults& results = held.contents.results;
  const auto whole = [](const auto& list) {
    return array_of(std::vector<double>(list.begin(), list.end()));
  };
  if (name == "fate") return whole(results.fate);
  if (name == "outcome") return whole(outcomes_of(results));
  if (name == "doubts") return whole(results.doubts);
  if (name == "steps") return whole(results.steps);
  if (name == "body") return whole(results.body);
  if (name == "other") return whole(results.other);
  if (name == "survival_time") return array_of(results.survival_time);
  if (name == "energy_error") return array_of(results.energy_error);
  if (name == "megno") return array_of(results.megno);
  if (name == "mass") return array_of(results.mass);
  return array_of(name == "position" ? results.position : results.velocity);
}

/// For each key: its axis, itself, its values and their unit.
nb::list columns_of(const HeldSweep& held) {
  nb::list found;
  for (const SweepAxis& axis : held.contents.results.axes) {
    for (const SweepAxis::Column& column : axis.columns) {
      found.append(nb::make_tuple(str_of(axis.name), str_of(column.key), array_of(column.values),
                                  str_of(column.unit)));
    }
  }
  return found;
}

nb::list body_labels_of(const HeldSweep& held) {
  nb::list names;
  for (const std::string& name : held.contents.results.names) names.append(str_of(name));
  return names;
}

HeldScene member_of(const HeldSweep& held, std::size_t index) {
  if (index >= held.contents.results.size()) throw InputError("there is no such system");
  const SweepPlan plan = held.plan ? *held.plan : plan_of(held.contents, held.path);
  System system = plan.member(index);
  HeldScene member{.scene = plan.scene()};
  member.scene.settings = system.settings;
  member.scene.state = std::move(system.state);
  member.scene.notes.clear();
  return member;
}

}  // namespace

void bind_sweeps(nb::module_& module) {
  nb::class_<HeldSweep>(module, "Sweep")
      .def_static("run", run_sweep)
      .def_static("open",
                  [](const nb::bytes& path) {
                    return HeldSweep{read_sweep(text_of(path)), text_of(path)};
                  })
      .def_static("is_file", [](const nb::bytes& path) { return is_sweep_file(text_of(path)); })
      .def("report", report_of)
      .def("result", result_of)
      .def("columns", columns_of)
      .def("names", body_labels_of)
      .def("member", member_of);
}

}  // namespace orrery::python
