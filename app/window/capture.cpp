#include "app/window/capture.hpp"

#include <fmt/core.h>

#include <utility>

#include "app/window/actions.hpp"

namespace orrery::window {
namespace {

constexpr int frames_per_second = 30;

}  // namespace

Capture::Capture(const Desk& desk, PictureSize size)
    : path_(unused_name(desk.run, desk.shown, desk.facts.ffmpeg ? ".mp4" : "-frames")),
      size_(size),
      last_wait_(desk.run.film_frames) {
  if (desk.facts.ffmpeg) {
    film_ = open_video(path_, size_, frames_per_second, false);
  } else {
    std::filesystem::create_directory(path_);
    film_ = open_numbered_pngs(path_ / "frame.png", false);
  }
  desk.send(live::Filming{frames_per_second});
}

void Capture::update(const Desk& desk, Stage& stage, const Marks& marks) {
  if (std::exchange(last_wait_, desk.run.film_frames) == desk.run.film_frames) return;
  film_->add(stage.photograph(desk.shown, marks, size_, 1.0 / frames_per_second));
  ++frames_;
  desk.send(live::FilmFrameTaken{});
}

std::string Capture::finish() {
  film_->finish();
  return fmt::format("Saved {} frames in {}", frames_, path_.string());
}

}  // namespace orrery::window
