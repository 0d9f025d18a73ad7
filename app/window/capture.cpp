#include "app/window/capture.hpp"

#include <fmt/core.h>

#include <utility>

#include "app/window/actions.hpp"

namespace orrery::window {
namespace {

constexpr int frames_per_second = 30;

}  // namespace

Capture::Capture(const UiContext& ui, PictureSize size)
    : path_(unused_name(ui.run, ui.shown, ui.facts.ffmpeg ? ".mp4" : "-frames")),
      size_(size),
      last_wait_(ui.run.film_frames) {
  if (ui.facts.ffmpeg) {
    film_ = open_video(path_, size_, frames_per_second, false);
  } else {
    std::filesystem::create_directory(path_);
    film_ = open_numbered_pngs(path_ / "frame.png", false);
  }
  ui.send(live::Filming{frames_per_second});
}

void Capture::update(const UiContext& ui, RunDisplay& display, const Marks& marks) {
  if (std::exchange(last_wait_, ui.run.film_frames) == ui.run.film_frames) return;
  film_->add(display.photograph(ui.shown, marks, size_, 1.0 / frames_per_second));
  ui.shown.camera.fly(1.0 / frames_per_second);
  ++frames_;
  ui.send(live::FilmFrameTaken{});
}

std::string Capture::finish() {
  film_->finish();
  return tr("Saved {0} frames in {1}", {std::to_string(frames_), path_.string()});
}

}  // namespace orrery::window
