"""`fit`, on observations that are made here from known planets."""

import csv
import io
import json
import signal
import subprocess
import time
from pathlib import Path

import h5py
import matplotlib.image
import numpy as np
import pytest

REFERENCE = Path(__file__).resolve().parents[1] / "data" / "reference"
EVERYTHING = "*.mass,*.period,*.e_cos_w,*.e_sin_w"


def rows_of(text):
    return list(csv.DictReader(line for line in io.StringIO(text) if not line.startswith("#")))


def write(path, titles, rows):
    path.write_text("\n".join([titles, *(",".join(map(str, row)) for row in rows)]) + "\n")


def scene(path, star, *planets):
    text = f'centred = true\n[settings]\nunits = "solar"\n[[body]]\nname = "star"\nmass = {star}\n'
    for name, mass, orbit in planets:
        text += f'[[body]]\nname = "{name}"\nmass = {mass}\n'
        text += f'orbit = {{ orbits = "jacobi", {orbit} }}\n'
    path.write_text(text)


@pytest.fixture
def jupiter(orrery, tmp_path):
    """Writes 40 velocities of a hot Jupiter's star from two instruments, and returns the flags."""
    scene(tmp_path / "one.toml", 1, ("b", 1e-3, "period = 4, transit_time = 1"))
    random = np.random.default_rng(1)
    times = ",".join(map(str, np.sort(random.uniform(-20, 20, 40))))
    rows = rows_of(orrery("observe", "one.toml", "--velocities", f"--at={times}").stdout)
    observed = [
        (row["time"], float(row["velocity [m/s]"]) + random.normal(30 * (k % 2), 5), 3, "AB"[k % 2])
        for k, row in enumerate(rows)
    ]
    write(tmp_path / "rv.csv", "time,velocity [m/s],error,instrument", observed)
    return ["fit", "one.toml", "--velocities", "rv.csv", "--free", "b.mass,b.period,jitter"]


def test_the_model_is_that_of_ias15_to_a_twentieth_of_a_second(orrery, tmp_path):
    rows = rows_of((REFERENCE / "trappist-1-transits.csv").read_text())
    observed = [(row["body"], row["number"], row["time"], 10) for row in rows]
    write(tmp_path / "t.csv", "body,number,time [BJD-2450000],error [s]", observed)
    fit = orrery.json("fit", "trappist-1", "--transits", "t.csv", "--free", "h.transit_time")
    assert fit["chi_square"] < len(rows) * (0.05 / 10) ** 2
    assert [warning["kind"] for warning in fit["warnings"]] == ["loose_errors"]


def test_transits_weigh_a_pair_of_planets_from_a_wrong_guess(orrery, tmp_path):
    inner = ("b", 2e-5, "period = 10, transit_time = 2, e_cos_w = 0.02, e_sin_w = -0.01")
    outer = ("c", 4e-5, "period = 15.3, transit_time = 7, e_cos_w = 0, e_sin_w = 0.03")
    scene(tmp_path / "true.toml", 1, inner, outer)
    rows = rows_of(orrery("observe", "true.toml", "--transits", "--until", 900).stdout)
    random = np.random.default_rng(2)
    observed = [(r["body"], r["number"], random.normal(float(r["time"]), 1e-4), 1e-4) for r in rows]
    write(tmp_path / "t.csv", "body,number,time,error", observed)
    guess = "b.mass=1e-5,c.mass=1e-5,b.period=10.002,c.e_sin_w=0,b.e_cos_w=0"
    words = ["fit", "true.toml", "--set", guess, "--transits", "t.csv", "--final", "best.toml"]
    fit = orrery.json(*words, "--free", EVERYTHING + ",*.transit_time")
    assert fit["converged"]
    assert fit["chi_square"] == pytest.approx(len(rows) - 10, rel=0.3)
    for key, true in {"b.mass": 2e-5, "c.mass": 4e-5, "b.period": 10}.items():
        found = fit["parameters"][key]
        assert abs(found["value"] - true) < 3 * found["error"] < 0.3 * true

    # Another integrator agrees about the scene that was written.
    again = rows_of(orrery("observe", "best.toml", "--transits", "--until", 900).stdout)
    misses = [float(row["time"]) - one[2] for row, one in zip(again, observed, strict=True)]
    assert np.sum(np.square(misses)) / 1e-8 == pytest.approx(fit["chi_square"], abs=0.05)


def test_a_resonant_pair_is_found_from_velocities_without_its_phases(orrery, tmp_path):
    random = np.random.default_rng(3)
    times = ",".join(map(str, random.uniform(-400, 400, 90)))
    star = orrery("observe", REFERENCE / "gj876.csv", "--velocities", f"--at={times}").stdout
    observed = [(r["time"], random.normal(float(r["velocity [m/s]"]), 5), 5) for r in rows_of(star)]
    write(tmp_path / "rv.csv", "time,rv,err", observed)
    orbit = "eccentricity = 0.1, inclination = 59, mean_longitude = 0, period = "
    scene(tmp_path / "guess.toml", 0.32, ("c", 5e-4, orbit + "30"), ("b", 1.5e-3, orbit + "61"))
    free = EVERYTHING + ",*.mean_longitude"
    found = orrery.json("fit", "guess.toml", "--velocities", "rv.csv", "--free", free)["parameters"]
    assert found["c.mass"]["value"] == pytest.approx(6.818e-4, rel=0.03)
    assert found["b.mass"]["value"] == pytest.approx(2.172e-3, rel=0.02)
    assert found["b.period"]["value"] / found["c.period"]["value"] == pytest.approx(2.03, abs=0.01)


def test_each_instrument_has_its_offset_and_jitter_and_students_t_ignores_an_outlier(
    orrery, jupiter, tmp_path
):
    found = orrery.json(*jupiter)["parameters"]
    expected = {"b.mass": 1e-3, "A.offset": 0, "B.offset": 30, "A.jitter": 4, "B.jitter": 4}
    for key, true in expected.items():
        assert abs(found[key]["value"] - true) < 3 * found[key]["error"]
    with (tmp_path / "rv.csv").open("a") as file:
        file.write("0,900,3,A\n")
    robust = orrery.json(*jupiter, "--student", 4)["parameters"]["b.mass"]
    assert abs(robust["value"] - found["b.mass"]["value"]) < robust["error"]
    assert "line 42" in orrery(*jupiter[:-1], "b.mass").stderr


def test_an_eccentric_planet_of_a_table_is_found_with_its_pericentre_reversed(orrery, tmp_path):
    titles = "name,mass [Msun],period [day],e,i [deg],peri [deg],M [deg]"
    write(
        tmp_path / "true.csv", titles, [("star", 1, *[""] * 5), ("b", 1e-3, 0.8, 0.5, 90, 70, 10)]
    )
    random = np.random.default_rng(4)
    for folder, offset in (("A", 0), ("B", 50)):
        times = ",".join(map(str, random.uniform(0, 60, 30)))
        rows = rows_of(orrery("observe", "true.csv", "--velocities", "--at", times).stdout)
        observed = [
            (r["time"], random.normal(float(r["velocity [m/s]"]) + offset, 2), 2) for r in rows
        ]
        (tmp_path / folder).mkdir()
        write(tmp_path / folder / "rv.csv", "time,rv,err", observed)
    words = ["fit", "true.csv", "--velocities", "A/rv.csv", "--velocities", "B/rv.csv"]
    free = "b.mass,b.period,b.eccentricity,b.argument_of_pericentre,b.mean_anomaly"
    reverse = ["--set", "b.argument_of_pericentre=250", "--final", "best.toml"]
    fit = orrery.json(*words, "--free", free, *reverse)
    assert fit["chi_square"] < 80
    assert fit["parameters"]["rv-2.offset"]["value"] == pytest.approx(50, abs=1.5)
    (late,) = rows_of(
        orrery("observe", "best.toml", "--velocities", "--at", rows[-1]["time"]).stdout
    )
    assert float(late["velocity [m/s]"]) == pytest.approx(float(rows[-1]["velocity [m/s]"]), abs=3)

    # A lighter star leaves the orbit's period and shape, and so needs only a lighter planet.
    lighter = orrery.json(*words, "--free", "b.mass", "--set", "star.mass=0.729")
    assert lighter["chi_square"] < 90
    assert lighter["parameters"]["b.mass"]["value"] == pytest.approx(0.81e-3, rel=0.01)
    assert "only its bounds" in orrery(*words, "--free", "b.mass,b.inclination").stderr


def test_priors_bound_and_pull(orrery, jupiter):
    bounded = orrery.json(*jupiter, "--prior", "b.mass=0:0.9e-3")["parameters"]["b.mass"]
    assert bounded["value"] == 0.9e-3
    alone = orrery.json(*jupiter[:-1], "b.mass")["parameters"]["b.mass"]
    prior = f"b.mass=normal:{alone['value'] + 2 * alone['error']}:{alone['error']}"
    both = orrery.json(*jupiter[:-1], "b.mass", "--prior", prior)["parameters"]["b.mass"]
    assert both["value"] - alone["value"] == pytest.approx(alone["error"], rel=0.02)
    assert both["error"] == pytest.approx(alone["error"] / 2**0.5, rel=0.01)


def test_the_draws_follow_a_posterior_that_is_far_from_gaussian(orrery, jupiter, tmp_path):
    """With the planet fixed, the offset can be integrated out of the jitter's posterior."""
    rows = rows_of(orrery("observe", "one.toml", "--velocities", "--at", "1,2,3,4,5,6").stdout)
    noise = np.array([2.0, -3, 5, 0, -1, 4])
    observed = [
        (r["time"], float(r["velocity [m/s]"]) + n, 2) for r, n in zip(rows, noise, strict=True)
    ]
    write(tmp_path / "few.csv", "time,velocity,error", observed)
    words = ["fit", "one.toml", "--velocities", "few.csv", "--free", "jitter"]
    fit = orrery.json(*words, "--prior", "jitter=0:20", "--samples", 8000, "--output", "fit.h5")
    assert fit["converged"]
    assert fit["effective_samples"] >= 8000
    assert fit["r_hat"] <= 1.01
    grid = np.linspace(0, 20, 4001)
    variance = 4 + grid**2
    share = np.cumsum(variance**-2.5 * np.exp(-6 * noise.var() / (2 * variance)))
    with h5py.File(tmp_path / "fit.h5") as file:
        draws = file["posterior/jitter"]
        assert [dimension[0].name for dimension in draws.dims] == [
            "/posterior/chain",
            "/posterior/draw",
        ]
        found = np.searchsorted(np.sort(draws[:].ravel()), grid) / draws.size
    assert np.abs(found - share / share[-1]).max() < 0.02


def test_without_telling_data_the_draws_are_even_in_eccentricity(orrery, jupiter, tmp_path):
    vague = ["--error-scale", 1e4, "--prior", "b.e_cos_w=-0.3:0.3", "--prior", "b.e_sin_w=-0.3:0.3"]
    orrery(*jupiter[:-1], "b.e_cos_w,b.e_sin_w", *vague, "--samples", 3000, "--output", "fit.h5")
    with h5py.File(tmp_path / "fit.h5") as file:
        e = np.hypot(file["posterior/b.e_cos_w"][:], file["posterior/b.e_sin_w"][:])
    assert np.quantile(e[e < 0.3], [0.25, 0.5, 0.75]) == pytest.approx(
        [0.075, 0.15, 0.225], abs=0.02
    )


def test_chains_that_have_not_mixed_say_so(orrery, jupiter):
    result = orrery(*jupiter, "--samples", 5000, "--draws", 20, "--json")
    assert "have not converged" in result.stderr
    assert not json.loads(result.stdout)["converged"]
    fit = orrery.json(*jupiter[:-1], "b.mass,b.ascending_node", "--samples", 100)
    assert [warning["kind"] for warning in fit["warnings"]][:1] == ["undetermined"]
    assert fit["parameters"]["b.mass"]["error"] is None


def test_sampling_resumes_to_the_same_draws(orrery, jupiter, tmp_path):
    whole = orrery.json(*jupiter, "--samples", 2000, "--output", "whole.h5")
    orrery(*jupiter, "--samples", 2000, "--draws", 77, "--output", "part.h5", "--threads", 1)
    resumed = orrery.json("fit", "--resume", "part.h5")
    assert resumed["parameters"] == whole["parameters"]

    endless = ["fit", "--resume", "part.h5", "--samples", 200_000, "--draws", 10**9]
    process = orrery.start(*endless, stderr=subprocess.PIPE, text=True)
    time.sleep(1)
    process.send_signal(signal.SIGTERM)
    assert "--resume part.h5" in process.communicate()[1]
    assert orrery.json("fit", "--resume", "part.h5", "--samples", 10)["draws"] >= whole["draws"]

    with (tmp_path / "rv.csv").open("a") as file:
        file.write("0,1,3,A\n")
    assert "have changed" in orrery("fit", "--resume", "part.h5", status=2).stderr


def test_the_plot_has_data_a_model_and_a_corner(orrery, jupiter, tmp_path):
    if "--plot" not in orrery("fit", "--help").stdout:
        pytest.skip("this build cannot draw")
    orrery(*jupiter, "--plot", "fit.png")
    picture = matplotlib.image.imread(tmp_path / "fit.png")[..., :3]
    left, right = picture[:, :1250], picture[:, 1250:]
    for part, colour in [(left, [1, 0.66, 0.25]), (left, [0.3, 0.7, 1]), (right, [0.3, 0.7, 1])]:
        assert (np.abs(part - colour).max(axis=2) < 0.01).sum() > 400


def test_a_table_as_people_save_it_gives_the_same_fit(orrery, jupiter, tmp_path):
    expected = orrery.json(*jupiter)["chi_square"]
    rows = [line.split(",") for line in (tmp_path / "rv.csv").read_text().splitlines()[1:]]
    in_km = [(tel, float(t) + 2450000, float(v) / 1e3, 3) for t, v, _, tel in rows]
    for text, flags in {
        "\ufeffTime;RV (m/s);Sigma;Tel\r\n"
        + "".join(";".join(row).replace(".", ",") + "\r\n" for row in rows)
        + ";;;\r\n": [],
        "rjd\tvrad\tsvrad\tins_name\n---\t----\t-----\t---\n"
        + "".join("\t".join(row) + "\n" for row in rows): ["--time-offset=-2400000"],
        "# Keck\n# time mnvel errvel tel\n" + "".join("  ".join(row) + "\n" for row in rows): [],
        "inst\tBJD\tvelocity [km/s]\terror [m/s]\n"
        + "".join("\t".join(map(str, row)) + "\n" for row in in_km): ["--time-offset=-2450000"],
    }.items():
        (tmp_path / "rv.csv").write_bytes(text.encode())
        assert orrery.json(*jupiter, *flags)["chi_square"] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("table", "flags", "cause"),
    [
        ("body,time,error\nz,2457259.06,0.001", "", "line 2: body: no body is called 'z'"),
        ("body,time,error\nb,2457259.06,0", "", "line 2: the error is 0"),
        ("body,time,error\nb,nan,0.001", "", "line 2: time"),
        ("body,time\nb,2457259.06", "", "no column titled error"),
        ("body,time,error\n", "", "no observations"),
        ("body,time,error\nb,7259.06,0.001\nb,7260.57,0.001", "", "--time-offset 2450000"),
        ("body,time,error\nb,7259.06,0.001\nb,2457260.57,0.001", "", "two systems"),
        ("body,time,error\nTRAPPIST-1,1.13,0.001", "", "is the star"),
        ("body,number,time,error\nb,0,1.13,0.001\nb,2,2.64,0.001", "", "line 3: by its number"),
        ("body,time,error\nb,1.13,0.001", "--observer 0,1,0", "not seen from the side"),
        ("body,time,error\nb,1.13,0.001", "--free b.radius", "no effect"),
        ("body,time,error\nb,1.13,0.001", "--free jitter", "is for --velocities"),
        ("body,time,error\nb,1.13,0.001", "--free b.semi_major_axis", "not both"),
        ("body,time,error\nb,1.13,0.001", "--prior c.mass=0:1", "not in --free"),
        ("body,time,error\nb,1.13,0.001", "--prior b.period=2:1", "leaves it no value"),
        ("body,time,error\nb,1.13,0.001", "--with relativity", "Newton's law alone"),
        ("body,time,error\nb,1.13,0.001", "--output t.csv --force", "would replace"),
    ],
)
def test_bad_input_is_refused_with_its_cause(orrery, tmp_path, table, flags, cause):
    (tmp_path / "t.csv").write_text(table)
    words = ["fit", "trappist-1", "--transits", "t.csv", "--free", "b.period", *flags.split()]
    assert cause in orrery(*words, status=2).stderr
    assert (tmp_path / "t.csv").read_text() == table
