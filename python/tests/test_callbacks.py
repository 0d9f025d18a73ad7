"""Python code inside a run: callbacks, collision rules and forces. Also threads and Ctrl-C."""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import warnings

import numpy as np
import pytest

import orrery


def head_on(**settings):
    """Two balls, too light to attract each other, that touch at t = 0.8."""
    return orrery.Simulation(
        mass=[3e-20, 1e-20],
        position=[[-1, 0, 0], [1, 0, 0]],
        velocity=[[1, 0, 0], [-1, 0, 0]],
        radius=0.2,
        names=["a", "b"],
        **{"integrator": "leapfrog", "dt": 0.015, **settings},
    )


@pytest.mark.parametrize("integrator", ["rk4", "radau15", "wh"])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_callback_sees_exact_times_and_changes_no_bit(planet, integrator, sign):
    planet.set(integrator=integrator, dt=0.03)
    expected = planet.copy().run(until=2 * sign)["state_hash"]
    seen = {}
    report = planet.run(
        until=2 * sign,
        callback=lambda sim: seen.update({sim.time: sim.position[1]}),
        callback_interval=0.25,
        output="run.h5",
        interval=0.4,
    )
    assert report["state_hash"] == expected
    assert list(seen) == [sign * 0.25 * k for k in range(1, 9)]
    for t, position in seen.items():
        assert position == pytest.approx([np.cos(t), np.sin(t), 0], abs=1e-7)
    assert orrery.open("run.h5").time == pytest.approx(sign * 0.4 * np.arange(6))


def test_times_in_decimal_are_each_called_once(planet):
    times = []
    for until in (0.3, 0.7):
        planet.run(until, integrator="rk4", callback=lambda s: times.append(s.time), interval=0.1)
    assert times == pytest.approx(0.1 * np.arange(1, 8))


def test_a_callbacks_kicks_make_a_hohmann_transfer():
    sim = orrery.Simulation(mass=[1, 1e-15], position=[[0, 0, 0], [1, 0, 0]], integrator="wh")
    sim.velocity[1, 1] = np.sqrt(1.5)  # on its way from r = 1 to r = 3
    arrival = np.pi * 2**1.5

    def kick(sim):
        sim.velocity[1] *= np.sqrt(2)

    report = sim.run(1.5 * arrival, callback=kick, callback_interval=arrival, output="run.h5")
    assert sim.elements()["semi_major_axis"][1] == pytest.approx(3)
    assert sim.elements()["eccentricity"][1] < 1e-10
    assert report["relative_energy_error"] < 1e-10 and report["warnings"] == []
    assert np.array_equal(orrery.open("run.h5").velocity[-1], sim.velocity)


def test_a_trajectory_knows_of_a_callbacks_edit(planet, program):
    def kick(sim):
        sim.velocity[1] *= 1.1

    planet.mass[1] = 1e-9
    planet.run(2, callback=kick, callback_interval=1.5, output="run.h5", interval=1)
    assert program("info", "run.h5", "--json")["relative_energy_error"] < 1e-10
    resumed = program("run", "--resume", "run.h5", "--until", 3, "--json")
    assert resumed["relative_energy_error"] < 1e-10 and resumed["warnings"] == []
    before = orrery.observe("run.h5", states=True, at=1.25, of="planet")
    assert before["x"] == pytest.approx([np.cos(1.25)], abs=1e-7)
    with pytest.raises(ValueError, match=r"callback changed the bodies of run\.h5 at t = 1\.5"):
        orrery.observe("run.h5", states=True, at=1.75)


def test_a_callback_stops_the_run_where_it_was_called(planet):
    report = planet.run(9, callback=lambda s: "stop" if s.time > 1 else None, callback_interval=0.7)
    assert (report["stopped_by"], report["time"], planet.time) == ("callback", 1.4, 1.4)


def test_bodies_are_added_in_mid_run_unless_it_is_recorded(planet):
    def add(sim):
        sim.add(mass=0, semi_major_axis=len(sim))

    assert planet.run(3, callback=add, callback_interval=1)["bodies"] == 5
    with pytest.raises(ValueError, match="trajectory cannot hold a body that is added"):
        planet.run(9, callback=add, callback_interval=1, output="run.h5")
    assert len(planet) == 5 and orrery.open("run.h5").time[-1] == planet.time <= 4

    def lose_mass(sim):
        sim.mass[0] *= 0.99

    with pytest.raises(ValueError, match="new mass or radius for star"):
        planet.run(9, callback=lose_mass, callback_interval=1, output="other.h5")
    with pytest.warns(orrery.OrreryWarning, match="not verified"):
        planet.run(5, callback=lose_mass, callback_interval=5, verify=True)
    assert planet.mass[0] == 0.99


def test_events_are_told_as_they_happen_and_change_no_bit():
    sim = head_on(collisions="merge", remove_beyond=2)
    sim.add(name="c", mass=1e-20, position=[0, 1, 0], velocity=[0, 3, 0])
    expected = sim.copy().run(until=1.5)
    heard = []
    report = sim.run(until=1.5, on_event=lambda sim, event: heard.append((sim.time, event)))
    assert [event["kind"] for _, event in heard] == ["removal", "merger"]
    for key in ("events", "stopped_by", "state_hash", "force_evaluations", "energy_final"):
        assert report[key] == expected[key]
    for (now, event), listed in zip(heard, report["events"], strict=True):
        assert now == event["time"] and listed.items() <= event.items()
    assert list(sim.present) == [True, False, False] and sim.settings["stop_on"] == "none"
    with pytest.raises(ValueError, match="b has merged or been removed"):
        sim.mass = 1
    sim.remove([])
    assert sim.names == ("a",)


def test_an_event_ends_the_run_unless_the_callback_goes_on(planet):
    planet.add(name="runaway", mass=1e-9, position=[2, 0, 0], velocity=[5, 0, 0])
    planet.set(stop_on={"escape": 5})
    assert planet.copy().run(9, on_event=lambda *_: None)["stopped_by"] == "escape"

    def drop(sim, event):
        sim.remove(event["body_index"])
        return "continue"

    report = planet.run(9, on_event=drop, output="run.h5")
    assert (report["time"], report["removed"], report["stopped_by"]) == (9, 1, None)
    assert report["relative_energy_error"] < 1e-10
    assert list(orrery.open("run.h5").mass[-1]) == [1, 0, 0]


@pytest.mark.parametrize("integrator", ["leapfrog", "radau15", "hybrid"])
def test_a_rule_that_always_merges_is_the_engines_merging(integrator):
    sim = orrery.Simulation(integrator=integrator, dt=0.01)
    sim.add(mass=1)
    sim.add(mass=1e-5, radius=0.02, semi_major_axis=1)
    sim.add(mass=2e-5, radius=0.02, semi_major_axis=1, inclination=180, true_anomaly=-90)
    twin = sim.copy()
    expected = twin.run(until=1, collisions="merge")
    report = sim.run(until=1, on_collision=lambda *_: "merge", output="run.h5")
    assert report["mergers"] == 1
    assert report["events"] == expected["events"]
    if integrator == "hybrid":  # a rule sees the corrected state, which differs by about m dt^2
        assert sim.position == pytest.approx(twin.position, rel=0, abs=3e-9)
    else:
        for key in ("state_hash", "energy_lost_in_mergers"):
            assert report[key] == expected[key]
    assert np.array_equal(orrery.open("run.h5").mass[-1], sim.mass)


def test_a_rule_bounces_stops_or_lets_pass():
    def bounce(sim, event):
        centre = np.average(sim.velocity, axis=0, weights=sim.mass)
        if sim.velocity[0, 0] > sim.velocity[1, 0]:
            sim.velocity = 2 * centre - sim.velocity

    sim = head_on()
    sim.run(until=2, on_collision=bounce)
    assert sim.velocity[:, 0] == pytest.approx([0, 2], abs=1e-12)
    report = head_on().run(until=2, on_collision=lambda *_: "stop")
    assert report["stopped_by"] == "collision" and report["time"] == pytest.approx(0.81)
    report = head_on(collisions="merge").run(until=2, on_collision=lambda *_: None)
    assert report["state_hash"] == head_on().run(until=2)["state_hash"]
    with pytest.raises(ValueError, match="on_collision must return one of"):
        head_on().run(until=2, on_collision=lambda *_: "bounce")


def drag(time, position, velocity):
    return -0.5 * velocity


def test_forces_add_up_to_a_damped_oscillator():
    sim = orrery.Simulation(mass=[0], position=[[1, 0, 0]], forces=[drag, lambda t, x: -4 * x])
    report = sim.run(until=3, integrator="radau15", dt=0.1)
    w = np.sqrt(4 - 1 / 16)
    expected = np.exp(-0.75) * (np.cos(3 * w) + np.sin(3 * w) / (4 * w))
    assert sim.position[0, 0] == pytest.approx(expected, abs=1e-12)
    assert report["relative_energy_error"] is None


@pytest.mark.filterwarnings("ignore:The step is too long for Sun")  # on which little else pulls
@pytest.mark.parametrize("integrator", ["leapfrog", "rk4", "radau15", "wh", "hybrid"])
def test_a_force_of_time_moves_each_body_in_the_runs_units(integrator):
    free = orrery.Simulation("solar-system", integrator=integrator, dt=0.5)
    free.mass[2] = 0  # which takes it out of order on the device
    pushed = free.copy()
    pushed.set(forces=[lambda t, x: [0, 0, 6e-6 * t]])
    for sim in (free, pushed):
        sim.run(until=100)
    assert pushed.position - free.position == pytest.approx(np.tile([0, 0, 1], (9, 1)), abs=1e-4)
    free.set(forces=lambda t, x: x)
    with_force = free.accelerations()
    free.set(forces=[])
    assert with_force - free.accelerations() == pytest.approx(free.position)


def test_a_force_sees_nan_for_a_body_that_has_gone():
    seen = []

    def force(time, position):
        seen.append(np.isnan(position[:, 0]).tolist())
        return 0 * position

    assert head_on(collisions="merge", forces=force).run(until=1)["mergers"] == 1
    assert (seen[0], seen[-1]) == ([False, False], [False, True])


def test_a_force_goes_into_a_pickle_but_not_into_a_file(planet):
    planet.run(steps=5, forces=drag, output="run.h5")
    twin = pickle.loads(pickle.dumps(planet))
    again = orrery.Simulation("run.h5", forces=drag)
    assert len({sim.run(steps=5)["state_hash"] for sim in (planet, twin, again)}) == 1
    with pytest.raises(ValueError, match="is a function, which no file or flag can hold"):
        orrery.run(resume="run.h5", steps=1)
    with pytest.raises(ValueError, match="tracers"):
        planet.set(integrator="tracers")


@pytest.mark.parametrize(
    "message, result",
    [("returned None", None), (r"not \(2,\)", [1, 2]), ("not finite in row 0", [np.nan, 0, 0])],
)
def test_a_forces_bad_result_is_refused(planet, message, result):
    with pytest.raises(ValueError, match=message):
        planet.run(until=1, forces=lambda t, x: result)
    assert planet.time == 0


@pytest.mark.parametrize("integrator", ["rk4", "radau15", "wh"])
@pytest.mark.parametrize("culprit", ["force", "callback"])
def test_after_an_exception_the_run_goes_on_to_the_same_bits(planet, integrator, culprit):
    failing = None

    def force(time, position):
        if failing == "force" and time > 0.5:
            raise LookupError("mine")
        return -0.01 * position

    def callback(sim):
        if failing == "callback":
            raise LookupError("mine")

    planet.set(integrator=integrator, forces=force)
    expected = planet.copy().run(steps=100)["state_hash"]
    failing = culprit
    with pytest.raises(LookupError, match="mine"):
        planet.run(steps=100, callback=callback, callback_interval=0.505, output="run.h5")
    assert planet.step < 100 and orrery.open("run.h5").time[-1] == planet.time
    failing = None
    assert planet.run(steps=100 - planet.step)["state_hash"] == expected


@pytest.mark.parametrize(
    "misuse", [lambda sim: sim.run(steps=1), lambda sim: sim.set(dt=1)], ids=["run", "set"]
)
def test_a_callback_cannot_run_or_set_its_own_simulation(planet, misuse):
    with pytest.raises(RuntimeError, match="is running"):
        planet.run(1, callback=misuse, callback_interval=0.5)
    assert planet.run(1)["completed"]


def test_a_warning_that_is_an_error_ends_the_run():
    sim = orrery.Simulation("pythagorean", integrator="leapfrog", dt=0.05)
    with warnings.catch_warnings(), pytest.raises(orrery.OrreryWarning):
        warnings.simplefilter("error")
        sim.run(until=10)
    assert sim.time > 0


def test_another_thread_works_during_a_run_and_ctrl_c_ends_it(capsys):
    # A shell starts its background jobs deaf to Ctrl-C, and this run would then never end.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sim = orrery.Simulation("solar-system", integrator="wh", dt=1)
    start = sim.copy()
    refusals = []

    def interrupt():
        try:
            deadline = time.monotonic() + 60
            while "%" not in capsys.readouterr().err:
                assert time.monotonic() < deadline
                time.sleep(0.01)
            with pytest.raises(RuntimeError, match="is running") as refusal:
                sim.add(mass=0)
            refusals.append(refusal)
        finally:
            os.kill(os.getpid(), signal.SIGINT)

    thread = threading.Thread(target=interrupt)
    thread.start()
    with pytest.raises(KeyboardInterrupt):
        sim.run(steps=10**11, progress=True, output="run.h5")
    thread.join()
    assert refusals and sim.time == sim.step == orrery.open("run.h5").step[-1] > 0
    assert start.run(steps=sim.step)["state_hash"] == sim.info()["state_hash"]
    with pytest.raises(KeyboardInterrupt):  # Python has its own handler back
        signal.raise_signal(signal.SIGINT)


def test_simulations_run_in_threads_at_once():
    def run(name):
        hashes.append(orrery.Simulation("kepler").run(steps=2000, output=name)["state_hash"])

    hashes = []
    threads = [threading.Thread(target=run, args=[f"{k}.h5"]) for k in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert hashes == [orrery.run("kepler", steps=2000)["state_hash"]] * 4


def test_the_interpreter_ends_well_while_a_daemon_thread_runs():
    script = """if True:
        import orrery, threading
        started = threading.Event()
        sim = orrery.Simulation("kepler", forces=lambda t, x: (t > 0.1 and started.set()) or 0 * x)
        options = {"steps": 10**11, "output": "run.h5", "every": 10**6}
        threading.Thread(target=sim.run, kwargs=options, daemon=True).start()
        started.wait()
    """
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert (result.returncode, result.stderr) == (0, b"")
    assert orrery.open("run.h5").time[-1] > 0.09
