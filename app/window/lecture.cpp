#include "app/window/lecture.hpp"

#include <utility>

namespace orrery::window {
namespace {

std::vector<live::Variation> variations(const std::vector<LessonTwin>& twins) {
  std::vector<live::Variation> list;
  list.reserve(twins.size());
  for (const LessonTwin& twin : twins) list.push_back({twin.label, twin.change});
  return list;
}

void show_exhibits(const LessonStep& step, const Desk& desk) {
  Presentation& shown = desk.shown;
  shown.exhibits = {step.exhibits.begin(), step.exhibits.end()};
  shown.run_label = step.label;
  shown.style.twin_layout = step.layout;
  shown.benchmark_cases = variations(step.benchmarks);
  if (step.shows(Exhibit::benchmark)) {
    desk.send(live::Benchmark{shown.benchmark_cases});
  } else {
    desk.send(live::StopBenchmark{});
  }
  if (step.shows(Exhibit::convergence) || step.shows(Exhibit::cost))
    desk.send(live::MeasureConvergence{});
}

}  // namespace

void Lecture::start(Lesson lesson, const Desk& desk) {
  lesson_ = std::move(lesson);
  desk.shown.panel = false;
  desk.shown.adding_bodies = false;
  enter(0, false, desk);
}

void Lecture::move(int steps, const Desk& desk) {
  const std::size_t wanted = step_ + steps;  // wraps below zero
  if (lesson_ && wanted < lesson_->steps.size()) enter(wanted, steps == 1, desk);
}

void Lecture::end(const Desk& desk) {
  if (!std::exchange(lesson_, std::nullopt)) return;
  desk.send(live::PauseAt{});
  desk.shown.panel = true;
  desk.shown.run_label.clear();
  desk.shown.benchmark_cases.clear();
}

void Lecture::enter(std::size_t index, bool from_the_step_before, const Desk& desk) {
  step_ = index;
  const LessonStep& step = lesson_->steps[index];
  if (from_the_step_before && step.keep_going) {
    if (!step.changes.empty()) desk.send(live::Change{step.changes});
    // An unchanged view leaves the camera where the lecturer has put it.
    if (step.view != lesson_->steps[index - 1].view) desk.ask(step.view);
    desk.send(live::SetSpeed{step.view.speed});
  } else {
    desk.send(live::Load{step.source, variations(step.twins), step.view, true});
  }
  desk.send(live::PauseAt{step.until});
  desk.send(live::Pause{false});
  show_exhibits(step, desk);
}

}  // namespace orrery::window
