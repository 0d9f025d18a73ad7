#include "app/teaching/live/preview.hpp"

#include "app/teaching/live/run_group.hpp"
#include "sim/base/error.hpp"
#include "sim/scenes/catalogue.hpp"

namespace orrery::live {

Preview preview_of(const std::string& name, const StopFlag& stop) {
  Source source{.name = name, .settings = {{"device", "cpu"}, {"threads", "1"}}};
  // A web shows only when it has grown, and with more bodies, which a mesh alone moves cheaply.
  const bool box = outline_of_scene(name).settings.box > 0;
  if (box) source.settings.insert({{"bodies", "13824"}, {"solver", "mesh"}, {"eta", "0.1"}});
  if (built_in_scene(name).generated) {
    source.settings.insert(
        {{"bodies", "2048"}, {"precision", "single"}, {"integrator", "leapfrog"}});
  }
  Preview preview{load_scene(source)};
  Settings settings = preview.scene.settings;
  const View& view = preview.scene.view;
  const bool crowd = preview.scene.state.size() > few_bodies;
  if (crowd) settings.dt *= 4;
  const double span = box ? view.duration
                      : crowd
                          ? std::min(view.duration / 2, 120 * settings.dt)
                          : std::min(std::max(view.trail, 300 * settings.dt), 1e5 * settings.dt);
  const auto simulation = make_simulation(settings, preview.scene.state);
  const int states = crowd ? 1 : 1000;
  for (int k = 1; k <= states; ++k) {
    simulation->advance({.until = preview.scene.state.time + span * k / states}, stop);
    if (stop) throw Interrupted();
    preview.states.push_back(simulation->state());
  }
  return preview;
}

}  // namespace orrery::live
