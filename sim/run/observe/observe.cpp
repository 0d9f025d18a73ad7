#include "sim/run/observe/observe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "sim/base/error.hpp"
#include "sim/io/earth_passes.hpp"
#include "sim/io/output_file.hpp"
#include "sim/io/table/cells.hpp"
#include "sim/run/note.hpp"
#include "sim/run/observe/columns.hpp"
#include "sim/run/observe/eclipses.hpp"
#include "sim/run/observe/event_tables.hpp"
#include "sim/run/observe/observing_times.hpp"
#include "sim/run/observe/sky_table.hpp"
#include "sim/run/observe/timeline.hpp"
#include "sim/run/shared_options.hpp"

#include "sim/model/placement.hpp"
#include "sim/run/observe/approach_spread.hpp"
#include "sim/run/observe/box_tables.hpp"
#include "sim/run/sweep.hpp"

namespace orrery {
namespace {

constexpr const char* scene_with_moon = "solar-system-moon";

/// The Earth's tides move the Moon 3.8 cm further out each year.
constexpr const char* receding_moon = "migration:around=Earth,body=Moon,tau_a=-1e10yr";

/// Unless another is named, this is Orrery's best model of the real sky.
Arguments with_real_sky(const Arguments& arguments) {
  if (arguments.text("SOURCE").value_or("solar-system") != "solar-system") return arguments;
  if (arguments.has("SOURCE")) {
    print_note(fmt::format(
        "The sky needs the Earth apart from the Moon, so this observes {}, with the Earth's tides.",
        scene_with_moon));
  }
  std::vector<std::string> forces = arguments.all("--with");
  forces.insert(forces.begin(), receding_moon);
  return arguments.with("SOURCE", {scene_with_moon}).with("--with", forces);
}

std::size_t body_called(const Scene& scene, std::string_view name, std::string_view cure) {
  const std::vector<std::string>& names = scene.state.name;
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    throw InputError(fmt::format("{} has no body called {}; {}", scene.name, name, cure));
  return found - names.begin();
}

std::size_t observer_from(const Arguments& arguments, const Scene& scene) {
  if (const auto from = arguments.text("--from"))
    return index_of_body(body_word(*from), scene.state, "--from");
  if (has_joint_earth(scene)) {
    throw InputError(fmt::format(
        "the Earth of {} is the barycentre of the Earth and the Moon, from which Mars is up to 17″ "
        "off; use {}, or give --from Earth to observe from there",
        scene.name, scene_with_moon));
  }
  return body_called(scene, "Earth", "give the observer with --from BODY");
}

std::string sky_text(const Arguments& arguments, const Timeline& timeline, const StopFlag& stop) {
  const Scene& scene = timeline.scene();
  std::vector<std::size_t> bodies = observed_bodies(arguments, scene.state);
  std::optional<Site> site;
  if (const auto text = arguments.text("--site")) site = parse_site("--site", *text);
  const std::vector<double> times = observing_times(arguments, timeline, bodies.size());
  const SkyTable table(scene, observer_from(arguments, scene), std::move(bodies), site);
  std::vector<std::string> rows(times.size());
  timeline.visit(
      times, [&](std::size_t k, const State& state) { rows[k] = table.rows(state); }, stop);
  return fmt::format("{}{}", table.header(), fmt::join(rows, ""));
}

std::string eclipses_text(const Arguments& arguments, const Timeline& timeline,
                          const StopFlag& stop) {
  const Scene& scene = timeline.scene();
  const std::string cure = fmt::format("--eclipses needs a scene like {}", scene_with_moon);
  const EclipseBodies bodies{body_called(scene, "Sun", cure), body_called(scene, "Earth", cure),
                             body_called(scene, "Moon", cure)};
  const double end = observed_end(arguments, timeline);
  const std::array span{std::min(scene.state.time, end), std::max(scene.state.time, end)};
  const double day = si::day / unit_system(scene.settings.units).seconds;
  // The last look lies beyond the end.
  const double gap = days_between_looks_for_eclipses * day;
  const std::vector<double> looks = times_between(span[0], span[1] + gap, gap, 1);
  std::map<double, Eclipse> eclipses;
  const auto look = [&](std::size_t /*index*/, const State& state) {
    const std::optional<Eclipse> found = eclipse_near(state, scene.settings, bodies);
    if (!found || found->time < span[0] || found->time > span[1]) return;
    const auto known = eclipses.lower_bound(found->time - day);
    if (known == eclipses.end() || known->first > found->time + day) eclipses[found->time] = *found;
  };
  timeline.visit(looks, look, stop);
  const std::optional<Calendar> calendar = calendar_of(scene);
  std::string text = fmt::format("kind,type,time{},gamma\n", time_titles(calendar));
  for (const auto& [time, eclipse] : eclipses) {
    text += fmt::format("{},{},{}{},{:.4f}\n", eclipse.solar ? "solar" : "lunar", eclipse.type,
                        time, time_cells(calendar, time), eclipse.gamma);
  }
  return text;
}

/// A row for each time and each of the `bodies` that is still there. Titles and cells begin with a
/// comma.
std::string table_at_times(const Arguments& arguments, const Timeline& timeline,
                           const std::vector<std::size_t>& bodies, const std::string& titles,
                           const std::function<std::string(const State&, std::size_t)>& cells,
                           const StopFlag& stop) {
  const std::optional<Calendar> calendar = calendar_of(timeline.scene());
  const std::vector<double> times = observing_times(arguments, timeline, bodies.size());
  std::vector<std::string> rows(times.size());
  const auto write_rows = [&](std::size_t k, const State& state) {
    const std::vector<bool> present = presence(state);
    const std::string dates = time_cells(calendar, times[k]);
    for (const std::size_t body : bodies) {
      if (!present[body]) continue;
      rows[k] += fmt::format("{},{}{}{}\n", table::text_cell(body_label(state, body)), times[k],
                             cells(state, body), dates);
    }
  };
  timeline.visit(times, write_rows, stop);
  return fmt::format("body,time{}{}\n{}", titles, time_titles(calendar), fmt::join(rows, ""));
}

std::string states_text(const Arguments& arguments, const Timeline& timeline,
                        const StopFlag& stop) {
  const Scene& scene = timeline.scene();
  const UnitSystem& units = unit_system(scene.settings.units);
  std::string titles;
  for (const char* axis : {"x", "y", "z"}) titles += "," + length_title(axis, scene);
  for (const char* axis : {"vx", "vy", "vz"})
    titles += units.velocity.empty() ? fmt::format(",{}", axis)
                                     : fmt::format(",{} [{}]", axis, units.velocity);
  const auto cells = [](const State& state, std::size_t body) {
    const Vec3 &x = state.position[body], &v = state.velocity[body];
    return fmt::format(",{},{},{},{},{},{}", x.x, x.y, x.z, v.x, v.y, v.z);
  };
  return table_at_times(arguments, timeline, observed_bodies(arguments, scene.state), titles, cells,
                        stop);
}

std::string velocities_text(const Arguments& arguments, const Timeline& timeline,
                            const StopFlag& stop) {
  const Scene& scene = timeline.scene();
  const Vec3 toward = observer_direction(arguments);
  const bool sized = scene.settings.units != Units::nbody;
  const double factor = sized ? 1e3 * speed_factor(scene) : 1;
  // The frame of a planetary system is arbitrary, and its drift would be an instrument's offset.
  const Vec3 drift = centre_of_system(scene.state, scene.settings).velocity;
  const auto is_flat = [&](const std::vector<Vec3>& vectors) {
    return std::ranges::all_of(
        vectors, [&](const Vec3& one) { return dot(one - vectors.front(), toward) == 0; });
  };
  if (is_flat(scene.state.position) && is_flat(scene.state.velocity))
    print_note(
        "The orbits are seen face-on, and show no velocity; give an --observer in their plane.");
  const auto cells = [&](const State& state, std::size_t body) {
    return fmt::format(",{:.12g}", 0.0 - factor * dot(state.velocity[body] - drift, toward));
  };
  return table_at_times(arguments, timeline,
                        arguments.has("--of") ? observed_bodies(arguments, scene.state)
                                              : std::vector{heaviest_body(scene.state)},
                        sized ? ",velocity [m/s]" : ",velocity", cells, stop);
}

struct Question {
  Option option;
  std::string_view takes;  ///< Its further options, between spaces.
  std::string (*table)(const Arguments&, const Timeline&, const StopFlag&);
  bool of_sky = false;
  bool timing = false;  ///< Its digits matter more than the speed of the run.
};

const std::vector<Question>& questions() {
  static const std::vector<Question> all{
      {{"--sky", "", "The bodies' places in the sky, with light time."},
       " --at --interval --of --from --site ",
       sky_text,
       true},
      {{"--eclipses", "", "The eclipses of the Sun and the Moon from the start to --until."},
       "",
       eclipses_text,
       true},
      {{"--states", "", "Positions and velocities."}, " --at --interval --of ", states_text},
      {{"--velocities", "", "The radial velocity of the heaviest body. Positive is away."},
       " --at --interval --of --observer ",
       velocities_text},
      {{"--transits", "",
        "The times, durations and impact parameters of transits of the heaviest body."},
       " --of --about --observer ",
       transits_table,
       false,
       true},
      {{"--approaches", "BODY[:D]", "The closest approaches to this body, or those within D."},
       " --of --spread ",
       approaches_table,
       false,
       true},
      {{"--apsides", "", "The pericentres and apocentres, about a star or in a galaxy."},
       " --of --about ",
       apsides_table},
      {{"--power", "", "A box's power spectrum, beside that of linear theory."},
       " --at --interval ",
       power_table},
      {{"--halos", "", "A box's halos, as friends of friends."}, " --at --interval ", halos_table}};
  return all;
}

std::string flags_of_questions(const std::function<bool(const Question&)>& wanted) {
  std::vector<std::string_view> flags;
  for (const Question& one : questions()) {
    if (wanted(one)) flags.emplace_back(one.option.name);
  }
  return listed(flags, "or");
}

const Question& checked_question(const Arguments& arguments) {
  const auto asked = [&](const Question& one) { return arguments.has(one.option.name); };
  if (std::ranges::count_if(questions(), asked) > 1)
    throw InputError("say what to observe with only one flag: " + flags_of_questions(asked));
  if (std::ranges::none_of(questions(), asked)) {
    throw InputError("say what to observe: " +
                     flags_of_questions([](const Question&) { return true; }));
  }
  const Question& question = *std::ranges::find_if(questions(), asked);
  for (const char* flag :
       {"--at", "--interval", "--from", "--of", "--site", "--about", "--observer", "--spread"}) {
    const auto takes = [&](const Question& one) { return lists(one.takes, flag); };
    if (arguments.has(flag) && !takes(question))
      throw InputError(fmt::format("{} is for {}", flag, flags_of_questions(takes)));
  }
  if (!question.of_sky && !arguments.has("SOURCE"))
    throw InputError(question.option.name + " needs a SOURCE");
  if (arguments.has("--spread") && !observes_sweep(arguments))
    throw InputError("--spread is for a sweep; give --clones, with --covariance or --scatter");
  if (const auto site = arguments.text("--site")) parse_site("--site", *site);
  observer_direction(arguments);
  check_observing_times(arguments);
  return question;
}

std::string answer_to(const Question& question, const Arguments& arguments, Timeline& timeline,
                      const StopFlag& stop) {
  const std::string& flag = question.option.name;
  const bool in_box = timeline.scene().settings.box > 0;
  if (flag != "--states" && in_box != lists(" --power --halos ", flag))
    throw InputError(flag + (in_box ? " is for open space, and not for a box"
                                    : " is for a box, such as cosmic-web"));
  if (question.timing) timeline.prefer_exact_method();
  if (question.of_sky && timeline.scene().settings.units == Units::nbody) {
    throw InputError(
        "light time needs units that have a size, and these bodies have none; give "
        "them some with --units");
  }
  return question.table(arguments, timeline, stop);
}

std::string table_for(const Question& question, const Arguments& arguments, const StopFlag& stop) {
  if (!observes_sweep(arguments)) {
    Timeline timeline(source_from(arguments), stop);
    return answer_to(question, arguments, timeline, stop);
  }
  const ObservedSweep sweep(arguments);
  if (arguments.has("--spread")) return approach_spread_table(sweep, stop);
  return sweep.table(
      [&](Timeline& member) { return answer_to(question, sweep.arguments(), member, stop); }, stop);
}

}  // namespace

std::vector<Option> observe_options() {
  std::vector<Option> options;
  for (const Question& question : questions()) options.push_back(question.option);
  options.insert(
      options.end(),
      {{"--at", "T,...|FILE", "The times, such as now or 2027-08-02T10:07Z; or a file of them."},
       {"--until", "T", "Observe from the start, or from --date, to this time."},
       {"--for", "T", "Observe for so long."},
       {"--interval", "T", "Between observations up to --until; by default a day."},
       {"--of", "LIST", "Only these bodies: names, components or numbers, as in Moon,Mars."},
       {"--from", "BODY", "Whose sky it is; by default the Earth's."},
       {"--site", "LAT,LON", "Add altitude and azimuth at this place, in degrees north and east."},
       {"--about", "BODY", "The body that is transited, or that apsides are measured from."},
       {"--observer", "X,Y,Z", "The direction of who sees transits and velocities; by default +z."},
       {"--spread", "",
        "A row for each approach, with its spread over a sweep and the share that hits."},
       {"--output", "FILE.csv", "Write the table there, and not to standard output."},
       force_option()});
  std::ranges::move(sweep_axis_options(), std::back_inserter(options));
  return with_source_options(std::move(options), false);
}

std::string observe(const Arguments& arguments, const StopFlag& stop) {
  const Question& question = checked_question(arguments);
  std::optional<OutputFile> file;
  if (const auto path = arguments.text("--output")) {
    protect_inputs(arguments, {"SOURCE", "--at", "--add", "--systems", "--covariance"}, *path);
    file.emplace(*path, arguments.has("--force"));
  }
  std::string text =
      table_for(question, question.of_sky ? with_real_sky(arguments) : arguments, stop);
  if (file) {
    file->write(text);
    file->commit();
  }
  return text;
}

}  // namespace orrery
