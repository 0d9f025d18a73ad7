"""What Orrery chooses must be right, and what the user gives must stay."""

import h5py
import numpy as np
import pytest
from conftest import ROOT

DATA = ROOT / "tests/data/methods"
SOLAR = ["--units", "solar"]


def table(orrery, name):
    return np.loadtxt(orrery.folder / name, delimiter=",", skiprows=1, usecols=range(7), ndmin=2)


def run(orrery, source, *flags):
    """The report, which must have no warning, and the last rows."""
    report = orrery.json("run", source, *flags, "--threads", 1, "--final", "end.csv", "--force")
    assert report["warnings"] == []
    return report, table(orrery, "end.csv")


def save(orrery, rows, header="mass,x,y,z,vx,vy,vz"):
    np.savetxt(orrery.folder / "bodies.csv", rows, delimiter=",", header=header, comments="")
    return "bodies.csv"


def ball(count, mass=1.0, speed=0.0):
    dice = np.random.default_rng(1)
    places = dice.uniform(-1, 1, (4 * count, 3))
    places = places[np.linalg.norm(places, axis=1) < 1][:count]
    return np.c_[np.full(count, mass / count), places, speed * dice.normal(size=(count, 3))]


def axis_and_eccentricity(first, second, G):
    x, v, mu = second[1:4] - first[1:4], second[4:] - first[4:], G * (first[0] + second[0])
    a = 1 / (2 / np.linalg.norm(x) - v @ v / mu)
    return a, np.linalg.norm(np.cross(v, np.cross(x, v)) / mu - x / np.linalg.norm(x))


@pytest.mark.parametrize(
    ("name", "flags", "right", "within"),
    [
        ("ceres_flyby", [*SOLAR, "--until", 10000], (-1.24755, -2.08431, -0.60779), 1e-5),
        (
            "halo_star",
            ["--with", "milky-way", "--until", "-5Gyr"],
            (-24.6928, 8.072, -0.7457),
            1e-4,
        ),
        (
            "hermite_seven",
            ["--until", 1.6037, "--integrator", "hermite"],
            (0.25681, -0.42296, 0.24192),
            1e-5,
        ),
        (
            "cold_seven",
            ["--until", 4.69132, "--integrator", "hermite"],
            (-0.009376, -0.212279, 0.196749),
            2e-5,
        ),
        (
            "sun_jupiter_io",
            [*SOLAR, "--until", 365, "--integrator", "wh"],
            (4.490262, 2.630573, 0),
            3e-6,
        ),
        (
            "wh_encounter",
            [*SOLAR, "--until", 235, "--integrator", "wh"],
            (-0.22468, -0.47165, 0.02012),
            3e-4,
        ),
        (
            "hybrid_two_bodies",
            ["--G", 1, "--until", 50, "--integrator", "hybrid"],
            (0.5704266, -0.0039103, 0),
            1e-7,
        ),
    ],
)
def test_the_last_body_ends_where_it_should(orrery, name, flags, right, within):
    _, end = run(orrery, DATA / f"{name}.csv", *flags)
    assert end[-1, 1:4] == pytest.approx(right, abs=within)


@pytest.mark.parametrize("integrator", ["wh", "hybrid"])
@pytest.mark.parametrize(
    ("name", "until", "right"),
    [
        ("chaotic_planets", 672.559, (0.05764018, 0.04592759, 0.00516966)),
        ("eccentric_triple", 4933.43, (0.22914312, -0.35373668, 0.00006583)),
        ("drifting_triple", 2487.55, (0.01069958, 0.02307940, 0.00002591)),
    ],
)
def test_a_named_map_allows_for_errors_that_grow(orrery, integrator, name, until, right):
    _, end = run(orrery, DATA / f"{name}.csv", *SOLAR, "--until", until, "--integrator", integrator)
    assert np.linalg.norm((end[1] - end[0])[1:4] - right) < 1e-3 * np.linalg.norm(right)


@pytest.mark.parametrize("integrator", ["wh", "hybrid"])
def test_a_named_map_is_careful_on_the_way_to_a_pass(orrery, integrator):
    flags = [*SOLAR, "--until", 36523.5, "--integrator", integrator]
    _, end = run(orrery, DATA / "deep_pass.csv", *flags)
    assert (end[2] - end[0])[1:4] == pytest.approx((-5.996483, 1.612924, 0.682481), abs=1e-3)


def test_wh_keeps_an_eccentric_binary_through_changes_of_step(orrery):
    flags = [DATA / "plunging_triple.csv", *SOLAR, "--until", 1183.14]
    _, right = run(orrery, *flags)
    _, end = run(orrery, *flags, "--integrator", "wh")
    assert (end[1] - end[0])[1:4] == pytest.approx((right[1] - right[0])[1:4], abs=5e-6)


def test_wh_follows_a_grain_of_a_belt_past_a_planet(orrery):
    rocks = [f"rock{k},0,30,0,0,0,0,{k}" for k in range(300)]
    lines = [
        "name,mass,a,e,i,node,peri,M",
        "sun,1,,,,,,",
        "planet,1e-3,5.2,0.05,1,10,20,30",
        "grain,0,6.26677,0.185876,0.585012,188.819,287.689,320.806",
    ]
    (orrery.folder / "belt.csv").write_text("\n".join(lines + rocks) + "\n")
    flags = ["belt.csv", "--until", "8yr", "--with", "radiation:beta=0.1", "--integrator"]
    _, right = run(orrery, *flags, "radau15")
    _, end = run(orrery, *flags, "wh")
    assert np.abs(end - right)[:, 1:4].max() < 2e-3


def test_two_stars_that_all_but_touch_keep_their_digits(orrery):
    _, end = run(orrery, DATA / "grazing_stars.csv", "--G", 1, "--until", 0.437905)
    right = (-0.098974559486571, 0.071278568902836, -0.703583669664640)
    assert end[3, 1:4] == pytest.approx(right, abs=1e-10)


def test_hermite_keeps_the_phase_of_a_binary_that_it_slows_down(orrery):
    flags = ["--G", 1, "--until", 0.821689, "--integrator", "hermite"]
    _, end = run(orrery, DATA / "two_binaries.csv", *flags)
    right = (0.001188101620, -0.001173142252, -0.003177576479)
    assert (end[1] - end[0])[1:4] == pytest.approx(right, abs=1e-8)


def test_verify_counts_the_rounding_of_far_positions(orrery):
    far = 2.0**30
    source = save(orrery, [[1, far, 0, 0, 0, 0, 0], [0, far + 1, 0, 0, 0, 1, 0]])
    report, end = run(orrery, source, "--G", 1, "--until", 1, "--verify")
    error = abs(end[1, 1] - far - np.cos(1))
    assert error / 3 < report["verification"]["position_errors"][1] < 3 * error


def test_a_sweep_runs_a_moon_only_once(orrery):
    flags = [DATA / "sun_jupiter_io.csv", *SOLAR, "--until", 20, "--integrator", "wh"]
    alone, _ = run(orrery, *flags)
    sweep = orrery.json("sweep", *flags, "--clones", 1)
    assert sweep["warnings"] == []
    assert sweep["steps"] < 1.5 * alone["steps"]


def test_a_direct_hit_on_an_asteroid_is_seen(orrery):
    flags = [DATA / "ceres_impact.csv", *SOLAR, "--until", 1872.5]
    assert run(orrery, *flags, "--collisions", "merge")[0]["mergers"] == 1
    assert run(orrery, *flags, "--stop-on", "collision")[0]["stopped_by"] == "collision"


def test_hybrid_follows_kozai_cycles(orrery):
    report, end = run(orrery, DATA / "kozai.csv", "--until", "5000yr", "--integrator", "hybrid")
    a, e = axis_and_eccentricity(end[0], end[1], report["G"])
    assert a == pytest.approx(0.999742, abs=2e-4)
    assert e == pytest.approx(0.061891, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "integrator", "most_steps"),
    [
        ("hybrid_slow", "hybrid", 3000),
        ("close_start", "hybrid", 50),
        ("sun_mars_phobos", "hermite", 200),
    ],
)
def test_no_step_is_set_by_what_the_integrator_follows_anyway(orrery, name, integrator, most_steps):
    flags = [*SOLAR, "--until", 580.8, "--integrator", integrator, "--verify"]
    report, _ = run(orrery, DATA / f"{name}.csv", *flags)
    assert report["steps"] < most_steps
    assert report["verification"]["position_error"] < 1e-4


def test_verify_finds_a_moon_that_a_given_step_loses(orrery):
    flags = [DATA / "verify_moons.csv", *SOLAR, "--until", 8.94025]
    _, right = run(orrery, *flags)
    report = orrery.json(
        "run", *flags, "--integrator", "wh", "--dt", 0.002, "--verify", "--final", "wh.csv"
    )
    errors = np.linalg.norm((table(orrery, "wh.csv") - right)[:, 1:4], axis=1)
    assert report["verification"]["position_error"] == pytest.approx(errors.max(), rel=0.01)
    assert "verification" in [warning["kind"] for warning in report["warnings"]]
    assert report["method_changes"] == []


def test_a_scene_keeps_its_method_only_for_as_long_as_that_is_right(orrery):
    assert run(orrery, "solar-system", "--until", "8yr")[0]["integrator"] == "rk4"
    _, right = run(orrery, "solar-system", "--until", "1000yr", "--integrator", "radau15")
    report, end = run(orrery, "solar-system", "--until", "1000yr")
    assert np.abs(end - right)[:, 1:4].max() < 1e-5
    assert [change["value"] for change in report["method_changes"]][0] == "wh"


def test_hermite_keeps_mercury_for_a_century(orrery):
    _, end = run(orrery, "solar-system", "--until", "100yr", "--integrator", "hermite")
    assert end[1, 1:4] == pytest.approx((0.25594, -0.29775, -0.18508), abs=1e-5)


def test_hermite_is_as_right_in_a_tidal_field(orrery):
    stars = ball(8, mass=1e-8, speed=0.2) * [1, 0.01, 0.01, 0.01, 1, 1, 1] + [
        0,
        8,
        0,
        0,
        0,
        150,
        30,
    ]
    flags = [save(orrery, stars), "--units", "galactic", "--with", "milky-way", "--until", 0.2]
    _, right = run(orrery, *flags)
    _, end = run(orrery, *flags, "--integrator", "hermite")
    assert np.abs(end - right)[:, 1:4].max() < 1e-6


@pytest.mark.parametrize("lag", [0, 1e-5])
def test_hermite_fits_its_step_to_the_tides_of_an_eccentric_planet(orrery, lag):
    rows = [[1, 0, 0, 0, 0, 0, 0], [1e-3, 0.6, 0, 0, 0, 0.005, 0], [1e-3, 3, 0, 0, 0, 0.01, 0.001]]
    flags = [save(orrery, rows), *SOLAR, "--until", 300]
    tides = ["--with", f"tides:body=2,k2=0.3,radius=0.0005,lag={lag},day=0"]
    _, free = run(orrery, *flags)
    _, right = run(orrery, *flags, *tides)
    report, end = run(orrery, *flags, *tides, "--integrator", "hermite")
    assert report["steps"] < 2000
    assert np.abs(end - right)[:, 1:4].max() < 1e-3 * np.abs(free - right)[:, 1:4].max()


def test_stars_stay_points_and_keep_their_binaries(orrery):
    stars = ball(200, speed=0.4)
    partners = stars[:20] + [0, 1e-6, 0, 0, 0, np.sqrt(0.01 / 1e-6), 0]
    stars[:20, 5] -= 50
    partners[:, 5] -= 50
    report, end = run(orrery, save(orrery, np.r_[stars, partners]), "--until", 1)
    assert (report["integrator"], report["softening"]) == ("hermite", 0)
    axes = [axis_and_eccentricity(end[k], end[200 + k], 1)[0] for k in range(20)]
    assert axes == pytest.approx([1e-6] * 20, rel=1e-3)


def test_a_cold_collapse_keeps_its_energy(orrery):
    report, _ = run(orrery, save(orrery, ball(300)), "--until", 2)
    assert report["relative_energy_error"] < 1e-6


def test_samples_are_softened_and_get_levels(orrery):
    flags = [save(orrery, ball(600, mass=100)), "--units", "galactic", "--until", 0.002]
    report, _ = run(orrery, *flags)
    assert report["integrator"] == "leapfrog"
    assert report["levels"] > 0
    assert report["softening"] > 0
    assert report["relative_energy_error"] < 3e-3
    assert orrery.json("run", *flags[:-1], 1e-5, "--softening", 0)["integrator"] == "hermite"


def test_every_test_particle_of_a_belt_is_right(orrery):
    dice = np.random.default_rng(2)
    far, phase = dice.uniform(0.4, 0.9, 300), dice.uniform(0, 7, 300)
    speed = np.sqrt(1 / far) * np.r_[np.full(280, 0.95), np.linspace(0.1, 0.6, 20)]
    c, s, zero = np.cos(phase), np.sin(phase), np.zeros(300)
    rocks = np.c_[zero, far * c, far * s, zero, -speed * s, speed * c, 0.1 * speed]
    source = save(orrery, np.r_[[[1, 0, 0, 0, 0, 0, 0], [1e-3, 1, 0, 0, 0, 1, 0]], rocks])
    _, right = run(orrery, source, "--until", 5, "--integrator", "radau15")
    report, end = run(orrery, source, "--until", 5)
    assert report["integrator"] == "tracers"
    assert np.abs(end - right)[:, 1:4].max() < 1e-8


def test_a_sweep_of_scatterings_has_the_right_outcomes(orrery):
    axes = ["--vary", "C.y=-3:3:20", "--vary", "B.mean_anomaly=0:324:10"]
    flags = [DATA / "scatter.toml", *axes, "--until", 1000, "--stop-on", "escape=30"]
    assert orrery.json("sweep", *flags, "--output", "map.h5")["warnings"] == []
    with h5py.File(orrery.folder / "map.h5") as file:
        parts = [
            file[f"final/{key}"][...].reshape(200, 3, -1)
            for key in ("mass", "position", "velocity")
        ]
        leaving = file["body"][...].ravel()
    assert np.isin(leaving, [0, 1]).sum() == 13  # the exchanges; the others are fly-bys
    for system, body in zip(np.concatenate(parts, axis=2), leaving, strict=True):
        assert body < 0 or axis_and_eccentricity(*np.delete(system, body, axis=0), 1)[0] > 0
    coarse = orrery.json("sweep", *flags, "--dt", 0.01)
    assert "energy" in [warning["kind"] for warning in coarse["warnings"]]


def test_escapes_are_measured_from_the_bound_system(orrery):
    report, _ = run(
        orrery, DATA / "sun_at_rest.csv", "--until", "40kyr", "--stop-on", "escape=100au"
    )
    assert report["stopped_by"] is None
    report, _ = run(orrery, DATA / "recoil.toml", "--until", "200kyr", "--remove-beyond", "1000au")
    assert [event["body"] for event in report["events"]] == ["c"]


def test_a_corrected_run_resumes_to_the_same_bits(orrery):
    flags = [DATA / "wh_encounter.csv", *SOLAR, "--integrator", "wh"]
    whole = orrery.json("run", *flags, "--steps", 3000)
    assert len(whole["method_changes"]) > 3
    orrery("run", *flags, "--steps", 40, "--output", "run.h5")
    resumed = orrery.json("run", "--resume", "run.h5", "--steps", 2960)
    for key in ("state_hash", "time", "method_changes"):
        assert resumed[key] == whole[key]


def test_a_given_step_stays_and_warns(orrery):
    flags = [DATA / "wh_encounter.csv", *SOLAR, "--until", 235, "--integrator", "wh"]
    for more in (["--dt", 7], ["--control", "none"]):
        report = orrery.json("run", *flags, *more)
        assert (report["method_changes"], report["control"]) == ([], "none")
        assert report["steps"] == 34
        assert [warning["kind"] for warning in report["warnings"]] == ["step"]


@pytest.mark.parametrize("integrator", ["radau15", "tracers", "hermite", "wh", "rk4"])
def test_the_tolerance_trades_work_for_accuracy(orrery, integrator):
    flags = ["solar-system-moon", "--with", "none", "--until", 100, "--integrator", integrator]
    loose, tight = (orrery.json("run", *flags, "--tolerance", x) for x in (1e-7, 1e-12))
    assert tight["force_evaluations"] > 2 * loose["force_evaluations"]


def test_for_counts_from_where_the_clock_stands(orrery):
    orrery("run", "solar-system", "--for", "1yr", "--output", "run.h5")
    assert orrery.json("run", "--resume", "run.h5", "--for", "1yr")["time"] == 730.5
    assert orrery.json("run", "run.h5", "--for", "-30.5day")["time"] == 700
    sweep = orrery.json("sweep", "run.h5", "--clones", 2, "--for", 10)
    assert sweep["time"] == 740.5
    assert "exactly one" in orrery("run", "kepler", "--for", 1, "--until", 1, status=2).stderr
    assert "--until" in orrery("run", "solar-system", "--for", "2030-01-01", status=2).stderr


@pytest.mark.parametrize("integrator", ["wh", "hybrid"])
def test_a_chosen_step_allows_for_extra_forces(orrery, integrator):
    # Radiation only weakens the star's pull, so the grain keeps to an ellipse.
    source = save(orrery, [[1, 0, 0, 0, 0, 0, 0], [0, 1, 0, 0, 0, 1, 0]])
    flags = [source, "--with", "radiation:beta=0.3,c=1e12", "--integrator", integrator]
    period = 2 * np.pi / np.sqrt(0.7 * (2 - 1 / 0.7) ** 3)
    _, end = run(orrery, *flags, "--until", 20 * period)
    assert end[1, 1:4] == pytest.approx([1, 0, 0], abs=2e-3)

    flags = [source, "--with", "migration:tau_a=30", "--until", 60]
    _, right = run(orrery, *flags)
    _, end = run(orrery, *flags, "--integrator", integrator)
    orbits = [axis_and_eccentricity(*rows, 1) for rows in (end, right)]
    assert orbits[0] == pytest.approx(orbits[1], rel=1e-3)


@pytest.mark.parametrize("integrator", ["rk4", "leapfrog", "yoshida4"])
def test_a_plain_integrator_keeps_a_very_eccentric_orbit(orrery, integrator):
    source = save(orrery, [[1, 0, 0, 0, 0, 0, 0], [0, 1, 0, 0, 0, 0.1, 0]])
    _, end = run(orrery, source, "--G", 1, "--until", 22.4, "--integrator", integrator)
    assert axis_and_eccentricity(*end, 1)[0] == pytest.approx(1 / 1.99, rel=1e-4)
    turns = 20 * 2 * np.pi / 1.99**1.5
    _, end = run(orrery, source, "--G", 1, "--until", turns, "--integrator", integrator)
    assert end[1, 1:4] == pytest.approx([1, 0, 0], abs=5e-6)


@pytest.mark.parametrize("flags", [[], ["--integrator", "radau15"]])
def test_a_star_keeps_its_jacobi_integral_across_the_bars_end(orrery, flags):
    source = save(orrery, [[0, 5, 0, 0.1, 50, 120, 20]])
    barred = ["--units", "galactic", "--with", "milky-way", "--with", "bar", "--for", "1Gyr"]
    report, _ = run(orrery, source, *barred, "--galactic-frame", "galpy", *flags)
    assert report["relative_energy_error"] < 1e-9


def test_a_test_particle_is_seen_as_it_escapes(orrery):
    far = np.linspace(30, 32, 20)
    comets = [[0, 1, 0, 0, 0, np.sqrt(2 * one / (1 + one)), 0] for one in far]
    flags = [save(orrery, [[1, 0, 0, 0, 0, 0, 0], *comets]), "--until", 400]
    report, _ = run(orrery, *flags, "--stop-on", "escape=31.5")
    assert (report["integrator"], report["stopped_by"]) == ("tracers", "escape")
    assert report["events"][0]["distance"] == pytest.approx(31.5, abs=0.1)
