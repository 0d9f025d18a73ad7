"""Transits, velocities, approaches and apsides, against REBOUND, JPL and Kepler's laws."""

import csv
import io
import math
from pathlib import Path

import numpy as np
import pytest

REFERENCE = Path(__file__).resolve().parents[1] / "data" / "reference"


def rows_of(text):
    return list(csv.DictReader(line for line in io.StringIO(text) if not line.startswith("#")))


def column(rows, title):
    return np.array([float(row[title]) for row in rows])


@pytest.fixture
def table(orrery):
    return lambda *words: rows_of(orrery("observe", *words).stdout)


@pytest.fixture
def planet(tmp_path):
    """Writes a test particle about a star of mass 1 and radius 0.1, with a period of 2 pi."""

    def write(orbit, name="b"):
        (tmp_path / "planet.toml").write_text(
            '[[body]]\nname = "star"\nmass = 1\nradius = 0.1\n'
            f'[[body]]\nname = "{name}"\nmass = 0\nradius = 0.01\n'
            f"orbit = {{ semi_major_axis = 1, {orbit} }}\n"
        )
        return "planet.toml"

    return write


def test_transits_are_those_of_ias15_with_no_method_named(table):
    found = {(r["body"], r["number"]): r for r in table("trappist-1", "--transits", "--for", 1550)}
    expected = rows_of((REFERENCE / "trappist-1-transits.csv").read_text())
    dates = column([found[row["body"], row["number"]] for row in expected], "jd_tdb")
    assert np.abs(dates - 2450000 - column(expected, "time")).max() * 86400 < 0.1


@pytest.mark.parametrize("until", [20, -20])
def test_a_transit_has_the_duration_of_its_chord(table, planet, until):
    tilt = math.radians(3)
    scene = planet("inclination = 87, transit_time = 1", name="=1+1")
    rows = table(scene, "--transits", f"--until={until}")
    numbers = [0, 1, 2, 3] if until > 0 else [-3, -2, -1]
    assert column(rows, "number").tolist() == numbers
    assert column(rows, "time") == pytest.approx(1 + 2 * np.pi * np.array(numbers), abs=1e-9)
    chord = 2 * math.asin(math.sqrt(0.11**2 - math.sin(tilt) ** 2) / math.cos(tilt))
    assert column(rows, "duration") == pytest.approx(chord, rel=1e-8)
    assert column(rows, "impact_parameter") == pytest.approx(10 * math.sin(tilt), rel=1e-6)
    assert rows[0]["body"] == "'=1+1"


def test_a_planet_that_misses_the_disc_transits_for_another_observer(table, planet):
    scene = planet("inclination = 0, eccentricity = 0.3")
    assert table(scene, "--transits", "--until", 20) == []
    rows = table(scene, "--transits", "--until", 20, "--observer=-2,0,0")
    assert column(rows, "time") == pytest.approx(np.pi * np.array([1, 3, 5]), abs=1e-9)


@pytest.mark.parametrize("eccentricity", [1e-4, 0.5, 0.9999])
def test_apsides_are_keplers_from_a_scene_and_from_its_trajectory(
    orrery, table, planet, eccentricity
):
    scene = planet(f"eccentricity = {eccentricity}, mean_anomaly = 90")
    orrery("run", scene, "--until", 13, "--interval", 5, "--output", "run.h5")
    for rows in (
        table(scene, "--apsides", "--until", 13),
        table("run.h5", "--apsides", "--threads", 1),
    ):
        assert [row["kind"] for row in rows] == ["apocentre", "pericentre"] * 2
        assert column(rows, "time") == pytest.approx(np.pi * np.arange(0.5, 4), abs=1e-5)
        expected = [1 + eccentricity, 1 - eccentricity] * 2
        assert column(rows, "distance") == pytest.approx(expected, rel=1e-6)


def test_apsides_in_a_galaxy_are_the_roots_of_its_radial_energy(table, tmp_path):
    (tmp_path / "star.csv").write_text("mass,x,y,z,vx,vy,vz\n0,1,0,0,0.2,0.3,0\n")
    rows = table("star.csv", "--with", "plummer:mass=1,radius=1", "--apsides", "--until", 30)
    radius = column(rows, "distance")
    assert len(rows) > 7
    assert 0.045 / radius**2 - (1 + radius**2) ** -0.5 == pytest.approx(0.065 - 0.5**0.5, rel=1e-7)


def test_apophis_passes_where_jpl_says(table):
    (row,) = table("apophis", "--approaches", "Earth:0.1au", "--of", "Apophis", "--for", "2yr")
    assert abs(float(row["jd_tdb"]) - 2462240.407091973) * 86400 < 1
    assert float(row["distance [au]"]) * 149597870.7 == pytest.approx(38011.45, abs=0.05)
    assert float(row["speed [km/s]"]) == pytest.approx(7.422539, abs=1e-4)


def test_a_crowds_apsides_are_those_of_its_own_states(table):
    crowd = ["plummer", "--bodies", 100, "--of", "1-5", "--until", 6]
    states = table(*crowd, "--states", "--interval", 0.01)
    rows = table(*crowd, "--apsides")
    assert len(rows) > 5
    for row in rows:
        own = [state for state in states if state["body"] == row["body"]]
        radius = np.linalg.norm([column(own, axis) for axis in "xyz"], axis=0)
        then = np.interp(float(row["time"]), column(own, "time"), radius)
        assert float(row["distance"]) == pytest.approx(then, abs=1e-3)


def test_a_merger_is_not_run_backward(orrery, table, tmp_path):
    (tmp_path / "pair.csv").write_text(
        "mass,x,y,z,vx,vy,vz,radius\n1,0,0,0,0,0,0,0.1\n1,1,0,0,0,0,0,0.1\n"
    )
    orrery("run", "pair.csv", "--until", 2, "--collisions", "merge", "--output", "run.h5")
    assert len(table("run.h5", "--states", "--at", 0.1)) == 2
    assert len(table("run.h5", "--states", "--at", 0.1, "--dt", 0.01)) == 2
    words = ["observe", "run.h5", "--states", "--at", 0.1, "--G", 2]
    assert "no run can undo" in orrery(*words, status=2).stderr


def test_velocities_are_those_of_ias15(table):
    times = np.array([2451071.878, 2452095.024, 2453303.785]) - 2450602.093
    rows = table(REFERENCE / "gj876.csv", "--velocities", "--at", ",".join(map(str, times)))
    expected = [-79.41629, -243.40480, -140.45219]
    assert column(rows, "velocity [m/s]") == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("kepler --transits --apsides --until 1", "say what to observe with only one flag"),
        ("kepler --transits", "say how far to look"),
        ("--transits --until 1", "--transits needs a SOURCE"),
        ("kepler --transits --at 1", "--at is for --sky, --states, --velocities, --power"),
        ("kepler --transits --until 1 --observer 0,0,0", "is a direction"),
        ("trappist-1 --transits --until 2457300", "write JD2457300"),
        ("kepler --states --until 3", "give --interval"),
        ("apophis --approaches Eart --for 1", "did you mean 'Earth'"),
        ("apophis --approaches Earth:-1 --for 1", "the distance of --approaches"),
    ],
)
def test_a_bad_question_is_refused(orrery, words, cause):
    assert cause in orrery("observe", *words.split(), status=2).stderr


def test_each_member_of_a_sweep_is_observed_as_its_own_run(orrery, table, planet):
    scene = planet("inclination = 90")
    axis = ["--vary", "b.semi_major_axis=1,2,-1"]
    result = orrery("observe", scene, *axis, "--transits", "--until", 40)
    assert "1 of 3 members are left out" in result.stderr
    rows = rows_of(result.stdout)
    for member, size in enumerate([1, 2]):
        own = [row for row in rows if row["member"] == str(member)]
        assert column(own, "b.semi_major_axis") == pytest.approx(size)
        turns = (np.arange(len(own)) + 0.25) * 2 * math.pi * size**1.5
        assert column(own, "time") == pytest.approx(turns, abs=1e-8)
    orrery("sweep", scene, *axis, "--until", 40, "--output", "sweep.h5")
    assert column(table("sweep.h5", "--transits"), "time") == pytest.approx(column(rows, "time"))
