#include "app/window/viewer.hpp"

#include <utility>

#include <epoxy/gl.h>
#include <fmt/core.h>

#include "app/teaching/live/runner.hpp"
#include "app/window/actions.hpp"
#include "app/window/capture.hpp"
#include "app/window/frame_clock.hpp"
#include "app/window/gui.hpp"
#include "app/window/languages.hpp"
#include "app/window/lecture.hpp"
#include "app/window/link.hpp"
#include "app/window/panels/gallery.hpp"
#include "app/window/panels/messages.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/panels/sweep_panel.hpp"
#include "app/window/pointer.hpp"
#include "app/window/shortcuts.hpp"
#include "app/window/status_file.hpp"
#include "app/window/tour.hpp"
#include "render/context.hpp"
#include "render/text/typesetter.hpp"
#include "sim/base/error.hpp"
#include "sim/devices/gpu_failure.hpp"
#include "sim/io/output_file.hpp"
#include "sim/io/sweep_file.hpp"
#include "sim/scenes/catalogue.hpp"

namespace orrery::window {
namespace {

live::Watch watch_for(const Presentation& shown) {
  return {.body = shown.selected,
          .histogram =
              shown.shows(Exhibit::histogram) ? std::optional(shown.histogram_range) : std::nullopt,
          .tree_cells = shown.shows(Exhibit::tree_cells),
          .force_error = shown.shows(Exhibit::force_error),
          .rounding_sample = shown.shows(Exhibit::rounding_inspector) ? shown.rounding_sample : 0,
          .analysis = shown.analysis_in_force()};
}

void inherit(Source& source, const Source& from, const std::string& key) {
  if (from.settings.contains(key)) source.settings.emplace(key, from.settings.at(key));
}

/// The switches stay as the user has set them, and a typed --bodies holds for every generated
/// scene. All else is the new scene's own.
live::Load load_after(const Source& before, const Source& typed, const std::string& name) {
  Source source{.name = name}, switches;
  // A browser's GPU suits only crowds, and has set the other switches itself.
  const bool on_gpu = before.settings.contains("device") && before.settings.at("device") == "gpu";
  if (!on_gpu || !gpu_survey().webgpu) {
    for (const char* key : {"device", "threads"}) inherit(source, before, key);
    for (const char* key : {"precision", "rounding"}) inherit(switches, before, key);
  }
  for (const BuiltInScene& scene : built_in_scenes()) {
    if (scene.name == name && scene.generated) inherit(source, typed, "bodies");
  }
  return {.source = source, .switches = switches.settings};
}

/// Of what the command line sets, a lesson takes only the threads.
Lesson with_threads(Lesson lesson, const Source& typed) {
  for (LessonStep& step : lesson.steps) inherit(step.source, typed, "threads");
  return lesson;
}

/// One frame after another: takes the newest snapshot, lets the keys, the mouse and the panels have
/// their say, draws, and passes on what they asked for.
class Viewer {
 public:
  explicit Viewer(const ViewerOptions& options);

  void run(const StopFlag& interrupted);

 private:
  UiContext ui() { return {*run_, facts_, shown_, controls_, outbox_}; }

  bool steps_large_box() const;
  void take_news();
  void note_facts();
  void draw_frame(const Events& events, double seconds);
  void deliver();
  void carry_out(WindowAction action);
  void carry_out(const Open& open);
  void carry_out(const StartLesson& start) { give(load_lesson(start.name)); }
  void carry_out(const SaveText& save);
  void carry_out(const UseLanguage& wanted);
  void carry_out(const View& view) { display_.adopt_view(view, shown_); }
  void carry_out(const ShowSweep& wanted) { sweep_.show(wanted); }
  void carry_out(const OpenMember& open) {
    note_facts();  // a lesson may just have moved on
    sweep_.choose(open, ui());
  }
  void give(Lesson lesson, std::size_t first_step = 0);
  void leave_gpu();
  void save_image(const Image& image);
  void end_film();
  template <class Action>
  void attempt(Action action);

  const ViewerOptions& options_;
  std::unique_ptr<Window> window_;
  Gui gui_{*window_};
  RunDisplay display_;
  live::Runner runner_;
  live::Shared<live::Snapshot> run_ = runner_.snapshot();

  Presentation shown_;
  WindowFacts facts_;
  Controls controls_;
  Outbox outbox_;
  Marks marks_;
  Messages messages_;
  Pointer pointer_;
  Lecture lecture_;
  std::optional<Tour> tour_;
  Gallery gallery_;
  SweepPanel sweep_;
  live::SpeedUpWatch speed_up_;
  std::optional<Capture> capture_;
  live::Watch watch_;
  Health health_;
  Stopwatch since_news_, since_input_, since_switch_;
  bool gpu_failed_ = false;
  bool quit_ = false;
};

Viewer::Viewer(const ViewerOptions& options)
    : options_(options),
      window_(options.own_window ? options.own_window() : open_window(options.size)),
      shown_(options.presentation) {
  facts_.ffmpeg = ffmpeg_is_installed();
  facts_.page = window_->page() != nullptr;
  if (options.language) attempt([&] { carry_out(UseLanguage{options.language}); });
  if (options.lesson && options.tour) {
    tour_.emplace(with_threads(*options.lesson, options.source), options.idle_seconds);
  } else if (options.lesson) {
    give(*options.lesson, options.first_step);
  } else if (is_sweep_file(options.source.name)) {
    sweep_.open(options.source.name, ui());
  } else {
    sweep_.show({options.sweep});
    runner_.send(live::Load{.source = options.source, .paused = options.paused});
  }
}

void Viewer::run(const StopFlag& interrupted) {
  const bool software = gl_info().software;
  FrameClock clock;
  while (!quit_ && !interrupted && (shown_.kiosk || !window_->should_close())) {
    // What draws should have time left to simulate.
    const double seconds = clock.begin_frame(software || steps_large_box() ? 30 : 250);
    const bool minimised = window_->minimised();
    // Drawing must not slow a benchmark down, nor a paused window drain a battery.
    const bool flying = shown_.camera.box.flight > 0 && !shown_.slide;
    const bool still = run_->benchmarking || (run_->paused && !flying && since_news_.seconds() > 2);
    const bool idle =
        still && since_input_.seconds() > 2 && !shown_.gallery && !facts_.sweep && !facts_.touring;
    Events events = window_->poll(idle || minimised ? 0.1 : 0);
    if (shown_.kiosk) events = for_kiosk(std::move(events));
    facts_.frames_per_second = clock.rate();
    take_news();
    if (events.any_input) since_input_ = {};
    // A tour must not end what the user has left running, either.
    const bool busy = capture_ || run_->recording || window_->choosing_file();
    if (tour_ && (events.any_input || busy)) tour_->give_way(lecture_, ui());
    if (tour_) tour_->advance(seconds, health_.caught_up, lecture_, ui());
    note_facts();
    shown_.full_screen = events.full_screen.value_or(shown_.full_screen);
    if (!events.complaint.empty()) messages_.warn(events.complaint);
    for (const std::string& path : events.files) ui().ask(Open{path});
    if (flying && !capture_) shown_.camera.fly(seconds);
    if (!window_->minimised()) draw_frame(events, seconds);
    if (capture_) {
      try {
        capture_->update(ui(), display_, marks_);
      } catch (const std::exception& error) {
        messages_.warn(error.what());
        capture_.reset();
        ui().send(live::Filming{});
      }
    }
    if (options_.after_frame) options_.after_frame(ui(), health_.caught_up);
    deliver();
  }
  window_->hide();
  attempt([&] { end_film(); });
  runner_.close();
  messages_.hear(runner_.snapshot()->notices);
}

bool Viewer::steps_large_box() const {
  return run_ && run_->scene && !run_->paused && !run_->replaying && run_->settings.box > 0 &&
         run_->scene->state.size() > 1'000'000;
}

void Viewer::take_news() {
  health_.caught_up = runner_.caught_up();
  const live::Shared<live::Snapshot> before = std::exchange(run_, runner_.snapshot());
  if (before != run_) since_news_ = {};
  if (!run_->scene && !run_->notices.empty()) throw InputError(run_->notices.front().text);
  messages_.hear(run_->notices);
  attempt([&] { display_.update(*run_, shown_, capture_.has_value()); });
  if (gpu_failure() && !std::exchange(gpu_failed_, true)) attempt([&] { leave_gpu(); });
  if (run_->scene) window_->set_title(run_->scene->name + " – Orrery");
  if (speed_up_.see(*run_)) since_switch_ = {};
}

void Viewer::note_facts() {
  facts_.seconds_since_news = since_news_.seconds();
  facts_.feed = display_.renderer().feed();
  facts_.film_frames = capture_ ? std::optional(capture_->frames()) : std::nullopt;
  facts_.lesson = lecture_.lesson();
  facts_.lesson_step = lecture_.step();
  facts_.asking = lecture_.asking();
  facts_.touring = tour_ && tour_->playing();
  facts_.choosing_file = window_->choosing_file();
  facts_.sweep = sweep_.facts();
  facts_.gallery_pictures = gallery_.pictures();
  facts_.speed_up = since_switch_.seconds() < 8 ? speed_up_.latest() : std::nullopt;
}

void Viewer::draw_frame(const Events& events, double seconds) {
  for (const KeyEvent& key : gui_.take_keys(events.keys)) press_key(ui(), key);
  gui_.begin_frame(shown_.scale, shown_.projector);
  controls_.begin_frame(shown_.analysis.units);
  if (shown_.gallery && !shown_.blank) {
    attempt([&] { gallery_.make_pictures(); });
    gallery_.draw(ui());
    messages_.draw(ui(), {0, 0, ImGui::GetIO().DisplaySize.x, ImGui::GetIO().DisplaySize.y});
  } else if (!shown_.blank) {
    draw_panels(ui(), messages_, sweep_);
  }
  if (tour_ && tour_->playing()) tour_->draw();
  for (const std::string& complaint : controls_.take_complaints()) messages_.warn(complaint);
  marks_ = display_.marks_for(*run_, shown_);
  lecture_.withhold_answer(marks_);
  pointer_.update(ui(), display_, marks_);

  display_.draw(shown_, marks_, window_->framebuffer_size(), seconds);
  facts_.lens = display_.renderer().lens();
  facts_.planets = display_.renderer().planets();
  facts_.heading = display_.renderer().heading();
  gui_.draw();
  for (const std::string& complaint : take_font_complaints()) messages_.warn(complaint);
  if (std::erase(outbox_.requests, Request{WindowAction::save_window}) > 0) {
    const PictureSize size = window_->framebuffer_size();
    attempt([&] { save_image(read_pixels({0, 0, size.width, size.height})); });
  }
  if (options_.status_file) glFinish();  // so that the swap is timed alone
  const Stopwatch swap;
  window_->swap_buffers();
  health_.swap_seconds += swap.seconds();
  ++health_.frames;
  if (glGetError() != GL_NO_ERROR) ++health_.gl_errors;
}

void Viewer::deliver() {
  if (!outbox_.requests.empty()) health_.caught_up = false;
  while (!outbox_.requests.empty()) {
    for (const Request& request : std::exchange(outbox_.requests, {})) {
      attempt([&] { std::visit([this](const auto& one) { this->carry_out(one); }, request); });
    }
  }
  note_facts();
  live::Watch watch = watch_for(shown_);
  watch.analysis.plots.merge(lecture_.plots_to_come());
  if (std::exchange(watch_, watch) != watch) ui().send(watch);
  if (!outbox_.commands.empty()) health_.caught_up = false;
  for (live::Command& command : std::exchange(outbox_.commands, {}))
    runner_.send(std::move(command));
  window_->set_full_screen(shown_.full_screen);
  if (Page* page = window_->page()) page->describe(caption_text(ui()));
  if (options_.status_file) write_status(*options_.status_file, ui(), health_, messages_.latest());
}

void Viewer::carry_out(WindowAction action) {
  if (action == WindowAction::quit) quit_ = true;
  if (!run_->scene) return;
  const PictureSize size = shown_.picture_size.value_or(window_->framebuffer_size());
  switch (action) {
    case WindowAction::fit_view: return display_.renderer().fit(shown_.camera, shown_.style);
    case WindowAction::stop_following: return display_.renderer().release(shown_.camera);
    case WindowAction::save_picture:
      return save_image(display_.photograph(shown_, marks_, size, {}));
    case WindowAction::toggle_film:
      if (capture_) return end_film();
      if (facts_.page) throw InputError("a page cannot film; the desktop program can");
      capture_.emplace(ui(), size);
      if (!facts_.ffmpeg)
        messages_.tell("ffmpeg is not installed, so the frames go to numbered PNGs");
      return;
    case WindowAction::abandon_loading: return runner_.abandon_loading();
    case WindowAction::choose_file: return window_->choose_file(shown_.folder);
    case WindowAction::copy_link: return messages_.tell(window_->page()->share(query_for(ui())));
    case WindowAction::show_notices: return window_->page()->show_notices();
    case WindowAction::next_step: return lecture_.move(1, ui());
    case WindowAction::previous_step: return lecture_.move(-1, ui());
    case WindowAction::end_lesson: return lecture_.end(ui());
    case WindowAction::save_window:  // between drawing and swapping
    case WindowAction::quit: return;
  }
}

void Viewer::carry_out(const Open& open) {
  if (is_lesson_file(open.name)) return carry_out(StartLesson{open.name});
  const bool from_lesson = lecture_.lesson() != nullptr;
  if (from_lesson) shown_.exhibits = Presentation{}.exhibits;
  lecture_.end(ui());
  shown_.gallery = false;
  if (is_sweep_file(open.name)) return sweep_.open(open.name, ui());
  sweep_.show({});
  ui().send(load_after(from_lesson ? options_.source : run_->source, options_.source, open.name));
}

void Viewer::carry_out(const SaveText& save) {
  const std::filesystem::path path = unused_name(*run_, shown_, save.extension);
  write_file(path, save.text, false);
  messages_.tell(tr("Saved {0}", {path.string()}));
}

void Viewer::carry_out(const UseLanguage& wanted) {
  use_language(wanted.language);
  if (const std::string credits = translator_credits(); !credits.empty()) messages_.tell(credits);
}

void Viewer::give(Lesson lesson, std::size_t first_step) {
  lecture_.start(with_threads(std::move(lesson), options_.source), first_step, ui());
}

/// A lesson's step starts again in its form for the CPU, so that its caption stays true.
void Viewer::leave_gpu() {
  ui().send(live::CheckGpu{});
  if (const Lesson* lesson = lecture_.lesson()) give(load_lesson(lesson->source), lecture_.step());
}

void Viewer::save_image(const Image& image) {
  const std::filesystem::path path = unused_name(*run_, shown_, ".png");
  write_png(path, image);
  messages_.tell(tr("Saved {0}", {path.string()}));
}

void Viewer::end_film() {
  if (!capture_) return;
  Capture capture = *std::exchange(capture_, std::nullopt);
  ui().send(live::Filming{});
  messages_.tell(capture.finish());
}

/// The one place that errors of the window's own actions reach.
template <class Action>
void Viewer::attempt(Action action) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    messages_.warn(error.what());
  }
}

}  // namespace

void run_viewer(const ViewerOptions& options, const StopFlag& interrupted) {
  Viewer(options).run(interrupted);
}

}  // namespace orrery::window
