// Writes a scene file that loads back to the same bits.

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "sim/io/output_file.hpp"
#include "sim/model/coefficients.hpp"
#include "sim/scenes/catalogue.hpp"
#include "sim/scenes/tables.hpp"

namespace orrery {
namespace {

/// More bodies than these are rows of numbers, which load many times faster than tables.
constexpr std::size_t most_tables = 200;

std::string toml_vector(const Vec3& vector) {
  return fmt::format("[{}, {}, {}]", toml_number(vector.x), toml_number(vector.y),
                     toml_number(vector.z));
}

void write_settings(std::ostream& out, const Settings& settings) {
  out << "\n[settings]\n";
  for (const SettingRow& row : setting_rows()) {
    if (row.key == "bodies" || row.key == "columns" || row.key == "with") continue;  // all listed
    if (row.key == "spectrum" || (settings.box == 0 && lists(" box cosmology ", row.key))) continue;
    const std::string value = row.get(settings);
    const bool number =
        value.find_first_not_of("0123456789.e+-") == std::string::npos && !value.empty();
    out << row.key << " = " << (number ? value : toml_string(value)) << '\n';
  }
  for (const Force& force : settings.forces) {
    out << "\n[[force]]\nkind = " << toml_string(force.kind) << '\n';
    for (const auto& [name, body] : force.bodies) out << name << " = " << toml_string(body) << '\n';
    for (const auto& [name, value] : force.parameters)
      out << name << " = " << toml_number(value) << '\n';
  }
}

template <class Enum>
void write_choices(std::ostream& out, std::string_view key, const std::set<Enum>& chosen,
                   std::span<const std::string_view> names) {
  std::vector<std::string> items;
  items.reserve(chosen.size());
  for (const Enum one : chosen) items.push_back(toml_string(names[static_cast<std::size_t>(one)]));
  if (!items.empty()) out << fmt::format("{} = [{}]\n", key, fmt::join(items, ", "));
}

void write_analysis(std::ostream& out, const Analysis& analysis) {
  const Analysis usual;
  write_choices(out, "overlays", analysis.overlays, overlay_names);
  write_choices(out, "plots", analysis.plots, graph_names);
  std::vector<std::size_t> numbers = analysis.bodies;
  for (std::size_t& number : numbers) ++number;
  if (!numbers.empty()) out << fmt::format("of = [{}]\n", fmt::join(numbers, ", "));
  if (analysis.about) out << fmt::format("about = {}\n", *analysis.about + 1);
  if (analysis.pole != usual.pole) out << "pole = " << toml_vector(analysis.pole) << '\n';
  if (analysis.observer != usual.observer) {
    out << fmt::format("observer = [{}]\n", fmt::join(analysis.observer, ", "));
  }
  if (analysis.units != usual.units) {
    out << fmt::format("shown_units = \"{}\"\n",
                       shown_units_names.at(static_cast<std::size_t>(analysis.units)));
  }
}

void write_sky(std::ostream& out, const SkyView& sky, const State& state) {
  const auto is_one_body = [&](const std::string& name) {
    return !name.empty() && std::ranges::count(state.name, name) == 1;
  };
  if (!is_one_body(sky.from)) return;
  out << fmt::format("sky = {{ from = {}, field = {}, turn = [{}]", toml_string(sky.from),
                     sky.field, fmt::join(sky.turn, ", "));
  if (is_one_body(sky.toward)) out << ", toward = " << toml_string(sky.toward);
  if (sky.site) out << fmt::format(", site = [{}, {}]", sky.site->latitude, sky.site->longitude);
  out << " }\n";
}

void write_view(std::ostream& out, const View& view, const State& state) {
  std::vector<std::string> hidden;
  for (const std::string& name : view.hidden) {
    if (std::any_of(state.components.begin(), state.components.end(),
                    [&](const Component& component) { return component.name == name; })) {
      hidden.push_back(toml_string(name));
    }
  }
  out << fmt::format(
      "\n[view]\nradius = {}\ncentre = {}\nazimuth = {}\nelevation = {}\nspeed = {}\n"
      "duration = {}\ntrail = {}\narrows = {}\ncolour_by = \"{}\"\nhidden = [{}]\n",
      view.radius, toml_vector(view.centre), view.azimuth, view.elevation, view.speed,
      view.duration, view.trail, view.arrows,
      colour_by_names.at(static_cast<std::size_t>(view.colour_by)), fmt::join(hidden, ", "));
  if (view.follow) out << fmt::format("follow = {}\n", *view.follow + 1);
  if (const auto& pair = view.corotate) {
    out << fmt::format("corotate = [{}, {}]\n", (*pair)[0] + 1, (*pair)[1] + 1);
  }
  if (view.histogram) out << fmt::format("histogram = [{}]\n", fmt::join(*view.histogram, ", "));
  if (view.trails_about) out << fmt::format("trails_about = {}\n", *view.trails_about + 1);
  if (const BoxView& box = view.box; box != BoxView{}) {
    out << fmt::format("expanding = {}\nslice = {}\nflight = {}\n", box.expanding, box.slice,
                       box.flight);
  }
  write_analysis(out, view.analysis);
  write_sky(out, view.sky, state);
}

std::string component_reference(const State& state, std::size_t index) {
  const std::string& name = state.components.at(index).name;
  const auto namesakes = std::count_if(state.components.begin(), state.components.end(),
                                       [&](const Component& other) { return other.name == name; });
  return namesakes == 1 ? toml_string(name) : std::to_string(index + 1);
}

void write_body(std::ostream& out, const State& state, std::size_t i) {
  out << "\n[[body]]\n";
  if (!state.name.empty()) out << "name = " << toml_string(state.name[i]) << '\n';
  out << fmt::format("id = {}\nmass = {}\nposition = {}\nvelocity = {}\n", state.id[i],
                     toml_number(state.mass[i]), toml_vector(state.position[i]),
                     toml_vector(state.velocity[i]));
  if (!state.radius.empty()) out << "radius = " << toml_number(state.radius[i]) << '\n';
  if (!state.softening.empty()) out << "softening = " << toml_number(state.softening[i]) << '\n';
  for (const CoefficientRow& row : coefficient_rows) {
    if (!(state.*row.list).empty())
      out << row.name << " = " << toml_number((state.*row.list)[i]) << '\n';
  }
  if (!state.component.empty()) {
    out << "component = " << component_reference(state, state.component[i]) << '\n';
  }
}

template <class Write>
void write_rows(const Write& write, const State& state, std::size_t first) {
  if (first == state.size()) return;
  constexpr std::size_t piece_bytes = 1 << 20;
  std::vector<std::pair<const char*, const std::vector<double>*>> further{
      {"softening", &state.softening}};
  for (const CoefficientRow& row : coefficient_rows)
    further.emplace_back(row.name, &(state.*row.list));
  while (!further.empty() && further.back().second->empty()) further.pop_back();
  std::string piece = "# id mass x y z vx vy vz radius component";
  for (const auto& [name, list] : further) piece += fmt::format(" {}", name);
  piece += "\nrows = '''\n";
  for (std::size_t i = first; i < state.size(); ++i) {
    const Vec3& r = state.position[i];
    const Vec3& v = state.velocity[i];
    piece += fmt::format("{} {} {} {} {} {} {} {} {} {}", state.id[i], state.mass[i], r.x, r.y, r.z,
                         v.x, v.y, v.z, state.radius_of(i),
                         state.component.empty() ? 0 : state.component[i] + 1);
    for (const auto& [name, list] : further)
      piece += list->empty() ? " -" : fmt::format(" {}", (*list)[i]);
    piece += '\n';
    if (piece.size() > piece_bytes) write(std::exchange(piece, {}));
  }
  write(piece + "'''\n");
}

/// `keys` gives the text of an event's keys besides its step and time.
template <class Event, class Keys>
void write_events(std::ostream& out, const char* name, const std::vector<Event>& events,
                  const Keys& keys) {
  if (events.empty()) return;
  out << name << " = [\n";
  for (const Event& event : events) {
    out << fmt::format("  {{ step = {}, time = {}, {} }},\n", event.step, toml_number(event.time),
                       keys(event));
  }
  out << "]\n";
}

void write_progress(std::ostream& out, const State& state, const Settings& settings) {
  out << fmt::format("\n[state]\ntime = {}\nstep = {}\ntime_residual = {}\n",
                     toml_number(state.time), state.step, toml_number(state.time_residual));
  if (!state.softening.empty() && !settings.own_softening) out << "own_softening = false\n";
  write_events(out, "mergers", state.mergers, [](const Merger& merger) {
    return fmt::format("survivor = {}, absorbed = {}, lost_energy = {}", merger.survivor + 1,
                       merger.absorbed + 1, toml_number(merger.lost_energy));
  });
  write_events(out, "removals", state.removals, [](const Removal& removal) {
    return fmt::format("body = {}, mass = {}, energy = {}", removal.body + 1,
                       toml_number(removal.mass), toml_number(removal.energy));
  });
  write_events(out, "warnings", state.warnings, [](const Warning& warning) {
    return fmt::format("{}kind = {}, message = {}",
                       warning.body < 0 ? "" : fmt::format("body = {}, ", warning.body + 1),
                       toml_string(warning.kind), toml_string(warning.message));
  });
  if (const IntegratorMemory& memory = state.integrator_memory; !memory.values.empty()) {
    out << fmt::format("hash = \"{}\"\nintegrator = {}\nintegrator_memory = '{}'\n",
                       state_hash(state), toml_string(memory.integrator),
                       fmt::join(memory.values, " "));
  }
}

/// Rows have no names, so every body up to the last named one gets a table.
std::size_t count_tables(const State& state) {
  if (state.size() <= most_tables) return state.size();
  const auto last_named = std::find_if(state.name.rbegin(), state.name.rend(),
                                       [](const std::string& name) { return !name.empty(); });
  return state.name.rend() - last_named;
}

/// All but the rows, which come last.
std::string scene_text(const Scene& scene) {
  std::ostringstream out;
  const State& state = scene.state;
  out << "description = " << toml_string(scene.description) << '\n';
  if (scene.epoch) out << "epoch = " << toml_number(*scene.epoch) << '\n';
  if (scene.elements_epoch)
    out << "elements_epoch = " << toml_number(*scene.elements_epoch) << '\n';
  write_settings(out, scene.settings);
  write_view(out, scene.view, state);
  for (const Component& component : state.components) {
    out << fmt::format("\n[[component]]\nname = {}\ncolour = [{}]\n", toml_string(component.name),
                       fmt::join(component.colour, ", "));
  }
  const std::size_t tables = count_tables(state);
  for (std::size_t i = 0; i < tables; ++i) write_body(out, state, i);
  write_progress(out, state, scene.settings);
  return out.str();
}

}  // namespace

std::string text_of_scene_file(const Scene& scene) {
  std::string text = scene_text(scene);
  write_rows([&](std::string_view piece) { text += piece; }, scene.state,
             count_tables(scene.state));
  return text;
}

void save_scene(const Scene& scene, const std::filesystem::path& path, bool replace) {
  OutputFile file(path, replace);
  file.write(scene_text(scene));
  write_rows([&](std::string_view piece) { file.write(piece); }, scene.state,
             count_tables(scene.state));
  file.commit();
}

}  // namespace orrery
