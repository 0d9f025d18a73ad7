"""Running backward, frames at intervals of time, and stops at events."""

import re
import time

import h5py
import pytest

FALLING = (
    "name,mass,radius,x,y,z,vx,vy,vz\nA,1,0.1,0,0,0,0,0,0\nB,0,0.1,1,0,0,0,0,0\nC,0,0,0,3,0,0,5,0\n"
)


def frames_of(path):
    with h5py.File(path) as run:
        position = run["particles/trajectory/position"]
        return list(position["time"]), position["value"][:]


@pytest.mark.parametrize("integrator", ["rk4", "radau15"])
def test_a_run_goes_backward_resumes_and_returns(orrery, tmp_path, integrator):
    flags = ["solar-system", "--integrator", integrator]
    whole = orrery.json("run", *flags, "--until", "-30day", "--verify")
    assert (whole["direction"], whole["date"]) == ("backward", "1999-12-02 12:00:00")
    assert 0 < whole["verification"]["position_error"] < 1e-8
    orrery("run", *flags, "--direction", "backward", "--steps", 5, "--output", "a.h5")
    assert (
        orrery.json("run", "--resume", "a.h5", "--until", -30)["state_hash"] == whole["state_hash"]
    )
    assert "to turn back" in orrery("run", "--resume", "a.h5", "--until", 0, status=2).stderr
    listed = [float(t) for t in re.findall(r'Value="(.*?)"', (tmp_path / "a.xdmf").read_text())]
    times, positions = frames_of(tmp_path / "a.h5")
    assert listed == sorted(times) == times[::-1]
    orrery("run", "a.h5", "--until", 0, "--output", "b.h5")
    assert abs(frames_of(tmp_path / "b.h5")[1][-1] - positions[0]).max() < 1e-9


def test_a_twin_goes_backward_and_stops_with_the_original(orrery):
    flags = ["compare", "solar-system", "--against", "dt=0.5", "--until", -100]
    report = orrery.json(*flags)
    assert report["time"] == -100
    assert 0 < report["final_separation"] < 1e-5
    assert -100 < orrery.json(*flags, "--stop-on", "encounter=0.35")["time"] < 0


@pytest.mark.parametrize(("integrator", "sign"), [("leapfrog", 1), ("radau15", 1), ("rk4", -1)])
def test_frames_fall_on_multiples_and_leave_the_run_as_it_is(orrery, tmp_path, integrator, sign):
    flags = ["run", "kepler", "--integrator", integrator, "--dt", 0.003]
    report = orrery.json(*flags, "--until", sign * 2.1, "--interval", 0.7, "--output", "a.h5")
    assert report["state_hash"] == orrery.json(*flags, "--until", sign * 2.1)["state_hash"]
    times, positions = frames_of(tmp_path / "a.h5")
    assert times == [0, sign * 0.7, sign * 1.4, sign * 2.1]
    orrery(*flags, "--until", sign * 1.4, "--output", "b.h5")
    assert abs(frames_of(tmp_path / "b.h5")[1][-1] - positions[2]).max() < 1e-13
    orrery("run", "--resume", "a.h5", "--until", sign * 3)
    assert frames_of(tmp_path / "a.h5")[0][4:] == [sign * 4 * 0.7, sign * 3]
    assert orrery.json("info", "a.h5")["interval"] == 0.7


@pytest.mark.parametrize("integrator", ["rk4", "radau15"])
def test_a_run_killed_between_steps_goes_on_to_the_same_bits(orrery, tmp_path, integrator):
    flags = ["run", "kepler", "--integrator", integrator, "--dt", 0.003]
    process = orrery.start(*flags, "--until", 1e7, "--interval", 10.0001, "--output", "a.h5")
    try:
        while not (tmp_path / "a.h5").exists() or orrery.json("info", "a.h5")["frames"] < 3:
            assert process.poll() is None
            time.sleep(0.02)
    finally:
        process.kill()
        process.wait()
    end = orrery.json("info", "a.h5")["time"] + 25
    resumed = orrery.json("run", "--resume", "a.h5", "--until", end)
    assert resumed["state_hash"] == orrery.json(*flags, "--until", end)["state_hash"]
    times = frames_of(tmp_path / "a.h5")[0]
    assert times[:-1] == [k * 10.0001 for k in range(len(times) - 1)]


@pytest.mark.parametrize(
    ("rule", "cause", "bodies", "when"),
    [
        ("escape=4", "escape", ("C", None), 0.2004),
        ("encounter=0.5,escape=99", "encounter", ("A", "B"), 0.9089),
        ("collision", "collision", ("A", "B"), 1.0657),
    ],
)
def test_a_stop_is_a_success_that_is_reported_and_recorded(
    orrery, tmp_path, rule, cause, bodies, when
):
    (tmp_path / "a.csv").write_text(FALLING)
    flags = ["--dt", 0.001, "--until", 5, "--stop-on", rule, "--interval", 0.125]
    report = orrery.json("run", "a.csv", *flags, "--output", "a.h5", "--final", "end.csv")
    (event,) = report["events"]
    assert report["stopped_by"] == event["kind"] == cause
    assert (event["body"], event.get("other")) == bodies
    assert when <= event["time"] == report["time"] < when + 0.0011
    assert (tmp_path / "end.csv").exists()
    info = orrery.json("info", "a.h5")
    assert (info["stopped_by"], info["events"]) == (cause, [event])
    with h5py.File(tmp_path / "a.h5") as run:
        assert list(run["events"]["cause"]) == [cause.encode()]
    later = orrery.json("run", "--resume", "a.h5", "--stop-on", "none", "--steps", 2)
    assert (later["stopped_by"], later["events"], later["steps"]) == (None, [event], 2)


def test_events_list_mergers_and_removals_too(orrery, tmp_path):
    (tmp_path / "a.csv").write_text(FALLING)
    flags = ["--dt", 0.001, "--until", 2, "--collisions", "merge", "--remove-beyond", 4]
    report = orrery.json("run", "a.csv", *flags)
    assert [(e["kind"], e["body"]) for e in report["events"]] == [("removal", "C"), ("merger", "A")]
    assert (report["stopped_by"], report["removed"]) == (None, 1)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--until 1 --direction backward", "lies after the start"),
        ("--until 1 --interval 0.1", "needs --output"),
        ("--until 1 --interval 0.1 --every 2 --output a.h5", "only one of"),
        ("--until 1 --interval 1e-12 --output a.h5", "frames"),
    ],
)
def test_what_contradicts_itself_is_refused(orrery, words, cause):
    assert cause in orrery("run", "kepler", *words.split(), status=2).stderr


def test_a_film_goes_backward_and_ends_at_a_stop(orrery):
    flags = ["--size", "160x120", "--frames", 5]
    orrery("run", "kepler", "--until", -2, "--output", "a.h5")
    assert orrery.json("render", "a.h5", *flags, "--output", "a.png")["time"] == -2
    stop = ["--until", -4, "--stop-on", "escape=1"]
    report = orrery.json("render", "kepler", *flags, *stop, "--output", "b.png")
    assert report["time"] == orrery.json("run", "kepler", *stop)["time"] > -4
    assert report["frames"] < 5


def test_the_window_runs_backward_and_pauses_at_a_stop(view):
    with view("solar-system", "--paused", size="1100x800") as window:
        assert window.type_in("Time step", "12 h")["settings"]["dt"] == "0.5"
        window.click("Direction/backward")
        window.type_in("Stop on", "encounter=0.35au")
        window.click("Play")
        window.wait_until(lambda status: status["paused"] and status["time"] < 0)
        assert "Sun and Mercury met" in window.last_message()
        stopped = window["time"]
        window.press("s")
        assert window.at_rest()["time"] == stopped - 0.5
        window.press("Left")
        assert window.at_rest()["time"] >= stopped


def test_the_window_replays_a_backward_run(orrery, view):
    orrery("run", "kepler", "--until", -1, "--interval", 0.25, "--output", "a.h5")
    with view("a.h5", "--paused") as window:
        window.press("Right")
        assert window.at_rest()["time"] == -0.25
        window.click("Play")
        window.wait_until(lambda status: status["paused"] and status["time"] == -1)


def test_a_refused_resume_does_not_say_that_it_goes_backward(orrery):
    orrery("run", "solar-system", "--until", 2, "--output", "a.h5")
    refusal = orrery("run", "--resume", "a.h5", "--until", 1, status=2).stderr
    assert "to turn back" in refusal and "goes backward" not in refusal
    assert "passed --for -1," in orrery("run", "--resume", "a.h5", "--for", -1, status=2).stderr
