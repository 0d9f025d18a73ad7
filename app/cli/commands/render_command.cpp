#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "app/cli/commands/commands.hpp"
#include "app/cli/commands/render_lesson.hpp"
#include "app/cli/commands/render_options.hpp"
#include "app/teaching/experiments/twin.hpp"
#include "app/window/languages.hpp"
#include "render/context.hpp"
#include "render/media/film.hpp"
#include "render/output/footage.hpp"
#include "render/output/image.hpp"
#include "render/text/typesetter.hpp"
#include "sim/base/error.hpp"
#include "sim/io/output_file.hpp"
#include "sim/io/reading.hpp"
#include "sim/run/note.hpp"
#include "sim/run/progress.hpp"
#include "sim/run/report.hpp"
#include "sim/run/shared_options.hpp"

namespace orrery {
namespace {

constexpr std::int64_t most_frames = 100'000;

struct Output {
  std::filesystem::path path;
  PictureSize size;
  std::optional<std::int64_t> frames;
  int rate = 30;
  bool force = false;
  OutputClaim claim;

  bool video() const { return is_video_name(path); }
  bool still() const { return !video() && !frames; }
};

/// A scene to be run, or a trajectory and its first frame.
struct Material {
  std::optional<TrajectoryReader> trajectory;
  Scene scene;
  std::vector<Settings> settings;  ///< Of each run, since a twin may have a clock of its own.
};

/// Evenly spaced moments; a single one is the end.
struct Schedule {
  double start = 0, end = 0;
  std::int64_t frames = 1;

  double share(std::int64_t k) const {
    return frames > 1 ? static_cast<double>(k) / static_cast<double>(frames - 1) : 1;
  }
  double time(std::int64_t k) const { return std::lerp(start, end, share(k)); }
  std::string name(std::int64_t k) const { return fmt::format("frame {} of {}", k + 1, frames); }
};

Output output_from(const Arguments& arguments) {
  Output output{*arguments.text("--output"),
                parse_picture_size("--size", arguments.text("--size").value_or("1920x1080")),
                arguments.integer("--frames", {1, most_frames}),
                static_cast<int>(arguments.integer("--fps", {1, 240}).value_or(30)),
                arguments.has("--force")};
  if (!output.video() && !has_extension(output.path, ".png")) {
    throw InputError(fmt::format("--output must end in .png, .mp4, .mov, .mkv or .webm, not '{}'",
                                 output.path.string()));
  }
  if (output.video() && !ffmpeg_is_installed()) {
    throw InputError(fmt::format(
        "video needs ffmpeg, which is not installed; install it, or get numbered PNGs with "
        "--output {} --frames {}",
        std::filesystem::path(output.path).replace_extension(".png").string(),
        output.frames.value_or(300)));
  }
  output.claim = output.still() ? OutputClaim(output.path, output.force)
                                : claim_film(output.path, output.force);
  return output;
}

void load(const Arguments& arguments, Material& material) {
  const Source source = source_from(arguments);
  if (!is_trajectory(source.name)) {
    material.scene = load_and_report(source);
    return;
  }
  std::vector<std::string> for_runs{"--set", "--add", "--date", "--against", "--cells"};
  for (const auto& setting : source.settings) {
    if (setting.first != "device" && setting.first != "threads")
      for_runs.push_back(flag_of(setting.first));
  }
  for (const std::string& flag : for_runs) {
    if (!arguments.has(flag)) continue;
    throw InputError(fmt::format("{} does not apply to {}: a trajectory is replayed, not run", flag,
                                 source.name));
  }
  material.scene = material.trajectory.emplace(source.name).scene(0);
}

Schedule schedule_from(const Arguments& arguments, const Output& output, Material& material) {
  Scene& scene = material.scene;
  Schedule schedule{scene.state.time};
  std::int64_t natural_frames = 10 * output.rate;
  if (const auto& trajectory = material.trajectory) {
    const std::vector<double> times = trajectory->times();
    const auto [earliest, latest] = std::minmax(times.front(), times.back());
    schedule.end =
        arguments.has("--until")
            ? require_in_range("--until", until_from(arguments, scene), {earliest, latest})
            : times.back();
    const double sign = sign_of_time(scene.settings);
    natural_frames = 1 + std::count_if(times.begin(), times.end(), [&](double time) {
                       return sign * time < sign * schedule.end;
                     });
  } else if (arguments.has("--until")) {
    schedule.end = until_from(arguments, scene);
    head_for(schedule.end, arguments, scene);
  } else {
    const double story = output.still() ? 0 : scene.view.duration;
    if (!output.still() && story == 0) {
      throw InputError(
          "a film of this source needs --until T, the simulated time at which it ends");
    }
    schedule.end = schedule.start + sign_of_time(scene.settings) * story;
  }
  if (!output.still()) schedule.frames = output.frames.value_or(natural_frames);
  return schedule;
}

std::vector<std::unique_ptr<Footage>> footage_from(const Arguments& arguments, Material& material,
                                                   Renderer& renderer, Style& style) {
  std::vector<std::unique_ptr<Footage>> runs;
  Scene& scene = material.scene;
  material.settings = {scene.settings};
  if (material.trajectory) {
    runs.push_back(recorded_footage(*material.trajectory, renderer));
    return runs;
  }
  const Overrides change = assignments_from(arguments, "--against");
  if (const auto note = soften_like_twin(scene, change)) print_note(*note);
  runs.push_back(live_footage(scene.settings, scene.state, renderer));
  if (arguments.has("--against")) {
    style.run_names[1] = describe_change(change);
    const Settings& twin = material.settings.emplace_back(twin_settings(scene.settings, change));
    runs.push_back(live_footage(twin, twin_state(scene.state, scene.settings, twin, change),
                                renderer, Run::twin));
  }
  return runs;
}

/// Null for a still.
std::unique_ptr<Film> open_film(const Output& output) {
  if (output.still()) return nullptr;
  if (!output.video()) return open_numbered_pngs(output.path, output.force);
  if (output.size.width % 2 != 0 || output.size.height % 2 != 0) {
    print_note("Players need even sides, so the film gains a black pixel on each odd one.");
  }
  return open_video(output.path, output.size, output.rate, output.force);
}

/// The way to one frame can be long, and for a still it is the whole job.
void bring_to_frame(const std::vector<std::unique_ptr<Footage>>& runs,
                    const std::vector<Settings>& settings, const Schedule& schedule, std::int64_t k,
                    double trail, Progress& progress, const StopFlag& stop) {
  const double from = k > 0 ? schedule.time(k - 1) : schedule.start;
  double to = schedule.time(k);
  double covered = 0;  // by the runs that are there already
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const std::unique_ptr<Footage>& run = runs[index];
    run->show_at(twin_time(settings.front(), settings[index], to), trail, stop, [&](double own) {
      if (!progress.due()) return;
      const double reached = twin_time(settings[index], settings.front(), own);
      if ((reached - from) * (to - from) <= 0) return;
      const double mean = from + (covered + reached - from) / static_cast<double>(runs.size());
      progress.show((mean - schedule.start) / (schedule.end - schedule.start), schedule.name(k));
    });
    if (const auto ending = run->ending()) to = ending->time;
    covered += to - from;
  }
}

Camera camera_for(const Shot& shot, Renderer& renderer, bool keep_centre) {
  Camera camera = camera_from(shot.view);
  camera.follow_centre_of_mass = shot.follow_centre_of_mass;
  if (shot.view.radius == 0) renderer.fit(camera, shot.style);
  if (keep_centre) camera.centre = shot.view.centre;
  return camera;
}

void report(const Output& output, const Schedule& schedule, std::vector<double> drawing_seconds,
            const Feed& feed, bool json) {
  const std::string name = output.path.string();
  if (json) {
    std::sort(drawing_seconds.begin(), drawing_seconds.end());
    const nlohmann::ordered_json object{
        {"output", name},
        {"width", output.size.width},
        {"height", output.size.height},
        {"frames", schedule.frames},
        {"time", schedule.end},
        {"renderer", gl_info().renderer},
        {"feed", feed.name},
        {"drawing_seconds", drawing_seconds[drawing_seconds.size() / 2]}};
    fmt::print("{}\n", object.dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
    return;
  }
  const std::string what = output.still() ? name
                           : output.video()
                               ? fmt::format("{} to {}", counted(schedule.frames, "frame"), name)
                               : fmt::format("{} from {} on", counted(schedule.frames, "picture"),
                                             numbered_name(output.path, 0).string());
  fmt::print("Wrote {} ({}x{}, drawn by {} from {}).\n", what, output.size.width,
             output.size.height, gl_info().renderer, feed.name);
}

void render(const Arguments& arguments) {
  const Output output = output_from(arguments);
  Material material;
  load(arguments, material);
  Shot shot = shot_from(arguments, material.scene);
  Schedule schedule = schedule_from(arguments, output, material);

  const OffscreenContext context;
  Renderer renderer;
  Photographer photographer(output.size);
  const auto runs = footage_from(arguments, material, renderer, shot.style);
  const StopFlag& stop = stop_on_interrupt();
  const std::unique_ptr<Film> film = open_film(output);

  Camera camera;
  OverlayMaker overlays;
  std::vector<double> drawing_seconds;
  std::int64_t k = 0;
  for (Progress progress; k < schedule.frames; ++k) {
    bring_to_frame(runs, material.settings, schedule, k, shot.style.trail, progress, stop);
    if (stop) break;
    if (k == 0) camera = camera_for(shot, renderer, arguments.has("--centre"));
    if (k > 0) camera.azimuth = shot.view.azimuth + shot.spin * schedule.share(k);
    if (k > 0) camera.fly(1.0 / output.rate);
    Marks marks;
    if (shot.cells) marks.cells = runs.front()->tree_cells();
    for (std::size_t run = 0; run < runs.size() && !shot.view.analysis.overlays.empty(); ++run) {
      const auto [state, settings] = runs[run]->present();
      marks.figures.push_back(overlays.figures(state, settings, shot.view.analysis, camera.radius));
    }
    const Image image = photographer.take(renderer, camera, shot.style, marks, 1.0 / output.rate);
    film ? film->add(image) : write_png(output.path, image, output.force);
    drawing_seconds.push_back(photographer.drawing_seconds());
    for (const std::string& complaint : take_font_complaints()) print_note(complaint);
    if (progress.due()) progress.show(schedule.share(k), schedule.name(k));
    if (const auto ending = runs.front()->ending()) {
      print_note(fmt::format("The run stopped at t = {}: {}.",
                             format_quantity(ending->time, Quantity::time, shot.style.units),
                             ending->why));
      schedule = {schedule.start, ending->time, k + 1};
    }
  }
  if (film) film->finish();
  if (k == 0) throw RunError("interrupted before the first picture; nothing was written");
  if (k < schedule.frames) {
    throw RunError(
        fmt::format("interrupted; the first {} of {} frames were written", k, schedule.frames));
  }
  report(output, schedule, drawing_seconds, renderer.feed(), arguments.has("--json"));
}

void adopt_language(const Arguments& arguments) {
  const auto name = arguments.text("--language");
  if (!name) return;
  // A worksheet is printed by the browser that opens it, with that browser's fonts.
  const bool worksheet = has_extension(*arguments.text("--output"), ".html");
  (worksheet ? set_language : window::use_language)(window::language_named(*name));
  if (const std::string credits = window::translator_credits(); !credits.empty())
    print_note(credits);
}

}  // namespace

Command render_command() {
  std::vector<Option> options{
      {.name = "--output",
       .value = "FILE",
       .help = "A picture (.png) or a film (.mp4, .mov, .mkv, .webm); of a lesson, numbered slides "
               "(.png) or a worksheet (.html).",
       .required = true},
      {"--lesson", "NAME", "A built-in lesson or a lesson file, in place of SOURCE."},
      {"--size", "WxH",
       fmt::format("1920x1080 unless given; each side from {} to {}.", smallest_picture_side,
                   largest_picture_side)},
      {"--until", "T", "The time or date of the picture, or of a film's last frame."},
      {"--frames", "K", "So many frames, evenly spaced in time; with .png, as numbered files."},
      {"--fps", "N", "Frames a second; 30 unless given."},
      {"--language", "CODE|FILE",
       "en, de, ja or a .po file; en unless given. de and ja are machine translations."},
      force_option(),
      json_option()};
  for (Option& option : look_options()) options.push_back(std::move(option));
  options = with_source_options(std::move(options), false);
  return {"render",
          "Draw a picture or a film of a scene, a file or a trajectory, or a lesson's slides, with "
          "no display.",
          options, [options](const Arguments& arguments) {
            adopt_language(arguments);
            if (names_a_lesson(arguments)) return render_lesson(arguments, options);
            if (!arguments.has("SOURCE")) throw InputError("SOURCE or --lesson is required");
            render(arguments);
          }};
}

}  // namespace orrery
