"""However a run ends, its trajectory is whole and goes on to the same bits."""

import contextlib
import random
import resource
import signal
import subprocess
import time

import h5py
import numpy as np
import pytest

FOREVER = ["--steps", 10**12]


def cluster(bodies=150):
    return ["plummer", "--bodies", bodies, "--threads", 1, "--device", "cpu"]


def contents(path):
    """Everything that has a row for each frame, read in full by h5py."""
    with h5py.File(path) as run:
        bodies = run["particles/trajectory"]
        groups = [bodies["position"], bodies["velocity"], *run["observables"].values()]
        return {item.name: item[:] for group in groups for item in group.values()}


def frames_in(series):
    (count,) = {len(values) for values in series.values()}
    return count


def assert_is_start_of(series, whole):
    for name, values in series.items():
        assert np.array_equal(values, whole[name][: len(values)]), name


@contextlib.contextmanager
def recording(orrery, *arguments):
    """A run without end, once it has added to run.h5."""
    path = orrery.folder / "run.h5"

    def size():
        return path.stat().st_size if path.exists() else 0

    before = size()
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with orrery.start("run", *arguments, *FOREVER, **pipes) as process:
        try:
            while size() == before:
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.001)
            yield process
        finally:
            process.kill()


def assert_resumes_to_a_straight_run(orrery, scene, kept):
    """`kept` are the present contents of run.h5."""
    resumed = orrery.json("run", "--resume", "run.h5", "--steps", 3)
    steps = ["--steps", resumed["last_step"], "--every", resumed["every"]]
    straight = orrery.json("run", *scene, *steps, "--output", "straight.h5")
    assert resumed["state_hash"] == straight["state_hash"]
    assert_is_start_of(kept, contents(orrery.folder / "straight.h5"))


@pytest.mark.parametrize("precision", ["single", "double"])
@pytest.mark.parametrize(
    "method",
    [
        *(["--rounding", mode] for mode in ("fast", "fused", "separate", "truncated")),
        *(["--integrator", name] for name in ("leapfrog", "yoshida4", "radau15")),
        ["--solver", "tree", "--integrator", "leapfrog"],
    ],
    ids=lambda method: method[1],
)
def test_a_resumed_run_has_the_bits_of_a_straight_one(orrery, tmp_path, method, precision):
    run = ["run", *cluster(), *method, "--precision", precision, "--every", 4]
    straight = orrery.json(*run, "--steps", 12, "--output", "straight.h5")
    orrery(*run, "--steps", 4, "--output", "run.h5")
    orrery("run", "--resume", "run.h5", "--steps", 4)
    assert_is_start_of(contents(tmp_path / "run.h5"), contents(tmp_path / "straight.h5"))
    orrery("run", "--resume", "run.h5", "--steps", 1)
    resumed = orrery.json("run", "--resume", "run.h5", "--steps", 3)
    for key in ("state_hash", "time", "energy_initial", "energy_final"):
        assert resumed[key] == straight[key]


def test_a_run_with_mergers_resumes_to_the_same_bits(orrery):
    run = ["run", "accretion", "--bodies", 200, "--threads", 1]
    straight = orrery.json(*run, "--steps", 1000)
    half = orrery.json(*run, "--steps", 300, "--output", "run.h5")
    resumed = orrery.json("run", "--resume", "run.h5", "--steps", 700)
    assert 0 < half["mergers"] < resumed["mergers"] == straight["mergers"]
    assert resumed["state_hash"] == straight["state_hash"]
    assert resumed["energy_final"] == straight["energy_final"]


def test_a_resumed_run_logs_what_changes_and_refuses_what_cannot(orrery):
    orrery("run", "kepler", "--precision", "single", "--steps", 2, "--output", "run.h5")
    resume = ["run", "--resume", "run.h5", "--steps", 1]
    for flag, value in (("--units", "si"), ("--every", 7), ("--precision", "double")):
        assert flag in orrery(*resume, flag, value, status=2).stderr
    orrery(*resume, "--dt", 0.125)
    assert orrery.json(*resume)["dt"] == 0.125
    assert orrery.json("info", "run.h5")["changes"] == ["dt = 0.125 from step 2"]


@pytest.mark.parametrize("change", [["--softening", 0.3], ["--G", 0.9]])
def test_a_new_law_of_gravity_is_not_taken_for_an_energy_error(orrery, change):
    orrery("run", "kepler", "--steps", 2, "--output", "run.h5")
    resume = ["run", "--resume", "run.h5", "--steps", 5]
    for command in ([*resume, *change], resume, ["info", "run.h5"]):
        assert 0 < orrery.json(*command)["relative_energy_error"] < 1e-8


@pytest.mark.parametrize(
    ("scene", "storage"),
    [
        (cluster(8), []),
        (cluster(200), []),
        ([*cluster(100), "--precision", "single"], ["--compress"]),
        ([*cluster(30), "--integrator", "radau15"], []),
    ],
    ids=["tiny frames", "large frames", "compressed", "radau15"],
)
def test_thirty_random_kills_lose_no_frame(orrery, tmp_path, scene, storage):
    delays = random.Random(1)
    arguments = [*scene, *storage, "--output", "run.h5", "--every", 1]
    kept = {}
    for _ in range(30):
        with recording(orrery, *arguments):
            # Half of the kills come while the file is growing, and half at any moment.
            time.sleep(delays.choice([0, 0.02]) * delays.random())
        earlier, kept = kept, contents(tmp_path / "run.h5")
        assert_is_start_of(earlier, kept)
        assert orrery.json("info", "run.h5")["frames"] == frames_in(kept)
        arguments = ["--resume", "run.h5"]
    assert_resumes_to_a_straight_run(orrery, scene, kept)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "queue"])
def test_an_interrupted_run_closes_its_file_on_its_last_step(orrery, tmp_path, number):
    with recording(orrery, *cluster(), "--output", "run.h5", "--final", "end.csv") as process:
        process.send_signal(number)
        message = process.stderr.read()
        assert process.wait() == 1
    last_step = orrery.json("info", "run.h5")["last_step"]
    assert f"interrupted at step {last_step:,}," in message
    assert "--resume run.h5" in message
    assert (tmp_path / "run.xdmf").exists()
    resumed = orrery.json("run", "--resume", "run.h5", "--steps", 3, "--final", "end.csv")
    straight = orrery.json("run", *cluster(), "--steps", last_step + 3)
    assert resumed["state_hash"] == straight["state_hash"]


def test_a_second_writer_is_refused_and_readers_are_not(orrery):
    with recording(orrery, *cluster(), "--output", "run.h5") as process:
        for second in (["--resume", "run.h5"], ["kepler", "--output", "run.h5", "--force"]):
            assert "run.h5 is in use" in orrery("run", *second, "--steps", 1, status=2).stderr
        assert orrery.json("info", "run.h5")["bodies"] == 150
        assert frames_in(contents(orrery.folder / "run.h5")) >= 1
        assert process.poll() is None


def with_room_for(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("room", [300_000, 777_777, 2_000_000])
def test_a_full_disk_ends_the_run_and_leaves_whole_frames(orrery, tmp_path, room):
    run = ["run", *cluster(), *FOREVER, "--output", "run.h5", "--every", 1]
    message = orrery(*run, status=1, preexec_fn=with_room_for(room)).stderr
    kept = contents(tmp_path / "run.h5")
    assert "cannot write run.h5" in message
    assert f"keeps {frames_in(kept)} whole frame" in message
    assert_resumes_to_a_straight_run(orrery, cluster(), kept)


@pytest.mark.parametrize(
    "command",
    [
        ["run", *cluster(), "--steps", 1, "--output"],
        ["run", *cluster(), "--steps", 1, "--final"],
        ["convert", *cluster(), "--to", "gadget"],
    ],
    ids=["trajectory", "table", "gadget"],
)
def test_a_full_disk_leaves_the_file_that_was_to_be_replaced(orrery, tmp_path, command):
    (tmp_path / "out").write_text("precious")
    result = orrery(*command, "out", "--force", status=1, preexec_fn=with_room_for(5000))
    assert "cannot write out" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_a_run_that_turns_non_finite_keeps_its_last_good_state(orrery, tmp_path):
    (tmp_path / "in.txt").write_text("m x y vx vy\n1e-30 -2 0 1 0\n1e-30 2 0 -1 0\n")
    run = ["run", "in.txt", "--integrator", "euler", "--dt", 1, "--steps", 9, "--every", 5]
    message = orrery(*run, "--output", "run.h5", "--final", "end.csv", status=1).stderr
    assert "--softening" in message
    assert orrery.json("info", "run.h5")["last_step"] == 2
    assert np.isfinite(np.loadtxt(tmp_path / "end.csv", delimiter=",", skiprows=1)).all()
