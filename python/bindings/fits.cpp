#include "python/bindings/held_scene.hpp"
#include "sim/base/error.hpp"
#include "sim/run/fit/fit_job.hpp"
#include "sim/run/observe/observe.hpp"

namespace orrery::python {
namespace {

nb::str observe_source(const Keywords& keywords, nb::handle console) {
  const Arguments arguments = arguments_of(keywords, observe_options());
  std::string table;
  Call call(console);
  call.without_gil([&] { table = observe(arguments, call.stop()); });
  return str_of(table);
}

nb::tuple fit_source(const Keywords& keywords, nb::handle console) {
  const Arguments arguments = arguments_of(keywords, fit_options());
  Report report;
  std::optional<fit::Chains> chains;
  Call call(console);
  call.without_gil([&] {
    FitJob job(arguments, call.stop());
    report = job.run(call.stop());
    chains = job.chains();
  });
  if (!chains) return nb::make_tuple(str_of(report.json()), nb::none());
  return nb::make_tuple(str_of(report.json()), array_of(std::move(chains->draws), chains->width()));
}

fit::Posterior make_posterior(const Keywords& keywords, nb::handle console) {
  const Arguments arguments = arguments_of(keywords, posterior_options());
  std::optional<fit::Posterior> posterior;
  Call call(console);
  call.without_gil([&] {
    fit::Posterior& made = posterior.emplace(posterior_from(arguments, call.stop()));
    if (!arguments.has("--dt")) fit::check_step(made, made.start(), true, call.stop());
  });
  return std::move(posterior).value();
}

nb::list parameters_of(const fit::Posterior& posterior) {
  nb::list found;
  for (const fit::Parameter& one : posterior.parameters())
    found.append(nb::make_tuple(str_of(one.name), one.start, one.prior.low, one.prior.high));
  return found;
}

/// A row of numbers for each row of `points`.
template <class Work>
auto for_points(Work work) {
  return [work](const fit::Posterior& posterior, const Numbers& array, nb::handle console) {
    const std::size_t size = posterior.parameters().size();
    if (array.ndim() != 2 || array.shape(1) != size) {
      throw InputError("a point needs a value for each of the " + std::to_string(size) +
                       " keys, but the shape is " + shape_text(array));
    }
    std::vector<fit::Point> points;
    for (std::size_t k = 0; k < array.shape(0); ++k)
      points.emplace_back(array.data() + k * size, array.data() + (k + 1) * size);
    fit::Point values;
    Call call(console);
    call.without_gil([&] { values = work(posterior, points, call.stop()); });
    return array_of(std::move(values));
  };
}

fit::Point logarithms_of(const fit::Posterior& posterior, const std::vector<fit::Point>& points,
                         const StopFlag& stop) {
  return posterior.logarithms(points, stop);
}

fit::Point gradients_of(const fit::Posterior& posterior, const std::vector<fit::Point>& points,
                        const StopFlag& stop) {
  fit::Point rows;
  for (const fit::Point& point : points) {
    const fit::Expansion there = posterior.expand(point, stop);
    rows.push_back(there.value);
    rows.insert(rows.end(), there.gradient.begin(), there.gradient.end());
  }
  return rows;
}

fit::Point residuals_of(const fit::Posterior& posterior, const std::vector<fit::Point>& points,
                        const StopFlag& stop) {
  const std::vector<fit::Point> models = posterior.models(points, stop);
  fit::Point rows;
  for (std::size_t k = 0; k < points.size(); ++k) {
    for (std::size_t i = 0; i < models[k].size(); ++i) {
      const fit::Observation& one = posterior.observations()[i];
      rows.push_back((one.value - models[k][i]) / posterior.error_at(points[k], one));
    }
  }
  return rows;
}

}  // namespace

void bind_fits(nb::module_& module) {
  module.def("observe", observe_source).def("fit", fit_source);
  nb::class_<fit::Posterior>(module, "Posterior")
      .def_static("make", make_posterior)
      .def("parameters", parameters_of)
      .def("observations",
           [](const fit::Posterior& posterior) { return posterior.observations().size(); })
      .def("logarithms", for_points(logarithms_of))
      .def("gradients", for_points(gradients_of))
      .def("residuals", for_points(residuals_of));
}

}  // namespace orrery::python
