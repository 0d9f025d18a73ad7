"""`observe`, `--date` and `--set BODY.KEY`, against JPL's ephemeris and NASA's eclipses."""

import csv
import datetime
import io
import math
from pathlib import Path

import h5py
import pytest

REFERENCE = Path(__file__).resolve().parents[1] / "data" / "reference" / "sky.csv"

# The times of greatest eclipse in TT, from NASA's canons by Espenak and Meeus.
ECLIPSES = [
    ("solar", "hybrid", "2023-04-20T04:17:56", -0.3952),
    ("lunar", "penumbral", "2023-05-05T17:24:05", -1.0349),
    ("solar", "annular", "2023-10-14T18:00:41", 0.3753),
    ("lunar", "partial", "2023-10-28T20:15:18", 0.9471),
    ("lunar", "penumbral", "2024-03-25T07:13:59", 1.0609),
    ("solar", "total", "2024-04-08T18:18:29", 0.3431),
    ("lunar", "partial", "2024-09-18T02:45:26", -0.9792),
    ("solar", "annular", "2024-10-02T18:46:13", -0.3509),
    ("lunar", "total", "2025-03-14T06:59:56", 0.3484),
    ("solar", "partial", "2025-03-29T10:48:36", 1.0405),
]


def rows_of(text):
    lines = [line for line in io.StringIO(text) if not line.startswith("#")]
    return [
        {title.split(" [")[0]: cell for title, cell in row.items()} for row in csv.DictReader(lines)
    ]


def observe(orrery, *words):
    return rows_of(orrery("observe", *words).stdout)


def arcseconds(one, other, longitude="ra", latitude="dec"):
    def direction(row):
        around, up = math.radians(float(row[longitude])), math.radians(float(row[latitude]))
        return [math.cos(up) * math.cos(around), math.cos(up) * math.sin(around), math.sin(up)]

    return 3600 * math.degrees(math.dist(direction(one), direction(other)))


def test_the_sky_from_1970_to_2070_is_that_of_de440(orrery):
    expected = rows_of(REFERENCE.read_text())
    dates = ",".join(dict.fromkeys("JD" + row["jd_tdb"] for row in expected))
    found = observe(orrery, "--sky", "--at", dates, "--site", "33.9S,70.7W")
    for one, other in zip(found, expected, strict=True):
        assert one["body"] == other["body"]
        limit = 6 if one["body"] == "Moon" else 0.2
        assert arcseconds(one, other) < limit
        assert arcseconds(one, other, "apparent_ra", "apparent_dec") < limit
        if other["altitude"]:  # UT1 is within 0.9 s of UTC
            assert arcseconds(one, other, "azimuth", "altitude") < 14 + limit


def test_eclipses_have_nasas_times_and_types(orrery):
    found = observe(orrery, "--eclipses", "--date", "2023-01-01", "--until", "2025-06-01")
    for row, (kind, type_, time, gamma) in zip(found, ECLIPSES, strict=True):
        assert (row["kind"], row["type"]) == (kind, type_)
        since = datetime.datetime.fromisoformat(time) - datetime.datetime(2000, 1, 1, 12)
        assert abs(float(row["time"]) * 86400 - since.total_seconds()) < 10
        assert abs(float(row["gamma"]) - gamma) < 5e-4


def test_utc_before_the_leap_seconds(orrery):
    (row,) = observe(
        orrery, "solar-system-moon", "--sky", "--of", "Moon", "--at", "1969-07-20T20:17Z"
    )
    assert abs(float(row["jd_tdb"]) - 2440423.345599052) < 1e-8
    assert row["utc"] == "1969-07-20T20:17:00Z"
    assert abs(float(row["lit"]) - 0.32984) < 1e-4  # from Skyfield


def test_now_is_this_machines_clock(orrery):
    before = datetime.datetime.now(datetime.UTC) - datetime.timedelta(seconds=2)
    (row,) = observe(orrery, "solar-system", "--sky", "--of", "Mars", "--date", "today")
    after = datetime.datetime.now(datetime.UTC) + datetime.timedelta(seconds=2)
    assert before <= datetime.datetime.fromisoformat(row["utc"]) <= after


def test_a_moon_is_seen_where_it_was_when_its_light_left(orrery, tmp_path):
    # Io turns by 0.1 rad in that time, so a straight line back would miss by 0.6 arcseconds.
    (tmp_path / "io.toml").write_text("""
        settings = { units = "solar" }
        [[body]]
        name = "Jupiter"
        mass = 9.5479e-4
        [[body]]
        name = "Io"
        mass = 0
        orbit = { around = "Jupiter", semi_major_axis = 0.002819 }
        [[body]]
        name = "=Eye"
        mass = 0
        position = [0, 0, 5]
        """)
    _, io_ = observe(orrery, "io.toml", "--sky", "--from", "=Eye")
    rate = math.sqrt(2.9591220828411956e-4 * 9.5479e-4 / 0.002819**3)
    assert float(io_["ra"]) == pytest.approx(360 - math.degrees(rate * 5 / 173.1446327), abs=1e-4)
    assert float(io_["dec"]) == pytest.approx(-90 + math.degrees(0.002819 / 5), abs=1e-7)
    names = [row["body"] for row in observe(orrery, "io.toml", "--sky", "--from", "Io")]
    assert not names[1].startswith("=")


def test_a_trajectory_gives_the_sky_of_its_scene(orrery):
    orrery("run", "solar-system-moon", "--until", 40, "--interval", 10, "--output", "a.h5")
    assert [row["time"] for row in observe(orrery, "a.h5", "--sky", "--of", "Moon")] == [
        *("0", "10", "20", "30", "40")
    ]
    times = ("--sky", "--at", "45,-3,13.7,20")
    stored, run = observe(orrery, "a.h5", *times), observe(orrery, "solar-system-moon", *times)
    assert len(run) == 36
    for one, other in zip(stored, run, strict=True):
        assert one["time"] == other["time"]
        assert arcseconds(one, other) < 1e-3


@pytest.mark.parametrize(
    "text",
    [
        "2000-01-05T06:00Z\n2000-01-03T00:00Z\n",
        '\ufeffUTC,remark\r\n"2000-01-05 06:00",clear\r\n2000-01-03,"cloudy, cold"\r\n,\r\n',
        "# nights\nMJD (UTC);seeing\n51548,25;1,2\n51546;0,9\n",
        "My nights\nremark,Date,Time (UTC)\nclear,2000-01-05,06:00\ndamp,2000-01-03,0:00\n",
        "Obs,Time (UT)\n1,2000-01-05 06:00\n2,2000-01-03 00:00\n",
        "2000-01-05T15:00+09:00\n\n  JD2451546.5 UTC",
    ],
)
def test_a_file_of_times_as_people_save_it(orrery, tmp_path, text):
    (tmp_path / "times.csv").write_bytes(text.encode())
    found = observe(orrery, "--sky", "--of", "Mars", "--at", "times.csv")
    assert [row["utc"] for row in found] == ["2000-01-03T00:00:00Z", "2000-01-05T06:00:00Z"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("observe", "--sky, --eclipses, --states"),
        ("observe --sky --site 95,0", "latitude"),
        ("observe --sky --site 34.7", "LAT,LON"),
        ("observe --sky --site 10,10 --from Mars", "--site is for the Earth"),
        ("observe --sky --at 2027", "not a Julian date"),
        ("observe --sky --at none.csv", "none.csv"),
        ("observe --sky --until 2070-01-01 --interval 1s", "rows"),
        ("observe --eclipses", "--until"),
        ("observe trappist-1 --sky", "--from"),
        ("observe figure-eight --sky --from 1", "--units"),
        ("run kepler --date today --steps 1", "epoch"),
        ("run solar-system --date tomorrow --steps 1", "not a date"),
        ("run solar-system --date 9000-01-01 --steps 1", "limit"),
        ("run solar-system --set Sun.mass=-1 --steps 1", "Sun.mass"),
        ("run solar-system --set Vulcan.mass=1 --steps 1", "Vulcan"),
        ("compare solar-system --against Mars.eccentricity=0 --steps 1", "--set"),
    ],
)
def test_refusals_name_the_cause(orrery, words, cause):
    assert cause in orrery(*words.split(), status=2).stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Local time (JST)\n2001-03-04 21:00\n", "may name a zone"),
        ("Time (UTC+2)\n2001-03-04 21:00\n", "may name a zone"),
        ("JD\n2451973,375\n", "decimal point"),
        ("UTC\n3/4/2001 21:00\n", "write one like"),
    ],
)
def test_doubtful_times_are_refused_and_their_file_is_kept(orrery, tmp_path, text, cause):
    (tmp_path / "t.csv").write_text(text)
    assert cause in orrery("observe", "--sky", "--at", "t.csv", status=2).stderr
    orrery("observe", "--sky", "--at", "t.csv", "--output", "t.csv", "--force", status=2)
    assert (tmp_path / "t.csv").read_text() == text


def test_a_moon_that_is_left_behind_gets_a_note(orrery):
    def notes(change):
        return orrery("info", "solar-system-moon", "--set", change).stderr

    assert "no longer orbits Earth" in notes("Earth.eccentricity=0.3")
    assert "no longer" not in notes("Mars.eccentricity=0.3")


def test_the_sky_of_a_barycentre_must_be_asked_for(orrery):
    orrery("run", "solar-system", "--until", 3, "--output", "a.h5")
    assert "barycentre" in orrery("observe", "a.h5", "--sky", status=2).stderr
    assert observe(orrery, "a.h5", "--sky", "--from", "Earth")


def final_rows(orrery, tmp_path, *words):
    orrery("run", *words, "--final", "end.csv", "--force")
    return rows_of((tmp_path / "end.csv").read_text())


def place(row):
    return [float(row[axis]) for axis in "xyz"]


def test_a_run_from_a_date_goes_on_as_a_run_through_it(orrery, tmp_path):
    end = ("--until", "2001-06-01")
    through = final_rows(orrery, tmp_path, "solar-system-moon", *end)
    dated = final_rows(orrery, tmp_path, "solar-system-moon", "--date", "2002-01-01", *end)
    for one, other in zip(through, dated, strict=True):
        assert math.dist(place(one), place(other)) < 1e-10


def test_set_changes_a_body_of_a_file(orrery, tmp_path):
    (tmp_path / "two.csv").write_text(
        "name,mass,x,y,z,vx,vy,vz\nSun,1,0,0,0,0,0,0\nb,0,1,0,0,0,1,0\n"
    )
    # With twice the mass, the circle becomes an ellipse with a = 2/3 and e = 1/2.
    half_period = math.pi * math.sqrt((2 / 3) ** 3 / 2)
    _, planet = final_rows(
        orrery, tmp_path, "two.csv", "--set", "Sun.mass=2", "--until", half_period
    )
    assert math.dist(place(planet), [-1 / 3, 0, 0]) < 1e-8
    twin = orrery.json(
        "compare", "two.csv", "--against", "Sun.mass=2", "--until", half_period, "--dt", 1e-3
    )
    apart = math.dist([math.cos(half_period), math.sin(half_period)], [-1 / 3, 0])
    assert twin["final_separation"] == pytest.approx(apart / math.sqrt(2), rel=1e-6)


def test_set_and_date_hold_in_every_member_of_a_sweep(orrery, tmp_path):
    for number, source in enumerate(
        [
            ("two-giants", "--set", "Saturn.eccentricity=0.3,Sun.mass=1.5"),
            ("solar-system", "--date", "2000-03-01", "--set", "Saturn.eccentricity=0.3"),
        ]
    ):
        method = ("--for", 100, "--integrator", "radau15")
        alone = final_rows(orrery, tmp_path, *source, "--set", "Jupiter.mass=0.002", *method)
        out = f"{number}.h5"
        orrery("sweep", *source, "--vary", "Jupiter.mass=0.001,0.002", *method, "--output", out)
        with h5py.File(tmp_path / out) as file:
            member = file["final/position"][1]
        for row, position in zip(alone, member, strict=True):
            assert math.dist(place(row), position) < 1e-9


def test_orbits_that_are_seen_face_on_get_a_note(orrery):
    asked = ("observe", "51-pegasi", "--velocities", "--for", 2, "--interval", 1)
    assert "face-on" in orrery(*asked).stderr
    assert "face-on" not in orrery(*asked, "--observer", "1,0,0").stderr
