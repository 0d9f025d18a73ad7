#include "app/teaching/lessons/cue.hpp"

#include "app/teaching/live/session.hpp"
#include "tests/support/testing.hpp"

namespace orrery::testing {
namespace {

/// Works a Session on this thread, so that a click comes at a known point of the run.
class Clicker {
 public:
  explicit Clicker(const Lesson& lesson) : lesson_(lesson) {}

  void obey(const live::Command& command) { session_.obey(command); }
  void click(std::size_t step, Route route) { obey(cue_for(lesson_, step, route)); }
  /// Holds the run at the step's start, even if it asks no question.
  live::Snapshot start_of(std::size_t step, Route route) {
    live::Cue cue = cue_for(lesson_, step, route);
    cue.paused = true;
    obey(cue);
    return rest();
  }
  live::Snapshot rest() {
    while (session_.work(never_stop) != live::Next::wait_for_command) {
    }
    return seen();
  }
  /// Reveals the answer, if there is one, and plays flat out to the step's end.
  live::Snapshot end_of(std::size_t step) {
    click(step, Route::reveal);
    obey(live::SetSpeed{0});
    return rest();
  }
  void move_a_little() {
    const double from = seen().time;
    while (seen().time == from) session_.work(never_stop);
  }
  live::Snapshot seen() const { return session_.snapshot(); }

 private:
  const Lesson& lesson_;
  live::Session session_;
};

void check_same_run(const live::Snapshot& a, const live::Snapshot& b) {
  CHECK(a.failure + b.failure == "");
  CHECK_FALSE((a.catching_up || b.catching_up));
  CHECK(a.time == b.time);
  CHECK(a.settings == b.settings);
  CHECK(a.readings->hash == b.readings->hash);
  REQUIRE(a.readings->twins.size() == b.readings->twins.size());
  for (std::size_t k = 0; k < a.readings->twins.size(); ++k)
    CHECK(a.readings->twins[k].twin_hash == b.readings->twins[k].twin_hash);
}

Lesson lesson_from(const std::string& text) {
  const TemporaryFolder folder;
  return load_lesson(folder.write("talk.toml", text), LessonForm::without_gpu);
}

const std::string three_legs = R"(
[[step]]
caption = "One."
scene = "kepler"
until = 1.0025
[[step]]
caption = "Two."
settings = { integrator = "euler" }
until = 2
[[step]]
question = "Three?"
answer = "Three."
settings = { dt = 0.01 }
view = { plots = ["speed", "periods"] }
until = 3
)";

TEST_CASE("each step of a built-in lesson starts alike after an early click and after a jump") {
  int compared = 0;
  for (const BuiltInLesson& built_in : built_in_lessons()) {
    Lesson lesson = load_lesson(built_in.name, LessonForm::without_gpu);
    double start = 0;
    for (LessonStep& step : lesson.steps) {
      step.source.settings.insert({{"device", "cpu"}, {"threads", "1"}});
      if (!built_in_scene(step.source.name).generated) continue;
      // A crowd is made small and its story short, to keep this quick.
      step.source.settings["bodies"] = "64";
      if (!step.keep_going) start = load_source(step.source).state.time;
      if (step.until) *step.until = start + (*step.until - start) / 50;
    }
    Clicker hasty(lesson);
    for (std::size_t k = 0; k < lesson.steps.size(); ++k) {
      INFO(built_in.name, ": ", lesson.steps[k].title);
      const bool is_built_on = k + 1 < lesson.steps.size() && lesson.steps[k + 1].keep_going;
      if (!lesson.steps[k].keep_going && !is_built_on) continue;
      const live::Snapshot clicked = hasty.start_of(k, Route::onward);
      CHECK(clicked.notices.end() == std::find_if(clicked.notices.begin(), clicked.notices.end(),
                                                  [](const auto& one) { return one.error; }));
      if (!lesson.steps[k].keep_going) continue;
      CHECK(clicked.time == lesson.steps[k - 1].until.value_or(0));
      check_same_run(clicked, Clicker(lesson).start_of(k, Route::jump));
      ++compared;
    }
  }
  CHECK(compared >= 20);
}

TEST_CASE("a step starts and ends with the same bits by every route") {
  const Lesson lesson = lesson_from(three_legs);
  Clicker patient(lesson);
  for (const std::size_t step : {0, 1}) {
    patient.click(step, step == 0 ? Route::jump : Route::onward);
    CHECK(patient.end_of(step).time == lesson.steps[step].until);
  }
  const live::Snapshot start = patient.start_of(2, Route::onward);
  const live::Snapshot end = patient.end_of(2);
  CHECK((start.time == 2 && end.time == 3 && end.loads == 1));

  Clicker other(lesson);
  other.click(0, Route::jump);
  SUBCASE("two early clicks") {
    other.move_a_little();
    other.click(1, Route::onward);
    CHECK(other.seen().catching_up);
  }
  SUBCASE("after playing on past a step's end") {
    other.end_of(0);
    other.obey(live::Pause{false});
    other.move_a_little();
    other.click(1, Route::onward);
  }
  SUBCASE("after a change by hand") {
    other.click(1, Route::onward);
    other.obey(live::Change{{{"precision", "single"}}});
    CHECK_FALSE(other.seen().catching_up);
    other.move_a_little();
  }
  SUBCASE("after an edit") {
    other.click(1, Route::onward);
    other.end_of(1);
    other.obey(live::Edit{live::ReverseTime{}});
  }
  other.click(2, Route::onward);
  check_same_run(other.rest(), start);
  check_same_run(other.end_of(2), end);
  check_same_run(other.end_of(2), end);  // as when the run was played under the question
  other.click(2, Route::jump);
  check_same_run(other.rest(), start);
}

TEST_CASE("a step without an end hands on its run only to another without one") {
  const Lesson lesson = lesson_from(
      "[[step]]\ncaption = \"One.\"\nscene = \"kepler\"\n[[step]]\ncaption = \"Two.\"\n"
      "[[step]]\ncaption = \"Three.\"\nuntil = 1\n");
  Clicker clicker(lesson);
  clicker.click(0, Route::jump);
  clicker.move_a_little();
  const double reached = clicker.seen().time;
  CHECK(clicker.start_of(1, Route::onward).time == reached);
  CHECK(clicker.start_of(2, Route::onward).time == 0);
}

TEST_CASE("a step that an event stops early still leads to the next") {
  const Lesson lesson = lesson_from(R"(
[[step]]
caption = "They meet."
scene = "pythagorean"
settings = { stop-on = "encounter=0.5" }
until = 50
[[step]]
caption = "They have met."
)");
  const live::Snapshot seen = Clicker(lesson).start_of(1, Route::jump);
  CHECK_FALSE(seen.catching_up);
  CHECK((seen.time > 1 && seen.time < 2));
}

TEST_CASE("the plots against time of later steps are recorded from the run's start") {
  const Lesson lesson = lesson_from(three_legs);
  CHECK(plots_to_come(lesson, 0) == std::set{GraphKind::speed});
  CHECK(plots_to_come(lesson, 2).empty());
}

}  // namespace
}  // namespace orrery::testing
