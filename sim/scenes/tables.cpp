#include "sim/scenes/tables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/analysis/tracked_bodies.hpp"
#include "sim/base/error.hpp"

namespace orrery {
namespace {

std::size_t read_body_index(const Entry& entry, const State& state) {
  Directory bodies("body");
  for (std::size_t i = 0; i < state.size(); ++i) {
    bodies.add(state.name.empty() || entry.is_number() ? std::optional<std::string_view>()
                                                       : state.name[i]);
  }
  return bodies.index_of(entry);
}

/// An empty list switches off what the scene or an earlier step switched on.
template <class Value, class Read>
void read_optional(const Entry* entry, std::optional<Value>& value, Read read) {
  if (entry == nullptr) return;
  value = entry->items().empty() ? std::nullopt : std::optional<Value>(read(*entry));
}

std::array<double, 2> read_interval(const Entry& entry) {
  const std::array ends{entry.items(2)[0].number(), entry.items(2)[1].number()};
  if (ends[0] >= ends[1]) entry.refuse(entry.key() + " must be [lowest, highest]");
  return ends;
}

std::vector<std::string> read_hidden(const Entry& entry, const State& state) {
  Directory components("component");
  for (const Component& component : state.components) components.add(component.name);
  std::vector<std::string> hidden;
  for (const Entry& item : entry.items()) {
    const bool known = std::any_of(state.components.begin(), state.components.end(),
                                   [&](const Component& c) { return c.name == item.text(); });
    hidden.push_back(known ? item.text() : state.components[components.index_of(item)].name);
  }
  return hidden;
}

template <class Enum>
std::set<Enum> read_choices(const Entry& list, std::span<const std::string_view> names) {
  std::set<Enum> chosen;
  for (const Entry& item : list.items()) chosen.insert(static_cast<Enum>(item.choice(names)));
  return chosen;
}

Vec3 read_pole(const Entry& entry) {
  constexpr std::array<std::string_view, 2> names{"z", "ecliptic"};
  if (!entry.is_list()) return entry.choice(names) == 0 ? z_axis : ecliptic_pole;
  const Vec3 pole = entry.vector();
  if (!std::isnormal(dot(pole, pole))) entry.refuse("pole must be a direction, such as [0, 0, 1]");
  return pole;
}

SkyView read_sky(const Entry& table, const State& state) {
  table.allow({"from", "toward", "field", "site", "turn"});
  SkyView sky;
  if (table.entries().empty()) return sky;
  const auto name = [&](const Entry& body) {
    // A lesson does not know the bodies of a file before it loads them.
    if (state.size() == 0) return body.text();
    std::string found(state.name_of(read_body_index(body, state)));
    if (found.empty()) body.refuse("the sky needs a body that has a name");
    return found;
  };
  sky.from = name(table.at("from"));
  if (const Entry* toward = table.find("toward")) sky.toward = name(*toward);
  sky.field = table.number_or("field", sky.field, SkyView::fields);
  if (const Entry* site = table.find("site"))
    sky.site = Site{site->items(2)[0].number({-90, 90}), site->items(2)[1].number({-180, 360})};
  if (const Entry* turn = table.find("turn"))
    sky.turn = {turn->items(2)[0].number(), turn->items(2)[1].number()};
  return sky;
}

void read_analysis(const Entry& table, Analysis& analysis, const State& state) {
  if (const Entry* list = table.find("overlays")) {
    analysis.overlays = read_choices<Overlay>(*list, overlay_names);
  }
  if (const Entry* list = table.find("plots")) {
    analysis.plots = read_choices<GraphKind>(*list, graph_names);
  }
  if (const Entry* list = table.find("of")) {
    if (list->items().size() > most_tracked_bodies) {
      list->refuse(fmt::format("of takes at most {} bodies", most_tracked_bodies));
    }
    analysis.bodies.clear();
    for (const Entry& body : list->items()) analysis.bodies.push_back(read_body_index(body, state));
  }
  read_optional(table.find("about"), analysis.about,
                [&](const Entry& body) { return read_body_index(body, state); });
  if (const Entry* pole = table.find("pole")) analysis.pole = read_pole(*pole);
  if (const Entry* observer = table.find("observer")) {
    analysis.observer = {observer->items(2)[0].number(), observer->items(2)[1].number({-90, 90})};
  }
  if (const Entry* units = table.find("shown_units")) {
    analysis.units = static_cast<ShownUnits>(units->choice(shown_units_names));
  }
}

}  // namespace

void set_from(Settings& settings, const Entry& entry) {
  const std::string& text = entry.text();
  try {
    setting_row(entry.key()).set(settings, text);
  } catch (const InputError& error) {
    const std::string_view message = error.what();
    entry.refuse(message.substr(message.starts_with("--") ? 2 : 0));
  }
}

Overrides read_settings(const Entry* table, Units units) {
  Overrides stated;
  if (table == nullptr) return stated;
  Settings trial{.units = units};
  if (const Entry* own = table->find("units")) set_from(trial, *own);
  for (const Entry& entry : table->entries()) {
    set_from(trial, entry);
    stated[entry.key()] = entry.text();
  }
  return stated;
}

void read_parameters(const Entry& table, std::span<SceneParameter> parameters, Units units) {
  if (parameters.empty()) table.refuse("only a scene with a generator has parameters");
  table.allow(names_in<SceneParameter>(parameters));
  for (SceneParameter& parameter : parameters) {
    const Entry* given = table.find(parameter.name);
    if (given == nullptr) continue;
    parameter.value =
        parameter.choices.empty()
            ? given->quantity(parameter.dimension, units, parameter.range)
            : at_line_of(*given, [&] { return index_of_choice(parameter, given->text()); });
  }
}

double index_of_choice(const SceneParameter& parameter, const std::string& text) {
  // A sweep gives the index itself.
  for (std::size_t k = 0; k < parameter.choices.size(); ++k) {
    if (text == parameter.choices[k] || text == std::to_string(k)) return static_cast<double>(k);
  }
  throw InputError(fmt::format("{} must be {}, not '{}'", parameter.name,
                               listed(parameter.choices, "or"), text));
}

View read_view(const Entry& table, View view, const State& state, Units units) {
  table.allow({"radius",      "centre",   "azimuth",   "elevation",    "speed",
               "duration",    "trail",    "arrows",    "colour_by",    "hidden",
               "follow",      "corotate", "histogram", "trails_about", "overlays",
               "plots",       "of",       "about",     "pole",         "observer",
               "shown_units", "sky",      "expanding", "slice",        "flight"});
  const auto read_size = [&](const char* key, Dimension dimension, double& value) {
    if (const Entry* entry = table.find(key))
      value = entry->quantity(dimension, units, non_negative);
  };
  read_size("radius", dimension::length, view.radius);
  view.azimuth = table.number_or("azimuth", view.azimuth);
  view.elevation = table.number_or("elevation", view.elevation, {-90, 90});
  read_size("speed", dimension::time, view.speed);
  read_size("duration", dimension::time, view.duration);
  read_size("trail", dimension::time, view.trail);
  read_size("slice", dimension::length, view.box.slice);
  read_size("flight", dimension::length, view.box.flight);
  if (const Entry* expanding = table.find("expanding")) view.box.expanding = expanding->flag();
  if (const Entry* centre = table.find("centre"))
    view.centre = centre->vector(dimension::length, units);
  if (const Entry* arrows = table.find("arrows")) view.arrows = arrows->flag();
  if (const Entry* hidden = table.find("hidden")) view.hidden = read_hidden(*hidden, state);
  if (const Entry* colour_by = table.find("colour_by")) {
    view.colour_by = static_cast<ColourBy>(colour_by->choice(colour_by_names));
  }
  read_optional(table.find("histogram"), view.histogram, read_interval);
  read_optional(table.find("follow"), view.follow,
                [&](const Entry& body) { return read_body_index(body, state); });
  read_optional(table.find("corotate"), view.corotate, [&](const Entry& entry) {
    const std::array pair{read_body_index(entry.items(2)[0], state),
                          read_body_index(entry.items(2)[1], state)};
    if (pair[0] == pair[1]) entry.refuse("corotate needs two different bodies");
    return pair;
  });
  read_optional(table.find("trails_about"), view.trails_about,
                [&](const Entry& body) { return read_body_index(body, state); });
  read_analysis(table, view.analysis, state);
  if (const Entry* sky = table.find("sky")) view.sky = read_sky(*sky, state);
  return view;
}

void Directory::add(std::optional<std::string_view> name) {
  if (name) indices_.emplace(*name, count_);
  ++count_;
}

std::size_t Directory::index_of(const Entry& reference) const {
  const std::string& text = reference.text();
  if (reference.is_number()) return reference.integer({1, static_cast<double>(count_)}) - 1;
  const auto [first, end] = indices_.equal_range(text);
  if (first == end) {
    constexpr std::size_t longest = 100;  // comparing two names takes the product of their lengths
    std::vector<std::string_view> names;
    for (const auto& entry : indices_) {
      if (std::max(text.size(), entry.first.size()) <= longest) names.push_back(entry.first);
    }
    const std::string_view nearest = nearest_word(text, names);
    reference.refuse(
        fmt::format("{} names '{}', but there is no such {} so far{}", reference.key(), text, noun_,
                    nearest.empty() ? "" : fmt::format("; did you mean '{}'?", nearest)));
  }
  if (std::next(first) != end) {
    reference.refuse(fmt::format("more than one {} is called '{}'; give its number", noun_, text));
  }
  return first->second;
}

}  // namespace orrery
