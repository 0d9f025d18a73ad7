#include "sim/analysis/graph_recorder.hpp"
#include "tests/app/live/console.hpp"
#include "tests/support/testing.hpp"

namespace orrery::testing {
namespace {

using namespace live;

const Overrides cluster{
    {"bodies", "100"}, {"rounding", "fused"}, {"dt", "0.01"}, {"device", "cpu"}, {"threads", "1"}};

Overrides cluster_with(Overrides settings) {
  settings.insert(cluster.begin(), cluster.end());
  return settings;
}

Overrides cluster_on(DeviceKind device) {
  return cluster_with({{"device", setting_text({.device = device}, "device")}});
}

TEST_ON_EACH_DEVICE("runner: pacing and watching change no bit of a run") {
  Console console;
  console.load("plummer", cluster_on(device));
  console.send(SetSpeed{3});
  console.send(Watch{.body = 3, .force_error = true, .rounding_sample = 1});
  const auto seen = console.run_to(0.5);
  CHECK(seen->step == 50);
  CHECK(seen->readings->hash == hash_after("plummer", cluster, 50));
  CHECK(seen->runs.front().frame->step == 50);
  CHECK(seen->runs.front().frame->on_gpu == (device == DeviceKind::gpu));
  CHECK(seen->readings->force_term);
  CHECK(seen->force_error.value_or(ForceError{1}).median < 1e-14);
}

TEST_ON_EACH_DEVICE(
    "runner: long steps with levels are shown on their way and rest at a whole one") {
  Overrides settings = cluster_on(device);
  settings.insert({{"integrator", "leapfrog"}, {"levels", "6"}});
  settings["dt"] = "1";
  Console console;
  console.load("plummer", settings);
  console.send(SetSpeed{1});
  console.send(Pause{false});
  console.wait_until(
      [](const Snapshot& seen) { return seen.runs.front().frame->time > seen.time; });
  console.send(Pause{true});
  const auto seen = console.at_rest();
  CHECK(seen->runs.front().frame->time == seen->time);
  CHECK(seen->readings->hash == hash_after("plummer", settings, seen->step));
}

TEST_CASE("runner: single steps and reset") {
  Console console;
  const std::string start = console.load("plummer", cluster)->readings->hash;
  for (int i = 0; i < 3; ++i) console.send(SingleStep{});
  CHECK(console.at_rest()->readings->hash == hash_after("plummer", cluster, 3));
  console.send(Reset{});
  CHECK(console.at_rest()->readings->hash == start);
}

TEST_ON_EACH_DEVICE("runner: a switch keeps the state and marks the plots") {
  Console console;
  console.load("plummer", cluster_with({{"kernel", "serial"}}));
  const std::string before = console.run_to(0.2)->readings->hash;
  const std::string name = setting_text({.device = device}, "device");
  CHECK(console.ask(Change{{{"device", name}, {"kernel", "tuned"}}})->readings->hash == before);
  CHECK(console.run_to(0.4)->readings->hash == hash_after("plummer", cluster, 40));

  console.send(Change{{{"precision", "single"}}});
  const auto seen = console.run_to(0.5);
  CHECK(seen->settings.precision == Precision::float32);
  CHECK(seen->history->marks.back().label == "single");
  CHECK(seen->history->marks.back().time == 0.4);
  CHECK(seen->history->runs[0].conservation.samples().back().time == 0.5);
}

TEST_CASE("runner: a snapshot's spline gives way to a teaching kernel unless it was chosen") {
  Console console;
  console.load(data_file("files/swift_mpc.hdf5").string(), {{"softening", "0.1"}, {"dt", "0.01"}});
  const auto law_after = [&](const Overrides& change) {
    return console.ask(Change{change})->settings.softening_law;
  };
  CHECK(law_after({{"kernel", "serial"}}) == SofteningLaw::plummer);
  CHECK(law_after({{"kernel", "tuned"}, {"dt", "0.02"}}) == SofteningLaw::spline);
  law_after({{"softening-law", "plummer"}});
  CHECK(law_after({{"dt", "0.01"}}) == SofteningLaw::plummer);
  law_after({{"softening-law", "spline"}});
  CHECK(mentions(complaint(console.ask(Change{{{"kernel", "serial"}}})), "cannot soften"));
}

TEST_CASE("runner: a command cancels a step that would take minutes") {
  Console console;
  console.send(Load{{"plummer", cluster_with({{"bodies", "200000"}, {"kernel", "serial"}})}});
  CHECK(console.ask(Change{{{"rounding", "separate"}}})->settings.rounding == Rounding::separate);
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  CHECK(console.ask(Pause{})->step == 0);
}

TEST_CASE("runner: what is refused leaves the run as it was") {
  Console console;
  console.load("plummer", cluster);
  const std::string before = console.run_to(0.1)->readings->hash;
  CHECK(mentions(complaint(console.ask(Change{{{"dt", "nan"}}})), "dt"));
  CHECK(mentions(complaint(console.ask(Change{{{"softening", "-1"}}})), "softening"));
  CHECK(mentions(complaint(console.ask(SetSpeed{INFINITY})), "speed"));
  CHECK(mentions(complaint(console.ask(Load{{"no-such-file.csv"}})), "no-such-file.csv"));
  CHECK(mentions(complaint(console.ask(Regenerate{{{"bodies", "5e8"}}})), "would fit"));
  CHECK(mentions(complaint(console.ask(Record{"no-such-folder/run.h5"})), "no-such-folder"));
  CHECK(mentions(complaint(console.ask(Undo{})), "no edit"));
  CHECK(console.at_rest()->readings->hash == before);
  CHECK(console.run_to(0.2)->readings->hash == hash_after("plummer", cluster, 20));
}

TEST_CASE("runner: a step that is not finite pauses at the last good state") {
  const TemporaryFolder folder;
  const auto file = folder.write("meet.txt", "1e-30 -1 0 0 1 0 0\n1e-30 1 0 0 -1 0 0\n");
  Console console;
  console.load(file.string(), {{"dt", "0.25"}, {"integrator", "euler"}});
  const auto seen = console.run_to(2);
  CHECK(mentions(seen->failure, "softening"));
  CHECK(seen->time == 1);
  console.send(Change{{{"softening", "0.1"}}});
  CHECK(console.run_to(2)->time == 2);
  CHECK(console.at_rest()->failure.empty());
}

TEST_ON_EACH_DEVICE("runner: twins stay identical across devices and part with FMA") {
  Console console;
  console.load("plummer", cluster_on(device));
  console.run_to(0.1);
  console.send(Fork{{{.change = {{"kernel", "serial"}}}, {.change = {{"rounding", "separate"}}}}});
  const auto seen = console.run_to(0.5);
  const std::vector<TwinComparison>& twins = seen->readings->twins;
  REQUIRE(twins.size() == 2);
  CHECK(twins[0].identical);
  CHECK(twins[0].twin_hash == hash_after("plummer", cluster, 50));
  CHECK(twins[1].first_differing_step == 11);
  CHECK(twins[1].separation < 1e-12);
  CHECK(seen->history->runs[2].separation.samples().back().value == twins[1].separation);
  CHECK(console.ask(Fork{})->runs.size() == 1);
}

TEST_CASE("runner: the pace cuts no step of an adaptive run's fixed-step twin") {
  const Overrides fixed{{"integrator", "rk4"}, {"dt", "0.01"}, {"rounding", "fused"}};
  Console console;
  console.load("kepler", {{"integrator", "radau15"}});
  console.send(Fork{{{.change = fixed}}});
  console.send(SetSpeed{3});
  CHECK(console.run_to(0.5)->readings->twins.at(0).twin_hash == hash_after("kepler", fixed, 50));
}

TEST_CASE("runner: a rewound run plays on to the same bits") {
  Console console;
  console.load("plummer", cluster);
  const std::string end = console.run_to(0.3)->readings->hash;
  CHECK(console.ask(Seek{0.0})->step == 0);
  CHECK(console.ask(Seek{0.3})->readings->hash == end);
  CHECK(console.ask(Seek{.offset = -1})->step < 30);
  CHECK(console.run_to(0.3)->readings->hash == end);
}

TEST_CASE("runner: the benchmark fills in a curve for each case") {
  Console console;
  console.send(
      Benchmark{{{"one", {{"kernel", "serial"}}}, {"two", {{"device", "cpu"}, {"threads", "1"}}}}});
  console.wait_until([](const Snapshot& seen) { return seen.benchmark[1].points.size() >= 2; });
  const auto seen = console.ask(StopBenchmark{});
  CHECK(!seen->benchmarking);
  CHECK(seen->benchmark[0].label == "one");
  CHECK(seen->benchmark[0].points[1].bodies == 2 * seen->benchmark[0].points[0].bodies);
  CHECK(seen->benchmark[0].points[1].step_seconds > 0);
}

TEST_CASE("runner: a film's frames are evenly spaced in simulated time") {
  Console console;
  console.load("plummer", cluster);
  console.send(SetSpeed{1.5});
  console.send(Filming{30});
  console.send(Pause{false});
  for (int frame = 0; frame < 5; ++frame) {
    CHECK(console.at_rest()->step == 5 * frame);
    CHECK(console.at_rest()->film_frames == frame + 1);
    console.send(FilmFrameTaken{});
  }
}

TEST_CASE("runner: a recording replays and goes on to the same bits") {
  const TemporaryFolder folder;
  const std::string path = (folder / "run.h5").string();
  Console recorder;
  recorder.load("plummer", cluster);
  recorder.send(Record{path, 10});
  recorder.run_to(0.2);
  recorder.send(Change{{{"rounding", "separate"}}});
  const std::string end = recorder.run_to(0.45)->readings->hash;
  CHECK(mentions(recorder.close()->notices.back().text, "Recorded 6 frames"));

  Console console;
  CHECK(console.load(path)->timeline.size == 6);
  CHECK(mentions(complaint(console.ask(Change{{{"dt", "1"}}})), "replay"));
  CHECK(console.run_to(1)->readings->hash == end);
  CHECK(console.ask(Seek{0.11})->readings->hash == hash_after("plummer", cluster, 10));
  CHECK(console.ask(Seek{0.3})->settings.rounding == Rounding::separate);
  console.send(PauseAt{0.45});
  console.send(ContinueFromHere{});
  CHECK(!console.at_rest()->replaying);
  CHECK(console.at_rest()->readings->hash == end);
}

TEST_CASE("runner: a saved scene opens with the same bits") {
  const TemporaryFolder folder;
  Console console;
  console.load("plummer", cluster);
  const std::string saved = console.run_to(0.1)->readings->hash;
  console.send(SaveScene{folder / "now.toml", {.radius = 7}});
  const auto seen = console.load((folder / "now.toml").string());
  CHECK(seen->readings->hash == saved);
  CHECK(seen->scene->view.radius == 7);
}

TEST_CASE("runner: edits are undone one by one") {
  Console console;
  const auto start = console.load("kepler");
  const std::int64_t companion = start->readings->state->id[1];
  const auto added = console.ask(Edit{AddBody{"moon", 1e-3, {3, 0, 0}, {0, 0.5, 0}}});
  CHECK(added->readings->state->name.back() == "moon");
  const auto edited = console.ask(Edit{EditBody{.id = companion, .mass = 0.5}});
  CHECK(edited->readings->state->mass[1] == 0.5);
  CHECK(console.ask(Edit{DeleteBody{companion}})->readings->state->size() == 2);
  CHECK(mentions(complaint(console.ask(Edit{DeleteBody{companion}})), "no longer there"));
  CHECK(console.ask(Undo{})->readings->state->mass[1] == 0.5);
  CHECK(console.ask(Undo{})->readings->state->mass[1] == 0.25);
  CHECK(console.ask(Undo{})->readings->hash == start->readings->hash);
}

TEST_CASE("runner: reversed time leads back to the start") {
  Console console;
  const auto start = console.load("kepler", {{"integrator", "leapfrog"}});
  console.run_to(2);
  console.send(Edit{ReverseTime{}});
  const auto end = console.run_to(4);
  CHECK(compare_states(*start->readings->state, *end->readings->state).separation < 1e-12);
  CHECK(end->conservation.value_or(Conservation{{1, 1, 1}}).errors.angular_momentum < 1e-12);
}

TEST_CASE("runner: few bodies leave close states for their trails even flat out") {
  Console console;
  console.load("kepler");
  const auto seen = console.run_to(20);
  const std::vector<Shared<State>>& states = seen->runs.front().states;
  CHECK(states.front()->time < 14);
  for (std::size_t i = 1; i < states.size(); ++i) {
    CHECK(norm(states[i]->position[1] - states[i - 1]->position[1]) < 0.5);
  }
}

TEST_CASE("runner: a box's live spectrum is that of its state, also from a thread of its own") {
  for (const char* bodies : {"512", "262144"}) {
    Console console;
    console.load("cosmic-web", {{"bodies", bodies}, {"solver", "mesh"}, {"device", "cpu"}});
    console.send(Watch{.analysis = {.plots = {GraphKind::power_spectrum}}});
    console.send(SingleStep{});
    const auto seen =
        console.wait_until([](const Snapshot& now) { return now.step == 1 && now.idle; });
    const std::vector<Curve> expected = power_curves(*seen->readings->state, seen->settings);
    const std::vector<Curve>& shown = seen->graphs->at(0).curves;
    REQUIRE(shown.size() == 2);
    for (std::size_t k = 0; k < 2; ++k) {
      REQUIRE(shown[k].points.size() == expected[k].points.size());
      CHECK(std::abs(shown[k].points[1].y / expected[k].points[1].y - 1) < 1e-3);
    }
  }
}

TEST_CASE("runner: a scene on its way to a date gives way to the next one") {
  Console console;
  console.send(Load{.source = {.name = "solar-system-moon", .date = "2450-01-01"}});
  const auto seen = console.load("kepler");
  CHECK(seen->scene->name == "kepler");
  CHECK(seen->loads == 1);
  CHECK(seen->notices.empty());
}

TEST_CASE("runner: the inspected body's orbit is read") {
  Console console;
  console.load("kepler");
  console.send(Watch{.body = 1});
  const Orbit orbit = console.run_to(1)->readings->orbit.value_or(Orbit{});
  CHECK(orbit.elements.semi_major_axis == doctest::Approx(1));
  CHECK(orbit.elements.eccentricity == doctest::Approx(0.5));
}

}  // namespace
}  // namespace orrery::testing
