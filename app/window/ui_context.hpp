#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "app/teaching/live/everyday.hpp"
#include "app/teaching/live/snapshot.hpp"
#include "app/teaching/live/speed_up.hpp"
#include "app/window/presentation.hpp"
#include "app/window/widgets/controls.hpp"
#include "render/renderer.hpp"
#include "sim/analysis/shown_units.hpp"
#include "sim/model/box.hpp"

namespace orrery::window {

enum class WindowAction : std::uint8_t {
  fit_view,
  stop_following,
  save_picture,
  save_window,
  toggle_film,
  abandon_loading,
  choose_file,
  copy_link,  ///< Only in a page, as is the next.
  show_notices,
  next_step,
  previous_step,
  end_lesson,
  quit,
};

/// A scene's name, or a file of any kind that Orrery reads.
struct Open {
  std::string name;

  friend bool operator==(const Open&, const Open&) = default;
};

struct StartLesson {
  std::string name;

  friend bool operator==(const StartLesson&, const StartLesson&) = default;
};

/// Into the next numbered file with this extension.
struct SaveText {
  std::string extension, text;

  friend bool operator==(const SaveText&, const SaveText&) = default;
};

/// Without a request, closes the map.
struct ShowSweep {
  std::optional<SweepRequest> request;

  friend bool operator==(const ShowSweep&, const ShowSweep&) = default;
};

/// Of the sweep that is shown.
struct OpenMember {
  std::size_t member = 0;
  bool running = false;  ///< A lesson has started it, and it needs only its ring.

  friend bool operator==(const OpenMember&, const OpenMember&) = default;
};

struct UseLanguage {
  std::shared_ptr<const Language> language;

  friend bool operator==(const UseLanguage&, const UseLanguage&) = default;
};

/// What can be asked of the window; a View is adopted.
using Request = std::variant<WindowAction, Open, StartLesson, SaveText, View, ShowSweep, OpenMember,
                             UseLanguage>;

/// What panels, keys and the mouse asked for in one frame.
struct Outbox {
  std::vector<live::Command> commands;
  std::vector<Request> requests;
};

struct SweepFacts {
  std::size_t systems = 0, ended = 0;
  std::optional<std::size_t> chosen;
  std::string failure;
};

/// What only the window knows.
struct WindowFacts {
  double frames_per_second = 0;
  double seconds_since_news = 0;  ///< From the simulation.
  Feed feed;
  Lens lens;
  std::vector<std::size_t> planets;         ///< The bodies that are drawn as discs.
  Area heading;                             ///< The clock's place in the picture.
  std::optional<std::int64_t> film_frames;  ///< While filming.
  bool ffmpeg = false;
  bool page = false;  ///< The window is a web page.
  const Lesson* lesson = nullptr;
  std::size_t lesson_step = 0;
  bool asking = false;  ///< The step's answer is not yet revealed.
  bool touring = false;
  bool choosing_file = false;
  std::size_t gallery_pictures = 0;
  std::optional<SweepFacts> sweep;
  std::optional<live::SpeedUp> speed_up;  ///< For some seconds after a switch.
};

/// All that a panel may touch, for one frame: it reads the snapshot and sends commands.
struct UiContext {
  const live::Snapshot& run;
  const WindowFacts& facts;
  Presentation& shown;
  Controls& controls;
  Outbox& outbox;

  void send(live::Command command) const { outbox.commands.push_back(std::move(command)); }
  void ask(Request request) const { outbox.requests.push_back(std::move(request)); }

  bool loaded() const { return run.scene != nullptr; }
  bool live() const { return loaded() && !run.replaying; }
  /// A class in astronomy has no use for hashes and rates, unless the panel is open.
  bool only_astronomy() const {
    return facts.lesson != nullptr && facts.lesson->subject == LessonSubject::astronomy &&
           !shown.panel;
  }
  /// Only if something is loaded.
  const State& bodies() const { return *run.runs.front().bodies; }
  /// The newest on the host. That of many bodies lags behind the picture.
  const live::Shared<State>& state() const {
    const std::vector<live::Shared<State>>& few = run.runs.front().states;
    return few.empty() ? run.readings->state : few.back();
  }
  std::int64_t bodies_present() const {
    return static_cast<std::int64_t>(bodies().size() - bodies().gone());
  }
  std::string quantity(double value, Quantity kind, int digits = 4) const {
    if (shown.kiosk) return familiar(value, kind);
    // Times are told as the clock tells them.
    const TrueValue told = kind == Quantity::time ? true_value(value, kind, run.settings)
                                                  : TrueValue{value, run.settings.units};
    return format_shown(told.value, kind, told.units, shown.analysis.units, digits);
  }
  std::string clock_text() const {
    return run.settings.box > 0 ? epoch_text(run.settings, run.time)
                                : quantity(run.time, Quantity::time);
  }
  std::string familiar(double value, Quantity kind) const {
    const TrueValue told = true_value(value, kind, run.settings);
    return live::in_everyday_units(told.value, kind, told.units);
  }
  std::string familiar_mass(double mass) const { return familiar(mass, Quantity::mass); }
};

}  // namespace orrery::window
