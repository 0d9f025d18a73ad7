import signal
import subprocess
import time

import h5py
import numpy as np
import pytest
from conftest import ROOT
from matplotlib.image import imread

SCENE = (ROOT / "assets" / "scenes" / "two-giants.toml").read_text()
AXIS = "Saturn.semi_major_axis"
FATES = ["waiting", "survived", "escape", "encounter", "collision", "failed", "invalid"]


def results(path):
    with h5py.File(path) as file:
        names = ["fate", "survival_time", "energy_error", "final/position", "final/velocity"]
        return {name: file[name][()] for name in names + ["megno"] * ("megno" in file)}


def final_positions(orrery, *arguments):
    orrery("run", *arguments, "--final", "end.csv", "--force")
    return np.loadtxt(orrery.folder / "end.csv", delimiter=",", skiprows=1, usecols=range(7))[
        :, 1:4
    ]


def test_a_map_has_its_axes_and_its_picture(orrery, tmp_path):
    grid = ["--vary", f"{AXIS}=6au:12au:7", "--vary", "Saturn.mass=1e-5:1e-3:3:log"]
    command = ["sweep", "two-giants", *grid, "--until", "1e4yr", "--megno", "--output", "map.h5"]
    report = orrery.json(*command, "--stop-on", "encounter=0.3", "--plot", "map.png")
    assert (report["systems"], report["shape"], report["completed"]) == (21, [7, 3], True)
    assert report["system_steps_per_second"] == report["steps"] / report["seconds"]
    with h5py.File(tmp_path / "map.h5") as file:
        assert file["axes"][AXIS][()].tolist() == [6, 7, 8, 9, 10, 11, 12]
        assert file["axes/Saturn.mass"][()] == pytest.approx([1e-5, 1e-4, 1e-3], rel=1e-14)
        # The report also counts the first try of a system that was run again.
        assert 0.9 * report["steps"] < file["steps"][()].sum() <= report["steps"]
        assert file["fate"].attrs["names"].decode().split(",") == FATES
    found = results(tmp_path / "map.h5")
    assert (found["fate"][0] == FATES.index("encounter")).all()
    # REBOUND's IAS15 brings the planets within 0.3 au at these times, and a step may end later.
    assert found["survival_time"][0] == pytest.approx([14834, 70646, 52794], abs=100)
    assert (found["survival_time"][-1] == 3652500).all()
    assert (abs(found["megno"][-2:] - 2) < 0.2).all()
    assert (found["energy_error"][-2:] < 1e-8).all()

    picture = imread(tmp_path / "map.png")
    stopped, regular = picture[500, 150], picture[500, 1080]
    assert np.ptp(stopped) < 0.1
    assert regular[2] > 0.9 > 0.3 > regular[0]
    assert orrery.json("info", "map.h5")["fates"] == report["fates"]
    assert "--force" in orrery(*command, status=2).stderr
    assert "sweep" in orrery("run", "map.h5", "--steps", 1, status=2).stderr


@pytest.mark.parametrize(
    ("key", "value", "old", "new"),
    [
        (AXIS, 8.25, "9.58", "8.25"),
        ("jupiter.mass", 2e-3, "9.54e-4", "2e-3"),
        ("3.mean_anomaly", 200, "49.905", "200"),
        ("dt", 77, "dt = 120", "dt = 77"),
    ],
)
def test_a_member_is_the_scene_with_that_number_typed_in(orrery, tmp_path, key, value, old, new):
    exact = ["--rounding", "fused", "--until", "100yr"]
    orrery("sweep", "two-giants", "--vary", f"{key}={value}", *exact, "--output", "a.h5")
    (tmp_path / "typed.toml").write_text(SCENE.replace(old, new))
    expected = final_positions(orrery, "typed.toml", *exact)
    assert (results(tmp_path / "a.h5")["final/position"][0] == expected).all()


def test_forces_seeds_and_other_units_can_be_varied(orrery, tmp_path):
    def swept(*arguments):
        orrery("sweep", *arguments, "--output", "a.h5", "--force")
        return results(tmp_path / "a.h5")["final/position"]

    run = ["two-giants", "--rounding", "fused", "--until=-50yr"]
    varied = swept(*run, "--with", "migration:tau_a=1", "--vary", "migration.tau_a=1e5,1e6")
    assert (varied[1] == final_positions(orrery, *run, "--with", "migration:tau_a=1e6")).all()

    run = ["plummer", "--bodies", 5, "--rounding", "fused", "--until", 0.5]
    varied = swept(*run, "--vary", "seed=1:3:3")
    assert (varied[2] == final_positions(orrery, *run, "--seed", 3)).all()

    run = ["two-giants", "--until", "10yr", "--vary", f"{AXIS}=8au"]
    assert swept(*run, "--units", "si") / 149597870700 == pytest.approx(swept(*run), abs=1e-9)


def test_a_body_without_an_orbit_key_keeps_its_other_elements(orrery, tmp_path):
    still = ["solar-system", "--integrator", "wh", "--until", 1e-9, "--output", "a.h5"]
    orrery("sweep", *still, "--vary", "Mars.semi_major_axis=1,3")
    position = results(tmp_path / "a.h5")["final/position"]
    from_sun = position[:, 4] - position[:, 0]
    assert from_sun[1] == pytest.approx(3 * from_sun[0], abs=1e-9)


def test_clones_are_seeded_and_scattered_as_asked(orrery, tmp_path):
    scatter = ["--scatter", f"{AXIS}=0.01", "--scatter", "Saturn.mean_anomaly=0:360"]
    command = ["sweep", "two-giants", "--until", 1e-6, "--clones", 2000, *scatter, "--force"]
    orrery(*command, "--output", "a.h5")
    orrery(*command, "--output", "b.h5", "--threads", 1)
    orrery(*command, "--output", "c.h5", "--seed", 2)
    a, b, c = (results(tmp_path / f"{name}.h5")["final/position"] for name in "abc")
    assert (a == b).all()
    assert (a[1:] != c[1:]).any(axis=(1, 2)).all()
    with h5py.File(tmp_path / "a.h5") as file:
        offsets = file["axes/clone"][AXIS][()]
    assert offsets[0] == 0
    assert offsets.std() == pytest.approx(0.01, rel=0.1)
    # The mean distance over a whole orbit is a (1 + e² / 2).
    assert np.linalg.norm(a[:, 2], axis=1).mean() == pytest.approx(9.58 * 1.00125, rel=0.003)
    assert "Saturn" in orrery("sweep", "two-giants", "--until", 9, "--clones", 2).stderr


@pytest.mark.parametrize(
    "table",
    [
        f"{AXIS},Saturn.mass\n9.5,1e-4\n11,2e-4\n",
        f'\ufeff"{AXIS}";"Saturn.mass"\r\n9,5;0,0001\r\n;\r\n11;2E-4',
        f"# two systems\n{AXIS}   Saturn.mass\n  9.5  1e-4\n\n 11.0 2e-4 \n",
        f"sep=,\nRun 3 of the giants\n{AXIS},,Saturn.Mass\n9.5,,1e-4\n11,,2e-4\n",
    ],
)
def test_a_table_gives_a_system_for_each_row(orrery, tmp_path, table):
    (tmp_path / "systems.csv").write_text(table)
    orrery("sweep", "two-giants", "--systems", "systems.csv", "--until", 99, "--output", "a.h5")
    with h5py.File(tmp_path / "a.h5") as file:
        assert file["axes/system"][AXIS][()].tolist() == [9.5, 11]
        assert file["final/mass"][:, 2].tolist() == [1e-4, 2e-4]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_sweep_resumes_to_the_same_results(orrery, tmp_path, how):
    (tmp_path / "two.toml").write_text(SCENE)
    command = ["sweep", "two.toml", "--vary", f"{AXIS}=7:12:200", "--megno", "--threads", 1]
    rate = orrery.json(*command, "--until", "1e3yr")["system_steps_per_second"]
    command += ["--until", round(2.5 * rate / 200) * 120]
    whole = orrery.json(*command, "--output", "whole.h5")
    process = orrery.start(*command, "--output", "cut.h5", stdout=subprocess.DEVNULL)
    while not (tmp_path / "cut.h5").exists():
        assert process.poll() is None
        time.sleep(0.005)
    process.send_signal(how)
    process.wait()
    assert not orrery.json("info", "cut.h5")["completed"]

    (tmp_path / "two.toml").write_text(SCENE.replace("9.54e-4", "1e-3"))
    assert "other systems" in orrery("sweep", "--resume", "cut.h5", status=2).stderr
    (tmp_path / "two.toml").write_text(SCENE)
    assert "--dt" in orrery("sweep", "--resume", "cut.h5", "--dt", 1, status=2).stderr
    assert 0 < orrery.json("sweep", "--resume", "cut.h5")["steps"] < whole["steps"]
    resumed = results(tmp_path / "cut.h5")
    for name, values in results(tmp_path / "whole.h5").items():
        np.testing.assert_array_equal(resumed[name], values)


def test_systems_that_cannot_be_trusted_are_counted(orrery):
    def warnings(*arguments):
        report = orrery.json("sweep", "two-giants", "--until", "100yr", *arguments)
        return {warning["kind"]: warning["message"] for warning in report["warnings"]}

    assert warnings("--vary", f"{AXIS}=8:12:5") == {}
    assert "2 of 4" in warnings("--vary", "Saturn.eccentricity=0,0.1,1,1.5")["invalid"]
    assert "dt = 2000" in warnings("--vary", "dt=100,2000")["step"]
    assert "encounter" in warnings("--vary", "Saturn.eccentricity=0,0.5", "--dt", 120)["crossing"]
    assert warnings("--vary", "Saturn.eccentricity=0,0.5") == {}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "--vary"),
        (["--vary", "Satrun.mass=1:2:3"], "'Saturn'"),
        (["--vary", "Saturn.a=1:2:3"], "semi_major_axis"),
        (["--vary", "Saturn.mass=1:2"], "KEY=LO:HI:N"),
        (["--vary", "Saturn.mass=0:1:3:log"], "Saturn.mass"),
        (["--vary", "Saturn.mass=1au:2:3"], "au"),
        (["--vary", "Saturn.mass=nan"], "Saturn.mass"),
        (["--vary", "Saturn.mass=0:1:0"], "the N"),
        (["--vary", "Saturn.mass=-1"], "negative mass"),
        (["--vary", "3.mass=0", "--vary", "Saturn.mass=0"], "twice"),
        (["--vary", "3.x=0:1:1e6", "--vary", "3.y=0:1:1e6"], "would fit"),
        (["--vary", "theta=0.1"], "cannot be varied"),
        (["--vary", "migration.tau_a=1"], "--with migration"),
        (["--vary", "3.x=9", "--scatter", "3.y=1"], "--clones"),
        (["--clones", 2, "--integrator", "hermite", "--megno"], "hermite"),
        (["--clones", 2, "--plot", "a.jpg"], ".png"),
        (["--systems", "missing.csv"], "missing.csv"),
    ],
)
def test_bad_input_is_refused_by_its_cause(orrery, arguments, cause):
    assert cause in orrery("sweep", "two-giants", "--until", 9, *arguments, status=2).stderr


def test_a_refusal_counts_megno_in_its_advice(orrery):
    method = ["--integrator", "hermite", "--solver", "tree"]
    sweep = ["sweep", "two-giants", "--until", "20yr", "--clones", 2, "--megno"]
    advice = orrery(*sweep, *method, status=2).stderr
    assert "give --solver direct and leave out --megno" in advice


def test_a_sweep_counts_the_systems_that_merge(orrery, tmp_path):
    (tmp_path / "pair.csv").write_text(
        "name,mass,radius,x,y,z,vx,vy,vz\n"
        "star,1,0.001,0,0,0,0,0,0\nb,1e-5,0.01,1,0,0,0,1,0\nc,1e-5,0.01,-1,0,0,0,1,0\n"
    )
    # On the same circle the two meet head-on, and from further out they never do.
    words = ["sweep", "pair.csv", "--units", "nbody", "--vary", "c.x=-1,-1.5", "--until", 3]
    found = orrery.json(*words, "--integrator", "hybrid", "--dt", 0.01, "--collisions", "merge")
    assert found["systems_with_mergers"] == 1
